// Loads and stores that aren't atomic. A value is cut into cells, one register each; neighbours that are aligned well
// enough then share a tuple access, and a cell that is under-aligned is reached in smaller pieces.

import { alignmentOf, makeAccess, withAlignment, withSpace } from "../../ir/core/access.js";
import { constant } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { alignAt } from "../../ir/core/layout.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i8, i32, i64, intType, Kind, Space, type Type, vectorType, voidType } from "../../ir/core/types.js";
import { repeated } from "../../ir/support/lists.js";
import { isLarge } from "./large-copies.js";
import { composite, type Lowering } from "./lowering.js";
import {
  checkSpread,
  inMemory,
  isInMemory,
  isTargetSpace,
  MAX_SPREAD_BYTES,
  partOffset,
  partsOf,
  partTypes,
  refuseSize,
  refuseType,
} from "./parts.js";
import { addressOf, frameObject } from "./pointers.js";
import { fieldsOf } from "./split.js";
import { fromLanes, fromPieces, lanesOf, piecesOf } from "./vectors.js";
import { regroup } from "./widths.js";

/** About how many plain stores a transfer is worth, in the time that it takes to compile. */
const TRANSFER_COST = 64;

const TUPLE_LENGTHS = [16, 8, 4, 3, 2];

interface Cell {
  readonly type: Type;
  readonly offset: number;
}

export function checkWritable(emit: Lowering, { type }: Node): void {
  if (type.space === Space.Constant)
    emit.refuse("constant memory (address space 4) can't be written; use address space 1");
}

/** Whether one instruction makes the access. */
function isWhole(emit: Lowering, node: Node, type: Type): boolean {
  return emit.target.has(node.op, type) && usableAlignment(emit, node) * 8 >= type.bits;
}

/** What decides how the access is cut. Its parts still state the alignment that they have. */
function usableAlignment(emit: Lowering, { args, access }: Node): number {
  return Math.max(alignmentOf(access), emit.target.unalignedBytes(args[args.length - 1].type.space));
}

/** Places the node itself, with its pointer as an integer. */
export function keepAccess(emit: Lowering, node: Node, position: number): Node {
  const pointer = node.args[position];
  node.args[position] = addressOf(emit, pointer);
  node.access = withSpace(node.access, pointer.type.space);
  return emit.keep(node);
}

/** No access is wider than its alignment, so that is what to lower. */
function limitWidth(emit: Lowering, node: Node, pointer: Node): void {
  const widest = emit.target.legality.widestAccess?.(pointer.type.space);
  if (widest && alignmentOf(node.access) > widest) node.access = withAlignment(node.access, widest);
}

/** A volatile vector of narrow lanes goes as whole words, so that no other thread sees a word half written. */
function wordsFor({ flags, access }: Node, { kind, element, length }: Type): Type | undefined {
  if (!(flags & Flag.Volatile) || kind !== Kind.Vector || (element.bits !== 8 && element.bits !== 16)) return undefined;
  const bits = element.bits * length;
  if (alignmentOf(access) * 8 < Math.min(bits, 32)) return undefined;
  if (bits % 32 === 0) return bits === 32 ? i32 : vectorType(i32, bits / 32);
  return bits === 16 ? intType(bits) : undefined;
}

export function load(emit: Lowering, node: Node): Node {
  limitWidth(emit, node, node.args[0]);
  return isWhole(emit, node, node.type) ? keepAccess(emit, node, 0) : loadParts(emit, node);
}

function loadParts(emit: Lowering, node: Node): Node {
  const { type, args, access, flags } = node;
  const [pointer] = args;
  const carrier = type.kind === Kind.Pointer ? intType(emit.layout.bitsOf(type)) : wordsFor(node, type);
  if (carrier) return emit.fromBits(load(emit, emit.redraft(node, carrier, [pointer])), type);
  const align = alignmentOf(access);
  if (isLarge(emit.layout, type) && !isTargetSpace(pointer.type.space)) {
    const copy = frameObject(emit, type, makeAccess(Math.min(align, 16)));
    transfer(emit, Op.MemCpy, type, copy, Math.min(align, 16), pointer, align, flags);
    return inMemory(type, copy, Math.min(align, 16));
  }
  return loadCells(emit, node, usableAlignment(emit, node));
}

function loadCells(emit: Lowering, node: Node, align: number): Node {
  const { type } = node;
  checkSpread(emit, type);
  const cells: Cell[] = [];
  const assemble = planLoad(emit, type, 0, align, cells);
  const values: Node[] = [];
  eachRun(emit, Op.Load, cells, align, (run, first) => {
    const value = accessAt(emit, node, run, [], cells[first].offset);
    values.push(...(run.kind === Kind.Struct ? fieldsOf(emit, value) : [value]));
  });
  return assemble(values);
}

export function store(emit: Lowering, node: Node): undefined {
  const { args } = node;
  checkWritable(emit, args[1]);
  limitWidth(emit, node, args[1]);
  if (isWhole(emit, node, args[0].type)) return void keepAccess(emit, node, 1);
  const carrier = wordsFor(node, args[0].type);
  if (carrier) args[0] = emit.cast(Op.BitCast, args[0], carrier);
  storeCells(emit, node);
}

function storeCells(emit: Lowering, node: Node): void {
  const [value, pointer] = node.args;
  const align = usableAlignment(emit, node);
  const cells: Cell[] = [];
  const values: Node[] = [];
  // Parts may be shared, so a short text can describe any number of them.
  let room = 4 * MAX_SPREAD_BYTES;
  const cut = (part: Node, offset: number): void => {
    if (--room < 0) refuseSize(emit, value.type);
    const { op, type } = part;
    const here = alignAt(alignmentOf(node.access), offset);
    if (isInMemory(part)) {
      const to = emit.offset(pointer, offset);
      room -= TRANSFER_COST;
      transfer(emit, Op.MemCpy, type, to, here, part.args[0], alignmentOf(part.access), node.flags);
    } else if (isLarge(emit.layout, type) && (op === Op.Zero || op === Op.Undef)) {
      room -= TRANSFER_COST;
      if (op === Op.Zero)
        transfer(emit, Op.MemSet, type, emit.offset(pointer, offset), here, constant(i8, 0), 0, node.flags);
    } else if (type.isAggregate) {
      for (const [index, member] of partsOf(emit, part).entries()) cut(member, offset + partOffset(emit, type, index));
    } else {
      const form = formOf(emit, Op.Store, type, alignAt(align, offset));
      if (!form) {
        cells.push({ type, offset });
        values.push(part);
        return;
      }
      let at = offset;
      for (const piece of form.split(part)) {
        cut(piece, at);
        at += emit.layout.storeSize(piece.type);
      }
    }
  };
  cut(value, 0);
  eachRun(emit, Op.Store, cells, align, (run, first) => {
    const stored =
      run.kind === Kind.Struct
        ? emit.keep(emit.draft(Op.Aggregate, run, values.slice(first, first + run.length)))
        : values[first];
    accessAt(emit, node, voidType, [stored], cells[first].offset);
  });
}

/** A MemCpy, MemMove or MemSet of a whole value. */
function transfer(
  emit: Lowering,
  op: Op,
  type: Type,
  to: Node,
  toAlign: number,
  from: Node,
  fromAlign: number,
  flags: number,
): void {
  const length = constant(i64, emit.layout.sizeOf(type));
  emit.access(op, voidType, [to, from, length], makeAccess(toAlign), flags, Math.min(fromAlign, 1 << 30));
}

/** Adds the type's cells, and gives what makes its value from those of all the cells. */
function planLoad(emit: Lowering, type: Type, offset: number, align: number, cells: Cell[]): (values: Node[]) => Node {
  if (type.isAggregate) {
    const parts = partTypes(emit, type).map((part, index) =>
      planLoad(emit, part, offset + partOffset(emit, type, index), align, cells),
    );
    return (values) =>
      composite(
        type,
        parts.map((part) => part(values)),
      );
  }
  const form = formOf(emit, Op.Load, type, alignAt(align, offset));
  if (!form) {
    const index = cells.push({ type, offset }) - 1;
    return (values) => values[index];
  }
  let at = offset;
  const pieces = form.types.map((piece) => {
    const plan = planLoad(emit, piece, at, align, cells);
    at += emit.layout.storeSize(piece);
    return plan;
  });
  return (values) => form.join(pieces.map((piece) => piece(values)));
}

/** A scalar or a vector as simpler values that lie end to end in its bytes. */
interface Form {
  readonly types: readonly Type[];
  split(value: Node): Node[];
  join(pieces: Node[]): Node;
}

/** Undefined for a cell. */
function formOf(emit: Lowering, op: Op, type: Type, align: number): Form | undefined {
  return emit.target.has(op, type) && align * 8 >= type.bits ? undefined : simplerForm(emit, op, type, align);
}

function simplerForm(emit: Lowering, op: Op, type: Type, align: number): Form {
  const { target, layout } = emit;
  if (type.scalar.kind === Kind.Foreign && !target.carries(type)) refuseType(emit, type.scalar);
  const bits = layout.bitsOf(type);
  const as = (other: Type): Form => ({
    types: [other],
    split: (value) => [other.kind === Kind.Int ? emit.bitsOf(value) : emit.cast(Op.BitCast, value, other)],
    join: ([piece]) => emit.fromBits(piece, type),
  });
  if (type.kind === Kind.Int) {
    const types = integersFor(emit, op, Math.ceil(bits / 8), align);
    const { word } = target;
    if (bits > word.bits && types[0] !== word) {
      // A word at a time, so that no piece is shifted across all of them.
      const whole = target.container(bits);
      return {
        types,
        split: (value) => regroup(emit, partsOf(emit, emit.resize(value, whole)), types),
        join: (pieces) => emit.resize(composite(whole, regroup(emit, pieces, partTypes(emit, whole))), type),
      };
    }
    return {
      types,
      split: (value) => regroup(emit, [value], types),
      join: (pieces) => regroup(emit, pieces, [type])[0],
    };
  }
  if (type.kind !== Kind.Vector) return as(intType(bits));
  const { element, length } = type;
  if (layout.bitsOf(element) % 8 !== 0) {
    const types = integersFor(emit, op, Math.ceil(bits / 8), align);
    return {
      types,
      split: (value) => regroup(emit, lanesOf(emit, value), types),
      join: (pieces) => fromLanes(emit, type, regroup(emit, pieces, repeated(element, length))),
    };
  }
  const piece = target.pieceOf(type);
  if (piece !== element && piece !== type) {
    const types = partTypes(emit, type);
    return { types, split: (value) => piecesOf(emit, value), join: (pieces) => fromPieces(type, pieces) };
  }
  // Narrow lanes that no one tuple holds take fewer accesses as words.
  const isNarrow = element.kind === Kind.Int && element.bits < 32 && bits % 32 === 0 && align >= 4;
  if (isNarrow && !target.tuple(op, element, Math.min(length, (align * 8) / element.bits))) {
    return as(vectorType(i32, bits / 32));
  }
  const types = repeated(element, length);
  return { types, split: (value) => lanesOf(emit, value), join: (lanes) => fromLanes(emit, type, lanes) };
}

/** The fewest aligned integers that cover so many bytes. */
function integersFor(emit: Lowering, op: Op, bytes: number, align: number): Type[] {
  const { target } = emit;
  const types: Type[] = [];
  for (let left = bytes; left > 0; left -= types[types.length - 1].bits / 8) {
    const most = Math.min(left, align) * 8;
    const type = target.integers.findLast((each) => each.bits <= most && target.has(op, each));
    types.push(type ?? emit.refuse(`the target can't access ${most / 8} bytes of memory on their own`));
  }
  return types;
}

/** Calls `access` for each tuple of cells, and each cell that is in none. */
function eachRun(
  emit: Lowering,
  op: Op,
  cells: Cell[],
  align: number,
  access: (type: Type, first: number) => void,
): void {
  for (let first = 0; first < cells.length; ) {
    const { type, offset } = cells[first];
    const size = type.bits / 8;
    const room = Math.min(alignAt(align, offset) / size, TUPLE_LENGTHS[0]);
    let count = 1;
    while (count < room && cells[first + count]?.type === type && cells[first + count].offset === offset + count * size)
      count++;
    const length = TUPLE_LENGTHS.find((each) => each <= count && emit.target.tuple(op, type, each)) ?? 1;
    access(emit.target.tuple(op, type, length) ?? type, first);
    first += length;
  }
}

/** One legal access, to a part of what `whole` reaches. */
function accessAt(emit: Lowering, whole: Node, type: Type, values: Node[], offset: number): Node {
  const pointer = emit.offset(whole.args[values.length], offset, Flag.InBounds);
  const part = emit.redraft(whole, type, [...values, pointer]);
  part.access = withAlignment(whole.access, alignAt(alignmentOf(whole.access), offset));
  if (offset > 0 && whole.flags & Flag.Volatile) part.flags |= Flag.Continues;
  return keepAccess(emit, part, values.length);
}
