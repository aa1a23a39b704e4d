// Tells how a rule is wrong: the inputs, both results, and a kernel that shows it.

import { hasEffects } from "../ir/analysis/effects.js";
import { constant, floatValue } from "../ir/core/constants.js";
import { CONSTANT, Func, Module, type Node } from "../ir/core/module.js";
import { Op } from "../ir/core/ops.js";
import { intType, Kind, pointerType, ptr, Space, type Type, voidType } from "../ir/core/types.js";
import { Emitter } from "../ir/edit/emitter.js";
import { once } from "../ir/support/memo.js";
import { printModule } from "../ir/text/printer.js";
import { faultOf } from "../ir/verify/verify-types.js";
import type { Claim } from "./claims/claims.js";
import { type Assignment, evaluate } from "./logic/compute.js";
import type { Term } from "./logic/term.js";
import { closureOf } from "./logic/terms.js";
import { laneTypes, type Value } from "./meaning/side.js";
import type { Counterexample } from "./verdicts.js";

type Values = (term: Term) => bigint;

const hex = (bits: bigint) => `0x${bits.toString(16)}`;

function spellLane(type: Type, bits: bigint): string {
  if (type.kind === Kind.Float) {
    const value = floatValue(constant(type, bits));
    return `${Object.is(value, -0) ? "-0" : value} (${hex(bits)})`;
  }
  const value = type.bits > 1 ? BigInt.asIntN(type.bits, bits) : bits;
  return value > -1000n && value < 1000n ? `${value}` : `${value} (${hex(bits)})`;
}

function spell(type: Type, value: Value, of: Values): string {
  const types = laneTypes(type);
  const lanes = value.map(({ bits, poison }, index) => (of(poison) ? "poison" : spellLane(types[index], of(bits))));
  return lanes.length === 0 ? "no value" : `${type} ${lanes.length > 1 ? `<${lanes.join(", ")}>` : lanes[0]}`;
}

export function counterexampleOf(
  claim: Claim,
  assignment: Assignment,
): { counterexample: Counterexample; reason?: string } {
  const { instance, matched, source, result, duties, memory, fails } = claim;
  const lanes = [...claim.inputs.values(), source, result].flat();
  const roots = [
    fails,
    ...duties.map(([truth]) => truth),
    ...(memory ?? []),
    ...lanes.flatMap(({ bits, poison }) => [bits, poison]),
  ];
  const of = evaluate(closureOf(roots), assignment);
  const inputs = [...instance.inputs].map(([node, { name }]) => [
    name,
    spell(node.type, claim.inputs.get(node) as Value, of),
  ]);
  const [before, ...after] = memory?.map((term) => hex(of(term))) ?? [];
  const outcome = (value: Value, index: number) =>
    spell(matched.root.type, value, of) +
    (after.some((each) => each !== before) ? `, and ${after[index]} in memory` : "");
  const ll = kernelFor(claim, of, inputs.map((pair) => `; ${pair.join(" = ")}\n`).join(""));
  const reason = duties.find(([truth]) => !of(truth))?.[1] ?? freeBitsIn(claim, assignment);
  const counterexample = {
    inputs: Object.fromEntries(before ? [...inputs, ["memory", before]] : inputs),
    source: outcome(source, 0),
    result: outcome(result, 1),
    ...(instance.setting.name && { mode: instance.setting.name }),
    ...(ll && { ll }),
  };
  return { counterexample, ...(reason && { reason }) };
}

/** The inputs alone don't explain a result that goes wrong only by the choices of its side. */
function freeBitsIn({ fails, choices }: Claim, assignment: Assignment): string | undefined {
  const cleared = new Map([...assignment].filter(([name]) => !name.startsWith("result ")));
  if (choices.length > 0 || evaluate(closureOf([fails]), cleared)(fails)) return undefined;
  return "it reads bits that may be anything, such as those above a narrow value";
}

/** It takes the pattern's leaves as parameters, and stores the value. */
function kernelFor(
  { instance, matched: { root, tested }, inputs }: Claim,
  of: Values,
  comment: string,
): string | undefined {
  const module = new Module();
  const fn = Object.assign(new Func("wrong", voidType), { isKernel: true, attributes: instance.fn.attributes });
  module.functions.push(fn);
  const emit = new Emitter(fn, fn.addBlock());
  const out = Object.assign(fn.addParam(pointerType(Space.Global)), { name: "out" });
  const leaf = (node: Node): Node => {
    const { type } = node;
    const { name, isConstant, isOffset } = instance.inputs.get(node) ?? { name: "" };
    const bits = of((inputs.get(node) as Value)[0].bits);
    if (isConstant || isOffset) return constant(type, bits);
    const param = Object.assign(fn.addParam(type), { name: name.replace("$", "") });
    if (!tested.has(node) || type.kind !== Kind.Int) return param;
    // What known bits must tell of it.
    const signed = BigInt.asIntN(type.bits, bits);
    const width = (signed < 0n ? ~signed : signed).toString(2).length + Number(signed < 0n);
    return width >= type.bits
      ? param
      : emit.resize(emit.resize(param, intType(width)), type, signed < 0n ? Op.SExt : Op.ZExt);
  };
  const copies = new Map<Node, Node>();
  const copy = (node: Node): Node =>
    once(copies, node, () => {
      if (node.id === CONSTANT || node.op === Op.Param) return node.id === CONSTANT ? node : leaf(node);
      const made = fn.copyNode(node);
      made.args = node.args.map(copy);
      if (node.op === Op.AnyExt) made.op = Op.ZExt;
      const address = node.op === Op.Store ? 1 : node.op === Op.Load ? 0 : -1;
      if (address >= 0) made.args[address] = emit.cast(Op.IntToPtr, made.args[address], ptr);
      return emit.place(made);
    });
  const value = copy(root);
  if (value.type !== voidType) emit.store(value, out, module.layout.alignOf(value.type));
  if (emit.block.nodes.some((node) => faultOf(node) || (node.op === Op.CondBr && hasEffects(node)))) return undefined;
  emit.append(Op.Ret, voidType, []);
  return comment + printModule(module);
}
