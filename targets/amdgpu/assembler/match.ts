// The match table: for each mnemonic, the real instructions that it may mean, shortest first. A row is an opcode's
// form, which has the operand classes and the optional modifiers with their defaults. A family and wave size have a
// table of their own, so a missing feature shows as a row that only another table has.

import { expectation, type Fault, faultOf, valueFault } from "../isa/check.js";
import { type Instruction, type Opcode, type Operand, reference } from "../isa/instruction.js";
import { allIsas, type Isa, PROCESSORS } from "../isa/isa.js";
import { type Expression, ExpressionReader, type Scope } from "./expressions.js";
import { readImmediate, readModifier, startsWith } from "./numbers.js";
import { Refusal, type Statement, type Token } from "./tokens.js";
import { type Pending, type Reading, readValue } from "./values.js";

export interface Match {
  readonly instruction: Instruction;
  /** What its one reference, if it has any, stands for. */
  readonly pending?: { readonly expression: Expression; readonly token: Token };
}

const tables = new WeakMap<Isa, Map<string, Opcode[]>>();

function tableOf(isa: Isa): Map<string, Opcode[]> {
  const known = tables.get(isa);
  if (known) return known;
  const table = new Map<string, Opcode[]>();
  const add = (spelling: string, opcode: Opcode) => table.get(spelling)?.push(opcode) ?? table.set(spelling, [opcode]);
  for (const opcode of isa.opcodes) {
    for (const spelling of opcode.spellings) {
      add(spelling, opcode);
      if (opcode.suffix) add(spelling + opcode.suffix, opcode);
    }
  }
  tables.set(isa, table);
  return table;
}

/** Reads the rest of a statement as an instruction. The refusal says which other processors would take it. */
export function matchInstruction(isa: Isa, statement: Statement, scope: Scope): Match {
  const start = statement.position;
  const result = attempt(isa, statement, scope);
  if (!(result instanceof Refusal)) return result;

  const takers = allIsas([...new Set([isa.family.processor, ...PROCESSORS])]).filter((other) => {
    statement.position = start;
    return other !== isa && !(attempt(other, statement, scope) instanceof Refusal);
  });
  const sameFamily = takers.find((other) => other.family === isa.family);
  const processors = [...new Set(takers.map((other) => other.family.processor))];
  const hint = sameFamily
    ? `this needs wave${sameFamily.waveSize}`
    : `this needs ${new Intl.ListFormat("en", { type: "disjunction" }).format(processors)}`;
  throw takers.length > 0 ? new Refusal(`${result.message}; ${hint}`, result.token) : result;
}

/** The same without the advice, and without throwing. */
export function attempt(isa: Isa, statement: Statement, scope: Scope): Match | Refusal {
  const reading = { isa, statement, expressions: new ExpressionReader(statement, scope) };
  const first = matchHalf(reading, "Y");
  if (first instanceof Refusal) return first;
  if (!statement.accept("::"))
    return first.isHalf ? (refusalOf(faultOf(isa, first.instruction), [first]) ?? first) : first;
  const second = matchHalf(reading, "X");
  if (second instanceof Refusal) return second;
  if (!statement.atEnd) return new Refusal("expected the end of the line", statement.peek());
  const instruction = { ...first.instruction, second: second.instruction };
  return (
    refusalOf(faultOf(isa, instruction), [first, second]) ?? { instruction, pending: first.pending ?? second.pending }
  );
}

interface Row extends Match {
  /** It is half of a pair, and the limits are still to be checked. */
  readonly isHalf: boolean;
  /** Where each operand is, and under "" the mnemonic. */
  readonly tokens: ReadonlyMap<string, Token>;
}

function refusalOf(fault: Fault | undefined, rows: readonly Row[]): Refusal | undefined {
  if (!fault) return undefined;
  const { tokens } = rows.find((row) => row.instruction.operands === fault.instruction.operands) ?? rows[0];
  return new Refusal(fault.message, tokens.get(fault.operand) ?? (tokens.get("") as Token));
}

/** Of the rows that fail, the one that gets furthest is taken to be the one that was meant. */
function matchHalf(reading: Reading, otherPlace: "X" | "Y"): Row | Refusal {
  const { isa, statement } = reading;
  const mnemonic = statement.take();
  const start = statement.position;
  const all = tableOf(isa).get(mnemonic.text.toLowerCase());
  const rows =
    all?.filter((opcode) => !mnemonic.text.startsWith("v_dual_") || opcode.form.variant !== otherPlace) ?? [];
  let best = new Refusal(
    all
      ? "this can only be the second of a pair"
      : `no instruction ${mnemonic.text} is known for ${isa.family.processor}`,
    mnemonic,
  );
  let furthest = -1;
  for (const opcode of rows) {
    statement.position = start;
    let [refusal, reach] = [best, Number.POSITIVE_INFINITY];
    try {
      const row = readRow(reading, opcode, mnemonic);
      const broken = row.isHalf ? undefined : refusalOf(faultOf(isa, row.instruction), [row]);
      if (!broken) return row;
      refusal = broken;
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      // The 64-bit form's complaint is the most general.
      [refusal, reach] = [thrown, statement.position + (opcode.form.variant === "e64" ? 0.5 : 0)];
    }
    if (reach > furthest) [best, furthest] = [refusal, reach];
  }
  return best;
}

function readRow(reading: Reading, opcode: Opcode, mnemonic: Token): Row {
  const { isa, statement } = reading;
  const operands: Record<string, Operand> = {};
  const instruction = { opcode, operands };
  const tokens = new Map([["", mnemonic]]);
  let pending: Match["pending"];
  const settle = (value: Operand | Pending, from: number): Operand => {
    if (typeof value === "number" || value.kind !== "pending") return value;
    pending = { expression: value.expression, token: statement.tokens[from] };
    // The name tells one literal from another.
    return reference(
      statement.tokens
        .slice(from, statement.position)
        .map(({ text }) => text)
        .join(""),
    );
  };
  const atEnd = () => statement.atEnd || statement.peek().text === "::";

  for (const [index, { item }] of opcode.form.syntax.entries()) {
    if (index > 0) statement.accept(",");
    const [from, token] = [statement.position, statement.peek()];
    // LLVM lets the carry or mask that a short form implies be left out.
    if (typeof item === "string" && item.startsWith("vcc") && !token.text.startsWith("vcc")) continue;
    if (atEnd())
      statement.refuse(
        `too few operands: expected ${typeof item === "string" ? item : item.kind === "value" ? expectation(item) : "a number"}`,
      );
    if (typeof item === "string") {
      if (!statement.accept(item)) statement.refuse(`expected ${item}`);
    } else if (item.kind === "number") {
      operands[item.name] = settle(readImmediate(reading, item), from);
      tokens.set(item.name, token);
    } else {
      const [value, modifiers] = readValue(reading, item);
      const earlier = operands[item.name];
      if (earlier && JSON.stringify(earlier) !== JSON.stringify(value))
        statement.refuse("expected the same register again", token);
      operands[item.name] = settle(value, from);
      if (modifiers) operands[`${item.name}_modifiers`] = modifiers;
      tokens.set(item.name, token);
      const fault = valueFault(isa, instruction, item);
      if (fault) statement.refuse(fault, token);
    }
  }

  while (!atEnd()) {
    statement.accept(",");
    const token = statement.peek();
    const info = opcode.form.modifiers.find((modifier) => startsWith(isa, modifier, token.text));
    if (!info)
      return statement.refuse(
        token.kind === "name" && !/^[vsa]\d*$/.test(token.text)
          ? `${token.text} does not go with this instruction`
          : "too many operands",
      );
    if (info.name in operands) statement.refuse(`${info.name} is given twice`);
    operands[info.name] = readModifier(reading, info);
    tokens.set(info.name, token);
  }
  const missing = opcode.form.modifiers.find(({ name, required }) => required && !(name in operands));
  if (missing) statement.refuse(`${missing.keyword} is missing`);
  return { instruction, pending, tokens, isHalf: opcode.form.encoding.format.startsWith("VOPD") };
}
