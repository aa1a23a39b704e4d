// Ops that only move a value's parts about.

import { undef, zero } from "../../ir/core/constants.js";
import { CONSTANT, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { COMPOSITE, composite, type Lowering } from "./lowering.js";
import { checkSpread, membersPerPart, partOf, partsOf } from "./parts.js";
import { asWords } from "./word-vectors.js";

export function extractValue(emit: Lowering, { type, args, aux }: Node): Node {
  if (type.isAggregate && emit.layout.sizeOf(type) === 0) return undef(type);
  let [value] = args;
  for (let index of aux as readonly number[]) {
    for (let span = 0; span !== 1; index %= span) {
      span = membersPerPart(value.type);
      value = partOf(emit, value, Math.floor(index / span));
    }
  }
  return value;
}

export function insertValue(emit: Lowering, { args: [aggregate, member], aux }: Node): Node {
  if (member.type.isAggregate && emit.layout.sizeOf(member.type) === 0) return aggregate;
  const path = aux as readonly number[];
  const inserted = (whole: Node, depth: number, index: number): Node => {
    if (depth === path.length) return member;
    const span = membersPerPart(whole.type);
    const at = Math.floor(index / span);
    const parts = partsOf(emit, whole);
    const part =
      span === 1 ? inserted(parts[at], depth + 1, path[depth + 1]) : inserted(parts[at], depth, index % span);
    return composite(whole.type, parts.with(at, part));
  };
  return inserted(aggregate, 0, path[0]);
}

/** A choice by one i1, between values of any type but an integer. */
export function selectParts(emit: Lowering, { type, args: [condition, a, b], flags }: Node): Node {
  if (emit.target.isRegister(type)) return emit.fromBits(emit.select(condition, emit.bitsOf(a), emit.bitsOf(b)), type);
  checkSpread(emit, type);
  const words = asWords(emit, [a, b]);
  if (words) return emit.cast(Op.BitCast, emit.select(condition, words[0], words[1]), type);
  const others = partsOf(emit, b);
  const choose = (part: Node, index: number) =>
    emit.make(Op.Select, part.type, [condition, part, others[index]], 0, flags);
  return composite(type, partsOf(emit, a).map(choose));
}

/** A register holds some one value already, so only the undefined constants need fixing. */
export function freeze(emit: Lowering, value: Node): Node {
  const { op, type, id } = value;
  if (op === Op.Undef) return zero(type);
  const hasParts = op === Op.Aggregate && (id === COMPOSITE || (id === CONSTANT && !emit.target.isRegister(type)));
  if (!hasParts) return value;
  checkSpread(emit, type);
  return composite(
    type,
    partsOf(emit, value).map((part) => freeze(emit, part)),
  );
}
