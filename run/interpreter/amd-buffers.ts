// AMD's loads, stores and atomics through a buffer's descriptor. What is out of range reads as zero, and is not written.

import type { Recipe } from "../../ir/core/recipe-records.js";
import { voidType } from "../../ir/core/types.js";
import { AtomicOp } from "../../ir/core/variants.js";
import { bytesInRange } from "../amdgpu/instructions/addresses.js";
import { Fault, Manner, Space } from "../cpu/memory.js";
import { atomicUpdate } from "./accesses.js";
import type { Decoding } from "./thread.js";
import { codecOf, packer, type Value } from "./values.js";

const UPDATES: Readonly<Record<string, AtomicOp>> = {
  swap: AtomicOp.Xchg,
  add: AtomicOp.Add,
  sub: AtomicOp.Sub,
  smin: AtomicOp.Min,
  smax: AtomicOp.Max,
  umin: AtomicOp.UMin,
  umax: AtomicOp.UMax,
  and: AtomicOp.And,
  or: AtomicOp.Or,
  xor: AtomicOp.Xor,
  inc: AtomicOp.UIncWrap,
  dec: AtomicOp.UDecWrap,
  fadd: AtomicOp.FAdd,
  fmin: AtomicOp.FMin,
  fmax: AtomicOp.FMax,
  "sub.clamp.u32": AtomicOp.USubSat,
};

/** The bits of a descriptor that say that it is swizzled, or adds each lane's number. */
const INTERLEAVED = (1n << 63n) | (1n << 119n);

export function bufferDecoding({ record: [name], operands }: Recipe): Decoding | undefined {
  if (/format|tbuffer/.test(name)) return undefined;
  const [, update] = name.split(".buffer.atomic.");
  const manner = update ? Manner.Atomic | Manner.Updates : Manner.Plain;
  const isScalar = name.includes(".s.buffer.");
  return (decoder, call) => {
    const { layout } = decoder.setting;
    const { id, args } = call;
    const argument = (wanted: string) => args[operands.findIndex(([each]) => each === wanted)];
    const [data, expected, index, vector, scalar] = ["vdata", "expected", "index", "voffset", "soffset"].map(
      (each) => argument(each) && decoder.slot(argument(each)),
    );
    const descriptor = argument(isScalar ? "sbase" : "srsrc");
    const [where, pack] = [decoder.slot(descriptor), packer(layout, descriptor.type)];
    const { type } = call.type === voidType ? args[0] : call;
    const [size, codec] = [layout.storeSize(type), codecOf(layout, type)];
    const modify = update in UPDATES ? atomicUpdate(decoder, call, UPDATES[update]) : (_: Value, value: Value) => value;
    return (r, thread) => {
      const bits = pack(r[where]);
      if (bits & INTERLEAVED) throw new Fault("the interpreter can't reach a swizzled buffer");
      const field = (first: number, width: number) => Number(BigInt.asUintN(width, bits >> BigInt(first)));
      const [record, offset, further] = [index, vector, scalar].map((slot) =>
        slot === undefined ? 0 : Number(r[slot]),
      );
      const [stride, records] = [field(48, 14), field(64, 32)];
      const room = isScalar
        ? records * (stride || 1) - further
        : bytesInRange(decoder.isa.family, index !== undefined, field(96, 32), stride, records, record, offset);
      // Each word of a load or a store is checked by itself.
      const kept = room >= size ? size : update ? 0 : Math.max(room - (room % 4), 0);
      const address = field(0, 48) + record * stride + offset + further;
      const bytes =
        kept > 0 ? thread.memory.bytes(Space.Global, address, kept, data !== undefined, 1, manner) : new Uint8Array();
      const copy = new Uint8Array(size);
      const view = new DataView(copy.buffer);
      copy.set(bytes);
      r[id] = codec.read(view, 0);
      if (name.includes(".atomic.")) thread.poll();
      if (data === undefined || (expected !== undefined && r[expected] !== r[id])) return;
      codec.write(view, 0, modify(r[id], r[data]));
      bytes.set(copy.subarray(0, kept));
    };
  };
}
