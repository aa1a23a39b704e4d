// The wave simulator as a device. It shares the decoder with the compiler, but takes the meanings of instructions, wait
// counts and hazards from the ISA, so that a wrong pattern or table can't agree with itself.

import { fail } from "../../ir/support/diagnostics.js";
import { ALL_CPUS, DEFAULT_CPU, listOf } from "../../targets/amdgpu/isa/isa.js";
import { readCodeObject } from "../../targets/amdgpu/object/read.js";
import type { Kernel, Program } from "../backend.js";
import { passBarrier } from "../checks/order.js";
import { type Dice, watched } from "../cpu/launch.js";
import { type Machine, openCpuDevice } from "../cpu/machine.js";
import { Fault } from "../cpu/memory.js";
import { nameThread, runBlocks } from "../cpu/scheduler.js";
import type { CpuDeviceOptions, Device } from "../device.js";
import { DecodeCache, type Prepared } from "./decode-cache.js";
import { Dispatch } from "./dispatch.js";
import { Image } from "./image.js";
import { countingUnit } from "./instructions/addresses.js";
import { type KernelMetadata, readKernels } from "./metadata.js";
import type { Block, Wave } from "./wave.js";

const SLICE_INSTRUCTIONS = 2000;
/** An instruction counts as a step for each of its wave's threads, but it takes some time however few they are. */
const LEAST_STEPS = 16;

export interface AmdgpuSimulatorOptions extends CpuDeviceOptions {
  /** The one processor whose code it loads. Without it, the device asks for `gfx1100` and runs code for any. */
  readonly cpu?: string;
  /** Hears each instruction that the first wave of a launch's first block executes, as the disassembler spells it. */
  readonly executed?: (instruction: string) => void;
}

type Listener = AmdgpuSimulatorOptions["executed"];

export function amdgpuSimulator(options: AmdgpuSimulatorOptions = {}): Device<Uint8Array> {
  const { cpu = DEFAULT_CPU, executed } = options;
  if (!ALL_CPUS.includes(cpu)) fail(`the wave simulator has no model of ${cpu}; it has ${listOf(ALL_CPUS)}`);
  const load = (machine: Machine, bytes: Uint8Array, file = "<code object>"): Program => {
    if (!(bytes instanceof Uint8Array)) fail("the wave simulator loads a code object's bytes, in a Uint8Array");
    const object = readCodeObject(bytes, file);
    const { processor } = object.family;
    if (!ALL_CPUS.includes(processor)) fail(`${file}: the wave simulator has no model of ${processor}`);
    if (options.cpu && processor !== cpu) fail(`${file}: the code object is for ${processor}, not ${cpu}`);
    if (!object.isLinked) fail(`${file}: this object file must be linked first, as by ld.lld -shared`);
    const kernels = readKernels(object, file);
    const image = new Image(machine.memory, object);
    return {
      kernels: kernels.map((kernel) => createKernel(machine, image, kernel, executed)),
      global: (name) => image.variable(name),
      unload: () => machine.memory.free(image.region.base),
    };
  };
  return openCpuDevice(cpu, options, load, ["executed"]);
}

function createKernel(machine: Machine, image: Image, kernel: KernelMetadata, executed: Listener): Kernel {
  const code = new DecodeCache(image, kernel);
  return {
    ...kernel.signature,
    launch(shape, args) {
      const dispatch = new Dispatch(machine, image, kernel, shape, args);
      try {
        const wording = {
          thread: (thread: number) => nameThread(shape, thread),
          site: (address: number) => code.describe(address),
        };
        watched(machine, wording, (run) => {
          const giveRound = (block: Block) => {
            const hasMore = runRound(
              block,
              code,
              machine.stepLimit,
              run.dice,
              block.team.first === 0 ? executed : undefined,
            );
            if (!hasMore) dispatch.ended.push(block);
            return hasMore;
          };
          runBlocks(run, shape, (id, number) => dispatch.startBlock(id, number, run.watcher), giveRound);
        });
      } finally {
        dispatch.free();
      }
    },
  };
}

/** Returns whether the block has more to do. A barrier doesn't wait for waves that have ended. */
function runRound(
  block: Block,
  code: DecodeCache,
  stepLimit: number,
  dice: Dice | undefined,
  executed: Listener,
): boolean {
  const { waves, watcher } = block;
  for (const wave of dice?.shuffle([...waves]) ?? waves)
    runSlice(
      wave,
      code,
      stepLimit,
      dice?.sliceOf(SLICE_INSTRUCTIONS) ?? SLICE_INSTRUCTIONS,
      wave.index === 0 ? executed : undefined,
    );
  if (waves.some(({ state }) => state === "running")) return true;
  const waiting = waves.filter(({ state }) => state === "at barrier");
  block.stores.inFlight.clear();
  if (watcher)
    passBarrier(
      block.team,
      waiting.map(({ agent }) => agent),
      ++watcher.now,
    );
  if (waiting.length === 0) return false;
  for (const wave of waves) {
    if (wave.state === "ended") wave.stores.end();
    else wave.state = "running";
    wave.stores.passBarrier();
  }
  return true;
}

function runSlice(wave: Wave, code: DecodeCache, stepLimit: number, length: number, executed: Listener): void {
  const { block, counters, hazards } = wave;
  const cost = Math.max(wave.threads, LEAST_STEPS);
  let address = wave.pc;
  let last: Prepared | undefined;
  try {
    for (let left = length; left > 0 && wave.state === "running"; left--) {
      address = wave.pc;
      block.steps += cost;
      if (block.steps > stepLimit) throw new Fault(`still running at the block's step limit of ${stepLimit}`);
      last = code.next(wave, last);
      const { site, run, exposure } = last;
      executed?.(site.text);
      if (block.watcher) {
        counters.check(site, countingUnit(wave, site));
        hazards.pass(exposure);
      }
      wave.pc = site.next;
      run(wave);
    }
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const who = `${wave.lane < 0 ? "" : `lane ${wave.lane} of `}wave ${wave.index} of block (${block.id.join(",")})`;
    const { location, notes, at } = code.describe(address);
    fail(`${who}${at ? ` at ${at}` : ""}: ${error.message}`, location, notes);
  }
}
