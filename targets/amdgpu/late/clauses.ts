// Runs of adjacent memory instructions. Some families replay such a run after a page fault, and others issue it faster
// if it is announced.

import type { Isa } from "../isa/isa.js";
import type { BasicBlock } from "./cfg.js";
import { endOf, type LateInstr, newInstr, rolesOf, SLOTS, startOf, Trait, WRITES } from "./instr.js";

const VECTOR_MEMORY = Trait.Vmem | Trait.Flat;
const LONGEST_CLAUSE = 32;

/**
 * With XNACK, a run is replayed from its start, so it must not overwrite what it reads, nor store after a load. Any
 * other instruction ends a run, and one alone is always safe.
 */
export function breakSoftClauses(isa: Isa, blocks: readonly BasicBlock[]): void {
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
  const join = ({ runs }: LateInstr) => {
    for (const run of runs) {
      const isWrite = (rolesOf(run) & WRITES) !== 0;
      for (let slot = startOf(run); slot < endOf(run); slot++) {
        (isWrite ? written : read)[slot] = current;
        if (read[slot] === written[slot]) overwrites = true;
      }
      if (isWrite) hasResults = true;
    }
  };

  for (const block of blocks) {
    const result: LateInstr[] = [];
    for (const instr of block.instrs) {
      const before = kind;
      kind = instr.traits & VECTOR_MEMORY ? VECTOR_MEMORY : instr.traits & Trait.Smem;
      if (kind) {
        if (kind !== before) begin();
        const followsLoad = hasResults;
        join(instr);
        if (followsLoad && (overwrites || instr.traits & Trait.Stores)) {
          result.push(newInstr(isa, "S_NOP", { simm16: 0 }));
          begin();
          join(instr);
        }
      }
      result.push(instr);
    }
    block.instrs = result;
  }
}

/** s_clause keeps other waves from coming between loads of one kind, which tend to share cache lines. */
export function insertHardClauses(isa: Isa, blocks: readonly BasicBlock[]): void {
  if (!isa.find("S_CLAUSE")) return;
  const kindOf = ({ traits }: LateInstr) =>
    (traits & (Trait.Loads | Trait.Stores)) === Trait.Loads ? traits & (VECTOR_MEMORY | Trait.Smem) : 0;
  for (const block of blocks) {
    const { instrs } = block;
    const result: LateInstr[] = [];
    for (let at = 0; at < instrs.length; ) {
      const kind = kindOf(instrs[at]);
      let end = at + 1;
      while (kind && end < instrs.length && end - at < LONGEST_CLAUSE && kindOf(instrs[end]) === kind) end++;
      if (end - at > 1) result.push(newInstr(isa, "S_CLAUSE", { simm16: end - at - 1 }));
      while (at < end) result.push(instrs[at++]);
    }
    block.instrs = result;
  }
}
