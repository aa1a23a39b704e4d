// Where the matrix cores need wait states, a dot product does too: only the same instruction may add to its result at once.

import type { Instr } from "../../../src/machine/operand.js";
import { namesVgpr } from "../isa/operands.js";
import type { BasicBlock, Code } from "./code.js";
import { Role, startOf, Trait } from "./instr.js";
import { Scoreboard } from "./scoreboard.js";

const GAP = 3;

export function resolveDotHazards(code: Code, order: readonly BasicBlock[]): void {
  if (!code.hasDotProducts || !code.isa.family.hasMatrixWaits) return;
  const opcodes = order.flatMap(({ instrs }) => instrs.map((instr) => code.opcode(instr)));
  // Each has a track.
  const dots = [...new Set(opcodes.filter(({ name }) => name.startsWith("V_DOT")))];
  const board = new Scoreboard(dots.map(() => ({ horizon: GAP, expires: true })));
  const nop = code.isa.opcode("S_NOP");

  const ageFor = (instr: Instr, track: number) => {
    if (code.traits(instr) & Trait.Transfer) return board.youngest(track);
    if (code.opcode(instr) !== dots[track])
      return board.ageOfRuns(track, code, instr, Role.VectorRead | Role.VectorWrite);
    const factors = ["src0", "src1"].map((name) => code.operandNamed(instr, name)).filter(namesVgpr);
    return Math.min(GAP, ...factors.map((factor) => board.age(track, startOf(factor))));
  };
  const issue = (result: Instr[], instr: Instr) => {
    const opcode = code.opcode(instr);
    for (const track of dots.keys()) board.tick(track, opcode === nop ? code.operand(instr, 0) + 1 : 1);
    if (dots.includes(opcode)) board.markRuns(dots.indexOf(opcode), code, instr, Role.VectorWrite);
    result.push(instr);
  };
  board.solve(order, ({ instrs }) => {
    const result: Instr[] = [];
    for (const instr of instrs) {
      const missing = GAP - Math.min(...dots.map((_, track) => ageFor(instr, track)));
      if (missing > 0) issue(result, code.makeSimple("S_NOP", missing - 1));
      issue(result, instr);
    }
    return result;
  });
}
