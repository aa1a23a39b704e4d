// The once-per-target pipeline, from records to a table.

import { PHASE_NAMES, type Rewrite, type TargetRules } from "../rewrite/rewrite.js";
import { compileRules } from "../rules/compile.js";
import type { HookNames } from "../rules/hook-calls.js";
import { IR_OPERATORS } from "../rules/operators.js";
import type { Rule } from "../rules/rule.js";
import type { Records } from "../tablegen/records.js";
import { buildAutomaton } from "./build.js";
import { PoolWriter } from "./pool.js";
import type { Automaton } from "./steps.js";
import type { PackedAutomaton, PackedTable } from "./table.js";

/** Puts an item into the pool. A variant's items stay as they are. */
type Add = <T extends object>(item: T) => T | number;
const asItIs: Add = (item) => item;

export function tableFromRecords(records: Records, hooks: HookNames): PackedTable {
  const all = compileRules(records, hooks);
  const pool = new PoolWriter();
  const add: Add = (item) => pool.add(item);
  return {
    pool: pool.packed,
    ...packMachine(all, add),
    ...packRules(all.rules, add),
    ...packRewrites(all.rewrites, add),
  };
}

export function packMachine(
  { rules, rewrites, intrinsics, instructions, registerClasses, ...calls }: TargetRules,
  add = asItIs,
) {
  const instructionNames = instructions.map(({ name }) => name);
  return { calls, registerClasses, intrinsics, instructionNames, instructions: instructions.map(add) };
}

export function packRules(rules: readonly Rule[], add = asItIs) {
  return { rules: rules.map(add), automaton: pack(buildAutomaton(rules)) };
}

export function packRewrites(rewrites: readonly Rewrite[], add = asItIs) {
  const inPhase =
    (phase: number) =>
    ({ phases, checks, conditions }: Rewrite) =>
      phases.includes(phase) && (checks.length + conditions.length > 0 ? "guarded" : true);
  return {
    rewrites: rewrites.map(add),
    hasUsersRewrites: rewrites.some(({ isUsers }) => isUsers),
    phases: PHASE_NAMES.map((_, phase) => pack(buildAutomaton(rewrites, IR_OPERATORS, inPhase(phase)))),
  };
}

function pack(automaton: Automaton): PackedAutomaton {
  return { ...automaton, code: [...automaton.code], children: [...automaton.children] };
}
