// How the IR's address spaces lie on the checked memory.

import type { DataLayout } from "../../ir/core/layout.js";
import { Space } from "../../ir/core/types.js";
import { Space as MemorySpace, type ThreadMemory } from "../cpu/memory.js";

/** NVIDIA's shared memory of a whole cluster, of which a thread can reach only its own block's here. */
const CLUSTER_SPACE = 7;

/** Wide constant pointers are generic ones, since on AMD's GPUs and in OpenCL they may point into any buffer. */
export function memorySpace(layout: DataLayout, space: number): MemorySpace {
  if (space === Space.Global) return MemorySpace.Global;
  if (space === Space.Shared || (space === CLUSTER_SPACE && !layout.isAmdgpu)) return MemorySpace.Shared;
  if (space === Space.Private) return MemorySpace.Local;
  return space === Space.Constant && layout.pointerBits(space) < 64 ? MemorySpace.Constant : MemorySpace.Generic;
}

export type Windows = Pick<ThreadMemory, "windowBase">;

/** For the address of an object. */
export function moveAddress(windows: Windows, from: MemorySpace, to: MemorySpace, address: bigint): bigint {
  return address + BigInt(windows.windowBase(from) - windows.windowBase(to));
}

/** What an `addrspacecast` between two of the IR's spaces does. */
export function castAddress(layout: DataLayout, windows: Windows, from: number, to: number, address: bigint): bigint {
  if (address === BigInt(layout.nullAddress(from))) return BigInt(layout.nullAddress(to));
  return moveAddress(windows, memorySpace(layout, from), memorySpace(layout, to), address);
}
