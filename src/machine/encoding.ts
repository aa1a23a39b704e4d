// The encoder that every machine shares: where a record's `Inst` puts each field's bits, and how bytes are listed.

import type { Bit } from "../tablegen/records.js";

/** A run of a field's bits that lies within one word of the instruction. */
export type Segment = readonly [fieldBit: number, instructionBit: number, width: number];

export interface BitLayout {
  /** The fixed bits, lowest first. */
  readonly words: readonly number[];
  readonly fields: Readonly<Record<string, readonly Segment[]>>;
}

export function layoutOf(bits: readonly Bit[]): BitLayout {
  const words = new Array<number>(Math.ceil(bits.length / 32)).fill(0);
  const fields: Record<string, [number, number, number][]> = {};
  bits.forEach((bit, at) => {
    if (bit === 1) words[at >> 5] += 2 ** (at & 31);
    if (typeof bit !== "object") return;
    fields[bit.field] ??= [];
    const last = fields[bit.field].at(-1);
    if (last && at % 32 !== 0 && last[1] + last[2] === at && last[0] + last[2] === bit.index) last[2]++;
    else fields[bit.field].push([bit.index, at, 1]);
  });
  return { words, fields };
}

/** Into the instruction that starts at `words[start]`, whose bits there must be clear. */
export function putBits(words: Int32Array, start: number, bit: number, bits: number): void {
  words[start + (bit >> 5)] |= bits << (bit & 31);
}

export function putField(words: Int32Array, segments: readonly Segment[], value: bigint): void {
  for (const [from, bit, width] of segments)
    putBits(words, 0, bit, Number(BigInt.asUintN(width, value >> BigInt(from))));
}

const COMMENT_COLUMN = 40;

/** As llvm-mc's --show-encoding prints it. `open` gives the bits of a byte that wait for an address, each of which is an A. */
export function listingLine(text: string, comment: string, bytes: Uint8Array, open: (at: number) => number): string {
  const shown = Array.from(bytes, (byte, at) => {
    const unknown = open(at);
    if (unknown === 0) return `0x${byte.toString(16).padStart(2, "0")}`;
    const digits = Array.from({ length: 8 }, (_, i) => (unknown & (128 >> i) ? "A" : (byte >> (7 - i)) & 1));
    return unknown === 255 ? "A" : `0b${digits.join("")}`;
  });
  return `\t${text.padEnd(COMMENT_COLUMN)} ${comment} encoding: [${shown}]`;
}
