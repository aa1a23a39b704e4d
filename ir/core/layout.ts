// The data layout: sizes, alignments, field offsets and stored pointer widths. The module's layout holds on every target.

import { intType, Kind, pointerType, Space, type Type } from "./types.js";

const NVPTX_LAYOUT = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";
export const AMDGPU_LAYOUT =
  "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";
/** What LLVM assumes where a layout is silent. */
const BASE_LAYOUT = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0";

interface Shape {
  readonly size: number;
  readonly align: number;
  readonly offsets: readonly number[];
}

export function alignUp(value: number, align: number): number {
  return Math.ceil(value / align) * align;
}

/** The alignment that is left `offset` bytes past an address aligned to `align`. */
export function alignAt(align: number, offset: number): number {
  const rest = offset % align;
  return rest === 0 ? align : rest & -rest;
}

export class DataLayout {
  private readonly specs = new Map<string, number[]>();
  /** By the type's id. */
  private readonly shapes: (Shape | undefined)[] = new Array(256).fill(undefined);
  /** The module was written for AMDGPU, and so counts on its pointers, whatever it is compiled for. */
  readonly isAmdgpu: boolean;

  constructor(readonly text = NVPTX_LAYOUT) {
    for (const spec of `${BASE_LAYOUT}-${text}`.split("-")) {
      const [head, ...numbers] = spec.split(":");
      this.specs.set(head === "p" ? "p0" : head, numbers.map(Number));
    }
    // NVPTX has no such space, and a module without a layout may hold AMD's buffer descriptors.
    if (text === NVPTX_LAYOUT) this.specs.set("p8", [128, 128]);
    this.isAmdgpu = this.specs.has("A5") && !this.specs.has("n16");
  }

  /** What a cast makes of the generic null. The constant `null` is 0 in every space, and so may be a valid address. */
  nullAddress(space: number): number {
    return this.isAmdgpu && (space === Space.Shared || space === Space.Private) ? 0xffff_ffff : 0;
  }

  pointerBits(space: number): number {
    return this.bitsOf(pointerType(space));
  }

  /** The integer that GEP arithmetic wraps in. */
  indexType(pointer: Type): Type {
    return intType(this.bitsOf(pointer.scalar));
  }

  /** The width of a scalar or a vector, pointers included. */
  bitsOf(type: Type): number {
    if (type.kind === Kind.Pointer) return this.shape(type).size * 8;
    return type.kind === Kind.Vector ? this.bitsOf(type.element) * type.length : type.bits;
  }

  /** The bytes that a store writes. Lanes narrower than a byte are packed. */
  storeSize(type: Type): number {
    return type.isAggregate ? this.sizeOf(type) : Math.ceil(this.bitsOf(type) / 8);
  }

  /** The distance between neighbours in an array. */
  sizeOf(type: Type): number {
    return this.shape(type).size;
  }

  alignOf(type: Type): number {
    return this.shape(type).align;
  }

  /** Where a field or an element starts. */
  offsetOf(type: Type, index: number): number {
    return type.kind === Kind.Struct ? this.shape(type).offsets[index] : index * this.sizeOf(type.element);
  }

  private shape(type: Type): Shape {
    this.shapes[type.id] ??= this.measure(type);
    return this.shapes[type.id] as Shape;
  }

  private measure(type: Type): Shape {
    if (type.kind === Kind.Struct) return this.measureStruct(type);
    if (type.kind === Kind.Array) {
      return { size: type.length * this.sizeOf(type.element), align: this.alignOf(type.element), offsets: [] };
    }
    if (type.kind === Kind.Pointer) {
      const [bits, align] = this.specs.get(`p${type.space}`) ?? this.specs.get("p0") ?? [];
      return { size: bits / 8, align: align / 8, offsets: [] };
    }
    const bits = this.bitsOf(type);
    const bytes = Math.ceil(bits / 8);
    const stated =
      type.kind === Kind.Int
        ? this.integerAlign(bits)
        : this.specs.get(`${type.kind === Kind.Vector ? "v" : "f"}${bits}`)?.[0];
    const align = stated ? stated / 8 : 2 ** Math.ceil(Math.log2(bytes || 1));
    return { size: alignUp(bytes, align), align, offsets: [] };
  }

  /** An integer takes the alignment of the next width that the layout lists, or else of the widest. */
  private integerAlign(bits: number): number | undefined {
    const widths = [...this.specs.keys()].filter((key) => /^i\d+$/.test(key)).map((key) => Number(key.slice(1)));
    widths.sort((a, b) => a - b);
    return this.specs.get(`i${widths.find((width) => width >= bits) ?? widths.at(-1)}`)?.[0];
  }

  private measureStruct(type: Type): Shape {
    let size = 0;
    let align = type.packed ? 1 : (this.specs.get("a")?.[0] || 8) / 8;
    const offsets = type.fields.map((field) => {
      const fieldAlign = type.packed ? 1 : this.alignOf(field);
      const offset = alignUp(size, fieldAlign);
      align = Math.max(align, fieldAlign);
      size = offset + this.sizeOf(field);
      return offset;
    });
    return { size: alignUp(size, align), align, offsets };
  }
}

/** A layout never changes, so modules may share one, and the sizes that it has worked out. */
export const DEFAULT_LAYOUT = new DataLayout();
