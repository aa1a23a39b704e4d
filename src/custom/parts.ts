// Builds a target's parts from a user's patterns and hooks, on top of those that it has. Only the new patterns are compiled.

import { fail } from "../../ir/support/diagnostics.js";
import { packMachine, packRewrites, packRules } from "../automaton/from-records.js";
import { Table } from "../automaton/table.js";
import type { Parts } from "../kit.js";
import { compileRules } from "../rules/compile.js";
import { stringField } from "../rules/fields.js";
import { HOOK_FIELDS, type HookKind } from "../rules/hook-calls.js";
import { compareRanks } from "../rules/patterns.js";
import type { Matching } from "../rules/rule.js";
import { evaluateLayers, type Layer } from "../tablegen/bundle.js";
import { type TargetHooks, withUserHooks } from "./hooks.js";
import { withLocations } from "./locate.js";
import { withStatedHooks } from "./stated-hooks.js";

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

export function buildParts<S>(
  base: Parts<S>,
  source: PatternSource,
  removed: readonly (string | RegExp)[] = [],
): Parts<S> {
  const { bundle, printsAsGiven, layers: earlier = [] } = base;
  const { table, hooks: baseHooks } = withHiddenHooksKept(base, source.hooks);
  const layers = [...earlier, layerOf(source, earlier)];
  const records = evaluateLayers(JSON.parse(bundle), layers);
  const hooks = withStatedHooks(withUserHooks(baseHooks, source.hooks, printsAsGiven), records);
  const isUsers = (file: string) => layers.some(({ texts }) => texts.has(file));
  const added = withLocations(compileRules(records, hooks, table), records, isUsers);

  const oldRules = table.rules();
  const oldRewrites = removed.length + added.rewrites.length > 0 ? table.rewrites.all() : [];
  const oldNames = [...(base.leftOut ?? []), ...[...oldRules, ...oldRewrites].map(({ name }) => name)];
  const newNames = [...added.rules, ...added.rewrites].map(({ name }) => name);
  const leftOut = new Set(
    removed.flatMap((wanted) => {
      const isWanted = (name: string) => (typeof wanted === "string" ? name === wanted : name.search(wanted) >= 0);
      // The patterns may replace what is left out, so theirs go only where nothing else is meant.
      const found = (oldNames.some(isWanted) ? oldNames : newNames).filter(isWanted);
      return found.length > 0 ? found : fail(`there is no rule named ${wanted} to leave out`);
    }),
  );
  // Of two rules of one rank, the one that was added later is the one that is wanted.
  const merged = <R extends Matching>(newer: readonly R[], older: readonly R[]) =>
    newer.length > 0 || older.some(({ name }) => leftOut.has(name))
      ? [
          ...newer.filter(({ name }) => !leftOut.has(name) || oldNames.includes(name)),
          ...older.filter(({ name }) => !leftOut.has(name)),
        ].sort(compareRanks)
      : undefined;
  const taken = oldRules.reduce((count, { anonymous = 0 }) => Math.max(count, anonymous + 1), 0);
  const rules = merged(
    added.rules.map((rule) => (rule.anonymous === undefined ? rule : { ...rule, anonymous: taken + rule.anonymous })),
    oldRules,
  );
  const rewrites = merged(
    added.rewrites.map((rewrite) => ({ ...rewrite, isUsers: true })),
    oldRewrites,
  );
  const fixedRegisters = records.derivedFrom("Register").map((def) => stringField(def, "AsmName"));
  return {
    table: new Table({
      ...table.packed,
      ...packMachine(added),
      ...(rules && packRules(rules)),
      ...(rewrites && packRewrites(rewrites)),
    }),
    hooks,
    bundle,
    layers,
    records: base.records && [...base.records, [records, added.instructions.length]],
    leftOut: [...(base.leftOut ?? []), ...leftOut],
    printsAsGiven,
    hasUserHooks: base.hasUserHooks || source.hooks !== undefined,
    usersHooks: [
      ...(base.usersHooks ?? []),
      ...Object.entries(source.hooks ?? {}).flatMap(([kind, own]) =>
        Object.keys(own ?? {}).map((name) => `${kind} ${name}`),
      ),
    ],
    fixedRegisters: [...(base.fixedRegisters ?? []), ...fixedRegisters],
    openFeatures: [...(base.openFeatures ?? []), ...Object.keys(source.hooks?.features ?? {})],
  };
}

/** A user's hook may have the name of a bundled one. The bundled rules go on calling theirs, under a name that no record can spell. */
function withHiddenHooksKept<S>({ table, hooks }: Parts<S>, user?: TargetHooks): Pick<Parts<S>, "table" | "hooks"> {
  if (!user) return { table, hooks };
  const [calls, kept] = [{ ...table.calls }, { ...hooks }];
  for (const kind of Object.keys(HOOK_FIELDS) as HookKind[]) {
    calls[kind] = calls[kind].map((call) => {
      if (call.location || !Object.hasOwn(user[kind] ?? {}, call.hook)) return call;
      const hook = `bundled ${call.hook}`;
      Object.assign(kept, { [kind]: { ...kept[kind], [hook]: hooks[kind][call.hook] } });
      return { ...call, hook };
    });
  }
  return { table: new Table({ ...table.packed, calls }), hooks: kept };
}

/** It finds its includes as the earlier layers did, and then as it says itself. */
function layerOf(source: PatternSource, earlier: readonly Layer[]): Layer {
  const {
    patterns = "",
    file = `<patterns${earlier.length > 0 ? ` ${earlier.length + 1}` : ""}>`,
    read,
    includeFolders = [],
    defines = [],
  } = source;
  if (typeof patterns !== "string") fail("the option patterns must be TableGen text, as a string");
  if (typeof file !== "string") fail("the option file must be a name");
  if (read !== undefined && typeof read !== "function") fail("the option read must be a function");
  if (![includeFolders, defines].every(Array.isArray)) fail("the options includeFolders and defines must be arrays");
  if (earlier.some(({ texts }) => texts.has(file)))
    fail(`the target has a file named ${file} already; give these patterns another name`);
  const last = earlier.at(-1);
  return {
    path: file,
    read: (path) => (path === file ? patterns : (last?.read(path) ?? read?.(path))),
    includeFolders: [...(last?.includeFolders ?? []), ...includeFolders],
    defines: [...defines],
    texts: new Map(),
  };
}
