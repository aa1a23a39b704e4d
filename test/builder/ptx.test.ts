import { describe, expect, test } from "vitest";
import { ptxSimulator } from "../../run/index.js";
import { compile, formatTrace, trace } from "../../src/index.js";
import { types } from "../../src/ir.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { build } from "./build.js";
import { PRINTED, PROGRAMS, printing } from "./programs.js";

const { i32, ptr } = types;
const target = nvptx({ cpu: "sm_90" });

describe.each([true, false])("with optimize: %s", (optimize) => {
  const ptx = (params, define) => compile(build(params, define), target, { optimize }).assembly;

  test.each(Object.entries(PROGRAMS))("%s", async (_, { params, define, args, shape, expected }) => {
    const buffers = await runKernel(ptxSimulator(), ptx(params, define), args(), shape);
    expect(buffers.map((buffer) => Array.from(buffer))).toEqual(expected);
  });

  test("printf", async () => {
    let printed = "";
    await runKernel(ptxSimulator({ print: (text) => (printed += text) }), ptx({}, printing), []);
    expect(printed).toBe(PRINTED);
  });

  test("inline assembly", async () => {
    const define = (b, { p }) => b.store(b.asm(i32, "add.s32 $0, $1, 1;", "=r,r", [b.load(i32, p)]), p);
    expect(await runKernel(ptxSimulator(), ptx({ p: ptr }, define), [Int32Array.of(41)])).toEqual([Int32Array.of(42)]);
  });
});

test("the compiler's refusal has the source's location", () => {
  const location = { file: "toy.k", line: 9, column: 3 };
  const module = build({}, (b) => b.at(location, () => b.intrinsic("llvm.amdgcn.ds.bpermute", [0, 0])));
  expect(() => compile(module, target)).toThrow(/^toy.k:9:3: error: /);
});

test("a trace has the source's locations and names", () => {
  const module = build({ p: ptr }, (b, { p }) => {
    const count = b.at({ file: "toy.k", line: 12, column: 3 }, () => b.ctpop(b.load(i32, p)).named("ones"));
    b.store(count, p);
  });
  expect(formatTrace(trace(module, target))).toMatch(/popc.*\n.*%ones = .*toy.k:12/);
});
