// Puts the module's text together, and describes its kernels.

import { alignUp } from "../../ir/core/layout.js";
import { Func, type GlobalValue, Variable } from "../../ir/core/module.js";
import { Space } from "../../ir/core/types.js";
import { refuseAliasedVariables } from "../../ir/link/symbol-aliases.js";
import type { CompileResult, Kernel } from "../../src/target.js";
import { printVariables } from "./print-variables.js";
import { COUNTS_CLUSTERS } from "./signature.js";
import type { Unit } from "./unit.js";

/** More than this has to be dynamic. */
const MAX_STATIC_SHARED_BYTES = 48 * 1024;
const ALIAS_VERSION = 63;
const COUNTS_CLUSTERS_VERSION = 90;

export function printModule(unit: Unit, functions: ReadonlyMap<Func, string>): CompileResult {
  refuseAliasedVariables(unit.module);
  const variables = printVariables(unit);
  const aliases = [...functions.keys()].flatMap((fn) => unit.signature(fn).aliases);
  if (aliases.length > 0) unit.needVersion(ALIAS_VERSION);
  const kernels = [...functions.keys()].filter((fn) => fn.isKernel).map((fn) => describeKernel(unit, fn));
  const header = `.version ${(unit.version / 10).toFixed(1)}\n.target ${unit.cpu.name}\n.address_size 64\n`;
  const files = unit.directives
    .files()
    .map((line) => `${line}\n`)
    .join("");
  const parts = [header, files, ...prototypes(unit, functions), variables, ...functions.values(), ...aliases];
  return { assembly: parts.filter((part) => part !== "").join("\n"), kernels, warnings: unit.warnings };
}

/** For each function that is named before its definition, or has none. */
function prototypes(unit: Unit, functions: ReadonlyMap<Func, string>): string[] {
  const defined = new Set<GlobalValue>();
  const early = new Set<Func>();
  for (const user of [...unit.module.variables, ...functions.keys()]) {
    defined.add(user);
    for (const target of unit.references.get(user) ?? []) {
      if (target instanceof Func && !defined.has(target)) early.add(target);
    }
  }
  return [...early].map((fn) => `${unit.signature(fn).heading};\n`);
}

function describeKernel(unit: Unit, kernel: Func): Kernel {
  if (kernel.attributes.has(COUNTS_CLUSTERS)) unit.needVersion(COUNTS_CLUSTERS_VERSION);
  const params = unit.signature(kernel).params.map(({ described }) => described);
  return { name: kernel.name, symbol: unit.names.of(kernel), params, sharedBytes: sharedBytesOf(unit, kernel) };
}

/** A function whose address is taken may be called, so every reference counts. */
function sharedBytesOf(unit: Unit, kernel: Func): number {
  const reached = new Set<GlobalValue>([kernel]);
  let bytes = 0;
  for (const global of reached) {
    for (const target of unit.references.get(global) ?? []) reached.add(target);
    if (!(global instanceof Variable) || global.space !== Space.Shared || !global.initializer) continue;
    bytes = alignUp(bytes, unit.alignmentOf(global)) + unit.storageOf(global);
    if (bytes > MAX_STATIC_SHARED_BYTES) {
      const cause = `@${global.name} takes the shared memory of @${kernel.name} to ${bytes} bytes, past 48 KiB`;
      unit.fail(`${cause}; declare it external, and give its size at launch`, global.at);
    }
  }
  return bytes;
}
