// Allocates a function's registers: the vector ones as its threads see them, then the scalar ones as its waves do.

import { alignUp } from "../../../ir/core/layout.js";
import { unitsOf } from "../../../src/calls/convention.js";
import { unitsToSave } from "../../../src/calls/instructions.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import type { Allocation, Bank } from "../../../src/regalloc/bank.js";
import { convention, duties, PRESERVED } from "../abi/convention.js";
import type { KernelAbi } from "../abi/kernel.js";
import type { Linkage } from "../abi/linkage.js";
import { CLASSES, dwordsOf, isVectorClass, scalarClass, vectorClass } from "../classes.js";
import { register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { alignmentOf } from "../isa/registers.js";
import { agprBudget, ampleVgprs } from "../subtarget.js";
import type { Plans } from "./plans.js";

export type Allocator = (machine: MachineFunction, bank: Bank) => Allocation;

export interface Frame {
  /** How many VGPRs it uses, and those among them whose lanes hold spilled SGPRs. */
  readonly vgprs: number;
  readonly laneVgprs: readonly number[];
  /** What its caller counts on. Their slots follow those of the spills. */
  readonly savedVgprs: readonly number[];
  readonly savedSgprs: readonly number[];
  /** The first spill slots of VGPRs are these. */
  readonly agprs: number;
  /** The SGPRs that hold values, and one that is free for a moment's use. */
  readonly sgprs: number;
  readonly spare: number;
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
const STACK_DUTIES = ["stack pointer", "frame pointer", "spare", "saved exec"];

/** Its calls change none from `clobbered` on. */
export function allocateVgprs(
  machine: MachineFunction,
  plans: Plans,
  size: number,
  clobbered: number,
  allocator: Allocator,
): Allocation {
  const { isa } = plans;
  return allocator(machine, {
    size,
    preserved: clobbered < size ? PRESERVED.v.slice().fill(1, clobbered) : PRESERVED.v,
    sheltersEarly: true,
    shapes: shapesOf(isa, "v"),
    unitClass: vectorClass(1),
    frugal: true,
    ample: ampleVgprs(isa.family, 0),
    granule: Math.min(isa.family.vgprGranule, DESCRIPTOR_GRANULE),
    reloadsAhead: RELOADS_AHEAD,
    spillsRuns: isa.family.hasArchitectedScratch,
    isSlow: (instr) => (plans.of(machine.info(instr))?.access ?? -1) >= 0,
  });
}

/** Spilled SGPRs must outlive a call, and so must the VGPR that they are in. */
export const holdsLanes = ({ makesCalls }: Linkage, unit: number): boolean => !makesCalls || PRESERVED.v[unit] !== 0;

export function allocateSgprs(
  machine: MachineFunction,
  { isa, scratch, maxThreads, linkage }: KernelAbi,
  vector: Allocation,
  allocator: Allocator,
): Frame {
  const { isKernel, hasStack, movesStack } = linkage;
  const agprs = hasStack ? 0 : Math.min(vector.slots, agprBudget(isa, maxThreads));
  const spillEnd = scratch.bytes + 4 * (vector.slots - agprs);
  const reserved = !isa.family.hasArchitectedScratch && (hasStack || spillEnd > 0) ? [...BUFFER_DESCRIPTOR] : [];
  if (hasStack) reserved.push(...STACK_DUTIES.flatMap((duty) => unitsOf(duties[duty])));
  const size = isa.family.sgprs - 1;
  const bank = {
    size,
    reserved,
    preserved: PRESERVED.s,
    shapes: shapesOf(isa, "s"),
    unitClass: scalarClass(1),
    sheltersEarly: true,
  };
  const scalar = allocator(machine, bank);

  const savedVgprs = isKernel ? [] : unitsToSave(machine, { shapes: shapesOf(isa, "v"), preserved: PRESERVED.v });
  const savedSgprs = isKernel ? [] : unitsToSave(machine, bank);
  if (!isKernel && movesStack) savedSgprs.push(duties["frame pointer"].unit);
  const laneVgprs: number[] = [];
  let vgprs = vector.units;
  for (; laneVgprs.length * isa.waveSize < scalar.slots + savedSgprs.length; vgprs++)
    if (holdsLanes(linkage, vgprs)) laneVgprs.push(vgprs);
  const end = spillEnd + (isKernel ? 0 : 4 * (savedVgprs.length + laneVgprs.length));
  const sgprs = Math.max(scalar.units, ...reserved.map((unit) => unit + 1));
  return {
    vgprs,
    laneVgprs,
    savedVgprs,
    savedSgprs,
    agprs,
    sgprs,
    spare: hasStack ? duties.spare.unit : sgprs,
    spillStart: scratch.bytes,
    scratchBytes: movesStack ? alignUp(end || Number(scratch.keepsOffNull), convention.stackAlignment) : end,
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
