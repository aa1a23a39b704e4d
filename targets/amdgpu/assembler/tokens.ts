// Splits assembly text into statements, one a line, and walks the tokens of one.

import type { Location } from "../../../ir/support/diagnostics.js";
import { refuseUtf16 } from "../../../ir/support/sources.js";

export interface Token {
  readonly kind: "name" | "integer" | "float" | "nearby label" | "string" | "symbol" | "end";
  readonly text: string;
  readonly line: number;
  readonly column: number;
}

/** What is wrong at a token. Trying a row of the match table throws many, so it is not an Error, which costs a stack. */
export class Refusal {
  constructor(
    readonly message: string,
    readonly token: Token,
  ) {}
}

const KINDS = ["float", "nearby label", "integer", "name", "string", "symbol"] as const;
const TOKEN =
  /\s*(?:((?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?(?![\w.$])|\d+e[-+]?\d+\b)|(\d+[bf]\b)|(\d\w*)|([a-z_.$][\w.$]*)|("(?:[^"\\]|\\.)*")|(::|<<|>>|[<>=!]=|<>|&&|\|\||\/[/*]|\S))/iy;

export class Source {
  readonly lines: readonly string[];
  /** The index of the next line. */
  next = 0;

  constructor(
    text: string,
    private readonly file: string,
  ) {
    refuseUtf16(file, text);
    this.lines = text.split(/\r\n?|\n/);
  }

  locate({ line, column }: Pick<Token, "line" | "column">): Location {
    return { file: this.file, line: line + 1, column: column + 1, lineText: this.lines[line] };
  }

  /** Undefined at the end of the text. A block comment may carry a statement over several lines. */
  statement(): Statement | undefined {
    if (this.next >= this.lines.length) return undefined;
    let line = this.next++;
    const tokens: Token[] = [];
    let end = 0;
    for (let at = 0; ; ) {
      TOKEN.lastIndex = at;
      const found = TOKEN.exec(this.lines[line]);
      if (!found) break;
      let group = 1;
      while (found[group] === undefined) group++;
      const text = found[group];
      at = TOKEN.lastIndex;
      const token = { kind: KINDS[group - 1], text, line, column: at - text.length };
      if (text === ";" || text === "//" || (text === "#" && tokens.length === 0)) break;
      if (text === "/*") {
        for (at = this.lines[line].indexOf("*/", at) + 2; at < 2; at = this.lines[line].indexOf("*/") + 2) {
          if (this.next >= this.lines.length) throw new Refusal("this comment does not end", token);
          line = this.next++;
        }
      } else tokens.push(token);
      end = at;
    }
    tokens.push({ kind: "end", text: "", line, column: end });
    return new Statement(tokens);
  }
}

export class Statement {
  position = 0;

  constructor(readonly tokens: readonly Token[]) {}

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  get atEnd(): boolean {
    return this.peek().kind === "end";
  }

  take(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.position++;
    return token;
  }

  accept(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.position++;
    return true;
  }

  /** Takes `name(`. */
  acceptCall(name: string): boolean {
    if (this.peek().text !== name || this.peek(1).text !== "(") return false;
    this.position += 2;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.refuse(`expected '${text}'`);
  }

  expectEnd(): void {
    if (!this.atEnd) this.refuse("expected the end of the line");
  }

  refuse(message: string, token = this.peek()): never {
    throw new Refusal(message, token);
  }

  /** Items with commas between them. */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  /** A name, which may be in quotes. */
  name(): string {
    if (this.peek().kind === "name") return this.take().text;
    if (this.peek().kind !== "string") this.refuse("expected a name");
    const token = this.peek();
    const name = new TextDecoder().decode(this.string());
    return name === "" || name.includes("\0") ? this.refuse("a name cannot be empty or hold a zero byte", token) : name;
  }

  string(): Uint8Array {
    const token = this.take();
    if (token.kind !== "string") this.refuse("expected a string in quotes", token);
    const pieces = token.text.slice(1, -1).split(/\\([0-7]{1,3}|x[0-9a-f]+|.)/i);
    const escaped = (code: string) => {
      if (/^[0-7]|^x./i.test(code)) return /^x/i.test(code) ? parseInt(code.slice(1).slice(-2), 16) : parseInt(code, 8);
      return ESCAPES.get(code) ?? this.refuse(`unknown escape \\${code}`, token);
    };
    return Uint8Array.from(
      pieces.flatMap((piece, index) => (index % 2 ? escaped(piece) : [...new TextEncoder().encode(piece)])),
    );
  }
}

const ESCAPES = new Map(Object.entries({ b: 8, t: 9, n: 10, f: 12, r: 13, '"': 34, "\\": 92 }));
