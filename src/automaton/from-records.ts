// The once-per-target pipeline, from records to a table.

import { compileRules } from "../rules/compile.js";
import type { HookNames } from "../rules/hook-calls.js";
import type { Records } from "../tablegen/records.js";
import { buildAutomaton } from "./build.js";
import { type PackedTable, packTable } from "./table.js";

export function tableFromRecords(records: Records, hooks: HookNames): PackedTable {
  const ruleSet = compileRules(records, hooks);
  return packTable(ruleSet, buildAutomaton(ruleSet.rules));
}
