// `.file` and `.loc`, which give instructions their source lines. One that makes no sense gives no line, and is no fault.

import { pathOf, type SourceLine, sourceLine } from "../../ir/support/source-lines.js";

const FILE = /^\s*(\d+)\s*"((?:[^"\\]|\\.)*)"(?:\s*"((?:[^"\\]|\\.)*)")?/;
const LOC = /^\s*(\d+)\s+(\d+)(?:\s+(\d+))?/;

function unescaped(text: string): string {
  const byteOf = (code: string) => Number.parseInt(code, 8);
  return text.replace(
    /(?:\\[0-7]{1,3})+|\\(["\\])/g,
    (run, letter: string | undefined) =>
      letter ?? new TextDecoder().decode(Uint8Array.from(run.split("\\").slice(1), byteOf)),
  );
}

export class Lines {
  /** They may come after the code. */
  private readonly files = new Map<number, string>();
  private readonly marks = new Map<number, readonly number[]>();
  private current: readonly number[] | undefined = undefined;

  /** Each takes the rest of its directive's line. A file's directory may be a string of its own. */
  file(rest: string): void {
    const [, number, first, second] = FILE.exec(rest) ?? [];
    if (number === undefined) return;
    const [directory, name] = second === undefined ? ["", first] : [first, second];
    this.files.set(Number(number), pathOf(unescaped(directory), unescaped(name)));
  }

  loc(rest: string): void {
    this.current = LOC.exec(rest)?.slice(1).map(Number);
  }

  endFunction(): void {
    this.current = undefined;
  }

  instruction(position: number): void {
    if (this.current) this.marks.set(position, this.current);
  }

  readonly lineAt = (position: number): SourceLine | undefined => {
    const [number, line, column] = this.marks.get(position) ?? [];
    const file = this.files.get(number);
    return file === undefined ? undefined : sourceLine(file, line, column);
  };
}
