import { describe, expect, test } from "vitest";
import { interpreter } from "../../run/interpreter/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { after, count, listing, moduleOf } from "./listing.js";
import { SIMPLIFIED, simplified } from "./simplified.js";

/** `for (i = 0; i < bound; i++) body`, as a naive front end writes it. The body makes `%t` of the sum `%s`. */
const summing = (bound: string, body: string, hint = "") => `br label %h
  h: | %i = phi i32 [ 0, %entry ], [ %j, %b ] | %s = phi i32 [ 0, %entry ], [ %t, %b ]
  %c = icmp slt i32 %i, ${bound} | br i1 %c, label %b, label %z
  b: | ${body} | %j = add nsw i32 %i, 1 | br label %h${hint} | z: | ret i32 %s`;
const HEAD = "i32 @f(ptr %p, i32 %n)";
const LOAD = "%q = getelementptr i32, ptr %p, i32 %i | %v = load i32, ptr %q | %t = add i32 %s, %v";
const ROLLED = ", !llvm.loop !0";
const hints = (hint: string) => `!0 = distinct !{!0, !1, !2}\n!1 = !{!"llvm.loop.mustprogress"}\n!2 = !{${hint}}`;

test("a test at the top moves to the bottom, and a copy guards the loop", () => {
  expect(after(HEAD, summing("%n", "%t = xor i32 %s, %i"))).toBe(
    "icmp sgt i32 %n, 0 | br i1 %1, label %b, label %z | b: | phi i32 [ 0, %entry ], [ %4, %b ] | " +
      "phi i32 [ 0, %entry ], [ %5, %b ] | xor i32 %2, %3 | add nsw i32 %3, 1 | icmp slt i32 %5, %n | " +
      "br i1 %6, label %b, label %z | z: | phi i32 [ 0, %entry ], [ %4, %b ] | ret i32 %7",
  );
});

test("a step that stands before the test leaves one counter", () => {
  const body = `br label %h | h: | %i = phi i32 [ 0, %entry ], [ %j, %b ] | %j = add i32 %i, 1 | %c = icmp ult i32 %i, %n
    br i1 %c, label %b, label %z | b: | store volatile i32 %i, ptr %p | br label %h | z: | ret i32 0`;
  expect(after(HEAD, body)).toContain(
    "b: | phi i32 [ 0, %entry ], [ %3, %b ] | store volatile i32 %2, ptr %p | add i32 %2, 1 | icmp ult i32 %3, %n",
  );
});

describe("unrolling", () => {
  test.each([0, 1, 10])("counts to %i", (bound) => {
    expect(after(HEAD, summing(`${bound}`, "%t = add i32 %s, %i"))).toBe(`ret i32 ${(bound * (bound - 1)) / 2 || 0}`);
  });
  test("follows a counter that shifts, and keeps an early exit", () => {
    const body = `br label %l | l: | %i = phi i32 [ 4, %entry ], [ %j, %m ] | %e = icmp eq i32 %n, %i | br i1 %e, label %z, label %m
      m: | store volatile i32 %i, ptr %p | %j = lshr i32 %i, 1 | %c = icmp eq i32 %j, 0 | br i1 %c, label %z, label %l
      z: | ret i32 %i`;
    const got = after(HEAD, body);
    expect(got.match(/(?<=store volatile i32 )\w+/g)).toEqual(["4", "2", "1"]);
    expect(count(got, "icmp eq i32 %n")).toBe(3);
  });
  test("follows a test that is ahead of the counter", () => {
    const body = `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %j, %l ] | store volatile i32 %i, ptr %p
      %j = add i32 %i, 2 | %k = add i32 %i, 3 | %c = icmp ult i32 %k, 7 | br i1 %c, label %l, label %z | z: | ret i32 %j`;
    expect(after(HEAD, body).match(/(?<=i32 )\w+/g)).toEqual(["0", "2", "4", "6"]);
  });
  test.each([
    ["ld.L1::evict_last.b32 $0, [$1];", 3],
    ["{ .reg .b16 h; again: mov.b32 $0, {h, h}; }", 3],
    ["ds_read_b32 $0, $1 offset:4 // note: a colon", 3],
    [`again$\{:uid}: bra again$\{:uid};`, 3],
    ["again: bra again;", 1],
    [`.reg .pred p; again$\{:uid}: @p bra again$\{:uid};`, 1],
    [`bra L$\{1}; L$\{1}\\0A:`, 1],
    ["/* scratch */ .reg .b32 t; mov.b32 $0, t;", 1],
    ["mov.b32 $0, {1, 2}; .reg .b32 t; mov.b32 t, {3, 4};", 1],
  ])("makes of the assembly '%s' %i copies, with a hint or without", (template, copies) => {
    const body = `%t = call i32 asm sideeffect "${template}", "=r,r"(i32 %s)`;
    expect(count(after(HEAD, summing("3", body)), "asm")).toBe(copies);
    expect(count(after(HEAD, summing("3", body, ROLLED), hints('!"llvm.loop.unroll.full"')), "asm")).toBe(copies);
  });
  const loadsOf = (bound, options) =>
    count(listing(simplified(moduleOf(HEAD, summing(bound, LOAD)), options)).join(), "load");
  test("leaves a long count to an assembler that unrolls", () =>
    expect(loadsOf("60", { assemblerUnrolls: true })).toBe(1));
  test("takes several turns of it in one elsewhere, and a factor of the count if there is one", () =>
    expect(["60", "1024", "101"].map((bound) => loadsOf(bound))).toEqual([15, 16, 16]));

  const withArray = (index: string, options) => {
    const body = `%a = alloca [60 x i32] | %x = getelementptr i32, ptr %a, i32 ${index} | store i32 %n, ptr %x
      ${summing("60", LOAD.replace("%p", "%a"))}`;
    return listing(simplified(moduleOf(HEAD, body), options)).join();
  };
  test("takes a long count that alone keeps an array in memory", () => expect(withArray("7")).not.toContain("alloca"));
  test("leaves one whose array stays there anyway", () => {
    expect(count(withArray("%n", { assemblerUnrolls: true }), "load")).toBe(1);
    expect(withArray("%n")).toContain("phi");
  });
});

test.for([
  ["i32", 0, 1, "slt", 101],
  ["i32", 3, 7, "ule", 997],
  ["i32", 500, -3, "sgt", 0],
  ["i32", 400, -4, "ne", 0],
  ["i32", 2147483000, 5, "ult", 2147483647],
  ["i8", 0, 1, "ne", 127],
  ["i8", 1, 1, "ule", 127],
  ["i16", 0, 90, "slt", 20000],
])("a long %s count from %i by %i while %s %i keeps its values, and claims no more than is so", async (row) => {
  const [type, start, step, predicate, limit] = row;
  for (const tested of ["%i", "%j"]) {
    const text = moduleOf(
      "ptx_kernel void @f(ptr %p)",
      `br label %h | h: | %i = phi ${type} [ ${start}, %entry ], [ %j, %b ] | %s = phi ${type} [ 1, %entry ], [ %t, %b ]
      %j = add ${type} %i, ${step} | %c = icmp ${predicate} ${type} ${tested}, ${limit} | br i1 %c, label %b, label %z
      b: | %twice = shl ${type} %i, 1 | %thrice = mul ${type} %i, 3 | %m = mul ${type} %s, 5 | %x = xor ${type} %m, %twice
      %t = add ${type} %x, %thrice | br label %h | z: | store ${type} %s, ptr %p | ret void`,
    );
    const args = [new Int32Array(1)];
    expect(await SIMPLIFIED.run({ text, args })).toEqual(await runKernel(interpreter(), text, args));
  }
});

test.each([
  ["nsw", 1, 0],
  ["", 1, 1],
  ["nsw", -1, 1],
])("a counter from zero, with the flag '%s' and the step %i, keeps %i tests of its sign", (flag, step, tests) => {
  const body = `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %j, %l ] | %below = icmp slt i32 %i, 0
    store volatile i1 %below, ptr %p | %j = add ${flag} i32 %i, ${step} | %c = icmp eq i32 %j, %n
    br i1 %c, label %z, label %l | z: | ret i32 0`;
  expect(count(after(HEAD, body), "icmp slt")).toBe(tests);
});

describe("a loop's hints", () => {
  const ptx = (bound: string, hint: string) =>
    compile(moduleOf(HEAD, summing(bound, LOAD, ROLLED), hints(hint)), nvptx({ cpu: "sm_90" })).assembly;
  test.each(['!"llvm.loop.unroll.disable"', '!"llvm.loop.unroll.count", i32 1'])("%s binds ptxas too", (hint) => {
    for (const bound of ["4", "%n"]) {
      expect(count(ptx(bound, hint), "ld.u32")).toBe(1);
      expect(ptx(bound, hint).match(/:\n\t\.pragma "nounroll";/g)).toHaveLength(1);
    }
  });
  test.each(["full", "enable"])("%s unrolls a long count, and leaves an unknown one to ptxas", (word) => {
    const hint = `!"llvm.loop.unroll.${word}"`;
    expect(count(ptx("100", hint), "ld.u32")).toBe(100);
    expect(count(ptx("%n", hint), "ld.u32")).toBe(1);
    expect(ptx("%n", hint)).not.toContain("nounroll");
  });
  test.for([
    ["4096", 4096],
    ["4097", 1],
  ])("a count of %s, tested at the top, gives %i copies", ([bound, copies]) => {
    const body = `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %j, %b ] | %c = icmp ult i32 %i, ${bound}
      br i1 %c, label %b, label %z | b: | store volatile i32 %i, ptr %p | %j = add i32 %i, 1 | br label %l${ROLLED} | z: | ret i32 0`;
    expect(count(after(HEAD, body, hints('!"llvm.loop.unroll.full"')), "store")).toBe(copies);
  });
  test("are followed only so far in one module", () => {
    const heavy = Array.from({ length: 20 }, () => "store volatile i32 %i, ptr %p").join("|");
    const functions = Array.from({ length: 6 }, (_, n) =>
      moduleOf(`i32 @f${n}(ptr %p)`, summing("3500", `${heavy} | %t = add i32 %s, %i`, ROLLED)),
    );
    const module = simplified(functions.join("") + hints('!"llvm.loop.unroll.full"'));
    expect(module.functions.map(({ blocks }) => blocks.length === 1)).toEqual([true, true, true, true, false, false]);
  });
  test("others bind nobody", () => expect(count(ptx("4", '!"llvm.loop.mustprogress"'), "ld.u32")).toBe(4));
  test("a count is kept to", () => expect(count(ptx("4", '!"llvm.loop.unroll.count", i32 2'), "ld.u32")).toBe(2));
});

test("a short count that is tested at the bottom is left to ptxas, and unrolled where nothing else would", () => {
  const text = moduleOf(
    "ptx_kernel void @f(ptr addrspace(1) %p)",
    `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %j, %l ] | store volatile i32 %i, ptr addrspace(1) %p
    %j = add i32 %i, 1 | %c = icmp eq i32 %j, 3 | br i1 %c, label %z, label %l | z: | ret void`,
  );
  expect(count(compile(text, nvptx({ cpu: "sm_90" })).assembly, "st.volatile")).toBe(1);
  expect(count(compile(text, amdgpu({ cpu: "gfx1100" })).assembly, "global_store")).toBe(3);
});

test("a loop goes round while its test holds, unless it has been unrolled", () => {
  const until = (step: number, latch = "l", branch = "") => {
    const body = `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %j, %${latch} ] | %s = phi i32 [ 0, %entry ], [ %t, %${latch} ]
      ${LOAD} | ${branch}
      %j = add i32 %i, ${step} | %c = icmp eq i32 %j, %n | br i1 %c, label %z, label %l | z: | ret i32 %t`;
    return listing(simplified(moduleOf(HEAD, body), { assemblerUnrolls: true })).join(" | ");
  };
  const storing =
    "%odd = trunc i32 %t to i1 | br i1 %odd, label %w, label %m | w: | store i32 0, ptr %p | br label %m | m:";
  for (const got of [until(1), until(1, "m", storing)])
    expect(got).toMatch(/icmp ne i32 %\d+, %n \| br i1 %\d+, label %l, label %z/);
  expect(until(4)).toMatch(/icmp eq i32 %\d+, %n \| br i1 %\d+, label %z, label %l/);
});
