// Merges a block's neighbouring loads, or stores, into wider ones. Loads move up to the first of them and stores down to
// the last, never past an access that may overlap. A subclass says what an address is, which merges it wants, and how
// they are written.

import { isPlainAccess } from "../analysis/effects.js";
import { Flag } from "../core/flags.js";
import type { Block, Func, Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import type { Type } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import { shorten } from "../support/lists.js";
import { ordersMemory } from "./alias-analysis.js";

/** How many other accesses one may move past. */
const MAX_DISTANCE = 96;
/** How many accesses from one base are looked at together. */
const MAX_CHAIN = 256;

export interface Access {
  readonly node: Node;
  readonly isStore: boolean;
  readonly type: Type;
  readonly address: Node;
  /** Undefined where the address is a constant. */
  readonly base: Node | undefined;
  readonly offset: number;
  readonly bytes: number;
  /** Its place among the accesses since the last thing that orders memory. */
  readonly position: number;
  /** The offsets touched at this position: none once it has moved away, and all the others' if they came here. */
  from: number;
  to: number;
}

export interface Merged {
  /** Lowest first. */
  readonly parts: readonly Access[];
  /** The one in whose place it goes. */
  readonly anchor: Access;
  readonly bytes: number;
}

export abstract class AccessMerger {
  /** By each part's node, for the block at hand. */
  private readonly merged = new Map<Node, Merged>();
  private readonly accesses: Access[] = [];
  private hasStores = false;

  protected abstract baseOf(address: Node): Node | undefined;
  protected abstract offsetOf(address: Node): number;
  protected abstract sizeOf(type: Type): number;
  /** Whether they may touch the same bytes, if not for their offsets from one base. */
  protected abstract mayAlias(a: Access, b: Access): boolean;
  /** Only those of one kind merge, and those of the kind -1 never do. */
  protected abstract kindOf(access: Access): number;
  /** The sizes to try for a merged access that starts with this one, the best first. */
  protected abstract sizesFor(first: Access): readonly number[];
  /** The last word on parts that can be brought together. They fill `filled` of the bytes, which is more than half. */
  protected abstract accepts(parts: readonly Access[], bytes: number, filled: number): boolean;
  /** The stores that it stands for are dropped. The loads stay, and must now take their values from it. */
  protected abstract write(emit: Emitter, merged: Merged): void;
  /** Gets what is left of a chain, by rising offset. */
  protected mergeRest?(rest: readonly Access[]): void;

  /** Says whether it merged any. */
  run(fn: Func): boolean {
    let changed = false;
    for (const block of fn.blocks) {
      for (const node of block.nodes) {
        if (hasTrait(node.op, Trait.Computation)) continue;
        if ((node.op === Op.Load || node.op === Op.Store) && this.takes(node)) this.add(node);
        else if (ordersMemory(node)) this.plan();
      }
      this.plan();
      if (this.merged.size === 0) continue;
      this.rebuild(fn, block);
      changed = true;
    }
    return changed;
  }

  protected canGather(parts: readonly Access[]): boolean {
    const { position } = anchorOf(parts);
    for (let i = 0; i < parts.length; i++) if (!this.canMove(parts[i], position)) return false;
    return true;
  }

  protected merge(parts: readonly Access[], bytes: number): void {
    const anchor = anchorOf(parts);
    const merged = { parts, anchor, bytes };
    const { to } = parts[parts.length - 1];
    for (const part of parts) {
      part.to = part.from;
      this.merged.set(part.node, merged);
    }
    anchor.from = parts[0].offset;
    anchor.to = to;
  }

  /** A subclass that works on legal code may take volatile accesses too. Each merges only with its own other parts. */
  protected takes(access: Node): boolean {
    return isPlainAccess(access);
  }

  private add(node: Node): void {
    const followsVolatile = this.accesses.length > 0 && this.accesses[0].node.flags & Flag.Volatile;
    if (followsVolatile ? !(node.flags & Flag.Continues) : node.flags & Flag.Volatile) this.plan();
    const isStore = node.op === Op.Store;
    const { type } = isStore ? node.args[0] : node;
    const address = node.args[isStore ? 1 : 0];
    const base = this.baseOf(address);
    const offset = this.offsetOf(address);
    const bytes = this.sizeOf(type);
    const position = this.accesses.length;
    this.accesses.push({
      node,
      isStore,
      type,
      address,
      base,
      offset,
      bytes,
      position,
      from: offset,
      to: offset + bytes,
    });
    this.hasStores ||= isStore;
  }

  private plan(): void {
    const { accesses } = this;
    if (accesses.length > 1 && accesses.some(({ offset }) => offset !== 0)) {
      for (const chain of this.chainsOf(false)) this.planChain(chain);
      if (this.hasStores) for (const chain of this.chainsOf(true)) this.planChain(chain);
    }
    shorten(accesses, 0);
    this.hasStores = false;
  }

  /** A chain has one base and one kind. An offset that comes again starts the next, as a turn of an unrolled loop does. */
  private chainsOf(isStore: boolean): Access[][] {
    const chains: Access[][] = [];
    const openByKind: Map<Node | undefined, Access[]>[] = [];
    for (const access of this.accesses) {
      const kind = access.isStore === isStore ? this.kindOf(access) : -1;
      if (kind < 0) continue;
      openByKind[kind] ??= new Map();
      const chain = openByKind[kind].get(access.base);
      if (chain && chain.length < MAX_CHAIN && !hasOffset(chain, access.offset)) chain.push(access);
      else openByKind[kind].set(access.base, chains[chains.push([access]) - 1]);
    }
    return chains;
  }

  private planChain(chain: Access[]): void {
    if (chain.length === 1) return;
    if (!isRising(chain)) chain.sort(byOffset);
    for (let first = 0; first + 1 < chain.length; ) first += this.mergeFrom(chain, first);
    this.mergeRest?.(chain.filter(({ node }) => !this.merged.has(node)));
  }

  /** Gives how many of the sorted chain it has dealt with. */
  private mergeFrom(chain: readonly Access[], first: number): number {
    const start = chain[first].offset;
    for (const size of this.sizesFor(chain[first])) {
      let next = first;
      let filled = 0;
      for (let end = start; next < chain.length; next++) {
        const { offset, bytes } = chain[next];
        if (offset < end || offset + bytes > start + size) break;
        end = offset + bytes;
        filled += bytes;
      }
      if (next <= first + 1 || 2 * filled <= size) continue;
      const parts = chain.slice(first, next);
      if (!this.canGather(parts) || !this.accepts(parts, size, filled)) continue;
      this.merge(parts, size);
      return parts.length;
    }
    return 1;
  }

  private canMove(access: Access, target: number): boolean {
    const { position, isStore, base, from, to } = access;
    if (Math.abs(position - target) > MAX_DISTANCE) return false;
    for (let i = Math.min(position, target) + 1; this.hasStores && i < Math.max(position, target); i++) {
      const other = this.accesses[i];
      if (other.from === other.to || !(isStore || other.isStore)) continue;
      if ((base !== other.base || (from < other.to && other.from < to)) && this.mayAlias(access, other)) return false;
    }
    return true;
  }

  private rebuild(fn: Func, block: Block): void {
    const emit = new Emitter(fn, block);
    const { nodes } = block;
    block.nodes = [];
    for (const node of nodes) {
      const merged = node.op === Op.Load || node.op === Op.Store ? this.merged.get(node) : undefined;
      if (merged?.anchor.node === node) this.write(emit, merged);
      if (!merged?.anchor.isStore) emit.place(node);
    }
    this.merged.clear();
  }
}

/** The first of the loads, or the last of the stores. */
function anchorOf(parts: readonly Access[]): Access {
  let anchor = parts[0];
  for (let i = 1; i < parts.length; i++) if (anchor.position < parts[i].position === anchor.isStore) anchor = parts[i];
  return anchor;
}

const byOffset = (a: Access, b: Access) => a.offset - b.offset;

function isRising(chain: readonly Access[]): boolean {
  for (let i = 1; i < chain.length; i++) if (chain[i].offset < chain[i - 1].offset) return false;
  return true;
}

function hasOffset(chain: readonly Access[], offset: number): boolean {
  for (const access of chain) if (access.offset === offset) return true;
  return false;
}
