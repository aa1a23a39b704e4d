// Hazards on an SGPR that a vector instruction has read, however long ago. That takes three parties, which
// hazard-table.ts cannot say. The remedy is a wait for the unit that wrote the register.

import type { Instr } from "../../../src/machine/operand.js";
import { packCounts } from "../isa/counters.js";
import { namesRegister, slotOf } from "../isa/operands.js";
import type { BasicBlock, Code } from "./code.js";
import { keepingDistances } from "./distances.js";
import { endOf, Role, rolesOf, startOf, Trait } from "./instr.js";
import { NEVER, Scoreboard } from "./scoreboard.js";

// The tracks: what has been read, and then what each of three counters has yet to deliver.
const READ = 0;
const BY_SALU = 1;
const BY_VALU = 2;
const VCC_BY_VALU = 3;
const WRITERS = [BY_SALU, BY_VALU, VCC_BY_VALU];
const COUNTERS = ["", "depctr_sa_sdst", "depctr_va_sdst", "depctr_va_vcc"];

const VCC = 106;
/** M0, null and EXEC have no such hazard. */
const END = 124;
const READS = Role.ScalarRead | Role.Implied;

const board = new Scoreboard(COUNTERS.map(() => ({ horizon: 0, expires: false })));

const writerOf = (traits: number, slot: number) =>
  traits & Trait.Salu ? BY_SALU : (slot & ~1) === VCC ? VCC_BY_VALU : BY_VALU;

export function resolveSgprHazards(code: Code, order: readonly BasicBlock[]): void {
  const { family, waveSize } = code.isa;
  if (!family.hasSgprReadHazard && !(family.hasMaskWriteHazard && waveSize === 64)) return;
  const rewrite = family.hasSgprReadHazard ? waitBeforeReads : waitAfterWrites;
  keepingDistances(code, () => board.solve(order, (block) => rewrite(code, block)));
}

/** `tracks` has a bit for each. */
function waitFor(code: Code, tracks: number): Instr {
  const counts = WRITERS.filter((track) => (tracks >> track) & 1).map((track) => [COUNTERS[track], 0]);
  return code.makeSimple("S_WAITCNT_DEPCTR", packCounts(code.isa, "depctr", Object.fromEntries(counts)));
}

function eachSgpr(code: Code, instr: Instr, roles: number, visit: (slot: number, first: number) => void): void {
  for (let at = code.runsStart(instr), end = code.runsEnd(instr); at < end; at++) {
    const run = code.operand(instr, at);
    if (!(rolesOf(run) & roles)) continue;
    for (let slot = startOf(run); slot < Math.min(endOf(run), END); slot++) visit(slot, startOf(run));
  }
}

/** Pairs are what is remembered. */
const wasRead = (slot: number) => board.age(READ, slot & ~1) < NEVER;

function readAll(): void {
  for (let slot = 0; slot < END; slot += 2) board.mark(READ, slot);
}

/** Once a vector instruction has read a pair, nothing may read what is written there until it has arrived. */
function waitBeforeReads(code: Code, { instrs, index }: BasicBlock): Instr[] {
  const result: Instr[] = [];
  let traits = 0;
  let needed = 0;
  const read = (slot: number, first: number) => {
    if (board.age(BY_SALU, slot) < NEVER) needed |= 1 << BY_SALU;
    const other = writerOf(Trait.Valu, slot);
    // The scalar unit does wait for vector results.
    if (traits & Trait.Salu) {
      if (wasRead(first)) board.retire(other, 0);
    } else if (board.age(other, slot) < NEVER) needed |= 1 << other;
    if (traits & Trait.Valu) board.mark(READ, slot & ~1);
  };
  const write = (slot: number, first: number) => {
    if (wasRead(slot) || wasRead(first)) board.mark(writerOf(traits, slot), slot);
  };
  if (index === 0 && code.isCallee) readAll();
  for (const instr of instrs) {
    traits = code.traits(instr);
    needed = 0;
    if (traits & Trait.Transfer) {
      for (const track of WRITERS) if (board.youngest(track) < NEVER) needed |= 1 << track;
      readAll();
    } else if (traits & (Trait.Salu | Trait.Valu)) eachSgpr(code, instr, READS, read);
    if (needed) result.push(waitFor(code, needed));
    // A scalar or buffer access waits by itself.
    if (traits & Trait.Smem || code.opcode(instr).form.encoding.format === "VBUFFER") needed = -1;
    if (needed) for (const track of WRITERS) if ((needed >> track) & 1) board.retire(track, 0);
    if (traits & (Trait.Salu | Trait.Valu)) eachSgpr(code, instr, Role.ScalarWrite, write);
    result.push(instr);
  }
  return result;
}

/** The next write of what was read as a lane mask must arrive before anything else happens. */
function waitAfterWrites(code: Code, { instrs, index }: BasicBlock): Instr[] {
  const result: Instr[] = [];
  const markAll = () => {
    for (let slot = 0; slot < END; slot++) board.mark(READ, slot);
  };
  if (index === 0 && code.isCallee) markAll();
  for (const instr of instrs) {
    const traits = code.traits(instr);
    result.push(instr);
    if (traits & Trait.Transfer) markAll();
    if (traits & Trait.Transfer || !(traits & (Trait.Salu | Trait.Valu))) continue;
    if (traits & Trait.Valu) markMasks(code, instr);
    let needed = 0;
    eachSgpr(code, instr, Role.ScalarWrite, (slot) => {
      if (board.age(READ, slot) < NEVER) needed |= 1 << writerOf(traits, slot);
    });
    if (!needed) continue;
    result.push(waitFor(code, needed));
    eachSgpr(code, instr, Role.ScalarWrite, (slot) => board.unmark(READ, slot));
    if (traits & Trait.Valu) markMasks(code, instr);
  }
  return result;
}

function markMasks(code: Code, instr: Instr): void {
  eachSgpr(code, instr, Role.Implied, (slot) => board.mark(READ, slot));
  for (const { index, type, isResult } of code.opcode(instr).form.values) {
    const value = code.operand(instr, index);
    if (type !== "i1" || isResult || !namesRegister(value) || slotOf(value) >= END) continue;
    board.mark(READ, slotOf(value));
    board.mark(READ, slotOf(value) + 1);
  }
}
