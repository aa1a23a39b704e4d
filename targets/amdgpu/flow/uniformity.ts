// Marks the values and branches that may differ between the lanes of a wave. A value is divergent if it comes from a
// source of divergence or a divergent operand, if it is a phi that lanes may reach at different times, or if it reads
// what a divergent loop has left. The last two depend on the wave's route, and that on the branches, so both grow together.

import { hasEffects } from "../../../ir/analysis/effects.js";
import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { spaceOf } from "../../../ir/core/access.js";
import { Flag } from "../../../ir/core/flags.js";
import { Property } from "../../../ir/core/intrinsic-records.js";
import type { Intrinsic } from "../../../ir/core/intrinsics.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op, opSet } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { byteTable, intTable } from "../../../ir/support/tables.js";
import { IntList } from "../../../src/machine/storage.js";
import type { Layout } from "./layout.js";
import { Route } from "./route.js";

/** An argument that is read outside the innermost loop that computes it. */
export interface Escape {
  readonly user: Node;
  readonly index: number;
}

export interface Divergence {
  readonly route: Route;
  /** By header, the loops that lanes may leave at different times. */
  readonly divergentLoops: Uint8Array;
}

/** A vote counts among 32 lanes, which may be half of the wave. */
const SOURCES = opSet(Op.ThreadId, Op.LaneId, Op.WarpShuffle, Op.Vote, Op.AtomicRMW, Op.CmpXchg, Op.Call);

/** After this many rounds, and this many blocks visited, every branch is taken to be divergent, so that time stays linear. */
const MAX_ROUNDS = 8;
const MAX_VISITS = 100_000;

export const isAlwaysUniform = ({ op, aux }: Node) => op === Op.Intrinsic && (aux as Intrinsic).has(Property.Uniform);

function isSource(node: Node): boolean {
  if (node.op === Op.Intrinsic) return hasEffects(node) || (node.aux as Intrinsic).has(Property.Divergent);
  if (node.op !== Op.Load) return SOURCES[node.op] === 1;
  const space = spaceOf(node.access);
  return space === Space.Private || space === Space.Generic || hasEffects(node);
}

/** Most values are plainly divergent by their turn. These are the users that were not, and may yet become so. */
class UniformUsers {
  private readonly users: Node[] = [];
  private readonly firstUse: Int32Array;
  /** Each is its user's index, and then where the value's next use is. */
  private readonly uses = new IntList();

  constructor({ nodeCount }: Func) {
    this.firstUse = intTable(nodeCount, -1);
  }

  add(user: Node): void {
    const { uses, firstUse } = this;
    const index = this.users.push(user) - 1;
    for (const { id, block } of user.args) {
      if (block === undefined) continue;
      const use = uses.push(index);
      uses.push(firstUse[id]);
      firstUse[id] = use;
    }
  }

  has(value: Node): boolean {
    return this.firstUse[value.id] >= 0;
  }

  addTo(work: Node[], value: Node): void {
    const { items } = this.uses;
    for (let use = this.firstUse[value.id]; use >= 0; use = items[use + 1]) work.push(this.users[items[use]]);
  }

  release(): void {
    this.uses.release();
  }
}

/** Also gives the arguments that are read outside a divergent loop that computes them. */
export function findDivergence(fn: Func, layout: Layout): [Divergence, Escape[]] {
  const { blocks } = fn;
  const { loopOf, outer, last } = layout;
  const users = new UniformUsers(fn);
  const escapes: (Escape[] | undefined)[] = new Array(blocks.length);
  const late: Node[] = [];
  // Only a phi, round a loop, uses a value before it is known to be divergent.
  for (const { id, nodes, preds } of blocks) {
    for (let n = 0; n < nodes.length; n++) {
      const user = nodes[n];
      const { args } = user;
      let isDivergent = isSource(user);
      for (let index = 0; index < args.length; index++) {
        const home = args[index].block;
        if (args[index].flags & Flag.Divergent) isDivergent = true;
        const loop = home === undefined ? NO_LOOP : loopOf[home.id];
        const where = user.op === Op.Phi ? preds[index].id : id;
        if (loop === NO_LOOP || where <= last[loop]) continue;
        escapes[where] ??= [];
        escapes[where].push({ user, index });
      }
      if (isAlwaysUniform(user)) continue;
      if (!isDivergent) users.add(user);
      else if (users.has(user)) late.push(user);
      else user.flags |= Flag.Divergent;
    }
  }

  let passed = 0;
  let isStale = false;
  const work: Node[] = [];
  const mark = (first: Node) => {
    for (let node: Node | undefined = first; node; node = work.pop()) {
      if (node.flags & Flag.Divergent || isAlwaysUniform(node)) continue;
      node.flags |= Flag.Divergent;
      if (node.op === Op.CondBr && (node.block as Block).id < passed) isStale = true;
      users.addTo(work, node);
    }
  };
  late.forEach(mark);

  const divergentLoops = byteTable(blocks.length);
  const leavesDivergentLoop = ({ user, index }: Escape, where: number) => {
    let loop = loopOf[(user.args[index].block as Block).id];
    while (loop !== NO_LOOP && !divergentLoops[loop]) loop = outer[loop];
    return loop !== NO_LOOP && where > last[loop];
  };
  for (let round = 1; ; round++) {
    if (round > MAX_ROUNDS && round * blocks.length > MAX_VISITS) {
      for (const { terminator } of blocks) if (terminator.op === Op.CondBr) mark(terminator);
    }
    const route = new Route(fn, layout, divergentLoops);
    const kept: Escape[] = [];
    isStale = false;
    for (const block of blocks) {
      const { id, nodes } = block;
      passed = id;
      if (route.gated[id]) for (let i = 0; nodes[i].op === Op.Phi; i++) mark(nodes[i]);
      for (const use of escapes[id] ?? []) {
        if (!leavesDivergentLoop(use, id)) continue;
        kept.push(use);
        mark(use.user);
      }
      route.pass(block);
    }
    if (isStale || route.surprises > 0) continue;
    users.release();
    return [{ route, divergentLoops }, kept];
  }
}
