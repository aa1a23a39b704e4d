// Builds a target's parts from a user's patterns and hooks, on top of those that it has.

import { fail } from "../../ir/diagnostics.js";
import { packTable } from "../automaton/from-records.js";
import { Table } from "../automaton/table.js";
import type { Parts, PatternFiles } from "../kit.js";
import { compileRules } from "../rules/compile.js";
import { placesOf } from "../rules/describe.js";
import { stringField } from "../rules/fields.js";
import { compareRanks } from "../rules/patterns.js";
import type { Matching } from "../rules/rule.js";
import { evaluateTableGen } from "../tablegen/evaluate.js";
import type { Records } from "../tablegen/records.js";
import { type TargetHooks, withUserHooks } from "./hooks.js";
import { withLocations } from "./locate.js";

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
  const hooks = withUserHooks(base.hooks, source.hooks, base.printsAsGiven);
  const { records, layers } = evaluateInLayers(files);
  const ruleSet = withLocations(compileRules(records, hooks), records, (file) => (layers.get(file) ?? 0) > 0);

  const names = (name: string | RegExp, rule: Matching) =>
    typeof name === "string" ? rule.name === name : rule.name.search(name) >= 0;
  for (const name of removed) {
    if (![...ruleSet.rules, ...ruleSet.rewrites].some((rule) => names(name, rule)))
      fail(`there is no rule named ${name} to leave out`);
  }
  const without = [...(base.without ?? []), ...removed.map((name) => [name, base.files.mains.length] as const)];
  const layerOf = (rule: Matching) => layers.get(placesOf(rule)[0].file) ?? 0;
  // Of two rules of one rank, the one that was added later is the one that is wanted.
  const ranked = <R extends Matching>(rules: readonly R[]) =>
    rules
      .filter((rule) => !without.some(([name, mains]) => layerOf(rule) < mains && names(name, rule)))
      .sort((a, b) => compareRanks(a, b) || layerOf(b) - layerOf(a));
  const rewrites = ranked(ruleSet.rewrites).map((rewrite) =>
    layerOf(rewrite) > 0 ? { ...rewrite, isUsers: true } : rewrite,
  );
  const table = new Table(packTable({ ...ruleSet, rules: ranked(ruleSet.rules), rewrites }));
  return {
    table,
    hooks,
    files: { ...files, uses: (path) => layers.has(path) },
    without,
    printsAsGiven: base.printsAsGiven,
    hasUserHooks: base.hasUserHooks || source.hooks !== undefined,
    fixedRegisters: records.derivedFrom("Register").map((def) => stringField(def, "AsmName")),
    openFeatures: [...(base.openFeatures ?? []), ...Object.keys(source.hooks?.features ?? {})],
  };
}

/** `layers` has each file that was read, with the index of the main file that first led to it. */
function evaluateInLayers(files: Omit<PatternFiles, "uses">): { records: Records; layers: Map<string, number> } {
  const root = files.mains.map((main) => `include ${JSON.stringify(main)}\n`).join("");
  const layers = new Map<string, number>();
  let layer = 0;
  const read = (path: string) => {
    if (path === ROOT) return root;
    const text = files.read(path);
    layer = Math.max(layer, files.mains.indexOf(path));
    if (text !== undefined && !layers.has(path)) layers.set(path, layer);
    return text;
  };
  return {
    records: evaluateTableGen(ROOT, {
      ...files,
      read,
      isBundled: (path) => path !== ROOT && (layers.get(path) ?? layer) === 0,
    }),
    layers,
  };
}

function withSource(base: PatternFiles, source: PatternSource): Omit<PatternFiles, "uses"> {
  const {
    patterns = "",
    file = `<patterns${base.mains.length > 1 ? ` ${base.mains.length}` : ""}>`,
    read,
    includeFolders = [],
    defines = [],
  } = source;
  if (typeof patterns !== "string") fail("the option patterns must be TableGen text, as a string");
  if (typeof file !== "string") fail("the option file must be a name");
  if (read !== undefined && typeof read !== "function") fail("the option read must be a function");
  if (![includeFolders, defines].every(Array.isArray)) fail("the options includeFolders and defines must be arrays");
  if (base.uses(file)) fail(`the target has a file named ${file} already; give these patterns another name`);
  return {
    mains: [...base.mains, file],
    read: (path) => (path === file ? patterns : (base.read(path) ?? read?.(path))),
    includeFolders: [...(base.includeFolders ?? []), ...includeFolders],
    defines: [...(base.defines ?? []), ...defines],
  };
}
