// What PTX has, as legalization needs to know it. patterns/nvptx has a rule for all that is listed here.

import type { Node } from "../../ir/module.js";
import { Flag, Op } from "../../ir/ops.js";
import { ARITHMETIC, type Flushing } from "../../ir/passes/denormal-modes.js";
import { f16, f32, f64, i1, i8, i16, i32, i64, Space, structType, type Type, vectorType } from "../../ir/types.js";
import { AtomicOp } from "../../ir/variants.js";
import { each, type Legality, pairs } from "../../src/legalize/legality.js";

/** Parameters and results are memory in PTX, so they are loaded and stored like any other. */
export const PARAM_SPACE = 101;

const v2f16 = vectorType(f16, 2);
const integers = [i16, i32, i64];
const floats = [f16, f32, f64];
const tuple = (type: Type, length: number) => structType(new Array<Type>(length).fill(type));
/** An i8 lives in a 16-bit register, whose other bits are unknown. It can be moved and converted, and no more. */
const scalars = [i8, ...integers, ...floats, v2f16];
const members = scalars.filter((type) => type !== f16);
const memory = [
  ...scalars,
  ...members.map((type) => tuple(type, 2)),
  ...members.filter((type) => type.bits <= 32).map((type) => tuple(type, 4)),
];

const allIntegers = [i1, i8, ...integers];
const widens = (from: Type, to: Type) => from.bits < to.bits;
const narrows = (from: Type, to: Type) => from.bits > to.bits;

const conversions: Legality["conversions"] = {
  ...each([Op.ZExt, Op.SExt, Op.AnyExt], pairs(allIntegers, allIntegers, widens)),
  [Op.Trunc]: pairs(allIntegers, allIntegers, narrows),
  [Op.FPExt]: pairs(floats, floats, widens),
  [Op.FPTrunc]: pairs(floats, floats, narrows),
  ...each([Op.FPToSI, Op.FPToUI, Op.FPToSISat, Op.FPToUISat], pairs(floats, [i8, ...integers])),
  ...each([Op.SIToFP, Op.UIToFP], pairs([i8, ...integers], floats)),
  [Op.BitCast]: pairs(scalars, scalars, (from, to) => from !== to && from.bits === to.bits),
};

function operations(sm: number): Legality["operations"] {
  const halves = sm >= 80 ? [f16, v2f16] : [];
  return {
    ...each([Op.Add, Op.Sub, Op.Mul, Op.MulHiS, Op.MulHiU, Op.SDiv, Op.UDiv, Op.SRem, Op.URem], integers),
    ...each([Op.SMin, Op.SMax, Op.UMin, Op.UMax, Op.Abs, Op.Shl, Op.LShr, Op.AShr, Op.ICmp], integers),
    ...each([Op.And, Op.Or, Op.Xor], [i1, ...integers]),
    ...each([Op.Ctlz, Op.Cttz, Op.Ctpop, Op.BitReverse], [i32, i64]),
    ...each([Op.BSwap, Op.FShl, Op.FShr], [i32]),
    ...each(
      [Op.AddParts, Op.SubParts],
      [2, 3, 4].map((length) => tuple(i64, length)),
    ),
    ...each([Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.FNeg, Op.FAbs], [...floats, v2f16]),
    ...each([Op.FDiv, Op.Sqrt, Op.CopySign], [f32, f64]),
    ...each([Op.MinNum, Op.MaxNum], [...halves, f32, f64]),
    ...each([Op.Minimum, Op.Maximum], sm >= 80 ? [...halves, f32] : []),
    ...each([Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.FCmp], floats),
    ...each([Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox], [f32]),
    ...each([Op.Aggregate, Op.ExtractElement], [v2f16]),
    ...each([Op.Load, Op.Store], memory),
    [Op.Select]: scalars,
    [Op.Tanh]: sm >= 75 ? [f32] : [],
  };
}

const INTEGER_ATOMICS = [
  AtomicOp.Xchg,
  AtomicOp.Add,
  AtomicOp.Sub,
  AtomicOp.And,
  AtomicOp.Or,
  AtomicOp.Xor,
  AtomicOp.Max,
  AtomicOp.Min,
  AtomicOp.UMax,
  AtomicOp.UMin,
];

export function nvptxLegality(sm: number): Legality {
  const atomics = new Map<Type, readonly AtomicOp[]>([
    [i32, [...INTEGER_ATOMICS, AtomicOp.UIncWrap, AtomicOp.UDecWrap]],
    [i64, INTEGER_ATOMICS],
    [f16, sm >= 70 ? [AtomicOp.FAdd] : []],
    [v2f16, [AtomicOp.FAdd]],
    [f32, [AtomicOp.FAdd]],
    [f64, [AtomicOp.FAdd]],
  ]);
  return {
    registerTypes: [i1, ...scalars],
    pointerRegisters: new Map([
      [Space.Generic, i64],
      [Space.Global, i64],
      [Space.Shared, i32],
      [Space.Constant, i64],
      [Space.Private, i64],
      [PARAM_SPACE, i64],
    ]),
    operations: operations(sm),
    conversions,
    hasAtomic: ({ op, imm, flags }: Node, type: Type, space: number) => {
      if (op === Op.CmpXchg) return type === i32 || type === i64;
      if (type === f32 && space !== Space.Shared && !(flags & Flag.IgnoresDenormals)) return false;
      return atomics.get(type)?.includes(imm) ?? false;
    },
    ordersAtomics: sm >= 70,
    castKeepsNull: (space) => space === Space.Global,
  };
}

/** The instructions that take `.ftz`. None on doubles does, and no conversion of a half. */
export function nvptxFlushing(sm: number): Flushing {
  const extremes = sm >= 80 ? [Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum] : [];
  const onHalves = [Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.FMulAdd, Op.FCmp, ...extremes];
  return {
    isPerKernel: false,
    boundToMode: sm >= 80 ? undefined : ["llvm.nvvm.fmin.nan.f", "llvm.nvvm.fmax.nan.f"],
    follows: (op, type) =>
      type === f16 ? onHalves.includes(op) : type === f32 && (ARITHMETIC[op] === 1 || extremes.includes(op)),
  };
}
