// Allocas of variable size. Each lane has its own top of the stack, so lanes that part ways can't take back each other's
// memory. A callee's frame starts at the highest top among the lanes that call it.

import { alignmentOf } from "../../../ir/core/access.js";
import { constant, isConstant, TRUE } from "../../../ir/core/constants.js";
import { bundledIntrinsic, type Intrinsic, intrinsicId } from "../../../ir/core/intrinsics.js";
import type { DataLayout } from "../../../ir/core/layout.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { i32, i64, Space, type Type } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { convention } from "./convention.js";
import type { Linkage } from "./linkage.js";

export const STACK_INTRINSICS: ReadonlySet<string> = new Set(["llvm.stacksave", "llvm.stackrestore"]);
export const [STACK_SAVE, STACK_RESTORE] = [...STACK_INTRINSICS].map(intrinsicId);

const takesNewMemory = ({ op, args, block, type }: Node) =>
  op === Op.Alloca && type.space === Space.Private && (block?.id !== 0 || !args.every(isConstant));

export function growsStack(fn: Func): boolean {
  return fn.nodesWith(Trait.Alloca).some(takesNewMemory);
}

export function callBuiltin(emit: Emitter, name: string, type: Type, args: Node[]): Node {
  return emit.call(bundledIntrinsic(`llvm.amdgcn.${name}`) as Intrinsic, type, args);
}

/** Gives the alloca that holds the top. */
export function lowerGrowth(fn: Func, layout: DataLayout, linkage: Linkage): Node {
  const emit = new Emitter(fn);
  let top!: Node;
  emit.at = fn.at;
  emit.atStart(() => {
    top = emit.alloca(i32, 4);
    emit.store(linkage.addressIn(emit, "stack pointer"), top, 4);
  });
  const alignUp = (value: Node, align: number) => emit.binary(Op.And, emit.binary(Op.Add, value, align - 1), -align);
  rewrite(emit, (node) => {
    const { op, imm, type, args, aux, access } = node;
    if (op === Op.Intrinsic && imm === STACK_SAVE) return emit.cast(Op.IntToPtr, emit.load(i32, top, 4), type);
    if (op === Op.Intrinsic && imm === STACK_RESTORE) return emit.store(emit.cast(Op.PtrToInt, args[0], i32), top, 4);
    if (!takesNewMemory(node)) return node;
    const start = alignUp(emit.load(i32, top, 4), Math.max(alignmentOf(access), 4));
    const count = args.length > 0 ? emit.resize(args[0], i32) : constant(i32, 1);
    emit.store(emit.binary(Op.Add, start, emit.binary(Op.Mul, count, layout.sizeOf(aux as Type))), top, 4);
    return emit.cast(Op.IntToPtr, start, type);
  });
  return top;
}

/** Each turn of its loop finds a lane whose top is higher. */
export function highestTop(emit: Emitter, top: Node): Node {
  const { stackAlignment } = convention;
  const own = emit.binary(Op.And, emit.binary(Op.Add, emit.load(i32, top, 4), stackAlignment - 1), -stackAlignment);
  const [loop, after] = [emit.fn.addBlock(), emit.fn.addBlock()];
  const active = callBuiltin(emit, "ballot", i64, [TRUE]);
  emit.jump(loop);
  emit.block = loop;
  const higher = emit.append(Op.Phi, i64, []);
  const most = callBuiltin(emit, "readlane", i32, [own, emit.resize(emit.unary(Op.Cttz, higher), i32)]);
  const next = callBuiltin(emit, "ballot", i64, [emit.icmp(IntCondition.Ugt, own, most)]);
  emit.branch(emit.icmp(IntCondition.Ne, next, 0), loop, after);
  higher.args = [active, next];
  emit.block = after;
  return most;
}
