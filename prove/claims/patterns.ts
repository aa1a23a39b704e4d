// The nodes that a pattern matches: at each sample of types where it leaves them open, and with each set of flags.

import { constant, undef } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { type Node, probe } from "../../ir/core/module.js";
import { hasTrait, Op, Trait, TYPINGS, Typing } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { bf16, f16, f32, f64, i1, intType, Kind, ptr, structType, type Type, voidType } from "../../ir/core/types.js";
import { INSTRUCTION_WORDS } from "../../ir/text/words.js";
import { faultOf } from "../../ir/verify/verify-types.js";
import type { Table } from "../../src/automaton/table.js";
import { findOperator, type Operator } from "../../src/rules/operators.js";
import { OPEN, type Pattern } from "../../src/rules/rule.js";
import type { Instance } from "./instance.js";

/** What stands for every type. docs/proofs.md lists them. */
export const SAMPLES = [...[8, 1, 5, 16, 32, 64].map(intType), f16, bf16, f32, f64, ptr];
/** It is proved only in a conversion, since some take no narrower type. */
const WIDEST = intType(128);
/** These are tried on values alone, for a rule that counts on 64 bits being the most. */
export const WIDE_SAMPLES = [i1, WIDEST];

const FLOAT_FLAGS = [Flag.NoNaNs, Flag.NoInfs, Flag.NoSignedZeros];
const INTEGER_FLAGS = [Flag.Nuw, Flag.Nsw, Flag.Exact, Flag.Disjoint, Flag.NNeg];

export interface Typed {
  readonly pattern: Pattern;
  readonly type: Type;
  readonly flags: number;
  /** For an operation whose name leaves it open. */
  readonly detail?: number;
  readonly args: readonly Typed[];
}

function product<T>(lists: readonly (readonly T[])[]): T[][] {
  return lists.reduce<T[][]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
}

const isLeaf = (op: Op) => op === Op.Const || op === Op.Undef || op === Op.Global || op === Op.Alloca;

const samplesFor = (op: Op, samples: Type[]) => (hasTrait(op, Trait.Conversion) ? [...samples, WIDEST] : samples);

/** The types that an operation's operands may have, if its result has this one. */
function operandTypes(
  table: Table,
  { op, detail }: Operator,
  type: Type,
  args: readonly Pattern[],
  samples: Type[],
): Type[][] {
  const stated = args.map((arg) => (arg.type === OPEN ? undefined : typeNamed(arg.type)));
  const others = [...new Set([type, ...samplesFor(op, samples), ...stated.filter((each) => each !== undefined)])];
  const intrinsic = op === Op.Intrinsic ? table.intrinsic(detail as number) : undefined;
  const candidates = intrinsic
    ? product(new Array<Type[]>(intrinsic.overloads).fill(others)).map(
        (overloads) => intrinsic.signatureFor(overloads)[1],
      )
    : hasTrait(op, Trait.Opaque)
      ? product(args.map(() => [i1, intType(32)]))
      : others.map((other) => args.map((_, index) => (op === Op.Select && index === 0 ? other.withScalar(i1) : other)));
  const fitting = candidates.map((types) => stated.map((own, index) => own ?? types[index]));
  const unique = new Map(fitting.map((types) => [`${types.map((each) => each?.id)}`, types]));
  return [...unique.values()].filter((types) => {
    const node = Object.assign(probe(op === Op.AnyExt ? Op.ZExt : op, type, types, detail), { aux: intrinsic });
    const isIdle =
      op === Op.BitCast && (type.kind === Kind.Pointer || types[0].kind === Kind.Pointer) && type !== types[0];
    return !types.includes(voidType) && !isIdle && faultOf(node) === undefined;
  });
}

/** None, each flag that makes poison alone, and all of them. */
function flagSets(op: Op, type: Type, operand: Type | undefined): number[] {
  const isFloat =
    (op === Op.FCmp ? operand : type)?.scalar.kind === Kind.Float && op !== Op.BitCast && op !== Op.SIToFP;
  const allowed = INSTRUCTION_WORDS[op]?.allowed ?? (isFloat ? -1 : 0);
  const flags = (isFloat && op !== Op.UIToFP ? FLOAT_FLAGS : INTEGER_FLAGS).filter((flag) => allowed & flag);
  return [...new Set([0, ...flags, flags.reduce((all, flag) => all | flag, 0)])];
}

/** Flags only weaken a source, so they need varying only for a result that takes some over. */
export function typingsOf(table: Table, root: Pattern, variesFlags: boolean, samples = SAMPLES): Typed[] {
  const at = (pattern: Pattern, type: Type): Typed[] => {
    const plain = { pattern, type, flags: 0, args: [] };
    if (pattern.type !== OPEN && typeNamed(pattern.type) !== type) return [];
    if (pattern.kind === "integer") {
      const value = BigInt(pattern.value);
      return type.scalar.kind === Kind.Int && BigInt.asIntN(type.scalar.bits, value) === value ? [plain] : [];
    }
    if (pattern.kind !== "node") return [plain];
    const operator = findOperator(pattern.operator) as Operator;
    const { op, detail } = operator;
    if (isLeaf(op)) return op === Op.Const && type.kind === Kind.Pointer ? [] : [plain];
    const isStated = [pattern, ...pattern.args].every((each) => each.type !== OPEN);
    const choices = isStated
      ? [pattern.args.map((arg) => typeNamed(arg.type))]
      : operandTypes(table, operator, type, pattern.args, samples);
    // A mask of classes is a union, so each class alone and none stand for all.
    const details =
      op === Op.IsFPClass && detail === undefined
        ? Array.from({ length: 11 }, (_, bit) => (1 << bit) & 1023)
        : [detail];
    return choices.flatMap((types) => {
      const flags = variesFlags ? flagSets(op, type, types[0]) : [0];
      return product(pattern.args.map((arg, index) => at(arg, types[index]))).flatMap((args) =>
        flags.flatMap((each) => details.map((number) => ({ pattern, type, args, flags: each, detail: number }))),
      );
    });
  };
  const { op, detail = 0 } = root.kind === "node" ? (findOperator(root.operator) as Operator) : { op: Op.Const };
  const intrinsic = op === Op.Intrinsic ? table.intrinsic(detail) : undefined;
  const open = intrinsic
    ? new Set(
        product(new Array<Type[]>(intrinsic.overloads).fill(samples)).map((each) => intrinsic.signatureFor(each)[0]),
      )
    : TYPINGS[op] === Typing.Overflow
      ? samples.map((type) => structType([type, i1]))
      : [...samplesFor(op, samples), voidType];
  const types = root.type === OPEN ? [...open] : [typeNamed(root.type)];
  return types.flatMap((type) => at(root, type));
}

export interface Matched {
  readonly root: Node;
  /** What each ComplexPattern gives, by its path. */
  readonly parts: ReadonlyMap<string, readonly Node[]>;
  /** The operations, each after its operands. */
  readonly operations: readonly Node[];
  /** The leaves that the pattern has a test for. */
  readonly tested: ReadonlySet<Node>;
}

/** Undefined if the pattern's names or tests rule these types and flags out. */
export function match(instance: Instance, typed: Typed, mayBePoison: boolean): Matched | undefined {
  const named = new Map<string, Node>();
  const parts = new Map<string, Node[]>();
  const operations: Node[] = [];
  const tested = new Set<Node>();
  let isPossible = true;
  const make = ({ pattern, type, flags, detail = 0, args }: Typed, path: readonly number[]): Node => {
    const name = `$${(pattern.names.find((each) => !each.includes(".")) ?? path.join("_")).replace(/^(?=\d)/, "operand")}`;
    if (pattern.kind === "any") return instance.input(type, { name, mayBePoison });
    if (pattern.kind === "integer") return constant(type, BigInt(pattern.value));
    if (pattern.kind === "complex") {
      const given: Node[] = [];
      const [value, conditions] = instance.putTogether(pattern.complex, type, (own, index, part) => {
        const isOffset = own.kind === Kind.Int && (index > 0 || own !== type);
        given[index] = instance.input(own, { name: `${name}.${part}`, mayBePoison: false, isOffset });
        return given[index];
      });
      instance.assumptions.push(...conditions);
      parts.set(`${path}`, given);
      return value;
    }
    const { op } = findOperator(pattern.operator) as Operator;
    if (op === Op.Alloca) instance.gaps.push("where an alloca lies has no stated meaning");
    if (isLeaf(op))
      return op === Op.Undef
        ? undef(type)
        : instance.input(type, { name, mayBePoison: false, isConstant: op === Op.Const });
    const operands = args.map((arg, index) => visit(arg, [...path, index]));
    const node = instance.emit.make(op, type, operands, detail, flags);
    if (op === Op.Intrinsic) node.aux = instance.intrinsic(detail);
    operations.push(node);
    return node;
  };
  const visit = (each: Typed, path: readonly number[]): Node => {
    const { names, tests, kind } = each.pattern;
    const earlier = names.map((name) => named.get(name)).find((node) => node);
    const node = earlier && kind === "any" ? earlier : make(each, path);
    if (earlier && earlier.type !== each.type) isPossible = false;
    else if (earlier && earlier !== node) instance.assumptions.push(instance.same(earlier, node));
    for (const name of names) named.set(name, node);
    for (const test of isPossible ? tests : []) {
      const asked = instance.flagOf(test);
      if (asked?.negated && node.flags & asked.flag) isPossible = false;
      else if (asked && !asked.negated && node.block) node.flags |= asked.flag;
      const truth = instance.truthOf(test, node);
      if (truth) instance.assumptions.push(truth);
      if (truth && node.op === Op.Param) tested.add(node);
    }
    return node;
  };
  const [root] = instance.record(() => visit(typed, []));
  return isPossible ? { root, parts, operations, tested } : undefined;
}
