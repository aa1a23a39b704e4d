// A machine that is all that RISC-V isn't: 16 bits, two classes for one type, two-address instructions, flags that every copy
// and spill changes, no multiplier, and arguments on a stack to which calls push. Its assembly is JavaScript.

import { checkRules, compile, defineTarget } from "dagsel";
import fc from "fast-check";
import { expect, test } from "vitest";

const patterns = `
def D : RegisterClass<[i16, i8, i1], 16>;
def A : RegisterClass<[i16], 16>;
def FLAGS : Register<"flags">;
def SP : Register<"a3">;

def Stack : CallingConv {
  let Word = i16;
  let Arguments = RegisterUnits<"D", []>;
  let Results = RegisterUnits<"D", [0, 1]>;
  let CalleeSaved = [RegisterUnits<"D", [3, 4]>, RegisterUnits<"A", [2]>];
  let Duties = [RegisterDuty<"stack pointer", "A", 3>, RegisterDuty<"frame pointer", "A", 2>, RegisterDuty<"callee", "A", 0>];
  let StackAlignment = 2;
  let PushedBytes = 2;
  let ByValOnStack = true;
  let VariadicsAsWords = true;
}
def : Libcall<"multiply", mul, i16>;
defm : MemoryLibcalls;

class Inst<dag results, dag inputs, string text, list<dag> pattern = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = text # ";";
  let Pattern = pattern;
  int Size = 2;
}
class Alu<string value, list<dag> pattern = []>
    : Inst<(outs D:$d), (ins D:$a, D:$b), "$d = alu(" # value # ")", pattern>, Implicit<[FLAGS]> {
  let Constraints = "$a = $d";
}
foreach pair = [["add", "$d + $b"], ["sub", "$d - $b"], ["and", "$d & $b"], ["or", "$d | $b"], ["xor", "$d ^ $b"],
                ["shl", "$d << $b"], ["srl", "$d >> $b"], ["sra", "signed($d) >> $b"]] in
  def !toupper(pair[0]) : Alu<pair[1], [(set i16:$d, (!cast<SDNode>(pair[0]) i16:$a, i16:$b))]>;
foreach name = ["and", "or", "xor"] in
  def : Pat<(!cast<SDNode>(name) i1:$a, i1:$b), (!cast<Instruction>(!toupper(name)) $a, $b)>;

let Constraints = "$a = $d, $b = $e" in
def ADC : Inst<(outs D:$d, D:$e), (ins D:$a, D:$b, D:$c), "$e = alu($e + $c + flags.carry)">, Implicit<[FLAGS], [FLAGS]>;
def : Pattern<(PartsNode<"add.parts", 2> i16:$a, i16:$b, i16:$c, i16:$e), [(set $low, (ADD $a, $c)), (ADC $low, $b, $e)]>;

def CMP : Inst<(outs), (ins D:$a, D:$b), "flags = compare($a, $b)">, Implicit<[FLAGS]>;
foreach name = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] in {
  defvar compare = !cast<SDNode>("icmp_" # name);
  def SET#name : Inst<(outs D:$d), (ins), "$d = +flags." # name>, Implicit<[], [FLAGS]>;
  def B#name : Inst<(outs), (ins label:$to), "if (flags." # name # ") { pc = '$to'; continue; }">,
               Implicit<[], [FLAGS]>, ConditionalBranch<"", 32>;
  def : Pattern<(compare i16:$a, i16:$b), [(CMP $a, $b), (!cast<Instruction>("SET" # name))]>;
  def : Pattern<(brcond (compare i16:$a, i16:$b)), [(CMP $a, $b), (!cast<Instruction>("B" # name) taken)]>;
}
def BNZ : Inst<(outs), (ins D:$c, label:$to), "if ($c) { pc = '$to'; continue; }">;
def : Pat<(brcond i1:$c), (BNZ $c, taken)>;

def LI : Inst<(outs D:$d), (ins i16imm:$n), "$d = alu($n)", [(set i16:$d, imm:$n)]>;
def : Pat<(i8 imm:$n), (LI (Truncate<16> $n))>;
def : Pat<(i1 imm:$n), (LI (SDNodeXForm<imm, "bit"> $n))>;
def : TransformMeans<"bit", (i16 (zext $n))>;
def : Pat<(i16 globaladdr:$g), (LI $g)>;
def LEA : Inst<(outs A:$d), (ins i16imm:$n), "$d = a3 + $n", [(set i16:$d, frameindex:$n)]>;
def : Pat<(i8 (trunc i16:$a)), (COPY $a)>;
def : Pat<(i16 (zext i8:$a)), (AND $a, (LI 255))>;
foreach type = [i8, i16] in {
  def LD#type : Inst<(outs D:$d), (ins A:$p), "$d = load(" # type.Size # ", $p)", [(set type:$d, (load i16:$p))]>;
  def ST#type : Inst<(outs), (ins D:$a, A:$p), "store(" # type.Size # ", $p, $a)", [(store type:$a, i16:$p)]>;
}`;

const description = {
  name: "sixteen",
  pointer: "i16",
  patterns,
  banks: { D: { registers: ["d0", "d1", "d2", "d3", "d4"] }, A: { registers: ["a0", "a1", "a2", "a3"] } },
  syntax: {
    copy: (to, from) => `${to} = alu(${from});`,
    swap: (a, b) => `[${a}, ${b}] = [${b}, alu(${a})];`,
    spill: (from, offset, _, base) => `store(16, ${base} + ${offset}, alu(${from}));`,
    reload: (to, offset, _, base) => `${to} = alu(load(16, ${base} + ${offset}));`,
    address: (to, offset, base) => `${to} = ${base} + ${offset};`,
    jump: (label) => `pc = '${label}'; continue;`,
    call: (symbol) => `call(${symbol});`,
    callIndirect: (register) => `call(${register});`,
    enter: (symbol, frame) => `var ${symbol} = define(() => { a3 -= ${frame}; for (let pc;;) switch (pc) { default: ;`,
    leave: (frame) => `a3 += ${frame}; return;`,
    end: () => "}});",
    variable: ({ symbol, parts }) => `var ${symbol} = place([${parts.map((part) => [...part])}]);`,
  },
};
const target = defineTarget(description);

const MACHINE = `
  let d0, d1, d2, d3, d4, a0, a1, a2, a3 = 0x8010, flags, end = 2;
  const memory = Buffer.alloc(0x10000), functions = [];
  const signed = (a) => (a << 16) >> 16;
  const alu = (value) => ((flags = { carry: (value >> 16) & 1 }), value & 0xffff);
  const compare = (a, b, x = signed(a), y = signed(b)) =>
    ({ eq: a == b, ne: a != b, slt: x < y, sle: x <= y, sgt: x > y, sge: x >= y, ult: a < b, ule: a <= b, ugt: a > b, uge: a >= b });
  const load = (bits, at) => memory.readUIntLE(at, bits / 8);
  const store = (bits, at, value) => memory.writeUIntLE(value & (2 ** bits - 1), at, bits / 8);
  const place = (bytes) => (memory.set(bytes, end), (end += bytes.length + (bytes.length & 1)) - bytes.length - (bytes.length & 1));
  const define = (body) => functions.push(body) - 1;
  const call = (index) => { store(16, (a3 -= 2), 0xdead); functions[index](); a3 += 2; d2 = a0 = a1 = 0xbad; flags = {}; };
  const argument = (index) => load(16, a3 + 2 + 2 * index);
  const multiply = define(() => (d0 = alu(Math.imul(argument(0), argument(1)))));
  const memcpy = define(() => memory.copy(memory, argument(0), argument(1), argument(1) + argument(2)));`;

/** Gives a function from words to @f's 32 bits. */
function load(text: string, optimize: boolean) {
  const { assembly } = compile(`target datalayout = "e-p:16:16-i32:16-i64:16"\n${text}`, target, { optimize });
  const start = "words.forEach((word, i) => store(16, a3 + 2 * i, word)); call(f); return (d1 << 16) | d0;";
  return new Function("...words", `${MACHINE}${assembly.replace(/^(\.L.*):$/gm, "case '$1':")}${start}`);
}

const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  udiv: (a, b) => (a >>> 0) / (b >>> 0),
  srem: (a, b) => a % b,
  shl: (a, b) => a << b,
  ashr: (a, b) => a >> b,
};

test.each(Object.keys(OPERATIONS))("computes %s of 32 bits, and carries past spills", (name) => {
  const run = load(
    `define i32 @f(i32 %a, i32 %b, i32 %c) {
      %r = ${name} i32 %a, %b
      %s = add i32 %r, %c
      %t = add i32 %s, %a
      %less = icmp slt i32 %t, %c
      %u = select i1 %less, i32 %b, i32 %r
      %v = add i32 %u, %t
      %w = xor i32 %v, %s
      ret i32 %w
    }`,
    true,
  );
  const second = /sh/.test(name) ? fc.integer({ min: 0, max: 31 }) : fc.integer().filter((b) => b !== 0 && b !== -1);
  const property = fc.property(fc.integer(), second, fc.integer(), (a, b, c) => {
    const r = OPERATIONS[name](a, b) | 0;
    const t = (r + c + a) | 0;
    expect(run(a, a >> 16, b, b >> 16, c, c >> 16)).toBe(((t < c ? b : r) + t) ^ (r + c));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([true, false])("passes structs, wide results and variable arguments, simplified: %s", (optimize) => {
  const text = `@table = constant [12 x i16] [${Array.from({ length: 12 }, (_, i) => `i16 ${i * i}`)}]
    define i64 @spread(i16 %first, ptr byval([12 x i16]) %copy, ...) noinline {
      %list = alloca ptr
      call void @llvm.va_start(ptr %list)
      %index = va_arg ptr %list, i16
      %more = va_arg ptr %list, i32
      %place = getelementptr i16, ptr %copy, i16 %index
      %square = load i16, ptr %place
      store i16 0, ptr %place
      %sum = add i16 %square, %first
      %low = zext i16 %sum to i64
      %wide = zext i32 %more to i64
      %high = shl i64 %wide, 24
      %r = add i64 %high, %low
      ret i64 %r
    }
    define i32 @f(i16 %n) {
      %words = alloca i16, i16 %n
      %callee = alloca ptr
      store volatile ptr @spread, ptr %callee
      call void @llvm.memcpy(ptr %words, ptr @table, i16 24, i1 false)
      %function = load volatile ptr, ptr %callee
      %r = call i64 (i16, ptr, ...) %function(i16 1000, ptr byval([12 x i16]) %words, i16 11, i32 305419896)
      %last = getelementptr i16, ptr %words, i16 11
      %kept = load i16, ptr %last
      %top = lshr i64 %r, 32
      %both = xor i64 %r, %top
      %cut = trunc i64 %both to i32
      %extra = zext i16 %kept to i32
      %total = add i32 %cut, %extra
      ret i32 %total
    }`;
  expect(load(text, optimize)(12)).toBe(((0x78000000 + 1121) ^ 0x123456) + 121);
});

test("it has no gap, though it has neither a product nor a select", () => {
  expect(checkRules(target).filter(({ kind }) => kind !== "tie")).toEqual([]);
});

test.each([
  ['"D", [0, 1]', '"D", [0, 9]', "the bank D has no register 9"],
  ['"D", [0, 1]', '"E", [0, 1]', "there is no RegisterClass named E"],
  ['"D", [0, 1]', '"D", [3]', "can't be callee-saved"],
  ["let Word = i16;", "", "its Word must be the pointer's type"],
  ['"callee"', '"calee"', '"calee" is no duty'],
  ['"frame pointer", "A", 2', '"frame pointer", "A", 1', "a frame pointer must be callee-saved"],
  ['ConditionalBranch<""', 'ConditionalBranch<"BNZ"', "must have the same operands"],
  ["mul, i16>", "load, i16>", "a Libcall is for arithmetic"],
])("with %s as %s, it is refused", (from, to, cause) => {
  expect(() => defineTarget({ ...description, patterns: patterns.replace(from, to) })).toThrow(cause);
});
