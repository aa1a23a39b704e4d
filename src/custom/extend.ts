// A variant of a target, with rules added or left out.

import { fail } from "../../ir/support/diagnostics.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import { checkTarget } from "../options.js";
import type { Target } from "../target.js";
import { buildParts, type PatternSource, SOURCE_OPTIONS } from "./parts.js";

export interface Extension extends PatternSource {
  /** The target's rules to leave out, by name. */
  readonly without?: readonly (string | RegExp)[];
}

/** The patterns are read after the target's own, and may use all its records. The base is unchanged. */
export function extendTarget<Base extends Target>(base: Base, extension: Extension): Base {
  checkTarget(base);
  checkOptionNames("extendTarget()", extension, [...SOURCE_OPTIONS, "without"]);
  const { without = [] } = extension;
  if (!Array.isArray(without) || !without.every((name) => typeof name === "string" || name instanceof RegExp)) {
    fail("the option without must be an array of names or regular expressions");
  }
  const { kit } = base;
  return kit.over(buildParts(kit, extension, without)) as Base;
}
