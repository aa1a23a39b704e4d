// On gfx90a a 64-bit shift goes wrong if its count is in v7, v15, … and the next VGPR is unused. Such a shift borrows
// another pair of registers, which costs none.

import type { Instr } from "../../../src/machine/operand.js";
import { register } from "../isa/instruction.js";
import { FIRST_VGPR, namesVgpr, slotOf, VGPRS } from "../isa/operands.js";
import type { Code } from "./code.js";
import { endOf, SLOTS, startOf, Trait } from "./instr.js";

/** The VGPR with the count of a shift that may be affected. */
function suspectCount(code: Code, instr: Instr): number | undefined {
  if (!(code.traits(instr) & Trait.WideShift)) return undefined;
  const count = code.operandNamed(instr, "src0");
  return namesVgpr(count) && slotOf(count) % 8 === 7 ? slotOf(count) - FIRST_VGPR : undefined;
}

function usedVgprs(code: Code, instrs: readonly Instr[]): Uint8Array {
  const used = new Uint8Array(SLOTS);
  for (const instr of instrs) for (const run of code.runs(instr)) used.fill(1, startOf(run), endOf(run));
  return used.subarray(FIRST_VGPR, FIRST_VGPR + VGPRS);
}

export function moveShiftCounts(code: Code): void {
  const { isa, blocks } = code;
  if (!isa.family.hasWideShiftBug) return;
  let used: Uint8Array | undefined;
  const isAffected = (instr: Instr) => {
    const count = suspectCount(code, instr);
    if (count === undefined) return false;
    used ??= usedVgprs(
      code,
      blocks.flatMap(({ instrs }) => instrs),
    );
    return !used[count + 1];
  };
  for (const block of blocks) {
    if (!block.instrs.some(isAffected)) continue;
    block.instrs = block.instrs.flatMap((instr) => (isAffected(instr) ? withCountMoved(code, instr) : instr));
  }
}

/** The count's whole pair changes places, since it may be the source or the result too. */
function withCountMoved(code: Code, instr: Instr): Instr[] {
  const from = Number(suspectCount(code, instr)) - 1;
  const own = usedVgprs(code, [instr]);
  const to = !own[0] ? 0 : !own[2] ? 2 : 4;
  const operands = code.operands(instr);
  for (const { index } of code.opcode(instr).form.values) {
    if ((slotOf(operands[index]) & ~1) === FIRST_VGPR + from) operands[index] += to - from;
  }
  const swaps = () =>
    [0, 1].map((half) =>
      code.makeNamed("V_SWAP_B32", { vdst: register("v", to + half), src0: register("v", from + half) }),
    );
  return [...swaps(), code.inPlaceOf(instr, code.make(code.info(instr), operands)), ...swaps()];
}
