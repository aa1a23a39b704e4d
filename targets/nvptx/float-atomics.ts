// In global memory, atom.add.f32 flushes denormals. This marks the sums where that is right or can't show, and tests the
// others' addends as they run.

import { Ordering } from "../../ir/core/access.js";
import { constant, floatConstant, floatValue, undef } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import type { Block, Func, Node } from "../../ir/core/module.js";
import { Op, Trait } from "../../ir/core/ops.js";
import { f32, i1, i32, Space, structType } from "../../ir/core/types.js";
import { AtomicOp, FloatCondition, IntCondition } from "../../ir/core/variants.js";
import { flushesDenormals } from "../../ir/edit/denormals.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";

/** From here up, an addend rounds any denormal away, and what it cancels leaves zero or a normal number. */
const LEAST_SAFE = 2 ** -100;
const NEGATIVE_ZERO = -(2 ** 31);

function mayFlush({ op, imm, type, args, flags }: Node): boolean {
  if (op !== Op.AtomicRMW || type !== f32 || flags & Flag.IgnoresDenormals) return false;
  const { space } = args[0].type;
  return (imm === AtomicOp.FAdd || imm === AtomicOp.FSub) && (space === Space.Global || space === Space.Generic);
}

export function guardFloatAtomics(fn: Func): void {
  if (!fn.nodesWith(Trait.Access).some(mayFlush)) return;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    if (!mayFlush(node)) return node;
    const operand = node.args[1];
    const isKnown = operand.op === Op.Const;
    if (flushesDenormals(fn, f32) || (isKnown && Math.abs(floatValue(operand)) >= LEAST_SAFE)) {
      node.flags |= Flag.IgnoresDenormals;
      return node;
    }
    const after = fn.addBlock();
    const results: Node[] = [];
    if (!isKnown) {
      const [quick, exact] = [fn.addBlock(), fn.addBlock()];
      const size = emit.unary(Op.FAbs, operand);
      emit.branch(emit.fcmp(FloatCondition.Uge, size, floatConstant(f32, LEAST_SAFE)), quick, exact);
      emit.block = quick;
      const copy = emit.place(fn.copyNode(node));

      copy.flags |= Flag.IgnoresDenormals;
      results.push(copy);
      emit.jump(after);
      emit.block = exact;
    }
    results.push(exactSum(emit, node, after));
    emit.block = after;
    return isKnown ? results[0] : emit.append(Op.Phi, f32, results);
  });
}

/**
 * A loop that also ends on a value that the sum leaves as it is, since PTX's `cas` writes that back. Adding zero changes
 * only -0, which is the first guess. So a zero takes one `cas`, whatever other threads do.
 */
function exactSum(emit: Emitter, { imm, args: [pointer, operand], access, flags }: Node, after: Block): Node {
  const update = (bits: Node) => {
    const sum = emit.binary(imm === AtomicOp.FAdd ? Op.FAdd : Op.FSub, emit.cast(Op.BitCast, bits, f32), operand);
    return emit.cast(Op.BitCast, sum, i32);
  };
  const first = constant(i32, NEGATIVE_ZERO);
  const loop = emit.fn.addBlock();
  emit.jump(loop);
  emit.block = loop;
  const guess = emit.append(Op.Phi, i32, [first, undef(i32)]);
  const args = [pointer, guess, update(guess)];
  const exchange = emit.make(Op.CmpXchg, structType([i32, i1]), args, Ordering.Monotonic, flags & Flag.Volatile);
  exchange.access = access;
  const seen = emit.extractValue(exchange, 0);
  guess.args[1] = seen;
  const old = emit.cast(Op.BitCast, seen, f32);
  const [missed, changes] = [guess, update(seen)].map((other) => emit.icmp(IntCondition.Ne, seen, other));
  emit.branch(emit.binary(Op.And, missed, changes), loop, after);
  return old;
}
