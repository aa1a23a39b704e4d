import { expect, test } from "vitest";
import { after } from "./listing.js";

const PARAMETERS = "i32 %x, i32 %y, i64 %w, i8 %b, i1 %c, float %u, ptr %p";

// The last instruction is `%r`, which is returned.
test.each([
  ["i32", "%a = add i32 2, 3 | %r = mul i32 %a, 4", "ret i32 20"],
  ["i32", "%a = add i32 %x, 0 | %r = and i32 -1, %a", "ret i32 %x"],
  ["i32", "%a = add i32 %x, %y | %d = add i32 %y, %x | %r = sub i32 %a, %d", "ret i32 0"],
  ["i32", "%a = add nsw i32 %x, 1 | %r = add nsw i32 %a, 2", "add nsw i32 %x, 3"],
  ["i32", "%a = add nsw i32 %x, 1 | %r = add i32 %a, 2", "add i32 %x, 3"],
  ["i8", "%a = add nsw i8 %b, 100 | %r = add nsw i8 %a, 100", "add i8 %b, -56"],
  ["i32", "%r = sub nuw nsw i32 %x, 5", "add nsw i32 %x, -5"],
  ["i8", "%r = sub nsw i8 %b, -128", "add i8 %b, -128"],
  ["i32", "%r = mul nsw i32 %x, 8", "shl nsw i32 %x, 3"],
  ["i32", "%a = add nsw i32 %x, %y | %d = add i32 %x, %y | %r = mul i32 %a, %d", "add i32 %x, %y | mul i32 %1, %1"],
  ["i32", "%a = shl i32 %x, 20 | %r = shl i32 %a, 20", "shl i32 %x, 20 | shl i32 %1, 20"],
  ["i1", "%a = lshr i32 %x, 1 | %e = sext i32 %a to i64 | %r = icmp slt i64 %e, 0", "ret i1 false"],
  ["i1", "%a = and i32 %x, 7 | %r = icmp sgt i32 %a, -1", "ret i1 true"],
  ["i1", "%a = shl i32 %x, 1 | %r = icmp slt i32 %a, 0", "shl i32 %x, 1 | icmp slt i32 %1, 0"],
  ...[
    ["fsub contract double 1.5, %e", "fsub float 1.5, %u"],
    ["fdiv arcp double %e, %e", "fdiv float %u, %u"],
    ["fmul double %e, 0.1", "fpext float %u to double | fmul double %1, 0.1 | fptrunc double %2 to float"],
  ].map(([step, result]) => [
    "float",
    `%e = fpext float %u to double | %d = ${step} | %r = fptrunc double %d to float`,
    result,
  ]),
  ["i32", "%a = zext i8 %b to i32 | %r = and i32 %a, 255", "zext i8 %b to i32"],
  ["i32", "%a = sext i8 %b to i32 | %r = and i32 %a, 255", "sext i8 %b to i32 | and i32 %1, 255"],
  ["i32", "%r = udiv i32 %x, 16", "lshr i32 %x, 4"],
  ["i32", "%r = urem i32 %x, 16", "and i32 %x, 15"],
  ["i32", "%r = sdiv exact i32 %x, 16", "ashr i32 %x, 4"],
  ["i32", "%r = udiv i32 %x, 3", "nvvm.mulhi.ui(i32 %x, i32 -1431655765) | lshr i32 %1, 1"],
  ["i1", "%m = urem i32 %x, 3 | %r = icmp eq i32 %m, 0", "mul i32 %x, -1431655765 | icmp ule i32 %1, 1431655765"],
  ["i32", "%r = udiv i32 %x, 0", "udiv i32 %x, 0"],
  [
    "i32",
    "%m = srem i32 %x, %y | %q = sdiv i32 %x, %y | %r = xor i32 %m, %q",
    "sdiv i32 %x, %y | mul i32 %1, %y | sub i32 %x, %2 | xor i32 %3, %1",
  ],
  ["i64", "%a = zext i8 %b to i32 | %r = sext i32 %a to i64", "zext i8 %b to i64"],
  ["i32", "%a = sext i32 %x to i64 | %d = add i64 %a, 1 | %r = trunc i64 %d to i32", "add i32 %x, 1"],
  [
    "i32",
    "%a = zext i32 %x to i64 | %m = mul i64 %a, 7 | %h = lshr i64 %m, 32 | %r = trunc i64 %h to i32",
    "nvvm.mulhi.ui(i32 %x, i32 7)",
  ],
  [
    "i32",
    "%m = mul i64 %w, 7 | %h = lshr i64 %m, 32 | %r = trunc i64 %h to i32",
    "mul i64 %w, 7 | lshr i64 %1, 32 | trunc i64 %2 to i32",
  ],
  ["i1", "%a = icmp slt i32 5, %x | %r = xor i1 %a, true", "icmp sle i32 %x, 5"],
  ["i1", "%a = zext i1 %c to i32 | %r = icmp ne i32 %a, 0", "ret i1 %c"],
  ["i1", "%a = zext i32 %x to i64 | %r = icmp slt i64 %a, 7", "icmp ult i32 %x, 7"],
  ["i32", "%a = icmp ugt i32 %x, %y | %r = select i1 %a, i32 %y, i32 %x", "umin.i32(i32 %x, i32 %y)"],
  ["i1", "%a = fcmp olt float %u, 1.0 | %r = xor i1 %a, true", "fcmp uge float %u, 1.0"],
  ["i1", "%r = fcmp oeq float %u, %u", "fcmp oeq float %u, %u"],
  ["float", "%r = fadd float %u, 0.0", "fadd float %u, 0.0"],
  ["float", "%r = fmul float %u, 0.0", "fmul float %u, 0.0"],
  ["float", "%r = fsub float 0.0, %u", "fsub float 0.0, %u"],
  ["float", "%r = fsub float -0.0, %u", "fneg float %u"],
  ["float", "%r = fdiv float %u, 4.0", "fmul float %u, 0.25"],
  ["float", "%r = fdiv float %u, 3.0", "fdiv float %u, 3.0"],
  // The result is a denormal, which the function may flush.
  ["float", "%r = fmul float 0x3810000000000000, 0.5", "fmul float 0x3810000000000000, 0.5"],
  ["i32", "%a = insertvalue {i8, i32} poison, i32 %x, 1 | %r = extractvalue {i8, i32} %a, 1", "ret i32 %x"],
  [
    "i32",
    "%a = insertelement <2 x i32> <i32 7, i32 8>, i32 %x, i32 0 | %r = extractelement <2 x i32> %a, i32 1",
    "ret i32 8",
  ],
  [
    "ptr",
    "%a = add nsw i32 %x, 3 | %r = getelementptr inbounds float, ptr %p, i32 %a",
    "sext i32 %x to i64 | shl i64 %1, 2 | getelementptr i8, ptr %p, i64 %2 | getelementptr i8, ptr %3, i64 12",
  ],
  [
    "ptr",
    "%a = add i32 %x, 3 | %r = getelementptr i8, ptr %p, i32 %a",
    "add i32 %x, 3 | sext i32 %1 to i64 | getelementptr i8, ptr %p, i64 %2",
  ],
  [
    "ptr",
    "%a = getelementptr i8, ptr %p, i64 -1 | %i = add i64 %w, 1 | %r = getelementptr nuw i8, ptr %a, i64 %i",
    "getelementptr i8, ptr %p, i64 %w",
  ],
  [
    "ptr",
    "%e = sext i64 %w to i128 | %a = add i128 %e, 3 | %t = trunc i128 %a to i64 | %r = getelementptr i8, ptr %p, i64 %t",
    "getelementptr i8, ptr %p, i64 %w | getelementptr i8, ptr %1, i64 3",
  ],
  [
    "ptr",
    "%a = add nsw i64 %w, 3 | %t = trunc i64 %a to i32 | %r = getelementptr i8, ptr %p, i32 %t",
    "add nsw i64 %w, 3 | trunc i64 %1 to i32 | sext i32 %2 to i64 | getelementptr i8, ptr %p, i64 %3",
  ],
])("%s: %s", (type, body, result) => {
  const got = after(`${type} @f(${PARAMETERS})`, `${body} | ret ${type} %r`);
  expect(got.replace(/ \| ret \S+ %\d+$/, "")).toBe(result);
});

test("a vector is divided by constants as its lanes would be", () => {
  const divided = (type, op, by) => after(`${type} @f(${type} %v)`, `%r = ${op} ${type} %v, ${by} | ret ${type} %r`);
  expect(divided("<4 x float>", "fdiv", "splat (float 4.0)")).toContain("fmul <4 x float> %v, splat (float 0.25)");
  expect(divided("<4 x float>", "fdiv", "splat (float 3.0)")).toContain("fdiv");
  expect(divided("<2 x float>", "fdiv", "<float 2.0, float 3.0>")).toMatch(/fmul float %1, 0.5.*fdiv float %\d, 3.0/);
  expect(divided("<3 x i32>", "udiv", "<i32 1, i32 8, i32 3>")).toMatch(/^(?!.*udiv).*lshr i32 %\d, 3.*mulhi/);
});

test("constant vectors fold lane by lane", () => {
  const body = "%a = fneg <2 x float> <float 1.0, float 2.0> | %r = fcmp olt <2 x float> %a, splat (float -1.5)";
  expect(after("<2 x i1> @f()", `${body} | ret <2 x i1> %r`)).toBe("ret <2 x i1> <i1 false, i1 true>");
});
