// Converting a value to a type. A conversion that changes nothing returns the same value.

import { bitAt, fits, type Int, wrap } from "./integers.js";
import { isConvertible, type Type, typeText } from "./types.js";
import {
  asString,
  type BitDatum,
  Bits,
  Dag,
  type Datum,
  isInt,
  isList,
  isOpen,
  Rec,
  show,
  Unresolved,
} from "./values.js";

/** Undefined if the value does not fit. */
export function convert(value: Datum, type: Type): Datum | undefined {
  if (type.kind === "bits") return toBits(value, type.width);
  if (value === null || value instanceof Unresolved) return value;
  switch (type.kind) {
    case "int":
      return asInt(value);
    case "bit":
      return toBit(value);
    case "string":
      return asString(value) === undefined ? undefined : value;
    case "dag":
      return value instanceof Dag ? value : undefined;
    case "record":
      return value instanceof Rec && isConvertible(value.shape.type, type) ? value : undefined;
    case "list": {
      if (!isList(value)) return undefined;
      let changed: Datum[] | undefined;
      for (let index = 0; index < value.length; index++) {
        const item = value[index] === null ? null : convert(value[index], type.element);
        if (item === undefined) return undefined;
        if (item === value[index]) continue;
        changed ??= value.slice();
        changed[index] = item;
      }
      return changed ?? value;
    }
    case "any":
      return value;
  }
}

export function asInt(value: Datum): Int | undefined {
  if (isInt(value)) return value;
  if (!(value instanceof Bits)) return undefined;
  const { bits } = value;
  let result = 0;
  for (let index = bits.length - 1; index >= 0; index--) {
    const bit = bits[index];
    if (typeof bit !== "number" || (bit === 1 && index >= 64)) return undefined;
    result = result * 2 + bit;
  }
  return Number.isSafeInteger(result) ? result : wrap(BigInt(`0b${bits.toReversed().join("")}`));
}

function toBit(value: Datum): BitDatum | undefined {
  if (value instanceof Bits) return value.bits.length === 1 ? value.bits[0] : undefined;
  return value === 0 || value === 1 ? value : undefined;
}

const SHARED_WIDTHS = 64;
const SHARED_VALUES = 256;
const sharedBits = new Map<number, Bits>();

export function toBits(value: Datum, width: number): Bits | undefined {
  if (value instanceof Bits) return value.bits.length === width ? value : undefined;
  if (value === null) return new Bits(new Array(width).fill(null));
  if (value instanceof Unresolved) {
    if (width === 1) return new Bits([value]);
    const whole = new Unresolved(`!cast<${typeText({ kind: "bits", width })}>(${show(value)})`, value.cause);
    const source = value.form === "complex" && value.index === undefined ? value : whole;
    return new Bits(Array.from({ length: width }, (_, index) => source.bit(index)));
  }
  if (!isInt(value) || !fits(value, width)) return undefined;
  if (value < 0 || value >= SHARED_VALUES || width > SHARED_WIDTHS) return bitsOfInt(value, width);
  const key = width * SHARED_VALUES + Number(value);
  let bits = sharedBits.get(key);
  if (!bits) {
    bits = bitsOfInt(value, width);
    sharedBits.set(key, bits);
  }
  return bits;
}

function bitsOfInt(value: Int, width: number): Bits {
  const bits: BitDatum[] = [];
  for (let index = 0; index < width; index++) bits.push(bitAt(value, index));
  return new Bits(bits);
}

/** What pasting makes of a value. */
export function asText(value: Datum): string | undefined {
  return asString(value) ?? (value instanceof Rec ? value.name : asInt(value)?.toString());
}

/** Only a `bits` field remembers which field an unset bit came from. Anywhere else, such a bit is plain `?`. */
export function forgetBitReferences(value: Datum): Datum {
  if (!isOpen(value)) return value;
  if (value instanceof Unresolved) return forgetBit(value);
  if (value instanceof Bits) return new Bits(value.bits.map(forgetBit));
  if (value instanceof Dag)
    return new Dag(value.operator, value.name, value.args.map(forgetBitReferences), value.names);
  return isList(value) ? value.map(forgetBitReferences) : value;
}

function forgetBit(bit: BitDatum): BitDatum {
  return bit instanceof Unresolved && bit.form === "field" && bit.index !== undefined ? null : bit;
}
