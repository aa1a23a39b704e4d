// What a family has, as legalization needs to know it. patterns/amdgpu/select has a rule for all that is listed here,
// but for what is REFINED, which expand/refine.ts turns into other operations.

import { Op } from "../../ir/ops.js";
import { f16, f32, f64, i1, i8, i16, i32, i64, Space, type Type, vectorType } from "../../ir/types.js";
import { each, type Legality, pairs } from "../../src/legalize/legality.js";
import { hasAtomic } from "./atomics.js";
import type { Isa } from "./isa/isa.js";

export const REFINED = [Op.UDiv, Op.SDiv, Op.URem, Op.SRem, Op.Sqrt];

/** What those expansions emit that legalization could otherwise do without. They run after it, so these need rules. */
export const REFINED_TO = [
  ...[Op.Abs, Op.UMin, Op.MulHiU, Op.FNeg, Op.FAbs, Op.Canonicalize, Op.IsFPClass, Op.RsqrtApprox, Op.SqrtApprox],
  ...[Op.FPToUI, Op.FSub],
];

const floats = [f16, f32, f64];
const integers = [i8, i16, i32, i64];
const widens = (from: Type, to: Type) => from.bits < to.bits;

export function amdgpuLegality(isa: Isa): Legality {
  const { hasPackedMath, hasCarrylessAdd, hasUnalignedAccess, hasArchitectedScratch } = isa.family;
  const [shorts, halves] = [i16, f16].map((half) => (hasPackedMath ? [vectorType(half, 2)] : []));
  const values = [...integers, ...floats, ...shorts, ...halves];
  return {
    registerTypes: [i1, ...values],
    pointerRegisters: new Map([
      [Space.Generic, i64],
      [Space.Global, i64],
      [Space.Shared, i32],
      [Space.Constant, i64],
      [Space.Private, i32],
    ]),
    operations: {
      ...each([Op.Add, Op.Sub, Op.Mul, Op.Shl, Op.LShr, Op.AShr], [i16, i32, i64, ...shorts]),
      ...each([Op.And, Op.Xor], [i1, i16, i32, ...shorts]),
      ...each([Op.SMin, Op.SMax, Op.UMin, Op.UMax], [i16, i32, ...shorts]),
      ...each([Op.MulHiS, Op.MulHiU, Op.SDiv, Op.UDiv, Op.SRem, Op.URem, Op.Abs], [i32]),
      ...each([Op.Ctlz, Op.Cttz, Op.Ctpop, Op.BitReverse, Op.BSwap, Op.FShl, Op.FShr], [i32]),
      ...each([Op.SAddSat, Op.UAddSat, Op.SSubSat, Op.USubSat], hasCarrylessAdd ? [i32] : []),
      ...each([Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.FNeg, Op.FAbs, Op.CopySign], [...floats, ...halves]),
      ...each([Op.MinNum, Op.MaxNum, Op.Canonicalize], [...floats, ...halves]),
      ...each([Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.FCmp, Op.IsFPClass], floats),
      ...each([Op.FDiv, Op.Sqrt, Op.RsqrtApprox], [f32, f64]),
      ...each([Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox], [f32]),
      ...each([Op.Aggregate, Op.ExtractElement], [...shorts, ...halves]),
      ...each([Op.Load, Op.Store, Op.Select], values),
      [Op.Or]: [i1, i16, i32, i64, ...shorts],
      [Op.ICmp]: [i16, i32, i64],
    },
    conversions: {
      ...each([Op.ZExt, Op.SExt, Op.AnyExt], pairs(integers, integers, widens)),
      [Op.Trunc]: pairs(integers, integers, (from, to) => widens(to, from)),
      [Op.FPExt]: [...pairs([f16], [f32]), ...pairs([f32], [f64])],
      [Op.FPTrunc]: [...pairs([f32], [f16]), ...pairs([f64], [f32])],
      ...each([Op.FPToSI, Op.FPToUI, Op.FPToSISat, Op.FPToUISat], pairs([f32, f64], [i32])),
      ...each([Op.SIToFP, Op.UIToFP], pairs([i32], [f32, f64])),
      [Op.BitCast]: pairs(values, values, (from, to) => from !== to && from.bits === to.bits),
    },
    hasAtomic: (node, type, space) => hasAtomic(isa, node, type, space),
    ordersAtomics: true,
    castKeepsNull: (space) => space === Space.Global || space === Space.Constant,
    // A scratch buffer interleaves the lanes' words, and gfx803's flat instructions don't allow for that.
    widestAccess: (space) =>
      (space === Space.Private && !hasArchitectedScratch) || (space === Space.Generic && !hasUnalignedAccess)
        ? 4
        : Infinity,
  };
}
