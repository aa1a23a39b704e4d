// Every denormal mode means in compiled code what it does in the interpreter, and there what LangRef says.

import { describe, expect, test } from "vitest";
import { interpreter } from "../../run/interpreter/index.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { runKernel } from "../interpreter/run-kernel.js";

const CPUS = ["sm_60", "sm_90", "gfx803", "gfx942", "gfx1100"];
const FLUSH = '"denormal-fp-math"="preserve-sign"';

function run(cpu: string, text: string, args, shape = {}) {
  if (cpu === "interpreter") return runKernel(interpreter(), text, args, shape);
  if (cpu.startsWith("gfx")) return runOnAmdgpu(cpu, text, args, shape);
  return runKernel(ptxSimulator(), compile(text, nvptx({ cpu })).assembly, args, shape);
}

const FORMATS = { half: [16, 10], float: [32, 23], double: [64, 52] };

/** Each thread reads `%a` and `%b` from its row, and writes the bits of each line's value after them. */
function kernelOf(type: string, lines: string[], attributes: string, name = "k") {
  const body = lines.map((line, i) => {
    const result = /^fcmp/.test(line) ? "i1" : (/to (\w+)$/.exec(line)?.[1] ?? type);
    return `%r${i} = ${line.replaceAll("T", type)}
      %p${i} = getelementptr i64, ptr %row, i32 ${i + 2}
      ${result === "i1" ? `%w${i} = zext i1 %r${i} to i32\n store i32 %w${i}` : `store ${result} %r${i}`}, ptr %p${i}`;
  });
  return `define ptx_kernel void @${name}(ptr %rows) ${attributes} {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %row = getelementptr [${lines.length + 2} x i64], ptr %rows, i32 %t
    %second = getelementptr i64, ptr %row, i32 1
    %a = load ${type}, ptr %row
    %b = load ${type}, ptr %second
    ${body.join("\n")}
    ret void
  }`;
}

async function results(cpu: string, text: string, pairs: bigint[][], count: number, kernel = "k") {
  const rows = BigUint64Array.from(pairs.flatMap((pair) => [...pair, ...new Array(count).fill(0n)]));
  const [out] = await run(cpu, text, [rows], { block: pairs.length, kernel });
  return pairs.map((_, row) => [...out.slice(row * (count + 2) + 2, (row + 1) * (count + 2))]);
}

const MODES = ["preserve-sign", "positive-zero", "dynamic", "ieee,preserve-sign", "preserve-sign,ieee"];

describe.each(Object.entries(FORMATS))("%s", (type, [bits, fraction]) => {
  const [sign, least] = [1n << BigInt(bits - 1), 1n << BigInt(fraction)];
  const one = (sign / least / 2n - 1n) * least;
  const [half, tiny] = [one - least, least / 2n];
  const call = (name: string, ...args: string[]) => `call T @llvm.${name}.f${bits}(${args.map((arg) => `T %${arg}`)})`;

  test.each([
    ["ieee", sign | tiny, sign | least],
    ["dynamic", sign | tiny, sign | least],
    ["preserve-sign", sign, sign],
    ["positive-zero", 0n, 0n],
    ["ieee,preserve-sign", sign | tiny, sign],
    ["positive-zero,ieee", 0n, sign | least],
  ])("in the interpreter, %s", async (mode, halved, doubled) => {
    const text = kernelOf(type, ["fmul T %a, %b"], `"denormal-fp-math"="${mode}"`);
    const pairs = [
      [sign | least, half],
      [sign | tiny, one + least],
    ];
    expect(await results("interpreter", text, pairs, 1)).toEqual([[halved], [doubled]]);
  });

  test.each(MODES)("compiled, %s", async (mode) => {
    const lines = [
      ...["fadd", "fsub", "fmul", "fdiv", "frem", "fcmp oeq", "fcmp olt"].map((op) => `${op} T %a, %b`),
      ...["minnum", "maxnum", "minimum", "maximum", "copysign"].map((name) => call(name, "a", "b")),
      ...["canonicalize", "floor", "ceil", "round", "fabs"].map((name) => call(name, "a")),
      call("fma", "a", "b", "a"),
      call("sqrt", "a"),
      ...[3, -3].map((n) => `call T @llvm.ldexp.f${bits}.i32(T %a, i32 ${n})`),
      call("amdgcn.frexp.mant", "a"),
      call("minnum", "b", "a").replace("call", "call nnan"),
      ...Object.entries(FORMATS).flatMap(([to, [width]]) =>
        to === type ? [] : `${width > bits ? "fpext" : "fptrunc"} T %a to ${to}`,
      ),
    ];
    const values = [tiny, sign | 1n, least, sign | (least + 1n), half, sign | (one + 3n * least), sign];
    const pairs = values.flatMap((a) => values.map((b) => [a, b]));
    const text = kernelOf(type, lines, `"denormal-fp-math"="${mode}"`);
    const isNaNBits = (value: bigint) => (value & (sign - 1n)) > sign - least;
    const named = async (cpu: string) =>
      (await results(cpu, text, pairs, lines.length)).flatMap((row, at) =>
        row.map((value, i) => {
          const shown = isNaNBits(value) && !/ to /.test(lines[i]) ? "NaN" : value.toString(16);
          return `${lines[i]} of ${pairs[at].map((each) => each.toString(16))} is ${shown}`;
        }),
      );
    const wanted = await named("interpreter");
    for (const cpu of CPUS) {
      const wrong = (await named(cpu)).flatMap((line, i) =>
        line === wanted[i] ? [] : `${cpu}: ${line}; ${wanted[i]}`,
      );
      expect.soft(wrong.slice(0, 5)).toEqual([]);
    }
  });
});

describe.each(["interpreter", ...CPUS])("%s", (cpu) => {
  const [tiny, one] = [0x80400000n, 0x3f800000n];
  const flushed = 0x80000000n;
  const callee = (attributes: string) => `define internal float @f(float %a, float %b) ${attributes} {
    %r = fmul float %a, %b
    ret float %r
  }`;
  const both = ["fmul T %a, %b", "call T @f(T %a, T %b)"];

  test("a callee has its own mode", async () => {
    const keeps = `${kernelOf("float", both, FLUSH)}\n${callee("")}`;
    expect(await results(cpu, keeps, [[tiny, one]], 2)).toEqual([[flushed, tiny]]);
    const flushes = `${kernelOf("float", both, "")}\n${callee(FLUSH)}`;
    expect(await results(cpu, flushes, [[tiny, one]], 2)).toEqual([[tiny, flushed]]);
  });

  test("a dynamic callee has its kernel's", async () => {
    const dynamic = '"denormal-fp-math"="dynamic"';
    const shared = [kernelOf("float", both, FLUSH), kernelOf("float", both, "", "other"), callee(dynamic)].join("\n");
    expect(await results(cpu, shared, [[tiny, one]], 2)).toEqual([[flushed, flushed]]);
    expect(await results(cpu, shared, [[tiny, one]], 2, "other")).toEqual([[tiny, tiny]]);
    const apart = `${kernelOf("float", both, '"denormal-fp-math"="positive-zero"')}\n${callee(`noinline ${dynamic}`)}`;
    expect(await results(cpu, apart, [[tiny, one]], 2)).toEqual([[0n, 0n]]);
  });

  test("NVVM's operations flush only where their names say so", async () => {
    const lines = ["fmin.f(T %a, T %b)", "mul.rn.f(T %a, T %b)", "floor.f(T %a)", "fmin.ftz.f(T %a, T %b)"];
    const text = kernelOf("float", [...lines.map((line) => `call T @llvm.nvvm.${line}`), "fmul T %a, %b"], FLUSH);
    expect(await results(cpu, text, [[tiny, one]], 5)).toEqual([[tiny, tiny, 0xbf800000n, flushed, flushed]]);
    const least = kernelOf("float", ["call T @llvm.nvvm.fmin.nan.f(T %a, T %b)", "fmul T %a, %b"], FLUSH);
    expect(await results(cpu, least, [[tiny, one]], 2)).toEqual([[tiny, flushed]]);
    const log = kernelOf("float", ["call T @llvm.nvvm.lg2.approx.f(T %a)", "call T @llvm.log2.f32(T %a)"], FLUSH);
    expect(await results(cpu, log, [[0x00400000n, one]], 2)).toEqual([[0xc2fe0000n, 0xff800000n]]);
  });
});

test("a kernel's descriptor has the modes that it asks for", () => {
  const text = kernelOf("float", ["fmul T %a, %b"], `${FLUSH} "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false"`);
  const { assembly } = compile(text, amdgpu());
  for (const setting of ["float_denorm_mode_32", "float_denorm_mode_16_64", "ieee_mode", "dx10_clamp"])
    expect(assembly).toContain(`.amdhsa_${setting} 0`);
  expect(assembly).not.toContain("v_cmp_class");
});

test("no option fuses the operations of a strictfp function", () => {
  const text = (attributes: string) => kernelOf("float", ["fmul T %a, %b", "fadd T %r0, %b"], attributes);
  expect(compile(text(""), nvptx(), { fpContract: "fast" }).assembly).not.toContain("mul.rn");
  expect(compile(text("strictfp"), nvptx(), { fpContract: "fast" }).assembly).toContain("mul.rn");
});

test("an atomic sum on NVPTX keeps denormals, and is one instruction where that changes nothing", async () => {
  const sum = (addend: string, attributes = "") =>
    kernelOf("float", [`atomicrmw fadd ptr %row, T ${addend} monotonic`, "load T, ptr %row"], attributes);
  const values = [0n, 1n, 0x7fffffn, 0x800001n, 0xcffffffn, 0xd000000n, 0xd7fffffn, 0xd800000n, 0x3f800000n];
  const signed = values.flatMap((value) => [value, value | 0x80000000n]);
  const pairs = signed.flatMap((a) => signed.map((b) => [a, b]));
  expect(await results("sm_90", sum("%b"), pairs, 2)).toEqual(await results("interpreter", sum("%b"), pairs, 2));
  const atomics = (text: string) => compile(text, nvptx()).assembly.match(/add\.f32|cas/g);
  expect(atomics(sum("%b")).sort()).toEqual(["add.f32", "cas"]);
  expect(atomics(sum("1.0"))).toEqual(["add.f32"]);
  expect(atomics(sum("%b", FLUSH))).toEqual(["add.f32"]);
  expect(atomics(sum("%b").replace("monotonic", "$&, !amdgpu.ignore.denormal.mode !{}"))).toEqual(["add.f32"]);
  for (const name of ["load.add", "add.gen.f.cta", "add.gen.f.sys"]) {
    const call = `call T @llvm.nvvm.atomic.${name}.f32.p0(ptr %row, T %b)`;
    expect(atomics(kernelOf("float", [call], ""))).toEqual(["add.f32"]);
  }
  const inShared = sum("%b").replace("fadd ptr %row", "fadd ptr addrspacecast (ptr addrspace(3) @s to ptr)");
  expect(atomics(`@s = addrspace(3) global float undef\n${inShared}`)).toEqual(["add.f32"]);
  const difference = sum("%b").replace("fadd", "fsub");
  expect(atomics(difference).sort()).toEqual(["add.f32", "cas"]);
  for (const text of [difference, sum("0.0"), sum("-0.0"), sum("0x36A0000000000000")]) {
    expect(await results("sm_60", text, pairs, 2)).toEqual(await results("interpreter", text, pairs, 2));
  }
});

test("an atomic sum of zero on NVPTX never goes round its loop", async () => {
  const { assembly } = compile(kernelOf("float", ["atomicrmw fadd ptr %row, T %b monotonic"], ""), nvptx());
  const once = assembly.replace(/^(\$\w+):[^:]*atom\S*\.cas[^:]*?bra(?:\.uni)? \1;/m, (loop) =>
    loop.replace(/bra\S* \S+$/, "trap;"),
  );
  const add = (old: number, addend: number) =>
    runKernel(ptxSimulator(), once, [Float32Array.of(old, 0, addend, 0, 0, 0)]);
  for (const old of [0, -0, 2 ** -149, 1])
    for (const zero of [0, -0]) expect((await add(old, zero))[0][0]).toBe(old + zero);
  await expect(add(0, 2 ** -149)).rejects.toThrow("trap");
});

test.each(Object.entries(FORMATS))(
  "fneg and fabs keep the bits of a %s NaN on NVPTX",
  async (type, [bits, fraction]) => {
    const sign = 1n << BigInt(bits - 1);
    const nan = sign - (1n << BigInt(fraction)) + 5n;
    const lines = ["fneg T %a", `call T @llvm.fabs.f${bits}(T %b)`];
    expect(await results("sm_90", kernelOf(type, lines, ""), [[nan, nan | sign]], 2)).toEqual([[nan | sign, nan]]);
    const hidden = `define T @f(T %a) {\n%b = call T @llvm.fabs.f${bits}(T %a)\n%c = fadd T %a, %b\nret T %c\n}`;
    expect(compile(hidden.replaceAll("T", type), nvptx()).assembly).toContain("abs.f");
  },
);
