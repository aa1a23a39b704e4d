// Reads constants. Each that it returns has the type asked for and is well formed, constant expressions included.

import { constant, constantNode, FALSE, isValue, memberOf, TRUE, undef, zero } from "../core/constants.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i1, i8, Kind, type Type } from "../core/types.js";
import { repeated, tabulate } from "../support/lists.js";
import { faultOf } from "../verify/verify-types.js";
import { type Lexer, MAX_NESTING, Token } from "./lexer.js";
import { floatLiteral, longInteger } from "./literals.js";
import type { Name } from "./names.js";
import { expectEntity } from "./outline.js";
import { type Operands, readCondition, readFlags, readOperation } from "./read-operations.js";
import type { TypeReader } from "./read-types.js";
import { unescapeBytes } from "./strings.js";
import { Form } from "./words.js";

const REFUSED = new Set(["dso_local_equivalent", "no_cfi", "ptrauth"]);
const KEPT_FLOATS = 1024;
const KEPT_INTEGERS = 256;

export class ConstantReader implements Operands {
  /** Where each alias that hasn't been read yet has its type; -1 while it is being read. */
  readonly aliases = new Map<Name, number>();
  /** These are left out of the module, and a use of one is refused. */
  readonly threadLocals = new Set<Name>();
  private onlyMentions = false;
  /** How many numbers have needed a node of their own. */
  made = 0;
  private readonly integers = new Array<Node | undefined>(KEPT_INTEGERS).fill(undefined);
  /** By spelling. Code names few floats, and those often. */
  private readonly floats = new Map<string, Node>();

  constructor(
    private readonly lex: Lexer,
    private readonly types: TypeReader,
  ) {}

  typed(): Node {
    return this.read(this.types.read());
  }

  second(type: Type): Node {
    return this.member(type);
  }

  make(op: Op, type: Type, args: Node[]): Node {
    return constantNode(op, type, args);
  }

  read(type: Type): Node {
    const { lex } = this;
    if (lex.is(Token.Integer) && type.kind === Kind.Int) {
      const { value } = lex;
      lex.next();
      return this.integer(type, value);
    }
    const { start } = lex;
    lex.enter();
    const node = this.other(type);
    lex.leave();
    if (node.type !== type) lex.fail(`this constant has type '${node.type}', but '${type}' is expected`, start);
    return node;
  }

  private integer(type: Type, value: number): Node {
    const slot = (value + 31 * type.id) & (KEPT_INTEGERS - 1);
    const known = this.integers[slot];
    if (known?.type === type && isValue(known, value)) return known;
    this.made++;
    this.integers[slot] = constant(type, value);
    return this.integers[slot];
  }

  /** Reads constants that no code will get. */
  mentioning<T>(read: () => T): T {
    this.onlyMentions = true;
    const result = read();
    this.onlyMentions = false;
    return result;
  }

  /** The address of the global that is the current token, or of what it is an alias of. */
  global(): Node {
    const { lex } = this;
    if (this.threadLocals.size > 0 && this.threadLocals.has(lex.name) && !this.onlyMentions) {
      lex.refuse(`'${lex.spelling}' is 'thread_local', which is not supported; use an alloca`);
    }
    const node = lex.name.global ?? this.alias(lex.name);
    lex.next();
    return node;
  }

  alias(name: Name): Node {
    const { lex } = this;
    const position = this.aliases.get(name);
    if (position === undefined) return lex.fail(`'${lex.spelling}' is neither defined nor declared`);
    if (position < 0) lex.fail(`'${lex.spelling}' is an alias of itself`);
    this.aliases.set(name, -1);
    name.global = lex.detour(position, () => {
      this.types.resultOrFunction();
      lex.expect(Token.Comma);
      const { start } = lex;
      const aliasee = lex.word.form === Form.None ? this.typed() : this.expression();
      this.checkAliasee(aliasee, start);
      expectEntity(lex);
      return aliasee;
    });
    return name.global;
  }

  /** Aliases of aliases could otherwise make a constant deeper or larger than any text. */
  private checkAliasee(aliasee: Node, at: number): void {
    let depth = 0;
    for (let node = aliasee; node.op !== Op.Global; node = node.args[0]) {
      const isStep = node.args.length > 0 && node.args.every((arg, i) => i === 0 || arg.op === Op.Const);
      if (!isStep || aliasee.type.kind !== Kind.Pointer) {
        this.lex.fail("an alias must stand for a global's address, or for one at a fixed offset from it", at);
      }
      if (++depth > MAX_NESTING) this.lex.tooDeep(at);
    }
  }

  expression(): Node {
    const { lex } = this;
    const { word, start } = lex;
    lex.next();
    const flags = readFlags(lex, word);
    const condition = readCondition(lex, word);
    if (lex.eatWord("inrange")) lex.skip();
    lex.expect(Token.OpenParen);
    const node = readOperation(lex, this.types, this, word) ?? lex.fail(`'${word.text}' can't be a constant`, start);
    lex.expect(Token.CloseParen);
    node.flags = flags;
    node.imm = condition;
    const fault = faultOf(node);
    if (fault !== undefined) lex.fail(fault, start);
    return node.op === Op.BitCast && node.args[0].type === node.type ? node.args[0] : node;
  }

  private other(type: Type): Node {
    const { lex } = this;
    if (lex.is(Token.Global)) return this.global();
    if (lex.word.form !== Form.None && lex.word.form !== Form.Other && this.opensExpression()) return this.expression();
    const node = this.single(type);
    if (node !== undefined) {
      lex.next();
      return node;
    }
    if (type.kind === Kind.Vector && lex.eat(Token.Less)) return this.members(type, Token.Greater);
    if (type.kind === Kind.Vector && lex.eatWord("splat")) {
      lex.expect(Token.OpenParen);
      const lane = this.member(type.element);
      lex.expect(Token.CloseParen);
      return constantNode(Op.Aggregate, type, repeated(lane, type.length));
    }
    if (type.kind === Kind.Array && lex.word.text === "c") return this.string(type);
    if (type.kind === Kind.Array && lex.eat(Token.OpenBracket)) return this.array(type);
    if (type.kind === Kind.Struct && lex.is(type.packed ? Token.Less : Token.OpenBrace)) {
      if (type.packed) lex.next();
      lex.expect(Token.OpenBrace);
      const struct = this.members(type, Token.CloseBrace);
      if (type.packed) lex.expect(Token.Greater);
      return struct;
    }
    if (type.kind === Kind.Pointer && lex.spelling === "blockaddress" && lex.peek() === Token.OpenParen) {
      // Only `indirectbr`, which is refused, can tell it from any other address that isn't null.
      lex.next();
      lex.skip();
      return constant(type, 1);
    }
    if (REFUSED.has(lex.spelling)) lex.refuse(`'${lex.spelling}' constants are not supported`);
    return lex.expected(`a ${lex.is(Token.Local) ? "constant" : "value"} of type '${type}'`);
  }

  /** Tells `add (…)` from the next instruction, where an operand has been left out. */
  private opensExpression(): boolean {
    const { lex } = this;
    return lex.peek() === Token.OpenParen || lex.detour(lex.end, () => lex.word.type === undefined);
  }

  /** A constant that is one token. */
  private single(type: Type): Node | undefined {
    const { lex } = this;
    switch (lex.word.text) {
      case "undef":
      case "poison":
        return undef(type);
      case "none":
        return type.keyword === "token" ? undef(type) : undefined;
      case "zeroinitializer":
        return type.kind === Kind.Foreign && type.bits === 0 ? undef(type) : zero(type);
      case "null":
        return type.kind === Kind.Pointer ? zero(type) : undefined;
      case "true":
        return type === i1 ? TRUE : undefined;
      case "false":
        return type === i1 ? FALSE : undefined;
    }
    if (type.kind === Kind.Int) return longInteger(lex, type);
    return type.kind !== Kind.Vector && type.bits > 0 ? this.float(type) : undefined;
  }

  private float(type: Type): Node | undefined {
    const { lex, floats } = this;
    const { spelling } = lex;
    const known = floats.get(spelling);
    if (known?.type === type) return known;
    this.made++;
    const node = floatLiteral(lex, type);
    if (node !== undefined && floats.size < KEPT_FLOATS) floats.set(spelling, node);
    return node;
  }

  private member(expected: Type): Node {
    const { start } = this.lex;
    const type = this.types.read();
    if (type !== expected) this.lex.fail(`expected a constant of type '${expected}', not '${type}'`, start);
    return this.read(type);
  }

  /** Steps to the member with that index, which must be there. */
  private separator(type: Type, index: number, close: Token): void {
    const { lex } = this;
    if (lex.is(close)) lex.fail(`'${type}' has ${type.length} members, but this constant has only ${index}`);
    if (index > 0) lex.expect(Token.Comma);
  }

  private close(type: Type, close: Token): void {
    const { lex } = this;
    if (lex.is(Token.Comma)) lex.fail(`'${type}' has only ${type.length} members, but this constant has more`);
    lex.expect(close);
  }

  private members(type: Type, close: Token, args: Node[] = []): Node {
    while (args.length < type.length) {
      this.separator(type, args.length, close);
      args.push(this.member(type.member(args.length)));
    }
    this.close(type, close);
    return constantNode(Op.Aggregate, type, args);
  }

  private array(type: Type): Node {
    const { element, length } = type;
    const size = element.bits / 8;
    const isScalar = element.kind === Kind.Int || element.kind === Kind.Float;
    // A length that the text can't live up to mustn't be allocated.
    if (!isScalar || ![1, 2, 4, 8].includes(size) || length === 0 || length > this.lex.text.length) {
      return this.members(type, Token.CloseBracket);
    }
    const bytes = new Uint8Array(length * size);
    const view = new DataView(bytes.buffer);
    const data = constantNode(Op.Data, type, [], bytes);
    for (let i = 0; i < length; i++) {
      this.separator(type, i, Token.CloseBracket);
      const node = this.member(element);
      if (node.op !== Op.Const) {
        const before = tabulate(i, (index) => memberOf(data, index));
        return this.members(type, Token.CloseBracket, [...before, node]);
      }
      if (typeof node.aux === "bigint") view.setBigInt64(i * size, node.aux, true);
      else for (let b = 0; b < size; b++) bytes[i * size + b] = node.imm >> Math.min(b * 8, 31);
    }
    this.close(type, Token.CloseBracket);
    return data;
  }

  private string(type: Type): Node {
    const { lex } = this;
    const { start } = lex;
    lex.next();
    if (!lex.is(Token.String)) lex.expected("a quoted string");
    const bytes = unescapeBytes(lex.spelling.slice(1, -1));
    if (type.element !== i8 || type.length !== bytes.length) {
      lex.fail(`this string has type '[${bytes.length} x i8]', but '${type}' is expected`, start);
    }
    lex.next();
    return constantNode(Op.Data, type, [], bytes);
  }
}
