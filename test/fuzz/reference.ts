// Runs a program in the interpreter, which gives its results and shows which of its flags are true.

import { probedInterpreter } from "../../run/interpreter/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { SPECULATED } from "./arithmetic.js";
import type { Plan } from "./plan.js";
import { type Program, programOf } from "./program.js";

export interface Reference {
  /** Well defined for these arguments. */
  readonly text: string;
  readonly shape: Program["shape"];
  readonly args: ReturnType<Program["args"]>;
  readonly buffers: readonly Uint8Array[];
}

/** A broken flag changes no result in the interpreter, so one run finds them all. */
export async function referenceOf(plan: Plan): Promise<Reference> {
  const program = programOf(plan);
  const args = program.args();
  const lines = program.text.split("\n");
  const device = probedInterpreter({
    onPoison(thread, cause) {
      const index = (thread.site().location?.line ?? 0) - 1;
      const flag = /^a broken (\w+)/.exec(cause)?.[1];
      if (flag) lines[index] = lines[index].replace(` ${flag} `, " ");
      else if (!lines[index].endsWith(SPECULATED)) throw new Error(`the generator wrote ${cause}: ${lines[index]}`);
    },
  });
  const buffers = (await runKernel(device, program.text, args, program.shape)) as Uint8Array[];
  return { text: lines.join("\n"), shape: program.shape, args, buffers };
}
