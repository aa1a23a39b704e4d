// One kernel's way from legal IR to finished code.

import type { Func, GlobalValue, Module } from "../../ir/module.js";
import { detached } from "../../ir/sources.js";
import type { Listener } from "../../src/machine/facts.js";
import type { MachineFunction } from "../../src/machine/machine.js";
import type { SelectionWatcher } from "../../src/select/selection.js";
import { Inputs } from "./abi/inputs.js";
import type { KernelAbi } from "./abi/kernel.js";
import { MAX_SCRATCH_BYTES } from "./abi/segments.js";
import type { Flow } from "./flow/shape.js";
import { finishCode } from "./late/finish.js";
import { type Allocator, allocate, type Frame } from "./machine/allocate.js";
import { Realizer } from "./machine/realize.js";
import { hiddenSgprs } from "./object/descriptor.js";
import { Account } from "./output/account.js";
import type { ModuleOutput } from "./output/module.js";
import { whyNoAddress } from "./output/variables.js";
import type { KernelContext } from "./select/by-hand.js";
import type { KernelSelector } from "./select/selector.js";
import { subtargetOf, vgprBudget } from "./subtarget.js";

/** The descriptor's denormal mode that keeps them in inputs and results. */
const KEEPS_DENORMALS = 3;

export class KernelCompile {
  private readonly subtarget: KernelContext;
  private readonly flow: Flow;

  constructor(
    private readonly module: Module,
    private readonly fn: Func,
    private readonly abi: KernelAbi,
    private readonly selector: KernelSelector,
    private readonly watcher: SelectionWatcher | undefined,
  ) {
    this.subtarget = { ...subtargetOf(abi.isa, fn), inputs: new Inputs(fn, abi) };
    this.flow = selector.prepare(fn, abi, this.subtarget);
  }

  select(): MachineFunction {
    return this.selector.select(this.fn, this.subtarget, this.module.sources, this.watcher);
  }

  emit(selected: MachineFunction, output: ModuleOutput, allocator: Allocator, listener: Listener | undefined): void {
    const { fn, abi } = this;
    const { inputs, flushes, flushesOthers } = this.subtarget;
    const { isa } = abi;
    const [machine, frame] = this.allocate(selected, allocator);
    const hasScratch = frame.scratchBytes > 0;
    const symbolOf = (global: GlobalValue) => {
      const obstacle = whyNoAddress(global);
      return obstacle ? this.module.sources.fail(obstacle, global.at) : detached(output.names.of(global));
    };
    const account = listener && new Account(machine);
    const realizer = new Realizer(machine, this.selector.plans, frame, symbolOf, account?.witness);
    const { code } = realizer;
    const prologue = inputs.prologue(hasScratch).map(({ opcode, operands }) => code.makeNamed(opcode.name, operands));
    realizer.run(prologue);
    finishCode(code);
    if (listener) account?.tell(listener, code, output.namingOf(code), prologue);

    const registers = inputs.settings(realizer.sgprs, frame.valueVgprs + frame.laneVgprs, hasScratch);
    const settings = {
      group_segment_fixed_size: abi.lds.bytes,
      private_segment_fixed_size: frame.scratchBytes,
      kernarg_size: abi.args.bytes,
      ...registers,
      ...(isa.family.hasWave32 && { wavefront_size32: 1 }),
      float_denorm_mode_32: flushes ? 0 : KEEPS_DENORMALS,
      float_denorm_mode_16_64: flushesOthers ? 0 : KEEPS_DENORMALS,
      ...(fn.attributes.get("amdgpu-dx10-clamp") === "false" && { dx10_clamp: 0 }),
      ...(fn.attributes.get("amdgpu-ieee") === "false" && { ieee_mode: 0 }),
    };
    output.addKernel(fn, abi, code, settings, {
      ...frame,
      sgprs: registers.next_free_sgpr + hiddenSgprs(isa.family, true, true, true),
      vgprs: registers.next_free_vgpr,
    });
  }

  /** Only afterwards is it known how many VGPRs the spilled SGPRs need. If there is no room for those, it starts again. */
  private allocate(selected: MachineFunction, allocator: Allocator): [MachineFunction, Frame] {
    const { fn, abi, module } = this;
    const budget = vgprBudget(abi.isa, abi.maxThreads);
    let machine = selected;
    let frame = allocate(machine, abi, this.flow, this.selector.plans, budget, allocator);
    while (frame.valueVgprs + frame.laneVgprs > budget) {
      if (2 * frame.laneVgprs > budget) {
        module.sources.fail(
          `@${fn.name} has ${frame.spilledSgprs} uniform values to keep at once, which is too many`,
          fn.at,
        );
      }
      machine = this.select();
      frame = allocate(machine, abi, this.flow, this.selector.plans, budget - frame.laneVgprs, allocator);
    }
    if (frame.scratchBytes > MAX_SCRATCH_BYTES) {
      module.sources.fail(
        `with its spills, @${fn.name} needs ${frame.scratchBytes} bytes a thread, past 128 KiB`,
        fn.at,
      );
    }
    return [machine, frame];
  }
}
