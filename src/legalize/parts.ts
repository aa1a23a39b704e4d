// What each type that no register holds is made of: a pointer of its integer, an odd integer of a wider one whose other
// bits are unknown, a wide integer of words, a vector of lanes or packed pieces, an aggregate of its members,
// and a soft float of its bits.
// A long array is a tree of shorter ones, so that changing one element doesn't copy them all.

import { alignmentOf, makeAccess } from "../../ir/core/access.js";
import { constant, constantNode, isSmall, memberOf, signedValue, undef, zero } from "../../ir/core/constants.js";
import { alignAt } from "../../ir/core/layout.js";
import { makeNode, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { arrayType, intType, Kind, type Type } from "../../ir/core/types.js";
import { mapList, repeated } from "../../ir/support/lists.js";
import { COMPOSITE, composite, type Lowering } from "./lowering.js";

const FAN_OUT = 16;

/** The largest value that is spread over registers. */
export const MAX_SPREAD_BYTES = 1 << 18;

export function checkSpread(emit: Lowering, type: Type): void {
  if (type.isAggregate && emit.layout.sizeOf(type) > MAX_SPREAD_BYTES) refuseSize(emit, type);
}

export function refuseSize(emit: Lowering, type: Type): never {
  emit.refuse(
    `a ${type} is too large for registers (over ${MAX_SPREAD_BYTES} bytes); keep it in memory and use its address`,
  );
}

export function pointerRegister(emit: Lowering, space: number): Type {
  const { pointerRegisters } = emit.target.legality;
  const type = pointerRegisters.get(space);
  if (type) return type;
  const spaces = [...pointerRegisters.keys()].filter((each) => !isTargetSpace(each)).join(", ");
  return emit.refuse(`the target has no address space ${space}; use one of ${spaces}`);
}

/** A space that the IR doesn't define is the target's own, and is reached only at constant offsets, in straight-line code. */
export function isTargetSpace(space: number): boolean {
  return space > 7;
}

export function refuseType(emit: Lowering, type: Type): never {
  const floats = emit.target.legality.registerTypes.filter(({ kind }) => kind === Kind.Float);
  emit.refuse(`the type ${type} isn't supported; use ${floats.length > 0 ? `${floats.join(", ")} or ` : ""}an integer`);
}

/** How many members of an aggregate each of its parts holds. */
export function membersPerPart(type: Type): number {
  let span = 1;
  if (type.kind === Kind.Array) while (span * FAN_OUT < type.length) span *= FAN_OUT;
  return span;
}

export function partTypes(emit: Lowering, type: Type): readonly Type[] {
  const { target } = emit;
  switch (type.kind) {
    case Kind.Pointer:
      return [pointerRegister(emit, type.space)];
    case Kind.Int: {
      const container = target.container(type.bits);
      return container === type ? repeated(target.word, type.bits / target.word.bits) : [container];
    }
    case Kind.Float:
    case Kind.Foreign:
      return target.carries(type) ? [intType(type.bits)] : refuseType(emit, type);
    case Kind.Vector: {
      const piece = target.pieceOf(type);
      return repeated(piece, type.length / (piece.length || 1));
    }
    case Kind.Struct:
    case Kind.Array: {
      if (emit.layout.sizeOf(type) === 0) return [];
      if (type.kind === Kind.Struct) return type.fields;
      const span = membersPerPart(type);
      if (span === 1) return repeated(type.element, type.length);
      const whole = repeated(arrayType(type.element, span), Math.floor(type.length / span));
      return type.length % span === 0 ? whole : [...whole, arrayType(type.element, type.length % span)];
    }
    default:
      return refuseType(emit, type);
  }
}

/** Where a part of an aggregate starts in memory. */
export function partOffset(emit: Lowering, type: Type, index: number): number {
  return emit.layout.offsetOf(type, index * membersPerPart(type));
}

/** An aggregate that is read only as its parts are needed, from memory that stays unchanged for as long as that. */
export function inMemory(type: Type, address: Node, align: number): Node {
  const value = makeNode(COMPOSITE, Op.Load, type, [address]);
  value.access = makeAccess(align);
  return value;
}

export function isInMemory(value: Node): boolean {
  return value.id === COMPOSITE && value.op === Op.Load;
}

/** The caller mustn't change the array. */
export function partsOf(emit: Lowering, value: Node): Node[] {
  if (value.id === COMPOSITE && value.op === Op.Aggregate) return value.args;
  return mapList(partTypes(emit, value.type), (type, index) => newPart(emit, value, type, index));
}

export function partOf(emit: Lowering, value: Node, index: number): Node {
  const { id, op, type } = value;
  if (id === COMPOSITE && op === Op.Aggregate) return value.args[index];
  const part = type.kind === Kind.Pointer ? pointerRegister(emit, type.space) : partTypes(emit, type)[index];
  return newPart(emit, value, part, index);
}

/** A part of a constant, or of a value in memory. */
function newPart(emit: Lowering, value: Node, type: Type, index: number): Node {
  switch (value.op) {
    case Op.Undef:
      return undef(type);
    case Op.Zero:
      return zero(type);
    case Op.Const:
      if (index === 0 && isSmall(value) && value.imm >= 0) return constant(type, value.imm);
      return constant(
        type,
        BigInt.asUintN(emit.layout.bitsOf(value.type), signedValue(value)) >> BigInt(index * type.bits),
      );
    case Op.Global:
      return constantNode(Op.Global, type, [], value.aux);
    case Op.Load: {
      const offset = partOffset(emit, value.type, index);
      const address = emit.offset(value.args[0], offset);
      const align = alignAt(alignmentOf(value.access), offset);
      return type.isAggregate ? inMemory(type, address, align) : emit.load(type, address, align);
    }
    case Op.Aggregate:
    case Op.Data: {
      if (type === value.type.member(index)) return memberOf(value, index);
      const first = index * (type.kind === Kind.Vector ? type.length : membersPerPart(value.type));
      if (value.op === Op.Aggregate) return constantNode(value.op, type, value.args.slice(first, first + type.length));
      const size = type.element.bits / 8;
      const bytes = (value.aux as Uint8Array).subarray(first * size, (first + type.length) * size);
      return constantNode(Op.Data, type, [], bytes);
    }
    default:
      return emit.refuse(`a ${value.type} must be put in registers by the target before legalization`);
  }
}

/** The registers that hold a value, in order. */
export function leavesOf(emit: Lowering, value: Node, leaves: Node[] = []): Node[] {
  if (emit.target.isRegister(value.type)) leaves.push(value);
  else for (const part of partsOf(emit, value)) leavesOf(emit, part, leaves);
  return leaves;
}

/** A value whose registers are given in order by `leaf`. */
export function fromLeaves(emit: Lowering, type: Type, leaf: (type: Type) => Node): Node {
  if (emit.target.isRegister(type)) return leaf(type);
  checkSpread(emit, type);
  return composite(
    type,
    partTypes(emit, type).map((part) => fromLeaves(emit, part, leaf)),
  );
}
