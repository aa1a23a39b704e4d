// The lines for a fragment of code. Each is read back by the assembler, and one that gives other bytes is printed as data.

import { attempt } from "../assembler/match.js";
import { Symbols } from "../assembler/symbols.js";
import { Refusal, Source } from "../assembler/tokens.js";
import { isRegister } from "../isa/check.js";
import { type Decoded, decode } from "../isa/decode.js";
import { encodeChecked, FILLER_SYMBOL } from "../isa/encode.js";
import type { Instruction, Reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { printInstruction } from "../isa/print.js";
import { viewOf } from "../object/elf.js";
import { Program } from "../object/program.js";
import { dataLines, wordText } from "./data.js";

/** Bytes with no label among them. */
export interface Fragment {
  readonly address: number;
  readonly bytes: Uint8Array;
}

interface Item extends Partial<Decoded> {
  readonly address: number;
  readonly bytes: number;
}

/** Each instruction, or word that starts none. Odd bytes at either end are left out. */
function* itemsIn(isa: Isa, { address, bytes }: Fragment): Generator<Item> {
  const view = viewOf(bytes);
  for (let at = -address & 3; at + 4 <= bytes.length; ) {
    const item = { address: address + at, bytes: 4, ...decode(isa, view, at) };
    yield item;
    at += item.bytes;
  }
}

/** A field that holds the distance to an address. `field` is the address of the branch, or of the literal. */
export interface Pointer extends Pick<Reference, "addend" | "relocation"> {
  readonly field: number;
  readonly target: number;
}

/** How far after s_getpc_b64 the additions to its result may come, in bytes. */
const GETPC_REACH = 32;

/** Branches, and the literals of `s_getpc_b64; s_add_u32; s_addc_u32`, which is how code takes an address. */
export function* pointersIn(
  isa: Isa,
  fragment: Fragment,
  onInstruction: (address: number) => void,
): Generator<Pointer> {
  let pc = { register: -1, value: 0 };
  let low: { field: number; word: number } | undefined;
  for (const { address, instruction } of itemsIn(isa, fragment)) {
    onInstruction(address);
    if (!instruction) continue;
    const { opcode, operands } = instruction;
    const branch = branchOf(instruction);
    if (branch) yield { field: address, target: address + 4 + 4 * ((Number(operands[branch]) << 16) >> 16), addend: 0 };
    if (opcode.name === "S_GETPC_B64" && isRegister(operands.sdst)) {
      [pc, low] = [{ register: operands.sdst.index, value: address + 4 }, undefined];
    }
    const { src0, src1 } = operands;
    if (address > pc.value + GETPC_REACH || !isRegister(src0)) continue;
    if (typeof src1 !== "object" || src1.kind !== "constant" || !src1.literal) continue;
    const field = address + 4;
    if (opcode.name === "S_ADD_U32" && src0.index === pc.register) low = { field, word: src1.low };
    if (opcode.name === "S_ADDC_U32" && src0.index === pc.register + 1 && low) {
      const target = pc.value + (src1.low | 0) * 2 ** 32 + low.word;
      yield { field: low.field, target, addend: low.field - pc.value, relocation: "rel32@lo" };
      yield { field, target, addend: field - pc.value, relocation: "rel32@hi" };
      low = undefined;
    }
  }
}

const branchOf = ({ opcode }: Instruction) => opcode.form.numbers.find(({ syntax }) => syntax === "branch")?.name;

const COMMENT_COLUMN = 56;

/**
 * `references` are by the address of the field that each stands for, and `locs` by that of the instruction that each stands before.
 * `state` lasts from one fragment to the next.
 */
export function* codeLines(
  isa: Isa,
  fragment: Fragment,
  references: ReadonlyMap<number, Reference>,
  locs: ReadonlyMap<number, string>,
  state: { filler: number },
): Generator<string> {
  const { address: start, bytes } = fragment;
  const view = viewOf(bytes);
  const symbols = new Symbols(new Program(isa));
  let end = Math.min(-start & 3, bytes.length);
  yield* dataLines(bytes.subarray(0, end));
  for (const { address, bytes: size, instruction, filler = 0 } of itemsIn(isa, fragment)) {
    const words = Array.from({ length: size / 4 }, (_, index) => view.getUint32(end + 4 * index, true));
    end += size;
    if (locs.has(address)) yield `\t${locs.get(address)}`;
    let text = instruction && printInstruction(isa, instruction);
    let comment = words.map((word) => wordText(word).slice(2)).join(" ");
    if (instruction && text && readsBack(isa, symbols, text, words, filler)) {
      if (filler !== state.filler && !encodesTo(isa, instruction, words, state.filler)) {
        state.filler = filler;
        yield `\t.set ${FILLER_SYMBOL}, 0x${filler.toString(16)}`;
      }
      const target = references.get(branchOf(instruction) ? address : address + size - 4);
      if (target) text = printInstruction(isa, pointingAt(instruction, target));
    } else [text, comment] = [`.long ${words.map(wordText).join(", ")}`, text ?? "unknown"];
    yield `\t${text.padEnd(COMMENT_COLUMN)} ; ${address.toString(16).padStart(6, "0")}: ${comment}`;
  }
  yield* dataLines(bytes.subarray(end));
}

function encodesTo(isa: Isa, instruction: Instruction, words: readonly number[], filler: number): boolean {
  return `${encodeChecked(isa, instruction, filler).words}` === `${words}`;
}

function readsBack(isa: Isa, symbols: Symbols, text: string, words: readonly number[], filler: number): boolean {
  const statement = new Source(text, "").statement();
  const match = statement && attempt(isa, statement, symbols);
  return !!match && !(match instanceof Refusal) && encodesTo(isa, match.instruction, words, filler);
}

/** With a reference in place of its branch's distance or its literal. */
function pointingAt(instruction: Instruction, target: Reference): Instruction {
  const branch = branchOf(instruction);
  const operands = Object.entries(instruction.operands).map(([name, value]) => {
    const isLiteral = typeof value === "object" && value.kind === "constant" && value.literal;
    return [name, isLiteral || name === branch ? target : value];
  });
  const second = instruction.second && pointingAt(instruction.second, target);
  return { opcode: instruction.opcode, operands: Object.fromEntries(operands), second };
}
