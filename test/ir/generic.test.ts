// Masked accesses, searches and moves of lanes, variable arguments, a stack that grows and wide operands of inline assembly, wherever they run.

import { devNull } from "node:os";
import { describe, expect, test } from "vitest";
import { parseModule } from "../../ir/text/parser.js";
import { printModule } from "../../ir/text/printer.js";
import { amdgpuSimulator, interpreter, ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";

const ptx = (text, options = {}) => compileVerified(text, nvptx({ cpu: "sm_90" }), options).assembly;
const RUNNERS = {
  interpreter: (text, args) => runKernel(interpreter(), text, args),
  "printed and read again": (text, args) => runKernel(interpreter(), printModule(parseModule(text)), args),
  sm_90: (text, args) => runKernel(ptxSimulator(), ptx(text), args),
  "sm_90 at -O0": (text, args) => runKernel(ptxSimulator(), ptx(text, { optimize: false }), args),
  gfx1100: (text, args) =>
    runKernel(
      amdgpuSimulator({ cpu: "gfx1100" }),
      compileVerified(text, amdgpu({ cpu: "gfx1100" }), {}).object(),
      args,
    ),
};

const MASKED = `
define ptx_kernel void @k(ptr %data, ptr %out, i32 %bits) {
  %narrow = trunc i32 %bits to i4
  %mask = bitcast i4 %narrow to <4 x i1>
  %places = getelementptr i16, ptr %data, <4 x i32> <i32 3, i32 0, i32 900000, i32 1>
  %a = call <4 x i16> @llvm.masked.gather.v4i16.v4p0(<4 x ptr> %places, i32 2, <4 x i1> %mask, <4 x i16> splat (i16 -1))
  store <4 x i16> %a, ptr %out
  %b = call <4 x i16> @llvm.masked.expandload.v4i16(ptr %data, <4 x i1> %mask, <4 x i16> splat (i16 -2))
  %second = getelementptr i16, ptr %out, i32 4
  call void @llvm.masked.store.v4i16.p0(<4 x i16> %b, ptr %second, i32 8, <4 x i1> splat (i1 true))
  %third = getelementptr i16, ptr %out, i32 8
  call void @llvm.masked.compressstore.v4i16(<4 x i16> <i16 5, i16 6, i16 7, i16 8>, ptr align 2 %third, <4 x i1> %mask)
  call void @llvm.masked.scatter.v4i16.v4p0(<4 x i16> <i16 1, i16 2, i16 3, i16 4>, <4 x ptr> align 2 %places, <4 x i1> %mask)
  %c = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr %third, i32 2, <2 x i1> <i1 false, i1 true>, <2 x i16> splat (i16 9))
  %last = getelementptr i16, ptr %out, i32 12
  store <2 x i16> %c, ptr %last
  ret void
}`;

const SEARCHES = `
define ptx_kernel void @k(ptr %out, i32 %bits) {
  %narrow = trunc i32 %bits to i4
  %mask = bitcast i4 %narrow to <4 x i1>
  %first = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %mask, i1 false)
  %last = call i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x i1> %mask, i32 -1)
  store i32 %first, ptr %out
  %second = getelementptr i32, ptr %out, i32 1
  store i32 %last, ptr %second
  ret void
}`;

/** Stores the `%r` that the lines make of `%a`, which is 1 2 3 4, `%b`, which is 5 6 7 8, `%two`, which is 9 10, and `%n`. */
const moving = (type: string, lines: string) => `
define ptx_kernel void @k(ptr %p, ptr %out, i8 %n) {
  %a = load <4 x i16>, ptr %p
  %q = getelementptr i16, ptr %p, i32 4
  %b = load <4 x i16>, ptr %q
  %s = getelementptr i16, ptr %p, i32 8
  %two = load <2 x i16>, ptr %s
  ${lines.replaceAll(/V(\d+)/g, "<$1 x i16>")}
  store ${type.replace(/V(\d+)/g, "<$1 x i16>")} %r, ptr %out, align 2
  ret void
}`;

const MASK = (base: string) => `%m = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 ${base}, i8 %n)
  %r = zext <4 x i1> %m to V4`;

const REDUCE = (join: string, start: string, length: number) =>
  `%r = call i16 @llvm.vp.reduce.${join}.v4i16(i16 ${start}, V4 %b, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i32 ${length})`;

const MOVES: [name: string, type: string, lines: string, wanted: number[]][] = [
  ["extract", "V2", "%r = call V2 @llvm.vector.extract.v2i16.v4i16(V4 %b, i64 2)", [7, 8]],
  ["insert", "V4", "%r = call V4 @llvm.vector.insert.v4i16.v2i16(V4 %a, V2 %two, i64 2)", [1, 2, 9, 10]],
  ["reverse", "V4", "%r = call V4 @llvm.vector.reverse.v4i16(V4 %a)", [4, 3, 2, 1]],
  ["splice", "V4", "%r = call V4 @llvm.vector.splice.v4i16(V4 %a, V4 %b, i32 -3)", [2, 3, 4, 5]],
  ["splice.left", "V4", "%r = call V4 @llvm.vector.splice.left.v4i16(V4 %a, V4 %b, i32 3)", [4, 5, 6, 7]],
  ["splice.right", "V4", "%r = call V4 @llvm.vector.splice.right.v4i16(V4 %a, V4 %b, i32 4)", [1, 2, 3, 4]],
  ["interleave2", "V8", "%r = call V8 @llvm.vector.interleave2.v8i16(V4 %a, V4 %b)", [1, 5, 2, 6, 3, 7, 4, 8]],
  ["deinterleave2", "{ V2, V2 }", "%r = call { V2, V2 } @llvm.vector.deinterleave2.v4i16(V4 %b)", [5, 7, 6, 8]],
  ["stepvector", "V4", "%r = call V4 @llvm.stepvector.v4i16()", [0, 1, 2, 3]],
  ["a sum under a mask", "i16", REDUCE("add", "100", 4), [100 + 5 + 7 + 8]],
  ["a sum that stops short", "i16", REDUCE("add", "100", 3), [100 + 5 + 7]],
  ["a maximum of no lanes", "i16", REDUCE("smax", "-3", 0), [-3]],
  ["a mask of active lanes", "V4", MASK("253"), [1, 1, 0, 0]],
  ["a mask whose sums would wrap", "V4", MASK("255"), [0, 0, 0, 0]],
];

const WRAPPING = `
define ptx_kernel void @k(ptr %p) {
  %up = call i32 @llvm.amdgcn.atomic.inc.i32.p0(ptr %p, i32 3, i32 0, i32 0, i1 false)
  %q = getelementptr i32, ptr %p, i32 1
  %down = call i32 @llvm.amdgcn.atomic.dec.i32.p0(ptr %q, i32 %up, i32 0, i32 0, i1 false)
  ret void
}`;

const VARIADIC = `
%pair = type { i8, i64 }
define internal double @sum(i32 %count, ...) noinline {
entry:
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %none = icmp eq i32 %count, 0
  br i1 %none, label %empty, label %some
some:
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, double
  %c = va_arg ptr %list, %pair
  %again = va_arg ptr %copy, i32
  call void @llvm.va_end.p0(ptr %list)
  %wide = extractvalue %pair %c, 1
  %low = trunc i64 %wide to i32
  %twice = add i32 %a, %again
  %all = add i32 %twice, %low
  %real = sitofp i32 %all to double
  %total = fadd double %real, %b
  ret double %total
empty:
  ret double -1.0
}
define ptx_kernel void @k(ptr %out) {
  %pair = alloca %pair
  store %pair { i8 1, i64 100 }, ptr %pair
  %x = call double (i32, ...) @sum(i32 3, i32 7, double 0.5, ptr byval(%pair) align 8 %pair)
  %y = call double (i32, ...) @sum(i32 0)
  store double %x, ptr %out
  %next = getelementptr double, ptr %out, i32 1
  store double %y, ptr %next
  ret void
}`;

describe.each(Object.entries(RUNNERS))("%s", (_, run) => {
  test("a masked access touches only the lanes that are on", async () => {
    const [data, out] = await run(MASKED, [Int16Array.of(10, 11, 12, 13), new Int16Array(14), 0b1011]);
    expect([...data]).toEqual([2, 4, 12, 1]);
    expect([...out]).toEqual([13, 10, -1, 11, 10, 11, -2, 12, 5, 6, 8, 0, 9, 6]);
  });

  test.each([
    [0b0000, [4, -1]],
    [0b0110, [1, 7]],
    [0b1001, [0, 8]],
  ])("finds the first and the last lane of the mask %i", async (bits, wanted) => {
    expect(await run(SEARCHES, [new Int32Array(2), bits])).toEqual([Int32Array.from(wanted)]);
  });

  test.each(MOVES)("has %s", async (_, type, lines, wanted) => {
    const numbers = Int16Array.from({ length: 10 }, (_, index) => index + 1);
    const [, out] = await run(moving(type, lines), [numbers, new Int16Array(wanted.length), 255]);
    expect([...out]).toEqual(wanted);
  });

  test("has ROCm 5's atomics that wrap", async () => {
    expect(await run(WRAPPING, [Int32Array.of(3, 0)])).toEqual([Int32Array.of(0, 3)]);
  });

  test("variable arguments arrive", async () => {
    const [out] = await run(VARIADIC, [new Float64Array(2)]);
    expect([...out]).toEqual([114.5, -1]);
  });
});

test("our code reads the variable arguments that llc's passes", async (context) => {
  needs(context, "llc-22");
  const [callee, caller] = VARIADIC.replace("internal ", "").split("define ptx_kernel");
  const text = `%pair = type { i8, i64 }\ndeclare double @sum(i32, ...)\ndefine ptx_kernel${caller}`;
  const theirs = runPeer("llc-22", ["-mtriple=nvptx64", "-mcpu=sm_90"], text);
  const both = ptx(callee) + theirs.slice(theirs.indexOf(".visible .entry"));
  const [out] = await runKernel(ptxSimulator(), both, [new Float64Array(2)]);
  expect([...out]).toEqual([114.5, -1]);
});

test("printf prints", async () => {
  const text = `@format = private constant [9 x i8] c"%d %.1f\\0A\\00"
    declare i32 @printf(ptr, ...)
    define ptx_kernel void @k() {
      call i32 (ptr, ...) @printf(ptr @format, i32 4, double 2.5)
      ret void
    }`;
  let printed = "";
  const options = { print: (piece) => (printed += piece) };
  await runKernel(interpreter(options), text, []);
  await runKernel(ptxSimulator(options), ptx(text), []);
  expect(printed).toBe("4 2.5\n4 2.5\n");
});

test.each([
  ["call void @llvm.masked.store.v2i32.p0(<2 x i32> undef, ptr %p, <4 x i1> undef)", /mask of type '<2 x i1>'/],
  ["call <2 x i32> @llvm.masked.gather(ptr %p, <2 x i1> undef, <2 x i32> undef)", /a pointer for each lane/],
  ["call <2 x i32> @llvm.masked.load(ptr %p, i32 3, <2 x i1> undef, <2 x i32> undef)", /power of two/],
  ["%v = call <2 x i32> @llvm.vector.extract(<4 x i32> undef, i64 4)\nstore <2 x i32> %v, ptr %p", /vector.extract/],
  ["call void @llvm.va_start(ptr %p)", /no variable arguments to start/],
  ['call i64 asm "", "=q"()', /asks for 128 bits/],
])("%s is refused", (line, message) => {
  expect(() => compile(`define void @f(ptr %p) {\n${line}\nret void\n}`, nvptx())).toThrow(message);
});

const growing = (restore: string) => `
define ptx_kernel void @k(i32 %n) {
  %mark = call ptr @llvm.stacksave.p0()
  %array = alloca i32, i32 %n
  ${restore}
  store volatile i32 1, ptr %array
  ret void
}`;

test("memory that stackrestore gave back is out of bounds", async () => {
  for (const run of [RUNNERS.interpreter, RUNNERS.sm_90]) {
    await run(growing(""), [3]);
    await expect(run(growing("call void @llvm.stackrestore.p0(ptr %mark)"), [3])).rejects.toThrow(/out-of-bounds/);
  }
});

test("a stack that never grows isn't saved", () => {
  expect(ptx(growing("call void @llvm.stackrestore.p0(ptr %mark)").replace("i32, i32 %n", "i32, i32 3"))).not.toMatch(
    /stack/,
  );
});

test("ptxas takes 128-bit operands, and internal variables that point at each other", (context) => {
  needs(context, "ptxas");
  const assembly = ptx(`
    @a = internal global ptr @b
    @b = internal global ptr @a
    define ptx_kernel void @k(ptr %p, i128 %x, i32 %y) {
      %r = call { i32, i128 } asm "atom.exch.b128 $1, [$2], $1; add.u32 $0, $0, \${5};", "=r,=q,l,1,0,n"(ptr %p, i128 %x, i32 %y, i32 7)
      store { i32, i128 } %r, ptr @a
      ret void
    }`);
  expect(assembly).toMatch(
    /mov.b128 %q128_1, \{.*\n.*atom.exch.b128 %q128_1, \[%rd\d+\], %q128_1; add.u32 (%r\d), \1, 7;/,
  );
  runPeer("ptxas", ["-arch=sm_90", "-o", devNull, "-"], assembly);
});
