// Decides which allocas can live in registers, and cuts each into slices so that every access covers whole ones.
// An alloca stays in memory if its address is used for anything but plain accesses, in bounds, at constant offsets.

import { isPlainAccess } from "../analysis/effects.js";
import { alignmentOf } from "../core/access.js";
import { isSmall } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import { CONSTANT, type Func, type Node } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import { Kind, MAX_INTEGER_BITS, type Type } from "../core/types.js";
import { fixedOffset } from "./constant-memory.js";

/** The most bytes that one access may cover. More would be better left to a loop than spread over registers. */
const MAX_ACCESS_BYTES = 512;

/** A scalar or a vector that is read or written. */
interface Piece {
  readonly offset: number;
  readonly type: Type;
}

/** The bytes of a memset or of one end of a copy, and the other end if that is an alloca too. */
interface Span {
  readonly offset: number;
  readonly length: number;
  readonly other: Place | undefined;
}

const pageOf = (offset: number) => Math.floor(offset / MAX_ACCESS_BYTES);

export class Frame {
  escapes = false;
  readonly pieces: Piece[] = [];
  readonly spans: Span[] = [];
  /** Where slices start and end. */
  readonly cuts = new Set<number>();
  /** The copies to and from other allocas, under each page that they touch, so that a cut needn't look at them all. */
  private readonly copies = new Map<number, Span[]>();

  constructor(
    readonly alloca: Node,
    readonly size: number,
  ) {}

  addSpan(span: Span): void {
    this.spans.push(span);
    if (!span.other) return;
    for (let page = pageOf(span.offset); page <= pageOf(span.offset + span.length); page++) {
      const others = this.copies.get(page);
      if (others) others.push(span);
      else this.copies.set(page, [span]);
    }
  }

  copiesNear(offset: number): readonly Span[] {
    return this.copies.get(pageOf(offset)) ?? [];
  }
}

export interface Place {
  readonly frame: Frame;
  readonly offset: number;
}

export interface Slicing {
  /** Those that can be promoted. */
  readonly frames: readonly Frame[];
  /** Where each pointer into an alloca points, by id. */
  readonly places: readonly (Place | undefined)[];
}

/** The bytes from one lane to the next, or 0 if lanes don't start on bytes. */
export function laneBytes(layout: DataLayout, vector: Type): number {
  const bits = layout.bitsOf(vector.element);
  return bits % 8 === 0 ? bits / 8 : 0;
}

/** These can't be seen as one integer, so they are always handled lane by lane. */
function needsLanes(layout: DataLayout, type: Type): boolean {
  return type.kind === Kind.Vector && (type.element.kind === Kind.Pointer || layout.bitsOf(type) > MAX_INTEGER_BITS);
}

function addPieces(layout: DataLayout, frame: Frame, offset: number, type: Type): void {
  if (type.scalar.kind === Kind.Foreign) frame.escapes = true;
  else if (type.isAggregate) {
    if (layout.sizeOf(type) === 0) return;
    for (let i = 0; i < type.length; i++) addPieces(layout, frame, offset + layout.offsetOf(type, i), type.member(i));
  } else if (needsLanes(layout, type)) {
    const step = laneBytes(layout, type);
    if (step === 0) frame.escapes = true;
    else for (let i = 0; i < type.length; i++) addPieces(layout, frame, offset + i * step, type.element);
  } else frame.pieces.push({ offset, type });
}

export function sliceAllocas(fn: Func, layout: DataLayout): Slicing | undefined {
  if (!fn.mayHave(Trait.Alloca)) return undefined;
  const frames: Frame[] = [];
  let places: (Place | undefined)[] = [];
  for (const node of fn.blocks[0].nodes) {
    if (node.op !== Op.Alloca || node.args.length > 0) continue;
    if (frames.length === 0) places = new Array(fn.nodeCount);
    const frame = new Frame(node, layout.sizeOf(node.aux as Type));
    frames.push(frame);
    places[node.id] = { frame, offset: 0 };
  }
  if (frames.length === 0) return undefined;
  const placeOf = (value: Node) => (value.id === CONSTANT ? undefined : places[value.id]);
  const fits = ({ frame, offset }: Place, bytes: number) =>
    offset >= 0 && bytes >= 0 && bytes <= MAX_ACCESS_BYTES && offset + bytes <= frame.size;
  /** Notes a use, and says whether promotion can deal with it. */
  const understand = (user: Node, index: number, place: Place): boolean => {
    const { op, args } = user;
    const { frame, offset } = place;
    if (op === Op.AddrSpaceCast || op === Op.GEP || (op === Op.BitCast && user.type.kind === Kind.Pointer)) {
      const bytes = op === Op.GEP ? fixedOffset(layout, user) : 0;
      if (bytes !== undefined) places[user.id] = bytes === 0 ? place : { frame, offset: offset + bytes };
      return bytes !== undefined;
    }
    if (op === Op.Load || (op === Op.Store && index === 1)) {
      const type = op === Op.Load ? user.type : args[0].type;
      if (!isPlainAccess(user) || !fits(place, layout.storeSize(type))) return false;
      addPieces(layout, frame, offset, type);
      return true;
    }
    if (op !== Op.MemCpy && op !== Op.MemMove && op !== Op.MemSet) return false;
    if (!isPlainAccess(user) || !isSmall(args[2]) || !fits(place, args[2].imm)) return false;
    frame.addSpan({ offset, length: args[2].imm, other: placeOf(args[1 - index]) });
    return true;
  };
  const visit = (node: Node): void => {
    for (let i = 0; i < node.args.length; i++) {
      const place = placeOf(node.args[i]);
      if (place && !place.frame.escapes && !understand(node, i, place)) place.frame.escapes = true;
    }
  };
  for (const { nodes } of fn.blocks) for (const node of nodes) if (node.op !== Op.Phi) visit(node);
  // A phi may come before the pointer that it takes.
  for (const { nodes } of fn.blocks) for (let i = 0; nodes[i].op === Op.Phi; i++) visit(nodes[i]);
  const promotable = frames.filter((frame) => !frame.escapes);
  if (promotable.length === 0) return undefined;
  cutFrames(layout, promotable);
  return { frames: promotable, places };
}

/** Both ends of a copy are cut alike, so that it moves whole slices. */
function cutAt(frame: Frame, offset: number): void {
  if (frame.spans.length === 0) frame.cuts.add(offset);
  if (frame.cuts.has(offset)) return;
  const work: Place[] = [{ frame, offset }];
  for (let cut = work.pop(); cut; cut = work.pop()) {
    if (cut.frame.escapes || cut.frame.cuts.has(cut.offset)) continue;
    cut.frame.cuts.add(cut.offset);
    for (const { offset: start, length, other } of cut.frame.copiesNear(cut.offset)) {
      const within = cut.offset - start;
      if (other && within > 0 && within < length) work.push({ frame: other.frame, offset: other.offset + within });
    }
  }
}

function cutFrames(layout: DataLayout, frames: readonly Frame[]): void {
  for (const frame of frames) {
    for (const { offset, type } of frame.pieces) {
      cutAt(frame, offset);
      cutAt(frame, offset + layout.storeSize(type));
    }
    const word = alignmentOf(frame.alloca.access) >= 8 ? 8 : 4;
    for (const { offset, length } of frame.spans) {
      for (let at = offset; at < offset + length; at += word - (at % word)) cutAt(frame, at);
      cutAt(frame, offset + length);
    }
  }
  // A vector that is cut anywhere is cut between all its lanes, which spares it shifts and masks.
  for (const frame of frames) {
    for (const { offset, type } of frame.pieces) {
      const step = type.kind === Kind.Vector ? laneBytes(layout, type) : 0;
      const end = offset + step * type.length;
      let at = offset + 1;
      while (at < end && !frame.cuts.has(at)) at++;
      if (at < end) for (let lane = offset + step; lane < end; lane += step) cutAt(frame, lane);
    }
  }
}
