// The syntax tree to IR. The builder makes the phis and checks the types, and `at` points its errors at the source.

import { type Declaration, type FunctionBuilder, ModuleBuilder, type Type, types, type Value } from "dagsel/ir";
import { fail, type Token } from "./lexer.js";
import type { Definition, Expression, Statement } from "./parser.js";

const { i1, i32, f32, ptr } = types;

/** A variable, or an element of an array. */
type Place = { get(): Value; set(value: Value): void };
type Scope = Map<string, Place | { array: Value; element: Type }>;

const TYPES = { int: i32, float: f32, bool: i1 };
/** For integers, and for floats. */
const ARITHMETIC = {
  "+": ["add", "fadd"],
  "-": ["sub", "fsub"],
  "*": ["mul", "fmul"],
  "/": ["sdiv", "fdiv"],
  "%": ["srem", "frem"],
} as const;
const COMPARISONS = {
  "==": ["eq", "oeq"],
  "!=": ["ne", "une"],
  "<": ["slt", "olt"],
  "<=": ["sle", "ole"],
  ">": ["sgt", "ogt"],
  ">=": ["sge", "oge"],
} as const;
const MATHS = ["sqrt", "exp", "log", "log2", "sin", "cos", "tanh", "floor"] as const;

const find = <T>(table: Record<string, T>, { text }: Token) => (Object.hasOwn(table, text) ? table[text] : undefined);
const typeNamed = (token: Token) => find<Type>(TYPES, token) ?? fail(`'${token.text}' is not a type`, token);

export function generate(definitions: Definition[]) {
  const m = new ModuleBuilder();
  // All are declared before any is defined, so that they can call each other.
  const functions = new Map<string, Declaration>();
  for (const { name, params, result } of definitions) {
    const typed = Object.fromEntries(params.map((p) => [p.name.text, p.isArray ? ptr : typeNamed(p.type)]));
    if (Object.keys(typed).length < params.length) fail("two parameters have one name", name);
    const options = { location: name.location };
    functions.set(
      name.text,
      result ? m.function(name.text, typed, typeNamed(result), options) : m.kernel(name.text, typed, options),
    );
  }
  for (const { name, params, body } of definitions) {
    functions.get(name.text)?.define((b, args) => {
      const scope: Scope = new Map();
      for (const { name, type, isArray } of params) {
        const [value, element] = [args[name.text], typeNamed(type)];
        scope.set(name.text, isArray ? { array: value, element } : b.variable(element, value, name.text));
      }
      generateBlock(b, functions, scope, body);
    });
  }
  return m.finish();
}

function generateBlock(
  b: FunctionBuilder,
  functions: Map<string, Declaration>,
  outer: Scope,
  block: Statement[],
): void {
  const scope = new Map(outer);
  const nested = (statements: Statement[]) => () => generateBlock(b, functions, scope, statements);
  const evaluate = (expression: Expression): Value => b.at(expression.token.location, () => compute(expression));

  function place(e: Expression): Place {
    const found = scope.get(e.token.text) ?? fail(`'${e.token.text}' is not a variable`, e.token);
    if (e.kind === "name" && "get" in found) return found;
    if (e.kind !== "index" || "get" in found) fail("arrays, and nothing else, take an index", e.token);
    const address = b.gep(found.element, found.array, evaluate(e.index), "inbounds");
    const typed = (value: Value) => (value.type === found.element ? value : fail(`expected ${found.element}`, e.token));
    return { get: () => b.load(found.element, address), set: (value) => b.store(typed(value), address) };
  }

  function compute(e: Expression): Value {
    if (e.kind === "number") return b.constant(e.token.text.includes(".") ? f32 : i32, Number(e.token.text));
    if (e.kind === "call") return call(e.token, e.args.map(evaluate));
    if (e.kind === "binary") return binary(e.token, evaluate(e.left), () => evaluate(e.right));
    if (e.kind !== "negate") return place(e).get();
    const operand = evaluate(e.operand);
    return operand.type === f32 ? b.fneg(operand) : b.sub(0, operand);
  }

  function binary(operator: Token, left: Value, right: () => Value): Value {
    const isFloat = left.type === f32;
    const conditions = find(COMPARISONS, operator);
    if (conditions) return isFloat ? b.fcmp(conditions[1], left, right()) : b.icmp(conditions[0], left, right());
    const names = find(ARITHMETIC, operator);
    if (names) return isFloat ? b[names[1]](left, right()) : b[names[0]](left, right());
    // The right side of && and || runs only if it matters.
    const result = b.variable(i1, left);
    b.if(operator.text === "&&" ? left : b.xor(left, true), () => result.set(right()));
    return result.get();
  }

  function call(name: Token, args: Value[]): Value {
    const callee = functions.get(name.text);
    if (callee) return b.call(callee, args);
    const [x, y] = args;
    const signature = `${name.text}(${args.map(({ type }) => type)})`;
    const maths = MATHS.find((each) => signature === `${each}(float)`);
    if (maths) return b[maths](x);
    if (signature === "pow(float,float)") return b.pow(x, y);
    if (signature === "thread()") return b.globalId();
    if (signature === "int(float)") return b.fptosiSat(x, i32);
    if (signature === "float(i32)") return b.sitofp(x, f32);
    if (name.text !== "print") fail(`there is no function ${signature}`, name);
    b.printf(`${args.map(({ type }) => (type === f32 ? "%g" : "%d")).join(" ")}\n`, ...args);
    return b.constant(i32, args.length);
  }

  function run(s: Statement): void {
    if (s.kind === "let") {
      const value = evaluate(s.value);
      scope.set(s.token.text, b.variable(value.type, value, s.token.text));
    } else if (s.kind === "assign") place(s.target).set(evaluate(s.value));
    else if (s.kind === "if") b.if(evaluate(s.condition), nested(s.body), nested(s.otherwise));
    else if (s.kind === "while") b.while(() => evaluate(s.condition), nested(s.body));
    else if (s.kind === "break") b.break();
    else if (s.kind === "return") b.return(s.value && evaluate(s.value));
    else if ("value" in s && s.value) evaluate(s.value);
  }

  for (const statement of block) if (!b.ended) b.at(statement.token.location, () => run(statement));
}
