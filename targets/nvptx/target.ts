// The NVPTX target over a table of rules.

import type { Func, Module, Variable } from "../../ir/core/module.js";
import { f16, f32, Space, type Type } from "../../ir/core/types.js";
import { flushesDenormals } from "../../ir/edit/denormals.js";
import { clearSharedVariables } from "../../ir/passes/clear-shared.js";
import { refuseFixedAddresses } from "../../ir/passes/shared-variables.js";
import { fail } from "../../ir/support/diagnostics.js";
import { memoized } from "../../ir/support/memo.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import type { Kit, Parts } from "../../src/kit.js";
import { exchangeProbes } from "../../src/legalize/claims.js";
import { deriveLegality } from "../../src/legalize/derive.js";
import type { Legality } from "../../src/legalize/legality.js";
import { FunctionJob, legalizePass, lowerPass } from "../../src/passes.js";
import type { RegisterClass } from "../../src/rules/rule.js";
import { selectFunction } from "../../src/select/select.js";
import { Isa } from "../../src/select/selection.js";
import type { Backend, ModuleJob, Passes, Target } from "../../src/target.js";
import { byHand } from "./control.js";
import { type Cpu, cpuNamed, cpuOf, generations } from "./cpus.js";
import { lowerFamilyCalls } from "./families.js";
import type { Subtarget } from "./hooks.js";
import { nvptxFlushing, nvptxMachine } from "./legality.js";
import { lowerFunction } from "./lower.js";
import { inferGridConstants, widenForeignPointers } from "./parameters.js";
import { printFunction, Spelling } from "./print-function.js";
import { printModule } from "./print-module.js";
import { Unit } from "./unit.js";

export interface NvptxOptions {
  /** Such as `sm_90`. Without it the module's `target-cpu` decides, and with neither it is `sm_75`. */
  readonly cpu?: string;
}

interface Shared {
  readonly isa: Isa<Subtarget>;
  readonly spelling: Spelling;
  readonly unit: Unit;
  readonly texts: Map<Func, string>;
}

const MODULE_PASSES: Passes<ModuleJob> = {
  "check-variables": ({ module }) => refuseFixedAddresses(module),
  "clear-shared": ({ module }) => clearSharedVariables(module),
  "widen-pointers": ({ module }) => widenForeignPointers(module),
  "grid-constants": ({ module }) => inferGridConstants(module),
};

const FUNCTION_PASSES: Passes<FunctionJob<Shared>> = {
  "lower-calls": ({ fn, own }) => lowerFunction(own.unit, fn),
  "lower-families": ({ fn, rewriter, own }) => lowerFamilyCalls(own.unit, fn, rewriter),
  legalize: legalizePass,
  lower: lowerPass,
  select(job) {
    const { fn, module, observer, own } = job;
    job.machine = selectFunction(fn, own.isa, subtargetOf(own.unit.cpu.sm, fn), module.sources, observer?.watcher);
  },
  print: ({ fn, machine, observer, own: { unit, spelling, texts } }) =>
    texts.set(fn, printFunction(unit, spelling, machine, observer?.listenerFor?.(machine))),
};

const passes = { module: MODULE_PASSES, function: FUNCTION_PASSES };

export function nvptxOver(parts: Parts<Subtarget>): (options?: NvptxOptions) => Target {
  const { table, hooks } = parts;
  const copyClass = ({ name }: RegisterClass) => `COPY_${name}`;
  const copyType = (type: Type) => copyClass(table.registerClasses[isa.classes.get(type) as number]);
  const isa: Isa<Subtarget> = new Isa(table, hooks, byHand(copyType), { copy: copyClass, keepsAddressOf });
  const spelling = new Spelling(table.registerClasses);
  const legalityOf = memoized((sm: number) =>
    deriveLegality(nvptxMachine(sm, [...isa.classes.keys()]), parts, plainSubtarget(sm)),
  );
  const configurations = () =>
    generations().flatMap((sm) =>
      [false, true].map((flushes) => ({
        name: `sm_${sm}${flushes ? " flushing" : ""}`,
        subtarget: { sm, flushes: { 16: flushes, 32: flushes } },
        legality: legalityOf(sm),
        needs: exchangeProbes(legalityOf(sm)),
      })),
    );
  return (options = {}) => {
    checkOptionNames("nvptx()", options, ["cpu"]);
    const chosen = options.cpu === undefined ? undefined : cpuNamed(options.cpu);
    const kit: Kit<Target, Subtarget> = {
      ...parts,
      configurations,
      over: (other) => nvptxOver(unconstrained(other))(options),
    };
    const open = (module: Module) => {
      const cpu = chosen ?? cpuOf(module);
      return openBackend(isa, spelling, module, cpu, legalityOf(cpu.sm));
    };
    return { name: "nvptx", table, kit: kit as Kit<Target>, passes, open };
  };
}

/** From sm_90 on, ptxas makes a shared address from a special register that is slow to read. */
const keepsAddressOf = ({ space }: Variable) => space === Space.Shared;

function unconstrained(parts: Parts<Subtarget>): Parts<Subtarget> {
  for (const { name, operands, earlyClobber, location } of parts.table.instructions()) {
    if (earlyClobber || operands.some(({ tiedTo }) => tiedTo !== undefined)) {
      fail(`${name} has Constraints, which PTX cannot keep, since ptxas allocates its registers`, location);
    }
  }
  return parts;
}

const plainSubtarget = (sm: number): Subtarget => ({ sm, flushes: { 16: false, 32: false } });

function openBackend(isa: Isa<Subtarget>, spelling: Spelling, module: Module, cpu: Cpu, legality: Legality): Backend {
  const { sm } = cpu;
  if (module.layout.pointerBits(Space.Generic) !== 64 || module.layout.pointerBits(Space.Global) !== 64) {
    module.sources.fail(
      "the data layout has 32-bit pointers, which no GPU from sm_60 on uses; target nvptx64",
      module.layoutAt,
    );
  }
  const texts = new Map<Func, string>();
  let made: Unit | undefined;
  // Passes add and drop globals, so names wait until the first function is lowered.
  const unit = () => (made ??= new Unit(module, cpu));
  return {
    cpu: cpu.name,
    legality,
    assemblerUnrolls: true,
    flushing: nvptxFlushing(sm),
    subtargetOf: (fn) => subtargetOf(sm, fn),
    reflect: (key) => (key === "__CUDA_ARCH" ? sm * 10 : 0),
    compileFunctions(job, functions) {
      for (const fn of functions) new FunctionJob(job, fn, { isa, spelling, unit: unit(), texts }).run(FUNCTION_PASSES);
    },
    finish: () => printModule(unit(), texts),
  };
}

function subtargetOf(sm: number, fn: Func): Subtarget {
  return { sm, flushes: { 16: flushesDenormals(fn, f16), 32: flushesDenormals(fn, f32) } };
}
