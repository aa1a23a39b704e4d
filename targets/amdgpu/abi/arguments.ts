// A kernel's argument segment: its parameters, then the hidden arguments of code object version 5.

import { makeAccess } from "../../../ir/access.js";
import { constant } from "../../../ir/constants.js";
import type { Emitter } from "../../../ir/emitter.js";
import { alignAt, alignUp, type DataLayout } from "../../../ir/layout.js";
import type { Func, Node, ParamAttributes } from "../../../ir/module.js";
import { Flag, Op } from "../../../ir/ops.js";
import { readOnlyByValues } from "../../../ir/passes/by-values.js";
import { i64, Kind, pointerType, Space, type Type, voidType } from "../../../ir/types.js";
import type { KernelParam } from "../../../src/target.js";

/** Offsets among the hidden arguments. */
export enum Hidden {
  BlockCount = 0,
  GroupSize = 12,
  Remainder = 18,
  GlobalOffset = 40,
  GridDims = 64,
  DynamicLdsSize = 120,
  PrivateBase = 192,
  SharedBase = 196,
  QueuePointer = 200,
}

const HIDDEN_BYTES = 256;
/** The runtime aligns the segment at least so well. */
const SEGMENT_ALIGNMENT = 16;

export interface Argument extends KernelParam {
  /** What it points into, unless it is a value. */
  readonly space: number | undefined;
  readonly pointeeAlign: number;
}

export class Arguments {
  readonly explicit: readonly Argument[];
  readonly hiddenStart: number;
  readonly alignment: number;
  usesHidden = false;
  /** The segment's address, which becomes the function's only parameter. */
  readonly base: Node;
  private readonly params: readonly Node[];
  private readonly inPlace: ReadonlySet<Node>;
  private readonly end: number;

  constructor(
    fn: Func,
    private readonly layout: DataLayout,
  ) {
    let end = 0;
    this.explicit = fn.params.map((param, index) => {
      const { byval, align: stated = 1 } = param.aux as ParamAttributes;
      const type = byval ?? param.type;
      const [size, align] = [layout.sizeOf(type), Math.max(layout.alignOf(type), byval ? stated : 1)];
      const offset = alignUp(end, align);
      end = offset + size;
      const space = !byval && type.kind === Kind.Pointer ? type.space : undefined;
      const name = String(param.name === "" ? index : param.name);
      return { name, type: String(type), size, align, offset, space, pointeeAlign: stated };
    });
    this.end = end;
    this.hiddenStart = alignUp(end, 8);
    this.alignment = this.explicit.reduce((most, { align }) => Math.max(most, align), SEGMENT_ALIGNMENT);
    this.inPlace = readOnlyByValues(fn, Space.Constant);
    this.params = fn.params;
    fn.params = [];
    this.base = fn.addParam(i64);
    this.base.name = "arguments";
  }

  get bytes(): number {
    return this.usesHidden ? this.hiddenStart + HIDDEN_BYTES : alignUp(this.end, 4);
  }

  /** Gives each parameter its replacement. */
  loadParameters(emit: Emitter): void {
    this.params.forEach((param, index) => {
      const { byval } = param.aux as ParamAttributes;
      const { offset, align } = this.explicit[index];
      emit.at = param.at;
      if (!byval) param.replacement = Object.assign(this.load(emit, offset, param.type), { name: param.name });
      else if (this.inPlace.has(param)) param.replacement = this.pointer(emit, offset);
      else {
        const copy = emit.append(Op.Alloca, pointerType(Space.Private), []);
        copy.aux = byval;
        copy.access = makeAccess(align);
        const size = constant(i64, this.layout.sizeOf(byval));
        const move = emit.make(Op.MemCpy, voidType, [copy, this.pointer(emit, offset), size], align);
        move.access = copy.access;
        const generic = param.type === copy.type ? copy : emit.cast(Op.AddrSpaceCast, copy, pointerType());
        param.replacement = emit.cast(Op.AddrSpaceCast, generic, param.type);
      }
    });
  }

  hidden(emit: Emitter, offset: number, type?: Type): Node {
    this.usesHidden = true;
    return type ? this.load(emit, this.hiddenStart + offset, type) : this.pointer(emit, this.hiddenStart + offset);
  }

  private pointer(emit: Emitter, offset: number): Node {
    return emit.offset(emit.cast(Op.IntToPtr, this.base, pointerType(Space.Constant)), offset, Flag.InBounds);
  }

  private load(emit: Emitter, offset: number, type: Type): Node {
    return emit.load(type, this.pointer(emit, offset), alignAt(this.alignment, offset));
  }
}
