// Text to tokens, each with the location that errors will show.

import { DagselError, type Location } from "dagsel/ir";

export interface Token {
  readonly kind: "number" | "word" | "symbol" | "end";
  readonly text: string;
  readonly location: Location;
}

export function fail(message: string, { location }: Token): never {
  throw new DagselError([{ severity: "error", message, location }]);
}

const TOKEN = /(#.*)|(\d+(?:\.\d+)?)|([A-Za-z_]\w*)|[<>=!]=|&&|\|\||->|\S/gu;

export function tokenize(source: string, file: string): Token[] {
  const tokens: Token[] = [];
  const lines = source.trimEnd().split(/\r?\n/);
  for (const [row, lineText] of lines.entries()) {
    const at = (index: number) => ({ file, line: row + 1, column: index + 1, lineText });
    for (const match of lineText.matchAll(TOKEN)) {
      const [text, comment, number, word] = match;
      if (!comment)
        tokens.push({ kind: number ? "number" : word ? "word" : "symbol", text, location: at(match.index) });
    }
    if (row === lines.length - 1) tokens.push({ kind: "end", text: "end of file", location: at(lineText.length) });
  }
  return tokens;
}
