// Type inference. Each result starts as every type that a register holds, and constraints narrow it until one is left.

import { Kind, type Type } from "../../ir/types.js";
import type { Def } from "../tablegen/records.js";
import { defField, defsField, failAt, intField } from "./fields.js";
import { typesOf } from "./machine.js";
import { typeName, typeNamed } from "./operators.js";
import { profileOf, type Tree } from "./tree.js";

export interface TypeVariable {
  /** What it is the type of, for messages. */
  readonly subject: string;
  candidates: readonly Type[];
}

type Relation = (a: Type, b: Type) => boolean;

const same: Relation = (a, b) => a === b;

const PROPERTIES: Record<string, [string, (type: Type) => boolean]> = {
  SDTCisInt: ["an integer", (type) => type.scalar.kind === Kind.Int],
  SDTCisPtrTy: ["an address", (type) => type.kind === Kind.Int],
  SDTCisFP: ["a float", (type) => type.scalar.kind === Kind.Float],
  SDTCisVec: ["a vector", (type) => type.kind === Kind.Vector],
};

/** Between the operands at OperandNum and OtherOperandNum. */
const RELATIONS: Record<string, [string, Relation]> = {
  SDTCisSameAs: ["the same as", same],
  SDTCisOpSmallerThanOp: ["narrower than", (a, b) => a.length === b.length && a.bits < b.bits],
  SDTCisSameSizeAs: ["as wide as", (a, b) => a.bits === b.bits],
  SDTCisEltOfVec: ["a lane of", (a, b) => b.kind === Kind.Vector && a === b.element],
};

function spell(types: readonly Type[]): string {
  return types.map(typeName).join(" or ");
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
  private readonly relations: [TypeVariable, TypeVariable, string, Relation][] = [];

  constructor(
    private readonly owner: Def,
    private readonly universe: readonly Type[],
  ) {}

  /** Takes in a tree's constraints, and gives the variables of its results. */
  add(tree: Tree): TypeVariable[] {
    const { shape } = tree;
    const count = shape.kind === "node" ? intField(profileOf(shape.def), "NumResults") : 1;
    const subject = subjectOf(tree);
    const results = Array.from({ length: count }, (): TypeVariable => ({ subject, candidates: this.universe }));
    this.results.set(tree, results);
    const operands = tree.args.map(
      (arg) => this.add(arg)[0] ?? failAt(this.owner, `${subjectOf(arg)} is an operand, but has no value`),
    );
    if (shape.kind === "node") this.applyProfile(shape.def, [...results, ...operands]);
    if (shape.kind === "integer") this.narrow(results[0], "an integer", (type) => type.kind === Kind.Int);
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
    const types = names?.map(typeNamed);
    if (types) this.narrow(variable, spell(types) + reason, (type) => types.includes(type));
  }

  equate(a: TypeVariable, b: TypeVariable): void {
    this.relations.push([a, b, "the same as", same]);
  }

  solve(): void {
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

  /** Call it after `solve`. */
  typeOf(tree: Tree): string {
    const names = this.resultsOf(tree).map(({ subject, candidates }) => {
      if (candidates.length === 1) return typeName(candidates[0]);
      return failAt(this.owner, `cannot infer the type of ${subject}: it may be ${spell(candidates)}`);
    });
    return names.length > 1 ? `{${names.join(",")}}` : (names[0] ?? "void");
  }

  private applyProfile(node: Def, variables: readonly TypeVariable[]): void {
    for (const constraint of defsField(profileOf(node), "Constraints")) {
      const at = (field: string) =>
        variables[intField(constraint, field)] ?? failAt(node, "its profile constrains an operand that it lacks");
      const entry = <T>(table: Record<string, T>) => Object.entries(table).find(([name]) => constraint.isA(name))?.[1];
      const property = entry(PROPERTIES);
      const relation = entry(RELATIONS);
      if (property) this.narrow(at("OperandNum"), `${property[0]} for ${node.name}`, property[1]);
      else if (relation) this.relations.push([at("OperandNum"), at("OtherOperandNum"), ...relation]);
      else this.bound(at("OperandNum"), typesOf(defField(constraint, "VT")), ` for ${node.name}`);
    }
  }

  private narrow(variable: TypeVariable, wanted: string, allows: (type: Type) => boolean): void {
    const left = variable.candidates.filter(allows);
    if (left.length === 0) this.conflict(variable, wanted);
    variable.candidates = left;
  }

  private conflict({ subject, candidates }: TypeVariable, wanted: string): never {
    if (candidates === this.universe) failAt(this.owner, `${subject} must be ${wanted}, which no register class holds`);
    failAt(this.owner, `type conflict: ${subject} is ${spell(candidates)}, but must be ${wanted}`);
  }
}
