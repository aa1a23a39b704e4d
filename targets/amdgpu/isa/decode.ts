// From words to an instruction. What it returns encodes to the same words, so nothing with a stray bit is taken.

import { faultOf } from "./check.js";
import { inlineConstant, LITERAL, literalConstant } from "./constants.js";
import { encodeChecked, FILLERS, LONGEST_INSTRUCTION } from "./encode.js";
import type { Instruction, Opcode, Operand, Register, ValueInfo } from "./instruction.js";
import type { Isa } from "./isa.js";
import { SCALAR } from "./operands.js";
import { completeCode, registerOfCode } from "./registers.js";
import type { Encoding, Segment } from "./table.js";

export interface Decoded {
  /** Every operand of its form is there, modifiers and tied ones too. */
  readonly instruction: Instruction;
  readonly bytes: number;
  /** What its unused sources hold. */
  readonly filler: number;
}

/** The opcodes of one encoding, and the bits of its first word that no field has. */
interface Group {
  readonly encoding: Encoding;
  readonly fixed: number;
  readonly opcodes: Map<number, Opcode[]>;
}

const groupsByIsa = new WeakMap<Isa, Group[]>();

function groupsOf(isa: Isa): Group[] {
  const known = groupsByIsa.get(isa);
  if (known) return known;
  const groups = new Map<Encoding, Group>();
  for (const opcode of isa.opcodes) {
    const { encoding } = opcode.form;
    const group = groups.get(encoding) ?? { encoding, fixed: fixedBits(encoding), opcodes: new Map() };
    groups.set(encoding, group);
    group.opcodes.set(opcode.number, [...(group.opcodes.get(opcode.number) ?? []), opcode]);
  }
  groupsByIsa.set(isa, [...groups.values()]);
  return [...groups.values()];
}

function fixedBits({ format, fields }: Encoding): number {
  // Half of a pair leaves the other half's bits open.
  if (format.startsWith("VOPD")) return 0xfc000000;
  const inFirstWord = Object.values(fields).flatMap((segments) => segments.filter(([, at]) => at < 32));
  return inFirstWord.reduce((fixed, [, at, width]) => fixed & ~(((1 << width) - 1) << at), ~0);
}

/** The instruction that starts at a byte offset, if one does. A branch's target is its unsigned 16-bit field. */
export function decode(isa: Isa, code: DataView, offset: number): Decoded | undefined {
  const count = Math.min(LONGEST_INSTRUCTION, (code.byteLength - offset) >> 2);
  const words: number[] = [];
  for (let index = 0; index < count; index++) words.push(code.getUint32(offset + 4 * index, true));
  const candidates: Opcode[] = [];
  for (const { encoding, fixed, opcodes } of groupsOf(isa)) {
    if (encoding.words.length > count || ((words[0] ^ encoding.words[0]) & fixed) !== 0) continue;
    candidates.push(...(opcodes.get(take(words, encoding.fields.op)) ?? []));
  }
  const partner = candidates.find(({ form }) => form.variant === "Y");
  for (const opcode of candidates) {
    const first = readOperands(isa, opcode, words);
    const instruction = partner && opcode !== partner ? pair(first, readOperands(isa, partner, words)) : first;
    if (faultOf(isa, instruction)) continue;
    for (const filler of FILLERS) {
      const again = encodeChecked(isa, instruction, filler).words;
      if (again.every((word, index) => word === words[index])) return { instruction, bytes: 4 * again.length, filler };
    }
  }
  return undefined;
}

function take(words: readonly number[], segments: readonly Segment[]): number {
  let value = 0;
  for (const [from, at, width] of segments) value |= ((words[at >> 5] >>> (at & 31)) & ((1 << width) - 1)) << from;
  return value;
}

function readOperands(isa: Isa, opcode: Opcode, words: readonly number[]): Instruction {
  const { numbers, values, encoding } = opcode.form;
  const operands: Record<string, Operand> = {};
  for (const { name, segments, signed, mask, syntax, positions, elementBits, default: byDefault } of numbers) {
    const held = take(words, segments);
    if (syntax === "list") {
      // The bits that no element sets stay as they are by default.
      const open = positions.reduce((bits, at) => bits | (((1 << elementBits) - 1) << at), 0);
      operands[name] = (held & open) | (byDefault & ~open);
    } else operands[name] = signed && held > mask >> 1 ? held - mask - 1 : held;
  }
  for (const info of values) {
    if (!info.isWritten) continue;
    operands[info.name] = readValue(isa, info, words, words[encoding.words.length] ?? 0);
    if (info.tiedTo) operands[info.tiedTo] = operands[info.name];
    if (info.sourceModifiers) operands[info.sourceModifiers.name] = take(words, info.sourceModifiers.segments);
  }
  return { opcode, operands };
}

function readValue(isa: Isa, info: ValueInfo, words: readonly number[], literal: number): Operand {
  const code = info.files === "" ? LITERAL | SCALAR : completeCode(info, take(words, info.segments));
  if (code === (LITERAL | SCALAR)) return literalConstant(literal, info.type);
  const inline = code & SCALAR ? inlineConstant(code & 0xff, info.type) : undefined;
  if (inline) return inline;
  const run = registerOfCode(isa, code, info.dwords);
  if (!info.half || run.file !== "v") return run;
  if (info.half === "top bit") return { ...run, index: run.index & 127, high: run.index >= 128 };
  return { ...run, high: take(words, [[0, info.half.instructionBit, 1]]) === 1 };
}

function pair(first: Instruction, second: Instruction): Instruction {
  const stored = second.operands.vdst as Register;
  const vdst = { ...stored, index: stored.index | (~(first.operands.vdst as Register).index & 1) };
  const tied = second.opcode.form.values[0].tiedTo;
  return { ...first, second: { ...second, operands: { ...second.operands, vdst, ...(tied && { [tied]: vdst }) } } };
}
