// Loads, stores and atomics: what moves between registers and the place that addresses.ts finds.

import { once } from "../../../ir/support/memo.js";
import type { Register } from "../../../targets/amdgpu/isa/instruction.js";
import { wordsOf } from "../../cpu/bits.js";
import { generate, js, type Source } from "../../cpu/generate.js";
import { Fault, GARBAGE } from "../../cpu/memory.js";
import { AccessCheck } from "../checks/races.js";
import { hex, type Site, slotOf } from "../site.js";
import type { Run, Wave } from "../wave.js";
import type { Access, Locate } from "./addresses.js";
import * as addresses from "./addresses.js";
import { atomicOf } from "./atomics.js";
import { field } from "./bits.js";
import { u32, u64 } from "./operation.js";
import { Places } from "./places.js";
import { bigintOf } from "./values.js";

const ADDRESSING: Readonly<Record<string, (site: Site, access: Access) => Locate>> = {
  DS: (site, access) => addresses.ldsAddressing(site, access, site.number("offset")),
  FLAT: (site, access) => addresses.globalAddressing(site, access, true),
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
  return addressing && (transfer(site, addressing) ?? atomic(site, addressing));
}

const PLACES = [new Places(), new Places()];

/** Moves the lanes' data for one of the instruction's addresses. */
type Move = (wave: Wave, places: Places, lanes: readonly number[], part: number) => void;

const ALONE = Array.from({ length: 64 }, (_, lane) => [lane]);

/** All addresses are read before any register is written. */
function accessing(site: Site, access: Access, locators: readonly Locate[], move: Move): Run {
  const check = new AccessCheck(site, access);
  return (wave) => {
    const { watcher } = wave.block;
    const lanes = wave.activeLanes();
    if (watcher) {
      wave.counters.issue(site, addresses.countingUnit(wave, site));
      check.begin(watcher, wave);
    }
    for (let part = 0; part < locators.length; part++) {
      PLACES[part].common = undefined;
      locators[part](wave, PLACES[part]);
    }
    for (let part = 0; part < locators.length; part++) {
      // The search for races looks at what each lane's write has changed.
      if (watcher) {
        for (const lane of lanes) {
          wave.lane = lane;
          check.lane(watcher, wave, PLACES[part], lane);
          if (access.writes) move(wave, PLACES[part], ALONE[lane], part);
        }
      }
      if (!watcher || !access.writes) move(wave, PLACES[part], lanes, part);
    }
    wave.lane = -1;
  };
}

type Mover = (places: Places, lanes: readonly number[], row: Int32Array, at: number, kept: number) => void;

const UNITS = { 1: [js`Int8`, js`Uint8`], 2: [js`Int16`, js`Uint16`], 4: [js`Int32`, js`Int32`] };
const movers = new Map<string, Mover>();

/** Between a register and the word `at` of each lane's access. A load keeps the register's bits in `kept`. */
const moverOf = (reads: boolean, size: 1 | 2 | 4, signed: boolean, shift: number, mask: number) =>
  once(movers, `${[reads, size, signed, shift, mask]}`, () => {
    const unit = UNITS[size][signed ? 0 : 1];
    const step = (view: Source, isReached: Source) =>
      reads
        ? js`row[lane] = row[lane] & kept | ((${isReached} ? ${view}.get${unit}(offsets[lane] + at, true) : 0) & ${mask}) << ${shift};`
        : js`if (${isReached}) ${view}.set${unit}(offsets[lane] + at, row[lane] >> ${shift}, true);`;
    const loop = (body: Source) =>
      js`for (let index = 0; index < lanes.length; index++) { const lane = lanes[index]; ${body} }`;
    return generate(js`({ common, offsets, views, sizes }, lanes, row, at, kept) => {
      const view = common?.view;
      if (view) ${loop(step(js`view`, js`true`))} else ${loop(step(js`views[lane]`, js`at < sizes[lane]`))}
    }`);
  });

type Addressing = (typeof ADDRESSING)[string];

const firstOf = (site: Site, ...names: string[]) => site.register(names.find((name) => site.value(name)) ?? "");

function transfer(site: Site, addressing: Addressing): Run | undefined {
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
  const mover = moverOf(
    reads,
    Math.min(size, 4) as 1 | 2 | 4,
    /^(I|SBYTE|SSHORT)/.test(type),
    shift,
    isHalf ? 0xffff : -1,
  );
  const first = slotOf(reads ? firstOf(site, "vdst", "vdata") : firstOf(site, "vdata", "data0"));
  const slots = [first, pair && !reads ? slotOf(site.register("data1")) : first + size / 4];
  const hasEcc = site.family.targetFeatures.includes("sramecc");
  return accessing(site, access, locators, ({ rows, block }, places, lanes, part) => {
    // With SRAM ECC, a load of one half clears the other, and code that may run with it can't count on either.
    const keeps = isHalf && !(hasEcc && block.image.object.features.get("sramecc") !== false);
    for (let at = 0; at < size; at += 4)
      mover(places, lanes, rows[slots[part] + (at >> 2)], at, keeps ? ~(0xffff << shift) : 0);
  });
}

/**
 * Each lane reads 8 bytes. Those of a row of 16 lanes, in order, are a matrix with 16 columns, and each lane gets a column.
 */
function transposedRead(site: Site): Run {
  const size = site.name.endsWith("B16") ? 2 : 1;
  const access = { size: 8, align: 8, reads: true, writes: false, returns: true };
  const result = site.register("vdst");
  const gather = accessing(site, access, [ADDRESSING.DS(site, access)], (wave, { offsets }, lanes) => {
    for (const lane of lanes) {
      for (const word of [0, 1]) wave.row(result, word)[lane] = 0;
      for (let byte = 0; byte < 8; byte++) {
        const from = (16 * Math.floor(byte / size) + (lane & 15)) * size + (byte % size);
        const other = (lane & ~15) + (from >> 3);
        wave.row(result, byte >> 2)[lane] |= wave.block.lds.bytes[offsets[other] + (from & 7)] << (8 * (byte & 3));
      }
    }
  });
  return (wave) => {
    if (wave.activeLanes().length < wave.size) throw new Fault("needs every lane to be active");
    gather(wave);
  };
}

function atomic(site: Site, addressing: Addressing): Run | undefined {
  const { update, bits } = atomicOf(site) ?? {};
  if (!update || !bits) return undefined;
  const words = bits / 32;
  const result = site.value("vdst") as Register | undefined;
  const access = { size: 4 * words, align: 4 * words, reads: true, writes: true, returns: !!result };
  const data = firstOf(site, "vdata", "data0");
  const second = site.value("data1") ? slotOf(site.register("data1")) : slotOf(data) + data.dwords - words;
  const type = bits === 64 ? u64 : u32;
  const datum = ({ rows }: Wave, slot: number, lane: number) =>
    bigintOf(type, rows[slot][lane], rows[slot + words - 1][lane]);
  return accessing(site, access, [addressing(site, access)], (wave, { common, views, offsets, sizes }, lanes) => {
    for (const lane of lanes) {
      const view = common?.view ?? (sizes[lane] > 0 ? views[lane] : undefined);
      const old = [0, words - 1].map((word) => view?.getInt32(offsets[lane] + 4 * word, true) ?? 0);
      const value = wordsOf(
        update(bigintOf(type, old[0], old[1]), datum(wave, slotOf(data), lane), datum(wave, second, lane)),
      );
      for (let word = 0; word < words; word++) {
        view?.setInt32(offsets[lane] + 4 * word, value[word], true);
        if (result) wave.row(result, word)[lane] = old[word];
      }
    }
  });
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
