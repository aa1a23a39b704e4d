// Finds the source line that a `!dbg` stands for, once something asks. Debug information changes no result, so a node
// that makes no sense gives no line, and is no fault.

import { memoized } from "../support/memo.js";
import { pathOf, type SourceLine, sourceLine } from "../support/source-lines.js";
import { detached } from "../support/sources.js";
import { unescapeText } from "./strings.js";

/** Nearly every node is a location as LLVM writes it, which this reads many times sooner than `fields` does. */
const USUAL_LOCATION = /!DILocation\(line: (\d+), column: (\d+), scope: !(\d+)[,)]/y;
const HEAD = /(?:distinct\s+)?!DI\w+\s*\(/y;
const PIECE = /"[^"]*"|;.*|\/\*[\s\S]*?\*\/|[()]|(\w+)(:\s*)?/g;
const NUMBER = /\d+/y;
const REFERENCE = /!(\d+)/y;
const STRING = /"([^"]*)"/y;
/** A scope that names no file has its parent's. */
const MAX_SCOPES = 16;

export class LineReader {
  /** By the position of an instruction, a function or a parameter, that of its node. */
  readonly attached = new Map<number, number>();

  constructor(
    private readonly text: string,
    private readonly numbered: ReadonlyMap<number, number>,
  ) {}

  readonly lineAt = (position: number): SourceLine | undefined => {
    const node = this.attached.get(position);
    return node === undefined ? undefined : this.lineOf(node);
  };

  /** The node is a location, or a function's subprogram. */
  private readonly lineOf = memoized((node: number): SourceLine | undefined => {
    const usual = this.match(USUAL_LOCATION, node);
    const file = this.fileOf(usual ? this.numbered.get(Number(usual[3])) : node);
    if (file === undefined) return undefined;
    if (usual) return sourceLine(file, Number(usual[1]), Number(usual[2]));
    const number = (name: string) => Number(this.match(NUMBER, this.fields(node).get(name))?.[0] ?? 0);
    return sourceLine(file, number("line"), number("column"));
  });

  private readonly fileOf = memoized((first: number | undefined): string | undefined => {
    for (let scope = first, depth = 0; scope !== undefined && depth < MAX_SCOPES; depth++) {
      const file = this.node(scope, "file");
      if (file !== undefined) return this.pathOf(file);
      scope = this.node(scope, "scope");
    }
    return undefined;
  });

  private readonly pathOf = memoized((file: number): string => {
    const string = (name: string) => unescapeText(this.match(STRING, this.fields(file).get(name))?.[1] ?? "");
    return detached(pathOf(string("directory"), string("filename")));
  });

  /** Where each field's value starts. */
  private readonly fields = memoized((node: number): Map<string, number> => {
    const fields = new Map<string, number>();
    if (!this.match(HEAD, node)) return fields;
    PIECE.lastIndex = HEAD.lastIndex;
    for (let depth = 1; depth > 0; ) {
      const [piece, name, colon] = PIECE.exec(this.text) ?? [")"];
      if (piece === "(") depth++;
      else if (piece === ")") depth = PIECE.lastIndex > 0 ? depth - 1 : 0;
      else if (colon && depth === 1) fields.set(name, PIECE.lastIndex);
    }
    return fields;
  });

  /** The node that a field names, or has in its place. */
  private node(owner: number, field: string): number | undefined {
    const value = this.fields(owner).get(field);
    const reference = this.match(REFERENCE, value);
    return reference ? this.numbered.get(Number(reference[1])) : this.match(HEAD, value) ? value : undefined;
  }

  private match(pattern: RegExp, position: number | undefined): RegExpExecArray | null {
    if (position === undefined) return null;
    pattern.lastIndex = position;
    return pattern.exec(this.text);
  }
}
