// What shows only when a built kernel is compiled or launched: unrolling, assertions, and buffers of short floats.

import { describe, expect, test } from "vitest";
import { floatBits, interpreter, ptxSimulator } from "../../run/index.js";
import { printModule, types } from "../../src/ir.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { compileVerified } from "../verified.js";
import { build, run } from "./build.js";

const { i32, bf16, f16, ptr } = types;
const ptx = (code) => compileVerified(code, nvptx({ cpu: "sm_90" }), {}).assembly;
const countOf = (text: string, part: string) => text.split(part).length - 1;

const hashing = (to, unroll) =>
  build({ out: ptr, n: i32 }, (b, { out, n }) => {
    const hash = b.variable(i32, 1);
    b.for({ to: to ?? n, unroll }, (i) => {
      b.if(b.icmp("eq", hash.get(), n), () => b.break());
      hash.set(b.add(b.mul(hash.get(), 31), i));
      b.store(hash.get(), b.gep(i32, out, 1), { volatile: true });
    });
    b.store(hash.get(), out);
  });

describe("an unroll hint", () => {
  test.each([
    [200, undefined, 1, 0],
    [200, true, 200, 0],
    [3, undefined, 3, 0],
    [3, false, 1, 1],
    [3, 4, 3, 0],
    [200, 4, 4, 1],
    [202, 3, 3, 1],
    [undefined, 4, 4, 1],
    [undefined, true, 1, 0],
  ])("for %s turns of %s leaves %i bodies and %i pragmas", async (to, unroll, bodies, pragmas) => {
    const module = hashing(to, unroll);
    for (const code of [module, printModule(module)]) {
      const assembly = ptx(code);
      expect([countOf(assembly, "st.volatile"), countOf(assembly, '.pragma "nounroll"')]).toEqual([bodies, pragmas]);
    }
    for (const n of [0, 1, 5, 31, 962]) {
      const [out] = await runKernel(ptxSimulator(), ptx(module), [new Int32Array(2), n]);
      expect([[...out]]).toEqual(await run(module, [new Int32Array(2), n]));
    }
  });

  test("leaves one test of a constant count", () => {
    const module = build({ out: ptr }, (b, { out }) =>
      b.for({ to: 1000, unroll: 8 }, (i) => b.store(i, out, { volatile: true })),
    );
    expect(countOf(ptx(module), "setp")).toBe(1);
  });

  test("reaches a loop with two ways back", async () => {
    const module = build({ out: ptr }, (b, { out }) => {
      const n = b.variable(i32, b.load(i32, out));
      const turn = () => {
        b.if(b.trunc(n.get(), types.i1), () => {
          n.set(b.add(b.mul(n.get(), 3), 1));
          b.continue();
        });
        n.set(b.lshr(n.get(), 1));
        b.atomicrmw("add", out, b.constant(i32, 1));
      };
      b.while(() => b.icmp("ne", n.get(), 1), turn, undefined, { unroll: 3 });
    });
    expect(countOf(ptx(module), "atom.")).toBe(3);
    expect([...(await runKernel(ptxSimulator(), ptx(module), [Int32Array.of(27)]))[0]]).toEqual([27 + 70]);
  });
});

test("a failed assertion stops the kernel, and says where", async () => {
  const module = build({ n: i32 }, (b, { n }) =>
    b.at({ file: "a.toy", line: 7, column: 1 }, () => b.assert(b.icmp("slt", n, 4), "n < 4")),
  );
  const runners = [
    [(n) => runKernel(interpreter(), module, [n]), "assertion 'n < 4' failed in k at a.toy:7"],
    [(n) => runKernel(ptxSimulator(), ptx(module), [n]), "assertion 'n < 4' failed in k at a.toy:7"],
    [(n) => runOnAmdgpu("gfx1100", printModule(module), [n]), "trap"],
  ];
  for (const [launch, message] of runners) {
    await launch(3);
    await expect(launch(4)).rejects.toThrow(message);
  }
});

test("buffers of halves and bfloats take and give numbers", async () => {
  const module = build({ x: ptr, y: ptr, scale: bf16 }, (b, { x, y, scale }, m) => {
    b.store(b.fmul(b.load(bf16, x), scale), x);
    b.store(b.fadd(b.load(f16, y), b.load(f16, m.global("bias", f16))), y);
  });
  for (const [device, code] of [
    [interpreter(), module],
    [ptxSimulator(), ptx(module)],
  ]) {
    const [x, y] = [device.buffer([1.5, 257], "bf16"), device.buffer(new Float32Array(2), "f16")];
    y.write([0.1, 2049], 0);
    const loaded = device.load(code);
    loaded.global("bias", "f16").write([1]);
    loaded.launch("k", { grid: 1, block: 1 }, [x, y, floatBits([-2], "bf16")]);
    expect([...(await x.read()), ...(await y.read())]).toEqual([-3, 256, 1.099609375, 2048]);
    expect(() => device.buffer([1], "f8")).toThrow('must be "f16" or "bf16"');
  }
});
