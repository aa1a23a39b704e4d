// Tokens. The lexer holds the current one in its fields and allocates nothing for it; readers may seek to any position.

import type { Sources } from "../support/sources.js";
import { hashStep, Name, NameTable } from "./names.js";
import { unescapeText } from "./strings.js";
import { COLUMNS, NO_WORD, TRIE, TRIE_WIDTH, WORD_OF_STATE, type Word } from "./words.js";

/** Of types, constants and metadata. */
export const MAX_NESTING = 256;

/** Punctuation is its own character code. */
export enum Token {
  End = 0,
  Bang = 33,
  OpenParen = 40,
  CloseParen = 41,
  Star = 42,
  Comma = 44,
  Less = 60,
  Equals = 61,
  Greater = 62,
  OpenBracket = 91,
  CloseBracket = 93,
  OpenBrace = 123,
  CloseBrace = 125,
  Word = 128,
  /** These three set `name`. */
  Local,
  Global,
  Label,
  /** These three set `value`. */
  Integer,
  MetadataId,
  AttributeGroup,
  /** Any other number: a float, or an integer too long for `value`. */
  Literal,
  String,
  MetadataName,
  /** `#dbg_value` and its kin. */
  Record,
  Comdat,
  Summary,
  Dots,
}

enum Char {
  Tab = 9,
  Newline = 10,
  Return = 13,
  Space = 32,
  Quote = 34,
  Hash = 35,
  Dollar = 36,
  Percent = 37,
  Plus = 43,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Nine = 57,
  Colon = 58,
  Semicolon = 59,
  At = 64,
  Backslash = 92,
  Caret = 94,
  LowerA = 97,
  LowerX = 120,
  LowerZ = 122,
}

function charSet(letters: string): Uint8Array {
  const set = new Uint8Array(256);
  for (const letter of letters) set[letter.charCodeAt(0)] = 1;
  return set;
}

const PUNCTUATION = charSet("()*,<=>[]{}");
const MATTERS_IN_GROUP = charSet('\0"/;()[]{}');
const NO_NAME = new Name("");
const encoder = new TextEncoder();

/** One byte for each UTF-16 unit, so that positions agree with the text's, and then a zero. */
function narrow(text: string): Uint8Array {
  const codes = new Uint8Array(text.length + 2);
  const { read, written } = encoder.encodeInto(text, codes.subarray(0, text.length));
  if (read !== text.length || written !== read) encoder.encodeInto(text.replace(/[\u0080-\uffff]/g, "?"), codes);
  return codes;
}

export interface Refusal {
  readonly message: string;
  readonly at: number;
}

export class Lexer {
  token = Token.End;
  start = 0;
  end = 0;
  word: Word = NO_WORD;
  name = NO_NAME;
  /** Starts as a fraction so that the engine keeps a double here from the first. */
  value = 0.5;
  readonly names = new NameTable();
  readonly codes: Uint8Array;
  private depth = 0;
  private refusal: Refusal | undefined = undefined;

  /** The text must be the first in `sources`, so that an offset is a position. */
  constructor(
    readonly text: string,
    readonly sources: Sources,
  ) {
    this.codes = narrow(text);
  }

  seek(position: number): void {
    this.end = position;
    this.next();
  }

  /** Reads something elsewhere in the text, and comes back. */
  detour<T>(position: number, read: () => T): T {
    const back = this.start;
    this.enter();
    this.seek(position);
    const result = read();
    this.leave();
    this.seek(back);
    return result;
  }

  next(): void {
    const { codes } = this;
    let at = this.end;
    let code = codes[at];
    while (code === Char.Space || code === Char.Newline) code = codes[++at];
    this.start = at;
    if (code >= Char.LowerA && code <= Char.LowerZ) {
      this.scanWord(at);
      return;
    }
    this.word = NO_WORD;
    if (PUNCTUATION[code] === 1) this.finish(code, at + 1);
    else if (code === Char.Percent) this.scanName(Token.Local, at + 1);
    else if (code >= Char.Zero && code <= Char.Nine) this.scanNumber(at, 1);
    else this.scanOther(at);
  }

  /** A method, since a comparison of the field would narrow its type across calls that change it. */
  is(token: Token): boolean {
    return this.token === token;
  }

  eat(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  eatWord(text: string): boolean {
    if (this.word.text !== text) return false;
    this.next();
    return true;
  }

  /** Only for punctuation. */
  expect(token: Token): void {
    if (this.token !== token) this.expected(`'${String.fromCharCode(token)}'`);
    this.next();
  }

  expectWord(text: string): void {
    if (!this.eatWord(text)) this.expected(`'${text}'`);
  }

  /** An integer that isn't negative. */
  count(what: string): number {
    const { value } = this;
    if (this.token !== Token.Integer || value < 0) this.expected(what);
    this.next();
    return value <= 0x3fff_ffff ? value | 0 : value;
  }

  string(): string {
    if (this.token !== Token.String) this.expected("a quoted string");
    const text = unescapeText(this.text.slice(this.start + 1, this.end - 1));
    this.next();
    return text;
  }

  get spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  /** The first character of the next token. */
  peek(): number {
    return this.codes[this.skipBlanks(this.end)];
  }

  /** Steps over the token, or over all that it opens if it is a bracket. */
  skip(): void {
    const { token } = this;
    if (token !== Token.OpenParen && token !== Token.OpenBracket && token !== Token.OpenBrace) {
      this.next();
      return;
    }
    const end = this.groupEnd();
    if (end < 0) this.fail(`this '${this.spelling}' is never closed`);
    this.seek(end);
  }

  /** The position after the bracket that closes the current token, or -1. Only brackets of its own sort count. */
  groupEnd(): number {
    const { codes, token: open } = this;
    const close = open === Token.OpenParen ? Token.CloseParen : open + 2;
    let at = this.end;
    for (let depth = 1; depth > 0; ) {
      while (MATTERS_IN_GROUP[codes[at]] === 0) at++;
      const code = codes[at++];
      if (code === open) depth++;
      else if (code === close) depth--;
      else if (code === Char.Quote) {
        at = this.text.indexOf('"', at) + 1;
        if (at === 0) return -1;
      } else if (code === Char.Semicolon || code === Char.Slash) at = Math.max(at, this.skipBlanks(at - 1));
      else if (at > this.text.length) return -1;
    }
    return at;
  }

  enter(): void {
    if (++this.depth > MAX_NESTING) this.tooDeep();
  }

  leave(): void {
    this.depth--;
  }

  tooDeep(at = this.start): never {
    this.fail(`types and constants may nest at most ${MAX_NESTING} deep; flatten this one`, at);
  }

  fail(message: string, at = this.start): never {
    this.sources.fail(message, at);
  }

  /** Fails on something that is good LLVM IR, but that we can't even read. */
  refuse(message: string, at = this.start): never {
    this.refusal = { message, at };
    this.fail(message, at);
  }

  /** Runs a top-level reader, and returns what it refused, if anything. Other faults pass through. */
  tolerate(read: () => void): Refusal | undefined {
    this.refusal = undefined;
    try {
      read();
    } catch (error) {
      if (this.refusal === undefined) throw error;
      this.depth = 0;
    }
    return this.refusal;
  }

  expected(what: string): never {
    if (this.token === Token.End) this.fail(`expected ${what}, but the file ends`, this.text.trimEnd().length);
    const [line] = this.spelling.split(/[\r\n]/, 1);
    this.fail(`expected ${what}, but found '${line.length > 40 ? `${line.slice(0, 40)}…` : line}'`);
  }

  private finish(token: Token, end: number): void {
    this.token = token;
    this.end = end;
  }

  private skipBlanks(from: number): number {
    const { codes, text } = this;
    for (let at = from; ; ) {
      const code = codes[at];
      if (code === Char.Space || (code >= Char.Tab && code <= Char.Return)) at++;
      else if (code === Char.Semicolon) {
        while (at < text.length && codes[at] !== Char.Newline && codes[at] !== Char.Return) at++;
      } else if (code === Char.Slash && codes[at + 1] === Token.Star) {
        const close = text.indexOf("*/", at + 2);
        if (close < 0) this.fail("this comment is never closed", at);
        at = close + 2;
      } else return at;
    }
  }

  private nameEnd(from: number): number {
    let at = from;
    while (COLUMNS[this.codes[at]] !== 0) at++;
    return at;
  }

  private scanWord(start: number): void {
    const { codes } = this;
    let at = start;
    let state = 1;
    for (let column = COLUMNS[codes[at]]; column !== 0; column = COLUMNS[codes[++at]]) {
      state = TRIE[state * TRIE_WIDTH + column];
    }
    if (codes[at] === Char.Colon) this.scanLabel(start);
    else {
      this.word = WORD_OF_STATE[state];
      this.finish(Token.Word, at);
    }
  }

  private scanLabel(start: number): void {
    this.word = NO_WORD;
    this.scanName(Token.Label, start);
    this.end++;
  }

  private scanName(token: Token, start: number): void {
    const { codes } = this;
    let at = start;
    let code = codes[at];
    let number = 0;
    for (; code >= Char.Zero && code <= Char.Nine; code = codes[++at]) number = (number * 10 + code - Char.Zero) | 0;
    if (at > start && COLUMNS[code] === 0) {
      if (at - start > 9) this.fail("a numbered name may have at most nine digits");
      this.name = this.names.number(number);
    } else if (code === Char.Quote) {
      at = this.stringEnd(start);
      if (at === start + 2) this.fail("a quoted name can't be empty");
      const key = unescapeText(this.text.slice(start + 1, at - 1));
      if (key.includes("\0")) this.fail("a name can't hold a zero byte");
      this.name = this.names.string(key);
    } else {
      let hash = 0;
      for (at = start; COLUMNS[codes[at]] !== 0; at++) hash = hashStep(hash, codes[at]);
      if (at === start) this.fail(`expected a name after '${this.text[start - 1]}'`);
      this.name = this.names.slice(this.text, start, at, hash);
    }
    this.finish(token, at);
  }

  /** Sets `value`, and returns where the digits end. */
  private scanDigits(from: number, sign: number): number {
    const { codes } = this;
    let at = from;
    let value = 0;
    for (let code = codes[at]; code >= Char.Zero && code <= Char.Nine; code = codes[++at]) {
      value = value * 10 + (code - Char.Zero);
    }
    this.value = value * sign;
    return at;
  }

  private scanNumber(from: number, sign: number): void {
    const { codes } = this;
    let at = this.scanDigits(from, sign);
    // A length may touch its `x`, as in `<4x i16>`.
    const after = codes[codes[at] === Char.LowerX ? at + 1 : at];
    if (at > from && at - from <= 15 && COLUMNS[after] === 0 && after !== Char.Colon) {
      this.finish(Token.Integer, at);
      return;
    }
    at = this.nameEnd(at);
    if (codes[at] === Char.Colon && codes[this.start] !== Char.Plus) this.scanLabel(this.start);
    else if (codes[at] === Token.OpenParen && this.text.endsWith("nan", at)) {
      at = this.nameEnd(at + 1);
      this.finish(Token.Literal, codes[at] === Token.CloseParen ? at + 1 : at);
    } else this.finish(Token.Literal, codes[at] === Char.Plus ? this.nameEnd(at + 1) : at);
  }

  private stringEnd(quote: number): number {
    const close = this.text.indexOf('"', quote + 1);
    if (close < 0) this.fail("this string is never closed", quote);
    return close + 1;
  }

  private scanOther(at: number): void {
    const { codes } = this;
    const code = codes[at];
    const second = codes[at + 1];
    const isNumbered = second >= Char.Zero && second <= Char.Nine;
    if (code === Token.Bang) {
      if (isNumbered) this.finish(Token.MetadataId, this.scanDigits(at + 1, 1));
      else if (COLUMNS[second] === 0) this.finish(Token.Bang, at + 1);
      else {
        let end = this.nameEnd(at + 1);
        while (codes[end] === Char.Backslash) end = this.nameEnd(end + 1);
        this.finish(Token.MetadataName, end);
      }
    } else if (code === Char.At) this.scanName(Token.Global, at + 1);
    else if (code === Char.Minus || code === Char.Plus) this.scanNumber(at + 1, code === Char.Minus ? -1 : 1);
    else if (code === Char.Hash && isNumbered) this.finish(Token.AttributeGroup, this.scanDigits(at + 1, 1));
    else if (code === Char.Hash) this.finish(Token.Record, this.nameEnd(at + 1));
    else if (code === Char.Quote) {
      const end = this.stringEnd(at);
      if (codes[end] === Char.Colon) this.scanLabel(at);
      else this.finish(Token.String, end);
    } else if (COLUMNS[code] !== 0) {
      this.scanWord(at);
      if (this.token === Token.Label) return;
      if (code === Char.Dollar) this.finish(Token.Comdat, second === Char.Quote ? this.stringEnd(at + 1) : this.end);
      else if (code === Char.Dot && this.spelling === "...") this.token = Token.Dots;
    } else if (code === Char.Caret) this.finish(Token.Summary, this.nameEnd(at + 1));
    else if (at >= this.text.length) this.finish(Token.End, at);
    else {
      const after = this.skipBlanks(at);
      if (after === at) this.fail(`unexpected character ${describe(this.text.codePointAt(at) ?? 0)}`);
      this.seek(after);
    }
  }
}

function describe(point: number): string {
  if (point > 32 && point < 127) return `'${String.fromCharCode(point)}'`;
  return `U+${point.toString(16).toUpperCase().padStart(4, "0")}`;
}
