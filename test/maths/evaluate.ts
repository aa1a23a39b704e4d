// Runs one maths intrinsic over arrays of arguments.

import { parseModule } from "../../ir/text/parser.js";
import { verifyModule } from "../../ir/verify/verify.js";
import { interpreter } from "../../run/index.js";
import { linkMaths } from "../../src/maths/link.js";
import { commonRewriter } from "../../src/rewrite/common.js";
import { runKernel } from "../interpreter/run-kernel.js";

export type Runner = (text: string, args: unknown[], threads: number) => Promise<ArrayLike<number>[]>;

export function kernelFor(name: string, type: string, flags = ""): string {
  const suffix = type.replace(/<(\d+) x (\w+)>/, "v$1$2").replace(/half|float|double/, (word) => SUFFIXES[word]);
  return `
define ptx_kernel void @k(ptr %xs, ptr %ys) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %px = getelementptr ${type}, ptr %xs, i32 %i
  %py = getelementptr ${type}, ptr %ys, i32 %i
  %x = load ${type}, ptr %px
  %y = load ${type}, ptr %py
  %r = call ${flags} ${type} @llvm.${name}.${suffix}(${type} %x${name === "pow" || name === "atan2" ? `, ${type} %y` : ""})
  store ${type} %r, ptr %px
  ret void
}`;
}

const SUFFIXES = { half: "f16", float: "f32", double: "f64" };

export function linked(text: string, keeps = false) {
  const module = parseModule(text);
  linkMaths(module, (fn) => Object.assign(commonRewriter(fn, module), { hasRuleFor: () => keeps }));
  verifyModule(module);
  return module;
}

export const interpreted: Runner = (text, args, grid) => runKernel(interpreter(), linked(text), args, { grid });

/** Each row is one call's arguments. */
export async function evaluate(run: Runner, name: string, bits: number, rows: number[][]): Promise<number[]> {
  const Floats = bits === 32 ? Float32Array : Float64Array;
  const columns = [0, 1].map((i) => Floats.from(rows, (row) => row[i] ?? 0));
  const [results] = await run(kernelFor(name, bits === 32 ? "float" : "double"), columns, rows.length);
  return Array.from(results);
}
