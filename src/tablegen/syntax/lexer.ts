// The tokens of one file. Strings come out as bytes, with line ends as `\n` however the file was saved.

import type { Sources } from "../../../ir/support/sources.js";
import { toBytes } from "../bytes.js";
import { LIMITS } from "../limits.js";

const KEYWORDS = [
  "assert",
  "bit",
  "bits",
  "class",
  "code",
  "dag",
  "def",
  "defm",
  "defset",
  "deftype",
  "defvar",
  "dump",
  "else",
  "false",
  "field",
  "foreach",
  "if",
  "in",
  "include",
  "int",
  "let",
  "list",
  "multiclass",
  "string",
  "then",
  "true",
] as const;
const PUNCTUATION = ["-", "+", "[", "]", "{", "}", "(", ")", "<", ">", ":", ";", ",", ".", "=", "?", "#"] as const;

export type TokenKind =
  | (typeof KEYWORDS)[number]
  | (typeof PUNCTUATION)[number]
  | "..."
  | "name"
  | "$name"
  | "!name"
  | "number"
  | "binary"
  | "quoted"
  | "[{"
  | "directive"
  | "end";

const WORDS = new Map<string, TokenKind>(KEYWORDS.map((word) => [word, word]));
const SIGNS = Array.from({ length: 128 }, (_, code) => PUNCTUATION.find((sign) => sign.charCodeAt(0) === code));
const ESCAPES = new Map(Object.entries({ "\\": "\\", "'": "'", '"': '"', t: "\t", n: "\n" }));

const NUMBER = /0x[0-9a-fA-F]+|0b[01]+|\d+(?=[xb][0-9a-fA-F])(?!b[2-9a-fA-F])|\d+(?!\w)|[-+]\d+/y;
const DIRECTIVE = /#(define|ifdef|ifndef|else|endif)(?=\s|$|\/[/*])/y;
const REST_OF_LINE = /[^\r\n]*/y;
const STRING_PIECE = /[^"\\\r\n]*/y;
const COMMENT_MARK = /\/\*|\*\//g;

export class Lexer {
  /** The last token's text: a name without its `$`, `!` or `#`, and a string without its quotes. */
  text = "";
  position = 0;
  private at: number;
  private atLineStart = true;

  constructor(
    private readonly sources: Sources,
    private readonly source: string,
    private readonly base: number,
  ) {
    this.at = source.startsWith("\uFEFF") ? 1 : 0;
  }

  /** The position after the last token. */
  get end(): number {
    return this.base + this.at;
  }

  next(): TokenKind {
    this.skipBlanks();
    const { source, at: start, atLineStart } = this;
    this.position = this.base + start;
    this.atLineStart = false;
    if (start >= source.length) return "end";
    const code = source.charCodeAt(start);
    if (isLetter(code)) return WORDS.get(this.word(start)) ?? "name";
    if (isDigit(code) || code === 45 || code === 43) {
      if (this.match(NUMBER)) return this.text.startsWith("0b") ? "binary" : "number";
      if (isDigit(code)) {
        this.word(start);
        return "name";
      }
    }
    switch (source[start]) {
      case '"':
        return this.quoted();
      case "$":
      case "!":
        if (!isLetter(source.charCodeAt(start + 1))) this.fail(`a name must follow '${source[start]}'`);
        this.word(start + 1);
        return code === 36 ? "$name" : "!name";
      case "[":
        if (source[start + 1] === "{") return this.code();
        break;
      case ".":
        if (!source.startsWith("...", start)) break;
        this.at += 3;
        return "...";
      case "#":
        if (atLineStart && this.match(DIRECTIVE)) return "directive";
    }
    this.at++;
    return SIGNS[code] ?? this.refuseCharacter(source.codePointAt(start) as number);
  }

  /** Whether the next token starts with that character. */
  isNext(character: string): boolean {
    this.skipBlanks();
    return this.source[this.at] === character;
  }

  /** The name after a directive. */
  macroName(): string {
    this.match(/[ \t]*/y);
    if (!isLetter(this.source.charCodeAt(this.at))) this.fail("expected a macro name after the directive");
    return this.word(this.at);
  }

  endDirective(): void {
    this.skipBlanks();
    if (!this.atLineStart && this.at < this.source.length) this.fail("only a comment may follow a directive", this.at);
  }

  /** Passes over lines without reading them as tokens. */
  skipToDirective(): "directive" | "end" {
    for (;;) {
      this.skipBlanks();
      this.position = this.base + this.at;
      this.atLineStart = false;
      if (this.at >= this.source.length) return "end";
      if (this.match(DIRECTIVE)) return "directive";
      this.match(REST_OF_LINE);
    }
  }

  private fail(message: string, at = this.position - this.base): never {
    return this.sources.fail(message, this.base + at);
  }

  private refuseCharacter(code: number): never {
    const hint = code === 0 || code === 0xfffd ? "; is the file UTF-8 text?" : "";
    const name = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
    return this.fail(`unexpected character '${String.fromCodePoint(code)}' (${name})${hint}`);
  }

  private match(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.source)) return false;
    this.text = this.source.slice(this.at, pattern.lastIndex);
    this.at = pattern.lastIndex;
    return true;
  }

  private word(start: number): string {
    const { source } = this;
    let end = start;
    while (end < source.length && (isLetter(source.charCodeAt(end)) || isDigit(source.charCodeAt(end)))) end++;
    this.at = end;
    this.text = source.slice(start, end);
    return this.text;
  }

  private skipBlanks(): void {
    const { source } = this;
    while (this.at < source.length) {
      const code = source.charCodeAt(this.at);
      if (code === 32 || code === 9 || code === 12) this.at++;
      else if (code === 10 || code === 13) {
        this.at++;
        this.atLineStart = true;
      } else if (code !== 47) return;
      else if (source[this.at + 1] === "*") this.skipComment();
      else if (source[this.at + 1] !== "/") return;
      else {
        REST_OF_LINE.lastIndex = this.at;
        REST_OF_LINE.test(source);
        this.at = REST_OF_LINE.lastIndex;
      }
    }
  }

  private skipComment(): void {
    COMMENT_MARK.lastIndex = this.at;
    let depth = 0;
    do {
      const [mark] = COMMENT_MARK.exec(this.source) ?? this.fail("this comment has no end", this.at);
      depth += mark === "/*" ? 1 : -1;
    } while (depth > 0);
    this.at = COMMENT_MARK.lastIndex;
  }

  private quoted(): TokenKind {
    let text = "";
    for (this.at++; ; this.at += 2) {
      this.match(STRING_PIECE);
      text += this.text;
      if (this.source[this.at] !== "\\") break;
      text +=
        ESCAPES.get(this.source[this.at + 1]) ??
        this.fail(`unknown escape; there are only \\\\ \\' \\" \\t and \\n`, this.at);
    }
    if (this.source[this.at++] !== '"') this.fail("this string does not end on its line");
    this.setString(text);
    return "quoted";
  }

  private code(): TokenKind {
    const end = this.source.indexOf("}]", this.at + 2);
    if (end < 0) this.fail("this code has no '}]'");
    this.setString(this.source.slice(this.at + 2, end).replace(/\r\n?/g, "\n"));
    this.at = end + 2;
    return "[{";
  }

  private setString(text: string): void {
    if (text.length > LIMITS.size) this.fail(`a string is longer than ${LIMITS.size} bytes`);
    this.text = toBytes(text);
  }
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95;
}
