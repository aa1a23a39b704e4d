// On gfx90a a 64-bit shift goes wrong if its count is in v7, v15, … and the next VGPR is unused. Such a shift borrows
// another pair of registers, which costs none.

import { isRegister } from "../isa/check.js";
import { type Operand, register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import type { BasicBlock } from "./cfg.js";
import { analyze, endOf, FIRST_VGPR, type LateInstr, newInstr, SLOTS, startOf, Trait } from "./instr.js";

/** The VGPR with the count of a shift that may be affected. */
function suspectCount({ traits, instruction }: LateInstr): number | undefined {
  const count = traits & Trait.WideShift ? instruction.operands.src0 : undefined;
  return isRegister(count) && count.file === "v" && count.index % 8 === 7 ? count.index : undefined;
}

function usedVgprs(instrs: readonly LateInstr[]): Uint8Array {
  const used = new Uint8Array(SLOTS);
  for (const { runs } of instrs) for (const run of runs) used.fill(1, startOf(run), endOf(run));
  return used.subarray(FIRST_VGPR, FIRST_VGPR + 256);
}

export function moveShiftCounts(isa: Isa, blocks: readonly BasicBlock[]): void {
  if (!isa.family.hasWideShiftBug) return;
  let used: Uint8Array | undefined;
  const isAffected = (instr: LateInstr) => {
    const count = suspectCount(instr);
    if (count === undefined) return false;
    used ??= usedVgprs(blocks.flatMap(({ instrs }) => instrs));
    return !used[count + 1];
  };
  for (const block of blocks) {
    if (!block.instrs.some(isAffected)) continue;
    block.instrs = block.instrs.flatMap((instr) => (isAffected(instr) ? withCountMoved(isa, instr) : instr));
  }
}

/** The count's whole pair changes places, since it may be the source or the result too. */
function withCountMoved(isa: Isa, instr: LateInstr): LateInstr[] {
  const from = Number(suspectCount(instr)) - 1;
  const own = usedVgprs([instr]);
  const to = !own[0] ? 0 : !own[2] ? 2 : 4;
  const moved = (operand: Operand | undefined) =>
    isRegister(operand) && operand.file === "v" && (operand.index & ~1) === from
      ? { ...operand, index: operand.index - from + to }
      : operand;
  const { opcode, operands } = instr.instruction;
  const shift = { opcode, operands: Object.fromEntries(Object.entries(operands).map(([k, v]) => [k, moved(v)])) };
  const swaps = () =>
    [0, 1].map((half) =>
      newInstr(isa, "V_SWAP_B32", { vdst: register("v", to + half), src0: register("v", from + half) }),
    );
  return [...swaps(), analyze(isa, shift), ...swaps()];
}
