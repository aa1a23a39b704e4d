// An instruction as text, in LLVM's syntax.

import { TextWriter } from "../../../src/machine/text.js";
import { inlineCode, inlineText, literalConstant } from "./constants.js";
import { idleCounts, packCounts, unpackCounts } from "./counters.js";
import type { Form, Instruction, NumberInfo, Opcode, OperandInfo, Reference, ValueInfo } from "./instruction.js";
import { ABS, constant, NEG, SEXT } from "./instruction.js";
import type { Isa } from "./isa.js";
import {
  ABSENT,
  isHighHalf,
  literalIndex,
  MOST_OPERANDS,
  modifiersOf,
  namesLiteral,
  namesRegister,
  namesSymbol,
  namesVgpr,
  packOperands,
  slotOf,
  unpackRegister,
} from "./operands.js";
import { registerName } from "./registers.js";

/** The texts of what operands only number. */
export interface Naming {
  label(label: number): string;
  symbol(reference: number): string;
}

const line = new TextWriter();
const gathered = new Int32Array(MOST_OPERANDS);

/** For an instruction in which `faultOf` finds nothing. */
export function printInstruction(isa: Isa, instruction: Instruction): string {
  let target: string | undefined;
  packOperands(isa.family, instruction, gathered, (reference) => {
    target = referenceText(reference);
    return 0;
  });
  const name = (number: number) => target ?? String(number);
  const text = printOperands(isa, instruction.opcode, gathered, { label: name, symbol: name });
  return instruction.second ? `${text} :: ${printInstruction(isa, instruction.second)}` : text;
}

export function printOperands(isa: Isa, opcode: Opcode, operands: Int32Array, naming: Naming): string {
  line.length = 0;
  writeOperands(line, isa, opcode, operands, 0, naming);
  return line.since(0);
}

/** The instruction whose operands start at `at`. */
export function writeOperands(
  out: TextWriter,
  isa: Isa,
  { mnemonic, form }: Opcode,
  operands: Int32Array,
  at: number,
  naming: Naming,
): void {
  const { syntax, modifiers } = form;
  const literal = operands[at + literalIndex(form)];
  const namesHalves = !isa.family.hasPlainLowHalves || needsHalves(form, operands, at);
  out.add(mnemonic);
  if (syntax.length > 0) out.add(" ");
  for (let i = 0; i < syntax.length; i++) {
    const { before, item } = syntax[i];
    out.add(before);
    if (typeof item === "string") out.add(item);
    else if (item.kind === "number") out.add(immediateText(isa, item, operands[at + item.index], naming));
    else {
      const value = operands[at + item.index];
      let text = namesRegister(value) ? registerText(isa, value) : constantText(isa, value, literal, item, naming);
      if (item.half && namesHalves && namesVgpr(value)) text += isHigh(form, item, operands, at) ? ".h" : ".l";
      out.add(withModifiers(text, value));
    }
  }
  for (let i = 0; i < modifiers.length; i++) {
    const info = modifiers[i];
    const value = info.name === "op_sel" ? opSelOf(form, info, operands, at) : operands[at + info.index];
    if (value === info.default && !info.required && !info.printsDefault) continue;
    out.add(" ");
    const text = modifierText(isa, info, value);
    out.add(info.name === "th" ? hintText(text, operands[at + modifiers[i + 1].index]) : text);
  }
}

const SYSTEM_SCOPE = 3;
const hintText = (text: string, scope: number) =>
  scope === SYSTEM_SCOPE ? text.replace(/(LOAD|STORE)_(LU|WB)/, "$1_BYPASS") : text;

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

/** By register operand, since code names the same few over and over. */
const registerTexts = new Map<Isa, Map<number, string>>();

function registerText(isa: Isa, value: number): string {
  const known = registerTexts.get(isa) ?? new Map<number, string>();
  if (known.size === 0) registerTexts.set(isa, known);
  let text = known.get(value);
  if (text === undefined) {
    text = registerName(isa, unpackRegister(value)) ?? "?";
    known.set(value, text);
  }
  return text;
}

function withModifiers(plain: string, value: number): string {
  const modifiers = modifiersOf(value);
  if (modifiers & SEXT) return `sext(${plain})`;
  const text = modifiers & ABS ? `|${plain}|` : plain;
  if (!(modifiers & NEG)) return text;
  // A minus sign would become part of a constant.
  return namesRegister(value) || modifiers & ABS ? `-${text}` : `neg(${text})`;
}

function constantText(
  { family }: Isa,
  value: number,
  literal: number,
  { type, takesInline }: ValueInfo,
  naming: Naming,
): string {
  if (namesSymbol(value)) return naming.symbol(literal);
  if (!namesLiteral(value)) return slotOf(value) === ABSENT ? "?" : inlineText(slotOf(value), type);
  const word = literal >>> 0;
  const code = inlineCode(family, constant(word), type) ?? inlineCode(family, literalConstant(word, type), type);
  return takesInline && code !== undefined ? `lit(${hex(word)})` : hex(word);
}

function isHigh({ numbers }: Form, { index, half }: ValueInfo, operands: Int32Array, at: number): boolean {
  const value = operands[at + index];
  if (!namesVgpr(value)) return false;
  const select = numbers.find(({ name }) => name === "op_sel");
  const bySelect = select && typeof half === "object" && (operands[at + select.index] >> half.opSelBit) & 1;
  return isHighHalf(value) || Boolean(bySelect);
}

function needsHalves({ special, operands: infos }: Form, operands: Int32Array, at: number): boolean {
  const picksHigh = ({ kind, name, index }: OperandInfo) =>
    kind === "value" ? isHighHalf(operands[at + index]) : name === "op_sel" && operands[at + index] !== 0;
  return special === "named halves" || infos.some(picksHigh);
}

/** Nothing, if the registers' .l and .h say it all. */
function opSelOf(form: Form, { index }: NumberInfo, operands: Int32Array, at: number): number {
  let spelled = 0;
  for (const info of form.values) {
    if (typeof info.half === "object" && isHigh(form, info, operands, at)) spelled |= 1 << info.half.opSelBit;
  }
  const all = operands[at + index] | spelled;
  return all === spelled ? 0 : all;
}

/** Code is full of waits, and has few different ones. */
const countersTexts = new Map<NumberInfo, Map<number, string>>();

function immediateText(isa: Isa, info: NumberInfo, value: number, naming: Naming): string {
  const { texts } = isa.names(info.group);
  switch (info.syntax) {
    case "decimal":
      return String(value);
    case "branch":
      return naming.label(value);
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
