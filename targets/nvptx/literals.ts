// Constants as PTX writes them.

import { unsignedValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { f32, f64, Kind } from "../../ir/core/types.js";
import type { TextWriter } from "../../src/machine/text.js";

export function hex(bits: number | bigint, digits: number): string {
  return bits.toString(16).toUpperCase().padStart(digits, "0");
}

/** Floats are written as their bits, and halves as plain integers, which only a move or a store takes. */
export function writeLiteral(out: TextWriter, node: Node): void {
  const { type, imm, aux } = node;
  if (type === f32) {
    out.add("0f");
    out.addHex(imm);
  } else if (type.kind !== Kind.Int) out.add(`${type === f64 ? "0d" : "0x"}${hex(unsignedValue(node), type.bits / 4)}`);
  else if (aux === undefined) out.addNumber(imm);
  else out.add(`${aux}`);
}

export function withOffset(base: string, offset: number | bigint): string {
  return offset ? `${base}+${offset}` : base;
}
