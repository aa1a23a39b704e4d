// Each bundled hook does what its stated meaning says, on nodes made from the patterns that use it.

import { expect, test } from "vitest";
import { constant, signedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { Op } from "../../ir/core/ops.js";
import { i8, i16, i32, intType, Kind } from "../../ir/core/types.js";
import { Instance } from "../../prove/claims/instance.js";
import { typingsOf } from "../../prove/claims/patterns.js";
import { evaluate } from "../../prove/logic/compute.js";
import { closureOf, Terms } from "../../prove/logic/terms.js";
import { Unstated } from "../../prove/meaning/scene.js";
import { Side } from "../../prove/meaning/side.js";
import { subjectOf } from "../../prove/verify.js";
import { nodeAt } from "../../src/rewrite/plan.js";
import { reinterpret } from "../../src/rules/dag-values.js";
import { findOperator } from "../../src/rules/operators.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { seeded } from "../legalize/harness.js";
import { sample, sampler } from "./harness.js";

const random = seeded(1);
const pick = (list) => list[random(list.length)];
const TRIES = 150;

function literal(type) {
  const small = type.kind === Kind.Int && random(2);
  return constant(
    type,
    small ? pick([0, 1, 4, 8, 16, 24, 31, 32, 40, 255, 4095, 4096, 65535, -4096]) : sample(type.scalar),
  );
}

/** A few operations of the sorts that hooks look through. */
function anyValue(instance, type, depth = 3) {
  const { emit } = instance;
  const inner = (of = type) => anyValue(instance, of, depth - 1);
  const makers = [() => instance.input(type, { name: "x", mayBePoison: false })];
  if (depth > 0 && type.kind === Kind.Float)
    makers.push(...[Op.FNeg, Op.FAbs, Op.Canonicalize].map((op) => () => emit.unary(op, inner())));
  if (depth > 0 && type.kind === Kind.Int && type.bits >= 8) {
    const other = pick([i8, i16, i32]);
    makers.push(
      () => literal(type),
      () => emit.resize(inner(other), type, pick([Op.ZExt, Op.SExt])),
      () => emit.binary(Op.Add, inner(), literal(type), pick([0, Flag.Nsw])),
      () => emit.binary(Op.Or, inner(), literal(type), pick([0, Flag.Disjoint])),
      () => emit.binary(pick([Op.And, Op.Shl, Op.LShr, Op.AShr, Op.SMax, Op.UMin, Op.URem]), inner(), literal(type)),
      () => emit.binary(pick([Op.Add, Op.Sub, Op.Mul, Op.Xor, Op.SMin, Op.UDiv, Op.SRem, Op.MulHiU]), inner(), inner()),
    );
  }
  const node = pick(makers)();
  if (node.id >= 0) Object.assign(node, { uses: 1, flags: node.flags | (random(2) ? Flag.Divergent : 0) });
  return node;
}

function instantiate(instance, { pattern, type, detail, args }) {
  if (pattern.kind === "integer") return constant(type, BigInt(pattern.value));
  const op = pattern.kind === "node" && findOperator(pattern.operator).op;
  if (op === Op.Const) return literal(type);
  if (args.length === 0) return anyValue(instance, type);
  const operands = args.map((arg) => instantiate(instance, arg));
  return Object.assign(instance.emit.make(op, type, operands, detail ?? 0), { uses: 1 });
}

/** Whether an i1 is true on some values of the leaves for which `subject` is no poison. A meaning's free bits get `free`. */
function holds(instance, truth, subject, free = 0n): boolean {
  const t = new Terms();
  const side = new Side(t, instance, { name: "choice", expand: () => undefined });
  const [bits, poison] = [side.bitsOf(truth), t.any(...side.of(subject).map((lane) => lane.poison))];
  const terms = closureOf([bits, poison]);
  return Array.from({ length: 4 }).every(() => {
    const choices = side.choices.map(({ name, width }) => [name, BigInt.asUintN(width, free)]);
    const of = evaluate(terms, new Map([...sampler.assign(terms), ...choices]));
    return of(poison) === 1n || of(bits) === 1n;
  });
}

const placesIn = (pattern, path = []) => [
  [pattern, path],
  ...(pattern.args ?? []).flatMap((arg, index) => placesIn(arg, [...path, index])),
];

/** Each as the hook's index, and the path of the node that it takes. */
function transformsIn(rule) {
  const inOutput = (output) =>
    output.kind === "immediate"
      ? output.transforms
          .slice(0, 1)
          .map((index) => [index, output.path, output.transforms.length === 1 ? output.type : undefined])
      : [...(output.args ?? []), ...(output.steps ?? []), output.last, output.instruction]
          .filter((each) => each?.kind)
          .flatMap(inOutput);
  const inFormula = ({ terms }) =>
    terms.flatMap((term) =>
      term.kind === "transform" && terms[term.args[0]].path ? [[term.transform, terms[term.args[0]].path, "i32"]] : [],
    );
  return rule.output ? inOutput(rule.output) : [rule.formula, ...rule.conditions].flatMap(inFormula);
}

test.for([
  ["sm_90", nvptx],
  ["gfx1100", amdgpu],
  ["gfx900", amdgpu],
])("%s", ([cpu, make]) => {
  const subject = subjectOf(make({ cpu }));
  const { table, hooks } = subject.kit;
  const { calls } = table;
  const [setting] = subject.settings;
  const { subtarget } = setting;
  const [faults, checked, seen] = [new Set<string>(), new Set<string>(), new Set<string>()];

  function check(rule, instance, root) {
    const note = ({ hook }, isRight: boolean) => (isRight ? checked.add(hook) : faults.add(`${hook}, in ${rule.name}`));
    let passesAll = true;
    for (const [pattern, path] of placesIn(rule.pattern)) {
      const node = nodeAt(root, path);
      for (const index of pattern.tests) {
        const call = calls.nodeTests[index];
        const passes = hooks.nodeTests[call.hook](node, call.argument) !== call.negated;
        passesAll &&= passes;
        const truth =
          passes && node.op !== Op.Intrinsic && !/^in[A-Z]/.test(call.hook) && instance.truthOf(index, node);
        if (truth) note(call, holds(instance, truth, node));
      }
      const call = pattern.kind === "complex" && calls.complexPatterns[pattern.complex];
      const parts = call && hooks.complexPatterns[call.hook](node, call.argument, subtarget);
      if (!parts) continue;
      const partOf = (type, at) => {
        const part = typeof parts[at] === "string" ? 0 : parts[at];
        return typeof part === "object" ? reinterpret(instance.emit, part, type) : constant(type, part);
      };
      const [value, conditions] = instance.putTogether(pattern.complex, node.type, partOf);
      note(
        call,
        [instance.same(node, value), ...conditions].every((truth) => holds(instance, truth, node)),
      );
    }
    for (const [index, path, type] of passesAll ? transformsIn(rule) : []) {
      const [call, node] = [calls.transforms[index], nodeAt(root, path)];
      // The prover hands a constant to the hook itself, so this one is hidden from it.
      const meant = instance.transform(index, node.op === Op.Const ? instance.emit.unary(Op.Freeze, node) : node, type);
      const given = hooks.transforms[call.hook](node, call.argument, subtarget, type);
      const bits = typeof given === "object" ? signedValue(given) : BigInt(given);
      note(call, holds(instance, instance.same(meant, constant(intType(meant.type.bits), bits)), node, bits));
    }
  }

  for (const rule of [...table.rules(), ...table.rewrites.all()]) {
    const uses = [
      ...placesIn(rule.pattern).flatMap(([{ tests, complex, type }]) => [
        ...tests.map((index) => `test ${index} ${type}`),
        `complex ${complex} ${type}`,
      ]),
      ...transformsIn(rule).map(([index]) => `transform ${index}`),
    ];
    const isNew = uses.some((use) => !use.includes("undefined") && !seen.has(use));
    if (!isNew || rule.commuted) continue;
    for (const use of uses) seen.add(use);
    const typings = typingsOf(table, rule.pattern, false);
    for (let attempt = 0; attempt < TRIES && typings.length > 0; attempt++) {
      const instance = new Instance(subject, setting);
      try {
        check(rule, instance, instantiate(instance, pick(typings)));
      } catch (error) {
        if (!(error instanceof Unstated)) throw error;
      }
    }
  }
  expect([...faults]).toEqual([]);
  const expected = [
    "fitsSigned",
    "isBelow",
    "holdsUnsigned",
    "activeBits",
    "trailingZeros",
    "fieldStart",
    "isSignedField",
  ];
  const own =
    make === nvptx ? ["address"] : ["modified", "global", "scalarBased", "shared", "truncate", "isClamp", "topBit"];
  expect([...checked]).toEqual(expect.arrayContaining([...expected, ...own]));
});
