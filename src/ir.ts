// The public entry `dagsel/ir`.

import type { Module } from "../ir/core/module.js";
import { printModule as printAsItIs } from "../ir/text/printer.js";
import { withoutAliases } from "./rewrite/common.js";

export { parseInput as parseModule } from "../ir/bitcode/input.js";
export * from "../ir/builder/index.js";
export { DagselError, type Diagnostic, type Location } from "../ir/support/diagnostics.js";
export type { ParseOptions } from "../ir/text/parser.js";
export { verifyModule } from "../ir/verify/verify.js";
export type { Module };

/** The module as LLVM IR. Aliases print as what they stand for, since LLVM no longer knows all their names. */
export function printModule(module: Module): string {
  return printAsItIs(withoutAliases(module));
}
