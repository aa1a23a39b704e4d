import { expect, test } from "vitest";
import { interpreter } from "../../run/index.js";
import { ModuleBuilder, printModule, types } from "../../src/ir.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";
import { build, run } from "./build.js";
import { PRINTED, PROGRAMS, printing } from "./programs.js";

const { i32, ptr } = types;

const withAssembly = (b, { out }) => b.store(b.asm(i32, "add.s32 $0, $1, 1;", "=r,r", [b.laneId()]), out);
const everything = () => [
  ...Object.values(PROGRAMS).map(({ params, define }) => build(params, define)),
  build({}, printing),
  build({ out: ptr }, withAssembly),
];

test.each(Object.entries(PROGRAMS))("%s", async (_, { params, define, args, shape, expected }) => {
  const module = build(params, define);
  expect(await run(module, args(), shape)).toEqual(expected);
  expect(await run(printModule(module), args(), shape)).toEqual(expected);
});

test("printf widens its arguments as C does", async () => {
  let printed = "";
  await runKernel(interpreter({ print: (text) => (printed += text) }), build({}, printing), []);
  expect(printed).toBe(PRINTED);
});

test("llvm-as takes what is built", (context) => {
  needs(context, "llvm-as-22");
  for (const module of everything()) expect(runPeer("llvm-as-22", ["-disable-output"], printModule(module))).toBe("");
});

test("the programs use every method", () => {
  const used = new Set();
  let methods = [];
  const watched = (define) => (b, args, m) => {
    methods = Object.keys(b);
    define(new Proxy(b, { get: (_, name: string) => used.add(name) && b[name] }), args, m);
  };
  for (const { params, define } of Object.values(PROGRAMS)) build(params, watched(define));
  // These are in functions that have builders of their own, or are tested apart.
  expect(methods.filter((name) => !used.has(name)).sort()).toEqual([
    "asm",
    "at",
    "fragment",
    "printf",
    "return",
    "while",
  ]);
});

test("names, options and phis come out in the text", () => {
  const m = new ModuleBuilder();
  m.kernel("sum", { n: i32, out: ptr }, { noalias: ["out"], maxThreads: 128 }).define((b, { n, out }) => {
    const total = b.variable(i32, 0, "total");
    b.for({ to: n }, (i) => total.set(b.add(total.get(), i).named("more")));
    b.store(total.get(), out);
  });
  const text = printModule(m.finish());
  expect(text).toContain("ptr noalias %out");
  expect(text).toContain('"nvvm.maxntid"="128"');
  expect(text).toContain("%total = phi i32 [ 0, %entry ], [ %more, %next ]");
  expect(text.match(/phi/g)).toHaveLength(2);
});

test("the builder's own globals keep out of the user's names", () => {
  const module = build({}, (b, _, m) => {
    b.printf("a");
    b.printf("a");
    m.global("string_0", i32);
  });
  expect(module.variables.map(({ name }) => name)).toEqual(["string_1", "string_0"]);
});

test("a fault at run time has the source's location", async () => {
  const location = { file: "toy.k", line: 3, column: 5, lineText: "    out[9] = 1" };
  const module = build({ out: ptr }, (b, { out }) => {
    b.at(location, () => b.store(b.constant(i32, 1), b.gep(i32, out, 9)));
  });
  await expect(run(module, [new Int32Array(1)])).rejects.toMatchObject({ diagnostics: [{ location }] });
});
