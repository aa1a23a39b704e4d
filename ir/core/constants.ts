// Making and reading constants. They keep their exact bits, and need a bigint only past 32 bits.

import { EMPTY, mapList, plainList, repeated, tabulate } from "../support/lists.js";
import { memoized } from "../support/memo.js";
import type { FloatFormat } from "./float-formats.js";
import { type Aux, CONSTANT, makeNode, type Node } from "./module.js";
import { Op } from "./ops.js";
import { f32, f64, i1, i32, i64, intType, Kind, type Type } from "./types.js";

/** Also true of constant expressions, which are ordinary ops over constants, in no block. */
export function isConstant(node: Node): boolean {
  return node.id === CONSTANT;
}

export function constantNode(op: Op, type: Type, args: readonly Node[] = EMPTY, aux: Aux = undefined): Node {
  const node = makeNode(CONSTANT, op, type, args.length > 0 ? plainList(args) : EMPTY);
  node.aux = aux;
  return node;
}

/** The scalar with these bits, wrapped to its type; for a vector type, that in every lane. A number must be a safe integer. */
export function constant(type: Type, bits: number | bigint): Node {
  if (type.kind === Kind.Vector) {
    return constantNode(Op.Aggregate, type, repeated(constant(type.element, bits), type.length));
  }
  const width = type.bits || 64;
  if (typeof bits === "number" && (width <= 32 || (bits | 0) === bits)) {
    return small(type, width < 32 ? (bits << (32 - width)) >> (32 - width) : bits | 0);
  }
  const value = BigInt.asIntN(width, BigInt(bits));
  if (value >= -0x8000_0000n && value <= 0x7fff_ffffn) return small(type, Number(value) | 0);
  return constantNode(Op.Const, type, EMPTY, value);
}

/** The i32s and i64s below this are made once, since most constants are among them. */
const COMMON = 512;
const common = new Array<Node | undefined>(2 * COMMON);

function small(type: Type, value: number): Node {
  const slot = value < 0 || value >= COMMON ? -1 : type === i32 ? value : type === i64 ? COMMON + value : -1;
  const known = slot < 0 ? undefined : common[slot];
  if (known) return known;
  const node = makeNode(CONSTANT, Op.Const, type, EMPTY);
  node.imm = value;
  if (slot >= 0) common[slot] = node;
  return node;
}

export const TRUE = constant(i1, 1);
export const FALSE = constant(i1, 0);

export function undef(type: Type): Node {
  return constantNode(Op.Undef, type);
}

export function zero(type: Type): Node {
  return type.isAggregate || type.kind === Kind.Vector ? constantNode(Op.Zero, type) : constant(type, 0);
}

/** A scalar constant whose signed value is in `imm`. */
export function isSmall(node: Node): boolean {
  return node.op === Op.Const && node.aux === undefined;
}

export const isNatural = (node: Node): boolean => isSmall(node) && node.imm >= 0;

/** All ones is -1, so an i1 `true` is too. */
export function isValue(node: Node, value: number): boolean {
  return node.op === Op.Const && node.imm === value && node.aux === undefined;
}

export function signedValue(node: Node): bigint {
  return typeof node.aux === "bigint" ? node.aux : BigInt(node.imm);
}

export function unsignedValue(node: Node): bigint {
  return BigInt.asUintN(node.type.bits || 64, signedValue(node));
}

/** An integer constant with one bit set. */
export function isPowerOfTwo(node: Node): boolean {
  if (node.op !== Op.Const) return false;
  if (isSmall(node) && node.imm >= 0) return node.imm > 0 && (node.imm & (node.imm - 1)) === 0;
  const value = unsignedValue(node);
  return (value & (value - 1n)) === 0n;
}

/** Few constants are made only once, so `===` alone would miss equal ones. */
export function sameValue(a: Node, b: Node): boolean {
  return a === b || (a.op === Op.Const && b.op === Op.Const && a.type === b.type && a.imm === b.imm && a.aux === b.aux);
}

/** A lane, element or field of a Zero, Undef, Data or Aggregate. */
export function memberOf(node: Node, index: number): Node {
  const type = node.type.member(index);
  if (node.op === Op.Aggregate) return node.args[index];
  if (node.op !== Op.Data) return node.op === Op.Zero ? zero(type) : undef(type);
  const bytes = node.aux as Uint8Array;
  const size = type.bits / 8;
  let bits = 0n;
  for (let i = size - 1; i >= 0; i--) bits = (bits << 8n) | BigInt(bytes[index * size + i]);
  return constant(type, bits);
}

/** A scalar constant itself, or the one that fills a vector. */
export function uniformConstant(node: Node): Node | undefined {
  const { op, type } = node;
  if (type.kind !== Kind.Vector || node.id !== CONSTANT) return op === Op.Const ? node : undefined;
  if (op === Op.Zero) return constant(type.element, 0);
  const lanes = op === Op.Const ? unpacked(node) : op === Op.Aggregate ? node.args : [];
  return lanes[0]?.op === Op.Const && lanes.every((lane) => sameValue(lane, lanes[0])) ? lanes[0] : undefined;
}

/** Legal IR has a vector's bits as one number. */
function unpacked(vector: Node): Node[] {
  const { element, length } = vector.type;
  return tabulate(length, (lane) => constant(element, signedValue(vector) >> BigInt(lane * element.bits)));
}

/** A vector as a rewrite's pattern sees it, which is an Op.Const only if that is each lane. */
export function laneView(vector: Node): Node {
  return uniformConstant(vector) ?? (vector.op === Op.Const ? constantNode(Op.Data, vector.type) : vector);
}

const scratch = new DataView(new ArrayBuffer(8));

/** The nearest float of that type, or a vector of it. */
export function floatConstant(type: Type, value: number): Node {
  const { scalar } = type;
  if (scalar === f32) {
    scratch.setFloat32(0, value);
    return constant(type, scratch.getInt32(0));
  }
  if (scalar !== f64) return constant(type, shortBits(scalar.format, value));
  scratch.setFloat64(0, value);
  return constant(type, scratch.getBigInt64(0));
}

/** Loses a NaN's payload, and nothing else. */
export function floatValue(node: Node): number {
  const { scalar } = node.type;
  if (scalar === f32) {
    scratch.setInt32(0, node.imm);
    return scratch.getFloat32(0);
  }
  if (scalar !== f64) return shortValue(scalar.format, node.imm);
  scratch.setBigInt64(0, signedValue(node));
  return scratch.getFloat64(0);
}

/** This and the next are for the formats of under 32 bits, which JavaScript lacks. */
function shortValue({ exponentBits, fractionBits, bias }: FloatFormat, bits: number): number {
  const one = 1 << fractionBits;
  const exponent = (bits >> fractionBits) & (2 * bias + 1);
  const fraction = bits & (one - 1);
  const sign = bits & (one << exponentBits) ? -1 : 1;
  if (exponent > 2 * bias) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? fraction + one : fraction * 2) * 2 ** (exponent - bias - fractionBits);
}

function shortBits({ exponentBits, fractionBits, bias }: FloatFormat, value: number): number {
  const one = 1 << fractionBits;
  const infinity = (2 * bias + 1) * one;
  if (Number.isNaN(value)) return infinity + one / 2;
  scratch.setFloat64(0, value);
  const top = scratch.getUint16(0);
  const exponent = Math.max(((top >> 4) & 2047) - 1023, 1 - bias);
  // Adding 2^52 rounds to an integer, with ties to even; a carry moves into the exponent as it should.
  const significand = Math.abs(value) * 2 ** (fractionBits - Math.min(exponent, bias + 1)) + 2 ** 52 - 2 ** 52;
  return (top >> 15) * (one << exponentBits) + Math.min((exponent + bias - 1) * one + significand, infinity);
}

/** A constant of a register type as an Op.Const, unless it is an address. Undefined bits become zero. */
export function plainConstant(value: Node): Node {
  const { op, type } = value;
  if (op === Op.Const || op === Op.Global) return value;
  if (type.kind !== Kind.Vector) return constant(type, 0);
  let bits = 0n;
  for (let lane = type.length - 1; lane >= 0; lane--) {
    bits = (bits << BigInt(type.element.bits)) | unsignedValue(plainConstant(memberOf(value, lane)));
  }
  const { imm, aux } = constant(intType(type.bits), bits);
  const packed = constantNode(Op.Const, type, [], aux);
  packed.imm = imm;
  return packed;
}

/**
 * Gives each constant with its leaves replaced. Constants may be shared with other modules, so what holds a changed one is
 * made anew, and only once however often it is held.
 */
export function replacingLeaves(replace: (leaf: Node) => Node, position = (at: number) => at): (value: Node) => Node {
  const rebuild = memoized((value: Node): Node => {
    const args = mapList(value.args, visit);
    if (args.every((arg, i) => arg === value.args[i])) return value;
    const { op, type, at, flags, imm, aux } = value;
    return Object.assign(makeNode(CONSTANT, op, type, args, position(at)), { flags, imm, aux });
  });
  const visit = (value: Node) => (value.args.length === 0 ? replace(value) : rebuild(value));
  return visit;
}
