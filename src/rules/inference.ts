// Type inference. Each result starts as every type, and constraints narrow it until one is left.

import type { Def } from "../tablegen/records.js";
import { defField, failAt, intField } from "./fields.js";
import type { Operation, Tree } from "./tree.js";

export interface ValueType {
  readonly name: string;
  /** That of its lanes, for a vector. */
  readonly kind: "integer" | "float" | "other";
  readonly bits: number;
  /** 0 for a scalar, and negative for a vector of scalable length. */
  readonly lanes: number;
  /** The name of its lanes' type, or its own. */
  readonly lane: string;
}

export interface TypeSystem {
  /** Those that a pattern may state. */
  readonly all: readonly ValueType[];
  /** Those that registers hold, among which a type is looked for if the pattern doesn't state it. */
  readonly legal: readonly ValueType[];
  /** A wildcard stands for several. */
  named(name: string): readonly ValueType[];
  /** What to call an address whose width the pattern leaves open. Without it, that is an error. */
  readonly pointer?: string;
  /** Without it, an address is an integer. */
  readonly isAddress?: (type: ValueType) => boolean;
}

export interface TypeVariable {
  /** What it is the type of, for messages. */
  readonly subject: string;
  readonly denotes: string | undefined;
  candidates: readonly ValueType[];
  isStated: boolean;
  isPointer: boolean;
}

type Relation = (a: ValueType, b: ValueType) => boolean;

export const SAME = "the same as";
const same: Relation = (a, b) => a === b;
const laneBits = ({ bits, lanes }: ValueType) => bits / (Math.abs(lanes) || 1);
const isScalarInteger = ({ kind, lanes }: ValueType) => kind === "integer" && lanes === 0;

const PROPERTIES: Record<string, [string, (type: ValueType) => boolean]> = {
  SDTCisInt: ["an integer", ({ kind }) => kind === "integer"],
  SDTCisPtrTy: ["an address", isScalarInteger],
  SDTCisFP: ["a float", ({ kind }) => kind === "float"],
  SDTCisVec: ["a vector", ({ lanes }) => lanes !== 0],
};

/** Between the operand at OperandNum and another. */
const RELATIONS: Record<string, [string, Relation]> = {
  SDTCisSameAs: [SAME, same],
  SDTCisOpSmallerThanOp: ["narrower than", (a, b) => !a.lanes === !b.lanes && laneBits(a) < laneBits(b)],
  SDTCisSameSizeAs: ["as wide as", (a, b) => a.bits === b.bits],
  SDTCisSameNumEltsAs: ["of as many lanes as", (a, b) => a.lanes === b.lanes],
  SDTCisEltOfVec: ["a lane of", (a, b) => b.lanes !== 0 && a.name === b.lane],
  SDTCisSubVecOfVec: ["a part of", (a, b) => a.lane === b.lane && a.lanes !== 0 && b.lanes !== 0 && a !== b],
};

/** LLVM has three names for the other operand. */
const OTHER_OPERAND = ["OtherOperandNum", "BigOperandNum", "OtherOpNum"];

function spell(types: readonly ValueType[]): string {
  const names = types.map(({ name }) => name);
  return (names.length > 12 ? [...names.slice(0, 12), "…"] : names).join(" or ");
}

function subjectOf({ shape, names }: Tree): string {
  const name = names.find((candidate) => !candidate.includes("."));
  if (name) return `$${name}`;
  if (shape.kind === "integer") return `the constant ${shape.value}`;
  return shape.kind === "any" ? "an unnamed operand" : `the result of ${shape.def.name}`;
}

export class Inference {
  private readonly results = new Map<Tree, TypeVariable[]>();
  private readonly named = new Map<string, TypeVariable>();
  readonly relations: [a: TypeVariable, b: TypeVariable, words: string, holds: Relation][] = [];

  constructor(
    private readonly owner: Def,
    readonly types: TypeSystem,
  ) {}

  /** Takes in a tree's constraints, and gives the variables of its results. */
  add(tree: Tree): TypeVariable[] {
    const { shape } = tree;
    const count = shape.kind === "node" ? shape.operation.results : 1;
    const denotes = shape.kind === "node" ? shape.operation.denotes : undefined;
    const fresh = { subject: subjectOf(tree), denotes, candidates: this.types.all, isStated: false, isPointer: false };
    const results = Array.from({ length: count }, (): TypeVariable => ({ ...fresh }));
    this.results.set(tree, results);
    const operands = tree.args.map(
      (arg) => this.add(arg)[0] ?? failAt(this.owner, `${subjectOf(arg)} is an operand, but has no value`),
    );
    if (shape.kind === "node") this.constrain(shape.def, shape.operation, [...results, ...operands]);
    if (shape.kind === "integer") this.narrow(results[0], "an integer", isScalarInteger);
    for (const result of results) for (const bound of tree.bounds) this.bound(result, bound);
    for (const name of count > 0 ? tree.names : []) {
      const earlier = this.named.get(name);
      if (earlier) this.equate(earlier, results[0]);
      else this.named.set(name, results[0]);
    }
    return results;
  }

  resultsOf(tree: Tree): TypeVariable[] {
    return this.results.get(tree) ?? [];
  }

  bound(variable: TypeVariable, names: readonly string[] | undefined, reason = ""): void {
    if (!names) return;
    const types = names.flatMap((name) => this.types.named(name));
    this.narrow(variable, (names.length === 1 && types.length > 1 ? names[0] : spell(types)) + reason, (type) =>
      types.includes(type),
    );
    variable.isStated = true;
    variable.isPointer ||= names[0] === this.types.pointer;
  }

  equate(a: TypeVariable, b: TypeVariable): void {
    this.relations.push([a, b, SAME, same]);
  }

  solve(): void {
    const { all, legal } = this.types;
    const equalities = this.relations.filter(([, , , holds]) => holds === same);
    for (const flag of ["isStated", "isPointer"] as const) {
      const unsettled = () => equalities.find(([a, b]) => a[flag] !== b[flag]);
      for (let pair = unsettled(); pair; pair = unsettled()) pair[0][flag] = pair[1][flag] = true;
    }
    for (const variable of all === legal ? [] : [...this.results.values()].flat()) {
      if (!variable.isStated) this.narrow(variable, "a type that a register holds", (type) => legal.includes(type));
    }
    for (let changed = true; changed; ) {
      changed = false;
      for (const [a, b, words, holds] of this.relations) {
        const before = a.candidates.length + b.candidates.length;
        const left = a.candidates.filter((x) => b.candidates.some((y) => holds(x, y)));
        if (left.length === 0) this.conflict(a, `${words} ${b.subject}, which is ${spell(b.candidates)}`);
        a.candidates = left;
        b.candidates = b.candidates.filter((y) => left.some((x) => holds(x, y)));
        changed ||= a.candidates.length + b.candidates.length < before;
      }
    }
  }

  /** The widest that its type may be. */
  bitsOf(tree: Tree): number {
    return Math.max(...this.resultsOf(tree)[0].candidates.map((type) => type.bits));
  }

  /** Call it after `solve`. */
  typeOf(tree: Tree): string {
    const { pointer } = this.types;
    const names = this.resultsOf(tree).map(({ subject, candidates, isPointer }) => {
      if (candidates.length === 1) return candidates[0].name;
      if (isPointer && pointer) return pointer;
      return failAt(this.owner, `cannot infer the type of ${subject}: it may be ${spell(candidates)}`);
    });
    return names.length > 1 ? `{${names.join(",")}}` : (names[0] ?? "void");
  }

  private constrain(
    node: Def,
    { constraints, signature, alike = [] }: Operation,
    variables: readonly TypeVariable[],
  ): void {
    const reason = ` for ${node.name}`;
    for (const [index, types] of signature.entries()) this.bound(variables[index], types, reason);
    for (const [a, b] of alike) this.equate(variables[a], variables[b]);
    for (const constraint of constraints) {
      const at = (field = "OperandNum") =>
        variables[intField(constraint, field)] ?? failAt(node, "its profile constrains an operand that it lacks");
      const entry = <T>(table: Record<string, T>) => Object.entries(table).find(([name]) => constraint.isA(name))?.[1];
      const property = entry(PROPERTIES);
      const relation = entry(RELATIONS);
      const type = constraint.field("VT") && defField(constraint, "VT").name;
      const isAddress = constraint.isA("SDTCisPtrTy");
      if (isAddress) at().isPointer = true;
      if (property) this.narrow(at(), property[0] + reason, (isAddress && this.types.isAddress) || property[1]);
      else if (relation)
        this.relations.push([at(), at(OTHER_OPERAND.find((name) => constraint.field(name))), ...relation]);
      else if (constraint.isA("SDTCisVTSmallerThanOp")) this.widerThan(at("OtherOperandNum"), at().denotes);
      else if (type && constraint.isA("SDTCisVT")) this.bound(at(), [type], reason);
      else if (type) {
        const lanes = this.types.named(type).map(({ name }) => name);
        this.narrow(at(), `a vector of ${type}${reason}`, (each) => each.lanes !== 0 && lanes.includes(each.lane));
      }
    }
  }

  private widerThan(variable: TypeVariable, name: string | undefined): void {
    for (const narrow of name ? this.types.named(name) : []) {
      this.narrow(variable, `wider than ${name}`, (type) => laneBits(type) > laneBits(narrow));
    }
  }

  private narrow(variable: TypeVariable, wanted: string, allows: (type: ValueType) => boolean): void {
    const left = variable.candidates.filter(allows);
    if (left.length === 0) this.conflict(variable, wanted);
    variable.candidates = left;
  }

  private conflict({ subject, candidates }: TypeVariable, wanted: string): never {
    if (candidates === this.types.all)
      failAt(this.owner, `${subject} must be ${wanted}, which no register class holds`);
    failAt(this.owner, `type conflict: ${subject} is ${spell(candidates)}, but must be ${wanted}`);
  }
}
