// List scheduling, a block at a time, before allocation (docs/divergence.md). It issues whichever step can start first, and
// among those the one with the most waiting ahead of it. A step goes ahead of its turn only if the rest of the block, in
// its old order, would still fit the budget of registers. So there is always a way on, and no kernel spills because of it.

import { intTable } from "../../../ir/support/tables.js";
import type { MachineBlock, MachineFunction } from "../../../src/machine/machine.js";
import type { Instr } from "../../../src/machine/operand.js";
import { NO_INSTRUCTION } from "../../../src/machine/pseudos.js";
import type { Flow } from "../flow/shape.js";
import type { Plans } from "../machine/plans.js";
import { type Budgets, budgetsOf } from "./budget.js";
import { DependenceGraph, Edge } from "./graph.js";
import { NONE, Pressure, SCALAR, VECTOR } from "./pressure.js";
import { Effect } from "./timing.js";

/** How far a step may move up, and among how many one is chosen. These keep the time linear. */
const WINDOW = 384;
const MAX_READY = 32;

export function schedule(fn: MachineFunction, flow: Flow, plans: Plans, mostVgprs: number): void {
  const notes = fn.isTraced ? fn.blocks.map((block) => takeNotes(fn, block)) : [];
  const pressure = new Pressure(fn, flow);
  const graph = new DependenceGraph(fn, plans, pressure);
  const scheduler = new ListScheduler(pressure, graph, budgetsOf(plans.isa, pressure, mostVgprs));
  for (const block of fn.blocks) {
    if (block.body.length > 2) {
      graph.build(block);
      scheduler.run(block);
    }
  }
  for (const [id, taken] of notes.entries()) fn.blocks[id].body = taken.concat(fn.blocks[id].body);
  graph.edges.release();
  pressure.release();
}

/** What only a trace has must take no room in the window, or tracing would change the code. */
function takeNotes(fn: MachineFunction, block: MachineBlock): Instr[] {
  const isNote = (instr: Instr) => fn.info(instr) === NO_INSTRUCTION;
  const notes = block.body.filter(isNote);
  block.body = block.body.filter((instr) => !isNote(instr));
  return notes;
}

const ISSUED = -1;
/** Past any cycle. */
const LATEST = 2 ** 30 - 1;

class ListScheduler {
  /** By step: the longest run of stalls from it to the end of the block, and the cycle when its inputs are there. */
  private readonly height: Int32Array;
  private readonly earliest: Int32Array;
  /** By step: it would pass the budget at this position, so it waits until that is behind. */
  private readonly blockedAt: Int32Array;
  /** The steps in the window that wait for no other. */
  private readonly ready = intTable(WINDOW + 1);
  private readyCount = 0;
  /** By bank: how many values live now, and a bound on how many will. */
  private readonly live = intTable(2);
  private readonly bound = intTable(2);
  private readonly growth = intTable(2);
  private body: readonly Instr[] = [];
  private out: Instr[] = [];
  private issued = 0;
  /** Positions: the body's first, the first that is not issued, the first outside the window, and the exits'. */
  private first = 0;
  private head = 0;
  private edge = 0;
  private end = 0;
  private cycle = 0;

  constructor(
    private readonly pressure: Pressure,
    private readonly graph: DependenceGraph,
    private readonly budgets: Budgets,
  ) {
    this.height = intTable(graph.stepOf.length);
    this.earliest = intTable(graph.stepOf.length);
    this.blockedAt = intTable(graph.stepOf.length);
  }

  run(block: MachineBlock): void {
    const { blockStart, level, peak } = this.pressure;
    const { stepOf, waitsFor } = this.graph;
    this.body = block.body.slice();
    this.out = block.body;
    this.issued = 0;
    this.first = this.head = this.edge = blockStart[block.id] + 1;
    this.end = blockStart[block.id + 1] - 1;
    this.cycle = 0;
    for (let bank = SCALAR; bank <= VECTOR; bank++) {
      this.live[bank] = level[2 * blockStart[block.id] + bank];
      this.bound[bank] = peak[2 * block.id + bank];
    }
    this.measure();
    while (this.head < this.end) {
      this.widen();
      this.issue(this.choose());
      while (this.head < this.end && waitsFor[stepOf[this.head]] === ISSUED) this.head++;
    }
  }

  private measure(): void {
    const { height } = this;
    const { latency, firstEdge } = this.graph;
    const edges = this.graph.edges.items;
    for (let step = this.end - 1; step >= this.first; step--) {
      const stalls = Math.max(0, latency[step] - 1);
      let most = stalls;
      for (let edge = firstEdge[step]; edge !== 0; edge = edges[edge + Edge.Next])
        most = Math.max(most, height[edges[edge + Edge.To]] + stalls * edges[edge + Edge.IsData]);
      height[step] = most;
    }
  }

  /** A barrier has the window to itself. */
  private widen(): void {
    const { stepOf, effects, waitsFor } = this.graph;
    const { head } = this;
    const limit = Math.min(this.end, head + WINDOW);
    if (this.edge < head) this.edge = head;
    if (this.edge > head && effects[head] & Effect.Barrier) return;
    while (this.edge < limit && this.readyCount < MAX_READY) {
      const step = this.edge;
      const isBarrier = (effects[step] & Effect.Barrier) !== 0;
      if (isBarrier && step > head && stepOf[step] === step) return;
      this.edge++;
      if (stepOf[step] === step && waitsFor[step] === 0) this.ready[this.readyCount++] = step;
      if (isBarrier) return;
    }
  }

  /** Takes a step off the ready list. Where the best doesn't fit, most don't, and one search tries them all. */
  private choose(): number {
    let index = this.findBest(false);
    if (!this.admits(this.ready[index])) {
      index = this.findBest(true);
      this.admits(this.ready[index]);
    }
    return this.take(index);
  }

  private findBest(mustFit: boolean): number {
    const { ready, earliest, height, blockedAt, head, cycle } = this;
    const { latency } = this.graph;
    let best = NONE;
    let bestAt = 0;
    let bestStart = LATEST;
    let bestHeight = 0;
    for (let i = this.readyCount - 1; i >= 0; i--) {
      const step = ready[i];
      if (latency[step] === 0) return i;
      const start = Math.max(earliest[step], cycle);
      if (start > bestStart) continue;
      const own = height[step];
      if (start === bestStart && (own < bestHeight || (own === bestHeight && step > best))) continue;
      if (blockedAt[step] >= head || (mustFit && step !== head && !this.fits(step))) continue;
      best = step;
      bestAt = i;
      bestStart = start;
      bestHeight = own;
    }
    return bestAt;
  }

  /** If the step may go now, it counts what that adds to the registers. */
  private admits(step: number): boolean {
    if (step === this.head || this.graph.latency[step] === 0) return true;
    if (!this.fits(step)) return false;
    for (let bank = SCALAR; bank <= VECTOR; bank++) this.bound[bank] += Math.max(0, this.growth[bank]);
    return true;
  }

  private take(index: number): number {
    const step = this.ready[index];
    this.ready[index] = this.ready[--this.readyCount];
    return step;
  }

  private fits(step: number): boolean {
    const { pressure, growth, bound } = this;
    const { limits, slack } = this.budgets;
    const { stepOf, readers } = this.graph;
    const { readsAt, setsAt, change, level } = pressure;
    const bank = pressure.bank.items;
    const dies = pressure.end.items;
    let next = step + 1;
    while (stepOf[next] === step) next++;
    growth[SCALAR] = growth[VECTOR] = 0;
    for (let value = setsAt[step]; value < setsAt[next]; value++) if (dies[value] >= next) growth[bank[value]]++;
    for (let read = readsAt[step]; read < readsAt[next]; read++) {
      const value = pressure.reads.items[read];
      if (readers[value] === 1 && dies[value] < this.end && value < setsAt[step]) growth[bank[value]]--;
    }
    for (let which = SCALAR; which <= VECTOR; which++) {
      if (growth[which] <= 0 || bound[which] + growth[which] <= limits[which]) continue;
      let live = this.live[which] + growth[which];
      for (let at = this.head; at < step; at++) {
        live += change[2 * at + which];
        if (live <= limits[which] || live <= level[2 * at + which] + slack[which]) continue;
        this.blockedAt[step] = at;
        return false;
      }
    }
    return true;
  }

  private issue(step: number): void {
    const { earliest } = this;
    const { stepOf, latency, firstEdge, waitsFor } = this.graph;
    const edges = this.graph.edges.items;
    let next = step;
    for (; stepOf[next] === step; next++) {
      this.out[this.issued++] = this.body[next - this.first];
      this.account(next);
    }
    let done = earliest[step];
    if (latency[step] > 0) {
      this.cycle = Math.max(this.cycle, done) + next - step;
      done = this.cycle - 1 + latency[step];
    }
    waitsFor[step] = ISSUED;
    for (let edge = firstEdge[step]; edge !== 0; edge = edges[edge + Edge.Next]) {
      const to = edges[edge + Edge.To];
      if (edges[edge + Edge.IsData] === 1 && done > earliest[to]) earliest[to] = done;
      if (--waitsFor[to] === 0 && to < this.edge) this.ready[this.readyCount++] = to;
    }
  }

  /** Its values are born now, and those that nothing else will read die now, wherever that was to happen. */
  private account(at: number): void {
    const { pressure, live } = this;
    const { readsAt, setsAt, change } = pressure;
    const { readers } = this.graph;
    const bank = pressure.bank.items;
    const dies = pressure.end.items;
    for (let value = setsAt[at]; value < setsAt[at + 1]; value++) {
      if (dies[value] === at) continue;
      live[bank[value]]++;
      change[2 * at + bank[value]]--;
    }
    for (let read = readsAt[at]; read < readsAt[at + 1]; read++) {
      const value = pressure.reads.items[read];
      if (--readers[value] > 0 || dies[value] >= this.end) continue;
      live[bank[value]]--;
      change[2 * dies[value] + bank[value]]++;
    }
  }
}
