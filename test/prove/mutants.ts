// Bundled rules, each changed in one small way, for the prover to catch.

import { hasTrait, Trait } from "../../ir/core/ops.js";
import { Solver } from "../../prove/logic/solver.js";
import { decide, recordsOf, subjectOf } from "../../prove/verify.js";
import { describeRewrite } from "../../src/rewrite/describe.js";
import { describeRule } from "../../src/rules/describe.js";
import { dagField } from "../../src/rules/fields.js";
import { findOperator } from "../../src/rules/operators.js";
import { seeded } from "../legalize/harness.js";

const PAIRS =
  "lshr ashr,zext sext,udiv sdiv,urem srem,umin smin,umax smax,add sub,fadd fsub,uitofp sitofp,minnum maxnum";
const OPPOSITE = new Map(
  PAIRS.split(",").flatMap((pair) => [pair.split(" "), pair.split(" ").reverse()] as [string, string][]),
);
const opposite = (operator: string) =>
  OPPOSITE.get(operator) ??
  (/^icmp [su]/.test(operator) ? operator.replace(/ [su]/, (sign) => (sign === " s" ? " u" : " s")) : undefined);

const commutes = (operator: string) =>
  hasTrait(findOperator(operator).op, Trait.Commutative) || /^(fma|[if]cmp [ou]?(eq|ne))$/.test(operator);

const SAME_TYPES = /^(f?sub|shl|[la]shr|[suf](div|rem)|[if]cmp .*|copysign|fsh[lr])$/;

/** Each gives what one part of a rule becomes, if it is of the right sort. */
export const MUTATIONS = {
  "operands swapped"(part) {
    const [a, b, ...rest] = part.args ?? [];
    const isOperation = part.kind === "operation" && !commutes(part.operator) && SAME_TYPES.test(part.operator);
    const isInstruction = part.kind === "instruction" && a?.kind === "register" && b?.kind === "register";
    return (
      (isOperation || isInstruction) && JSON.stringify(a) !== JSON.stringify(b) && { ...part, args: [b, a, ...rest] }
    );
  },
  "a sign": (part) => part.operator && opposite(part.operator) && { ...part, operator: opposite(part.operator) },
  "a constant": (part) =>
    part.kind === "integer" && part.type !== "i1" && { ...part, value: `${BigInt(part.value) ^ 1n}` },
  "a missing condition"(part, isAboutValues) {
    if (part.conditions?.some(({ terms }) => terms.every(({ kind }) => kind !== "legal")))
      return { ...part, conditions: [] };
    return part.tests?.some(isAboutValues) && { ...part, tests: [] };
  },
};

/** Every way of putting what `change` makes in the place of one part of the data. */
function* variants(data, change) {
  if (typeof data !== "object" || data === null) return;
  const changed = Array.isArray(data) ? undefined : change(data);
  if (changed) yield changed;
  for (const [key, value] of Object.entries(data)) {
    for (const variant of variants(value, change))
      yield Array.isArray(data) ? data.with(Number(key), variant) : { ...data, [key]: variant };
  }
}

/** For each mutation, and for rules and rewrites apart, up to `count` mutants of proved ones, with their verdicts. */
export async function* mutantsOf(target, count: number, seed: number, options, untilCaught = false) {
  const subject = subjectOf(target);
  const { table } = target.kit;
  const { subtarget } = subject.settings[0];
  const isAboutValues = (test) => {
    const classes = ["TestMeans", "TestImplies", "TestsFlag"];
    const def = subject.statements.ofHook(classes, table.calls.nodeTests[test], "nodeTests", subtarget);
    return def && (def.isA("TestsFlag") || dagField(def, "Value").args.some(({ value }) => value.kind !== "int"));
  };
  const random = seeded(seed);
  const shuffled = recordsOf(subject, undefined)
    .map((forms) => [random(2 ** 30), forms[0]])
    .sort(([a], [b]) => a - b)
    .map(([, rule]) => rule);
  const solver = new Solver();
  const verdictOf = async (rule) => (await decide(subject, [rule], solver, options)).verdict;
  try {
    for (const [mutation, change] of Object.entries(MUTATIONS)) {
      for (const kind of ["Pat", "Rewrite"]) {
        let left = count;
        for (const rule of shuffled.filter((each) => "output" in each === (kind === "Pat"))) {
          const all = [...variants(rule, (part) => change(part, isAboutValues))];
          if (all.length === 0 || (await verdictOf(rule)) !== "proved") continue;
          const mutant = all[random(all.length)];
          const { pattern, output } =
            kind === "Pat"
              ? describeRule(mutant, table.calls, (at) => table.instruction(at))
              : describeRewrite(mutant, table.calls);
          const verdict = await verdictOf(mutant);
          yield { mutation, kind, text: `${rule.name}: ${pattern} => ${output}`, verdict };
          if (--left === 0 || (untilCaught && verdict === "wrong")) break;
        }
      }
    }
  } finally {
    await solver.stop();
  }
}
