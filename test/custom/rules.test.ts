// What a user's rules and hooks may say, on the toy machine, and the mistakes that are refused.

import { compile, extendTarget, selectedRules } from "dagsel";
import { nvptx } from "dagsel/nvptx";
import { expect, test } from "vitest";
import { Machine } from "./released/machine.js";
import risc from "./released/target.js";

const TEXT = "define i32 @f(i32 %a, i32 %b) {\n%x = mul i32 %a, %b\n%y = sub i32 %x, %a\nret i32 %y\n}";
const multiply = (text: string, constraints: string) => `let Constraints = "${constraints}" in
  def M : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), "${text}", [(set i32:$d, (mul i32:$a, i32:$b))]>;`;
const assembly = (text: string, patterns: string, hooks = {}) =>
  compile(text, extendTarget(risc(), { patterns, hooks })).assembly;

test.each([
  ["$a = $d", "mul $d, $d, $b"],
  ["$d = $a", "mul $d, $d, $b"],
  ["$a=$d", "mul $d, $d, $b"],
  ["@earlyclobber $d", "li $d, 0\\nmul $d, $a, $b"],
])("keeps the constraint %s", (constraints, text) => {
  expect(new Machine(assembly(TEXT, multiply(text, constraints))).call("f", 5, 7)[0]).toBe(30);
});

test.each(["$q = $d", "$a = $b", "a == d", "@earlyclobber $a", "$a = $d, $b = $d"])(
  "refuses the constraint %s",
  (text) => {
    expect(() => assembly(TEXT, multiply("mul $d, $d, $b", text))).toThrow(/:2:\d+: error: .*(constraint|second time)/);
  },
);

test("PTX has no constraints", () => {
  const patterns = `def M : Instruction {
    let OutOperandList = (outs Int32Regs:$d);
    let InOperandList = (ins Int32Regs:$a);
    let Constraints = "$a = $d";
    let Pattern = [(set i32:$d, (ctpop i32:$a))];
  }`;
  expect(() => extendTarget(nvptx(), { patterns })).toThrow("M has Constraints");
});

test("a transform's result has its operand's type", () => {
  const patterns = 'def : Pat<(i8 imm:$n), (LI32 (SDNodeXForm<imm, "change"> $n))>;';
  const text = "define void @f(ptr %p) {\nstore i8 200, ptr %p\nret void\n}";
  const changed = (change) => assembly(text, patterns, { transforms: { change } });
  expect(changed(({ value }) => BigInt.asUintN(8, value))).toMatch(/li \w+, 200/);
  expect(changed(() => 70000)).toMatch(/li \w+, 70000/);
  expect(() => changed(() => 2 ** 40)).toThrow("the hook change gave 1099511627776, which does not fit i32");
});

test("an unsigned result of a transform stays unsigned in a narrow operand", () => {
  const patterns = `def X : Inst<(outs GPR:$d), (ins GPR:$a, i8imm:$n), "and $d, $a, $n">;
    def : Pat<(and i32:$a, imm:$n), (X $a, (SDNodeXForm<imm, "same"> $n))> { let AddedComplexity = 9; }`;
  const text = "define i32 @f(i32 %a) {\n%x = and i32 %a, 255\nret i32 %x\n}";
  const code = assembly(text, patterns, { transforms: { same: ({ value }) => value } });
  expect(code).toMatch(/and \w+, \w+, 255/);
  expect(new Machine(code).call("f", 0x1234)[0]).toBe(0x34);
});

test.each([
  [(node) => [node], "gave 1 operands, where its ComplexPattern has 2"],
  [(node) => [node, 0, 0], "gave 3 operands"],
  [(node) => ({ node }), "must give an array"],
  [(node) => node.operands[0].value, "the hook address threw TypeError"],
  [() => null, "operand 0 needs address"],
])("names the fault in the hook %s", (address, cause) => {
  const text = "define i32 @f(ptr %p) {\n%a = load i32, ptr %p\nret i32 %a\n}";
  expect(() => assembly(text, "", { complexPatterns: { address } })).toThrow(cause);
});

test.each([
  ["def : Pat<(brcond i1:$c), (BNE $c, ZERO, ZERO)>;", "1:1: error: a rule for brcond must"],
  ["def : Pat<(mul i32:$a, i32:$b), (ADDrr $a, taken)>;", "only a rule for brcond"],
  ['def : Pat<(sub i32:$a, i32:$b), (Inst<(outs GPR:$d), (ins Word:$w), "$w"> 5)>;', "has no spelling for 5"],
])("refuses %s", (rule, cause) => {
  const word = ' def Word : Operand<i32> { let Spellings = ["a"]; } ';
  expect(() => assembly(TEXT, rule.includes("Word") ? word + rule : rule)).toThrow(new RegExp(cause));
});

test("a rule that needs itself is refused", () => {
  const patterns =
    "def : Pattern<(store i32:$a, address:$p), [(store $a, $p), (ST32 $a, $p)]> { let AddedComplexity = 9; }";
  expect(() => assembly("define void @f(ptr %p, i32 %a) {\nstore i32 %a, ptr %p\nret void\n}", patterns)).toThrow(
    /needs itself.*<patterns 2>:1:1: note: in the rule/s,
  );
});

test.each([[[]], [[/^MULr/]]])("a variant of a variant keeps its rules, without %s", (without) => {
  const read = (path: string) => (path === "later.td" ? "" : undefined);
  const variant = extendTarget(risc(), { without, read, patterns: 'defm MULr2 : Alu<"mine", mul>;' });
  const again = extendTarget(variant, { file: "later.td", patterns: "" });
  expect(selectedRules(TEXT, again)[0].rule).toBe("MULr2rr");
});

test.each(["risc", "tiny"])("on %s, nothing comes between a Pattern's steps", (cpu) => {
  // The flags are a register that the allocator knows nothing of.
  const patterns = `def CMP : Inst<(outs), (ins GPR:$a, GPR:$b), "slt flags, $a, $b">;
    def BLT : Inst<(outs), (ins label:$to), "bne flags, zero, $to">;
    def CSEL : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), "sel $d, flags, $a, $b">;
    let AddedComplexity = 9 in {
      def : Pattern<(brcond (icmp_slt i32:$a, i32:$b)), [(CMP $a, $b), (BLT taken)]>;
      def : Pattern<(select (icmp_slt i32:$a, i32:$b), i32:$x, i32:$y), [(CMP $a, $b), (CSEL $x, $y)]>;
    }`;
  const text = `define i32 @f(i32 %n, i32 %p, i32 %q, i32 %r) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %a = phi i32 [%p, %entry], [%b, %loop]
      %b = phi i32 [%q, %entry], [%sum, %loop]
      %small = icmp slt i32 %a, %r
      %step = select i1 %small, i32 %p, i32 70000
      %part = add i32 %a, %b
      %sum = add i32 %part, %step
      %next = add i32 %i, 1
      %more = icmp slt i32 %next, %n
      br i1 %more, label %loop, label %end
    end:
      ret i32 %sum
  }`;
  const { assembly: code } = compile(text, extendTarget(risc({ cpu }), { patterns }));
  expect(code.match(/(?<=slt flags.*\n\t)\w+/g)).toEqual(["sel", "bne"]);
  expect(new Machine(code).call("f", 3, 1, 2, 4)[0]).toBe(70011);
});
