// Runs of adjacent memory instructions. Some families replay such a run after a page fault, and others issue it faster
// if it is announced.

import type { Isa } from "../isa/isa.js";
import { endOf, newStep, rolesOf, SLOTS, type Step, startOf, Trait, WRITES } from "./steps.js";
import type { Stretch } from "./stretches.js";

const VECTOR_MEMORY = Trait.Vmem | Trait.Flat;
const LONGEST_CLAUSE = 32;

/**
 * With XNACK, a run is replayed from its start, so it must not overwrite what it reads, nor store after a load. Any
 * other instruction ends a run, and one alone is always safe.
 */
export function breakReplayedRuns(isa: Isa, stretches: readonly Stretch[]): void {
  if (!isa.family.targetFeatures.includes("xnack")) return;
  // For each slot, the last run that read it and that wrote it.
  const read = new Int32Array(SLOTS);
  const written = new Int32Array(SLOTS);
  let current = 0;
  let kind = 0;
  let hasResults = false;
  let overwrites = false;
  const begin = () => {
    current++;
    hasResults = overwrites = false;
  };
  const join = ({ runs }: Step) => {
    for (const run of runs) {
      const isWrite = (rolesOf(run) & WRITES) !== 0;
      for (let slot = startOf(run); slot < endOf(run); slot++) {
        (isWrite ? written : read)[slot] = current;
        if (read[slot] === written[slot]) overwrites = true;
      }
      if (isWrite) hasResults = true;
    }
  };

  for (const stretch of stretches) {
    const result: Step[] = [];
    for (const step of stretch.steps) {
      const before = kind;
      kind = step.traits & VECTOR_MEMORY ? VECTOR_MEMORY : step.traits & Trait.Smem;
      if (kind) {
        if (kind !== before) begin();
        const followsLoad = hasResults;
        join(step);
        if (followsLoad && (overwrites || step.traits & Trait.Stores)) {
          result.push(newStep(isa, "S_NOP", { simm16: 0 }));
          begin();
          join(step);
        }
      }
      result.push(step);
    }
    stretch.steps = result;
  }
}

/** s_clause keeps other waves from coming between loads of one kind, which tend to share cache lines. */
export function announceClauses(isa: Isa, stretches: readonly Stretch[]): void {
  if (!isa.find("S_CLAUSE")) return;
  const kindOf = ({ traits }: Step) =>
    (traits & (Trait.Loads | Trait.Stores)) === Trait.Loads ? traits & (VECTOR_MEMORY | Trait.Smem) : 0;
  for (const stretch of stretches) {
    const { steps } = stretch;
    const result: Step[] = [];
    for (let at = 0; at < steps.length; ) {
      const kind = kindOf(steps[at]);
      let end = at + 1;
      while (kind && end < steps.length && end - at < LONGEST_CLAUSE && kindOf(steps[end]) === kind) end++;
      if (end - at > 1) result.push(newStep(isa, "S_CLAUSE", { simm16: end - at - 1 }));
      while (at < end) result.push(steps[at++]);
    }
    stretch.steps = result;
  }
}
