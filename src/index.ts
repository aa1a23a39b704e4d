// `dagsel`: compiling, traces of what was chosen, and targets of one's own.

export { DagselError, type Diagnostic, type Location } from "../ir/support/diagnostics.js";
export { verifyRules } from "../prove/index.js";
export type { Counterexample, ProofCache, RuleVerdict, Verdict, VerifyOptions } from "../prove/verdicts.js";
export { checkRules } from "./check/check.js";
export type { Finding } from "./check/findings.js";
export { type CompileOptions, compile } from "./compile.js";
export { defineTarget } from "./custom/define.js";
export type {
  RegisterBank,
  TargetDescription,
  TargetSymbol,
  TargetSyntax,
  TargetVariable,
} from "./custom/description.js";
export { type Extension, extendTarget } from "./custom/extend.js";
export type { PatternNode, TargetHooks } from "./custom/hooks.js";
export type { CompileResult, Kernel, KernelParam, ObjectTarget, Target } from "./target.js";
export type { Trace, TraceAnswer, TraceInstruction, TraceRewrite } from "./trace/format.js";
export { formatTrace } from "./trace/render.js";
export { ruleCoverage, selectedRules, traceSnapshot } from "./trace/testing.js";
export { type TraceOptions, trace } from "./trace/trace.js";
