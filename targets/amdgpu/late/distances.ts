// The literals after an s_getpc_b64 hold a symbol's distance from it, and so depend on what has come between.

import type { Instr } from "../../../src/machine/operand.js";
import type { Code } from "./code.js";

/** The place of the last instruction whose literal is measured from this one, or else its own. */
export function lastMeasured(code: Code, instrs: readonly Instr[], at: number): number {
  let last = at;
  if (code.opcode(instrs[at]).name !== "S_GETPC_B64") return at;
  for (let next = at + 1; next < instrs.length; next++) {
    if (code.hasSymbol(instrs[next])) last = next;
    else if (!/^S_(WAITCNT_DEPCTR|SEXT_I32_I16)$/.test(code.opcode(instrs[next]).name)) break;
  }
  return last;
}

/** Runs a pass that adds waits, and moves each addend on by those that came before it. */
export function keepingDistances(code: Code, pass: () => void): void {
  const blocks = code.references.length > 0 ? code.blocks : [];
  const old = new Set(blocks.flatMap(({ instrs }) => instrs));
  pass();
  for (const { instrs } of blocks) {
    for (let start = 0; start < instrs.length; start++) {
      let added = 0;
      for (let at = start + 1, last = lastMeasured(code, instrs, start); at <= last; at++) {
        const instr = instrs[at];
        if (!old.has(instr)) added += 4 * code.size(instr);
        else if (code.hasSymbol(instr)) {
          const number = code.operand(instr, code.info(instr).length - 1);
          const target = code.references[number];
          if (target.relocation?.includes("rel"))
            code.references[number] = { ...target, addend: target.addend + added };
        }
      }
    }
  }
}
