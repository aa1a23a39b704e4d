// The passes of a user's own machine.

import { typeNamed } from "../../ir/core/type-names.js";
import { copyAliasedFunctions, refuseAliasedVariables } from "../../ir/link/symbol-aliases.js";
import { refuseFixedAddresses } from "../../ir/passes/shared-variables.js";
import { linkBlocks } from "../machine/machine.js";
import type { Names } from "../names.js";
import { FunctionJob, legalizePass, lowerPass } from "../passes.js";
import { allocateRegisters } from "../regalloc/allocate.js";
import type { Allocation } from "../regalloc/bank.js";
import { selectFunction } from "../select/select.js";
import type { Isa } from "../select/selection.js";
import type { ModuleJob, Passes } from "../target.js";
import { type Carriers, dropCasts, finishControl, prepareFrame } from "./control.js";
import { lowerCalls } from "./convention.js";
import type { TargetDescription } from "./description.js";
import { FunctionText } from "./print.js";

export class MachineJob extends FunctionJob<{
  readonly description: TargetDescription;
  readonly isa: Isa<Carriers>;
  readonly carriers: Carriers;
  readonly names: () => Names;
  readonly texts: string[];
}> {
  allocaBytes = 0;
  /** By register class. */
  allocations: Allocation[] = [];
}

export const MODULE_PASSES: Passes<ModuleJob> = {
  "check-variables"({ module }) {
    refuseAliasedVariables(module);
    refuseFixedAddresses(module);
  },
  "copy-aliases": ({ module }) => copyAliasedFunctions(module),
};

export const FUNCTION_PASSES: Passes<MachineJob> = {
  "lower-calls": ({ module, fn, own }) => lowerCalls(module, fn, own.isa.classes, typeNamed(own.description.pointer)),
  legalize: legalizePass,
  lower: lowerPass,
  "drop-casts": ({ fn }) => dropCasts(fn),
  "lay-out-frame"(job) {
    job.allocaBytes = prepareFrame(job.module, job.fn);
  },
  select(job) {
    const { isa, carriers } = job.own;
    job.machine = selectFunction(job.fn, isa, carriers, job.module.sources, job.observer?.watcher);
    linkBlocks(job.machine);
    finishControl(job.machine, carriers, ({ type }) => isa.classes.get(type) as number);
  },
  "allocate-registers"({ machine, allocations, own }) {
    const { registerClasses } = machine;
    for (const [unitClass, { name }] of registerClasses.entries()) {
      const shapes = registerClasses.map((_, index) => (index === unitClass ? { width: 1, alignment: 1 } : undefined));
      const size = own.description.banks[name].registers.length;
      allocations.push(allocateRegisters(machine, { size, shapes, unitClass }));
    }
  },
  print({ machine, allocaBytes, allocations, observer, own: { description, names, texts } }) {
    const text = new FunctionText(description, names(), machine, allocaBytes, allocations);
    texts.push(text.print(observer?.listenerFor?.(machine)));
  },
};
