// Float ops that no rule covers. Every expansion gives the exact result.

import { FALSE, floatConstant, TRUE } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { hasTrait, OP_NAMES, Op, opSet, Trait } from "../../ir/core/ops.js";
import { f32, f64, i32, i64, isShortFloat, Kind } from "../../ir/core/types.js";
import { FloatCondition, IntCondition } from "../../ir/core/variants.js";
import { mapList } from "../../ir/support/lists.js";
import { ignoresOperands } from "./claims.js";
import { repeat } from "./control.js";
import type { Expansion, Lowering } from "./lowering.js";

const { Ogt, Olt } = FloatCondition;

/** These must keep a NaN's bits, or tell a denormal from a normal value, so a wider float won't do. */
const ON_BITS = opSet(Op.FNeg, Op.FAbs, Op.CopySign, Op.IsFPClass);

export function lowerFloat(emit: Lowering, node: Node): Node | undefined {
  const { op, type, args, imm, flags } = node;
  const isMaths = hasTrait(op, Trait.Maths);
  // A rule may have only the approximation.
  if (isMaths && emit.rewriter.selects(node)) return emit.keep(node);
  if (isShortFloat(args[0].type) && !ON_BITS[op]) {
    // f32 has over twice their digits, so rounding again does no harm; a product and a sum together need f64.
    const wide = op === Op.Fma ? f64 : f32;
    const operands = mapList(args, (arg) => emit.cast(Op.FPExt, arg, wide));
    if (type.kind === Kind.Int) return emit.make(op, type, operands, imm, flags);
    return emit.cast(Op.FPTrunc, emit.make(op, wide, operands, imm, flags), type);
  }
  if (isMaths) {
    emit.refuse(
      `'llvm.${OP_NAMES[op]}' of ${type} has no instruction; call a maths library's function and add it with --link`,
    );
  }
  return emit.fallBack(node, EXPANSIONS[op]);
}

/** No rewrite takes an fp128, so this has what its library doesn't. */
export function lowerQuad(emit: Lowering, node: Node): Node | undefined {
  const { op, type, args, imm } = node;
  const [x, y, z] = args;
  const { sign } = x.type.format;
  if (op === Op.IsFPClass) return isInClass(emit, node);
  if (op === Op.FCmp && ignoresOperands(op, imm)) return imm === FloatCondition.True ? TRUE : FALSE;
  if (op === Op.FMulAdd) return emit.binary(Op.FAdd, emit.binary(Op.FMul, x, y), z);
  if (op === Op.FNeg) return emit.fromBits(emit.binary(Op.Xor, emit.bitsOf(x), sign), type);
  if (op === Op.FAbs) return emit.fromBits(magnitudeBits(emit, x), type);
  if (op !== Op.CopySign) return emit.lacks(node);
  return emit.fromBits(emit.binary(Op.Or, magnitudeBits(emit, x), emit.binary(Op.And, emit.bitsOf(y), sign)), type);
}

function magnitudeBits(emit: Lowering, value: Node): Node {
  return emit.binary(Op.And, emit.bitsOf(value), value.type.format.sign - 1n);
}

/** A finite value's magnitude is `significand * 2^(exponent - bias - fraction)`, a denormal's too. The exponent is an i32. */
function unpack(emit: Lowering, value: Node): { significand: Node; exponent: Node } {
  const { fractionBits } = value.type.format;
  const bits = magnitudeBits(emit, value);
  const field = emit.resize(emit.binary(Op.LShr, bits, fractionBits), i32);
  const one = 1n << BigInt(fractionBits);
  const normal = emit.binary(Op.Or, emit.binary(Op.And, bits, one - 1n), one);
  return {
    significand: emit.select(emit.icmp(IntCondition.Eq, field, 0), bits, normal),
    exponent: emit.binary(Op.UMax, field, 1),
  };
}

/** Long division of the significands, as many bits a turn as an integer has room for. */
const remainder: Expansion = (emit, { type, args: [x, y] }) => {
  const { fractionBits } = type.format;
  const [dividend, divisor] = [unpack(emit, x), unpack(emit, y)];
  const word = emit.target.has(Op.URem, i64) ? i64 : divisor.significand.type;
  const modulus = emit.resize(emit.binary(Op.UMax, divisor.significand, 1), word);
  const gap = emit.binary(Op.SMax, emit.binary(Op.Sub, dividend.exponent, divisor.exponent), 0);
  const [rest] = repeat(emit, [emit.resize(dividend.significand, word), gap], ([digits, places]) => {
    const step = emit.binary(Op.UMin, places, word.bits - fractionBits - 1);
    const left = emit.binary(Op.Sub, places, step);
    const next = emit.binary(Op.URem, emit.binary(Op.Shl, digits, emit.resize(step, word)), modulus);
    return { next: [next, left], again: emit.icmp(IntCondition.Ne, left, 0) };
  });
  const whole = emit.cast(Op.UIToFP, emit.resize(rest, divisor.significand.type), type);
  const scaled = emit.binary(Op.FMul, whole, floatConstant(type, 2 ** -fractionBits));
  const unit = emit.binary(Op.Shl, emit.resize(divisor.exponent, divisor.significand.type), fractionBits);
  const result = emit.binary(Op.CopySign, emit.binary(Op.FMul, scaled, emit.fromBits(unit, type)), x);
  const [a, b] = [emit.unary(Op.FAbs, x), emit.unary(Op.FAbs, y)];
  const isDefined = emit.binary(
    Op.And,
    emit.fcmp(Olt, a, floatConstant(type, Infinity)),
    emit.fcmp(Ogt, b, floatConstant(type, 0)),
  );
  return emit.select(isDefined, emit.select(emit.fcmp(Olt, a, b), x, result), floatConstant(type, Number.NaN));
};

/** The mask's bit for each class of magnitude, from zero up to the quiet NaNs. */
const POSITIVE_CLASSES = [64, 128, 256, 512, 1, 2];
const NEGATIVE_CLASSES = [32, 16, 8, 4, 1, 2];

/** Each class is a range of the bits, so each run of wanted classes is one comparison. */
const isInClass: Expansion = (emit, { args: [x], imm }) => {
  const { fractionBits, sign, infinity } = x.type.format;
  const starts = [
    0n,
    1n,
    1n << BigInt(fractionBits),
    infinity,
    infinity + 1n,
    infinity + (1n << BigInt(fractionBits - 1)),
  ];
  const [positive, negative] = [POSITIVE_CLASSES, NEGATIVE_CLASSES].map((classes) =>
    classes.map((bit) => (imm & bit) !== 0),
  );
  const ignoresSign = positive.every((wanted, index) => wanted === negative[index]);
  const bits = ignoresSign ? magnitudeBits(emit, x) : emit.bitsOf(x);
  const wanted = ignoresSign ? positive : [...positive, ...negative];
  const bounds = [...starts, ...starts.map((start) => start + sign), 2n * sign];
  let result = FALSE;
  for (let first = wanted.indexOf(true), end = 0; first >= 0; first = wanted.indexOf(true, end)) {
    for (end = first; wanted[end]; ) end++;
    const distance = emit.binary(Op.Add, bits, -bounds[first]);
    result = emit.binary(Op.Or, result, emit.icmp(IntCondition.Ule, distance, bounds[end] - 1n - bounds[first]));
  }
  return result;
};

const EXPANSIONS: Partial<Record<Op, Expansion>> = { [Op.FRem]: remainder, [Op.IsFPClass]: isInClass };
