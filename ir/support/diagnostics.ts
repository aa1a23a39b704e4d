// Located faults and warnings, for every folder. Whatever is wrong with an input surfaces as one DagselError.

/** Lines and columns count from 1. A column of 0 is unknown. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The text of that line, where it is known. */
  readonly lineText?: string;
  /** In bitcode, the global that holds the place. The line is then one of the text that the bitcode was turned into. */
  readonly within?: string;
}

export interface Note {
  readonly message: string;
  readonly location?: Location;
}

export interface Diagnostic extends Note {
  readonly severity: "error" | "warning";
  readonly notes?: readonly Note[];
}

/** A fault in the input. The message is the diagnostics as the command line prints them. */
export class DagselError extends Error {
  override readonly name = "DagselError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
    this.diagnostics = diagnostics;
  }
}

export function fail(message: string, location?: Location, notes?: readonly Note[]): never {
  throw new DagselError([{ severity: "error", message, ...(location && { location }), ...(notes && { notes }) }]);
}

/** `file:line:column: error: cause`, the line and a caret, then each note in the same form. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const notes = (diagnostic.notes ?? []).map((note) => formatNote("note", note));
  return [formatNote(diagnostic.severity, diagnostic), ...notes].join("\n");
}

const EXCERPT_WIDTH = 160;

function formatNote(label: string, { message, location }: Note): string {
  if (!location) return `${label}: ${printable(message)}`;
  const place = location.within
    ? ` in ${location.within}`
    : `${location.line}${location.column ? `:${location.column}` : ""}`;
  const heading = printable(`${location.file}:${place}: ${label}: ${message}`);
  if (location.lineText === undefined) return heading;
  // A table's initialiser can be megabytes on one line, so show only the part round the caret.
  const start = location.column > EXCERPT_WIDTH ? location.column - EXCERPT_WIDTH / 2 : 0;
  const excerpt = location.lineText.slice(start, start + EXCERPT_WIDTH);
  const indent = excerpt.slice(0, location.column - 1 - start).replace(/[^\t]/gu, " ");
  return `${heading}\n${printable(excerpt)}\n${indent}^`;
}

/** Control characters from the input must not reach a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]/gu, "\uFFFD");
}
