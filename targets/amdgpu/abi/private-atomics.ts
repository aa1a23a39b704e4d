// The hardware does no atomics on scratch. Where a generic pointer may lead there, an atomic first asks if it does.

import { constant } from "../../../ir/constants.js";
import { Emitter, rewrite } from "../../../ir/emitter.js";
import type { Func, Node } from "../../../ir/module.js";
import { Op } from "../../../ir/ops.js";
import { i32, i64, pointerType, Space } from "../../../ir/types.js";
import { IntCondition } from "../../../ir/variants.js";

const isFlatAtomic = ({ op, args }: Node) =>
  (op === Op.AtomicRMW || op === Op.CmpXchg) && args[0].type.space === Space.Generic;

export function guardFlatAtomics(fn: Func): void {
  if (
    !fn.blocks[0].nodes.some(({ op }) => op === Op.Alloca) ||
    !fn.blocks.some(({ nodes }) => nodes.some(isFlatAtomic))
  )
    return;
  const emit = new Emitter(fn);
  const privatePointer = pointerType(Space.Private);
  const apertureOf = (pointer: Node) =>
    emit.resize(emit.binary(Op.LShr, emit.cast(Op.PtrToInt, pointer, i64), 32), i32);
  rewrite(emit, (node) => {
    if (!isFlatAtomic(node)) return node;
    const [pointer, ...values] = node.args;
    const somewhere = emit.cast(
      Op.AddrSpaceCast,
      emit.cast(Op.IntToPtr, constant(i32, 4), privatePointer),
      pointer.type,
    );
    const [own, other, after] = [fn.addBlock(), fn.addBlock(), fn.addBlock()];
    emit.branch(emit.icmp(IntCondition.Eq, apertureOf(pointer), apertureOf(somewhere)), own, other);
    const results = [own, other].map((block) => {
      emit.block = block;
      const address = block === own ? emit.cast(Op.AddrSpaceCast, pointer, privatePointer) : pointer;
      const copy = emit.make(node.op, node.type, [address, ...values], node.imm, node.flags);
      copy.access = node.access;
      emit.jump(after);
      return copy;
    });
    emit.block = after;
    return emit.append(Op.Phi, node.type, results);
  });
}
