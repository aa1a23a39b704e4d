// Gives what a user's patterns define or use its place there, so that a fault that shows only in a compile names the file.

import type { Location } from "../../ir/support/diagnostics.js";
import type { TargetRules } from "../rewrite/rewrite.js";
import { locationOf } from "../rules/describe.js";
import { stringField } from "../rules/fields.js";
import { HOOK_FIELDS, type HookKind } from "../rules/hook-calls.js";
import type { Output } from "../rules/rule.js";
import type { Records } from "../tablegen/records.js";

function instructionsIn(output: Output): number[] {
  if (output.kind === "sequence") return [...output.steps, output.last].flatMap(instructionsIn);
  if (output.kind === "set") return instructionsIn(output.instruction);
  return output.kind === "instruction" ? [output.instruction, ...output.args.flatMap(instructionsIn)] : [];
}

export function withLocations(ruleSet: TargetRules, records: Records, isUsers: (file: string) => boolean): TargetRules {
  const firstUses = new Map<number, Location>();
  for (const rule of ruleSet.rules.toReversed())
    for (const index of instructionsIn(rule.output)) firstUses.set(index, locationOf(rule));
  const located = <T>(item: T, name: string, otherwise?: Location): T => {
    const def = records.defs.get(name);
    const location = (def ? [def.location, ...def.madeBy] : []).findLast(({ file }) => isUsers(file)) ?? otherwise;
    return location ? { ...item, location } : item;
  };
  // An anonymous record goes by the text that names its hook.
  const anonymous = [...records.defs.values()].filter((def) => def.anonymous && isUsers(def.location.file));
  const hooks = (kind: HookKind) =>
    ruleSet[kind].map((call) => {
      const def = anonymous.find((each) => stringField(each, HOOK_FIELDS[kind]).trim() === call.record);
      return located(call, def?.name ?? call.record);
    });
  return {
    ...ruleSet,
    instructions: ruleSet.instructions.map((item, index) =>
      located(item, item.name, item.location ?? firstUses.get(index)),
    ),
    registerClasses: ruleSet.registerClasses.map((item) => located(item, item.name)),
    features: hooks("features"),
    nodeTests: hooks("nodeTests"),
    transforms: hooks("transforms"),
    complexPatterns: hooks("complexPatterns"),
  };
}
