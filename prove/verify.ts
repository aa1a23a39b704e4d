// Proves a target's rules, several at a time.

import { Func, Module } from "../ir/core/module.js";
import { f32, f64, type Type, voidType } from "../ir/core/types.js";
import { FLUSHING, flushesDenormals, IEEE, setDenormalMode } from "../ir/edit/denormals.js";
import { once } from "../ir/support/memo.js";
import { describeRewrite } from "../src/rewrite/describe.js";
import type { Rewrite } from "../src/rewrite/rewrite.js";
import { describeRule, placesOf } from "../src/rules/describe.js";
import { picking } from "../src/rules/picking.js";
import type { Place, Rule } from "../src/rules/rule.js";
import type { Target } from "../src/target.js";
import { type Claim, claimsOf, settingsFor } from "./claims/claims.js";
import { definitionsIn, type Setting, type Subject } from "./claims/instance.js";
import { ownerOf } from "./claims/machine.js";
import { WIDE_SAMPLES } from "./claims/patterns.js";
import { Statements } from "./claims/statements.js";
import { Judge } from "./decide.js";
import { queryFor } from "./logic/smt.js";
import { Solver } from "./logic/solver.js";
import { Unstated } from "./meaning/scene.js";
import type { Decision, RuleVerdict, VerifyOptions } from "./verdicts.js";

/** The forms of one record: its fragments' alternatives, and each commuted. */
type Forms = readonly (Rule | Rewrite)[];

const MODES: Record<string, Type[]> = {
  "": [],
  "flushing f32": [f32],
  "flushing f16 and f64": [f64],
  "flushing all": [f32, f64],
};

export function subjectOf(target: Target): Subject {
  const backend = target.open(new Module());
  const { flushing } = backend;
  const settings = Object.entries(MODES)
    .slice(0, flushing ? undefined : 1)
    .map(([name, sorts]): Setting => {
      const fn = new Func("", voidType);
      if (name) for (const sort of [f32, f64]) setDenormalMode(fn, sort, sorts.includes(sort) ? FLUSHING : IEEE);
      const flushes: Setting["flushes"] = (type) => flushesDenormals(fn, type);
      const mode: Setting["mode"] = (op, type) => flushes(type) && flushing?.follows(op, type) === true;
      return { name, attributes: fn.attributes, subtarget: backend.subtargetOf(fn), mode, flushes };
    });
  const { kit } = target;
  return { kit, statements: new Statements(kit), settings, definitions: definitionsIn(kit.table.rewrites.all()) };
}

/** Those that the processor has: a user's first, and then in the order of their files. */
export function recordsOf(subject: Subject, only: VerifyOptions["only"]): Forms[] {
  const { table, layers = [] } = subject.kit;
  const rules = [...table.rules(), ...table.rewrites.all()].filter((rule) => settingsFor(subject, rule).length > 0);
  const records = new Map<string, (Rule | Rewrite)[]>();
  for (const rule of rules.filter(picking(rules, only)))
    once(records, JSON.stringify([rule.anonymous ?? rule.name, placesOf(rule), "formula" in rule]), () => []).push(
      rule,
    );
  const isBundled = ({ file }: Place) => Number(!layers.some(({ texts }) => texts.has(file)));
  return [...records.values()].sort(([first], [second]) => {
    const [[a], [b]] = [placesOf(first), placesOf(second)];
    return isBundled(a) - isBundled(b) || a.file.localeCompare(b.file) || a.line - b.line;
  });
}

async function hashOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint32Array(digest), (word) => word.toString(36)).join("-");
}

/** One for each different question, by its text. */
function questionsOf(subject: Subject, forms: Forms): Map<string, Claim> | Decision {
  const { kit, statements } = subject;
  const questions = new Map<string, Claim>();
  let isGiven = false;
  try {
    for (const rule of forms) {
      const owner = "output" in rule ? ownerOf(kit.table, rule) : undefined;
      const isOwn =
        owner && statements.all("Semantics", owner.name, settingsFor(subject, rule)[0].subtarget).length === 0;
      for (const claim of isOwn ? ["given" as const] : claimsOf(subject, rule)) {
        if (claim === "given" || (owner && claim.instance.gaps.length > 0)) isGiven = true;
        else {
          const { fails, applies, choices, isRough, instance } = claim;
          const texts = [fails, applies].map((goal) => queryFor(goal, choices, false).text);
          once(questions, `${texts} ${isRough} ${instance.gaps}`, () => claim);
        }
      }
    }
  } catch (error) {
    if (error instanceof Unstated) return { verdict: "unchecked", reason: error.message };
    throw error;
  }
  if (isGiven) return { verdict: "given" };
  return questions.size > 0 ? questions : { verdict: "unchecked", reason: "none of the types that are tried fits it" };
}

export async function decide(
  subject: Subject,
  forms: Forms,
  solver: Solver,
  options: VerifyOptions,
): Promise<Decision> {
  const { timeout = 5, cache } = options;
  const questions = questionsOf(subject, forms);
  if (!(questions instanceof Map)) return questions;
  // A proof holds for good, but the solver may do better in more time.
  const key = await hashOf([...questions.keys()].join("\n"));
  const known = cache?.get(key) ?? cache?.get(`${key} ${timeout}`);
  const judge = () => new Judge(solver, Math.ceil(1000 * timeout));
  const decision = known ?? (await judge().decide([...questions.values()]));
  if (decision.verdict === "wrong") return decision;
  if (!known) cache?.set(decision.verdict === "proved" ? key : `${key} ${timeout}`, decision);
  const wide = forms.flatMap((rule) => ("formula" in rule ? [...claimsOf(subject, rule, WIDE_SAMPLES)] : []));
  return judge().refute(wide) ?? decision;
}

export async function verify(target: Target, options: VerifyOptions): Promise<RuleVerdict[]> {
  const subject = subjectOf(target);
  const { table } = target.kit;
  const records = recordsOf(subject, options.only);
  const verdicts: RuleVerdict[] = [];
  let [next, done] = [0, 0];
  const work = async () => {
    const solver = new Solver();
    try {
      for (let index = next++; index < records.length; index = next++) {
        const [rule] = records[index];
        const { name, file, line, pattern, output } =
          "output" in rule
            ? describeRule(rule, table.calls, (at) => table.instruction(at))
            : describeRewrite(rule, table.calls);
        verdicts[index] = {
          name,
          file,
          line,
          rule: `${pattern} => ${output}`,
          ...(await decide(subject, records[index], solver, options)),
        };
        options.onProgress?.(++done, records.length, verdicts[index]);
      }
    } finally {
      // After a fault the others stop too.
      next = records.length;
      await solver.stop();
    }
  };
  await Promise.all(Array.from({ length: options.jobs ?? 2 }, work));
  return verdicts;
}
