// The special registers. Time is the count of steps, so that every run is the same.

import { NOWHERE } from "../../ir/support/sources.js";
import { WARP_SIZE } from "../cpu/threads.js";
import { CLUSTER_SCALARS, CLUSTER_TRIPLES } from "../nvidia/cluster-registers.js";
import type { Variable } from "./syntax.js";
import type { PtxThread } from "./thread.js";
import { TYPES, type Type } from "./types.js";

type Read = (thread: PtxThread) => number;

const TRIPLES: Record<string, (thread: PtxThread) => readonly number[]> = {
  tid: ({ id }) => id,
  ntid: ({ block }) => block.shape.block,
  ctaid: ({ block }) => block.id,
  nctaid: ({ block }) => block.shape.grid,
  ...CLUSTER_TRIPLES,
};

const SCALARS: Record<string, Read> = {
  laneid: ({ lane }) => lane,
  warpid: ({ index }) => Math.floor(index / WARP_SIZE),
  nwarpid: () => 64,
  smid: () => 0,
  nsmid: () => 1,
  gridid: () => 1,
  ...CLUSTER_SCALARS,
  is_explicit_cluster: ({ block }) => Number(block.shape.cluster !== undefined),
  lanemask_eq: ({ lane }) => 1 << lane,
  lanemask_lt: ({ lane }) => ~(-1 << lane),
  lanemask_le: ({ lane }) => ~(-2 << lane),
  lanemask_ge: ({ lane }) => -1 << lane,
  lanemask_gt: ({ lane }) => -2 << lane,
  dynamic_smem_size: ({ block }) => block.shape.sharedBytes,
};

/** Fixed for the life of a thread. */
export const SPECIAL_REGISTERS: ReadonlyMap<string, Read> = new Map([
  ...Object.entries(SCALARS).map(([name, read]): [string, Read] => [`%${name}`, read]),
  ...Object.entries(TRIPLES).flatMap(([name, read]) =>
    [..."xyzw"].map((axis, index): [string, Read] => [`%${name}.${axis}`, (thread) => read(thread)[index] ?? 0]),
  ),
]);

/** The register holds the address of shared memory that the driver sets aside. Cooperative groups count on 288 bytes there. */
export const RESERVED_SHARED: Variable = {
  kind: "variable",
  name: "%reserved_smem_offset_1",
  space: "shared",
  type: TYPES.get("b8") as Type,
  lanes: 1,
  size: 288,
  align: 16,
  isArray: true,
  isExtern: false,
  isPointer: false,
  position: NOWHERE,
};

const now: Read = ({ block, fuel }) => block.steps - fuel;
const nowHigh: Read = (thread) => Math.floor(now(thread) / 2 ** 32);

export const CLOCKS: ReadonlyMap<string, Read> = new Map([
  ["%clock", now],
  ["%clock_hi", nowHigh],
  ["%clock64", now],
  ["%globaltimer", now],
  ["%globaltimer_lo", now],
  ["%globaltimer_hi", nowHigh],
]);
