// What makes barriers, fences, atomics and volatile accesses order memory: waits, cache instructions and cache bits.
// It holds for a descriptor that asks for WGP mode on gfx1030 and gfx1100, and not for split groups on gfx90a and gfx942.

import { Ordering, orderingOf, Scope, scopeOf, spaceOf } from "../../../ir/access.js";
import { Flag, Op } from "../../../ir/ops.js";
import { Space } from "../../../ir/types.js";
import { packCounts } from "../isa/counters.js";
import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";

/** By operand name. gfx942 prints `glc` as sc0 and `scc` as sc1. */
export type CacheBits = Readonly<Partial<Record<"glc" | "dlc" | "scc", 1>>>;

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

type CacheControl = readonly [pseudo: string, bits?: CacheBits];

/** What one scope takes on one family. */
interface Level {
  /** The bits that make an atomic access reach the cache that the whole scope shares. */
  readonly load?: CacheBits;
  readonly store?: CacheBits;
  readonly update?: CacheBits;
  /** A release starts with these. */
  readonly writeBack?: readonly CacheControl[];
  /** An acquire ends with these. Without any, the scope shares one cache, which keeps vector accesses in order. */
  readonly invalidate?: readonly CacheControl[];
}

interface Model {
  readonly group: Level;
  readonly device: Level;
  readonly system: Level;
  readonly volatile: Level;
  /** No access may be pending at an s_barrier. */
  readonly drainsAtBarrier?: boolean;
}

const GLC: CacheBits = { glc: 1 };
const GLC_DLC: CacheBits = { glc: 1, dlc: 1 };
const SC0 = GLC;
const SC1: CacheBits = { scc: 1 };
const SC0_SC1: CacheBits = { glc: 1, scc: 1 };

const PAST_L1: Level = { load: GLC, invalidate: [["BUFFER_WBINVL1_VOL"]] };
const GCN: Model = { group: {}, device: PAST_L1, system: PAST_L1, volatile: { load: GLC }, drainsAtBarrier: true };

function rdna(load: CacheBits, volatileStore?: CacheBits): Model {
  const device: Level = { load, invalidate: [["BUFFER_GL1_INV"], ["BUFFER_GL0_INV"]] };
  const group: Level = { load: GLC, invalidate: [["BUFFER_GL0_INV"]] };
  return { group, device, system: device, volatile: { load: GLC_DLC, store: volatileStore } };
}

const MODELS: Readonly<Record<string, Model>> = {
  gfx803: GCN,
  gfx900: GCN,
  gfx90a: {
    group: {},
    device: PAST_L1,
    system: { load: GLC, writeBack: [["BUFFER_WBL2"]], invalidate: [["BUFFER_INVL2"], ["BUFFER_WBINVL1_VOL"]] },
    volatile: { load: GLC },
  },
  gfx942: {
    group: { load: SC0, store: SC0 },
    device: { load: SC1, store: SC1, writeBack: [["BUFFER_WBL2", SC1]], invalidate: [["BUFFER_INV", SC1]] },
    system: {
      load: SC0_SC1,
      store: SC0_SC1,
      update: SC1,
      writeBack: [["BUFFER_WBL2", SC0_SC1]],
      invalidate: [["BUFFER_INV", SC0_SC1]],
    },
    volatile: { load: SC0_SC1, store: SC0_SC1 },
  },
  gfx1030: rdna(GLC_DLC),
  gfx1100: rdna(GLC, { dlc: 1 }),
};

const NOTHING: Sequence = { before: [], bits: {}, after: [] };

const ACQUIRING = [Ordering.Acquire, Ordering.AcqRel, Ordering.SeqCst];
const RELEASING = [Ordering.Release, Ordering.AcqRel, Ordering.SeqCst];

/**
 * What goes round the instruction of a load, store, atomic or barrier; a fence is its `before` and `after` alone.
 * `returns` says whether a read-modify-write's instruction has a result. `finishCode` drops the waits that are idle.
 */
export function memorySequence(isa: Isa, operation: MemoryOperation, returns = true): Sequence {
  const { op, access, flags } = operation;
  const model = MODELS[isa.family.processor];
  if (op === Op.Barrier) {
    const before = release(isa, model.group, model.drainsAtBarrier);
    return { before, bits: {}, after: controls(isa, model.group.invalidate) };
  }
  const space = op === Op.Fence ? Space.Generic : spaceOf(access);
  const isShared = space === Space.Shared;
  const kind = op === Op.Load ? "load" : op === Op.Store ? "store" : "update";
  const ordering = orderingOf(access);
  const scope = scopeOf(access);
  const gives = kind === "load" || (kind === "update" && returns);
  if (ordering === Ordering.None) {
    if (!(flags & Flag.Volatile) || isShared) return NOTHING;
    return { before: [], bits: model.volatile[kind] ?? {}, after: waits(isa, { loads: gives, stores: !gives }) };
  }
  if (ordering === Ordering.Unordered || scope === Scope.Thread || space === Space.Private) return NOTHING;

  // Only its own group sees LDS.
  const level = isShared || scope === Scope.Block ? model.group : scope === Scope.System ? model.system : model.device;
  const orderings: Ordering[] = op === Op.CmpXchg ? [ordering, operation.imm] : [ordering];
  const releases = orderings.some((each) => RELEASING.includes(each));
  const acquires = kind !== "store" && orderings.some((each) => ACQUIRING.includes(each));
  const invalidate = acquires ? controls(isa, level.invalidate) : [];
  // A load has nothing of its own to publish, but must not pass what came before it.
  const published = kind === "load" || !releases ? { invalidate: level.invalidate } : level;
  if (op === Op.Fence) return { before: release(isa, published), bits: {}, after: invalidate };

  const vector = !isShared && level.invalidate !== undefined;
  const own = { loads: vector && gives, stores: vector && !gives, lds: isShared || space === Space.Generic };
  return {
    before: releases ? release(isa, published) : [],
    bits: (isShared ? undefined : level[kind]) ?? {},
    after: acquires ? [...waits(isa, own), ...invalidate] : [],
  };
}

function release(isa: Isa, level: Level, drains = false): Instruction[] {
  const vector = drains || level.invalidate !== undefined;
  return [...controls(isa, level.writeBack), ...waits(isa, { loads: vector, stores: vector, lds: true })];
}

function controls(isa: Isa, list: readonly CacheControl[] = []): Instruction[] {
  return list.map(([pseudo, operands = {}]) => ({ opcode: isa.opcode(pseudo), operands }));
}

function waits(isa: Isa, { loads, stores, lds }: { loads: boolean; stores: boolean; lds?: boolean }): Instruction[] {
  const storeWait = isa.find("S_WAITCNT_VSCNT");
  const vector = loads || (stores && !storeWait);
  const list: Instruction[] = [];
  if (vector || lds) {
    const simm16 = packCounts(isa, "waitcnt", { ...(vector && { vmcnt: 0 }), ...(lds && { lgkmcnt: 0 }) });
    list.push({ opcode: isa.opcode("S_WAITCNT"), operands: { simm16 } });
  }
  if (stores && storeWait) list.push({ opcode: storeWait, operands: { src0: isa.register("null"), simm16: 0 } });
  return list;
}
