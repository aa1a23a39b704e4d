// Which rules a user means by a list of names.

import { fail } from "../../ir/support/diagnostics.js";
import { placesOf } from "./describe.js";
import type { Matching } from "./rule.js";

export type Wanted = string | RegExp;

function isMeant(rule: Matching, wanted: Wanted): boolean {
  const { file } = placesOf(rule)[0];
  const names = [rule.name, file, file.replace(/.*[/\\]/, "")];
  return names.some((name) => (typeof wanted === "string" ? name === wanted : name.search(wanted) >= 0));
}

/** Each stands for a rule's name or for its file's, and must pick some. Without a list, all are meant. */
export function picking(rules: readonly Matching[], only: readonly Wanted[] | undefined): (rule: Matching) => boolean {
  if (
    only !== undefined &&
    !(Array.isArray(only) && only.every((name) => typeof name === "string" || name instanceof RegExp))
  )
    fail("the option only must be an array of names or regular expressions");
  for (const wanted of only ?? []) {
    if (!rules.some((rule) => isMeant(rule, wanted))) fail(`the target has no rule or file named ${wanted}`);
  }
  return (rule) => only?.some((wanted) => isMeant(rule, wanted)) ?? true;
}
