// The assembler's symbols: labels, which the program holds, and assignments, which may use symbols that come later.

import type { RelocationKind } from "../isa/instruction.js";
import type { Program, Section } from "../object/program.js";
import {
  applyOperation,
  type Expression,
  MAX_DEPTH,
  type Operation,
  type Scope,
  type SymbolUse,
} from "./expressions.js";
import { Refusal, type Token } from "./tokens.js";

/** `symbol - minus + number` */
export interface Value {
  readonly number: bigint;
  readonly symbol?: string;
  readonly relocation?: RelocationKind;
  readonly minus?: string;
}

export class Symbols implements Scope {
  /** Where `.` is. */
  section: Section | undefined;
  readonly assignments = new Map<string, Expression>();
  /** A use that comes before any assignment means the first one. */
  private readonly firstAssignments = new Map<string, Expression>();
  private readonly earlyUses = new WeakSet<SymbolUse>();
  /** How often each numeric label has been defined. */
  private readonly nearby = new Map<string, number>();
  private places = 0;
  private readonly finalValues = new Map<Expression, Value>();
  private depth = 0;

  constructor(private readonly program: Program) {}

  get family() {
    return this.program.isa.family;
  }

  label(token: Token, name: string): void {
    let unique = name;
    if (token.kind === "integer") {
      this.nearby.set(name, (this.nearby.get(name) ?? 0) + 1);
      unique = this.nameOfPlace({ ...token, text: `${name}b` });
    }
    if (this.assignments.has(unique)) throw new Refusal(`${name} is already defined`, token);
    if (this.section) this.program.label(this.section, unique);
  }

  assign(token: Token, name: string, value: Expression): void {
    // Earlier uses of a number have taken it already. Those of an expression would see the new one.
    if (this.program.symbols.get(name)?.section || typeof this.assignments.get(name) === "object") {
      throw new Refusal(`${name} is already defined`, token);
    }
    if (!this.assignments.has(name)) this.firstAssignments.set(name, value);
    this.assignments.set(name, value);
  }

  nameOfPlace({ text }: Token): string {
    if (text !== ".") {
      const number = text.slice(0, -1);
      return `.L${number}#${(this.nearby.get(number) ?? 0) + Number(text.endsWith("f"))}`;
    }
    const name = `.L#${this.places++}`;
    if (this.section) this.program.label(this.section, name);
    return name;
  }

  simplify(expression: Expression): Expression {
    if (typeof expression === "bigint") return expression;
    if ("symbol" in expression) {
      const assigned = this.assignments.get(expression.symbol);
      if (assigned === undefined) this.earlyUses.add(expression);
      return typeof assigned === "bigint" ? assigned : expression;
    }
    const { args, token } = expression;
    if (args.every((arg) => typeof arg === "bigint")) return applyOperation(expression, args, this.family);
    const [a, b] = args.map((arg) =>
      typeof arg === "object" && "symbol" in arg && !arg.relocation ? arg.symbol : undefined,
    );
    return (token.text === "-" && a && b ? this.distance(a, b) : undefined) ?? expression;
  }

  private distance(to: string, from: string): bigint | undefined {
    const [a, b] = [this.program.symbols.get(to), this.program.symbols.get(from)];
    return a?.section && a.section === b?.section ? BigInt((a.value ?? 0) - (b.value ?? 0)) : undefined;
  }

  /** Only once the whole text has been read. */
  evaluate(expression: Expression): Value {
    if (typeof expression === "bigint") return { number: expression };
    if (this.depth > 5 * MAX_DEPTH)
      throw new Refusal("this definition is circular, or too long a chain", expression.token);
    this.depth++;
    try {
      return "symbol" in expression ? this.valueOfSymbol(expression) : this.valueOfOperation(expression);
    } finally {
      this.depth--;
    }
  }

  /** Only once the whole text has been read. */
  number(expression: Expression, token: Token): bigint {
    const { number, symbol, minus } = this.evaluate(expression);
    if (symbol ?? minus) throw new Refusal(this.whyNotNumber(symbol ?? minus ?? ""), token);
    return number;
  }

  private whyNotNumber(name: string): string {
    return this.program.symbols.get(name)?.section ? `${name} is an address, not a number` : `${name} is not defined`;
  }

  private valueOfSymbol(use: SymbolUse): Value {
    const { symbol, relocation } = use;
    const assigned = (this.earlyUses.has(use) ? this.firstAssignments : this.assignments).get(symbol);
    if (assigned === undefined) return { number: 0n, symbol, relocation };
    const value = this.finalValues.get(assigned) ?? this.evaluate(assigned);
    this.finalValues.set(assigned, value);
    if (!relocation) return value;
    if (value.symbol) return { ...value, relocation };
    if (relocation === "abs32@hi") return { number: value.number >> 32n };
    return relocation === "abs32@lo"
      ? { number: BigInt.asUintN(32, value.number) }
      : { number: 0n, symbol, relocation };
  }

  private valueOfOperation(operation: Operation): Value {
    const values = operation.args.map((arg) => this.evaluate(arg));
    const number = () =>
      applyOperation(
        operation,
        values.map((value) => value.number),
        this.family,
      );
    const symbolic = values.find((value) => value.symbol ?? value.minus);
    if (!symbolic) return { number: number() };

    const { text } = operation.token;
    const [a, b] = values;
    if (b && (text === "+" || text === "-") && !(text === "-" && b.relocation)) {
      const added = [a.symbol, text === "+" ? b.symbol : b.minus].filter((name) => name !== undefined);
      const taken = [a.minus, text === "+" ? b.minus : b.symbol].filter((name) => name !== undefined);
      const relocation = a.relocation ?? b.relocation;
      if (added.length <= 1 && taken.length <= 1) {
        const distance = relocation || !taken[0] ? undefined : this.distance(added[0], taken[0]);
        if (distance !== undefined) return { number: number() + distance };
        return { number: number(), symbol: added[0], minus: taken[0], relocation };
      }
    }
    throw new Refusal(this.whyNotNumber(symbolic.symbol ?? symbolic.minus ?? ""), operation.token);
  }
}
