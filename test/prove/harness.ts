// Evaluates what the prover takes an instruction or a node to mean.

import { probe } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { Kind, voidType } from "../../ir/core/types.js";
import { Instance } from "../../prove/claims/instance.js";
import { Machine } from "../../prove/claims/machine.js";
import { evaluate } from "../../prove/logic/compute.js";
import { Sampler } from "../../prove/logic/samples.js";
import { closureOf, Terms } from "../../prove/logic/terms.js";
import { Floats } from "../../prove/meaning/floats.js";
import { laneTypes, Side } from "../../prove/meaning/side.js";

export const sampler = new Sampler();

/** A seeded corner or random value. */
export function sample(type): bigint {
  return sampler.assign([new Terms().variable("x", type.bits, type)]).get("x");
}

export function sideOf(instance, t = new Terms()) {
  return new Side(t, instance, {
    name: "choice",
    isSettled: true,
    isRough: true,
    expand: (call) => instance.expand(call),
  });
}

/** The nodes' bits when every free bit is clear, and when every one is set. */
export function extremes(instance, nodes, t = new Terms(), side = sideOf(instance, t)): bigint[][] {
  const roots = nodes.map((node) => side.bitsOf(node));
  const terms = closureOf(roots);
  const free = terms.filter(({ kind, name }) => kind === "variable" && !/^\d+$/.test(name));
  const ones = new Map(free.map(({ name, width }) => [name, (1n << BigInt(width)) - 1n]));
  return [new Map(), ones].map((assignment) => roots.map(evaluate(terms, assignment)));
}

/**
 * Runs one instruction's meaning on constants. Gives a test for each result and then for each of the `flags`, or nothing
 * if the operands break its conditions.
 */
export function meaningOf(subject, setting, instruction: number, operands, flags = new Map()) {
  const instance = new Instance(subject, setting);
  for (const [name, value] of flags) instance.registers.set(name, () => value);
  const machine = new Machine(instance, { root: probe(Op.Aggregate, voidType, operands), parts: new Map() });
  const args = operands.map((_, index) => ({ kind: "immediate", path: [index], transforms: [] }));
  const results = machine.run({ kind: "instruction", instruction, args });
  const nodes = [...results, ...[...flags.keys()].map((name) => instance.registerNamed(name))];
  if (extremes(instance, [...instance.obligations.keys()])[0].includes(0n)) return undefined;
  const t = new Terms();
  const [clear, set] = extremes(instance, nodes, t);
  return nodes.map(({ type }, index) => (got: bigint) => {
    if (instance.gaps.length > 0 && index >= results.length) return true;
    const width = type.scalar.bits;
    return laneTypes(type).every((lane, at) => {
      const [a, b, bits] = [clear[index], set[index], got].map((each) =>
        BigInt.asUintN(width, each >> BigInt(at * width)),
      );
      const holdsNaN = (value) =>
        lane.kind === Kind.Float && new Floats(t, lane).isNaN(t.constant(width, value)) === t.yes;
      return (holdsNaN(a) && holdsNaN(bits)) || ((a ^ bits) & ~(a ^ b)) === 0n || bits === b;
    });
  });
}

export const withSemantics = (subject, setting) =>
  subject.kit.table
    .instructions()
    .map((instruction, index) => ({ ...instruction, index }))
    .filter(({ name }) => subject.statements.all("Semantics", name, setting.subtarget).length > 0);
