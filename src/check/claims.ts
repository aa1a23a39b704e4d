// What a Legality says that rules cover, as a list; and for each entry, the plainest nodes that it stands for.

import { makeAccess, Ordering, Scope } from "../../ir/access.js";
import { constant } from "../../ir/constants.js";
import { type Node, probe } from "../../ir/module.js";
import { ATOMIC_PROMISES, Op, opSet } from "../../ir/ops.js";
import { i1, i32, Kind, Space, type Type, voidType } from "../../ir/types.js";
import { VARIANT_NAMES } from "../../ir/variants.js";
import { ignoresOperands } from "../legalize/coverage.js";
import type { Legality } from "../legalize/legality.js";

export interface Claim {
  readonly op: Op;
  /** As `operations` lists it, or what a conversion gives. */
  readonly type: Type;
  /** What a conversion takes. */
  readonly from?: Type;
}

const UNARY = opSet(
  ...[Op.Abs, Op.Ctlz, Op.Cttz, Op.Ctpop, Op.BitReverse, Op.BSwap, Op.FNeg, Op.FAbs, Op.Sqrt, Op.Floor, Op.Ceil],
  ...[Op.FTrunc, Op.Rint, Op.Round, Op.Canonicalize, Op.IsFPClass, Op.Exp, Op.Exp2, Op.Log, Op.Log2, Op.Sin, Op.Cos],
  ...[Op.Tanh, Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox],
);
const TERNARY = opSet(Op.FShl, Op.FShr, Op.Fma);
const TESTS = opSet(Op.ICmp, Op.FCmp, Op.IsFPClass);

const isConversion = (op: Op): boolean => op >= Op.Trunc && op <= Op.BitCast;
export const keyOf = ({ op, type, from }: Claim): string => `${op} ${type} ${from}`;

export function claimsOf({ operations, conversions }: Legality): Claim[] {
  return [
    ...Object.entries(operations).flatMap(([op, types]) => types.map((type) => ({ op: Number(op), type }))),
    ...Object.entries(conversions).flatMap(([op, pairs]) =>
      pairs.map(([from, type]) => ({ op: Number(op), type, from })),
    ),
  ];
}

export function withClaims(legality: Legality, claims: readonly Claim[]): Legality {
  const operations: Partial<Record<Op, Type[]>> = {};
  const conversions: Partial<Record<Op, [Type, Type][]>> = {};
  for (const { op, type, from } of claims) {
    if (from) conversions[op] = [...(conversions[op] ?? []), [from, type]];
    else operations[op] = [...(operations[op] ?? []), type];
  }
  return { ...legality, operations, conversions };
}

/** The claim that makes a computation legal; undefined where more than its types decide that. */
export function claimFor(op: Op, type: Type, operands: readonly Type[]): Claim | undefined {
  if (isConversion(op)) return { op, type, from: operands[0] };
  if (TESTS[op] || op === Op.Store) return { op, type: operands[0] };
  return (op >= Op.Add && op < Op.Trunc) || op === Op.Select || op === Op.Load ? { op, type } : undefined;
}

export function probesOf({ op, type, from }: Claim, legality: Legality): Node[] {
  if (from) return [probe(op, type, [from])];
  if (op === Op.Load || op === Op.Store) return accessProbes(op, type, legality);
  if (op === Op.Select) return [probe(op, type, [i1, type, type])];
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

function accessProbes(op: Op, type: Type, { pointerRegisters, widestAccess }: Legality): Node[] {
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

/** The atomics that it says are one instruction. Legalization leaves none in constant or private memory, or in a target's own. */
export function atomicProbes({ registerTypes, pointerRegisters, hasAtomic }: Legality): Node[] {
  const spaces = [...pointerRegisters].filter(([space]) => space <= Space.Shared);
  return spaces.flatMap(([space, pointer]) =>
    registerTypes.flatMap((type) => {
      const updates = (VARIANT_NAMES[Op.AtomicRMW] ?? []).map((_, imm) =>
        probe(Op.AtomicRMW, type, [pointer, type], imm),
      );
      const nodes = [...updates, probe(Op.CmpXchg, type, [pointer, type, type])];
      for (const node of nodes) {
        node.access = makeAccess(Math.ceil(type.bits / 8), Ordering.Monotonic, Scope.System, space);
        node.flags = ATOMIC_PROMISES;
      }
      return nodes.filter((node) => hasAtomic(node, type, space));
    }),
  );
}
