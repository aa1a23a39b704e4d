// NVVM's intrinsics give the same in the interpreter as their compiled PTX does in the simulator.

import { describe, expect, test } from "vitest";
import { ENCODINGS } from "../../run/float/encodings.js";
import { interpreter, ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { everyCall, moduleOf } from "../nvptx/family-calls.js";
import { runKernel } from "./run-kernel.js";

const DEVICES = {
  interpreter: (text, args, shape) => runKernel(interpreter(), text, args, shape),
  simulator: (text, args, shape, cpu = "sm_90") =>
    runKernel(ptxSimulator(), compile(text, nvptx({ cpu })).assembly, args, shape),
};

describe("those of registers alone", () => {
  const RUN = /^llvm\.nvvm\.(w?mma|f2|ff|f16x2|e\dm\d|prmt|fns|fsh|bmsk|[sz]ext|sad|flo|idp2a|add|fma|neg|fmin|fmax)/;
  const NOT_RUN = /\.(sp|kind|scale|rs|load|store|ue8m0x2)\b|wmma.*f(16|32)\.satfinite/;
  const calls = everyCall().filter(({ name }) => RUN.test(name) && !NOT_RUN.test(name));
  const SLOTS = 48;
  const CORNERS = [0, 1, 2, 3, 7, 31, 32, 33, -1, -2, 0x80000000, 0x7f800000, 0x7fc07e00, 0x3f803c00, 0xbf008001];

  /** A product's inputs have small exponents, so that its sums are numbers. */
  function inputs(isProduct: boolean): Uint32Array {
    let state = 1;
    const next = () => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return state ^ (state >>> 15);
    };
    return Uint32Array.from({ length: 32 * SLOTS * 2 }, () => {
      if (isProduct) return next() & 0xbfbfbfbf;
      return next() & 1 ? CORNERS[(next() >>> 0) % CORNERS.length] : next();
    });
  }

  /** The two give different NaNs. */
  function withPlainNaNs(words, [type]: readonly string[]) {
    const encoding = ENCODINGS[type.replace("v2", "")];
    const plain = (bits: number) => (Number.isNaN(encoding.decode(bits)) ? "NaN" : bits);
    if (!encoding) return [...words];
    return [...(encoding.bits === 16 ? new Uint16Array(words.buffer) : words)].map(plain);
  }

  test("are many", () => expect(calls.length).toBeGreaterThan(300));

  test.for(calls)("$title", async (call) => {
    // Each lane has slots of its own.
    const text = moduleOf([call]).replace(
      "%p) {",
      `%all) {
      %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %p = getelementptr [${SLOTS} x i64], ptr addrspace(1) %all, i32 %lane`,
    );
    const given = inputs(call.name.includes("mma"));
    const [[meant], [got]] = await Promise.all(
      Object.values(DEVICES).map((run) => run(text, [given], { block: 32 }, call.cpus[0])),
    );
    expect(Buffer.from(meant.buffer).equals(Buffer.from(given.buffer))).toBe(false);
    const [left, right] = [got, meant].map((words) => withPlainNaNs(words, call.form.results));
    expect(left.flatMap((word, at) => (word === right[at] ? [] : [{ at, got: word, meant: right[at] }]))).toEqual([]);
  });
});

const kernel = (body: string) => `@tile = addrspace(3) global [128 x i32] undef, align 16
@bar = addrspace(3) global i64 undef, align 8
define ptx_kernel void @k(ptr addrspace(1) %data) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %t
  %row = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %t
  %first = icmp eq i32 %t, 0
  br i1 %first, label %init, label %start
init:
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) @bar, i32 32)
  call void @llvm.nvvm.fence.proxy.async()
  br label %start
start:
  call void @llvm.nvvm.barrier0()
${body}
  ret void
}`;

const COPY = "call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %row, ptr addrspace(1) %own)";
const REVERSE = `%u = xor i32 %t, 31
  %other = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %u
  %read = load <4 x i32>, ptr addrspace(3) %other
  store <4 x i32> %read, ptr addrspace(1) %own`;
const spin = (test: string) =>
  `br label %wait\nwait:\n %over = call i1 ${test}\n br i1 %over, label %done, label %wait\ndone:`;
const QUAD = "{i32, i32, i32, i32}";
const reversed = (i: number) => i ^ (31 * 4);

const KERNELS: Record<string, [body: string, expected: (index: number) => number]> = {
  "a copy of part of the source, in a group": [
    `call void @llvm.nvvm.cp.async.ca.shared.global.16.s(ptr addrspace(3) %row, ptr addrspace(1) %own, i32 8)
    call void @llvm.nvvm.cp.async.commit.group()
    call void @llvm.nvvm.cp.async.commit.group()
    call void @llvm.nvvm.cp.async.wait.group(i32 1)
    call void @llvm.nvvm.barrier0()
    ${REVERSE}`,
    (i) => (i & 2 ? 0 : reversed(i)),
  ],
  "copies that an mbarrier tracks": [
    `${COPY}
    %flat = addrspacecast ptr addrspace(3) @bar to ptr
    call void @llvm.nvvm.cp.async.mbarrier.arrive(ptr %flat)
    %state = call i64 @llvm.nvvm.mbarrier.arrive(ptr %flat)
    ${spin("@llvm.nvvm.mbarrier.test.wait(ptr %flat, i64 %state)")}
    ${REVERSE}`,
    reversed,
  ],
  "bulk copies in and out": [
    `%wide = addrspacecast ptr addrspace(3) %row to ptr addrspace(7)
    %state = call i64 @llvm.nvvm.mbarrier.arrive.expect.tx.scope.cta.space.cta(ptr addrspace(3) @bar, i32 16)
    call void @llvm.nvvm.cp.async.bulk.global.to.shared.cluster(ptr addrspace(7) %wide, ptr addrspace(3) @bar, ptr addrspace(1) %own, i32 16, i16 0, i64 0, i1 false, i1 false)
    ${spin("@llvm.nvvm.mbarrier.try.wait.parity.scope.cta.space.cta(ptr addrspace(3) @bar, i32 0)")}
    %u = xor i32 %t, 31
    %other = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %u
    call void @llvm.nvvm.cp.async.bulk.shared.cta.to.global(ptr addrspace(1) %own, ptr addrspace(3) %other, i32 16, i64 0, i1 false)
    call void @llvm.nvvm.cp.async.bulk.commit.group()
    call void @llvm.nvvm.cp.async.bulk.wait.group.read(i32 0)`,
    reversed,
  ],
  "matrices loaded, and stored in another order": [
    `${COPY}
    call void @llvm.nvvm.cp.async.wait.all()
    %m = call ${QUAD} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.trans.b16.p3(ptr addrspace(3) %row)
    ${[0, 1, 2, 3].map((i) => `%m${i} = extractvalue ${QUAD} %m, ${i}`).join("\n")}
    call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x4.trans.b16.p3(ptr addrspace(3) %row, i32 %m3, i32 %m2, i32 %m1, i32 %m0)
    ${REVERSE}`,
    (i) => reversed(i) ^ 96,
  ],
  "an election, and a match": [
    `%e = call {i32, i1} @llvm.nvvm.elect.sync(i32 -1)
    %same = call {i32, i1} @llvm.nvvm.match.all.sync.i32p(i32 -1, i32 7)
    %differ = call {i32, i1} @llvm.nvvm.match.all.sync.i32p(i32 -1, i32 %t)
    %leads = extractvalue {i32, i1} %e, 1
    %all = extractvalue {i32, i1} %same, 0
    %none = extractvalue {i32, i1} %differ, 0
    %word = select i1 %leads, i32 %all, i32 %none
    store i32 %word, ptr addrspace(1) %own`,
    (i) => (i === 0 ? -1 : i % 4 ? i : 0),
  ],
};

describe.each(Object.entries(DEVICES))("in the %s", (_, run) => {
  const data = Int32Array.from({ length: 128 }, (_, i) => i);

  test.for(Object.entries(KERNELS))("%s", async ([, [body, expected]]) => {
    expect(await run(kernel(body), [data], { block: 32 })).toEqual([data.map(expected)]);
  });

  test("a block knows its place in its cluster", async () => {
    const names = ["clusterid.x", "nclusterid.x", "cluster.ctaid.y", "cluster.ctarank", "cluster.nctarank"];
    const text = `define ptx_kernel void @k(ptr %out) "nvvm.cluster_dim"="2,3" {
      %x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
      %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
      call void @llvm.nvvm.prefetch.L2(ptr %out)
      ${names
        .map(
          (name, i) => `%v${i} = call i32 @llvm.nvvm.read.ptx.sreg.${name}()
      %p${i} = getelementptr [4 x [5 x i32]], ptr %out, i32 %y, i32 %x, i32 ${i}
      store i32 %v${i}, ptr %p${i}`,
        )
        .join("\n")}
      ret void
    }`;
    const [places] = await run(text, [new Int32Array(60)], { grid: [4, 3] });
    expect([...places.slice(-10, -5)]).toEqual([1, 2, 2, 4, 6]);
  });

  test("a read before the wait is a located error", async () => {
    const error = await run(kernel(`${COPY}\ncall void @llvm.nvvm.barrier0()\n${REVERSE}`), [data], {
      block: 32,
    }).catch((thrown) => thrown);
    expect(error.diagnostics[0].message).toMatch(
      /read of the destination of the asynchronous copy .* on line \d+, before the wait/,
    );
    expect(error.diagnostics[0].location.lineText).toMatch(/load <4|ld\.shared/);
  });
});
