// In NVIDIA's own dialect, a shuffle and a vote take their mode as an argument.

import { expect, test } from "vitest";
import { interpreter, ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { runKernel } from "../interpreter/run-kernel.js";

const THREADS = 32;

const moduleOf = (mode: string, clamp: number, voters: number) => `
define internal [3 x i32] @both(i32 %mode, i32 %t) {
  %shuffled = call {i32, i1} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 %mode, i32 %t, i32 5, i32 ${clamp})
  %aye = icmp ult i32 %t, ${voters}
  %voted = call {i32, i1} @llvm.nvvm.vote.sync(i32 -1, i32 %mode, i1 %aye)
  %value = extractvalue {i32, i1} %shuffled, 0
  %valid = extractvalue {i32, i1} %shuffled, 1
  %ballot = extractvalue {i32, i1} %voted, 0
  %carried = extractvalue {i32, i1} %voted, 1
  %isBallot = icmp eq i32 %mode, 3
  %words = insertvalue [3 x i32] poison, i32 %value, 0
  %validWord = zext i1 %valid to i32
  %more = insertvalue [3 x i32] %words, i32 %validWord, 1
  %carriedWord = zext i1 %carried to i32
  %outcome = select i1 %isBallot, i32 %ballot, i32 %carriedWord
  %all = insertvalue [3 x i32] %more, i32 %outcome, 2
  ret [3 x i32] %all
}
define ptx_kernel void @k(ptr %out, i32 %given) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %all = call [3 x i32] @both(i32 ${mode}, i32 %t)
  %own = getelementptr [3 x i32], ptr %out, i32 %t
  store [3 x i32] %all, ptr %own
  ret void
}`;

const ptx = (text: string, options = {}) => compile(text, nvptx({ cpu: "sm_90" }), options).assembly;

test.for(["idx all", "up any", "down uni", "bfly ballot"].map((names, mode) => [mode, ...names.split(" ")]))(
  "mode %i is %s and %s, whether or not it turns out to be a constant",
  async ([mode, shuffle, vote]) => {
    const args = [new Int32Array(3 * THREADS), mode];
    const shape = { block: THREADS };
    for (const [clamp, voters] of [
      [31, 0],
      [0, 7],
      [0x1807, 32],
    ]) {
      const [fixed, varying] = [`${mode}`, "%given"].map((text) => moduleOf(text, clamp, voters));
      expect(ptx(fixed).match(/(shfl|vote)\.sync\.\w+/g)).toEqual([`shfl.sync.${shuffle}`, `vote.sync.${vote}`]);
      const want = await runKernel(ptxSimulator(), ptx(fixed), args, shape);
      expect(await runKernel(ptxSimulator(), ptx(varying), args, shape)).toEqual(want);
      expect(await runKernel(ptxSimulator(), ptx(fixed, { optimize: false }), args, shape)).toEqual(want);
      expect(await runKernel(interpreter(), varying, args, shape)).toEqual(want);
      for (const text of [fixed, varying]) expect(await runOnAmdgpu("gfx942", text, args, shape)).toEqual(want);
    }
  },
);
