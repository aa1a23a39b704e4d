// `dagsel rules --verify`.

import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { dirname, join } from "node:path";
import { printable } from "../ir/support/diagnostics.js";
import { verifyRules } from "../prove/index.js";
import type { Decision, ProofCache, RuleVerdict, Verdict } from "../prove/verdicts.js";
import type { Target } from "../src/target.js";
import { causeOf, readText, writeOutput } from "./files.js";
import { showProgress } from "./progress.js";
import { namePattern } from "./targets.js";

export interface VerifyFlags {
  readonly json?: boolean;
  readonly only?: string[];
  readonly timeout?: number;
  /** A file, or false for none. */
  readonly cache?: string | boolean;
}

const VERDICTS: readonly Verdict[] = ["proved", "wrong", "tested", "given", "unchecked"];
/** Each solver takes some 200 MB. */
const MOST_JOBS = 8;

/** A line for each result, so that a run that is cut short loses none, and two runs may share the file. */
function cacheIn(path: string): ProofCache {
  const lines = existsSync(path) ? readText(path).matchAll(/^([\w .-]+)\t(proved|tested|unchecked)\t(.*)\.$/gm) : [];
  const known = new Map<string, Decision>();
  for (const [, key, verdict, reason] of lines)
    known.set(key, { verdict: verdict as Verdict, ...(reason && { reason }) });
  let isWritable = true;
  return {
    get: (key) => known.get(key),
    set(key, { verdict, reason = "" }) {
      try {
        if (isWritable) mkdirSync(dirname(path), { recursive: true });
        if (isWritable) appendFileSync(path, `\n${key}\t${verdict}\t${reason.replace(/\s/g, " ")}.`);
      } catch (error) {
        isWritable = false;
        console.error(`warning: cannot keep results in ${path}: ${causeOf(error)}`);
      }
    },
  };
}

function report({ name, file, line, rule, verdict, reason, counterexample }: RuleVerdict): string {
  const heading = `${file}:${line}: ${verdict}: ${name}${reason ? `: ${reason}` : ""}\n`;
  if (!counterexample) return printable(heading);
  const { inputs, source, result, mode, ll } = counterexample;
  const lines = [
    rule,
    ...(mode ? [`when ${mode}`] : []),
    ...Object.entries(inputs).map(([input, value]) => `${input} = ${value}`),
    `the source gives ${source}`,
    `the result gives ${result}`,
    ...(ll ? ["", ...ll.trimEnd().split("\n")] : []),
  ];
  return printable(`${heading}${lines.map((each) => `${each && "  "}${each}\n`).join("")}\n`);
}

export async function verify(target: Target, { json, only, timeout, cache = true }: VerifyFlags): Promise<void> {
  const usual = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "dagsel", "proofs");
  let shownAt = Date.now();
  const rules = await verifyRules(target, {
    only: only?.map(namePattern),
    timeout,
    jobs: Math.min(availableParallelism(), MOST_JOBS),
    cache: cache === false ? undefined : cacheIn(cache === true ? usual : cache),
    onProgress(done, total, rule) {
      const isNotable = rule.verdict !== "given" && rule.verdict !== "proved";
      if (!json && (only || isNotable)) {
        showProgress("");
        writeOutput(undefined, report(rule));
      }
      showProgress(`${done} of ${total} rules`);
      // A log gets a line every half minute.
      if (process.stderr.isTTY || Date.now() - shownAt < 30_000) return;
      shownAt = Date.now();
      console.error(`${done} of ${total} rules`);
    },
  }).finally(() => showProgress(""));
  const counts = VERDICTS.map((verdict) => `${rules.filter((rule) => rule.verdict === verdict).length} ${verdict}`);
  writeOutput(undefined, `${json ? JSON.stringify({ rules }, undefined, 2) : counts.join(", ")}\n`);
  if (rules.some(({ verdict }) => verdict === "wrong")) process.exitCode = 1;
}
