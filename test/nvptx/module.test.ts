// What surrounds the instructions: versions, kernels' signatures, calls, variables, orderings and inline assembly.

import { devNull } from "node:os";
import { describe, expect, test } from "vitest";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile, extendTarget } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";

const compiled = (text: string, cpu?: string, options = {}) =>
  compile(text.replaceAll(" | ", "\n"), nvptx({ cpu }), options);
const ptx = (...args: Parameters<typeof compiled>) => compiled(...args).assembly;
const kernel = (body: string, rest = "") =>
  `define ptx_kernel void @k(ptr %out, i32 %one) { | ${body} | ret void | }\n${rest}`;
const assemble = (text: string, cpu: string) => runPeer("ptxas", [`-arch=${cpu}`, "-c", "-o", devNull, "-"], text);

describe("the header", () => {
  test.each([
    ["sm_60", "", "5.0"],
    ["sm_60", "%v = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %one, i32 1, i32 0)", "6.0"],
    ["sm_75", "", "6.3"],
    ["sm_75", "%v = call afn float @llvm.tanh.f32(float %f) | store float %v, ptr %out", "7.0"],
    ["sm_90", "", "7.8"],
    ["sm_120", "", "8.7"],
  ])("has the lowest version that serves on %s: %s", (cpu, body, version) => {
    const text = ptx(kernel(`%f = sitofp i32 %one to float | ${body}`), cpu);
    expect(text.split("\n").slice(0, 2)).toEqual([`.version ${version}`, `.target ${cpu}`]);
  });

  test("takes the cpu from the option, then from the file", () => {
    const text = 'define void @f() "target-cpu"="sm_86" { ret void }';
    const targets = [ptx(text, "sm_70"), ptx(text), ptx("")].map((it) => /\.target (\w+)/.exec(it)[1]);
    expect(targets).toEqual(["sm_70", "sm_86", "sm_75"]);
  });
});

test("kernels are described as a launch needs them", () => {
  const { kernels } = compiled(`
    @tile = internal addrspace(3) global [5 x double] undef
    define ptx_kernel void @"a.b"(i8 %flag, ptr byval({ i32, double }) %pair, <2 x float>, ptr %out) {
      store volatile i8 %flag, ptr addrspace(3) @tile | ret void
    }
    define void @device() { ret void }`);
  expect(kernels).toEqual([
    {
      name: "a.b",
      symbol: "a_b",
      sharedBytes: 40,
      params: [
        { name: "flag", type: "i8", size: 1, align: 1, offset: 0 },
        { name: "pair", type: "{ i32, double }", size: 16, align: 8, offset: 8 },
        { name: "0", type: "<2 x float>", size: 8, align: 8, offset: 24 },
        { name: "out", type: "ptr", size: 8, align: 8, offset: 32 },
      ],
    },
  ]);
});

const CAST = (space: number) => `define i32 @isNull(ptr addrspace(${space}) %p) noinline {
  %g = addrspacecast ptr addrspace(${space}) %p to ptr | %z = icmp eq ptr %g, null | %r = zext i1 %z to i32 | ret i32 %r
}`;
const nullAndNot = (space: number) => `%a = call i32 @isNull(ptr addrspace(${space}) null)
  %b = call i32 @isNull(ptr addrspace(${space}) @v) | %c = mul i32 %a, 10 | %r = add i32 %c, %b`;

// `%one` is 1, and the result is the i32 `%r`.
const PROGRAMS: [name: string, body: string, rest: string, result: number][] = [
  [
    "an aggregate and a vector go to a function and come back",
    `%v = insertelement <3 x i16> <i16 1, i16 2, i16 3>, i16 40, i32 %one
     %s = call { i8, <3 x i16> } @f(<3 x i16> %v, [2 x i8] [i8 5, i8 -6])
     %a = extractvalue { i8, <3 x i16> } %s, 0 | %w = extractvalue { i8, <3 x i16> } %s, 1
     %b = extractelement <3 x i16> %w, i32 1 | %x = sext i8 %a to i32 | %y = zext i16 %b to i32 | %r = add i32 %x, %y`,
    `define { i8, <3 x i16> } @f(<3 x i16> %v, [2 x i8] %a) noinline {
      %b = extractvalue [2 x i8] %a, 1 | %s = insertvalue { i8, <3 x i16> } poison, i8 %b, 0
      %t = insertvalue { i8, <3 x i16> } %s, <3 x i16> %v, 1 | ret { i8, <3 x i16> } %t
    }`,
    34,
  ],
  [
    "a callee changes only its copy of a byval argument",
    `%p = alloca [2 x i32] | store i32 %one, ptr %p | %a = call i32 @f(ptr byval([2 x i32]) %p)
     %b = load i32, ptr %p | %r = add i32 %a, %b`,
    `define i32 @f(ptr byval([2 x i32]) %p) noinline {
      %a = load i32, ptr %p | %b = add i32 %a, 10 | store volatile i32 %b, ptr %p | %c = load volatile i32, ptr %p | ret i32 %c
    }`,
    12,
  ],
  [
    "a call goes through a table of functions",
    "%p = getelementptr ptr, ptr addrspace(1) @table, i32 %one | %f = load ptr, ptr addrspace(1) %p | %r = call i32 %f(i8 signext -3)",
    `@table = addrspace(1) global [2 x ptr] [ptr null, ptr @widen]
    define i32 @widen(i8 signext %a) { %r = sext i8 %a to i32 | ret i32 %r }`,
    -3,
  ],
  [
    "an initialiser holds an address inside a later variable",
    "%p = load ptr, ptr @first | %r = load i32, ptr %p",
    "@first = global ptr getelementptr (i32, ptr @second, i64 2) | @second = global [3 x i32] [i32 4, i32 5, i32 6]",
    6,
  ],
  [
    "inline assembly has tied, immediate and several results",
    `%s = call { i32, i32 } asm "add.s32 $0, $0, $3; mov.u32 $1, 100;", "=r,=r,0,n"(i32 %one, i32 7)
     %a = extractvalue { i32, i32 } %s, 0 | %b = extractvalue { i32, i32 } %s, 1 | %c = add i32 %a, %b | %r = add i32 %c, %one`,
    "",
    109,
  ],
  ["a cast tells null from static shared memory", nullAndNot(3), `@v = addrspace(3) global i32 undef\n${CAST(3)}`, 10],
  ["and from dynamic", nullAndNot(3), `@v = external addrspace(3) global [0 x i32]\n${CAST(3)}`, 10],
  ["and from constant memory", nullAndNot(4), `@v = addrspace(4) global i32 1\n${CAST(4)}`, 10],
];

describe.each(PROGRAMS)("%s", (_, body, rest, result) => {
  const text = kernel(`${body} | store i32 %r, ptr %out`, rest);

  test.each([true, false])("in the simulator, simplified: %s", async (optimize) => {
    const assembly = ptx(text, "sm_75", { optimize });
    const [out] = await runKernel(ptxSimulator(), assembly, [Int32Array.of(-9), 1], { sharedBytes: 16 });
    expect(out[0]).toBe(result);
  });

  test("in ptxas", (context) => {
    needs(context, "ptxas");
    assemble(ptx(text, "sm_75"), "sm_75");
  });
});

test("shared memory is padded only where a null must be told from it", () => {
  const sharedBytes = (rest: string) =>
    compiled(kernel("store volatile i32 1, ptr addrspace(3) @v", `@v = addrspace(3) global i32 undef\n${rest}`))
      .kernels[0].sharedBytes;
  expect([sharedBytes(""), sharedBytes(CAST(3))]).toEqual([4, 8]);
});

test("a large zero initialiser costs no text", () => {
  expect(ptx("@big = global [100000000 x i32] zeroinitializer")).toContain(".u32 big[100000000];");
});

const ASKS_RANK = '%rank = call i32 asm sideeffect "mov.u32 $0, %cluster_ctarank;", "=r"()';
const ON_SHARED = "%v = atomicrmw add ptr addrspace(3) @s, i32 1 seq_cst";

test.for([
  ["sm_90", "%v = load atomic i32, ptr %out acquire, align 4", ["ld.acquire.sys.global.u32"]],
  ["sm_90", 'store atomic i32 1, ptr %out syncscope("block") release, align 4', ["st.release.cta.global.u32"]],
  ["sm_90", "%v = atomicrmw add ptr %out, i32 1 seq_cst", ["fence.sc.sys", "atom.acquire.sys.global.add.u32"]],
  ["sm_90", "%v = atomicrmw add ptr %out, i32 1 acq_rel", ["atom.acq_rel.sys.global.add.u32"]],
  ["sm_90", "store atomic i32 1, ptr %out seq_cst, align 4", ["fence.sc.sys", "st.relaxed.sys.global.u32"]],
  ["sm_90", 'fence syncscope("cluster") acquire', ["fence.acq_rel.cluster"]],
  ["sm_80", 'fence syncscope("cluster") acquire', ["fence.acq_rel.gpu"]],
  ["sm_60", "%v = load atomic i32, ptr %out acquire, align 4", ["ld.volatile.global.u32", "membar.sys"]],
  [
    "sm_60",
    'store atomic i32 1, ptr %out syncscope("device") release, align 4',
    ["membar.gl", "st.volatile.global.u32"],
  ],
  ["sm_90", ON_SHARED, ["fence.sc.cta", "atom.acquire.cta.shared.add.u32"]],
  ["sm_60", ON_SHARED, ["membar.cta", "atom.cta.shared.add.u32", "membar.cta"]],
  ["sm_90", `${ON_SHARED} | ${ASKS_RANK}`, ["fence.sc.cluster", "atom.acquire.cluster.shared.add.u32"]],
  ...["call void @f()", "call void @llvm.nvvm.barrier.cluster.arrive()"].flatMap((call) => [
    ["sm_90", `${ON_SHARED} | ${call}`, ["fence.sc.sys", "atom.acquire.sys.shared.add.u32"]],
    ["sm_90", `${ON_SHARED.replace("seq_cst", "acq_rel")} | ${call}`, ["atom.acq_rel.cluster.shared.add.u32"]],
  ]),
  [
    "sm_80",
    `${ON_SHARED} | store atomic i32 1, ptr %out release, align 4`,
    ["fence.sc.sys", "atom.acquire.sys.shared.add.u32", "st.release.sys.global.u32"],
  ],
] as const)("an ordering on %s: %s", ([cpu, body, wanted], context) => {
  const text = ptx(kernel(body, "@s = addrspace(3) global i32 undef | declare void @f()"), cpu);
  expect(text.match(/^\t(?:ld|st|atom|fence|membar)\.(?!param)[\w.]+/gm).map((it) => it.trim())).toEqual(wanted);
  needs(context, "ptxas");
  assemble(text, "sm_90");
});

test("a user's own intrinsic may reach other blocks, whatever its name", () => {
  const patterns = `def int_acme_peer : Intrinsic<[i32], [i32], [IntrNoMem]>;
    def : Pat<(int_acme_peer i32:$a), (MUL_i32_ri $a, 5)>;`;
  const body = `${ON_SHARED} | %peer = call i32 @llvm.acme.peer(i32 %v) | store i32 %peer, ptr %out`;
  const text = kernel(body, "@s = addrspace(3) global i32 undef").replaceAll(" | ", "\n");
  expect(compile(text, extendTarget(nvptx({ cpu: "sm_90" }), { patterns })).assembly).toContain("fence.sc.sys");
});

test("launch bounds become directives", () => {
  const text = ptx(`define void @k() { ret void }
    !nvvm.annotations = !{!0} | !0 = !{ptr @k, !"kernel", i32 1, !"maxntidx", i32 128, !"minctasm", i32 2}`);
  expect(text).toMatch(/\.entry k\(\)\n\.maxntid 128.*\n\.minnctapersm 2\n/);
});

test("a call to what nothing defines is a located warning, once", () => {
  const { warnings } = compiled(kernel("call void @f() | call void @f()", "declare void @f()"));
  expect(warnings).toMatchObject([{ message: expect.stringContaining("nothing defines @f"), location: { line: 2 } }]);
});

test.each([
  ["@t = addrspace(3) global [49153 x i8] undef", "store volatile i8 0, ptr addrspace(3) @t", /48 KiB; declare it ext/],
  ["@t = addrspace(4) global [65537 x i8] zeroinitializer", "", /past 64 KiB; put it in global memory/],
  ["@t = addrspace(3) global i32 5", "store volatile i8 0, ptr addrspace(3) @t", /cannot be initialised/],
  ["@t = addrspace(4) global i32 5", "store i32 1, ptr addrspace(4) @t", /constant memory .* can't be written/],
  ["", "%p = alloca [600000 x i8] | store ptr %p, ptr %out", /past 512 KiB/],
  ["", "call void @k(ptr %out, i32 0)", /@k is a kernel/],
  ["", 'call void asm sideeffect "$1", "r"(i32 %one)', /'\$1' is not an operand/],
  ["", 'call void asm sideeffect "", "q"(i32 %one)', /constraint 'q'/],
  ["", "%v = load fp128, ptr %out | %w = fadd fp128 %v, %v | store fp128 %w, ptr %out", /fp128/],
  ["define ptx_kernel i32 @bad() { ret i32 0 }", "", /must return 'void'/],
])("is refused, with a place: %s %s", (rest, body, message) => {
  const diagnostic = { message: expect.stringMatching(message), location: expect.objectContaining({ file: "k.ll" }) };
  expect(() => compiled(kernel(body, rest), "sm_90", { file: "k.ll" })).toThrow(
    expect.objectContaining({ diagnostics: [expect.objectContaining(diagnostic)] }),
  );
});

test.each([
  [{ ftz: "yes" }, /ftz must be one of/],
  [{ fpcontract: "off" }, /no option named fpcontract/],
  [{ link: "lib.ll" }, /array/],
])("a wrong option is refused: %j", (options, message) => {
  expect(() => compile("", nvptx(), options)).toThrow(message);
});

describe("what front ends count on", () => {
  test("a mode that is spelled like a type is refused, not dropped", () => {
    const body = "%v = call i32 @llvm.nvvm.prmt.f4x(i32 %one, i32 1, i32 2) | store i32 %v, ptr %out";
    expect(() => ptx(kernel(body))).toThrow("llvm.nvvm.prmt.f4x");
  });

  test("a variable without an alignment has the one that LLVM prefers", () => {
    const text = ptx("@a = global [17 x i8] undef | @b = global {i32, i32} undef | @c = global [4 x i32] undef");
    expect(text.match(/(?<=\.align )\d+/g)).toEqual(["16", "8", "4"]);
  });

  test("an IEEE callee keeps its denormals under a caller that flushes", () => {
    const text = ptx(`define float @half(float %x) { | %r = fmul float %x, 0.5 | ret float %r | }
      define float @f(float %x) "denormal-fp-math-f32"="preserve-sign" {
        %r = call float @half(float %x) | ret float %r | }`);
    expect(text).not.toContain(".ftz");
  });

  test("a cluster's size reaches ptxas", (context) => {
    const text = 'define ptx_kernel void @k() "nvvm.cluster_dim"="2,1,1" "nvvm.maxclusterrank"="4" { ret void }';
    expect(ptx(text, "sm_90")).toContain(".reqnctapercluster 2, 1, 1");
    expect(() => ptx(text, "sm_80")).toThrow("needs sm_90");
    needs(context, "ptxas");
    assemble(ptx(text, "sm_90"), "sm_90");
  });

  test("a long chain of casts needs no deep stack", () => {
    const pair = (i: number) => `%w${i} = sext i16 %v${i} to i32 | %v${i + 1} = trunc i32 %w${i} to i16`;
    const chain = Array.from({ length: 12_000 }, (_, i) => pair(i)).join(" | ");
    const text = `define i16 @f(i16 %v0) { | ${chain} | %r = sub i16 %v12000, %v0 | ret i16 %r | }`;
    expect(ptx(text, "sm_90", { optimize: false })).toContain("sub.s32");
  });
});

test("a misspelled option is refused", () => {
  expect(() => nvptx("sm_90")).toThrow("takes an object");
  expect(() => nvptx({ arch: "sm_90" })).toThrow("no option named arch");
  expect(() => ptxSimulator({ steplimit: 4 })).toThrow("no option named steplimit");
});

test.each([
  ["contract", {}, true],
  ["", {}, false],
  ["contract", { div: "ieee" }, false],
])("the reciprocal of an approximate root, with the flag '%s' and %j, is fused: %s", (flag, options, isFused) => {
  for (const root of ["sqrt.approx.f", "sqrt.approx.ftz.f"]) {
    const text = `define float @f(float %x) {
      %root = call float @llvm.nvvm.${root}(float %x)
      %r = fdiv ${flag} float 1.0, %root
      ret float %r
    }`;
    expect(compile(text, nvptx({ cpu: "sm_90" }), options).assembly.includes("rsqrt.approx")).toBe(isFused);
  }
});

test("a shared variable's address is made once, before any branch", () => {
  const store = (index: string) => `%at${index} = getelementptr i32, ptr addrspace(3) @s, i32 %${index}
    store i32 1, ptr addrspace(3) %at${index}`;
  const text = ptx(`@s = addrspace(3) global [64 x i32] undef
    define ptx_kernel void @k(i32 %i, i32 %j, i1 %c) {
      br i1 %c, label %one, label %other
    one:
      ${store("i")}
      ret void
    other:
      ${store("j")}
      ret void
    }`);
  expect(text.match(/mov\.u32 %r\d+, s;|bra/g).slice(0, 2)).toEqual(["mov.u32 %r0, s;", "bra"]);
  expect(text.match(/, s;/g)).toHaveLength(1);
});
