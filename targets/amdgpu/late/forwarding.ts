// A wave of 64 runs a vector instruction a half at a time. Where two of its sources were just computed on either side of a
// scalar write of EXEC, some families forward only part of one. This waits wherever that could be so.

import type { Instr } from "../../../src/machine/operand.js";
import { packCounts } from "../isa/counters.js";
import { FIRST_AGPR, FIRST_VGPR } from "../isa/operands.js";
import type { BasicBlock, Code } from "./code.js";
import { endOf, Role, rolesOf, startOf, Trait } from "./instr.js";
import { Scoreboard } from "./scoreboard.js";

const EXEC = 126;
/** The most vector instructions that lie between the reader and the later result, and the earlier one. */
const LATER = 4;
const EARLIER = 7;
const DRAINS = Trait.Vmem | Trait.Flat | Trait.Lds | Trait.DrainsValu;

export function resolvePartialForwarding(code: Code, order: readonly BasicBlock[]): void {
  const { isa } = code;
  if (!isa.family.hasPartialForwarding || isa.waveSize !== 64) return;
  const board = new Scoreboard([{ horizon: EARLIER + 1, expires: true }]);
  const isExposed = (instr: Instr) => {
    const ages = new Map<number, number>();
    for (const run of code.runs(instr).filter((each) => rolesOf(each) & Role.VectorRead))
      for (let slot = startOf(run); slot < endOf(run); slot++) ages.set(slot, board.age(0, slot));
    const [later, earlier] = [...ages.values()].sort((a, b) => a - b);
    return later <= LATER && earlier <= EARLIER;
  };
  // Another function may have just written anything.
  const crossCall = () => {
    for (let slot = FIRST_VGPR; slot < FIRST_AGPR; slot++) board.mark(0, slot);
    board.mark(0, EXEC);
  };
  board.solve(order, ({ instrs, index }) => {
    const result: Instr[] = [];
    if (index === 0 && code.isCallee) crossCall();
    for (const instr of instrs) {
      const traits = code.traits(instr);
      const waits = traits & Trait.Valu && board.age(0, EXEC) <= EARLIER && isExposed(instr);
      if (waits) result.push(code.makeSimple("S_WAITCNT_DEPCTR", packCounts(isa, "depctr", { depctr_va_vdst: 0 })));
      if (waits || traits & DRAINS) board.retire(0, 0);
      if (traits & Trait.Transfer) crossCall();
      else if (traits & Trait.Valu) {
        board.tick(0, 1);
        board.markRuns(0, code, instr, Role.VectorWrite);
      } else if (code.runs(instr).some((run) => rolesOf(run) & Role.ScalarWrite && (startOf(run) & ~1) === EXEC))
        board.mark(0, EXEC);
      result.push(instr);
    }
    return result;
  });
}
