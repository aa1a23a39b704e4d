// The once-per-target pipeline, from records to a table.

import { PHASE_NAMES, type Rewrite, type TargetRules } from "../rewrite/rewrite.js";
import { compileRules } from "../rules/compile.js";
import type { HookNames } from "../rules/hook-calls.js";
import { IR_OPERATORS } from "../rules/operators.js";
import type { Records } from "../tablegen/records.js";
import { buildAutomaton } from "./build.js";
import { PoolWriter } from "./pool.js";
import type { Automaton } from "./steps.js";
import type { PackedAutomaton, PackedTable } from "./table.js";

export function tableFromRecords(records: Records, hooks: HookNames): PackedTable {
  return packTable(compileRules(records, hooks));
}

export function packTable({
  rules,
  rewrites,
  intrinsics,
  instructions,
  registerClasses,
  ...calls
}: TargetRules): PackedTable {
  const pool = new PoolWriter();
  const inPhase =
    (phase: number) =>
    ({ phases, checks, conditions }: Rewrite) =>
      phases.includes(phase) && (checks.length + conditions.length > 0 ? "guarded" : true);
  return {
    calls,
    pool: pool.packed,
    registerClasses,
    intrinsics,
    instructionNames: instructions.map(({ name }) => name),
    instructions: instructions.map((instruction) => pool.add(instruction)),
    rules: rules.map((rule) => pool.add(rule)),
    rewrites: rewrites.map((rewrite) => pool.add(rewrite)),
    hasUsersRewrites: rewrites.some(({ isUsers }) => isUsers),
    automaton: pack(buildAutomaton(rules)),
    phases: PHASE_NAMES.map((_, phase) => pack(buildAutomaton(rewrites, IR_OPERATORS, inPhase(phase)))),
  };
}

function pack(automaton: Automaton): PackedAutomaton {
  return { ...automaton, code: [...automaton.code], children: [...automaton.children] };
}
