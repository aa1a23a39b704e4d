// Pointers. Each is a composite of the integer that holds it, so its users still know its address space.

import { alignmentOf, withSpace } from "../../ir/core/access.js";
import { constant, constantNode, isSmall, isValue, sameValue, unsignedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { bundledIntrinsic, type Intrinsic } from "../../ir/core/intrinsics.js";
import { makeNode, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { arrayType, i32, intType, pointerType, Space, type Type } from "../../ir/core/types.js";
import { CastDirection, IntCondition } from "../../ir/core/variants.js";
import { constantOffset, scaled } from "../../ir/edit/address.js";
import { COMPOSITE, type Lowering } from "./lowering.js";
import { isTargetSpace, partOf, pointerRegister } from "./parts.js";

/** The `imm` of a pointer that points into an object. */
const NOT_NULL = 1;

function pointer(type: Type, address: Node, notNull: boolean): Node {
  // `composite` would copy the list, and most nodes that it would get are these.
  const value = makeNode(COMPOSITE, Op.Aggregate, type, [address]);
  if (notNull) value.imm = NOT_NULL;
  return value;
}

function isNotNull(value: Node): boolean {
  return value.op === Op.Global || (value.id === COMPOSITE && value.imm === NOT_NULL);
}

/** The integer for an access through the pointer, which can't be null, so a cast needn't have tested for that. */
export function addressOf(emit: Lowering, value: Node): Node {
  const address = partOf(emit, value, 0);
  if (address.op !== Op.Select) return address;
  const [, whenTrue, whenFalse] = address.args;
  const isTested = whenFalse.op === Op.AddrSpaceCast && sameValue(whenTrue, nullIn(emit, value.type.space));
  return isTested ? whenFalse : address;
}

function nullIn(emit: Lowering, space: number): Node {
  return constant(pointerRegister(emit, space), emit.layout.nullAddress(space));
}

/** The bits of an address that both the layout and the register keep. */
function significantType(emit: Lowering, type: Type): Type {
  const register = pointerRegister(emit, type.space);
  const bits = emit.layout.bitsOf(type);
  return bits < register.bits ? intType(bits) : register;
}

export function pointerToInteger(emit: Lowering, { type, args }: Node): Node {
  return emit.resize(partOf(emit, args[0], 0), type);
}

export function integerToPointer(emit: Lowering, { type, args }: Node): Node {
  const [value] = args;
  const significant = significantType(emit, type);
  const kept = value.type.bits > significant.bits ? emit.resize(value, significant) : value;
  return pointer(type, emit.resize(kept, pointerRegister(emit, type.space)), false);
}

export function comparePointers(emit: Lowering, { args, imm }: Node): Node {
  const [a, b] = args.map((arg) => emit.resize(partOf(emit, arg, 0), significantType(emit, arg.type)));
  return emit.icmp(imm, a, b);
}

export function selectPointer(emit: Lowering, { type, args: [condition, a, b] }: Node): Node {
  return pointer(type, emit.select(condition, partOf(emit, a, 0), partOf(emit, b, 0)), isNotNull(a) && isNotNull(b));
}

export function elementAddress(emit: Lowering, node: Node): Node {
  const { type, args, flags } = node;
  const significant = significantType(emit, type);
  let address = partOf(emit, args[0], 0);
  const register = address.type;
  // Address arithmetic doesn't overflow the layout's width in bounds, but may well overflow a narrower register.
  const exact = flags & Flag.InBounds && significant.bits === emit.layout.bitsOf(type) ? Flag.Nsw : 0;
  let pending: Node | undefined;
  // A generic address keeps the flag only while it is one constant away from a pointer into the same object.
  let inBounds = type.space === Space.Generic ? flags & Flag.InBounds : 0;
  if (address.op === Op.Add && isSmall(address.args[1])) {
    inBounds &= address.flags;
    [address, pending] = address.args;
  }
  const bytes = constantOffset(emit.layout, node, (index, stride) => {
    if (stride === 0) return;
    inBounds = 0;
    const term = scaled(emit, narrowed(emit, index, significant, 3), stride, exact);
    address = emit.binary(Op.Add, address, emit.resize(term, register, Op.SExt));
  });
  let offset = emit.resize(constant(significant, bytes), register, Op.SExt);
  if (pending) offset = emit.binary(Op.Add, offset, pending);
  address = plus(emit, address, offset, inBounds);
  if (significant !== register && !exact && address.op !== Op.Global)
    address = emit.resize(emit.resize(address, significant), register);
  return pointer(type, address, isNotNull(args[0]));
}

function plus(emit: Lowering, address: Node, offset: Node, flags: number): Node {
  if (isValue(offset, 0)) return address;
  const sum = address.imm + offset.imm;
  if (address.op !== Op.Global || !isSmall(offset) || (sum | 0) !== sum)
    return emit.binary(Op.Add, address, offset, flags);
  const moved = constantNode(Op.Global, address.type, [], address.aux);
  moved.imm = sum;
  return moved;
}

/** An index at the address's width. Where that is less, a few steps of its arithmetic are done at that width too. */
function narrowed(emit: Lowering, index: Node, type: Type, depth: number): Node {
  const { op, args } = index;
  const scales = op === Op.Shl && isSmall(args[1]) && args[1].imm >>> 0 < type.bits;
  if (index.type.bits <= type.bits || depth === 0 || !(scales || op === Op.Add || op === Op.Sub || op === Op.Mul)) {
    return emit.resize(index, type, Op.SExt);
  }
  return emit.binary(op, narrowed(emit, args[0], type, depth - 1), narrowed(emit, args[1], type, depth - 1));
}

export function castSpace(emit: Lowering, { type, args: [value] }: Node): Node {
  const from = value.type.space;
  if (from === type.space) return value;
  if (emit.target.legality.hasOneMemory)
    return pointer(type, emit.resize(partOf(emit, value, 0), pointerRegister(emit, type.space)), isNotNull(value));
  if (from !== Space.Generic && type.space !== Space.Generic) {
    return emit.cast(Op.AddrSpaceCast, emit.cast(Op.AddrSpaceCast, value, pointerType()), type);
  }
  const space = from === Space.Generic ? type.space : from;
  const register = pointerRegister(emit, type.space);
  const address = partOf(emit, value, 0);
  // A target makes such a cast of its own variables only if it has a rule for it.
  if (isTargetSpace(space) && (value.op !== Op.Global || !isTargetSpace(from)))
    emit.refuse(`address space ${space} has no generic addresses; copy the value to an alloca first`);
  const [ownNull, newNull] = [nullIn(emit, from), nullIn(emit, type.space)];
  if (sameValue(address, ownNull) || address.op === Op.Undef) return pointer(type, newNull, false);
  const notNull = isNotNull(value);
  const cast = emit.keep(emit.draft(Op.AddrSpaceCast, register, [address]));
  cast.access = withSpace(0, space);
  cast.imm = from === Space.Generic ? CastDirection.FromGeneric : CastDirection.ToGeneric;
  if (notNull || emit.target.legality.castKeepsNull(space)) return pointer(type, cast, notNull);
  // Where null is 0, this relies on the target to keep objects off that address.
  return pointer(type, emit.select(emit.icmp(IntCondition.Eq, address, ownNull), newNull, cast), false);
}

/** A private object for the whole run of the function. */
export function frameObject(emit: Lowering, type: Type, access: number): Node {
  const alloca = emit.draft(Op.Alloca, pointerRegister(emit, Space.Private), [], type);
  alloca.access = access;
  return pointer(pointerType(Space.Private), emit.placeInEntry(alloca), true);
}

/** What a stack that grows is kept aligned to. */
const STACK_ALIGNMENT = 8;

export function alloca(emit: Lowering, { type, args: [count], aux, access, block }: Node): Node {
  if (type.space !== Space.Private) {
    emit.refuse(`an alloca can't be in address space ${type.space}; leave the space out, or use a variable there`);
  }
  if (block?.id === 0 && (!count || count.op === Op.Const))
    return frameObject(emit, count ? arrayType(aux as Type, Number(unsignedValue(count))) : (aux as Type), access);
  const register = pointerRegister(emit, Space.Private);
  const align = Math.max(alignmentOf(access), STACK_ALIGNMENT);
  const bytes = emit.binary(
    Op.Mul,
    count ? emit.resize(count, register) : constant(register, 1),
    emit.layout.sizeOf(aux as Type),
  );
  const size = emit.binary(Op.And, emit.binary(Op.Add, bytes, STACK_ALIGNMENT - 1), -STACK_ALIGNMENT);
  const intrinsic = bundledIntrinsic("llvm.dagsel.alloca") as Intrinsic;
  const call = emit.draft(Op.Intrinsic, register, [size, constant(i32, align)], intrinsic);
  call.imm = intrinsic.id;
  if (emit.rewriter.selects(call)) return pointer(type, emit.keep(call), true);
  return emit.refuse(
    count && count.op !== Op.Const
      ? "an alloca of variable size isn't supported on this target; allocate the most that it can need, or pass in a buffer"
      : "an alloca that needs new memory each time it runs isn't supported on this target; move it to the entry block",
  );
}
