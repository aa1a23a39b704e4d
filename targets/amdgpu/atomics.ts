// Which atomics may use the instruction that a rule has for them. The host's memory and other GPUs' may lie across PCIe,
// which has only add, swap and compare-and-swap, so the others need a promise that the memory is near.

import { Scope, scopeOf } from "../../ir/core/access.js";
import { Flag } from "../../ir/core/flags.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { f32, Kind, Space, type Type } from "../../ir/core/types.js";
import { AtomicOp } from "../../ir/core/variants.js";
import type { Isa } from "./isa/isa.js";

const ON_PCIE = [AtomicOp.Xchg, AtomicOp.Add];

export function allowsAtomic({ family }: Isa, { op, imm, flags, access }: Node, type: Type, space: number): boolean {
  if (op === Op.CmpXchg || ON_PCIE.includes(imm) || space === Space.Shared) return true;
  const isCoherent = family.hasCoherentAtomics;
  const enough = Flag.NotFineGrained | (type.kind === Kind.Int || isCoherent ? Flag.NotRemote : 0);
  if (!(flags & enough) && !(isCoherent && scopeOf(access) !== Scope.System)) return false;
  const flushes = family.hasFlushingFloatSum && type === f32 && imm === AtomicOp.FAdd;
  return !flushes || (flags & Flag.IgnoresDenormals) !== 0;
}
