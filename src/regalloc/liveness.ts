// Where each value lives. A value is followed back from its uses, so the time goes with the lengths of the lives.

import { EMPTY, mapList, withItem } from "../../ir/support/lists.js";
import { byteTable, intTable } from "../../ir/support/tables.js";
import { IntList } from "../machine/storage.js";
import { NONE, type References, StepKind } from "./references.js";

/** Time and memory go with the sum, over the blocks, of the values that live into each. */
const MAX_LIVE_INS = 10_000_000;

export class Liveness {
  /** By block: the values that live on entry, less its phis. */
  readonly liveIn: number[][];
  /** By block: the most values that live at once. */
  readonly pressure: number[];
  /** By block: the first step at which so many do. */
  readonly peakAt: Int32Array;
  /** By reference: an input that is not wanted afterwards, or a result that is never wanted. */
  readonly isLast: Uint8Array;
  /** By value: its whole life lies between these two steps. `end` is 0 if nothing reads it. */
  readonly start: Int32Array;
  readonly end: Int32Array;

  constructor(
    private readonly references: References,
    readonly refuse: (cause: string) => never,
  ) {
    const { sections, valueCount, referenceCount } = references;
    this.liveIn = mapList(sections, () => EMPTY);
    this.isLast = byteTable(referenceCount);
    this.start = intTable(valueCount, NONE);
    this.end = intTable(valueCount);
    this.peakAt = intTable(sections.length);
    const marks = intTable(valueCount, NONE);
    this.spread(marks);
    marks.fill(NONE);
    this.pressure = mapList(sections, (_, block) => this.findLastUses(block, marks));
    const stray = this.liveIn[0].find((value) => !references.inputs.some((input) => input.value === value));
    if (stray !== undefined) throw new Error("a register is read on a path that doesn't set it");
  }

  private spread(setIn: Int32Array): void {
    const { sections, valueCount, values, inputsAt, resultsAt } = this.references;
    const { start, end, liveIn } = this;
    // For each value, a list of the blocks that read it before they set it, and the complements of other blocks that set it.
    const first = intTable(valueCount);
    const notes = new IntList();
    notes.length = 2;
    const note = (value: number, block: number) => {
      if (first[value] !== 0 && notes.items[first[value]] === block) return;
      const entry = notes.push(block);
      notes.push(first[value]);
      first[value] = entry;
    };
    for (let block = 0; block < sections.length; block++) {
      const section = sections[block];
      for (const phi of section.phis) {
        setIn[phi] = block;
        start[phi] = section.start;
      }
      for (let step = section.start; step < section.end; step++) {
        for (let at = inputsAt[step]; at < resultsAt[step]; at++) {
          const value = values[at];
          if (value < 0) continue;
          end[value] = step;
          if (setIn[value] !== block) note(value, block);
        }
        for (let at = resultsAt[step]; at < inputsAt[step + 1]; at++) {
          const value = values[at];
          if (setIn[value] === NONE) start[value] = step;
          else {
            note(value, ~setIn[value]);
            end[value] = step;
          }
          setIn[value] = block;
        }
      }
      for (const { args } of section.outgoing) {
        for (const value of args) {
          if (value < 0) continue;
          end[value] = section.end;
          if (setIn[value] !== block) note(value, block);
        }
      }
    }

    const sets = intTable(sections.length, NONE);
    const reached = intTable(sections.length, NONE);
    const work: number[] = [];
    let total = 0;
    for (let value = 0; value < valueCount; value++) {
      if (first[value] === 0) continue;
      if (setIn[value] !== NONE) sets[setIn[value]] = value;
      for (let entry = first[value]; entry !== 0; entry = notes.items[entry + 1]) {
        const block = notes.items[entry];
        if (block < 0) sets[~block] = value;
        else work.push(block);
      }
      while (work.length > 0) {
        const block = work.pop() as number;
        if (reached[block] === value) continue;
        reached[block] = value;
        liveIn[block] = withItem(liveIn[block], value);
        if (++total > MAX_LIVE_INS)
          this.refuse("keeps too many values across too many blocks: past ten million, multiplied");
        const { incoming } = sections[block];
        if (sections[block].start < start[value]) start[value] = sections[block].start;
        for (let i = 0; i < incoming.length; i++) {
          const { from } = incoming[i];
          if (sections[from].end > end[value]) end[value] = sections[from].end;
          if (sets[from] !== value && reached[from] !== value) work.push(from);
        }
      }
    }
    notes.release();
  }

  /** Gives the block's pressure. */
  private findLastUses(block: number, livesIn: Int32Array): number {
    const { sections, values, inputsAt, resultsAt, kinds } = this.references;
    const { isLast } = this;
    const section = sections[block];
    let live = 0;
    for (const { to, args } of section.outgoing) {
      live += markAll(this.liveIn[to], livesIn, block) + markAll(args, livesIn, block);
    }
    let most = live;
    let peakAt = section.end;
    for (let step = section.end - 1; step > section.start; step--) {
      const inputs = inputsAt[step];
      const results = resultsAt[step];
      const resultCount = inputsAt[step + 1] - results;
      if (resultCount === 0 && inputs === results) continue;
      for (let at = results; at < results + resultCount; at++) {
        if (livesIn[values[at]] === block) live--;
        else isLast[at] = 1;
        livesIn[values[at]] = NONE;
      }
      const after = live + resultCount;
      for (let at = inputs; at < results; at++) {
        const value = values[at];
        if (value < 0 || livesIn[value] === block) continue;
        livesIn[value] = block;
        isLast[at] = 1;
        live++;
      }
      const during = Math.max(after, kinds[step] === StepKind.EarlyClobber ? live + resultCount : live);
      if (during < most) continue;
      most = during;
      peakAt = step;
    }
    this.peakAt[block] = peakAt;
    return most;
  }
}

/** Gives how many were not marked before. */
function markAll(values: readonly number[], marks: Int32Array, mark: number): number {
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value < 0 || marks[value] === mark) continue;
    marks[value] = mark;
    count++;
  }
  return count;
}
