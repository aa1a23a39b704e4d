// The ops that touch memory. Each access is checked against its object's bounds and its own stated alignment.

import { alignmentOf, Ordering, orderingOf, spaceOf } from "../../ir/core/access.js";
import type { DataLayout } from "../../ir/core/layout.js";
import type { Node, ParamAttributes } from "../../ir/core/module.js";
import { Flag, Op } from "../../ir/core/ops.js";
import { Kind, Space, type Type } from "../../ir/core/types.js";
import { ATOMIC_JOINS, AtomicOp } from "../../ir/core/variants.js";
import { Space as MemorySpace, type ThreadMemory } from "../cpu/memory.js";
import { memorySpace, moveAddress } from "./addresses.js";
import { laneOp, lanewise, siteOf } from "./computations.js";
import { checkType } from "./image.js";
import { truth } from "./integers.js";
import type { LaneOp } from "./site.js";
import type { Decoder, Decoding, Handler, IrThread } from "./thread.js";
import { codecOf, type Value } from "./values.js";

function spaceAt(layout: DataLayout, { type }: Node, access: number): MemorySpace {
  return memorySpace(layout, type.kind === Kind.Pointer ? type.space : spaceOf(access));
}

/** Reads and writes a value of the type at the node's address. */
function placeOf({ setting: { layout }, slot }: Decoder, { access, flags }: Node, pointer: Node, type: Type) {
  const space = spaceAt(layout, pointer, access);
  const p = slot(pointer);
  const [size, align] = [layout.storeSize(type), alignmentOf(access)];
  const codec = codecOf(layout, type);
  const polls = (flags & Flag.Volatile) !== 0 || orderingOf(access) !== Ordering.None;
  return {
    read(r: Value[], thread: IrThread): Value {
      if (size === 0) return codec.read(NOTHING, 0);
      const address = Number(r[p]);
      if (polls) thread.poll();
      return codec.read(thread.memory.access(space, address, size, align, false), address >>> 0);
    },
    write(r: Value[], thread: IrThread, value: Value): void {
      const address = Number(r[p]);
      if (size > 0) codec.write(thread.memory.access(space, address, size, align, true), address >>> 0, value);
    },
  };
}

const NOTHING = new DataView(new ArrayBuffer(0));

const ATOMICS: Record<number, (old: bigint, value: bigint) => bigint> = {
  [AtomicOp.Xchg]: (_, value) => value,
  [AtomicOp.Nand]: (old, value) => ~(old & value),
  [AtomicOp.UIncWrap]: (old, value) => (old >= value ? 0n : old + 1n),
  [AtomicOp.UDecWrap]: (old, value) => (old === 0n || old > value ? value : old - 1n),
  [AtomicOp.USubCond]: (old, value) => (old >= value ? old - value : old),
};

/** What an atomic at the node's type leaves, from the old value and its operand. */
export function atomicUpdate({ setting }: Decoder, node: Node, update: AtomicOp) {
  const site = siteOf(setting, node, node.type, node.type);
  const how = ATOMIC_JOINS[update] ?? ATOMICS[update];
  const op: LaneOp = typeof how === "function" ? (a, b) => BigInt.asUintN(site.to, how(a, b)) : laneOp(how, site);
  return lanewise(node.type, op);
}

const readModifyWrite: Decoding = (decoder, node) => {
  const { id, type, args } = node;
  const { read, write } = placeOf(decoder, node, args[0], type);
  const modify = atomicUpdate(decoder, node, node.imm);
  const v = decoder.slot(args[1]);
  return (r, thread) => {
    r[id] = read(r, thread);
    write(r, thread, modify(r[id], r[v]));
  };
};

const compareExchange: Decoding = (decoder, node) => {
  const { id, type, args } = node;
  const { read, write } = placeOf(decoder, node, args[0], args[1].type);
  const [, expected, replacement] = args.map(decoder.slot);
  return (r, thread) => {
    const old = read(r, thread);
    const matches = old === r[expected];
    write(r, thread, matches ? r[replacement] : old);
    r[id] = type.isAggregate ? [old, truth(matches)] : old;
  };
};

function allocate(memory: ThreadMemory, space: MemorySpace, size: number, align: number, name: string): bigint {
  return moveAddress(memory, MemorySpace.Local, space, BigInt(memory.local.allocate(size, align, name)));
}

const alloca: Decoding = ({ setting: { layout }, slot }, { id, type, args, aux, access, name }) => {
  checkType(aux as Type);
  const size = layout.sizeOf(aux as Type);
  const space = memorySpace(layout, type.kind === Kind.Pointer ? type.space : Space.Private);
  const [count] = args.map(slot);
  const label = name === "" ? "an alloca" : `'%${name}'`;
  return (r, { memory }) => {
    r[id] = allocate(memory, space, count === undefined ? size : size * Number(r[count]), alignmentOf(access), label);
  };
};

/** A kernel's parameter of which the launch makes one copy, for all threads. */
export function isSharedByGrid({ aux, type }: Node): boolean {
  const { byval, gridConstant = false } = aux as ParamAttributes;
  return gridConstant && byval !== undefined && type.space === Space.Generic;
}

/** Points a `byval` parameter at the callee's own copy. A kernel is given the bytes in place of an address. */
export function copyParameter(layout: DataLayout, param: Node, isKernel: boolean): Handler | undefined {
  const { id, aux, name } = param;
  const { byval, align } = aux as ParamAttributes;
  if (!byval || (isKernel && isSharedByGrid(param))) return undefined;
  const space = spaceAt(layout, param, 0);
  // The launch has put it in a buffer.
  if (isKernel && space === MemorySpace.Global) return undefined;
  const size = layout.sizeOf(byval);
  return (r, { memory }) => {
    const copy = allocate(memory, space, size, align ?? layout.alignOf(byval), `the copy in '%${name}'`);
    const source = isKernel
      ? (r[id] as readonly bigint[]).map(Number)
      : memory.bytes(space, Number(r[id]), size, false);
    memory.bytes(space, Number(copy), size, true).set(source);
    r[id] = copy;
  };
}

function rangeAt(
  memory: ThreadMemory,
  space: MemorySpace,
  address: Value,
  size: number,
  align: number,
  writes: boolean,
) {
  memory.access(space, Number(address), size, align, writes);
  return memory.bytes(space, Number(address), size, writes);
}

const transfer: Decoding = ({ setting: { layout }, slot }, { op, args, access, imm }) => {
  const [to, from, length] = args.map(slot);
  const [toSpace, fromSpace] = args.map((arg) => spaceAt(layout, arg, access));
  return (r, { memory }) => {
    const size = Number(r[length]);
    if (size === 0) return;
    const target = rangeAt(memory, toSpace, r[to], size, alignmentOf(access), true);
    if (op === Op.MemSet) target.fill(Number(r[from]));
    else target.set(rangeAt(memory, fromSpace, r[from], size, imm || 1, false));
  };
};

export const ACCESSES: Partial<Record<Op, Decoding>> = {
  [Op.Alloca]: alloca,
  [Op.Load]: (decoder, node) => {
    const { id } = node;
    const { read } = placeOf(decoder, node, node.args[0], node.type);
    return (r, thread) => {
      r[id] = read(r, thread);
    };
  },
  [Op.Store]: (decoder, node) => {
    const [value, pointer] = node.args;
    const { write } = placeOf(decoder, node, pointer, value.type);
    const v = decoder.slot(value);
    return (r, thread) => write(r, thread, r[v]);
  },
  [Op.AtomicRMW]: readModifyWrite,
  [Op.CmpXchg]: compareExchange,
  // Threads run one at a time, so memory is always in order.
  [Op.Fence]: () => () => {},
  [Op.MemCpy]: transfer,
  [Op.MemMove]: transfer,
  [Op.MemSet]: transfer,
};
