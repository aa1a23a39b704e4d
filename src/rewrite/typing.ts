// Types a rewrite. Unlike a Pat it may leave types open. Each type in its result is then that of a matched node, and
// whatever the result asks of the matched types becomes a test, so that it applies only where it is well typed.

import { failAt } from "../rules/fields.js";
import { Inference, SAME, type TypeSystem, type TypeVariable } from "../rules/inference.js";
import { OPEN } from "../rules/rule.js";
import { type Tree, walk } from "../rules/tree.js";
import type { Def } from "../tablegen/records.js";
import type { TypeCheck, TypeRef } from "./rewrite.js";
import { operatorKind, wildcardOf } from "./vocabulary.js";

const NARROWER = "narrower than";
const SAME_SIZE = "as wide as";
const SAME_LANES = "of as many lanes as";

const unstated = (tree: Tree): Tree => ({ ...tree, bounds: [], args: tree.args.map(unstated) });
const isSingle = ({ candidates }: TypeVariable) => candidates.length === 1;

export const isConstantLeaf = ({ shape }: Tree): boolean =>
  shape.kind === "integer" || (shape.kind === "node" && ["const", "FP"].includes(shape.operation.name));

const nameOf = ({ shape }: Tree) => (shape.kind === "node" ? shape.operation.name : "");
const isComparison = (tree: Tree) => nameOf(tree).startsWith("icmp ");
const takesPointers = (tree: Tree) => isComparison(tree) || ["", "select", "COPY"].includes(nameOf(tree));

/** The variables that equalities join. */
class Classes {
  private readonly parents = new Map<TypeVariable, TypeVariable>();

  constructor(relations: Inference["relations"]) {
    for (const [a, b, words] of relations) {
      if (words === SAME && this.of(a) !== this.of(b)) this.parents.set(this.of(b), this.of(a));
    }
  }

  of(variable: TypeVariable): TypeVariable {
    const parent = this.parents.get(variable);
    return parent ? this.of(parent) : variable;
  }
}

export class RewriteTyping {
  readonly checks: TypeCheck[] = [];
  private readonly inference: Inference;
  private readonly classes: Classes;
  /** By class. */
  private readonly refs = new Map<TypeVariable, TypeRef>();
  private readonly tested = new Map<Tree, string>();
  /** The classes of the values that an operation gives a type of its choice, as a conversion does. */
  private readonly chosen = new Set<TypeVariable>();

  /** `result` is the one of the `formulas` that replaces the source. */
  constructor(
    private readonly def: Def,
    types: TypeSystem,
    source: Tree,
    formulas: readonly Tree[],
    result: Tree,
    conditions: readonly Tree[],
  ) {
    const inference = new Inference(def, types);
    this.inference = inference;
    const roots = inference.add(source);
    const ofSource = inference.relations.length;
    for (const formula of formulas) inference.add(formula);
    for (const condition of conditions) inference.bound(inference.resultsOf(condition)[0], ["i1"], " for a condition");
    const values = inference.resultsOf(result);
    if (values.length !== roots.length)
      failAt(def, `the pattern has ${roots.length} results, but its replacement has ${values.length}`);
    for (const [index, root] of roots.entries()) inference.equate(values[index], root);
    inference.solve();
    this.classes = new Classes(inference.relations);
    this.testSource(types, source, new Classes(inference.relations.slice(0, ofSource)));
    for (const [tree] of formulas.flatMap((formula) => walk(formula))) {
      const { shape, args } = tree;
      const converts = shape.kind === "node" && !operatorKind(shape.def) && args.length === 1;
      const [own, operand] = [tree, args[0]].map((each) => converts && inference.resultsOf(each)[0]);
      if (own && operand && this.classes.of(own) !== this.classes.of(operand)) this.chosen.add(this.classes.of(own));
    }
    this.testCompared(source, [...formulas, ...conditions]);
    this.testRelations(inference.relations.slice(ofSource));
  }

  /** The type that the automaton tests a node of the source for. */
  testOf(tree: Tree): string {
    return this.tested.get(tree) ?? OPEN;
  }

  bitsOf(tree: Tree): number {
    return this.inference.bitsOf(tree);
  }

  /** Whether only one type will do for it. */
  isFixed(tree: Tree): boolean {
    return this.inference.resultsOf(tree).every(isSingle);
  }

  refsOf(tree: Tree): TypeRef[] {
    return this.inference.resultsOf(tree).map((variable) => this.refOf(variable));
  }

  check(test: string, types: readonly TypeRef[], description: string): void {
    const key = JSON.stringify([test, types]);
    if (!this.checks.some((other) => JSON.stringify([other.test, other.types]) === key))
      this.checks.push({ test, types, description });
  }

  /** For a matched value that goes into an operation lane by lane. */
  checkLanes(tree: Tree, root: Tree): void {
    const [a, b] = [tree, root].map((each) => this.inference.resultsOf(each)[0]);
    if (b && this.classes.of(a) !== this.classes.of(b) && !(this.tested.has(tree) && this.tested.has(root)))
      this.check(SAME_LANES, [this.refOf(a), this.refOf(b)], `${a.subject} to have the lanes of ${b.subject}`);
  }

  /** Tests each of the source's types for what the verifier doesn't already promise. */
  private testSource(types: TypeSystem, source: Tree, ofSource: Classes): void {
    const bare = unstated(source);
    const promised = new Inference(this.def, types);
    promised.add(bare);
    promised.solve();
    const bareTrees = walk(bare);
    const places = walk(source).flatMap(([tree, path], index) =>
      this.inference.resultsOf(tree).map((variable, field, all) => ({
        tree,
        variable,
        given: promised.resultsOf(bareTrees[index][0])[field],
        ref: all.length > 1 ? { path, field } : { path },
      })),
    );
    const firsts = new Map<TypeVariable, (typeof places)[number]>();
    // The automaton sees a vector of one constant as that constant, and has no test for one field.
    const isTestable = ({ tree, ref }: (typeof places)[number]) => !isConstantLeaf(tree) && !("field" in ref);
    for (const place of [...places.filter(isTestable), ...places]) {
      if (!firsts.has(ofSource.of(place.variable))) firsts.set(ofSource.of(place.variable), place);
    }
    // An overloaded intrinsic may be called with floats that nothing here can compile.
    const isCall = source.shape.kind === "node" && source.shape.def.isA("Intrinsic");
    for (const [group, place] of firsts) {
      const { tree, variable, given, ref } = place;
      const isStated = places.some((each) => ofSource.of(each.variable) === group && each.tree.bounds.length > 0);
      const [{ name }] = variable.candidates;
      const wildcard = wildcardOf(variable.candidates);
      if (!isSingle(variable)) {
        const isAsked = wildcard !== wildcardOf(given.candidates) || (isCall && wildcard === "anyfloat");
        if (wildcard && isAsked) this.check(wildcard, [ref], `${variable.subject} to be ${wildcard}`);
      } else if (isStated || !isSingle(given)) {
        if ("field" in ref) this.check(SAME, [ref, name], `${variable.subject} to be ${name}`);
        else this.tested.set(tree, name);
      }
      const whole = this.classes.of(variable);
      const earlier = this.refs.get(whole);
      if (!earlier) this.refs.set(whole, ref);
      else if (!isSingle(variable))
        this.check(SAME, [ref, earlier], `${variable.subject} to have the type that its place in the result has`);
    }
  }

  /** An `icmp` is typed as one of integers, but takes pointers too, with which nothing else computes. */
  private testCompared(source: Tree, formulas: readonly Tree[]): void {
    const treesIn = (tree: Tree) => walk(tree).map(([each]) => each);
    const computed = formulas
      .flatMap(treesIn)
      .flatMap((tree) => (takesPointers(tree) ? [] : [tree, ...tree.args]))
      .flatMap((tree) => this.inference.resultsOf(tree).map((variable) => this.classes.of(variable)));
    for (const { args } of treesIn(source).filter(isComparison)) {
      const [variable] = this.inference.resultsOf(args[0]);
      if (!isSingle(variable) && computed.includes(this.classes.of(variable)))
        this.check("anyint", [this.refOf(variable)], `${variable.subject} to be anyint`);
    }
  }

  private testRelations(relations: Inference["relations"]): void {
    for (const [a, b, words] of relations) {
      if (words === SAME || (isSingle(a) && isSingle(b))) continue;
      const types = [this.refOf(a), this.refOf(b)];
      const isNamed = types.some((ref) => typeof ref === "string");
      const isView = types.some((ref) => typeof ref !== "string" && ref.asInteger);
      // A named type takes the lanes of its operands.
      if ((words === SAME_LANES && isNamed) || (words === SAME_SIZE && isView)) continue;
      const [first, second] = [a, b].map(({ subject }, index) =>
        typeof types[index] === "string" ? types[index] : subject,
      );
      this.check(
        words,
        types,
        typeof types[0] === "string" && words === NARROWER
          ? `${second} to be wider than ${first}`
          : `${first} to be ${words} ${second}`,
      );
    }
  }

  private refOf(variable: TypeVariable): TypeRef {
    const whole = this.classes.of(variable);
    const ref = this.refs.get(whole) ?? this.unmatched(whole);
    this.refs.set(whole, ref);
    return ref;
  }

  private unmatched(whole: TypeVariable): TypeRef {
    const { candidates, subject } = whole;
    if (isSingle(whole)) return candidates[0].name;
    for (const [a, b, words] of wildcardOf(candidates) === "anyint" ? this.inference.relations : []) {
      const [own, other] = this.classes.of(a) === whole ? [a, b] : [b, a];
      const ref = words === SAME_SIZE && this.classes.of(own) === whole && this.refs.get(this.classes.of(other));
      if (ref && typeof ref !== "string") return { ...ref, asInteger: true };
    }
    if (!this.chosen.has(whole) && candidates.some(({ name }) => name === "i32")) return "i32";
    return failAt(this.def, `cannot infer the type of ${subject}; state it, as in (i32 …)`);
  }
}
