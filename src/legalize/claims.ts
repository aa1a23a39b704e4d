// The plainest nodes that an operation at some types stands for. Rules that take these take any.

import { makeAccess, Ordering, Scope } from "../../ir/core/access.js";
import { constant } from "../../ir/core/constants.js";
import { type Node, probe } from "../../ir/core/module.js";
import { ANY_ARITY, ARITIES, hasTrait, Op, Trait, TYPINGS, Typing } from "../../ir/core/ops.js";
import { i1, i32, i64, Kind, Space, type Type, voidType } from "../../ir/core/types.js";
import { FloatCondition, VARIANT_NAMES } from "../../ir/core/variants.js";
import { repeated, tabulate } from "../../ir/support/lists.js";
import type { Claim, Machine } from "./legality.js";

/** `fcmp true` and `fcmp false` are constants, and need no rule. */
export function ignoresOperands(op: Op, condition: number): boolean {
  return op === Op.FCmp && (condition === FloatCondition.False || condition === FloatCondition.True);
}

/** The claim that makes a computation legal; undefined where more than its types decide that. */
export function claimFor(op: Op, type: Type, operands: readonly Type[]): Claim | undefined {
  if (hasTrait(op, Trait.Conversion)) return { op, type, from: operands[0] };
  if (TYPINGS[op] === Typing.Test || op === Op.Store) return { op, type: operands[0] };
  return hasTrait(op, Trait.Numeric) || op === Op.Select || op === Op.Load ? { op, type } : undefined;
}

export const claimOfNode = ({ op, type, args }: Node): Claim | undefined =>
  claimFor(
    op,
    type,
    args.map((arg) => arg.type),
  );

export function probesOf({ op, type, from }: Claim, legality: Machine): Node[] {
  if (from) return [probe(op, type, [from])];
  if (op === Op.Load || op === Op.Store) return accessProbes(op, type, legality);
  if (op === Op.Select) return [probe(op, type, [i1, type, type])];
  if (type.kind !== Kind.Vector && (op === Op.Aggregate || op === Op.ExtractElement)) return [probe(Op.Undef, type)];
  if (op === Op.Aggregate) return [probe(op, type, repeated(type.element, type.length))];
  if (op === Op.ExtractElement) {
    return tabulate(type.length, (lane) => probe(op, type.element, [type, constant(i32, lane)]));
  }
  const arity = ARITIES[op] === ANY_ARITY ? 2 : ARITIES[op];
  const operands = type.kind === Kind.Struct ? [...type.fields, ...type.fields] : repeated(type, arity);
  const details = (VARIANT_NAMES[op] ?? [""]).map((_, imm) => imm).filter((imm) => !ignoresOperands(op, imm));
  return details.map((imm) => probe(op, TYPINGS[op] === Typing.Test ? i1 : type, operands, imm));
}

/** A pointer that is wider than an address is a descriptor, through which only intrinsics reach memory. */
function accessProbes(op: Op, type: Type, { pointerRegisters, widestAccess }: Machine): Node[] {
  const bytes = (type.fields.length > 0 ? type.fields.length * type.fields[0].bits : type.bits) / 8;
  const value = type.fields.length > 0 ? Object.assign(probe(Op.Aggregate, type, [...type.fields]), { uses: 1 }) : type;
  return [...pointerRegisters]
    .filter(([, pointer]) => pointer.bits <= 64)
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
