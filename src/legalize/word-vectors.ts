// A vector of bytes, or of halves that no register packs, is held a lane to a register. What only moves its bits is done on
// its words instead, where it came as words: the lanes are then cut only for the users that want them.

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
