// printf: checks the arguments against the format, widens them as C does, and passes them to `vprintf` in a buffer.

import { makeAccess } from "../core/access.js";
import { constant, zero } from "../core/constants.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { f64, i1, i8, i32, i64, Kind, ptr, structType, type Type, voidType } from "../core/types.js";
import type { Body } from "./body.js";

/** CUDA's limit. */
const MAX_ARGUMENTS = 32;
const CONVERSION = /%%|%[-+ #0]*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l)?(.?)/gs;

interface Slot {
  readonly conversion: string;
  readonly type: Type;
}

function slotsOf(body: Body, format: string): Slot[] {
  return [...format.matchAll(CONVERSION)].flatMap(([conversion, width, precision, length = "", letter]) => {
    if (conversion === "%%") return [];
    const stars = [width, precision].filter((part) => part === "*").map(() => ({ conversion: "*", type: i32 }));
    const type = typeFor(length + letter) ?? body.fail(`doesn't know the conversion '${conversion}'`);
    return [...stars, { conversion, type }];
  });
}

const TYPES: [RegExp, Type][] = [
  [/^(h{0,2}[diouxX]|c)$/, i32],
  [/^l{1,2}[diouxX]$/, i64],
  [/^l?[fFeEgGaA]$/, f64],
  [/^[sp]$/, ptr],
];

function typeFor(ending: string): Type | undefined {
  return TYPES.find(([pattern]) => pattern.test(ending))?.[1];
}

function widened(body: Body, { conversion, type }: Slot, given: unknown): Node {
  if (typeof given === "string" && conversion.endsWith("s")) return body.globals.string(body.text(given, "a text"));
  const value = body.valueOr(type, given);
  const from = value.type;
  if (from === type) return value;
  if (from.kind !== type.kind || from.bits > type.bits) {
    body.fail(`can't print a value of type '${from}' with '${conversion}'${from === i64 ? "; use '%lld'" : ""}`);
  }
  if (type.kind !== Kind.Int) return body.emit(type === ptr ? Op.AddrSpaceCast : Op.FPExt, type, [value]);
  return body.emit(/[di*]$/.test(conversion) && from !== i1 ? Op.SExt : Op.ZExt, type, [value]);
}

/** The arguments of `vprintf`. */
export function printfArguments(body: Body, format: string, given: readonly unknown[]): Node[] {
  const slots = slotsOf(body, body.text(format, "its format"));
  if (slots.length !== given.length) {
    body.fail(`has a format for ${slots.length} argument${slots.length === 1 ? "" : "s"}, but got ${given.length}`);
  }
  if (slots.length > MAX_ARGUMENTS) body.fail(`takes at most ${MAX_ARGUMENTS} arguments`);
  const values = slots.map((slot, index) => widened(body, slot, given[index]));
  if (values.length === 0) return [body.globals.string(format), zero(ptr)];
  const record = structType(values.map(({ type }) => type));
  const buffer = body.emitInEntry(Op.Alloca, ptr, { aux: record, access: makeAccess(8) });
  for (const [index, value] of values.entries()) {
    const field = body.emit(Op.GEP, ptr, [buffer, constant(i64, body.layout.offsetOf(record, index))], { aux: i8 });
    body.emit(Op.Store, voidType, [value, field], { access: makeAccess(body.layout.alignOf(value.type)) });
  }
  return [body.globals.string(format), buffer];
}
