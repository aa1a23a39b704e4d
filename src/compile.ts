// The library's way into the pipeline.

import { libraryOf, parseInput } from "../ir/bitcode/input.js";
import { Module } from "../ir/core/module.js";
import { cloneModule } from "../ir/edit/clone.js";
import { linkModules } from "../ir/link/link.js";
import { type PrintAfter, printingAfter } from "./dump.js";
import { checkOptions, type Input } from "./options.js";
import { type PipelineOptions, runPipeline } from "./pipeline.js";
import type { CompileResult, ObjectTarget, Target } from "./target.js";

export interface CompileOptions extends PipelineOptions {
  /** The name that diagnostics give the text. */
  readonly file?: string;
  /** Modules from which to bring in what the input uses and doesn't define. */
  readonly link?: readonly Input[];
  readonly printAfter?: PrintAfter;
}

/** Compiles IR to assembly. It throws a DagselError for a fault in the input, and leaves a module argument unchanged. */
export function compile(
  input: Input,
  target: ObjectTarget,
  options?: CompileOptions,
): CompileResult & Required<Pick<CompileResult, "object">>;
export function compile(input: Input, target: Target, options?: CompileOptions): CompileResult;
export function compile(input: Input, target: Target, options: CompileOptions = {}): CompileResult {
  checkOptions(input, target, options);
  const observer = options.printAfter && { after: printingAfter(target, options.printAfter) };
  return runPipeline(loadModule(input, options), target, options, observer);
}

/** A module that the caller may change, with its libraries linked in. */
export function loadModule(input: Input, { file, link = [] }: CompileOptions): Module {
  const module = input instanceof Module ? cloneModule(input) : parseInput(input, { file });
  linkModules(
    module,
    link.map((library) => libraryOf(library, "<library>")),
  );
  return module;
}
