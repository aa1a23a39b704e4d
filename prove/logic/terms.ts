// Makes terms. Equal ones are one object, so a rule whose two sides compute alike needs no solver.

import type { Type } from "../../ir/core/types.js";
import { once } from "../../ir/support/memo.js";
import { compute } from "./compute.js";
import type { Binary, Comparison, FloatOperation, Shape, Term } from "./term.js";

const COMMUTATIVE = new Set(["bvand", "bvor", "bvxor", "bvadd", "bvmul", "="]);
const KEEPS_LEFT_BY_ZERO = new Set(["bvor", "bvxor", "bvadd", "bvsub", "bvshl", "bvlshr", "bvashr"]);

export const constantOf = (term: Term) => (term.kind === "constant" ? term.value : undefined);

/** The terms that these are made of, each after its operands. */
export function closureOf(roots: readonly Term[]): Term[] {
  const reached = new Set(roots);
  for (const { args } of reached) for (const arg of args) reached.add(arg);
  return [...reached].sort((a, b) => a.id - b.id);
}

export class Terms {
  private readonly known = new Map<string, Term>();
  readonly no = this.constant(1, 0);
  readonly yes = this.constant(1, 1);

  constant(width: number, bits: bigint | number): Term {
    const value = BigInt.asUintN(width, BigInt(bits));
    return this.make({ kind: "constant", value }, `${value}`, width, []);
  }

  variable(name: string, width: number, type?: Type): Term {
    return this.make({ kind: "variable", name, type }, name, width, []);
  }

  binary(kind: Binary, left: Term, right: Term | bigint | number): Term {
    const [a, b] = this.operands(kind, left, right);
    const [value, ones] = [constantOf(b), (1n << BigInt(a.width)) - 1n];
    if (value === 0n && KEEPS_LEFT_BY_ZERO.has(kind)) return a;
    if (value === 0n && (kind === "bvand" || kind === "bvmul")) return b;
    if (kind === "bvand" && (value === ones || a === b)) return a;
    if (kind === "bvor" && (value === ones || a === b)) return b;
    if (kind === "bvxor" && a.kind === kind && a.args[1] === b) return a.args[0];
    return this.make({ kind }, "", a.width, [a, b]);
  }

  compare(kind: Comparison, left: Term, right: Term | bigint | number): Term {
    const [a, b] = this.operands(kind, left, right);
    if (kind === "=" && b === this.yes) return a;
    return a === b ? this.constant(1, Number(kind === "=")) : this.make({ kind }, "", 1, [a, b]);
  }

  equal(a: Term, b: Term | bigint | number): Term {
    return this.compare("=", a, b);
  }

  not(a: Term): Term {
    return this.binary("bvxor", a, -1);
  }

  all(...truths: Term[]): Term {
    return truths.reduce((a, b) => this.binary("bvand", a, b), this.yes);
  }

  any(...truths: Term[]): Term {
    return truths.reduce((a, b) => this.binary("bvor", a, b), this.no);
  }

  ite(condition: Term, a: Term, b: Term): Term {
    if (a === b || condition === this.yes) return a;
    return condition === this.no ? b : this.make({ kind: "ite" }, "", a.width, [condition, a, b]);
  }

  extract(a: Term, low: number, width: number): Term {
    if (width === a.width) return a;
    if (a.kind === "extract") return this.extract(a.args[0], a.low + low, width);
    if (a.kind === "concat") {
      const [high, rest] = a.args;
      if (low + width <= rest.width) return this.extract(rest, low, width);
      if (low >= rest.width) return this.extract(high, low - rest.width, width);
    }
    return this.make({ kind: "extract", low }, `${low}`, width, [a]);
  }

  topBit(a: Term): Term {
    return this.extract(a, a.width - 1, 1);
  }

  /** The lowest part comes first. */
  join(parts: readonly Term[]): Term {
    return parts.reduce((low, high) => this.make({ kind: "concat" }, "", low.width + high.width, [high, low]));
  }

  resize(a: Term, width: number, isSigned = false): Term {
    if (width <= a.width) return this.extract(a, 0, width);
    return isSigned
      ? this.make({ kind: "sign_extend" }, "", width, [a])
      : this.join([a, this.constant(width - a.width, 0)]);
  }

  float(operation: FloatOperation, args: readonly Term[]): Term {
    const { op, from, to, isRough } = operation;
    return this.make({ kind: "float", ...operation }, `${op} ${from.id} ${to.id} ${isRough}`, to.bits, args);
  }

  apply(name: string, width: number, args: readonly Term[]): Term {
    return this.make({ kind: "apply", name }, name, width, args);
  }

  /** A commutative operation has its constant on the right, and otherwise its older operand on the left. */
  private operands(kind: string, a: Term, right: Term | bigint | number): [Term, Term] {
    const b = typeof right === "object" ? right : this.constant(a.width, right);
    if (a.width !== b.width) throw new Error(`${kind} of ${a.width} and ${b.width} bits`);
    const rank = (term: Term) => (term.kind === "constant" ? Infinity : term.id);
    return COMMUTATIVE.has(kind) && rank(a) > rank(b) ? [b, a] : [a, b];
  }

  private make(shape: Shape, detail: string, width: number, args: readonly Term[]): Term {
    const term = { ...shape, id: this.known.size, width, args };
    const values = args.map(constantOf);
    if (args.length > 0 && shape.kind !== "apply" && !values.includes(undefined))
      return this.constant(width, compute(term, values as bigint[]));
    return once(this.known, `${shape.kind} ${detail} ${width} ${args.map(({ id }) => id)}`, () => term);
  }
}
