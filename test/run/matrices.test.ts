// The PTX simulator's matrix instructions. The layouts here are the ISA's formulas, shape by shape.

import { describe, expect, test } from "vitest";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { HEADER, kernel, simulate } from "./kernel.js";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const singleBits = (value: number) => new Uint32Array(Float32Array.of(value).buffer)[0];

/** For whole numbers that the format holds. */
const narrow = (exponentBits: number, fractionBits: number) => (value: number) => {
  if (value === 0) return 0;
  const rebias = (128 - 2 ** (exponentBits - 1)) << fractionBits;
  const magnitude = (singleBits(Math.abs(value)) >>> (23 - fractionBits)) - rebias;
  return (value < 0 ? 1 << (exponentBits + fractionBits) : 0) | magnitude;
};

const BITS_OF = {
  f16: narrow(5, 10),
  bf16: narrow(8, 7),
  e4m3: narrow(4, 3),
  e5m2: narrow(5, 2),
  tf32: singleBits,
  f32: singleBits,
  f64: (value: number) => new BigUint64Array(Float64Array.of(value).buffer)[0],
};

const widthOf = (type: string) => (type.startsWith("e") ? 8 : Number(type.replace(/\D/g, "")));

function packed(type: string, values: number[]): Uint32Array {
  const width = widthOf(type);
  const bitsOf = (value: number) => BigInt.asUintN(width, BigInt(BITS_OF[type]?.(value) ?? value));
  const all = values.reduceRight((bits, value) => (bits << BigInt(width)) | bitsOf(value), 0n);
  return Uint32Array.from(range((values.length * width) / 32), (at) =>
    Number(BigInt.asUintN(32, all >> BigInt(32 * at))),
  );
}

function matrix(type: string, rows: number, columns: number, seed: number): number[][] {
  const [least, count] = type === "b1" ? [0, 2] : type.startsWith("u") ? [0, 2 ** widthOf(type)] : [-4, 9];
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return least + ((state >> 8) % count);
  };
  return range(rows).map(() => range(columns).map(next));
}

const product = (a: number[][], b: number[][], c: number[][], times = (x: number, y: number) => x * y) =>
  c.map((row, i) => row.map((sum, j) => b.reduce((so, line, k) => so + times(a[i][k], line[j]), sum)));

const registers = (name: string, count: number) => `{${range(count).map((index) => `${name}${index}`)}}`;

const program = (body: string) => `${HEADER}
.visible .entry k(.param .u64 pa, .param .u64 pb, .param .u64 pc, .param .u64 pd) {
  .reg .b32 t; .reg .b64 a, b, c, d; mov.u32 t, %laneid;
  ld.param.u64 a, [pa]; ld.param.u64 b, [pb]; ld.param.u64 c, [pc]; ld.param.u64 d, [pd];
  ${body}
}`;

/** Runs the instruction on each lane's own words of a, b and c. */
async function onFragments(mnemonic: string, inputs: Uint32Array[], resultWords: number) {
  const bytes = mnemonic.includes("f64") ? 8 : 4;
  const buffers = [...inputs, new Uint32Array(resultWords)];
  const counts = buffers.map(({ byteLength }) => byteLength / 32 / bytes);
  const [a, b, c, d] = [..."abcd"].map((name, index) => ({
    setUp: `.reg .b${8 * bytes} r${name}<16>; mad.wide.u32 ${name}, t, ${counts[index] * bytes}, ${name};`,
    each: (line: (register: string, address: string) => string) =>
      range(counts[index])
        .map((i) => line(`r${name}${i}`, `[${name}+${i * bytes}]`))
        .join(""),
    list: registers(`r${name}`, counts[index]),
  }));
  const loads = [a, b, c].map(({ setUp, each }) => setUp + each((r, at) => `ld.b${8 * bytes} ${r}, ${at};`));
  const body = `${loads.join("\n")} ${d.setUp} ${mnemonic} ${d.list}, ${a.list}, ${b.list}, ${c.list};
    ${d.each((r, at) => `st.b${8 * bytes} ${at}, ${r};`)}`;
  return (await runKernel(ptxSimulator(), program(body), buffers, { block: 32 }))[3];
}

/** `g` is the lane's group of four, and `t` its place in that. */
type Layout = (g: number, t: number, i: number) => [row: number, column: number];

const SUMS: Layout = (g, t, i) => [i < 2 ? g : g + 8, t * 2 + (i & 1)];

const LAYOUTS: [forms: string[], a: Layout, b: Layout][] = [
  [
    ["m8n8k4 f64.f64.f64.f64", "m16n8k4 f64.f64.f64.f64", "m16n8k4 f32.tf32.tf32.f32"],
    (g, t, i) => [g + 8 * i, t],
    (g, t) => [t, g],
  ],
  [
    ["m16n8k8 f32.tf32.tf32.f32", "m16n8k8 f64.f64.f64.f64", "m16n8k16 f64.f64.f64.f64"],
    (g, t, i) => (i % 2 ? [g + 8, i * 2 - 2 + t] : [g, i * 2 + t]),
    (g, t, i) => [t + i * 4, g],
  ],
  [
    ["m16n8k8", "m16n8k16"].flatMap((shape) =>
      ["f16.f16.f16.f16", "f32.f16.f16.f32", "f32.bf16.bf16.f32"].map((types) => `${shape} ${types}`),
    ),
    (g, t, i) => [i & 2 ? g + 8 : g, t * 2 + (i & 1) + (i < 4 ? 0 : 8)],
    (g, t, i) => [t * 2 + (i & 1) + (i < 2 ? 0 : 8), g],
  ],
  [
    ["m8n8k16 s32.s8.u8.s32", "m16n8k16 s32.u8.s8.s32", "m16n8k32 s32.s8.s8.s32"].concat([
      "m16n8k16 f16.e5m2.e4m3.f16",
      "m16n8k32 f32.e4m3.e5m2.f32",
    ]),
    (g, t, i) => [i & 4 ? g + 8 : g, t * 4 + (i & 3) + (i < 8 ? 0 : 16)],
    (g, t, i) => [t * 4 + (i & 3) + (i < 4 ? 0 : 16), g],
  ],
  [
    ["m8n8k32 s32.s4.u4.s32", "m16n8k32 s32.u4.u4.s32", "m16n8k64 s32.s4.s4.s32"],
    (g, t, i) => [i & 8 ? g + 8 : g, t * 8 + (i & 7) + (i < 16 ? 0 : 32)],
    (g, t, i) => [t * 8 + (i & 7) + (i < 8 ? 0 : 32), g],
  ],
  [
    ["m8n8k128 s32.b1.b1.s32.xor.popc", "m16n8k128 s32.b1.b1.s32.and.popc", "m16n8k256 s32.b1.b1.s32.xor.popc"],
    (g, t, i) => [i & 32 ? g + 8 : g, t * 32 + (i & 31) + (i < 64 ? 0 : 128)],
    (g, t, i) => [t * 32 + (i & 31) + (i < 32 ? 0 : 128), g],
  ],
];

function operandsOf(shape: string, types: string, seed = 1) {
  const [m, n, k] = shape.slice(1).split(/[nk]/).map(Number);
  const [td, ta, tb, tc] = types.split(".");
  const [a, b, c] = [matrix(ta, m, k, seed), matrix(tb, k, n, seed + 100), matrix(tc, m, n, seed + 200)];
  const d = product(a, b, c, types.includes("xor") ? (x, y) => x ^ y : undefined);
  return { values: [a, b, c, d], types: [ta, tb, tc, td] };
}

describe("mma", () => {
  test.for(LAYOUTS.flatMap(([forms, a, b]) => forms.map((form) => ({ form, a, b }))))(
    "$form",
    async ({ form, a, b }) => {
      const [shape, suffix] = form.split(" ");
      const { values, types } = operandsOf(shape, suffix);
      const [ra, rb, rc, rd] = [a, b, SUMS, SUMS].map((layout, index) => {
        const held = (lane: number) =>
          range(values[index].flat().length / 32).map((i) => layout(lane >> 2, lane % 4, i));
        return packed(
          types[index],
          range(32)
            .flatMap(held)
            .map(([row, column]) => values[index][row][column]),
        );
      });
      expect(await onFragments(`mma.sync.aligned.${shape}.row.col.${suffix}`, [ra, rb, rc], rd.length)).toEqual(rd);
    },
  );

  test.for(["row.col.f32.f16.f16.f32", "col.row.f32.f16.f16.f16", "row.row.f16.f16.f16.f16"])(
    "m8n8k4.%s is four products",
    async (form) => {
      const [first, second] = form.split(".");
      const products = range(4).map((seed) => operandsOf("m8n8k4", form.slice(8), seed + 1));
      const { types } = products[0];
      const high = (lane: number) => (lane < 16 ? 0 : 4);
      const sums = (type: string) => (lane: number, i: number) =>
        type === "f16"
          ? [(lane % 4) + high(lane), i]
          : [(lane & 1) + (i & 2) + high(lane), (i & 4) + (lane & 2) + (i & 1)];
      const layouts = [
        (lane: number, i: number) => (first === "row" ? [(lane % 4) + high(lane), i] : [i + high(lane), lane % 4]),
        (lane: number, i: number) => (second === "row" ? [lane % 4, i + high(lane)] : [i, (lane % 4) + high(lane)]),
        sums(types[2]),
        sums(types[3]),
      ];
      const [ra, rb, rc, rd] = layouts.map((layout, index) => {
        const held = (lane: number) =>
          range(index < 2 ? 4 : 8)
            .map((i) => layout(lane, i))
            .map(([row, column]) => products[(lane % 16) >> 2].values[index][row][column]);
        return packed(types[index], range(32).flatMap(held));
      });
      expect(await onFragments(`mma.sync.aligned.m8n8k4.${form}`, [ra, rb, rc], rd.length)).toEqual(rd);
    },
  );

  test("integers wrap, unless they are to saturate", async () => {
    const inputs = [0x01010101, 0x01010101, 0x7fffffff].map((word, i) => new Uint32Array(i < 2 ? 32 : 64).fill(word));
    const sum = async (end: string) =>
      (await onFragments(`mma.sync.aligned.m8n8k16.row.col${end}.s32.s8.s8.s32`, inputs, 64))[0];
    expect([await sum(""), await sum(".satfinite")]).toEqual([0x8000000f, 0x7fffffff]);
  });
});

test.for([
  ["m16n16k16", "row.col", "f32.f16.f16.f32", [8, 8, 8, 8]],
  ["m8n32k16", "col.row", "f16.f16.f16.f32", [8, 8, 8, 4]],
  ["m32n8k16", "row.row", "f32.bf16.bf16.f32", [8, 2, 8, 8]],
  ["m16n16k8", "col.col", "f32.tf32.tf32.f32", [4, 4, 8, 8]],
  ["m8n32k16", "row.col", "s32.s8.s8.s32", [1, 4, 8, 8]],
  ["m8n8k32", "row.col", "s32.u4.u4.s32", [1, 1, 2, 2]],
  ["m8n8k128", "row.col", "s32.b1.b1.s32.xor.popc", [1, 1, 2, 2]],
  ["m8n8k4", "col.row", "f64.f64.f64.f64", [1, 1, 2, 2]],
] as const)("wmma.%s.%s.%s loads, multiplies and stores", async ([shape, layouts, suffix, counts]) => {
  const { values, types } = operandsOf(shape, suffix);
  const orders = [...layouts.split("."), "col", "row"];
  const lines = values.map((rows, i) =>
    orders[i] === "row" ? rows : rows[0].map((_, j) => rows.map((row) => row[j])),
  );
  // `a` has a stride of its own.
  lines[0] = lines[0].map((line) => [...line, ...line.map(() => 1)]);
  const [a, b, c, d] = lines.map((each, i) => packed(types[i], each.flat()));
  const [ra, rb, rc, rd] = [..."abcd"].map((name, i) => registers(`r${name}`, counts[i]));
  const form = (i: number) => `${"abcd"[i]}.sync.aligned.${orders[i]}.${shape}.global.${types[i]}`;
  const body = `.reg .b${types[0] === "f64" ? 64 : 32} ra<8>, rb<8>, rc<8>, rd<8>;
    wmma.load.${form(0)} ${ra}, [a], ${lines[0][0].length}; wmma.load.${form(1)} ${rb}, [b]; wmma.load.${form(2)} ${rc}, [c];
    wmma.mma.sync.aligned.${layouts}.${shape}.${suffix.replace(".f16.f16", "")} ${rd}, ${ra}, ${rb}, ${rc};
    wmma.store.${form(3)} [d], ${rd};`;
  const buffers = await runKernel(ptxSimulator(), program(body), [a, b, c, new Uint32Array(d.length)], { block: 32 });
  expect(buffers[3]).toEqual(d);
});

describe("8 by 8 matrices", () => {
  const TILE = ".shared .align 16 .b16 tile[256];";
  // Each element is its index, and lane i points to row 31 - i.
  const FILL = `mov.u32 r4, tile; mad.lo.u32 r5, t, 16, r4; mul.lo.u32 r6, t, 0x80008; add.u32 r6, r6, 0x10000;
    ${range(4)
      .map((i) => `st.shared.b32 [r5+${4 * i}], r6; add.u32 r6, r6, 0x20002;`)
      .join("")}
    xor.b32 r7, t, 31; mad.lo.u32 r7, r7, 16, r4;`;
  const halves = async (body: string) => {
    const words = await simulate(kernel(`${FILL} ${body} st.v4.b32 [out], {r0, r1, r2, r3};`, TILE), { block: 32 });
    return [...new Uint16Array(Uint32Array.from(words).buffer)];
  };
  const held = (at: (matrix: number, row: number, column: number) => number) =>
    range(32).flatMap((lane) => range(8).map((i) => at(i >> 1, lane >> 2, (lane % 4) * 2 + (i & 1))));
  const straight = (matrix: number, row: number, column: number) => (31 - matrix * 8 - row) * 8 + column;
  const transposed = held((matrix, row, column) => straight(matrix, column, row));
  const load = (end = "") => `ldmatrix.sync.aligned.m8n8.x4${end}.shared.b16 {r0, r1, r2, r3}, [r7];`;

  test("ldmatrix gives a row to four lanes, or a column", async () => {
    expect(await halves(load())).toEqual(held(straight));
    expect(await halves(load(".trans"))).toEqual(transposed);
  });

  test("movmatrix transposes", async () => {
    const moves = range(4).map((i) => `movmatrix.sync.aligned.m8n8.trans.b16 r${i}, r${i};`);
    expect(await halves(load() + moves.join(""))).toEqual(transposed);
  });

  test("stmatrix is the reverse of ldmatrix", async () => {
    const store = "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [r7], {r0, r1, r2, r3};";
    expect(await halves(load() + store + load())).toEqual(transposed);
  });

  const X1 = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [r7];";
  const WMMA = "wmma.load.c.sync.aligned.row.m8n8k32.s32 {r0, r1}";

  test("only the lanes that point to a row need an address", async () => {
    expect((await halves(`setp.ge.u32 p, t, 8; @p mov.u32 r7, -1; ${X1}`))[0]).toBe(248);
  });

  test.for([
    [`setp.eq.u32 p, t, 3; @p add.u32 r7, r7, 8; ${X1}`, "thread (3,0,0) of block (0,0,0): misaligned 16-byte read"],
    [`setp.eq.u32 p, t, 31; @p exit; ${X1}`, "ldmatrix needs all 32 lanes"],
    [`setp.eq.u32 p, t, 3; @p ${X1} @!p ${X1}`, "different ldmatrix instructions"],
    ["ldmatrix.sync.aligned.m8n8.x1.b16 {r0}, [out];", "ldmatrix works only on shared memory"],
    [`${WMMA}, [out];`, "the same address and stride in every lane"],
    [`${WMMA}, [base], 9;`, "misaligned 32-byte read"],
    [`${WMMA}, [base], 64;`, "out-of-bounds 32-byte read"],
    ["mma.sync.aligned.m16n8k4.row.col.f32.f16.f16.f32 {r0}, {r0}, {r0}, {r0};", "don't go together"],
    ["mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {r0}, {r0}, {r0}, {r0};", "expected 2 elements, found 1"],
  ])("%s is a located error", async ([body, message]) => {
    const error = await halves(`\n${body}\n`).catch((thrown) => thrown);
    expect(error.diagnostics[0].message).toContain(message);
    expect(error.diagnostics[0].location.lineText).toContain(body);
  });
});

test.for([
  ["tex.1d.v4.u32.s32 {r0, r1, r2, r3}, [d0, {r4}];", "textures and surfaces"],
  ["wgmma.fence.sync.aligned;", "a warpgroup's matrix instructions"],
  ["tcgen05.fence::before_thread_sync;", "tensor memory"],
  ["cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [d0, {r0}], [r1];", "tensor maps"],
  ["mapa.u64 d0, d1, 0;", "what a cluster's blocks do together"],
])("%s is refused by what it is", async ([body, what]) => {
  await expect(simulate(kernel(body))).rejects.toThrow(`needs a GPU: the simulator doesn't run ${what}`);
});
