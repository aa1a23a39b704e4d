// What a kernel's cluster size does to its launch.

import { fail } from "../../ir/support/diagnostics.js";
import type { Shape, Triple } from "../backend.js";

export interface Clusters {
  readonly size: Triple;
  /** A launch's grid is in clusters, and not in blocks. */
  readonly areCounted: boolean;
}

export function inClusters(shape: Shape, clusters: Clusters | undefined): Shape {
  if (!clusters) return shape;
  const { size, areCounted } = clusters;
  const [x, y, z] = shape.grid.map((count, axis) => (areCounted ? count * size[axis] : count));
  const grid: Triple = [x, y, z];
  if (grid.some((blocks, axis) => blocks % size[axis] !== 0))
    fail(`a grid of ${grid.join(" x ")} blocks doesn't divide into the kernel's clusters of ${size.join(" x ")}`);
  return { ...shape, grid, cluster: size };
}
