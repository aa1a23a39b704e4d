// Loads, stores and atomics through a buffer's descriptor.

import { constant, isSmall, isValue } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import { Property } from "../../../ir/core/intrinsic-records.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import type { Recipe } from "../../../ir/core/recipe-records.js";
import { i32, i64, intType, Kind, type Type, vectorType, voidType } from "../../../ir/core/types.js";
import { activeBits } from "../../../ir/passes/known-bits.js";
import type { Opcode } from "../isa/instruction.js";
import { emitInstruction } from "./call.js";
import { Channels } from "./channels.js";
import { placeInWave } from "./lanes.js";
import { type Manner, opcodeAmong } from "./plain.js";
import type { WordEmitter } from "./words.js";

/** Where each field starts in the last argument. Its other bits only tell a compiler that the buffer is swizzled. */
const POLICY: Readonly<Record<string, number>> = { glc: 0, slc: 1, dlc: 2, scc: 4, th: 0, scope: 3 };

/** Whether an atomic gives the old value is for its opcode to say. */
export function policyOf(emit: WordEmitter, { form }: Opcode, policy: Node): Record<string, number> {
  const fields: Record<string, number> = {};
  for (const { name, mask, group, default: byDefault } of form.modifiers) {
    if (!(name in POLICY)) continue;
    const isReturn = form.mayLoad && form.mayStore && POLICY[name] === 0;
    const value = ((policy.imm >> POLICY[name]) & mask & (isReturn ? ~1 : -1)) | byDefault;
    if (group && !emit.isa.names(group).texts.has(value)) emit.refuse(`can't have the cache policy ${policy.imm}`);
    if (value !== byDefault) fields[name] = value;
  }
  return fields;
}

const SYSTEM_SCOPE = 3;
const MAX_FORMAT = 0x7f;
const MAX_OFFSET = 0xfff;

/** What one instruction can move, in bits. */
const SIZES = [
  [128, "DWORDX4", "DWORDX4"],
  [96, "DWORDX3", "DWORDX3"],
  [64, "DWORDX2", "DWORDX2"],
  [32, "DWORD", "DWORD"],
  [16, "USHORT", "SHORT"],
  [8, "UBYTE", "BYTE"],
] as const;

/** The names that an update of floats has, by its width. */
const FLOAT_UPDATES: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  ATOMIC_FADD: {
    float: ["ADD_F32"],
    double: ["ADD_F64"],
    "<2 x half>": ["PK_ADD_F16"],
    "<2 x bfloat>": ["PK_ADD_BF16"],
  },
  ATOMIC_FMIN: { float: ["FMIN"], double: ["MIN_F64", "FMIN_X2"] },
  ATOMIC_FMAX: { float: ["FMAX"], double: ["MAX_F64", "FMAX_X2"] },
};

export const argumentsOf = ({ args }: Node, { operands }: Recipe): Record<string, Node> =>
  Object.fromEntries(operands.map(([name], index) => [name, args[index]]));

function descriptorOf(emit: WordEmitter, value: Node): Node[] {
  const words = emit.split(value);
  return words.length === 4 ? words : emit.refuse("needs a data layout in which addrspace(8) has 128 bits");
}

/** The hardware checks the sum of the two before it wraps, so a base that may be negative keeps its constant. */
function splitOffset(offset: Node): [base: Node | undefined, bytes: number] {
  if (isSmall(offset)) return offset.imm < 0 ? [offset, 0] : [undefined, offset.imm];
  const { op, flags, args } = offset;
  const isSum = op === Op.Add || (op === Op.Or && flags & Flag.Disjoint);
  const isExact =
    isSum && isSmall(args[1]) && args[1].imm >= 0 && (op === Op.Or || flags & Flag.Nuw || activeBits(args[0]) < 32);
  return isExact ? [args[0], args[1].imm] : [offset, 0];
}

class BufferAccess {
  private readonly given: Record<string, Node>;
  private readonly descriptor: Node[];

  constructor(
    private readonly emit: WordEmitter,
    call: Node,
    private readonly recipe: Recipe,
  ) {
    this.given = argumentsOf(call, recipe);
    this.descriptor = descriptorOf(emit, this.given.srsrc);
  }

  /** One instruction, by the first of its names that the processor has, so many bytes on from where the call says. */
  issue(names: readonly string[], op: Op, further: number, vdata?: Node[]): Node[] {
    const { emit, given } = this;
    const { index, soffset, policy, format } = given;
    if (format && format.imm >>> 0 > MAX_FORMAT) emit.refuse(`can't have the format ${format.imm}`);
    const [name, , , properties] = this.recipe.record;
    const opcodeIn = (mode: string) =>
      opcodeAmong(emit, ...names.map((each) => `${format ? "T" : ""}BUFFER_${each}_${mode}`));
    const [base, bytes] = splitOffset(given.voffset);
    const offset = (bytes + further) & MAX_OFFSET;
    const rest = constant(i32, bytes + further - offset);
    const isPlain = isValue(rest, 0);
    const vector = base ? (isPlain ? base : emit.binary(Op.Add, base, rest)) : isPlain ? undefined : rest;
    const vaddr = [index, vector].filter((word) => word !== undefined);
    const opcode = opcodeIn(index ? (vector ? "BOTHEN" : "IDXEN") : vector ? "OFFEN" : "OFFSET");
    const fields = policyOf(emit, opcode, policy);
    const operands = {
      ...(vdata && { vdata }),
      ...(vaddr.length > 0 && { vaddr }),
      srsrc: this.descriptor,
      soffset: [soffset],
      offset,
      ...(format && { format: format.imm }),
      ...fields,
    };
    // An atomic load keeps its place as an update does, with no more waiting than a plain one.
    const isOrdered = op === Op.Load && properties & Property.Writes;
    // A store that goes straight to the system needs the waits of a volatile one.
    const isVolatile = policy.imm < 0 || (op === Op.Store && fields.scope === SYSTEM_SCOPE);
    const access = { op: isOrdered ? Op.AtomicRMW : op, isVolatile };
    return emitInstruction(emit, { name, opcode, properties, operands, access });
  }

  /** The largest pieces first, so that only the last is less than a word. */
  transfer(type: Type, data: Node[] | undefined, further = 0): Node[] {
    const { emit } = this;
    const bits = emit.bitsIn(type);
    if (bits % 8 !== 0 || bits % 32 === 24)
      emit.refuse(`can't move a ${type}; use whole words, and at most one byte or half`);
    const loaded: Node[] = [];
    for (let at = 0; at < bits; ) {
      const [size, load, store] = SIZES.find(([each]) => each <= bits - at) as (typeof SIZES)[number];
      if (data)
        this.issue([`STORE_${store}`], Op.Store, further + at / 8, data.slice(at / 32, Math.ceil((at + size) / 32)));
      else loaded.push(...this.issue([`LOAD_${load}`], Op.Load, further + at / 8));
      at += size;
    }
    return loaded;
  }

  convert(type: Type, value: Node | undefined): Node | undefined {
    const channels = new Channels(this.emit, type);
    const { areShort, areSpread, count } = channels;
    const name = `${this.recipe.instruction}${areShort ? "_D16" : ""}_${"XYZW".slice(0, count)}${areSpread ? "_WIDE" : ""}`;
    const words = this.issue([name], value ? Op.Store : Op.Load, 0, value && channels.split(value));
    return value ? undefined : channels.join(words);
  }

  update(type: Type, data: Node[], returns: boolean): Node[] {
    const { emit, given } = this;
    const { instruction } = this.recipe;
    const bits = type.scalar.kind === Kind.Int && type.length > 0 ? 0 : emit.bitsIn(type);
    const names = FLOAT_UPDATES[instruction]
      ? FLOAT_UPDATES[instruction][`${type}`]?.map((name) => `ATOMIC_${name}`)
      : { 32: [instruction], 64: [`${instruction}_X2`] }[bits];
    if (!names) return emit.refuse(`has no instruction for ${type}`);
    const expected = given.expected ? emit.split(given.expected) : [];
    return this.issue(returns ? names.map((name) => `${name}_RTN`) : names, Op.AtomicRMW, 0, [...data, ...expected]);
  }
}

export const buffer: Manner = (emit, call, recipe) => {
  const access = new BufferAccess(emit, call, recipe);
  const { instruction } = recipe;
  const value = instruction.startsWith("LOAD") ? undefined : call.args[0];
  const { type } = value ?? call;
  if (instruction.endsWith("FORMAT")) return access.convert(type, value);
  const data = value && emit.split(value);
  const isUpdate = instruction.startsWith("ATOMIC");
  // A clamped subtraction works only in the form that returns.
  const words =
    isUpdate && data
      ? access.update(type, data, call.uses > 0 || instruction === "ATOMIC_CSUB")
      : access.transfer(type, data);
  return call.type === voidType || words.length === 0 ? undefined : emit.join(words, type);
};

export const descriptor: Manner = (emit, { type, args: [base, stride, records, flags] }) => {
  if (emit.wordsIn(type) !== 4) emit.refuse("needs to give a pointer of 128 bits, in addrspace(8)");
  const address = emit.cast(Op.PtrToInt, base, i64);
  const high = emit.binary(Op.And, emit.resize(emit.binary(Op.LShr, address, 32), i32), 0xffff);
  const second = isValue(stride, 0)
    ? high
    : emit.binary(Op.Or, high, emit.binary(Op.Shl, emit.resize(stride, i32), 16));
  return emit.join([emit.resize(address, i32), second, emit.resize(records, i32), flags], type);
};

/** Each lane has a word in LDS, which a byte or a half fills with zeros, or for more than a word has four. */
export const toLds: Manner = (emit, call, recipe) => {
  const { pointer, lds, size, offset, policy } = argumentsOf(call, recipe);
  if (![1, 2, 4, 12, 16].includes(size.imm)) emit.refuse(`moves 1, 2, 4, 12 or 16 bytes, not ${size.imm}`);
  const type = size.imm > 4 ? vectorType(i32, size.imm / 4) : intType(8 * size.imm);
  let value: Node;
  if (pointer) {
    value = emit.load(type, emit.offset(pointer, offset.imm), 1);
    // No other load is sure to pass the caches that the policy names.
    if (policy.imm !== 0) value.flags |= Flag.Volatile;
  } else value = emit.join(new BufferAccess(emit, call, recipe).transfer(type, undefined, offset.imm), type);
  const place = emit.binary(Op.Add, emit.binary(Op.Mul, placeInWave(emit), size.imm > 4 ? 16 : 4), offset);
  emit.store(size.imm > 4 ? value : emit.resize(value, i32), emit.offset(lds, emit.resize(place, i64, Op.SExt)), 4);
  return undefined;
};

export const scalarBuffer: Manner = (emit, call, recipe) => {
  const { sbase, soffset, policy } = argumentsOf(call, recipe);
  const bits = emit.bitsIn(call.type);
  if (bits % 32 !== 0 || bits > 512) emit.refuse(`loads one to sixteen whole words, not ${call.type}`);
  const count = 2 ** Math.ceil(Math.log2(bits / 32));
  const opcode = opcodeAmong(emit, `${recipe.instruction}${count > 1 ? `X${count}` : ""}_SGPR`);
  const words = emitInstruction(emit, {
    name: recipe.record[0],
    opcode,
    properties: Property.Reads | Property.Uniform,
    operands: { sbase: descriptorOf(emit, sbase), soffset: [soffset], ...policyOf(emit, opcode, policy) },
    // A load that is replayed after a page fault reads its address again.
    earlyClobber: true,
    access: { op: Op.Load, isVolatile: false },
  });
  return emit.join(words, call.type);
};
