// Reads a register or constant operand, with the modifiers round it.

import { floatConstant } from "../../../ir/core/constants.js";
import { f16 } from "../../../ir/core/types.js";
import { expectation } from "../isa/check.js";
import { floatWidth, inlineCode } from "../isa/constants.js";
import {
  ABS,
  type Constant,
  constant,
  NEG,
  type Register,
  register,
  SEXT,
  type ValueInfo,
} from "../isa/instruction.js";
import { type Isa, REGISTER_NAMES } from "../isa/isa.js";
import { VGPRS } from "../isa/operands.js";
import { LAST_TRAP_REGISTER } from "../isa/registers.js";
import type { Expression, ExpressionReader } from "./expressions.js";
import type { Statement, Token } from "./tokens.js";

/** Where an operand is being read. */
export interface Reading {
  readonly isa: Isa;
  readonly statement: Statement;
  readonly expressions: ExpressionReader;
}

/** An operand whose value is not known yet. */
export interface Pending {
  readonly kind: "pending";
  readonly expression: Expression;
}

export function readValue(
  reading: Reading,
  info: ValueInfo,
): [value: Register | Constant | Pending, modifiers: number] {
  const { statement } = reading;
  const closers: string[] = [];
  let modifiers = 0;
  const open = (opened: boolean, modifier: number, closer?: string) => {
    if (opened) modifiers |= modifier;
    if (opened && closer) closers.unshift(closer);
    return opened;
  };
  if (!open(statement.acceptCall("sext"), SEXT, ")")) {
    const next = statement.peek(1).text;
    const negates = next === "|" || next === "abs" || startsRegister(statement, 1);
    if (!open(negates && statement.accept("-"), NEG)) open(statement.acceptCall("neg"), NEG, ")");
    if (!open(statement.accept("|"), ABS, "|")) open(statement.acceptCall("abs"), ABS, ")");
  }

  let value: Register | Constant | Pending;
  if (startsRegister(statement, 0)) value = readRegister(reading, info.dwords);
  else {
    const isLiteral = open(statement.acceptCall("lit"), 0, ")");
    const token = statement.peek();
    if (!info.takesInline && !info.takesLiteral) statement.refuse(`expected ${expectation(info)}`);
    const float = readFloat(statement);
    if (float === undefined) {
      if (token.kind === "end" || token.text === ",") statement.refuse(`expected ${expectation(info)}`);
      const expression = closers[0] === "|" ? reading.expressions.term() : reading.expressions.expression();
      value =
        typeof expression === "bigint"
          ? ofInteger(reading, expression, info, token, isLiteral)
          : { kind: "pending", expression };
    } else if (info.sourceModifiers || modifiers & SEXT || !info.type.startsWith("f")) {
      value = ofFloat(reading, float, info, token);
    } else {
      // A form without modifiers can still take the constant that they would give.
      value = ofFloat(reading, (modifiers & ABS ? Math.abs(float) : float) * (modifiers & NEG ? -1 : 1), info, token);
      modifiers = 0;
    }
    if (isLiteral && value.kind === "constant") value = { ...value, literal: true };
  }
  for (const closer of closers) statement.expect(closer);
  return [value, modifiers];
}

const NUMBERED = /^(v|s|a|acc|ttmp)(\d*)(\.[lh])?$/;

function startsRegister(statement: Statement, ahead: number): boolean {
  const { text } = statement.peek(ahead);
  const numbered = NUMBERED.exec(text);
  if (numbered) return numbered[2] !== "" || statement.peek(ahead + 1).text === "[";
  return text === "[" || REGISTER_NAMES.has(text);
}

/** `dwords` is the width of a register that has none of its own. */
function readRegister(reading: Reading, dwords: number): Register {
  const { statement } = reading;
  const start = statement.peek();
  if (!statement.accept("[")) return readRun(reading, dwords);
  const parts = statement.list(() => readRun(reading, 1));
  statement.expect("]");
  const [{ file, index }] = parts;
  if (!parts.every((part, at) => part.file === file && part.index === index + at && part.dwords === 1)) {
    statement.refuse("the registers in a list must follow one another", start);
  }
  return register(file, index, parts.length);
}

function readRun({ isa, statement, expressions }: Reading, dwords: number): Register {
  const token = statement.take();
  const { processor, sgprs, firstTrapRegister } = isa.family;
  const numbered = NUMBERED.exec(token.text);
  if (!numbered) {
    const exists = isa.namedRegisters.some(({ names }) => names.includes(token.text));
    return exists
      ? isa.register(token.text, dwords)
      : statement.refuse(`${processor} has no register ${token.text}`, token);
  }
  const [, prefix, digits, half] = numbered;
  let [first, last] = [Number(digits), Number(digits)];
  if (digits === "") {
    statement.expect("[");
    first = expressions.integer(0, 1023, "a register's number");
    last = statement.accept(":") ? expressions.integer(first, 1023, "the last register") : first;
    statement.expect("]");
  }
  const origin = prefix === "ttmp" ? firstTrapRegister : 0;
  const highest = prefix === "ttmp" ? LAST_TRAP_REGISTER - origin : (prefix === "s" ? sgprs : VGPRS) - 1;
  if (last > highest) statement.refuse(`the last such register of ${processor} is ${prefix}${highest}`, token);
  const run = register(prefix === "v" ? "v" : prefix[0] === "a" ? "a" : "s", origin + first, last - first + 1);
  return half ? { ...run, high: half === ".h" } : run;
}

function readFloat(statement: Statement): number | undefined {
  const isNegative = statement.peek(1).kind === "float" && statement.accept("-");
  return statement.peek().kind === "float" ? Number(statement.take().text) * (isNegative ? -1 : 1) : undefined;
}

const scratch = new DataView(new ArrayBuffer(8));

/** Rounds to the nearest, but refuses to overflow or to vanish. */
function ofFloat({ isa, statement }: Reading, float: number, { type }: ValueInfo, token: Token): Constant {
  const width = floatWidth(type);
  if (width === 64) {
    scratch.setFloat64(0, float);
    const value = constant(scratch.getUint32(4), scratch.getUint32(0));
    if (type === "i64" && inlineCode(isa.family, value, type) === undefined) {
      statement.refuse("a 64-bit integer operand takes no float literal", token);
    }
    return value;
  }
  scratch.setFloat32(0, float);
  const bits = width === 16 ? floatConstant(f16, float).imm & 0xffff : scratch.getUint32(0);
  const magnitude = bits % 2 ** (width - 1);
  if (magnitude === (width === 16 ? 0x7c00 : 0x7f800000) || (magnitude === 0 && float !== 0)) {
    statement.refuse(`this number is beyond the range of f${width}`, token);
  }
  const value = constant(bits);
  if (type === "i16" && inlineCode(isa.family, value, type) === undefined) {
    statement.refuse("a 16-bit integer operand takes no float literal", token);
  }
  return value;
}

/** An integer is the operand's bits; but for an f64, one that is not inline is the high word. */
function ofInteger(
  { isa, statement }: Reading,
  value: bigint,
  { type }: ValueInfo,
  token: Token,
  isLiteral: boolean,
): Constant {
  const whole = constant(Number(BigInt.asUintN(32, value)), Number(BigInt.asUintN(32, value >> 32n)));
  const isWide = floatWidth(type) === 64;
  if (isWide && !isLiteral && inlineCode(isa.family, whole, type) !== undefined) return whole;
  const isShort = type === "f16" || type === "i16";
  const fits = (bits: number) => value >= -(2 ** (bits - 1)) && value < 2 ** bits;
  // A 16-bit operand may also be written as the word that its sign extends to, or as an inline f32.
  const isShortAsWord = type === "i16" && fits(32) && (whole.low >= 0xffff8000 || inlineCode(isa.family, whole, type));
  if (!fits(isShort && !isLiteral ? 16 : 32) && !isShortAsWord) {
    if (type === "f64" && whole.low === 0) return whole;
    statement.refuse(`this constant does not fit ${isShort ? 16 : 32} bits`, token);
  }
  if (type === "f64") return constant(0, whole.low);
  return type === "f16" && value < 0 ? constant(whole.low & 0xffff) : whole;
}
