// The library's way to the prover, which loads only when it is called.

import { fail } from "../ir/support/diagnostics.js";
import { checkOptionNames } from "../ir/support/option-names.js";
import { checkTarget } from "../src/options.js";
import type { Target } from "../src/target.js";
import type { RuleVerdict, VerifyOptions } from "./verdicts.js";

/** A verdict for each `Pat`, `Rewrite` and instruction's pattern that the target's processor has. It needs `z3-solver`. */
export async function verifyRules(target: Target, options: VerifyOptions = {}): Promise<RuleVerdict[]> {
  checkTarget(target);
  checkOptionNames("verifyRules()", options, ["only", "timeout", "jobs", "cache", "onProgress"]);
  const { timeout = 1, jobs = 1 } = options;
  if (!(timeout > 0 && timeout <= 86_400)) fail("the option timeout must be a number of seconds, up to a day");
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > 64) fail("the option jobs must be a whole number from 1 to 64");
  return (await import("./verify.js")).verify(target, options);
}
