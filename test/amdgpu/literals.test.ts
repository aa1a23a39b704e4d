// Literals under `neg` and `abs`, and repeated: llvm-mc takes the text, and the code computes what the interpreter does.

import { expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter } from "../../run/interpreter/index.js";
import { compile, extendTarget } from "../../src/index.js";
import { parseModule } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs } from "../peers.js";
import { checkedAmdgpu } from "./checked.js";
import { llvmObject } from "./llvm.js";

const TYPES = { half: "f16", float: "f32", double: "f64" };
const CONSTANTS = ["3.25", "-3.25", "2.0", "-0.0", "0x7FF0000000000000", "0xFFF0000000000000"];

function kernelOver(type: string): string {
  const abs = (value: string) => `call ${type} @llvm.fabs.${TYPES[type]}(${type} ${value})`;
  const lines = CONSTANTS.flatMap((c, i) => [
    `%neg${i} = fneg ${type} ${c}\n%abs${i} = ${abs(c)}\n%both${i} = fneg ${type} %abs${i}`,
    ...[c, `%neg${i}`, `%abs${i}`, `%both${i}`]
      .flatMap((operand) => [
        `fsub ${type} %x, ${operand}`,
        `fmul ${type} ${operand}, %x`,
        `call ${type} @llvm.fma.${TYPES[type]}(${type} %x, ${type} ${operand}, ${type} ${c.includes("x") ? "1.0" : c})`,
      ])
      .map((value, k) => {
        const at = `getelementptr i64, ptr addrspace(1) %p, i32 ${12 * i + k}`;
        return `%v${i}.${k} = ${value}\n%at${i}.${k} = ${at}\nstore ${type} %v${i}.${k}, ptr addrspace(1) %at${i}.${k}`;
      }),
  ]);
  return `define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
    %x = sitofp i32 %n to ${type}
    ${lines.join("\n")}
    ret void
  }`;
}

const trials = ["gfx900", "gfx1030", "gfx1100"].flatMap((cpu) => Object.keys(TYPES).map((type) => [cpu, type]));

test.for(trials)("%s, %s", async ([cpu, type], context) => {
  needs(context, "llvm-mc-22");
  const text = kernelOver(type);
  const args = [new BigUint64Array(12 * CONSTANTS.length), 5];
  const expected = await runKernel(interpreter(), parseModule(text), args);
  for (const optimize of [true, false]) {
    const { assembly, object } = compile(text, checkedAmdgpu({ cpu }), { optimize });
    for (const code of [object(), llvmObject(isaOf(cpu), assembly)]) {
      expect(await runKernel(amdgpuSimulator({ cpu }), code, args)).toEqual(expected);
    }
  }
});

const MIXED_WIDTHS = `def : Pat<(add (mul (and i32:$a, 65535), (and i32:$b, 65535)), i32:$c), (V_MAD_U32_U16_e64 $a, $b, $c)> {
  let AddedComplexity = 100;
}`;

test.for([
  [1000, "0x3e8, 0x3e8"],
  [-100, "0xff9c, v0"],
  [74565, "0x2345, v0"],
])(
  "%d as a 16-bit and a 32-bit operand shares a literal only if the words are equal",
  async ([c, operands], context) => {
    needs(context, "llvm-mc-22");
    const cpu = "gfx1100";
    const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
    %a = and i32 %n, 65535
    %b = and i32 ${c}, 65535
    %m = mul i32 %a, %b
    %r = add i32 %m, ${c}
    store i32 %r, ptr addrspace(1) %p
    ret void
  }`;
    const target = extendTarget(amdgpu({ cpu }), { patterns: MIXED_WIDTHS });
    const { assembly, object } = compile(text, target, { optimize: false });
    expect(assembly).toMatch(new RegExp(`v_mad_u32_u16 .*, ${operands}$`, "m"));
    const args = [new Int32Array(1), 5];
    const expected = await runKernel(interpreter(), parseModule(text), args);
    for (const code of [object(), llvmObject(isaOf(cpu), assembly)]) {
      expect(await runKernel(amdgpuSimulator({ cpu }), code, args)).toEqual(expected);
    }
  },
);

test.each(["gfx942", "gfx1100"])("on %s, a double's SGPRs serve the blocks that follow from theirs", async (cpu) => {
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    %t = call i32 @llvm.amdgcn.workitem.id.x()
    %own = getelementptr [2 x double], ptr addrspace(1) %p, i32 %t
    %second = getelementptr double, ptr addrspace(1) %own, i32 1
    %x = uitofp i32 %t to double
    %a = fadd double %x, 0x4000000011111111
    store double %a, ptr addrspace(1) %own
    %odd = trunc i32 %t to i1
    br i1 %odd, label %left, label %right
  left:
    %b = fmul double %x, 0x4000000011111111
    %c = fadd double %b, 0x4000000022222222
    store double %c, ptr addrspace(1) %second
    br label %done
  right:
    %d = fmul double %x, 0x4000000022222222
    store volatile double %d, ptr addrspace(1) %second
    br label %done
  done:
    ret void
  }`;
  const { assembly, object } = compile(text, checkedAmdgpu({ cpu }));
  expect(assembly.match(/0x11111111|0x22222222/g)).toEqual(["0x11111111", "0x22222222", "0x22222222"]);
  for (const block of [1, 4]) {
    const expected = await runKernel(interpreter(), parseModule(text), [new Float64Array(8)], { block });
    expect(await runKernel(amdgpuSimulator({ cpu }), object(), [new Float64Array(8)], { block })).toEqual(expected);
  }
});
