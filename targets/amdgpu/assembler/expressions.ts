// Expressions, in 64-bit integers with the GNU assembler's precedence. What can be worked out is, as it is read;
// the rest stays a tree until the symbols are known.

import { RELOCATIONS, type RelocationKind } from "../isa/instruction.js";
import type { Family } from "../isa/table.js";
import { hiddenSgprs } from "../object/descriptor.js";
import { Refusal, type Statement, type Token } from "./tokens.js";

export type Expression = bigint | SymbolUse | Operation;

export interface SymbolUse {
  readonly symbol: string;
  readonly relocation?: RelocationKind;
  readonly token: Token;
}

export interface Operation {
  readonly token: Token;
  readonly apply: Apply;
  readonly args: readonly Expression[];
  readonly depth: number;
}

/** What the reader needs to know of the symbols so far. */
export interface Scope {
  readonly family: Family;
  /** The number that a symbol or expression already has, or else the expression. */
  simplify(expression: Expression): Expression;
  /** The symbol that `.`, `1b` or `1f` means here. */
  nameOfPlace(token: Token): string;
}

type Apply = (args: readonly bigint[], family: Family) => bigint;

export function applyOperation({ apply, token }: Operation, args: readonly bigint[], family: Family): bigint {
  if (["/", "%", "alignto"].includes(token.text) && args[1] === 0n) throw new Refusal("division by zero", token);
  return BigInt.asIntN(64, apply(args, family));
}

/** For where there are no symbols. */
export function foldNumbers(expression: Expression, family: Family): Expression {
  if (typeof expression === "bigint" || "symbol" in expression) return expression;
  const { args } = expression;
  return args.every((arg) => typeof arg === "bigint") ? applyOperation(expression, args, family) : expression;
}

export const MAX_DEPTH = 200;

const truth = (holds: boolean) => (holds ? -1n : 0n);
const shift = (count: bigint) => BigInt.asUintN(6, count);

const BINARY = new Map<string, readonly [precedence: number, apply: Apply]>([
  ["||", [1, ([a, b]) => BigInt(a !== 0n || b !== 0n)]],
  ["&&", [2, ([a, b]) => BigInt(a !== 0n && b !== 0n)]],
  ["==", [3, ([a, b]) => truth(a === b)]],
  ["!=", [3, ([a, b]) => truth(a !== b)]],
  ["<>", [3, ([a, b]) => truth(a !== b)]],
  ["<", [3, ([a, b]) => truth(a < b)]],
  ["<=", [3, ([a, b]) => truth(a <= b)]],
  [">", [3, ([a, b]) => truth(a > b)]],
  [">=", [3, ([a, b]) => truth(a >= b)]],
  ["+", [4, ([a, b]) => a + b]],
  ["-", [4, ([a, b]) => a - b]],
  ["|", [5, ([a, b]) => a | b]],
  ["^", [5, ([a, b]) => a ^ b]],
  ["&", [5, ([a, b]) => a & b]],
  ["*", [6, ([a, b]) => a * b]],
  ["/", [6, ([a, b]) => a / b]],
  ["%", [6, ([a, b]) => a % b]],
  ["<<", [6, ([a, b]) => a << shift(b)]],
  [">>", [6, ([a, b]) => BigInt.asUintN(64, a) >> shift(b)]],
]);

const UNARY = new Map<string, Apply>([
  ["-", ([a]) => -a],
  ["+", ([a]) => a],
  ["~", ([a]) => ~a],
  ["!", ([a]) => BigInt(a === 0n)],
]);

const larger = (a: bigint, b: bigint) => (a > b ? a : b);
const alignTo = (value: bigint, to: bigint) => ((value + to - 1n) / to) * to;

/** What llc writes to count a kernel's registers over its callees. An arity of 0 means any. */
const FUNCTIONS = new Map<string, readonly [arity: number, apply: Apply]>([
  ["max", [0, (args) => args.reduce(larger)]],
  ["or", [0, (args) => args.reduce((a, b) => a | b)]],
  ["alignto", [2, ([value, to]) => alignTo(value, to)]],
  ["totalnumvgprs", [2, ([a, v], family) => (family.hasAgprs && a !== 0n ? alignTo(v, 4n) + a : larger(a, v))]],
  [
    "extrasgprs",
    [3, ([vcc, flat, xnack], family) => BigInt(hiddenSgprs(family, vcc !== 0n, flat !== 0n, xnack !== 0n))],
  ],
]);

export class ExpressionReader {
  private nesting = 0;

  constructor(
    private readonly statement: Statement,
    private readonly scope: Scope,
  ) {}

  expression(least = 1): Expression {
    let left = this.term();
    for (;;) {
      const operator = BINARY.get(this.statement.peek().text);
      if (!operator || operator[0] < least) return left;
      const token = this.statement.take();
      left = this.operation(token, operator[1], [left, this.expression(operator[0] + 1)]);
    }
  }

  /** An expression whose value must be known by now. */
  known(): bigint {
    const token = this.statement.peek();
    const value = this.expression();
    return typeof value === "bigint" ? value : this.statement.refuse("expected a number that is known here", token);
  }

  integer(least: number, most: number, what = "this number"): number {
    const token = this.statement.peek();
    const value = this.known();
    if (value < least || value > most) this.statement.refuse(`${what} must be from ${least} to ${most}`, token);
    return Number(value);
  }

  /** An expression with no binary operator outside parentheses. */
  term(): Expression {
    if (this.nesting >= MAX_DEPTH) this.statement.refuse(`expressions nest at most ${MAX_DEPTH} deep`);
    this.nesting++;
    try {
      return this.nestedTerm();
    } finally {
      this.nesting--;
    }
  }

  private nestedTerm(): Expression {
    const { statement, scope } = this;
    const token = statement.peek();
    const unary = UNARY.get(token.text);
    if (unary) return this.operation(statement.take(), unary, [this.term()]);
    if (token.kind === "integer") return this.literal(statement.take());
    if (statement.accept("(")) {
      const inner = this.expression();
      statement.expect(")");
      return inner;
    }
    const called = FUNCTIONS.get(token.text);
    if (called && statement.acceptCall(token.text)) {
      const args = statement.list(() => this.expression());
      if (called[0] && args.length !== called[0]) statement.refuse(`${token.text} takes ${called[0]} arguments`, token);
      statement.expect(")");
      return this.operation(token, called[1], args);
    }
    if (token.kind === "nearby label" || token.text === ".")
      return { symbol: scope.nameOfPlace(statement.take()), token };
    if (token.kind !== "name" && token.kind !== "string") statement.refuse("expected an integer or a symbol");
    const symbol = statement.name();
    const words: string[] = [];
    while (statement.accept("@")) words.push(statement.take().text.toLowerCase());
    if (words.length === 0) return scope.simplify({ symbol, token });
    const relocation = RELOCATIONS.find((kind) => kind === words.join("@"));
    return relocation
      ? { symbol, relocation, token }
      : statement.refuse(`unknown relocation @${words.join("@")}`, token);
  }

  private literal(token: Token): bigint {
    const { text } = token;
    const spelled = /^0[0-7]+$/.test(text) ? `0o${text}` : /^[\da-f]+h$/i.test(text) ? `0x${text.slice(0, -1)}` : text;
    if (!/^(0x[\da-f]+|0b[01]+|0o[0-7]+|0|[1-9]\d*)$/i.test(spelled))
      this.statement.refuse("this is not a number", token);
    if (text.length > 80 || BigInt(spelled) >> 64n) this.statement.refuse("this number has more than 64 bits", token);
    return BigInt.asIntN(64, BigInt(spelled));
  }

  private operation(token: Token, apply: Apply, args: Expression[]): Expression {
    const depth =
      args.reduce((most, arg) => Math.max(most, typeof arg === "object" && "depth" in arg ? arg.depth : 0), 0) + 1;
    if (depth > MAX_DEPTH) this.statement.refuse(`expressions nest at most ${MAX_DEPTH} deep`, token);
    return this.scope.simplify({ token, apply, args, depth });
  }
}
