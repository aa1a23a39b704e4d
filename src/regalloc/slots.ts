// Gives spilled values their slots. A phi shares one with its arguments where it can, or each edge would copy from memory
// to memory. Otherwise two share one if their lives, taken as spans of steps, don't meet.

import { byteTable, intTable } from "../../ir/support/tables.js";
import type { Bank } from "./bank.js";
import type { Liveness } from "./liveness.js";
import { NONE, type References } from "./references.js";

export interface Slots {
  readonly slotOf: ReadonlyMap<number, number>;
  readonly count: number;
}

/** The steps through which some values need one slot. */
interface Span {
  start: number;
  end: number;
  slot: number;
  /** Its own first, then those that get the next slots, so that one access may serve a wide register. */
  run?: Span[];
}

export function assignSlots(
  spilled: ReadonlySet<number>,
  references: References,
  liveness: Liveness,
  { keepsSlots, spillsRuns }: Bank,
): Slots {
  const slotOf = new Map<number, number>();
  if (spilled.size === 0) return { slotOf, count: 0 };
  const stored = [...spilled].filter((value) => !references.constants.has(value));
  const webOf = keepsSlots ? undefined : findWebs(stored, references, liveness);
  const ofWebs = new Map<number, Span>();
  const spans = new Map<number, Span>();
  for (const value of stored) {
    const web = webOf?.[value] ?? NONE;
    const span = ofWebs.get(web) ?? { start: liveness.start[value], end: 0, slot: NONE };
    if (web !== NONE) ofWebs.set(web, span);
    stretch(span, liveness.start[value], liveness.end[value]);
    spans.set(value, span);
  }
  // A phi's slot is written at the ends of its predecessors.
  const { sections } = references;
  for (const { phis, incoming } of sections) {
    for (const span of phis.flatMap((phi) => spans.get(phi) ?? [])) {
      for (const { from } of incoming) stretch(span, sections[from].end, sections[from].end);
    }
  }
  const byEnd = (spillsRuns ? joinTuples(spans, references) : [...new Set(spans.values())]).sort(
    (a, b) => a.end - b.end,
  );
  const taken = byteTable(spans.size);
  let count = 0;
  let ended = 0;
  for (const span of byEnd.toSorted((a, b) => a.start - b.start)) {
    for (; !keepsSlots && byEnd[ended].end < span.start; ended++)
      for (const { slot } of runOf(byEnd[ended])) taken[slot] = 0;
    const run = runOf(span);
    let slot = firstFreeRun(taken, run.length);
    for (const each of run) {
      each.slot = slot;
      taken[slot++] = 1;
    }
    count = Math.max(count, slot);
  }
  for (const [value, { slot }] of spans) slotOf.set(value, slot);
  return { slotOf, count };
}

const runOf = (span: Span) => span.run ?? [span];

function firstFreeRun(taken: Uint8Array, length: number): number {
  let first = taken.indexOf(0);
  for (let at = first + 1; at < first + length; at++) {
    if (taken[at]) first = at = taken.indexOf(0, at);
  }
  return first;
}

/** The spans that need slots of their own. That of a wholly stored tuple's first value stands for them all. */
function joinTuples(spans: ReadonlyMap<number, Span>, { tupleOf, indexInTuple }: References): Span[] {
  const joined = new Set<Span>();
  for (const [value, first] of spans) {
    const tuple = indexInTuple[value] === 0 ? tupleOf[value] : undefined;
    const run = [...new Set(tuple?.values.flatMap((mate) => spans.get(mate) ?? []))];
    if (run.length !== tuple?.width || run.some((span) => joined.has(span))) continue;
    first.run = run;
    for (const span of run) {
      joined.add(span);
      stretch(first, span.start, span.end);
    }
  }
  return [...new Set(spans.values())].filter((span) => span.run || !joined.has(span));
}

function stretch(span: Span, start: number, end: number): void {
  span.start = Math.min(span.start, start);
  span.end = Math.max(span.end, end);
}

/** By value: a number that it shares with the stored values that phis join it to, and that never live with it; or NONE. */
function findWebs(stored: readonly number[], references: References, liveness: Liveness): Int32Array {
  const parent = intTable(references.valueCount, NONE);
  const isVariable = findVariables(references);
  for (const value of stored) if (!isVariable[value]) parent[value] = value;
  const rootOf = (value: number) => {
    let root = value;
    while (parent[root] !== root) root = parent[root] = parent[parent[root]];
    return root;
  };
  for (const { phis, incoming } of references.sections) {
    for (const { args } of incoming) {
      for (let i = 0; i < phis.length; i++)
        if (args[i] >= 0 && parent[args[i]] !== NONE && parent[phis[i]] !== NONE)
          parent[rootOf(args[i])] = rootOf(phis[i]);
    }
  }
  for (const value of stored) if (!isVariable[value]) parent[value] = rootOf(value);
  dropRivals(parent, references, liveness);
  return parent;
}

/** By value: 1 if it is set in several places. */
function findVariables({
  sections,
  inputs,
  values,
  inputsAt,
  resultsAt,
  stepCount,
  valueCount,
}: References): Uint8Array {
  const isSet = byteTable(valueCount);
  const isVariable = byteTable(valueCount);
  for (const { value } of inputs) isSet[value] = 1;
  for (const { phis } of sections) for (const phi of phis) isSet[phi] = 1;
  for (let step = 0; step < stepCount; step++) {
    for (let at = resultsAt[step]; at < inputsAt[step + 1]; at++) {
      isVariable[values[at]] = isSet[values[at]];
      isSet[values[at]] = 1;
    }
  }
  return isVariable;
}

/** Takes a value out of its web if another member lives where it is set. In SSA, two lives can meet in no other way. */
function dropRivals(webOf: Int32Array, references: References, { liveIn, isLast }: Liveness): void {
  const { sections, values, inputsAt, resultsAt, valueCount } = references;
  // By web: the block at hand, while a member lives.
  const heldIn = intTable(valueCount, NONE);
  const begin = (value: number, block: number) => {
    if (webOf[value] === NONE) return;
    if (heldIn[webOf[value]] === block) webOf[value] = NONE;
    else heldIn[webOf[value]] = block;
  };
  for (const [block, { start, end, phis }] of sections.entries()) {
    for (const value of liveIn[block]) begin(value, block);
    for (const phi of phis) begin(phi, block);
    for (let step = start + 1; step < end; step++) {
      for (let at = inputsAt[step]; at < resultsAt[step]; at++)
        if (isLast[at] && webOf[values[at]] !== NONE) heldIn[webOf[values[at]]] = NONE;
      for (let at = resultsAt[step]; at < inputsAt[step + 1]; at++) if (!isLast[at]) begin(values[at], block);
    }
  }
}
