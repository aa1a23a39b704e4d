// The passes that take a module's functions from IR to finished code (docs/divergence.md).

import type { Func, GlobalValue } from "../../ir/core/module.js";
import { clearSharedVariables } from "../../ir/passes/clear-shared.js";
import { ALWAYS_FITS, excess } from "../../ir/support/limits.js";
import { detached } from "../../ir/support/sources.js";
import { registerOf } from "../../src/machine/machine.js";
import type { Instr } from "../../src/machine/operand.js";
import { FunctionJob, legalizePass, runPasses } from "../../src/passes.js";
import type { Allocation } from "../../src/regalloc/bank.js";
import type { ModuleJob, Passes } from "../../src/target.js";
import { widenCopiedParameters } from "./abi/arguments.js";
import { trapOnAssertions } from "./abi/asserts.js";
import type { CallTree } from "./abi/call-tree.js";
import { inlineByCost } from "./abi/inlining.js";
import { Inputs } from "./abi/inputs.js";
import { type KernelAbi, lowerAbi } from "./abi/kernel.js";
import { MAX_SCRATCH_BYTES } from "./abi/segments.js";
import { hoistInvariants } from "./flow/invariants.js";
import { type Flow, shapeFlow } from "./flow/shape.js";
import { sinkArithmetic } from "./flow/sink.js";
import { mergeTraps } from "./flow/traps.js";
import { addWaterfalls } from "./intrinsics/descriptors.js";
import { lowerFragments } from "./intrinsics/fragments.js";
import { lowerRecipes } from "./intrinsics/lower.js";
import type { Isa } from "./isa/isa.js";
import { type BasicBlock, type Code, NO_LABEL } from "./late/code.js";
import { LATE_PASSES } from "./late/passes.js";
import { joinAtomics } from "./lower/join-atomics.js";
import { lowerLegal } from "./lower/lower.js";
import { type Allocator, allocateSgprs, allocateVgprs, type Frame, holdsLanes } from "./machine/allocate.js";
import type { Clobbers } from "./machine/clobbers.js";
import { removeDeadInstructions } from "./machine/dead-code.js";
import { legalizeOperands } from "./machine/legalize-operands.js";
import { maskLanes } from "./machine/masks.js";
import { Realizer } from "./machine/realize.js";
import { assignVcc } from "./machine/vcc.js";
import { hiddenSgprs, type Settings } from "./object/descriptor.js";
import { Account } from "./output/account.js";
import { textOf } from "./output/instructions.js";
import type { Resources } from "./output/metadata.js";
import type { ModuleOutput } from "./output/module.js";
import { totalUsage, type Usage } from "./output/usage.js";
import { checkVariables, whyNoAddress } from "./output/variables.js";
import { schedule } from "./schedule/schedule.js";
import { type KernelContext, orientBranches } from "./select/by-hand.js";
import { shareFarOffsets } from "./select/far-offsets.js";
import { indexRegisters } from "./select/indexing.js";
import { WordMerger } from "./select/merge.js";
import type { KernelSelector } from "./select/selector.js";
import { type Subtarget, subtargetOf, vgprBudget } from "./subtarget.js";

/** The descriptor's denormal mode that keeps them in inputs and results. */
const KEEPS_DENORMALS = 3;

/** Its fields are in the order in which passes set them. */
export class KernelJob extends FunctionJob<{
  readonly isa: Isa;
  readonly selector: KernelSelector;
  readonly allocator: Allocator;
  readonly output: () => ModuleOutput;
  readonly tree: CallTree;
  readonly clobbers: Clobbers;
}> {
  abi!: KernelAbi;
  subtarget!: KernelContext;
  flow!: Flow;
  /** The VGPRs that are held back for spilled SGPRs. */
  laneVgprs = 0;
  /** How many VGPRs its calls may change. */
  clobbered = Infinity;
  vgprs!: Allocation;
  frame!: Frame;
  code!: Code;
  sgprs = 0;
  prologue: Instr[] = [];
  account: Account | undefined;
  order: BasicBlock[] = [];

  /** How many VGPRs its values may have. */
  get mostVgprs(): number {
    return vgprBudget(this.own.isa, this.abi.maxThreads) - this.laneVgprs;
  }

  listing(): string[] | undefined {
    const { code } = this;
    if (!code) return undefined;
    const naming = this.own.output().namingOf(code);
    return code.blocks.flatMap(({ label, instrs, next }, index) => {
      const lines = instrs.map((instr) => `  ${textOf(code, instr, naming)}`);
      // Until branches are folded, a jump is only an edge.
      if (this.order.length === 0 && next && next !== code.blocks[index + 1])
        lines.push(`  s_branch ${naming.label(next.label)}`);
      return label === NO_LABEL ? lines : [`${naming.label(label)}:`, ...lines];
    });
  }
}

const isaIn = (job: ModuleJob) => (fn: Func) => (job.rewriterFor(fn).subtarget as Subtarget).isa;

export const MODULE_PASSES: Passes<ModuleJob> = {
  "clear-shared": ({ module }) => clearSharedVariables(module),
  "widen-pointers": ({ module }) => widenCopiedParameters(module),
  "trap-assertions": ({ module }) => trapOnAssertions(module),
  "lower-fragments": (job) => lowerFragments(job.module, isaIn(job)),
  "inline-all": (job) => inlineByCost(job.module, job.warnings, job.optimizes, isaIn(job)),
  "check-variables": ({ module, warnings }) => warnings.push(...checkVariables(module)),
};

/** These leave the IR as it is, so that they can run again. */
const TO_REGISTERS: Passes<KernelJob> = {
  select(job) {
    job.machine = job.own.selector.select(job.fn, job.subtarget, job.module.sources, job.observer?.watcher);
  },
  "legalize-operands": ({ machine, flow, own }) => legalizeOperands(machine, own.selector.plans, flow),
  "dead-instructions": ({ machine, own }) => removeDeadInstructions(machine, own.selector.plans),
  schedule: (job) => schedule(job.machine, job.flow, job.own.selector.plans, job.mostVgprs),
  "allocate-vgprs"(job) {
    const { machine, own } = job;
    if (job.abi.linkage.makesCalls) job.clobbered = own.clobbers.ofCallsIn(machine);
    job.vgprs = allocateVgprs(machine, own.selector.plans, job.mostVgprs, job.clobbered, own.allocator);
  },
  "mask-lanes": ({ machine, flow, own, abi: { linkage } }) =>
    maskLanes(
      machine,
      flow,
      own.selector.plans,
      linkage.isKernel ? undefined : registerOf(linkage.param("return address")),
    ),
  "assign-vcc": ({ machine, own }) => assignVcc(machine, own.selector.plans),
  "allocate-sgprs"(job) {
    job.frame = allocateSgprs(job.machine, job.abi, job.vgprs, job.own.allocator);
  },
};

export const KERNEL_PASSES: Passes<KernelJob> = {
  "lower-calls": lowerCalls,
  "join-atomics": ({ fn, own, legality }) => joinAtomics(fn, own.isa, legality),
  "lower-recipes": ({ module, fn, own, rewriter }) => lowerRecipes(module, fn, own.isa, rewriter),
  legalize: legalizePass,
  lower: ({ fn, abi, rewriter }) => lowerLegal(fn, abi, rewriter),
  "merge-traps": ({ fn }) => mergeTraps(fn),
  "block-layout"(job) {
    job.subtarget = Object.assign(subtargetOf(job.own.isa, job.fn), { inputs: new Inputs(job.fn, job.abi) });
    do job.flow = shapeFlow(job.fn);
    while (addWaterfalls(job.fn));
    orientBranches(job.fn);
  },
  "hoist-invariants": ({ fn, flow }) => hoistInvariants(fn, flow),
  sink: ({ fn, flow }) => sinkArithmetic(fn, flow),
  "select-banks": ({ fn, flow, subtarget, own }) => own.selector.selectBanks(fn, flow, subtarget),
  "merge-accesses": ({ fn, abi }) => new WordMerger(abi).run(fn),
  "share-offsets": ({ fn, own }) => shareFarOffsets(fn, own.isa.family),
  "index-registers": ({ fn, own }) => indexRegisters(fn, own.isa.family),
  ...TO_REGISTERS,
  reallocate,
  realize,
  ...LATE_PASSES,
  print,
};

function lowerCalls(job: KernelJob): void {
  const { module, fn } = job;
  // Its callees are in it by now, and masking lanes makes a block cost as much as four instructions.
  const size = fn.blocks.reduce((sum, { nodes }) => sum + nodes.length + 4, 0);
  const fault = size > ALWAYS_FITS && excess("function", size);
  if (fault) module.sources.fail(`with its callees and blocks, @${fn.name} counts as ${size}, but ${fault}`, fn.at);
  job.abi = lowerAbi(module, fn, job.own.isa, job.own.tree);
}

/** Only now is it known how many VGPRs the spilled SGPRs need. If there is no room for those, it starts again. */
function reallocate(job: KernelJob): void {
  const { module, fn, abi } = job;
  const budget = vgprBudget(abi.isa, abi.maxThreads);
  while (job.frame.vgprs > budget) {
    const { spilledSgprs } = job.frame;
    let laneVgprs = 0;
    for (let wanted = job.frame.laneVgprs.length; wanted > 0 && laneVgprs < budget; laneVgprs++)
      if (holdsLanes(abi.linkage, budget - 1 - laneVgprs)) wanted--;
    if (2 * laneVgprs > budget) {
      module.sources.fail(`@${fn.name} has ${spilledSgprs} uniform values to keep at once, which is too many`, fn.at);
    }
    job.laneVgprs = laneVgprs;
    job.machine.release();
    runPasses(TO_REGISTERS, job);
  }
  const { scratchBytes } = job.frame;
  if (scratchBytes > MAX_SCRATCH_BYTES) {
    module.sources.fail(`with its spills, @${fn.name} needs ${scratchBytes} bytes a thread, past 128 KiB`, fn.at);
  }
}

function realize(job: KernelJob): void {
  const { module, machine, frame, own } = job;
  const { names } = own.output();
  const symbolOf = (global: GlobalValue) => {
    const obstacle = whyNoAddress(global);
    return obstacle ? module.sources.fail(obstacle, global.at) : detached(names.of(global));
  };
  job.account = job.observer?.listenerFor && new Account(machine);
  const realizer = new Realizer(machine, own.selector.plans, frame, job.abi.linkage, symbolOf, job.account?.witness);
  job.code = realizer.code;
  const prologue = job.subtarget.inputs.prologue(frame.scratchBytes > 0 || job.abi.linkage.hasStack);
  job.prologue = prologue.map(({ opcode, operands }) => job.code.makeNamed(opcode.name, operands));
  realizer.run(job.prologue);
  job.sgprs = realizer.sgprs;
  // Names that clash are numbered as they are first asked for, which must not hang on how kernels are grouped.
  names.of(job.fn);
}

function print(job: KernelJob): void {
  const { fn, abi, machine, frame, code, own } = job;
  const listener = job.observer?.listenerFor?.(machine);
  if (listener) job.account?.tell(listener, code, own.output().namingOf(code), job.prologue);
  const output = own.output();
  const { hasStack, grows } = abi.linkage;
  const usage = { sgprs: job.sgprs, vgprs: frame.vgprs, scratchBytes: frame.scratchBytes, hasDynamicStack: grows };
  if (hasStack) output.usage.set(fn, usage);
  if (!fn.isKernel) own.clobbers.record(fn, Math.max(frame.vgprs, abi.linkage.makesCalls ? job.clobbered : 0));
  if (!fn.isKernel) output.addFunction(fn, code);
  else
    output.addKernel(fn, abi, code, () =>
      describe(job, hasStack ? totalUsage(fn, own.tree.graph, output.usage, abi.args.version) : usage),
    );
}

function describe(job: KernelJob, { sgprs, vgprs, scratchBytes, hasDynamicStack }: Usage): [Settings, Resources] {
  const { module, fn, abi, frame } = job;
  const { inputs, flushes, flushesOthers } = job.subtarget;
  const { family } = abi.isa;
  if (scratchBytes > MAX_SCRATCH_BYTES) {
    module.sources.fail(`with its callees, @${fn.name} needs ${scratchBytes} bytes a thread, past 128 KiB`, fn.at);
  }
  const settings: Record<string, number> = {
    group_segment_fixed_size: abi.lds.bytes,
    private_segment_fixed_size: scratchBytes,
    kernarg_size: abi.args.bytes,
  };
  inputs.addSettings(settings, sgprs, vgprs, scratchBytes > 0 || abi.linkage.hasStack);
  if (hasDynamicStack) settings.uses_dynamic_stack = 1;
  if (frame.agprs > 0) settings.next_free_vgpr = settings.accum_offset + frame.agprs;
  if (family.hasWave32) settings.wavefront_size32 = Number(abi.isa.waveSize === 32);
  settings.float_denorm_mode_32 = flushes ? 0 : KEEPS_DENORMALS;
  settings.float_denorm_mode_16_64 = flushesOthers ? 0 : KEEPS_DENORMALS;
  if (family.hasIeeeMode && fn.attributes.get("amdgpu-dx10-clamp") === "false") settings.dx10_clamp = 0;
  if (family.hasIeeeMode && fn.attributes.get("amdgpu-ieee") === "false") settings.ieee_mode = 0;
  const used = {
    sgprs: settings.next_free_sgpr + hiddenSgprs(family, true, true, true),
    vgprs: settings.next_free_vgpr,
    agprs: frame.agprs,
    scratchBytes,
    hasDynamicStack,
    spilledSgprs: frame.spilledSgprs,
    spilledVgprs: frame.spilledVgprs,
  };
  return [settings, used];
}
