// Loads, stores, atomics and address conversions. Memory is sequentially consistent, so orderings, scopes, fences and
// cache hints are checked for spelling and do nothing.

import { Fault, Space, WINDOW_SIZE } from "../../cpu/memory.js";
import { F32 } from "../../float/formats.js";
import { type Decoder, type Family, Fit } from "../decoder.js";
import type { Operand, Variable } from "../syntax.js";
import { type Handler, type PtxThread, sequence } from "../thread.js";
import { B32, B64, isFloat, PRED, SPACES, type Type } from "../types.js";
import { extend, readInteger } from "../values.js";
import { and, or, xor } from "./bits.js";
import { move } from "./convert.js";
import { floatHandler, flushing } from "./float.js";
import { add, type Binary, compareIntegers, INTEGERS, maximum, minimum, narrow } from "./integer.js";

const STORABLE = `b8 u8 s8 b16 b32 b64 ${INTEGERS} f32 f64`;
const SCOPES = /^(cta|cluster|gpu|sys)$/;
const CACHE_HINTS = /^(ca|cg|cs|lu|cv|wb|wt|L1::\w+|L2::(\d+B|evict_\w+))$/;
const SPACE_MODIFIERS = {
  ...SPACES,
  "shared::cta": Space.Shared,
  "shared::cluster": Space.Shared,
  "param::entry": Space.Parameter,
  "param::func": Space.Parameter,
};

/** `[base + offset]`, where `base` is a slot. A 32-bit base wraps at 32 bits. */
class Place {
  /** Of the access that `open` checked last. */
  offset = 0;

  constructor(
    readonly space: Space,
    readonly base: number,
    private readonly isWide: boolean,
    private readonly displacement: number,
  ) {}

  open(r: Int32Array, thread: PtxThread, size: number, writes: boolean): DataView {
    const sum = (r[this.base] >>> 0) + this.displacement;
    const low = sum >>> 0;
    const high = this.isWide ? (r[this.base + 1] + (sum === low ? 0 : Math.floor(sum / WINDOW_SIZE))) | 0 : 0;
    this.offset = low;
    return thread.memory.accessWords(this.space, high, low, size, size, writes);
  }

  /** The space that the address is in, even if it is generic. */
  resolve(r: Int32Array, thread: PtxThread): Space {
    if (this.space !== Space.Generic) return this.space;
    return thread.memory.spaceOf(readInteger(r, this.base, 64, false) + this.displacement);
  }
}

/** A `.param` variable that lives among the registers: the offset of a byte in the frame. */
type FrameOffset = number;

function decodeAddress(decoder: Decoder, operand: Operand, space: Space, size: number): Place | FrameOffset {
  const { frame } = decoder;
  if (operand.kind !== "address" || operand.base.kind === "float") decoder.fail("expected an [address]", operand);
  const { base } = operand;
  if (base.kind === "integer") return new Place(space, frame.constant(base.value), true, 0);
  const variable = decoder.bindingOf(base);
  if (variable.kind !== "variable") decoder.fail("expected a register or a variable", base);
  const offset = Number(BigInt.asIntN(64, base.offset));
  if (!Number.isSafeInteger(offset * 2)) decoder.fail("this offset is too large", base);
  if (variable.space === "reg") {
    const isWide = variable.type.bits === 64 || space === Space.Generic || space === Space.Global;
    const slot = decoder.source(isWide ? B64 : B32, { ...base, offset: 0n });
    // The address of a function's parameter is that of a copy in local memory.
    const isCopy = space === Space.Parameter && !frame.routine.head.isKernel;
    return new Place(isCopy ? Space.Local : space, slot, isWide, offset);
  }
  if (space !== Space.Generic) checkSpace(decoder, variable, space, base);
  if (variable.space !== "param" || frame.addresses.has(variable))
    return new Place(SPACES[variable.space], decoder.addressOf(variable, base), true, offset);
  if (offset < 0 || offset + size > variable.size || offset % size !== 0)
    decoder.fail(`${size} bytes at offset ${offset} of '${base.name}' are misaligned or out of bounds`, base);
  return frame.slotOf(variable) * 4 + offset;
}

function checkSpace(decoder: Decoder, { name, space }: Variable, wanted: Space, operand: Operand): void {
  if (space !== "reg" && SPACES[space] !== wanted)
    decoder.fail(`'${name}' is in .${space} memory, which '${decoder.instruction.mnemonic}' doesn't address`, operand);
}

function load(view: DataView, offset: number, r: Int32Array, d: number, bits: number, signed: boolean): void {
  let word: number;
  if (bits >= 32) word = view.getInt32(offset, true);
  else word = extend(bits === 16 ? view.getUint16(offset, true) : view.getUint8(offset), bits, signed);
  r[d] = word;
  r[d + 1] = bits === 64 ? view.getInt32(offset + 4, true) : signed ? word >> 31 : 0;
}

function store(view: DataView, offset: number, r: Int32Array, a: number, bits: number): void {
  if (bits === 8) view.setInt8(offset, r[a]);
  else if (bits === 16) view.setInt16(offset, r[a], true);
  else view.setInt32(offset, r[a], true);
  if (bits === 64) view.setInt32(offset + 4, r[a + 1], true);
}

function loadFromFrame(offset: FrameOffset, d: number, bits: number, signed: boolean): Handler {
  if (bits === 64) return move(d, offset >> 2);
  return (r) => {
    const value = extend(r[offset >> 2] >> ((offset & 3) * 8), bits, signed);
    r[d] = value;
    r[d + 1] = value < 0 ? -1 : 0;
  };
}

function storeToFrame(offset: FrameOffset, a: number, bits: number): Handler {
  if (bits === 64) return move(offset >> 2, a);
  const shift = (offset & 3) * 8;
  const mask = extend(-1, bits, false) << shift;
  return (r) => {
    r[offset >> 2] = (r[offset >> 2] & ~mask) | ((r[a] << shift) & mask);
  };
}

const poll: Handler = (_, thread) => thread.poll();

function decodeAccess(decoder: Decoder) {
  decoder.ignore(SCOPES);
  decoder.ignore(CACHE_HINTS);
  const type = decoder.type(STORABLE);
  const lanes = decoder.pick({ v2: 2, v4: 4, v8: 8 }) ?? 1;
  const bytes = type.bits / 8;
  return { type, lanes, bytes, size: lanes * bytes, space: decoder.pick(SPACE_MODIFIERS) ?? Space.Generic };
}

function decodeLoad(decoder: Decoder): Handler {
  const { type, lanes, bytes, size, space } = decodeAccess(decoder);
  const ordering = decoder.oneOf("weak", "volatile", "relaxed", "acquire") ?? "weak";
  if (space === Space.Global) decoder.oneOf("nc", "mmio");
  const targets = decoder.vector(lanes).map((lane) => decoder.destination(type, lane, Fit.OrWider));
  const place = decodeAddress(decoder, decoder.next(), space, size);
  const { bits } = type;
  const signed = type.kind === "signed";
  if (typeof place === "number")
    return targets.map((d, lane) => loadFromFrame(place + lane * bytes, d, bits, signed)).reduce(sequence);
  const handler: Handler = (r, thread) => {
    const view = place.open(r, thread, size, false);
    for (let lane = 0; lane < lanes; lane++) load(view, place.offset + lane * bytes, r, targets[lane], bits, signed);
  };
  return ordering === "weak" ? handler : sequence(handler, poll);
}

function decodeStore(decoder: Decoder): Handler {
  const { type, lanes, bytes, size, space } = decodeAccess(decoder);
  decoder.oneOf("weak", "volatile", "relaxed", "release");
  if (space === Space.Global) decoder.has("mmio");
  const place = decodeAddress(decoder, decoder.next(), space, size);
  const values = decoder.vector(lanes).map((lane) => decoder.source(type, lane, Fit.OrWider));
  const { bits } = type;
  if (typeof place === "number")
    return values.map((a, lane) => storeToFrame(place + lane * bytes, a, bits)).reduce(sequence);
  return (r, thread) => {
    const view = place.open(r, thread, size, true);
    for (let lane = 0; lane < lanes; lane++) store(view, place.offset + lane * bytes, r, values[lane], bits);
  };
}

interface Atomic {
  readonly types: string;
  /** Computes the new value from the old one and the operand. */
  readonly update: Binary;
}

export const REDUCTIONS: Record<string, Atomic> = {
  add: { types: "u32 s32 u64 s64 f16 f16x2 f32 f64", update: add },
  min: { types: "u32 s32 u64 s64", update: minimum },
  max: { types: "u32 s32 u64 s64", update: maximum },
  and: { types: "b32 b64", update: and },
  or: { types: "b32 b64", update: or },
  xor: { types: "b32 b64", update: xor },
};

const ATOMICS: Record<string, Atomic> = {
  ...REDUCTIONS,
  inc: { types: "u32", update: narrow((old, limit) => (old >= limit ? 0 : old + 1)) },
  dec: { types: "u32", update: narrow((old, limit) => (old === 0 || old > limit ? limit : old - 1)) },
  exch: { types: "b32 b64", update: (_, d, _old, value) => move(d, value) },
};

const compareAndSwap =
  (replacement: number): Binary =>
  ({ bits }, d, old, expected) =>
  (r) => {
    const chosen = compareIntegers(r, old, expected, bits, false) === 0 ? replacement : old;
    r[d] = r[chosen];
    r[d + 1] = r[chosen + 1];
  };

/** Gives the update for shared memory, then for global memory, where an f32 sum flushes denormals. */
function atomicUpdates(type: Type, update: Binary, d: number, old: number, value: number): [Handler, Handler] {
  const sum = (a: number, b: number) => a + b;
  const handler = isFloat(type) ? floatHandler(type, sum, d, old, value) : update(type, d, old, value);
  return [
    handler,
    isFloat(type) && type.format === F32 ? floatHandler(type, flushing(F32, sum), d, old, value) : handler,
  ];
}

function decodeAtomic(decoder: Decoder): Handler {
  const { frame, opcode } = decoder;
  decoder.ignore(SCOPES);
  decoder.oneOf("relaxed", "acquire", "release", "acq_rel");
  const atomic = opcode === "atom" && decoder.has("cas") ? undefined : decoder.pickRequired(ATOMICS);
  const type = decoder.type(atomic?.types ?? "b16 b32 b64");
  if (type.name.startsWith("f16")) decoder.required("noftz");
  const { bits } = type;
  const d = opcode === "atom" ? decoder.destination(type) : frame.temporary("sink");
  const place = decodeAddress(decoder, decoder.next(), decoder.pick(SPACE_MODIFIERS) ?? Space.Generic, bits / 8);
  if (typeof place === "number") decoder.fail("atomics work only on global and shared memory");
  const value = decoder.source(type);
  const update = atomic?.update ?? compareAndSwap(decoder.source(type));
  const [old, result] = [frame.temporary("old"), frame.temporary("new")];
  const [inShared, inGlobal] = atomicUpdates(type, update, result, old, value);
  return (r, thread) => {
    const view = place.open(r, thread, bits / 8, true);
    const space = place.resolve(r, thread);
    if (space === Space.Local) throw new Fault("atomics work only on global and shared memory, and this is local");
    load(view, place.offset, r, old, bits, false);
    (space === Space.Shared ? inShared : inGlobal)(r, thread);
    store(view, place.offset, r, result, bits);
    r[d] = r[old];
    r[d + 1] = r[old + 1];
    thread.poll();
  };
}

/** As on hardware, it only adds or subtracts the window's base: null gets no special treatment. */
function convertAddress(decoder: Decoder): Handler {
  const sign = decoder.has("to") ? -1 : 1;
  const space = decoder.pickRequired(SPACE_MODIFIERS);
  const d = decoder.destination(decoder.type("u64"));
  const operand = decoder.next();
  const binding = operand.kind === "name" ? decoder.bindingOf(operand) : undefined;
  // A function's parameter is local once its address is taken.
  const isCopy = binding?.kind === "variable" && binding.space === "param" && space === Space.Local;
  if (binding?.kind === "variable" && !isCopy) checkSpace(decoder, binding, space, operand);
  const a = decoder.source(B64, operand);
  if (space === Space.Global) return move(d, a);
  return (r, { memory }) => {
    r[d] = r[a];
    r[d + 1] = r[a + 1] + (sign * memory.windowBase(space)) / WINDOW_SIZE;
  };
}

const nothing: Handler = () => {};

function prefetch(decoder: Decoder): Handler {
  decoder.ignore(/^(global|local|L1|L2(::\w+)?)$/);
  decodeAddress(decoder, decoder.next(), Space.Generic, 1);
  return nothing;
}

export const MEMORY: Family = {
  ld: decodeLoad,
  ldu: decodeLoad,
  st: decodeStore,
  atom: decodeAtomic,
  red: decodeAtomic,
  cvta: convertAddress,
  isspacep(decoder) {
    const space = decoder.pickRequired(SPACE_MODIFIERS);
    const [p, a] = [decoder.destination(PRED), decoder.source(B64)];
    return (r, { memory }) => {
      r[p] = Number(memory.spaceOf(readInteger(r, a, 64, false)) === space);
    };
  },
  fence(decoder) {
    decoder.oneOf("sc", "acq_rel", "acquire", "release");
    decoder.required("cta", "cluster", "gpu", "sys");
    return nothing;
  },
  membar(decoder) {
    decoder.required("cta", "gl", "sys");
    return nothing;
  },
  prefetch,
  prefetchu: prefetch,
};
