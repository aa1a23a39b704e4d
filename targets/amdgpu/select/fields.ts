// Finds the byte or the half of a word that a value is, for the instructions that can read one in place.

import { isSmall } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import type { ComplexHook } from "../../../src/select/hooks.js";
import { SEXT } from "../isa/instruction.js";

/** SDWA's selectors: the bytes are 0 to 3, and the halves follow. */
const FIRST_HALF = 4;
const WHOLE_WORD = 6;

const MASK_WIDTHS: Readonly<Record<number, number>> = { 255: 8, 65535: 16 };

interface Field {
  readonly word: Node;
  readonly start: number;
  readonly width: number;
  readonly isSigned: boolean;
}

function fieldOf({ op, type, args }: Node): Field | undefined {
  const [value, by] = args;
  if (op === Op.Trunc) return value.uses === 1 && value.type.bits === 32 ? fieldOf(value) : undefined;
  if (op === Op.ZExt || op === Op.SExt) {
    // A narrow load extends its value for nothing.
    return value.op === Op.Load ? undefined : lowBits(value, value.type.bits, op === Op.SExt);
  }
  if (args.length !== 2 || !isSmall(by)) return undefined;
  if (op === Op.And) return lowBits(value, MASK_WIDTHS[by.imm], false);
  const width = type.bits - by.imm;
  const isTop = (op === Op.LShr || op === Op.AShr) && (width === 8 || width === 16);
  return isTop ? { word: value, start: by.imm, width, isSigned: op === Op.AShr } : undefined;
}

function lowBits(value: Node, width: number | undefined, isSigned: boolean): Field | undefined {
  if (width !== 8 && width !== 16) return undefined;
  const source = value.op === Op.Trunc ? value.args[0] : value;
  const { op, type, args } = source;
  const start = (op === Op.LShr || op === Op.AShr) && isSmall(args[1]) ? args[1].imm : 0;
  const isWithin = start > 0 && start % width === 0 && start + width <= type.bits && type.bits <= 32;
  return { word: isWithin ? args[0] : value, start: isWithin ? start : 0, width, isSigned };
}

/** With the argument 0, the value must be a field that nothing else reads; with 1 it may be the whole word. */
export const field: ComplexHook = (node, mayBeWhole, _, site) => {
  const found = mayBeWhole || node.uses === 1 ? fieldOf(node) : undefined;
  if (!found) return mayBeWhole ? [0, node, WHOLE_WORD] : undefined;
  const { word, start, width, isSigned } = found;
  for (let taken = node; taken !== word; taken = taken.args[0]) site?.cover(taken);
  return [isSigned ? SEXT : 0, word, width === 8 ? start / 8 : FIRST_HALF + start / 16];
};
