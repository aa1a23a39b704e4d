// The places in a front end's own files that instructions came from, as debug information gives them.

import type { Location } from "./diagnostics.js";

/** Line 0 marks code that stands for no one line, and column 0 a whole line. */
export type SourceLine = Location;

/** The most that LLVM and ptxas both take. */
const MAX_LINE = 2 ** 31 - 1;
const MAX_COLUMN = 2 ** 16 - 1;

const upTo = (most: number, value: number) => (value >= 0 && value <= most ? value | 0 : 0);

/** A number that no table could hold counts as unknown. */
export function sourceLine(file: string, line: number, column: number): SourceLine {
  return { file, line: upTo(MAX_LINE, line), column: upTo(MAX_COLUMN, column) };
}

/** Tables end a name with a zero byte, so it can hold none. */
export function pathOf(directory: string, name: string): string {
  const standsAlone = directory === "" || directory === "." || /^(?:[A-Za-z]:)?[\\/]/.test(name);
  const path = standsAlone ? name : `${directory}${/[\\/]$/.test(directory) ? "" : "/"}${name}`;
  return path.replaceAll("\0", "\uFFFD") || "<unknown>";
}
