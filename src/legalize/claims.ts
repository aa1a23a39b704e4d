// The plainest nodes that an operation at some types stands for. Rules that take these take any.

import { makeAccess, Ordering, Scope } from "../../ir/access.js";
import { constant } from "../../ir/constants.js";
import { type Node, probe } from "../../ir/module.js";
import { hasTrait, Op, opSet, Trait } from "../../ir/ops.js";
import { i1, i32, i64, Kind, Space, type Type, voidType } from "../../ir/types.js";
import { FloatCondition, VARIANT_NAMES } from "../../ir/variants.js";
import type { Claim, Machine } from "./legality.js";

const UNARY = opSet(
  ...[Op.Abs, Op.Ctlz, Op.Cttz, Op.Ctpop, Op.BitReverse, Op.BSwap, Op.FNeg, Op.FAbs, Op.Sqrt, Op.Floor, Op.Ceil],
  ...[Op.FTrunc, Op.Rint, Op.Round, Op.Canonicalize, Op.IsFPClass, Op.Exp, Op.Exp2, Op.Log, Op.Log2, Op.Sin, Op.Cos],
  ...[Op.Tanh, Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox],
);
const TERNARY = opSet(Op.FShl, Op.FShr, Op.Fma);
const TESTS = opSet(Op.ICmp, Op.FCmp, Op.IsFPClass);

/** `fcmp true` and `fcmp false` are constants, and need no rule. */
export function ignoresOperands(op: Op, condition: number): boolean {
  return op === Op.FCmp && (condition === FloatCondition.False || condition === FloatCondition.True);
}

const isConversion = (op: Op): boolean => hasTrait(op, Trait.Conversion);

/** The claim that makes a computation legal; undefined where more than its types decide that. */
export function claimFor(op: Op, type: Type, operands: readonly Type[]): Claim | undefined {
  if (isConversion(op)) return { op, type, from: operands[0] };
  if (TESTS[op] || op === Op.Store) return { op, type: operands[0] };
  return (op >= Op.Add && op < Op.Trunc) || op === Op.Select || op === Op.Load ? { op, type } : undefined;
}

export function probesOf({ op, type, from }: Claim, legality: Machine): Node[] {
  if (from) return [probe(op, type, [from])];
  if (op === Op.Load || op === Op.Store) return accessProbes(op, type, legality);
  if (op === Op.Select) return [probe(op, type, [i1, type, type])];
  if (type.kind !== Kind.Vector && (op === Op.Aggregate || op === Op.ExtractElement)) return [probe(Op.Undef, type)];
  if (op === Op.Aggregate) return [probe(op, type, new Array(type.length).fill(type.element))];
  if (op === Op.ExtractElement) {
    return Array.from({ length: type.length }, (_, lane) => probe(op, type.element, [type, constant(i32, lane)]));
  }
  const operands =
    type.kind === Kind.Struct
      ? [...type.fields, ...type.fields]
      : new Array(UNARY[op] ? 1 : TERNARY[op] ? 3 : 2).fill(type);
  const details = (VARIANT_NAMES[op] ?? [""]).map((_, imm) => imm).filter((imm) => !ignoresOperands(op, imm));
  return details.map((imm) => probe(op, TESTS[op] ? i1 : type, operands, imm));
}

function accessProbes(op: Op, type: Type, { pointerRegisters, widestAccess }: Machine): Node[] {
  const bytes = (type.fields.length > 0 ? type.fields.length * type.fields[0].bits : type.bits) / 8;
  const value = type.fields.length > 0 ? Object.assign(probe(Op.Aggregate, type, [...type.fields]), { uses: 1 }) : type;
  return [...pointerRegisters]
    .filter(([space]) => bytes <= (widestAccess?.(space) ?? Infinity) && (op === Op.Load || space !== Space.Constant))
    .map(([space, pointer]) => {
      const node = op === Op.Load ? probe(op, type, [pointer]) : probe(op, voidType, [value, pointer]);
      node.access = makeAccess(bytes, Ordering.None, Scope.System, space);
      return node;
    });
}

/** What atomics that no rule has are made of. Legalization leaves none in constant or private memory, or in a target's own. */
export function exchangeProbes({ pointerRegisters }: Machine): Node[] {
  return [...pointerRegisters]
    .filter(([space]) => space <= Space.Shared)
    .flatMap(([space, pointer]) =>
      [i32, i64].map((type) => ({
        ...probe(Op.CmpXchg, type, [pointer, type, type]),
        access: makeAccess(type.bits / 8, Ordering.Monotonic, Scope.System, space),
      })),
    );
}
