// The dependences among a block's instructions. A step is one instruction, or a run from one that sets SCC to the last
// that reads that: nothing may come between those, and so nothing else need mind SCC. A step is named by its first
// position, and every edge leads to a later one.

import { intTable } from "../../../ir/support/tables.js";
import type { MachineBlock, MachineFunction } from "../../../src/machine/machine.js";
import { type Instr, isRegister, type Register } from "../../../src/machine/operand.js";
import { COPY, EXTRACT, REG_SEQUENCE } from "../../../src/machine/pseudos.js";
import { IntList } from "../../../src/machine/storage.js";
import type { Latencies } from "../isa/table.js";
import type { Plans } from "../machine/plans.js";
import { MemoryOrder } from "./memory-order.js";
import { NONE, type Pressure } from "./pressure.js";
import { Effect, effectsIn, latencyIn, Timings } from "./timing.js";

/** An edge's words in `edges`. */
export enum Edge {
  To,
  /** 1 if the later step reads the earlier one's result, and 0 if it only follows it. */
  IsData,
  Next,
}

export class DependenceGraph {
  /** By position: the step that it is in. */
  readonly stepOf: Int32Array;
  /** These are by step. One that only gives values new names has no latency. */
  readonly latency: Int32Array;
  readonly effects: Int32Array;
  /** How many edges come to it, and the first that leaves it, or 0. */
  readonly waitsFor: Int32Array;
  readonly firstEdge: Int32Array;
  readonly edges = new IntList();
  /** By value: how many of the block's instructions read it. */
  readonly readers: Int32Array;
  /** By value, its latest read so far; and by read, its step and the value's read before it. */
  private readonly lastRead: Int32Array;
  private readonly readBy: Int32Array;
  private readonly readBefore: Int32Array;
  /** By value: that of the phi which it becomes in a loop's next turn. */
  private readonly succeeds: Int32Array;
  private readonly memory = new MemoryOrder((before, after) => this.link(before, after, 0));
  private readonly timings: Timings;
  private readonly latencies: Latencies;
  /** The position of the block's first instruction. */
  private first = 0;

  constructor(
    private readonly fn: MachineFunction,
    plans: Plans,
    private readonly pressure: Pressure,
  ) {
    const positions = pressure.readsAt.length;
    const values = pressure.bank.length;
    this.timings = Timings.for(plans);
    this.latencies = plans.isa.family.latencies;
    this.stepOf = intTable(positions);
    this.latency = intTable(positions);
    this.effects = intTable(positions);
    this.waitsFor = intTable(positions);
    this.firstEdge = intTable(positions);
    this.readers = intTable(values);
    this.lastRead = intTable(values, NONE);
    this.succeeds = intTable(values, NONE);
    this.readBy = intTable(pressure.reads.length);
    this.readBefore = intTable(pressure.reads.length);
    for (const { id, phis, preds } of fn.blocks) {
      for (let i = 0; phis.length > 0 && i < preds.length; i++) {
        for (const { result, args } of preds[i].id >= id ? phis : []) {
          const arg = args[i];
          if (!isRegister(arg)) continue;
          for (let unit = Math.min(pressure.widthOf(arg), pressure.widthOf(result)) - 1; unit >= 0; unit--)
            this.succeeds[pressure.valueIn(arg, unit)] = pressure.valueIn(result, unit);
        }
      }
    }
  }

  build({ id, body }: MachineBlock): void {
    const { fn, stepOf, effects, timings } = this;
    const first = this.pressure.blockStart[id] + 1;
    this.first = first;
    this.edges.length = 1;
    this.memory.clear();
    for (let i = 0, setter = first; i < body.length; i++) {
      const at = first + i;
      effects[at] = effectsIn(fn, body[i], timings.of(fn.info(body[i])));
      stepOf[at] = at;
      if (effects[at] & Effect.ReadsScc) {
        for (let between = setter + 1; between <= at; between++) stepOf[between] = stepOf[setter];
        setter = at;
      }
      if (effects[at] & Effect.SetsScc) setter = at;
    }
    for (let i = 0, lastVcc = NONE; i < body.length; i++) {
      const at = first + i;
      const step = stepOf[at];
      if (effects[at] & Effect.Vcc) {
        if (lastVcc !== NONE) this.link(lastVcc, step, 1);
        lastVcc = step;
      }
      this.add(body[i], at, step);
      effects[step] |= effects[at];
    }
  }

  private add(instr: Instr, at: number, step: number): void {
    const { fn, pressure, first, lastRead } = this;
    const { readsAt, setsAt, setAt } = pressure;
    const info = fn.info(instr);
    const timing = this.timings.of(info);
    for (let i = fn.operandCount(instr) - 1; i >= info.resultCount; i--) {
      const operand = fn.operand(instr, i);
      if (isRegister(operand) && setAt[operand] >= first) this.link(this.stepOf[setAt[operand]], step, 1);
    }
    if (timing.access >= 0) this.memory.add(step, fn.node(fn.operand(instr, timing.access)));
    else if (timing.effects & Effect.Fence) this.memory.add(step, undefined);

    // These edges only save copies: a register can be reused in place once its other readers are done.
    if (timing.access < 0) {
      for (let value = setsAt[at]; value < setsAt[at + 1]; value++)
        if (this.succeeds[value] !== NONE) this.followReaders(this.succeeds[value], step);
    }
    for (let i = info.resultCount; info.hasTies && i < info.operands.length; i++) {
      const operand = fn.operand(instr, i);
      if (info.operands[i].tiedTo !== undefined && isRegister(operand))
        this.followReaders(pressure.valueIn(operand as Register, 0), step);
    }

    for (let read = readsAt[at]; read < readsAt[at + 1]; read++) {
      const value = pressure.reads.items[read];
      this.readers[value]++;
      this.readBy[read] = step;
      this.readBefore[read] = lastRead[value];
      lastRead[value] = read;
    }
    const isCopy = info === COPY || info === EXTRACT || info === REG_SEQUENCE;
    if (isCopy && setsAt[at] === setsAt[at + 1]) return;
    let latency = info.resultCount > 0 ? latencyIn(fn, instr, timing, this.latencies) : 1;
    // A second result is a carry, which may take longer than the sum.
    if (info.resultCount > 1 && pressure.end.items[setsAt[at + 1] - 1] > at)
      latency = Math.max(latency, this.latencies.mask);
    this.latency[step] = Math.max(this.latency[step], latency);
  }

  private followReaders(value: number, step: number): void {
    const { readBy, readBefore, first } = this;
    for (let read = this.lastRead[value]; read !== NONE && readBy[read] >= first; read = readBefore[read])
      this.link(readBy[read], step, 0);
    this.lastRead[value] = NONE;
  }

  private link(from: number, to: number, isData: number): void {
    if (from === to) return;
    const { edges, firstEdge } = this;
    const edge = edges.push(to);
    edges.push(isData);
    edges.push(firstEdge[from]);
    firstEdge[from] = edge;
    this.waitsFor[to]++;
  }
}
