// The call that spells each op that is no instruction of LLVM's.

import { alignmentOf } from "../access.js";
import { constant, FALSE, TRUE } from "../constants.js";
import type { Node, ParamAttributes } from "../module.js";
import { Flag, OP_NAMES, Op } from "../ops.js";
import { i32, Kind, type Type } from "../types.js";
import { intrinsics } from "../vendor.js";
import { BARRIER, MULHI_SUFFIXES, Suffix, TWINS, type Twin } from "./twins.js";

export interface IntrinsicCall {
  readonly name: string;
  readonly args: readonly Node[];
  readonly params?: readonly ParamAttributes[];
}

const twinsByOp = new Map<Op, Twin[]>();
for (const twin of TWINS) twinsByOp.set(twin.op, [...(twinsByOp.get(twin.op) ?? []), twin]);

const FOREIGN_SUFFIXES: Readonly<Record<string, string>> = { bfloat: "bf16", ppc_fp128: "ppcf128" };

function suffixOf(type: Type): string {
  if (type.kind === Kind.Vector) return `v${type.length}${suffixOf(type.element)}`;
  if (type.kind === Kind.Pointer) return `p${type.space}`;
  return FOREIGN_SUFFIXES[type.keyword] ?? `${type.kind === Kind.Int ? "i" : "f"}${type.bits}`;
}

function overloaded(name: string, ...types: Type[]): string {
  return ["llvm", name, ...types.map(suffixOf)].join(".");
}

export function intrinsicCall(node: Node): IntrinsicCall | undefined {
  const { op, type, args, imm } = node;
  switch (op) {
    case Op.Intrinsic:
      return { name: intrinsics[imm].name, args };
    case Op.Barrier:
      return { name: overloaded(BARRIER), args: [constant(i32, 0)] };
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
  if ((op === Op.MulHiS || op === Op.MulHiU) && type.kind === Kind.Int && type.bits in MULHI_SUFFIXES) {
    return { name: `llvm.nvvm.mulhi.${op === Op.MulHiU ? "u" : ""}${MULHI_SUFFIXES[type.bits]}`, args };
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
