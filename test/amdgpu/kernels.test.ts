// What the AMDGPU target promises of a kernel: its forms and banks, its ABI, its budgets, and what it refuses.

import { describe, expect, test } from "vitest";
import { compile, formatTrace, trace } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { checkedAmdgpu } from "./checked.js";
import { CPUS } from "./late.js";
import { runOnAmdgpu } from "./run.js";

/** %u and %f are uniform; %t, %x and %y are divergent. */
const kernel = (body: string, rest = "") => `define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %u, float %f) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %t
  %x = load volatile float, ptr addrspace(1) %own
  %y = load volatile float, ptr addrspace(1) %own
  ${body}
  ret void
}
${rest}`;
const storing = (type: string, body: string) => kernel(`${body}\nstore ${type} %r, ptr addrspace(1) %own`);
const assemblyOf = (cpu: string, text: string) => compile(text, checkedAmdgpu({ cpu })).assembly;

test.each([
  ["gfx900", "i32", "%r = mul i32 %u, 77", /s_mul_i32 s\d+, s\d+, 0x4d/],
  ["gfx900", "i32", "%r = mul i32 %t, 77", /v_mul_u32_u24_e32 v\d+, 0x4d, v\d+/],
  ["gfx900", "float", "%r = fsub float %x, %f", /v_subrev_f32_e32 v\d+, s\d+, v\d+/],
  ["gfx900", "float", "%n = fneg float %x\n%r = fmul float %n, %y", /v_mul_f32_e64 v\d+, -?v\d+, -?v\d+/],
  ["gfx900", "float", "%r = call float @llvm.fma.f32(float %x, float %f, float 1.5)", /v_mov_b32_e32 v\d+, 0x3fc00000/],
  ["gfx1100", "float", "%r = call float @llvm.fma.f32(float %x, float %y, float 1.5)", /v_fmaak_f32 .*0x3fc00000/],
  [
    "gfx1100",
    "float",
    "%r = call float @llvm.fma.f32(float %x, float 1.5, float 1.50)",
    /v_fmaak_f32 v\d+, 0x3fc00000, v\d+, 0x3fc00000/,
  ],
  ["gfx1100", "float", "%r = call float @llvm.fma.f32(float %x, float 1.5, float 2.0)", /v_fma_f32 .*0x3fc00000, 2.0/],
  [
    "gfx1100",
    "float",
    "%s = call float @llvm.fma.f32(float %x, float 1.5, float %y)\n%r = fdiv float %s, %y",
    /v_fmamk_f32/,
  ],
  [
    "gfx1100",
    "float",
    "%r = call float @llvm.fma.f32(float %x, float %f, float %y)",
    /v_fmac_f32_e32 v\d+, s\d+, v\d+/,
  ],
  [
    "gfx1100",
    "i32",
    "%r = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %t, i32 1, i32 31)",
    /quad_perm:\[1,0,3,2\]/,
  ],
  [
    "gfx1100",
    "i32",
    "%q = getelementptr i32, ptr addrspace(1) %own, i32 5\n%r = load i32, ptr addrspace(1) %q",
    /s\[\d+:\d+\] offset:20/,
  ],
])("%s chooses the form for %s %j", (cpu, type, body, form) => {
  expect(assemblyOf(cpu, storing(type, body))).toMatch(form);
});

test("a uniform branch leaves exec alone, and a divergent one does not", () => {
  const on = (value: string) =>
    assemblyOf(
      "gfx1100",
      kernel(
        `%c = icmp eq i32 ${value}, 3\nbr i1 %c, label %a, label %b\na:\nstore i32 1, ptr addrspace(1) %own\nbr label %b\nb:`,
      ),
    );
  expect(on("%u")).toMatch(/s_cbranch_scc/);
  expect(on("%u")).not.toMatch(/exec/);
  expect(on("%t")).toMatch(/s_and_b32 exec_lo, exec_lo, vcc_lo\n\ts_cbranch_execz/);
});

test("the trace gives each instruction its bank and form, and why", () => {
  const text = storing(
    "float",
    "%m = mul i32 %u, 77\n%g = bitcast i32 %m to float\n%n = fneg float %x\n%s = fmul float %f, %g\n%r = fadd float %s, %x\nstore float %n, ptr addrspace(1) %p",
  );
  const target = amdgpu({ cpu: "gfx900" });
  const traced = trace(text, target, { why: true });
  const instructions = traced.functions[0].blocks.flatMap((block) => block.instructions);
  const named = (name: string) => instructions.find(({ instruction }) => instruction.startsWith(name));
  expect(named("S_MUL_I32")).toMatchObject({ reasons: ["uniform"], registerClasses: ["SReg_32", "SReg_32"] });
  expect(named("V_MUL_F32")).toMatchObject({ variant: "e32", reasons: ["uniform, but no scalar rule applies"] });
  expect(named("V_ADD_F32")).toMatchObject({ variant: "e32", reasons: ["divergent"], rule: { name: "V_ADD_F32_e64" } });
  expect(named("S_WAITCNT").purpose).toBe("wait");
  const printed = compile(text, target).assembly.match(/(?<=^\t)[a-z].*/gm);
  expect(instructions.map(({ assembly }) => assembly).filter(Boolean)).toEqual(printed);
  expect(formatTrace(traced)).toContain("[divergent]");
});

describe.each(CPUS)("on %s", (cpu) => {
  test("variables may hold one another's addresses, and have any names", async () => {
    const text = kernel(
      `%q = load ptr addrspace(1), ptr addrspace(1) @"k.kd"
      %v = load i32, ptr addrspace(1) %q
      store i32 %v, ptr addrspace(1) %p`,
      `@v0 = addrspace(1) global [2 x i32] [i32 7, i32 9]
      @"k.kd" = addrspace(1) global ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @v0, i32 1)`,
    );
    expect(await runOnAmdgpu(cpu, text, [new Int32Array(1), 0, 0])).toEqual([Int32Array.of(9)]);
  });

  test("an atomic through a generic pointer may reach an alloca", async () => {
    const text = kernel(`%a = alloca i64, addrspace(5)
      store i64 1, ptr addrspace(5) %a
      %mine = addrspacecast ptr addrspace(5) %a to ptr
      %theirs = addrspacecast ptr addrspace(1) %p to ptr
      %isLate = icmp ugt i32 %t, 1
      %either = select i1 %isLate, ptr %mine, ptr %theirs
      atomicrmw add ptr %either, i64 5 monotonic
      %v = load i32, ptr addrspace(5) %a
      %out = getelementptr i32, ptr addrspace(1) %own, i32 2
      store i32 %v, ptr addrspace(1) %out`);
    expect(await runOnAmdgpu(cpu, text, [new Int32Array(6), 0, 0], { block: 4 })).toEqual([
      Int32Array.of(10, 0, 1, 1, 6, 6),
    ]);
  });

  test("a lane mask counts within 32 lanes", async () => {
    const text = storing("i32", "%r = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()");
    const [out] = await runOnAmdgpu(cpu, text, [new Uint32Array(64), 0, 0], { block: 64 });
    expect([...out]).toEqual(Array.from(out, (_, t) => 2 ** (t % 32) - 1));
  });

  test("a flag that a divergent loop computes is each lane's own afterwards", async () => {
    const text = storing(
      "i32",
      `br label %loop
      loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %odd = trunc i32 %i to i1
      %more = icmp ult i32 %i, %t
      br i1 %more, label %loop, label %done
      done:
      %r = select i1 %odd, i32 %next, i32 0`,
    );
    const [out] = await runOnAmdgpu(cpu, text, [new Int32Array(70), 0, 0], { block: 70 });
    expect([...out]).toEqual(Array.from({ length: 70 }, (_, t) => (t % 2 ? t + 1 : 0)));
  });

  test("both banks spill, within the registers that 1,024 threads may have, and past a large array", async () => {
    const each = (line: (i: number) => string) => Array.from({ length: 300 }, (_, i) => line(i)).join("\n");
    const text = kernel(`%big = alloca [2000 x i32], addrspace(5)
      %slot = getelementptr i32, ptr addrspace(5) %big, i32 %t
      store volatile i32 0, ptr addrspace(5) %slot
      ${each((i) => `%s${i} = mul i32 %u, ${2 * i + 3}\n%v${i} = xor i32 %s${i}, %t`)}
      %sum0 = load volatile i32, ptr addrspace(5) %slot
      ${each((i) => `%a${i} = xor i32 %sum${i}, %s${i}\n%sum${i + 1} = add i32 %a${i}, %v${i}`)}
      store i32 %sum300, ptr addrspace(1) %own`);
    const { assembly } = compile(text, amdgpu({ cpu }));
    expect(assembly).toMatch(/sgpr_spill_count: [1-9].*vgpr_spill_count: [1-9]/s);
    const sums = Array.from({ length: 300 }, (_, i) => 5 * (2 * i + 3));
    const [out] = await runOnAmdgpu(cpu, text, [new Int32Array(1024), 5, 0], { block: 1024 });
    expect([...out]).toEqual(Array.from(out, (_, t) => sums.reduce((sum, s) => ((sum ^ s) + (s ^ t)) | 0, 0)));
  });
});

test.each([
  ['call void asm sideeffect "membar.gl;", ""()', "", "is PTX"],
  ["call void @g()", "declare void @g()", "@g is declared but not defined"],
  ["store i32 1, ptr addrspace(1) @g", "@g = external addrspace(1) global i32", "@g is declared but not defined"],
  ["store volatile i32 1, ptr addrspace(3) @g", "@g = addrspace(3) global [20000 x i32] undef", "past 64 KiB"],
  [
    "store volatile i32 1, ptr addrspace(3) @g",
    "@g = addrspace(3) global i32 42",
    "shared memory cannot be initialised",
  ],
  ["store volatile i32 1, ptr addrspace(5) @g", "@g = addrspace(5) global i32 42", "is in addrspace"],
  ["", 'define amdgpu_kernel void @w() "target-features"="+wavefrontsize64" {\nret void\n}', "asks for waves of 64"],
])("%j is refused", (body, rest, cause) => {
  expect(() => compile(kernel(body, rest), amdgpu())).toThrow(new RegExp(`<input>:\\d+:\\d+: error: .*${cause}`));
});

test("a kernel that names many variables keeps few of their addresses", () => {
  const each = (line: (i: number) => string) => Array.from({ length: 200 }, (_, i) => line(i)).join("\n");
  const text = kernel(
    each((i) => `store volatile i32 1, ptr addrspace(1) @g${i}`),
    each((i) => `@g${i} = addrspace(1) global i32 0`),
  );
  expect(assemblyOf("gfx900", text)).toContain(".sgpr_spill_count: 0");
});

test("gfx600 and unknown processors are refused", () => {
  expect(() => amdgpu({ cpu: "gfx600" })).toThrow("can only be assembled");
  expect(() => amdgpu({ cpu: "gfx1" })).toThrow("unknown cpu 'gfx1'");
});
