// The automaton picks what trying the rules one by one picks, on random rule sets and random graphs.

import fc from "fast-check";
import { expect, test } from "vitest";
import { constant } from "../../ir/core/constants.js";
import { makeNode, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { buildAutomaton } from "../../src/automaton/build.js";
import { Matcher } from "../../src/automaton/match.js";
import { firstFailure } from "../../src/automaton/naive.js";
import { NO_RULE } from "../../src/automaton/steps.js";
import { findOperator } from "../../src/rules/operators.js";

const ARITIES = { add: 2, mul: 2, zext: 1, "icmp eq": 2, "icmp slt": 2, select: 3, load: 1, const: 0 };
const HOOKS = 3;
const hookCalls = Array.from({ length: HOOKS }, () => ({ description: "" }));
const calls = { features: hookCalls, nodeTests: hookCalls, complexPatterns: hookCalls, transforms: [] };

// Few choices at each step, so that rules overlap.
const type = fc.constantFrom("i32", "i32", "i32", "i64");
const rarely = (item) => fc.oneof({ weight: 3, arbitrary: fc.constant([]) }, fc.tuple(item));
const hook = fc.nat(HOOKS - 1);
const common = { type, names: rarely(fc.constantFrom("a", "b")), tests: rarely(hook) };
const kind = (name: string, fields = {}) => fc.record({ kind: fc.constant(name), ...common, ...fields });

function nodePattern(depth: number) {
  const leaf = fc.oneof(
    { weight: 4, arbitrary: kind("any") },
    kind("integer", { value: fc.constantFrom("0", "1", "-1") }),
    kind("complex", { complex: hook }),
  );
  const operand = depth === 0 ? leaf : fc.oneof(leaf, nodePattern(depth - 1));
  const shapes = Object.entries(ARITIES).map(([operator, count]) =>
    kind("node", { operator: fc.constant(operator), args: fc.array(operand, { minLength: count, maxLength: count }) }),
  );
  return fc.oneof(...shapes);
}

const ruleSets = fc.array(fc.record({ pattern: nodePattern(2), features: rarely(hook) }), {
  minLength: 1,
  maxLength: 40,
  size: "max",
});

/** A graph in the shape of a pattern, with a random part changed now and then. */
function graphLike(pattern, patterns, roll: (below: number) => number, named = new Map(), depth = 0): Node {
  const shape = depth < 4 && roll(8) === 0 ? patterns[roll(patterns.length)] : pattern;
  const [name] = shape.names;
  if (named.has(name) && roll(4) > 0) return named.get(name);
  const type = typeNamed(roll(16) === 0 ? "i16" : shape.type);
  let node = constant(type, shape.kind === "integer" && roll(4) > 0 ? Number(shape.value) : roll(3) - 1);
  if (shape.kind === "node" ? shape.operator !== "const" : shape.kind !== "integer" && roll(4) > 0) {
    const { op, detail = 0 } = shape.kind === "node" ? findOperator(shape.operator) : { op: Op.Param };
    const args = (shape.args ?? []).map((arg) => graphLike(arg, patterns, roll, named, depth + 1));
    node = Object.assign(makeNode(0, op, type, args), { imm: detail, uses: roll(4) === 0 ? 2 : 1 });
    // The judge below reads its answers from these bits.
    node.flags = roll(256) | roll(256);
  }
  if (name) named.set(name, node);
  return node;
}

test("the automaton agrees with the naive matcher", () => {
  const outcomes = { none: 0, first: 0, later: 0, contested: 0 };
  const property = fc.property(ruleSets, fc.nat(), (rules, seed) => {
    let state = seed;
    const roll = (below: number) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return Math.floor((state / 2 ** 32) * below);
    };
    const matcher = new Matcher(buildAutomaton(rules));
    const patterns = rules.map(({ pattern }) => pattern);
    for (let trial = 0; trial < 100; trial++) {
      const features = roll(8) | roll(8);
      const bit = (bits: number, index: number) => ((bits >> index) & 1) === 1;
      const judge = {
        hasFeature: (index) => bit(features, index),
        passes: (index, node) => bit(node.flags | node.imm, index),
        fitsComplex: (index, node) => bit(node.flags | node.imm, HOOKS + index),
        canMove: (node) => bit(node.flags, 2 * HOOKS),
      };
      const root = graphLike(patterns[roll(patterns.length)], patterns, roll);
      const matching = [...rules.keys()].filter((index) => !firstFailure(rules[index], root, judge, calls));
      expect(matcher.match(root, judge)).toBe(matching[0] ?? NO_RULE);
      outcomes[matching.length === 0 ? "none" : matching.length > 1 ? "contested" : matching[0] ? "later" : "first"]++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  for (const count of Object.values(outcomes)) expect(count).toBeGreaterThan(500);
});
