// Only a block, or its cluster, can reach shared memory. An ordering there needs no wider scope, whose fences cost far more:
// what a thread passes on to others, it passes on with an ordering of its own.

import { Ordering, orderingOf, Scope, scopeOf, withScope } from "../../ir/core/access.js";
import type { Func, Node } from "../../ir/core/module.js";
import { Op, pointerIndex, Trait } from "../../ir/core/ops.js";
import { Space } from "../../ir/core/types.js";
import { CLUSTER_SPACE } from "./legality.js";
import { maySpell } from "./may-spell.js";
import { needsLeadingFence } from "./ordering.js";

const OF_CLUSTERS = /cluster|mapa/;

const MAY_RELEASE = /release|acq_rel|fence|barrier\.cluster|mbarrier/;

export function narrowSharedScopes(fn: Func, sm: number): void {
  const accesses = fn.nodesWith(Trait.Access).filter(ordersSharedMemory);
  if (accesses.length === 0) return;
  // All blocks run one kernel, so one that calls nothing shows all that they do.
  const callsNothing = fn.nodesWith(Trait.Call).every(({ op }) => op === Op.Asm);
  const nodes = fn.isKernel && callsNothing ? fn.blocks.flatMap(({ nodes }) => nodes) : undefined;
  const isClustered = [...fn.attributes.keys()].some((name) => OF_CLUSTERS.test(name));
  const widest = sm >= 90 && (!nodes || isClustered || nodes.some(mayReachOtherBlocks)) ? Scope.Cluster : Scope.Block;
  // A narrow `fence.sc` has no order with those of other blocks, unless each way out to them passes a wide one.
  const keepsFences = !nodes || nodes.some(releasesWithoutFence);
  for (const node of accesses) {
    if (keepsFences && needsLeadingFence(node)) continue;
    node.access = withScope(node.access, Math.max(scopeOf(node.access), widest));
  }
}

function ordersSharedMemory({ op, access, imm, args }: Node): boolean {
  const strongest = Math.max(orderingOf(access), op === Op.CmpXchg ? imm : Ordering.None);
  return strongest > Ordering.Monotonic && args[pointerIndex(op)].type.space === Space.Shared;
}

function mayReachOtherBlocks(node: Node): boolean {
  return node.args.some(({ type }) => type.scalar.space === CLUSTER_SPACE) || maySpell(node, OF_CLUSTERS);
}

function releasesWithoutFence(node: Node): boolean {
  const ordering = orderingOf(node.access);
  const releases = ordering === Ordering.Release || ordering === Ordering.AcqRel;
  return releases ? scopeOf(node.access) < Scope.Block : maySpell(node, MAY_RELEASE);
}
