// Gives variables an address space, and turns the constant expressions in functions into instructions.

import { constant, constantNode, replacingLeaves, undef } from "../core/constants.js";
import { type Block, CONSTANT, type Func, isDefined, type Module, type Node, Variable } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { i64, Space } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import { mapList } from "../support/lists.js";
import { once } from "../support/memo.js";

/** The old address of each variable that has moved, and the expression that now stands for it. */
export type Moved = ReadonlyMap<Node, Node>;

/**
 * Moves the variables of the generic space to the global one, and in a linked module each missing `extern_weak` to null.
 * Initialisers follow; functions do when they are expanded.
 */
export function placeVariables(module: Module, isLinked = false): Moved {
  const moved = new Map<Node, Node>();
  for (const global of isLinked ? [...module.functions, ...module.variables] : []) {
    const { address, linkage } = global;
    if (linkage === "weak" && !isDefined(global) && address.type.space !== Space.Shared)
      moved.set(address, constantNode(Op.IntToPtr, address.type, [constant(i64, 0)]));
  }
  module.variables = module.variables.map((old) => {
    if (old.space !== Space.Generic || moved.has(old.address)) return old;
    const variable = new Variable(old.name, old.type, Space.Global);
    Object.assign(variable, old, { address: variable.address, space: Space.Global });
    moved.set(old.address, constantNode(Op.AddrSpaceCast, old.address.type, [variable.address]));
    return variable;
  });
  if (moved.size === 0) return moved;
  const follow = replacingLeaves((leaf) => moved.get(leaf) ?? leaf);
  for (const variable of module.variables) variable.initializer &&= follow(variable.initializer);
  return moved;
}

function needsExpansion(value: Node, moved: Moved): boolean {
  if (value.id !== CONSTANT || hasTrait(value.op, Trait.Literal)) return false;
  if (value.op === Op.Global) return moved.has(value);
  return value.op !== Op.Aggregate || holdsExpression(value, moved);
}

function expand(emit: Emitter, value: Node, moved: Moved): Node {
  return needsExpansion(value, moved) ? instructionsFor(emit, value, moved) : value;
}

function instructionsFor(emit: Emitter, value: Node, moved: Moved): Node {
  const { op, type, args } = moved.get(value) ?? value;
  const parts = mapList(args, (arg) => expand(emit, arg, moved));
  if (op !== Op.Aggregate) {
    const node = emit.append(op, type, parts);
    return value.op === Op.Global ? node : Object.assign(node, { flags: value.flags, imm: value.imm, aux: value.aux });
  }
  const fixed = mapList(parts, (part) => (part.id === CONSTANT ? part : undef(part.type)));
  let whole = constantNode(Op.Aggregate, type, fixed);
  for (const [index, part] of parts.entries()) {
    if (part.id !== CONSTANT) whole = emit.withMember(whole, index, part);
  }
  return whole;
}

/** A phi's argument is computed at the end of its predecessor, once however many edges come from there. */
function expandPhi(emit: Emitter, phi: Node, preds: readonly Block[], moved: Moved): void {
  const made = new Map<Block, Node>();
  emit.at = phi.at;
  phi.args = mapList(phi.args, (arg, index) => {
    if (!needsExpansion(arg, moved)) return arg;
    return once(made, preds[index], (pred) => emit.atEnd(pred, () => expand(emit, arg, moved)));
  });
}

function holdsExpression({ args }: Node, moved: Moved): boolean {
  for (let i = 0; i < args.length; i++) if (needsExpansion(args[i], moved)) return true;
  return false;
}

export function expandConstantExpressions(fn: Func, moved: Moved): void {
  const emit = new Emitter(fn);
  for (const block of fn.blocks) {
    const { nodes } = block;
    let first = 0;
    while (first < nodes.length && !holdsExpression(nodes[first], moved)) first++;
    if (first === nodes.length) continue;
    block.nodes = nodes.slice(0, first);
    emit.block = block;
    for (let n = first; n < nodes.length; n++) {
      const node = nodes[n];
      const { args } = node;
      emit.at = node.at;
      if (node.op !== Op.Phi) for (let i = 0; i < args.length; i++) args[i] = expand(emit, args[i], moved);
      emit.place(node);
    }
    for (let n = first; nodes[n].op === Op.Phi; n++) {
      if (holdsExpression(nodes[n], moved)) expandPhi(emit, nodes[n], block.preds, moved);
    }
  }
}
