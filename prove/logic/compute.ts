// The values of terms. Floats take theirs from the interpreter, so each of the solver's counterexamples gets a second opinion.

import { Op } from "../../ir/core/ops.js";
import { f64, type Type } from "../../ir/core/types.js";
import { format, Rounding, round } from "../../run/float/formats.js";
import { FLOAT_OPS, floatAt } from "../../run/interpreter/floats.js";
import type { LaneOp, Site } from "../../run/interpreter/site.js";
import type { Binary, Comparison, FloatOperation, Term } from "./term.js";

const { asIntN, asUintN } = BigInt;

/** Division by zero and long shifts are as SMT-LIB has them. */
const OPERATIONS: Record<Binary | Comparison, (a: bigint, b: bigint, width: number) => bigint | boolean> = {
  bvand: (a, b) => a & b,
  bvor: (a, b) => a | b,
  bvxor: (a, b) => a ^ b,
  bvadd: (a, b) => a + b,
  bvsub: (a, b) => a - b,
  bvmul: (a, b) => a * b,
  bvudiv: (a, b) => (b ? a / b : -1n),
  bvurem: (a, b) => (b ? a % b : a),
  bvshl: (a, b, width) => (b < width ? a << b : 0n),
  bvlshr: (a, b, width) => (b < width ? a >> b : 0n),
  bvashr: (a, b, width) => asIntN(width, a) >> (b < width ? b : BigInt(width)),
  "=": (a, b) => a === b,
  bvult: (a, b) => a < b,
  bvslt: (a, b, width) => asIntN(width, a) < asIntN(width, b),
};

function siteOf(fromType: Type, toType: Type): Site {
  const [from, to] = [fromType.bits, toType.bits];
  return { from, to, fromType, toType, imm: 0, flags: 0, denormals: undefined, poison: () => 0n };
}

/** The hardware's estimate for a double has only a float's digits. */
const ROUGH_DOUBLE = format(24, 1023);

/** From bits to a number and back. */
export const floatsOf = (type: Type) => floatAt(siteOf(type, type), type);

function computeFloat({ op, from, to, isRough }: FloatOperation, values: readonly bigint[]): bigint {
  const run = (site: Site, [a, b, c]: readonly bigint[]) => (FLOAT_OPS[op] as (site: Site) => LaneOp)(site)(a, b, c);
  if (!isRough || (to === f64 && op !== Op.RsqrtApprox)) return run(siteOf(from, to), values);
  // An approximation gives either of the floats beside the exact value.
  const [narrow, wide] = [floatsOf(to), floatsOf(f64)];
  const operands = values.slice(0, -1).map((bits) => wide.bits(narrow.value(bits)));
  const exact = wide.value(run(siteOf(f64, f64), operands));
  return narrow.bits(
    round(to === f64 ? ROUGH_DOUBLE : narrow.format, values.at(-1) ? Rounding.Up : Rounding.Down, exact),
  );
}

/** For any term but a variable. */
export function compute(term: Term, values: readonly bigint[]): bigint {
  const [a, b, c] = values;
  switch (term.kind) {
    case "constant":
      return term.value;
    case "ite":
      return a ? b : c;
    case "concat":
      return (a << BigInt(term.args[1].width)) | b;
    case "extract":
      return asUintN(term.width, a >> BigInt(term.low));
    case "sign_extend":
      return asUintN(term.width, asIntN(term.args[0].width, a));
    case "float":
      return computeFloat(term, values);
    case "apply":
    case "variable":
      return 0n;
    default:
      return asUintN(term.width, BigInt(OPERATIONS[term.kind](a, b, term.args[0].width)));
  }
}

/** The variables' values, by their names. */
export type Assignment = ReadonlyMap<string, bigint>;

/** `terms` has each after its operands. A variable without a value is zero. */
export function evaluate(terms: readonly Term[], assignment: Assignment): (term: Term) => bigint {
  const values: bigint[] = [];
  const of = ({ id }: Term) => values[id];
  for (const term of terms)
    values[term.id] = term.kind === "variable" ? (assignment.get(term.name) ?? 0n) : compute(term, term.args.map(of));
  return of;
}
