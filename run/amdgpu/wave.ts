// The state of one wave, and of the block that it belongs to.

import type { Register } from "../../targets/amdgpu/isa/instruction.js";
import type { Triple } from "../backend.js";
import { Agent, Team } from "../checks/order.js";
import type { Watcher } from "../checks/watcher.js";
import { wordsOf } from "../cpu/bits.js";
import type { Hostcalls } from "../cpu/hostcalls.js";
import { Fault, type Memory, type Region } from "../cpu/memory.js";
import type { Counters } from "./checks/counters.js";
import { Hazards } from "./checks/hazards.js";
import { BlockStores, WaveStores } from "./checks/stores.js";
import type { Image } from "./image.js";
import { EXEC, FIRST_AGPR, FIRST_VGPR, M0, NULL, SCC, slotOf, type Value, VCC } from "./site.js";

/** The high words of flat addresses in LDS and in scratch. Memory maps nothing there. */
export const SHARED_APERTURE = 2;
export const PRIVATE_APERTURE = 4;

/** Where gfx1030's FLAT_SCRATCH is kept: it is no operand, and these two numbers name no register. */
export const FLAT_SCRATCH_HWREG = 128;

const VCCZ = 251;
const EXECZ = 252;
/** src_shared_base, src_shared_limit, src_private_base and src_private_limit. */
const APERTURES: Readonly<Record<number, readonly [low: number, high: number]>> = {
  235: [0, SHARED_APERTURE],
  236: [-1, SHARED_APERTURE],
  237: [0, PRIVATE_APERTURE],
  238: [-1, PRIVATE_APERTURE],
};

/** Each word differs from its neighbours, and is a wild address and a huge number. */
const GARBAGE = Int32Array.from(
  { length: 512 * 64 },
  (_, index) => 0x70000000 | (Math.imul(index + 1, 0x9e3779b1) >>> 4),
);

const SCALAR_GARBAGE = GARBAGE.subarray(1000, 1000 + FIRST_VGPR);

export type Run = (wave: Wave) => void;

export class Block {
  readonly waves: Wave[] = [];
  readonly stores = new BlockStores();
  steps = 0;

  constructor(
    readonly memory: Memory,
    readonly image: Image,
    readonly id: Triple,
    readonly lds: Region,
    readonly hostcalls?: Hostcalls,
    /** Without it, nothing is checked but what would stop the simulator. */
    readonly watcher?: Watcher,
    readonly team = new Team(0, 0),
  ) {}
}

export interface WaveLayout {
  readonly size: number;
  readonly vgprs: number;
  readonly agprs: number;
  /** For each lane. */
  readonly scratchBytes: number;
}

export class Wave {
  readonly size: number;
  readonly scalars = new Int32Array(FIRST_VGPR);
  /** By slot: a word for each lane. */
  readonly rows = new Array<Int32Array>(FIRST_AGPR);
  block!: Block;
  agent!: Agent;
  hazards!: Hazards;
  stores!: WaveStores;
  state: "running" | "at barrier" | "ended" = "running";
  /** It is between the two halves of a barrier. */
  hasSignalled = false;
  pc = 0;
  /** The MODE register. */
  mode = 0;
  /** Between s_set_gpr_idx_on and s_set_gpr_idx_off. */
  indexesVgprs = false;
  /** The lane whose access is under way, for messages; -1 otherwise. */
  lane = -1;
  /** Lane after lane. Made at the first access. */
  scratch: DataView | undefined;
  scratchWritten: Uint8Array | undefined;
  private readonly words: Int32Array;
  private lanes: number[] = [];
  private lanesLow = 0;
  private lanesHigh = 0;

  constructor(
    block: Block,
    readonly index: number,
    readonly threads: number,
    readonly layout: WaveLayout,
    readonly counters: Counters,
  ) {
    const { size, vgprs, agprs } = layout;
    this.size = size;
    this.words = new Int32Array((vgprs + agprs) * size);
    for (let row = 0; row < vgprs + agprs; row++) {
      const slot = row < vgprs ? FIRST_VGPR + row : FIRST_AGPR + row - vgprs;
      this.rows[slot] = this.words.subarray(row * size, (row + 1) * size);
    }
    this.start(block);
  }

  /** A wave that has ended may start again in another block, since making one takes longer than many run. */
  start(block: Block): void {
    const { index, threads, counters, scalars, words } = this;
    this.block = block;
    this.agent = new Agent(block.team, block.team.first + index * this.size, threads);
    this.hazards = new Hazards();
    this.stores = new WaveStores(block.stores, index, counters);
    counters.drain();
    this.state = "running";
    this.hasSignalled = this.indexesVgprs = false;
    this.scratch = this.scratchWritten = undefined;
    words.set(GARBAGE.subarray(0, words.length));
    scalars.set(SCALAR_GARBAGE);
    // The worst garbage for a register that bounds LDS addresses.
    scalars[M0] = 0;
    scalars[SCC] = 1;
    scalars[EXEC] = 2 ** Math.min(threads, 32) - 1;
    scalars[EXEC + 1] = 2 ** Math.max(threads - 32, 0) - 1;
  }

  /** The lanes that EXEC has, in order. The array is never changed. */
  activeLanes(): readonly number[] {
    const low = this.scalars[EXEC];
    const high = this.scalars[EXEC + 1];
    if (low !== this.lanesLow || high !== this.lanesHigh) {
      this.lanes = [];
      for (let lane = 0; lane < this.size; lane++) if (this.isActive(lane)) this.lanes.push(lane);
      this.lanesLow = low;
      this.lanesHigh = high;
    }
    return this.lanes;
  }

  isActive(lane: number): boolean {
    return ((this.scalars[EXEC + (lane >> 5)] >>> lane) & 1) === 1;
  }

  /** Whether VCC or EXEC has no lane. */
  isEmpty(mask: number): boolean {
    return this.scalars[mask] === 0 && (this.size === 32 || this.scalars[mask + 1] === 0);
  }

  /** One signed word of a constant or of a scalar register. */
  word(value: Value, word = 0): number {
    if (value.kind === "constant") return (word ? value.high : value.low) | 0;
    const { index } = value;
    if (index <= EXEC + 1) return index === NULL ? 0 : this.scalars[index + word];
    if (index in APERTURES) return APERTURES[index][word];
    if (index < VCCZ || index > SCC)
      throw new Fault("reads a register that is only for graphics, which is not simulated");
    if (word > 0) return 0;
    return index === VCCZ || index === EXECZ ? Number(this.isEmpty(index === VCCZ ? VCC : EXEC)) : this.scalars[SCC];
  }

  /** Two words as an unsigned number, which is exact for any address that is mapped. */
  address(value: Value): number {
    return (this.word(value, 1) >>> 0) * 2 ** 32 + (this.word(value) >>> 0);
  }

  row(register: Register, word = 0): Int32Array {
    return this.rows[slotOf(register) + word];
  }

  /** To a scalar register or pair. */
  write(register: Register, value: bigint): void {
    const words = wordsOf(value);
    this.writeWords(register, words[0], words[1]);
  }

  writeWords({ index, dwords }: Register, low: number, high = 0): void {
    if (index === NULL) return;
    this.scalars[index] = low;
    if (dwords > 1) this.scalars[index + 1] = high;
  }
}
