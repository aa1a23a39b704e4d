// The generic intrinsic that spells each op, for the ops that are one call with the same arguments. The reader and the printer share it.

import { OP_NAMES, Op } from "../ops.js";

/** Op.Unsupported prints as a call to this, a number, a space and its message. */
export const UNSUPPORTED_PREFIX = "llvm.dagsel.unsupported.";

/** Which types end an intrinsic's name. */
export enum Suffix {
  None,
  Result,
  Argument,
  ResultAndArgument,
}

export interface Twin {
  /** Without `llvm.` and the suffix. */
  readonly name: string;
  readonly op: Op;
  readonly imm: number;
  readonly arity: number;
  readonly suffix: Suffix;
}

export const TWINS: Twin[] = [];

function twin(name: string, op: Op, arity: number, suffix = Suffix.None, imm = 0): void {
  TWINS.push({ name, op, imm, arity, suffix });
}

function sameName(arity: number, suffix: Suffix, ...ops: Op[]): void {
  for (const op of ops) twin(OP_NAMES[op], op, arity, suffix);
}

sameName(1, Suffix.Result, Op.Ctpop, Op.BitReverse, Op.BSwap, Op.FAbs, Op.Sqrt, Op.Floor, Op.Ceil, Op.Rint, Op.Round);
sameName(1, Suffix.Result, Op.Canonicalize, Op.Exp, Op.Exp2, Op.Log, Op.Log2, Op.Sin, Op.Cos, Op.Tanh);
sameName(1, Suffix.Result, Op.ArithmeticFence);
sameName(2, Suffix.Result, Op.SMin, Op.SMax, Op.UMin, Op.UMax, Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum);
sameName(2, Suffix.Result, Op.SAddSat, Op.UAddSat, Op.SSubSat, Op.USubSat, Op.SShlSat, Op.UShlSat, Op.CopySign, Op.Pow);
sameName(3, Suffix.Result, Op.FShl, Op.FShr, Op.Fma, Op.FMulAdd);
sameName(2, Suffix.Argument, Op.SAddO, Op.UAddO, Op.SSubO, Op.USubO, Op.SMulO, Op.UMulO);
sameName(2, Suffix.ResultAndArgument, Op.SCmp, Op.UCmp);
sameName(1, Suffix.ResultAndArgument, Op.FPToSISat, Op.FPToUISat);
sameName(0, Suffix.None, Op.Trap);
twin("trunc", Op.FTrunc, 1, Suffix.Result);
// LLVM has a name for these only at some widths, which the records give.
twin("dagsel.mulhs", Op.MulHiS, 2, Suffix.Result);
twin("dagsel.mulhu", Op.MulHiU, 2, Suffix.Result);

for (const op of [Op.Add, Op.Mul, Op.And, Op.Or, Op.Xor, Op.SMin, Op.SMax, Op.UMin, Op.UMax]) {
  twin(`vector.reduce.${OP_NAMES[op]}`, Op.Reduce, 1, Suffix.Argument, op);
}
for (const [name, op] of Object.entries({
  fmin: Op.MinNum,
  fmax: Op.MaxNum,
  fminimum: Op.Minimum,
  fmaximum: Op.Maximum,
})) {
  twin(`vector.reduce.${name}`, Op.Reduce, 1, Suffix.Argument, op);
}
for (const op of [Op.FAdd, Op.FMul]) twin(`vector.reduce.${OP_NAMES[op]}`, Op.Reduce, 2, Suffix.Argument, op);
