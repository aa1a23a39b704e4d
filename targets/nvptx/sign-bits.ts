// PTX's neg and abs give any NaN for a NaN, where the IR changes one bit. They cost nothing in front of arithmetic, which
// can't tell, so only those whose bits may be seen become integer operations.

import { constant } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { Property } from "../../ir/core/intrinsic-records.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import { CONSTANT, type Func, type Node } from "../../ir/core/module.js";
import { Op, opSet, Trait } from "../../ir/core/ops.js";
import { i32, intType, isShortFloat, Kind } from "../../ir/core/types.js";
import { AtomicOp } from "../../ir/core/variants.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { ARITHMETIC } from "../../ir/passes/denormal-modes.js";

const PASSES_ON = opSet(Op.FNeg, Op.FAbs, Op.Phi, Op.Select, Op.ExtractElement, Op.InsertElement, Op.ShuffleVector);
const HIDES = opSet(Op.FPToSI, Op.FPToUI, Op.FPToSISat, Op.FPToUISat, Op.Minimum, Op.Maximum);

export function keepNanBits(fn: Func): void {
  if (!fn.mayHave(Trait.Sign)) return;
  const seen = new Set<Node>();
  const see = ({ args }: Node) => {
    for (const arg of args) {
      if (PASSES_ON[arg.op] && arg.id !== CONSTANT && arg.type.scalar.kind === Kind.Float) seen.add(arg);
    }
  };
  for (const { nodes } of fn.blocks) for (const node of nodes) if (showsBits(node)) see(node);
  // A set's iterator also visits what is added on the way.
  for (const node of seen) see(node);
  const isInexact = (node: Node) => (node.op === Op.FNeg || node.op === Op.FAbs) && !(node.flags & Flag.NoNaNs);
  if (![...seen].some(isInexact)) return;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => (isInexact(node) && seen.has(node) ? onBits(emit, node) : node));
}

function showsBits({ op, imm, aux }: Node): boolean {
  if (op === Op.Intrinsic) return !(aux as Intrinsic).has(Property.KeepsDenormals);
  return op === Op.AtomicRMW ? imm === AtomicOp.Xchg : !(PASSES_ON[op] || ARITHMETIC[op] || HIDES[op]);
}

function onBits(emit: Emitter, { op, type, args: [value] }: Node): Node {
  const isPair = isShortFloat(type.scalar) && type.length === 2;
  const bits = isPair ? i32 : type.withScalar(intType(type.scalar.bits));
  const sign = isPair ? 0x80008000n : 1n << BigInt(type.scalar.bits - 1);
  const mask = constant(bits, op === Op.FNeg ? sign : ~sign);
  const changed = emit.binary(op === Op.FNeg ? Op.Xor : Op.And, emit.cast(Op.BitCast, value, bits), mask);
  return emit.cast(Op.BitCast, changed, type);
}
