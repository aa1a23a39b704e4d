// Tokens to a syntax tree, by recursive descent.

import { fail, type Token } from "./lexer.js";

export type Expression =
  | { kind: "number" | "name"; token: Token }
  | { kind: "call"; token: Token; args: Expression[] }
  | { kind: "index"; token: Token; index: Expression }
  | { kind: "negate"; token: Token; operand: Expression }
  | { kind: "binary"; token: Token; left: Expression; right: Expression };

export type Statement =
  | { kind: "let"; token: Token; value: Expression }
  | { kind: "assign"; token: Token; target: Expression; value: Expression }
  | { kind: "if" | "while"; token: Token; condition: Expression; body: Statement[]; otherwise: Statement[] }
  | { kind: "return" | "break" | "evaluate"; token: Token; value?: Expression };

export interface Definition {
  name: Token;
  params: { name: Token; type: Token; isArray: boolean }[];
  /** A kernel has none. */
  result: Token | undefined;
  body: Statement[];
}

/** The loosest first. */
const LEVELS = [["||"], ["&&"], ["==", "!=", "<", "<=", ">", ">="], ["+", "-"], ["*", "/", "%"]];

export function parse(tokens: Token[]): Definition[] {
  let next = 0;
  const eat = (...texts: string[]) => (texts.includes(tokens[next].text) ? tokens[next++] : undefined);
  const expected = (what: string) => fail(`expected ${what}, not '${tokens[next].text}'`, tokens[next]);
  const expect = (text: string) => eat(text) ?? expected(`'${text}'`);
  const word = (what: string) => (tokens[next].kind === "word" ? tokens[next++] : expected(what));

  function before<T>(item: T, closer: string): T {
    expect(closer);
    return item;
  }

  function list<T>(opener: string, item: () => T, closer: string, separator?: string): T[] {
    const items: T[] = [];
    expect(opener);
    while (!eat(closer)) {
      if (separator && items.length > 0) expect(separator);
      items.push(item());
    }
    return items;
  }

  function primary(): Expression {
    const token = tokens[next];
    if (eat("(")) return before(expression(), ")");
    if (eat("-")) return { kind: "negate", token, operand: primary() };
    if (token.kind === "number") return { kind: "number", token: tokens[next++] };
    word("an expression");
    if (tokens[next].text === "(") return { kind: "call", token, args: list("(", expression, ")", ",") };
    return eat("[") ? { kind: "index", token, index: before(expression(), "]") } : { kind: "name", token };
  }

  function expression(level = 0): Expression {
    if (level === LEVELS.length) return primary();
    let left = expression(level + 1);
    for (let token = eat(...LEVELS[level]); token; token = eat(...LEVELS[level])) {
      left = { kind: "binary", token, left, right: expression(level + 1) };
    }
    return left;
  }

  const block = () => list("{", statement, "}");
  const last = () => before(expression(), ";");

  function statement(): Statement {
    const token = tokens[next];
    const kind = token.text;
    if (eat("let")) return { kind: "let", token: before(word("a name"), "="), value: last() };
    if (eat("return")) return { kind: "return", token, value: eat(";") ? undefined : last() };
    if (eat("break")) return before({ kind: "break", token }, ";");
    if (kind === "if" || kind === "while") {
      next++;
      return {
        kind,
        token,
        condition: expression(),
        body: block(),
        otherwise: kind === "if" && eat("else") ? block() : [],
      };
    }
    const value = expression();
    if (eat("=")) return { kind: "assign", token, target: value, value: last() };
    return before({ kind: "evaluate", token, value }, ";");
  }

  const param = () => ({
    name: before(word("a name"), ":"),
    type: word("a type"),
    isArray: Boolean(eat("[") && expect("]")),
  });

  const definitions: Definition[] = [];
  while (tokens[next].kind !== "end") {
    const { text } = eat("fn", "kernel") ?? expected("'fn' or 'kernel'");
    const [name, params] = [word("a name"), list("(", param, ")", ",")];
    definitions.push({
      name,
      params,
      result: text === "fn" ? expect("->") && word("a type") : undefined,
      body: block(),
    });
  }
  return definitions;
}
