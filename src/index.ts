// `dagsel`: compiling, and traces of what was chosen.

export { DagselError, type Diagnostic, type Location } from "../ir/diagnostics.js";
export { type CompileOptions, compile } from "./compile.js";
export type { CompileResult, Kernel, KernelParam, Target } from "./target.js";
export type { Trace, TraceInstruction } from "./trace/format.js";
export { formatTrace } from "./trace/render.js";
export { ruleCoverage, selectedRules, traceSnapshot } from "./trace/testing.js";
export { type TraceOptions, trace } from "./trace/trace.js";
