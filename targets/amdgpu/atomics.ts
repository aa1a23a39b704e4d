// Which atomics are one instruction. The host's memory and other GPUs' may lie across PCIe, which has only add, swap and
// compare-and-swap, so the others need a promise that the memory is near, or else become a loop.

import { Scope, scopeOf } from "../../ir/access.js";
import type { Node } from "../../ir/module.js";
import { Flag, Op } from "../../ir/ops.js";
import { f32, f64, i32, i64, Space, type Type } from "../../ir/types.js";
import { AtomicOp } from "../../ir/variants.js";
import type { Isa } from "./isa/isa.js";

const { Xchg, Add, Sub, And, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, FAdd, FMax, FMin } = AtomicOp;

const ON_PCIE = [Xchg, Add];
const INTEGER_ATOMICS = [...ON_PCIE, Sub, And, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap];

interface FloatAtomic {
  readonly operations: readonly AtomicOp[];
  readonly type: Type;
  /** It flushes denormals whatever the mode, and takes no generic address. */
  readonly isEarly?: boolean;
}

/** In global memory. */
const FLOAT_ATOMICS: Readonly<Record<string, readonly FloatAtomic[]>> = {
  gfx90a: [
    { operations: [FAdd], type: f32, isEarly: true },
    { operations: [FAdd, FMax, FMin], type: f64 },
  ],
  gfx942: [
    { operations: [FAdd], type: f32 },
    { operations: [FAdd, FMax, FMin], type: f64 },
  ],
  gfx1030: [
    { operations: [FMax, FMin], type: f32 },
    { operations: [FMax, FMin], type: f64 },
  ],
  gfx1100: [{ operations: [FAdd, FMax, FMin], type: f32 }],
};

/** Their atomics work on any memory short of system scope, and on all of their own memory at any scope. */
const COHERENT = ["gfx942"];

export function hasAtomic({ family }: Isa, { op, imm, flags, access }: Node, type: Type, space: number): boolean {
  const isInteger = type === i32 || type === i64;
  if (op === Op.CmpXchg || (isInteger && ON_PCIE.includes(imm))) return isInteger;
  if (space === Space.Shared) return isInteger ? INTEGER_ATOMICS.includes(imm) : imm === FAdd && type === f32;
  const isCoherent = COHERENT.includes(family.processor);
  const enough = Flag.NotFineGrained | (isInteger || isCoherent ? Flag.NotRemote : 0);
  if (!(flags & enough) && !(isCoherent && scopeOf(access) !== Scope.System)) return false;
  if (isInteger) return INTEGER_ATOMICS.includes(imm);
  const found = FLOAT_ATOMICS[family.processor]?.find((each) => each.type === type && each.operations.includes(imm));
  return found !== undefined && (!found.isEarly || (space === Space.Global && (flags & Flag.IgnoresDenormals) !== 0));
}
