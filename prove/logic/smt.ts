// Terms as a query in SMT-LIB. Its names are all made here, so no text of a user's gets into it.

import { floatConstant, unsignedValue } from "../../ir/core/constants.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { once } from "../../ir/support/memo.js";
import type { Assignment } from "./compute.js";
import type { FloatOperation, Term } from "./term.js";
import { closureOf } from "./terms.js";

export interface Query {
  readonly text: string;
  /** Reads the solver's model. A variable that it leaves out may be zero. */
  assignmentIn(answer: string): Assignment;
}

/** Of the divisions that are one unknown function. */
const WIDEST = 64;

const sortOf = (width: number) => `(_ BitVec ${width})`;
const literal = (width: number, value: bigint) => `(_ bv${BigInt.asUintN(width, value)} ${width})`;
const toFloat = ({ format }: Type) => `(_ to_fp ${format.exponentBits} ${format.fractionBits + 1})`;
const floatLiteral = (type: Type, value: number) => literal(type.bits, unsignedValue(floatConstant(type, value)));

const ARITHMETIC: Partial<Record<Op, string>> = {
  [Op.FAdd]: "fp.add RNE",
  [Op.FMul]: "fp.mul RNE",
  [Op.FDiv]: "fp.div RNE",
  [Op.Fma]: "fp.fma RNE",
  [Op.Sqrt]: "fp.sqrt RNE",
  [Op.Floor]: "fp.roundToIntegral RTN",
  [Op.Ceil]: "fp.roundToIntegral RTP",
  [Op.FTrunc]: "fp.roundToIntegral RTZ",
  [Op.Rint]: "fp.roundToIntegral RNE",
  [Op.Round]: "fp.roundToIntegral RNA",
};

function saturated({ op, from, to }: FloatOperation, x: string): string {
  const isSigned = op === Op.FPToSISat;
  const end = 2 ** (to.bits - Number(isSigned));
  const bound = (value: number) => `(${toFloat(from)} ${floatLiteral(from, value)})`;
  const [most, least] = [BigInt(end) - 1n, isSigned ? -BigInt(end) : 0n].map((value) => literal(to.bits, value));
  const inside = `((_ fp.to_${isSigned ? "s" : "u"}bv ${to.bits}) RTZ ${x})`;
  const clamped = `(ite (fp.geq ${x} ${bound(end)}) ${most} (ite (fp.leq ${x} ${bound(isSigned ? -end : 0)}) ${least} ${inside}))`;
  return `(ite (fp.isNaN ${x}) ${literal(to.bits, 0n)} ${clamped})`;
}

function floatText(operation: FloatOperation, args: readonly string[]): string {
  const { op, from, to } = operation;
  const floats = () => args.map((arg) => `(${toFloat(from)} ${arg})`).join(" ");
  if (op === Op.FPToSISat || op === Op.FPToUISat) return saturated(operation, floats());
  const head = ARITHMETIC[op] ?? `${op === Op.UIToFP ? toFloat(to).replace("fp", "fp_unsigned") : toFloat(to)} RNE`;
  const value = `(${head} ${op === Op.SIToFP || op === Op.UIToFP ? args[0] : floats()})`;
  return `(let ((x ${value})) (ite (fp.isNaN x) ${floatLiteral(to, Number.NaN)} (fp.to_ieee_bv x)))`;
}

/** An unknown function still knows that a sum or a product commutes, and that a product's signs may change places. */
function normalOperands(term: Term, args: readonly string[]): string[] {
  const op = term.kind === "float" ? term.op : term.kind === "bvmul" ? Op.Mul : undefined;
  const isProduct = op === Op.FMul || op === Op.Fma;
  if (!isProduct && op !== Op.FAdd && op !== Op.Mul) return [...args];
  const sign = literal(term.width, 1n << BigInt(term.width - 1));
  const [a, b] = args.slice(0, 2).map((arg) => (isProduct ? `(bvand ${arg} (bvnot ${sign}))` : arg));
  const [least, most] = [`(ite (bvult ${a} ${b}) ${a} ${b})`, `(ite (bvult ${a} ${b}) ${b} ${a})`];
  return [isProduct ? `(bvor ${least} (bvand (bvxor ${args[0]} ${args[1]}) ${sign}))` : least, most, ...args.slice(2)];
}

const isAlwaysUnknown = (term: Term) => term.kind === "apply" || (term.kind === "float" && term.isRough === true);

/** Whether the solver is slow on it, so that a first try should take it as an unknown function. */
export const isHard = (term: Term) =>
  !isAlwaysUnknown(term) && (term.kind === "float" || /^bv(mul|udiv|urem)$/.test(term.kind));

/** Asks for values of the variables that make `goal` true, whatever values those in `choices` have. */
export function queryFor(goal: Term, choices: readonly Term[], hidesHard: boolean): Query {
  const terms = closureOf([goal]);
  const places = new Map(terms.map((term, index) => [term, `t${index}`]));
  const nameOf = (term: Term) =>
    term.kind === "constant" ? literal(term.width, term.value) : (places.get(term) as string);
  const functions = new Map<string, string>();
  const declarations: string[] = [];
  const unknown = (term: Term, args: readonly string[]) => {
    const sorts = `(${term.args.map(({ width }) => sortOf(width)).join(" ")}) ${sortOf(term.width)}`;
    const detail = term.kind === "float" ? `${term.op} ${term.from} ${term.to}` : term.kind === "apply" && term.name;
    const name = once(functions, `${term.kind} ${detail} ${sorts}`, () => {
      declarations.push(`(declare-fun f${functions.size} ${sorts})`);
      return `f${functions.size}`;
    });
    return args.length > 0 ? `(${name} ${normalOperands(term, args).join(" ")})` : name;
  };
  // One function serves every width, and gives no more than its dividend.
  const division = (term: Term, [a, b]: readonly string[]) => {
    const wide = { ...term, width: WIDEST };
    const call = unknown(
      { ...wide, args: [wide, wide] },
      [a, b].map((arg) => `((_ zero_extend ${WIDEST - term.width}) ${arg})`),
    );
    const bounded = `(let ((x ((_ extract ${term.width - 1} 0) ${call}))) (ite (bvult x ${a}) x ${a}))`;
    return `(ite (= ${b} ${literal(term.width, 0n)}) (${term.kind} ${a} ${literal(term.width, 0n)}) ${bounded})`;
  };
  const textOf = (term: Term): string => {
    const args = term.args.map(nameOf);
    if (hidesHard && (term.kind === "bvudiv" || term.kind === "bvurem") && term.width <= WIDEST)
      return division(term, args);
    if (isAlwaysUnknown(term) || (hidesHard && isHard(term))) return unknown(term, args);
    switch (term.kind) {
      case "float":
        return floatText(term, args);
      case "ite":
        return `(ite (= ${args[0]} #b1) ${args[1]} ${args[2]})`;
      case "extract":
        return `((_ extract ${term.low + term.width - 1} ${term.low}) ${args[0]})`;
      case "sign_extend":
        return `((_ sign_extend ${term.width - term.args[0].width}) ${args[0]})`;
      case "=":
      case "bvult":
      case "bvslt":
        return `(ite (${term.kind} ${args.join(" ")}) #b1 #b0)`;
      default:
        return `(${term.kind} ${args.join(" ")})`;
    }
  };
  const steps = terms.filter(({ kind }) => kind !== "constant" && kind !== "variable");
  const lets = steps.map((term) => `(let ((${nameOf(term)} ${textOf(term)}))\n`).join("");
  // The solver puts a constant in a variable's place only if it sees their equation apart from the rest.
  const conjuncts = (term: Term): string[] =>
    term.kind === "bvand"
      ? term.args.flatMap(conjuncts)
      : [`(= ${term.kind === "=" ? term.args.map(nameOf).join(" ") : `${nameOf(term)} #b1`})`];
  const body = `${lets}(and ${conjuncts(goal).join(" ")})${")".repeat(steps.length)}`;
  const free = terms.filter((term) => term.kind === "variable").filter((term) => !choices.includes(term));
  const bound = choices.filter((term) => places.has(term)).map((term) => `(${nameOf(term)} ${sortOf(term.width)})`);
  for (const term of free) declarations.push(`(declare-const ${nameOf(term)} ${sortOf(term.width)})`);
  return {
    text: `${declarations.join("\n")}\n(assert ${bound.length > 0 ? `(forall (${bound.join(" ")}) ${body})` : body})`,
    assignmentIn(answer) {
      const values = new Map(Array.from(answer.matchAll(/^(t\d+) -> #(\w+)$/gm), ([, name, digits]) => [name, digits]));
      return new Map(free.map((term) => [term.name, BigInt(`0${values.get(nameOf(term)) ?? ""}`)]));
    },
  };
}
