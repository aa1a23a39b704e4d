// Loads, stores and atomics: what moves between registers and the place that addresses.ts finds.

import type { Register } from "../../../targets/amdgpu/isa/instruction.js";
import { Fault, GARBAGE } from "../../cpu/memory.js";
import { hex, type Site, slotOf } from "../site.js";
import type { Run, Wave } from "../wave.js";
import type { Access, Locate, Place } from "./addresses.js";
import * as addresses from "./addresses.js";
import { atomicOf } from "./atomics.js";
import { field } from "./bits.js";
import { u32, u64 } from "./operation.js";
import { bigintOf } from "./values.js";

const ADDRESSING: Readonly<Record<string, (site: Site, access: Access) => Locate>> = {
  DS: (site, access) => addresses.ldsAddressing(site, access, site.number("offset")),
  FLAT: addresses.flatAddressing,
  GLOBAL: addresses.globalAddressing,
  SCRATCH: addresses.scratchAddressing,
  BUFFER: addresses.bufferAddressing,
};

const TRANSFER = /^[A-Z]+_(LOAD|READ|STORE|WRITE)(2|2ST64)?_([US]?(?:BYTE|SHORT)|DWORD(?:X\d)?|[BUI]\d+)(_D16)?(_HI)?$/;

function sizeOf(type: string): number {
  if (type.startsWith("DWORD")) return 4 * Number(type.slice("DWORDX".length) || 1);
  return type.endsWith("BYTE") ? 1 : type.endsWith("SHORT") ? 2 : Number(type.slice(1)) / 8;
}

export function memoryInstruction(site: Site): Run | undefined {
  if (site.unit === "SMEM") return scalarLoad(site);
  if (site.name.includes("_TR_B")) return transposedRead(site);
  const addressing = ADDRESSING[site.name.split("_")[0]];
  const perLane = addressing && (transfer(site, addressing) ?? atomic(site, addressing));
  if (!perLane) return undefined;
  return (wave) => {
    wave.counters.issue(site, addresses.countingUnit(wave, site));
    for (const lane of wave.activeLanes()) {
      wave.lane = lane;
      perLane(wave, lane);
    }
    wave.lane = -1;
  };
}

type PerLane = (wave: Wave, lane: number) => void;
type Addressing = (typeof ADDRESSING)[string];

const firstOf = (site: Site, ...names: string[]) => site.register(names.find((name) => site.value(name)) ?? "");

function transfer(site: Site, addressing: Addressing): PerLane | undefined {
  const [, verb, pair, type, isHalf, isHigh] = TRANSFER.exec(site.name) ?? [];
  if (!verb) return undefined;
  const size = sizeOf(type);
  const reads = verb === "LOAD" || verb === "READ";
  const access = { size, align: 1, reads, writes: !reads, returns: reads };
  const stride = size * (pair === "2ST64" ? 64 : 1);
  const locators = pair
    ? ["offset0", "offset1"].map((name) => addresses.ldsAddressing(site, access, site.number(name) * stride))
    : [addressing(site, access)];
  const shift = isHigh ? 16 : 0;

  if (!reads) {
    const slots = (pair ? [site.register("data0"), site.register("data1")] : [firstOf(site, "vdata", "data0")]).map(
      slotOf,
    );
    return (wave, lane) => {
      for (let part = 0; part < slots.length; part++) {
        const place = locators[part](wave, lane);
        for (let at = 0; place && at < (place.kept ?? size); at += 4)
          write(place, at, size, wave.rows[slots[part] + at / 4][lane] >> shift);
      }
    };
  }
  const signed = /^(I|SBYTE|SSHORT)/.test(type);
  const first = slotOf(firstOf(site, "vdst", "vdata"));
  // With SRAM ECC, a load of one half clears the other, and code that may run with it can't count on either.
  const mayClear = (wave: Wave) =>
    site.family.targetFeatures.includes("sramecc") && wave.block.image.object.features.get("sramecc") !== false;
  return (wave, lane) => {
    let slot = first;
    for (const place of locators.map((locate) => locate(wave, lane))) {
      for (let at = 0; at < size; at += 4) {
        const value = place && at < (place.kept ?? size) ? read(place, at, size, signed) : 0;
        const row = wave.rows[slot++];
        if (!isHalf) row[lane] = value;
        else row[lane] = (mayClear(wave) ? 0 : row[lane] & ~(0xffff << shift)) | ((value & 0xffff) << shift);
      }
    }
  };
}

/**
 * Each lane reads 8 bytes. Those of a row of 16 lanes, in order, are a matrix with 16 columns, and each lane gets a column.
 */
function transposedRead(site: Site): Run {
  const size = site.name.endsWith("B16") ? 2 : 1;
  const locate = ADDRESSING.DS(site, { size: 8, align: 8, reads: true, writes: false, returns: true });
  const result = site.register("vdst");
  return (wave) => {
    if (wave.activeLanes().length < wave.size) throw new Fault("needs every lane to be active");
    wave.counters.issue(site);
    const places = wave.activeLanes().map((lane) => locate(wave, lane) as Place);
    for (const lane of wave.activeLanes()) {
      for (const word of [0, 1]) wave.row(result, word)[lane] = 0;
      for (let byte = 0; byte < 8; byte++) {
        const from = (16 * Math.floor(byte / size) + (lane & 15)) * size + (byte % size);
        const { view, offset } = places[(lane & ~15) + (from >> 3)];
        wave.row(result, byte >> 2)[lane] |= view.getUint8(offset + (from & 7)) << (8 * (byte & 3));
      }
    }
  };
}

function read({ view, offset }: Place, at: number, size: number, signed: boolean): number {
  if (size >= 4) return view.getInt32(offset + at, true);
  if (size === 2) return signed ? view.getInt16(offset, true) : view.getUint16(offset, true);
  return signed ? view.getInt8(offset) : view.getUint8(offset);
}

function write({ view, offset }: Place, at: number, size: number, value: number): void {
  if (size >= 4) view.setInt32(offset + at, value, true);
  else if (size === 2) view.setInt16(offset, value, true);
  else view.setInt8(offset, value);
}

function atomic(site: Site, addressing: Addressing): PerLane | undefined {
  const { update, bits } = atomicOf(site) ?? {};
  if (!update || !bits) return undefined;
  const words = bits / 32;
  const result = site.value("vdst") as Register | undefined;
  const locate = addressing(site, { size: 4 * words, align: 4 * words, reads: true, writes: true, returns: !!result });
  const data = firstOf(site, "vdata", "data0");
  const second = site.value("data1") ? slotOf(site.register("data1")) : slotOf(data) + data.dwords - words;
  const type = bits === 64 ? u64 : u32;
  const datum = ({ rows }: Wave, slot: number, lane: number) =>
    bigintOf(type, rows[slot][lane], rows[slot + words - 1][lane]);
  return (wave, lane) => {
    const place = locate(wave, lane);
    const old = [0, words - 1].map((word) => (place ? read(place, 4 * word, 4, false) : 0));
    const value = update(bigintOf(type, old[0], old[1]), datum(wave, slotOf(data), lane), datum(wave, second, lane));
    for (let word = 0; word < words; word++) {
      if (place) write(place, 4 * word, 4, Number(BigInt.asIntN(32, value >> BigInt(32 * word))));
      if (result) wave.row(result, word)[lane] = old[word];
    }
  };
}

function scalarLoad(site: Site): Run | undefined {
  if (!site.name.includes("_LOAD_")) return undefined;
  const [result, base, added] = [site.register("sdata"), site.register("sbase"), site.value("soffset")];
  const [, sign, bits] = /_([IU])(8|16)$/.exec(site.name) ?? [];
  const size = bits ? Number(bits) / 8 : 4 * result.dwords;
  const access = { size, align: Math.min(size, 4), reads: true, writes: false, returns: true };
  return (wave) => {
    wave.counters.issue(site);
    const offset = site.number("offset") + (added ? wave.word(added) >>> 0 : 0);
    const buffer = base.dwords === 4 ? addresses.descriptorOf(wave, base) : undefined;
    const inRange = buffer ? Math.min(size, buffer.records * (buffer.stride || 1) - offset) : size;
    const address = (buffer?.base ?? wave.address(base)) + offset;
    wave.scalars.fill(0, result.index, result.index + result.dwords);
    if (inRange <= 0) return;
    const region = addresses.regionAt(wave, address, access);
    const at = address - region.base;
    if (at % access.align !== 0)
      throw new Fault(`misaligned scalar load at ${hex(address)}; the hardware drops the low bits`);
    // Compilers widen a load within an aligned block, which can't reach another page.
    const isWidened = at % size === 0 || (at % 16) + size <= 16;
    const view = region.check(at, isWidened ? 1 : inRange, 1, false);
    wave.stores.checkScalarLoad(address, inRange);
    for (let byte = 0; byte < inRange; byte++) {
      const value = at + byte < view.byteLength ? view.getUint8(at + byte) : GARBAGE;
      wave.scalars[result.index + (byte >> 2)] |= value << (8 * (byte & 3));
    }
    if (sign === "I") wave.scalars[result.index] = field(wave.scalars[result.index], 0, 8 * size, true);
  };
}
