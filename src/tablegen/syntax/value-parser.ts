// Parses types and values into checked expressions.

import { asInt } from "../conversions.js";
import { type Arguments, coerce, compose, constant, type Expr, late, NOT_YET } from "../expression.js";
import type { Store } from "../instance.js";
import { wrap } from "../integers.js";
import { LIMITS } from "../limits.js";
import {
  bitSelection,
  bitsLiteral,
  checkWidth,
  dagLiteral,
  fieldAccess,
  inclusiveRange,
  listLiteral,
  type SlicePiece,
  slice,
} from "../operators/aggregates.js";
import { ARITHMETIC } from "../operators/arithmetic.js";
import type { Call } from "../operators/call.js";
import { DAGS } from "../operators/dags.js";
import { filter, foldl, foreach, itemType, LISTS } from "../operators/lists.js";
import { REFLECTION } from "../operators/reflection.js";
import { PASTE, STRINGS } from "../operators/strings.js";
import { type ClassUse, type Parameter, Shape } from "../shape.js";
import { ANY, BIT, bitsOf, DAG, INT, listDepth, listOf, STRING, type Type } from "../types.js";
import { Bits, Code, type Rec } from "../values.js";
import type { Globals } from "./globals.js";
import type { TokenKind } from "./lexer.js";
import { Scope, usedAt } from "./scope.js";
import type { Tokens } from "./tokens.js";

const OPERATORS = new Map(Object.entries({ ...ARITHMETIC, ...STRINGS, ...LISTS, ...DAGS, ...REFLECTION }));
const BINDERS = new Map(Object.entries({ foreach, filter, foldl }));
const PLAIN_TYPES: Partial<Record<TokenKind, Type>> = { bit: BIT, int: INT, string: STRING, code: STRING, dag: DAG };

export class ValueParser {
  scope: Scope;

  constructor(
    private readonly context: Store,
    private readonly tokens: Tokens,
    private readonly globals: Globals,
  ) {
    this.scope = new Scope(context, undefined);
  }

  type(): Type {
    const { tokens, context } = this;
    const { kind, position } = tokens;
    const named = kind === "name" ? this.globals.types.get(tokens.text) : undefined;
    if (named instanceof Shape || (kind === "name" && !named)) return this.className().type;
    if (kind !== "bits" && kind !== "list") {
      const plain = named ?? PLAIN_TYPES[kind] ?? tokens.unexpected("a type");
      tokens.advance();
      return plain;
    }
    tokens.advance();
    tokens.expect("<");
    tokens.descend();
    const type = kind === "list" ? listOf(this.type()) : bitsOf(Number(tokens.expect("number")));
    tokens.ascend();
    if (type.kind === "bits" && !(type.width >= 0))
      context.fail("the width of a bits type cannot be negative", position);
    if (type.kind === "bits") checkWidth(context, type.width, position);
    if (listDepth(type) > LIMITS.nesting) context.fail(`a list is nested more than ${LIMITS.nesting} deep`, position);
    tokens.expect(">");
    return type;
  }

  private className(): Shape {
    const { position } = this.tokens;
    const name = this.tokens.expect("name", "the name of a class");
    return this.classNamed(name) ?? this.context.fail(`there is no class '${name}'`, position);
  }

  classNamed(name: string): Shape | undefined {
    const type = this.globals.types.get(name);
    return type instanceof Shape ? type : undefined;
  }

  classUse(): ClassUse {
    const { position } = this.tokens;
    const shape = this.className();
    return { shape, args: this.templateArguments(shape, position), position };
  }

  /** The `<…>` after a class or multiclass, if there is one. */
  templateArguments(owner: { name: string; parameters: readonly Parameter[] }, position: number): Arguments {
    const { tokens, context } = this;
    const { parameters } = owner;
    const args: (Expr | undefined)[] = [];
    if (tokens.accept("<") && !tokens.accept(">")) {
      let count = 0;
      let named = false;
      do {
        const start = tokens.position;
        let parameter: Parameter | undefined;
        if (tokens.at("name") && tokens.isFollowedBy("=")) {
          const name = tokens.advance();
          tokens.advance();
          named = true;
          parameter =
            parameters.find((each) => each.name === name) ??
            context.fail(`'${owner.name}' has no template argument '${name}'`, start);
        } else if (named) context.fail("a positional argument cannot follow a named one", start);
        parameter ??=
          parameters[count++] ??
          context.fail(`too many template arguments: '${owner.name}' takes ${parameters.length}`, start);
        if (args[parameter.slot]) context.fail(`the template argument '${parameter.name}' is given twice`, start);
        args[parameter.slot] = coerce(
          context,
          this.value(),
          parameter.type,
          `the template argument '${parameter.name}'`,
        );
      } while (tokens.accept(","));
      tokens.expect(">", "',' or '>'");
    }
    context.spend(parameters.length, position);
    for (const { name, slot, optional } of parameters) {
      if (!optional && !args[slot])
        context.fail(`'${owner.name}' needs a value for its template argument '${name}'`, position);
    }
    return args;
  }

  /** `asName` reads the name of a record, in which a global or unknown identifier stands for its own spelling. */
  value(asName = false): Expr {
    const { tokens } = this;
    tokens.descend();
    let value = this.suffixed(asName);
    if (tokens.at("#")) {
      const isList = value.type.kind === "list";
      const parts = [value];
      const call = this.call("'#'", value.position, parts);
      while (tokens.accept("#") && !tokens.at(":") && !tokens.at(";") && !tokens.at("{"))
        parts.push(this.suffixed(!isList));
      value = (isList ? LISTS.listconcat : PASTE).build(call);
    }
    tokens.ascend();
    return value;
  }

  paste(parts: readonly Expr[], position: number): Expr {
    return PASTE.build(this.call("a name", position, parts));
  }

  private call(name: string, position: number, args: readonly Expr[], type = ANY): Call {
    return { context: this.context, name, position, type, args, inRecord: this.scope.shape !== undefined };
  }

  private suffixed(asName: boolean): Expr {
    const { tokens, context } = this;
    let value = this.simple(asName);
    for (;;) {
      const { position } = tokens;
      if (tokens.accept("."))
        value = fieldAccess(context, value, tokens.expect("name", "the name of a field"), position);
      else if (tokens.accept("[")) value = this.slice(value, position);
      else if (!asName && tokens.accept("{"))
        value = bitSelection(context, value, this.ranges("}").reverse(), position);
      else return value;
    }
  }

  private simple(asName: boolean): Expr {
    const { tokens, context } = this;
    const { position } = tokens;
    switch (tokens.kind) {
      case "name":
        return tokens.isFollowedBy("<") ? this.classInstance() : this.identifier(tokens.advance(), position, asName);
      case "number":
        return this.number(tokens.advance(), position);
      case "binary": {
        const digits = tokens.advance().slice(2);
        checkWidth(context, digits.length, position);
        return constant(
          new Bits(Array.from(digits, (digit) => (digit === "1" ? 1 : 0)).reverse()),
          bitsOf(digits.length),
          position,
        );
      }
      case "quoted": {
        let text = tokens.advance();
        while (tokens.at("quoted")) {
          text += tokens.advance();
          context.allowString(text.length, position);
        }
        return constant(text, STRING, position);
      }
      case "[{":
        return constant(new Code(tokens.advance()), STRING, position);
      case "true":
      case "false":
        return constant(Number(tokens.advance() === "true"), INT, position);
      case "!name":
        return this.operator(tokens.advance(), position);
    }
    if (tokens.accept("?")) return constant(null, ANY, position);
    if (tokens.accept("(")) return this.dag(position);
    if (tokens.accept("{")) return bitsLiteral(context, this.values("}"), position);
    tokens.expect("[", "a value");
    const items = this.values("]");
    return listLiteral(context, items, this.typeArgument(), position);
  }

  private number(text: string, position: number): Expr {
    if (text.length < 15) return constant(Number(text) || 0, INT, position);
    const value = Math.abs(Number(text)) > 2 ** 65 ? 2n ** 65n : BigInt(text);
    if (value >= 2n ** 64n || value < -(2n ** 63n)) this.context.fail("this number does not fit 64 bits", position);
    return constant(wrap(value), INT, position);
  }

  private identifier(name: string, position: number, asName: boolean): Expr {
    const local = this.scope.findLocal(name, position);
    if (local) return local;
    if (asName) return constant(name, STRING, position);
    const { shape } = this.scope;
    for (const side of ["own", "other"] as const) {
      const record = this.context.defs[side](name);
      if (record) return constant(record, record.shape.type, position);
      const global = this.globals.variables[side](name);
      if (global) return usedAt(global, position);
      if (shape?.name === name && !shape.isClass) return late(shape.type, position, (frame) => frame.record as Rec);
    }
    const hint = this.classNamed(name) ? `; for an instance of the class, write ${name}<>` : "";
    return this.context.fail(`'${name}' is not defined${hint}`, position);
  }

  private classInstance(): Expr {
    const { shape, args, position } = this.classUse();
    const operands = args.filter((arg) => arg !== undefined);
    if (!shape.complete) operands.push(NOT_YET);
    return compose(this.context, shape.type, position, operands, (frame) =>
      this.globals.instances.get(shape, args, frame, position),
    );
  }

  /** Values with commas between them, and perhaps after them. */
  private values(close: TokenKind): Expr[] {
    const values: Expr[] = [];
    while (!this.tokens.at(close)) {
      values.push(this.value());
      if (!this.tokens.accept(",")) break;
    }
    if (!this.tokens.accept(close)) this.tokens.unexpected(`',' or '${close}'`);
    return values;
  }

  private typeArgument(): Type | undefined {
    if (!this.tokens.accept("<")) return undefined;
    const type = this.type();
    this.tokens.expect(">");
    return type;
  }

  private dag(position: number): Expr {
    const { tokens } = this;
    const parts: Expr[] = [];
    const names: (string | undefined)[] = [];
    if (!tokens.at("name") && !tokens.at("!name") && !tokens.at("?")) tokens.unexpected("the operator of a dag");
    do {
      const bare = tokens.at("$name");
      parts.push(bare ? constant(null, ANY, tokens.position) : this.value());
      names.push(bare || tokens.accept(":") ? tokens.expect("$name") : undefined);
    } while (parts.length === 1 ? !tokens.at(")") : tokens.accept(","));
    tokens.expect(")", "',' or ')'");
    return dagLiteral(this.context, parts, names, position);
  }

  private operator(name: string, position: number): Expr {
    const { tokens, context } = this;
    const bind = BINDERS.get(name);
    if (bind) return this.binding(name, bind, position);
    const operator = OPERATORS.get(name) ?? context.fail(`there is no operator !${name}`, position);
    const type = operator.typeArgument && this.typeArgument();
    if (!type && operator.typeArgument === "required") tokens.unexpected(`'<' and a type after !${name}`);
    tokens.expect("(");
    const args = name === "cond" ? this.clauses() : this.values(")");
    const { least, most } = operator;
    if (args.length < least || args.length > most) {
      const count = least === most ? least : Number.isFinite(most) ? `${least} to ${most}` : `at least ${least}`;
      context.fail(`!${name} takes ${count} operand${most === 1 ? "" : "s"}, not ${args.length}`, position);
    }
    return operator.build(this.call(`!${name}`, position, args, type));
  }

  private clauses(): Expr[] {
    const args: Expr[] = [];
    do {
      args.push(this.value());
      this.tokens.expect(":");
      args.push(this.value());
    } while (this.tokens.accept(",") && !this.tokens.at(")"));
    this.tokens.expect(")", "',' or ')'");
    return args;
  }

  /** `!foreach(item, sequence, body)`, `!filter` likewise, or `!foldl(start, list, sofar, item, body)`. */
  private binding(name: string, bind: typeof foreach, position: number): Expr {
    const { tokens, scope } = this;
    const beforeComma = <T>(parsed: T) => {
      tokens.expect(",");
      return parsed;
    };
    const variableName = () => beforeComma(tokens.expect("name", "the name of a variable"));
    const args: Expr[] = [];
    const call = this.call(`!${name}`, position, args);
    tokens.expect("(");
    const leading = bind === foldl ? beforeComma(this.value()) : variableName();
    const sequence = beforeComma(this.value());
    const layout = scope.newLayout();
    const inner = new Scope(this.context, scope, layout);
    if (typeof leading === "string") inner.bindSlot(leading, itemType(call, sequence), position);
    else {
      const sofar = variableName();
      inner.bindSlot(variableName(), itemType(call, sequence), position);
      inner.bindSlot(sofar, leading.type, position);
      args.push(leading);
    }
    this.scope = inner;
    args.push(sequence, this.value());
    this.scope = scope;
    tokens.expect(")");
    return bind(call, layout);
  }

  private slice(subject: Expr, position: number): Expr {
    const pieces: SlicePiece[] = [];
    let comma = false;
    do {
      pieces.push({ from: this.value(), to: this.rangeEnd() });
      if (!this.tokens.accept(",")) break;
      comma = true;
    } while (!this.tokens.at("]"));
    this.tokens.expect("]", "',' or ']'");
    return slice(this.context, subject, pieces, comma, position);
  }

  /** The `...b` or `-b` of a range. In `3-5` the hyphen has been read as the sign of the 5. */
  private rangeEnd(): Expr | undefined {
    const { tokens } = this;
    const { position } = tokens;
    if (tokens.accept("...") || tokens.accept("-")) return this.value();
    return tokens.at("number") && tokens.text.startsWith("-")
      ? this.number(tokens.advance().slice(1), position)
      : undefined;
  }

  /** The numbers of a range whose first value has been read. */
  range(first: Expr): number[] {
    const [from, to] = [first, this.rangeEnd() ?? first].map((end) => {
      const value =
        asInt(end.constant ?? null) ??
        this.context.fail("a range needs integers that are known as it is read; !range takes any", end.position);
      if (value < 0 || typeof value === "bigint") this.context.fail(`a range cannot include ${value}`, end.position);
      return Number(value);
    });
    return inclusiveRange(this.context, from, to, first.position);
  }

  /** Ranges with commas between them, in written order. */
  ranges(close: TokenKind): number[] {
    const all: number[] = [];
    do {
      const first = this.value();
      for (const each of this.range(first)) all.push(each);
      if (all.length > LIMITS.elements) this.context.allowElements(all.length, first.position);
    } while (this.tokens.accept(","));
    this.tokens.expect(close);
    return all;
  }
}
