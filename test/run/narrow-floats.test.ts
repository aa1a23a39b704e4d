// The PTX simulator's bfloat, tf32, 8-bit floats and pairs of integers. The results are worked out from their definitions.

import { expect, test } from "vitest";
import { converter, ENCODINGS } from "../../run/float/encodings.js";
import { Rounding } from "../../run/float/formats.js";
import { kernel, simulate } from "./kernel.js";

/** The result is in h0 or r0. */
async function resultOf(body: string) {
  const store = / h0,/.test(body) ? "st.b16 [out], h0;" : "st.b32 [out], r0;";
  return (await simulate(kernel(`${body} ${store}`)))[0].toString(16);
}

const shorts = (...words: string[]) => words.map((word, index) => `mov.b16 h${index + 1}, 0x${word};`).join(" ");
const pairs = (...words: string[]) => words.map((word, index) => `mov.b32 r${index + 1}, 0x${word};`).join(" ");

test.for([
  // 1 + 2^-8 is a tie, and 1 + 2^-7 + 2^-8 is the next one.
  [`${pairs("3f813f80", "3b803b80")} add.rn.bf16x2 r0, r1, r2;`, "3f823f80"],
  [`${shorts("3f81", "3f81", "bf82")} fma.rn.bf16 h0, h1, h2, h3;`, "3880"],
  [`${pairs("40004000", "c0404040", "3f803f80")} fma.rn.relu.bf16x2 r0, r1, r2, r3;`, "40e0"],
  [`${shorts("0001", "4000")} mul.bf16 h0, h1, h2;`, "2"],
  [`${shorts("7f80", "7f80")} sub.bf16 h0, h1, h2;`, "7fff"],
  [`${pairs("7fc0bf80", "40004000")} min.bf16x2 r0, r1, r2;`, "4000bf80"],
  [`${pairs("7fc0bf80", "40004000")} max.NaN.bf16x2 r0, r1, r2;`, "7fff4000"],
  [`${pairs("3f80c000")} neg.bf16x2 r0, r1;`, "bf804000"],
  [`${pairs("4040bf80")} ex2.approx.ftz.bf16x2 r0, r1;`, "41003f00"],
  [`${pairs("7f003f80", "7f804000")} setp.lt.bf16x2 p|q, r1, r2; selp.u32 r3, 1, 0, p; selp.u32 r0, r3, 0, q;`, "1"],
  [`${pairs("40003f80", "3f804000")} set.gt.bf16x2.bf16x2 r0, r1, r2;`, "3f800000"],
  [`${pairs("7fffffff", "00010002")} add.s16x2 r0, r1, r2;`, "80000001"],
  [`${pairs("8000ffff", "00010002")} min.s16x2 r0, r1, r2;`, "8000ffff"],
  [`${pairs("8000ffff", "00010002")} min.u16x2 r0, r1, r2;`, "10002"],
  [`${pairs("80000005", "ffff0002")} max.s16x2.relu r0, r1, r2;`, "5"],
  ["min.relu.s32 r0, -3, 7;", "0"],
  ["cvt.rn.bf16.f32 h0, 0f3f818000;", "3f82"],
  ["cvt.rz.bf16.f32 h0, 0f3f81ffff;", "3f81"],
  ["cvt.rn.bf16.f64 h0, 0d3ff0100000000001;", "3f81"],
  ["cvt.rn.bf16.s32 h0, 0x1010001;", "4b81"],
  ["cvt.rn.satfinite.bf16.f32 h0, 0f7f800000;", "7f7f"],
  ["cvt.rn.relu.bf16x2.f32 r0, 1.0, -1.0;", "3f800000"],
  ["cvt.rn.satfinite.f16x2.f32 r0, -1e9, 1.0;", "fbff3c00"],
  [`${shorts("c020")} cvt.rzi.s32.bf16 r0, h1;`, "fffffffe"],
  [`${shorts("c020")} cvt.f32.bf16 r0, h1;`, "c0200000"],
  [`${shorts("4780")} cvt.rn.f16.bf16 h0, h1;`, "7c00"],
  [`${shorts("4020")} cvt.rni.bf16.bf16 h0, h1;`, "4000"],
  ["cvt.rna.tf32.f32 r0, 0fbf801000;", "bf802000"],
  ["cvt.rn.tf32.f32 r0, 0fbf801000;", "bf800000"],
  ["cvt.rna.satfinite.tf32.f32 r0, 0f7f7fffff;", "7f7fe000"],
  ["cvt.rn.satfinite.e4m3x2.f32 h0, 1000.0, -1.0625;", "7eb8"],
  ["cvt.rn.satfinite.e4m3x2.f32 h0, 0fffc00000, 0.001953125;", "7f01"],
  ["cvt.rn.satfinite.relu.e5m2x2.f32 h0, 0f7f800000, -1.0;", "7b00"],
  [`${pairs("3d80bc00")} cvt.rn.satfinite.e5m2x2.f16x2 h0, r1;`, "3ebc"],
  [`${shorts("7e81")} cvt.rn.f16x2.e4m3x2 r0, h1;`, "5f009800"],
  [`${shorts("7c7d")} cvt.rn.f16x2.e5m2x2 r0, h1;`, "7c007fff"],
  ["cvt.pack.sat.s8.s32.b32 r0, -200, 300, 0xabcd1234;", "1234807f"],
  [`${pairs("3f804000")} st.b32 [out], r1; red.add.noftz.bf16x2 [out], r1; ld.b32 r0, [out];`, "40004080"],
  [
    `${shorts("3f80", "c000")} red.global.max.noftz.v2.bf16 [out+4], {h1, h2};
    atom.global.add.v2.f32 {r1, r0}, [out], {r2, r3};`,
    "3f80",
  ],
])("%s gives %s", async ([body, bits]) => {
  expect(await resultOf(body)).toBe(bits);
});

test.for([
  ["e4m3", 448, 2 ** -9],
  ["e5m2", 57344, 2 ** -16],
  ["e3m2", 28, 2 ** -4],
  ["e2m3", 7.5, 2 ** -3],
  ["e2m1", 6, 0.5],
] as const)("%s reaches %d, keeps each of its values, and rounds ties to even", ([name, most, least]) => {
  const encoding = ENCODINGS[name];
  const convert = converter(encoding, { rounding: Rounding.Nearest, relu: false, satfinite: true });
  expect([encoding.decode(convert(Infinity)), encoding.decode(1)]).toEqual([most, least]);
  for (let code = 0; code < convert(most); code++) {
    const [value, next] = [encoding.decode(code), encoding.decode(code + 1)];
    expect([convert(value), convert((value + next) / 2)]).toEqual([code, code + (code & 1)]);
    expect(encoding.decode(convert(-value))).toBe(-value);
  }
});
