// Checks a target's rules: for those that can never fire, for ties, and for gaps.

import { hasTrait, Trait } from "../../ir/core/ops.js";
import { typeName } from "../../ir/core/type-names.js";
import { Prober } from "../legalize/derive.js";
import type { Legality } from "../legalize/legality.js";
import { checkTarget } from "../options.js";
import { PHASE_NAMES, type Rewrite } from "../rewrite/rewrite.js";
import { locationOf } from "../rules/describe.js";
import { IR_OPERATORS, type Operators } from "../rules/operators.js";
import type { HookCalls, Matching, Pattern, Rule } from "../rules/rule.js";
import type { Target } from "../target.js";
import type { Finding } from "./findings.js";
import { claimOf, findGaps, findUnusedIntrinsics } from "./gaps.js";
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
    const prober = new Prober(kit, configuration.subtarget);
    const excludes = excluderFor(configuration.legality);
    for (const gap of findGaps(table, prober, configuration)) {
      gaps.set(gap.message, [gap, [...(gaps.get(gap.message)?.[1] ?? []), configuration.name]]);
    }
    // What a user's own features give depends on how the target was made.
    const fixed = calls.features.filter(({ hook }) => !kit.openFeatures?.includes(hook));
    return {
      features: new Map(
        fixed.map((call) => [featureKey(call), hooks.features[call.hook](call.argument, configuration.subtarget)]),
      ),
      // What is legal follows from the rules that are on, and says nothing of those that are off.
      excludes: (rule) =>
        rule.features.every((feature) => prober.judge.hasFeature(feature)) ? excludes(rule) : undefined,
    };
  });
  const located = [...gaps.values()].map(([gap, names]) => {
    const where = names.length < configurations.length ? ` on ${names.join(", ")}` : "";
    return { ...gap, message: gap.message + where };
  });
  const comparer = new Comparer(calls, IR_OPERATORS);
  const rivals = findAllRivals(table.rules(), table.rewrites.all(), calls, comparer, settings);
  return [...rivals, ...located, ...findUnusedIntrinsics(table)];
}

/** For rules that belong to no target here, so that nothing is known of their hooks or of what is legal. */
export function checkLooseRules(
  rules: readonly Rule[],
  rewrites: readonly Rewrite[],
  calls: HookCalls,
  operators: Operators,
): Finding[] {
  return findAllRivals(rules, rewrites, calls, new Comparer(calls, operators), [{ features: new Map() }]);
}

/** Rewrites are rivals within a phase. The bundled ones are in their order by design, so only a user's can tie. */
function findAllRivals(
  rules: readonly Rule[],
  rewrites: readonly Rewrite[],
  ...rest: [HookCalls, Comparer, readonly Setting[]]
): Finding[] {
  const own = new Set(rewrites.filter(({ isUsers }) => isUsers).map((rewrite) => JSON.stringify(locationOf(rewrite))));
  const isOwn = ({ location }: Pick<Finding, "location">) => own.has(JSON.stringify(location));
  const found = PHASE_NAMES.flatMap((_, phase) =>
    findRivals(
      rewrites.filter(({ phases }) => phases.includes(phase)),
      ...rest,
    ),
  );
  const told = found.filter((finding) => finding.kind !== "tie" || isOwn(finding));
  return [...findRivals(rules, ...rest), ...new Map(told.map((finding) => [finding.message, finding])).values()];
}

function excluderFor(legality: Legality): (rule: Matching) => string | undefined {
  const firstIllegal = (pattern: Pattern): string | undefined => {
    if (pattern.kind !== "node") return undefined;
    const claim = claimOf(pattern);
    // A target's own passes may make accesses of other types, and a rule may have only an approximation of a maths function.
    if (
      claim &&
      !IR_OPERATORS.isOrdered(pattern.operator) &&
      !hasTrait(claim.op, Trait.Maths) &&
      !legality.covers(claim)
    ) {
      const types = [claim.from ?? [], claim.type].flat().map(typeName).join(" to ");
      return `${pattern.operator} of ${types} has no rule for all operands, so it is expanded first`;
    }
    return pattern.args.map(firstIllegal).find((cause) => cause !== undefined);
  };
  return (rule) => ("phases" in rule ? undefined : firstIllegal(rule.pattern));
}
