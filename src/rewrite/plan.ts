// Makes a rewrite's formulas, and its tests of types, into functions.

import { foldConstant } from "../../ir/analysis/fold.js";
import { Ordering, orderingOf, withAlignment } from "../../ir/core/access.js";
import { constant, FALSE, floatConstant, signedValue, TRUE, undef, uniformConstant } from "../../ir/core/constants.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import type { DataLayout } from "../../ir/core/layout.js";
import { type Aux, type Func, type Node, probe } from "../../ir/core/module.js";
import { hasTrait, Op, Trait, TYPINGS, Typing } from "../../ir/core/ops.js";
import { typeName, typeNamed, WILDCARDS } from "../../ir/core/type-names.js";
import { f64, i8, intType, Kind, structType, type Type, voidType } from "../../ir/core/types.js";
import { denormalMode, flushesDenormals, IEEE, isSameMode } from "../../ir/edit/denormals.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import { mapList, plainList } from "../../ir/support/lists.js";
import { findOperator, type Operator } from "../rules/operators.js";
import type { Formula, Path, Term, TypeCheck, TypeRef } from "./rewrite.js";

/** What a formula may ask of the compile. */
export interface Context {
  readonly fn: Func;
  readonly layout: DataLayout;
  transform(index: number, node: Node, type: string): Node;
  isLegal(node: Node): boolean;
}

/** Without an emitter it only folds, and gives undefined for what doesn't. A constant comes as one lane. */
export type Evaluate = (root: Node, context: Context, emit?: Emitter) => Node | undefined;

type EvaluateTerm = (
  root: Node,
  context: Context,
  emit: Emitter | undefined,
  values: readonly Node[],
) => Node | undefined;
type TypeOf = (root: Node) => Type;

export function nodeAt(root: Node, path: Path): Node {
  let node = root;
  for (let i = 0; i < path.length; i++) node = node.args[path[i]];
  return node;
}

function planType(ref: TypeRef): TypeOf {
  if (typeof ref === "string") {
    const type = typeNamed(ref);
    return () => type;
  }
  const { path, field, asInteger } = ref;
  return (root) => {
    const whole = nodeAt(root, path).type;
    const type = field === undefined ? whole : whole.fields[field];
    return asInteger ? type.withScalar(intType(type.scalar.bits)) : type;
  };
}

function planTypes(refs: readonly TypeRef[]): TypeOf {
  const types = refs.map(planType);
  return types.length > 1 ? (root) => structType(types.map((type) => type(root))) : (types[0] ?? (() => voidType));
}

const lanesOf = (type: Type) => (type.kind === Kind.Vector ? type.length : 0);

const TYPE_TESTS: Readonly<Record<string, (a: Type, b: Type) => boolean>> = {
  scalar: (a) => a.kind !== Kind.Vector,
  "the same as": (a, b) => a === b,
  "narrower than": (a, b) => a.scalar.bits < b.scalar.bits,
  "as wide as": (a, b) => a.bits === b.bits && a.bits > 0,
  "of as many lanes as": (a, b) => lanesOf(a) === lanesOf(b),
  "a lane of": (a, b) => b.kind === Kind.Vector && a === b.element,
};

export function planCheck({ test, types }: TypeCheck): (root: Node) => boolean {
  const [a, b = a] = types.map(planType);
  const holds = TYPE_TESTS[test] ?? ((type: Type) => type.scalar.kind === WILDCARDS[test]);
  return (root) => holds(a(root), b(root));
}

const isLane = ({ op, type }: Node) => op === Op.Const && type.kind !== Kind.Vector;

/** A constant lane, as a value of the type. */
export function spread(value: Node, type: Type): Node {
  return isLane(value) && type.kind === Kind.Vector ? constant(type.withScalar(value.type), signedValue(value)) : value;
}

export function planFormula({ terms, result }: Formula, intrinsicOf: (id: number) => Intrinsic): Evaluate {
  const plans = terms.map((term) => planTerm(term, terms, intrinsicOf));
  return (root, context, emit) => {
    const values = new Array<Node>(plans.length);
    for (let i = 0; i < plans.length; i++) {
      const value = plans[i](root, context, emit, values);
      if (value === undefined) return undefined;
      values[i] = value;
    }
    return values[result];
  };
}

const QUERIES: Readonly<Record<string, (lane: Type, context: Context) => number>> = {
  bit_width: (lane, { layout }) => layout.bitsOf(lane),
  fraction_bits: ({ format }) => format.fractionBits,
  exponent_bias: ({ format }) => format.bias,
  keeps_denormals: ({ scalar }, { fn }) => Number(isSameMode(denormalMode(fn, scalar), IEEE)),
  flushes_denormals: ({ scalar }, { fn }) => Number(flushesDenormals(fn, scalar)),
};

export function floatNamed(text: string): number {
  const [, sign, power] = /^(-?)0x1p(.*)$/.exec(text) ?? [];
  return power ? (sign ? -1 : 1) * 2 ** Number(power) : Number(text.replace("inf", "Infinity"));
}

function planTerm(term: Term, terms: readonly Term[], intrinsicOf: (id: number) => Intrinsic): EvaluateTerm {
  const typeOf = planTypes(term.types);
  switch (term.kind) {
    case "matched": {
      const path = plainList(term.path);
      return (root) => {
        const node = nodeAt(root, path);
        return uniformConstant(node) ?? node;
      };
    }
    case "integer": {
      const value = Number.isSafeInteger(Number(term.value)) ? Number(term.value) : BigInt(term.value);
      return (root) => constant(typeOf(root).scalar, value);
    }
    case "float": {
      const [value, double] = [term.value, term.double ?? term.value].map(floatNamed);
      return (root) => floatConstant(typeOf(root).scalar, typeOf(root).scalar === f64 ? double : value);
    }
    case "polynomial":
      return (root, _, emit, values) => {
        const type = typeOf(root);
        const x = spread(values[term.args[0]], type);
        const coefficients = term.coefficients[type.scalar === f64 ? 1 : 0].map((text) =>
          floatConstant(type, Number(text)),
        );
        return (
          emit &&
          coefficients.reduceRight((sum, next) => emit.insert(emit.fn.newNode(Op.Fma, type, [sum, x, next], emit.at)))
        );
      };
    case "query": {
      const [asked, answer] = [planType(term.of), QUERIES[term.query]];
      return (root, context) => constant(typeOf(root).scalar, answer(asked(root).scalar, context));
    }
    case "transform":
      return (root, context, _, values) => {
        const type = typeOf(root).scalar;
        const value = context.transform(term.transform, values[term.args[0]], typeName(type));
        return value.type === type ? value : constant(type, signedValue(value));
      };
    case "legal": {
      const { op, detail } = findOperator(term.operator) as Operator;
      const signature = term.signature.map(planType);
      return (root, context) => {
        const [type, ...operands] = mapList(signature, (each) => each(root));
        return context.isLegal(probe(op, type, operands, detail)) ? TRUE : FALSE;
      };
    }
    default:
      return planOperation(term, typeOf, terms, intrinsicOf);
  }
}

function planOperation(
  term: Term & { kind: "operation" },
  typeOf: TypeOf,
  terms: readonly Term[],
  intrinsicOf: (id: number) => Intrinsic,
): EvaluateTerm {
  const { op: written, detail = 0 } = findOperator(term.operator) as Operator;
  const operandTypes = term.args.map((index) => planTypes(terms[index].types));
  const aux: Aux =
    written === Op.Intrinsic
      ? intrinsicOf(detail)
      : written === Op.GEP
        ? i8
        : written === Op.ExtractValue
          ? [detail]
          : undefined;
  const imm = written === Op.ExtractValue ? 0 : detail;
  const converts = TYPINGS[written] === Typing.Cast;
  const widens = written === Op.ZExt || written === Op.SExt || written === Op.AnyExt;
  const isLanewise = hasTrait(written, Trait.Lanewise);
  const places = plainList(term.args);
  const { flags, access, alignment = -1 } = term;
  return (root, { layout }, emit, values) => {
    const args = pick(values, places);
    let op = written;
    let type = typeOf(root);
    if (op === Op.Undef) return undef(type);
    // A constant comes as one lane, and stays one through a bitcast that keeps the lanes.
    const byLane =
      isLanewise || (op === Op.BitCast && isLane(args[0]) && lanesOf(type) === lanesOf(operandTypes[0](root)));
    if (op === Op.Select && args[0].op === Op.Const) return args[args[0].imm === 0 ? 2 : 1];
    if (!byLane) for (let i = 0; i < args.length; i++) args[i] = spread(args[i], operandTypes[i](root));
    if (converts && (byLane ? type.scalar === args[0].type.scalar : type === args[0].type)) return args[0];
    if (widens && type.scalar.bits < args[0].type.scalar.bits) op = Op.Trunc;
    const folded = foldConstant(op, byLane ? type.scalar : type, args, imm);
    if (folded || !emit) return folded;
    if (byLane) type = spreadLanes(type, args);
    if (op === Op.Aggregate && type.kind === Kind.Struct) return emit.struct(type, args);
    const node = emit.fn.newNode(op, type, args, emit.at);
    node.imm = imm;
    node.aux = aux;
    for (let i = 0; i < flags.length; i++) node.flags |= sharedFlags(flags[i][0], root, flags[i][1]);
    if (access !== undefined) setAccess(node, access, values[alignment], layout);
    return emit.insert(node);
  };
}

function pick(values: readonly Node[], places: readonly number[]): Node[] {
  if (places.length === 1) return [values[places[0]]];
  if (places.length === 2) return [values[places[0]], values[places[1]]];
  const picked: Node[] = [];
  for (let i = 0; i < places.length; i++) picked.push(values[places[i]]);
  return picked;
}

/** Gives constants the lanes that the other operands have, and returns the type with them. */
function spreadLanes(type: Type, args: Node[]): Type {
  let shape = type;
  for (let i = 0; i < args.length; i++) if (args[i].type.kind === Kind.Vector) shape = args[i].type;
  if (shape.kind !== Kind.Vector) return type;
  for (let i = 0; i < args.length; i++) args[i] = spread(args[i], shape);
  return shape.withScalar(type.scalar);
}

function sharedFlags(mask: number, root: Node, paths: readonly Path[]): number {
  let flags = mask;
  for (const path of paths) flags &= nodeAt(root, path).flags;
  return flags;
}

/** A failed `cmpxchg` stores nothing, so it releases nothing. */
const ON_FAILURE: Partial<Record<Ordering, Ordering>> = {
  [Ordering.Release]: Ordering.Monotonic,
  [Ordering.AcqRel]: Ordering.Acquire,
};

function setAccess(node: Node, access: number, alignment: Node | undefined, layout: DataLayout): void {
  const { op, type, args } = node;
  const stated = alignment?.op === Op.Const ? alignment.imm : 0;
  const accessed = op === Op.Load ? type : op === Op.Fence ? i8 : args[op === Op.Store ? 0 : 1].type;
  node.access = withAlignment(access, stated > 0 ? stated & -stated : layout.alignOf(accessed));
  if (op === Op.CmpXchg) node.imm = ON_FAILURE[orderingOf(access)] ?? orderingOf(access);
}
