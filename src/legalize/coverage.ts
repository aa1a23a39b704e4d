// A Legality's answers, kept in tables that are quick to ask, and the choices of type that follow from it.

import type { Node } from "../../ir/core/module.js";
import { hasTrait, OP_COUNT, OPS, Op, Trait, TYPINGS, Typing } from "../../ir/core/ops.js";
import { i1, intType, Kind, structType, type Type } from "../../ir/core/types.js";
import { repeated } from "../../ir/support/lists.js";
import { memoized } from "../../ir/support/memo.js";
import { ignoresOperands } from "./claims.js";
import type { Legality } from "./legality.js";

/** What decides whether a node of some op is legal. */
enum Test {
  Result,
  Operand,
  Pair,
  /** Its result, with a condition that is one i1. */
  Choice,
  /** Its operand, with a constant lane. */
  Lane,
  /** More than its types: these always go to their own lowering, which may find nothing to do. */
  Other,
}

const TESTS = Uint8Array.from(OPS, (op) => {
  if (op === Op.Select) return Test.Choice;
  if (op === Op.ExtractElement) return Test.Lane;
  if (hasTrait(op, Trait.Conversion)) return Test.Pair;
  if (TYPINGS[op] === Typing.Test) return Test.Operand;
  if (TYPINGS[op] === Typing.ThreeWay || op === Op.FMulAdd) return Test.Other;
  return hasTrait(op, Trait.Numeric) || op === Op.Aggregate ? Test.Result : Test.Other;
});

enum Answer {
  Unasked,
  Yes,
  No,
}

export const coverageOf = memoized((legality: Legality) => new Coverage(legality), new WeakMap());

export class Coverage {
  /** The integer registers past i1, narrowest first. */
  readonly integers: readonly Type[];
  /** The widest of them, which wider integers are made of. */
  readonly word: Type;
  /** By a type's id, its row in the tables; 0 for the types that no register holds. */
  private readonly rows: Uint8Array;
  private readonly rowCount: number;
  private readonly tuples = new Map<number, Type | undefined>();
  /** These two hold an Answer. */
  private readonly operations: Uint8Array;
  private readonly pairs: Uint8Array;

  constructor(readonly legality: Legality) {
    const { registerTypes } = legality;
    this.integers = registerTypes.filter((t) => t.kind === Kind.Int && t !== i1).sort((a, b) => a.bits - b.bits);
    this.word = this.integers[this.integers.length - 1];
    this.rowCount = registerTypes.length + 1;
    this.rows = new Uint8Array(Math.max(...registerTypes.map(({ id }) => id)) + 1);
    for (const [index, { id }] of registerTypes.entries()) this.rows[id] = index + 1;
    this.operations = new Uint8Array(OP_COUNT * this.rowCount);
    this.pairs = new Uint8Array(OP_COUNT * this.rowCount ** 2);
  }

  isRegister(type: Type): boolean {
    return this.row(type) !== 0;
  }

  /** A float is in a register, or is soft. */
  carries(float: Type): boolean {
    return this.isRegister(float) || this.legality.library?.computes(float) === true;
  }

  has(op: Op, type: Type): boolean {
    const cell = this.cell(op, type);
    this.operations[cell] ||= this.ask(op, type, undefined);
    return this.operations[cell] === Answer.Yes;
  }

  converts(op: Op, from: Type, to: Type): boolean {
    const cell = this.pairCell(op, from, to);
    this.pairs[cell] ||= this.ask(op, to, from);
    return this.pairs[cell] === Answer.Yes;
  }

  /** The tuple of that many values of one type, if the op takes it. */
  tuple(op: Op, field: Type, length: number): Type | undefined {
    if (length < 2 || !this.isRegister(field)) return undefined;
    const key = this.cell(op, field) + length * this.operations.length;
    if (!this.tuples.has(key)) {
      const type = structType(repeated(field, length));
      this.tuples.set(key, this.legality.covers({ op, type }) ? type : undefined);
    }
    return this.tuples.get(key);
  }

  private ask(op: Op, type: Type, from: Type | undefined): Answer {
    return this.isRegister(type) && this.isRegister(from ?? type) && this.legality.covers({ op, type, from })
      ? Answer.Yes
      : Answer.No;
  }

  /** Whether a rule covers a computation as it stands. */
  covers({ op, type, args, imm }: Node): boolean {
    switch (TESTS[op]) {
      case Test.Result:
        return this.has(op, type);
      case Test.Operand:
        return this.has(op, args[0].type) && !ignoresOperands(op, imm);
      case Test.Pair:
        return this.converts(op, args[0].type, type);
      case Test.Choice:
        return this.has(op, type) && args[0].type === i1;
      case Test.Lane: {
        const [vector, lane] = args;
        const isFixed = lane.op === Op.Const && lane.type.bits === 32 && lane.imm >>> 0 < vector.type.length;
        return isFixed && this.has(op, vector.type);
      }
      default:
        return false;
    }
  }

  /** The widest access that needs no alignment in a space. */
  unalignedBytes(space: number): number {
    const { legality } = this;
    return legality.anyAlignment?.(space, 16) ? 16 : legality.anyAlignment?.(space, 4) ? 4 : 1;
  }

  /** The narrowest integer of at least `bits` at which the target has `op`. */
  narrowestWith(op: Op, bits: number): Type | undefined {
    return this.integers.find((type) => type.bits >= bits && this.has(op, type));
  }

  /** The integer that carries one of that width: a register that can compute, or else whole words. */
  container(bits: number): Type {
    return this.narrowestWith(Op.Shl, bits) ?? intType(Math.ceil(bits / this.word.bits) * this.word.bits);
  }

  /** The register that a vector is cut into, which is its lane where no packed one divides it. */
  pieceOf({ element, length }: Type): Type {
    const divides = (type: Type) => type.kind === Kind.Vector && type.element === element && length % type.length === 0;
    return this.legality.registerTypes.find(divides) ?? element;
  }

  private row({ id }: Type): number {
    return id < this.rows.length ? this.rows[id] : 0;
  }

  private cell(op: Op, type: Type): number {
    return op * this.rowCount + this.row(type);
  }

  private pairCell(op: Op, from: Type, to: Type): number {
    return this.cell(op, from) * this.rowCount + this.row(to);
  }
}
