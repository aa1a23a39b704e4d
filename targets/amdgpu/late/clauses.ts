// Runs of adjacent memory instructions. Some families replay such a run after a page fault, and others issue it faster
// if it is announced.

import { intTable } from "../../../ir/support/tables.js";
import type { Instr } from "../../../src/machine/operand.js";
import type { Code } from "./code.js";
import { endOf, rolesOf, SLOTS, startOf, Trait, WRITES } from "./instr.js";

const VECTOR_MEMORY = Trait.Vmem | Trait.Flat;
const LONGEST_CLAUSE = 32;

/**
 * With XNACK, a run is replayed from its start, so it must not overwrite what it reads, nor store after a load. Any
 * other instruction ends a run, and one alone is always safe.
 */
export function breakSoftClauses(code: Code): void {
  const { isa, blocks } = code;
  if (!isa.family.targetFeatures.includes("xnack")) return;
  // For each slot, the last run that read it and that wrote it.
  const read = intTable(SLOTS);
  const written = intTable(SLOTS);
  let current = 0;
  let kind = 0;
  let hasResults = false;
  let overwrites = false;
  const begin = () => {
    current++;
    hasResults = overwrites = false;
  };
  const join = (instr: Instr) => {
    for (let at = code.runsStart(instr); at < code.runsEnd(instr); at++) {
      const run = code.operand(instr, at);
      const isWrite = (rolesOf(run) & WRITES) !== 0;
      for (let slot = startOf(run); slot < endOf(run); slot++) {
        (isWrite ? written : read)[slot] = current;
        if (read[slot] === written[slot]) overwrites = true;
      }
      if (isWrite) hasResults = true;
    }
  };

  for (const block of blocks) {
    const result: Instr[] = [];
    for (const instr of block.instrs) {
      const before = kind;
      const traits = code.traits(instr);
      kind = traits & VECTOR_MEMORY ? VECTOR_MEMORY : traits & Trait.Smem;
      if (kind) {
        if (kind !== before) begin();
        const followsLoad = hasResults;
        join(instr);
        if (followsLoad && (overwrites || traits & Trait.Stores)) {
          result.push(code.makeSimple("S_NOP", 0));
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
export function insertHardClauses(code: Code): void {
  const { isa, blocks } = code;
  if (!isa.find("S_CLAUSE")) return;
  for (const block of blocks) {
    const { instrs } = block;
    let result: Instr[] | undefined;
    for (let at = 0; at < instrs.length; ) {
      const kind = kindOfLoad(code, instrs[at]);
      let end = at + 1;
      while (kind && end < instrs.length && end - at < LONGEST_CLAUSE && kindOfLoad(code, instrs[end]) === kind) end++;
      if (end - at > 1) {
        result ??= instrs.slice(0, at);
        result.push(code.makeSimple("S_CLAUSE", end - at - 1));
      }
      for (; at < end; at++) result?.push(instrs[at]);
    }
    block.instrs = result ?? instrs;
  }
}

/** An image's may share no clause with a buffer's. */
function kindOfLoad(code: Code, instr: Instr): number {
  const traits = code.traits(instr);
  if ((traits & (Trait.Loads | Trait.Stores)) !== Trait.Loads) return 0;
  const { special } = code.opcode(instr).form;
  return special === "image" || special === "sample" ? 0 : traits & (VECTOR_MEMORY | Trait.Smem);
}
