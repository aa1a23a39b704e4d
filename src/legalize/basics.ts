// The operations that legalization builds all others from (docs/legalization.md), and so can't do without.

import { Op } from "../../ir/core/ops.js";
import { bf16, f16, f32, f64, i1, i8, i16, i32, i64, type Type } from "../../ir/core/types.js";
import type { Claim } from "./legality.js";

function pairs(from: readonly Type[], to: readonly Type[], keep = (_from: Type, _to: Type) => true): [Type, Type][] {
  return from.flatMap((a) => to.filter((b) => keep(a, b)).map((b): [Type, Type] => [a, b]));
}

const INTEGERS = [i8, i16, i32, i64];
const WIDENINGS = pairs(INTEGERS, INTEGERS, (from, to) => from.bits < to.bits);
const FLOAT_WIDENINGS = [...pairs([f16], [f32]), ...pairs([f32], [f64])];
const SAME_SIZE = pairs([i16, i32, i64], [f16, bf16, f32, f64], (a, b) => a.bits === b.bits);

const at = (types: readonly Type[], ...ops: Op[]) => ops.flatMap((op) => types.map((type): Claim => ({ op, type })));
const forth = (op: Op, list: [Type, Type][]) => list.map(([from, type]): Claim => ({ op, type, from }));
const back = (op: Op, list: [Type, Type][]) => list.map(([type, from]): Claim => ({ op, type, from }));

const ARITHMETIC = [Op.Add, Op.Sub, Op.Mul, Op.Shl, Op.LShr, Op.AShr, Op.ICmp, Op.Select];

const BASICS: readonly Claim[] = [
  ...at([i32], ...ARITHMETIC),
  ...at([i1, i32], Op.And, Op.Or, Op.Xor),
  ...at(INTEGERS, Op.Load, Op.Store),
  ...at([i64], Op.Or, Op.Shl, Op.LShr),
  ...at([f32, f64], Op.FAdd, Op.FMul, Op.FDiv, Op.Fma, Op.Sqrt, Op.FCmp),
  ...forth(Op.ZExt, WIDENINGS),
  ...back(Op.Trunc, WIDENINGS),
  ...forth(Op.FPExt, FLOAT_WIDENINGS),
  ...back(Op.FPTrunc, FLOAT_WIDENINGS),
  ...[Op.SIToFP, Op.UIToFP].flatMap((op) => forth(op, pairs([i32], [f32, f64]))),
  ...forth(Op.BitCast, SAME_SIZE),
  ...back(Op.BitCast, SAME_SIZE),
];

export function basicsFor(registerTypes: readonly Type[]): Claim[] {
  // A machine of 16 bits computes at that width.
  const narrow = registerTypes.includes(i32) ? [] : at([i16], ...ARITHMETIC, Op.And, Op.Or, Op.Xor);
  return [...narrow, ...BASICS].filter(
    ({ type, from = type }) => registerTypes.includes(type) && registerTypes.includes(from),
  );
}

export function isBasic({ op, type, from }: Claim, basics: readonly Claim[]): boolean {
  return basics.some((basic) => basic.op === op && basic.type === type && basic.from === from);
}
