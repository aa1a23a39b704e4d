import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  compile,
  extendTarget,
  formatTrace,
  ruleCoverage,
  selectedRules,
  trace,
  traceSnapshot,
} from "../../src/index.js";
import { ModuleBuilder, parseModule, printModule, types } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

const target = nvptx({ cpu: "sm_90" });
const saxpy = readFileSync("ir/examples/saxpy.ll", "utf8");
const instructionsOf = ({ functions }) => functions.flatMap(({ blocks }) => blocks.flatMap((it) => it.instructions));
const find = (traced, start: string) => instructionsOf(traced).find(({ assembly }) => assembly.startsWith(start));

test("it has the instructions of the assembly, in order", () => {
  const printed = compile(saxpy, target).assembly.match(/(?<=^\t)[^.].*;$/gm);
  expect(instructionsOf(trace(saxpy, target)).map(({ assembly }) => assembly)).toEqual(printed);
});

test("an instruction names its rule, the line to edit, and the IR that it covers", () => {
  const traced = trace(saxpy, target, { file: "saxpy.ll" });
  const { rule, variant, registerClasses, covers } = find(traced, "fma");
  expect([rule.name, variant, new Set(registerClasses)]).toEqual(["FMA_f32_rrr", "rrr", new Set(["Float32Regs"])]);
  expect(readFileSync(rule.file, "utf8").split("\n")[rule.line - 1]).toMatch(/^defm FMA :/);
  const lines = covers.map((index) => saxpy.split("\n")[traced.ir[index].location.line - 1].trim());
  expect(lines).toEqual(["%product = fmul contract float %a, %xi", "%sum = fadd contract float %product, %yi"]);
});

test("why gives the first test that each better rule failed", () => {
  const reasons = (start: string, options = {}) =>
    Object.fromEntries(
      find(trace(saxpy, target, { why: true, ...options }), start).lost.map(({ rule, reason }) => [rule.name, reason]),
    );
  expect(reasons("fma")).toMatchObject({ FMA_f32_ftz_rrr: "needs ftz", FMA_f32_rri: "operand 1 is not an immediate" });
  expect(reasons("add.rn", { fpContract: "off" }).FMA_f32_rrr).toMatch(/needs the contract flag/);
  expect(find(trace(saxpy, target), "fma").lost).toBeUndefined();
});

test("a stored JSON trace prints as the live one does", () => {
  const traced = trace(saxpy, target, { why: true });
  expect(formatTrace(JSON.parse(formatTrace(traced, "json")))).toBe(formatTrace(traced));
  expect(() => formatTrace({ ...traced, version: 2 })).toThrow(/version 1/);
});

test("a snapshot has no file or line", () => {
  expect(traceSnapshot(`\n\n${saxpy}`, target)).toBe(traceSnapshot(saxpy, target));
  expect(traceSnapshot(saxpy, target, { why: true })).not.toMatch(/\.td/);
});

test("compiling and tracing leave a module as it was", () => {
  const module = parseModule(saxpy);
  const before = printModule(module);
  expect(selectedRules(module, target)).toEqual(selectedRules(saxpy, target));
  expect(compile(module, target).assembly).toBe(compile(saxpy, target).assembly);
  expect(printModule(module)).toBe(before);
});

test("coverage counts the rules over several inputs", () => {
  const { selected, missed } = ruleCoverage([saxpy, { input: saxpy, options: { ftz: true } }], target);
  expect(selected).toMatchObject({ FMA_f32_rrr: 1, FMA_f32_ftz_rrr: 1, READ_tid_x: 2 });
  expect(missed).toContain("FMA_f64_rrr");
  expect(missed).not.toContain("READ_tid_x");
});

const unary = (line: string) => `define float @f(float %x) {\n%r = ${line}\nret float %r\n}`;

test("why names the flag of the operation at hand", () => {
  const { lost } = find(trace(unary("fdiv float 3.0, %x"), target, { why: true }), "div");
  const reasons = lost.map(({ reason }) => reason).join();
  expect(reasons).toContain("--div approx");
  expect(reasons).not.toContain("--sqrt");
});

test("the maths library's instructions cover the call that they stand for", () => {
  const traced = trace(unary("call float @llvm.exp.f32(float %x)"), target);
  expect(find(traced, "fma").covers.map((index) => traced.ir[index].text)).toEqual([expect.stringContaining("exp")]);
});

test("a builder module's operands have the names of their lines", () => {
  const m = new ModuleBuilder();
  m.kernel("k", { p: types.ptr }).define((b, { p }) => {
    const tile = b.shared(types.i32, 4).named("tile");
    b.store(b.xor(b.threadId(), b.blockId()), tile);
    b.store(b.threadId(), p);
  });
  const traced = trace(m.finish(), target);
  const { nodes, covers } = find(traced, "xor");
  expect(traced.ir[covers[0]].text).toContain(`xor i32 ${nodes[0].operands.join(", ")}`);
  expect(find(traced, "st.global").nodes[0].operands).toEqual([nodes[0].operands[0], "%p.1"]);
  expect(find(traced, "st.shared").assembly).toContain("[tile]");
});

test("coverage tells an anonymous rule from its instruction's own, which snapshots call alike", () => {
  const variant = extendTarget(target, {
    patterns: "def : Pat<(mul i32:$a, 9), (ADD_i32_rr (SHL_i32_ri $a, 3), $a)>;",
  });
  const of = (line: string) => `define i32 @f(i32 %x, i32 %y) {\n%r = ${line}\nret i32 %r\n}`;
  const anonymous = "ADD_i32_rr for (mul.i32 i32:$a, 9)";
  const nine = ruleCoverage([of("mul i32 %x, 9")], variant);
  expect([nine.selected[anonymous], nine.missed.includes("ADD_i32_rr")]).toEqual([1, true]);
  expect(ruleCoverage([of("add i32 %x, %y")], variant).missed).toContain(anonymous);
  expect(selectedRules(of("mul i32 %x, 9"), variant)).toContainEqual({ rule: "ADD_i32_rr", variant: "rr" });
});

test("an input from which no code comes is refused", () => {
  const text = unary("fneg float %x");
  expect(() => traceSnapshot(text.replace("define", "define internal"), target)).toThrow("nothing calls it");
});

test("the second half of a dual-issue pair says where it went", () => {
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    %both = load volatile i64, ptr addrspace(1) %p
    %v = bitcast i64 %both to <2 x float>
    %x = extractelement <2 x float> %v, i32 0
    %y = extractelement <2 x float> %v, i32 1
    %a = fmul float %x, 2.0
    %b = fmul float %y, 4.0
    %sum = fadd float %a, %b
    store float %sum, ptr addrspace(1) %p
    ret void
  }`;
  const instructions = instructionsOf(trace(text, amdgpu({ cpu: "gfx1100" })));
  const pair = instructions.findIndex(({ assembly }) => /v_dual_mul.*::/.test(assembly));
  expect(instructions[pair - 1]).toMatchObject({ assembly: "", reasons: ["issued in the pair that follows"] });
});
