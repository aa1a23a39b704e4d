// Positions: one integer names a place in any of several files, so that a node or a token carries its location for free.

import { type Diagnostic, fail, type Location, type Note } from "./diagnostics.js";
import { MAX_TEXT_LENGTH } from "./limits.js";
import { pathOf, type SourceLine, sourceLine } from "./source-lines.js";

export const NOWHERE = -1;

export interface SourceText {
  readonly file: string;
  readonly text: string;
  /** For a text that was made from bitcode, `Location.within` at an offset. */
  readonly within?: ((offset: number) => string) | undefined;
  lineStarts?: number[];
  /** What its debug information says of the instruction at an offset. */
  lineAt?: (offset: number) => SourceLine | undefined;
}

/** Where to tell of something that an instruction did. */
export interface Site {
  /** Its source line, or failing that, the instruction itself. */
  readonly location?: Location | undefined;
  /** The instruction, where the location is not that. */
  readonly notes?: readonly Note[] | undefined;
}

/** Read as UTF-8, such a file has a zero after each letter, which every reader would stumble on without saying why. */
export function refuseUtf16(file: string, text: string): void {
  // Wrapped bitcode also starts with two bytes that aren't UTF-8, and then has 0x17.
  if ((/^[\xFE\xFF\uFFFD]{2}/.test(text) && text[2] !== "\x17") || /^\0?[^\0]\0[^\0]\0/.test(text)) {
    fail("this file is UTF-16; save it as UTF-8", { file, line: 1, column: 1 });
  }
}

export function textOf(bytes: Uint8Array, file: string): string {
  if (bytes.length > MAX_TEXT_LENGTH) fail(`cannot read ${file}: a text may have at most 511 MiB`);
  return new TextDecoder().decode(bytes);
}

/** An equal string. A slice of a text keeps all that text in memory, so what outlives a compile is copied. */
export function detached(slice: string): string {
  return ` ${slice}`.slice(1);
}

export class Sources {
  /** Some position may have a source line. */
  hasLines = false;
  private readonly bases: number[] = [];
  private readonly entries: (SourceText | Location | undefined)[] = [];
  private end = 0;

  /** Returns the position of the text's first character; the others follow it. */
  addText(file: string, text: string, within?: SourceText["within"]): number {
    refuseUtf16(file, text);
    return this.add({ file, text, within }, text.length + 1);
  }

  /** Gives source lines to the first text. */
  setLines(lineAt: SourceText["lineAt"]): void {
    (this.entries[0] as SourceText).lineAt = lineAt;
    this.hasLines = true;
  }

  /** A new position for something that has no text, such as an instruction from the builder. That is its source line too. */
  addLocation(location: Location | undefined): number {
    if (location) this.hasLines = true;
    return this.add(location, 1);
  }

  /** Takes in all of `other`, and returns what to add to its positions. */
  addAll(other: Sources): number {
    const shift = this.end;
    other.entries.forEach((entry, index) => {
      this.bases.push(other.bases[index] + shift);
      this.entries.push(entry);
    });
    this.end += other.end;
    this.hasLines ||= other.hasLines;
    return shift;
  }

  locate(position: number): Location | undefined {
    if (position < 0 || position >= this.end) return undefined;
    const index = lastAtMost(this.bases, position);
    const entry = this.entries[index];
    return entry && "text" in entry ? locateInText(entry, position - this.bases[index]) : entry;
  }

  lineOf(position: number): SourceLine | undefined {
    if (!this.hasLines || position < 0 || position >= this.end) return undefined;
    const index = lastAtMost(this.bases, position);
    const entry = this.entries[index];
    if (entry && "text" in entry) return entry.lineAt?.(position - this.bases[index]);
    return entry && sourceLine(pathOf("", entry.file), entry.line, entry.column);
  }

  /** The source line of something in a text. What has no text is at its source line already. */
  lineBehind(position: number): SourceLine | undefined {
    const line = this.lineOf(position);
    return line?.line && "text" in (this.entries[lastAtMost(this.bases, position)] as object) ? line : undefined;
  }

  siteOf(position: number): Site {
    const [location, line] = [this.locate(position), this.lineBehind(position)];
    return line ? { location: line, notes: [{ message: "in this instruction", location }] } : { location };
  }

  fail(message: string, position: number, notes?: readonly Note[]): never {
    fail(message, this.locate(position), notes);
  }

  warning(message: string, position: number): Diagnostic {
    const location = this.locate(position);
    return { severity: "warning", message, ...(location && { location }) };
  }

  private add(entry: SourceText | Location | undefined, size: number): number {
    const base = this.end;
    this.bases.push(base);
    this.entries.push(entry);
    this.end += size;
    return base;
  }
}

function locateInText(source: SourceText, offset: number): Location {
  const { file, text, within } = source;
  source.lineStarts ??= [text.startsWith("\uFEFF") ? 1 : 0, ...Array.from(text.matchAll(/\r\n?|\n/g), endOfMatch)];
  const line = lastAtMost(source.lineStarts, offset);
  const start = source.lineStarts[line];
  const lineText = text.slice(start, source.lineStarts[line + 1]).trimEnd();
  return {
    file,
    line: line + 1,
    column: Math.max(offset - start, 0) + 1,
    lineText,
    ...(within && { within: within(offset) }),
  };
}

function endOfMatch(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

function lastAtMost(sorted: readonly number[], value: number): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (sorted[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
