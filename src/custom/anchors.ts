// Section anchors. A function that names a variable often, or several that lie together, makes one address and adds offsets.

import { Dominators } from "../../ir/analysis/flow.js";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { constantNode } from "../../ir/core/constants.js";
import { alignUp } from "../../ir/core/layout.js";
import { type Block, type Func, type Module, type Node, Variable } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { once } from "../../ir/support/memo.js";
import type { Machine } from "./machine.js";
import { alignmentOfVariable, kindOf } from "./symbols.js";

/** So many uses pay for the address, and for saving a register too. */
const LEAST_USES = 3;
const LEAST_USES_WITH_CALLS = 6;

/** For each variable that lies at a known distance from another: that one, and the distance. */
export type Anchors = ReadonlyMap<Variable, readonly [anchor: Variable, offset: number]>;

/** It puts the module's variables in the order in which they must be printed. */
export function packVariables(module: Module, { description: { packsVariables, offsetReach = 0 } }: Machine): Anchors {
  const anchors = new Map<Variable, readonly [Variable, number]>();
  if (!packsVariables) return anchors;
  const { layout } = module;
  const alignOf = (variable: Variable) => alignmentOfVariable(module, variable);
  const roomFor = (variable: Variable) => alignUp(layout.sizeOf(variable.type), alignOf(variable));
  const isOurs = (variable: Variable) =>
    variable.initializer !== undefined && ["external", "internal"].includes(variable.linkage) && !variable.section;
  const groups: Variable[][] = [];
  const open = new Map<string, { readonly members: Variable[]; room: number }>();
  const small = module.variables.filter((variable) => isOurs(variable) && roomFor(variable) <= offsetReach / 2);
  for (const variable of small.sort((a, b) => roomFor(a) - roomFor(b))) {
    const kind = JSON.stringify(kindOf(module, variable));
    if ((open.get(kind)?.room ?? Infinity) < roomFor(variable)) open.delete(kind);
    const group = once(open, kind, () => ({ members: groups[groups.push([]) - 1], room: offsetReach }));
    group.members.push(variable);
    group.room -= roomFor(variable);
  }
  for (const group of groups) {
    // With the most aligned first, the padding doesn't depend on where the group lies.
    group.sort((a, b) => alignOf(b) - alignOf(a));
    let end = 0;
    for (const variable of group) {
      anchors.set(variable, [group[0], alignUp(end, alignOf(variable))]);
      end = alignUp(end, alignOf(variable)) + layout.sizeOf(variable.type);
    }
  }
  module.variables = [...anchors.keys(), ...module.variables.filter((variable) => !anchors.has(variable))];
  return anchors;
}

/** It needs legal IR, and leaves it so. */
export function shareAddresses(fn: Func, word: Type, offsetReach: number, anchors: Anchors): void {
  const anchored = ({ op, aux, imm }: Node) => {
    if (op !== Op.Global || !(aux instanceof Variable)) return undefined;
    const [anchor, offset] = anchors.get(aux) ?? [aux, 0];
    return offset + imm >= 0 && offset + imm <= offsetReach ? ([anchor, offset + imm] as const) : undefined;
  };
  const users = new Map<Variable, Block[]>();
  let least = LEAST_USES;
  for (const block of fn.blocks) {
    for (const { op, args } of block.nodes) {
      if (op === Op.Call) least = LEAST_USES_WITH_CALLS;
      for (const [anchor] of op === Op.Phi ? [] : args.map(anchored).filter((each) => each !== undefined))
        once(users, anchor, () => []).push(block);
    }
  }
  const shared = [...users].filter(([, blocks]) => blocks.length >= least);
  if (shared.length === 0) return;
  const dominators = new Dominators(fn);
  const bases = new Map<Variable, Node>();
  for (const [anchor, blocks] of shared) {
    let [home] = blocks;
    for (const block of blocks) while (!dominators.dominates(home, block)) home = fn.blocks[dominators.parent[home.id]];
    const first = home.nodes.findIndex(
      ({ op, args }) => op !== Op.Phi && args.some((arg) => anchored(arg)?.[0] === anchor),
    );
    const base = fn.newNode(
      Op.Freeze,
      word,
      [constantNode(Op.Global, word, [], anchor)],
      home.nodes.at(first)?.at as number,
    );
    base.block = home;
    home.nodes.splice(first, 0, base);
    bases.set(anchor, base);
  }
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    if (node.op === Op.Phi || node.op === Op.Freeze) return node;
    const at = node.op === Op.Add ? node.args.findIndex((arg) => bases.has(anchored(arg)?.[0] as Variable)) : -1;
    if (at >= 0) {
      // The offset comes last, where an access can take it in.
      const [anchor, offset] = anchored(node.args[at]) as readonly [Variable, number];
      const sum = emit.binary(Op.Add, bases.get(anchor) as Node, node.args[1 - at]);
      return offset ? emit.binary(Op.Add, sum, offset) : sum;
    }
    node.args = node.args.map((arg) => {
      const [anchor, offset] = anchored(arg) ?? [];
      const base = anchor && bases.get(anchor);
      return !base ? arg : offset ? emit.binary(Op.Add, base, offset) : base;
    });
    return node;
  });
  removeDeadCode(fn);
}
