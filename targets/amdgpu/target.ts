// The AMDGPU target over a table of rules.

import type { Module } from "../../ir/core/module.js";
import { isMissingPrinter, linkPrintf } from "../../ir/link/hostcall-printf.js";
import { copyAliasedFunctions } from "../../ir/link/symbol-aliases.js";
import { ARITHMETIC } from "../../ir/passes/denormal-modes.js";
import { fail } from "../../ir/support/diagnostics.js";
import { once } from "../../ir/support/memo.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import type { Kit, Parts } from "../../src/kit.js";
import { exchangeProbes } from "../../src/legalize/claims.js";
import { deriveLegality } from "../../src/legalize/derive.js";
import type { Legality } from "../../src/legalize/legality.js";
import { runTogether } from "../../src/passes.js";
import { allocateRegisters } from "../../src/regalloc/allocate.js";
import type { Backend, ObjectTarget, Output, Target } from "../../src/target.js";
import { CallTree } from "./abi/call-tree.js";
import { defineControls } from "./abi/controls.js";
import { STACK_INTRINSICS } from "./abi/growing-stack.js";
import { cannotShuffle, SHUFFLE } from "./intrinsics/lanes.js";
import { CPUS, type Isa } from "./isa/isa.js";
import { amdgpuMachine } from "./legality.js";
import type { Allocator } from "./machine/allocate.js";
import { Clobbers } from "./machine/clobbers.js";
import { type CompiledModule, ModuleOutput } from "./output/module.js";
import { objectOf } from "./output/object.js";
import { assemblyOf } from "./output/text.js";
import { KERNEL_PASSES, KernelJob, MODULE_PASSES } from "./passes.js";
import { KernelSelector } from "./select/selector.js";
import type { Forms } from "./select/tables.js";
import { cpuNamed, cpuOf, type Subtarget, subtargetOf, waveSizeOf } from "./subtarget.js";

export interface AmdgpuOptions {
  /** Such as `gfx900`. Without it the module's `target-cpu` decides, and with neither it is `gfx1100`. */
  readonly cpu?: string;
  /** From gfx1030 on. Without it the kernels' `+wavefrontsize64` decides, and with neither it is 32. */
  readonly waveSize?: 32 | 64;
}

const LOWERED: ReadonlySet<string> = new Set([...STACK_INTRINSICS, "llvm.amdgcn.make.buffer.rsrc"]);

interface Family {
  readonly isa: Isa;
  readonly legality: Legality;
  readonly selector: KernelSelector;
}

export function amdgpuOver(
  parts: Parts<Subtarget>,
  forms: Forms,
  allocator: Allocator = allocateRegisters,
): (options?: AmdgpuOptions) => ObjectTarget {
  const { table, hooks } = parts;
  const families = new Map<Isa, Family>();
  const familyOf = (isa: Isa) => {
    return once(families, isa, () => {
      const legality = deriveLegality(amdgpuMachine(isa), parts, { isa, flushes: false, flushesOthers: false });
      return { isa, legality, selector: new KernelSelector(table, forms, hooks, isa) };
    });
  };
  const configurations = () =>
    CPUS.map((cpu) => cpuNamed(cpu)).flatMap((isa) =>
      ["", " flushing", " flushing every width"].map((mode, level) => ({
        name: isa.family.processor + mode,
        subtarget: { isa, flushes: level > 0, flushesOthers: level > 1 },
        legality: familyOf(isa).legality,
        needs: exchangeProbes(familyOf(isa).legality),
      })),
    );
  return (options = {}) => {
    checkOptionNames("amdgpu()", options, ["cpu", "waveSize"]);
    const { cpu, waveSize } = options;
    if (waveSize !== undefined && waveSize !== 32 && waveSize !== 64) fail("waveSize must be 32 or 64");
    if (cpu !== undefined) cpuNamed(cpu, waveSize);
    const kit: Kit<Target, Subtarget> = {
      ...parts,
      configurations,
      over: (other) => amdgpuOver(other, forms, allocator)(options),
    };
    const open = (module: Module) => {
      const name = cpu ?? cpuOf(module);
      const isa = cpuNamed(name, waveSize ?? waveSizeOf(module, name));
      return openBackend(module, familyOf(isa), allocator, parts.layers !== undefined);
    };
    const passes = { module: MODULE_PASSES, function: KERNEL_PASSES };
    return { name: "amdgpu", makesObjects: true, table, kit: kit as Kit<Target>, passes, open };
  };
}

/** Made apart from the back end, whose scope would keep the module alive. */
function makersOf(compiled: CompiledModule): Pick<Output, "assembly" | "object"> {
  return { assembly: () => assemblyOf(compiled), object: () => objectOf(compiled) };
}

function openBackend(
  module: Module,
  { isa, legality, selector }: Family,
  allocator: Allocator,
  hasUsersRules: boolean,
): Backend {
  let tree: CallTree | undefined;
  let made: ModuleOutput | undefined;
  const clobbers = new Clobbers();
  // Passes add and drop globals, so names wait until the first kernel is finished.
  const output = () => (made ??= new ModuleOutput(module, isa, hasUsersRules));
  return {
    cpu: isa.family.processor,
    legality,
    flushing: { isPerKernel: true, follows: (op) => ARITHMETIC[op] === 1 },
    subtargetOf: (fn) => subtargetOf(isa, fn),
    isLinked: true,
    reflect: () => 0,
    stepsPointers: true,
    supply() {
      copyAliasedFunctions(module);
      defineControls(module, isa);
      if (module.functions.some(isMissingPrinter)) linkPrintf(module, isa.family.interruptBits);
    },
    lowers: cannotShuffle(isa) ? new Set([...LOWERED, SHUFFLE]) : LOWERED,
    compileFunctions(job, functions) {
      tree ??= new CallTree(module, isa);
      const own = { isa, selector, allocator, output, tree, clobbers };
      let jobs: KernelJob[] = [];
      for (const fn of functions) {
        // A caller waits until the functions before it are finished, to know which registers they use.
        if (tree.makesCalls(fn)) {
          runTogether(KERNEL_PASSES, jobs);
          jobs = [];
        }
        jobs.push(new KernelJob(job, fn, own));
      }
      runTogether(KERNEL_PASSES, jobs);
    },
    finish() {
      const compiled = output().finish();
      const { kernels } = output();
      return { ...makersOf(compiled), kernels, warnings: [] };
    },
  };
}
