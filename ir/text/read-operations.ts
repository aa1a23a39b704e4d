// Reads the operations that are written alike as instructions and as constant expressions.
// It gives each its result type and leaves the checking of operands to the verifier.

import { isSmall, memberOf } from "../core/constants.js";
import { CONSTANT, type Node } from "../core/module.js";
import { OP_NAMES, Op } from "../core/ops.js";
import { i1, i32, Kind, type Type, vectorType } from "../core/types.js";
import { withItem } from "../support/lists.js";
import { type Lexer, Token } from "./lexer.js";
import type { TypeReader } from "./read-types.js";
import { Form, KEPT_FLAGS, type Word } from "./words.js";

/** Where operands come from and nodes go: a function's body, or the realm of constants. */
export interface Operands {
  /** A type, and then a value of it. */
  typed(): Node;
  /** The second operand of two that share a type. */
  second(type: Type): Node;
  make(op: Op, type: Type, args: Node[]): Node;
}

/** The flags that follow an instruction's keyword. */
export function readFlags(lex: Lexer, word: Word): number {
  let flags = 0;
  for (let { flag } = lex.word; flag !== 0; flag = lex.word.flag) {
    if ((flag & ~(word.allowed | word.dropped)) !== 0) lex.fail(`'${word.text}' can't have the flag '${lex.spelling}'`);
    flags |= flag;
    lex.next();
  }
  return flags & KEPT_FLAGS & ~word.dropped;
}

/** The condition of a comparison; 0 for any other instruction. */
export function readCondition(lex: Lexer, word: Word): number {
  if (word.form !== Form.Compare) return 0;
  const isInteger = word.op === Op.ICmp;
  const condition = isInteger ? lex.word.intCondition : lex.word.floatCondition;
  if (condition < 0)
    lex.expected(`a condition of '${word.text}', such as '${isInteger ? "eq' or 'slt" : "oeq' or 'olt"}'`);
  lex.next();
  return condition;
}

/** Takes a comma, unless it leads to an instruction's metadata. */
export function eatOperandComma(lex: Lexer): boolean {
  return lex.is(Token.Comma) && lex.peek() !== Token.Bang && lex.eat(Token.Comma);
}

function afterComma(lex: Lexer, from: Operands): Node {
  lex.expect(Token.Comma);
  return from.typed();
}

/** Reads from the first operand on. Returns undefined, having read nothing, for an op that isn't one of these. */
export function readOperation(lex: Lexer, types: TypeReader, from: Operands, { form, op }: Word): Node | undefined {
  if (form === Form.Binary || form === Form.Compare) {
    const a = from.typed();
    lex.expect(Token.Comma);
    return from.make(op, form === Form.Binary ? a.type : a.type.withScalar(i1), [a, from.second(a.type)]);
  }
  if (form === Form.Cast) {
    const { start } = lex;
    const a = from.typed();
    lex.expectWord("to");
    const type = types.read();
    return from.make(op === Op.BitCast && types.lastBytesAt >= start ? castOfBytes(a.type, type) : op, type, [a]);
  }
  switch (op) {
    case Op.GEP:
      return readGEP(lex, types, from);
    case Op.FNeg:
    case Op.Freeze: {
      const a = from.typed();
      return from.make(op, a.type, [a]);
    }
    case Op.Select:
    case Op.InsertElement: {
      const args = [from.typed(), afterComma(lex, from), afterComma(lex, from)];
      return from.make(op, args[op === Op.Select ? 1 : 0].type, args);
    }
    case Op.ExtractElement: {
      const vector = from.typed();
      return from.make(op, vector.type.scalar, [vector, afterComma(lex, from)]);
    }
    case Op.ShuffleVector:
      return readShuffle(lex, from);
    case Op.ExtractValue:
    case Op.InsertValue:
      return readMemberAccess(lex, from, op);
    default:
      return undefined;
  }
}

/** A byte type is read as an integer, but may hold a pointer too. */
function castOfBytes(from: Type, to: Type): Op {
  if (from.scalar.kind === to.scalar.kind) return Op.BitCast;
  return from.scalar.kind === Kind.Pointer ? Op.PtrToInt : to.scalar.kind === Kind.Pointer ? Op.IntToPtr : Op.BitCast;
}

function readGEP(lex: Lexer, types: TypeReader, from: Operands): Node {
  const source = types.read();
  if (!lex.is(Token.Comma)) lex.expected("',' and a typed address, as in 'getelementptr i32, ptr %p, i64 1'");
  const base = afterComma(lex, from);
  let args = [base];
  let { type } = base;
  while (eatOperandComma(lex)) {
    lex.eatWord("inrange");
    const index = from.typed();
    args = withItem(args, index);
    if (index.type.kind === Kind.Vector && type.kind === Kind.Pointer) type = vectorType(type, index.type.length);
  }
  const node = from.make(Op.GEP, type, args);
  node.aux = source;
  return node;
}

function readShuffle(lex: Lexer, from: Operands): Node {
  const args = [from.typed(), afterComma(lex, from)];
  lex.expect(Token.Comma);
  const { start } = lex;
  const mask = from.typed();
  const refuse = () => lex.fail("a shuffle's mask must be a constant vector of i32 lane numbers", start);
  const isListed = mask.op === Op.Aggregate || mask.op === Op.Zero || mask.op === Op.Undef;
  if (mask.id !== CONSTANT || !isListed || mask.type.kind !== Kind.Vector || mask.type.element !== i32) refuse();
  const lanes: number[] = [];
  for (let i = 0; i < mask.type.length; i++) {
    const lane = memberOf(mask, i);
    if (lane.op !== Op.Undef && (!isSmall(lane) || lane.imm < 0)) refuse();
    lanes.push(lane.op === Op.Undef ? -1 : lane.imm);
  }
  const node = from.make(Op.ShuffleVector, vectorType(args[0].type.scalar, lanes.length), args);
  node.aux = lanes;
  return node;
}

function readMemberAccess(lex: Lexer, from: Operands, op: Op): Node {
  const aggregate = from.typed();
  const args = op === Op.InsertValue ? [aggregate, afterComma(lex, from)] : [aggregate];
  const path: number[] = [];
  let { type } = aggregate;
  lex.expect(Token.Comma);
  do {
    const { start } = lex;
    const index = lex.count("an index");
    if (!type.isAggregate) lex.fail(`'${OP_NAMES[op]}' needs a struct or an array, not '${type}'`, start);
    if (index >= type.length) lex.fail(`'${type}' has no member ${index}`, start);
    path.push(index);
    type = type.member(index);
  } while (eatOperandComma(lex));
  const node = from.make(op, op === Op.InsertValue ? aggregate.type : type, args);
  node.aux = path;
  return node;
}
