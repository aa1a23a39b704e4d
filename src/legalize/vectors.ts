// Vectors, as their lanes or as the packed registers that the target has for them.

import { constant, constantNode, memberOf, signedValue, undef, unsignedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { NO_FORMAT } from "../../ir/core/float-formats.js";
import { CONSTANT, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32, intType, Kind, structType, type Type } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { mapList, repeated, tabulate } from "../../ir/support/lists.js";
import { composite, type Lowering } from "./lowering.js";
import { partOf, partsOf, refuseType } from "./parts.js";
import { regroup } from "./widths.js";
import { asWords, BITWISE, onWords } from "./word-vectors.js";

/** A vector's pieces; a scalar or a packed register is its own only piece. */
export function piecesOf(emit: Lowering, value: Node): Node[] {
  return value.type.kind !== Kind.Vector || emit.target.isRegister(value.type) ? [value] : partsOf(emit, value);
}

export function fromPieces(type: Type, pieces: Node[]): Node {
  return pieces[0].type === type ? pieces[0] : composite(type, pieces);
}

function laneOf(emit: Lowering, vector: Node, index: number): Node {
  const { op, type } = vector;
  const { element } = type;
  if (op === Op.Const) return constant(element, signedValue(vector) >> BigInt(index * element.bits));
  if (vector.id === CONSTANT) return memberOf(vector, index);
  if (!emit.target.isRegister(type)) {
    const span = type.length / vector.args.length;
    const piece = partOf(emit, vector, Math.floor(index / span));
    return piece.type === element ? piece : laneOf(emit, piece, index % span);
  }
  if (op === Op.Aggregate) return vector.args[index];
  if (emit.target.has(Op.ExtractElement, type)) {
    return emit.append(Op.ExtractElement, element, [vector, constant(i32, index)]);
  }
  const bits = emit.binary(Op.LShr, emit.bitsOf(vector), index * element.bits);
  return emit.fromBits(emit.resize(bits, intType(element.bits)), element);
}

export function lanesOf(emit: Lowering, vector: Node): Node[] {
  const lanes: Node[] = [];
  for (let index = 0; index < vector.type.length; index++) lanes.push(laneOf(emit, vector, index));
  return lanes;
}

export function fromLanes(emit: Lowering, type: Type, lanes: Node[]): Node {
  const piece = emit.target.pieceOf(type);
  if (piece.kind !== Kind.Vector) return composite(type, lanes);
  const pieces: Node[] = [];
  for (let first = 0; first < lanes.length; first += piece.length) {
    pieces.push(pack(emit, piece, lanes.slice(first, first + piece.length)));
  }
  return fromPieces(type, pieces);
}

function pack(emit: Lowering, type: Type, lanes: Node[]): Node {
  if (lanes.every(({ op }) => op === Op.Const || op === Op.Undef)) return constantNode(Op.Aggregate, type, lanes);
  const [source] = lanes[0].args;
  const staysPut = ({ op, args }: Node, index: number) =>
    op === Op.ExtractElement && args[0] === source && args[1].imm === index;
  if (lanes.every(staysPut) && source.type === type) return source;
  if (emit.target.has(Op.Aggregate, type)) return emit.keep(emit.draft(Op.Aggregate, type, lanes));
  const bits = lanes.map((lane) => emit.bitsOf(lane));
  return emit.fromBits(regroup(emit, bits, [intType(type.bits)])[0], type);
}

/** The same op on each packed piece, or else on each lane. Scalar operands serve every lane. */
export function lanewise(emit: Lowering, node: Node): Node {
  const { op, type, args } = node;
  const again = (result: Type, operands: Node[]) =>
    op === Op.GEP
      ? emit.lower(emit.redraft(node, result, operands))
      : emit.make(op, result, operands, node.imm, node.flags);
  const each = (result: Type, count: number, cut: (emit: Lowering, vector: Node) => Node[]) => {
    const operands = mapList(args, (arg) => (arg.type.kind === Kind.Vector ? cut(emit, arg) : undefined));
    return tabulate(count, (index) =>
      again(
        result,
        mapList(args, (arg, position) => operands[position]?.[index] ?? arg),
      ),
    );
  };
  if (type.kind === Kind.Struct) {
    const results = each(structType(type.fields.map(({ element }) => element)), args[0].type.length, lanesOf);
    const field = (vector: Type, index: number) =>
      fromLanes(
        emit,
        vector,
        results.map((result) => partOf(emit, result, index)),
      );
    return composite(type, type.fields.map(field));
  }
  const piece = emit.target.pieceOf(type);
  if (piece.kind === Kind.Vector && piece !== type && args.every((arg) => arg.type === type))
    return composite(type, each(piece, type.length / piece.length, piecesOf));
  return onWords(emit, node) ?? fromLanes(emit, type, each(type.element, type.length, lanesOf));
}

/** Undefined for a lane that is out of range, which gives poison. */
function fixedLane(index: Node, { length }: Type): number | undefined {
  return index.op === Op.Const && unsignedValue(index) < length ? Number(unsignedValue(index)) : undefined;
}

const isFixed = ({ op }: Node) => op === Op.Const || op === Op.Undef;

export function extractElement(emit: Lowering, { type, args: [vector, index] }: Node): Node {
  if (isFixed(index)) {
    const lane = fixedLane(index, vector.type);
    return lane === undefined ? undef(type) : laneOf(emit, vector, lane);
  }
  // Each bit of the index halves the lanes that are left.
  const number = emit.resize(index, i32);
  let lanes = lanesOf(emit, vector);
  for (let bit = 1; lanes.length > 1; bit *= 2) {
    const isSet = emit.icmp(IntCondition.Ne, emit.binary(Op.And, number, bit), 0);
    lanes = inPairs(lanes, (even, odd) => emit.select(isSet, odd, even));
  }
  return lanes[0];
}

/** Joins each even member with the one after it. */
function inPairs(values: readonly Node[], join: (even: Node, odd: Node) => Node): Node[] {
  const joined: Node[] = [];
  for (let i = 0; i < values.length; i += 2)
    joined.push(i + 1 < values.length ? join(values[i], values[i + 1]) : values[i]);
  return joined;
}

export function insertElement(emit: Lowering, { type, args: [vector, value, index] }: Node): Node {
  if (!isFixed(index)) {
    const number = emit.resize(index, i32);
    const choose = (lane: Node, at: number) => emit.select(emit.icmp(IntCondition.Eq, number, at), value, lane);
    return fromLanes(emit, type, lanesOf(emit, vector).map(choose));
  }
  const lane = fixedLane(index, type);
  if (lane === undefined) return vector;
  const pieces = piecesOf(emit, vector);
  if (pieces[0].type === type.element) return composite(type, pieces.with(lane, value));
  const span = pieces[0].type.length;
  const at = Math.floor(lane / span);
  return fromPieces(
    type,
    pieces.with(at, pack(emit, pieces[at].type, lanesOf(emit, pieces[at]).with(lane % span, value))),
  );
}

export function shuffleVector(emit: Lowering, { type, args: [a, b], aux }: Node): Node {
  const lanes = [...lanesOf(emit, a), ...lanesOf(emit, b)];
  const chosen = (aux as readonly number[]).map((index) => lanes[index] ?? undef(type.element));
  return fromLanes(emit, type, chosen);
}

export function reduce(emit: Lowering, { type, args, imm, flags }: Node): Node {
  const join = (a: Node, b: Node) => emit.binary(imm, a, b, flags);
  const words = BITWISE[imm] ? asWords(emit, args) : undefined;
  if (words) {
    let word = lanesOf(emit, words[0]).reduce(join);
    for (let bits = 16; bits >= type.bits; bits /= 2) word = join(word, emit.binary(Op.LShr, word, bits));
    return emit.resize(word, type);
  }
  let values = [...args.slice(0, -1), ...lanesOf(emit, args[args.length - 1])];
  if (args.length > 1 && !(flags & Flag.Reassociate)) return values.reduce(join);
  while (values.length > 1) values = inPairs(values, join);
  return values[0];
}

/** Through integers, a piece at a time. */
export function bitCast(emit: Lowering, node: Node): Node {
  const { type } = node;
  const [value] = node.args;
  if (type === value.type) return value;
  const { target } = emit;
  for (const side of [type, value.type])
    if (side.scalar.kind === Kind.Foreign && !target.carries(side)) refuseType(emit, side.scalar);
  if (type.scalar.kind === Kind.Pointer)
    return type.kind === Kind.Vector ? composite(type, [value]) : partOf(emit, value, 0);
  const isSoft = (side: Type) => side.format !== NO_FORMAT && !target.isRegister(side);
  for (const side of [type, value.type]) if (isSoft(side) && !target.carries(side)) refuseType(emit, side);
  if (isSoft(value.type)) return emit.cast(Op.BitCast, partOf(emit, value, 0), type);
  if (isSoft(type)) return composite(type, [emit.bitsOf(value)]);
  const isWhole = (side: Type) => side.kind !== Kind.Vector || target.isRegister(side);
  if (isWhole(type) && isWhole(value.type)) {
    if (type.kind === Kind.Int || value.type.kind === Kind.Int) emit.lacks(node);
    return emit.fromBits(emit.bitsOf(value), type);
  }
  const piece = isWhole(type) ? type : target.pieceOf(type);
  const sources = piecesOf(emit, value).map((each) => emit.bitsOf(each));
  const pieces = regroup(emit, sources, repeated(intType(piece.bits), type.bits / piece.bits));
  return fromPieces(
    type,
    pieces.map((bits) => emit.fromBits(bits, piece)),
  );
}
