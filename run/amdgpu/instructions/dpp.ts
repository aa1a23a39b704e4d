// DPP: the first source comes from another lane.

import { checkSources } from "../checks/races.js";
import type { Site } from "../site.js";
import type { Wave } from "../wave.js";

export interface Exchange {
  /** The lanes that compute and write. */
  enabledLanes(wave: Wave): readonly number[];
  /** Fills `into` with what each lane reads of a row. */
  move(wave: Wave, row: Int32Array, into: Int32Array): Int32Array;
}

const NO_LANE = -1;
const DPP8_FETCHES_INACTIVE = 2;

/** Rows have 16 lanes. */
function sourceLane(control: number, lane: number): number {
  const [row, column, count] = [lane & ~15, lane & 15, control & 15];
  if (control < 0x100) return (lane & ~3) | ((control >> (2 * (lane & 3))) & 3);
  const inRow = (other: number) => (other >= 0 && other < 16 ? row + other : NO_LANE);
  const byGroup = new Map([
    [0x100, inRow(column + count)], // row_shl
    [0x110, inRow(column - count)], // row_shr
    [0x120, inRow((column - count) & 15)], // row_ror
    [0x150, inRow(count)], // row_share, row_newbcast
    [0x160, inRow(column ^ count)], // row_xmask
  ]);
  const byControl = new Map([
    [0x130, lane < 63 ? lane + 1 : NO_LANE], // wave_shl
    [0x134, (lane + 1) & 63], // wave_rol
    [0x138, lane - 1], // wave_shr
    [0x13c, (lane - 1) & 63], // wave_ror
    [0x140, lane ^ 15], // row_mirror
    [0x141, lane ^ 7], // row_half_mirror
    [0x142, row - 1], // row_bcast:15
    [0x143, lane >= 32 ? 31 : NO_LANE], // row_bcast:31
  ]);
  return byGroup.get(control & ~15) ?? byControl.get(control) ?? NO_LANE;
}

export function exchangeOf(site: Site): Exchange | undefined {
  const { operands } = site.instruction;
  const isDpp8 = "dpp8" in operands;
  if (!isDpp8 && !("dpp_ctrl" in operands)) return undefined;
  const sources = Array.from({ length: site.isa.waveSize }, (_, lane) =>
    isDpp8 ? (lane & ~7) | ((site.number("dpp8") >> (3 * (lane & 7))) & 7) : sourceLane(site.number("dpp_ctrl"), lane),
  );
  const fetchesInactive = site.number("fi") === 1 || site.number("dpp8_fi") === DPP8_FETCHES_INACTIVE;
  const hasSource = (wave: Wave, lane: number) =>
    sources[lane] >= 0 && (fetchesInactive || wave.isActive(sources[lane]));
  const [rows, banks, readsZero] = ["row_mask", "bank_mask", "bound_ctrl"].map((name) => site.number(name));
  const isEnabled = (wave: Wave, lane: number) =>
    (rows >> (lane >> 4)) & (banks >> ((lane >> 2) & 3)) & 1 && (readsZero || hasSource(wave, lane));
  return {
    enabledLanes(wave) {
      // Without bound_ctrl, a lane whose source is absent keeps what the program chose for it.
      if (readsZero && !fetchesInactive) checkSources(site, wave, (lane) => sources[lane]);
      return wave.activeLanes().filter((lane) => isDpp8 || isEnabled(wave, lane));
    },
    move(wave, row, into) {
      for (let lane = 0; lane < wave.size; lane++) into[lane] = hasSource(wave, lane) ? row[sources[lane]] : 0;
      return into;
    },
  };
}
