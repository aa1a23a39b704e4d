// A vector of bytes, or of halves that no register packs, is held a lane to a register. Logic, sums and shifts are done on
// its words instead, where it came as words: the lanes are then cut only for the users that want them.

import { uniformConstant } from "../../ir/core/constants.js";
import { CONSTANT, type Func, type Node } from "../../ir/core/module.js";
import { Op, opSet } from "../../ir/core/ops.js";
import { i8, i16, i32, Kind, type Type, vectorType } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { mapList } from "../../ir/support/lists.js";
import type { Coverage } from "./coverage.js";
import { COMPOSITE, type Lowering } from "./lowering.js";
import { cutFrom } from "./widths.js";

export const BITWISE = opSet(Op.And, Op.Or, Op.Xor);

const GIVES_WORDS = opSet(Op.And, Op.Or, Op.Xor, Op.Load, Op.BitCast, Op.Phi, Op.Select);

function wordsType(target: Coverage, type: Type): Type | undefined {
  if (type.kind !== Kind.Vector || (type.element !== i8 && type.element !== i16) || type.bits % 32 !== 0)
    return undefined;
  return target.isRegister(i32) && target.pieceOf(type) === type.element ? vectorType(i32, type.bits / 32) : undefined;
}

/** Its lanes are as they were cut from words, so that to join them again costs nothing. */
function liesInWords({ id, type, args }: Node): boolean {
  if (id !== COMPOSITE) return id === CONSTANT;
  const span = 32 / type.element.bits;
  return args.every((_, lane) => lane % span !== 0 || cutFrom(args, lane, i32) !== undefined);
}

/** Vectors of one type as vectors of words; undefined if that would cost anything. */
export function asWords(emit: Lowering, vectors: readonly Node[]): Node[] | undefined {
  const words = wordsType(emit.target, vectors[0].type);
  return words && vectors.every(liesInWords) ? vectors.map((each) => emit.cast(Op.BitCast, each, words)) : undefined;
}

const BYTE_TOPS = 0x80808080 | 0;

/** The top bit of each byte is added apart, so that no carry leaves it. With two lanes to a word, that would save nothing. */
function byteSum(emit: Lowering, op: Op, a: Node, b: Node): Node {
  const rest = op === Op.Add ? emit.binary(Op.And, a, ~BYTE_TOPS) : emit.binary(Op.Or, a, BYTE_TOPS);
  const sum = emit.binary(op, rest, emit.binary(Op.And, b, ~BYTE_TOPS));
  const tops = emit.binary(Op.Xor, a, op === Op.Add ? b : emit.binary(Op.Xor, b, -1));
  return emit.binary(Op.Xor, sum, emit.binary(Op.And, tops, BYTE_TOPS));
}

/** It clears the bits that came from another lane. */
function laneShift(emit: Lowering, op: Op, words: Node, by: number, laneBits: number): Node {
  const lane = 2 ** laneBits - 1;
  const kept = op === Op.Shl ? (lane << by) & lane : lane >> by;
  return emit.binary(Op.And, emit.binary(op, words, by), (kept * (0xffffffff / lane)) | 0);
}

/** The same computation on the words; undefined if it has no such form, or the lanes didn't come as words. */
export function onWords(emit: Lowering, { op, type, args }: Node): Node | undefined {
  const { bits } = type.element;
  const by = op === Op.Shl || op === Op.LShr ? uniformConstant(args[1])?.imm : undefined;
  const isShift = by !== undefined && by >= 0 && by < bits;
  const isSum = (op === Op.Add || op === Op.Sub) && bits === 8;
  const [a, b] = ((BITWISE[op] || isShift || isSum) && asWords(emit, args)) || [];
  if (!a) return undefined;
  const words = isShift ? laneShift(emit, op, a, by, bits) : isSum ? byteSum(emit, op, a, b) : emit.binary(op, a, b);
  return emit.cast(Op.BitCast, words, type);
}

/** It runs before legalization, and leaves replacements. */
export function carryWordsInPhis(fn: Func, target: Coverage): void {
  for (const block of fn.blocks) {
    const casts: Node[] = [];
    let count = 0;
    for (; block.nodes[count].op === Op.Phi; count++) {
      const phi = block.nodes[count];
      const words = wordsType(target, phi.type);
      if (!words || !phi.args.every(({ id, op }) => id === CONSTANT || GIVES_WORDS[op])) continue;
      const emit = new Emitter(fn);
      emit.at = phi.at;
      const args = mapList(phi.args, (arg, i) => emit.atEnd(block.preds[i], () => emit.cast(Op.BitCast, arg, words)));
      const joined = Object.assign(fn.newNode(Op.Phi, words, args, phi.at), { block, name: phi.name });
      block.nodes[count] = joined;
      phi.replacement = Object.assign(fn.newNode(Op.BitCast, phi.type, [joined], phi.at), { block });
      casts.push(phi.replacement);
    }
    if (casts.length > 0) block.nodes = block.nodes.slice(0, count).concat(casts, block.nodes.slice(count));
  }
}
