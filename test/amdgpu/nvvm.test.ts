// NVVM's float intrinsics give on AMDGPU, and in the interpreter, what their instructions gave on an H200.

import { expect, test } from "vitest";
import { halfFromBits } from "../../run/float/formats.js";
import { interpreter } from "../../run/interpreter/index.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { areNear, patterns, rowsOf, truth } from "../run/truth.js";
import { runOnAmdgpu } from "./run.js";

const LETTERS = { s32: "i", u32: "ui", s64: "ll", u64: "ull", f32: "f", f64: "d" };
const ROUNDINGS = { rn: "round", rz: "trunc", rm: "floor", rp: "ceil" };
const NAMES: [RegExp, (...groups: string[]) => string][] = [
  [/^((?:add|mul|fma|div|sqrt|rcp)\.rn(?:\.ftz)?)\.(f32|f64)$/, (name, type) => `${name}.${LETTERS[type]}`],
  [/^((?:div|r?sqrt|ex2|lg2|sin|cos)\.approx(?:\.ftz)?)\.(f32|f64)$/, (name, type) => `${name}.${LETTERS[type]}`],
  [/^(div\.full(?:\.ftz)?)\.f32$/, (name) => name],
  [/^rcp\.approx\.ftz\.f32$/, () => "rcp.approx.ftz.f"],
  [/^abs\.ftz\.f32$/, () => "fabs.ftz.f"],
  [/^(m(?:in|ax)(?:\.ftz)?)\.(f32|f64)$/, (name, type) => `f${name}.${LETTERS[type]}`],
  [/^(m(?:in|ax))\.NaN\.f32$/, (name) => `f${name}.nan.f`],
  [/^cvt\.(r.)i\.([su](?:32|64))\.(f32|f64)$/, (mode, to, from) => `${LETTERS[from]}2${LETTERS[to]}.${mode}`],
  [/^cvt\.rn(\.ftz|)\.(f32|f64)\.(.(?:32|64))$/, (ftz, to, from) => `${LETTERS[from]}2${LETTERS[to]}.rn${ftz}`],
  [/^cvt\.(r.)i\.(f32|f64)\./, (mode, type) => `${ROUNDINGS[mode]}.${LETTERS[type]}`],
  [/^cvt\.sat\.(f32|f64)/, (type) => `saturate.${LETTERS[type]}`],
  [/^cvt\.rn\.f16\.f32$/, () => "f2h.rn"],
];

const forms = truth.instructions.flatMap((form) => {
  const [pattern, name] = NAMES.find(([each]) => each.test(form.op)) ?? [];
  return pattern ? { ...form, name: name(...pattern.exec(form.op).slice(1)) } : [];
});

const irType = (type: string) => ({ f32: "float", f64: "double" })[type] ?? `i${type.slice(1)}`;

function floatOf(bits: bigint, width: number) {
  const { buffer } = BigUint64Array.of(bits);
  return width === 16 ? halfFromBits(Number(bits)) : new (width === 32 ? Float32Array : Float64Array)(buffer)[0];
}

function agrees({ op, width }, result: string, [input]: bigint[], got: bigint, want: bigint): boolean {
  if (got === want) return true;
  if (result[0] !== "f") return false;
  const [x, y] = [floatOf(got, width), floatOf(want, width)];
  if (Number.isNaN(x) && Number.isNaN(y)) return true;
  if (!/approx|full/.test(op) || !Number.isFinite(x) || !Number.isFinite(y)) return false;
  if (/^(sin|cos)/.test(op)) return Math.abs(floatOf(input, width)) > 100 * Math.PI || Math.abs(x - y) <= 2 ** -14;
  if (op.startsWith("lg2")) return Math.abs(x - y) <= 2 ** -22 * Math.max(1, Math.abs(y));
  return y !== 0 && areNear(op, got, want);
}

test.for(forms)("$name", async (form) => {
  const types = form.op.match(/\b[fsu]\d\d\b/g);
  const [result, from] = [irType(types[0]), irType(types.at(-1))];
  const rows = rowsOf(form);
  const at = (k: number) => `%p${k} = getelementptr [4 x i64], ptr %rows, i32 %t, i32 ${k}`;
  const text = (attributes: string) => `define ptx_kernel void @k(ptr %rows) ${attributes} {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    ${form.operands.map((_, k) => `${at(k)}\n %a${k} = load ${from}, ptr %p${k}`).join("\n")}
    %r = call ${result} @llvm.nvvm.${form.name}(${form.operands.map((_, k) => `${from} %a${k}`)})
    ${at(3)}
    store ${result} %r, ptr %p3
    ret void
  }`;
  const args = () => [BigUint64Array.from(rows.flatMap((row) => [...row, 0n, 0n, 0n].slice(0, 4)))];
  const shape = { block: rows.length };
  const flushing = text('"denormal-fp-math"="preserve-sign"');
  const runs = {
    interpreter: await runKernel(interpreter(), flushing, args(), shape),
    gfx1100: await runOnAmdgpu("gfx1100", text(""), args(), shape),
    "gfx803, flushing": await runOnAmdgpu("gfx803", flushing, args(), shape),
  };
  const hex = (value) => value.toString(16);
  const wrong = Object.entries(runs).flatMap(([where, [results]]) =>
    patterns(form.results).flatMap((want, index) => {
      const got = results[index * 4 + 3];
      if (agrees(form, types[0], rows[index], got, want)) return [];
      return `${where}: ${rows[index].map(hex)} gives ${hex(got)}, not ${hex(want)}`;
    }),
  );
  expect(wrong).toEqual([]);
});

test.each(["prmt", "idp4a.s.s", "idp4a.s.u", "idp4a.u.s", "idp4a.u.u"])("%s of any bytes", async (name) => {
  const text = `define ptx_kernel void @k(ptr %p) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %p, i32 %thread
  %a = load i32, ptr %own
  %b = mul i32 %a, 1664525
  %c = mul i32 %b, 22695477
  %r = call i32 @llvm.nvvm.${name}(i32 %a, i32 %b, i32 %c)
  store i32 %r, ptr %own
  ret void
}`;
  const words = () => [Int32Array.from({ length: 256 }, (_, i) => Math.imul(i, 0x9e3779b1))];
  const onPtx = await runKernel(ptxSimulator(), compile(text, nvptx()).assembly, words(), { block: 256 });
  expect(await runOnAmdgpu("gfx1100", text, words(), { block: 256 })).toEqual(onPtx);
});

test.each([
  ["sin", [Math.SQRT1_2, 0, 1, 0, -1]],
  ["cos", [Math.SQRT1_2, 1, 0, -1, 0]],
])("AMD's %s keeps the fraction of many turns, on every device", async (name, expected) => {
  const text = `define ptx_kernel void @k(ptr %p) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr float, ptr %p, i32 %thread
  %turns = load float, ptr %own
  %r = call float @llvm.amdgcn.${name}.f32(float %turns)
  store float %r, ptr %own
  ret void
}`;
  const turns = () => [Float32Array.of(0.125, -163, 250.25, -200.5, 1000000.75)];
  const shape = { block: 5 };
  for (const [results] of [
    await runKernel(interpreter(), text, turns(), shape),
    await runKernel(ptxSimulator(), compile(text, nvptx()).assembly, turns(), shape),
    await runOnAmdgpu("gfx900", text, turns(), shape),
    await runOnAmdgpu("gfx1100", text, turns(), shape),
  ])
    expect([...results]).toEqual(expected.map((value) => expect.closeTo(value, 6)));
});
