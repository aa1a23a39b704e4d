// Puts a wait before each instruction that reads or overwrites what a load has yet to deliver, on any path. The count
// lets every later access stay in flight. Waits that are already there, such as a fence's, stay unless they are idle.

import type { Instr } from "../../../src/machine/operand.js";
import { idleCounts, packCounts, unpackCounts } from "../isa/counters.js";
import type { Isa } from "../isa/isa.js";
import type { BasicBlock, Code } from "./code.js";
import { FIRST_SPARE, Role, Trait, WRITES } from "./instr.js";
import { NEVER, Scoreboard } from "./scoreboard.js";

// The counters, as tracks. A mark's age is the number of accesses that have been counted since.
const VM = 0;
const LGKM = 1;
const VS = 2;
/** Scalar loads and messages, where LGKM has only LDS. */
const KM = 3;

// Slots that stand for kinds of access.
const ANY = FIRST_SPARE;
/** It may finish out of turn: a scalar load or a message. */
const UNORDERED = FIRST_SPARE + 1;
const FLAT = FIRST_SPARE + 2;
const STORE = FIRST_SPARE + 3;
/** A scalar load from memory that the kernel may write. */
const CHANGEABLE = FIRST_SPARE + 4;
/** An image's sampler answers apart from the other loads. */
const SAMPLE = FIRST_SPARE + 5;

const READS = Role.ScalarRead | Role.VectorRead | Role.Implied;
const VECTOR_MEMORY = Trait.Vmem | Trait.Flat;
const COUNTED = VECTOR_MEMORY | Trait.Lds | Trait.Smem | Trait.Message;

export function insertWaits(code: Code, order: readonly BasicBlock[]): void {
  const counters = countersByIsa.get(code.isa) ?? countersOf(code.isa);
  countersByIsa.set(code.isa, counters);
  const waits = new Waits(code, counters);
  const loops = counters.hasStoreCounter ? undefined : findStoringLoops(code);
  counters.board.solve(order, (block) => waits.rewrite(block, loops?.get(block)));
}

/**
 * The instructions of each innermost loop that stores, by the block that falls into it. A wait inside it for an earlier
 * load would wait in every turn for those stores too, where one counter has both. From its own first load on, it must anyway.
 */
function findStoringLoops(code: Code): Map<BasicBlock, readonly Instr[]> | undefined {
  const { blocks } = code;
  let loops: Map<BasicBlock, readonly Instr[]> | undefined;
  let lastLatch = 0;
  for (const { index, taken, next } of blocks) {
    const header = Math.min(taken?.index ?? Infinity, next?.index ?? Infinity);
    if (header > index || header <= lastLatch) continue;
    lastLatch = index;
    const instrs = blocks.slice(header, index + 1).flatMap((block) => block.instrs);
    const stores = instrs.some((instr) => code.traits(instr) & VECTOR_MEMORY && code.traits(instr) & Trait.Stores);
    if (!stores || blocks[header - 1].next !== blocks[header]) continue;
    loops ??= new Map();
    const load = instrs.findIndex((instr) => code.traits(instr) & VECTOR_MEMORY && code.traits(instr) & Trait.Returns);
    loops.set(blocks[header - 1], load < 0 ? instrs : instrs.slice(0, load + 1));
  }
  return loops;
}

interface Counters {
  readonly board: Scoreboard;
  /** A field's largest value, which asks for no wait. */
  readonly idle: { readonly vm: number; readonly lgkm: number };
  /** Stores have a counter of their own, and flat accesses keep their turn. */
  readonly hasStoreCounter: boolean;
  /** What counts scalar loads. */
  readonly scalar: number;
  /** The immediates of s_waitcnt, by vmcnt and lgkmcnt. */
  readonly immediates: Map<number, number>;
}

const countersByIsa = new Map<Isa, Counters>();

/** Where each counter has its own wait, it is as wide as in s_waitcnt. */
function countersOf(isa: Isa): Counters {
  const { vmcnt, lgkmcnt } = idleCounts(isa, "waitcnt");
  const { hasStoreCounter, hasSplitCounters } = isa.family;
  const horizons = [vmcnt - 1, lgkmcnt - 1, 0, ...(hasSplitCounters ? [0] : [])];
  return {
    board: new Scoreboard(horizons.map((horizon) => ({ horizon, expires: false }))),
    idle: { vm: vmcnt, lgkm: lgkmcnt },
    hasStoreCounter,
    scalar: hasSplitCounters ? KM : LGKM,
    immediates: new Map(),
  };
}

/** What a wait for one counter or two asks for. */
function countsOf(code: Code, instr: Instr): Partial<Record<string, number>> {
  const { name } = code.opcode(instr);
  const count = code.operand(instr, 0);
  if (name === "S_WAITCNT_VSCNT") return { STORECNT: 0 };
  if (name === "S_WAITCNT") {
    const { vmcnt, lgkmcnt } = unpackCounts(code.isa, "waitcnt", count);
    return { LOADCNT: vmcnt, DSCNT: lgkmcnt, KMCNT: lgkmcnt === 0 ? 0 : undefined };
  }
  const [first, second] = name.split("_").slice(2);
  return second ? { [first]: count >> 8, [second]: count & 0xff } : { [first]: count };
}

class Waits {
  private readonly board: Scoreboard;
  // What the next wait must ask for.
  private vm = NEVER;
  private lgkm = NEVER;
  private vs = NEVER;
  private km = NEVER;

  constructor(
    private readonly code: Code,
    private readonly counters: Counters,
  ) {
    this.board = counters.board;
  }

  rewrite({ instrs, taken, index }: BasicBlock, loop: readonly Instr[] | undefined): Instr[] {
    const result: Instr[] = [];
    if (index === 0 && this.code.isCallee) {
      this.vm = this.lgkm = 0;
      this.requireScalar();
      this.wait(result);
      if (this.counters.scalar === KM) result.push(this.code.makeSimple("S_WAIT_SAMPLECNT", 0));
      this.crossCall();
    }
    for (let at = 0; at < instrs.length; at++) {
      const instr = instrs[at];
      const traits = this.code.traits(instr);
      if (traits & Trait.Wait) {
        this.honour(instr);
        continue;
      }
      this.require(instr, traits);
      if (loop && taken && at === instrs.length - 1) this.requireFor(loop);
      if (this.vm < NEVER || this.lgkm < NEVER || this.vs < NEVER || this.km < NEVER) this.wait(result);
      result.push(instr);
      // Their counter is not followed, so it is always left at 0.
      if (traits & Trait.Vmem && this.counters.scalar === KM && this.samples(instr))
        result.push(this.code.makeSimple("S_WAIT_SAMPLECNT", 0));
      else if (traits & COUNTED) this.count(instr, traits);
      else if (traits & Trait.Transfer) this.crossCall();
    }
    if (loop && !taken) this.requireFor(loop);
    this.wait(result);
    return result;
  }

  /** A callee waits for all as it starts, and as it returns, but for the stores that have their own counter. */
  private crossCall(): void {
    const { board } = this;
    board.retire(VM, 0);
    board.retire(LGKM, 0);
    board.retire(this.counters.scalar, 0);
    if (this.counters.hasStoreCounter) board.mark(VS, ANY);
  }

  private samples(instr: Instr): boolean {
    return this.code.opcode(instr).form.special === "sample";
  }

  private requireFor(loop: readonly Instr[]): void {
    const { board, code } = this;
    if (board.youngest(VM) === NEVER) return;
    for (const instr of loop) this.vm = Math.min(this.vm, board.ageOfRuns(VM, code, instr, READS));
  }

  private requireScalar(): void {
    if (this.counters.scalar === KM) this.km = 0;
    else this.lgkm = 0;
  }

  private honour(instr: Instr): void {
    const { board } = this;
    const { idle, scalar } = this.counters;
    const { LOADCNT = NEVER, DSCNT = NEVER, STORECNT = NEVER, KMCNT = NEVER } = countsOf(this.code, instr);
    if (LOADCNT < idle.vm && board.youngest(VM) < NEVER) this.vm = Math.min(this.vm, LOADCNT);
    if (DSCNT < idle.lgkm && board.youngest(LGKM) < NEVER) this.lgkm = Math.min(this.lgkm, DSCNT);
    if (STORECNT < NEVER && board.youngest(VS) < NEVER) this.vs = 0;
    // A release waits for LDS, and no scalar load may pass it either.
    if (KMCNT < NEVER ? board.youngest(scalar) < NEVER : DSCNT === 0 && board.age(scalar, CHANGEABLE) < NEVER)
      this.requireScalar();
  }

  private require(instr: Instr, traits: number): void {
    const { board, code } = this;
    const { scalar } = this.counters;
    const needsAll = traits & Trait.Indexed || (traits & (Trait.Transfer | Trait.Returns)) === Trait.Transfer;
    if (board.youngest(VM) < NEVER) {
      // Where vector loads deliver in turn, one may overwrite another's result.
      const keepsTurn =
        traits & Trait.Vmem &&
        code.isa.family.hasOrderedResults &&
        board.age(VM, FLAT) === NEVER &&
        board.age(VM, SAMPLE) === NEVER &&
        !this.samples(instr);
      this.vm = Math.min(this.vm, board.ageOfRuns(VM, code, instr, keepsTurn ? READS : READS | WRITES));
      if (traits & Trait.Barrier) this.vm = Math.min(this.vm, board.age(VM, STORE));
      if (needsAll) this.vm = 0;
    }
    if (board.youngest(LGKM) < NEVER)
      this.lgkm = needsAll ? 0 : Math.min(this.lgkm, board.ageOfRuns(LGKM, code, instr, READS | WRITES));
    if (board.youngest(scalar) < NEVER) {
      const mayOvertake = traits & VECTOR_MEMORY && traits & Trait.Stores && board.age(scalar, CHANGEABLE) < NEVER;
      if (mayOvertake || needsAll || (scalar === KM && board.ageOfRuns(KM, code, instr, READS | WRITES) < NEVER))
        this.requireScalar();
    }
  }

  private wait(result: Instr[]): void {
    const { board, code } = this;
    const { isa } = code;
    const { idle, hasStoreCounter, scalar, immediates } = this.counters;
    if (scalar === KM) {
      this.waitApart(result);
      return;
    }
    if (this.vm < NEVER || this.lgkm < NEVER) {
      const flatOutOfTurn = !hasStoreCounter && Math.min(board.age(VM, FLAT), board.age(LGKM, FLAT)) < NEVER;
      const lgkmOutOfTurn = flatOutOfTurn || board.age(LGKM, UNORDERED) < NEVER;
      const vmcnt = this.settle(VM, this.vm, idle.vm, flatOutOfTurn);
      const lgkmcnt = this.settle(LGKM, this.lgkm, idle.lgkm, lgkmOutOfTurn);
      const key = (vmcnt << 8) | lgkmcnt;
      const simm16 = immediates.get(key) ?? packCounts(isa, "waitcnt", { vmcnt, lgkmcnt });
      immediates.set(key, simm16);
      result.push(code.makeSimple("S_WAITCNT", simm16));
      this.vm = this.lgkm = NEVER;
    }
    if (this.vs < NEVER) {
      board.retire(VS, 0);
      result.push(code.makeNamed("S_WAITCNT_VSCNT", { src0: isa.register("null"), simm16: 0 }));
      this.vs = NEVER;
    }
  }

  /** The count for LDS can share an instruction with that for loads or for stores. */
  private waitApart(result: Instr[]): void {
    const { idle } = this.counters;
    let lds = this.lgkm < NEVER ? this.settle(LGKM, this.lgkm, idle.lgkm, false) : NEVER;
    const add = (name: string, count: number) => {
      result.push(
        lds < NEVER ? this.code.makeSimple(`${name}_DSCNT`, (count << 8) | lds) : this.code.makeSimple(name, count),
      );
      lds = NEVER;
    };
    if (this.vm < NEVER) add("S_WAIT_LOADCNT", this.settle(VM, this.vm, idle.vm, false));
    if (this.vs < NEVER) add("S_WAIT_STORECNT", this.settle(VS, 0, idle.vm, true));
    if (lds < NEVER) result.push(this.code.makeSimple("S_WAIT_DSCNT", lds));
    if (this.km < NEVER) result.push(this.code.makeSimple("S_WAIT_KMCNT", this.settle(KM, 0, idle.vm, true)));
    this.vm = this.lgkm = this.vs = this.km = NEVER;
  }

  /** The field's value for a count, which the board then takes as reached. */
  private settle(counter: number, count: number, idle: number, outOfTurn: boolean): number {
    if (count === NEVER) return idle;
    const field = outOfTurn ? 0 : Math.min(count, idle - 1);
    this.board.retire(counter, field);
    return field;
  }

  private count(instr: Instr, traits: number): void {
    const { board } = this;
    if (traits & (Trait.Smem | Trait.Message)) {
      const { scalar } = this.counters;
      this.start(scalar, instr);
      board.mark(scalar, UNORDERED);
      if (traits & Trait.Loads && !(traits & Trait.Unchanging)) board.mark(scalar, CHANGEABLE);
      return;
    }
    if (traits & (Trait.Lds | Trait.Flat)) this.start(LGKM, instr);
    if (traits & Trait.Flat) board.mark(LGKM, FLAT);
    // A write-back is waited for like an access, but no count relies on its being one.
    if (traits & Trait.WriteBack) board.mark(this.counters.hasStoreCounter ? VS : VM, ANY);
    if (!(traits & VECTOR_MEMORY && traits & (Trait.Loads | Trait.Stores))) return;
    const counter = this.counters.hasStoreCounter && !(traits & Trait.Returns) ? VS : VM;
    this.start(counter, instr);
    if (traits & Trait.Flat) board.mark(counter, FLAT);
    if (traits & Trait.Stores) board.mark(counter, STORE);
    else if (this.samples(instr)) board.mark(counter, SAMPLE);
  }

  private start(counter: number, instr: Instr): void {
    this.board.tick(counter, 1);
    this.board.mark(counter, ANY);
    this.board.markRuns(counter, this.code, instr, WRITES);
  }
}
