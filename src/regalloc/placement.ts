// One walk over the blocks in order, which gives every reference a unit. A block starts as one of its predecessors ended;
// the other edges are put right afterwards. A value may move at any step, so there is always a way on.

import { intTable } from "../../ir/support/tables.js";
import type { Instr } from "../machine/operand.js";
import type { Bank, Shape } from "./bank.js";
import { findCrossings } from "./crossings.js";
import type { Liveness } from "./liveness.js";
import { Preferences } from "./preferences.js";
import { classOf, type Edge, NONE, type References, StepKind, TIED, widthOf } from "./references.js";
import { RegisterFile } from "./register-file.js";

/** How far ahead, in steps, reloads are looked for. */
const LOOKAHEAD = 128;

/** Wider than any tuple. */
const ANY_WIDTH = 64;

export class Placement {
  /** By reference; NONE for the result of a copy that nothing wants. */
  readonly units: Int32Array;
  /** The parallel copies that go before steps, or after them, in order, as `takeMoves` gives them. */
  readonly shuffles: { readonly step: number; readonly moves: readonly number[]; readonly isAfter: boolean }[] = [];
  /** By block: the units of its live values, then of its phis. NONE is memory. */
  readonly entries: number[][] = [];
  /** By edge: the same as it is taken, with the phis' arguments. */
  readonly departures: number[][];
  readonly file: RegisterFile;
  private readonly preferences: Preferences;
  /** The step after the last of the block at hand. */
  private blockEnd = 0;
  private callsPassed = 0;
  private lastLatch = NONE;
  /** By value, if the bank shelters early: it outlives a call. */
  private readonly crosses: Uint8Array | undefined;

  constructor(
    private readonly bank: Bank,
    private readonly references: References,
    private readonly liveness: Liveness,
  ) {
    this.units = intTable(references.referenceCount);
    this.departures = new Array(references.edgeCount);
    this.file = new RegisterFile(bank, references, liveness);
    this.preferences = new Preferences(references, liveness, this.file);
    this.crosses = bank.sheltersEarly && references.calls.length > 0 ? findCrossings(references, liveness) : undefined;
    const { sections, inputsAt, kinds } = references;
    for (let block = 0; block < sections.length; block++) {
      const { start, end, outgoing } = sections[block];
      this.blockEnd = end;
      this.enter(block);
      if (block === 0) this.shelterAfter(start, liveness.liveIn[0]);
      for (let step = start + 1; step < end; step++) {
        if (kinds[step] >= StepKind.Pinned) this.servePinned(step);
        else if (inputsAt[step] < inputsAt[step + 1]) this.serve(step);
      }
      for (const { id, to, args } of outgoing) this.departures[id] = this.placesOf(liveness.liveIn[to], args);
    }
  }

  private placesOf(live: readonly number[], more: readonly number[]): number[] {
    const { place } = this.file;
    const places = new Array<number>(live.length + more.length);
    for (let i = 0; i < live.length; i++) places[i] = place[live[i]];
    for (let i = 0; i < more.length; i++) places[live.length + i] = more[i] < 0 ? NONE : place[more[i]];
    return places;
  }

  private enter(block: number): void {
    const { file, bank, references, liveness } = this;
    const { start, phis, incoming } = references.sections[block];
    const live = liveness.liveIn[block];
    file.now = start;
    file.clear();
    const model = this.modelEdge(block);
    const places = model && this.departures[model.id];
    if (places) {
      for (let i = 0; i < live.length; i++) if (places[i] !== NONE) file.put(live[i], places[i]);
    } else {
      for (const { value, place } of references.inputs) if (live.includes(value)) file.put(value, place);
    }
    let latch = NONE;
    for (const { id, from } of incoming) {
      latch = Math.max(latch, from);
      if (!bank.sheltersEarly || from >= block) continue;
      // What must be reloaded on some way here may as well wait for its use.
      for (let i = 0; i < live.length; i++) if (this.departures[id][i] === NONE) file.release(live[i]);
    }
    this.lastLatch = Math.max(this.lastLatch, latch);
    file.isInLoop = this.lastLatch >= block;
    if (latch >= block) this.readyForLoop(block, latch);
    if (places && phis.length > 0) {
      // Those that have a preference go first, or the others might take their units.
      this.placePhis(phis, places, live.length, true);
      this.placePhis(phis, places, live.length, false);
    }
    if (latch >= block && file.limit >= bank.size) this.spillForLoop(block, latch);
    file.takeMoves();
    this.entries.push(this.placesOf(live, phis));
  }

  /** The block in a loop where the most values live, and how many of those must then be in memory. */
  private excessIn(header: number, latch: number): [fullest: number, excess: number] {
    const { bank } = this;
    const { pressure } = this.liveness;
    let fullest = header;
    for (let block = header; block <= latch; block++) if (pressure[block] > pressure[fullest]) fullest = block;
    return [fullest, pressure[fullest] - bank.size + (bank.reserved?.length ?? 0)];
  }

  /**
   * What a turn would spill before its first use starts in memory. And the turn should end with the same values there, or its
   * last edge has to exchange them.
   */
  private spillForLoop(header: number, latch: number): void {
    const { file, liveness } = this;
    const { sections } = this.references;
    const { phis, incoming } = sections[header];
    const [fullest, excess] = this.excessIn(header, latch);
    if (excess <= 0) return;
    const nextUse = (value: number) => file.nextUses.from(value, file.now);
    const waiting = [...liveness.liveIn[header], ...phis.filter((phi) => liveness.end[phi] > 0)].filter(
      (value) => nextUse(value) > liveness.peakAt[fullest],
    );
    const held = waiting.filter((value) => file.place[value] !== NONE).sort((a, b) => nextUse(b) - nextUse(a));
    for (const value of held.slice(0, Math.max(0, excess - waiting.length + held.length))) file.spill(value);
    for (const { from, args } of incoming) {
      for (let i = 0; from >= header && i < phis.length; i++)
        if (args[i] >= 0 && file.place[phis[i]] === NONE) file.storedAt[args[i]] = sections[from].end - 1;
    }
  }

  /** Their arguments' units are in `places`, from `first` on. */
  private placePhis(phis: readonly number[], places: readonly number[], first: number, isChoosy: boolean): void {
    const { file } = this;
    for (let i = 0; i < phis.length; i++) {
      const phi = phis[i];
      if (this.liveness.end[phi] === 0 || file.place[phi] !== NONE) continue;
      let unit = this.preferences.choose(phi, places[first + i], isChoosy ? ANY_WIDTH : 1);
      if (this.wantsShelter(phi) && !this.bank.preserved?.[unit]) {
        if (isChoosy) continue;
        unit = this.preservedOr(phi, unit);
      }
      if (unit === NONE && isChoosy) continue;
      if (unit === NONE) unit = file.findUnit(phi, true, true);
      if (unit === NONE) file.spill(phi);
      else this.settle(phi, unit);
    }
  }

  /** The edge that is to need no copies: one that has no room for them if possible, and else the latest. */
  private modelEdge(block: number): Edge | undefined {
    const { sections } = this.references;
    let best: Edge | undefined;
    let highest = NONE;
    for (const edge of sections[block].incoming) {
      const score = edge.from + (sections[edge.from].outgoing.length > 1 ? block : 0);
      if (edge.from >= block || score <= highest) continue;
      best = edge;
      highest = score;
    }
    return best;
  }

  /** Does before a loop the spills, reloads and gathering that would otherwise be done in each turn. */
  private readyForLoop(header: number, latch: number): void {
    const { file, bank, references, liveness } = this;
    const live = liveness.liveIn[header];
    if (this.nextCall() < references.sections[latch].end) {
      for (const value of live) {
        const unit = file.place[value];
        if (unit !== NONE && !bank.preserved?.[unit] && this.crosses?.[value] !== 0) file.shelter(value);
      }
      return;
    }
    for (const value of live) {
      const tuple = references.tupleOf[value];
      if (tuple?.values[0] !== value || tuple.values.some((mate) => file.place[mate] === NONE)) continue;
      if (this.isInPlace(tuple.values, 0, tuple)) continue;
      file.gather(tuple.values, 0, tuple);
      file.locked.fill(NONE);
    }
    if (file.limit < bank.size) return;
    let [, excess] = this.excessIn(header, latch);
    if (excess <= 0 && file.spilled.size === 0) return;
    const isIdle = (value: number) => file.nextUses.from(value, file.now) >= references.sections[latch].end;
    const idle = live.filter(isIdle);
    excess -= idle.filter((value) => file.place[value] === NONE).length;
    for (const value of idle) if (file.place[value] !== NONE && excess-- > 0) file.spill(value);
    for (const value of excess > 0 ? [] : live) {
      if (file.place[value] === NONE && !isIdle(value)) file.put(value, file.findUnit(value, true, false));
    }
  }

  private serve(step: number): void {
    const { file, units } = this;
    const { values, inputsAt, resultsAt, kinds } = this.references;
    const { isLast } = this.liveness;
    const { place } = file;
    const inputs = inputsAt[step];
    const results = resultsAt[step];
    const end = inputsAt[step + 1];
    file.now = step;
    let isReady = true;
    for (let at = inputs; at < results; at++) {
      const value = values[at];
      if (value < 0) continue;
      file.needed[value] = step;
      if (place[value] === NONE || this.widthAt(at) > 1) isReady = false;
    }
    if (!isReady) {
      this.fetchInputs(inputs, results);
      this.recordMoves(step);
    }

    for (let at = inputs; at < results; at++) {
      if (values[at] < 0) continue;
      units[at] = place[values[at]];
      file.inFlight[values[at]] = 0;
    }
    const isClobbered = kinds[step] === StepKind.EarlyClobber;
    let handy = NONE;
    for (let at = inputs; at < results; at++) {
      if (!isLast[at]) continue;
      const unit = units[at];
      file.release(values[at]);
      file.dying[unit] = step;
      file.locked[unit] = isClobbered ? step : NONE;
      // Taking a part of a tuple would leave a hole that no later tuple fits.
      if (this.widthAt(at) === 1) handy = unit;
    }

    if (results === end) return;
    if (kinds[step] === StepKind.Copy) this.placeCopies(inputs, results, end);
    else if (end === results + 1 && !this.isTied(results)) this.placeSingle(results, handy);
    else this.placeResults(results, end, handy);
    if (kinds[step] !== StepKind.Copy && this.bank.isSlow?.(this.references.instructions[step] as Instr))
      for (let at = results; at < end; at++) file.inFlight[values[at]] = 1;
    if (this.recordMoves(step)) {
      for (let at = inputs; at < results; at++) {
        const value = values[at];
        if (value >= 0 && file.dying[units[at]] !== step) units[at] = place[value];
      }
    }
    for (let at = results; at < end; at++) if (isLast[at]) file.release(values[at]);
  }

  /** One parallel copy brings the inputs to their units, wherever they are, and takes what lives on out of harm's way. */
  private servePinned(step: number): void {
    const { file, units, bank } = this;
    const { values, inputsAt, resultsAt, kinds, pins } = this.references;
    const { isLast } = this.liveness;
    const [inputs, results, end] = [inputsAt[step], resultsAt[step], inputsAt[step + 1]];
    const moves: number[] = [];
    file.now = step;
    for (let at = inputs; at < end; at++) {
      units[at] = pins.get(at) as number;
      if (units[at] >= bank.size) throw new Error(`${bank.size} registers are too few for the calling convention`);
      file.used = Math.max(file.used, units[at] + 1);
      if (at < results && file.place[values[at]] !== units[at])
        moves.push(values[at], units[at], file.place[values[at]]);
    }
    for (let at = inputs; at < results; at++) if (isLast[at]) file.release(values[at]);
    const own = units.subarray(inputs, end);
    for (let unit = 0; unit < file.used; unit++) {
      const isChanged = kinds[step] === StepKind.Call ? !bank.preserved?.[unit] : own.includes(unit);
      if (isChanged && file.holder[unit] >= 0) file.shelter(file.holder[unit]);
    }
    this.shuffles.push({ step, moves: moves.concat(file.takeMoves() ?? []), isAfter: false });
    for (let at = results; at < end; at++) if (!isLast[at]) this.settle(values[at], units[at]);
    if (this.crosses) this.shelterAfter(step, [...values.subarray(results, end)]);
  }

  /** Takes what has just arrived in a convention's units to where it can stay. */
  private shelterAfter(step: number, arrived: readonly number[]): void {
    const { file } = this;
    for (const value of arrived) {
      const unit = this.crosses?.[value] && file.place[value] !== NONE ? this.shelterFor(value) : NONE;
      if (unit === NONE) continue;
      file.reload(value, unit);
      this.preferences.settle(value, unit);
    }
    const moves = file.takeMoves();
    if (moves) this.shuffles.push({ step, moves, isAfter: true });
  }

  /** It outlives a call, or becomes a value that does. */
  private wantsShelter(value: number): boolean {
    const { crosses } = this;
    return crosses !== undefined && this.preferences.leadsTo(value, crosses);
  }

  private preservedOr(value: number, otherwise: number): number {
    const { file, bank } = this;
    for (let unit = 0; unit < bank.size; unit++)
      if (bank.preserved?.[unit] && file.isFree(unit, true) && !file.isClaimed(unit, value)) return unit;
    const unit = file.findPreserved(value, true);
    return unit === NONE ? otherwise : unit;
  }

  /** The step of the first call after the one at hand. */
  private nextCall(): number {
    const { calls } = this.references;
    while (this.callsPassed < calls.length && calls[this.callsPassed] <= this.file.now) this.callsPassed++;
    return this.callsPassed < calls.length ? calls[this.callsPassed] : Infinity;
  }

  /** A unit that outlives calls, if the value must; otherwise NONE. */
  private shelterFor(value: number, handy = NONE): number {
    const { calls, constants } = this.references;
    if (this.crosses) {
      const unit = this.wantsShelter(value) ? this.preferences.choose(value, handy, 1) : undefined;
      return unit === undefined ? NONE : this.bank.preserved?.[unit] ? unit : this.preservedOr(value, NONE);
    }
    if (calls.length === 0 || this.nextCall() >= this.liveness.end[value] || constants.has(value)) return NONE;
    return this.file.findPreserved(value, true);
  }

  private fetchInputs(start: number, end: number): void {
    const { file } = this;
    const { values } = this.references;
    let widest = 1;
    let waits = false;
    for (let at = start; at < end; at++) {
      waits ||= values[at] >= 0 && this.isInMemory(values[at]);
      widest = Math.max(widest, this.widthAt(at));
    }
    // The widest go first, since one operand may be a part of another.
    for (let width = widest; width > 1; width--) {
      for (let at = start; at < end; at++) {
        if (this.widthAt(at) !== width) continue;
        const shape = this.shapeAt(at);
        if (waits && this.mayReloadWhole(at)) file.makeRoom(shape, false);
        if (!this.isInPlace(values, at, shape)) file.gather(values, at, shape);
        for (let i = 0; i < width; i++) file.locked[file.place[values[at + i]]] = file.now;
      }
    }
    for (let at = start; at < end; at++) {
      const value = values[at];
      if (value < 0 || file.place[value] !== NONE) continue;
      const unit = this.preferences.choose(value, NONE, ANY_WIDTH);
      file.reload(value, unit === NONE ? file.findUnit(value, false, false) : unit);
    }
    if (waits) this.reloadAhead();
  }

  private isInMemory(value: number): boolean {
    const { place, isSpilled } = this.file;
    return place[value] === NONE && isSpilled[value] === 1 && !this.references.constants.has(value);
  }

  /** Starts the block's next reloads now, in place of values that are wanted later, so that one wait serves them all. */
  private reloadAhead(): void {
    const { file, bank } = this;
    const { values, inputsAt, resultsAt } = this.references;
    const end = Math.min(this.blockEnd, file.now + LOOKAHEAD, this.nextCall());
    let left = Math.min(bank.reloadsAhead ?? 0, bank.size >> 2);
    for (let step = file.now + 1; step < end && left > 0; step++) {
      for (let at = inputsAt[step]; at < resultsAt[step]; at++) {
        const value = values[at];
        if (!this.mayReload(value)) continue;
        const width = this.mayReloadWhole(at) ? this.widthAt(at) : 1;
        const base =
          width > 1 ? file.clearWindow(this.shapeAt(at), step - file.now, false) : file.findUnit(value, false, true);
        if (base === NONE) return;
        for (let i = 0; i < width; i++) file.reload(values[at + i], base + i);
        left -= width;
      }
    }
  }

  private mayReload(value: number): boolean {
    return value >= 0 && this.liveness.start[value] < this.file.now && this.isInMemory(value);
  }

  /** A wide operand starts at the reference, and has no part in a unit. */
  private mayReloadWhole(at: number): boolean {
    const width = this.widthAt(at);
    for (let i = 0; i < width; i++) if (!this.mayReload(this.references.values[at + i])) return false;
    return width > 1;
  }

  private placeCopies(inputs: number, results: number, end: number): void {
    const { values } = this.references;
    for (let at = results, from = inputs; at < end; at++, from++) {
      if (this.liveness.isLast[at]) this.units[at] = NONE;
      else this.placeSingle(at, values[from] < 0 ? NONE : this.units[from]);
    }
  }

  /** `handy` is the unit of the last input that dies, which an instruction may have a shorter form for. */
  private placeResults(start: number, end: number, handy: number): void {
    const { ties } = this.references;
    for (let at = start; at < end; at++)
      if (this.isTied(at)) this.placeRun(at, this.units[ties.get(at) as number], this.widthAt(at));
    for (let at = start; at < end; at++) {
      const width = this.widthAt(at);
      if (width > 1 && !this.isTied(at)) this.placeRun(at, this.chooseWindow(at, this.shapeAt(at)), width);
    }
    for (let at = start; at < end; at++) if (this.widthAt(at) === 1 && !this.isTied(at)) this.placeSingle(at, handy);
  }

  private isTied(at: number): boolean {
    return (this.references.details[at] & TIED) !== 0;
  }

  private chooseWindow(at: number, shape: Shape): number {
    const { file } = this;
    const { values } = this.references;
    const { width, alignment } = shape;
    for (let i = 0; i < width; i++) {
      const base = this.preferences.choose(values[at + i], NONE, width) - i;
      let fits = base >= 0 && base % alignment === 0 && base + width <= file.limit;
      for (let unit = base; fits && unit < base + width; unit++) fits = file.isFree(unit, true);
      if (fits) return base;
    }
    const cleared = file.makeRoom(shape, true);
    return cleared === NONE ? file.findWindow(values, at, shape) : cleared;
  }

  private placeRun(at: number, base: number, width: number): void {
    this.file.vacate(base, width);
    for (let i = 0; i < width; i++) {
      this.units[at + i] = base + i;
      this.settle(this.references.values[at + i], base + i);
    }
  }

  private placeSingle(at: number, handy: number): void {
    const { file } = this;
    const value = this.references.values[at];
    let unit = this.shelterFor(value, handy);
    if (unit === NONE) unit = this.preferences.choose(value, handy, 1);
    if (unit === NONE) unit = file.findUnit(value, true, false);
    file.locked[unit] = file.now;
    this.units[at] = unit;
    this.settle(value, unit);
  }

  private settle(value: number, unit: number): void {
    this.file.put(value, unit);
    this.preferences.settle(value, unit);
  }

  private recordMoves(step: number): boolean {
    const moves = this.file.takeMoves();
    if (moves !== undefined) this.shuffles.push({ step, moves, isAfter: false });
    return moves !== undefined;
  }

  private isInPlace(values: ArrayLike<number>, at: number, { width, alignment }: Shape): boolean {
    const { place } = this.file;
    const base = place[values[at]];
    if (base === NONE || base % alignment !== 0) return false;
    for (let i = 1; i < width; i++) if (place[values[at + i]] !== base + i) return false;
    return true;
  }

  /** 0 but for an operand's first reference. */
  private widthAt(at: number): number {
    return widthOf(this.references.details[at]);
  }

  private shapeAt(at: number): Shape {
    return this.bank.shapes[classOf(this.references.details[at])] as Shape;
  }
}
