// Leaves the fewest branches that the order of the stretches allows, and no stretch that nothing reaches.

import { byteTable } from "../../../ir/tables.js";
import { reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { newStep, Role, rolesOf, type Step, Trait } from "./steps.js";
import { inFlowOrder, Stretch, targetOf } from "./stretches.js";

const OPPOSITES = new Map(
  [
    ["S_CBRANCH_SCC0", "S_CBRANCH_SCC1"],
    ["S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"],
    ["S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ"],
  ].flatMap(([a, b]) => [[a, b] as const, [b, a] as const]),
);

/** Up to this many vector instructions cost less with no lanes than a branch round them does. */
const NOT_WORTH_SKIPPING = 6;

export function tidyBranches(isa: Isa, stretches: readonly Stretch[]): Stretch[] {
  number(stretches);
  shortenPaths(stretches);
  const isReached = byteTable(stretches.length);
  for (const { index } of inFlowOrder(stretches)) isReached[index] = 1;
  const reached = stretches.filter(({ index }) => isReached[index]);

  const placed: Stretch[] = [];
  reached.forEach((stretch, at) => {
    placed.push(stretch);
    const below = reached[at + 1];
    if (stretch.taken) aim(isa, stretch, stretch.taken === below);
    const { next, taken } = stretch;
    if (!next || next === below) return;
    const last = taken ? new Stretch(undefined) : stretch;
    if (taken) {
      stretch.next = last;
      placed.push(last);
    }
    const ends = next.steps[0]?.instruction.opcode.name === "S_ENDPGM";
    last.next = ends ? undefined : next;
    last.steps.push(ends ? newStep(isa, "S_ENDPGM") : branchTo(isa, "S_BRANCH", next));
  });
  number(placed);
  return placed;
}

function number(stretches: readonly Stretch[]): void {
  for (let index = 0; index < stretches.length; index++) stretches[index].index = index;
}

/** Leads every edge past empty stretches, and drops the conditional branches that change nothing. */
function shortenPaths(stretches: readonly Stretch[]): void {
  const standIns = stretches.slice();
  const resolve = (stretch: Stretch | undefined) => {
    while (stretch && standIns[stretch.index] !== stretch) {
      stretch = standIns[stretch.index] = standIns[standIns[stretch.index].index];
    }
    return stretch;
  };
  const redirect = (stretch: Stretch) => {
    stretch.next = resolve(stretch.next);
    stretch.taken = resolve(stretch.taken);
  };
  // From the bottom up, so that nested empty branches fall in one sweep.
  for (const stretch of stretches.toReversed()) {
    redirect(stretch);
    if (stretch.taken && (stretch.taken === stretch.next || skipsLittle(stretch))) {
      stretch.steps.pop();
      stretch.taken = undefined;
    }
    if (stretch.steps.length === 0 && stretch.next && stretch.index > 0) {
      standIns[stretch.index] = stretch.next;
      stretch.next.label ??= stretch.label;
    }
  }
  for (const stretch of stretches) redirect(stretch);
}

function skipsLittle({ steps, taken, next }: Stretch): boolean {
  if (!next || next.next !== taken || next.steps.length > NOT_WORTH_SKIPPING) return false;
  return steps[steps.length - 1].instruction.opcode.name === "S_CBRANCH_EXECZ" && next.steps.every(needsLanes);
}

/** With no lanes, it changes nothing. */
function needsLanes({ traits, runs }: Step): boolean {
  const isPlain = (traits & (Trait.Valu | Trait.LaneWrite)) === Trait.Valu;
  return isPlain && !runs.some((run) => rolesOf(run) & Role.ScalarWrite);
}

/** Makes the conditional branch name `taken`, or with `invert` changes its sense. */
function aim(isa: Isa, stretch: Stretch, invert: boolean): void {
  const { steps, taken, next } = stretch;
  const { instruction } = steps[steps.length - 1];
  const opposite = invert && next ? OPPOSITES.get(instruction.opcode.name) : undefined;
  if (opposite) [stretch.taken, stretch.next] = [next, taken];
  if (stretch.taken && (opposite || targetOf(instruction) !== stretch.taken.label)) {
    steps[steps.length - 1] = branchTo(isa, opposite ?? instruction.opcode.name, stretch.taken);
  }
}

function branchTo(isa: Isa, pseudo: string, { label }: Stretch): Step {
  if (label === undefined) throw new Error("a branch needs a label to go to");
  return newStep(isa, pseudo, { simm16: reference(label) });
}
