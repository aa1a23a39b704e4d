// Scratch memory. Hardware interleaves the lanes' words from a base address that the code sets up. Here each lane's
// bytes lie together, and the base is only checked: it must be this wave's, plus whole words for every lane.

import type { Family } from "../../targets/amdgpu/isa/table.js";
import { describeAccess, Fault, GARBAGE } from "../cpu/memory.js";
import { FLAT_SCRATCH, type Site } from "./site.js";
import { FLAT_SCRATCH_HWREG, type Wave } from "./wave.js";

/** The low word of the dispatch's scratch address. Adding a wave's offset to it carries. */
const BASE_LOW = 0xffffff00;
const BASE_HIGH = 6;
const BASE = BASE_HIGH * 2 ** 32 + BASE_LOW;
/** On gfx803 FLAT_SCRATCH holds an offset from a base that the hardware knows. */
const HIDDEN_OFFSET = 0x10000;

const SWIZZLE = 1 << 31;
export const ADDS_LANE = 1 << 23;
const INDEX_STRIDE_BIT = 21;

export function waveOffset({ index, size, layout }: Wave): number {
  return (index + 1) * 1024 * Math.ceil((Math.max(layout.scratchBytes, 1) * size) / 1024);
}

export function scratchDescriptor(waveSize: number): number[] {
  return [BASE_LOW, BASE_HIGH | SWIZZLE, -1, ADDS_LANE | ((waveSize === 64 ? 3 : 2) << INDEX_STRIDE_BIT)];
}

export function flatScratchInit(family: Family, scratchBytes: number): number[] {
  return family.hasFlatScratchPointer ? [BASE_LOW, BASE_HIGH] : [HIDDEN_OFFSET, scratchBytes];
}

/** What a base address adds to each lane's offset. */
function laneOffsetOf(wave: Wave, base: number, what: string): number {
  const distance = base - BASE - waveOffset(wave);
  if (distance < 0 || distance > wave.layout.scratchBytes * wave.size || distance % (4 * wave.size) !== 0)
    throw new Fault(`${what} does not point into this wave's scratch`);
  return distance / wave.size;
}

export function bufferScratchOffset(wave: Wave, descriptor: readonly number[], base: number): number {
  const given = scratchDescriptor(wave.size);
  if (descriptor[1] >> 16 !== given[1] >> 16 || descriptor[2] !== given[2] || descriptor[3] !== given[3])
    throw new Fault("the buffer's descriptor is not the one for scratch that the wave was given");
  return laneOffsetOf(wave, base, "the buffer's base plus the scalar offset");
}

export function flatScratchOffset(wave: Wave, { family }: Site): number {
  if (family.hasArchitectedScratch) return 0;
  const at = family.hasFlatScratchHwreg ? FLAT_SCRATCH_HWREG : FLAT_SCRATCH;
  const [low, high] = [wave.scalars[at] >>> 0, wave.scalars[at + 1] >>> 0];
  if (family.hasFlatScratchPointer) return laneOffsetOf(wave, high * 2 ** 32 + low, "FLAT_SCRATCH");
  if (low !== wave.layout.scratchBytes) throw new Fault("flat_scratch_lo does not hold the size of a lane's scratch");
  return laneOffsetOf(wave, BASE + high * 256 - HIDDEN_OFFSET, "FLAT_SCRATCH");
}

/** Checks an access, whose bytes are then at `lane * scratchBytes + offset` in the result. */
export function scratchView(wave: Wave, offset: number, size: number, writes: boolean): DataView {
  const { scratchBytes } = wave.layout;
  if (offset < 0 || offset + size > scratchBytes) {
    const access = describeAccess(size, writes);
    throw new Fault(`out-of-bounds ${access} at offset ${offset} of the lane's ${scratchBytes} bytes of scratch`);
  }
  wave.scratch ??= new DataView(new Uint8Array(scratchBytes * wave.size).fill(GARBAGE).buffer);
  return wave.scratch;
}
