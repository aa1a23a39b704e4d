// Writes a kernel from an AMDGPU rule's pattern, with the banks, known bits and addresses that the rule asks for.

import type { Pattern, Rule } from "../../src/rules/rule.js";
import { bitsOf, irType } from "./corners.js";
import { type Generated, Generator, nodesOf } from "./generate.js";
import { typed, type Value } from "./spellings.js";

const SPACES = { inGlobal: 1, isPaired: 3, isUnwritten: 4 };
const SIGNS = [[], ["fneg"], ["fabs"], ["fabs", "fneg"]];

export function generate(rule: Rule, index: number, calls, hooks, attributes: string): Generated {
  const generator = new AmdgpuGenerator(rule, `rule${index}`, calls, hooks);
  generator.isUniform = generator.operator === "condbr" || generator.has(rule.pattern, "isScalar");
  return generator.kernel(index, attributes);
}

class AmdgpuGenerator extends Generator {
  /** A narrow value is cut from a word, which the scalar unit can load and which leaves other bits above it. */
  loading(type: string, place: string): string {
    if (bitsOf(type) >= 32) return super.loading(type, place);
    const word = this.step(`or i32 ${this.step(super.loading("i32", place))}, ${0x5a5a_5a5a << bitsOf(type)}`);
    return `bitcast i${bitsOf(type)} ${this.step(`trunc i32 ${word} to i${bitsOf(type)}`)} to ${irType(type)}`;
  }

  spaceOf(pattern: Pattern): number {
    const test = this.testsOf(pattern).find(({ hook }) => hook === "inSpace" || hook in SPACES);
    return test ? (SPACES[test.hook] ?? test.argument) : 3;
  }

  root(pattern) {
    if (pattern.operator === "condbr") this.branch(this.value(pattern.args[0]));
    else if (pattern.operator === "trap") this.line("call void @llvm.trap()");
    // A scalar comparison gives a mask only to a user that can't take it from SCC.
    else if (this.isUniform && pattern.type === "i1") {
      const other = this.step(`icmp ne i32 ${this.step("call i32 @llvm.nvvm.read.ptx.sreg.tid.x()")}, 0`);
      this.output({ type: "i1", text: this.step(`xor ${typed(this.value(pattern))}, ${other}`) });
    } else if (this.has(pattern, "isPaired") || /^v(8|16)i32/.test(pattern.type)) this.merged(pattern);
    else super.root(pattern);
  }

  value(pattern: Pattern, allowed?: bigint[]): Value {
    let value = super.value(pattern, allowed);
    const { type } = value;
    const bits = bitsOf(type);
    const change = (text: string) => {
      value = { type, text: this.step(text) };
    };
    const complex = pattern.kind === "complex" && this.calls.complexPatterns[pattern.complex].hook;
    if (complex === "field") return this.field(pattern, value);
    if (complex === "shortField") return this.shortField(pattern, value);
    for (const { hook, argument } of this.testsOf(pattern)) {
      // A mask on a narrow value would join its extension.
      if (hook === "holdsUnsigned" && bits === 16) change(`lshr ${typed(value)}, ${bits - argument}`);
      else if (hook === "holdsUnsigned") change(`and ${typed(value)}, ${2 ** argument - 1}`);
      if (hook === "holdsSigned" && bits === 64) change(`sext i32 ${this.step(`trunc ${typed(value)} to i32`)} to i64`);
      else if (hook === "holdsSigned") change(`ashr ${typed(value)}, ${bits - argument}`);
      if (hook === "isLoad") change(`load ${type}, ptr addrspace(1) %inputs`);
    }
    // The trials go through the source modifiers.
    for (const sign of pattern.kind === "complex" ? SIGNS[this.trial % 4] : []) {
      change(sign === "fneg" ? `fneg ${typed(value)}` : `call ${irType(type)} @llvm.fabs.${type}(${typed(value)})`);
    }
    return value;
  }

  shortField(pattern: Pattern, half: Value): Value {
    const word = () => this.step(`mul i32 ${this.step(`zext ${typed(half)} to i32`)}, 40503`);
    const cut = (by: number, type: string) => `trunc i32 ${this.step(`lshr i32 ${word()}, ${by}`)} to ${type}`;
    const ways = [
      ...(pattern.names.includes("b") ? [() => `xor ${typed(half)}, 77`] : []),
      () => `zext i8 ${this.step(cut(8, "i8"))} to i16`,
      () => `sext i8 ${this.step(cut(16, "i8"))} to i16`,
      () => cut(24, "i16"),
      () => `ashr ${typed(half)}, 8`,
      () => `and ${typed(half)}, 255`,
    ];
    return { type: "i16", text: this.step(ways[this.trial % ways.length]()) };
  }

  /** The trials go through the ways to cut a byte or a half out. */
  field(pattern: Pattern, word: Value): Value {
    const mayBeSigned = !this.has(pattern, "holdsUnsigned");
    const cut = (by: number, type: string) =>
      this.step(`trunc i32 ${this.step(`lshr ${typed(word)}, ${by}`)} to ${type}`);
    const ways = [
      () => `and i32 ${this.step(`lshr ${typed(word)}, 8`)}, 255`,
      () => `${mayBeSigned ? "sext" : "zext"} i8 ${cut(16, "i8")} to i32`,
      () => `${mayBeSigned ? "ashr" : "lshr"} ${typed(word)}, 24`,
      () => `lshr ${typed(word)}, 16`,
      () => `${mayBeSigned ? "sext" : "zext"} i16 ${cut(0, "i16")} to i32`,
    ];
    return { type: "i32", text: this.step(ways[(this.trial + Number(pattern.names.includes("b"))) % ways.length]()) };
  }

  constantsIn(pattern: Pattern, allowed: bigint[] | undefined, holes = new Map<Pattern, bigint[]>()) {
    if (!this.has(pattern, "isSignedField")) return super.constantsIn(pattern, allowed, holes);
    const [left, right] = nodesOf(pattern).filter(({ operator }) => operator === "const");
    return holes.set(left, [0n, 3n, 16n]).set(right, [16n, 24n, 31n]);
  }

  /** A generic pointer is a flat one only in a kernel that makes one from LDS or scratch. */
  cell(space: number): string {
    return space === 0 ? this.step(`addrspacecast ptr addrspace(3) ${super.cell(3)} to ptr`) : super.cell(space);
  }

  /** The thread's id is 0, which the compiler cannot know. */
  hidden(space: number, pointer: string): string {
    const id = this.step(`call i32 @llvm.nvvm.read.ptx.sreg.${this.isUniform ? "ctaid.y" : "tid.x"}()`);
    const index = this.step(`sub i32 0, ${id}`);
    return this.step(`getelementptr [16 x i8], ptr addrspace(${space}) ${pointer}, i32 ${index}`);
  }

  branch(condition: Value) {
    const [from, taken, joined] = [this.block, `b${this.count++}`, `b${this.count++}`];
    for (const text of [`br ${typed(condition)}, label %${taken}, label %${joined}`, `${taken}:`]) this.line(text);
    for (const text of [`br label %${joined}`, `${joined}:`]) this.line(text);
    this.block = joined;
    this.output({ type: "i32", text: this.step(`phi i32 [1, %${taken}], [2, %${from}]`) });
  }

  /** Accesses of single elements that come to the rule's one. */
  merged(pattern) {
    const space = this.spaceOf(pattern);
    const start = this.trial % 2 === 0 ? this.cell(space) : this.hidden(space, this.cell(space));
    const type = pattern.type === "v4i32" ? "i64" : "i32";
    const words = Array.from(
      { length: bitsOf(pattern.operator === "load" ? pattern.type : "i64") / 32 },
      (_, i) => 4 * i,
    );
    this.line('fence syncscope("singlethread") acq_rel');
    const places = (space === 3 ? [8 * (this.trial >> 1), 24] : words).map(
      (bytes) => `ptr addrspace(${space}) ${this.offset(space, start, bytes)}`,
    );
    if (pattern.operator === "store") {
      places.forEach((place, i) => void this.line(`store ${typed(this.input(i, type))}, ${place}`));
      this.line('fence syncscope("singlethread") acq_rel');
    }
    const loaded = places.map((place) => this.step(`load ${type}, ${place}, align ${bitsOf(type) / 8}`));
    for (const text of loaded) this.output({ type, text });
  }
}
