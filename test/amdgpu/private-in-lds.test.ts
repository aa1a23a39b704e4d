// Which allocas move to LDS.

import { expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { checkedAmdgpu } from "./checked.js";
import { runOnAmdgpu } from "./run.js";

/** Each thread keeps its number in an array of its own, at a place that only the launch tells. */
const kernel = (words: number, more = "", rest = "") => `${rest}
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %u, i32 %v) {
  %array = alloca [${words} x i32], addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %own = getelementptr [5 x [3 x i32]], ptr addrspace(1) %p, i32 %z, i32 %y, i32 %x
  %number = load i32, ptr addrspace(1) %own
  %to = getelementptr i32, ptr addrspace(5) %array, i32 %u
  %from = getelementptr i32, ptr addrspace(5) %array, i32 %v
  store i32 %number, ptr addrspace(5) %to
  call void @llvm.amdgcn.s.barrier()
  ${more}
  %kept = load i32, ptr addrspace(5) %from
  %twice = shl i32 %kept, 1
  store i32 %twice, ptr addrspace(1) %own
  ret void
}`;
const usesScratch = (cpu: string, text: string) =>
  /private_segment_fixed_size [1-9]/.test(compile(text, checkedAmdgpu({ cpu })).assembly);

test.each([
  ["gfx803", 6],
  ["gfx942", 8],
  ["gfx1100", 16],
])("on %s, up to %i words do, and each thread has its own", async (cpu, words) => {
  expect([words, words + 1].map((count) => usesScratch(cpu, kernel(count)))).toEqual([false, true]);
  const numbers = Int32Array.from({ length: 105 }, (_, i) => i);
  const [out] = await runOnAmdgpu(cpu, kernel(words), [numbers, words - 1, words - 1], { block: [3, 5, 7] });
  expect([...out]).toEqual(Array.from(out, (_, i) => 2 * i));
});

const STORE = "store volatile i32 0, ptr addrspace(3) @s";

test.each([
  ["its address escapes", "store ptr addrspace(5) %to, ptr addrspace(1) %p", ""],
  ["an access is volatile", "store volatile i32 0, ptr addrspace(5) %array", ""],
  ["the kernel has dynamic shared memory", STORE, "@s = external addrspace(3) global [0 x i32]"],
  ["the kernel's variables leave no room", STORE, "@s = addrspace(3) global [13000 x i32] undef"],
])("none does if %s", (_, more, rest) => {
  expect(usesScratch("gfx1100", kernel(4, more, rest))).toBe(true);
});
