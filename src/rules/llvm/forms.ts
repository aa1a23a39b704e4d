// The forms that LLVM gives a pattern. Its DAG has a commutative node's constant on the right, and isn't reassociated.

import type { Def } from "../../tablegen/records.js";
import { combinations, commutedForms, hasProperty, type Tree, walk } from "../tree.js";

const CONSTANTS = ["imm", "immAllOnesV", "immAllZerosV"];

/** The ways to pick two of three operands, in order, and the one that is left. */
const ORDERS = [
  [0, 1, 2],
  [1, 0, 2],
  [0, 2, 1],
  [2, 0, 1],
  [1, 2, 0],
  [2, 1, 0],
];

export function formsOf(tree: Tree, owner: Def): Tree[] {
  const terms = termsOf(tree);
  const forms = terms.length === 3 ? groupings(tree, terms, owner) : commutedForms(tree, owner, formsOf);
  return forms.filter(canMatch);
}

/** The operands of a chain of one associative operation, as far as nothing names or tests its links. */
function termsOf(tree: Tree): Tree[] {
  const { shape } = tree;
  if (shape.kind !== "node" || !shape.def.isA("SDNode") || !hasProperty(shape.def, "SDNPAssociative")) return [];
  const gather = (link: Tree): Tree[] => {
    const isPlain = link.tests.length === 0 && !link.transform && link.names.every((name) => name.includes("."));
    return isPlain && link.shape.kind === "node" && link.shape.def === shape.def ? link.args.flatMap(gather) : [link];
  };
  return gather(tree);
}

/** The tree's own grouping comes first. */
function groupings(tree: Tree, terms: readonly Tree[], owner: Def): Tree[] {
  const link = (a: Tree, b: Tree): Tree => ({ ...tree, names: [], args: [a, b] });
  const choices = terms.map((term) => formsOf(term, owner));
  const regrouped = combinations(choices, owner).flatMap((forms) =>
    ORDERS.map((order) => order.map((index) => forms[index])).flatMap(([a, b, c]) => [
      { ...tree, args: [link(a, b), c] },
      { ...tree, args: [c, link(a, b)] },
    ]),
  );
  return [tree, ...regrouped];
}

function isConstant({ shape }: Tree): boolean {
  return shape.kind === "integer" || (shape.kind === "node" && CONSTANTS.includes(shape.operation.name));
}

function canMatch(tree: Tree): boolean {
  return walk(tree).every(
    ([{ shape, args }]) =>
      shape.kind !== "node" || !shape.operation.commutes || !args.some(isConstant) || isConstant(args[args.length - 1]),
  );
}
