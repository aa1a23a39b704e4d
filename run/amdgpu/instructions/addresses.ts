// Where a lane's memory access goes, for each way of addressing. Every access is checked against its allocation.

import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { describeAccess, Fault, type Region, WINDOW_SIZE } from "../../cpu/memory.js";
import { ADDS_LANE, bufferScratchOffset, flatScratchOffset, scratchView } from "../scratch.js";
import { hex, M0, type Site, type Value } from "../site.js";
import { PRIVATE_APERTURE, SHARED_APERTURE, type Wave } from "../wave.js";
import type { Places } from "./places.js";

export interface Access {
  readonly size: number;
  /** What the address must be a multiple of, wherever it points. */
  readonly align: number;
  readonly reads: boolean;
  readonly writes: boolean;
  /** Whether registers get a result. */
  readonly returns: boolean;
}

/** Finds the places of the wave's active lanes. */
export type Locate = (wave: Wave, into: Places) => void;

export function regionAt({ block }: Wave, address: number, { size, writes }: Access): Region {
  const window = Math.floor(address / WINDOW_SIZE);
  const region = block.memory.inWindow(window);
  if (region) return region;
  // A small negative offset borrows from the high word.
  const below = address - (window + 1) * WINDOW_SIZE;
  if (below > -WINDOW_SIZE / 2) block.memory.inWindow(window + 1)?.check(below, size, 1, writes);
  const where = address === 0 ? "through a null pointer" : `at ${hex(address)}, which is in no live allocation`;
  throw new Fault(`invalid ${describeAccess(size, writes)} of global memory ${where}`);
}

function inRegion(wave: Wave, into: Places, region: Region, offset: number, access: Access): void {
  const { size, align, writes } = access;
  into.set(wave.lane, region.check(offset, size, align, writes), region, offset, size);
}

function inGlobal(wave: Wave, into: Places, address: number, access: Access): void {
  const region = regionAt(wave, address, access);
  const { image } = wave.block;
  const offset = address >>> 0;
  if (region === image.region) image.checkAccess(offset, access.size, access.writes);
  inRegion(wave, into, region, offset, access);
}

function inScratch(wave: Wave, into: Places, offset: number, { size, reads, writes }: Access, align: number): void {
  if (reads && writes) throw new Fault("an atomic operation on scratch memory, which the hardware does not do");
  if (offset % align !== 0) throw new Fault(`misaligned ${size}-byte access at offset ${offset} of scratch`);
  const { lane, layout } = wave;
  into.set(lane, scratchView(wave, offset, size, writes), undefined, lane * layout.scratchBytes + offset, size);
}

function areAll(lanes: readonly number[], row: Int32Array, word: number): boolean {
  for (let at = 0; at < lanes.length; at++) if (row[lanes[at]] !== word) return false;
  return true;
}

const ZEROS = new Int32Array(64);

/** Of a vector operand; zeros if the form has none. */
function rowOf(site: Site, name: string, word = 0): (wave: Wave) => Int32Array {
  const register = site.value(name) && site.register(name);
  return register && word < register.dwords ? (wave) => wave.row(register, word) : () => ZEROS;
}

function scalarOf(site: Site, name: string): (wave: Wave) => number {
  const value = site.value(name);
  return (wave) => (value ? wave.word(value) >>> 0 : 0);
}

export function ldsAddressing(site: Site, access: Access, offset: number): Locate {
  const addresses = rowOf(site, "addr");
  const { hasLdsBound } = site.family;
  if (site.number("gds")) site.refuse("accesses to GDS");
  if (hasLdsBound) site.reads.push(M0);
  const aligned = hasLdsBound ? { ...access, align: 2 ** Math.ceil(Math.log2(access.size)) } : access;
  return (wave, into) => {
    const row = addresses(wave);
    if (!hasLdsBound && into.setAll(wave.activeLanes(), wave.block.lds, offset, row, access.size, access.align)) return;
    const bound = wave.scalars[M0] >>> 0;
    for (const lane of wave.activeLanes()) {
      wave.lane = lane;
      const at = (row[lane] + offset) | 0;
      if (hasLdsBound && at + access.size > bound)
        throw new Fault(`LDS address ${at} is past the bound of ${bound} in m0`);
      inRegion(wave, into, wave.block.lds, at, aligned);
    }
  };
}

/** In a flat access, the register alone picks the aperture, whatever the offset adds. */
export function globalAddressing(site: Site, access: Access, isFlat = false): Locate {
  const [lows, highs] = [rowOf(site, "vaddr"), rowOf(site, "vaddr", 1)];
  const [base, offset] = [site.value("saddr"), site.number("offset")];
  const align = site.family.hasUnalignedAccess ? 1 : Math.min(access.size, 4);
  return (wave, into) => {
    const low = lows(wave);
    const high = base ? ZEROS : highs(wave);
    const start = (base ? wave.address(base) : 0) + offset;
    const lanes = wave.activeLanes();
    const first = high[lanes[0] ?? 0];
    const { memory, image } = wave.block;
    const region = memory.inWindow(first + Math.floor(start / WINDOW_SIZE));
    const isPlain = region && region !== image.region && !region.readOnly && start >>> 0 < 2 ** 31;
    if (isPlain && areAll(lanes, high, first) && into.setAll(lanes, region, start | 0, low, access.size, access.align))
      return;
    for (const lane of lanes) {
      wave.lane = lane;
      const at = start + (low[lane] >>> 0);
      const window = high[lane] >>> 0;
      if (isFlat && window === SHARED_APERTURE) inRegion(wave, into, wave.block.lds, at, access);
      else if (isFlat && window === PRIVATE_APERTURE)
        inScratch(wave, into, flatScratchOffset(wave, site) + at, access, align);
      else inGlobal(wave, into, window * WINDOW_SIZE + at, access);
    }
  };
}

/** gfx803 has no global instructions, so there a flat one that stays out of LDS and scratch counts as they do. */
export function countingUnit(wave: Wave, site: Site): string {
  if (site.family.hasGlobalInstructions || site.unit !== "FLAT") return site.unit;
  const windows = wave.row(site.register("vaddr"), 1);
  const isGlobal = (lane: number) => windows[lane] !== SHARED_APERTURE && windows[lane] !== PRIVATE_APERTURE;
  return wave.activeLanes().every(isGlobal) ? "VMEM" : "FLAT";
}

export function scratchAddressing(site: Site, access: Access): Locate {
  const [vector, scalar, offset] = [rowOf(site, "vaddr"), scalarOf(site, "saddr"), site.number("offset")];
  const losesCarry = site.family.hasScratchCarryBug && site.value("vaddr") && site.value("saddr");
  return (wave, into) => {
    const row = vector(wave);
    const shared = scalar(wave) + offset;
    for (const lane of wave.activeLanes()) {
      wave.lane = lane;
      if (losesCarry && (row[lane] & 3) + (shared & 3) > 3)
        throw new Fault(
          `adding the VGPR to the SGPR and offset carries out of bit 1, which ${site.family.processor} gets wrong`,
        );
      inScratch(wave, into, flatScratchOffset(wave, site) + (row[lane] >>> 0) + shared, access, 1);
    }
  };
}

export function descriptorOf(wave: Wave, register: Value) {
  const words = [0, 1, 2, 3].map((word) => wave.word(register, word));
  const base = (words[1] & 0xffff) * WINDOW_SIZE + (words[0] >>> 0);
  return { words, base, stride: (words[1] >> 16) & 0x3fff, records: words[2] >>> 0 };
}

/** From an offset in a record on. */
export function bytesInRange(
  family: Family,
  hasIndex: boolean,
  flags: number,
  stride: number,
  records: number,
  record: number,
  offset: number,
): number {
  const ofRecord = (bytes: number) => (record < records ? bytes : 0);
  if (!family.hasRangeModes) return stride === 0 || !hasIndex ? records - offset : ofRecord(Infinity);
  return [ofRecord(stride - offset), ofRecord(Infinity), records > 0 ? Infinity : 0, records - offset][
    (flags >> 28) & 3
  ];
}

/** A buffer is scratch, or plain bytes or records. */
export function bufferAddressing(site: Site, access: Access): Locate {
  const hasIndex = site.number("idxen");
  const indices = hasIndex ? rowOf(site, "vaddr") : () => ZEROS;
  const offsets = site.number("offen") ? rowOf(site, "vaddr", hasIndex) : () => ZEROS;
  const [scalar, immediate] = [scalarOf(site, "soffset"), site.number("offset")];
  const { size } = access;
  return (wave, into) => {
    const { words, base, stride, records } = descriptorOf(wave, site.register("srsrc"));
    const [index, vector, start] = [indices(wave), offsets(wave), base + scalar(wave)];
    for (const lane of wave.activeLanes()) {
      wave.lane = lane;
      const offset = (vector[lane] >>> 0) + immediate;
      if (words[3] & ADDS_LANE) {
        if (hasIndex || (!site.family.hasUnalignedAccess && size > 4))
          site.refuse("this access to interleaved scratch");
        const own = bufferScratchOffset(wave, words, start);
        if (site.family.hasScratchRangeCheck) inScratch(wave, into, own + offset, access, size);
        else inScratch(wave, into, own + (offset | 0), access, 1);
        continue;
      }
      if (words[1] < 0) site.refuse("accesses to swizzled buffers");
      const record = index[lane] >>> 0;
      const inRange = Math.min(
        size,
        bytesInRange(site.family, hasIndex === 1, words[3], stride, records, record, offset),
      );
      // Each word of a load or a store is checked by itself.
      const kept = size <= 4 || (access.reads && access.writes) ? (inRange < size ? 0 : size) : inRange - (inRange % 4);
      if (kept <= 0) into.sizes[lane] = 0;
      else inGlobal(wave, into, start + record * stride + offset, kept === size ? access : { ...access, size: kept });
    }
  };
}
