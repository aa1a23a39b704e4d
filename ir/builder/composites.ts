// Constants, and the parts of vectors, arrays and structs.

import { undef } from "../core/constants.js";
import { Op } from "../core/ops.js";
import { type Type as IrType, i32, Kind, MAX_VECTOR_LENGTH, vectorType } from "../core/types.js";
import type { Body } from "./body.js";
import type { IntegerLane, Type } from "./types.js";
import { Handle, type Literal, literalNode, type Operand, type Value } from "./values.js";

const REDUCTIONS = {
  add: Op.Add,
  mul: Op.Mul,
  and: Op.And,
  or: Op.Or,
  xor: Op.Xor,
  smin: Op.SMin,
  smax: Op.SMax,
  umin: Op.UMin,
  umax: Op.UMax,
  fadd: Op.FAdd,
  fmul: Op.FMul,
  minnum: Op.MinNum,
  maxnum: Op.MaxNum,
  minimum: Op.Minimum,
  maximum: Op.Maximum,
};

/** What changes nothing when it starts a float reduction. */
const IDENTITIES: Partial<Record<Op, number>> = { [Op.FAdd]: -0, [Op.FMul]: 1 };

/** Indices, or the names of fields. */
type Path = number | string | readonly (number | string)[];

export interface Composites {
  constant<L extends string>(type: Type<L>, value: Literal): Value<L>;
  /** A value that may be anything, to insert parts into. */
  poison<L extends string>(type: Type<L>): Value<L>;
  extractelement<L extends string>(vector: Value<L>, index: Operand<IntegerLane>): Value<L>;
  insertelement<L extends string>(vector: Value<L>, lane: Operand<NoInfer<L>>, index: Operand<IntegerLane>): Value<L>;
  /** `mask` counts through the lanes of `a`, then those of `b`; -1 is any value. */
  shufflevector<L extends string>(a: Value<L>, b: Operand<NoInfer<L>>, mask: readonly number[]): Value<L>;
  /** Joins a vector's lanes, from the first to the last. */
  reduce<L extends string>(operation: keyof typeof REDUCTIONS, vector: Value<L>): Value<L>;
  extractvalue(aggregate: Value<"aggregate">, path: Path): Value;
  insertvalue(aggregate: Value<"aggregate">, member: Operand, path: Path): Value<"aggregate">;
}

export function composites(body: Body): Composites {
  const { globals } = body;

  function vectorOf(given: unknown) {
    const node = body.value(given);
    return node.type.kind === Kind.Vector ? node : body.needs("a vector", given);
  }

  function follow(start: IrType, given: Path): { type: IrType; aux: number[] } {
    const steps = [given].flat();
    if (steps.length === 0) body.fail("needs at least one index");
    let type = start;
    const aux = steps.map((step) => {
      if (!type.isAggregate || type.length === 0) body.fail(`finds no members in '${type}'`);
      const index = body.count(body.field(type, step), `an index into '${type}'`, 0, type.length - 1);
      type = type.member(index);
      return index;
    });
    return { type, aux };
  }

  return {
    constant: (type, value) => new Handle(literalNode(body, globals, body.type(type), value), globals),
    poison: (type) => new Handle(undef(body.type(type)), globals),

    extractelement(vector, index) {
      const from = vectorOf(vector);
      return body.make(Op.ExtractElement, from.type.element, [from, body.valueOr(i32, index)]);
    },

    insertelement(vector, lane, index) {
      const into = vectorOf(vector);
      const args = [into, body.valueOr(into.type.element, lane), body.valueOr(i32, index)];
      return body.make(Op.InsertElement, into.type, args);
    },

    shufflevector(a, b, mask) {
      const args = body.alike([vectorOf(a), b]);
      const { element, length } = args[0].type;
      const aux = Array.from(body.list(mask, "lanes"), (lane) => body.count(lane, "lanes", -1, 2 * length - 1));
      const type = vectorType(element, body.count(aux.length, "a mask with a length", 1, MAX_VECTOR_LENGTH));
      return body.make(Op.ShuffleVector, type, args, { aux });
    },

    reduce(operation, vector) {
      const imm = body.choice(operation, REDUCTIONS, "operation");
      const lanes = vectorOf(vector);
      const { element } = lanes.type;
      const start = imm in IDENTITIES ? [body.operand(element, IDENTITIES[imm])] : [];
      return body.make(Op.Reduce, element, [...start, lanes], { imm });
    },

    extractvalue(aggregate, path) {
      const from = body.value(aggregate);
      const { type, aux } = follow(from.type, path);
      return body.make(Op.ExtractValue, type, [from], { aux });
    },

    insertvalue(aggregate, member, path) {
      const into = body.value(aggregate);
      const { type, aux } = follow(into.type, path);
      return body.make(Op.InsertValue, into.type, [into, body.operand(type, member)], { aux });
    },
  };
}
