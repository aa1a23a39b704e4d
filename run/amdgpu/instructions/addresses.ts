// Where a lane's memory access goes, for each way of addressing. Every access is checked against its allocation.

import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { describeAccess, Fault, type Region, WINDOW_SIZE } from "../../cpu/memory.js";
import { ADDS_LANE, bufferScratchOffset, flatScratchOffset, scratchView } from "../scratch.js";
import { hex, M0, type Site, type Value } from "../site.js";
import { PRIVATE_APERTURE, SHARED_APERTURE, type Wave } from "../wave.js";

export interface Access {
  readonly size: number;
  /** What the address must be a multiple of, wherever it points. */
  readonly align: number;
  readonly reads: boolean;
  readonly writes: boolean;
  /** Whether registers get a result. */
  readonly returns: boolean;
}

export interface Place {
  readonly view: DataView;
  readonly offset: number;
  /** How many bytes pass a buffer's range check, if only some do. */
  readonly kept?: number;
}

/** Undefined for what a buffer's range check drops. */
export type Locate = (wave: Wave, lane: number) => Place | undefined;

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

function inRegion(wave: Wave, region: Region, offset: number, access: Access): Place {
  const { size, align, reads, writes } = access;
  const view = region.check(offset, size, align, writes);
  if (reads && !writes) wave.stores.checkVectorLoad(region.base + offset);
  if (writes) wave.stores.record(region.base + offset, size, !access.returns);
  return { view, offset };
}

function inGlobal(wave: Wave, address: number, access: Access): Place {
  const region = regionAt(wave, address, access);
  const { image } = wave.block;
  if (region === image.region) image.checkAccess(address - region.base, access.size, access.writes);
  return inRegion(wave, region, address - region.base, access);
}

function inScratch(wave: Wave, lane: number, offset: number, { size, reads, writes }: Access, align: number): Place {
  if (reads && writes) throw new Fault("an atomic operation on scratch memory, which the hardware does not do");
  if (offset % align !== 0) throw new Fault(`misaligned ${size}-byte access at offset ${offset} of scratch`);
  return { view: scratchView(wave, offset, size, writes), offset: lane * wave.layout.scratchBytes + offset };
}

/** A lane's word of a register operand, or 0 if the form has none. */
function laneWord(site: Site, name: string, word = 0): (wave: Wave, lane: number) => number {
  const value = site.value(name);
  if (!value) return () => 0;
  if (value.kind === "constant" || value.file === "s") return (wave) => wave.word(value, word) >>> 0;
  return word < value.dwords ? (wave, lane) => wave.row(value, word)[lane] >>> 0 : () => 0;
}

export function ldsAddressing(site: Site, access: Access, offset: number): Locate {
  const address = laneWord(site, "addr");
  if (site.number("gds")) site.refuse("accesses to GDS");
  if (!site.family.hasLdsBound)
    return (wave, lane) => inRegion(wave, wave.block.lds, (address(wave, lane) + offset) | 0, access);
  site.reads.push(M0);
  const aligned = { ...access, align: 2 ** Math.ceil(Math.log2(access.size)) };
  return (wave, lane) => {
    const at = (address(wave, lane) + offset) | 0;
    const bound = wave.scalars[M0] >>> 0;
    if (at + access.size > bound) throw new Fault(`LDS address ${at} is past the bound of ${bound} in m0`);
    return inRegion(wave, wave.block.lds, at, aligned);
  };
}

function globalAddress(site: Site): (wave: Wave, lane: number) => number {
  const [low, high] = [laneWord(site, "vaddr"), laneWord(site, "vaddr", 1)];
  const [base, offset] = [site.value("saddr"), site.number("offset")];
  return (wave, lane) => (base ? wave.address(base) : high(wave, lane) * WINDOW_SIZE) + low(wave, lane) + offset;
}

export function globalAddressing(site: Site, access: Access): Locate {
  const address = globalAddress(site);
  return (wave, lane) => inGlobal(wave, address(wave, lane), access);
}

/** The register alone picks the aperture, whatever the offset adds. */
export function flatAddressing(site: Site, access: Access): Locate {
  const [address, high] = [globalAddress(site), laneWord(site, "vaddr", 1)];
  const align = site.family.hasUnalignedAccess ? 1 : Math.min(access.size, 4);
  return (wave, lane) => {
    const [at, window] = [address(wave, lane), high(wave, lane)];
    const offset = at - window * WINDOW_SIZE;
    if (window === SHARED_APERTURE) return inRegion(wave, wave.block.lds, offset, access);
    if (window !== PRIVATE_APERTURE) return inGlobal(wave, at, access);
    return inScratch(wave, lane, flatScratchOffset(wave, site) + offset, access, align);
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
  const [vector, scalar, offset] = [laneWord(site, "vaddr"), laneWord(site, "saddr"), site.number("offset")];
  const losesCarry = site.family.hasScratchCarryBug && site.value("vaddr") && site.value("saddr");
  return (wave, lane) => {
    const [own, shared] = [vector(wave, lane), scalar(wave, lane) + offset];
    if (losesCarry && (own & 3) + (shared & 3) > 3)
      throw new Fault(
        `adding the VGPR to the SGPR and offset carries out of bit 1, which ${site.family.processor} gets wrong`,
      );
    return inScratch(wave, lane, flatScratchOffset(wave, site) + own + shared, access, 1);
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
  const index = hasIndex ? laneWord(site, "vaddr") : () => 0;
  const vector = site.number("offen") ? laneWord(site, "vaddr", hasIndex) : () => 0;
  const [scalar, immediate] = [laneWord(site, "soffset"), site.number("offset")];
  const { size } = access;
  return (wave, lane) => {
    const { words, base, stride, records } = descriptorOf(wave, site.register("srsrc"));
    const offset = vector(wave, lane) + immediate;
    if (words[3] & ADDS_LANE) {
      if (hasIndex || (!site.family.hasUnalignedAccess && size > 4)) site.refuse("this access to interleaved scratch");
      const start = bufferScratchOffset(wave, words, base + scalar(wave, lane));
      if (site.family.hasScratchRangeCheck) return inScratch(wave, lane, start + offset, access, size);
      return inScratch(wave, lane, start + (offset | 0), access, 1);
    }
    if (words[1] < 0) site.refuse("accesses to swizzled buffers");
    const record = index(wave, lane);
    const inRange = Math.min(
      size,
      bytesInRange(site.family, hasIndex === 1, words[3], stride, records, record, offset),
    );
    // Each word of a load or a store is checked by itself.
    const kept = size <= 4 || (access.reads && access.writes) ? (inRange < size ? 0 : size) : inRange - (inRange % 4);
    if (kept <= 0) return undefined;
    const address = base + scalar(wave, lane) + record * stride + offset;
    return kept === size
      ? inGlobal(wave, address, access)
      : { ...inGlobal(wave, address, { ...access, size: kept }), kept };
  };
}
