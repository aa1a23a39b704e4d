// The generic intrinsic that spells each op, for the ops that are one call with the same arguments. The reader and the printer share it.

import { ARITIES, hasTrait, OP_NAMES, OPS, Op, reductionArity, Trait, TYPINGS, Typing } from "../core/ops.js";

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

const SUFFIXES: Partial<Record<number, Suffix>> = {
  [Typing.Overflow]: Suffix.Argument,
  [Typing.ThreeWay]: Suffix.ResultAndArgument,
  [Typing.Cast]: Suffix.ResultAndArgument,
};

function twin(op: Op, name = OP_NAMES[op]): Twin {
  const arity = ARITIES[op];
  return { name, op, imm: 0, arity, suffix: arity === 0 ? Suffix.None : (SUFFIXES[TYPINGS[op]] ?? Suffix.Result) };
}

function reduction(join: Op, name = OP_NAMES[join]): Twin {
  return {
    name: `vector.reduce.${name}`,
    op: Op.Reduce,
    imm: join,
    arity: reductionArity(join),
    suffix: Suffix.Argument,
  };
}

const JOINS = [Op.Add, Op.Mul, Op.And, Op.Or, Op.Xor, Op.SMin, Op.SMax, Op.UMin, Op.UMax, Op.FAdd, Op.FMul];

export const REDUCTIONS: readonly Twin[] = [
  ...JOINS.map((op) => reduction(op)),
  reduction(Op.MinNum, "fmin"),
  reduction(Op.MaxNum, "fmax"),
  reduction(Op.Minimum, "fminimum"),
  reduction(Op.Maximum, "fmaximum"),
];

export const TWINS: readonly Twin[] = [
  ...OPS.filter((op) => hasTrait(op, Trait.Twin)).map((op) => twin(op)),
  twin(Op.FTrunc, "trunc"),
  // LLVM has a name for these only at some widths, which the records give.
  twin(Op.MulHiS, "dagsel.mulhs"),
  twin(Op.MulHiU, "dagsel.mulhu"),
  ...REDUCTIONS,
];

/** These end in two promises, of the rounding mode and of exceptions. They are dropped, and printed as the weakest. */
export const CONSTRAINED = "llvm.experimental.constrained.";

/** Its argument is metadata, which names the register. */
export const READ_REGISTER = /^llvm\.read(?:_volatile)?_register(\.i\d+)$/;
