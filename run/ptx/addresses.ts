// The `[address]` operands of instructions, and the state spaces that their modifiers name.

import { MARK } from "../cpu/blocks.js";
import { js, type Source } from "../cpu/generate.js";
import { type Manner, Space } from "../cpu/memory.js";
import type { Pointer } from "../nvidia/warp.js";
import type { Decoder } from "./decoder.js";
import type { Operand, Variable } from "./syntax.js";
import type { PtxThread } from "./thread.js";
import { B32, B64, SPACES } from "./types.js";
import { readInteger } from "./values.js";

export const SPACE_MODIFIERS = {
  ...SPACES,
  "shared::cta": Space.Shared,
  "shared::cluster": Space.Shared,
  "param::entry": Space.Parameter,
  "param::func": Space.Parameter,
};

/** `[base + offset]`, where `base` is a slot. A 32-bit base wraps at 32 bits. */
export class Place {
  constructor(
    readonly space: Space,
    readonly base: number,
    private readonly isWide: boolean,
    private readonly displacement: number,
  ) {}

  /** Checks an access, whose bytes are then at `x` in the view `v`. */
  open(size: number, writes: boolean, manner: Manner): Source {
    const { space, base, displacement } = this;
    const [low, high] = [displacement | 0, Math.floor(displacement / 2 ** 32) | 0];
    const window = this.isWide ? js`r[${base + 1}] + ${high} + (x < r[${base}] >>> 0 ? 1 : 0) | 0` : 0;
    return js`${MARK} x = r[${base}] + ${low} >>> 0; v = t.memory.accessWords(${space}, ${window}, x, ${size}, ${size}, ${writes}, ${manner});`;
  }

  pointer(r: Int32Array): Pointer {
    const { space, base, displacement } = this;
    const address = this.isWide ? readInteger(r, base, 64, true) + displacement : (r[base] + displacement) >>> 0;
    return { space, address };
  }

  /** The space that the address is in, even if it is generic. */
  resolve(r: Int32Array, thread: PtxThread): Space {
    if (this.space !== Space.Generic) return this.space;
    return thread.memory.spaceOf(readInteger(r, this.base, 64, false) + this.displacement);
  }
}

/** A `.param` variable that lives among the registers: the offset of a byte in the frame. */
export type FrameOffset = number;

export function decodeAddress(decoder: Decoder, operand: Operand, space: Space, size: number): Place | FrameOffset {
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
    return new Place(SPACES[variable.space], frame.addressOf(variable), true, offset);
  if (offset < 0 || offset + size > variable.size || offset % size !== 0)
    decoder.fail(`${size} bytes at offset ${offset} of '${base.name}' are misaligned or out of bounds`, base);
  return frame.slotOf(variable) * 4 + offset;
}

export function checkSpace(decoder: Decoder, { name, space }: Variable, wanted: Space, operand: Operand): void {
  if (space !== "reg" && SPACES[space] !== wanted)
    decoder.fail(`'${name}' is in .${space} memory, which '${decoder.instruction.mnemonic}' doesn't address`, operand);
}

/** The next operand, for an instruction that can't address a `.param`. */
export function decodePlace(decoder: Decoder, space: Space): Place {
  const operand = decoder.next();
  const place = decodeAddress(decoder, operand, space, 1);
  return typeof place === "number"
    ? decoder.fail(`'${decoder.instruction.mnemonic}' can't address a .param`, operand)
    : place;
}

/** Takes `.L2::cache_hint` and its operand, which is the next. */
export function skipCachePolicy(decoder: Decoder): void {
  if (decoder.has("L2::cache_hint")) decoder.source(B64);
}
