// Float ops that no rule covers. Every expansion gives the exact result.

import { FALSE, floatConstant } from "../../ir/constants.js";
import { mapList } from "../../ir/lists.js";
import type { Node } from "../../ir/module.js";
import { Flag, OP_NAMES, Op, opSet } from "../../ir/ops.js";
import { f16, f32, f64, i64, Kind } from "../../ir/types.js";
import { FloatCondition, IntCondition } from "../../ir/variants.js";
import { repeat } from "./control.js";
import { formatOf, magnitudeBits, powerOfTwo, unpack } from "./float-bits.js";
import type { Expansion, Lowering } from "./lowering.js";

const { Oeq, Ogt, Oge, Olt, Ord, Ueq, Une, Uno } = FloatCondition;

/** These must keep a NaN's bits, or tell a denormal from a normal value, so a wider float won't do. */
const ON_BITS = opSet(Op.FNeg, Op.FAbs, Op.CopySign, Op.IsFPClass);

export function lowerFloat(emit: Lowering, node: Node): Node | undefined {
  const { op, type, args, imm, flags } = node;
  if (args[0].type === f16 && !ON_BITS[op]) {
    // f32 has over twice f16's digits, so rounding again does no harm; a product and a sum together need f64.
    const wide = op === Op.Fma ? f64 : f32;
    const operands = mapList(args, (arg) => emit.cast(Op.FPExt, arg, wide));
    if (type.kind === Kind.Int) return emit.make(op, type, operands, imm, flags);
    return emit.cast(Op.FPTrunc, emit.make(op, wide, operands, imm, flags), type);
  }
  if (op >= Op.Exp && op <= Op.Pow) {
    emit.refuse(
      `'llvm.${OP_NAMES[op]}' of ${type} has no instruction; call a maths library's function and add it with --link`,
    );
  }
  const expand = EXPANSIONS[op];
  return expand ? expand(emit, node) : emit.lacks(node);
}

export function multiplyAdd(emit: Lowering, { args: [a, b, c], flags }: Node): Node {
  return emit.binary(Op.FAdd, emit.binary(Op.FMul, a, b, flags | Flag.Contract), c, flags | Flag.Contract);
}

const isLesser = (op: Op) => op === Op.MinNum || op === Op.Minimum;

/** Equal values differ at most in a zero's sign, and -0 is the lesser. */
function orderZeros(emit: Lowering, { op, type, args: [a, b], flags }: Node, result: Node): Node {
  if (flags & Flag.NoSignedZeros) return result;
  const tied = emit.fromBits(emit.binary(isLesser(op) ? Op.Or : Op.And, emit.bitsOf(a), emit.bitsOf(b)), type);
  return emit.select(emit.fcmp(Oeq, a, b), tied, result);
}

const ignoringNaN: Expansion = (emit, node) => {
  const [a, b] = node.args;
  const wins = emit.binary(Op.Or, emit.fcmp(isLesser(node.op) ? Olt : Ogt, a, b), emit.fcmp(Uno, b, b));
  return orderZeros(emit, node, emit.select(wins, a, b));
};

const keepingNaN: Expansion = (emit, node) => {
  const { op, type, args, flags } = node;
  const [a, b] = args;
  const result = orderZeros(emit, node, emit.binary(isLesser(op) ? Op.MinNum : Op.MaxNum, a, b, Flag.NoSignedZeros));
  return flags & Flag.NoNaNs ? result : emit.select(emit.fcmp(Uno, a, b), floatConstant(type, Number.NaN), result);
};

/** The nearest integer, moved by `step` if it is on the wrong side. */
const directed =
  (isPast: FloatCondition, step: number): Expansion =>
  (emit, { type, args: [x] }) => {
    const nearest = emit.unary(Op.Rint, x);
    const moved = emit.binary(Op.FAdd, nearest, floatConstant(type, step));
    return emit.binary(Op.CopySign, emit.select(emit.fcmp(isPast, nearest, x), moved, nearest), x);
  };

/** Long division of the significands, as many bits a turn as an integer has room for. */
const remainder: Expansion = (emit, { type, args: [x, y] }) => {
  const { fraction } = formatOf(type);
  const [dividend, divisor] = [unpack(emit, x), unpack(emit, y)];
  const word = emit.target.has(Op.URem, i64) ? i64 : divisor.significand.type;
  const modulus = emit.resize(emit.binary(Op.UMax, divisor.significand, 1), word);
  const gap = emit.binary(Op.SMax, emit.binary(Op.Sub, dividend.exponent, divisor.exponent), 0);
  const [rest] = repeat(emit, [emit.resize(dividend.significand, word), gap], ([digits, places]) => {
    const step = emit.binary(Op.UMin, places, word.bits - fraction - 1);
    const left = emit.binary(Op.Sub, places, step);
    const next = emit.binary(Op.URem, emit.binary(Op.Shl, digits, emit.resize(step, word)), modulus);
    return { next: [next, left], again: emit.icmp(IntCondition.Ne, left, 0) };
  });
  const whole = emit.cast(Op.UIToFP, emit.resize(rest, divisor.significand.type), type);
  const scaled = emit.binary(Op.FMul, whole, floatConstant(type, 2 ** -fraction));
  const result = emit.binary(Op.CopySign, emit.binary(Op.FMul, scaled, powerOfTwo(emit, type, divisor.exponent)), x);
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

/** The masks that are one comparison of the magnitude with infinity: NaN, infinite and finite, and their opposites. */
const COMPARED_CLASSES: Partial<Record<number, FloatCondition>> = {
  3: Uno,
  516: Oeq,
  504: Olt,
  1020: Ord,
  507: Une,
  519: Ueq,
};

/** Each class is a range of the bits, so each run of wanted classes is one comparison. */
const isInClass: Expansion = (emit, { args: [x], imm }) => {
  const condition = COMPARED_CLASSES[imm];
  if (condition) return emit.fcmp(condition, emit.unary(Op.FAbs, x), floatConstant(x.type, Infinity));
  const { fraction, sign, infinity } = formatOf(x.type);
  const starts = [0n, 1n, 1n << BigInt(fraction), infinity, infinity + 1n, infinity + (1n << BigInt(fraction - 1))];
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

const EXPANSIONS: Partial<Record<Op, Expansion>> = {
  [Op.FSub]: (emit, { args: [a, b], flags }) => emit.binary(Op.FAdd, a, emit.unary(Op.FNeg, b), flags),
  [Op.FNeg]: (emit, { type, args: [x] }) =>
    emit.fromBits(emit.binary(Op.Xor, emit.bitsOf(x), formatOf(type).sign), type),
  [Op.FAbs]: (emit, { type, args: [x] }) => emit.fromBits(magnitudeBits(emit, x), type),
  [Op.CopySign]: (emit, { type, args: [x, y] }) => {
    const sign = emit.binary(Op.And, emit.bitsOf(y), formatOf(type).sign);
    return emit.fromBits(emit.binary(Op.Or, magnitudeBits(emit, x), sign), type);
  },
  [Op.FRem]: remainder,
  [Op.IsFPClass]: isInClass,
  [Op.MinNum]: ignoringNaN,
  [Op.MaxNum]: ignoringNaN,
  [Op.Minimum]: keepingNaN,
  [Op.Maximum]: keepingNaN,
  [Op.Canonicalize]: (emit, { type, args: [x] }) => emit.binary(Op.FMul, x, floatConstant(type, 1)),
  [Op.Floor]: directed(Ogt, -1),
  [Op.Ceil]: directed(Olt, 1),
  [Op.FTrunc]: (emit, { args: [x] }) => emit.binary(Op.CopySign, emit.unary(Op.Floor, emit.unary(Op.FAbs, x)), x),
  [Op.Rint]: (emit, { type, args: [x] }) => {
    // From this value up floats have no fraction, so adding it rounds.
    const whole = floatConstant(type, 2 ** formatOf(type).fraction);
    const size = emit.unary(Op.FAbs, x);
    const rounded = emit.binary(Op.FSub, emit.binary(Op.FAdd, size, whole), whole);
    return emit.select(emit.fcmp(Olt, size, whole), emit.binary(Op.CopySign, rounded, x), x);
  },
  [Op.Round]: (emit, { type, args: [x] }) => {
    const whole = emit.unary(Op.FTrunc, x);
    const goesUp = emit.fcmp(Oge, emit.unary(Op.FAbs, emit.binary(Op.FSub, x, whole)), floatConstant(type, 0.5));
    return emit.select(goesUp, emit.binary(Op.FAdd, whole, emit.binary(Op.CopySign, floatConstant(type, 1), x)), whole);
  },
};
