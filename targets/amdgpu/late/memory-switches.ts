// On some families an access of LDS and one of vector memory go wrong if only a branch parts them, however far. A wait
// for vector stores puts that right.

import type { Instr } from "../../../src/machine/operand.js";
import type { BasicBlock, Code } from "./code.js";
import { Trait } from "./instr.js";
import { NEVER, Scoreboard } from "./scoreboard.js";

/** Each kind has a slot. A flat access may be either. */
const KINDS = [Trait.Lds | Trait.Flat, Trait.Vmem | Trait.Flat];
// The tracks: the kinds that have run, and those that a branch has followed.
const SEEN = 0;
const BRANCHED = 1;

export function resolveMemorySwitches(code: Code, order: readonly BasicBlock[]): void {
  const { isa, traitsSeen } = code;
  if (!isa.family.hasMemorySwitchHazard || !(traitsSeen & (KINDS[0] | Trait.Transfer))) return;
  const board = new Scoreboard([SEEN, BRANCHED].map(() => ({ horizon: 0, expires: false })));
  const crossCall = () => {
    for (const kind of KINDS.keys()) board.mark(BRANCHED, kind);
  };
  board.solve(order, ({ instrs, index }) => {
    const result: Instr[] = [];
    if (index === 0 && code.isCallee) crossCall();
    for (const instr of instrs) {
      const traits = code.traits(instr);
      if (KINDS.some((each, kind) => traits & each && board.age(BRANCHED, 1 - kind) < NEVER)) {
        result.push(code.makeNamed("S_WAITCNT_VSCNT", { src0: isa.register("null"), simm16: 0 }));
        for (const track of [SEEN, BRANCHED]) board.retire(track, 0);
      }
      for (const [kind, each] of KINDS.entries()) {
        if (traits & each) board.mark(SEEN, kind);
        if (code.opcode(instr).form.isBranch && board.age(SEEN, kind) < NEVER) board.mark(BRANCHED, kind);
      }
      if (traits & Trait.Transfer) crossCall();
      result.push(instr);
    }
    return result;
  });
}
