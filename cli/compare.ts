// `dagsel run --compare`: words the first difference, with the rules that had a hand in it.

import type { Func, Module, Node } from "../ir/core/module.js";
import { Op } from "../ir/core/ops.js";
import { objectOf } from "../ir/passes/alias-analysis.js";
import type { Diagnostic, Note } from "../ir/support/diagnostics.js";
import { checkShape } from "../run/arguments.js";
import { nameThread } from "../run/cpu/scheduler.js";
import { spell } from "../run/launch/elements.js";
import type { Difference } from "../run/launch/first-difference.js";
import type { LaunchFile } from "../run/launch/launch-file.js";
import type { TracePlace, TraceRule } from "../src/trace/format.js";
import { trace } from "../src/trace/trace.js";
import type { Job } from "./compiling.js";

/** Of the bundled rules that a stored value comes through, only the nearest are shown. */
const SHOWN_RULES = 8;

/** The store, and all that it is computed from, nearest first. */
function sliceOf({ functions }: Module, site: number): Set<Node> {
  const nodesOf = ({ blocks }: Func) => blocks.flatMap(({ nodes }) => nodes);
  const nodes = functions.flatMap(nodesOf);
  const slice = new Set(nodes.filter(({ at }) => at === site));
  const followed = new Set<unknown>();
  for (const { op, args } of slice) {
    for (const arg of args) if (arg.block) slice.add(arg);
    const source = op === Op.Load ? objectOf(args[0]) : op === Op.Call ? args[0] : undefined;
    const key = source?.op === Op.Global ? source.aux : source;
    if (!source || followed.has(key)) continue;
    followed.add(key);
    const isSame = (other: Node) => other === source || (other.op === Op.Global && other.aux === key);
    const writers =
      op === Op.Load
        ? nodes.filter((node) => node.op === Op.Store && isSame(objectOf(node.args[1])))
        : functions.flatMap((fn) => (fn === key ? nodesOf(fn).filter((node) => node.op === Op.Ret) : []));
    for (const writer of writers) slice.add(writer);
  }
  return slice;
}

function notesOn({ module, target, options }: Job, site: number | undefined): Note[] {
  const keyOf = (place: TracePlace | undefined) => `${place?.file}:${place?.line}`;
  const slice = site === undefined ? [] : [...sliceOf(module, site)];
  const distances = new Map(slice.map(({ at }, index) => [keyOf(module.sources.locate(at)), index] as const).reverse());
  const isUsers = ({ file }: TraceRule) => target.kit.layers?.some(({ texts }) => texts.has(file)) ?? false;
  const { ir, functions } = trace(module, target, options);
  const uses = [
    ...functions
      .flatMap(({ blocks }) => blocks.flatMap(({ instructions }) => instructions))
      .flatMap(({ rule, covers }) => (rule ? covers.map((line) => ({ rule, line: ir[line] })) : [])),
    ...ir.flatMap((line) => line.rewrites?.map((rule) => ({ rule, line })) ?? []),
  ]
    .map((use) => ({ ...use, distance: distances.get(keyOf(use.line.location)) ?? Infinity }))
    .sort((a, b) => a.distance - b.distance);
  const seen = new Set<string>();
  const nearest = uses.filter(({ rule }) => !seen.has(rule.name + keyOf(rule)) && seen.add(rule.name + keyOf(rule)));
  const bundled = nearest.filter(({ rule, distance }) => !isUsers(rule) && distance < Infinity);
  const shown = new Set([
    ...nearest.filter(({ rule, distance }) => distance === 0 || isUsers(rule)),
    ...bundled.slice(0, SHOWN_RULES),
  ]);
  return nearest
    .filter((use) => shown.has(use))
    .map(({ rule, line, distance }) => ({
      message: `${rule.name} covers ${distance === 0 ? "the store" : `line ${line.location?.line}: ${line.text}`}`,
      location: { file: rule.file, line: rule.line, column: 1 },
    }));
}

export function describeDifference(
  job: Job,
  launch: LaunchFile,
  difference: Difference,
  dependsOnOrder: boolean,
): Diagnostic {
  const { argument, element, type, expected, found, store, count } = difference;
  const [wanted, got] = [expected, found].map((value) => spell(type, value));
  const place = `element ${element} of argument ${argument}`;
  const shape = checkShape({ name: launch.kernel }, launch.shape);
  const what = store
    ? `${nameThread(shape, store.thread)} stores ${wanted} in ${place}, but the compiled code gives ${got}`
    : `the IR leaves ${wanted} in ${place}, but the compiled code stores ${got}`;
  const { location, notes = [] } = store ? job.module.sources.siteOf(store.site) : {};
  const message = `${what}; ${count === 1 ? "1 element differs" : `${count} elements differ`} in the end`;
  const doubt = `argument ${argument} depends on the order of the threads, so the compiled code may be right`;
  const all = [...notes, ...(dependsOnOrder ? [{ message: doubt }] : []), ...notesOn(job, store?.site)];
  return { severity: "error", message, ...(location && { location }), notes: all };
}
