// Merges a block's neighbouring loads, and its neighbouring stores, into accesses of several words. The merged values
// have types such as v3i32, whose parts are counted in words, whatever their own types.

import { alignmentOf, spaceOf } from "../../../ir/access.js";
import { constant } from "../../../ir/constants.js";
import { hasEffects, isPlainAccess } from "../../../ir/effects.js";
import { mapList, plainList } from "../../../ir/lists.js";
import type { Block, Func, Node } from "../../../ir/module.js";
import { Flag, Op } from "../../../ir/ops.js";
import { i32, Space, type Type, vectorType } from "../../../ir/types.js";
import type { KernelAbi } from "../abi/kernel.js";
import { MAX_PAIRED_OFFSET, splitAddress } from "./addresses.js";
import { isScalar, Mark } from "./marks.js";

interface Access {
  readonly node: Node;
  /** Its index in the block. */
  readonly position: number;
  readonly offset: number;
  readonly bytes: number;
}

/** Accesses at constant offsets from one base, any of which may move to where any other is. */
interface Group {
  /** Undefined where the addresses are constants. */
  readonly base: Node | undefined;
  readonly op: Op;
  readonly space: number;
  readonly isScalar: boolean;
  readonly members: Access[];
}

/** These bound the search, and how far a value's life is stretched. */
const MAX_GROUPS = 16;
const MAX_MEMBERS = 64;
const MAX_DISTANCE = 256;

const SCALAR_SIZES = [64, 32, 16, 8];
const VECTOR_SIZES = [16, 12, 8];
const BANK = Flag.Divergent | Mark.Scalar;

export function mergeWords(fn: Func, abi: KernelAbi): void {
  const merger = new Merger(fn, abi);
  for (const block of fn.blocks) merger.run(block);
}

const mayAlias = (a: number, b: number) => a === b || a === Space.Generic || b === Space.Generic;

class Merger {
  private open: Group[] = [];
  /** By position, what is to stand in a node's place. */
  private readonly changes = new Map<number, Node[]>();

  constructor(
    private readonly fn: Func,
    private readonly abi: KernelAbi,
  ) {}

  run(block: Block): void {
    const { nodes } = block;
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      if (node.op < Op.Load) continue;
      if (node.op <= Op.Store && isPlainAccess(node)) this.add(node, position);
      else if (this.open.length > 0 && hasEffects(node)) this.close(() => true);
    }
    if (this.changes.size === 0) return;
    block.nodes = plainList(nodes.flatMap((node, position) => this.changes.get(position) ?? node));
    for (const node of block.nodes) node.block = block;
    this.changes.clear();
  }

  private add(node: Node, position: number): void {
    const { op, args } = node;
    const [base, offset] = splitAddress(args[args.length - 1]);
    const space = spaceOf(node.access);
    const bytes = (op === Op.Load ? node : args[0]).type.bits / 8;
    const scalar = op === Op.Load && isScalar(node);
    const isOwn = (group: Group) =>
      group.base === base && group.op === op && group.space === space && group.isScalar === scalar;
    const overlaps = (other: Access) => other.offset < offset + bytes && offset < other.offset + other.bytes;
    this.close((group) => {
      const { members } = group;
      if (members.length === MAX_MEMBERS || position - members[0].position > MAX_DISTANCE) return true;
      if ((op === Op.Load && group.op === Op.Load) || !mayAlias(space, group.space)) return false;
      if (group.op === Op.Load) return true;
      return group.base !== base || members.some(overlaps);
    });
    if (bytes < 4 || alignmentOf(node.access) < 4 || (offset | 0) !== offset) return;
    const access = { node, position, offset, bytes };
    const group = this.open.find(isOwn);
    if (group) group.members.push(access);
    else if (this.open.push({ base, op, space, isScalar: scalar, members: [access] }) > MAX_GROUPS) {
      this.merge(this.open.shift() as Group);
    }
  }

  private close(ends: (group: Group) => boolean): void {
    if (!this.open.some(ends)) return;
    this.open = this.open.filter((group) => {
      if (!ends(group)) return true;
      this.merge(group);
      return false;
    });
  }

  private merge(group: Group): void {
    if (group.members.length === 1) return;
    const sorted = group.members.sort((a, b) => a.offset - b.offset);
    const alone: Access[] = [];
    for (let first = 0; first < sorted.length; ) {
      const [count, bytes] = this.longestRun(group, first);
      if (count > 1) this.replace(group, sorted.slice(first, first + count), bytes);
      else alone.push(sorted[first]);
      first += count;
    }
    if (group.space === Space.Shared) this.pair(group, alone);
  }

  /** How many of the sorted members one access can stand for, and its size. */
  private longestRun(group: Group, first: number): [count: number, bytes: number] {
    const { members, isScalar } = group;
    const start = members[first];
    // Every word of the argument segment can be read, wanted or not.
    const spareEnd = group.base === this.abi.args.base && isScalar ? this.abi.args.bytes : -Infinity;
    for (const size of isScalar ? SCALAR_SIZES : VECTOR_SIZES) {
      if (!this.allows(group, size, alignmentOf(start.node.access))) continue;
      let [next, end, wanted] = [first, start.offset, 0];
      for (; next < members.length; next++) {
        const { offset, bytes } = members[next];
        if (offset < end || offset + bytes > start.offset + size || (offset - start.offset) % 4 !== 0) break;
        end = offset + bytes;
        wanted += bytes;
      }
      if (wanted === size || (2 * wanted > size && start.offset + size <= spareEnd)) return [next - first, size];
    }
    return [1, start.bytes];
  }

  private allows({ space }: Group, bytes: number, alignment: number): boolean {
    const { hasUnalignedAccess, hasArchitectedScratch } = this.abi.isa.family;
    if (space === Space.Private) return hasArchitectedScratch;
    if (space === Space.Shared) return alignment >= bytes && bytes !== 12;
    return space !== Space.Generic || (alignment >= bytes && hasUnalignedAccess);
  }

  /** LDS can be reached at two places at once. */
  private pair(group: Group, alone: readonly Access[]): void {
    for (let i = 0; i + 1 < alone.length; i++) {
      const [a, b] = [alone[i], alone[i + 1]];
      const distance = (b.offset - a.offset) / a.bytes;
      const isAligned = [a, b].every(({ node, bytes }) => bytes === a.bytes && alignmentOf(node.access) >= bytes);
      if (!isAligned || !Number.isInteger(distance) || distance < 1 || distance > MAX_PAIRED_OFFSET) continue;
      if (a.bytes > 4 && group.op === Op.Store) continue;
      this.replace(group, [a, { ...b, offset: a.offset + a.bytes }], 2 * a.bytes, distance);
      i++;
    }
  }

  /** A load goes where the first of its parts was, and a store where the last was. */
  private replace({ base, op }: Group, parts: readonly Access[], bytes: number, distance = 0): void {
    const [{ node: lowest, offset }] = parts;
    const made: Node[] = [];
    const make = (madeOp: Op, type: Type, args: Node[], flags: number) => {
      const node = this.fn.newNode(madeOp, type, args, lowest.at);
      node.flags = flags;
      node.uses = 1;
      made.push(node);
      return node;
    };
    const displacement = constant(lowest.args[lowest.args.length - 1].type, offset);
    if (base?.block) base.uses++;
    const address =
      base && offset !== 0 ? make(Op.Add, base.type, [base, displacement], base.flags & BANK) : (base ?? displacement);
    const type = vectorType(i32, bytes / 4);
    const positions = parts.map(({ position }) => position);
    const values =
      op === Op.Store
        ? [
            make(
              Op.Aggregate,
              type,
              mapList(parts, ({ node }) => node.args[0]),
              Flag.Divergent,
            ),
          ]
        : [];
    const merged = make(op, op === Op.Load ? type : lowest.type, [...values, address], lowest.flags);
    merged.access = lowest.access;
    merged.imm = distance;
    if (op === Op.Store) {
      for (const position of positions) this.changes.set(position, []);
      this.changes.set(Math.max(...positions), made);
      return;
    }
    for (const { node, offset: own } of parts) {
      merged.flags &= node.flags;
      node.op = Op.ExtractElement;
      node.args = [merged, constant(i32, (own - offset) / 4)];
    }
    merged.uses = parts.length;
    const first = Math.min(...positions);
    this.changes.set(first, [...made, parts[positions.indexOf(first)].node]);
  }
}
