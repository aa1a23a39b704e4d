import { describe, expect, test } from "vitest";
import { constant, floatConstant, floatValue } from "../../ir/core/constants.js";
import { f16, f32, f64 } from "../../ir/core/types.js";
import { interpreter } from "../../run/interpreter/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { seeded } from "./mutate.js";

/** A thread for each pair of a float and an i32. The body turns `%x` and `%n` into `%y` and `%m`, which are 0 unless it does. */
async function map(type, body: string, inputs: [number, number][]) {
  const narrow = type === f64 ? "bitcast" : "fptrunc";
  const code = `define ptx_kernel void @k(ptr %xs, ptr %ns) {
    %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %px = getelementptr double, ptr %xs, i32 %i
    %pn = getelementptr i32, ptr %ns, i32 %i
    %wide = load double, ptr %px
    %x = ${narrow} double %wide to ${type}
    %n = load i32, ptr %pn
    ${body.replaceAll("T", `${type}`).replaceAll("SUFFIX", `f${type.bits}`)}
    %result = ${type === f64 ? "bitcast" : "fpext"} ${type} %y to double
    store double %result, ptr %px
    store i32 ${body.includes("%m =") ? "%m" : 0}, ptr %pn
    ret void
  }`;
  const buffers = [Float64Array.from(inputs, ([x]) => x), Int32Array.from(inputs, ([, n]) => n)];
  const [ys, ms] = await runKernel(interpreter(), code, buffers, { block: inputs.length });
  return inputs.map((_, i) => [ys[i], ms[i]] as number[]);
}

function frexp(x: number): [number, number] {
  let [significand, exponent] = [x, 0];
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  for (; Math.abs(significand) >= 1; exponent++) significand /= 2;
  for (; Math.abs(significand) < 0.5; exponent--) significand *= 2;
  return [significand, exponent];
}

function ldexp(x: number, n: number): number {
  const [significand, exponent] = frexp(x);
  const total = Math.max(-1200, Math.min(1200, exponent + n));
  return significand * 2 ** (total >> 1) * 2 ** (total - (total >> 1));
}

describe.for([f16, f32, f64])("in $keyword", (type) => {
  const round = (x: number) => floatValue(floatConstant(type, x));
  const random = seeded(type.bits);
  const reach = { 16: 45, 32: 290, 64: 2200 }[type.bits];
  const randomBits = () => (BigInt(random(2 ** 32)) << 32n) | BigInt(random(2 ** 32));
  const denormal = () => floatValue(constant(type, 1 + random(1000)));
  const xs = [0, -0, 1, -2.5, Infinity, -Infinity, Number.NaN];
  for (let i = 0; i < 900; i++) xs.push(i % 5 ? floatValue(constant(type, randomBits())) : denormal());
  const inputs = xs.map((x, i): [number, number] => [x, i % 7 ? random(2 * reach) - reach : random(2 ** 32) | 0]);

  test("ldexp rounds once", async () => {
    const results = await map(type, "%y = call T @llvm.ldexp.SUFFIX.i32(T %x, i32 %n)", inputs);
    expect(results).toEqual(inputs.map(([x, n]) => [round(ldexp(x, n)), 0]));
  });

  test("frexp is exact", async () => {
    const body = `%r = call { T, i32 } @llvm.frexp.SUFFIX.i32(T %x)
      %y = extractvalue { T, i32 } %r, 0
      %m = extractvalue { T, i32 } %r, 1`;
    expect(await map(type, body, inputs)).toEqual(xs.map(frexp));
  });

  test("modf keeps the sign", async () => {
    const body = "%r = call { T, T } @llvm.modf.SUFFIX(T %x)\n%y = extractvalue { T, T } %r, 0";
    expect(await map(type, body, inputs)).toEqual(
      xs.map((x) => [Math.abs(x) === Infinity ? 0 * Math.sign(x) : x % 1, 0]),
    );
  });

  test.for([0, 1, 2, 7, 10, -3])("powi raises to %i, known or not", async (n) => {
    const bases = [2, -2, -0.5, -0, 1].map((x): [number, number] => [x, n]);
    for (const exponent of [n, "%n"]) {
      const results = await map(type, `%y = call T @llvm.powi.SUFFIX.i32(T %x, i32 ${exponent})`, bases);
      expect(results).toEqual(bases.map(([x]) => [x ** n, 0]));
    }
  });

  test.for([3, "%n"])("powi raises each lane of a vector to %s", async (exponent) => {
    const body = `%pair = insertelement <2 x T> <T 2.0, T 0.0>, T %x, i32 1
      %powers = call <2 x T> @llvm.powi.v2SUFFIX.i32(<2 x T> %pair, i32 ${exponent})
      %first = extractelement <2 x T> %powers, i32 0
      %second = extractelement <2 x T> %powers, i32 1
      %y = fsub T %first, %second`;
    expect(await map(type, body, [[-4, 3]])).toEqual([[72, 0]]);
  });
});

test.for([
  ["idx", 0, 0x181f, (lane) => (lane & 24) + 3],
  ["up", 1, 0x1800, (lane) => (lane % 8 >= 3 ? lane - 3 : undefined)],
  ["down", 2, 0x181f, (lane) => (lane % 8 < 5 ? lane + 3 : undefined)],
  ["bfly", 3, 9, (lane) => ((lane ^ 3) <= 9 ? lane ^ 3 : undefined)],
] as const)("a shuffle %s says whether its source was in range", async ([name, mode, clamp, source]) => {
  const lanes = Array.from({ length: 32 }, (_, lane): [number, number] => [0, lane]);
  for (const callee of [`${name}.i32p(i32 -1`, `i32(i32 -1, i32 ${mode}`]) {
    const body = `%r = call { i32, i1 } @llvm.nvvm.shfl.sync.${callee}, i32 %n, i32 3, i32 ${clamp})
      %m = extractvalue { i32, i1 } %r, 0
      %found = extractvalue { i32, i1 } %r, 1
      %y = uitofp i1 %found to T`;
    const expected = lanes.map(([, lane]) => (source(lane) === undefined ? [0, lane] : [1, source(lane)]));
    expect(await map(f32, body, lanes)).toEqual(expected);
  }
});
