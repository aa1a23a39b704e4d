// What OpenMP's runtime, Zig, Fortran and unoptimised C++ write, and clang's kernels seldom do.

import { describe, expect, test } from "vitest";
import { interpreter, ptxSimulator } from "../run/index.js";
import { compile } from "../src/index.js";
import { parseModule, printModule } from "../src/ir.js";
import { amdgpu } from "../targets/amdgpu/index.js";
import { nvptx } from "../targets/nvptx/index.js";
import { runOnAmdgpu } from "./amdgpu/run.js";
import { runKernel } from "./interpreter/run-kernel.js";

const ptx = (text: string, cpu = "sm_90") => compile(text, nvptx({ cpu })).assembly;
const amd = (text: string, cpu = "gfx1100") => compile(text, amdgpu({ cpu })).assembly;
const count = (text: string, pattern: RegExp) => text.split(pattern).length - 1;
const times = (n: number, line: (index: number) => string) =>
  Array.from({ length: n }, (_, index) => line(index)).join("\n");
const kernel = (body: string) => `define ptx_kernel void @k(ptr %p, i32 %n) {\nentry:\n${body}\nret void\n}`;

const RUNNERS = {
  interpreter: (text, args, shape) => runKernel(interpreter(), printModule(parseModule(text)), args, shape),
  sm_90: (text, args, shape) => runKernel(ptxSimulator(), ptx(text), args, shape),
  gfx900: (text, args, shape) => runOnAmdgpu("gfx900", text, args, shape),
  "gfx1100, not simplified": (text, args, shape) => runOnAmdgpu("gfx1100", text, args, shape, { optimize: false }),
};

const MISTYPED = `define internal void @body(ptr %p, i16 zeroext %level, i64 %v) noinline {
  %wide = zext i16 %level to i64
  %sum = add i64 %wide, %v
  store i64 %sum, ptr %p
  ret void
}
${kernel(`%one = icmp eq i32 %n, 1
  br i1 %one, label %few, label %all
few:
  call void @body(ptr %p, float 1.0)
  ret void
all:
  call void @body(ptr %p, i32 %n, ptr inttoptr (i64 70 to ptr))`)}`;

const LDS_TABLE = `target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.j.lds = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 0, i32 1}
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 16, i32 17}
@llvm.amdgcn.lds.offset.table = internal addrspace(4) constant [2 x i32] [
  i32 ptrtoint (ptr addrspace(3) @llvm.amdgcn.kernel.j.lds to i32), i32 ptrtoint (ptr addrspace(3) @llvm.amdgcn.kernel.k.lds to i32)]
define internal void @set(i32 %v) noinline {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %row = getelementptr i32, ptr addrspace(4) @llvm.amdgcn.lds.offset.table, i32 %id
  %offset = load i32, ptr addrspace(4) %row
  %at = inttoptr i32 %offset to ptr addrspace(3)
  store i32 %v, ptr addrspace(3) %at
  ret void
}
define amdgpu_kernel void @k(ptr %p, i32 %n) "amdgpu-lds-size"="20" !llvm.amdgcn.lds.kernel.id !{i32 1} {
  store i32 0, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  call void @set(i32 %n)
  %v = load i32, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  store i32 %v, ptr %p
  ret void
}`;

const LESSER = kernel(`%a = alloca i32
  %b = alloca i32
  %x = load i32, ptr %p
  store i32 %x, ptr %a
  store i32 %n, ptr %b
  %less = icmp slt i32 %x, %n
  %chosen = select i1 %less, ptr %a, ptr %b
  %v = load i32, ptr %chosen
  store i32 %v, ptr %p`);

/** Each turn counts itself, and then traps if the count is any of 100 to 299. */
const CHECKED = kernel(`br label %b0
${times(
  200,
  (i) => `b${i}:
  %v${i} = load volatile i32, ptr %p
  %c${i} = icmp eq i32 %v${i}, ${100 + i}
  br i1 %c${i}, label %f${i}, label %b${i + 1}
f${i}:
  call void @llvm.trap()
  unreachable`,
)}
b200:
  %next = add i32 %v0, 1
  store volatile i32 %next, ptr %p
  %more = icmp slt i32 %next, %n
  br i1 %more, label %b0, label %done
done:`);

/** Adds 1 to four bytes from an odd address, by an index that starts at %n. */
const BYTES = kernel(`%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %low = sext i32 %n to i64
${times(
  4,
  (i) => `%i${i} = add nuw nsw i32 %t, ${i + 6}
  %z${i} = zext nneg i32 %i${i} to i64
  %d${i} = sub nsw i64 %z${i}, %low
  %q${i} = getelementptr i8, ptr %p, i64 %d${i}
  %v${i} = load i8, ptr %q${i}
  %w${i} = add i8 %v${i}, 1
  store i8 %w${i}, ptr %q${i}`,
)}`);

describe.each(Object.entries(RUNNERS))("%s", (name, run) => {
  test("a call may have other types than its callee", async () => {
    expect(await run(MISTYPED, [new BigInt64Array(1), 7])).toEqual([BigInt64Array.of(77n)]);
  });

  test.skipIf(name === "sm_90")("a function finds its LDS by its kernel's number", async () => {
    expect(await run(LDS_TABLE, [new Int32Array(1), 7])).toEqual([Int32Array.of(7)]);
  });

  test.skipIf(name === "sm_90")(
    "LLVM's name for a kernel's dynamic LDS is the same memory as the source's",
    async () => {
      const text = `@dynamic = external addrspace(3) global [0 x i32]\n${LDS_TABLE}`
        .replace(
          "internal addrspace(3) global i32 poison, !absolute_symbol !{i32 16",
          "external addrspace(3) global [0 x i32], !absolute_symbol !{i32 16",
        )
        .replace("load i32, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds", "load i32, ptr addrspace(3) @dynamic")
        .replaceAll("kernel.k.lds", "k.dynlds")
        .replace('"20"', '"16"');
      expect(await run(text, [new Int32Array(1), 7], { sharedBytes: 16 })).toEqual([Int32Array.of(7)]);
    },
  );

  test.each([
    ["smul.fix", -24, 40, 4, -60],
    ["smul.fix", -1, 1, 7, -1],
    ["umul.fix", 200, 128, 8, 100],
    ["smul.fix.sat", 100, 2, 0, 127],
    ["smul.fix.sat", -100, 2, 0, -128],
    ["smul.fix.sat", -64, 2, 0, -128],
    ["smul.fix.sat", -128, -128, 7, 127],
    ["umul.fix.sat", 16, 16, 0, -1],
    ["umul.fix.sat", 16, 16, 2, 64],
    ["umul.fix.sat", 255, 255, 8, -2],
  ])("%s of %i and %i, with %i bits of fraction, is %i", async (name, a, b, scale, wanted) => {
    const text = kernel(`%a = load <2 x i8>, ptr %p
      %b = shufflevector <2 x i8> %a, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
      %r = call <2 x i8> @llvm.${name}.v2i8(<2 x i8> %a, <2 x i8> %b, i32 ${scale})
      store <2 x i8> %r, ptr %p`);
    expect(await run(text, [Int8Array.of(a, b), 0])).toEqual([Int8Array.of(wanted, wanted)]);
  });

  test("a return address is unknown, and empty assembly takes any operand", async () => {
    const text = kernel(`%r = call ptr @llvm.returnaddress(i32 0)
      call void asm sideeffect "", "m,r,~{memory}"(ptr %p, ptr %r)
      call void asm "", "=*m,*m"(ptr elementtype(i64) %p, ptr elementtype(i64) %p)
      store ptr %r, ptr %p`);
    expect(await run(text, [BigInt64Array.of(5n), 0])).toEqual([BigInt64Array.of(0n)]);
  });

  test.for([
    ['call void asm "", "=*r|m,0,~{memory}"(ptr elementtype(i32) %p, i32 %n)', [7, 2]],
    ['call void asm "", "=*r|m,0,~{memory}"(i32* %p, i32 %n)', [7, 2]],
    ['%r = call i32 asm "", "=*rm,=r,0,1"(ptr elementtype(i32) %p, i32 5, i32 %n)', [5, 7]],
    ['%r = call i32 asm "", "=r,=*m,0,*m"(ptr elementtype(i32) %p, i32 %n, ptr elementtype(i32) %p)', [1, 7]],
    ['%r = call i32 asm "", "=*m,=r,*m,1"(ptr elementtype(i32) %p, ptr elementtype(i32) %p, i32 %n)', [1, 7]],
  ])("an output of empty assembly is the input that is tied to it: %s", async ([call, expected]) => {
    const use = call.startsWith("%r") ? "%q = getelementptr i32, ptr %p, i32 1\nstore i32 %r, ptr %q" : "";
    expect(await run(kernel(`${call}\n${use}`), [Int32Array.of(1, 2), 7])).toEqual([Int32Array.from(expected)]);
  });

  test.for([
    'call void asm sideeffect "", "=*rm,0"(ptr elementtype(i8) %p, i32 %n)',
    'call void asm sideeffect "", "=*r|m,*0"(ptr elementtype(i32) %p, ptr elementtype(i32) %q)',
    'call void asm sideeffect "", "=*m,5"(ptr elementtype(i32) %p, i32 %n)',
  ])("a tie that no store of a value can stand for is refused: %s", async (call) => {
    const text = kernel(`%q = getelementptr i32, ptr %p, i32 1\n${call}`);
    await expect(async () => run(text, [Int32Array.of(1, 2), 7])).rejects.toThrow(/inline as/);
  });

  test("clang's `threadIdx` has an address, though nothing defines it", async () => {
    const text = `@threadIdx = extern_weak addrspace(1) global i8
      define i32 @x(ptr %this) noinline { ret i32 3 }
      ${kernel("%x = call i32 @x(ptr addrspacecast (ptr addrspace(1) @threadIdx to ptr))\nstore i32 %x, ptr %p")}`;
    expect(await run(text, [new Int32Array(1), 0])).toEqual([Int32Array.of(3)]);
  });

  test.skipIf(name === "sm_90")("an extern_weak that nothing defines is null", async () => {
    const text = `@v = extern_weak global i32
      declare extern_weak void @f()
      @table = global ptr @v
      ${kernel(`%held = load volatile ptr, ptr @table
      %both = insertvalue [3 x ptr] [ptr @v, ptr @f, ptr poison], ptr %held, 2
      store [3 x ptr] %both, ptr %p`)}`;
    expect(await run(text, [BigInt64Array.of(1n, 1n, 1n), 0])).toEqual([new BigInt64Array(3)]);
  });

  test.skipIf(name === "sm_90")("the register exec has the lanes that are active", async () => {
    const text = kernel(`%lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %odd = trunc i32 %lane to i1
      br i1 %odd, label %some, label %end
      some:
      %exec = call i64 @llvm.read_register.i64(metadata !{!"exec"})
      store i64 %exec, ptr %p
      br label %end
      end:`);
    expect(await run(text, [new BigInt64Array(1), 0], { block: 8 })).toEqual([BigInt64Array.of(0xaan)]);
  });

  test("a choice between references gives the chosen value", async () => {
    expect(await run(LESSER, [Int32Array.of(9), 4])).toEqual([Int32Array.of(4)]);
    expect(await run(LESSER, [Int32Array.of(3), 4])).toEqual([Int32Array.of(3)]);
  });

  test("a loop of many checks traps only if one fails", async () => {
    expect(await run(CHECKED, [Int32Array.of(97), 100])).toEqual([Int32Array.of(100)]);
    await expect(run(CHECKED, [Int32Array.of(250), 100])).rejects.toThrow(/trap/);
  });

  test("an index may have a lower bound", async () => {
    expect(await run(BYTES, [Uint8Array.of(1, 2, 3, 255, 5, 6), 5])).toEqual([Uint8Array.of(1, 3, 4, 0, 6, 6)]);
  });
});

test("a mistyped call is warned of once", () => {
  const { warnings } = compile(MISTYPED, amdgpu({ cpu: "gfx1100" }));
  expect(warnings.map(({ message }) => message)).toEqual(["this call's types differ from those of @body"]);
});

test("a limit on clusters is none before there are any", () => {
  expect(ptx('define ptx_kernel void @k() "nvvm.maxclusterrank"="4" { ret void }', "sm_80")).not.toContain("cluster");
});

test("locals that a reference chooses between need no memory", () => {
  expect(ptx(LESSER)).not.toContain(".local");
});

test("a local that stays in memory is read only if it is chosen", () => {
  const text = ptx(`declare void @fill(ptr)\n${LESSER.replace("%less =", "call void @fill(ptr %b)\n%less =")}`);
  expect(count(text, /ld\.local/)).toBe(1);
});

test("exponents for too few lanes are refused", () => {
  const text = kernel(`%a = load <4 x float>, ptr %p
    %r = call <4 x float> @llvm.ldexp.v4f32.v2i32(<4 x float> %a, <2 x i32> <i32 1, i32 2>)
    store <4 x float> %r, ptr %p`);
  expect(() => ptx(text)).toThrow("'llvm.ldexp'");
});

test("a loop's traps share one mask", () => {
  const assembly = amd(CHECKED, "gfx942");
  expect([count(assembly, /s_trap/), count(assembly, /v_writelane/)]).toEqual([1, 0]);
});

test("neighbouring bytes are one access where that needs no alignment", () => {
  expect(amd(BYTES).match(/global_(load|store)\w+/g)).toEqual(["global_load_b32", "global_store_b32"]);
  expect(count(ptx(BYTES), /ld\.global\.u8/)).toBe(4);
});

test("hundreds of locals that share memory share its generic address", () => {
  const use = (i) => `call void @llvm.lifetime.start.p0(ptr %a${i})
    call void @use(ptr %a${i})
    call void @llvm.lifetime.end.p0(ptr %a${i})`;
  const text = ptx(
    `declare void @use(ptr)\n${kernel(`${times(400, (i) => `%a${i} = alloca [16 x i8]`)}\n${times(400, use)}`)}`,
  );
  expect([count(text, /\t\.local /), count(text, /cvta\.local/)]).toEqual([1, 1]);
});

test("a pointer that is cast only to be read through moves no local off address 0", () => {
  const text = `define void @use(ptr %a, ptr %p) noinline {
    %l = addrspacecast ptr %a to ptr addrspace(5)
    %v = load i64, ptr addrspace(5) %l
    store i64 %v, ptr %p
    ret void
  }
  ${kernel("%a = alloca i64\nstore ptr null, ptr %a\ncall void @use(ptr %a, ptr %p)")}`;
  expect(ptx(text)).toMatch(/\.local .*\[8\];/);
});

test("a quotient and a root of halves are correctly rounded, for every significand", async () => {
  const text = kernel(`%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %q = getelementptr <4 x half>, ptr %p, i32 %t
    %all = load <4 x half>, ptr %q
    %a = extractelement <4 x half> %all, i32 0
    %b = extractelement <4 x half> %all, i32 1
    %quotient = fdiv half %a, %b
    %inverse = fdiv half 1.0, %b
    %root = call half @llvm.sqrt.f16(half %b)
    %r0 = insertelement <4 x half> %all, half %quotient, i32 0
    %r1 = insertelement <4 x half> %r0, half %inverse, i32 1
    %r2 = insertelement <4 x half> %r1, half %root, i32 2
    store <4 x half> %r2, ptr %q`);
  const anyNaN = ([bits]) => bits.map((each) => ((each & 0x7fff) > 0x7c00 ? 0x7e00 : each));
  for (const exponent of [0, 1, 14, 15, 30, 31, 32, 47]) {
    const pairs = () =>
      Uint16Array.from({ length: 4096 }, (_, i) =>
        i % 4 === 1 ? (exponent << 10) | (i >> 2) : Math.imul(i, 40503 + exponent) >> 3,
      );
    const wanted = await runKernel(interpreter(), text, [pairs(), 0], { block: 1024 });
    expect(anyNaN(await runOnAmdgpu("gfx1100", text, [pairs(), 0], { block: 1024 }))).toEqual(anyNaN(wanted));
  }
  expect(amd(text)).not.toContain("v_div_scale");
});

test.each([
  ["a rotation of 64 bits", "i64", "%r = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 23)", /shf\.l/, 2],
  [
    "a clamp",
    "float",
    "%m = call float @llvm.maxnum.f32(float %a, float 0.0)\n%r = call float @llvm.minnum.f32(float %m, float 1.0)",
    /setp/,
    0,
  ],
  ["a remainder by 2", "float", "%r = frem float %a, 2.0", /bra /, 0],
])("%s is short in PTX", (_, type, lines, pattern, wanted) => {
  expect(count(ptx(kernel(`%a = load ${type}, ptr %p\n${lines}\nstore ${type} %r, ptr %p`)), pattern)).toBe(wanted);
});

test.each([
  [500, 0],
  [2500, 1],
])("a function of %i branches that is called once leaves %i calls", (branches, calls) => {
  const step = (i) => `%v${i} = load volatile i1, ptr %p
    br i1 %v${i}, label %a${i}, label %b${i}
    a${i}: ${times(6, () => "store volatile i32 1, ptr %p")}
    br label %b${i}
    b${i}:`;
  const text = `define internal void @long(ptr %p) {\n${times(branches, step)}\nret void\n}
    ${kernel("call void @long(ptr %p)")}`;
  expect([count(ptx(text), /call\.uni/), count(amd(text), /s_swappc/)]).toEqual([calls, calls]);
});

test("a ReLU that is written as a choice is one instruction", () => {
  const text = kernel(`%x = load float, ptr %p
    %y = fmul float %x, %x
    %above = fcmp ogt float %y, 0.0
    %r = select i1 %above, float %y, float 0.0
    store float %r, ptr %p`);
  expect(ptx(text)).toMatch(/max\.f32/);
  expect(amd(text)).toMatch(/v_max_f32/);
  expect(ptx(text.replaceAll("0.0", "-0.0"))).toMatch(/selp/);
});

test("a uniform float that the vector unit compares is chosen there", () => {
  const text = `define ptx_kernel void @k(ptr %p, float %a, float %b) {
    %less = fcmp olt float %a, %b
    %r = select i1 %less, float %a, float %b
    store float %r, ptr %p
    ret void
  }`;
  expect(amd(text)).toMatch(/v_cndmask/);
});

test("another register is refused by its name", () => {
  const text = kernel(`%sp = call i32 @llvm.read_register.i32(metadata !{!"sp"})\nstore i32 %sp, ptr %p`);
  expect(() => amd(text)).toThrow("'@llvm.read_register.sp.i32' is not supported");
});

test("the simulator faults at an access to a variable that nothing defines", async () => {
  for (const space of [1, 4]) {
    const variables = `@v = external addrspace(${space}) global [1000 x i32]
      @w = addrspace(${space}) global [1000 x i32] zeroinitializer`;
    const text = kernel(`%at = getelementptr i32, ptr addrspace(${space}) @v, i32 %n
      %x = load i32, ptr addrspace(${space}) %at
      store i32 %x, ptr %p`);
    await expect(RUNNERS.sm_90(`${variables}\n${text}`, [new Int32Array(1), 200])).rejects.toThrow(
      "'v', which nothing defines",
    );
  }
});

test("the simulator has the shared memory that cooperative groups use", async () => {
  const text = kernel(`%at = call i32 asm "mov.u32 $0, %reserved_smem_offset_1;", "=r"()
    %start = inttoptr i32 %at to ptr addrspace(3)
    %last = getelementptr i32, ptr addrspace(3) %start, i32 71
    store volatile i32 %n, ptr addrspace(3) %last
    %back = load volatile i32, ptr addrspace(3) %last
    store i32 %back, ptr %p`);
  expect(await RUNNERS.sm_90(text, [new Int32Array(1), 9])).toEqual([Int32Array.of(9)]);
});

test("on AMDGPU, a function of some hundred instructions is copied for a few calls, and not for many", () => {
  const callingIt = (calls: number, more = "") => `define internal i32 @f(i32 %v0) {
    ${more}
    ${times(300, (i) => `%v${i + 1} = ${i % 2 ? "mul" : "xor"} i32 %v${i}, ${2 * i + 3}`)}
    ret i32 %v300
  }
  ${kernel(`%r0 = load i32, ptr %p\n${times(calls, (i) => `%r${i + 1} = call i32 @f(i32 %r${i})`)}\nstore i32 %r${calls}, ptr %p`)}`;
  expect([4, 12].map((calls) => count(amd(callingIt(calls)), /s_swappc/))).toEqual([0, 12]);
  expect(amd(callingIt(12, 'call void asm sideeffect "s_nop 0", ""()'))).not.toContain("s_swappc");
  expect(count(amd(callingIt(12, "call void @llvm.amdgcn.s.sendmsg(i32 1, i32 0)")), /s_swappc/)).toBe(12);
  // It would be refused as a function, since gfx1100 lacks the instruction.
  const skipped = `br i1 %newer, label %new, label %old
    new: %u = call i32 @llvm.amdgcn.permlane16.var(i32 %v0, i32 %v0, i32 %v0, i1 0, i1 0)
    store volatile i32 %u, ptr null\nbr label %old\nold:`;
  const text = callingIt(12, skipped).replace("(i32 %v0) {", "(i32 %v0, i1 %newer) {");
  expect(amd(text.replace(/@f\(i32 %r\d+/g, "$&, i1 false"))).not.toContain("s_swappc");
});

test("a weak declaration doesn't excuse a function that a library needs", () => {
  const library = parseModule("declare void @f()\ndefine void @g() { call void @f()\nret void }");
  const text = `declare extern_weak void @f()\ndeclare void @g()\n${kernel("store ptr @f, ptr %p\ncall void @g()")}`;
  expect(() => compile(text, amdgpu({ cpu: "gfx1100" }), { link: [library] })).toThrow(
    "@f is declared but not defined",
  );
});
