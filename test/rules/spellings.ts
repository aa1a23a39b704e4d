// How IR text says each operation that a pattern can name, and what its operands must be for it to mean anything.

import { spellings } from "../../ir/core/intrinsics.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { Suffix, TWINS } from "../../ir/text/twins.js";
import { findOperator } from "../../src/rules/operators.js";
import { irType } from "./corners.js";

export interface Value {
  type: string;
  text: string;
}

export const typed = ({ type, text }: Value) => `${irType(type)} ${text}`;

/** The words that make a node pass each hook. Hooks that test a constant are asked about each candidate instead. */
export const FLAGS = {
  mayContract: "contract",
  mayApproximate: "afn",
  hasNoNaNs: "nnan",
  hasNoInfs: "ninf",
  isNonNegative: "nneg",
};

/** With afn, these calls are the approximations. NVVM's names for them keep denormals in any mode. */
const FOLLOWING_MODE = {
  [Op.Exp2Approx]: "exp2.f32",
  [Op.Log2Approx]: "log2.f32",
  [Op.SqrtApprox]: "sqrt.f32",
  [Op.SinApprox]: "sin.f32",
  [Op.CosApprox]: "cos.f32",
};

const ALL_LANES = [0xffff_ffffn];
const BARRIERS = [0n, 1n, 15n];

/** By operand; a gap allows any value. */
const OPERAND_VALUES: [RegExp, (bigint[] | undefined)[]][] = [
  [/^shuffle/, [ALL_LANES, undefined, [0n, 1n, 5n, 16n, 31n], [31n, 0n, 0x101fn, 0x1800n]]],
  [/^vote|bar\.warp|match\.any/, [ALL_LANES]],
  [/redux/, [undefined, ALL_LANES]],
  [/barrier\.cta.*count/, [BARRIERS, [32n]]],
  [/barrier\.cta/, [BARRIERS]],
  [/bpermute/, [[0n, 4n, 23n, 124n]]],
  [/readlane/, [undefined, [0n, 5n, 31n]]],
  [/nanosleep/, [[0n, 100n]]],
];

export function allowedValues(operator: string, operand: number): bigint[] | undefined {
  return OPERAND_VALUES.find(([names]) => names.test(operator))?.[1][operand];
}

/** These need a whole warp, which agrees on the operands that `allowedValues` lists. */
export const COLLECTIVE =
  /^(shuffle|vote|barrier|thread|block|grid|lane)|bar(rier)?\.|amdgcn|match|redux|activemask|lanemask/;

/** What these give is the machine's own affair. */
export const UNPREDICTABLE = /sreg\.(clock|globaltimer|n?smid|n?warpid)/;

/** The right-hand side of an instruction. `step` adds an earlier one, and gives its name. */
export function spellOperation(
  operator: string,
  type: string,
  args: Value[],
  flags: string,
  step: (text: string) => string,
) {
  const { op, detail } = findOperator(operator);
  const [a, b] = args;
  const result = irType(type);
  const call = (name: string, ...more: string[]) =>
    `call ${flags} ${result} @llvm.${name}(${[...args.map(typed), ...more].join(", ")})`;
  if (op === Op.Intrinsic) return call(operator.slice("llvm.".length));
  if (op === Op.RsqrtApprox && type === "f64") return call("nvvm.rsqrt.approx.d");
  if (op in FOLLOWING_MODE) return call(FOLLOWING_MODE[op]).replace("call", "call afn");
  if (op === Op.IsFPClass) return call(`is.fpclass.${a.type}`, "i32 345");
  const [, spelled, constants] = spellings.find(([each]) => each === operator && !/^mulh/.test(each)) ?? [];
  if (spelled) return call(spelled.slice("llvm.".length), ...constants.map((value) => `i32 ${value}`));
  if (op === Op.Abs || op === Op.Ctlz || op === Op.Cttz) return call(`${operator}.${type}`, "i1 false");
  const twin = TWINS.find((each) => each.op === op && each.imm === (detail ?? 0));
  if (twin) {
    const suffixes = { [Suffix.None]: [], [Suffix.Result]: [type], [Suffix.ResultAndArgument]: [type, a?.type] };
    return call([twin.name, ...suffixes[twin.suffix]].join("."));
  }
  if (op === Op.Aggregate) {
    return `insertelement ${result} ${step(`insertelement ${result} poison, ${typed(a)}, i32 0`)}, ${typed(b)}, i32 1`;
  }
  if (hasTrait(op, Trait.Conversion))
    return `${op === Op.AnyExt ? "zext" : operator} ${flags} ${typed(a)} to ${result}`;
  if (op === Op.Select || op === Op.ExtractElement) return `${operator} ${args.map(typed).join(", ")}`;
  const [name, condition = ""] = operator.split(" ");
  return `${name} ${flags} ${condition} ${typed(a)}${b ? `, ${b.text}` : ""}`;
}
