// Joins two independent vector instructions into one dual-issue pair, where the family has those and the registers' banks
// allow it. The second moves up to the first. Waits and hazards come later, and see the pair as one instruction.

import { shorten } from "../../../ir/support/lists.js";
import type { Instr } from "../../../src/machine/operand.js";
import type { Isa } from "../isa/isa.js";
import { MOST_OPERANDS, namesLiteral, namesRegister, namesVgpr, slotOf } from "../isa/operands.js";
import type { Code } from "./code.js";
import { endOf, type RealInfo, Role, realInfoOf, rolesOf, SLOTS, startOf, Trait, WRITES } from "./instr.js";

/** How far on a partner is looked for. */
const REACH = 12;
/** Two sources that come through one port must be in different banks. */
const BANKS = 4;
/** What may be passed. Anything else may change a mode, or take long. */
const PASSABLE = Trait.Valu | Trait.Returns;
/** In place of an instruction that has moved up. */
const MOVED = -1 as Instr;

/** How a 32-bit form becomes a half. */
interface Dual {
  /** Some may stand only second. */
  readonly first: RealInfo | undefined;
  readonly second: RealInfo;
  /** Where the 32-bit form has its sources; -1 if it has no second. */
  readonly src0: number;
  readonly src1: number;
  readonly commutes: boolean;
  readonly readsVcc: boolean;
}

/** By the 32-bit form's id. */
const duals: (Dual | null | undefined)[] = [];
const operands = new Int32Array(MOST_OPERANDS);
/** By slot: the last search that passed a read of it, and a write; and the turn when its last write is done. */
const readIn = new Int32Array(SLOTS);
const writtenIn = new Int32Array(SLOTS);
const doneAt = new Int32Array(SLOTS);

export function pairInstructions(code: Code): void {
  if (code.isa.waveSize !== 32 || !code.isa.find("V_DUAL_MOV_B32_X")) return;
  for (const table of [readIn, writtenIn, doneAt]) table.fill(0);
  let turn = 0;
  for (const block of code.blocks) {
    const { instrs } = block;
    let kept = 0;
    for (let at = 0; at < instrs.length; at++) {
      const single = instrs[at];
      if (single === MOVED) continue;
      const search = turn + 1;
      turn = Math.max(search, readyAt(code, single));
      const instr = dualOf(code, single) ? withPartner(code, instrs, at, search, turn) : single;
      if (instr !== single) turn = Math.max(turn, readyAt(code, instr));
      mark(code, instr, undefined, doneAt, turn + code.info(instr).latency);
      instrs[kept++] = instr;
    }
    shorten(instrs, kept);
  }
}

/** The pair, or else the instruction itself. A partner that would make it wait past `start` is no gain. */
function withPartner(code: Code, instrs: Instr[], at: number, search: number, start: number): Instr {
  const instr = instrs[at];
  const result = code.operand(instr, 0);
  const end = Math.min(instrs.length, at + 1 + REACH);
  for (let next = at + 1, marked = at; next < end; next++) {
    const other = instrs[next];
    if (other === MOVED) continue;
    const traits = code.traits(other);
    if (!(traits & PASSABLE) || traits & (Trait.Indexed | Trait.Message)) break;
    if (!dualOf(code, other) || ((result ^ code.operand(other, 0)) & 1) === 0) continue;
    if (readyAt(code, other) > start + 1) continue;
    for (; marked < next; marked++) if (instrs[marked] !== MOVED) mark(code, instrs[marked], readIn, writtenIn, search);
    const pair = isIndependent(code, other, search) ? join(code, instr, other) : undefined;
    if (pair === undefined) continue;
    instrs[next] = MOVED;
    return pair;
  }
  return instr;
}

function mark(code: Code, instr: Instr, reads: Int32Array | undefined, writes: Int32Array, value: number): void {
  for (let at = code.runsStart(instr), end = code.runsEnd(instr); at < end; at++) {
    const run = code.operand(instr, at);
    const table = rolesOf(run) & WRITES ? writes : reads;
    if (table !== undefined) for (let slot = startOf(run); slot < endOf(run); slot++) table[slot] = value;
  }
}

function readyAt(code: Code, instr: Instr): number {
  let ready = 0;
  for (let at = code.runsStart(instr), end = code.runsEnd(instr); at < end; at++) {
    const run = code.operand(instr, at);
    if (!(rolesOf(run) & (WRITES | Role.Exec))) ready = Math.max(ready, doneAt[startOf(run)]);
  }
  return ready;
}

/** Each of a half's runs is one register. */
function isIndependent(code: Code, half: Instr, search: number): boolean {
  for (let at = code.runsStart(half), end = code.runsEnd(half); at < end; at++) {
    const run = code.operand(half, at);
    if (writtenIn[startOf(run)] === search || (rolesOf(run) & WRITES && readIn[startOf(run)] === search)) return false;
  }
  return true;
}

function join(code: Code, one: Instr, other: Instr): Instr | undefined {
  const isTurned = (dualOf(code, one) as Dual).first === undefined;
  const x = isTurned ? other : one;
  const y = isTurned ? one : other;
  const ofX = dualOf(code, x) as Dual;
  const ofY = dualOf(code, y) as Dual;
  if (!ofX.first) return undefined;
  const x0 = sourceOf(code, x, ofX.src0);
  const y0 = sourceOf(code, y, ofY.src0);
  const x1 = sourceOf(code, x, ofX.src1);
  const y1 = sourceOf(code, y, ofY.src1);
  if (namesLiteral(x0) && namesLiteral(y0) && literalOf(code, x) !== literalOf(code, y)) return undefined;
  const onBus = Number(ofX.readsVcc || ofY.readsVcc) + Number(takesBus(x0)) + Number(takesBus(y0) && y0 !== x0);
  if (onBus > code.isa.family.constantBusLimit) return undefined;
  const areFree = ofX.src1 < 0 && ofY.src1 < 0 && code.isa.family.hasFreeMovePairs;
  const isStraight = areFree || (!clash(x0, y0) && !clash(x1, y1));
  const turnsX = !isStraight && ofX.commutes && namesVgpr(x0);
  const turnsY = !isStraight && !turnsX && ofY.commutes && namesVgpr(y0);
  if (!isStraight && (!(turnsX || turnsY) || clash(x0, y1) || clash(x1, y0))) return undefined;
  const pair = code.makePair(
    halfOf(code, x, ofX.first, turnsX ? x1 : x0, turnsX ? x0 : x1),
    halfOf(code, y, ofY.second, turnsY ? y1 : y0, turnsY ? y0 : y1),
  );
  code.joined?.set(pair, [x, y]);
  return code.inPlaceOf(x, pair);
}

const sourceOf = (code: Code, instr: Instr, index: number) => (index < 0 ? 0 : code.operand(instr, index));
const takesBus = (source: number) => namesLiteral(source) || (namesRegister(source) && !namesVgpr(source));
const clash = (a: number, b: number) => namesVgpr(a) && namesVgpr(b) && (slotOf(a) - slotOf(b)) % BANKS === 0;
const literalOf = (code: Code, instr: Instr) => code.operand(instr, code.info(instr).length - 1);

/** Any operand but the two sources is the result, or tied to it. */
function halfOf(code: Code, single: Instr, half: RealInfo, src0: number, src1: number): Instr {
  for (const { name, index } of half.form.values)
    operands[index] = name === "src0" ? src0 : name === "src1" ? src1 : code.operand(single, 0);
  operands[half.length - 1] = literalOf(code, single);
  return code.make(half, operands);
}

function dualOf(code: Code, instr: Instr): Dual | null {
  const info = code.info(instr);
  const known = info.id < duals.length ? duals[info.id] : undefined;
  return known === undefined ? addDual(code.isa, info) : known;
}

function addDual(isa: Isa, info: RealInfo): Dual | null {
  while (duals.length <= info.id) duals.push(undefined);
  const dual = describe(isa, info);
  duals[info.id] = dual;
  return dual;
}

function describe(isa: Isa, { opcode: { name, form } }: RealInfo): Dual | null {
  const [first, second] = ["X", "Y"].map((place) => {
    const opcode = form.variant === "e32" ? isa.find(name.replace(/^V_(.*)_e32$/, `V_DUAL_$1_${place}`)) : undefined;
    return opcode && realInfoOf(isa, opcode);
  });
  if (!second || form.values.some((value) => value.name === "imm")) return null;
  const [src0, src1] = ["src0", "src1"].map((source) => form.values.find(({ name }) => name === source)?.index ?? -1);
  const commutes = second.opcode.form.special === "commutative";
  return { first, second, src0, src1, commutes, readsVcc: form.uses.includes("vcc") };
}
