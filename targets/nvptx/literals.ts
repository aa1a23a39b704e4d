// Constants as PTX writes them.

import { unsignedValue } from "../../ir/constants.js";
import type { Node } from "../../ir/module.js";
import { f32, f64, Kind } from "../../ir/types.js";

export function hex(bits: number | bigint, digits: number): string {
  return bits.toString(16).toUpperCase().padStart(digits, "0");
}

/** Floats are written as their bits, and halves as plain integers, which only a move or a store takes. */
export function literal(node: Node): string {
  const { type, imm, aux } = node;
  if (type.kind === Kind.Int) return `${aux ?? imm}`;
  if (type === f32) return `0f${hex(imm >>> 0, 8)}`;
  return `${type === f64 ? "0d" : "0x"}${hex(unsignedValue(node), type.bits / 4)}`;
}

export function withOffset(base: string, offset: number | bigint): string {
  return offset ? `${base}+${offset}` : base;
}
