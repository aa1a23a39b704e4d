// Reads immediates and modifiers, each in the syntax that its record names.

import { rangeOf } from "../isa/check.js";
import { packCounts } from "../isa/counters.js";
import type { NumberInfo } from "../isa/instruction.js";
import type { Isa, Names } from "../isa/isa.js";
import type { Pending, Reading } from "./values.js";

export function readImmediate(reading: Reading, info: NumberInfo): number | Pending {
  const { statement, expressions } = reading;
  const isCall = statement.peek().kind === "name" && statement.peek(1).text === "(";
  if (info.syntax === "branch") {
    const start = statement.position;
    const expression = expressions.expression();
    if (typeof expression !== "bigint") return { kind: "pending", expression };
    statement.position = start;
  }
  if (info.syntax === "named") return readNamed(reading, info);
  if ((info.syntax === "counters" || info.syntax === "delays") && isCall) return readCounters(reading, info);
  if (info.syntax === "hwreg" && statement.acceptCall("hwreg")) return readHardwareRegister(reading);
  if (info.syntax === "sendmsg" && statement.acceptCall("sendmsg")) return readMessage(reading);
  // Sixteen bits may be written with or without a sign.
  if (info.mask === 0xffff) return expressions.integer(-0x8000, 0xffff) & 0xffff;
  return expressions.integer(...rangeOf(info));
}

const keywordsOfGroups = new WeakMap<Names, Set<string>>();

/** Whether a modifier starts with this word. */
export function startsWith(isa: Isa, info: NumberInfo, word: string): boolean {
  if (info.syntax !== "named") return word === info.keyword || (info.syntax === "flag" && word === `no${info.keyword}`);
  const names = isa.names(info.group);
  const keywords = keywordsOfGroups.get(names) ?? new Set([...names.values.keys()].map((text) => text.split(":")[0]));
  keywordsOfGroups.set(names, keywords);
  return keywords.has(word);
}

export function readModifier(reading: Reading, info: NumberInfo): number {
  const { statement, expressions } = reading;
  if (info.syntax === "named") return readNamed(reading, info);
  const word = statement.take();
  if (info.syntax === "flag") return Number(word.text === info.keyword);
  statement.expect(":");
  if (info.syntax === "swizzle" && statement.acceptCall("swizzle")) return readSwizzle(reading);
  if (info.syntax !== "list") return expressions.integer(...rangeOf(info), info.keyword);

  const most = (1 << info.elementBits) - 1;
  statement.expect("[");
  const elements = statement.list(() => expressions.integer(0, most, `an element of ${info.keyword}`));
  statement.expect("]");
  const { positions } = info;
  // LLVM lets a list of single bits stop early, or go on with zeros.
  const isRight = most > 1 ? elements.length === positions.length : !elements.slice(positions.length).some(Boolean);
  if (!isRight) statement.refuse(`${info.keyword} has ${positions.length} elements here`, word);
  const cleared = positions.reduce((value, at) => value & ~(most << at), info.default);
  return positions.reduce((value, at, index) => value | ((elements[index] ?? 0) << at), cleared);
}

/** Reads `word`, `word:part`, `word:[part, …]` or `word(part, …)`, and looks it up with its numbers worked out. */
function readNamed({ isa, statement, expressions }: Reading, info: NumberInfo): number {
  const token = statement.peek();
  const { values } = isa.names(info.group);
  if (token.kind === "integer" && !info.keyword) return expressions.integer(...rangeOf(info));
  const part = () =>
    /^[A-Z][A-Z\d_]+$/.test(statement.peek().text) ? statement.take().text : String(expressions.known());
  const parts = (closer: string) => {
    const list = statement.peek().text === closer ? [] : statement.list(part);
    statement.expect(closer);
    return `${list}${closer}`;
  };
  let text = statement.take().text;
  if (statement.accept("(")) text += `(${parts(")")}`;
  else if (statement.accept(":")) text += statement.accept("[") ? `:[${parts("]")}` : `:${part()}`;
  const value = values.get(text);
  if (value !== undefined) return value;
  const kin = [...values.keys()].filter((name) => name.startsWith(`${token.text}:`));
  const known = kin.length > 0 ? kin : [...values.keys()];
  return statement.refuse(
    `expected ${known.length > 8 ? `one of ${known[0]} to ${known.at(-1)}` : known.join(" or ")}`,
    token,
  );
}

/** A name from a group, or a number. */
function readEnumerated({ isa, statement, expressions }: Reading, group: string, most: number): number {
  const { text } = statement.peek();
  const value = isa.names(group).values.get(text);
  if (value === undefined && /^(HW_REG|MSG)_/.test(text))
    statement.refuse(`no ${text} is known for ${isa.family.processor}`);
  if (value === undefined) return expressions.integer(0, most);
  statement.take();
  return value;
}

function readCounters(reading: Reading, { group }: NumberInfo): number {
  const { isa, statement, expressions } = reading;
  const counters = isa.counters(group);
  const counts: Record<string, number> = {};
  do {
    const token = statement.take();
    const saturates = token.text.endsWith("_sat");
    const counter = counters.find(({ name }) => token.text === (saturates ? `${name}_sat` : name));
    if (!counter) return statement.refuse(`expected ${counters.map(({ name }) => name).join(" or ")}`, token);
    if (counter.name in counts) statement.refuse(`${counter.name} is given twice`, token);
    const most = (1 << counter.positions.length) - 1;
    statement.expect("(");
    counts[counter.name] = saturates ? expressions.integer(0, 2 ** 32) : readEnumerated(reading, counter.name, most);
    statement.expect(")");
  } while (["&", ",", "|"].some((separator) => statement.accept(separator)) || !statement.atEnd);
  return packCounts(isa, group, counts);
}

function readHardwareRegister(reading: Reading): number {
  const { statement, expressions } = reading;
  const id = readEnumerated(reading, "hwreg", 63);
  let [offset, size] = [0, 32];
  if (statement.accept(",")) {
    offset = expressions.integer(0, 31, "the first bit");
    statement.expect(",");
    size = expressions.integer(1, 32, "the number of bits");
  }
  statement.expect(")");
  return id | (offset << 6) | ((size - 1) << 11);
}

function readMessage(reading: Reading): number {
  const { statement, expressions } = reading;
  const id = readEnumerated(reading, "message", 255);
  const operation = statement.accept(",") ? expressions.integer(0, 7, "the operation") : 0;
  const stream = statement.accept(",") ? expressions.integer(0, 3, "the stream") : 0;
  statement.expect(")");
  return id | (operation << 4) | (stream << 8);
}

/** ds_swizzle_b32's offset. Most patterns read lane `((lane & and) | or) ^ xor` of 32. */
function readSwizzle({ statement, expressions }: Reading): number {
  const next = (least: number, most: number) => {
    statement.expect(",");
    return expressions.integer(least, most);
  };
  const powerOfTwo = (least: number, most: number) => {
    const [token, size] = [statement.peek(1), next(least, most)];
    return size & (size - 1) ? statement.refuse("the size of a group must be a power of two", token) : size;
  };
  const masks = (and: number, or: number, xor: number) => and | (or << 5) | (xor << 10);
  const patterns: Record<string, () => number> = {
    QUAD_PERM: () => [0, 2, 4, 6].reduce((bits, at) => bits | (next(0, 3) << at), 0x8000),
    SWAP: () => masks(31, 0, powerOfTwo(1, 16)),
    REVERSE: () => masks(31, 0, powerOfTwo(2, 32) - 1),
    BROADCAST: () => {
      const size = powerOfTwo(2, 32);
      return masks(32 - size, next(0, size - 1), 0);
    },
    BITMASK_PERM: () => {
      statement.expect(",");
      if (!/^"[01pi]{5}"$/.test(statement.peek().text))
        statement.refuse('expected five of 0, 1, p and i, as in "01pip"');
      const letters = [...statement.take().text.slice(1, -1)];
      const maskOf = (chosen: string) =>
        letters.reduce((bits, letter) => 2 * bits + Number(chosen.includes(letter)), 0);
      return masks(maskOf("pi"), maskOf("1"), maskOf("i"));
    },
    FFT: () => 0xe000 | next(0, 31),
    ROTATE: () => 0xc000 | (next(0, 1) << 10) | (next(0, 31) << 5),
  };
  if (!Object.hasOwn(patterns, statement.peek().text))
    statement.refuse(`expected ${Object.keys(patterns).join(" or ")}`);
  const offset = patterns[statement.take().text]();
  statement.expect(")");
  return offset;
}
