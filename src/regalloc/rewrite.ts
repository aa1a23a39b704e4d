// Writes a placement back into the function: operands, the copies before steps, spills, and the copies on edges.

import { EMPTY, withItem } from "../../ir/support/lists.js";
import { NOWHERE } from "../../ir/support/sources.js";
import { MachineBlock, type MachineFunction, UNSET } from "../machine/machine.js";
import { type Instr, isBlock } from "../machine/operand.js";
import { JUMP, NO_INSTRUCTION } from "../machine/pseudos.js";
import { type Bank, SLOW_STEPS } from "./bank.js";
import type { Liveness } from "./liveness.js";
import { Copier, type Move } from "./parallel-copy.js";
import type { Placement } from "./placement.js";
import { classOf, type Edge, NONE, operandOf, type References, StepKind, widthOf } from "./references.js";
import type { Slots } from "./slots.js";

const ANYTHING = ~0;

export class Rewriter {
  private readonly copier: Copier;
  private nextShuffle = 0;
  private nextBystander = 0;
  /** The spilled results that have yet to arrive. To store one is to wait for it, so that is put off. */
  private unstored: { readonly value: number; readonly unit: number; readonly due: number }[] = [];

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
    private readonly references: References,
    private readonly liveness: Liveness,
    private readonly placement: Placement,
    private readonly slots: Slots,
  ) {
    this.copier = new Copier(fn, bank, references.foreign, slots.count);
  }

  /** Gives the number of slots. */
  run(): number {
    const { fn } = this;
    const { blocks } = fn;
    for (const block of blocks) this.rewriteBlock(block);
    const ordered: MachineBlock[] = [];
    const last: MachineBlock[] = [];
    for (const block of blocks) {
      ordered.push(block);
      for (const edge of this.references.sections[block.id].outgoing) {
        const moves = this.movesOn(edge);
        if (moves.length > 0) this.resolveEdge(block, edge, moves, ordered, last);
      }
    }
    fn.blocks = ordered.concat(last);
    for (let id = 0; id < fn.blocks.length; id++) fn.blocks[id].id = id;
    return this.copier.slots;
  }

  private rewriteBlock(block: MachineBlock): void {
    const { start, exits, end, phis, bystanders } = this.references.sections[block.id];
    const live = this.liveness.liveIn[block.id];
    const entry = this.placement.entries[block.id];
    if (block.phis.length > 0) this.dropPhis(block);
    const out: Instr[] = [];
    if (block.id === 0) for (let i = 0; i < live.length; i++) this.store(out, live[i], entry[i]);
    for (let i = 0; i < phis.length; i++) this.store(out, phis[i], entry[live.length + i]);
    this.shuffleAt(out, start, true);
    for (let step = start + 1; step < exits; step++) this.rewriteStep(out, step);
    this.passBystanders(out, bystanders);
    if (this.unstored.length > 0) this.catchUp(out, () => true);
    block.body = out;
    if (exits === end) return;

    const branches: Instr[] = [];
    for (let step = exits; step < end; step++) this.rewriteStep(branches, step);
    block.exits = branches;
  }

  private passBystanders(out: Instr[], end: number): void {
    while (this.nextBystander < end) out.push(this.references.bystanders[this.nextBystander++] as Instr);
  }

  private dropPhis(block: MachineBlock): void {
    const { fn, bank } = this;
    block.phis = block.phis.filter(({ result }) => !bank.shapes[fn.classOf(result)] || fn.placeOf(result) !== UNSET);
  }

  private rewriteStep(out: Instr[], step: number): void {
    const { copier, fn } = this;
    const { inputsAt, details, instructions, kinds } = this.references;
    const { units, shuffles } = this.placement;
    const end = inputsAt[step + 1];
    const isShuffled = this.nextShuffle < shuffles.length && shuffles[this.nextShuffle].step === step;
    this.passBystanders(out, this.references.bystandersAt[step]);
    if (this.unstored.length > 0) this.storeBefore(out, step, isShuffled);
    if (isShuffled) this.shuffleAt(out, step, false);
    if (kinds[step] === StepKind.Copy) this.rewriteCopy(out, step);
    else {
      const instr = instructions[step] as Instr;
      for (let at = inputsAt[step]; at < end; at += widthOf(details[at]))
        fn.setOperand(instr, operandOf(details[at]), copier.register(classOf(details[at]), units[at]));
      out.push(instr);
    }
    if (this.slots.count > 0) this.storeResults(out, step);
    if (isShuffled) this.shuffleAt(out, step, true);
  }

  /** Stores the slow results that are due, or whose units the step may change. */
  private storeBefore(out: Instr[], step: number, isShuffled: boolean): void {
    const { inputsAt, resultsAt } = this.references;
    const written = this.placement.units.subarray(resultsAt[step], inputsAt[step + 1]);
    this.catchUp(out, (unit, due) => isShuffled || due <= step || written.includes(unit));
  }

  private storeResults(out: Instr[], step: number): void {
    const { values, inputsAt, resultsAt, instructions, kinds } = this.references;
    const { units } = this.placement;
    const isSlow = kinds[step] !== StepKind.Copy && this.bank.isSlow?.(instructions[step] as Instr);
    for (let at = resultsAt[step]; at < inputsAt[step + 1]; at++) {
      const value = values[at];
      if (this.liveness.isLast[at] || !this.slots.slotOf.has(value)) continue;
      // Once it is dead, its slot may be another's.
      const due = Math.min(step + SLOW_STEPS, this.liveness.end[value]);
      if (isSlow) this.unstored.push({ value, unit: units[at], due });
      else this.store(out, value, units[at]);
    }
  }

  private catchUp(out: Instr[], isDue: (unit: number, due: number) => boolean): void {
    this.unstored = this.unstored.filter(({ value, unit, due }) => {
      if (!isDue(unit, due)) return true;
      this.store(out, value, unit);
      return false;
    });
  }

  private shuffleAt(out: Instr[], step: number, isAfter: boolean): void {
    const { shuffles } = this.placement;
    for (; this.nextShuffle < shuffles.length; this.nextShuffle++) {
      const next = shuffles[this.nextShuffle];
      if (next.step !== step || next.isAfter !== isAfter) return;
      this.shuffle(out, next.moves);
    }
  }

  private shuffle(out: Instr[], triples: readonly number[]): void {
    const moves: Move[] = [];
    for (let i = 0; i < triples.length; i += 3) {
      moves.push({ to: triples[i + 1], from: this.locate(triples[i], triples[i + 2]) });
    }
    this.copier.append(out, moves);
  }

  private rewriteCopy(out: Instr[], step: number): void {
    const { values, inputsAt, resultsAt, instructions } = this.references;
    const { units } = this.placement;
    let moves: Move[] = EMPTY;
    for (let at = inputsAt[step], result = resultsAt[step]; at < resultsAt[step]; at++, result++) {
      const from = this.locate(values[at], units[at]);
      if (units[result] !== NONE && units[result] !== from && from !== ANYTHING)
        moves = withItem(moves, { to: units[result], from });
    }
    const origin = instructions[step] === NONE ? undefined : this.fn.origin(instructions[step] as Instr);
    if (instructions[step] !== NONE) this.fn.at = this.fn.position(instructions[step] as Instr);
    if (moves.length > 0) this.copier.append(out, moves, origin);
    else if (origin) out.push(this.fn.make(NO_INSTRUCTION, [], origin));
    this.fn.at = NOWHERE;
  }

  /** Keeps the slot of a spilled value that has just been set. */
  private store(out: Instr[], value: number, unit: number): void {
    if (unit === NONE || !this.slots.slotOf.has(value)) return;
    this.copier.append(out, [{ to: this.locate(value, NONE), from: unit }]);
  }

  private locate(value: number, unit: number): number {
    if (value < 0) return value;
    if (unit !== NONE) return unit;
    return this.references.constants.get(value) ?? this.bank.size + (this.slots.slotOf.get(value) as number);
  }

  private movesOn(edge: Edge): Move[] {
    const live = this.liveness.liveIn[edge.to];
    const { phis } = this.references.sections[edge.to];
    const before = this.placement.departures[edge.id];
    const after = this.placement.entries[edge.to];
    let moves: Move[] = EMPTY;
    for (let i = 0; i < live.length; i++) {
      if (after[i] !== NONE && after[i] !== before[i])
        moves = withItem(moves, { to: after[i], from: this.locate(live[i], before[i]) });
    }
    for (let i = 0; i < phis.length; i++) {
      if (this.liveness.end[phis[i]] === 0) continue;
      const to = this.locate(phis[i], after[live.length + i]);
      const from = this.locate(edge.args[i], before[live.length + i]);
      const isStoredThere = to >= this.bank.size && to - this.bank.size === this.slots.slotOf.get(edge.args[i]);
      if (to !== from && from !== ANYTHING && !isStoredThere) moves = withItem(moves, { to, from });
    }
    return moves;
  }

  /** Whether a block's exits leave every value where it was. */
  private onlyReads(block: MachineBlock, exits: number, end: number): boolean {
    const { inputsAt, resultsAt } = this.references;
    for (let step = exits; step < end; step++) if (resultsAt[step] < inputsAt[step + 1]) return false;
    return block.exits.length === end - exits;
  }

  /** An edge's copies go before the branch if the other ways don't mind, and otherwise into a block of their own. */
  private resolveEdge(
    block: MachineBlock,
    edge: Edge,
    moves: Move[],
    ordered: MachineBlock[],
    last: MachineBlock[],
  ): void {
    const { inputsAt, sections } = this.references;
    const { departures, entries } = this.placement;
    const { exits, end, outgoing } = sections[block.id];
    const read = this.placement.units.subarray(inputsAt[exits], inputsAt[end]);
    const isPlain = read.length === 0 || (this.bank.hoistsCopies && this.onlyReads(block, exits, end));
    const minds = (other: Edge) =>
      other !== edge && moves.some(({ to }) => to >= this.bank.size || departures[other.id].includes(to));
    if (isPlain && !moves.some(({ to }) => read.includes(to)) && !outgoing.some(minds)) {
      this.copier.append(block.body, moves);
      departures[edge.id] = entries[edge.to];
      return;
    }
    const to = this.fn.blocks[edge.to];
    const fallsThrough = block.succs.filter((succ) => !findBranch(this.fn, block, succ));
    const middle = splitEdge(this.fn, block, to, sections[edge.to].incoming.indexOf(edge));
    this.copier.append(middle.body, moves);
    (fallsThrough.length === 0 || fallsThrough.includes(to) ? ordered : last).push(middle);
  }
}

/** The exit that names a block, and which of its operands does. */
function findBranch(fn: MachineFunction, { exits }: MachineBlock, to: MachineBlock): [Instr, number] | undefined {
  for (const exit of exits) {
    const index = fn.operands(exit).findIndex((operand) => isBlock(operand) && fn.block(operand) === to);
    if (index >= 0) return [exit, index];
  }
  return undefined;
}

function splitEdge(fn: MachineFunction, from: MachineBlock, to: MachineBlock, predIndex: number): MachineBlock {
  const middle = new MachineBlock(from.source);
  middle.preds = [from];
  middle.succs = [to];
  middle.exits = [fn.make(JUMP, [fn.operandFor(to)])];
  from.succs[from.succs.indexOf(to)] = middle;
  to.preds[predIndex] = middle;
  const branch = findBranch(fn, from, to);
  if (branch) fn.setOperand(...branch, fn.operandFor(middle));
  return middle;
}
