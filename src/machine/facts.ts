// What a target tells a trace of each instruction that it prints.

import { isValue } from "../../ir/core/constants.js";
import { isNode } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { InstrInfo } from "./info.js";
import type { MachineBlock, MachineFunction, Origin, Referent } from "./machine.js";
import { type Instr, isRegister } from "./operand.js";

export interface Facts {
  readonly instruction: string;
  /** The form of its inputs, as in `ri` or `[r+i]r`. */
  readonly variant: string;
  readonly registerClasses: readonly string[];
  readonly reasons?: readonly string[];
}

/** Hears each instruction as it is printed. */
export type Listener = (block: MachineBlock, origin: Origin, text: string, facts: Facts) => void;

export function factsOf(fn: MachineFunction, instr: Instr): Facts {
  const info = fn.info(instr);
  const registers = fn.operands(instr).filter(isRegister);
  return {
    instruction: info.name,
    variant: info.variant || variantOf(info, fn.referentsOf(instr)),
    registerClasses: registers.map((register) => fn.registerClasses[fn.classOf(register)].name),
  };
}

function letterOf(operand: Referent): string {
  if (isNode(operand)) return operand.op === Op.Const ? "i" : "s";
  return typeof operand === "number" ? "r" : "";
}

function variantOf(info: InstrInfo, operands: readonly Referent[]): string {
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
