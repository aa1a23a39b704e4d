// Arrays in registers that a uniform value indexes, and accesses that are far from their base.

import { describe, expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { checkedAmdgpu } from "./checked.js";
import { repeated, runOnAmdgpu } from "./run.js";

const INDEXED = /v_movrel|s_set_gpr_idx_on/;
const THREADS = 3;

/** The loop's %i goes from 0 to %turns - 1. */
const looping = (before: string, body: string, after = "") => `
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %turns) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [64 x i32], ptr addrspace(1) %p, i32 %t
  ${before}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  ${body}
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %turns
  br i1 %more, label %loop, label %done
done:
  ${after}
  ret void
}`;

async function check(cpu: string, text: string, turns: number, model: (own: Int32Array) => void) {
  expect(compile(text, checkedAmdgpu({ cpu })).assembly).toMatch(INDEXED);
  const words = Int32Array.from({ length: 64 * THREADS }, (_, i) => i * i + 7);
  const [out] = await runOnAmdgpu(cpu, text, [words.slice(), turns], { block: THREADS });
  for (let t = 0; t < THREADS; t++) model(words.subarray(64 * t));
  expect([...out]).toEqual([...words]);
}

describe.each(["gfx900", "gfx942", "gfx1030", "gfx1100"])("on %s", (cpu) => {
  test.each([8, 9, 11, 12, 13, 16])("a vector of %i words is read and written in place", async (count) => {
    const type = `<${count} x i32>`;
    const body = `%v = phi ${type} [ %first, %entry ], [ %w, %loop ]
      %from = sub i32 ${count - 1}, %i
      %x = extractelement ${type} %v, i32 %from
      %y = xor i32 %x, %i
      %w = insertelement ${type} %v, i32 %y, i32 %i`;
    const text = looping(
      `%first = load ${type}, ptr addrspace(1) %own, align 4`,
      body,
      `store ${type} %w, ptr addrspace(1) %own, align 4`,
    );
    await check(cpu, text, count, (own) => {
      for (let i = 0; i < count; i++) own[i] = own[count - 1 - i] ^ i;
    });
  });

  test("a move waits for the loads into its own words, and for no other access", async () => {
    const body = `%to = getelementptr [16 x i32], ptr addrspace(1) %own, i32 1, i32 %i
      %old = load i32, ptr addrspace(1) %to
      call void @llvm.amdgcn.s.sleep(i32 0)
      %x = extractelement <8 x i32> %first, i32 %i
      %sum = add i32 %x, %old
      store i32 %sum, ptr addrspace(1) %to`;
    const text = looping("%first = load <8 x i32>, ptr addrspace(1) %own, align 4", body);
    const { assembly } = compile(text, checkedAmdgpu({ cpu }));
    const order = assembly.match(new RegExp(`global_load|vmcnt\\(0\\)|${INDEXED.source}`, "g"));
    expect(order?.slice(-3)).toEqual(["global_load", expect.stringMatching(INDEXED), "vmcnt(0)"]);
    await check(cpu, text, 8, (own) => {
      for (let i = 0; i < 8; i++) own[16 + i] += own[i];
    });
  });

  const loads = repeated(
    10,
    (n) => `%p${n} = getelementptr i32, ptr addrspace(1) %own, i32 ${n}\n%a${n} = load i32, ptr addrspace(1) %p${n}`,
  );

  test("a user's own selects change nothing for an index past the end", async () => {
    const body = `${repeated(10, (n) => `%b${n} = phi i32 [ %a${n}, %entry ], [ %c${n}, %loop ]`)}
      %x = add i32 %b0, %i
      ${repeated(10, (n) => `%is${n} = icmp eq i32 %i, ${n}\n%c${n} = select i1 %is${n}, i32 %x, i32 %b${n}`)}`;
    const text = looping(
      loads,
      body,
      repeated(10, (n) => `store i32 %c${n}, ptr addrspace(1) %p${n}`),
    );
    await check(cpu, text, 40, (own) => {
      for (let i = 0; i < 10; i++) own[i] = own[0] + i;
    });
  });

  test("a user's own tree of selects gives the same for every index", async () => {
    const body = `${repeated(4, (n) => `%m${n} = and i32 %i, ${1 << n}\n%s${n} = icmp ne i32 %m${n}, 0`)}
      ${repeated(5, (n) => `%b${n} = select i1 %s0, i32 %a${2 * n + 1}, i32 %a${2 * n}`)}
      ${repeated(2, (n) => `%c${n} = select i1 %s1, i32 %b${2 * n + 1}, i32 %b${2 * n}`)}
      %d = select i1 %s2, i32 %c1, i32 %c0
      %x = select i1 %s3, i32 %b4, i32 %d
      %to = getelementptr [16 x i32], ptr addrspace(1) %own, i32 1, i32 %i
      store i32 %x, ptr addrspace(1) %to`;
    await check(cpu, looping(loads, body), 40, (own) => {
      for (let i = 0; i < 40; i++) own[16 + i] = own[i & 8 ? 8 + (i & 1) : i & 7];
    });
  });
});

test.each(["gfx942", "gfx1030", "gfx1100"])("on %s, far accesses share their sums", async (cpu) => {
  const offsets = Array.from({ length: 24 }, (_, i) => 256 * (i - 12) + (i < 12 ? -20000 : 20000));
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %middle) {
    %t = call i32 @llvm.amdgcn.workitem.id.x()
    %base = getelementptr i8, ptr addrspace(1) %p, i64 %middle
    %own = getelementptr i32, ptr addrspace(1) %base, i32 %t
    ${repeated(24, (i) => `%p${i} = getelementptr i8, ptr addrspace(1) %own, i64 ${offsets[i]}\nstore i32 ${i + 1}, ptr addrspace(1) %p${i}`)}
    ret void
  }`;
  const { assembly } = compile(text, checkedAmdgpu({ cpu }));
  expect(assembly.match(/v_add_co_u32|v_lshl_add_u64/g)?.length).toBeLessThanOrEqual(5);
  const [out] = await runOnAmdgpu(cpu, text, [new Int32Array(16384), 32768n], { block: 1 });
  expect(offsets.map((offset) => out[(32768 + offset) / 4])).toEqual(offsets.map((_, i) => i + 1));
});

test("the stores that fill memory share their data", async () => {
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 7, i64 64, i1 false)
    ret void
  }`;
  const { assembly } = compile(text, checkedAmdgpu({ cpu: "gfx1100" }));
  expect(new Set(assembly.match(/v\[\d+:\d+\]/g)).size).toBe(1);
  const [out] = await runOnAmdgpu("gfx1100", text, [new Uint8Array(65)], { block: 1 });
  expect([...out]).toEqual([...Array(64).fill(7), 0]);
});

test.each(["gfx803", "gfx942", "gfx1100"])(
  "on %s, pairs far into LDS share a sum while they can reach",
  async (cpu) => {
    const places = [300, 317, 334, 351, 530, 560, 900, 901 + 254];
    const text = `@tile = internal addrspace(3) global [1200 x i32] undef
  define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    %t = call i32 @llvm.amdgcn.workitem.id.x()
    %row = getelementptr i32, ptr addrspace(3) @tile, i32 %t
    ${repeated(places.length, (i) => `%at${i} = getelementptr i32, ptr addrspace(3) %row, i32 ${places[i]}\n%v${i} = add i32 %t, ${i}\nstore i32 %v${i}, ptr addrspace(3) %at${i}`)}
    call void @llvm.amdgcn.s.barrier()
    ${repeated(places.length, (i) => `%x${i} = load i32, ptr addrspace(3) %at${i}`)}
    ${repeated(places.length, (i) => `%to${i} = getelementptr [8 x i32], ptr addrspace(1) %p, i32 %t, i32 ${i}\nstore i32 %x${i}, ptr addrspace(1) %to${i}`)}
    ret void
  }`;
    const [got] = await runOnAmdgpu(cpu, text, [new Int32Array(8 * THREADS)], { block: THREADS });
    expect([...got]).toEqual(Array.from(got, (_, n) => (n >> 3) + (n & 7)));
    expect(compile(text, checkedAmdgpu({ cpu })).assembly.match(/offset0:34 offset1:51/g)).toHaveLength(2);
  },
);
