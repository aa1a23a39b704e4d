// Traces of one function, one line or some rules.

import { expect, test } from "vitest";
import { extendTarget, formatTrace, ruleCoverage, trace } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

const target = extendTarget(nvptx({ cpu: "sm_90" }), {
  file: "mine.td",
  patterns: `def EIGHT : Pat<(mul i32:$a, 8), (SHL_i32_ri $a, 3)>;
def NINE : Pat<(mul i32:$a, 9), (ADD_i32_rr (SHL_i32_ri $a, 3), $a)>;
def WEAK : Pat<(xor i32:$a, i32:$b), (XOR_i32_rr $b, $a)> { let AddedComplexity = -1; }
def SMALL : Rewrite<(udiv i32:$a, imm:$n), (srl $a, 1)> { let Conditions = [(icmp_eq $n, 2)]; }`,
});

const TEXT = `define i32 @f(i32 %x, i64 %w, ptr %p) {
  %a = mul i32 %x, 8
  %b = mul i32 %a, 9
  %c = mul i32 %b, %x
  %d = add i32 %c, %a
  %e = mul i64 %w, 9
  store i64 %e, ptr %p
  %k = mul i32 2, 8
  %g = xor i32 %d, %x
  %h = or i32 %g, %k
  ret i32 %h
}
define i32 @g(i32 %x) {
  %q = udiv i32 %x, 4
  ret i32 %q
}`;

const answersFor = (name: string) =>
  Object.fromEntries(
    trace(TEXT, target, { only: [name] }).ir.flatMap(({ location, answers }) =>
      answers ? [[location.line, answers[0].reason ?? "fired"]] : [],
    ),
  );

test("a rule's story is told for each line with its operation", () => {
  expect(answersFor("NINE")).toEqual({
    2: expect.stringMatching(/^MUL_POWER_OF_TWO \(patterns.*\) rewrote it first$/),
    3: "fired",
    4: "MAD_i32_rrr covers it as part of a larger pattern",
    6: "the mul is i64, not i32",
    8: expect.stringMatching(/^a pass folded/),
  });
  expect(answersFor("EIGHT")[3]).toBe("operand 1 is not 8");
  expect(answersFor("WEAK")).toEqual({
    9: expect.stringMatching(/^it matches, but XOR_i32_rr .* its complexity is 3, against 2$/),
  });
  expect(answersFor("SMALL")).toEqual({ 14: expect.stringMatching(/^it needs .*icmp eq/) });
});

test("a line and a function keep their instructions, and the indices still lead to their IR", () => {
  const covered = (options) => {
    const { ir, functions } = trace(TEXT, target, options);
    return functions.flatMap(({ blocks }) =>
      blocks[0].instructions.map(({ covers }) => covers.map((index) => ir[index].location.line)),
    );
  };
  expect(covered({ line: 4 })).toEqual([[4, 5]]);
  expect(new Set(covered({ function: "@g" }).flat())).toEqual(new Set([13, 14, 15]));
  expect(formatTrace(trace(TEXT, target, { function: "g" }))).not.toContain("mul");
  expect(ruleCoverage([TEXT], target, { line: 3 }).selected).toEqual({ NINE: 1 });
});

test("a function that is inlined is found in its caller's code", () => {
  const text = `define internal i32 @twice(i32 %x) {\n%y = shl i32 %x, 5\nret i32 %y\n}
    define ptx_kernel void @k(ptr %p) {\n%x = load i32, ptr %p\n%y = call i32 @twice(i32 %x)\nstore i32 %y, ptr %p\nret void\n}`;
  const [{ name, blocks }] = trace(text, amdgpu({ cpu: "gfx1100" }), { function: "twice" }).functions;
  expect([name, blocks.flatMap(({ instructions }) => instructions.map(({ assembly }) => assembly))]).toEqual([
    "k",
    [expect.stringContaining("lshl")],
  ]);
});

test.each([
  [{ function: "h" }, "no function @h is compiled; there are f, g"],
  [{ line: 12 }, "line 12 has no instruction"],
  [{ only: ["NONE"] }, "no rule or file named NONE"],
  [{ only: "NINE" }, "must be an array"],
])("%o is refused", (options, message) => {
  expect(() => trace(TEXT, target, options)).toThrow(message);
});
