// Source lines in assembly. PTX and AMDGPU's text spell `.file` and `.loc` alike.

import { once } from "../../ir/support/memo.js";
import type { SourceLine } from "../../ir/support/source-lines.js";
import type { Sources } from "../../ir/support/sources.js";

/** Follows a module's instructions in order, and says where the line changes. One without a line continues the last. */
export class LineFollower {
  private last: SourceLine | undefined = undefined;

  constructor(private readonly sources: Sources) {}

  /** A function never continues the line of the one before it. */
  enter(position: number): SourceLine | undefined {
    this.last = this.sources.lineOf(position) ?? (this.last && { file: this.last.file, line: 0, column: 0 });
    return this.last;
  }

  step(position: number): SourceLine | undefined {
    const { last } = this;
    const next = this.sources.lineOf(position);
    if (!next || (next.line === last?.line && next.column === last.column && next.file === last.file)) return undefined;
    this.last = next;
    return next;
  }
}

export class LineDirectives {
  private readonly numbers = new Map<string, number>();

  loc({ file, line, column }: SourceLine): string {
    return `.loc ${once(this.numbers, file, () => this.numbers.size + 1)} ${line} ${column}`;
  }

  /** One for each file that a `loc` has named. */
  files(): string[] {
    return [...this.numbers].map(([file, number]) => `.file ${number} "${escaped(file)}"`);
  }
}

/** ptxas takes only ASCII, and ends a string at any quote, so the rest is in octal. */
function escaped(name: string): string {
  const octal = (byte: number) => `\\${byte.toString(8).padStart(3, "0")}`;
  return name
    .replaceAll("\\", "\\\\")
    .replace(/[^ !#-~]+/g, (run) => Array.from(new TextEncoder().encode(run), octal).join(""));
}
