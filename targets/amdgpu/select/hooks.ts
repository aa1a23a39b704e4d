// The TypeScript that patterns/amdgpu/select names.

import { spaceOf } from "../../../ir/core/access.js";
import { floatValue, isSmall } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op, opSet } from "../../../ir/core/ops.js";
import { Kind, Space } from "../../../ir/core/types.js";
import { permuting } from "../../../src/select/bytes.js";
import { type ComplexHook, type Hooks, standardHooks } from "../../../src/select/hooks.js";
import { ABS, NEG } from "../isa/instruction.js";
import type { Subtarget } from "../subtarget.js";
import { addresses } from "./addresses.js";
import { field } from "./fields.js";
import { isScalar, Mark } from "./marks.js";

const isFrom = (node: Node, least: number, most: number) => isSmall(node) && node.imm >= least && node.imm <= most;

/** What these give is never a signalling NaN. */
const QUIETING = opSet(
  ...[Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.Fma, Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum],
  ...[Op.Canonicalize, Op.FPExt, Op.FPTrunc],
  ...[Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.SIToFP, Op.UIToFP],
  ...[Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox],
);

function isQuiet(value: Node): boolean {
  const { op, args } = value.op === Op.FNeg || value.op === Op.FAbs ? value.args[0] : value;
  if (op === Op.ExtractElement) return isQuiet(args[0]);
  if (op === Op.Const) return args === value.args && value.type.kind === Kind.Float && !Number.isNaN(floatValue(value));
  return QUIETING[op] === 1;
}

/** In a kernel that flushes. No type has a denormal as large as the least normal half. */
const isFlushed = (value: Node) =>
  isQuiet(value) && (value.op !== Op.Const || floatValue(value) === 0 || Math.abs(floatValue(value)) >= 2 ** -14);

/** In its bit-mask mode, ds_swizzle reads lane `(own & and | or) ^ xor` of each 32. */
const swizzle = (and: number, or: number, xor: number) => and | ((or & 31) << 5) | ((xor & 31) << 10);

const modified: ComplexHook = (value, negates, _, site) => {
  let node = value;
  let modifiers = negates ? NEG : 0;
  for (; node.op === Op.FNeg || node.op === Op.FAbs; node = node.args[0]) {
    site?.cover(node);
    if (!(modifiers & ABS)) modifiers ^= node.op === Op.FNeg ? NEG : ABS;
  }
  return [modifiers, node];
};

export const hooks: Hooks<Subtarget> = {
  features: {
    isAmong: (families, { isa }) => ((families >> isa.familyIndex) & 1) === 1,
    isWave: (lanes, { isa }) => isa.waveSize === lanes,
    flushes: (_, { flushes }) => flushes,
    flushesOthers: (_, { flushesOthers = false }) => flushesOthers,
  },
  nodeTests: {
    ...standardHooks.nodeTests,
    isScalar,
    isFusible: (node) => node.uses === 1 && !isScalar(node),
    isQuiet,
    isOne: (node) => node.op === Op.Const && floatValue(node) === 1,
    isPastPowerOfTwo: (node) => isFrom(node, 3, 2 ** 30 + 1) && ((node.imm - 1) & (node.imm - 2)) === 0,
    isFlushed,
    isSignedField: ({ args: [left, amount] }) =>
      left.op === Op.Shl && isFrom(amount, 1, 31) && isFrom(left.args[1], 0, amount.imm),
    isClamp: ({ args: [{ args }, high] }) => args.length === 2 && isSmall(high) && isFrom(args[1], -Infinity, high.imm),
    isFloatClamp: ({ args: [{ args }, high] }) =>
      args[1]?.op === Op.Const &&
      high.op === Op.Const &&
      floatValue(args[1]) < floatValue(high) &&
      floatValue(high) !== 0,
    isInnerAmount: (node) => isFrom(node, 1, 31),
    isFarAmount: (node) => isFrom(node, 32, 63),
    isLoad: ({ op }) => op === Op.Load,
    inGlobal: ({ access }) => spaceOf(access) === Space.Global || spaceOf(access) === Space.Constant,
    isPaired: ({ imm }) => imm > 0,
    isUnwritten: ({ flags }) => (flags & Mark.Unwritten) !== 0,
  },
  transforms: {
    ...standardHooks.transforms,
    fieldStart: ({ args: [left, amount] }) => amount.imm - left.args[1].imm,
    fieldLength: ({ args }) => 32 - args[1].imm,
    scalarField: ({ args: [left, amount] }) => (amount.imm - left.args[1].imm) | ((32 - amount.imm) << 16),
    otherWay: ({ imm }) => 32 - imm,
    topBit: ({ imm }) => 31 - Math.clz32(imm),
    byteField: ({ imm }) => imm | (8 << 16),
    less32: ({ imm }) => imm - 32,
    detail: ({ imm }) => imm,
    plus: ({ imm }, addend) => imm + addend,
    // Two bits for each lane of four; 0xe4 has each read itself.
    quadXor: ({ imm }) => 0xe4 ^ (imm * 0x55),
    swizzleXor: ({ imm }) => swizzle(31, 0, imm),
    swizzleLane: ({ imm }) => swizzle(0, imm, 0),
  },
  complexPatterns: {
    ...addresses,
    modified,
    permuted: permuting({ selectorBits: 8, zero: 12, takesNarrow: true, isSource: isScalar }),
    field,
    shortField: field,
  },
};
