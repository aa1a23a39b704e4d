// What the pipeline asks of a target.

import type { Func, Module } from "../ir/core/module.js";
import type { Flushing } from "../ir/passes/denormal-modes.js";
import type { Diagnostic } from "../ir/support/diagnostics.js";
import type { Table } from "./automaton/table.js";
import type { Kit } from "./kit.js";
import type { Legality } from "./legalize/legality.js";
import type { Listener } from "./machine/facts.js";
import type { MachineFunction } from "./machine/machine.js";
import type { Rewriter, RewriteWatcher } from "./rewrite/rewriter.js";
import type { SelectionWatcher } from "./select/selection.js";

/** A machine to compile for, as `nvptx()` gives one. */
export interface Target {
  readonly name: string;
  /** @internal */
  readonly table: Table;
  /** @internal */
  readonly kit: Kit<Target>;
  /** @internal Its module passes come just before simplification, and its back end runs the others. */
  readonly passes: { readonly module: Passes<ModuleJob>; readonly function: Passes<never> };
  /** @internal */
  open(module: Module): Backend;
}

/** One whose results have `object()`, as `amdgpu()` gives one. */
export interface ObjectTarget extends Target {
  readonly makesObjects: true;
}

export interface Kernel {
  /** Its name in the IR. */
  readonly name: string;
  /** What to launch: the name, unless the assembly cannot spell that. */
  readonly symbol: string;
  readonly params: readonly KernelParam[];
  /** The static shared memory that it and its callees use. */
  readonly sharedBytes: number;
}

export interface KernelParam {
  /** Its name in the IR, or its position if it has none. */
  readonly name: string;
  /** As the IR spells it; for a `byval` pointer, the type that it points to. */
  readonly type: string;
  /** These three are in bytes. */
  readonly size: number;
  readonly align: number;
  readonly offset: number;
}

export interface CompileResult {
  readonly assembly: string;
  readonly kernels: readonly Kernel[];
  readonly warnings: readonly Diagnostic[];
  /** For AMDGPU: a code object that the ROCm runtime loads. */
  object?(): Uint8Array;
  /** For a machine of your own: the assembly, with the bytes of each instruction in a comment. */
  listing?(): string;
}

/** What a back end leaves. */
export interface Output extends Omit<CompileResult, "assembly"> {
  /** A function if the text is to be printed only when it is read. That must hold nothing of the module. */
  readonly assembly: string | (() => string);
}

/** By name, in the order in which they run. */
export type Passes<Job> = Readonly<Record<string, (job: Job) => void>>;

/** What a pass has worked on: a module, one of its functions, or what that has become. */
export interface Subject {
  readonly module: Module;
  readonly fn?: Func;
  readonly machine?: MachineFunction;
  /** The lines of its final instructions, once those have replaced the machine IR. */
  listing?(): string[] | undefined;
}

/** What a trace, a dump or a verifier adds to a compile. */
export interface Observer {
  readonly watcher?: SelectionWatcher;
  readonly rewrites?: RewriteWatcher;
  /** Sees the module as it was written, less what nothing uses. */
  prepared?(module: Module, cpu: string): void;
  after?: (pass: string, subject: Subject) => void;
  /** Is asked just before a function is printed. */
  listenerFor?(machine: MachineFunction): Listener;
}

/** What a module's passes work on. */
export interface ModuleJob extends Subject {
  /** Whether simplification follows. */
  readonly optimizes: boolean;
  readonly legality: Legality;
  readonly observer: Observer | undefined;
  readonly rewriterFor: (fn: Func) => Rewriter;
  readonly warnings: Diagnostic[];
}

/** One module's compile. */
export interface Backend {
  /** Whether what takes the output unrolls loops itself, as ptxas does. */
  readonly assemblerUnrolls?: boolean;
  /** Whether a loop's addresses are better stepped than computed from its counter, and nothing later does so. */
  readonly stepsPointers?: boolean;
  /** Whether its convention passes variable arguments, which then need no buffer. */
  readonly passesVariadics?: boolean;
  /** Whether no linker follows, so that an `extern_weak` which nothing has defined is null. */
  readonly isLinked?: boolean;
  readonly cpu: string;
  readonly legality: Legality;
  /** Without it, the hardware keeps denormals. */
  readonly flushing?: Flushing;
  /** What predicates know of a function. */
  subtargetOf(fn: Func): unknown;
  /** The value of a `__nvvm_reflect` key that concerns the processor, or 0. */
  reflect(key: string): number;
  /** Defines what the module only declares and the target's runtime doesn't have. It comes first of all. */
  supply?(): void;
  /** The intrinsics that its own passes lower, which must not be replaced by their meanings. */
  readonly lowers?: ReadonlySet<string>;
  /** Runs the target's function passes, over one large function or some small ones. */
  compileFunctions(job: ModuleJob, functions: readonly Func[]): void;
  finish(): Output;
}
