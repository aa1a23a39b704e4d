// What a check of a target's rules finds, and how it is printed.

import { type Location, type Note, printable } from "../../ir/support/diagnostics.js";

export interface Finding {
  /** A rule that can never fire, two that only their order parts, or a legal operation that no rule covers. */
  readonly kind: "dead" | "tie" | "gap";
  readonly message: string;
  /** The rule's; a gap has none. */
  readonly location?: Location;
  /** The other rules that have a part in it. */
  readonly notes: readonly Note[];
}

export function formatFindings(findings: readonly Finding[]): string {
  const line = (kind: string, { message, location }: Note) =>
    `${location ? `${location.file}:${location.line}: ` : ""}${kind}: ${message}\n`;
  return printable(
    findings.map((it) => line(it.kind, it) + it.notes.map((note) => `  ${line("note", note)}`).join("")).join(""),
  );
}
