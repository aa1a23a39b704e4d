// From a vector instruction in any of its forms to parts: which bits each source is, and which bits the result fills.

import { once } from "../../../ir/support/memo.js";
import { inlineCode, inlineConstant } from "../../../targets/amdgpu/isa/constants.js";
import { ABS, type Instruction, NEG, type Register, SEXT } from "../../../targets/amdgpu/isa/instruction.js";
import { F32 } from "../../float/formats.js";
import { checkDivisor } from "../checks/races.js";
import { EXEC, type Site, type Value, VCC, valueIn } from "../site.js";
import type { Run } from "../wave.js";
import { comparison } from "./compare.js";
import { exchangeOf } from "./dpp.js";
import { FLOAT_OPERATIONS, fusedMultiplyAdd, unfusedMultiplyAdd } from "./float.js";
import { byTruthTable, dotProduct, INTEGER_OPERATIONS } from "./integer.js";
import { f16, f32, i32, i64, type Operation, operation, type Type, u16, u32 } from "./operation.js";
import { type Destination, OUTPUT_FACTORS, type Part, runnerOf, type Source, type Span } from "./vector.js";

const OPERATIONS = { ...INTEGER_OPERATIONS, ...FLOAT_OPERATIONS };

/** Each operation gets a loop that V8 must compile, so those that are made on demand are kept. */
const MIXED = new Map<string, Operation>();

const WORD: Span = { at: 0, width: 32 };
const half = (isHigh: unknown): Span => ({ at: isHigh ? 16 : 0, width: 16 });
/** By SDWA's number for each. */
const SELECTIONS = [...[0, 8, 16, 24].map((at) => ({ at, width: 8 })), half(false), half(true), WORD];
const UNUSED_BITS = ["zeros", "sign", "kept"] as const;
const RESULT_BIT = 3;

/** The 16-bit operations that keep the other half on a family where only some do. */
const KEEPS_HALF =
  /^V_((MAD|MAC|MADAK|MADMK|FMA|DIV_FIXUP|MIN3|MAX3|MED3)_[FIU]16|(ADD|SUB)_I16|BITOP3_B16|ASHR_PK_.*)$/;

export function vectorInstruction(site: Site): Run | undefined {
  if (site.unit !== "VALU") return undefined;
  const { instruction } = site;
  const parts = (instruction.second ? [instruction, instruction.second] : [instruction]).flatMap((each) =>
    new Operands(site, each).parts(),
  );
  const run = runnerOf(parts, exchangeOf(site));
  if (site.name !== "V_RCP_IFLAG_F32") return run;
  const [{ value }] = parts[0].sources;
  return (wave) => {
    checkDivisor(site, wave, (lane) =>
      value.kind === "register" && value.file !== "s" ? wave.row(value)[lane] : wave.word(value),
    );
    run(wave);
  };
}

class Operands {
  private readonly name: string;

  constructor(
    private readonly site: Site,
    private readonly instruction: Instruction,
  ) {
    this.name = instruction.opcode.operation.replace("V_DUAL_", "V_");
  }

  parts(): Part[] {
    const { name } = this;
    if (name.startsWith("V_PK_")) return [this.packedPart(0), this.packedPart(1)];
    if (name.startsWith("V_BITOP3"))
      return [this.plainPart(byTruthTable(name.endsWith("16") ? u16 : u32, this.number("bitop3") ?? 0))];
    if (name.includes("_MIX")) return [this.mixedPart()];
    return [this.plainPart(name.startsWith("V_DOT") ? this.dotProduct() : (comparison(name) ?? this.operation(name)))];
  }

  private operation(name: string): Operation {
    return OPERATIONS[name] ?? this.site.refuse(this.instruction.opcode.mnemonic);
  }

  private number(name: string): number | undefined {
    const operand = this.instruction.operands[name];
    return typeof operand === "number" ? operand : undefined;
  }

  private bit(name: string, index: number, byDefault = 0): number {
    return ((this.number(name) ?? byDefault) >> index) & 1;
  }

  private value(name: string): Value {
    return valueIn(this.instruction, name) as Value;
  }

  private get vdst(): Register {
    return this.value("vdst") as Register;
  }

  private source(name: string, type: Type, span: Span): Source {
    const modifiers = this.number(`${name}_modifiers`) ?? 0;
    let value = this.value(name);
    if (type === i64 && value.kind === "constant" && value.literal) value = { ...value, high: value.low >> 31 };
    const [extendsSign, abs, neg] = [SEXT, ABS, NEG].map((bit) => (modifiers & bit) !== 0);
    return { type, value, word: 0, ...span, extendsSign, abs, neg };
  }

  private part(operation: Operation, sources: Source[], destination: Destination | undefined): Part {
    const { site, instruction, name } = this;
    const vcc = site.laneMask(VCC);
    const writesExec = name.startsWith("V_CMPX_");
    const masksOut = writesExec ? [site.alsoWrites(site.laneMask(EXEC))] : [];
    if (operation.writesMask && !(writesExec && site.family.hasMasklessCmpx))
      masksOut.push((valueIn(instruction, "sdst") as Register | undefined) ?? site.alsoWrites(vcc));
    const namedMask = sources.length < 3 ? valueIn(instruction, "src2") : undefined;
    const maskIn = operation.readsMask ? (namedMask ?? site.alsoReads(vcc)) : undefined;
    const factor = OUTPUT_FACTORS[this.number("omod") ?? 0];
    return {
      operation,
      sources,
      destination,
      maskIn,
      masksOut,
      clamps: this.number("clamp") === 1,
      factor,
    };
  }

  private plainPart(operation: Operation): Part {
    const constantAt = /^V_(MAD|FMA)MK_/.test(this.name) ? 1 : /^V_(MAD|FMA)AK_/.test(this.name) ? 2 : undefined;
    const names = constantAt ? ["src0", "src1"].toSpliced(constantAt, 0, "imm") : ["src0", "src1", "src2"];
    const sources = operation.sources.map((type, index) =>
      this.source(names[index], type, this.spanOf(names[index], index, type)),
    );
    return this.part(operation, sources, operation.result && this.destinationOf(operation.result));
  }

  private spanOf(name: string, opSelBit: number, type: Type): Span {
    const selection = this.number(`${name}_sel`);
    if (selection !== undefined) return SELECTIONS[selection];
    const value = this.value(name);
    return type.bits === 16 ? half((value.kind === "register" && value.high) || this.bit("op_sel", opSelBit)) : WORD;
  }

  private destinationOf(type: Type): Destination {
    const { family } = this.site;
    const keepsHalf = family.hasHalfKeepingResults || (family.hasHalfKeepingMad && KEEPS_HALF.test(this.name));
    const selection = this.number("dst_sel");
    const span = selection === undefined ? this.spanOf("vdst", RESULT_BIT, type) : SELECTIONS[selection];
    const rest = UNUSED_BITS[this.number("dst_unused") ?? (keepsHalf ? 2 : 0)];
    return { register: this.vdst, word: 0, ...span, rest };
  }

  /** op_sel picks each source's element for the low result, and op_sel_hi for the high one. */
  private packedPart(element: number): Part {
    const scalar = this.operation(this.name.replace("V_PK_", "V_"));
    const isMove = this.name === "V_PK_MOV_B32";
    const place = (type: Type, picked: number) =>
      type.bits === 16 ? { ...half(picked), word: 0 } : { ...WORD, word: picked };
    const sources = scalar.sources.map((type, at) => {
      // A move takes its low element from the first source and its high one from the second, both by op_sel.
      const index = isMove ? element : at;
      const picked = element && !isMove ? this.bit("op_sel_hi", index, 0b111) : this.bit("op_sel", index);
      const neg = this.bit(element ? "neg_hi" : "neg_lo", index) === 1;
      return { ...this.source(`src${index}`, type, WORD), ...place(type, picked), neg };
    });
    return this.part(scalar, sources, { register: this.vdst, ...place(scalar.sources[0], element), rest: "kept" });
  }

  /** An f32 multiply-add, whose sources are halves where op_sel_hi says so, and whose result may be a half. */
  private mixedPart(): Part {
    const { name, site } = this;
    const sources = [0, 1, 2].map((index) => {
      if (this.bit("op_sel_hi", index)) return this.source(`src${index}`, f16, half(this.bit("op_sel", index)));
      const source = this.source(`src${index}`, f32, WORD);
      const { value } = source;
      const code = value.kind === "constant" && !value.literal ? inlineCode(site.family, value, "f16") : undefined;
      return code === undefined ? source : { ...source, value: inlineConstant(code, "f32") ?? value };
    });
    const compute = (name.startsWith("V_FMA") ? fusedMultiplyAdd : unfusedMultiplyAdd)(F32);
    const result = name.endsWith("F32") ? f32 : f16;
    const span = result === f32 ? WORD : half(name.includes("MIXHI"));
    const types = sources.map(({ type }) => type);
    return this.part(
      once(MIXED, `${name} ${types.map(({ bits }) => bits)}`, () => operation(result, types, compute)),
      sources,
      {
        register: this.vdst,
        word: 0,
        ...span,
        rest: "kept",
      },
    );
  }

  private dotProduct(): Operation {
    const [, width] = /_IU(\d)$/.exec(this.name) ?? [];
    if (width) return dotProduct(Number(width), this.bit("neg_lo", 0) === 1, this.bit("neg_lo", 1) === 1, i32);
    const modifiers = ["op_sel", "neg_lo", "neg_hi", "src0_modifiers", "src1_modifiers"];
    if (modifiers.some((name) => this.number(name)) || (this.number("op_sel_hi") ?? 0b111) !== 0b111)
      this.site.refuse("a dot product with source modifiers");
    return this.operation(this.name.replace(/(DOT\d)C/, "$1"));
  }
}
