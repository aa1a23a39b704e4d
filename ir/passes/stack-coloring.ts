// Lets allocas share memory if they are never alive together: `llvm.lifetime` says so, or they belong to different inlined calls.
// The markers are read before they are dropped, and the allocas joined once those that can be values are.

import { removeDeadCode, resolve } from "../analysis/uses.js";
import { alignmentOf, withAlignment } from "../core/access.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { DataLayout } from "../core/layout.js";
import type { Block, Func, Lifetime, Node } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import { ptr, type Type } from "../core/types.js";
import { once } from "../support/memo.js";

/** Any smaller allocas have memory of their own. */
const MAX_ALLOCAS = 1024;
/** An inlined alloca of fewer bytes will probably become a value, and mustn't use those up. */
const LEAST_INLINED_BYTES = 16;
const MARKERS: Readonly<Record<string, boolean | undefined>> = {
  "llvm.lifetime.start": true,
  "llvm.lifetime.end": false,
};

interface Marker {
  readonly alloca: Node;
  readonly starts: boolean;
}

/** By block. Undefined if a marker's object is not plain to see, since it could then be any. */
function markersOf(fn: Func): Marker[][] | undefined {
  const markers = fn.blocks.map((): Marker[] => []);
  for (const { aux, args, block } of fn.nodesWith(Trait.Intrinsic)) {
    const starts = MARKERS[(aux as Intrinsic).name];
    if (starts === undefined) continue;
    let alloca: Node | undefined = args[args.length - 1];
    while (alloca?.op === Op.AddrSpaceCast || alloca?.op === Op.BitCast) alloca = alloca.args[0];
    if (alloca?.op !== Op.Alloca) return undefined;
    if (alloca.block?.id === 0 && alloca.args.length === 0) markers[(block as Block).id].push({ alloca, starts });
  }
  return markers;
}

const bySize = (layout: DataLayout) => (a: Node, b: Node) =>
  layout.sizeOf(b.aux as Type) - layout.sizeOf(a.aux as Type);

/** The blocks must be in order. */
export function findLifetimes(fn: Func, layout: DataLayout): void {
  const markers = fn.mayHave(Trait.Alloca) && fn.mayHave(Trait.Intrinsic) ? markersOf(fn) : undefined;
  if (!markers) return;
  const started = new Set(markers.flat().flatMap(({ alloca, starts }) => (starts ? alloca : [])));
  const largest = [...started].sort(bySize(layout)).slice(0, MAX_ALLOCAS);
  const lifetimes = new Map(largest.map((alloca, index) => [alloca, { bit: 1n << BigInt(index), aliveAtStart: 0n }]));
  if (lifetimes.size < 2) return;
  const aliveAtEnd = fn.blocks.map(() => 0n);
  for (let isGrowing = true; isGrowing; ) {
    isGrowing = false;
    for (const { id, preds } of fn.blocks) {
      let alive = preds.reduce((all, pred) => all | aliveAtEnd[pred.id], 0n);
      for (const { alloca, starts } of markers[id]) {
        const lifetime = lifetimes.get(alloca);
        if (!lifetime) continue;
        if (starts) lifetime.aliveAtStart |= alive;
        alive = starts ? alive | lifetime.bit : alive & ~lifetime.bit;
      }
      isGrowing ||= alive !== aliveAtEnd[id];
      aliveAtEnd[id] = alive;
    }
  }
  fn.lifetimes = lifetimes;
}

const overlap = (a: Lifetime, b: Lifetime) => ((a.bit & b.aliveAtStart) | (a.aliveAtStart & b.bit)) !== 0n;

/** The set of the allocas whose lifetimes are known so far. */
export const knownAllocas = ({ lifetimes }: Func) => (1n << BigInt(lifetimes?.size ?? 0)) - 1n;

/**
 * An inlined call's allocas live only during it. `copies` has each with its lifetime in the callee, and `around` is the set
 * that may be alive at the call. It gives the set that may be alive within it.
 */
export function addInlinedLifetimes(
  fn: Func,
  layout: DataLayout,
  copies: readonly (readonly [Node, Lifetime | undefined])[],
  around: bigint,
): bigint {
  const added: { readonly bit: bigint; readonly was: Lifetime | undefined }[] = [];
  for (const [alloca, was] of copies) {
    fn.lifetimes ??= new Map();
    if (fn.lifetimes.size >= MAX_ALLOCAS || layout.sizeOf(alloca.aux as Type) < LEAST_INLINED_BYTES) continue;
    const rivals = added.filter((other) => !was || !other.was || overlap(was, other.was));
    const bit = 1n << BigInt(fn.lifetimes.size);
    fn.lifetimes.set(alloca, { bit, aliveAtStart: rivals.reduce((all, other) => all | other.bit, around) });
    added.push({ bit, was });
  }
  return added.reduce((all, { bit }) => all | bit, around);
}

/** No pass before this may have moved an access past a store to another alloca. */
export function shareStackSlots(fn: Func, layout: DataLayout): void {
  const { lifetimes } = fn;
  if (!lifetimes) return;
  fn.lifetimes = undefined;
  const allocas = fn.blocks[0].nodes.filter((node) => node.op === Op.Alloca && lifetimes.has(node));
  const slots: (Lifetime & { readonly alloca: Node })[] = [];
  for (const alloca of allocas.sort(bySize(layout))) {
    const { bit, aliveAtStart } = lifetimes.get(alloca) as Lifetime;
    const slot = slots.find((each) => !overlap(each, { bit, aliveAtStart }));
    if (!slot) {
      slots.push({ alloca, bit, aliveAtStart });
      continue;
    }
    slot.bit |= bit;
    slot.aliveAtStart |= aliveAtStart;
    slot.alloca.access = withAlignment(
      alloca.access,
      Math.max(alignmentOf(alloca.access), alignmentOf(slot.alloca.access)),
    );
    alloca.replacement = slot.alloca;
  }
  if (slots.length === allocas.length) return;
  const shared = new Set(slots.map(({ alloca }) => alloca));
  fn.blocks[0].nodes = [...shared, ...fn.blocks[0].nodes.filter((node) => !shared.has(node))];
  shareCasts(fn);
  removeDeadCode(fn);
}

/** Each alloca came with its generic address, which would keep a register of its own. */
function shareCasts({ blocks: [{ nodes }] }: Func): void {
  const casts = new Map<Node, Node>();
  for (const node of nodes) {
    if (node.op !== Op.AddrSpaceCast || node.type !== ptr || node.args[0].op !== Op.Alloca) continue;
    const first = once(casts, resolve(node.args[0]), () => node);
    if (first !== node) node.replacement = first;
  }
}
