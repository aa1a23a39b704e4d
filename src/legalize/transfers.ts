// MemCpy, MemMove and MemSet: a few accesses in line, or loops, each as wide as the target allows at that alignment.

import { alignmentOf } from "../../ir/core/access.js";
import { constant, unsignedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { alignAt } from "../../ir/core/layout.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i8, i32, intType, ptr, Space, type Type, vectorType } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { repeated } from "../../ir/support/lists.js";
import { choose, count } from "./control.js";
import type { Lowering } from "./lowering.js";
import { isTargetSpace, MAX_SPREAD_BYTES, partOf, pointerRegister } from "./parts.js";
import { fromLanes } from "./vectors.js";

/** Past this many units, each of up to `MAX_UNIT` bytes, a transfer is a loop. */
const MAX_INLINE = 16;
const MAX_UNIT = 16;

const unitType = (bytes: number): Type => (bytes > 4 ? vectorType(i32, bytes / 4) : intType(bytes * 8));

export function transferBytes(emit: Lowering, { op, args: [to, from, length], access, imm, flags }: Node): undefined {
  const pointers = op === Op.MemSet ? [to] : [to, from];
  const [toAlign, fromAlign] = [alignmentOf(access), imm || 1];
  const widestAt = ({ type }: Node, align: number) => Math.max(align, emit.target.unalignedBytes(type.space));
  const widest = Math.min(widestAt(to, toAlign), op === Op.MemSet ? MAX_UNIT : widestAt(from, fromAlign), MAX_UNIT);
  const size = length.op === Op.Const ? Number(unsignedValue(length)) : length.op === Op.Undef ? 0 : undefined;
  const fixed = pointers.find(({ type }) => isTargetSpace(type.space));
  // Single words go four at a time, to wait for memory less often; but with an unknown length that would lengthen the tail of bytes.
  const unit = widest >= 4 && size !== undefined && !fixed ? MAX_UNIT : widest;
  const volatile = flags & Flag.Volatile;
  const word = op === Op.MemSet ? emit.binary(Op.Mul, emit.resize(from, i32), 0x01010101) : undefined;

  const read = (size: number, offset: Node | number, align: number): Node => {
    const type = unitType(size);
    if (!word) return emit.load(type, emit.offset(from, offset, Flag.InBounds), Math.min(align, fromAlign), volatile);
    if (size > 4) return fromLanes(emit, type, repeated(word, type.length));
    return type === i8 ? from : emit.resize(word, type);
  };
  const write = (value: Node, offset: Node | number, align: number) =>
    emit.store(value, emit.offset(to, offset, Flag.InBounds), Math.min(align, toAlign), volatile);

  /** Reads a batch before it writes any of it, so the ranges may overlap if there is one batch. */
  const inline = (start: number, end: number): void => {
    for (let offset = start; offset < end; ) {
      const batch: [Node, number][] = [];
      while (offset < end && (batch.length < MAX_INLINE || op === Op.MemMove)) {
        const size = Math.min(unit, 1 << (31 - Math.clz32(Math.min(end - offset, unit))));
        batch.push([read(size, offset, alignAt(unit, offset)), offset]);
        offset += size;
      }
      for (const [value, at] of batch) write(value, at, alignAt(unit, at));
    }
  };

  if (size !== undefined && size <= (fixed ? MAX_SPREAD_BYTES : unit * MAX_INLINE)) return void inline(0, size);
  if (fixed) emit.refuse(`an argument or a result can have at most ${MAX_SPREAD_BYTES} bytes; pass a pointer to it`);

  // No object is larger than its pointers can count.
  const registers = pointers.map(({ type }) => pointerRegister(emit, type.space));
  const counter = size !== undefined && size < 2 ** 31 ? i32 : registers.reduce((a, b) => (a.bits <= b.bits ? a : b));
  const end = emit.resize(length, counter);
  const middle = emit.binary(Op.And, end, -unit);
  const loop = (start: Node, stop: Node, step: number) =>
    count(emit, start, stop, step, (index) => {
      const offset = emit.resize(index, emit.layout.indexType(to.type));
      write(read(Math.abs(step), offset, Math.abs(step)), offset, Math.abs(step));
    });
  const tail = (direction: number) => {
    if (size !== undefined && Number.isSafeInteger(size)) inline(size - (size % unit), size);
    else if (unit > 1) loop(middle, end, direction);
  };
  const forwards = () => {
    loop(constant(counter, 0), middle, unit);
    tail(1);
    return [];
  };
  const backwards = () => {
    tail(-1);
    loop(constant(counter, 0), middle, -unit);
    return [];
  };
  if (op === Op.MemMove && mayOverlap(emit, to, from)) {
    const [a, b] = pointers.map((each) => (to.type === from.type ? each : emit.cast(Op.AddrSpaceCast, each, ptr)));
    choose(emit, emit.icmp(IntCondition.Ule, a, b), forwards, backwards);
  } else forwards();
}

function mayOverlap(emit: Lowering, a: Node, b: Node): boolean {
  const spaces = [a.type.space, b.type.space];
  const isApart = (space: number) => space === Space.Shared || space === Space.Private;
  if (spaces[0] !== spaces[1]) return spaces.includes(Space.Generic) || !spaces.some(isApart);
  const [x, y] = [partOf(emit, a, 0), partOf(emit, b, 0)];
  return x === y || x.op !== Op.Alloca || y.op !== Op.Alloca;
}
