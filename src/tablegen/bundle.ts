// Evaluating a user's files on top of bundled ones, without evaluating those: the build notes which top-level statement
// defines which name, and a statement runs only once one of its names is wanted.

import { Context } from "./context.js";
import type { Instance, Store } from "./instance.js";
import { EvaluatedRecords } from "./published.js";
import type { Records, TableGenOptions } from "./records.js";
import { type Globals, globalsOf } from "./syntax/globals.js";
import { StatementParser } from "./syntax/statement-parser.js";
import { Tokens } from "./syntax/tokens.js";

/** Plain JSON. No statement of its files may hold an include or a directive, or ask which records exist. */
export interface Bundle {
  /** In the order of their positions. */
  readonly files: readonly (readonly [path: string, text: string])[];
  readonly includeFolders: readonly string[];
  readonly macros: readonly string[];
  readonly anonymousCount: number;
  /** Each with the names that it defines, and the classes of its records. */
  readonly statements: readonly (readonly [start: number, end: number, names: string[], classes: string[]])[];
}

export interface Layer extends TableGenOptions {
  readonly path: string;
  /** Its first evaluation puts each file that it reads here, and later ones read no other. */
  readonly texts: Map<string, string>;
}

export function evaluateBundle(path: string, options: TableGenOptions): { records: Records; bundle: Bundle } {
  const context = new Context<Instance>();
  const globals = globalsOf(context);
  const tokens = new Tokens(context, path, options);
  const parser = new StatementParser(context, tokens, globals);
  const statements: Bundle["statements"][number][] = [];
  while (!tokens.at("end")) {
    const [start, made] = [tokens.position, context.records.length];
    context.defined = [];
    parser.statement();
    const classes = context.records.slice(made).flatMap((record) => record.classes().map(({ name }) => name));
    const names = context.defined.filter((name) => !name.startsWith("anonymous_"));
    statements.push([start, tokens.lastEnd, names, [...new Set(classes)]]);
  }
  const files = [...tokens.loaded].flatMap(([file, source]) => (source ? [[file, source.text] as const] : []));
  const bundle = {
    files,
    includeFolders: options.includeFolders ?? [],
    macros: [...context.macros],
    anonymousCount: context.anonymousCount,
    statements,
  };
  return { records: new EvaluatedRecords(context, globals.types), bundle };
}

/** The records that the last layer makes. */
export function evaluateLayers(bundle: Bundle, layers: readonly Layer[]): Records {
  const context = new Context<Instance>();
  const globals = globalsOf(context);
  const bundled = loadOnDemand(bundle, context, globals);
  let first = 0;
  const bundledTexts = new Map(bundle.files);
  for (const { path, texts, read, includeFolders = [], defines } of layers) {
    const isNew = texts.size === 0;
    const options: TableGenOptions = {
      read(file) {
        const text = isNew ? read(file) : texts.get(file);
        if (text !== undefined) texts.set(file, text);
        return text ?? bundledTexts.get(file);
      },
      includeFolders: [...includeFolders, ...bundle.includeFolders],
      defines,
      isBundled: (file) => !texts.has(file) && bundledTexts.has(file),
    };
    first = context.records.length;
    new StatementParser(context, new Tokens(context, path, options), globals).file();
  }
  const added = context.records.slice(first).filter((record) => !bundled.has(record));
  return new EvaluatedRecords(context, globals.types, added);
}

/** Gives the bundle's records, as far as they have been made. */
function loadOnDemand({ files, macros, anonymousCount, statements }: Bundle, context: Store, globals: Globals) {
  for (const [path, text] of files) context.sources.addText(path, text);
  for (const macro of macros) context.macros.add(macro);
  context.anonymousCount = anonymousCount;
  const whole = files.map(([, text]) => text).join("\n");
  const byName = new Map<string, number[]>();
  statements.forEach(([, , names], index) => {
    for (const name of names) if (!byName.get(name)?.push(index)) byName.set(name, [index]);
  });
  const started = new Set<number>();
  const made = new Set<Instance>();
  // A statement sees only those before it, as when all run in order, so none can wait for itself.
  let running = statements.length;
  let ownAnonymousCount = 0;
  const run = (index: number) => {
    if (index >= running || started.has(index)) return;
    started.add(index);
    const [start, end] = statements[index];
    const { anonymousCount: usersCount, records } = context;
    const [outer, first] = [running, records.length];
    running = index;
    if (outer === statements.length) context.anonymousCount = ownAnonymousCount;
    const options = { read: () => whole.slice(start, end), isBundled: () => true };
    globals.runner.apart(() => new StatementParser(context, new Tokens(context, "", options, start), globals).file());
    running = outer;
    if (outer < statements.length) return;
    [ownAnonymousCount, context.anonymousCount] = [context.anonymousCount, usersCount];
    for (const record of records.slice(first)) made.add(record);
  };
  context.load = (name) => byName.get(name)?.forEach(run);
  context.loadInstances = (className, matches = () => true) =>
    statements.forEach(([, , names, classes], index) => {
      if (classes.includes(className) && [...names, "anonymous_"].some(matches)) run(index);
    });
  return made;
}
