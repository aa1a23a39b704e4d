// How the IR's address spaces lie on the checked memory. Null is 0 in each, and no object is there.

import type { DataLayout } from "../../ir/layout.js";
import { Space } from "../../ir/types.js";
import { Space as MemorySpace, type ThreadMemory } from "../cpu/memory.js";

/** Wide constant pointers are generic ones, since on AMD's GPUs and in OpenCL they may point into any buffer. */
export function memorySpace(layout: DataLayout, space: number): MemorySpace {
  if (space === Space.Global) return MemorySpace.Global;
  if (space === Space.Shared) return MemorySpace.Shared;
  if (space === Space.Private) return MemorySpace.Local;
  return space === Space.Constant && layout.pointerBits(space) < 64 ? MemorySpace.Constant : MemorySpace.Generic;
}

export type Windows = Pick<ThreadMemory, "windowBase">;

export function castAddress(windows: Windows, from: MemorySpace, to: MemorySpace, address: bigint): bigint {
  return address === 0n ? 0n : address + BigInt(windows.windowBase(from) - windows.windowBase(to));
}
