// Builds one kernel, and runs it.

import { interpreter } from "../../run/index.js";
import { ModuleBuilder, parseModule, printModule, verifyModule } from "../../src/ir.js";
import { runKernel } from "../interpreter/run-kernel.js";

/** `define` gets the function's builder, its parameters and the module's builder. */
export function build(params, define) {
  const m = new ModuleBuilder();
  m.kernel("k", params).define((b, args) => define(b, args, m));
  const module = m.finish();
  verifyModule(module);
  parseModule(printModule(module));
  return module;
}

export async function run(module, args, shape = {}) {
  const buffers = await runKernel(interpreter(), module, args, shape);
  return buffers.map((buffer) => Array.from(buffer));
}
