// Targets with rules added or left out, and what a check finds in them.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { checkRules, compile, extendTarget, selectedRules } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { runKernel } from "../interpreter/run-kernel.js";

const kernel = (line: string) => `define ptx_kernel void @k(ptr %p) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %q = getelementptr i32, ptr %p, i32 %t
  %a = load i32, ptr %q
  ${line}
  store i32 %r, ptr %q
  ret void
}`;
const base = nvptx({ cpu: "sm_90" });
const run = async (text: string, target, value: number) =>
  (await runKernel(ptxSimulator(), compile(text, target).assembly, [Int32Array.of(value)]))[0][0];
const faults = (target) => checkRules(target).filter(({ kind }) => kind !== "tie");

test.each([
  ["nvptx", nvptx],
  ["amdgpu", amdgpu],
])("%s has no dead rule and no gap", (_, make) => {
  expect(faults(make())).toEqual([]);
});

test("an added rule is chosen, with the user's hooks, and the base is unchanged", async () => {
  const patterns = `def one_more : ImmLeaf<i32, "isOneMore", SDNodeXForm<imm, "shift">>;
    def SHIFT_ADD : Pat<(mul i32:$a, one_more:$n), (ADD_i32_rr (SHL_i32_ri $a, one_more:$n), $a)>;`;
  const hooks = {
    nodeTests: { isOneMore: ({ value }) => value > 2n && ((value - 1n) & (value - 2n)) === 0n },
    transforms: { shift: ({ value }) => Math.log2(Number(value - 1n)) },
  };
  const target = extendTarget(base, { patterns, hooks, file: "extra.td" });
  const names = (factor: number, on = target) =>
    selectedRules(kernel(`%r = mul i32 %a, ${factor}`), on).map(({ rule }) => rule);
  expect(names(17)).toContain("SHIFT_ADD");
  expect(names(18)).not.toContain("SHIFT_ADD");
  expect(names(17, base)).not.toContain("SHIFT_ADD");
  expect(await run(kernel("%r = mul i32 %a, 17"), target, 3)).toBe(51);
});

test("a node that a hook has kept can still be read after the compile, in a variant of a variant too", () => {
  const kept = [];
  const patterns = `def seen : PatFrag<(ops node:$a, node:$b), (xor node:$a, node:$b), "see">;
    def SEEN : Pat<(seen i32:$a, i32:$b), (ADD_i32_rr $a, $b)>;`;
  const target = extendTarget(base, { patterns, hooks: { nodeTests: { see: (node) => kept.push(node) < 0 } } });
  for (const each of [target, extendTarget(target, { patterns: "" })]) compile(kernel("%r = xor i32 %a, %t"), each);
  expect(kept.length).toBeGreaterThan(1);
  for (const { operands } of kept) expect(operands.map(({ type }) => type)).toEqual(["i32", "i32"]);
});

test("an operation that loses its rules is expanded, and one that gains a rule is not", async () => {
  const count = kernel("%r = call i32 @llvm.ctpop.i32(i32 %a)");
  const poorer = extendTarget(base, { without: [/^POPC/] });
  expect(compile(count, poorer).assembly).not.toContain("popc");
  expect(await run(count, poorer, 0x1234)).toBe(5);
  const patterns = `def COUNT : Instruction {
    let OutOperandList = (outs Int32Regs:$d);
    let InOperandList = (ins Int32Regs:$a);
    let AsmString = "popc.b32 $d, $a; // ours";
    let Pattern = [(set i32:$d, (ctpop i32:$a))];
  }`;
  expect(compile(count, extendTarget(poorer, { patterns })).assembly).toContain("// ours");
  expect(faults(poorer)).toEqual([]);
});

test("a missing rule is a gap, and its error shows the nearest misses", () => {
  const target = extendTarget(base, { without: ["XOR_i32_rr"] });
  expect(faults(target).map(({ message }) => message)).toEqual(["no rule covers xor (i32, i32) to i32"]);
  expect(() => compile(kernel("%r = xor i32 %a, %t"), target)).toThrow(
    /Bits.td:\d+:1: note: XOR_i32_ri .* operand 1 is thread.id x, not|is not an immediate/,
  );
  expect(() => extendTarget(base, { without: ["XOR"] })).toThrow("there is no rule named XOR");
});

test("AMDGPU takes added rules too", async () => {
  const patterns = "def THRICE : Pat<(mul i32:$a, 3), (V_ADD3_U32_e64 $a, $a, $a)>, Requires<[OnGFX9]>;";
  const target = extendTarget(amdgpu({ cpu: "gfx900" }), { patterns });
  const text = kernel("%r = mul i32 %a, 3");
  expect(compile(text, target).assembly).toContain("v_add3_u32");
  expect(await runOnAmdgpu("gfx900", text, [Int32Array.of(14)], {}, {}, () => target)).toEqual([Int32Array.of(42)]);
});

describe("a check finds", () => {
  const patterns = `def A : Predicate<"own">;
    def NotA : Predicate<"!own">;
    class Use<dag source, int rank = 0> : Pat<source, (COPY $a)> { let AddedComplexity = rank; }
    def WIDE : Use<(sub (xor i32:$a, i32:$b), i32:$c), 50>;
    def NARROW : Use<(sub (xor i32:$a, 7), i32:$c)>;
    def WITH : Use<(sub (and i32:$a, i32:$b), i32:$c), 50>, Requires<[A]>;
    def WITHOUT : Use<(sub (and i32:$a, i32:$b), i32:$c), 50>, Requires<[NotA]>;
    def BETWEEN : Use<(sub (and i32:$a, i32:$a), i32:$c)>;
    def NEVER : Use<(sub i32:$a, 9)>, Requires<[A, NotA]>;
    def FUTURE : Use<(sub i32:$a, 10)>, Requires<[Predicate<"hasSM(900)">]>;
    def EXPANDED : Use<(IntNode<"sshl.sat", 2> i32:$a, 1)>;
    def SAME : Use<(sub (or i32:$a, i32:$a), i32:$c), 50>;
    def SPARED : Use<(sub (or i32:$a, i32:$b), i32:$c)>;
    def LEFT : Use<(sub (shl i32:$a, i32:$b), i32:$c), 20>;
    def RIGHT : Use<(sub i32:$a, (srl i32:$b, i32:$c)), 20>;`;
  const findings = checkRules(
    extendTarget(base, { patterns, file: "x.td", hooks: { features: { own: () => false } } }),
  );
  const about = (name: string, kind: string) =>
    findings.find((it) => it.kind === kind && it.message.startsWith(`${name} `));
  const others = ({ notes }) => notes.map(({ message }) => message.split(" ")[0]);

  test("a shadowed rule, and what shadows it", () => {
    expect(about("NARROW", "dead").location).toMatchObject({ file: "x.td", line: 5 });
    expect(others(about("NARROW", "dead"))).toEqual(["WIDE"]);
    expect(others(about("BETWEEN", "dead"))).toEqual(["WITH", "WITHOUT"]);
  });

  test("rules that nothing can satisfy", () => {
    expect(about("NEVER", "dead").message).toContain("a test and its opposite");
    expect(about("FUTURE", "dead").message).toContain("no processor");
    expect(about("EXPANDED", "dead").message).toContain("expanded first");
  });

  test("a tie", () => {
    expect(others(about("RIGHT", "tie"))).toEqual(["LEFT"]);
  });

  test("nothing in rules that can fire", () => {
    for (const name of ["WITH", "WITHOUT", "SPARED", "SAME", "RIGHT"]) expect(about(name, "dead")).toBeUndefined();
    expect(about("WITHOUT", "tie")).toBeUndefined();
  });
});

test("an operation is legal through a rewrite only while rules select what that makes", async () => {
  const target = extendTarget(amdgpu({ cpu: "gfx1100" }), {
    without: [/^V_(MIN3?|MINMAX|MAXMIN)_U32/, "S_MIN_U32", /^V_FIRST_BIT/, "V_CLAMP_natural"],
  });
  expect(faults(target)).toEqual([]);
  const { object, assembly } = compile(kernel("%r = udiv i32 1000, %a"), target);
  expect(assembly).not.toContain("v_rcp");
  const [[quotient]] = await runKernel(amdgpuSimulator({ cpu: "gfx1100" }), object(), [Int32Array.of(7)]);
  expect(quotient).toBe(142);
});

test("what a rewrite makes of a legal operation counts as needed", () => {
  const target = extendTarget(amdgpu({ cpu: "gfx1100" }), { without: [/^V_MAX_F32/, "CANONICALIZE_F32"] });
  expect(faults(target).map(({ message }) => message)).toContain("no rule covers canonicalize (f32) to f32");
});

test("a ComplexPattern's RootOpcode takes one intrinsic, and not the others", () => {
  const target = extendTarget(base, {
    patterns: `let RootOpcode = "llvm.nvvm.mul24.i" in def Both : ComplexPattern<i32, 2, "both", 50> {
        let OperandNames = ["a", "b"];
      }
      def : Pat<(i32 Both:$x), (SUB_i32_rr $x)>;`,
    hooks: { complexPatterns: { both: ({ operands }) => [...operands] } },
  });
  const subtracts = (name: string) =>
    compile(kernel(`%r = call i32 @llvm.nvvm.${name}(i32 %a, i32 %t)`), target).assembly.includes("sub.s32");
  expect(["mul24.i", "mul24.ui"].map(subtracts)).toEqual([true, false]);
});
