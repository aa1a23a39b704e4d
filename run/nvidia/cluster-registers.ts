// The special registers that say where a block is in its cluster, by their names in PTX.

import type { Triple } from "../backend.js";
import { volumeOf } from "../cpu/scheduler.js";
import type { Thread } from "../cpu/threads.js";

/** Without a stated size, each block is a cluster. */
const clusterOf = ({ block }: Thread): Triple => block.shape.cluster ?? [1, 1, 1];
const placeInCluster = (thread: Thread) => thread.block.id.map((id, axis) => id % clusterOf(thread)[axis]);

export const CLUSTER_TRIPLES: Record<string, (thread: Thread) => readonly number[]> = {
  clusterid: (thread) => thread.block.id.map((id, axis) => Math.floor(id / clusterOf(thread)[axis])),
  nclusterid: (thread) => thread.block.shape.grid.map((blocks, axis) => blocks / clusterOf(thread)[axis]),
  cluster_ctaid: placeInCluster,
  cluster_nctaid: clusterOf,
};

export const CLUSTER_SCALARS: Record<string, (thread: Thread) => number> = {
  cluster_ctarank: (thread) =>
    placeInCluster(thread).reduceRight((rank, id, axis) => rank * clusterOf(thread)[axis] + id, 0),
  cluster_nctarank: (thread) => volumeOf(clusterOf(thread)),
};
