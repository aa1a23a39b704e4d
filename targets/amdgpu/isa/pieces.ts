// Where the encoder puts each bit of an instruction's operands.

import type { Form, OperandInfo, Piece } from "./instruction.js";
import { HIGH_BIT, MODIFIERS_BIT } from "./operands.js";
import type { Segment } from "./table.js";

/** Of a VGPR's number. */
const TOP_BIT = 7;

export function piecesOf(form: Form): readonly Piece[] {
  form.pieces ??= allPieces(form);
  return form.pieces;
}

const allPieces = ({ encoding, operands }: Form) => [
  ...cut(-1, false, encoding.fields.op),
  ...operands.flatMap(piecesOfOperand),
];

function cut(index: number, isValue: boolean, segments: readonly Segment[], shift = 0): Piece[] {
  return segments.map(([from, bit, width]) => ({ index, isValue, from: from + shift, mask: (1 << width) - 1, bit }));
}

function piecesOfOperand(info: OperandInfo): Piece[] {
  const { index, segments } = info;
  if (info.kind === "number") return cut(index, false, segments);
  if (!info.isWritten) return [];
  const { half, sourceModifiers } = info;
  const topBit = segments.filter(([from, , width]) => from <= TOP_BIT && TOP_BIT < from + width);
  const high =
    typeof half === "object" ? [half.instructionBit] : half ? topBit.map(([from, bit]) => bit + TOP_BIT - from) : [];
  return [
    // One that can only be a literal has no bits, but the encoder must meet it.
    ...cut(index, true, segments.length > 0 ? segments : [[0, 0, 0]]),
    ...cut(index, false, sourceModifiers?.segments ?? [], MODIFIERS_BIT),
    ...cut(
      index,
      false,
      high.map((bit) => [HIGH_BIT, bit, 1]),
    ),
  ];
}
