// Compiles a kernel for AMDGPU and runs it in the wave simulator.

import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { compile } from "../../src/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { checkedAmdgpu } from "./checked.js";

/** A kernel's lines, one for each index. */
export const repeated = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

export function runOnAmdgpu(cpu: string, text: string, args, shape = {}, options = {}, target = checkedAmdgpu) {
  return runKernel(amdgpuSimulator({ cpu }), compile(text, target({ cpu }), options).object(), args, shape);
}
