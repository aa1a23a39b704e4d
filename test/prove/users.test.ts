// `verifyRules`, as a user meets it.

import { describe, expect, test } from "vitest";
import { interpreter } from "../../run/interpreter/index.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile, defineTarget, extendTarget, verifyRules } from "../../src/index.js";
import { parseModule } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";

const base = nvptx({ cpu: "sm_90" });
const mine = (patterns: string, hooks = undefined, target = base) =>
  extendTarget(target, { patterns, file: "mine.td", ...(hooks && { hooks }) });
const verify = (target, options = {}) => verifyRules(target, { only: ["mine.td"], jobs: 1, timeout: 60, ...options });
const verdicts = async (target, options = {}) =>
  Object.fromEntries((await verify(target, options)).map(({ name, verdict }) => [name, verdict]));

test("a wrong pattern comes with its line, its values and a kernel that it miscompiles", async () => {
  const target = mine("\ndef SEVEN : Pat<(mul i32:$a, 7), (ADD_i32_rr (SHL_i32_ri $a, 3), $a)>;");
  const [{ verdict, file, line, counterexample }] = await verify(target);
  expect([verdict, file, line]).toEqual(["wrong", "mine.td", 2]);
  const { inputs, source, result, ll } = counterexample;
  const [a, wanted, got] = [inputs.$a, source, result].map((text) => Number(text.split(" ")[1]));
  expect([wanted, got]).toEqual([Math.imul(a, 7), Math.imul(a, 9)]);
  const run = async (device, code) => (await runKernel(device, code, [new Int32Array(1), a]))[0][0];
  expect(await run(interpreter(), parseModule(ll))).toBe(wanted);
  expect(await run(ptxSimulator(), compile(ll, target).assembly)).toBe(got);
});

test("a rule that is wrong for one input in 2^32 is found", async () => {
  const [{ counterexample }] = await verify(
    mine("def RARE : Rewrite<(icmp_ne (mul i32:$a, 1234567), 7654321), (i1 -1)>;"),
  );
  expect(Math.imul(Number(counterexample.inputs.$a.split(" ")[1]), 1234567)).toBe(7654321);
});

test("poison, flags, floats and memory have LLVM's meaning", async () => {
  const expected = {
    NINE: ["proved", "Pat<(mul i32:$a, 9), (ADD_i32_rr (SHL_i32_ri $a, 3), $a)>"],
    SELECT_AS_AND: ["wrong", "Rewrite<(select i1:$a, i1:$b, 0), (and $a, $b)>"],
    SELECT_AS_FROZEN_AND: ["proved", "Rewrite<(select i1:$a, i1:$b, 0), (and $a, (freeze $b))>"],
    ANY_DIVISION: ["wrong", "Rewrite<(sdiv i32:$a, 4), (sra $a, 2)>"],
    EXACT_DIVISION: ["proved", 'Rewrite<(Where<sdiv, 2, "isExact", "exact"> i32:$a, 4), (sra $a, 2)>'],
    MAY_TRAP: [
      "wrong",
      "Rewrite<(mul i32:$a, i32:$b), (select (icmp_eq $b, 0), 0, (or (mul $a, $b), (and (udiv $a, $b), 0)))>",
    ],
    UP_TO_64_BITS: ["wrong", "Rewrite<(icmp_ult (ctpop $a), 65), (i1 -1)>"],
    PLUS_ZERO: ["wrong", 'Rewrite<(fadd f32:$a, FP<"0">), (COPY $a)>'],
    // The product is one value on both sides, whichever sign `nsz` gives its zero. A new one may have the other.
    KEEPS_PRODUCT: ["proved", "Rewrite<(fsub f16:$a, (fneg (fmul $b, $c):$p)), (inherit (fadd $a, $p))>"],
    DROPS_ZERO: [
      "wrong",
      'Rewrite<(fadd (fsub (fabs f32:$a), $b):$p, FP<"0">), (COPY $p)> { let Conditions = [(keeps_denormals $a)]; }',
    ],
    LOOSENS_PRODUCT: ["wrong", 'Rewrite<(fsub f16:$a, (fneg (fmul $b, $c))), (fadd $a, (Flags<"nsz"> (fmul $b, $c)))>'],
    // It is right only where denormals are kept.
    TIMES_ONE: ["wrong", 'Rewrite<(fmul f32:$a, FP<"1">), (COPY $a)>'],
    TIMES_ONE_KEPT: [
      "proved",
      'Rewrite<(fmul f32:$a, FP<"1">), (COPY $a)> { let Conditions = [(keeps_denormals $a)]; }',
    ],
  };
  const entries = Object.entries(expected);
  const target = mine(
    entries.map(([name, [, rule]]) => `def ${name} : ${rule}${rule.endsWith("}") ? "" : ";"}`).join("\n"),
  );
  expect(await verdicts(target)).toEqual(Object.fromEntries(entries.map(([name, [verdict]]) => [name, verdict])));
});

test("a load that may be stale needs memory that doesn't change", async () => {
  const target = mine(`defvar from = Global.Mode;
    foreach hook = ["hasOneUse", "isInvariant"] in {
      defvar read = Where<In<Global, load, 1>, 1, hook, hook>;
      def hook # "" : Pat<(i32 (read:$m from:$p)), (LD_nc_i32 (semantics $m), $p)>;
    }`);
  expect(await verdicts(target)).toEqual({ hasOneUse: "wrong", isInvariant: "proved" });
});

test("a modifier of 0 is not one that is left out, and one with no stated meaning leaves its rule unchecked", async () => {
  const rules = `def LOWS : Pat<(fadd v2f16:$a, v2f16:$b), (V_PK_ADD_F16 $a, $b, (With<"op_sel_hi"> 0))>;
    def CLAMPED : Pat<(fadd v2f16:$a, v2f16:$b), (V_PK_ADD_F16 $a, $b, (With<"clamp"> 1))>;`;
  const target = mine(rules, undefined, amdgpu({ cpu: "gfx1100" }));
  expect(await verdicts(target)).toEqual({ LOWS: "wrong", CLAMPED: "unchecked" });
});

test("a hook with no stated meaning leaves its rule unchecked, and a dag serves as both", async () => {
  const rule = 'def DOUBLE : Pat<(shl i32:$a, ImmLeaf<i32, "isJustOne">), (ADD_i32_rr $a, $a)>;';
  const [hooked] = await verify(mine(rule, { nodeTests: { isJustOne: (node) => node.value === 1n } }));
  expect(hooked).toMatchObject({ verdict: "unchecked", reason: "the hook isJustOne has no stated meaning" });
  const stated = mine(`${rule} def : TestMeans<"isJustOne", (icmp_eq $n, 1)>;`);
  expect(await verdicts(stated)).toEqual({ DOUBLE: "proved" });
  const shift = (amount) => compile(`define i32 @f(i32 %a) {\n%r = shl i32 %a, ${amount}\nret i32 %r\n}`, stated);
  expect([1, 2].map((amount) => shift(amount).assembly.includes("shl"))).toEqual([false, true]);
});

test("what the solver gives up on is no proof, and a proof is kept by its content", async () => {
  const hard = "def HARD : Rewrite<(urem i64:$a, 1000003), (sub $a, (mul (udiv $a, 1000003), 1000003))>;";
  expect(await verdicts(mine(hard), { timeout: 0.001 })).toEqual({ HARD: "tested" });
  const cache = new Map();
  const times = (name, factor) => mine(`def ${name} : Pat<(mul i32:$a, ${factor}), (ADD_i32_rr $a, $a)>;`);
  await verify(times("A", 2), { cache });
  await verify(times("B", 2), { cache });
  expect(cache.size).toBe(1);
  expect(await verdicts(times("A", 3), { cache })).toEqual({ A: "wrong" });
});

describe("a machine of one's own", () => {
  const machine = (rest: string) =>
    defineTarget({
      name: "mini",
      file: "mine.td",
      patterns: `def GPR : RegisterClass<[i32, i16, i8, i1], 32>;
        class Inst<dag results, dag inputs, list<dag> pattern = []> : Instruction {
          let OutOperandList = results;
          let InOperandList = inputs;
          let AsmString = NAME;
          let Pattern = pattern;
        }
        class Binary<SDNode op> : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set i32:$d, (op i32:$a, i32:$b))]>;
        def ADD : Binary<add>;
        def SRL : Binary<srl>;
        def AND : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$n), [(set i32:$d, (and i32:$a, imm:$n))]>;
        ${rest}`,
      pointer: "i32",
      banks: { GPR: { registers: ["r0", "r1", "r2", "r3"], arguments: ["a0"] } },
      syntax: Object.fromEntries(
        "copy swap spill reload jump call enter leave variable".split(" ").map((name) => [name, () => name]),
      ),
    });
  const ownOf = async (rest) => {
    const { ADD, SRL, AND, ...others } = await verdicts(machine(rest));
    expect([ADD, AND]).toEqual(["given", "given"]);
    return others;
  };

  test("may have anything above a narrow value", async () => {
    expect(
      await ownOf(`def ADD8 : Pat<(add i8:$a, i8:$b), (ADD $a, $b)>;
        def DIRTY : Pat<(i32 (zext i8:$a)), (COPY $a)>;
        def CLEAN : Pat<(i32 (zext i16:$a)), (AND $a, 65535)>;`),
    ).toEqual({ ADD8: "proved", DIRTY: "wrong", CLEAN: "proved" });
    const [shift] = await verify(machine("def SRL8 : Pat<(srl i8:$a, i8:$b), (SRL $a, (AND $b, 7))>;"), {
      only: ["SRL8"],
    });
    expect(shift.reason).toContain("above a narrow value");
  });

  test("loses its flags to an instruction that has only a pattern", async () => {
    const steps = ["(CMP $a, $b)", "(set $x, (XOR $a, $b))"];
    const rule = (name, list) =>
      `def ${name} : Pattern<(add (i32 (zext (icmp_slt i32:$a, i32:$b))), (xor $a, $b)), [${list}, (ADD (LESS), $x)]>;`;
    expect(
      await ownOf(`def FLAGS : Register<"flags">;
        def CMP : Inst<(outs), (ins GPR:$a, GPR:$b)>, Implicit<[FLAGS]>;
        def LESS : Inst<(outs GPR:$d), (ins)>, Implicit<[], [FLAGS]>;
        def XOR : Binary<xor>, Implicit<[FLAGS]>;
        def : Semantics<CMP, [(set FLAGS, (icmp_slt i32:$a, i32:$b))]>;
        def : Semantics<LESS, [(set i32:$d, (zext (i1 FLAGS)))]>;
        ${rule("BETWEEN", steps)} ${rule("BEFORE", steps.toReversed())}`),
    ).toEqual({ XOR: "given", BETWEEN: "unchecked", BEFORE: "proved" });
  });

  test("needs a Semantics for a shift past the width, and for an instruction with no pattern", async () => {
    const rules = `def NEG : Inst<(outs GPR:$d), (ins GPR:$a)>;
      def MASKED : Pat<(srl i32:$a, (and i32:$n, 31)), (SRL $a, $n)>;
      def MINUS : Pat<(sub i32:$a, i32:$b), (ADD $a, (NEG $b))>;`;
    expect(await ownOf(rules)).toEqual({ MASKED: "wrong", MINUS: "unchecked" });
    expect(
      await ownOf(`${rules}
        def : Semantics<SRL, [(set i32:$d, (srl i32:$a, (and i32:$b, 31)))]>;
        def : Semantics<NEG, [(set i32:$d, (sub 0, i32:$a))]>;`),
    ).toEqual({ MASKED: "proved", MINUS: "proved" });
  });
});

test("an option that is wrong, and a name that picks nothing, are refused", async () => {
  await expect(verifyRules(base, { only: ["NO_SUCH"] })).rejects.toThrow("no rule or file named NO_SUCH");
  await expect(verifyRules(amdgpu({ cpu: "gfx1100" }), { timeout: 0 })).rejects.toThrow("timeout");
});
