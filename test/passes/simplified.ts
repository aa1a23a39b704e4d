// Runs the optimiser alone, with the verifier after it.

import type { Module } from "../../ir/core/module.js";
import { prepareModule } from "../../ir/passes/prepare.js";
import { type SimplifyOptions, simplifyModule } from "../../ir/passes/simplify.js";
import { parseModule } from "../../ir/text/parser.js";
import { verifyModule } from "../../ir/verify/verify.js";
import { probedInterpreter } from "../../run/interpreter/index.js";
import { commonRewriter } from "../../src/rewrite/common.js";
import { resolveIntrinsics } from "../../src/rewrite/intrinsics.js";
import type { Trial } from "../fuzz/check.js";
import { runKernel } from "../interpreter/run-kernel.js";

export function prepare(
  module: Module,
  reflect = (_: unknown, key: string): number => (key === "__CUDA_ARCH" ? 900 : 0),
): void {
  prepareModule(module, { reflect, applyAliases: (fn) => resolveIntrinsics(fn, module, commonRewriter(fn, module)) });
}

export function prepared(text: string): Module {
  const module = parseModule(text);
  prepare(module);
  verifyModule(module);
  return module;
}

export function simplified(text: string, options?: Partial<SimplifyOptions>): Module {
  const module = prepared(text);
  simplifyModule(module, { peepholesFor: (fn) => commonRewriter(fn, module), ...options });
  verifyModule(module);
  return module;
}

/** Every flag of a random program is true, so one that is false afterwards was wrongly kept or added. */
export const SIMPLIFIED: Trial = {
  name: "the optimiser alone",
  run({ text, args, shape }) {
    const device = probedInterpreter({
      onPoison(thread, cause) {
        if (cause.startsWith("a broken")) throw new Error(`${cause}, from line ${thread.site().location?.line}`);
      },
    });
    return runKernel(device, simplified(text), args, shape);
  },
};
