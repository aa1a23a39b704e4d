// The call that spells each op that is no instruction of LLVM's.

import { alignmentOf } from "../core/access.js";
import { constant, FALSE, TRUE } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import { bundledIntrinsic, type Intrinsic, spellings } from "../core/intrinsics.js";
import type { Node, ParamAttributes } from "../core/module.js";
import { OP_NAMES, Op } from "../core/ops.js";
import { suffixOf, typeName, WILDCARDS } from "../core/type-names.js";
import { i32, Kind, type Type } from "../core/types.js";
import { VARIANT_NAMES } from "../core/variants.js";
import { Suffix, TWINS, type Twin } from "./twins.js";

export interface IntrinsicCall {
  readonly name: string;
  readonly args: readonly Node[];
  readonly params?: readonly ParamAttributes[];
}

const twinsByOp = new Map<Op, Twin[]>();
for (const twin of TWINS) twinsByOp.set(twin.op, [...(twinsByOp.get(twin.op) ?? []), twin]);

function overloaded(name: string, ...types: Type[]): string {
  return ["llvm", name, ...types.map(suffixOf)].join(".");
}

function callOf(intrinsic: Intrinsic, type: Type, args: readonly Node[]): IntrinsicCall {
  return {
    name: intrinsic.nameFor(
      type,
      args.map((arg) => arg.type),
    ),
    args,
  };
}

export function intrinsicCall(node: Node): IntrinsicCall | undefined {
  const { op, type, args, imm } = node;
  switch (op) {
    case Op.Intrinsic:
      return callOf(node.aux as Intrinsic, type, args);
    case Op.Abs:
    case Op.Ctlz:
    case Op.Cttz:
      return { name: overloaded(OP_NAMES[op], type), args: [args[0], FALSE] };
    case Op.IsFPClass:
      return { name: overloaded(OP_NAMES[op], args[0].type), args: [args[0], constant(i32, imm)] };
    case Op.MemCpy:
    case Op.MemMove:
    case Op.MemSet: {
      const varying = op === Op.MemSet ? [args[0], args[2]] : args;
      return {
        name: overloaded(OP_NAMES[op], ...varying.map((arg) => arg.type)),
        args: [...args, node.flags & Flag.Volatile ? TRUE : FALSE],
        params: [{ align: alignmentOf(node.access) }, op === Op.MemSet ? {} : { align: imm || 1 }],
      };
    }
  }
  const operator = [OP_NAMES[op], ...(VARIANT_NAMES[op]?.slice(imm, imm + 1) ?? [])].join(" ");
  for (const [, name, constants] of spellings.filter(([spelled]) => spelled === operator)) {
    const intrinsic = bundledIntrinsic(name) as Intrinsic;
    const [result = "void"] = intrinsic.results;
    const more = constants.map((value) => constant(i32, value));
    if (result === typeName(type) || result in WILDCARDS || args[0]?.type.kind === Kind.Float)
      return callOf(intrinsic, type, [...args, ...more]);
  }
  const twins = twinsByOp.get(op);
  const twin = twins?.length === 1 ? twins[0] : twins?.find((candidate) => candidate.imm === imm);
  if (twin === undefined) return undefined;
  const types: Type[] = [];
  if (twin.suffix === Suffix.Result || twin.suffix === Suffix.ResultAndArgument) types.push(type);
  if (twin.suffix === Suffix.Argument || twin.suffix === Suffix.ResultAndArgument)
    types.push(args[args.length - 1].type);
  return { name: overloaded(twin.name, ...types), args };
}
