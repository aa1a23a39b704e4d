// A fault that a user's patterns cause names their file, even where it shows only in a compile.

import { expect, test } from "vitest";
import { compile, extendTarget } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

const KERNEL = `define ptx_kernel void @k(ptr %p) {
  %a = load volatile i32, ptr %p
  %x = mul i32 %a, 77
  store i32 %x, ptr %p
  ret void
}`;
const instruction = (fields: string) => `def M : Instruction {
  let OutOperandList = (outs Int32Regs:$d); let InOperandList = (ins Int32Regs:$a, O:$n); let AsmString = "m $n;";
  ${fields} }
  def : Pat<(mul i32:$a, 77), (M $a, 5)>;`;
const broken = () => {
  throw new Error("no");
};

test.each([
  ["the hook t threw", 'def : Pat<(mul i32:$a, ImmLeaf<i32, "t">), (ADD_i32_rr $a, $a)> { let AddedComplexity = 9; }'],
  [
    "the hook x gave",
    'def : Pat<(mul i32:$a, imm:$n), (ADD_i32_ri $a, (SDNodeXForm<imm, "x"> $n))> { let AddedComplexity = 9; }',
  ],
  ["no PrintMethod", `def O : Operand<i32> { let PrintMethod = "odd"; } ${instruction("")}`],
  ["no spelling", `def O : Operand<i32> { let Spellings = ["a"]; } ${instruction("")}`],
  ["M has Constraints", `def O : Operand<i32>; ${instruction('let Constraints = "$a = $d";')}`],
])("%s", (cause, patterns) => {
  const hooks = { nodeTests: { t: broken }, transforms: { x: () => 0.5 } };
  const attempt = () =>
    compile(KERNEL, extendTarget(nvptx(), { patterns, hooks, file: "mine.td" }), { optimize: false });
  expect(attempt).toThrow(new RegExp(`mine\\.td:\\d.*${cause}|${cause}[^]*mine\\.td:\\d`));
});

test("an instruction that the processor lacks", () => {
  const patterns = "def : Pat<(mul i32:$a, 77), (V_ADD3_U32_e64 $a, $a, $a)> { let AddedComplexity = 99; }";
  const target = extendTarget(amdgpu({ cpu: "gfx803" }), { patterns, file: "mine.td" });
  expect(() => compile(KERNEL, target)).toThrow(/^mine\.td:1:1: error: .*gfx803 does not have/);
}, 60_000);
