// Replaces allocas by SSA values, one for each slice. An access of another type than its slices goes through their bits.

import { removeDeadCode } from "../analysis/uses.js";
import { alignmentOf } from "../core/access.js";
import { constant, undef } from "../core/constants.js";
import { alignAt, type DataLayout } from "../core/layout.js";
import { CONSTANT, type Func, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i32, intType, Kind, Space, type Type } from "../core/types.js";
import { Emitter, rewrite } from "../edit/emitter.js";
import { type Frame, laneBytes, type Place, sliceAllocas } from "./slices.js";
import { finishVariables, LocalVariable } from "./ssa-construction.js";

interface Slice {
  readonly offset: number;
  readonly bytes: number;
  /** The type that an access of exactly this slice prefers. */
  type: Type | undefined;
  variable: LocalVariable | undefined;
}

/** Says whether it promoted any. */
export function promoteAllocas(fn: Func, layout: DataLayout): boolean {
  const slicing = sliceAllocas(fn, layout);
  if (!slicing) return false;
  const promotion = new Promotion(fn, layout, slicing.frames);
  const placeOf = ({ id }: Node): Place | undefined => {
    const place = id === CONSTANT || id >= slicing.places.length ? undefined : slicing.places[id];
    return place?.frame.escapes ? undefined : place;
  };
  rewrite(promotion, (node) => {
    const { op, args } = node;
    if (placeOf(node)) return undefined;
    if (op === Op.Load) {
      const from = placeOf(args[0]);
      return from ? promotion.read(from.frame, from.offset, node.type) : node;
    }
    if (op === Op.Store) {
      const to = placeOf(args[1]);
      if (to) promotion.write(to.frame, to.offset, args[0]);
      return to ? undefined : node;
    }
    if (op !== Op.MemCpy && op !== Op.MemMove && op !== Op.MemSet) return node;
    const [to, from] = [placeOf(args[0]), placeOf(args[1])];
    if (to && op === Op.MemSet) promotion.fill(node, to);
    else if (to) promotion.copyIn(node, to, from);
    else if (from) promotion.copyOut(node, from);
    return to || from ? undefined : node;
  });
  finishVariables(fn, promotion.variables);
  removeDeadCode(fn);
  return true;
}

function slicesOf(layout: DataLayout, { cuts, pieces, spans }: Frame): Map<number, Slice> {
  const slices = new Map<number, Slice>();
  const sorted = [...cuts].sort((a, b) => a - b);
  for (let i = 1; i < sorted.length; i++) {
    const offset = sorted[i - 1];
    slices.set(offset, { offset, bytes: sorted[i] - offset, type: undefined, variable: undefined });
  }
  for (const { offset, type } of pieces) {
    const slice = slices.get(offset);
    if (slice?.bytes === layout.storeSize(type)) slice.type ??= type;
  }
  const keepBits = (offset: number, bytes: number, type?: Type) => {
    for (const slice of covering(slices, offset, bytes)) {
      if (slice.type && slice.type !== type && !holdsAnyBits(layout, slice.type)) slice.type = undefined;
    }
  };
  for (const { offset, type } of pieces) keepBits(offset, layout.storeSize(type), type);
  for (const { offset, length } of spans) keepBits(offset, length);
  return slices;
}

/** An i1 doesn't fill its byte, and a target may keep a pointer to a small space in fewer bits than it is stored in. */
function holdsAnyBits(layout: DataLayout, type: Type): boolean {
  if (type.kind === Kind.Pointer) return type.space === Space.Generic || type.space === Space.Global;
  return layout.bitsOf(type) === layout.storeSize(type) * 8;
}

function covering(slices: ReadonlyMap<number, Slice> | undefined, offset: number, bytes: number): Slice[] {
  const found: Slice[] = [];
  for (let slice = slices?.get(offset); slice && slice.offset < offset + bytes; ) {
    found.push(slice);
    slice = slices?.get(slice.offset + slice.bytes);
  }
  return found;
}

class Promotion extends Emitter {
  readonly variables: LocalVariable[] = [];
  private readonly slices = new Map<Frame, Map<number, Slice>>();

  constructor(
    fn: Func,
    private readonly layout: DataLayout,
    frames: readonly Frame[],
  ) {
    super(fn);
    for (const frame of frames) this.slices.set(frame, slicesOf(layout, frame));
  }

  private covering(frame: Frame, offset: number, bytes: number): Slice[] {
    return covering(this.slices.get(frame), offset, bytes);
  }

  private variableOf(slice: Slice): LocalVariable {
    if (!slice.variable) {
      slice.variable = new LocalVariable(this.fn, slice.type ?? intType(slice.bytes * 8), this.at);
      this.variables.push(slice.variable);
    }
    return slice.variable;
  }

  private setSlice(slice: Slice, value: Node): void {
    const variable = this.variableOf(slice);
    variable.write(this.block, this.reinterpret(value, variable.type));
  }

  /** The same low bits as another type, with zeros above. */
  private reinterpret(value: Node, type: Type): Node {
    if (value.type === type) return value;
    const from = value.type.kind === Kind.Pointer ? Op.PtrToInt : Op.BitCast;
    const bits = this.cast(from, value, intType(this.layout.bitsOf(value.type)));
    const resized = this.resize(bits, intType(this.layout.bitsOf(type)));
    return this.cast(type.kind === Kind.Pointer ? Op.IntToPtr : Op.BitCast, resized, type);
  }

  /** The distance between lanes if the vector is cut between them all, and else 0. */
  private laneStep(frame: Frame, offset: number, type: Type): number {
    const step = type.kind === Kind.Vector ? laneBytes(this.layout, type) : 0;
    for (let lane = 1; step > 0 && lane < type.length; lane++) if (!frame.cuts.has(offset + lane * step)) return 0;
    return step;
  }

  read(frame: Frame, offset: number, type: Type): Node {
    const { layout } = this;
    const step = this.laneStep(frame, offset, type);
    if (step > 0 || type.isAggregate) {
      let whole = undef(type);
      for (let i = 0; i < type.length && layout.sizeOf(type) > 0; i++) {
        const member = this.read(frame, offset + (step > 0 ? i * step : layout.offsetOf(type, i)), type.member(i));
        whole = this.withMember(whole, i, member);
      }
      return whole;
    }
    const bytes = layout.storeSize(type);
    const [first, ...rest] = this.covering(frame, offset, bytes);
    let value = this.variableOf(first).read(this.block);
    for (const slice of rest) {
      const wide = intType(bytes * 8);
      const part = this.reinterpret(this.variableOf(slice).read(this.block), wide);
      value = this.binary(Op.Or, this.reinterpret(value, wide), this.binary(Op.Shl, part, (slice.offset - offset) * 8));
    }
    return this.reinterpret(value, type);
  }

  write(frame: Frame, offset: number, value: Node): void {
    const { layout } = this;
    const { type } = value;
    const step = this.laneStep(frame, offset, type);
    if (step > 0 || type.isAggregate) {
      for (let i = 0; i < type.length && layout.sizeOf(type) > 0; i++) {
        if (step === 0) this.write(frame, offset + layout.offsetOf(type, i), this.extractValue(value, i));
        else
          this.write(frame, offset + i * step, this.make(Op.ExtractElement, type.element, [value, constant(i32, i)]));
      }
      return;
    }
    const bytes = layout.storeSize(type);
    const slices = this.covering(frame, offset, bytes);
    const bits = slices.length === 1 ? value : this.reinterpret(value, intType(bytes * 8));
    for (const slice of slices) {
      this.setSlice(slice, slice.offset === offset ? bits : this.binary(Op.LShr, bits, (slice.offset - offset) * 8));
    }
  }

  fill({ args }: Node, to: Place): void {
    for (const slice of this.covering(to.frame, to.offset, args[2].imm)) {
      const byte = this.resize(args[1], intType(slice.bytes * 8));
      this.setSlice(slice, this.binary(Op.Mul, byte, BigInt(`0x${"01".repeat(slice.bytes)}`)));
    }
  }

  /** Reads everything before it writes anything, since the ends may overlap. */
  copyIn(copy: Node, to: Place, from: Place | undefined): void {
    const slices = this.covering(to.frame, to.offset, copy.args[2].imm);
    const values = slices.map((slice) => {
      const { type } = this.variableOf(slice);
      const within = slice.offset - to.offset;
      if (from) return this.read(from.frame, from.offset + within, type);
      return this.load(type, this.offset(copy.args[1], within), alignAt(copy.imm || 1, within));
    });
    for (const [i, slice] of slices.entries()) this.setSlice(slice, values[i]);
  }

  copyOut(copy: Node, from: Place): void {
    for (const slice of this.covering(from.frame, from.offset, copy.args[2].imm)) {
      const within = slice.offset - from.offset;
      const value = this.variableOf(slice).read(this.block);
      this.store(value, this.offset(copy.args[0], within), alignAt(alignmentOf(copy.access), within));
    }
  }
}
