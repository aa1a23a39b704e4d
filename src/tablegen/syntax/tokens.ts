// The stream of tokens that the parser reads: includes are spliced in, and the preprocessor has had its say.

import { fail } from "../../../ir/support/diagnostics.js";
import { fromBytes } from "../bytes.js";
import type { Context } from "../context.js";
import { LIMITS } from "../limits.js";
import type { TableGenOptions } from "../records.js";
import { Lexer, type TokenKind } from "./lexer.js";

interface OpenFile {
  readonly path: string;
  readonly lexer: Lexer;
  readonly isBundled: boolean;
  /** The `#ifdef`s that await their `#endif`. */
  readonly conditionals: { readonly position: number; sawElse: boolean }[];
}

const DESCRIPTIONS: Partial<Record<TokenKind, string>> = {
  name: "a name",
  $name: "a $name",
  "!name": "an operator",
  number: "a number",
  binary: "a number",
  quoted: "a string",
  "[{": "code",
  end: "the end of the file",
};
/** What a token's share of the parsed program takes, in words, and what one level of nesting takes of the stack. */
const TOKEN_WORDS = 8;
const NESTING_DEPTH = 8;

export class Tokens {
  kind: TokenKind = "end";
  text = "";
  position = 0;
  /** Where the token before this one ends. */
  lastEnd = 0;
  private file: OpenFile;
  private readonly includers: OpenFile[] = [];
  readonly loaded = new Map<string, { readonly text: string; readonly base: number } | undefined>();
  private nesting = 0;

  constructor(
    private readonly context: Context,
    path: string,
    private readonly options: TableGenOptions,
    /** The position of a text that is a part of one that the context has. */
    private readonly base?: number,
  ) {
    for (const name of options.defines ?? []) context.macros.add(name);
    this.file = this.open(path) ?? fail(`cannot read ${path}: there is no such file`);
    this.advance();
  }

  /** Moves on, and returns the text of the token that it leaves. */
  advance(): string {
    const left = this.text;
    this.lastEnd = this.file.lexer.end;
    for (;;) {
      const { lexer } = this.file;
      const kind = lexer.next();
      if (kind === "include") this.include();
      else if (kind === "directive") this.directive();
      else if (kind !== "end" || !this.close()) {
        this.kind = kind;
        this.text = lexer.text;
        this.position = lexer.position;
        this.context.allocate(TOKEN_WORDS, lexer.position);
        return left;
      }
    }
  }

  get inBundle(): boolean {
    return this.file.isBundled;
  }

  at(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(kind: TokenKind): boolean {
    if (this.kind !== kind) return false;
    this.advance();
    return true;
  }

  expect(kind: TokenKind, wanted?: string): string {
    return this.kind === kind ? this.advance() : this.unexpected(wanted ?? DESCRIPTIONS[kind] ?? `'${kind}'`);
  }

  unexpected(wanted: string): never {
    const found = this.kind === "name" ? `'${this.text}'` : (DESCRIPTIONS[this.kind] ?? `'${this.kind}'`);
    return this.context.fail(`expected ${wanted}, found ${found}`, this.position);
  }

  /** Whether the token after this one starts with that character. */
  isFollowedBy(character: string): boolean {
    return this.file.lexer.isNext(character);
  }

  /** Brackets each recursion of the parser, with `ascend`. */
  descend(): void {
    if (++this.nesting > LIMITS.nesting)
      this.context.fail(`this is nested more than ${LIMITS.nesting} deep`, this.position);
    this.context.enter(NESTING_DEPTH, this.position);
  }

  ascend(): void {
    this.nesting--;
    this.context.leave(NESTING_DEPTH);
  }

  private open(path: string): OpenFile | undefined {
    const { sources } = this.context;
    if (!this.loaded.has(path)) {
      const text = this.options.read(path);
      this.loaded.set(path, text === undefined ? undefined : { text, base: this.base ?? sources.addText(path, text) });
    }
    const source = this.loaded.get(path);
    if (!source) return undefined;
    this.context.spend(1000 + source.text.length, source.base);
    return {
      path,
      lexer: new Lexer(sources, source.text, source.base),
      isBundled: this.options.isBundled?.(path) ?? false,
      conditionals: [],
    };
  }

  /** False at the end of the main file. */
  private close(): boolean {
    const [unclosed] = this.file.conditionals;
    if (unclosed) this.context.fail("this conditional has no #endif in its file", unclosed.position);
    const includer = this.includers.pop();
    if (includer) this.file = includer;
    return includer !== undefined;
  }

  private include(): void {
    const { lexer, path } = this.file;
    const { sources } = this.context;
    if (lexer.next() !== "quoted") sources.fail("expected a file name in quotes after 'include'", lexer.position);
    if (this.includers.length >= LIMITS.includeDepth) {
      sources.fail(
        `includes are nested more than ${LIMITS.includeDepth} deep; does a file include itself?`,
        lexer.position,
      );
    }
    const name = fromBytes(lexer.text);
    const beside = path.slice(0, Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
    const folders = /^([A-Za-z]:)?[/\\]/.test(name) ? [""] : [beside, ...(this.options.includeFolders ?? [])];
    const candidates = folders.map((folder) => (/(^|[/\\])$/.test(folder) ? folder + name : `${folder}/${name}`));
    for (const candidate of candidates) {
      // A user's file of the same name must not take the place of a bundled one.
      if (this.inBundle && !this.options.isBundled?.(candidate)) continue;
      const file = this.open(candidate);
      if (!file) continue;
      this.includers.push(this.file);
      this.file = file;
      return;
    }
    sources.fail(`cannot find the included file '${name}'`, lexer.position, [
      { message: `tried ${candidates.join(", ")}` },
    ]);
  }

  /** Obeys a directive, and passes over the lines that it turns off. */
  private directive(): void {
    const { lexer, conditionals } = this.file;
    /** How many conditionals were open when the lines were turned off, or 0. */
    let offAt = 0;
    do {
      const { text: word, position } = lexer;
      if (word === "#define") {
        const name = lexer.macroName();
        if (!offAt) this.context.macros.add(name);
      } else if (word === "#ifdef" || word === "#ifndef") {
        conditionals.push({ position, sawElse: false });
        if (this.context.macros.has(lexer.macroName()) !== (word === "#ifdef")) offAt ||= conditionals.length;
      } else {
        const open = conditionals.at(-1) ?? this.context.fail(`${word} has no #ifdef or #ifndef`, position);
        if (word === "#else" && open.sawElse) this.context.fail("this conditional has had its #else", position);
        open.sawElse = true;
        if (offAt === conditionals.length) offAt = 0;
        else if (word === "#else") offAt ||= conditionals.length;
        if (word === "#endif") conditionals.pop();
      }
      lexer.endDirective();
    } while (offAt && lexer.skipToDirective() === "directive");
  }
}
