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

export function hasAtomic({ family }: Isa, { op, imm, flags, access }: Node, type: Type, space: number): boolean {
  const isInteger = type === i32 || type === i64;
  if (op === Op.CmpXchg || (isInteger && ON_PCIE.includes(imm))) return isInteger;
  if (space === Space.Shared) return isInteger ? INTEGER_ATOMICS.includes(imm) : imm === FAdd && type === f32;
  const isCoherent = family.hasCoherentAtomics;
  const enough = Flag.NotFineGrained | (isInteger || isCoherent ? Flag.NotRemote : 0);
  if (!(flags & enough) && !(isCoherent && scopeOf(access) !== Scope.System)) return false;
  if (isInteger) return INTEGER_ATOMICS.includes(imm);
  if (imm !== FAdd && imm !== FMax && imm !== FMin) return false;
  if (type === f64) return family.hasDoubleAtomics || (imm !== FAdd && family.hasDoubleExtremes);
  if (type !== f32) return false;
  if (imm !== FAdd) return family.hasFloatExtremes;
  const reaches = family.hasFlatFloatSum || (family.hasFloatSum && space === Space.Global);
  return reaches && (!family.hasFlushingFloatSum || (flags & Flag.IgnoresDenormals) !== 0);
}
