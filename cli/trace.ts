// `dagsel trace`.

import { formatTrace } from "../src/trace/render.js";
import { trace as record } from "../src/trace/trace.js";
import { type CompileFlags, readJob } from "./compiling.js";
import { writeOutput } from "./files.js";

interface TraceFlags extends CompileFlags {
  readonly o?: string;
  readonly format?: "text" | "json" | "html";
  readonly why?: boolean;
}

export async function trace(file: string, flags: TraceFlags): Promise<void> {
  const { module, target, options } = await readJob(file, flags);
  writeOutput(flags.o, formatTrace(record(module, target, { ...options, why: flags.why }), flags.format));
}
