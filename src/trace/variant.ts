// Spells the form of an instruction's inputs, as in `ri` or `[r+i]r`.

import { isValue } from "../../ir/constants.js";
import { isNode } from "../../ir/module.js";
import { Op } from "../../ir/ops.js";
import type { MachineInstr, Operand } from "../machine/machine.js";

function letterOf(operand: Operand): string {
  if (isNode(operand)) return operand.op === Op.Const ? "i" : "s";
  return typeof operand === "number" ? "r" : "";
}

export function variantOf({ info, operands }: MachineInstr): string {
  if (info.variant !== "") return info.variant;
  let variant = "";
  let next = info.resultCount;
  for (const { width, spellings } of info.operands.slice(info.resultCount)) {
    const parts = operands.slice(next, next + width);
    next += width;
    if (spellings.length > 0) continue;
    const present = parts.filter((part, index) => index === 0 || !(isNode(part) && isValue(part, 0)));
    variant += width === 1 ? letterOf(parts[0]) : `[${present.map(letterOf).join("+")}]`;
  }
  return variant;
}
