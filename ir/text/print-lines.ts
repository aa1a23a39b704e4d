// Source lines as the least debug information that LLVM's verifier takes: one unit, and a subprogram for each function.

import type { Func, Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { once } from "../support/memo.js";
import type { SourceLine } from "../support/source-lines.js";
import type { Sources } from "../support/sources.js";
import { quoted } from "./strings.js";

/** What follows a function's head, and each of its instructions. */
export interface Attachments {
  readonly head: string;
  of(node: Node): string;
}

export class LinePrinter {
  /** None until a function has had lines. */
  unit: string | undefined = undefined;
  private readonly known = new Map<string, string>();
  private readonly files = new Map<string, string>();

  constructor(
    private readonly sources: Sources,
    /** Defines a node, and gives its name. */
    private readonly define: (text: string) => string,
  ) {}

  attachments(fn: Func): Attachments | undefined {
    const { sources } = this;
    const own = sources.lineOf(fn.at);
    const first = own ?? this.firstLine(fn);
    if (!first) return undefined;
    const file = this.file(first.file);
    this.unit ??= this.define(
      `distinct !DICompileUnit(language: DW_LANG_C, file: ${file}, emissionKind: LineTablesOnly)`,
    );
    const place = `file: ${file}, line: ${own?.line ?? 0}, type: ${this.shared("!DISubroutineType(types: !{})")}`;
    const subprogram = this.define(
      `distinct !DISubprogram(name: ${quoted(fn.name)}, ${place}, spFlags: DISPFlagDefinition, unit: ${this.unit})`,
    );
    const scopeIn = (path: string) =>
      path === first.file
        ? subprogram
        : this.shared(`!DILexicalBlockFile(scope: ${subprogram}, file: ${this.file(path)}, discriminator: 0)`);
    // LLVM wants a location on every call that it might inline.
    const unknown = { file: first.file, line: 0, column: 0 };
    return {
      head: ` !dbg ${subprogram}`,
      of: ({ at, op }) => {
        const found = sources.lineOf(at) ?? (op === Op.Call ? unknown : undefined);
        if (!found) return "";
        const fields = `line: ${found.line}, column: ${found.column}, scope: ${scopeIn(found.file)}`;
        return `, !dbg ${this.shared(`!DILocation(${fields})`)}`;
      },
    };
  }

  private firstLine({ blocks }: Func): SourceLine | undefined {
    const node = blocks.flatMap(({ nodes }) => nodes).find(({ at }) => this.sources.lineOf(at));
    return node && this.sources.lineOf(node.at);
  }

  private file(path: string): string {
    return once(this.files, path, () => this.define(`!DIFile(filename: ${quoted(path)}, directory: "")`));
  }

  private shared(text: string): string {
    return once(this.known, text, this.define);
  }
}
