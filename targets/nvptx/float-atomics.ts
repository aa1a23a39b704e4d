// In global memory, atom.add.f32 flushes denormals. This marks the sums where that is right or can't show, and tests the
// others' addends as they run. Legalization makes a loop of each sum that is left unmarked.

import { floatConstant, floatValue } from "../../ir/constants.js";
import { flushesDenormals } from "../../ir/denormals.js";
import { Emitter, rewrite } from "../../ir/emitter.js";
import type { Block, Func, Node } from "../../ir/module.js";
import { Flag, Op } from "../../ir/ops.js";
import { f32, Space } from "../../ir/types.js";
import { AtomicOp, FloatCondition } from "../../ir/variants.js";

/** From here up, an addend rounds any denormal away, and what it cancels leaves zero or a normal number. */
const LEAST_SAFE = 2 ** -100;

function mayFlush({ op, imm, type, args, flags }: Node): boolean {
  if (op !== Op.AtomicRMW || imm !== AtomicOp.FAdd || type !== f32 || flags & Flag.IgnoresDenormals) return false;
  const { space } = args[0].type;
  return space === Space.Global || space === Space.Generic;
}

const hasSuchSum = ({ nodes }: Block) => nodes.some(mayFlush);

export function guardFloatAtomics(fn: Func): void {
  if (!fn.blocks.some(hasSuchSum)) return;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    if (!mayFlush(node)) return node;
    const addend = node.args[1];
    const isKnown = addend.op === Op.Const;
    if (flushesDenormals(fn, 32) || (isKnown && Math.abs(floatValue(addend)) >= LEAST_SAFE)) {
      node.flags |= Flag.IgnoresDenormals;
      return node;
    }
    if (isKnown) return node;
    const [quick, exact, after] = [fn.addBlock(), fn.addBlock(), fn.addBlock()];
    emit.branch(
      emit.fcmp(FloatCondition.Uge, emit.unary(Op.FAbs, addend), floatConstant(f32, LEAST_SAFE)),
      quick,
      exact,
    );
    const results = [quick, exact].map((block) => {
      emit.block = block;
      const copy = emit.place(fn.copyNode(node));
      copy.args = [...node.args];
      if (block === quick) copy.flags |= Flag.IgnoresDenormals;
      emit.jump(after);
      return copy;
    });
    emit.block = after;
    return emit.append(Op.Phi, f32, results);
  });
}
