// Halves and bfloats, for which Node 20 has no arrays. The host holds them as numbers, and the device as their bits.

import { fail } from "../ir/support/diagnostics.js";
import type { DeviceBuffer, ShortFloat, ShortFloatBuffer } from "./device.js";
import { bfloatFromBits, bfloatToBits, halfFromBits, halfToBits } from "./float/formats.js";

const CODECS = new Map([
  ["f16", { toBits: halfToBits, fromBits: halfFromBits }],
  ["bf16", { toBits: bfloatToBits, fromBits: bfloatFromBits }],
]);

const codecOf = (type: ShortFloat) => CODECS.get(type) ?? fail(`the type must be "f16" or "bf16", not ${String(type)}`);

/** The bits of the nearest value of that type to each number. A kernel's argument may be these. */
export function floatBits(values: ArrayLike<number>, type: ShortFloat): Uint16Array {
  const { toBits } = codecOf(type);
  if (typeof values?.length !== "number") fail(`values of ${type} are made from an array of numbers`);
  return Uint16Array.from(values, (value) =>
    typeof value === "number"
      ? toBits(value)
      : fail(`values of ${type} are made from numbers, not from ${typeof value}`),
  );
}

export function asShortFloats(bits: DeviceBuffer<Uint16Array>, type: ShortFloat): ShortFloatBuffer {
  const { fromBits } = codecOf(type);
  return {
    ...bits,
    read: async () => Float32Array.from(await bits.read(), fromBits),
    write: (values, offset) => bits.write(floatBits(values, type), offset),
  };
}
