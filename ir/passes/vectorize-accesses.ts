// Merges neighbouring scalar loads, or stores, into vector ones, where the whole is provably aligned to its size or needn't be.

import { removeDeadCode, resolve } from "../analysis/uses.js";
import { alignmentOf, withAlignment } from "../core/access.js";
import { constant, undef } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import { alignAt, type DataLayout } from "../core/layout.js";
import { type Func, type ParamAttributes, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i8, i32, Kind, Space, type Type, vectorType } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";
import { baseOf, displacementOf, mayOverlap } from "./alias-analysis.js";
import { trailingZeros } from "./known-bits.js";
import { type Access, AccessMerger, type Merged } from "./merge-accesses.js";

const MAX_BYTES = 16;
/** By the bytes of a lane: those of four lanes and of two. */
const SIZES: Readonly<Record<number, readonly number[]>> = { 1: [4, 2], 2: [8, 4], 4: [16, 8], 8: [16] };

/** Whether an access of that many bytes in that space needs no alignment. */
export type AnyAlignment = (space: number, bytes: number) => boolean;

export function vectorizeAccesses(fn: Func, layout: DataLayout, anyAlignment?: AnyAlignment): void {
  if (new Vectorizer(layout, anyAlignment).run(fn)) removeDeadCode(fn);
}

class Vectorizer extends AccessMerger {
  constructor(
    private readonly layout: DataLayout,
    private readonly anyAlignment?: AnyAlignment,
  ) {
    super();
  }

  protected baseOf = baseOf;
  protected offsetOf = displacementOf;
  protected sizeOf = (type: Type) => this.layout.storeSize(type);
  protected sizesFor = ({ bytes }: Access) => SIZES[bytes];

  protected mayAlias(a: Access, b: Access): boolean {
    return a.base === b.base || mayOverlap(a.address, a.bytes, b.address, b.bytes);
  }

  protected kindOf({ type, bytes }: Access): number {
    return (type.kind === Kind.Int || type.kind === Kind.Float) && type.bits === bytes * 8 && SIZES[bytes] ? bytes : -1;
  }

  protected accepts(parts: readonly Access[], bytes: number, filled: number): boolean {
    const [first] = parts;
    if (filled !== bytes) return false;
    if (this.align(first, bytes)) return true;
    // Words are left to the target, which knows more sizes. Where only small accesses may be unaligned, they are slow.
    return first.bytes < 4 && this.anyAlignment?.(first.address.type.space, MAX_BYTES) === true;
  }

  protected write(emit: Emitter, { parts, anchor, bytes }: Merged): void {
    const [{ type, isStore, offset, address: lowest }] = parts;
    const vector = vectorType(type, parts.length);
    const align = this.align(parts[0], bytes) ? bytes : alignmentOf(parts[0].node.access);
    emit.at = anchor.node.at;
    const base = baseOf(lowest);
    const address = emit.offset(resolve(base), offset, lowest.args[0] === base ? lowest.flags & Flag.InBounds : 0);
    if (isStore) {
      let value = undef(vector);
      for (const [lane, { node }] of parts.entries()) {
        const element = emit.cast(Op.BitCast, resolve(node.args[0]), type);
        value = emit.make(Op.InsertElement, vector, [value, element, constant(i32, lane)]);
      }
      emit.store(value, address, align);
      return;
    }
    const load = emit.load(vector, address, align);
    load.flags = parts.reduce((flags, { node }) => flags & node.flags, anchor.node.flags);
    for (const [lane, { node }] of parts.entries()) {
      emit.at = node.at;
      const element = emit.make(Op.ExtractElement, type, [load, constant(i32, lane)]);
      node.replacement = emit.cast(Op.BitCast, element, node.type);
      node.replacement.name = node.name;
    }
  }

  /** Whether the access is aligned to `bytes`, or now is, because the object is the compiler's to place. */
  private align({ node, address, offset }: Access, bytes: number): boolean {
    if (alignmentOf(node.access) >= bytes) return true;
    if (alignAt(bytes, offset) < bytes) return false;
    let object = baseOf(address);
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
