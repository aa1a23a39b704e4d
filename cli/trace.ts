// `dagsel trace`.

import type { Narrowing } from "../src/trace/narrow.js";
import { formatTrace } from "../src/trace/render.js";
import { trace as record } from "../src/trace/trace.js";
import { type CompileFlags, readJob } from "./compiling.js";
import { writeOutput } from "./files.js";
import { namePattern } from "./targets.js";

interface TraceFlags extends CompileFlags, Narrowing {
  readonly only?: string[];
  readonly o?: string;
  readonly format?: "text" | "json" | "html";
  readonly why?: boolean;
}

export async function trace(file: string, flags: TraceFlags): Promise<void> {
  const { module, target, options } = await readJob(file, flags);
  const { why, only, line } = flags;
  const traced = record(module, target, {
    ...options,
    why,
    only: only?.map(namePattern),
    function: flags.function,
    line,
  });
  if (only && traced.ir.length === 0) console.error(`no line has the operation at the root of ${only.join(" or ")}`);
  writeOutput(flags.o, formatTrace(traced, flags.format));
}
