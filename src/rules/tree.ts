// Reads a source pattern's dag into trees, with fragments expanded. A fragment with alternatives gives several trees.

import { match } from "ts-pattern";
import type { Dag, Def, Value } from "../tablegen/records.js";
import { dagField, dagsField, defField, defsField, failAt, intField, operatorOf, stringField } from "./fields.js";
import { typesOf } from "./machine.js";
import { findOperator } from "./operators.js";

export type Shape =
  | { readonly kind: "node" | "complex"; readonly def: Def }
  | { readonly kind: "any" }
  | { readonly kind: "integer"; readonly value: bigint };

export interface Tree {
  readonly shape: Shape;
  readonly args: readonly Tree[];
  readonly names: readonly string[];
  /** Its type must be in each of these. */
  readonly bounds: readonly (readonly string[])[];
  /** The fragments whose predicates it must pass. */
  readonly tests: readonly Def[];
  /** The SDNodeXForm that an instruction's own pattern applies to it. */
  readonly transform?: Def;
}

export const MAX_FORMS = 4096;
const MAX_PATTERN_NODES = 100_000;

/** What a fragment's parameters stand for, while its body is read. */
interface Scope {
  readonly prefix: string;
  readonly actuals: ReadonlyMap<string, Tree>;
  readonly used: Set<string>;
}

function leaf(shape: Shape, bound?: readonly string[]): Tree {
  return { shape, args: [], names: [], bounds: bound ? [bound] : [], tests: [] };
}

/** Every way to take one item from each list. */
export function combinations<T>(lists: readonly (readonly T[])[], owner: Def): T[][] {
  if (lists.reduce((count, list) => count * list.length, 1) > MAX_FORMS) {
    failAt(owner, `the pattern has more than ${MAX_FORMS} forms`);
  }
  return lists.reduce<T[][]>((heads, list) => heads.flatMap((head) => list.map((item) => [...head, item])), [[]]);
}

export function profileOf(node: Def): Def {
  return defField(node, "TypeProfile");
}

export function hasProperty(node: Def, property: string): boolean {
  return defsField(node, "Properties").some(({ name }) => name === property);
}

export function transformOf(fragment: Def): Def | undefined {
  const transform = defField(fragment, "OperandTransform");
  return stringField(transform, "XFormFunction") ? transform : undefined;
}

export class TreeReader {
  private expansions = 0;
  private nodes = 0;

  constructor(private readonly owner: Def) {}

  read(value: Value, name?: string): Tree[] {
    return this.readNamed(value, name, { prefix: "", actuals: new Map(), used: new Set() });
  }

  private readNamed(value: Value, name: string | undefined, scope: Scope): Tree[] {
    if (++this.nodes > MAX_PATTERN_NODES) failAt(this.owner, `the pattern expands to over ${MAX_PATTERN_NODES} nodes`);
    const trees = match(value)
      .with({ kind: "dag" }, (dag) => this.readDag(dag, scope))
      .with({ kind: "def" }, ({ def }) => this.readLeaf(def))
      .with({ kind: "int" }, (int) => [leaf({ kind: "integer", value: int.value })])
      .with({ kind: "unset" }, () => [leaf({ kind: "any" })])
      .otherwise(({ kind }) => failAt(this.owner, `a value of kind ${kind} cannot stand in a pattern`));
    return name === undefined ? trees : trees.map((tree) => this.bind(tree, name, scope));
  }

  /** A parameter becomes its actual tree where it first stands, and a demand for the same value after that. */
  private bind(tree: Tree, name: string, scope: Scope): Tree {
    const actual = scope.used.has(name) ? undefined : scope.actuals.get(name);
    scope.used.add(name);
    if (!actual) return { ...tree, names: [...tree.names, scope.prefix + name] };
    if (tree.shape.kind !== "any") failAt(this.owner, `a fragment's parameter $${name} must be a plain leaf`);
    return { ...actual, names: [...actual.names, scope.prefix + name], bounds: [...actual.bounds, ...tree.bounds] };
  }

  private readLeaf(def: Def): Tree[] {
    if (def.name === "node") return [leaf({ kind: "any" })];
    if (def.isA("ValueType") || def.isA("DAGOperand")) return [leaf({ kind: "any" }, typesOf(def))];
    if (def.isA("ComplexPattern")) return [leaf({ kind: "complex", def }, typesOf(defField(def, "Ty")))];
    return this.apply(def, []);
  }

  private readDag(dag: Dag, scope: Scope): Tree[] {
    const operator = operatorOf(dag, this.owner);
    const choices = dag.args.map(({ value, name }) => this.readNamed(value, name, scope));
    const trees = combinations(choices, this.owner).flatMap((args) => this.apply(operator, args));
    const { name } = dag;
    return name === undefined ? trees : trees.map((tree) => this.bind(tree, name, scope));
  }

  private apply(operator: Def, args: readonly Tree[]): Tree[] {
    if (operator.name === "null_frag") return [];
    if (operator.isA("PatFrags")) return this.expand(operator, args);
    if (operator.isA("ValueType")) {
      this.checkCount(operator, args, 1);
      const bound = typesOf(operator);
      return [bound ? { ...args[0], bounds: [...args[0].bounds, bound] } : args[0]];
    }
    if (!operator.isA("SDNode")) failAt(this.owner, `${operator.name} cannot stand in a source pattern`);
    const opcode = stringField(operator, "Opcode");
    if (!findOperator(opcode)) failAt(operator, `the IR has no operation "${opcode}"`);
    this.checkCount(operator, args, intField(profileOf(operator), "NumOperands"));
    return [{ ...leaf({ kind: "node", def: operator }), args }];
  }

  private expand(fragment: Def, args: readonly Tree[]): Tree[] {
    const params = dagField(fragment, "Operands").args.map(({ name }) => name ?? "");
    this.checkCount(fragment, args, params.length);
    const actuals = new Map(params.map((name, index) => [name, args[index]]));
    const tests = stringField(fragment, "PredicateCode") ? [fragment] : [];
    return dagsField(fragment, "Fragments").flatMap((body) => {
      // The dot keeps a fragment's own names apart from its user's.
      const scope = { prefix: `${this.expansions++}.`, actuals, used: new Set<string>() };
      const trees = this.readNamed(body, undefined, scope);
      const unused = params.find((name) => !scope.used.has(name));
      if (unused !== undefined) failAt(fragment, `the fragment never uses its parameter $${unused}`);
      return trees.map((tree) => ({
        ...tree,
        tests: [...tree.tests, ...tests],
        transform: transformOf(fragment) ?? tree.transform,
      }));
    });
  }

  private checkCount(operator: Def, args: readonly Tree[], count: number): void {
    if (args.length !== count) failAt(this.owner, `${operator.name} takes ${count} operands, but has ${args.length}`);
  }
}

/** Each node with its path, parents first. */
export function walk(tree: Tree, path: readonly number[] = []): [Tree, readonly number[]][] {
  return [[tree, path], ...tree.args.flatMap((arg, index) => walk(arg, [...path, index]))];
}

/** The tree itself first, then each other order of its commutative nodes' operands. */
export function commutedForms(tree: Tree, owner: Def): Tree[] {
  const choices = tree.args.map((arg) => commutedForms(arg, owner));
  const forms = combinations(choices, owner);
  const commutes = tree.shape.kind === "node" && forms[0].length > 1 && hasProperty(tree.shape.def, "SDNPCommutative");
  const swapped = commutes ? forms.map(([a, b, ...rest]) => [b, a, ...rest]) : [];
  return [...forms, ...swapped].map((args) => ({ ...tree, args }));
}
