import { describe, expect, test } from "vitest";
import { bfloatToBits, halfToBits } from "../../run/float/formats.js";
import { amdgpuSimulator, interpreter, ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { printModule, types } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";
import { build } from "./build.js";

const { f16, f32, i32, ptr } = types;
const range = (length: number) => Array.from({ length }, (_, index) => index);
const left = (row: number, k: number) => ((row * 7 + k * 3) % 11) - 5;
const right = (k: number, column: number) => ((k * 5 + column * column) % 13) - 6;
const bias = (row: number, column: number) => row - 2 * column;

/** A square of that side, in memory. */
const stored = (side: number, layout: string, at: (row: number, column: number) => number) =>
  range(side).flatMap((line) => range(side).map((along) => (layout === "row" ? at(line, along) : at(along, line))));

describe.each([
  ["f16", "row", "col", "row"],
  ["f16", "col", "row", "col"],
  ["bf16", "row", "row", "col"],
  ["bf16", "col", "col", "row"],
])("%s by %s times by %s, into %s", (name, first, second, third) => {
  const element = types[name];
  // Two steps along 32 by 32 matrices, and then one of a filled factor.
  const module = () =>
    build({ x: ptr, y: ptr, z: ptr, turns: i32 }, (b, { x, y, z, turns }) => {
      const factors = [b.fragment("a", element, { layout: first }), b.fragment("b", element, { layout: second })];
      const [sum, old] = [0, 1].map(() => b.fragment("accumulator", f32, { layout: third }));
      b.for({ to: turns }, (turn) => {
        factors[0].load(b.gep(element, x, b.mul(turn, first === "row" ? 16 : 16 * 32)), 32);
        factors[1].load(b.gep(element, y, b.mul(turn, second === "col" ? 16 : 16 * 32)), 32);
        sum.multiplyAccumulate(...factors);
      });
      factors[0].fill(b.sitofp(turns, element));
      sum.multiplyAccumulate(...factors);
      old.load(z, 16);
      sum.map((product, addend) => b.fma(product, 0.5, addend), old);
      sum.store(z, 16);
    });
  const expected = stored(16, third, (row, column) => {
    const sum = range(32).reduce((so, k) => so + (left(row, k) + (k < 16 ? 0 : 2)) * right(k, column), 0);
    return sum / 2 + bias(row, column);
  });
  async function check(device, code) {
    const toBits = name === "f16" ? halfToBits : bfloatToBits;
    const inputs = [stored(32, first, left), stored(32, second, right)].map((each) => Uint16Array.from(each, toBits));
    const sums = Float32Array.from(stored(16, third, bias));
    expect([...(await runKernel(device, code, [...inputs, sums, 2], { block: 32 }))[2]]).toEqual(expected);
  }

  test("in the interpreter", () => check(interpreter(), module()));

  test.each([true, false])("compiled, with optimize: %s", (optimize) =>
    check(ptxSimulator(), compile(module(), nvptx({ cpu: "sm_80" }), { optimize }).assembly),
  );

  test.each(["gfx803", "gfx90a", "gfx942", "gfx1100", "gfx1200"])("compiled for %s", async (cpu) => {
    for (const optimize of [true, false])
      await check(amdgpuSimulator({ cpu }), compileVerified(module(), amdgpu({ cpu }), { optimize }).object());
  });

  test("compiled by llc", async (context) => {
    needs(context, "llc-22");
    await check(ptxSimulator(), runPeer("llc-22", ["-mtriple=nvptx64", "-mcpu=sm_80"], printModule(module())));
  });
});

const sum = (b) => b.fragment("accumulator", f32);

test.each([
  ["'fragment' has no role \"c\"", (b) => b.fragment("c", f32)],
  ["needs 'half' or 'bfloat' for the role 'a', not the type 'float'", (b) => b.fragment("a", f32)],
  ["'load' needs a pointer", (b) => sum(b).load(b.laneId(), 16)],
  ["a stride of at least 16 that is a multiple of 8, not 20", (b, { p }) => b.fragment("a", f16).load(p, 20)],
  ["with the role 'a', not 'b'", (b) => sum(b).multiplyAccumulate(b.fragment("b", f16), b.fragment("a", f16))],
  [
    "can't multiply 'half' by 'bfloat'",
    (b) => sum(b).multiplyAccumulate(b.fragment("a", f16), b.fragment("b", types.bf16)),
  ],
  ["'map' needs a fragment of this function", (b, { p }) => sum(b).map((x) => x, p)],
  [
    "can't use a fragment from the block",
    (b, { p }) => {
      const made = [];
      b.if(b.icmp("eq", b.blockId(), 0), () => made.push(sum(b)));
      made[0].store(p, 16);
    },
  ],
])("misuse: %s", (message, misuse) => {
  expect(() => build({ p: ptr }, misuse)).toThrow(message);
});

test("a processor without tensor cores refuses them", () => {
  const module = () => build({ p: ptr }, (b, { p }) => sum(b).store(p, 16));
  expect(() => compile(module(), nvptx({ cpu: "sm_60" }))).toThrow("needs sm_70");
});

test.each([
  ["gfx942", "v_mfma"],
  ["gfx1100", "v_wmma"],
  ["gfx1200", "v_wmma"],
])("on %s, warps multiply their own matrices, together and apart", async (cpu, mnemonic) => {
  const module = () =>
    build({ x: ptr, z: ptr }, (b, { x, z }) => {
      const warp = b.lshr(b.threadId(), 5);
      const [a, c, total] = [b.fragment("a", f16), b.fragment("b", f16), sum(b)];
      a.load(b.gep(f16, x, b.mul(warp, 256)), 16);
      c.load(b.gep(f16, x, b.mul(warp, 128)), 16);
      total.multiplyAccumulate(a, c);
      b.for({ to: warp }, () => total.multiplyAccumulate(a, c));
      total.store(b.gep(f32, z, b.mul(warp, 256)), 16);
    });
  const run = (device, code) =>
    runKernel(
      device,
      code,
      [Uint16Array.from(range(768), (i) => halfToBits(right(i, i >> 4))), new Float32Array(768)],
      { block: 96 },
    );
  const result = compile(module(), amdgpu({ cpu }));
  expect(result.assembly).toContain(mnemonic);
  expect(await run(amdgpuSimulator({ cpu }), result.object())).toEqual(await run(interpreter(), module()));
});
