// Four sums of absolute differences at once: of src1's bytes, and the four that start at each of src0's first bytes.

import type { Site, Value } from "../site.js";
import type { Run } from "../wave.js";
import { field } from "./bits.js";

export function quadSumInstruction(site: Site): Run | undefined {
  const [, masked, width] = /^V_(M?)QSAD_(?:PK_)?U(\d+)_U8$/.exec(site.name) ?? [];
  if (!width) return undefined;
  if (site.number("clamp")) site.refuse("a clamped sum of differences");
  const [result, bits] = [site.register("vdst"), Number(width)];
  return (wave) => {
    for (const lane of wave.activeLanes()) {
      const part = (name: string, at: number, size: number) => {
        const value = site.value(name) as Value;
        const word =
          value.kind === "register" && value.file === "v" ? wave.row(value, at >> 5)[lane] : wave.word(value, at >> 5);
        return size === 32 ? word : field(word, at & 31, size);
      };
      const sums = [0, 1, 2, 3].map((start) =>
        [0, 1, 2, 3].reduce(
          (sum, byte) => {
            const reference = part("src1", 8 * byte, 8);
            return masked && reference === 0 ? sum : sum + Math.abs(part("src0", 8 * (start + byte), 8) - reference);
          },
          part("src2", bits * start, bits),
        ),
      );
      for (let at = 0; at < result.dwords; at++)
        wave.row(result, at)[lane] = bits === 32 ? sums[at] : (sums[2 * at] & 0xffff) | (sums[2 * at + 1] << 16);
    }
  };
}
