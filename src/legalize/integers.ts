// Integer ops that no rule covers. Each is promoted if a wider register has it, split if it is past 32 bits, and
// otherwise written with simpler ops at its own width.

import { constant, unsignedValue } from "../../ir/constants.js";
import type { Node } from "../../ir/module.js";
import { Op, opSet } from "../../ir/ops.js";
import { i1, i32 } from "../../ir/types.js";
import { IntCondition } from "../../ir/variants.js";
import { divideSigned, divideUnsigned } from "./division.js";
import { composite, type Expansion, type Lowering } from "./lowering.js";
import { LOGIC, PROMOTIONS } from "./promote.js";
import { SPLITS } from "./split.js";
import { isOdd, lowBits } from "./widths.js";

const { Ne, Slt, Sgt, Ult, Ugt } = IntCondition;

/** A register is cut into halves and joined again with these. */
const JOINS_HALVES = opSet(Op.Or, Op.Shl, Op.LShr);

export function lowerInteger(emit: Lowering, node: Node): Node | undefined {
  const { op, args } = node;
  const { target } = emit;
  const { type } = args[args.length - 1];
  const logic = type === i1 ? LOGIC[op] : undefined;
  if (logic) return logic(emit, node);
  const promote = PROMOTIONS[op];
  if (promote) {
    const wide = target.narrowestWith(op, type.bits) ?? target.container(type.bits);
    if (wide.bits > type.bits) return emit.resize(promote(emit, node, wide), node.type);
  }
  const splits = target.isRegister(type) ? type.bits > 32 && !JOINS_HALVES[op] : !isOdd(emit, type);
  const expand = (splits ? SPLITS[op] : undefined) ?? EXPANSIONS[op];
  return expand ? expand(emit, node) : emit.lacks(node);
}

const signOf = (emit: Lowering, value: Node) => emit.binary(Op.AShr, value, value.type.bits - 1);

const extreme =
  (condition: IntCondition): Expansion =>
  (emit, { args: [a, b] }) =>
    emit.select(emit.icmp(condition, a, b), a, b);

const threeWay =
  (less: IntCondition, greater: IntCondition): Expansion =>
  (emit, { type, args: [a, b] }) =>
    emit.select(emit.icmp(less, a, b), constant(type, -1), emit.resize(emit.icmp(greater, a, b), type));

const multiplyHigh: Expansion = (emit, { op, type, args: [a, b] }) => {
  const { bits } = type;
  if (isOdd(emit, type) || emit.target.narrowestWith(Op.Mul, 2 * bits)) {
    const [x, y] = [a, b].map((arg) =>
      emit.cast(op === Op.MulHiS ? Op.SExt : Op.ZExt, arg, emit.target.container(2 * bits)),
    );
    return emit.resize(emit.binary(Op.LShr, emit.binary(Op.Mul, x, y), bits), type);
  }
  if (op === Op.MulHiS) {
    const excess = emit.binary(
      Op.Add,
      emit.binary(Op.And, signOf(emit, a), b),
      emit.binary(Op.And, signOf(emit, b), a),
    );
    return emit.binary(Op.Sub, emit.binary(Op.MulHiU, a, b), excess);
  }
  const low = (value: Node) => emit.binary(Op.And, value, 2 ** (bits / 2) - 1);
  const high = (value: Node) => emit.binary(Op.LShr, value, bits / 2);
  const multiplyAdd = (x: Node, y: Node, z: Node) => emit.binary(Op.Add, emit.binary(Op.Mul, x, y), z);
  const [a0, a1, b0, b1] = [low(a), high(a), low(b), high(b)];
  const first = multiplyAdd(a1, b0, high(emit.binary(Op.Mul, a0, b0)));
  return emit.binary(Op.Add, multiplyAdd(a1, b1, high(first)), high(multiplyAdd(a0, b1, low(first))));
};

const funnelShift: Expansion = (emit, { op, type, args: [high, low, by] }) => {
  const { bits } = type;
  const join = (a: Node, b: Node) => emit.binary(Op.Or, a, b);
  if (by.op === Op.Const) {
    const amount = Number(unsignedValue(by) % BigInt(bits));
    if (amount === 0) return op === Op.FShl ? high : low;
    const left = op === Op.FShl ? amount : bits - amount;
    return join(emit.binary(Op.Shl, high, left), emit.binary(Op.LShr, low, bits - left));
  }
  const isPowerOfTwo = (bits & (bits - 1)) === 0;
  const number = emit.resize(isPowerOfTwo ? by : emit.binary(Op.URem, by, bits), i32);
  const amount = isPowerOfTwo ? lowBits(emit, number, Math.log2(bits)) : number;
  const shift = (how: Op, value: Node, count: Node) => emit.binary(how, value, emit.resize(count, type));
  const [toward, back] = op === Op.FShl ? [Op.Shl, Op.LShr] : [Op.LShr, Op.Shl];
  const [kept, other] = op === Op.FShl ? [high, low] : [low, high];
  const moved = shift(toward, kept, amount);
  if (isPowerOfTwo && high === low)
    return join(moved, shift(back, other, lowBits(emit, emit.negate(number), Math.log2(bits))));
  // The other value moves in two steps, since an amount of 0 would shift it by the whole width.
  return join(moved, shift(back, emit.binary(back, other, 1), emit.binary(Op.Sub, constant(i32, bits - 1), amount)));
};

/** Gives the wrapped result, and whether it differs from the true one. */
type Checked = (emit: Lowering, a: Node, b: Node) => [Node, Node];

const signedAdd: Checked = (emit, a, b) => {
  const sum = emit.binary(Op.Add, a, b);
  return [sum, emit.binary(Op.Xor, emit.icmp(Slt, sum, a), emit.icmp(Slt, b, 0))];
};

const signedSub: Checked = (emit, a, b) => {
  const difference = emit.binary(Op.Sub, a, b);
  return [difference, emit.binary(Op.Xor, emit.icmp(Sgt, difference, a), emit.icmp(Slt, b, 0))];
};

const unsignedAdd: Checked = (emit, a, b) => {
  const sum = emit.binary(Op.Add, a, b);
  return [sum, emit.icmp(Ult, sum, a)];
};

const unsignedSub: Checked = (emit, a, b) => [emit.binary(Op.Sub, a, b), emit.icmp(Ult, a, b)];

const signedMul: Checked = (emit, a, b) => {
  const product = emit.binary(Op.Mul, a, b);
  return [product, emit.icmp(Ne, emit.binary(Op.MulHiS, a, b), signOf(emit, product))];
};

const unsignedMul: Checked = (emit, a, b) => [
  emit.binary(Op.Mul, a, b),
  emit.icmp(Ne, emit.binary(Op.MulHiU, a, b), 0),
];

const leftShift =
  (back: Op): Checked =>
  (emit, a, b) => {
    const shifted = emit.binary(Op.Shl, a, b);
    return [shifted, emit.icmp(Ne, emit.binary(back, shifted, b), a)];
  };

const withOverflow =
  (checked: Checked): Expansion =>
  (emit, { type, args: [a, b] }) =>
    composite(type, checked(emit, a, b));

/** Without a limit it is signed, and passes the end on the side of its first operand. */
const saturating =
  (checked: Checked, limit?: number): Expansion =>
  (emit, { type, args: [a, b] }) => {
    const [result, overflows] = checked(emit, a, b);
    const greatest = (1n << BigInt(type.bits - 1)) - 1n;
    const end = limit === undefined ? emit.binary(Op.Xor, signOf(emit, a), greatest) : constant(type, limit);
    return emit.select(overflows, end, result);
  };

/** The low `size` bits of each group of twice that many. */
function lowHalves(bits: number, size: number): bigint {
  return ((1n << BigInt(bits)) - 1n) / ((1n << BigInt(size)) + 1n);
}

/** Calls `join` on the two halves of every group of bits, for groups of twice `size` and up. */
function pairwise(
  emit: Lowering,
  value: Node,
  size: number,
  join: (low: Node, high: Node, size: number) => Node,
): Node {
  if (size >= value.type.bits) return value;
  const mask = lowHalves(value.type.bits, size);
  const high = emit.binary(Op.And, emit.binary(Op.LShr, value, size), mask);
  return pairwise(emit, join(emit.binary(Op.And, value, mask), high, size), size * 2, join);
}

const reversing =
  (unit: number): Expansion =>
  (emit, { args }) =>
    pairwise(emit, args[0], unit, (low, high, size) => emit.binary(Op.Or, emit.binary(Op.Shl, low, size), high));

/** In a register with a bit to spare the true result fits, and needs only clamping. */
const clamping =
  (op: Op, otherwise: Expansion): Expansion =>
  (emit, node) => {
    const { type, args } = node;
    const wide = emit.target.narrowestWith(Op.SMin, type.bits + 1);
    if (!wide || wide.bits > 32) return otherwise(emit, node);
    const [a, b] = args.map((arg) => emit.cast(Op.SExt, arg, wide));
    const end = 2 ** (type.bits - 1);
    return emit.resize(emit.binary(Op.SMax, emit.binary(Op.SMin, emit.binary(op, a, b), end - 1), -end), type);
  };

const EXPANSIONS: Partial<Record<Op, Expansion>> = {
  [Op.UDiv]: divideUnsigned,
  [Op.URem]: divideUnsigned,
  [Op.SDiv]: divideSigned,
  [Op.SRem]: divideSigned,
  [Op.SMin]: extreme(Slt),
  [Op.SMax]: extreme(Sgt),
  [Op.UMin]: extreme(Ult),
  [Op.UMax]: extreme(Ugt),
  [Op.SCmp]: threeWay(Slt, Sgt),
  [Op.UCmp]: threeWay(Ult, Ugt),
  [Op.MulHiS]: multiplyHigh,
  [Op.MulHiU]: multiplyHigh,
  [Op.FShl]: funnelShift,
  [Op.FShr]: funnelShift,
  [Op.SAddO]: withOverflow(signedAdd),
  [Op.UAddO]: withOverflow(unsignedAdd),
  [Op.SSubO]: withOverflow(signedSub),
  [Op.USubO]: withOverflow(unsignedSub),
  [Op.SMulO]: withOverflow(signedMul),
  [Op.UMulO]: withOverflow(unsignedMul),
  [Op.SAddSat]: clamping(Op.Add, saturating(signedAdd)),
  [Op.SSubSat]: clamping(Op.Sub, saturating(signedSub)),
  [Op.SShlSat]: saturating(leftShift(Op.AShr)),
  [Op.UShlSat]: saturating(leftShift(Op.LShr), -1),
  [Op.UAddSat]: (emit, { args: [a, b] }) => emit.binary(Op.Add, emit.binary(Op.UMin, a, emit.not(b)), b),
  [Op.USubSat]: (emit, { args: [a, b] }) => emit.binary(Op.Sub, emit.binary(Op.UMax, a, b), b),
  [Op.Abs]: (emit, { args: [a] }) => emit.select(emit.icmp(Slt, a, 0), emit.negate(a), a),
  [Op.BSwap]: reversing(8),
  [Op.BitReverse]: reversing(1),
  [Op.Ctpop]: (emit, { args }) => pairwise(emit, args[0], 1, (low, high) => emit.binary(Op.Add, low, high)),
  [Op.Cttz]: (emit, { args: [a] }) =>
    emit.unary(Op.Ctpop, emit.binary(Op.And, emit.not(a), emit.binary(Op.Add, a, -1))),
  [Op.Ctlz]: (emit, { type, args }) => {
    let [smeared] = args;
    for (let by = 1; by < type.bits; by *= 2) smeared = emit.binary(Op.Or, smeared, emit.binary(Op.LShr, smeared, by));
    return emit.unary(Op.Ctpop, emit.not(smeared));
  },
};
