// Instructions that move values between lanes, or between a lane and a scalar register.

import { checkSources } from "../checks/races.js";
import type { Site, Value } from "../site.js";
import type { Run, Wave } from "../wave.js";
import { field } from "./bits.js";

/** Each active lane reads `source` in another. Where that one is inactive, `inactive` says what it gets. */
function gather(
  site: Site,
  source: string,
  laneOf: (wave: Wave, lane: number) => number,
  inactive: "zero" | "read" | "kept",
): Run {
  const [from, to] = [site.register(source), site.register("vdst")];
  return (wave) => {
    if (site.unit === "LDS") wave.counters.issue(site);
    if (inactive === "zero") checkSources(site, wave, (lane) => laneOf(wave, lane));
    const [row, result] = [wave.row(from), wave.row(to)];
    const lanes = wave.activeLanes();
    const gathered = lanes.map((lane) => {
      const other = laneOf(wave, lane);
      if (inactive === "read" || wave.isActive(other)) return row[other];
      return inactive === "zero" ? 0 : result[lane];
    });
    for (const [index, lane] of lanes.entries()) result[lane] = gathered[index];
  };
}

/** The lane that a ds_permute's byte address names. */
function addressedLane(site: Site) {
  const [address, offset] = [site.register("addr"), site.number("offset")];
  const reach = site.family.hasHalfWavePermute ? 31 : site.isa.waveSize - 1;
  return (wave: Wave, lane: number) => (lane & ~reach) | (((wave.row(address)[lane] + offset) >> 2) & reach);
}

function swizzle(site: Site): Run {
  const pattern = site.number("offset");
  if (pattern >= 0xc000) site.refuse("ds_swizzle_b32's rotate and FFT modes");
  const [and, or, xor] = [0, 5, 10].map((at) => field(pattern, at, 5));
  const laneOf = (_: Wave, lane: number) =>
    pattern & 0x8000 ? (lane & ~3) | field(pattern, 2 * (lane & 3), 2) : (lane & 32) | (((lane & and) | or) ^ xor);
  return gather(site, "addr", laneOf, "zero");
}

/** A nibble of src1 and src2, or without src2 the lane's own src1, picks a lane of the same row, or of its neighbour. */
function permuteRows(site: Site, otherRow: number): Run {
  const selectors = [site.value("src1"), site.value("src2")] as Value[];
  const options = site.number("op_sel");
  const choice = (wave: Wave, lane: number) =>
    selectors[1] ? wave.word(selectors[(lane >> 3) & 1]) >> (4 * (lane & 7)) : wave.row(site.register("src1"))[lane];
  const laneOf = (wave: Wave, lane: number) => ((lane & ~15) ^ otherRow) | (choice(wave, lane) & 15);
  return gather(site, "src0", laneOf, options & 1 ? "read" : options & 2 ? "zero" : "kept");
}

function swap(site: Site, width: number): Run {
  const registers = [site.register("vdst"), site.register("src0")];
  const [firstAt, secondAt] = registers.map(({ high }) => (high ? 16 : 0));
  const put = (word: number, at: number, value: number) => (word & ~((2 ** width - 1) << at)) | (value << at);
  return (wave) => {
    const [first, second] = registers.map((register) => wave.row(register));
    for (const lane of wave.activeLanes()) {
      const [a, b] = [field(first[lane], firstAt, width), field(second[lane], secondAt, width)];
      first[lane] = put(first[lane], firstAt, b);
      second[lane] = put(second[lane], secondAt, a);
    }
  };
}

/** The lanes of vdst that have this bit in their number change places with those of src0 that haven't. */
function swapRows(site: Site, bit: number): Run {
  const registers = [site.register("vdst"), site.register("src0")];
  return (wave) => {
    if (wave.activeLanes().length < wave.size) site.refuse("a swap of rows in which some lanes are inactive");
    const [first, second] = registers.map((register) => wave.row(register));
    for (let lane = 0; lane < wave.size; lane++)
      if (lane & bit) [first[lane], second[lane - bit]] = [second[lane - bit], first[lane]];
  };
}

const chosenLane = (site: Site, wave: Wave) => wave.word(site.value("src1") as Value) & (wave.size - 1);

const LANES: Readonly<Record<string, (site: Site) => Run>> = {
  V_READFIRSTLANE_B32: (site) => (wave) =>
    wave.writeWords(site.register("vdst"), wave.row(site.register("src0"))[wave.activeLanes()[0] ?? 0]),
  V_READLANE_B32: (site) => (wave) =>
    wave.writeWords(site.register("vdst"), wave.row(site.register("src0"))[chosenLane(site, wave)]),
  V_WRITELANE_B32: (site) => (wave) => {
    wave.row(site.register("vdst"))[chosenLane(site, wave)] = wave.word(site.value("src0") as Value);
  },
  V_SWAP_B32: (site) => swap(site, 32),
  V_SWAP_B16: (site) => swap(site, 16),
  V_PERMLANE16_SWAP_B32: (site) => swapRows(site, 16),
  V_PERMLANE32_SWAP_B32: (site) => swapRows(site, 32),
  V_PERMLANE16_B32: (site) => permuteRows(site, 0),
  V_PERMLANEX16_B32: (site) => permuteRows(site, 16),
  V_PERMLANE16_VAR_B32: (site) => permuteRows(site, 0),
  V_PERMLANEX16_VAR_B32: (site) => permuteRows(site, 16),
  V_PERMLANE64_B32: (site) =>
    site.isa.waveSize === 32 ? () => {} : gather(site, "src0", (_, lane) => lane ^ 32, "read"),
  DS_SWIZZLE_B32: swizzle,
  DS_BPERMUTE_B32: (site) => gather(site, "data0", addressedLane(site), "zero"),
  DS_PERMUTE_B32(site) {
    const laneOf = addressedLane(site);
    return (wave) => {
      wave.counters.issue(site);
      const scattered = new Int32Array(wave.size);
      for (const lane of wave.activeLanes()) scattered[laneOf(wave, lane)] = wave.row(site.register("data0"))[lane];
      for (const lane of wave.activeLanes()) wave.row(site.register("vdst"))[lane] = scattered[lane];
    };
  },
};

export function laneInstruction(site: Site): Run | undefined {
  return LANES[site.name]?.(site);
}
