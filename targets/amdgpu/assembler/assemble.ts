// The assembler: text in LLVM's syntax to a program, in one pass. An operand that hangs on a later symbol is a literal,
// so every size is known at once. A fault costs its own line alone, and all are reported together.

import { DagselError, type Diagnostic } from "../../../ir/support/diagnostics.js";
import { isRegister } from "../isa/check.js";
import { encodeChecked, FILLER_SYMBOL, FILLERS } from "../isa/encode.js";
import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { type Program, placeOfFixup, type Section } from "../object/program.js";
import { AMDHSA_DIRECTIVES } from "./amdhsa.js";
import { Assembly } from "./assembly.js";
import { GENERAL_DIRECTIVES, ignore } from "./directives.js";
import { ExpressionReader } from "./expressions.js";
import { matchInstruction } from "./match.js";
import { appendPlainWords } from "./plain-words.js";
import { Refusal, Source, type Statement, type Token } from "./tokens.js";

/** An instruction of the text, and where its bytes are. */
export interface Assembled {
  readonly instruction: Instruction;
  /** As it was written, if an operand hangs on a symbol. */
  readonly text?: string;
  readonly section: Section;
  readonly offset: number;
  readonly size: number;
}

const MAX_FAULTS = 20;

/** Each is one more than the highest register of its file so far. */
const NEXT_FREE = { v: ".amdgcn.next_free_vgpr", s: ".amdgcn.next_free_sgpr" };

export function assemble(
  isa: Isa,
  text: string,
  file: string,
  onInstruction?: (assembled: Assembled) => void,
): Program {
  const source = new Source(text, file);
  const assembly = new Assembly(isa, source);
  const { program, symbols } = assembly;
  for (const name of Object.values(NEXT_FREE)) symbols.assignments.set(name, 0n);
  symbols.assignments.set(".amdgcn.gfx_generation_number", BigInt(isa.family.generation));

  const faults: Diagnostic[] = [];
  const guard = (place: () => Pick<Token, "line" | "column">, run: () => void) => {
    try {
      run();
    } catch (thrown) {
      if (thrown instanceof Refusal)
        faults.push({ severity: "error", message: thrown.message, location: source.locate(thrown.token) });
      else if (thrown instanceof DagselError)
        faults.push({ location: source.locate(place()), ...thrown.diagnostics[0] });
      else throw thrown;
      if (faults.length >= MAX_FAULTS) throw new DagselError(faults);
    }
  };

  while (source.next < source.lines.length) {
    let statement: Statement | undefined;
    guard(
      () => statement?.tokens[0] ?? { line: source.next - 1, column: 0 },
      () => {
        if (appendPlainWords(assembly.section, source.lines[source.next++])) return;
        source.next--;
        statement = source.statement();
        if (statement) readStatement(assembly, statement, onInstruction);
      },
    );
  }
  if (faults.length > 0) throw new DagselError(faults);

  for (const [name, expression] of symbols.assignments) {
    // Only an assignment that .globl or its kin has mentioned becomes a symbol of the code object.
    const symbol = program.symbols.get(name);
    if (!symbol) continue;
    guard(
      () => ({ line: 0, column: 0 }),
      () => {
        const value = symbols.evaluate(expression);
        const label = value.symbol === undefined ? undefined : program.symbols.get(value.symbol);
        if (value.minus || (value.symbol && !label?.section)) return;
        Object.assign(symbol, { section: label?.section, value: (label?.value ?? 0) + Number(value.number) });
      },
    );
  }
  for (const { token, run } of assembly.deferred) guard(() => token, run);
  if (faults.length > 0) throw new DagselError(faults);
  return program;
}

function readStatement(assembly: Assembly, statement: Statement, onInstruction?: (assembled: Assembled) => void): void {
  const { symbols } = assembly;
  while (statement.peek(1).text === ":") {
    const token = statement.peek();
    symbols.label(token, token.kind === "integer" ? statement.take().text : statement.name());
    statement.take();
  }
  if (statement.atEnd) return;

  const token = statement.peek();
  const expressions = new ExpressionReader(statement, symbols);
  if (statement.peek(1).text === "=") {
    const name = statement.name();
    statement.take();
    symbols.assign(token, name, expressions.expression());
  } else if (token.text.startsWith(".")) {
    const isDebugging = token.text.startsWith(".cfi_") || (!assembly.section && token.text.endsWith("leb128"));
    const directive =
      GENERAL_DIRECTIVES.get(token.text) ?? AMDHSA_DIRECTIVES.get(token.text) ?? (isDebugging && ignore);
    if (!directive) statement.refuse(`unknown directive ${token.text}`);
    statement.take();
    directive(assembly, statement, expressions);
  } else if (token.kind === "name") {
    const assembled = readInstruction(assembly, statement);
    onInstruction?.(assembled);
  } else statement.refuse("expected an instruction, a directive or a label");
  statement.expectEnd();
}

function readInstruction(assembly: Assembly, statement: Statement): Assembled {
  const { isa, section, symbols, source } = assembly;
  const first = statement.peek();
  if (!section) statement.refuse("this section is not loaded, so it cannot hold instructions");
  if (section.size % 4 !== 0) statement.refuse("an instruction must start at a multiple of 4 bytes");
  const { instruction, pending } = matchInstruction(isa, statement, symbols);
  const filler = Number(symbols.assignments.get(FILLER_SYMBOL) ?? 0);
  if (!FILLERS.includes(filler)) statement.refuse(`${FILLER_SYMBOL} must be 0 or 0x80`, first);
  const encoded = encodeChecked(isa, instruction, filler);
  const offset = section.appendWords(encoded.words);
  if (pending) {
    const place = placeOfFixup(offset, encoded);
    assembly.fillIn(section, place.offset, place.kind === "branch" ? "branch" : 4, pending.expression, pending.token);
  }

  for (let half: Instruction | undefined = instruction; half; half = half.second) {
    for (const operand of Object.values(half.operands)) {
      if (!isRegister(operand) || operand.file === "a" || (operand.file === "s" && operand.index >= isa.family.sgprs))
        continue;
      const [name, next] = [NEXT_FREE[operand.file], operand.index + operand.dwords];
      if (next > Number(symbols.assignments.get(name))) symbols.assignments.set(name, BigInt(next));
    }
  }
  const last = statement.peek();
  const text =
    pending && source.lines[first.line].slice(first.column, last.line === first.line ? last.column : undefined);
  return { instruction, text, section, offset, size: 4 * encoded.words.length };
}
