// Sends each node that no rule covers to its expansion: by its op, or else by the kind of its type.

import { Ordering, orderingOf } from "../../ir/core/access.js";
import { undef } from "../../ir/core/constants.js";
import { type Intrinsic, refusalOf, UNKNOWN } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { hasTrait, OP_NAMES, Op, Trait } from "../../ir/core/ops.js";
import { Kind, structType, type Type, voidType } from "../../ir/core/types.js";
import { Phase } from "../rewrite/rewrite.js";
import { extractValue, freeze, insertValue, selectParts } from "./aggregates.js";
import { atomic } from "./atomics.js";
import { lowerFloat, lowerQuad } from "./floats.js";
import { lowerInteger } from "./integers.js";
import type { Expansion, Lowering } from "./lowering.js";
import { load, store } from "./memory.js";
import { fromLeaves, leavesOf, refuseType } from "./parts.js";
import * as pointers from "./pointers.js";
import { fieldsOf } from "./split.js";
import { transferBytes } from "./transfers.js";
import { bitCast, extractElement, insertElement, lanewise, reduce, shuffleVector } from "./vectors.js";
import { resize } from "./widths.js";

const isAtomic = (node: Node) => orderingOf(node.access) !== Ordering.None;

/** These take vectors and aggregates whole. */
const WHOLE: Partial<Record<Op, Expansion>> = {
  [Op.Load]: (emit, node) => (isAtomic(node) ? atomic(emit, node) : load(emit, node)),
  [Op.Store]: (emit, node) => (isAtomic(node) ? atomic(emit, node) : store(emit, node)),
  [Op.AtomicRMW]: atomic,
  [Op.CmpXchg]: atomic,
  [Op.MemCpy]: transferBytes,
  [Op.MemMove]: transferBytes,
  [Op.MemSet]: transferBytes,
  [Op.Alloca]: pointers.alloca,
  [Op.ExtractElement]: extractElement,
  [Op.InsertElement]: insertElement,
  [Op.ShuffleVector]: shuffleVector,
  [Op.Reduce]: reduce,
  [Op.BitCast]: bitCast,
  [Op.ExtractValue]: extractValue,
  [Op.InsertValue]: insertValue,
  [Op.Freeze]: (emit, { args }) => {
    emit.frozen.push(args[0]);
    return freeze(emit, args[0]);
  },
  [Op.ArithmeticFence]: (emit, { args }) => {
    emit.fenced.push(args[0]);
    return args[0];
  },
  [Op.Unsupported]: (emit, { aux }) => emit.refuse(String(aux)),
};

/** These are done a lane at a time. */
const SCALAR: Partial<Record<Op, Expansion>> = {
  [Op.GEP]: pointers.elementAddress,
  [Op.PtrToInt]: pointers.pointerToInteger,
  [Op.IntToPtr]: pointers.integerToPointer,
  [Op.AddrSpaceCast]: pointers.castSpace,
  [Op.Trunc]: resize,
  [Op.ZExt]: resize,
  [Op.SExt]: resize,
  [Op.AnyExt]: resize,
};

export function expand(emit: Lowering, node: Node): Node | undefined {
  const { op, type, args } = node;
  const { target } = emit;
  const { rewriter } = emit;
  if (
    rewriter.has(Phase.Expand, op) &&
    (hasTrait(op, Trait.Opaque) ? !rewriter.selects(node) : type.kind !== Kind.Vector || target.isRegister(type))
  ) {
    let expanded = rewriter.apply(Phase.Expand, emit, node);
    // A later rewrite may have made the call of an alias. Nothing widens or splits a call, so its fallback comes next.
    if (op === Op.Intrinsic)
      expanded ??= rewriter.apply(Phase.Alias, emit, node) ?? rewriter.apply(Phase.Fallback, emit, node);
    if (expanded) return expanded;
  }
  if (op === Op.Intrinsic && node.imm === UNKNOWN) emit.refuse(refusalOf((node.aux as Intrinsic).name));
  if (hasTrait(op, Trait.Opaque)) return inRegisters(emit, node);
  const called = emit.callLibrary?.(emit, node);
  if (called) return called;
  const whole = WHOLE[op];
  if (whole) return whole(emit, node);
  if (op === Op.Select && args[0].type.kind !== Kind.Vector && type.kind !== Kind.Int) {
    return type.kind === Kind.Pointer ? pointers.selectPointer(emit, node) : selectParts(emit, node);
  }
  if (type.kind === Kind.Vector || args[0].type.kind === Kind.Vector) return lanewise(emit, node);
  checkSupported(emit, type);
  checkSupported(emit, args[0].type);
  const scalar = SCALAR[op];
  if (scalar) return scalar(emit, node);
  if (hasTrait(op, Trait.Conversion)) return emit.fallBack(node);
  if (args[0].type.kind === Kind.Pointer) return pointers.comparePointers(emit, node);
  if (args[0].type.kind === Kind.Foreign) return lowerQuad(emit, node);
  return args[0].type.kind === Kind.Float ? lowerFloat(emit, node) : lowerInteger(emit, node);
}

function checkSupported(emit: Lowering, type: Type): void {
  if ((type.kind === Kind.Foreign || type.kind === Kind.Float) && !emit.target.carries(type)) refuseType(emit, type);
}

/** Keeps a node whose meaning is the target's business, with each operand and result in one register. */
function inRegisters(emit: Lowering, node: Node): Node {
  const { type, args } = node;
  const { target } = emit;
  for (let i = 0; i < args.length; i++) {
    if (target.isRegister(args[i].type)) continue;
    const leaves = leavesOf(emit, args[i]);
    if (leaves.length !== 1) refuseOperand(emit, node, args[i].type);
    args[i] = leaves[0];
  }
  return type === voidType || target.isRegister(type) ? emit.keep(node) : withResultInRegisters(emit, node);
}

function withResultInRegisters(emit: Lowering, node: Node): Node {
  const { type, args } = node;
  const leafType = (each: Type): Type => {
    const leaves = leavesOf(emit, undef(each));
    return leaves.length === 1 ? leaves[0].type : refuseOperand(emit, node, each);
  };
  const isTuple = type.kind === Kind.Struct;
  const result = emit.keep(emit.redraft(node, isTuple ? structType(type.fields.map(leafType)) : leafType(type), args));
  const registers = isTuple ? fieldsOf(emit, result) : [result];
  return fromLeaves(emit, type, () => registers.shift() as Node);
}

function refuseOperand(emit: Lowering, { op, aux }: Node, type: Type): never {
  const name = op === Op.Intrinsic ? (aux as Intrinsic).name : OP_NAMES[op];
  emit.refuse(`'${name}' takes and gives only what fits one register, and ${type} doesn't; pass its parts one by one`);
}
