// The library's way into the pipeline.

import type { Module } from "../ir/core/module.js";
import { cloneModule } from "../ir/edit/clone.js";
import { linkModules } from "../ir/link/link.js";
import { parseModule } from "../ir/text/parser.js";
import { type PrintAfter, printingAfter } from "./dump.js";
import { checkOptions } from "./options.js";
import { type PipelineOptions, runPipeline } from "./pipeline.js";
import type { CompileResult, ObjectTarget, Target } from "./target.js";

export interface CompileOptions extends PipelineOptions {
  /** The name that diagnostics give the text. */
  readonly file?: string;
  /** Modules from which to bring in what the input uses and doesn't define. */
  readonly link?: readonly (string | Module)[];
  readonly printAfter?: PrintAfter;
}

/** Compiles IR to assembly. It throws a DagselError for a fault in the input, and leaves a module argument unchanged. */
export function compile(
  input: string | Module,
  target: ObjectTarget,
  options?: CompileOptions,
): Required<CompileResult>;
export function compile(input: string | Module, target: Target, options?: CompileOptions): CompileResult;
export function compile(input: string | Module, target: Target, options: CompileOptions = {}): CompileResult {
  checkOptions(input, target, options);
  const observer = options.printAfter && { after: printingAfter(target, options.printAfter) };
  return runPipeline(loadModule(input, options), target, options, observer);
}

/** A module that the caller may change, with its libraries linked in. */
export function loadModule(input: string | Module, { file, link = [] }: CompileOptions): Module {
  const module = typeof input === "string" ? parseModule(input, { file }) : cloneModule(input);
  linkModules(
    module,
    link.map((library) => (typeof library === "string" ? parseModule(library, { file: "<library>" }) : library)),
  );
  return module;
}
