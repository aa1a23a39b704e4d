// What legalization needs to know of PTX, besides its rules.

import { Flag } from "../../ir/core/flags.js";
import { Op } from "../../ir/core/ops.js";
import { f16, f32, i32, i64, Space, type Type } from "../../ir/core/types.js";
import { ARITHMETIC, type Flushing } from "../../ir/passes/denormal-modes.js";
import type { Machine } from "../../src/legalize/legality.js";

/** Parameters and results are memory in PTX, so they are loaded and stored like any other. */
export const PARAM_SPACE = 101;
/** Only tcgen05's instructions reach this. */
export const TENSOR_SPACE = 6;
/** The shared memory of all the blocks in a cluster. */
export const CLUSTER_SPACE = 7;

export function nvptxMachine(sm: number, registerTypes: readonly Type[]): Machine {
  return {
    registerTypes,
    pointerRegisters: new Map([
      [Space.Generic, i64],
      [Space.Global, i64],
      [Space.Shared, i32],
      [Space.Constant, i64],
      [Space.Private, i64],
      [TENSOR_SPACE, i32],
      [CLUSTER_SPACE, i32],
      [PARAM_SPACE, i64],
    ]),
    // atom.add.f32 flushes denormals, except in shared memory.
    allowsAtomic: ({ flags }, type, space) =>
      type !== f32 || space === Space.Shared || (flags & Flag.IgnoresDenormals) !== 0,
    // No load or store is left in these, so their lack of rules must not make every other access illegal.
    widestAccess: (space) => (space === TENSOR_SPACE || space === CLUSTER_SPACE ? 0 : Infinity),
    ordersAtomics: sm >= 70,
    castKeepsNull: (space) => space === Space.Global,
  };
}

/** The instructions that take `.ftz`. None on doubles does, and no conversion of a half. */
export function nvptxFlushing(sm: number): Flushing {
  const extremes = sm >= 80 ? [Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum] : [];
  const onHalves = [Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.FMulAdd, Op.FCmp, ...extremes];
  return {
    isPerKernel: false,
    boundToMode: sm >= 80 ? undefined : ["llvm.nvvm.fmin.nan.f", "llvm.nvvm.fmax.nan.f"],
    onBfloats: sm >= 80 ? onHalves.filter((op) => op !== Op.FCmp || sm >= 90) : [],
    follows: (op, type) =>
      type === f16 ? onHalves.includes(op) : type === f32 && (ARITHMETIC[op] === 1 || extremes.includes(op)),
  };
}
