// An atomic sum of floats that a wave adds at one address.

import { describe, expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { runOnAmdgpu } from "./run.js";

const THREADS = 100;

/** Each thread whose value is above 0 adds that, and keeps what it found. */
const kernel = (type: string, address = "%sum", guard = "fcmp ogt TYPE %v, 0.0") =>
  `define amdgpu_kernel void @k(ptr addrspace(1) %sum, ptr addrspace(1) %values) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %own = getelementptr TYPE, ptr addrspace(1) %values, i32 %thread
  %v = load TYPE, ptr addrspace(1) %own
  %adds = ${guard}
  br i1 %adds, label %add, label %done
add:
  %old = atomicrmw fadd ptr addrspace(1) ${address}, TYPE %v monotonic
  store TYPE %old, ptr addrspace(1) %own
  br label %done
done:
  ret void
}`.replaceAll("TYPE", type);

describe.each(["gfx803", "gfx942", "gfx1100", "gfx1200"])("on %s", (cpu) => {
  test.each([
    ["float", Float32Array, Math.fround],
    ["double", Float64Array, Number],
  ])("each %s is added to what the thread before it left", async (type, array, round) => {
    const values = array.from({ length: THREADS }, (_, i) => (i % 7 < 2 ? 0 : 1 / (i + 0.3)));
    const [[sum], found] = await runOnAmdgpu(cpu, kernel(type), [array.of(5), values.slice()], { block: THREADS });
    const turns = [...values.keys()].filter((i) => values[i] > 0).sort((a, b) => found[a] - found[b]);
    expect([...turns.map((i) => found[i]), sum]).toEqual([5, ...turns.map((i) => round(found[i] + values[i]))]);
  });
});

test.each([
  ["one address", kernel("double"), true],
  ["each thread's own", kernel("double", "%own"), false],
  ["one thread's", kernel("double", "%sum", "icmp eq i32 %thread, 0"), false],
  ["one block's", kernel("double", "%sum", "icmp eq i32 %block, 0"), true],
  ["an ordering", kernel("double").replace("monotonic", "acq_rel"), false],
  ["an instruction", kernel("float").replace("monotonic", "$&, !amdgpu.no.fine.grained.memory !{}"), false],
])("a sum with %s", (_, text, isJoined) => {
  expect(compile(text, amdgpu({ cpu: "gfx1100" })).assembly.includes("v_readlane")).toBe(isJoined);
});
