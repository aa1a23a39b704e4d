// Checks a target's rules: for those that can never fire, for ties, and for gaps.

import { typeName } from "../../ir/type-names.js";
import type { Legality } from "../legalize/legality.js";
import { checkTarget } from "../options.js";
import { IR_OPERATORS, type Operators } from "../rules/operators.js";
import type { HookCall, HookCalls, Pattern, Rule } from "../rules/rule.js";
import type { Target } from "../target.js";
import { claimsOf, keyOf } from "./claims.js";
import { claimOf, Prober } from "./coverage.js";
import type { Finding } from "./findings.js";
import { Comparer, featureKey } from "./overlap.js";
import { findRivals, type Setting } from "./rivals.js";

/** Over all the target's processors, whichever one it was made for. */
export function checkRules(target: Target): Finding[] {
  checkTarget(target);
  const { table, kit } = target;
  const { calls } = table;
  const { hooks } = kit;
  const configurations = kit.configurations();
  const gaps = new Map<string, [Finding, string[]]>();
  const settings = configurations.map((configuration): Setting => {
    const prober = new Prober(table, hooks, configuration);
    const excludes = excluderFor(configuration.legality);
    for (const gap of prober.gaps()) {
      gaps.set(gap.message, [gap, [...(gaps.get(gap.message)?.[1] ?? []), configuration.name]]);
    }
    // What a user's own features give depends on how the target was made.
    const fixed = calls.features.filter(({ hook }) => !kit.openFeatures?.includes(hook));
    return {
      features: new Map(
        fixed.map((call) => [featureKey(call), hooks.features[call.hook](configuration.subtarget, call.argument)]),
      ),
      // What is legal follows from the rules that are on, and says nothing of those that are off.
      excludes: (rule) => (rule.features.every(prober.judge.hasFeature) ? excludes(rule) : undefined),
    };
  });
  const alwaysFits = ({ hook }: HookCall) => hooks.complexPatterns[hook].fits === undefined;
  const located = [...gaps.values()].map(([gap, names]) => {
    const where = names.length < configurations.length ? ` on ${names.join(", ")}` : "";
    return { ...gap, message: gap.message + where };
  });
  return [...findRivals(table.rules(), calls, new Comparer(calls, IR_OPERATORS, alwaysFits), settings), ...located];
}

/** For rules that belong to no target here, so that nothing is known of their hooks or of what is legal. */
export function checkLooseRules(rules: readonly Rule[], calls: HookCalls, operators: Operators): Finding[] {
  return findRivals(rules, calls, new Comparer(calls, operators, () => false), [{ features: new Map() }]);
}

function excluderFor(legality: Legality): (rule: Rule) => string | undefined {
  const legal = new Set(claimsOf(legality).map(keyOf));
  const firstIllegal = (pattern: Pattern): string | undefined => {
    if (pattern.kind !== "node") return undefined;
    const claim = claimOf(pattern);
    // A target's own passes may make accesses of other types.
    if (claim && !IR_OPERATORS.isOrdered(pattern.operator) && !legal.has(keyOf(claim))) {
      const types = [claim.from ?? [], claim.type].flat().map(typeName).join(" to ");
      return `${pattern.operator} of ${types} has no rule for all operands, so it is expanded first`;
    }
    return pattern.args.map(firstIllegal).find((cause) => cause !== undefined);
  };
  return ({ pattern }) => firstIllegal(pattern);
}
