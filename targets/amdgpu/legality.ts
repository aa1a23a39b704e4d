// What legalization needs to know of a family, besides its rules.

import { bf16, f16, f32, f64, i1, i8, i16, i32, i64, intType, Space, vectorType } from "../../ir/core/types.js";
import type { Machine } from "../../src/legalize/legality.js";
import { allowsAtomic } from "./atomics.js";
import type { Isa } from "./isa/isa.js";

/** The space of a pointer that is a buffer's descriptor. Only intrinsics reach memory through it. */
const BUFFER_DESCRIPTOR = 8;

export const takesAnyAlignment = (space: number): boolean => space === Space.Global || space === Space.Constant;

export function amdgpuMachine(isa: Isa): Machine {
  const { hasPackedMath, hasPackedFloats, hasUnalignedAccess, hasArchitectedScratch } = isa.family;
  const packed = hasPackedMath ? [vectorType(i16, 2), vectorType(f16, 2), vectorType(bf16, 2)] : [];
  if (hasPackedFloats) packed.push(vectorType(f32, 2));
  return {
    registerTypes: [i1, i8, i16, i32, i64, f16, bf16, f32, f64, ...packed],
    pointerRegisters: new Map([
      [Space.Generic, i64],
      [Space.Global, i64],
      [Space.Shared, i32],
      [Space.Constant, i64],
      [Space.Private, i32],
      [BUFFER_DESCRIPTOR, intType(128)],
    ]),
    allowsAtomic: (node, type, space) => allowsAtomic(isa, node, type, space),
    ordersAtomics: true,
    castKeepsNull: (space) => space === Space.Global || space === Space.Constant,
    // In LDS, where a generic pointer may lead too, some processors take no more than a word that way.
    anyAlignment: (space, bytes) => takesAnyAlignment(space) || (hasUnalignedAccess && bytes <= 4),
    // A scratch buffer interleaves the lanes' words, and gfx803's flat instructions don't allow for that.
    widestAccess: (space) =>
      (space === Space.Private && !hasArchitectedScratch) || (space === Space.Generic && !hasUnalignedAccess)
        ? 4
        : Infinity,
  };
}
