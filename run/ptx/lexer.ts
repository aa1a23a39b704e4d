// PTX's tokens, one at a time. A word keeps its dots, so `ld.global.u32` and `%tid.x` are one token each.

import type { Sources } from "../../ir/support/sources.js";
import { Lines } from "./lines.js";

const BLANK = /\s+|\/\/[^\r\n]*|\/\*[\s\S]*?\*\//y;
const TOKEN = new RegExp(
  [
    /[A-Za-z_$%][\w$]*(?:\.\w+(?:::\w+)*)*/,
    /\.[A-Za-z_]\w*/,
    /0[xXfFdDbB]\w+/,
    /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?U?/,
    /"(?:[^"\\\r\n]|\\.)*"/,
    /<<|>>|[-+*/~!&|^<>=,;:@(){}[\]]/,
  ]
    .map((part) => part.source)
    .join("|"),
  "y",
);

export class Lexer {
  /** The current token, and empty at the end. */
  token = "";
  position = 0;
  readonly lines = new Lines();
  private readonly base: number;
  private end = 0;

  constructor(
    private readonly text: string,
    private readonly sources: Sources,
    file: string,
  ) {
    this.base = sources.addText(file, text);
    this.next();
  }

  /** Returns the token that it leaves. */
  next(): string {
    const { text, token } = this;
    for (BLANK.lastIndex = this.end; BLANK.test(text); ) this.end = BLANK.lastIndex;
    this.position = this.base + this.end;
    TOKEN.lastIndex = this.end;
    if (text.startsWith("/*", this.end)) this.fail("this comment never ends");
    this.token = TOKEN.exec(text)?.[0] ?? "";
    if (!this.token && this.end < text.length)
      this.fail(`unexpected character '${String.fromCodePoint(text.codePointAt(this.end) ?? 0)}'`);
    this.end += this.token.length;
    return token;
  }

  /** For the directives that end with their line. Returns what follows the current token there. */
  skipLine(): string {
    const start = this.end;
    while (this.end < this.text.length && !"\r\n".includes(this.text[this.end])) this.end++;
    const rest = this.text.slice(start, this.end);
    this.next();
    return rest;
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(`'${token}'`);
  }

  get atWord(): boolean {
    return /^[A-Za-z_$%]/.test(this.token);
  }

  word(what: string): string {
    return this.atWord ? this.next() : this.expected(what);
  }

  expected(what: string): never {
    this.fail(`expected ${what}, found ${this.token ? `'${this.token}'` : "the end of the file"}`);
  }

  fail(message: string, position = this.position): never {
    this.sources.fail(message, position);
  }
}
