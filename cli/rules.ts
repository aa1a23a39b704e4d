// `dagsel rules`: lists or checks the rules of a target, of a .td file that uses its hooks, or of one of LLVM's files.

import { fail, printable } from "../ir/support/diagnostics.js";
import { buildAutomaton } from "../src/automaton/build.js";
import { automatonGraph, automatonText, type Listed } from "../src/automaton/print.js";
import { checkLooseRules, checkRules } from "../src/check/check.js";
import { type Finding, formatFindings } from "../src/check/findings.js";
import { describeRewrite } from "../src/rewrite/describe.js";
import type { Rewrite } from "../src/rewrite/rewrite.js";
import { compileRules } from "../src/rules/compile.js";
import { describeRule, placesOf } from "../src/rules/describe.js";
import { compileLlvmRules, isLlvmTarget } from "../src/rules/llvm/dialect.js";
import { IR_OPERATORS } from "../src/rules/operators.js";
import { picking } from "../src/rules/picking.js";
import type { HookCalls, Instruction, Matching, Rule } from "../src/rules/rule.js";
import type { Target } from "../src/target.js";
import type { Narrowing } from "../src/trace/narrow.js";
import { coverageOf, familiesOf, formatCoverage } from "./coverage.js";
import { writeOutput } from "./files.js";
import { loadRecords } from "./includes.js";
import { readModule } from "./modules.js";
import { namePattern, namesTarget, type TargetFlags, targetOf } from "./targets.js";
import type { VerifyFlags } from "./verify.js";
import { WrongCall } from "./wrong-call.js";

interface RulesFlags extends TargetFlags, VerifyFlags, Narrowing {
  readonly coverage?: string[];
  readonly verify?: boolean;
  readonly check?: boolean;
  readonly automaton?: "text" | "dot";
}

interface Subject extends Listed {
  readonly rules: readonly Rule[];
  readonly rewrites: readonly Rewrite[];
  readonly instruction: (index: number) => Instruction;
  /** Its hooks are C++, which nothing here can run. */
  readonly isUnbound?: boolean;
}

const HOOK_KINDS = {
  features: "feature",
  nodeTests: "node test",
  transforms: "transform",
  complexPatterns: "complex pattern",
};

export async function rules(file: string | undefined, flags: RulesFlags): Promise<void> {
  if (flags.automaton && (flags.check || flags.json))
    throw new WrongCall("--automaton goes with neither --check nor --json");
  if (flags.verify && (flags.check || flags.automaton))
    throw new WrongCall("--verify goes with neither --check nor --automaton");
  if (flags.verify && file !== undefined)
    throw new WrongCall(`--verify needs a target: write --patterns ${file}, or --target`);
  if (flags.coverage && (flags.check || flags.verify || file !== undefined))
    throw new WrongCall("--coverage goes with neither --check, --verify nor a .td file; add your own with --patterns");
  if (flags.function !== undefined && !flags.coverage)
    throw new WrongCall("--function needs --coverage, which gives the code");
  if (flags.line !== undefined && flags.verify)
    throw new WrongCall("--verify picks rules with --only, and not with --line");
  const { triple } = flags.coverage && !namesTarget(flags) ? await readModule(flags.coverage[0]) : { triple: "" };
  const target = await targetOf(flags, triple);
  if (flags.verify) return (await import("./verify.js")).verify(target, flags);
  const subject = file === undefined ? subjectOf(target) : readSubject(file, flags, target);
  const { calls, operators, instruction } = subject;
  const coverage =
    flags.coverage && (await coverageOf(flags.coverage, target, { function: flags.function, line: flags.line }));
  const isNamed = picking([...subject.rules, ...subject.rewrites], flags.only?.map(namePattern));
  const ruleLine = coverage ? undefined : flags.line;
  const isPicked = (rule: Matching) =>
    isNamed(rule) && (ruleLine === undefined || placesOf(rule).some(({ line }) => line === ruleLine));
  const [rules, rewrites] = [subject.rules.filter(isPicked), subject.rewrites.filter(isPicked)];
  if (ruleLine !== undefined && rules.length + rewrites.length === 0) fail(`no rule is made on line ${ruleLine}`);
  if (flags.automaton) {
    // An automaton of those rules alone shows all that is asked on the way to them.
    const picked: readonly Matching[] = rules.length > 0 ? rules : rewrites;
    const shown = coverage ? picked.filter(coverage.isSelected) : picked;
    const isWhole = rules.length > 0 && shown.length === subject.rules.length;
    const listed = isWhole ? subject : { ...subject, rules: shown, automaton: buildAutomaton(shown, operators) };
    writeOutput(undefined, (flags.automaton === "dot" ? automatonGraph : automatonText)(listed));
    return;
  }
  if (coverage) {
    const families = familiesOf([...rules, ...rewrites], coverage);
    writeOutput(undefined, flags.json ? `${JSON.stringify({ families }, undefined, 2)}\n` : formatCoverage(families));
    return;
  }
  const described = [
    ...rules.map((rule) => ({ ...describeRule(rule, calls, instruction), phases: undefined })),
    ...rewrites.map((rewrite) => describeRewrite(rewrite, calls)),
  ];
  const automaton = { words: subject.automaton.code.length, slots: subject.automaton.children.length / 2 };
  const hooks = subject.isUnbound ? unboundHooks(calls) : undefined;
  const isNarrowed = flags.only !== undefined || ruleLine !== undefined;
  const places = new Set([...rules, ...rewrites].map((rule) => `${placesOf(rule)[0].file}:${placesOf(rule)[0].line}`));
  const check = () =>
    file === undefined ? checkRules(target) : checkLooseRules(subject.rules, subject.rewrites, calls, operators);
  const findings = flags.check
    ? check().filter(({ location }) => !isNarrowed || places.has(`${location?.file}:${location?.line}`))
    : undefined;
  if (findings?.some(({ kind }) => kind !== "tie")) process.exitCode = 1;
  if (flags.json) {
    writeOutput(undefined, `${JSON.stringify({ rules: described, automaton, hooks, findings }, undefined, 2)}\n`);
    return;
  }
  const listing = described.map(
    ({ name, pattern, output, requires, complexity, commuted, phases, file: source, line }) => {
      const facts = [
        ...(phases ? [`rewrite in ${phases.join(" and ")}`] : []),
        `complexity ${complexity}`,
        ...requires.map((need) => `needs ${need}`),
        ...(commuted ? ["commuted"] : []),
      ];
      return `${name}  ${source}:${line}  ${facts.join(", ")}\n  ${pattern} => ${output}\n`;
    },
  );
  const unbound = hooks?.map(({ kind, record, code }) => `unbound ${kind} ${record}: ${code}\n`) ?? [];
  const summary = [
    isNarrowed ? `${rules.length + rewrites.length} shown, of:\n` : "",
    `${subject.rules.length} rules, in an automaton of ${automaton.words} words and ${automaton.slots} slots\n`,
    subject.rewrites.length > 0 ? `${subject.rewrites.length} rewrites\n` : "",
    hooks ? `${hooks.length} hooks are C++, and still to be bound\n` : "",
    findings ? tally(findings, file === undefined) : "",
  ];
  writeOutput(
    undefined,
    (findings ? formatFindings(findings) : printable([...listing, ...unbound].join(""))) + summary.join(""),
  );
}

function subjectOf({ table }: Target): Subject {
  const { automaton, calls } = table;
  return {
    automaton,
    rules: table.rules(),
    rewrites: table.rewrites.all(),
    calls,
    operators: IR_OPERATORS,
    instruction: (index) => table.instruction(index),
  };
}

function readSubject(file: string, flags: RulesFlags, target: Target): Subject {
  const records = loadRecords(file, flags);
  const isUnbound = isLlvmTarget(records);
  const { ruleSet, operators } = isUnbound
    ? compileLlvmRules(records)
    : { ruleSet: compileRules(records, target.kit.hooks), operators: IR_OPERATORS };
  const { rules, instructions } = ruleSet;
  return {
    automaton: buildAutomaton(rules, operators),
    rules,
    rewrites: "rewrites" in ruleSet ? (ruleSet.rewrites as Rewrite[]) : [],
    calls: ruleSet,
    operators,
    instruction: (index) => instructions[index],
    isUnbound,
  };
}

function unboundHooks(calls: HookCalls) {
  return (Object.keys(HOOK_KINDS) as (keyof HookCalls)[]).flatMap((kind) =>
    calls[kind].map(({ record, hook, negated }) => ({
      kind: HOOK_KINDS[kind],
      record,
      code: negated ? `!${hook}` : hook,
    })),
  );
}

function tally(findings: readonly Finding[], knowsLegality: boolean): string {
  const count = (kind: Finding["kind"]) => findings.filter((finding) => finding.kind === kind).length;
  const gaps = knowsLegality ? count("gap") : "not checked, since only a target says what is legal";
  return `dead rules: ${count("dead")}; ties: ${count("tie")}; gaps: ${gaps}\n`;
}
