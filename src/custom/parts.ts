// Builds a target's parts from a user's patterns and hooks, on top of those that it has.

import { fail } from "../../ir/diagnostics.js";
import { buildAutomaton } from "../automaton/build.js";
import { packTable, Table } from "../automaton/table.js";
import type { Parts, PatternFiles } from "../kit.js";
import { compareRanks, compileRules } from "../rules/compile.js";
import { placesOf } from "../rules/describe.js";
import type { Rule } from "../rules/rule.js";
import { evaluateTableGen } from "../tablegen/evaluate.js";
import { type TargetHooks, withUserHooks } from "./hooks.js";

export interface PatternSource {
  /** TableGen text. */
  readonly patterns?: string;
  /** The name that diagnostics and traces give it, and beside which its includes are looked for. */
  readonly file?: string;
  /** The text of a file that it includes, or undefined if there is none. The bundled files need no reading. */
  readonly read?: (path: string) => string | undefined;
  readonly includeFolders?: readonly string[];
  /** Names for the preprocessor. */
  readonly defines?: readonly string[];
  readonly hooks?: TargetHooks;
}

export const SOURCE_OPTIONS = ["patterns", "file", "read", "includeFolders", "defines", "hooks"];

const ROOT = "<target>";

export function buildParts<S>(
  base: Omit<Parts<S>, "table">,
  source: PatternSource,
  removed: readonly (string | RegExp)[] = [],
): Parts<S> {
  const files = withSource(base.files, source);
  const hooks = withUserHooks(base.hooks, source.hooks);
  const root = files.mains.map((main) => `include ${JSON.stringify(main)}\n`).join("");
  const ruleSet = compileRules(
    evaluateTableGen(ROOT, { ...files, read: (path) => (path === ROOT ? root : files.read(path)) }),
    hooks,
  );

  const names = (name: string | RegExp) => (rule: Rule) =>
    typeof name === "string" ? rule.name === name : rule.name.search(name) >= 0;
  for (const name of removed) if (!ruleSet.rules.some(names(name))) fail(`there is no rule named ${name} to leave out`);
  const without = [...(base.without ?? []), ...removed];
  // Of two rules of one rank, the one that was added to the target is the one that is wanted.
  const isAdded = (rule: Rule) => Number(base.files.read(placesOf(rule)[0].file) === undefined);
  const rules = ruleSet.rules
    .filter((rule) => isAdded(rule) || !without.some((name) => names(name)(rule)))
    .sort((a, b) => compareRanks(a, b) || isAdded(b) - isAdded(a));
  const table = new Table(packTable({ ...ruleSet, rules }, buildAutomaton(rules)));
  return {
    table,
    hooks,
    files,
    without,
    openFeatures: [...(base.openFeatures ?? []), ...Object.keys(source.hooks?.features ?? {})],
  };
}

function withSource(base: PatternFiles, source: PatternSource): PatternFiles {
  const {
    patterns = "",
    file = `<patterns${base.mains.length > 1 ? ` ${base.mains.length}` : ""}>`,
    read,
    includeFolders = [],
    defines = [],
  } = source;
  if (typeof patterns !== "string") fail("the option patterns must be TableGen text, as a string");
  if (base.read(file) !== undefined)
    fail(`the target has a file named ${file} already; give these patterns another name`);
  return {
    mains: [...base.mains, file],
    read: (path) => (path === file ? patterns : (base.read(path) ?? read?.(path))),
    includeFolders: [...(base.includeFolders ?? []), ...includeFolders],
    defines: [...(base.defines ?? []), ...defines],
  };
}
