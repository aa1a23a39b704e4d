// Merges neighbouring loads, or stores, of legal IR into accesses of several words. The merged values have types such as
// v3i32, whose parts are counted in words, whatever their own types.

import { alignmentOf, Ordering, orderingOf, spaceOf } from "../../../ir/core/access.js";
import { constant } from "../../../ir/core/constants.js";
import { ACCESS_TYPES, Flag } from "../../../ir/core/flags.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, Space, type Type, vectorType } from "../../../ir/core/types.js";
import type { Emitter } from "../../../ir/edit/emitter.js";
import { type Access, AccessMerger, type Merged } from "../../../ir/passes/merge-accesses.js";
import { sameOperands } from "../../../ir/passes/value-numbering.js";
import { mapList } from "../../../ir/support/lists.js";
import type { KernelAbi } from "../abi/kernel.js";
import { takesAnyAlignment } from "../legality.js";
import { baseOf, displacementOf, MAX_PAIRED_OFFSET } from "./addresses.js";
import { mayAlias } from "./aliases.js";
import { isScalar, Mark } from "./marks.js";

const SCALAR_SIZES = [64, 32, 16, 8];
const VECTOR_SIZES = [16, 12, 8];
const BANK = Flag.Divergent | Mark.Scalar;

const spaceAt = ({ node }: Access) => spaceOf(node.access);
const isScalarLoad = ({ node, isStore }: Access) => !isStore && isScalar(node);

export class WordMerger extends AccessMerger {
  /** By the lower of a pair in LDS, how many elements further on the other is. */
  private readonly distances = new Map<Access, number>();
  /** What the last merged store wrote. To fill memory is to write it again. */
  private tuple: Node | undefined = undefined;

  constructor(private readonly abi: KernelAbi) {
    super();
  }

  protected baseOf = baseOf;
  protected offsetOf = displacementOf;
  protected sizeOf = ({ bits }: Type) => bits / 8;
  protected sizesFor = (first: Access) => (isScalarLoad(first) ? SCALAR_SIZES : VECTOR_SIZES);
  protected override takes = ({ access }: Node) => orderingOf(access) === Ordering.None;

  protected mayAlias(a: Access, b: Access): boolean {
    return a.base === b.base || mayAlias(a.node, b.node);
  }

  /** Any of the parts may now stand for them all. */
  protected override merge(parts: readonly Access[], bytes: number): void {
    const common = parts.reduce((flags, { node }) => flags & node.flags, ACCESS_TYPES);
    for (const { node } of parts) node.flags &= common | ~ACCESS_TYPES;
    super.merge(parts, bytes);
  }

  protected kindOf(access: Access): number {
    const { node, offset, bytes } = access;
    const isAligned = alignmentOf(node.access) >= 4 || takesAnyAlignment(spaceAt(access));
    if (bytes < 4 || !isAligned || (offset | 0) !== offset) return -1;
    return 2 * spaceAt(access) + Number(isScalarLoad(access));
  }

  protected accepts(parts: readonly Access[], bytes: number, filled: number): boolean {
    const [first] = parts;
    const { args, isa } = this.abi;
    // Every word of the argument segment can be read, wanted or not.
    const mayHaveGaps = first.base === args.base && isScalarLoad(first) && first.offset + bytes <= args.bytes;
    if ((filled < bytes && !mayHaveGaps) || parts.some(({ offset }) => (offset - first.offset) % 4 !== 0)) return false;
    const isAligned = alignmentOf(first.node.access) >= bytes;
    const space = spaceAt(first);
    if (space === Space.Private) return isa.family.hasArchitectedScratch;
    if (space === Space.Shared) return isAligned && bytes !== 12;
    return space !== Space.Generic || (isAligned && isa.family.hasUnalignedAccess);
  }

  /** LDS can be reached at two places at once. */
  protected override mergeRest(rest: readonly Access[]): void {
    for (let i = 0; i + 1 < rest.length && spaceAt(rest[0]) === Space.Shared; i++) {
      const pair = rest.slice(i, i + 2);
      const [a, b] = pair;
      const distance = (b.offset - a.offset) / a.bytes;
      const isAligned = pair.every(({ node, bytes }) => bytes === a.bytes && alignmentOf(node.access) >= bytes);
      if (!isAligned || !Number.isInteger(distance) || distance < 1 || distance > MAX_PAIRED_OFFSET) continue;
      if ((a.bytes > 4 && a.isStore) || !this.canGather(pair)) continue;
      this.merge(pair, 2 * a.bytes);
      this.distances.set(a, distance);
      i++;
    }
  }

  protected write(emit: Emitter, { parts, anchor, bytes }: Merged): void {
    const [{ node: lowest, isStore, base, offset, address: own }] = parts;
    emit.at = lowest.at;
    const make = (op: Op, type: Type, args: Node[], flags: number) => {
      const node = emit.make(op, type, args, 0, flags);
      node.uses = 1;
      return node;
    };
    const displacement = constant(own.type, offset);
    const isOneStep = base !== undefined && own.args[0] === base;
    const flags = base ? (base.flags & BANK) | (isOneStep ? own.flags & Flag.InBounds : 0) : 0;
    let address = base ?? displacement;
    if (base?.block) base.uses++;
    // The lowest part's own address may be shared with other accesses, but a load that moves up would come before it.
    if (isOneStep && (isStore || anchor === parts[0])) address = own;
    else if (base && offset !== 0) address = make(Op.Add, base.type, [base, displacement], flags);
    const type = vectorType(i32, bytes / 4);
    const values = isStore ? mapList(parts, ({ node }) => node.args[0]) : undefined;
    const merged = values
      ? make(Op.Store, lowest.type, [this.tupleOf(emit, type, values), address], lowest.flags)
      : make(Op.Load, type, [address], lowest.flags);
    merged.access = lowest.access;
    merged.imm = this.distances.get(parts[0]) ?? 0;
    if (isStore) return;
    for (const [index, part] of parts.entries()) {
      merged.flags &= part.node.flags;
      part.node.op = Op.ExtractElement;
      part.node.args = [merged, constant(i32, (merged.imm > 0 ? index * part.bytes : part.offset - offset) / 4)];
    }
    merged.uses = parts.length;
  }

  private tupleOf(emit: Emitter, type: Type, words: Node[]): Node {
    const last = this.tuple;
    const isAlike = last?.block === emit.block && last.type === type && last.args.length === words.length;
    this.tuple =
      isAlike && sameOperands(last.args, words, 0) ? last : emit.make(Op.Aggregate, type, words, 0, Flag.Divergent);
    this.tuple.uses++;
    return this.tuple;
  }
}
