// What must not follow a matrix instruction closely. How long depends on its shape, which hazard-table.ts cannot say.

import type { Instr } from "../../../src/machine/operand.js";
import type { Form } from "../isa/instruction.js";
import { dwordsIn, namesRegister, registerAt, slotOf } from "../isa/operands.js";
import type { BasicBlock, Code } from "./code.js";
import { resolveDotHazards } from "./dot-hazards.js";
import { endOf, FIRST_SPARE, Role, rolesOf, startOf, Trait } from "./instr.js";
import { Scoreboard } from "./scoreboard.js";

/** A mark starts so old that it reaches this age when its hazard is over. */
const OVER = 20;
const LONGEST_NOP = 8;
// The tracks: what a matrix instruction writes, the addend that it has yet to read, and what any other instruction writes.
const RESULT = 0;
const ADDEND = 1;
const OTHER = 2;
/** In the first track, a product of doubles has just started. */
const DOUBLES = FIRST_SPARE;
/** In the last, another function may have just written anything. */
const CALLEE = FIRST_SPARE;
const VECTORS = Role.VectorRead | Role.VectorWrite;

const isDouble = ({ special }: Form) => special.endsWith("double");

export function resolveMatrixHazards(code: Code, order: readonly BasicBlock[]): void {
  resolveDotHazards(code, order);
  if (!code.hasMatrixProducts) return;
  if (code.isa.family.hasMatrixWaits) addWaitStates(code, order);
  else if (code.isa.family.hasMatrixForwarding) partProducts(code, order);
}

const isProduct = (code: Code, instr: Instr) => code.info(instr).passes > 0;

/** The registers of an operand, less its modifiers. */
const runIn = (value: number) => registerAt(slotOf(value), dwordsIn(value));

function ageOf(board: Scoreboard, track: number, value: number): number {
  let age = OVER;
  for (let slot = startOf(value); slot < endOf(value); slot++) age = Math.min(age, board.age(track, slot));
  return age;
}

function markFor(board: Scoreboard, track: number, value: number, states: number): void {
  for (let slot = startOf(value); slot < endOf(value); slot++) board.mark(track, slot, OVER - states);
}

/**
 * A product may add to the one just before it, if that left its result in exactly those registers and wasn't of the
 * smallest shape. That holds on every path for a run which no other product's result overlaps.
 */
function chainedRuns(code: Code, products: readonly Instr[]): Set<number> {
  const runs = new Set(products.map((instr) => runIn(code.operand(instr, 0))));
  const meets = (a: number, b: number) => a !== b && startOf(a) < endOf(b) && startOf(b) < endOf(a);
  const chained = new Set([...runs].filter((run) => ![...runs].some((other) => meets(run, other))));
  for (const instr of products) {
    if (code.opcode(instr).form.special.startsWith("matrix 4")) chained.delete(runIn(code.operand(instr, 0)));
  }
  return chained;
}

function addWaitStates(code: Code, order: readonly BasicBlock[]): void {
  const products = order.flatMap(({ instrs }) => instrs.filter((instr) => isProduct(code, instr)));
  const { isa } = code;
  const board = new Scoreboard([RESULT, ADDEND, OTHER].map(() => ({ horizon: OVER, expires: true })));
  const chained = chainedRuns(code, products);
  const hasDoubles = products.some((instr) => isDouble(code.opcode(instr).form));
  const nop = isa.opcode("S_NOP");
  const addendOf = (instr: Instr) =>
    code.operandNamed(instr, code.opcode(instr).form.values.find(({ name }) => name === "old") ? "vdst" : "src2");

  const ageFor = (instr: Instr): number => {
    const { form, operation } = code.opcode(instr);
    const traits = code.traits(instr);
    // Neither side of a call knows what the other has started.
    if (traits & Trait.Transfer) return Math.min(board.youngest(RESULT), OVER);
    if (!isProduct(code, instr)) {
      return Math.min(
        board.ageOfRuns(RESULT, code, instr, VECTORS),
        board.ageOfRuns(ADDEND, code, instr, Role.VectorWrite),
        /^V_FMAC?_F64/.test(operation) ? board.age(RESULT, DOUBLES) : OVER,
        hasDoubles && !(traits & Trait.Valu) && board.age(RESULT, DOUBLES) < OVER
          ? board.ageOfRuns(OTHER, code, instr, Role.VectorRead)
          : OVER,
      );
    }
    const addend = addendOf(instr);
    const sources = form.values.filter(
      ({ name }) => /^src[01]$/.test(name) || (name === "src2" && addend !== code.operandNamed(instr, name)),
    );
    return Math.min(
      board.ageOfRuns(OTHER, code, instr, Role.VectorRead | Role.Exec),
      board.age(OTHER, CALLEE),
      chained.has(runIn(addend)) ? OVER : ageOf(board, RESULT, addend),
      ...sources.map(({ index }) => ageOf(board, RESULT, code.operand(instr, index))),
    );
  };

  const issue = (result: Instr[], instr: Instr) => {
    const { form } = code.opcode(instr);
    const states = code.opcode(instr) === nop ? code.operand(instr, 0) + 1 : 1;
    for (const track of [RESULT, ADDEND, OTHER]) board.tick(track, states);
    result.push(instr);
    if (isProduct(code, instr)) {
      const { passes } = code.info(instr);
      markFor(
        board,
        RESULT,
        code.operand(instr, 0),
        (isDouble(form) ? 2 * passes + 2 : passes + 3) + Number(isa.family.hasLateMatrixResults),
      );
      if (namesRegister(addendOf(instr))) markFor(board, ADDEND, addendOf(instr), passes - 1);
      if (isDouble(form)) board.mark(RESULT, DOUBLES, OVER - 2);
    } else if (code.traits(instr) & Trait.Transfer) board.mark(OTHER, CALLEE, OVER - 3);
    else if (code.traits(instr) & Trait.Valu) {
      for (const run of code.runs(instr)) {
        if (rolesOf(run) & Role.VectorWrite)
          markFor(board, OTHER, run, code.opcode(instr).name.startsWith("V_DOT") ? 3 : 2);
        else if (rolesOf(run) & Role.ScalarWrite) markFor(board, OTHER, run, 4);
      }
    }
  };

  board.solve(order, ({ instrs }) => {
    const result: Instr[] = [];
    for (const instr of instrs) {
      for (let missing = OVER - ageFor(instr); missing > 0; missing -= LONGEST_NOP)
        issue(result, code.makeSimple("S_NOP", Math.min(missing, LONGEST_NOP) - 1));
      issue(result, instr);
    }
    return result;
  });
}

/** A factor may not be the result of the vector instruction just before, if that was a product too. */
function partProducts(code: Code, order: readonly BasicBlock[]): void {
  const board = new Scoreboard([{ horizon: OVER, expires: true }]);
  board.solve(order, ({ instrs }) =>
    instrs.flatMap((instr) => {
      if (code.traits(instr) & Trait.Transfer && board.youngest(RESULT) < OVER)
        return [code.makeSimple("V_NOP"), instr];
      if (!(code.traits(instr) & Trait.Valu)) return instr;
      const factors = isProduct(code, instr) ? ["src0", "src1"].map((name) => code.operandNamed(instr, name)) : [];
      const isTooSoon = factors.some((factor) => ageOf(board, RESULT, factor) < OVER);
      board.retire(RESULT, 0);
      if (factors.length > 0) board.markRuns(RESULT, code, instr, Role.VectorWrite);
      return isTooSoon ? [code.makeSimple("V_NOP"), instr] : instr;
    }),
  );
}
