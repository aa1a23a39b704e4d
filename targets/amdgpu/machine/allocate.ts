// Allocates a kernel's registers: the vector ones as its threads see them, then the scalar ones as its waves do.

import type { MachineFunction } from "../../../src/machine/machine.js";
import type { Allocation, Bank } from "../../../src/regalloc/bank.js";
import type { KernelAbi } from "../abi/kernel.js";
import { CLASSES, dwordsOf, isVectorClass, scalarClass, vectorClass } from "../classes.js";
import { register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { alignmentOf } from "../isa/registers.js";
import { agprBudget } from "../subtarget.js";
import type { Plans } from "./plans.js";

export type Allocator = (machine: MachineFunction, bank: Bank) => Allocation;

export interface Frame {
  /** The VGPRs that hold values, and those after them whose lanes hold spilled SGPRs. */
  readonly valueVgprs: number;
  readonly laneVgprs: number;
  /** The first spill slots of VGPRs are these. */
  readonly agprs: number;
  /** The SGPRs that hold values. The next one is free for a moment's use. */
  readonly sgprs: number;
  /** Each lane's scratch memory: where the spilled VGPRs start, and its size. */
  readonly spillStart: number;
  readonly scratchBytes: number;
  readonly spilledSgprs: number;
  readonly spilledVgprs: number;
}

const BUFFER_DESCRIPTOR = [0, 1, 2, 3];
/** A kernel descriptor counts VGPRs by no more than this. */
const DESCRIPTOR_GRANULE = 8;
const RELOADS_AHEAD = 16;

export function allocateVgprs(machine: MachineFunction, plans: Plans, size: number, allocator: Allocator): Allocation {
  const { isa } = plans;
  return allocator(machine, {
    size,
    shapes: shapesOf(isa, "v"),
    unitClass: vectorClass(1),
    frugal: true,
    granule: Math.min(isa.family.vgprGranule, DESCRIPTOR_GRANULE),
    reloadsAhead: RELOADS_AHEAD,
    isSlow: (instr) => (plans.of(machine.info(instr))?.access ?? -1) >= 0,
  });
}

export function allocateSgprs(
  machine: MachineFunction,
  { isa, scratch, maxThreads }: KernelAbi,
  vector: Allocation,
  allocator: Allocator,
): Frame {
  const agprs = Math.min(vector.slots, agprBudget(isa, maxThreads));
  const scratchBytes = scratch.bytes + 4 * (vector.slots - agprs);
  const reserved = !isa.family.hasArchitectedScratch && scratchBytes > 0 ? BUFFER_DESCRIPTOR : [];
  const size = isa.family.sgprs - 1;
  const scalar = allocator(machine, { size, reserved, shapes: shapesOf(isa, "s"), unitClass: scalarClass(1) });
  return {
    valueVgprs: vector.units,
    laneVgprs: Math.ceil(scalar.slots / isa.waveSize),
    agprs,
    sgprs: Math.max(scalar.units, reserved.length),
    spillStart: scratch.bytes,
    scratchBytes,
    spilledSgprs: scalar.slots,
    spilledVgprs: vector.slots,
  };
}

const knownShapes = new Map<string, Bank["shapes"]>();

function shapesOf(isa: Isa, file: "s" | "v"): Bank["shapes"] {
  const key = file + isa.family.processor;
  const shapes =
    knownShapes.get(key) ??
    CLASSES.map((_, index) => {
      const width = dwordsOf(index);
      if (isVectorClass(index) !== (file === "v")) return undefined;
      return { width, alignment: alignmentOf(isa, register(file, 0, width)) };
    });
  knownShapes.set(key, shapes);
  return shapes;
}
