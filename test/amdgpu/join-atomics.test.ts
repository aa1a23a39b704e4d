// Atomics that a wave makes at one address.

import { describe, expect, test } from "vitest";
import { interpreter } from "../../run/interpreter/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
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

/** Some threads of each wave, never its first, change a word in LDS or global memory, and keep what they found. */
const counting = (operation: string, type: string, value: string, space: number, marks = "") =>
  `@word = addrspace(3) global TYPE undef
define amdgpu_kernel void @k(ptr addrspace(1) %total, ptr addrspace(1) %values, TYPE %alike) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr TYPE, ptr addrspace(1) %values, i32 %thread
  %v = load TYPE, ptr addrspace(1) %own
  %start = load atomic TYPE, ptr addrspace(1) %total monotonic, align ${type === "i32" ? 4 : 8}
  store TYPE %start, ptr addrspace(3) @word
  call void @llvm.amdgcn.s.barrier()
  %bits = and i32 %thread, 5
  %takesPart = icmp ne i32 %bits, 0
  br i1 %takesPart, label %change, label %done
change:
  %old = atomicrmw ${operation} ptr addrspace(${space}) ${space === 3 ? "@word" : "%total"}, TYPE ${value} monotonic${marks}
  store TYPE %old, ptr addrspace(1) %own
  br label %done
done:
  call void @llvm.amdgcn.s.barrier()
  ${space === 3 ? "%end = load TYPE, ptr addrspace(3) @word  store TYPE %end, ptr addrspace(1) %total" : ""}
  ret void
}`.replaceAll("TYPE", type);

const NEAR = ", !amdgpu.no.fine.grained.memory !{}";

describe.each(["gfx803", "gfx942", "gfx1100", "gfx1200"])("integers on %s", (cpu) => {
  test.each(["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "usub_sat"])(
    "%s gives each lane what it would find in its turn",
    async (operation) => {
      for (const type of ["i32", "i64"]) {
        const of = (list) =>
          type === "i32" ? Int32Array.from(list) : BigInt64Array.from(list, (n) => BigInt(n) * 77777777n);
        const args = () => [
          of([1234]),
          of(Array.from({ length: 32 }, (_, i) => ((i * 7919) % 2003) - 700)),
          of([-1500])[0],
        ];
        for (const [value, space, marks] of [
          ["1", 1, NEAR],
          ["%alike", 1, ""],
          ["2000", 3, ""],
          ["%v", 1, ""],
        ] as const) {
          const text = counting(operation, type, value, space, marks);
          // Within one wave, both take the lanes in order.
          const expected = await runKernel(interpreter(), text, args(), { block: 32 });
          expect(await runOnAmdgpu(cpu, text, args(), { block: 32 }), `${type} ${value}`).toEqual(expected);
        }
      }
    },
  );

  test("a counter gives the lanes of several waves each a place of its own", async () => {
    const args = [Int32Array.of(0), new Int32Array(THREADS).fill(-1), 3];
    const [[total], found] = await runOnAmdgpu(cpu, counting("add", "i32", "%alike", 1), args, { block: THREADS });
    const places = [...found].filter((place) => place >= 0).sort((a, b) => a - b);
    expect([...places, total]).toEqual(Array.from({ length: 75 }, (_, turn) => 3 * turn));
  });
});

test.each([
  ["one value", counting("add", "i32", "1", 1), true],
  ["one value in LDS", counting("umax", "i64", "%alike", 3), true],
  ["each lane's value and a loop", counting("max", "i32", "%v", 1), true],
  ["each lane's value and an instruction", counting("max", "i32", "%v", 1, NEAR), false],
  ["each lane's value to subtract", counting("sub", "i32", "%v", 1), false],
  ["volatile", counting("volatile add", "i32", "1", 1), false],
])("an integer atomic with %s", (_, text, isJoined) => {
  expect(compile(text, amdgpu({ cpu: "gfx1100" })).assembly.includes("v_mbcnt")).toBe(isJoined);
});

test.each([
  [1, /global_atomic_add_u32 [^\n]*\]\n/],
  [3, /ds_add_u32/],
])("a count that nothing reads, in space %i, isn't waited for", async (space, instruction) => {
  const text = counting("add", "i32", "1", space).replace(/store i32 %old.*/, "");
  expect(compile(text, amdgpu({ cpu: "gfx1100" })).assembly).toMatch(instruction);
  const [[total]] = await runOnAmdgpu("gfx1100", text, [Int32Array.of(5), new Int32Array(THREADS), 0], {
    block: THREADS,
  });
  expect(total).toBe(5 + 74);
});
