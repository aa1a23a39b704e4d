import { describe, expect, test } from "vitest";
import { Op } from "../../ir/core/ops.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { expectSame, nodesOf } from "./harness.js";

const same = (result, operands, body, options = {}) => expectSame(result, operands, body, { rows: 12, ...options });

const VECTORS: [number, string][] = [
  [1, "i32"],
  [5, "i1"],
  [2, "i8"],
  [3, "i8"],
  [16, "i8"],
  [2, "i16"],
  [6, "i16"],
  [3, "i5"],
  [3, "i24"],
  [2, "i128"],
  [2, "half"],
  [3, "half"],
  [6, "half"],
  [4, "float"],
  [3, "double"],
  [2, "ptr addrspace(3)"],
];

describe.for(VECTORS)("<%i x %s>", ([length, lane]) => {
  const v = `<${length} x ${lane}>`;
  const of = (other: string) => `<${length} x ${other}>`;
  const isInteger = lane.startsWith("i");
  const isPointer = lane.startsWith("ptr");

  test("moves lanes", async () => {
    const index = `%i = urem i8 %b, ${length}`;
    await same(lane, [v], `%r = extractelement ${v} %a, i64 ${length - 1}`);
    await same(lane, [v, "i8"], `${index}\n%r = extractelement ${v} %a, i8 %i`);
    await same(v, [v, lane], `%r = insertelement ${v} %a, ${lane} %b, i16 ${length >> 1}`);
    await same(v, [v, "i8", lane], `${index}\n%r = insertelement ${v} %a, ${lane} %c, i8 %i`);
    const mask = [2 * length - 1, 0, length, length - 1].map((each) => `i32 ${each}`);
    await same(`<4 x ${lane}>`, [v, v], `%r = shufflevector ${v} %a, ${v} %b, <4 x i32> <${mask}>`);
    await same(v, ["i1", v], `%r = select i1 %a, ${v} %b, ${v} zeroinitializer`);
    await same(v, [of("i1"), v, v], `%s = select ${of("i1")} %a, ${v} %b, ${v} %c\n%r = freeze ${v} %s`);
  });

  test("computes lane by lane", async () => {
    const unary = (name, result) => same(result, [v], `%r = call ${result} @llvm.${name}(${v} %a)`);
    await same(of("i1"), [v, v], `%r = ${isInteger || isPointer ? "icmp ult" : "fcmp ole"} ${v} %a, %b`);
    if (isPointer) {
      await same(of("i48"), [v], `%r = ptrtoint ${v} %a to ${of("i48")}`);
      await same(v, [v], `%r = getelementptr {i8, i32}, ${v} %a, ${of("i4")} <i4 1, i4 2>, i32 1`);
    } else if (isInteger) {
      const pair = `{${v}, ${of("i1")}}`;
      await same(v, [v, v], `%s = add ${v} %a, splat (${lane} 1)\n%r = mul ${v} %s, %b`);
      await same(pair, [v, v], `%r = call ${pair} @llvm.sadd.with.overflow(${v} %a, ${v} %b)`);
      await same(of("half"), [v], `%r = sitofp ${v} %a to ${of("half")}`);
      for (const op of ["add", "xor", "and", "or", "smin", "umax"]) await unary(`vector.reduce.${op}`, lane);
    } else {
      await same(v, [v, v], `%s = fsub ${v} %a, splat (${lane} 1.5)\n%r = fdiv ${v} %s, %b`);
      await same(lane, [lane, v], `%r = call ${lane} @llvm.vector.reduce.fadd(${lane} %a, ${v} %b)`);
      await unary("vector.reduce.fmaximum", lane);
      await unary("round", v);
    }
  });

  test("is loaded and stored at any alignment", async () => {
    for (const align of [1, 2, 4, 8]) await same(v, [v], `%r = freeze ${v} %a`, { align, rows: 3 });
  });
});

test.for([
  ["<32 x i1>", "float"],
  ["<3 x i8>", "i24"],
  ["<3 x i5>", "<5 x i3>"],
  ["<2 x half>", "<4 x i8>"],
  ["<2 x half>", "float"],
  ["<2 x half>", "<2 x i16>"],
  ["<4 x half>", "double"],
  ["<3 x half>", "<2 x i24>"],
  ["<6 x half>", "i96"],
  ["<2 x double>", "i128"],
  ["<2 x i100>", "<25 x i8>"],
  ["<1 x i64>", "double"],
])("bitcasts %s to %s and back", async ([a, b]) => {
  await same(b, [a], `%r = bitcast ${a} %a to ${b}`);
  await same(a, [b], `%r = bitcast ${b} %a to ${a}`);
});

describe.for([
  [8, 8],
  [4, 16],
])("<%i x i%i> that came as words", ([length, bits]) => {
  const v = `<${length} x i${bits}>`;
  const casts = `%x = bitcast <2 x i32> %a to ${v}\n%y = bitcast <2 x i32> %b to ${v}`;
  const shifts = ["shl", "lshr"].flatMap((op) => [0, 1, bits - 1].map((by) => [op, `splat (i${bits} ${by})`]));
  const sums = bits === 8 ? ["add", "sub"].flatMap((op) => ["%y", "splat (i8 -100)"].map((right) => [op, right])) : [];

  test.for([...shifts, ...sums])("has %s by %s on the words", async ([op, right]) => {
    const body = `${casts}\n%s = ${op} ${v} %x, ${right}\n%r = bitcast ${v} %s to <2 x i32>`;
    await same("<2 x i32>", ["<2 x i32>", "<2 x i32>"], body, { rows: 32 });
    const loads = "%a = load volatile <2 x i32>, ptr %p\n%b = load volatile <2 x i32>, ptr %p";
    const nodes = nodesOf(`define void @f(ptr %p) { ${loads}\n${body}\nstore <2 x i32> %r, ptr %p\nret void }`);
    expect(nodes.filter(({ type }) => type.bits === bits)).toEqual([]);
  });
});

test.for(["fmuladd(V %a, V %a, V %b)", "copysign(V %a, V %b)"])("%s of many halves works on pairs", async (call) => {
  const body = `%r = call V @llvm.${call}`.replaceAll("V", "<6 x half>");
  if (call.startsWith("copysign")) await same("<6 x half>", ["<6 x half>", "<6 x half>"], body);
  const loads = "%a = load volatile <6 x half>, ptr %p\n%b = load volatile <6 x half>, ptr %p";
  const nodes = nodesOf(`define void @f(ptr %p) { ${loads}\n${body}\nstore <6 x half> %r, ptr %p\nret void }`);
  expect(nodes.filter(({ type }) => type.bits === 16)).toEqual([]);
});

describe("aggregates", () => {
  const mixed = "{i1, [3 x {i8, double}], {}, <3 x i16>, ptr, i72, <{i8, i32}>}";

  test("are copied, chosen and changed", async () => {
    for (const align of [1, 4, 16])
      await same(mixed, ["i1", mixed, mixed], `%r = select i1 %a, ${mixed} %b, ${mixed} %c`, { align });
    await same(mixed, [mixed, "double"], `%r = insertvalue ${mixed} %a, double %b, 1, 2, 1`);
    await same("{i8, double}", [mixed], `%r = extractvalue ${mixed} %a, 1, 1`);
    await same(mixed, [mixed], `%e = extractvalue ${mixed} %a, 2\n%r = insertvalue ${mixed} zeroinitializer, {} %e, 2`);
  });

  test("pass through phis", async () => {
    for (const t of [mixed, "[70 x i32]", "<4 x half>", "<8 x i8>", "<6 x i16>", "i100"]) {
      const body = `br label %loop
        loop:
          %x = phi ${t} [%a, %entry], [%y, %loop]
          %y = phi ${t} [zeroinitializer, %entry], [%x, %loop]
          %n = phi i3 [%b, %entry], [%m, %loop]
          %m = urem i3 %n, -3
          %again = icmp ne i3 %m, %n
          br i1 %again, label %loop, label %end
        end:
          %r = freeze ${t} %x`;
      await same(t, [t, "i3"], body);
    }
  });

  const large = "[300 x {i16, i8}]";

  test("that are large keep the value that was loaded", async () => {
    const options = { rows: 2 };
    await same(
      large,
      [large],
      `store ${large} zeroinitializer, ptr addrspace(1) %a.at\n%r = freeze ${large} %a`,
      options,
    );
    await same(large, [large, "i8"], `%r = insertvalue ${large} %a, i8 %b, 277, 1`, options);
    await same(large, ["i8"], `%r = insertvalue ${large} zeroinitializer, i8 %a, 299, 1`, options);
    await same("i16", [large], `%r = extractvalue ${large} %a, 290, 0`, options);
    await same("[40 x i8]", [], `%r = freeze [40 x i8] c"${"0123456789".repeat(4)}"`, options);
  });

  test("that are huge cost no more than small ones", () => {
    const huge = "[1000000000 x i32]";
    const copy = `define void @f(ptr %p, ptr %q) { %v = load ${huge}, ptr %p\n store ${huge} %v, ptr %q\n ret void }`;
    expect(nodesOf(copy).length).toBeLessThan(50);
    expect(nodesOf(copy).length).toBeLessThanOrEqual(nodesOf(copy.replaceAll(huge, "[1024 x i32]")).length);
    expect(nodesOf(copy).some(({ op }) => op === Op.Alloca)).toBe(false);
    const fill = `define void @f(ptr %p) {
      %v = insertvalue ${huge} zeroinitializer, i32 7, 123456789\n store ${huge} %v, ptr %p\n ret void }`;
    expect(nodesOf(fill).length).toBeLessThan(2000);
    const choice = `define void @f(ptr %p, i1 %c) {
      %v = select i1 %c, ${huge} zeroinitializer, ${huge} undef\n store ${huge} %v, ptr %p\n ret void }`;
    expect(() => nodesOf(choice)).toThrow(/too large for registers/);
  });
});

test("a vector is as legal as its lanes, so that a ReLU on it is a maximum", () => {
  const text = `define void @f(ptr %p) {
    %v = load <4 x float>, ptr %p
    %above = fcmp ogt <4 x float> %v, splat (float 1.0)
    %r = select <4 x i1> %above, <4 x float> %v, <4 x float> splat (float 1.0)
    store <4 x float> %r, ptr %p
    ret void }`;
  expect(compile(text, nvptx({ cpu: "sm_90" })).assembly.match(/max\.f32|selp/g)).toEqual(Array(4).fill("max.f32"));
});
