// An instruction as text, in LLVM's syntax.

import { TextWriter } from "../../../src/machine/text.js";
import { constantCode, isRegister, operandOf } from "./check.js";
import { inlineCode, inlineText, LITERAL, literalConstant, literalWord } from "./constants.js";
import { idleCounts, packCounts, unpackCounts } from "./counters.js";
import type { Constant, Instruction, NumberInfo, Reference, ValueInfo } from "./instruction.js";
import { ABS, constant, NEG, SEXT } from "./instruction.js";
import type { Isa } from "./isa.js";
import { registerName } from "./registers.js";

const line = new TextWriter();

/** For an instruction in which `faultOf` finds nothing. */
export function printInstruction(isa: Isa, instruction: Instruction): string {
  line.length = 0;
  writeInstruction(line, isa, instruction);
  return line.since(0);
}

export function writeInstruction(out: TextWriter, isa: Isa, instruction: Instruction): void {
  const { mnemonic, form } = instruction.opcode;
  const { syntax, modifiers } = form;
  out.add(mnemonic);
  if (syntax.length > 0) out.add(" ");
  for (let i = 0; i < syntax.length; i++) {
    const { before, item } = syntax[i];
    out.add(before);
    if (typeof item === "string") out.add(item);
    else out.add(item.kind === "value" ? valueText(isa, instruction, item) : immediateText(isa, instruction, item));
  }
  for (let i = 0; i < modifiers.length; i++) {
    const info = modifiers[i];
    const value =
      info.name === "op_sel" ? opSelOf(instruction) : Number(instruction.operands[info.name] ?? info.default);
    if (value === info.default && !info.required && !info.printsDefault) continue;
    out.add(" ");
    out.add(modifierText(isa, info, value));
  }
  if (!instruction.second) return;
  out.add(" :: ");
  writeInstruction(out, isa, instruction.second);
}

export const hex = (value: number) => `${value < 0 ? "-" : ""}0x${Math.abs(value).toString(16)}`;

/** A name that would read as something else is quoted. */
export function symbolText(name: string): string {
  const isPlain = /^[A-Za-z_.$][\w.$]*$/.test(name) && !RESERVED.test(name);
  return isPlain ? name : quoted(new TextEncoder().encode(name));
}

const RESERVED =
  /^(\.|off|m0|null|scc|(v|s|a|acc|ttmp)\d*(\.[lh])?|(vcc|exec|tba|tma|flat_scratch|xnack_mask)(z|_lo|_hi)?|(src_)?(shared|private)_(base|limit)|src_\w+)$/;

function quoted(bytes: Uint8Array): string {
  const isSafe = (byte: number) => byte >= 32 && byte < 127 && byte !== 34 && byte !== 92;
  const characters = [...bytes].map((byte) =>
    isSafe(byte) ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, "0")}`,
  );
  return `"${characters.join("")}"`;
}

export function referenceText({ symbol, addend, relocation }: Reference): string {
  return symbolText(symbol) + (relocation ? `@${relocation}` : "") + (addend > 0 ? `+${addend}` : addend || "");
}

function valueText(isa: Isa, instruction: Instruction, info: ValueInfo): string {
  const value = operandOf(instruction, info);
  if (typeof value !== "object") return "?";
  let text: string;
  if (value.kind === "register") {
    text = registerName(isa, value) ?? "?";
    if (info.half && value.file === "v") text += isHigh(instruction, info) ? ".h" : ".l";
  } else text = value.kind === "constant" ? constantText(isa, value, info) : referenceText(value);

  const modifiers = info.sourceModifiers ? Number(instruction.operands[info.modifiersName] ?? 0) : 0;
  if (modifiers & SEXT) return `sext(${text})`;
  if (modifiers & ABS) text = `|${text}|`;
  if (!(modifiers & NEG)) return text;
  // A minus sign would become part of a constant.
  return value.kind === "register" || modifiers & ABS ? `-${text}` : `neg(${text})`;
}

function constantText(isa: Isa, value: Constant, info: ValueInfo): string {
  const code = constantCode(isa, value, info);
  if (code !== LITERAL) return inlineText(code, info.type);
  const word = literalWord(value, info.type) ?? 0;
  const isInline = (reading: Constant) => inlineCode(isa.family, reading, info.type) !== undefined;
  const readsAsInline = info.takesInline && (isInline(constant(word)) || isInline(literalConstant(word, info.type)));
  return readsAsInline ? `lit(${hex(word)})` : hex(word);
}

function isHigh(instruction: Instruction, info: ValueInfo): boolean {
  const value = operandOf(instruction, info);
  if (!isRegister(value) || value.file !== "v" || !info.half) return false;
  const bySelect = info.half !== "top bit" && (Number(instruction.operands.op_sel ?? 0) >> info.half.opSelBit) & 1;
  return Boolean(value.high || bySelect);
}

/** Nothing, if the registers' .l and .h say it all. */
function opSelOf(instruction: Instruction): number {
  let spelled = 0;
  for (const info of instruction.opcode.form.values) {
    if (typeof info.half === "object" && isHigh(instruction, info)) spelled |= 1 << info.half.opSelBit;
  }
  const all = Number(instruction.operands.op_sel ?? 0) | spelled;
  return all === spelled ? 0 : all;
}

/** Code is full of waits, and has few different ones. */
const countersTexts = new Map<NumberInfo, Map<number, string>>();

function immediateText(isa: Isa, instruction: Instruction, info: NumberInfo): string {
  const operand = instruction.operands[info.name];
  if (typeof operand === "object" && operand.kind === "reference") return referenceText(operand);
  const value = Number(operand);
  const { texts } = isa.names(info.group);
  switch (info.syntax) {
    case "decimal":
    case "branch":
      return String(value);
    case "named":
      return texts.get(value) ?? String(value);
    case "counters":
    case "delays": {
      const known = countersTexts.get(info) ?? new Map<number, string>();
      if (known.size === 0) countersTexts.set(info, known);
      if (!known.has(value)) known.set(value, countersText(isa, info, value) ?? hex(value));
      return known.get(value) ?? "";
    }
    case "sendmsg":
      return texts.has(value) ? `sendmsg(${texts.get(value)})` : String(value);
    case "hwreg": {
      const [id, offset, size] = [value & 63, (value >> 6) & 31, (value >> 11) + 1];
      return `hwreg(${texts.get(id) ?? id}${offset === 0 && size === 32 ? "" : `, ${offset}, ${size}`})`;
    }
    default:
      return hex(value);
  }
}

function countersText(isa: Isa, { group, syntax }: NumberInfo, value: number): string | undefined {
  const counts = unpackCounts(isa, group, value);
  const idle = idleCounts(isa, group);
  const parts = Object.entries(counts)
    .filter(([name, count]) => count !== idle[name])
    .map(([name, count]) => [name, syntax === "delays" ? isa.names(name).texts.get(count) : count]);
  if (packCounts(isa, group, counts) !== value || parts.some(([, text]) => text === undefined)) return undefined;
  return parts.map(([name, text]) => `${name}(${text})`).join(syntax === "delays" ? " | " : " ") || undefined;
}

function modifierText(isa: Isa, info: NumberInfo, value: number): string {
  switch (info.syntax) {
    case "flag":
      return info.keyword;
    case "named":
      return isa.names(info.group).texts.get(value) ?? "?";
    case "list":
      return `${info.keyword}:[${info.positions.map((at) => (value >> at) & ((1 << info.elementBits) - 1))}]`;
    case "decimal":
      return `${info.keyword}:${value}`;
    default:
      return `${info.keyword}:${hex(value)}`;
  }
}
