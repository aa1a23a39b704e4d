// What `imm` means for the ops that come in variants, with each variant's name in the text and in patterns.

import { Op } from "./ops.js";

/** Flipping the lowest bit negates a condition. */
export enum IntCondition {
  Eq,
  Ne,
  Slt,
  Sge,
  Sgt,
  Sle,
  Ult,
  Uge,
  Ugt,
  Ule,
}

/** The bits say which outcomes are true: 1 equal, 2 greater, 4 less, 8 unordered. */
export enum FloatCondition {
  False,
  Oeq,
  Ogt,
  Oge,
  Olt,
  Ole,
  One,
  Ord,
  Uno,
  Ueq,
  Ugt,
  Uge,
  Ult,
  Ule,
  Une,
  True,
}

export enum AtomicOp {
  Xchg,
  Add,
  Sub,
  And,
  Nand,
  Or,
  Xor,
  Max,
  Min,
  UMax,
  UMin,
  FAdd,
  FSub,
  FMax,
  FMin,
  FMaximum,
  FMinimum,
  UIncWrap,
  UDecWrap,
  USubCond,
  USubSat,
}

/** The op that joins the old value and the operand, for those that are one. */
export const ATOMIC_JOINS: Readonly<Record<number, Op | undefined>> = {
  [AtomicOp.Add]: Op.Add,
  [AtomicOp.Sub]: Op.Sub,
  [AtomicOp.And]: Op.And,
  [AtomicOp.Or]: Op.Or,
  [AtomicOp.Xor]: Op.Xor,
  [AtomicOp.Max]: Op.SMax,
  [AtomicOp.Min]: Op.SMin,
  [AtomicOp.UMax]: Op.UMax,
  [AtomicOp.UMin]: Op.UMin,
  [AtomicOp.FAdd]: Op.FAdd,
  [AtomicOp.FSub]: Op.FSub,
  [AtomicOp.FMax]: Op.MaxNum,
  [AtomicOp.FMin]: Op.MinNum,
  [AtomicOp.FMaximum]: Op.Maximum,
  [AtomicOp.FMinimum]: Op.Minimum,
  [AtomicOp.USubSat]: Op.USubSat,
};

export enum ShuffleMode {
  Idx,
  Up,
  Down,
  Bfly,
}

export enum VoteMode {
  All,
  Any,
  Uni,
  Ballot,
}

export enum CastDirection {
  ToGeneric,
  FromGeneric,
}

const DIMENSIONS = ["x", "y", "z"];

export const VARIANT_NAMES: Partial<Record<Op, readonly string[]>> = {
  [Op.ICmp]: "eq ne slt sge sgt sle ult uge ugt ule".split(" "),
  [Op.FCmp]: "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(" "),
  [Op.AtomicRMW]:
    "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum uinc_wrap udec_wrap usub_cond usub_sat".split(
      " ",
    ),
  [Op.WarpShuffle]: ["idx", "up", "down", "bfly"],
  [Op.Vote]: ["all", "any", "uni", "ballot"],
  [Op.AddrSpaceCast]: ["to_generic", "from_generic"],
  [Op.ThreadId]: DIMENSIONS,
  [Op.BlockId]: DIMENSIONS,
  [Op.BlockDim]: DIMENSIONS,
  [Op.GridDim]: DIMENSIONS,
};

export function negatedCondition(op: Op, condition: number): number {
  return condition ^ (op === Op.ICmp ? 1 : 15);
}

/** The condition that gives the same answer with the operands swapped. */
export function swappedCondition(op: Op, condition: number): number {
  if (op === Op.FCmp) return (condition & 9) | ((condition & 2) << 1) | ((condition & 4) >> 1);
  return condition < IntCondition.Slt ? condition : ((condition - 2) ^ 2) + 2;
}

export function isSignedCondition(condition: IntCondition): boolean {
  return condition >= IntCondition.Slt && condition <= IntCondition.Sle;
}
