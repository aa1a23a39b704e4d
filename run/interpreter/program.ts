// Loads a module for the interpreter: its memory, its decoded functions, and its kernels' signatures and launches.

import { codeObjectVersionOf } from "../../ir/core/code-object.js";
import { alignUp, type DataLayout } from "../../ir/core/layout.js";
import type { Func, Module, Node, ParamAttributes } from "../../ir/core/module.js";
import { arrayType, bf16, f32, i8, Kind, Space, type Type } from "../../ir/core/types.js";
import { denormalMode, IEEE, MODE_TYPES } from "../../ir/edit/denormals.js";
import { controlsFor } from "../../ir/link/controls.js";
import { kernelIdOf } from "../../ir/passes/shared-variables.js";
import { fail } from "../../ir/support/diagnostics.js";
import { type Isa, isaOf, type WaveSize } from "../../targets/amdgpu/isa/isa.js";
import { waveSizeOf } from "../../targets/amdgpu/subtarget.js";
import type { Kernel, Program } from "../backend.js";
import { type Clusters, inClusters } from "../cpu/clusters.js";
import type { Machine } from "../cpu/machine.js";
import { Space as MemorySpace, Region } from "../cpu/memory.js";
import { runGrid } from "../cpu/scheduler.js";
import type { Thread } from "../cpu/threads.js";
import type { KernelParameter } from "../device.js";
import { isSharedByGrid } from "./accesses.js";
import { type AmdRuntime, isMessage, makeAmdInputs, processorFor } from "./amd-inputs.js";
import { FunctionDecoder } from "./decode.js";
import { Image, LDS_BYTES } from "./image.js";
import { IrThread, type Launch, Routine } from "./thread.js";
import { codecOf } from "./values.js";

/** What only tests ask for. */
export interface Probes {
  /**
   * Is told whenever an instruction gives poison, used or not; `undef` and a mask's poison lanes don't count.
   * The thread has its `id`, its `block.id` and its `site()`.
   */
  readonly onPoison?: (thread: Thread, cause: string) => void;
  /** Fuses each multiply and add that may be contracted. `llvm.fmuladd` is fused in any case. */
  readonly fuse?: boolean;
}

const ARGUMENT_ALIGNMENT = 256;

export function loadProgram(
  machine: Machine,
  module: Module,
  { cpu, waveSize }: { readonly cpu: string; readonly waveSize?: WaveSize },
  { onPoison, fuse = false }: Probes,
): Program {
  const { layout, flags, sources } = module;
  if (layout.pointerBits(Space.Generic) !== 64 || layout.pointerBits(Space.Global) !== 64)
    fail("the interpreter needs a data layout with 64-bit generic and global pointers");
  const image = new Image(machine.memory, module);
  const running: Launch["running"] = {};
  const report = (cause: string, thread = running.thread as Thread) => onPoison?.(thread, cause);
  const environment = (type: Type) => running.thread?.launch.denormalModes[type === f32 ? 0 : 1] ?? IEEE;
  const routines = new Map<bigint, Routine>();
  const reflections = new Map([
    ["__CUDA_ARCH", Number(/^sm_(\d+)/.exec(cpu)?.[1] ?? 0) * 10],
    ["__CUDA_FTZ", flags.get("nvvm-reflect-ftz") ?? 0],
    ["__CUDA_PREC_SQRT", flags.get("nvvm-reflect-prec-sqrt") ?? 1],
    ["__CUDA_PREC_DIV", flags.get("nvvm-reflect-prec-div") ?? 1],
  ]);
  const kernels: Kernel[] = [];
  const version = codeObjectVersionOf(module);
  let known: Isa | undefined;
  const isa = () => {
    known ??= isaOf(processorFor(module, cpu), waveSize ?? waveSizeOf(module, processorFor(module, cpu)));
    return known;
  };
  const controls = () => controlsFor(isa().family.processor, isa().waveSize, version);
  const options = { onPoison: onPoison && report, fuse, environment, isa, controls };
  const callsHost = module.functions.some(({ blocks }) => blocks.some(({ nodes }) => nodes.some(isMessage)));
  for (const fn of module.functions) {
    const routine = new Routine(
      routines.size,
      fn.name,
      fn.result,
      fn.params.map(({ type }) => type),
    );
    routines.set(image.addressOf(fn), routine);
    new FunctionDecoder(image, options, fn, routine).decode();
    if (fn.isKernel && fn.blocks.length > 0)
      kernels.push(
        createKernel(machine, image, fn, routine, { sources, routines, reflections, running }, { version, callsHost }),
      );
  }
  return { kernels, global: (name) => image.extents.get(name), unload: () => image.free() };
}

function passedType(layout: DataLayout, { type, aux }: Node): Type {
  const { byval } = aux as ParamAttributes;
  return byval ? arrayType(i8, layout.sizeOf(byval)) : type;
}

/** AMD's runtime takes such an argument as a size, and passes the address of that much LDS. */
const isLdsSize = ({ isAmdgpu }: DataLayout, { kind, space }: Type) =>
  isAmdgpu && kind === Kind.Pointer && space === Space.Shared;

function parameterKind(type: Type, hasPointers: boolean): KernelParameter["kind"] {
  if (type.kind === Kind.Pointer) return "pointer";
  // As in compiled code, which has no way to declare one, a bfloat is bytes.
  if (type.kind === Kind.Float && type !== bf16) return "float";
  if (type.kind !== Kind.Int) return "bytes";
  // Legal IR has no pointers.
  return type.bits === 64 && !hasPointers ? "integer or pointer" : "integer";
}

function boundsOf({ attributes }: Func): Pick<Kernel, "maxThreads" | "requiredBlock"> {
  const [most, required, range] = ["nvvm.maxntid", "nvvm.reqntid", "amdgpu-flat-work-group-size"].map((name) =>
    attributes.get(name)?.split(",").map(Number),
  );
  return {
    maxThreads: most?.reduce((a, b) => a * b) ?? range?.[1],
    requiredBlock: required && [required[0], required[1] ?? 1, required[2] ?? 1],
  };
}

function clustersOf({ attributes }: Func): Clusters | undefined {
  const [x, y = 1, z = 1] = attributes.get("nvvm.cluster_dim")?.split(",").map(Number) ?? [];
  return x ? { size: [x, y, z], areCounted: attributes.has("nvvm.blocksareclusters") } : undefined;
}

function createKernel(
  machine: Machine,
  image: Image,
  fn: Func,
  routine: Routine,
  linked: Omit<Launch, "inputs" | "denormalModes" | "kernelId">,
  runtime: AmdRuntime,
): Kernel {
  const { layout } = image;
  const { memory } = machine;
  const types = fn.params.map((param) => passedType(layout, param));
  const hasPointers = types.some(({ kind }) => kind === Kind.Pointer);
  const denormalModes = MODE_TYPES.map((type) => denormalMode(fn, type));
  const parameters = new Region(MemorySpace.Parameter);
  return {
    name: fn.name,
    parameters: types.map((type, index) => {
      const { name } = fn.params[index];
      return {
        name: typeof name === "string" ? name : "",
        kind: isLdsSize(layout, type) ? "integer" : parameterKind(type, hasPointers),
        size: layout.sizeOf(type),
      };
    }),
    ...boundsOf(fn),
    launch(asked, args) {
      const shape = inClusters(asked, clustersOf(fn));
      const { dynamic } = image.layOutShared(0);
      let sharedEnd = dynamic;
      const buffers: number[] = [];
      const values = args.map((bytes, index) => {
        const { type, aux } = fn.params[index];
        if (isLdsSize(layout, types[index])) {
          const address = alignUp(sharedEnd, (aux as ParamAttributes).align ?? 1);
          sharedEnd = address + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
          if (sharedEnd - dynamic > LDS_BYTES)
            fail(`the arguments of kernel '${fn.name}' ask for more than 64 KiB of LDS`);
          return BigInt(address);
        }
        if ((!(aux as ParamAttributes).byval || type.space !== Space.Global) && !isSharedByGrid(fn.params[index]))
          return codecOf(layout, types[index]).read(new DataView(bytes.buffer), bytes.byteOffset);
        const address = memory.allocate(bytes.length, ARGUMENT_ALIGNMENT, "an argument");
        memory.bytesAt(address, bytes.length).set(bytes);
        buffers.push(address);
        return BigInt(address);
      });
      const inputs = makeAmdInputs(machine, layout, fn, args, shape, runtime);
      const launch = { ...linked, denormalModes, inputs, kernelId: kernelIdOf(fn) };
      try {
        runGrid(machine, {
          shape,
          createRegions: () => ({
            shared: image.layOutShared(sharedEnd - dynamic + shape.sharedBytes).region,
            constant: image.constants,
            parameters,
          }),
          createThread: (block, index) => new IrThread(block, index, launch, routine, values),
          sources: linked.sources,
        });
      } finally {
        for (const address of [inputs.segment, inputs.packet, ...buffers]) memory.free(address);
        if (inputs.hostcalls) memory.free(inputs.hostcalls.address);
      }
    },
  };
}
