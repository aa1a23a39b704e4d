// Intrinsics and rewrites, as a user adds, removes and looks at them.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter } from "../../run/interpreter/index.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { checkRules, compile, extendTarget, formatTrace, ruleCoverage, trace, traceSnapshot } from "../../src/index.js";
import { parseModule, printModule } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";

const kernel = (lines: string, type = "i32") => `define ptx_kernel void @k(ptr %p) {
  %a = load ${type}, ptr %p
  ${lines}
  store ${type} %r, ptr %p
  ret void
}`;
const base = nvptx({ cpu: "sm_90" });
const withPatterns = (patterns: string, target = base) => extendTarget(target, { patterns, file: "mine.td" });
const onPtx = async (text, target, data) => [
  ...(await runKernel(ptxSimulator(), compile(text, target).assembly, [data]))[0],
];
const opcodes = (text, target, options = {}) =>
  compile(text, target, options)
    .assembly.match(/^\t(?!ld|st|cvta|ret|\.)[\w.]+/gm)
    ?.map((word) => word.trim()) ?? [];

const SCALE = "def int_acme_scale : Intrinsic<[i32], [i32], [IntrNoMem]>;\n";
const SELECTED = "def : Pat<(int_acme_scale i32:$a), (MUL_i32_ri $a, 5)>;\n";
const MEANING = "def SCALE : Rewrite<(int_acme_scale i32:$a), (add (shl $a, 2), $a)>;\n";
const scaling = kernel("%r = call i32 @llvm.acme.scale(i32 %a)");

describe("a user's intrinsic", () => {
  test("is refused by name without its record, and prints as it was written", () => {
    expect(() => compile(scaling, base)).toThrow(
      /<input>:3:3: error: the intrinsic '@llvm.acme.scale' is not supported/,
    );
    expect(printModule(parseModule(scaling))).toContain("%r = call i32 @llvm.acme.scale(i32 %a)");
  });

  test("is selected by its Pat, where it has a meaning too", async () => {
    const target = withPatterns(SCALE + SELECTED + MEANING);
    expect(opcodes(scaling, target)).toEqual(["mul.lo.s32"]);
    expect(await onPtx(scaling, target, Int32Array.of(7))).toEqual([35]);
  });

  test("has its meaning on both vendors, unsimplified too, and in the interpreter", async () => {
    const [ptx, gfx] = [base, amdgpu({ cpu: "gfx900" })].map((target) => withPatterns(SCALE + MEANING, target));
    const module = parseModule(scaling);
    const runs = [
      [ptxSimulator(), compile(module, ptx, { optimize: false }).assembly],
      [amdgpuSimulator({ cpu: "gfx900" }), compile(module, gfx).object()],
      [interpreter({ target: ptx }), module],
    ];
    for (const [device, code] of runs) expect((await runKernel(device, code, [Int32Array.of(7)]))[0][0]).toBe(35);
    expect(() => compile(module, base)).toThrow("is not supported");
  });

  test("with a Pat for constants alone, has its meaning elsewhere", () => {
    const target = withPatterns(`${SCALE + MEANING}def : Pat<(int_acme_scale 3), (ABS_i32_r (MOV_i32_i -15))>;`);
    expect(opcodes(scaling, target)).toEqual(["shl.b32", "add.s32"]);
    expect(opcodes(scaling.replace("(i32 %a)", "(i32 3)"), target)).toContain("abs.s32");
  });

  test("without a meaning, can't be interpreted", async () => {
    const run = runKernel(interpreter({ target: withPatterns(SCALE + SELECTED) }), scaling, [Int32Array.of(7)]);
    await expect(run).rejects.toThrow("no Rewrite gives it a meaning");
  });

  test("may be overloaded, and take vectors", async () => {
    const target = withPatterns(`def int_acme_twice : Intrinsic<[anyint], [MatchType<0>], [IntrNoMem]>;
      def : Rewrite<(int_acme_twice $a), (select (icmp_slt $a, 0), 0, (shl $a, 1))>;`);
    const text = kernel("%r = call <3 x i16> @llvm.acme.twice.v3i16(<3 x i16> %a)", "<3 x i16>");
    expect(await onPtx(text, target, Int16Array.of(3, -4, 100, 9))).toEqual([6, 0, 200, 9]);
    expect(() => compile(kernel("%r = call float @llvm.acme.twice.f32(float %a)", "float"), target)).toThrow(
      "3:3: error: '@llvm.acme.twice' needs integers, not 'float'",
    );
  });

  test.for([
    ["[IntrNoMem]", []],
    ["[IntrHasSideEffects]", ["nanosleep.u32", "nanosleep.u32"]],
    ["[]", ["nanosleep.u32", "nanosleep.u32"]],
  ])("with %s, gives %j for two calls whose results nothing reads", ([properties, wanted]) => {
    const target = withPatterns(`def int_acme_nap : Intrinsic<[], [i32], ${properties}>;
      def : Pat<(int_acme_nap $a), (NANOSLEEP_r $a)>;`);
    const text = kernel(`${"call void @llvm.acme.nap(i32 %a)\n".repeat(2)}%r = freeze i32 %a`);
    expect(opcodes(text, target)).toEqual(wanted);
  });

  test("may write through a pointer, so that nothing is known of memory afterwards", async () => {
    const target = withPatterns(`def int_acme_bump : Intrinsic<[i32], [ptr]>;
      def : Rewrite<(int_acme_bump $p), (Access<"monotonic"> (AtomicNode<"add"> $p, 1))>;`);
    const text = kernel("call i32 @llvm.acme.bump(ptr %p)\n%b = load i32, ptr %p\n%r = mul i32 %a, %b");
    expect(await onPtx(text, target, Int32Array.of(7))).toEqual([56]);
  });

  test.for([
    ["i32 @llvm.acme.pick(i32 %a, i32 %a)", "needs a constant as its argument 2"],
    ["i32 @llvm.acme.pick(i32 %a)", "takes 2 arguments, but this call has 1"],
    ["i32 @llvm.acme.pick(i64 0, i32 1)", "needs 'i32' as its argument 1, not 'i64'"],
  ])("%s is refused at its place", ([call, message]) => {
    const target = withPatterns("def int_acme_pick : Intrinsic<[i32], [i32, i32], [IntrNoMem, ImmArg<ArgIndex<1>>]>;");
    expect(() => compile(kernel(`%r = call ${call}`), target)).toThrow(`3:3: error: '@llvm.acme.pick' ${message}`);
  });

  test("is refused by its own name, with no note on other intrinsics", () => {
    expect(() => compile(scaling, withPatterns(SCALE))).toThrow(/no instruction for llvm.acme.scale(?!.*note)/s);
    const wide = kernel("%r = call <4 x i32> @llvm.acme.any(<4 x i32> %a)", "<4 x i32>");
    const target = withPatterns("def int_acme_any : Intrinsic<[anyint], [MatchType<0>], [IntrNoMem]>;");
    expect(() => compile(wide, target)).toThrow("'llvm.acme.any' takes and gives only what fits one register");
  });

  test("may load a vector from an address that its rewrite computes, as ldg does", async () => {
    const target = withPatterns(`def int_acme_at : Intrinsic<[untyped], [anyptr, i32], [IntrReadMem]>;
      def : Rewrite<(int_acme_at $p, $i), (Access<> (load (ptradd $p, (shl $i, 3))))>;`);
    const at = kernel("%r = call <2 x i32> @llvm.acme.at(ptr %p, i32 1)", "<2 x i32>");
    expect(await onPtx(at, target, Int32Array.of(1, 2, 3, 4))).toEqual([3, 4, 3, 4]);
    const ldg = kernel(
      "%q = getelementptr i8, ptr %p, i64 16\n%r = call <4 x float> @llvm.nvvm.ldg.global.f.v4f32.p0(ptr %q, i32 16)",
      "<4 x float>",
    );
    expect(compile(ldg, base).assembly).toContain("ld.global.nc.v4.f32");
  });

  test("is a gap until a rule takes it", () => {
    const gaps = checkRules(withPatterns(SCALE)).filter(({ kind }) => kind === "gap");
    expect(gaps.map(({ message }) => message)).toEqual(["no rule selects or rewrites llvm.acme.scale"]);
  });
});

describe("a rewrite", () => {
  const NINE = "def NINE : Rewrite<(mul $a, 9), (add (shl $a, 3), $a)>;\n";
  const timesNine = kernel("%r = mul i32 9, %a");

  test("with open types simplifies at any type, but not at -O0", async () => {
    const target = withPatterns(NINE);
    expect(opcodes(timesNine, target)).toEqual(["shl.b32", "add.s32"]);
    expect(opcodes(timesNine, target, { optimize: false })).toEqual(["mul.lo.s32"]);
    const text = kernel("%r = mul <2 x i64> %a, splat (i64 9)", "<2 x i64>");
    expect(opcodes(text, target)).not.toContain("mul.lo.s64");
    expect(await onPtx(text, target, BigInt64Array.of(2n, -5n))).toEqual([18n, -45n]);
  });

  test("applies only where its result is well typed", () => {
    const target = withPatterns("def : Rewrite<(select $c, 1, 0), (zext $c)>;");
    const chosen = (type, condition) =>
      ruleCoverage([kernel(`%c = trunc ${condition}\n%r = select ${type}`, "<2 x i32>")], target).selected["select@1"];
    const arms = "<2 x i32> splat (i32 1), <2 x i32> zeroinitializer";
    expect(chosen(`<2 x i1> %c, ${arms}`, "<2 x i32> %a to <2 x i1>")).toBe(1);
    expect(chosen(`i1 %c, ${arms}`, "i64 ptrtoint (ptr @k to i64) to i1")).toBeUndefined();
  });

  test("that is bundled keeps its hooks, though a user's have their names", async () => {
    const target = extendTarget(base, {
      patterns: `def : Pat<(shl i32:$a, ImmLeaf<i32, "isPowerOfTwo">), (ADD_i32_rr $a, $a)>;`,
      hooks: { nodeTests: { isPowerOfTwo: ({ value }) => value === 1n || value === 6n } },
    });
    const text = kernel("%b = udiv i32 %a, 6\n%r = shl i32 %b, 1");
    expect(await onPtx(text, target, Int32Array.of(60))).toEqual([20]);
    expect(opcodes(text, target)).toContain("add.s32");
  });

  test("may make the call of an alias, and may be an intrinsic's fallback", async () => {
    const counts = withPatterns("def : Rewrite<(mul i32:$a, 9), (int_nvvm_popc_i $a)>;");
    expect(opcodes(timesNine, counts)).toEqual(["popc.b32"]);
    const last = withPatterns(`${SCALE}def : Rewrite<(int_acme_scale $a), (mul $a, 5)>, InPhases<["fallback"]>;`);
    expect(await onPtx(scaling, last, Int32Array.of(7))).toEqual([35]);
  });

  test("may be left out", () => {
    const text = kernel("%r = udiv i32 %a, 8");
    expect(opcodes(text, base)).toEqual(["shr.u32"]);
    expect(opcodes(text, extendTarget(base, { without: [/^UDIV_/] }))).toEqual(["div.u32"]);
    expect(opcodes(timesNine, extendTarget(base, { patterns: NINE, without: ["NINE"] }))).toEqual(["mul.lo.s32"]);
  });

  test("may depend on a feature, on constants, on what is legal, and on the number of uses", () => {
    const applies = (header: string, cpu = "sm_90", text = timesNine) =>
      "R" in ruleCoverage([text], withPatterns(`def R : ${header};`, nvptx({ cpu }))).selected;
    const rule = "Rewrite<(mul $a, imm:$c), (add (mul $a, (sub $c, 1)), $a)>, When<[(icmp_eq $c, 9)";
    expect([90, 75].map((sm) => applies(`${rule}]>, Requires<[SM<80>]>`, `sm_${sm}`))).toEqual([true, false]);
    expect(applies(`${rule}]>`, "sm_90", kernel("%r = mul i32 %a, 11"))).toBe(false);
    expect(["ctpop $a", "uaddsat $a, $a"].map((each) => applies(`${rule}, (legal (${each}))]>`))).toEqual([
      true,
      false,
    ]);
    const once = "Rewrite<(xor (OneUse<mul> $a, $b), 5), (xor (xor (mul $a, $b), 4), (ctpop $a))>";
    const product = "%m = mul i32 %a, %a\n%x = xor i32 %m, 5\n%r = sub i32 %x,";
    expect(["%a", "%m"].map((last) => applies(once, "sm_90", kernel(`${product} ${last}`)))).toEqual([true, false]);
  });

  test("in the phase expand is used where no rule is, and in the phase lower makes an operation legal", async () => {
    const count = "def COUNT : Rewrite<(ctpop i32:$a), (and $a, 1)>";
    const text = kernel("%r = call i16 @llvm.ctpop.i16(i16 %a)", "i16");
    const expanding = withPatterns(`${count}, InPhases<["expand"]>;`);
    expect(opcodes(text, expanding)).toContain("popc.b32");
    for (const phase of ["expand", "lower"]) {
      const target = extendTarget(base, { without: [/^POPC/], patterns: `${count}, InPhases<["${phase}"]>;` });
      const narrow = phase === "lower" ? text : kernel("%r = call i32 @llvm.ctpop.i32(i32 %a)");
      expect(await onPtx(narrow, target, Int32Array.of(7))).toEqual([1]);
    }
  });

  test("that loops with others ends in an error that names them", () => {
    const target = withPatterns("def DOUBLE : Rewrite<(shl $a, 1), (mul $a, 2)>;");
    expect(() => compile(kernel("%r = shl i32 %a, 1"), target)).toThrow(
      /3:3: error: the rewrites (DOUBLE, MUL_POWER_OF_TWO|MUL_POWER_OF_TWO, DOUBLE) take what they make, without end[\s\S]*mine.td:1:1: note: DOUBLE/,
    );
    const itself = withPatterns(`${SCALE}def AGAIN : Rewrite<(int_acme_scale $a), (int_acme_scale (add $a, 1))>;`);
    expect(() => compile(scaling, itself)).toThrow("the rewrite AGAIN takes what it makes, without end");
  });

  test.for([
    ["(add $a, $b), (fadd $a, $b)", "type conflict"],
    ["(add $a, $b), (sub $a, $c)", "the pattern has no $c"],
    ["(add i32:$a, $b), (trunc (zext $a))", "cannot infer the type of the result of zext"],
    ["(add:$sum $a, $b), (sub $sum, $b)", "$sum is what this rule replaces"],
    ["(add (load $p), $b), (COPY $b)", "load has effects"],
    ["(add $a, $b), (int_nvvm_activemask)", "cannot take or make an operation with effects"],
    ["(add i32:$a, $b), (ADD_i32_rr $a, $b)", "ADD_i32_rr is no operation"],
    ['(add $a, $b), (Flags<"fast"> (sub $a, $b))', "there is no flag named fast"],
    ['(fadd $a, $b), (fmul $a, FP<"two">)', '"two" is no float'],
    ["(add i32:$a, $b), (bitconvert (f32 (two_to_the $a)))", "two_to_the needs a constant"],
    ["(add $a, $b), (fraction_bits $a)", "type conflict"],
  ])("%s is refused at its line", ([dags, message]) => {
    expect(() => withPatterns(`\ndef BAD : Rewrite<${dags}>;`)).toThrow(
      new RegExp(`^mine.td:2:.*BAD: .*${message.replace(/\$/g, "\\$")}`),
    );
  });

  test("is found dead behind a better one", () => {
    const findings = checkRules(withPatterns("def NEVER : Rewrite<(add i32:$a, 0), (sub $a, 0)>;"));
    const [dead, ...others] = findings.filter(({ kind }) => kind !== "tie");
    expect([dead.message, dead.location.file, dead.notes[0].message, others]).toEqual([
      "NEVER (add.i32 $a, 0) can never fire",
      "mine.td",
      "ADD_ZERO (add $a, 0) goes first",
      [],
    ]);
  });

  describe("in traces", () => {
    const target = withPatterns(NINE);
    const text = kernel("%b = mul i32 %a, 9\n%c = add i32 %b, 0\n%d = mul i32 %c, 7\n%r = urem i32 %d, 16");

    test("stands with each instruction that it led to, and with a line that it took away", () => {
      const traced = trace(text, target, { why: true });
      const instructions = traced.functions[0].blocks[0].instructions.filter(({ rewrites }) => rewrites);
      expect(
        instructions.map(({ instruction, rewrites }) => `${instruction} ${rewrites.map(({ name }) => name)}`),
      ).toEqual(["SHL_i32_ri NINE", "ADD_i32_rr NINE", "AND_i32_ri UREM_POWER_OF_TWO"]);
      const shown = formatTrace(JSON.parse(formatTrace(traced, "json")));
      expect(shown).toContain("rewritten by NINE  mine.td:1");
      expect(shown).toContain("operand 1 is not 9, so not rewritten by NINE");
      expect(shown).toMatch(/was %c = add i32 %b, 0.*\n +rewritten by ADD_ZERO {2}patterns\/rewrites\/Integers.td:\d+/);
      expect(formatTrace(traced, "html")).toContain("after NINE");
    });

    test("is in snapshots and coverage if it is one's own, or if they ask", () => {
      const named = (snapshot: string) => snapshot.match(/(?<=rewritten by )\w+/g);
      expect(named(traceSnapshot(text, base))).toBeNull();
      expect(named(traceSnapshot(text, target))).toEqual(["NINE"]);
      expect(named(traceSnapshot(text, base, { rewrites: true }))).toEqual([
        "MUL_TWICE",
        "UREM_POWER_OF_TWO",
        "ADD_ZERO",
      ]);
      expect(ruleCoverage([kernel("%r = add i32 %a, 0")], target).missed).toContain("NINE");
      expect(ruleCoverage([text], base).missed).not.toContain("SUB_ZERO");
      const { selected, missed } = ruleCoverage([text], base, { rewrites: true });
      expect([selected.ADD_ZERO, missed.includes("SUB_ZERO")]).toEqual([1, true]);
    });
  });
});
