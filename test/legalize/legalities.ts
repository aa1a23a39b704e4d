// NVPTX's Legality, and poorer ones that leave nearly everything to the shared expansions.

import { Op } from "../../ir/core/ops.js";
import { bf16, f16, f32, f64, i1, i8, i16, i32, i64, Space, structType, vectorType } from "../../ir/core/types.js";
import type { Legality } from "../../src/legalize/legality.js";
import { nvptx } from "../../targets/nvptx/index.js";

const each = (ops, value) => Object.fromEntries(ops.map((op) => [op, value]));
const both = (a, b) => [
  [a, b],
  [b, a],
];
const integers = [i8, i16, i32, i64];
const widenings = integers.flatMap((from) => integers.filter((to) => to.bits > from.bits).map((to) => [from, to]));

/** The least that docs/legalization.md asks of a target. */
const poor = {
  registerTypes: [i1, ...integers, f16, bf16, f32, f64],
  pointerRegisters: new Map([
    [Space.Generic, i64],
    [Space.Global, i64],
    [Space.Shared, i32],
    [Space.Constant, i64],
    [Space.Private, i64],
  ]),
  operations: {
    ...each([Op.Add, Op.Sub, Op.Mul, Op.AShr, Op.ICmp, Op.Select], [i32]),
    ...each([Op.And, Op.Xor], [i1, i32]),
    ...each([Op.Shl, Op.LShr], [i32, i64]),
    [Op.Or]: [i1, i32, i64],
    ...each([Op.FAdd, Op.FMul, Op.FDiv, Op.Fma, Op.Sqrt, Op.FCmp], [f32, f64]),
    ...each([Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox], [f32]),
    ...each([Op.Load, Op.Store], integers),
  },
  conversions: {
    [Op.ZExt]: widenings,
    [Op.Trunc]: widenings.map(([from, to]) => [to, from]),
    [Op.FPExt]: [
      [f16, f32],
      [f32, f64],
    ],
    [Op.FPTrunc]: [
      [f32, f16],
      [f64, f32],
    ],
    ...each(
      [Op.SIToFP, Op.UIToFP],
      [
        [i32, f32],
        [i32, f64],
      ],
    ),
    [Op.BitCast]: [...both(i16, f16), ...both(i16, bf16), ...both(i32, f32), ...both(i64, f64)],
  },
  hasAtomic: ({ op }) => op === Op.CmpXchg,
  ordersAtomics: false,
  castKeepsNull: () => false,
};

const v2i16 = vectorType(i16, 2);
const tuples = (...lengths) => lengths.map((length) => structType(new Array(length).fill(i32)));

/** A 32-bit machine with carries, a divider, and a packed register that it can't take apart. */
const narrow = {
  ...poor,
  registerTypes: [...poor.registerTypes, v2i16],
  operations: {
    ...poor.operations,
    ...each([Op.MulHiU, Op.UDiv, Op.URem, Op.Ctlz, Op.Ctpop, Op.FShr], [i32]),
    ...each([Op.AddParts, Op.SubParts], tuples(2, 4)),
    ...each([Op.Load, Op.Store], [...integers, f32, ...tuples(2, 3, 4)]),
    [Op.Add]: [i32, v2i16],
  },
  conversions: { ...poor.conversions, [Op.BitCast]: [...poor.conversions[Op.BitCast], ...both(i32, v2i16)] },
};

const listed = (lists): Legality => ({
  ...lists,
  covers: ({ op, type, from }) =>
    (from ? lists.conversions[op]?.some(([a, b]) => a === from && b === type) : lists.operations[op]?.includes(type)) ??
    false,
});
const legalityOf = (cpu: string) =>
  nvptx()
    .kit.configurations()
    .find(({ name }) => name === cpu).legality;

export const LEGALITIES = {
  sm_90: legalityOf("sm_90"),
  sm_60: legalityOf("sm_60"),
  poor: listed(poor),
  narrow: listed(narrow),
};
