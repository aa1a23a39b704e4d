// The special registers. Time is the count of steps, so that every run is the same.

import type { Triple } from "../backend.js";
import { volumeOf } from "../cpu/scheduler.js";
import { WARP_SIZE } from "../cpu/threads.js";
import type { PtxThread } from "./thread.js";

type Read = (thread: PtxThread) => number;

/** Without a stated size, each block is a cluster. */
const clusterOf = ({ block }: PtxThread): Triple => block.shape.cluster ?? [1, 1, 1];
const placeInCluster = (thread: PtxThread) => thread.block.id.map((id, axis) => id % clusterOf(thread)[axis]);

const TRIPLES: Record<string, (thread: PtxThread) => readonly number[]> = {
  tid: ({ id }) => id,
  ntid: ({ block }) => block.shape.block,
  ctaid: ({ block }) => block.id,
  nctaid: ({ block }) => block.shape.grid,
  clusterid: (thread) => thread.block.id.map((id, axis) => Math.floor(id / clusterOf(thread)[axis])),
  nclusterid: (thread) => thread.block.shape.grid.map((blocks, axis) => blocks / clusterOf(thread)[axis]),
  cluster_ctaid: placeInCluster,
  cluster_nctaid: clusterOf,
};

const SCALARS: Record<string, Read> = {
  laneid: ({ lane }) => lane,
  warpid: ({ index }) => Math.floor(index / WARP_SIZE),
  nwarpid: () => 64,
  smid: () => 0,
  nsmid: () => 1,
  gridid: () => 1,
  cluster_ctarank: (thread) =>
    placeInCluster(thread).reduceRight((rank, id, axis) => rank * clusterOf(thread)[axis] + id, 0),
  cluster_nctarank: (thread) => volumeOf(clusterOf(thread)),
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
