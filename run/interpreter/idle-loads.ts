// The plain loads that right code makes without needing what they give. The checks go easy on these.

import type { Func, Node } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { Manner } from "../cpu/memory.js";

export function idleLoadsIn({ blocks }: Func): Map<Node, Manner> {
  const nodes = blocks.flatMap((block) => block.nodes);
  return new Map<Node, Manner>([
    ...bitFieldLoads(nodes).map((load) => [load, Manner.Copies] as const),
    ...speculatedLoads(nodes).map((load) => [load, Manner.Speculates] as const),
  ]);
}

/** They only keep the neighbours of a bit field that is being set, and so may read what nothing wrote. */
function bitFieldLoads(nodes: readonly Node[]): Node[] {
  return nodes
    .filter(({ op }) => op === Op.Store)
    .flatMap(({ args: [value, pointer] }) =>
      (value.op === Op.Or ? value.args : [value])
        .flatMap(({ op, args }) => (op === Op.And ? args : []))
        .filter(({ op, args }) => op === Op.Load && args[0] === pointer),
    );
}

/** The depth is limited, since in a block that nothing reaches an address may come from itself. */
function isFixed({ op, args }: Node, depth = 32): boolean {
  if (op === Op.GEP || op === Op.AddrSpaceCast)
    return depth > 0 && args.slice(1).every((index) => index.op === Op.Const) && isFixed(args[0], depth - 1);
  return op === Op.Global || op === Op.Alloca;
}

/** An optimiser makes `if (c) r += x` a load and a select where the address is sure to be valid. So their values reach only selects' arms. */
function speculatedLoads(nodes: readonly Node[]): Node[] {
  const loads = nodes.filter(({ op, args }) => op === Op.Load && isFixed(args[0]));
  if (loads.length === 0) return [];
  const passesOn = ({ op }: Node) => op === Op.Phi || hasTrait(op, Trait.Computation);
  const surelyUsed = ({ op, args }: Node) => (op === Op.Select ? [args[0]] : args);
  const needed = new Set(nodes.filter((node) => !passesOn(node)).flatMap(({ args }) => args));
  const chosen = new Set<Node>();
  for (const node of nodes) {
    if (node.op !== Op.Select) continue;
    needed.add(node.args[0]);
    chosen.add(node.args[1]).add(node.args[2]);
  }
  for (const reached of [needed, chosen])
    for (const node of reached) if (passesOn(node)) for (const arg of surelyUsed(node)) reached.add(arg);
  return loads.filter((load) => chosen.has(load) && !needed.has(load));
}
