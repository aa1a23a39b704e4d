// Each bundled rewrite, alone and on nodes made from its own pattern, gives what the interpreter says that its source does.

import { describe, expect, test } from "vitest";
import { constant, floatConstant, memberOf, unsignedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { CONSTANT, Func, Module } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { bf16, f16, f32, f64, i1, intType, Kind, structType, vectorType, voidType } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { faultOf } from "../../ir/verify/verify-types.js";
import { computationOf } from "../../run/interpreter/computations.js";
import { firstFailure } from "../../src/automaton/naive.js";
import { planFormula, spread } from "../../src/rewrite/plan.js";
import { Phase } from "../../src/rewrite/rewrite.js";
import { Rewriter } from "../../src/rewrite/rewriter.js";
import { findOperator } from "../../src/rules/operators.js";
import { OPEN } from "../../src/rules/rule.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { cornerValue, seeded, spelled } from "../legalize/harness.js";

const { kit } = amdgpu();
const { table } = kit;
const module = new Module();
const { layout } = module;

const INTEGERS = [1, 2, 5, 8, 16, 32, 32, 33, 64, 64, 128].map(intType);
const FLOATS = [f16, bf16, f32, f64];
const FLAGS = [Flag.Nsw, Flag.Nuw, Flag.Exact, Flag.Disjoint, Flag.NNeg, Flag.NoNaNs, Flag.NoSignedZeros];
const TEST_FLAGS = { mayApproximate: Flag.Approximate, mayBeLoose: Flag.Loose, mayUseReciprocal: Flag.Reciprocal };
const COMPARES = [Op.ICmp, Op.FCmp, Op.IsFPClass];
const OVERFLOWS = [Op.SAddO, Op.UAddO, Op.SSubO, Op.USubO, Op.SMulO, Op.UMulO];
const converts = (op) => hasTrait(op, Trait.Conversion) || op === Op.SCmp || op === Op.UCmp;

/** A node of the pattern's shape, or undefined if the types that were drawn don't go together. */
function instantiate(pattern, fn, random, lanes: number) {
  const pick = (list) => list[random(list.length)];
  const anyType = () => {
    const lane = pick(random(3) === 0 ? FLOATS : INTEGERS);
    return lanes > 0 ? vectorType(lane, lanes) : lane;
  };
  const named = new Map();
  const node = (op, type, args, imm = 0, aux = undefined) => Object.assign(fn.newNode(op, type, args, 0), { imm, aux });
  // Something is known of some leaves' bits.
  const leaf = (type) => {
    const choice = type.kind === Kind.Int && type.bits > 1 ? random(5) : 4;
    if (choice === 0) return node(Op.Shl, type, [fn.addParam(type), constant(type, random(type.bits))]);
    if (choice > 2) return fn.addParam(type);
    return node(choice === 1 ? Op.ZExt : pick([Op.ZExt, Op.SExt]), type, [
      fn.addParam(intType(1 + random(type.bits - 1))),
    ]);
  };
  const literal = (type) => {
    if (type.scalar.kind !== Kind.Float)
      return constant(type, random(2) ? cornerValue(type.scalar, layout, random) : random(40) - 9);
    return floatConstant(type, pick([0, -0, 1, 0.25, -8, 3, 2 ** -127, 2 ** 127, Infinity]));
  };
  const make = (each, wanted) => {
    const earlier = each.names.find((name) => named.has(name));
    if (earlier) return named.get(earlier);
    const type = each.type === OPEN ? wanted : typeNamed(each.type);
    const made =
      each.kind === "any"
        ? leaf(type)
        : each.kind === "integer"
          ? constant(type, BigInt(each.value))
          : operation(each, type);
    for (const name of each.names) named.set(name, made);
    return made;
  };
  const operation = (each, given) => {
    const { op, detail } = findOperator(each.operator);
    if (op === Op.Const) return literal(given);
    const stated = each.args.find(({ type }) => type !== OPEN)?.type;
    let [type, operands] = [given, each.args.map(() => given)];
    const other = stated ? typeNamed(stated) : anyType();
    const intrinsic = op === Op.Intrinsic ? table.intrinsic(detail) : undefined;
    if (intrinsic) [type, operands] = intrinsic.signatureFor([other, other]);
    else if (COMPARES.includes(op)) [type, operands] = [other.withScalar(i1), [other, other]];
    else if (converts(op)) operands = [other, other];
    else if (OVERFLOWS.includes(op)) type = structType([given, given.withScalar(i1)]);
    else if (op === Op.Select) operands[0] = random(4) === 0 ? i1 : given.withScalar(i1);
    else if (stated) [type, operands] = [other, operands.map(() => other)];
    const made = node(
      op,
      type,
      each.args.map((arg, index) => make(arg, operands[index])),
      detail,
      intrinsic,
    );
    made.uses = 1;
    for (const flag of FLAGS) if (random(4) === 0 && !intrinsic) made.flags |= flag;
    for (const index of each.tests) made.flags |= TEST_FLAGS[table.calls.nodeTests[index].hook] ?? 0;
    if (faultOf(made)) throw new RangeError();
    return made;
  };
  try {
    return make(pattern, anyType());
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

const POISON = Symbol("poison");

function evaluator(inputs: Map<object, unknown>, meaningOf) {
  let isPoison = false;
  const setting = { layout, onPoison: () => (isPoison = true) };
  const compute = (node) => {
    const { op, type, args } = node;
    if (op === Op.Const) return unsignedValue(node);
    if (node.id === CONSTANT)
      return Array.from({ length: type.length }, (_, index) =>
        op === Op.Undef ? 0n : evaluate(memberOf(node, index)),
      );
    // Ones are the likeliest to show that the new bits matter.
    if (op === Op.AnyExt) return evaluate(args[0]) | ((1n << BigInt(type.bits)) - (1n << BigInt(args[0].type.bits)));
    if (!computationOf(setting, node)) return evaluate(meaningOf(node));
    const values = args.map(evaluate);
    if (op === Op.Select && typeof values[0] === "bigint") return values[values[0] ? 1 : 2];
    if (values.includes(POISON)) return POISON;
    isPoison = false;
    const value = computationOf(setting, node)(...values);
    return isPoison ? POISON : value;
  };
  const evaluate = (node) => {
    if (!inputs.has(node)) inputs.set(node, compute(node));
    return inputs.get(node);
  };
  return evaluate;
}

const operatorsIn = (pattern) =>
  pattern.kind === "node" ? [pattern.operator, ...pattern.args.flatMap(operatorsIn)] : [];

/** The interpreter has a value of its own for these sources, and only one value is right. */
function isComparable({ pattern, phases }) {
  // test/maths holds these to their bounds.
  if (phases.includes(Phase.Library)) return false;
  if (operatorsIn(pattern).some((name) => /undef|anyext|ptr|shuffle|vote|lane\.id|approx|div\.full|fmuladd/.test(name)))
    return false;
  if (pattern.tests.some((index) => table.calls.nodeTests[index].hook in TEST_FLAGS)) return false;
  if (!pattern.operator.startsWith("llvm.")) return true;
  return phases.includes(Phase.Expand) && /^llvm\.nvvm\.(?!read|bar|active|isspacep)/.test(pattern.operator);
}

const subtargets = kit.configurations().map(({ subtarget }) => subtarget);
const rewrites = table.rewrites
  .all()
  .map((rewrite, index) => ({ ...rewrite, index }))
  .filter(isComparable);

describe("what it gives refines its source", () => {
  test.each(rewrites)("$name", (rewrite) => {
    const random = seeded(rewrite.index + 1);
    const formula = planFormula(rewrite.formula, (id) => table.intrinsic(id));
    const mayTakeVectors = rewrite.phases.includes(Phase.Simplify);
    let matched = 0;
    for (let attempt = 0; attempt < 30_000 && matched < 30; attempt++) {
      const fn = new Func("f", voidType);
      const root = instantiate(rewrite.pattern, fn, random, mayTakeVectors && random(5) === 0 ? 2 : 0);
      const rewriter = root && new Rewriter(kit, subtargets[random(subtargets.length)], fn, module);
      if (!root || firstFailure(rewrite, root, rewriter, table.calls) || rewriter.firstUnmet(rewrite.index, root) >= 0)
        continue;
      // These never reach a fallback.
      const isLogic = !hasTrait(root.op, Trait.Conversion) && root.args.some(({ type }) => type === i1);
      if (rewrite.phases.includes(Phase.Fallback) && isLogic) continue;
      matched++;
      const result = spread(formula(root, rewriter, new Emitter(fn, fn.addBlock())), root.type);
      // Only legal IR has this approximation of a double, and this extension.
      const made = fn.blocks[0].nodes.filter(({ op }) => op !== Op.RsqrtApprox && op !== Op.AnyExt);
      expect([result.type, ...made.flatMap((node) => faultOf(node) ?? [])]).toEqual([root.type]);
      for (let row = 0; row < 12; row++) {
        const inputs = fn.params.map((param) => [param, cornerValue(param.type, layout, random)]);
        const evaluate = evaluator(new Map(inputs), (node) =>
          rewriter.apply(Phase.Expand, new Emitter(fn, fn.addBlock()), node),
        );
        const [wanted, got] = [evaluate(root), evaluate(result)];
        if (wanted === POISON) continue;
        const shown = (value) => {
          const text = value === POISON ? "poison" : spelled(root.type, value);
          return root.flags & Flag.NoSignedZeros && root.type.scalar.kind === Kind.Float
            ? text.replace(/\b80{3,}\b/g, "0")
            : text;
        };
        if (shown(got) !== shown(wanted)) {
          const operands = root.args.map((arg) => `${arg.type} ${spelled(arg.type, evaluate(arg))}`);
          expect.fail(`${operands.join(", ")} with flags ${root.flags} gives ${shown(got)}, not ${shown(wanted)}`);
        }
      }
    }
    expect(matched).toBeGreaterThan(0);
  });
});

// Simplification counts uses only for users' rewrites, since that takes a sweep of its own.
test.each([amdgpu(), nvptx()])("no bundled rewrite of $name asks for uses while simplifying", ({ table }) => {
  const asks = ({ tests, args = [] }) =>
    tests.some((test) => /^(hasOneUse|isUnused|isFusible)$/.test(table.calls.nodeTests[test].hook)) || args.some(asks);
  const asking = table.rewrites.all().filter(({ pattern }) => asks(pattern));
  expect(asking.filter(({ phases }) => phases.includes(Phase.Simplify)).map(({ name }) => name)).toEqual([]);
});
