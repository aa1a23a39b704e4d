// Buffers, inline assembly and the intrinsics with effects.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator, interpreter } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";
import { HEAD } from "./callers.js";
import { checkedAmdgpu } from "./checked.js";
import { llvmEncodings, llvmObject } from "./llvm.js";
import { additions } from "./mir.js";

const CPUS = ["gfx803", "gfx942", "gfx1100", "gfx1200"];
const LAYOUT = HEAD.replace("-i64", "-p8:128:128-i64");

/** The body makes %r of %t and the buffer at %p. */
const kernelOf = (body: string) => `${LAYOUT}@lds = internal addrspace(3) global [6 x i32] undef
  @room = internal addrspace(3) global [128 x i32] undef
  define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %out) {
    %t = call i32 @llvm.amdgcn.workitem.id.x()
    ${body}
    %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
    store i32 %r, ptr addrspace(1) %to
    ret void
  }`;
const run = (device, code) =>
  runKernel(device, code, [Int32Array.from({ length: 256 }, (_, i) => 1000 + 7 * i), new Int32Array(32)], {
    block: 32,
  });
const simulate = (cpu: string, text: string) =>
  run(amdgpuSimulator({ cpu }), compileVerified(text, checkedAmdgpu({ cpu })).object());

/** From gfx1030 on, the flags choose the check: by bytes, or by records. */
const descriptor = (base: string, stride: number, records: number) =>
  `%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) ${base}, i16 ${stride}, i64 ${records}, i32 ${stride ? 0x11027000 : 0x31027000})`;
const call = (type: string, name: string, ...args: string[]) =>
  `call ${type} @llvm.amdgcn.${name}(${args.filter(Boolean)}, i32 0)`;
const raw = (type: string, name: string, data = "", offset = "%at") =>
  call(type, `raw.ptr.buffer.${name}`, data, "ptr addrspace(8) %b", `i32 ${offset}`, "i32 0");

const BUFFERS = {
  "a load that passes the end": `${descriptor("%p", 0, 200)} %at = mul i32 %t, 12
    %v = ${raw("<3 x i32>", "load")} %r = call i32 @llvm.vector.reduce.xor(<3 x i32> %v)`,
  "narrow accesses at far offsets": `${descriptor("%p", 0, 40)} %at = shl i32 %t, 1 %far = add nuw i32 %at, 5000
    %v = ${raw("i16", "load")} %none = ${raw("i8", "load", "", "%far")} ${raw("void", "store", "i8 %none")} %r = zext i16 %v to i32`,
  atomics: `${descriptor("%p", 0, 100)} %at = shl i32 %t, 2 ${raw("i32", "atomic.add", "i32 %t")}
    %old = ${raw("i32", "atomic.umin", "i32 1050")} %r = ${raw("i32", "atomic.cmpswap", "i32 %old, i32 1050")}`,
  records: `${descriptor("%p", 24, 20)} %v = ${call("i64", "struct.ptr.buffer.load", "ptr addrspace(8) %b, i32 %t, i32 8, i32 0")}
    ${call("void", "struct.ptr.buffer.store", "i64 %v, ptr addrspace(8) %b, i32 %t, i32 0, i32 0")} %r = trunc i64 %v to i32`,
  "descriptors that differ between lanes": `%third = urem i32 %t, 3 %own = getelementptr [64 x i32], ptr addrspace(1) %p, i32 %third
    ${descriptor("%own", 0, 100)} %at = shl i32 %t, 2 %r = ${raw("i32", "load")} ${raw("void", "store", "i32 %t")}`,
};

describe.each(Object.entries(BUFFERS))("%s", (_, body) => {
  test.for(CPUS)("on %s, the interpreter and llc agree", async (cpu, context) => {
    const text = kernelOf(body);
    const expected = await run(interpreter({ cpu }), text);
    expect(expected[1].includes(0) && new Set(expected[1]).size > 4).toBe(true);
    expect(await simulate(cpu, text)).toEqual(expected);
    needs(context, "llc-22", "llvm-mc-22", "ld.lld-22");
    const assembly = runPeer("llc-22", [`-mcpu=${cpu}`], text.replace(/target datalayout.*/, ""));
    expect(await run(amdgpuSimulator({ cpu }), llvmObject(isaOf(cpu), assembly))).toEqual(expected);
  });
});

const RESULTS: Record<string, [string, (t: number) => number]> = {
  "an empty barrier": [
    `%r = call i32 asm sideeffect "", "=v,0"(i32 %t) call void asm sideeffect "", "~{memory}"()`,
    (t) => t,
  ],
  "a barrier written for a CPU": [`%r = call i32 asm "", "=r,0"(i32 %t)`, (t) => t],
  "barriers written for PTX": [
    `%a = uitofp i32 %t to float %b = call float asm "", "=f,0"(float %a) %c = fpext float %b to double
     %d = call double asm "", "=d,0"(double %c) %e = fptoui double %d to i64 %f = call i64 asm "", "=l,0"(i64 %e)
     %g = trunc i64 %f to i16 %h = call i16 asm "", "=h,0"(i16 %g) %r = zext i16 %h to i32`,
    (t) => t,
  ],
  "a label with a dot": [
    `%r = call i32 asm "a.b: v_mov_b32 $0, $1\\0Ac.d :\\0Ae.f:s_nop 0 /* see\\0Aisa.pdf\\0A*/", "=v,v"(i32 %t)`,
    (t) => t,
  ],
  "constants and scalars": [
    `%r = call i32 asm "v_mad_i32_i24 $0, $1, $2, $3", "=v,v,i,s"(i32 %t, i32 -3, i32 99)`,
    (t) => 99 - 3 * t,
  ],
  "a clobbered register": [
    `%r = call i32 asm "v_lshlrev_b32 v7, 4, $1\\0Av_or_b32 $0, v7, $1", "=v,v,~{v7}"(i32 %t)`,
    (t) => (t << 4) | t,
  ],
  "moves of accumulation registers": [
    `%a = call i32 asm "v_accvgpr_write_b32 $0, $1", "=a,v"(i32 %t) %r = call i32 asm "v_accvgpr_read_b32 $0, $1", "=v,a"(i32 %a)`,
    (t) => t,
  ],
  "a vector written to a lane": [
    `%own = insertelement <3 x i32> zeroinitializer, i32 %t, i32 2
     %v = call <3 x i32> @llvm.amdgcn.writelane(<3 x i32> <i32 1, i32 20, i32 300>, i32 5, <3 x i32> %own)
     %r = call i32 @llvm.vector.reduce.add(<3 x i32> %v)`,
    (t) => (t === 5 ? 321 : t),
  ],
  "a truth from a neighbour": [
    `%odd = trunc i32 %t to i1 %v = call i1 @llvm.amdgcn.update.dpp(i1 0, i1 %odd, i32 177, i32 15, i32 15, i1 0) %r = zext i1 %v to i32`,
    (t) => ~t & 1,
  ],
  "a loop with labels": [
    `%v = call {i32, i32} asm "1: v_lshlrev_b32 $0, 1, $0\\0As_sub_u32 $1, $1, 1\\0As_cbranch_scc0 1b", "=v,=s,0,1,~{scc}"(i32 %t, i32 2)
     %r = extractvalue {i32, i32} %v, 0`,
    (t) => 8 * t,
  ],
  "a load that it doesn't wait for": [
    `%at = getelementptr i32, ptr addrspace(1) %p, i32 %t %v = call i32 asm sideeffect "flat_load_dword $0, $1", "=v,v"(ptr addrspace(1) %at)
     %r = add i32 %v, 1`,
    (t) => 1001 + 7 * t,
  ],
  "which memory a pointer is in": [
    `%odd = trunc i32 %t to i1 %global = addrspacecast ptr addrspace(1) %p to ptr
     %either = select i1 %odd, ptr addrspacecast (ptr addrspace(3) @lds to ptr), ptr %global
     %shared = call i1 @llvm.amdgcn.is.shared(ptr %either) %private = call i1 @llvm.amdgcn.is.private(ptr %either)
     %size = call i32 @llvm.amdgcn.groupstaticsize() %other = zext i1 %private to i32 %r = select i1 %shared, i32 %size, i32 %other`,
    (t) => 24 * (t & 1),
  ],
  "loads into LDS": [
    `${descriptor("%p", 0, 100)} %at = shl i32 %t, 2 %own = getelementptr i32, ptr addrspace(1) %p, i32 %t
     call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %b, ptr addrspace(3) @room, i32 4, i32 %at, i32 0, i32 8, i32 0)
     call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) @room, i32 1, i32 256, i32 0)
     call void @llvm.amdgcn.s.barrier()
     %row = getelementptr i32, ptr addrspace(3) @room, i32 %t %word.at = getelementptr i32, ptr addrspace(3) %row, i32 2
     %byte.at = getelementptr i32, ptr addrspace(3) %row, i32 64
     %word = load i32, ptr addrspace(3) %word.at %byte = load i32, ptr addrspace(3) %byte.at %r = add i32 %word, %byte`,
    (t) => (t < 23 ? 1014 + 7 * t : 0) + ((1448 + 7 * t) & 255),
  ],
  "clocks go on": [
    `%a = call i64 @llvm.readcyclecounter() %b = call i64 @llvm.readsteadycounter() call void @llvm.amdgcn.s.sleep(i32 200)
     %loaded = load volatile i32, ptr addrspace(1) %p %c = call i64 @llvm.readcyclecounter() %d = call i64 @llvm.readsteadycounter()
     %x = icmp uge i64 %c, %a %y = icmp uge i64 %d, %b %both = and i1 %x, %y %r = zext i1 %both to i32`,
    () => 1,
  ],
};

test.each(Object.keys(RESULTS))("%s", async (name) => {
  const [body, expected] = RESULTS[name];
  for (const cpu of CPUS)
    expect([...(await simulate(cpu, kernelOf(body)))[1]]).toEqual(Array.from({ length: 32 }, (_, t) => expected(t)));
});

test.each(["a vector written to a lane", "a truth from a neighbour"])("the interpreter agrees on %s", async (name) => {
  const text = kernelOf(RESULTS[name][0]);
  expect(await run(interpreter(), text)).toEqual(await simulate("gfx1100", text));
});

test("the interpreter passes values through an empty barrier", async () => {
  const text = kernelOf(`%u = mul i32 %t, 3 call void asm sideeffect "", "~{memory}"()
    %both = call {i32, i32} asm "", "=v,=v,1,0"(i32 %t, i32 %u) %first = extractvalue {i32, i32} %both, 0
    %r = call i32 asm sideeffect "", "=v,v,0"(i32 %t, i32 %first)`);
  expect([...(await run(interpreter(), text))[1]]).toEqual(Array.from({ length: 32 }, (_, t) => 3 * t));
});

test.each([
  [`asm "v_mov_b32 $0, v9", "=v"()`, "names v9, which is neither an operand nor clobbered"],
  [`asm "v_mov_b32 $0, $1", "=v,i"(i32 %t)`, "needs a constant for the constraint 'i'"],
  [`asm "v_nothing $0", "=v"()`, "in the inline assembly 'v_nothing v"],
  [`asm "mov.u32 $0, %laneid;", "=r"()`, "is PTX"],
  [`asm "{ .reg .b32 x; mov.b32 $0, $1; }", "=r,f"(float 1.0)`, "is PTX"],
  [`asm ".reg .b32 t; mov.b32 $0, t;", "=r"()`, "is PTX"],
  [`asm "membar.gl;", "=r"()`, "is PTX"],
  [`asm "s_mov_b32 $0, $1", "=r,r"(i32 %t)`, "may differ between lanes under 'r'"],
  [`asm "s_branch far", "=v"()`, "only to its own labels"],
  [`asm "", "=v,{m0}"(i64 0)`, "can't hold a i64 in '{m0}'"],
  ["@llvm.amdgcn.sudot4(i1 0, i32 %t, i1 0, i32 %t, i32 0, i1 0)", "and the cpu is gfx942"],
])("%s is refused", (callee, message) => {
  expect(() => compile(kernelOf(`%r = call i32 ${callee}`), amdgpu({ cpu: "gfx942" })).object()).toThrow(message);
});

test("inline assembly with more operands than the kernel has registers is refused", () => {
  const inputs = Array.from({ length: 70 }, (_, i) => `%x${i}`);
  const body = `${inputs.map((input, i) => `${input} = add i32 %t, ${i}`).join("\n")}
    %r = call i32 asm "", "=v${",v".repeat(inputs.length)}"(${inputs.map((input) => `i32 ${input}`)})`;
  expect(() => compile(kernelOf(body), amdgpu({ cpu: "gfx900" }))).toThrow(
    "error: @k has an instruction whose operands don't fit in its 64 registers",
  );
});

/** Each result is used at once, in each way that it may be. */
const CHAINS = {
  gfx942: [
    ...["16x16x4f32 4", "32x32x2f32 16", "4x4x1f32 4"].map((shape) => {
      const [name, count] = shape.split(" ");
      const type = `<${count} x float>`;
      const product = (factor: string, sum: string) =>
        call(type, `mfma.f32.${name}`, `float ${factor}, float %f, ${type} ${sum}, i32 0, i32 0`);
      return `%f = uitofp i32 %t to float %a = ${product("%f", "zeroinitializer")} %b = ${product("%f", "%a")}
        %g = extractelement ${type} %b, i32 1 %c = ${product("%g", "%a")} store ${type} %c, ptr addrspace(1) %p %r = fptoui float %g to i32`;
    }),
    `%a = call i32 @llvm.amdgcn.sdot4(i32 %t, i32 %t, i32 0, i1 0) %b = call i32 @llvm.amdgcn.sdot4(i32 %t, i32 %t, i32 %a, i1 0)
     %c = call i32 @llvm.amdgcn.sdot4(i32 %b, i32 %t, i32 0, i1 0) %r = call i32 @llvm.amdgcn.udot8(i32 %t, i32 %t, i32 %c, i1 0)`,
    `%a = call i32 @llvm.amdgcn.mov.dpp(i32 %t, i32 1, i32 15, i32 15, i1 1) %r = call i32 @llvm.amdgcn.readlane(i32 %a, i32 3)
     call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %r) call void @llvm.amdgcn.ds.gws.sema.v(i32 %r)`,
  ],
  gfx950: [
    ...["f32.16x16x32.f16 4 8 half", "f32.32x32x16.bf16 16 8 bfloat", "f64.16x16x4f64 4 0 double"].map((shape) => {
      const [name, count, length, lane] = shape.split(" ");
      const [sum, factor] = [
        `<${count} x ${lane === "double" ? lane : "float"}>`,
        +length ? `<${length} x ${lane}>` : lane,
      ];
      const product = (addend: string) =>
        call(sum, `mfma.${name}`, `${factor} %f, ${factor} %f, ${sum} ${addend}, i32 0, i32 0`);
      return `%f = load ${factor}, ptr addrspace(1) %p %a = ${product("zeroinitializer")} %g = fadd ${sum} %a, %a
        %b = ${product("%g")} store ${sum} %b, ptr addrspace(1) %p %r = add i32 %t, 1`;
    }),
    `%u = mul i32 %t, %t %s = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %t, i32 %u, i1 0, i1 0) %r = extractvalue { i32, i32 } %s, 1`,
  ],
  gfx1200: [
    `%v = load <8 x half>, ptr addrspace(1) %p
     %a = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<8 x half> %v, <8 x half> %v, <8 x half> %v, i1 0)
     %b = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<8 x half> %a, <8 x half> %v, <8 x half> %v, i1 0)
     store <8 x half> %b, ptr addrspace(1) %p %r = add i32 %t, 1`,
  ],
  gfx1100: [
    `%v = load <16 x half>, ptr addrspace(1) %p
     %a = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> %v, <16 x half> %v, <16 x half> %v, i1 0)
     %b = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> %a, <16 x half> %v, <16 x half> %v, i1 0)
     store <16 x half> %b, ptr addrspace(1) %p %r = add i32 %t, 1`,
  ],
};

test.for(Object.keys(CHAINS))("on %s, LLVM's passes add no wait", (cpu, context) => {
  needs(context, "llc-22", "llvm-mc-22");
  const bodies = [...Object.values(BUFFERS), ...CHAINS[cpu]];
  const assemblies = bodies.map((body) => compile(kernelOf(body), checkedAmdgpu({ cpu })).assembly);
  expect(additions(cpu, assemblies)).toEqual([]);
});

test.for(["gfx900", "gfx942", "gfx1030", "gfx1100"])(
  "on %s, a typed access has the fields of llc's",
  (cpu, context) => {
    needs(context, "llc-22", "llvm-mc-22");
    const text = kernelOf(`${descriptor("%p", 16, 4)}
    %v = call <2 x i32> @llvm.amdgcn.struct.ptr.tbuffer.load(ptr addrspace(8) %b, i32 %t, i32 12, i32 0, i32 22, i32 3)
    call void @llvm.amdgcn.raw.ptr.tbuffer.store(<2 x i32> %v, ptr addrspace(8) %b, i32 %t, i32 0, i32 61, i32 0) %r = add i32 %t, 1`);
    // The first word has no registers.
    const fieldsIn = (assembly: string) =>
      llvmEncodings(isaOf(cpu), assembly.match(/tbuffer_.*/g)).map((hex) => hex.slice(0, 8));
    const theirs = runPeer("llc-22", [`-mcpu=${cpu}`], text.replace(/target datalayout.*/, ""));
    expect(fieldsIn(compile(text, amdgpu({ cpu })).assembly)).toEqual(fieldsIn(theirs));
  },
);
