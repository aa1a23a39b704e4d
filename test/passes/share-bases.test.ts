import { expect, test } from "vitest";
import { printModule } from "../../ir/text/printer.js";
import { interpreter } from "../../run/index.js";
import { Random } from "../fuzz/random.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { after, count } from "./listing.js";
import { simplified } from "./simplified.js";

const HEAD = "i32 @f(ptr %p, i32 %x, i32 %i, i1 %c)";
const STEPS = "%next = add nsw i32 %i, 1 | %row = shl nsw i32 %x, 4 | %in = add nsw i32 %row, 1";
const address = (sum, n) => `%s${n} = add ${sum} | %q${n} = getelementptr i32, ptr %p, i32 %s${n}`;
const load = (n) => `%v${n} = load i32, ptr %q${n}`;
const END = "%r = xor i32 %v0, %v1 | ret i32 %r";
const bases = (code) => count(code.replace(/getelementptr i8, ptr %\d+, i64 -?\d/g, ""), "ptr %p,");

test.each([
  ["%x, %i", "%x, %next"],
  ["%x, %next", "%x, %i"],
  ["%i, %x", "%x, %next"],
  ["%row, %i", "%in, %i"],
])("%s and %s share a base", (first, second) => {
  const [a, b] = [first, second].map((sum, n) => address(`nsw i32 ${sum}`, n));
  expect(bases(after(HEAD, `${STEPS} | ${a} | ${b} | ${load(0)} | ${load(1)} | ${END}`))).toBe(1);
});

test("a store to a neighbour is then known to leave a value alone", () => {
  const [a, b] = ["%x, %i", "%x, %next"].map((sum, n) => address(`nsw i32 ${sum}`, n));
  const body = `${a} | ${b} | ${load(0)} | store i32 %i, ptr %q1 | %r = load i32, ptr %q0 | store i32 %v0, ptr %p`;
  expect(count(after(HEAD, `${STEPS} | ${body} | ret i32 %r`), "load")).toBe(1);
});

test("a sum that may wrap is no neighbour", () => {
  const body = `${address("i32 %x, %i", 0)} | ${address("nsw i32 %x, %next", 1)} | ${load(0)} | ${load(1)}`;
  expect(bases(after(HEAD, `${STEPS} | ${body} | ${END}`))).toBe(2);
});

test("a constant is extended as its sum is", () => {
  const at = (index, n) => `%w${n} = zext i32 ${index} to i64 | %q${n} = getelementptr i8, ptr %p, i64 %w${n}`;
  const body = `%far = add nuw i32 %i, -4 | ${at("%i", 0)} | ${at("%far", 1)} | ${load(0)} | ${load(1)} | ${END}`;
  expect(bases(after(HEAD, body))).toBe(2);
});

test("an address that may not have been used may be poison, and lends no base", () => {
  const guarded = "br i1 %c, label %a, label %b | a: | store i32 1, ptr %q0 | br label %b | b:";
  const body = `${address("nsw i32 %x, %i", 0)} | ${guarded} | ${address("nsw i32 %x, %next", 1)} | ${load(1)}`;
  expect(bases(after(HEAD, `${STEPS} | ${body} | ret i32 %v1`))).toBe(2);
});

/** Loads by narrow indices, which often wrap. Each operation has some of the flags that are true of these arguments. */
function program(random: Random, x: number, y: number): string {
  const lines = [];
  const signed = (value) => (value << 24) >> 24;
  const make = (op, [a, left], [b, right]) => {
    const exact = (of) => ({ add: of(left) + of(right), sub: of(left) - of(right), mul: of(left) * of(right) })[op];
    const value = exact(signed) & 255;
    const flags = [exact(signed) === signed(value) && "nsw", exact((it) => it & 255) === value && "nuw"];
    lines.push(`%n${lines.length} = ${op} ${flags.filter((it) => it && !random.oneIn(5)).join(" ")} i8 ${a}, ${b}`);
    return [`%n${lines.length - 1}`, value];
  };
  const [join, factor] = [random.word("add add sub"), random.pick([1, 2, 3, -1])];
  const near = (value) => make(random.word("add sub"), value, Array(2).fill(random.below(7) - 3));
  for (let n = 0; n < 6; n++) {
    const scaled = make("mul", near(["%x", x]), [factor, factor]);
    const [index, value] = make(join, random.oneIn(2) ? near(scaled) : scaled, near(["%y", y]));
    lines.push(
      `%w${n} = ${random.word(value < 128 && random.oneIn(3) ? "zext_nneg" : "sext sext zext").replace("_", " ")} i8 ${index} to i64`,
      `%q${n} = getelementptr i16, ptr %middle, i64 %w${n}\n%v${n} = load i16, ptr %q${n}`,
      `%o${n} = getelementptr i16, ptr %out, i32 ${n}\nstore i16 %v${n}, ptr %o${n}`,
    );
  }
  return `define ptx_kernel void @k(ptr %p, ptr %out, i8 %x, i8 %y) {
    %middle = getelementptr i16, ptr %p, i32 128\n${lines.join("\n")}\nret void\n}`;
}

test("indices that wrap keep their meaning", async () => {
  let shared = 0;
  for (let seed = 0; seed < 400; seed++) {
    const random = new Random(seed);
    const [x, y] = [0, 1].map(() => (random.pick([0, 0, 20, 64, 128]) + random.below(9) - 4) & 255);
    const text = program(random, x, y);
    const passes = [];
    const module = simplified(text, { after: (pass) => passes.push(pass) });
    if (passes[passes.indexOf("share-bases") + 1] !== "reshape-loops") shared++;
    const run = (code) =>
      runKernel(interpreter(), code, [Int16Array.from({ length: 384 }, (_, i) => i), new Int16Array(6), x, y]);
    expect(await run(module), printModule(module)).toEqual(await run(text));
  }
  expect(shared).toBeGreaterThan(50);
});
