import { describe, expect, test } from "vitest";
import { DagselError, parseModule } from "../../src/ir.js";
import { cases } from "../cases.js";
import { mutator, seeded } from "./mutate.js";
import { errorOf, everyForm, inFunction, repeat, reprint } from "./samples.js";

/** `»` marks where the error must point. */
function expectError(marked: string, message: string) {
  const before = marked.slice(0, marked.indexOf("»")).split("\n");
  const [diagnostic] = errorOf(() => parseModule(marked.replace("»", ""), { file: "t.ll" })).diagnostics;
  expect(diagnostic.message).toContain(message);
  expect(diagnostic.location).toMatchObject({ file: "t.ll", line: before.length, column: before.at(-1).length + 1 });
}

describe("a fault in a function is named where it is", () => {
  test.for([
    ["%r = »ad i32 %a, 1", "unknown instruction 'ad'"],
    ["%r = add i32 %a »1", "expected ',', but found '1'"],
    ["%r = add i32»\u00A0%a, 1", "unexpected character U+00A0"],
    ["%r = add »exact i32 %a, 1", "'add' can't have the flag 'exact'"],
    ["%r = icmp »lt i32 %a, 1", "a condition of 'icmp'"],
    ["%r = load i32* »%p", "as in 'load i32, ptr %p'"],
    ["%r = load i32, ptr %p, align »3", "power of two"],
    ["%r = fadd float %x, »1e3", "write '1.0e3'"],
    ["%r = fadd float %x, »0x3FB999999999999A", "'float' can't hold that value"],
    ["%r = add i32 %a, 1\n»next:", "must end in a terminator"],
    ["»%r = store i32 %a, ptr %p", "no result to name '%r'"],
    ["»%a = add i32 1, 1", "'%a' is defined twice"],
    ["%r = add i32 »%none, 1", "the value '%none' is not defined"],
    ["br label »%none", "the block '%none' is not defined"],
    ["call void »@none()", "'@none' is neither defined nor declared"],

    ["%r = add i32 %a, »%x", "'%x' has type 'float', but 'i32' is expected"],
    ["%r = add i32 %a, »%late\n%late = fneg float %x", "'%late' has type 'float', but 'i32' is expected"],
    ["»%r = add float %x, %x", "'add' needs integers, not 'float'"],
    ["»%r = zext i32 %a to i8", "can't turn 'i32' into 'i8'"],
    ["»%r = bitcast ptr %p to i64", "use 'ptrtoint' or 'inttoptr'"],
    ["»store i32 %a, i32 %a", "needs a pointer as its address"],
    ["»%r = getelementptr { i8 }, ptr %p, i32 0, i32 1", "finds no field 1 in '{ i8 }'"],
    ["»%r = getelementptr { i8 }, ptr %p, i32 0, i32 %a", "needs an i32 constant to pick a field"],
    ["»%r = alloca { label }", "needs a type with a size"],
    ["»%r = load atomic i32, ptr %p release, align 4", "can't have this ordering"],
    ["»ret i32 %a", "'@f' returns 'void', not 'i32'"],
    ["»call void @f(i32 %a)", "'@f' takes 4 arguments, but this call has 1"],
    ["»call void %p(float signext %x)", "'signext' needs an integer"],
    ["%r = call float »@llvm.fma.f32(float %x)", "takes 3 arguments, but this call has 1"],
    ['»%r = call i32 asm "mov $0, $1;", "=r"(i32 %a)', "constraints for 0 inputs, but 1 arguments"],
    ['»call void asm "mov $0, 1;", "=r"()', "constraints for 1 outputs, but gives 'void'"],
    ["»switch i32 %a, label %b [ i32 1, label %b i32 1, label %b ]\nb:", "has the case 1 twice"],

    ["»%r = add i32 %r, 1", "it is used before it is defined"],
    [
      "br i1 %c, label %b, label %d\nb: %v = add i32 1, 1\nbr label %d\nd: »store i32 %v, ptr %p",
      "does not dominate this use",
    ],
    ["br label %b\nb: »%v = phi i32 [ %w, %0 ]\n%w = add i32 1, 1", "does not dominate the end of '%0'"],
    ["br i1 %c, label %b, label %d\nb: br label %d\nd: »phi i32 [ 1, %b ]", "no value for the predecessor '%0'"],
    ["br label %b\nb: »phi i32 [ 1, %0 ], [ 2, %b ]", "names '%b', which doesn't branch here"],
    ["br label %b\nb: add i32 1, 1\n»phi i32 [ 1, %0 ]", "a phi must come before"],
    ["»br label %0", "nothing may branch to the entry block"],
  ])("%s", ([body, message]) => expectError(inFunction(body), message));
});

describe("a fault in a module is named where it is", () => {
  test.for([
    ["define void @f() {\nret void\n»define void @g() {\nret void\n}", "the '}' that ends '@f'"],
    ["define void @f() {\nret void»\n", "but the file ends"],
    ["declare void @f()\ndeclare void »@f()", "'@f' is defined twice"],
    ["»define ptx_kernel i32 @k() { ret i32 0 }", "must return 'void'"],
    ["»define ptx_kernel i32 @k() { ret void }", "must return 'void'"],
    ["declare void @f(»i32 noalias)", "'noalias' needs a pointer"],
    ['declare void @f() »"denormal-fp-math"="flush"', "one or two of ieee"],
    ["»%x = add i32 1, 2", "an instruction must be inside a function"],
    ["%t = »type { [2 x %t] }", "'%t' contains itself"],
    ["@g = global [2 x i8] [i8 1»]", "has 2 members, but this constant has only 1"],
    ['@g = global [2 x i8] »c"abc"', "this string has type '[3 x i8]'"],
    ['@g = global [2 x i8] c»"ab', "this string is never closed"],
    ["@g = thread_local global i32 0\n@p = global ptr »@g", "'thread_local', which is not supported"],
    ["define »amdgpu_ps void @f() { ret void }", "'amdgpu_ps' is a shader's convention"],
    ["define »cc 90 void @f() { ret void }", "'cc 90' is a shader's convention"],
    ['»module asm(target_features: "a")\n""\n"x"', "'module asm' is not supported"],
    ["@a = alias i8, ptr »@a", "an alias of itself"],
    ['target datalayout = "»E-i64:64"', "big-endian"],
    ["@g = global »i1025 0", "at most 1024 bits"],
    ["@g = global »<1025 x i8> undef", "at most 1024 lanes"],
    ["@g = global »[99999999 x [99999999 x i8]] undef", "at most 2^48 bytes"],
    ["@g = addrspace(»256) global i8 0", "numbered up to 255"],
  ])("%s", ([text, message]) => expectError(text, message));
});

test("a position is the same after a byte-order mark, CRLF and wide characters", () => {
  const { message } = errorOf(() => parseModule("\uFEFF; 🙂 é\r\n\r\n@g = global oops\r\n", { file: "t.ll" }));
  expect(message).toBe("t.ll:3:13: error: expected a type, but found 'oops'\n@g = global oops\n            ^");
});

test.for([
  ["bitcode", Buffer.from("4243c0de35140000", "hex"), "as a Uint8Array"],
  ["wrapped bitcode", Buffer.from("dec0170b00000000", "hex"), "as a Uint8Array"],
  ["UTF-16", Buffer.from("\uFEFF; text", "utf16le"), "save it as UTF-8"],
  ["UTF-16 that starts beyond ASCII", Buffer.from("\uFEFF;日本語", "utf16le"), "save it as UTF-8"],
  ["big-endian UTF-16 without a mark", Buffer.from("; text", "utf16le").swap16(), "save it as UTF-8"],
] as const)("%s gets advice", ([, bytes, advice]) => {
  expect(errorOf(() => parseModule(bytes.toString("utf8"))).message).toContain(advice);
});

describe("nesting past the limit is refused, and overflows no stack", () => {
  const deep = 20_000;
  const chain = (link: (i: number) => string) => repeat(deep, link);
  test.for(
    Object.entries({
      arrays: `@g = global ${"[1 x ".repeat(deep)}i8${"]".repeat(deep)} undef`,
      "function types": `@g = global ${"void (".repeat(deep)}${")*".repeat(deep)} null`,
      "named types": `%t0 = type i8\n${chain((i) => `%t${i + 1} = type { %t${i} }`)}`,
      "named types, outermost first": `${chain((i) => `%t${i} = type { %t${i + 1} }`)}\n%t${deep} = type i8`,
      expressions: `@g = global i8 ${"add (i8 1, i8 ".repeat(deep)}1${")".repeat(deep)}`,
      aliases: `@a0 = global i8 0\n${chain((i) => `@a${i + 1} = alias i8, ptr getelementptr (i8, ptr @a${i}, i8 1)`)}`,
      "aliases, outermost first": `${chain((i) => `@a${i} = alias i8, ptr @a${i + 1}`)}\n@a${deep} = global i8 0`,
    }),
  )("%s", ([, text]) => {
    expect(errorOf(() => parseModule(text)).message).toContain("at most 256 deep");
  });
});

test("a changed text gives a located error, or a module that prints and reads back", () => {
  const random = seeded(1);
  const frontEnds = cases.filter(({ name }) => /^(?:toy|tutorial|zig)/.test(name)).map(({ text }) => text);
  const counts = { accepted: 0, refused: 0 };
  for (const text of [everyForm, everyForm, ...frontEnds]) {
    const mutate = mutator(text);
    for (let round = 0; round < 700; round++) {
      const changed = mutate(random);
      let printed: string;
      try {
        printed = reprint(changed);
      } catch (error) {
        if (!(error instanceof DagselError && error.diagnostics[0].location))
          throw new Error(changed, { cause: error });
        counts.refused++;
        continue;
      }
      expect(reprint(printed), changed).toBe(printed);
      counts.accepted++;
    }
  }
  expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(300);
}, 60_000);
