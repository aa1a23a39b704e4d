// Reads types. A typed pointer becomes an opaque one, and a named type is read where it is first needed.

import { MAX_ADDRESS_SPACE } from "../core/access.js";
import type { DataLayout } from "../core/layout.js";
import {
  arrayType,
  foreignType,
  intType,
  Kind,
  MAX_INTEGER_BITS,
  MAX_VECTOR_LENGTH,
  pointerType,
  ptr,
  structType,
  type Type,
  vectorType,
  voidType,
} from "../core/types.js";
import { type Lexer, MAX_NESTING, Token } from "./lexer.js";
import type { Name } from "./names.js";
import { expectEntity } from "./outline.js";
import { spelled } from "./strings.js";

/** So that sizes and offsets stay exact in a double. */
const MAX_TYPE_BYTES = 2 ** 48;

export interface Signature {
  readonly params: readonly Type[];
  readonly isVariadic: boolean;
}

export class TypeReader {
  /** What the last typed pointer pointed to. */
  pointee: Type | undefined = undefined;
  /** Set by `resultOrFunction`. */
  signature: Signature | undefined = undefined;
  /** Where the last byte type, such as `b8`, was read. */
  lastBytesAt = -1;
  /** Null while a definition is being read. */
  private readonly named = new Map<Name, Type | null>();
  private readonly depths = new Map<Type, number>();
  private readonly sequences = new Map<number, Type>();
  /** A type that was met inside its own definition, and not behind a pointer so far. */
  private cyclic: Name | undefined = undefined;
  private openDefinitions = 0;

  constructor(
    private readonly lex: Lexer,
    private readonly definitions: ReadonlyMap<Name, number>,
    private readonly layout: DataLayout,
  ) {}

  readDefinitions(): void {
    for (const name of this.definitions.keys()) this.resolve(name);
  }

  /** The type of a value. */
  read(): Type {
    const { lex } = this;
    const { start } = lex;
    const type = this.resultOrFunction();
    if (this.signature !== undefined) lex.fail("a value can't have a function type; use 'ptr'", start);
    if (type === voidType) lex.fail("only a function's result can be 'void'", start);
    return type;
  }

  /** Any type. For a function type, returns its result and sets `signature`. */
  resultOrFunction(): Type {
    const { lex, cyclic } = this;
    let type = lex.word.type;
    if (type === undefined) type = this.compound();
    else lex.next();
    this.signature = undefined;
    const isPlain = !lex.is(Token.Star) && !lex.is(Token.OpenParen) && lex.word.text !== "addrspace";
    return isPlain ? type : this.suffixes(type, cyclic);
  }

  /** An optional `addrspace(N)`. */
  space(otherwise: number): number {
    const { lex } = this;
    if (!lex.eatWord("addrspace")) return otherwise;
    lex.expect(Token.OpenParen);
    const { start } = lex;
    const space = lex.is(Token.String) ? this.namedSpace() : lex.count("an address space's number");
    if (space > MAX_ADDRESS_SPACE) lex.fail(`address spaces are numbered up to ${MAX_ADDRESS_SPACE}`, start);
    lex.expect(Token.CloseParen);
    return space;
  }

  array(element: Type, length: number, at: number): Type {
    return this.checked(arrayType(element, length), [element], at);
  }

  /** "A", "G" and "P" are where the layout puts allocas, globals and functions. */
  private namedSpace(): number {
    const { lex } = this;
    if (!/^"[AGP]"$/.test(lex.spelling)) lex.expected('an address space\'s number, or "A", "G" or "P"');
    const letter = lex.string();
    return Number(
      this.layout.text
        .split("-")
        .findLast((spec) => spec[0] === letter)
        ?.slice(1) ?? 0,
    );
  }

  private suffixes(base: Type, cyclic: Name | undefined): Type {
    const { lex } = this;
    for (let type = base; ; ) {
      if (lex.is(Token.OpenParen)) this.signature = this.parameters();
      else if (lex.is(Token.Star) || lex.word.text === "addrspace") {
        const space = this.space(0);
        if (lex.eat(Token.Star)) this.pointee = type;
        else if (type !== ptr) lex.expected("'*'");
        type = pointerType(space);
        this.signature = undefined;
        this.cyclic = cyclic;
      } else return type;
    }
  }

  private parameters(): Signature {
    const { lex } = this;
    const params: Type[] = [];
    let isVariadic = false;
    lex.enter();
    lex.next();
    if (!lex.is(Token.CloseParen)) {
      do {
        isVariadic = lex.eat(Token.Dots);
        if (!isVariadic) params.push(this.read());
      } while (!isVariadic && lex.eat(Token.Comma));
    }
    lex.expect(Token.CloseParen);
    lex.leave();
    return { params, isVariadic };
  }

  private compound(): Type {
    const { lex } = this;
    const { start, name } = lex;
    if (lex.is(Token.Word)) return this.rareWord();
    if (lex.is(Token.Local)) {
      if (!this.definitions.has(name)) lex.expected("a type (no type has this name)");
      lex.next();
      // Types that point at each other needn't be read in any order.
      const isPointee = this.openDefinitions > 0 && (lex.is(Token.Star) || lex.word.text === "addrspace");
      return isPointee ? voidType : this.resolve(name);
    }
    lex.enter();
    let type: Type;
    if (lex.eat(Token.OpenBracket)) type = this.sequence(false, start);
    else if (lex.is(Token.OpenBrace)) type = this.struct(false, start);
    else if (lex.eat(Token.Less)) {
      type = lex.is(Token.OpenBrace) ? this.struct(true, start) : this.sequence(true, start);
      lex.expect(Token.Greater);
    } else return lex.expected("a type");
    lex.leave();
    return type;
  }

  private rareWord(): Type {
    const { lex } = this;
    if (lex.word.text === "target") {
      const { start } = lex;
      lex.next();
      if (!lex.is(Token.OpenParen)) lex.expected("'('");
      const end = lex.groupEnd();
      lex.skip();
      return foreignType(lex.text.slice(start, end));
    }
    if (lex.text[lex.start] === "b") this.lastBytesAt = lex.start;
    const bits = Number(/^[ib]([1-9]\d*)$/.exec(lex.spelling)?.[1] ?? lex.expected("a type"));
    if (bits > MAX_INTEGER_BITS) {
      lex.fail(`integers may have at most ${MAX_INTEGER_BITS} bits; use an array of narrower ones`);
    }
    lex.next();
    return intType(bits);
  }

  private sequence(isVector: boolean, start: number): Type {
    const { lex } = this;
    if (lex.word.text === "vscale") lex.refuse("scalable vectors are not supported; give the vector a fixed length");
    const length = lex.count("a length");
    lex.expectWord("x");
    const element = this.read();
    if (!isVector) lex.expect(Token.CloseBracket);
    const key = length < 1 << 15 ? (element.id * 2 ** 15 + length) * 2 + (isVector ? 1 : 0) : -1;
    let type = this.sequences.get(key);
    if (type === undefined) {
      type = isVector ? this.vector(element, length, start) : this.array(element, length, start);
      if (key >= 0) this.sequences.set(key, type);
    }
    return type;
  }

  private vector(element: Type, length: number, at: number): Type {
    const { lex } = this;
    if (length === 0) lex.fail("a vector needs at least one lane", at);
    if (length > MAX_VECTOR_LENGTH) lex.fail(`vectors may have at most ${MAX_VECTOR_LENGTH} lanes; use an array`, at);
    if (element.kind === Kind.Vector || (element.bits === 0 && element.kind !== Kind.Pointer)) {
      lex.fail(`a vector's lanes must be integers, floats or pointers, not '${element}'`, at);
    }
    return vectorType(element, length);
  }

  private struct(packed: boolean, start: number): Type {
    const { lex } = this;
    const fields: Type[] = [];
    lex.next();
    if (!lex.is(Token.CloseBrace)) {
      do fields.push(this.read());
      while (lex.eat(Token.Comma));
    }
    lex.expect(Token.CloseBrace);
    return this.checked(structType(fields, packed), fields, start);
  }

  /** Names let a type nest deeper than its text does. */
  private checked(type: Type, parts: readonly Type[], at: number): Type {
    if (this.depths.has(type)) return type;
    const depth = parts.reduce((most, part) => Math.max(most, this.depths.get(part) ?? 0), 0) + 1;
    if (depth > MAX_NESTING) this.lex.tooDeep(at);
    if (this.layout.sizeOf(type) > MAX_TYPE_BYTES) this.lex.fail("a type may take at most 2^48 bytes", at);
    this.depths.set(type, depth);
    return type;
  }

  private resolve(name: Name): Type {
    const known = this.named.get(name);
    if (known) return known;
    const { lex } = this;
    const spelling = `%${spelled(name.key)}`;
    if (known === null) {
      this.cyclic = name;
      return foreignType(spelling);
    }
    const position = this.definitions.get(name) ?? 0;
    this.named.set(name, null);
    this.openDefinitions++;
    const type = lex.detour(position, () => {
      lex.next();
      const body = lex.eatWord("opaque") ? foreignType(spelling) : this.read();
      expectEntity(lex);
      return body;
    });
    this.openDefinitions--;
    if (this.cyclic === name) lex.fail(`the type '${spelling}' contains itself`, position);
    this.named.set(name, type);
    return type;
  }
}
