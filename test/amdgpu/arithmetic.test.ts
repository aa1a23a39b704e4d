// AMDGPU's own expansions, where their estimates are tightest, and the choices that make its code short.

import { describe, expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { seeded } from "../legalize/harness.js";
import { runOnAmdgpu } from "./run.js";

const ROWS = 2048;

/** Each thread finds %r from its %a and %b, and stores that over %a. */
const kernel = (
  type: string,
  lines: string,
) => `define amdgpu_kernel void @k(ptr addrspace(1) %as, ptr addrspace(1) %bs) {
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %block, 6
  %i = add i32 %first, %thread
  %p = getelementptr ${type}, ptr addrspace(1) %as, i32 %i
  %q = getelementptr ${type}, ptr addrspace(1) %bs, i32 %i
  %a = load ${type}, ptr addrspace(1) %p
  %b = load ${type}, ptr addrspace(1) %q
  ${lines}
  store ${type} %r, ptr addrspace(1) %p
  ret void
}`;
const run = async (cpu, text, a, b) => (await runOnAmdgpu(cpu, text, [a, b], { grid: ROWS / 64, block: 64 }))[0];
const assemblyOf = (cpu, text) => compile(text, amdgpu({ cpu })).assembly;

/** Dividends at, just under and just over a multiple of the divisor. */
function pairs(dividendBits: number, divisorBits: number): [bigint, bigint][] {
  const random = seeded(dividendBits);
  const draw = (bits: number) => {
    const noise = [0, 1, 2, 3].reduce((all) => (all << 16n) | BigInt(random(65536)), 0n);
    return BigInt.asUintN(bits, random(3) ? noise : -(noise & 7n) - 1n);
  };
  return Array.from({ length: ROWS }, () => {
    const b = draw(1 + random(divisorBits)) || 1n;
    const a = draw(random(2) ? dividendBits : 1 + random(dividendBits));
    return [BigInt.asUintN(dividendBits, random(4) ? a - (a % b) + BigInt(random(3) - 1) : a), b];
  });
}

describe.each(["gfx803", "gfx942", "gfx1100"])("on %s", (cpu) => {
  test.each(["udiv", "urem", "sdiv", "srem"])("%s is exact, in 64 bits and for a small dividend", async (op) => {
    const isSigned = op[0] === "s";
    const read = (bits, value) => (isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, value);
    const small = isSigned ? 21 : 20;
    const narrowed = `%up = shl i32 %a, ${32 - small}\n%x = ${isSigned ? "a" : "l"}shr i32 %up, ${32 - small}`;
    for (const [bits, used, array, lines] of [
      [64, 64, BigUint64Array, `%r = ${op} i64 %a, %b`],
      [32, small, Uint32Array, `${narrowed}\n%r = ${op} i32 %x, %b`],
    ]) {
      const rows = pairs(used, bits).filter(([a, b]) => read(bits, a) !== -(2n ** 63n) || read(bits, b) !== -1n);
      const column = (index) =>
        array.from({ length: ROWS }, (_, row) => (bits === 64 ? BigInt : Number)(rows[row % rows.length][index]));
      const got = await run(cpu, kernel(`i${bits}`, lines), column(0), column(1));
      const exact = ([a, b]) => (op.endsWith("div") ? read(used, a) / read(bits, b) : read(used, a) % read(bits, b));
      expect(rows.filter((row, index) => BigInt(got[index]) !== BigInt.asUintN(bits, exact(row)))).toEqual([]);
    }
  });

  test("a quotient with !fpmath is within 2.5 ulp, at any exponents", async () => {
    const random = seeded(5);
    const special = [0, -0, 1, Infinity, Number.NaN, 1e-45, 3.4e38];
    const draw = () => (random(9) ? (1 + random(2 ** 23) / 2 ** 23) * 2 ** (random(277) - 149) : special[random(7)]);
    const [a, b] = [0, 1].map(() => Float32Array.from({ length: ROWS }, draw));
    const text = kernel("float", "%r = fdiv float %a, %b, !fpmath !{float 2.5}");
    const got = await run(cpu, text, a.slice(), b);
    const isNear = (value, exact) =>
      Object.is(value, Math.fround(exact)) ||
      Math.abs(value - exact) <= 2.5 * 2 ** Math.max(Math.floor(Math.log2(Math.abs(exact))) - 23, -149);
    expect([...got].filter((value, index) => !isNear(value, a[index] / b[index]))).toEqual([]);
    expect(assemblyOf(cpu, text)).not.toContain("v_div_scale");
  });

  test("a float constant is whole in a mixed or a packed operation", async () => {
    const ones = (array, value) => new array(2 * ROWS).fill(value);
    const mixed = `%half = trunc i32 %a to i16\n%h = bitcast i16 %half to half\n%x = fpext half %h to float
      %y = call float @llvm.fma.f32(float %x, float 1000.25, float 2.0)\n%r = bitcast float %y to i32`;
    const three = await run(cpu, kernel("i32", mixed), ones(Uint32Array, 0x4200), ones(Uint32Array, 0));
    expect(new Float32Array(three.buffer)[0]).toBe(3002.75);
    const packed = "%x = fmul <2 x float> %a, <float 2.0, float 0.0>\n%r = fadd <2 x float> %x, <float 1.0, float 1.0>";
    const pair = await run(cpu, kernel("<2 x float>", packed), ones(Float32Array, 3), ones(Float32Array, 0));
    expect([...pair.slice(0, 2)]).toEqual([7, 1]);
  });

  test.each([
    ["%c = bitcast i32 1065353216 to float", 3],
    ["%c = extractelement <2 x float> <float 0.5, float 1000.25>, i32 1", 3000.75],
    ["%high = extractelement <2 x half> <half 2.0, half -0.375>, i32 1\n%c = fpext half %high to float", -1.125],
    ["%high = extractelement <2 x half> <half 0.0, half 1.875>, i32 1\n%c = fpext half %high to float", 5.625],
  ])("a mixed operation reads a constant that was not folded: %s", async (factor, product) => {
    const lines = `%h = load half, ptr addrspace(1) %q\n%x = fpext half %h to float\n${factor}\n%r = fmul float %x, %c`;
    const args = [new Float32Array(1), Uint32Array.of(0x4200)];
    const [got] = await runOnAmdgpu(cpu, kernel("float", lines), args, {}, { optimize: false });
    expect(got[0]).toBe(product);
  });
});

test("what a loop's divisor needs, and its constants, are found before it", () => {
  const loop = `br label %loop
loop:
  %x = phi i32 [%a, %0], [%r, %loop]
  %quotient = udiv i32 %x, %b
  %r = mul i32 %quotient, 1234567
  %more = icmp ugt i32 %r, 5
  br i1 %more, label %loop, label %done
done:`;
  const [before, body] = assemblyOf("gfx900", kernel("i32", loop)).split(/^\.L\d+_\d+:/m);
  expect([before, body].map((text) => [/v_rcp(_iflag)?_f32/.test(text), /0x12d687/.test(text)])).toEqual([
    [true, true],
    [false, false],
  ]);
});

test("an unaligned word of global memory is one access", () => {
  const text = kernel("i64", "%r = load i64, ptr addrspace(1) %q, align 1").replace(/%[ab] = load.*/g, "");
  const loads = (cpu) => assemblyOf(cpu, text).match(/(flat|global)_load/g).length;
  expect(["gfx803", "gfx900"].map(loads)).toEqual([1, 1]);
});

test.each([
  ["float", 1],
  ["int", 2],
  ["omnipotent char", 2],
])("two loads of int with a store of %s between them are %i", (stored, count) => {
  const lines = `%x = load i32, ptr addrspace(1) %p, !tbaa !3
  store i32 7, ptr addrspace(1) %q, !tbaa !5
  %next = getelementptr i32, ptr addrspace(1) %p, i32 1
  %y = load i32, ptr addrspace(1) %next, !tbaa !3
  %r = mul i32 %x, %y`;
  const text = `${kernel("i32", lines).replace(/%[ab] = load.*/g, "")}
!0 = !{!"Simple C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"${stored}", ${stored.includes("char") ? "!0" : "!1"}, i64 0}
!5 = !{!4, !4, i64 0}`;
  expect(assemblyOf("gfx900", text).match(/global_load/g).length).toBe(count);
});

test("two blocks of a loop share one reciprocal", () => {
  const loop = `br label %loop
loop:
  %x = phi i32 [%a, %0], [%r, %join]
  %quotient = udiv i32 %x, %b
  %isOdd = trunc i32 %quotient to i1
  br i1 %isOdd, label %odd, label %join
odd:
  %again = load volatile i32, ptr addrspace(1) %q
  %rest = urem i32 %again, %b
  br label %join
join:
  %r = phi i32 [%quotient, %loop], [%rest, %odd]
  %more = icmp ugt i32 %r, 5
  br i1 %more, label %loop, label %done
done:`;
  expect(assemblyOf("gfx900", kernel("i32", loop)).match(/v_rcp(_iflag)?_f32/g)).toHaveLength(1);
});

test.each([
  ["i32 0, i32 4, i32 1, i32 5", 0x66225511],
  ["i32 7, i32 6, i32 0, i32 2", 0x33117788],
])("the bytes %s of two words are one permute", async (mask, want) => {
  const lines = `%x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %bytes = shufflevector <4 x i8> %x, <4 x i8> %y, <4 x i32> <${mask}>
  %r = bitcast <4 x i8> %bytes to i32`;
  const text = kernel("i32", lines);
  expect(assemblyOf("gfx900", text).match(/v_(perm|or|and)\w*/g)).toEqual(["v_perm_b32"]);
  const [[got]] = await runOnAmdgpu("gfx900", text, [Uint32Array.of(0x44332211), Uint32Array.of(0x88776655)]);
  expect(got).toBe(want);
});

test.each(["or", "add", "xor"])("two shifts and an %s are one rotation", async (op) => {
  const text = kernel("i32", `%x = shl i32 %a, 13\n%y = lshr i32 %a, 19\n%r = ${op} i32 %y, %x`);
  expect(assemblyOf("gfx900", text).match(/v_(alignbit|lshr)\w*/g)).toEqual(["v_alignbit_b32"]);
  const [[got]] = await runOnAmdgpu("gfx900", text, [Uint32Array.of(0x80001001), Uint32Array.of(0)]);
  expect(got).toBe(0x02003000);
});

test("an index's two bounds are one comparison", async () => {
  const lines = `%x = icmp sge i32 %a, 0\n%y = icmp slt i32 %a, 10\n%in = and i1 %x, %y\n%r = select i1 %in, i32 %b, i32 7`;
  const text = kernel("i32", lines);
  expect(assemblyOf("gfx900", text).match(/v_cmp/g)).toHaveLength(1);
  const args = [Int32Array.of(-1, 0, 9, 10), Int32Array.of(1, 2, 3, 4)];
  expect([...(await runOnAmdgpu("gfx900", text, args, { block: 4 }))[0]]).toEqual([7, 2, 3, 7]);
});

test("a double that passes through a guarded inner loop is never copied", () => {
  const loops = `br label %outer
outer:
  %x = phi double [0.0, %0], [%r, %next]
  %skip = load volatile i1, ptr addrspace(1) %p
  br i1 %skip, label %next, label %inner
inner:
  %sum = phi double [%x, %outer], [%more, %inner]
  %c = load volatile double, ptr addrspace(1) %q
  %more = call double @llvm.fma.f64(double %c, double %c, double %sum)
  %goesOn = fcmp olt double %c, %a
  br i1 %goesOn, label %inner, label %next
next:
  %r = phi double [%x, %outer], [%more, %inner]
  %flag = load volatile i1, ptr addrspace(1) %q
  br i1 %flag, label %outer, label %done
done:`;
  const assembly = assemblyOf("gfx942", kernel("double", loops));
  expect(assembly.slice(assembly.search(/^\.L0_\d+:/m), assembly.lastIndexOf("s_cbranch"))).not.toContain("v_mov");
});

test("a rough quotient by a rough root is a product by its reciprocal", async () => {
  const text = kernel("float", "%root = call afn float @llvm.sqrt.f32(float %b)\n%r = fdiv afn float %a, %root");
  expect(assemblyOf("gfx900", text).match(/v_(rsq|rcp|sqrt)/g)).toEqual(["v_rsq"]);
  const args = [Float32Array.of(6, 1), Float32Array.of(4, 2 ** -140)];
  expect([...(await runOnAmdgpu("gfx900", text, args, { block: 2 }))[0]]).toEqual([3, 2 ** 70]);
});
