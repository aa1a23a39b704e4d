// A description as version 0.1 had them, with no CallingConv. The files in released/ are that version's example, unchanged.

import { readFileSync } from "node:fs";
import { checkRules, compile, defineTarget, selectedRules, trace } from "dagsel";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Machine } from "./released/machine.js";
import risc from "./released/target.js";

const signed = (value: bigint) => BigInt.asIntN(64, value);
const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  udiv: (a, b) => a / b,
  srem: (a, b) => signed(a) % signed(b),
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  ashr: (a, b) => signed(a) >> b,
};

describe.each(["risc", "tiny"])("%s", (cpu) => {
  const target = risc({ cpu });
  const load = (text: string, options = {}) => new Machine(compile(text, target, options).assembly);

  test.each([true, false])("finds the longest Collatz run, simplified: %s", (optimize) => {
    expect(load(readFileSync("test/custom/released/collatz.ll", "utf8"), { optimize }).call("main", 30)[0]).toBe(111);
  });

  test.each(Object.keys(OPERATIONS))("computes %s of 64 bits in pairs of registers", (name) => {
    const machine = load(`define i64 @f(i64 %a, i64 %b) {\n%r = ${name} i64 %a, %b\nret i64 %r\n}`);
    const second = /sh/.test(name) ? fc.bigInt(0n, 63n) : fc.bigInt(1n, 2n ** 64n - 2n);
    const property = fc.property(fc.bigInt(0n, 2n ** 64n - 1n), second, (a, b) => {
      const [low, high] = machine.call("f", ...[a, a >> 32n, b, b >> 32n].map((word) => Number(word & 0xffff_ffffn)));
      expect((BigInt(high) << 32n) | BigInt(low >>> 0)).toBe(signed(OPERATIONS[name](a, b)));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test.each([true, false])(
    "has recursion, frames, variables, switches and narrow values, simplified: %s",
    (optimize) => {
      const text = `@table = constant [3 x i8] c"\\01\\FE\\07"
      @start = global ptr getelementptr (i8, ptr @table, i32 1)
      define i16 @sum(i32 %n, i1 %negates) {
        %cells = alloca [4 x i16]
        %place = and i32 %n, 3
        %cell = getelementptr i16, ptr %cells, i32 %place
        %p = load volatile ptr, ptr @start
        %byte = load i8, ptr %p
        %wide = sext i8 %byte to i16
        store volatile i16 %wide, ptr %cell
        switch i32 %n, label %deeper [i32 0, label %done i32 100, label %done]
      deeper:
        %less = sub i32 %n, 1
        %other = xor i1 %negates, true
        %below = call i16 @sum(i32 %less, i1 %other)
        %kept = load volatile i16, ptr %cell
        %factor = select i1 %negates, i16 -3, i16 10
        %term = mul i16 %kept, %factor
        %total = add i16 %below, %term
        br label %done
      done:
        %r = phi i16 [5, %0], [5, %0], [%total, %deeper]
        ret i16 %r
      }`;
      expect((load(text, { optimize }).call("sum", 5, 1)[0] << 16) >> 16).toBe(5 + 3 * 6 - 2 * 20);
    },
  );

  test("keeps a global apart from the register of its name", () => {
    const machine = load(`@a0 = global i32 5\n@zero = global i32 7
      define i32 @f() {\n%a = load i32, ptr @a0\n%b = load i32, ptr @zero\n%r = mul i32 %a, %b\nret i32 %r\n}`);
    expect(machine.call("f")[0]).toBe(35);
  });

  test.each([
    ["signext", "i8", -128],
    ["zeroext", "i8", 128],
    ["signext", "i1", -1],
  ])("extends an argument and a result that say %s %s", (attribute, type, wanted) => {
    const text = `define ${attribute} ${type} @narrow(i32 %a) {\n%r = trunc i32 %a to ${type}\nret ${type} %r\n}
      declare i32 @same(${type})
      define i32 @pass(i32 %a) {\n%n = trunc i32 %a to ${type}\n%r = call i32 @same(${type} ${attribute} %n)\nret i32 %r\n}`;
    // The callee is outside code, which gives back all that it finds in the register.
    const machine = new Machine(`${compile(text, target).assembly}same:\nret\n`);
    const given = type === "i1" ? 0x1235 : 0x1280;
    expect([machine.call("narrow", given)[0], machine.call("pass", given)[0]]).toEqual([wanted, wanted]);
  });

  test("has no dead rule and no gap", () => {
    expect(checkRules(target).filter(({ kind }) => kind !== "tie")).toEqual([]);
  });
});

test("what is legal follows from the rules and their predicates", () => {
  const text = "define i32 @f(i32 %a, i32 %b) {\n%r = udiv i32 %a, %b\nret i32 %r\n}";
  expect(selectedRules(text, risc()).map(({ rule }) => rule)).toEqual(["UDIVrr"]);
  expect(compile(text, risc({ cpu: "tiny" })).assembly).not.toContain("udiv");
  expect(trace(text, risc()).functions[0].blocks[0].instructions).toContainEqual(
    expect.objectContaining({ instruction: "UDIVrr", variant: "rr", registerClasses: ["GPR", "GPR", "GPR"] }),
  );
});

test.each([
  ["define float @f(float %a) {\nret float %a\n}", "the type float isn't supported"],
  ["define void @f(ptr %g) {\ncall void %g()\nret void\n}", "an indirect call is not supported"],
  ["define ptr @f(i32 %n) {\n%a = alloca i8, i32 %n\nret ptr %a\n}", "an alloca of variable size"],
  ["define void @f(i256 %a, i32 %b) {\nret void\n}", "more than the 8 argument registers of GPR"],
  [
    "define void @f(ptr %p) {\n%a = load float, ptr %p\n%b = fadd float %a, %a\nstore float %b, ptr %p\nret void\n}",
    "float",
  ],
  [
    "define i32 @f(i32 %a) {\n%f = sitofp i32 %a to float\n%r = fptoui float %f to i32\nret i32 %r\n}",
    "use an integer",
  ],
  ["define void @f(ptr %p) {\natomicrmw add ptr %p, i32 1 monotonic\nret void\n}", "atomic|cmpxchg"],
  [
    "define i32 @f() {\n%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\nret i32 %t\n}",
    "no instruction for thread.id x",
  ],
])("%j is refused at its place", (text, cause) => {
  expect(() => compile(text, risc())).toThrow(new RegExp(`^<input>:\\d+:\\d+: error: .*(${cause})`));
});

test("a faulty description names its fault", () => {
  const syntax = Object.fromEntries(
    "copy swap spill reload jump call enter leave variable".split(" ").map((name) => [name, String]),
  );
  const banks = { R: { registers: ["x"], arguments: [] } };
  const good = { name: "m", pointer: "i32", patterns: "def R : RegisterClass<[i1, i8, i16, i32], 32>;", banks, syntax };
  const faults = [
    [{ pointer: "i64" }, "a RegisterClass must hold i64"],
    [{ banks: {} }, "the RegisterClass R has no entry in banks"],
    [{ linkRegister: "x" }, "the register x is listed twice"],
    [{ syntax: { ...syntax, swap: undefined } }, "a function named swap"],
    [{ bank: {} }, "bank"],
    [{ banks: { R: null } }, "the bank R takes an object"],
    [{ banks: { R: { registers: [0], arguments: [] } } }, "must be a string"],
    [{ read: "x" }, "the option read must be a function"],
    [{ includeFolders: 3 }, "must be arrays"],
    [{ patterns: good.patterns.replace("32>", "16>") }, "R has 16 bits, too few for i32"],
    [{ patterns: "def R : Nothing;", file: "m.td" }, "m.td:1:"],
  ];
  for (const [change, cause] of faults) expect(() => defineTarget({ ...good, ...change })).toThrow(cause);
  const silent = defineTarget({ ...good, syntax: { ...syntax, leave: () => {} } });
  expect(() => compile("define void @f() {\nret void\n}", silent)).toThrow("syntax.leave must give a string");
});

test("each type travels whole in the arguments of its own bank", () => {
  const target = defineTarget({
    name: "banks",
    pointer: "i64",
    patterns: `def W : RegisterClass<[i32, i16, i8, i1], 32>; def X : RegisterClass<[i64], 64>; def F : RegisterClass<[f32], 32>;`,
    banks: Object.fromEntries(
      ["W", "X", "F"].map((name) => [
        name,
        { registers: [`${name}0`, `${name}1`], arguments: [`${name}a`, `${name}b`] },
      ]),
    ),
    syntax: {
      ...Object.fromEntries("swap spill reload jump variable".split(" ").map((name) => [name, () => ""])),
      copy: (to, from, bank) => `${bank}: ${to} = ${from}`,
      call: (symbol) => `call ${symbol}`,
      enter: (_, frameBytes) => `enter ${frameBytes}`,
      leave: () => "leave",
    },
  });
  const text = `declare float @g(float, i32, ptr)
    define float @f(ptr %p, i32 %n, float %x) {\n%r = call float @g(float %x, i32 %n, ptr %p)\nret float %r\n}`;
  expect(compile(text, target).assembly.trim().split("\n\t")).toEqual([
    ...["enter 32", "X: X0 = Xa", "W: W0 = Wa", "F: F0 = Fa", "F: Fa = F0", "W: Wa = W0", "X: Xa = X0"],
    ...["call g", "F: F0 = Fa", "F: Fa = F0", "leave"],
  ]);
});
