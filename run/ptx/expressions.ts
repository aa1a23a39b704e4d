// Parses operands, and folds the constant expressions in them.

import type { Lexer } from "./lexer.js";
import type { Operand, Scalar } from "./syntax.js";

export const MAX_NESTING = 200;

const OPERATORS = new Map<string, { binding: number; apply(a: bigint, b: bigint): bigint }>([
  ["*", { binding: 6, apply: (a, b) => a * b }],
  ["/", { binding: 6, apply: (a, b) => a / b }],
  ["+", { binding: 5, apply: (a, b) => a + b }],
  ["-", { binding: 5, apply: (a, b) => a - b }],
  ["<<", { binding: 4, apply: (a, b) => a << (b & 63n) }],
  [">>", { binding: 4, apply: (a, b) => a >> (b & 63n) }],
  ["&", { binding: 3, apply: (a, b) => a & b }],
  ["^", { binding: 2, apply: (a, b) => a ^ b }],
  ["|", { binding: 1, apply: (a, b) => a | b }],
]);

export function parseList<T>(lexer: Lexer, close: string, item: () => T): T[] {
  const items: T[] = [];
  if (lexer.accept(close)) return items;
  do items.push(item());
  while (lexer.accept(","));
  if (!lexer.accept(close)) lexer.expected(`',' or '${close}'`);
  return items;
}

/** Parentheses make a list in a call, and group an expression elsewhere. */
export function parseOperand(lexer: Lexer, inCall: boolean): Operand {
  const { position } = lexer;
  const scalar = () => parseScalar(lexer);
  if (inCall && lexer.accept("(")) return { kind: "list", items: parseList(lexer, ")", scalar), position };
  if (lexer.accept("{")) return { kind: "vector", items: parseList(lexer, "}", scalar), position };
  if (lexer.accept("[")) {
    const base = scalar();
    lexer.expect("]");
    return { kind: "address", base, position };
  }
  const first = scalar();
  return lexer.accept("|") ? { kind: "pair", items: [first, scalar()], position } : first;
}

export function parseCount(lexer: Lexer): number {
  const count = parseUnary(lexer, 0);
  if (count.kind !== "integer" || count.value < 0n || count.value > 2n ** 40n)
    lexer.fail("expected a count", count.position);
  return Number(count.value);
}

export function parseScalar(lexer: Lexer, least = 0, depth = 0): Scalar {
  let left = parseUnary(lexer, depth);
  for (;;) {
    const { token, position } = lexer;
    const operator = OPERATORS.get(token);
    if (!operator || operator.binding <= least || (token === "|" && left.kind === "name")) return left;
    lexer.next();
    const right = parseScalar(lexer, operator.binding, depth + 1);
    if (right.kind !== "integer" || left.kind === "float" || (left.kind === "name" && !"+-".includes(token)))
      lexer.fail(`'${token}' can't take these operands`, position);
    if (token === "/" && right.value === 0n) lexer.fail("division by zero", position);
    if (left.kind === "name") left = { ...left, offset: operator.apply(left.offset, right.value) };
    else left = { ...left, value: BigInt.asIntN(64, operator.apply(left.value, right.value)) };
  }
}

function parseUnary(lexer: Lexer, depth: number): Scalar {
  const { token, position } = lexer;
  if (depth > MAX_NESTING) lexer.fail("this expression is nested too deeply");
  const inParentheses = () => {
    const inner = parseScalar(lexer, 0, depth + 1);
    lexer.expect(")");
    return inner;
  };
  if (lexer.accept("(")) return inParentheses();
  if (lexer.accept("WARP_SZ")) return { kind: "integer", value: 32n, position };
  if (lexer.atWord) {
    lexer.next();
    if (token !== "generic" || !lexer.accept("(")) return { kind: "name", name: token, offset: 0n, position };
    const inner = inParentheses();
    return inner.kind === "name" ? { ...inner, generic: true } : lexer.fail("expected a variable", inner.position);
  }
  if (["-", "+", "~", "!"].includes(token)) {
    lexer.next();
    return (
      applyUnary(token, parseUnary(lexer, depth + 1)) ?? lexer.fail(`'${token}' can't take this operand`, position)
    );
  }
  const literal = literalOf(token, position) ?? lexer.expected("an operand");
  lexer.next();
  if (literal.kind !== "integer" || !lexer.accept("(")) return literal;
  const masked = inParentheses();
  if (masked.kind === "float" || !/^ff(00)*$/.test(literal.value.toString(16)))
    lexer.fail("a mask picks one whole byte of an address or an integer", position);
  if (masked.kind === "name") return { ...masked, mask: literal.value };
  return { ...masked, value: applyMask(literal.value, masked.value) };
}

export function applyMask(mask: bigint, value: bigint): bigint {
  return (value & mask) / (mask & -mask);
}

function applyUnary(operator: string, operand: Scalar): Scalar | undefined {
  if (operator === "+") return operand;
  if (operand.kind === "name") return operator === "!" ? { ...operand, negated: !operand.negated } : undefined;
  if (operand.kind === "float")
    return operator === "-" ? { ...operand, bits: operand.bits ^ (1n << BigInt(operand.width - 1)) } : undefined;
  const { value } = operand;
  return { ...operand, value: operator === "-" ? -value : operator === "~" ? ~value : BigInt(value === 0n) };
}

function literalOf(token: string, position: number): Scalar | undefined {
  const integer = /^(?:0([0-7]+)|(0|[1-9]\d*|0x[\da-f]+|0b[01]+))U?$/i.exec(token);
  if (integer) return { kind: "integer", value: BigInt(integer[2] ?? `0o${integer[1]}`), position };
  if (/^0(f[\da-f]{8}|d[\da-f]{16})$/i.test(token))
    return { kind: "float", width: token.length === 10 ? 32 : 64, bits: BigInt(`0x${token.slice(2)}`), position };
  if (!/^[\d.]/.test(token) || !/[.e]/i.test(token) || Number.isNaN(Number(token))) return undefined;
  return { kind: "float", width: 64, bits: new BigUint64Array(Float64Array.of(Number(token)).buffer)[0], position };
}
