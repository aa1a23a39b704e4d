// The passes that turn calls of intrinsics into what their rewrites say. A function's blocks must be in order.

import { findBySuffixedName, type Intrinsic, UNKNOWN } from "../../ir/core/intrinsics.js";
import type { Func, Module, Node } from "../../ir/core/module.js";
import { Op, Trait } from "../../ir/core/ops.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { expandByLanes } from "../../ir/passes/lane-intrinsics.js";
import { expandMaskedAccess } from "../../ir/passes/masked-accesses.js";
import { faultOf } from "../../ir/verify/verify-types.js";
import { Phase } from "./rewrite.js";
import type { Rewriter } from "./rewriter.js";

/** Gives each call of a user's intrinsic its record, applies the aliases, and takes apart what they can't do lane by lane. */
export function resolveIntrinsics(fn: Func, { sources, layout }: Module, rewriter: Rewriter): void {
  const { intrinsics } = rewriter.table;
  replaceCalls(fn, (emit, node) => {
    const own =
      node.imm === UNKNOWN && findBySuffixedName((node.aux as Intrinsic).name, (name) => intrinsics.get(name));
    if (own) {
      node.imm = own.id;
      node.aux = own;
      const fault = faultOf(node);
      if (fault) sources.fail(fault, node.at);
    }
    return (
      rewriter.apply(Phase.Alias, emit, node) ?? expandMaskedAccess(emit, layout, node) ?? expandByLanes(emit, node)
    );
  });
}

/**
 * Replaces the calls that aren't to be kept by their meanings, early enough for simplification to see those.
 * Fallbacks wait for legalization, unless this `isLast`.
 */
export function expandIntrinsics(fn: Func, rewriter: Rewriter, keeps: (call: Node) => boolean, isLast = false): void {
  const expand: Replace = (emit, node) =>
    rewriter.apply(Phase.Expand, emit, node) ?? (isLast ? rewriter.apply(Phase.Fallback, emit, node) : undefined);
  replaceCalls(
    fn,
    (emit, node) => rewriter.apply(Phase.Alias, emit, node) ?? (keeps(node) ? undefined : expand(emit, node)),
  );
}

type Replace = (emit: Emitter, call: Node) => Node | undefined;

class ReplacingEmitter extends Emitter {
  constructor(
    fn: Func,
    private readonly replace: Replace,
  ) {
    super(fn);
  }

  override insert(node: Node): Node {
    return (node.op === Op.Intrinsic && this.replace(this, node)) || this.place(node);
  }
}

function replaceCalls(fn: Func, replace: Replace): void {
  if (!fn.mayHave(Trait.Intrinsic)) return;
  const emit = new ReplacingEmitter(fn, replace);
  let isLeft = false;
  const visit = (node: Node) => {
    const first = fn.nodeCount;
    const value = replace(emit, node) ?? node;
    if (value.id >= first) value.name = node.name;
    isLeft ||= value === node || value.op === Op.Intrinsic || fn.nodeCount > first + 1;
    return value;
  };
  rewrite(emit, visit, Trait.Intrinsic);
  // Most functions call only aliases, and the next pass needn't look.
  if (!isLeft) fn.rarities &= ~Trait.Intrinsic;
}
