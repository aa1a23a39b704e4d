// The ops whose result depends on their operands alone, on whole values. Instructions and constant expressions share them.

import { spaceOf } from "../../ir/core/access.js";
import { memberOf, signedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { type Intrinsic, UNKNOWN } from "../../ir/core/intrinsics.js";
import type { DataLayout } from "../../ir/core/layout.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { Kind, Space, type Type } from "../../ir/core/types.js";
import { CastDirection } from "../../ir/core/variants.js";
import type { Thread } from "../cpu/threads.js";
import { castAddress, type Windows } from "./addresses.js";
import { FLOAT_OPS, floatAt } from "./floats.js";
import { INTEGER_OPS, OVERFLOW_OPS } from "./integers.js";
import { hasNvvmMeaning, nvvmLaneOp } from "./nvvm.js";
import { isNvvmConversion, nvvmConversion } from "./nvvm-conversions.js";
import type { LaneOp, LaneOps, Site } from "./site.js";
import { filled, garbage, type Lanes, packer, unpacker, type Value } from "./values.js";

const { asIntN, asUintN } = BigInt;

/** It is called with as many operands as the node has. */
export type Computation = (...operands: Value[]) => Value;

/** What holds for a whole function. */
export interface Setting {
  readonly layout: DataLayout;
  readonly windows: Windows;
  readonly denormals: Site["denormals"];
  /** Without a thread, it concerns the one that is running. */
  readonly onPoison: ((cause: string, thread?: Thread) => void) | undefined;
}

const LANE_OPS: LaneOps = { ...INTEGER_OPS, ...FLOAT_OPS };

export function siteOf({ layout, denormals, onPoison }: Setting, node: Node, from: Type, to: Type): Site {
  const width = layout.bitsOf(to.scalar);
  return {
    from: layout.bitsOf(from.scalar),
    to: width,
    fromType: from.scalar,
    toType: to.scalar,
    imm: node.imm,
    flags: onPoison ? node.flags : 0,
    denormals,
    poison(cause) {
      onPoison?.(cause);
      return garbage(width);
    },
  };
}

export function laneOp(op: Op, site: Site): LaneOp {
  return (LANE_OPS[op] as (site: Site) => LaneOp)(site);
}

export function lanewise(type: Type, op: LaneOp): Computation {
  if (type.kind !== Kind.Vector) return op as Computation;
  return (a, b = a, c = a) => (a as Lanes).map((lane, i) => op(lane, (b as Lanes)[i], (c as Lanes)[i]));
}

function withOverflow(setting: Setting, node: Node): Computation {
  const { type } = node.args[0];
  const site = siteOf(setting, node, type, type);
  const both = lanewise(type, (OVERFLOW_OPS[node.op] as (site: Site) => LaneOp)(site));
  const result = lanewise(type, (bits) => asUintN(site.from, bits));
  const overflow = lanewise(type, (bits) => bits >> BigInt(site.from));
  return (a, b) => [result(both(a, b)), overflow(both(a, b))];
}

function inParts(_: Setting, { op, type }: Node): Computation {
  const { bits } = type.fields[0];
  const join = (words: Value[]) => (words as Lanes).reduceRight((sum, word) => (sum << BigInt(bits)) | word);
  return (...words) => {
    const [a, b] = [join(words.slice(0, type.length)), join(words.slice(type.length))];
    return type.fields.map((_, index) => asUintN(bits, (op === Op.AddParts ? a + b : a - b) >> BigInt(index * bits)));
  };
}

function select(setting: Setting, node: Node): Computation {
  const { type, args } = node;
  const choose: LaneOp = (condition, a, b) => (condition ? a : b);
  const chosen = lanewise(args[0].type, choose);
  if (!setting.onPoison || !(node.flags & (Flag.NoNaNs | Flag.NoInfs)) || type.scalar.kind !== Kind.Float)
    return chosen;
  const { value } = floatAt(siteOf(setting, node, type, type), type.scalar);
  return (condition, a, b) => {
    const result = chosen(condition, a, b);
    for (const lane of typeof result === "bigint" ? [result] : result) value(lane as bigint);
    return result;
  };
}

function castSpace({ layout, windows }: Setting, { type, args, access, imm }: Node): Computation {
  let spaces = [args[0].type.scalar.space, type.scalar.space];
  if (type.scalar.kind === Kind.Int)
    spaces = imm === CastDirection.ToGeneric ? [spaceOf(access), Space.Generic] : [Space.Generic, spaceOf(access)];
  const [from, to] = spaces;
  const width = layout.bitsOf(type.scalar);
  return lanewise(type, (address) => asUintN(width, castAddress(layout, windows, from, to, address)));
}

function elementAddress({ layout }: Setting, { type, args, aux }: Node): Computation {
  const terms: { operand: number; width: number; stride: bigint }[] = [];
  let fixed = 0n;
  let inside = aux as Type;
  for (let operand = 1; operand < args.length; operand++) {
    const index = args[operand];
    if (operand > 1 && inside.kind === Kind.Struct) {
      const field = Number(signedValue(index.type.kind === Kind.Vector ? memberOf(index, 0) : index));
      fixed += BigInt(layout.offsetOf(inside, field));
      inside = inside.fields[field];
      continue;
    }
    if (operand > 1) inside = inside.element;
    terms.push({ operand, width: index.type.scalar.bits, stride: BigInt(layout.sizeOf(inside)) });
  }
  const bits = layout.bitsOf(type.scalar);
  const scalar = (...operands: Value[]) => {
    let address = (operands[0] as bigint) + fixed;
    for (const { operand, width, stride } of terms) address += asIntN(width, operands[operand] as bigint) * stride;
    return asUintN(bits, address);
  };
  if (type.kind !== Kind.Vector) return scalar;
  return (...operands) =>
    Array.from({ length: type.length }, (_, lane) =>
      scalar(...operands.map((operand) => (typeof operand === "bigint" ? operand : operand[lane]))),
    );
}

function reduce(setting: Setting, node: Node): Computation {
  const op = laneOp(node.imm, siteOf(setting, node, node.type, node.type));
  return (...operands) => (operands as (bigint | Lanes)[]).flat().reduce((a, b) => op(a, b, 0n));
}

function inserted(whole: Value, path: readonly number[], depth: number, member: Value): Value {
  if (depth === path.length) return member;
  const members = whole as readonly Value[];
  return members.with(path[depth], inserted(members[path[depth]], path, depth + 1, member));
}

function outOfRange({ layout, onPoison }: Setting, type: Type): Value {
  onPoison?.("a lane out of range");
  return filled(layout, type, garbage);
}

const WHOLE_OPS: Partial<Record<Op, (setting: Setting, node: Node) => Computation | undefined>> = {
  [Op.Aggregate]:
    () =>
    (...members) =>
      members,
  [Op.Freeze]: () => (a) => a,
  [Op.ArithmeticFence]: () => (a) => a,
  [Op.AddParts]: inParts,
  [Op.SubParts]: inParts,
  [Op.Select]: select,
  [Op.AddrSpaceCast]: castSpace,
  [Op.GEP]: elementAddress,
  [Op.Reduce]: reduce,
  [Op.BitCast]: ({ layout }, { type, args }) => {
    const [pack, unpack] = [packer(layout, args[0].type), unpacker(layout, type)];
    return (a) => unpack(pack(a));
  },
  [Op.ExtractElement]:
    (setting, { type }) =>
    (vector, index) =>
      (vector as Lanes)[Number(index)] ?? outOfRange(setting, type),
  [Op.InsertElement]:
    (setting, { type }) =>
    (vector, lane, index) =>
      Number(index) < type.length ? (vector as Lanes).with(Number(index), lane as bigint) : outOfRange(setting, type),
  [Op.ShuffleVector]: ({ layout }, { type, aux }) => {
    const unknown = garbage(layout.bitsOf(type.element));
    return (a, b) => {
      const lanes = (a as Lanes).concat(b as Lanes);
      return (aux as readonly number[]).map((index) => lanes[index] ?? unknown);
    };
  },
  [Op.ExtractValue]:
    (_, { aux }) =>
    (whole) =>
      (aux as readonly number[]).reduce((part, index) => (part as Lanes)[index], whole),
  [Op.InsertValue]:
    (_, { aux }) =>
    (whole, member) =>
      inserted(whole, aux as readonly number[], 0, member),
  [Op.Intrinsic]: (setting, node) => {
    const { aux, args, type } = node;
    const { name } = aux as Intrinsic;
    if (node.imm !== UNKNOWN && isNvvmConversion(name)) return nvvmConversion(setting.layout, node);
    return hasNvvmMeaning(name)
      ? lanewise(type, nvvmLaneOp(name, siteOf(setting, node, args[0].type, type)))
      : undefined;
  },
};

/** Undefined for a node that needs a thread. */
export function computationOf(setting: Setting, node: Node): Computation | undefined {
  const { op, type, args } = node;
  if (LANE_OPS[op]) return lanewise(type, laneOp(op, siteOf(setting, node, args[0].type, type)));
  return OVERFLOW_OPS[op] ? withOverflow(setting, node) : WHOLE_OPS[op]?.(setting, node);
}

/** By the word that both vendors' reductions across lanes have for each. */
export const INTEGER_JOINS = {
  add: Op.Add,
  min: Op.SMin,
  max: Op.SMax,
  umin: Op.UMin,
  umax: Op.UMax,
  and: Op.And,
  or: Op.Or,
  xor: Op.Xor,
};
