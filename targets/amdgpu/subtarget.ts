// The processors that can be compiled for, and what predicates know of the kernel being compiled.

import type { Func, Module } from "../../ir/core/module.js";
import { processorOf } from "../../ir/core/triple.js";
import { f32, f64 } from "../../ir/core/types.js";
import { flushesDenormals } from "../../ir/edit/denormals.js";
import { fail } from "../../ir/support/diagnostics.js";
import { ALL_CPUS, ALL_PROCESSORS, DEFAULT_CPU, type Isa, isaOf, listOf, type WaveSize } from "./isa/isa.js";
import type { Family } from "./isa/table.js";

export interface Subtarget {
  readonly isa: Isa;
  /** Its f32 denormals. */
  readonly flushes: boolean;
  /** And those of its halves and doubles. */
  readonly flushesOthers?: boolean;
}

export function subtargetOf(isa: Isa, fn: Func): Subtarget {
  return { isa, flushes: flushesDenormals(fn, f32), flushesOthers: flushesDenormals(fn, f64) };
}

const SIMDS = 4;

export function cpuNamed(name: string, waveSize?: WaveSize): Isa {
  if (ALL_CPUS.includes(name)) return isaOf(name, waveSize);
  if (ALL_PROCESSORS.includes(name)) fail(`${name} has no amdhsa runtime, so code for it can only be assembled`);
  return fail(`unknown cpu '${name}'; AMDGPU has ${listOf(ALL_CPUS)}`);
}

/** The one that the module's functions name, or else its triple. */
export function cpuOf({ functions, sources, triple }: Module): string {
  let chosen: string | undefined;
  for (const { attributes, at } of functions) {
    const name = attributes.get("target-cpu");
    if (!name?.startsWith("gfx")) continue;
    if (!ALL_CPUS.includes(name))
      sources.fail(`unknown target-cpu '${name}'; choose a cpu among ${listOf(ALL_CPUS)}`, at);
    if (chosen && chosen !== name) sources.fail(`the functions name both ${chosen} and ${name}; choose a cpu`, at);
    chosen = name;
  }
  return chosen ?? processorOf(triple) ?? DEFAULT_CPU;
}

/** On a processor that has no other size, the feature says nothing of the function. */
function asksForWave64({ attributes }: Func): boolean {
  if (!attributes.get("target-features")?.includes("+wavefrontsize64")) return false;
  const cpu = attributes.get("target-cpu") ?? "";
  return !ALL_CPUS.includes(cpu) || isaOf(cpu).family.hasWave32;
}

/** The size that the module's kernels ask for, or without any its functions. */
export function waveSizeOf({ functions, sources }: Module, cpu: string): WaveSize {
  if (!cpuNamed(cpu).family.hasWave32) return 64;
  const kernels = functions.filter(({ isKernel }) => isKernel);
  const wide = (kernels.length > 0 ? kernels : functions).find(asksForWave64);
  const narrow = wide && kernels.find((kernel) => !asksForWave64(kernel));
  if (narrow)
    sources.fail(
      `@${wide.name} asks for waves of 64, and @${narrow.name} doesn't; choose one size for the module`,
      narrow.at,
    );
  return wide ? 64 : 32;
}

/** An instruction can name no more. */
const NAMED_VGPRS = 256;

const shareOf = ({ vgprFile, vgprGranule }: Family, waves: number) =>
  Math.floor(vgprFile / waves / vgprGranule) * vgprGranule;
/** Where there are two sizes, a wave of 64 takes the registers of two. */
const wavesIn = ({ family, waveSize }: Isa, threads: number) =>
  Math.ceil(threads / (SIMDS * waveSize)) * (family.hasWave32 ? waveSize / 32 : 1);

/** The most VGPRs that a wave can have if a SIMD is to hold so many. */
function vgprsForWaves(family: Family, waves: number): number {
  return Math.min(NAMED_VGPRS, shareOf(family, waves));
}

/** A block's waves are all resident at once, and share the registers of four SIMDs. */
export function vgprBudget(isa: Isa, threads: number): number {
  return vgprsForWaves(isa.family, wavesIn(isa, threads));
}

/** AGPRs come out of the same file, so they add only what VGPRs can't name. */
export function agprBudget(isa: Isa, threads: number): number {
  return isa.family.hasAgprs ? shareOf(isa.family, wavesIn(isa, threads)) - vgprBudget(isa, threads) : 0;
}

/** How many VGPRs a kernel that needs so many can have without losing a wave that is worth keeping. */
export function ampleVgprs(family: Family, needed: number): number {
  let { waves } = family.latencies;
  while (waves > 1 && vgprsForWaves(family, waves) < needed) waves--;
  return vgprsForWaves(family, waves);
}
