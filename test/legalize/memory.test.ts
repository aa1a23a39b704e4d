import { describe, expect, test } from "vitest";
import { Ordering, orderingOf } from "../../ir/core/access.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { VARIANT_NAMES } from "../../ir/core/variants.js";
import { interpreter } from "../../run/interpreter/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { expectSame, legalized, nodesOf } from "./harness.js";
import { LEGALITIES } from "./legalities.js";

const G = "ptr addrspace(1)";
const inFunction = (body: string) => `define void @f(ptr %p, ptr %q, i64 %n) {\n${body}\nret void\n}`;
const typesOf = (op: Op, body: string) =>
  nodesOf(inFunction(body))
    .filter((node) => node.op === op)
    .map((node) => `${op === Op.Store ? node.args[0].type : node.type}`);

describe("accesses", () => {
  test.for(["i1", "i16", "i24", "i64", "i65", "i128", "half", "double", "ptr", "ptr addrspace(3)"])(
    "of %s",
    async (t) => {
      for (const align of [1, 2, 4]) await expectSame(t, [t], `%r = freeze ${t} %a`, { align, rows: 4 });
    },
  );

  test.for([
    ["<4 x float>", 16, ["{ float, float, float, float }"]],
    ["<4 x float>", 8, ["{ float, float }", "{ float, float }"]],
    ["<3 x i32>", 16, ["{ i32, i32 }", "i32"]],
    ["<8 x half>", 16, ["{ <2 x half>, <2 x half>, <2 x half>, <2 x half> }"]],
    ["<16 x i8>", 16, ["{ i32, i32, i32, i32 }"]],
    ["i128", 16, ["{ i64, i64 }"]],
    ["{double, double}", 16, ["{ double, double }"]],
  ])("of %s at %i are as wide as they can be", ([t, align, wanted]) => {
    const body = `%v = load ${t}, ptr %p, align ${align}\nstore ${t} %v, ptr %q, align ${align}`;
    expect(typesOf(Op.Load, body)).toEqual(wanted);
    expect(typesOf(Op.Store, body)).toEqual(wanted);
    expect(typesOf(Op.LShr, body)).toEqual([]);
  });
});

describe("transfers", () => {
  const bytes = "<160 x i8>";
  const at = (name, offset) => `%${name} = getelementptr i8, ${G} %a.at, i32 ${offset}`;

  test.for([1, 2, 4, 16])("aligned to %i", async (align) => {
    for (const length of ["0", "7", "31", "75", "%n"]) {
      const check = (setUp: string, call: string) =>
        expectSame(
          bytes,
          [bytes, "i6", "i8"],
          `%n = zext i6 %b to i64\n${setUp}\n${call}\n%r = load ${bytes}, ${G} %a.at, align 16`,
          {
            rows: length === "%n" ? 6 : 1,
            legalities: ["sm_90", "poor"],
          },
        );
      const copy = (name) =>
        `call void @llvm.${name}(${G} align ${align} %to, ${G} align ${align} %from, i64 ${length}, i1 false)`;
      await check(`${at("to", 0)}\n${at("from", 80)}`, copy("memcpy"));
      await check(`${at("to", align)}\n${at("from", 3 * align)}`, copy("memmove"));
      await check(`${at("to", 3 * align)}\n${at("from", align)}`, copy("memmove"));
      await check(at("to", align), `call void @llvm.memset(${G} align ${align} %to, i8 %c, i64 ${length}, i1 false)`);
    }
  });

  test("in a target's own space are straight-line", () => {
    const text = `@arg = external addrspace(101) global [4000 x i8]
      ${inFunction("call void @llvm.memcpy(ptr align 4 %p, ptr addrspace(101) align 4 @arg, i64 4000, i1 false)")}`;
    const [fn] = legalized(text).functions;
    expect(fn.blocks).toHaveLength(1);
    const addresses = fn.blocks[0].nodes
      .filter(({ op }) => op === Op.Load)
      .map(({ args }) => [args[0].op, args[0].imm]);
    expect(addresses).toEqual(Array.from({ length: 1000 }, (_, index) => [Op.Global, 4 * index]));
  });
});

describe("pointers", () => {
  const header = "@tile = addrspace(3) global [64 x {i16, [3 x i32]}] undef";

  test("step through shared memory at its own width", async () => {
    const body = `%i = zext i32 %row to i64
      %j = urem i8 %b, 3
      %p = getelementptr [64 x {i16, [3 x i32]}], ptr addrspace(3) @tile, i64 0, i64 %i, i32 1, i8 %j
      %q = getelementptr i32, ptr addrspace(3) %p, i64 5
      %s = getelementptr i32, ptr addrspace(3) %q, i64 -5
      store i32 %a, ptr addrspace(3) %s
      %g = addrspacecast ptr addrspace(3) %p to ptr
      %r = load i32, ptr %g`;
    await expectSame("i32", ["i32", "i8"], body, { header });
  });

  test("stay null through casts, with no test where they can't be null", async () => {
    const body = `%p = select i1 %a, ptr addrspace(3) null, ptr addrspace(3) @tile
      %g = addrspacecast ptr addrspace(3) %p to ptr
      %r = icmp eq ptr %g, null`;
    await expectSame("i1", ["i1"], body, { header });
    const tests = (text: string) =>
      nodesOf(`${header}\n${inFunction(text)}`).filter(({ op }) => op === Op.Select).length;
    expect(tests("store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %p")).toBe(0);
    expect(tests("%s = addrspacecast ptr %q to ptr addrspace(3)\nstore i8 0, ptr addrspace(3) %s")).toBe(0);
    expect(tests("%s = addrspacecast ptr %q to ptr addrspace(3)\nstore ptr addrspace(3) %s, ptr %p")).toBe(1);
  });
});

describe("atomics", () => {
  const operations = VARIANT_NAMES[Op.AtomicRMW];
  const words = "[2 x i64]";
  const check = (t: string, instruction: string, result = t) => {
    const size = t === "half" ? 2 : /^i\d/.test(t) ? Number(t.slice(1)) / 8 : 8;
    const pair = `{${result}, ${words}}`;
    const body = `%i = urem i32 %row, ${16 / size}
      %p = getelementptr [${size} x i8], ${G} %a.at, i32 %i
      %there = load ${t}, ${G} %p
      %e = select i1 %d, ${t} %there, ${t} %c
      %old = ${instruction}
      %new = load ${words}, ${G} %a.at
      %half = insertvalue ${pair} poison, ${result} %old, 0
      %r = insertvalue ${pair} %half, ${words} %new, 1`;
    return expectSame(pair, [words, t, t, "i1"], body, { rows: 12, legalities: ["sm_90", "poor"] });
  };

  test.for(["i8", "i16", "i32", "i64"])("of %s", async (t) => {
    for (const op of operations.filter((name) => !name.startsWith("f")))
      await check(t, `atomicrmw ${op} ${G} %p, ${t} %b seq_cst`);
    await check(t, `cmpxchg ${G} %p, ${t} %e, ${t} %b acq_rel acquire`, `{${t}, i1}`);
  });

  test.for(["half", "float", "double", "<2 x half>"])("of %s", async (t) => {
    for (const op of operations.filter((name) => name.startsWith("f")))
      await check(t, `atomicrmw ${op} ${G} %p, ${t} %b monotonic`);
    if (t !== "<2 x half>") await check(t, `atomicrmw xchg ${G} %p, ${t} %b monotonic`);
  });

  test("of pointers", async () => {
    await check("ptr", `atomicrmw xchg ${G} %p, ptr %b monotonic`);
    await check("ptr", `cmpxchg ${G} %p, ptr %e, ptr %b monotonic monotonic`, "{ptr, i1}");
    await check("ptr", `load atomic ptr, ${G} %p acquire, align 8`);
  });

  test("lose no update when threads share a word", async () => {
    const text = `define ptx_kernel void @k(${G} %out) {
      %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %i = and i32 %id, 3
      %p = getelementptr i8, ${G} %out, i32 %i
      %old = atomicrmw add ${G} %p, i8 5 monotonic
      ret void
    }`;
    const [out] = await runKernel(interpreter(), legalized(text), [new Uint8Array(4)], { block: 256 });
    expect([...out]).toEqual([64, 64, 64, 64]);
  });

  test("get fences where the target can't order them, and are plain in private memory", () => {
    const shape = (body: string, legality) =>
      nodesOf(inFunction(body), legality)
        .filter(({ op }) => hasTrait(op, Trait.Access) || op === Op.Fence)
        .map(({ op, access }) => `${Op[op]} ${Ordering[orderingOf(access)]}`);
    const add = "%x = atomicrmw add ptr %p, i32 1 acq_rel";
    expect(shape(add, LEGALITIES.sm_90)).toEqual(["AtomicRMW AcqRel"]);
    expect(shape(add, LEGALITIES.sm_60)).toEqual(["Fence Release", "AtomicRMW Monotonic", "Fence Acquire"]);
    const failing = "%x = cmpxchg ptr %p, i32 0, i32 1 release acquire";
    expect(shape(failing, LEGALITIES.sm_90)).toEqual(["CmpXchg AcqRel"]);
    const own = "%a = alloca i32, addrspace(5)\n%x = atomicrmw add ptr addrspace(5) %a, i32 1 seq_cst";
    expect(shape(own, LEGALITIES.sm_60)).toEqual(["Load None", "Store None"]);
  });
});
