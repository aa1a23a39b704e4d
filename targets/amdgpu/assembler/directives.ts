// The general directives: sections, symbols, alignment, data and source lines.

import { pathOf, sourceLine } from "../../../ir/support/source-lines.js";
import {
  littleEndian,
  MAX_STORED_BYTES,
  MAX_ZEROED_BYTES,
  type ProgramSymbol,
  type SectionKind,
} from "../object/program.js";
import type { Assembly } from "./assembly.js";
import type { ExpressionReader } from "./expressions.js";
import type { Statement } from "./tokens.js";

/** Reads what follows the directive's name. */
export type Directive = (assembly: Assembly, statement: Statement, expressions: ExpressionReader) => void;

const MAX_ALIGNMENT_BITS = 16;

const KINDS_BY_PREFIX: readonly SectionKind[] = ["text", "rodata", "data", "bss"];

function enter(assembly: Assembly, name: string, kind: SectionKind | undefined): void {
  const { program, symbols, earlierSections } = assembly;
  earlierSections[Math.max(earlierSections.length - 1, 0)] = symbols.section;
  symbols.section = program.sections.get(name) ?? (kind && program.section(name, kind));
}

const section: Directive = (assembly, statement) => {
  let name = statement.name();
  while (!statement.atEnd && statement.peek().text !== ",") name += statement.take().text;
  // The flags and the type; what follows them is about merging and grouping, which is a linker's business.
  const rest = statement.tokens.slice(statement.position).map(({ text }) => text);
  statement.position = statement.tokens.length - 1;
  const flags = rest[1]?.startsWith('"') ? rest[1] : undefined;
  const byName = KINDS_BY_PREFIX.find((kind) => `${name}.`.startsWith(`.${kind}.`));
  const byFlags = rest.includes("nobits")
    ? "bss"
    : flags?.includes("x")
      ? "text"
      : flags?.includes("w")
        ? "data"
        : "rodata";
  enter(assembly, name, flags?.includes("a") ? byFlags : byName);
};

const mark =
  (change: Partial<ProgramSymbol>): Directive =>
  ({ program }, statement) => {
    for (const name of statement.list(() => statement.name())) Object.assign(program.symbol(name), change);
  };

const assign: Directive = ({ symbols }, statement, expressions) => {
  const [token, name] = [statement.peek(), statement.name()];
  statement.expect(",");
  symbols.assign(token, name, expressions.expression());
};

const align =
  (isLogarithm: boolean, patternSize: number): Directive =>
  ({ program, section }, statement, expressions) => {
    const token = statement.peek();
    const given = expressions.integer(0, isLogarithm ? MAX_ALIGNMENT_BITS : 2 ** MAX_ALIGNMENT_BITS, "the alignment");
    const alignment = isLogarithm ? 2 ** given : given || 1;
    if (alignment & (alignment - 1)) statement.refuse("the alignment must be a power of two", token);
    const hasPattern = statement.accept(",") && statement.peek().text !== ",";
    const pattern = hasPattern ? expressions.known() : 0n;
    const most = statement.accept(",") ? expressions.known() : alignment;
    if (!section || (alignment - (section.size % alignment)) % alignment > most) return;
    program.align(section, alignment, pattern === 0n ? undefined : littleEndian(pattern, patternSize));
  };

const integers =
  (size: number): Directive =>
  (assembly, statement, expressions) => {
    const { section } = assembly;
    statement.list(() => {
      const [token, value] = [statement.peek(), expressions.expression()];
      if (section) assembly.fillIn(section, section.reserve(size), size, value, token);
    });
  };

const floats =
  (size: 4 | 8): Directive =>
  ({ section }, statement) => {
    statement.list(() => {
      const sign = statement.accept("-") ? -1 : 1;
      const token = statement.take();
      const value = sign * Number(token.text.replace(/^inf$/, "Infinity"));
      if (token.kind === "end" || (Number.isNaN(value) && token.text !== "nan"))
        statement.refuse("expected a number", token);
      const view = new DataView(new ArrayBuffer(size));
      view[size === 4 ? "setFloat32" : "setFloat64"](0, value, true);
      section?.append(new Uint8Array(view.buffer));
    });
  };

const strings =
  (terminator: number): Directive =>
  ({ section }, statement) => {
    for (const bytes of statement.list(() => statement.string())) {
      section?.append(bytes);
      section?.reserve(terminator);
    }
  };

const space: Directive = ({ section }, statement, expressions) => {
  const count = expressions.integer(0, MAX_ZEROED_BYTES, "the size");
  const byte = statement.accept(",") ? expressions.integer(-128, 255) : 0;
  section?.fill(count, Uint8Array.of(byte));
};

const common: Directive = ({ program }, statement, expressions) => {
  const name = statement.name();
  statement.expect(",");
  const size = expressions.integer(0, MAX_ZEROED_BYTES, "the size");
  const zeros = program.section(".bss", "bss");
  const token = statement.peek(1);
  const alignment = statement.accept(",") ? expressions.integer(1, 2 ** MAX_ALIGNMENT_BITS, "the alignment") : 1;
  if (alignment & (alignment - 1)) statement.refuse("the alignment must be a power of two", token);
  program.align(zeros, alignment);
  // Only .local before it keeps it local.
  const binding = program.symbols.get(name)?.binding ?? "global";
  Object.assign(program.label(zeros, name), { size, type: "object", binding });
  zeros.reserve(size);
};

export const ignore: Directive = (_, statement) => {
  statement.position = statement.tokens.length - 1;
};

/** Takes as many plain numbers as are there. */
function numbers(statement: Statement): number[] {
  const found: number[] = [];
  while (statement.peek().kind === "integer") found.push(Number(statement.take().text));
  return found;
}

/** A directory may come before the name, and a checksum after it. Without a number, it names no file of the line table. */
const file: Directive = (assembly, statement, expressions) => {
  const [number] = numbers(statement);
  const names: string[] = [];
  while (statement.peek().kind === "string") names.push(new TextDecoder().decode(statement.string()));
  if (number !== undefined && names.length > 0)
    assembly.files.set(number, pathOf(names.at(-2) ?? "", names.at(-1) ?? ""));
  ignore(assembly, statement, expressions);
};

/** One whose file has no name is ignored, so that a piece of a listing assembles. */
const loc: Directive = (assembly, statement, expressions) => {
  const { section, files } = assembly;
  const [number, line, column] = numbers(statement);
  const path = files.get(number);
  if (path !== undefined && section?.kind === "text") section.markLine(section.size, sourceLine(path, line, column));
  ignore(assembly, statement, expressions);
};

const each = (names: string, directive: Directive) => names.split(" ").map((name) => [`.${name}`, directive] as const);

export const GENERAL_DIRECTIVES = new Map<string, Directive>([
  ...KINDS_BY_PREFIX.flatMap((kind) => each(kind, (assembly) => enter(assembly, `.${kind}`, kind))),
  [".section", section],
  ...each("pushsection", (assembly, statement, expressions) => {
    assembly.earlierSections.push(assembly.section, undefined);
    section(assembly, statement, expressions);
  }),
  ...each("popsection", ({ earlierSections, symbols }, statement) => {
    if (earlierSections.length < 2) statement.refuse("no section was pushed", statement.tokens[0]);
    [symbols.section] = earlierSections.splice(-2);
  }),
  ...each("previous", ({ earlierSections, symbols }, statement) => {
    if (earlierSections.length === 0) statement.refuse("there is no previous section", statement.tokens[0]);
    [symbols.section] = earlierSections.splice(-1, 1, symbols.section);
  }),

  ...each("globl global", mark({ binding: "global" })),
  [".weak", mark({ binding: "weak" })],
  [".local", mark({ binding: "local" })],
  [".hidden", mark({ visibility: "hidden" })],
  [".protected", mark({ visibility: "protected" })],
  [".internal", mark({ visibility: "internal" })],
  ...each("set equ", assign),
  [".comm", common],
  ...each("type", ({ program }, statement) => {
    const symbol = program.symbol(statement.name());
    statement.expect(",");
    if (!statement.accept("%")) statement.expect("@");
    if (statement.accept("function")) symbol.type = "function";
    else if (statement.accept("object")) symbol.type = "object";
    else if (!statement.accept("notype")) statement.refuse("expected function or object");
  }),
  ...each("size", (assembly, statement, expressions) => {
    const symbol = assembly.program.symbol(statement.name());
    statement.expect(",");
    const [token, size] = [statement.peek(), expressions.expression()];
    assembly.defer(token, () => {
      symbol.size = Number(assembly.symbols.number(size, token));
    });
  }),

  [".p2align", align(true, 1)],
  [".p2alignw", align(true, 2)],
  [".p2alignl", align(true, 4)],
  ...each("align balign", align(false, 1)),
  [".byte", integers(1)],
  ...each("short hword 2byte", integers(2)),
  ...each("long int 4byte", integers(4)),
  ...each("quad 8byte", integers(8)),
  ...each("float single", floats(4)),
  [".double", floats(8)],
  [".ascii", strings(0)],
  ...each("asciz string", strings(1)),
  ...each("zero space skip", space),
  ...each("fill", ({ section }, statement, expressions) => {
    const count = expressions.integer(0, MAX_STORED_BYTES, "the count");
    const size = statement.accept(",") ? expressions.integer(0, 8, "the size") : 1;
    const value = statement.accept(",") ? expressions.known() : 0n;
    section?.fill(count * size, littleEndian(BigInt.asUintN(32, value), size));
  }),

  [".file", file],
  [".loc", loc],
  ...each("ident addrsig addrsig_sym", ignore),
]);
