// How PTX's calling convention holds one parameter or result. It is llc's and NVIDIA's, so that their code links with ours.

import type { DataLayout } from "../../ir/core/layout.js";
import type { ParamAttributes } from "../../ir/core/module.js";
import { f16, intType, Kind, Space, type Type } from "../../ir/core/types.js";

export interface Slot {
  /** What is loaded and stored: the value's own type, or the wider integer that holds it. */
  readonly type: Type;
  readonly size: number;
  readonly align: number;
  /** Its declaration's words before the name, and after. */
  readonly before: string;
  readonly after: string;
}

const MAX_ALIGNMENT = 128;

export const SPACE_NAMES: Readonly<Record<number, string | undefined>> = {
  [Space.Global]: ".global",
  [Space.Shared]: ".shared",
  [Space.Constant]: ".const",
  [Space.Private]: ".local",
};

export function slotFor(layout: DataLayout, type: Type, attributes: ParamAttributes, isKernel: boolean): Slot {
  const { byval, align, slotAlign } = attributes;
  if (byval) return bytesSlot(layout, byval, align, isKernel ? slotAlign : undefined);
  const bits = layout.bitsOf(type);
  if (type.kind === Kind.Int && bits <= 64) {
    const width = Math.max(2 ** Math.ceil(Math.log2(bits)), isKernel ? 8 : 32);
    return scalarSlot(intType(width), width, isKernel ? "u" : "b");
  }
  if (type.kind === Kind.Float && (bits > 16 || (isKernel && type === f16)))
    return scalarSlot(type, bits, isKernel ? "f" : "b");
  if (type.kind !== Kind.Pointer) return bytesSlot(layout, type, 1, slotAlign);
  if (!isKernel) return scalarSlot(type, bits, "b");
  const space = SPACE_NAMES[type.space];
  return scalarSlot(type, bits, "u", ` .ptr${space ? ` ${space}` : ""} .align ${Math.min(align ?? 1, MAX_ALIGNMENT)}`);
}

export function declare({ before, after }: Slot, name: string): string {
  return `.param ${before} ${name}${after}`;
}

function scalarSlot(type: Type, bits: number, letter: string, more = ""): Slot {
  return { type, size: bits / 8, align: bits / 8, before: `.${letter}${bits}${more}`, after: "" };
}

/** PTX has no empty arrays. */
function bytesSlot(layout: DataLayout, type: Type, least = 1, exact?: number): Slot {
  const align = Math.min(exact ?? Math.max(layout.alignOf(type), least), MAX_ALIGNMENT);
  const size = Math.max(layout.sizeOf(type), 1);
  return { type, size, align, before: `.align ${align} .b8`, after: `[${size}]` };
}
