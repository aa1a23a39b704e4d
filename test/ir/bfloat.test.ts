// bfloat as compiled code computes it, where rounding twice or flushing f32 would go wrong.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter, ptxSimulator } from "../../run/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { seeded } from "../legalize/harness.js";
import { compileVerified } from "../verified.js";

const T = "<2 x bfloat>";
const RESULTS = [
  ...["fadd", "fsub", "fmul", "fdiv"].map((op) => `${op} ${T} %a, %b`),
  `call ${T} @llvm.fma(${T} %a, ${T} %b, ${T} %c)`,
  `call ${T} @llvm.maxnum(${T} %a, ${T} %b)`,
  `call ${T} @llvm.ceil(${T} %a)`,
  `fneg ${T} %a`,
  `select <2 x i1> %less, ${T} %a, ${T} %c`,
  `fptrunc <2 x float> %f to ${T}`,
  `fptrunc <2 x float> %sum to ${T}`,
  `fptrunc <2 x double> %d to ${T}`,
  `sitofp <2 x i32> %n to ${T}`,
  `uitofp <2 x i64> %wide to ${T}`,
];

const kernel = (results: string[], attributes: string) => `
define ptx_kernel void @k(ptr %in, ptr %out) ${attributes} {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ${[..."abc"].map((name, i) => `%${name}.at = getelementptr [3 x ${T}], ptr %in, i32 %t, i32 ${i}\n%${name} = load ${T}, ptr %${name}.at`).join("\n")}
  %joined = shufflevector ${T} %a, ${T} %c, <4 x i32> <i32 2, i32 0, i32 3, i32 1>
  %f = bitcast <4 x bfloat> %joined to <2 x float>
  %n = bitcast <4 x bfloat> %joined to <2 x i32>
  %x = fpext ${T} %a to <2 x float>
  %sum = fadd <2 x float> %x, %f
  %long = zext <2 x i32> %n to <2 x i64>
  %high = shl <2 x i64> %long, splat (i64 29)
  %wide = or <2 x i64> %high, <i64 1, i64 0>
  %bits = add <2 x i64> %wide, splat (i64 ${896n << 52n})
  %d = bitcast <2 x i64> %bits to <2 x double>
  ${results.join().includes("%less") ? `%less = fcmp olt ${T} %a, %b` : ""}
  ${results.map((text, i) => `%r${i} = ${text}\n%to${i} = getelementptr [${results.length} x ${T}], ptr %out, i32 %t, i32 ${i}\nstore ${T} %r${i}, ptr %to${i}`).join("\n")}
  ret void
}`;

const ROWS = 256;
const random = seeded(16);
const CORNERS = [0, 0x8000, 1, 0x7f, 0x80, 0x8001, 0x7f7f, 0x7f80, 0x7fc0, 0x3f80, 0x3fc0, 0x3f81, 0x3f83, 0x1000];
const input = Uint16Array.from({ length: 6 * ROWS }, () =>
  random(3) ? CORNERS[random(CORNERS.length)] : random(65536),
);
// 1.5 * (1 + 3/128) is a tie, which the tiny addend must break.
input.set([0x3fc0, 0x3fc0, 0x3f83, 0x3f83, 0x1000, 0x9000]);

async function computed(device, code, count: number) {
  const [, out] = await runKernel(device, code, [input, new Uint16Array(2 * count * ROWS)], { block: ROWS });
  return Array.from(out, (bits: number) => ((bits & 0x7fff) > 0x7f80 ? "NaN" : bits));
}

test("an fma rounds once", async () => {
  expect((await computed(interpreter(), kernel([RESULTS[4]], ""), 1)).slice(0, 2)).toEqual([0x3fc5, 0x3fc4]);
});

describe.each(["sm_60", "sm_80", "sm_90", "gfx803", "gfx1100"])("%s", (cpu) => {
  const SINGLES = '"denormal-fp-math-f32"="preserve-sign"';
  test.each([
    ["with denormals", RESULTS, ""],
    ["flushing f32", RESULTS, SINGLES],
    ["flushing f32, with conversions alone", RESULTS.slice(9, 11), SINGLES],
    ["flushing all", RESULTS, '"denormal-fp-math"="preserve-sign"'],
  ])("agrees with the interpreter, %s", async (_, results, attributes) => {
    const text = kernel(results, attributes);
    const isNvidia = cpu.startsWith("sm");
    const compiled = compileVerified(text, (isNvidia ? nvptx : amdgpu)({ cpu }), {});
    const got = isNvidia
      ? await computed(ptxSimulator(), compiled.assembly, results.length)
      : await computed(amdgpuSimulator({ cpu }), compiled.object(), results.length);
    const wanted = await computed(interpreter(), text, results.length);
    const at = wanted.findIndex((bits, index) => bits !== got[index]);
    expect(got[at], `${results[(at >> 1) % results.length]} in row ${Math.floor(at / 2 / results.length)}`).toBe(
      wanted[at],
    );
  });
});
