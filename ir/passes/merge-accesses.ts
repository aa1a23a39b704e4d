// Merges a block's neighbouring scalar loads, or stores, into vector ones. Loads move up to the first of them and stores
// down to the last, never past an access that may overlap, and only where the whole is provably aligned to its size.

import { alignmentOf, withAlignment } from "../access.js";
import { constant, undef } from "../constants.js";
import { isPlainAccess } from "../effects.js";
import { Emitter, rewrite } from "../emitter.js";
import { alignAt, type DataLayout } from "../layout.js";
import { shorten } from "../lists.js";
import { type Block, type Func, type Node, type ParamAttributes, Variable } from "../module.js";
import { Op } from "../ops.js";
import { i8, i32, Kind, Space, type Type, vectorType } from "../types.js";
import { resolve } from "../uses.js";
import { baseOf, displacementOf, mayOverlap, ordersMemory } from "./alias-analysis.js";
import { trailingZeros } from "./known-bits.js";

const MAX_BYTES = 16;
const LANE_COUNTS = [4, 2];
/** How many other accesses one may move past. */
const MAX_DISTANCE = 96;

interface Access {
  readonly node: Node;
  readonly isStore: boolean;
  readonly type: Type;
  /** Its place among the accesses of its stretch. */
  readonly position: number;
  readonly offset: number;
  /** What is touched at this position: nothing once it has moved away, and the whole vector if the others came here. */
  address: Node;
  bytes: number;
}

/** The members of a vector access, lowest first. */
type Group = readonly Access[];

/** Says whether it merged any. */
export function mergeAccesses(fn: Func, layout: DataLayout): boolean {
  const planner = new Planner(layout);
  for (const block of fn.blocks) planner.planBlock(block);
  const { groups } = planner;
  if (groups.size === 0) return false;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    const group = node.op === Op.Load || node.op === Op.Store ? groups.get(node) : undefined;
    if (!group) return node;
    if (anchorOf(group).node === node) emitVector(emit, group);
    return node.replacement;
  });
  return true;
}

function anchorOf(group: Group): Access {
  return group.reduce((a, b) => (a.position < b.position === a.isStore ? b : a));
}

function emitVector(emit: Emitter, group: Group): void {
  const [{ type, isStore, offset, node: lowest }] = group;
  const vector = vectorType(type, group.length);
  const address = emit.offset(baseOf(resolve(lowest.args[isStore ? 1 : 0])), offset);
  if (isStore) {
    let value = undef(vector);
    for (const [lane, { node }] of group.entries()) {
      const element = emit.cast(Op.BitCast, resolve(node.args[0]), type);
      value = emit.make(Op.InsertElement, vector, [value, element, constant(i32, lane)]);
    }
    emit.store(value, address, vector.bits / 8);
    return;
  }
  const load = emit.load(vector, address, vector.bits / 8);
  load.flags = group.reduce((flags, { node }) => flags & node.flags, lowest.flags);
  for (const [lane, { node }] of group.entries()) {
    emit.at = node.at;
    node.replacement = emit.cast(
      Op.BitCast,
      emit.make(Op.ExtractElement, type, [load, constant(i32, lane)]),
      node.type,
    );
    node.replacement.name = node.name;
  }
}

class Planner {
  /** By each member's node. */
  readonly groups = new Map<Node, Group>();
  /** The plain accesses since the last thing that orders memory. */
  private stretch: Access[] = [];

  constructor(private readonly layout: DataLayout) {}

  planBlock({ nodes }: Block): void {
    for (const node of nodes) {
      if (node.op < Op.Load) continue;
      if (node.op <= Op.Store && isPlainAccess(node)) {
        const isStore = node.op === Op.Store;
        const { type } = isStore ? node.args[0] : node;
        const address = node.args[isStore ? 1 : 0];
        const position = this.stretch.length;
        const bytes = this.layout.storeSize(type);
        this.stretch.push({ node, isStore, type, position, offset: displacementOf(address), address, bytes });
      } else if (ordersMemory(node)) this.planStretch();
    }
    this.planStretch();
  }

  private planStretch(): void {
    const { stretch } = this;
    if (stretch.length > 1 && stretch.some(({ offset }) => offset !== 0)) {
      for (const isStore of [false, true]) {
        const byBase = new Map<Node, Access[]>();
        for (const access of stretch) {
          if (access.isStore !== isStore || !isLane(access)) continue;
          const base = baseOf(access.address);
          const others = byBase.get(base);
          if (others) others.push(access);
          else byBase.set(base, [access]);
        }
        for (const [base, accesses] of byBase) if (accesses.length > 1) this.planBase(base, accesses);
      }
    }
    shorten(stretch, 0);
  }

  private planBase(base: Node, accesses: Access[]): void {
    accesses.sort((a, b) => a.offset - b.offset);
    for (let i = 0; i + 1 < accesses.length; i++) {
      const { offset, bytes } = accesses[i];
      for (const lanes of LANE_COUNTS) {
        if (lanes * bytes > MAX_BYTES || accesses[i + lanes - 1]?.offset !== offset + (lanes - 1) * bytes) continue;
        const group = accesses.slice(i, i + lanes);
        if (!group.every((access, lane) => access.bytes === bytes && access.offset === offset + lane * bytes)) continue;
        if (!this.canGather(group) || !this.align(base, group[0], lanes * bytes)) continue;
        const anchor = anchorOf(group);
        anchor.address = group[0].address;
        for (const access of group) {
          access.bytes = access === anchor ? lanes * bytes : 0;
          this.groups.set(access.node, group);
        }
        i += lanes - 1;
        break;
      }
    }
  }

  private canGather(group: Group): boolean {
    const { position: target, isStore } = anchorOf(group);
    for (const { position, address, bytes } of group) {
      if (Math.abs(position - target) > MAX_DISTANCE) return false;
      for (let i = Math.min(position, target) + 1; i < Math.max(position, target); i++) {
        const other = this.stretch[i];
        if (other.bytes === 0 || !(isStore || other.isStore)) continue;
        if (mayOverlap(address, bytes, other.address, other.bytes)) return false;
      }
    }
    return true;
  }

  /** Whether the access is aligned to `bytes`, or now is, because the object is the compiler's to place. */
  private align(base: Node, { node, offset }: Access, bytes: number): boolean {
    if (alignmentOf(node.access) >= bytes) return true;
    if (alignAt(bytes, offset) < bytes) return false;
    let object = base;
    for (let steps = 0; steps < MAX_BYTES && (object.op === Op.GEP || object.op === Op.AddrSpaceCast); steps++) {
      if (object.op === Op.GEP && (object.aux !== i8 || 2 ** trailingZeros(object.args[1]) < bytes)) return false;
      object = object.args[0];
    }
    const { op, aux } = object;
    if (op === Op.Param) return ((aux as ParamAttributes).align ?? 1) >= bytes;
    if (op === Op.Alloca) {
      object.access = withAlignment(object.access, Math.max(alignmentOf(object.access), bytes));
      return true;
    }
    if (!(aux instanceof Variable)) return false;
    if ((aux.align || this.layout.alignOf(aux.type)) >= bytes) return true;
    // Only where the variable's own size leaves no padding, as shared memory is often filled to the last byte.
    const isOurs = aux.space === Space.Shared && aux.initializer !== undefined && aux.linkage !== "weak";
    if (!isOurs || this.layout.sizeOf(aux.type) % bytes !== 0) return false;
    aux.align = bytes;
    return true;
  }
}

function isLane({ type, bytes }: Access): boolean {
  return (type.kind === Kind.Int || type.kind === Kind.Float) && type.bits === bytes * 8 && (bytes & (bytes - 1)) === 0;
}
