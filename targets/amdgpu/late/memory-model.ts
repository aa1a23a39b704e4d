// What makes barriers, fences, atomics and volatile accesses order memory: waits, cache instructions and cache bits.
// patterns/amdgpu/MemoryModels.td says which each family takes.

import { Ordering, orderingOf, Scope, scopeOf, spaceOf } from "../../../ir/core/access.js";
import { Flag } from "../../../ir/core/flags.js";
import { Op } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { once } from "../../../ir/support/memo.js";
import { packCounts } from "../isa/counters.js";
import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import type { CacheBits, CacheControl, CacheLevel } from "../isa/table.js";

export interface Sequence {
  readonly before: readonly Instruction[];
  /** To add to the access's own operands. */
  readonly bits: CacheBits;
  readonly after: readonly Instruction[];
}

/** As a node of legal IR has them. */
export interface MemoryOperation {
  readonly op: Op;
  readonly access: number;
  readonly flags: number;
  readonly imm: number;
}

const NOTHING: Sequence = { before: [], bits: {}, after: [] };

const ACQUIRING = [Ordering.Acquire, Ordering.AcqRel, Ordering.SeqCst];
const RELEASING = [Ordering.Release, Ordering.AcqRel, Ordering.SeqCst];

/**
 * What goes round the instruction of a load, store, atomic or barrier; a fence is its `before` and `after` alone.
 * `returns` says whether a read-modify-write's instruction has a result. `insertWaits` drops the waits that are idle.
 */
export function memorySequence(isa: Isa, operation: MemoryOperation, returns = true): Sequence {
  const { op, access, flags } = operation;
  if (op === Op.Barrier) return barrierOn(isa);
  if (orderingOf(access) === Ordering.None && !(flags & Flag.Volatile)) return NOTHING;
  return orderedSequence(isa, operation, returns);
}

function orderedSequence(isa: Isa, operation: MemoryOperation, returns: boolean): Sequence {
  const { op, access } = operation;
  const model = isa.family.memoryModel;
  const space = op === Op.Fence ? Space.Generic : spaceOf(access);
  const isShared = space === Space.Shared;
  const kind = op === Op.Load ? "load" : op === Op.Store ? "store" : "update";
  const ordering = orderingOf(access);
  const scope = scopeOf(access);
  const gives = kind === "load" || (kind === "update" && returns);
  if (ordering === Ordering.None) {
    if (isShared) return NOTHING;
    const drains = kind === "store" && model.drainsAtVolatileStore;
    const before = drains ? waits(isa, { loads: true, scalars: true, stores: true }) : [];
    return { before, bits: model.volatile[kind], after: waits(isa, { loads: gives, stores: !gives }) };
  }
  if (ordering === Ordering.Unordered || scope === Scope.Thread || space === Space.Private) return NOTHING;

  // Only its own group sees LDS.
  const level = isShared || scope === Scope.Block ? model.group : scope === Scope.System ? model.system : model.device;
  const orderings: Ordering[] = op === Op.CmpXchg ? [ordering, operation.imm] : [ordering];
  const releases = orderings.some((each) => RELEASING.includes(each));
  const acquires = kind !== "store" && orderings.some((each) => ACQUIRING.includes(each));
  const invalidate = acquires ? controls(isa, level.invalidate) : [];
  // A load has nothing of its own to publish, but must not pass what came before it.
  const published = kind === "load" || !releases ? { ...level, writeBack: [] } : level;
  if (op === Op.Fence) return { before: release(isa, published), bits: {}, after: invalidate };

  const vector = !isShared && level.invalidate.length > 0;
  const own = { loads: vector && gives, stores: vector && !gives, lds: isShared || space === Space.Generic };
  return {
    before: releases ? release(isa, published) : [],
    bits: isShared ? {} : level[kind],
    after: acquires ? [...waits(isa, own), ...invalidate] : [],
  };
}

const barriers = new Map<Isa, Sequence>();

function barrierOn(isa: Isa): Sequence {
  const { group, drainsAtBarrier } = isa.family.memoryModel;
  return once(barriers, isa, () => ({
    before: release(isa, group, drainsAtBarrier),
    bits: {},
    after: controls(isa, group.invalidate),
  }));
}

function release(isa: Isa, level: CacheLevel, drains = false): Instruction[] {
  const vector = drains || level.invalidate.length > 0;
  return [...controls(isa, level.writeBack), ...waits(isa, { loads: vector, stores: vector, lds: true })];
}

function controls(isa: Isa, list: readonly CacheControl[]): Instruction[] {
  return list.map(([pseudo, operands]) => ({ opcode: isa.opcode(pseudo), operands }));
}

function waits(
  isa: Isa,
  { loads, stores, lds, scalars }: Partial<Record<"loads" | "stores" | "lds" | "scalars", boolean>>,
): Instruction[] {
  if (isa.family.hasSplitCounters) {
    const names = [
      loads && "S_WAIT_LOADCNT",
      scalars && "S_WAIT_KMCNT",
      stores && "S_WAIT_STORECNT",
      lds && "S_WAIT_DSCNT",
    ];
    return names.flatMap((name) => (name ? { opcode: isa.opcode(name), operands: { simm16: 0 } } : []));
  }
  const storeWait = isa.find("S_WAITCNT_VSCNT");
  const vector = loads || (stores && !storeWait);
  const list: Instruction[] = [];
  if (vector || lds || scalars) {
    const simm16 = packCounts(isa, "waitcnt", { ...(vector && { vmcnt: 0 }), ...((lds || scalars) && { lgkmcnt: 0 }) });
    list.push({ opcode: isa.opcode("S_WAITCNT"), operands: { simm16 } });
  }
  if (stores && storeWait) list.push({ opcode: storeWait, operands: { src0: isa.register("null"), simm16: 0 } });
  return list;
}
