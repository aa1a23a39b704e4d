// On gfx90a a 64-bit shift goes wrong if its count is in v7, v15, … and the next VGPR is unused. Such a shift borrows
// another pair of registers, which costs none.

import { isRegister } from "../isa/check.js";
import { type Operand, register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { endOf, FIRST_VGPR, newStep, SLOTS, type Step, startOf, stepOf, Trait } from "./steps.js";
import type { Stretch } from "./stretches.js";

/** The VGPR with the count of a shift that may be affected. */
function suspectCount({ traits, instruction }: Step): number | undefined {
  const count = traits & Trait.WideShift ? instruction.operands.src0 : undefined;
  return isRegister(count) && count.file === "v" && count.index % 8 === 7 ? count.index : undefined;
}

function usedVgprs(steps: readonly Step[]): Uint8Array {
  const used = new Uint8Array(SLOTS);
  for (const { runs } of steps) for (const run of runs) used.fill(1, startOf(run), endOf(run));
  return used.subarray(FIRST_VGPR, FIRST_VGPR + 256);
}

export function moveShiftCounts(isa: Isa, stretches: readonly Stretch[]): void {
  if (!isa.family.hasWideShiftBug) return;
  let used: Uint8Array | undefined;
  const isAffected = (step: Step) => {
    const count = suspectCount(step);
    if (count === undefined) return false;
    used ??= usedVgprs(stretches.flatMap(({ steps }) => steps));
    return !used[count + 1];
  };
  for (const stretch of stretches) {
    if (!stretch.steps.some(isAffected)) continue;
    stretch.steps = stretch.steps.flatMap((step) => (isAffected(step) ? withCountMoved(isa, step) : step));
  }
}

/** The count's whole pair changes places, since it may be the source or the result too. */
function withCountMoved(isa: Isa, step: Step): Step[] {
  const from = Number(suspectCount(step)) - 1;
  const own = usedVgprs([step]);
  const to = !own[0] ? 0 : !own[2] ? 2 : 4;
  const moved = (operand: Operand | undefined) =>
    isRegister(operand) && operand.file === "v" && (operand.index & ~1) === from
      ? { ...operand, index: operand.index - from + to }
      : operand;
  const { opcode, operands } = step.instruction;
  const shift = { opcode, operands: Object.fromEntries(Object.entries(operands).map(([k, v]) => [k, moved(v)])) };
  const swaps = () =>
    [0, 1].map((half) =>
      newStep(isa, "V_SWAP_B32", { vdst: register("v", to + half), src0: register("v", from + half) }),
    );
  return [...swaps(), stepOf(isa, shift), ...swaps()];
}
