// The public entry `dagsel/ir`.

export * from "./builder/index.js";
export { DagselError, type Diagnostic, type Location } from "./diagnostics.js";
export type { Module } from "./module.js";
export { type ParseOptions, parseModule } from "./text/parser.js";
export { printModule } from "./text/printer.js";
export { verifyModule } from "./verify.js";
