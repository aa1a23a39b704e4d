// One launch, as the runtime and the command processor make it: the arguments, the packet, and each wave's first state.

import { alignUp } from "../../ir/core/layout.js";
import { fail } from "../../ir/support/diagnostics.js";
import type { Shape, Triple } from "../backend.js";
import { Team } from "../checks/order.js";
import type { Watcher } from "../checks/watcher.js";
import { Hostcalls } from "../cpu/hostcalls.js";
import type { Machine } from "../cpu/machine.js";
import { GARBAGE, type Memory, Region, Space } from "../cpu/memory.js";
import { volumeOf } from "../cpu/scheduler.js";
import { unflatten } from "../cpu/threads.js";
import { Counters } from "./checks/counters.js";
import type { Image } from "./image.js";
import type { KernelMetadata } from "./metadata.js";
import { flatScratchInit, scratchDescriptor, waveOffset } from "./scratch.js";
import { FIRST_VGPR } from "./site.js";
import { Block, PRIVATE_APERTURE, SHARED_APERTURE, Wave, type WaveLayout } from "./wave.js";

const MAX_SCRATCH_BYTES = 256 * 1024;
/** What a lane gets on top when the kernel can't say how deep its calls go. */
const DYNAMIC_STACK_BYTES = 16 * 1024;
const MAX_USER_SGPRS = 16;
const AXES = ["x", "y", "z"];

const PACKET_BYTES = 64;
const QUEUE_BYTES = 256;
const QUEUE_APERTURES = 0x40;
/** Firmware that preloads arguments starts a kernel this far in, past the code that would load them. */
const PRELOAD_PROLOGUE_BYTES = 256;

const wordsOf = (address: number) => [address >>> 0, Math.floor(address / 2 ** 32)];

export function layoutOf({ code: { settings }, waveSize }: KernelMetadata): WaveLayout {
  const vgprs = Math.min(settings.accum_offset ?? settings.next_free_vgpr, settings.next_free_vgpr, 256);
  const hasScratch = settings.enable_private_segment ?? settings.system_sgpr_private_segment_wavefront_offset;
  const scratchBytes = settings.private_segment_fixed_size + settings.uses_dynamic_stack * DYNAMIC_STACK_BYTES;
  return {
    size: waveSize,
    vgprs,
    agprs: settings.accum_offset ? Math.min(settings.next_free_vgpr - vgprs, 256) : 0,
    scratchBytes: hasScratch ? 4 * Math.ceil(scratchBytes / 4) : 0,
  };
}

export class Dispatch {
  /** The arguments, the packet and the queue. */
  private readonly inputs = new Region(Space.Constant, true);
  private readonly memory: Memory;
  private readonly hostcalls: Hostcalls | undefined;
  /** Blocks whose waves are free to start again. */
  readonly ended: Block[] = [];
  private readonly threadIds: readonly Triple[];
  private readonly layout: WaveLayout;
  private readonly ldsBytes: number;
  private readonly userSgprs: readonly number[];

  constructor(
    machine: Machine,
    private readonly image: Image,
    private readonly kernel: KernelMetadata,
    private readonly shape: Shape,
    args: readonly Uint8Array[],
  ) {
    const { memory } = machine;
    this.memory = memory;
    this.layout = layoutOf(kernel);
    this.threadIds = Array.from({ length: volumeOf(shape.block) }, (_, index) => unflatten(index, shape.block));
    let ldsEnd = kernel.code.settings.group_segment_fixed_size;
    // The runtime takes an argument in LDS as a size, and passes the address of that much.
    const passed = kernel.explicit.map(({ kind, pointeeAlign }, index) => {
      if (kind !== "dynamic_shared_pointer") return args[index];
      const address = alignUp(ldsEnd, pointeeAlign);
      ldsEnd = address + args[index].reduceRight((size, byte) => 256 * size + byte, 0);
      return args[index].map((_, byte) => address / 256 ** byte);
    });
    this.ldsBytes = ldsEnd + shape.sharedBytes;
    this.checkLimits();
    if (kernel.hidden.some(({ kind }) => kind === "hidden_hostcall_buffer"))
      this.hostcalls = new Hostcalls(
        machine,
        volumeOf(shape.grid) * Math.ceil(volumeOf(shape.block) / kernel.waveSize),
      );
    const { inputs } = this;
    // HSA makes the segment a multiple of 16 bytes, and llc's wide loads count on that.
    const kernarg = inputs.allocate(alignUp(kernel.kernargBytes, 16), 64, "the kernel's arguments");
    const packet = inputs.allocate(PACKET_BYTES, 64, "the dispatch packet");
    const queue = inputs.allocate(QUEUE_BYTES, 64, "the queue");
    memory.map(inputs);
    this.writeArguments(kernarg, passed, inputs.base + queue);
    this.writePacket(packet, inputs.base + kernarg);
    this.put(queue + QUEUE_APERTURES, 4, SHARED_APERTURE);
    this.put(queue + QUEUE_APERTURES + 4, 4, PRIVATE_APERTURE);
    this.userSgprs = this.userSgprsOf(kernarg, packet, queue);
  }

  free(): void {
    this.memory.free(this.inputs.base);
    if (this.hostcalls) this.memory.free(this.hostcalls.address);
  }

  private refuse(cause: string): never {
    fail(`kernel '${this.kernel.signature.name}' ${cause}`);
  }

  private checkLimits(): void {
    const { ldsBytes, layout, shape, kernel } = this;
    const { settings, entry, descriptor } = kernel.code;
    const { processor, vgprFile, hasUserSgprBug, ldsBytes: most } = this.image.object.family;
    if (entry % 256 || descriptor % 64) this.refuse("needs its code aligned to 256 bytes, and its descriptor to 64");
    if (ldsBytes > most) this.refuse(`needs ${ldsBytes} bytes of LDS; the limit is ${most / 1024} KiB`);
    if (layout.scratchBytes > MAX_SCRATCH_BYTES) this.refuse("needs more than 256 KiB of scratch for each lane");
    if (shape.grid.some((blocks, axis) => blocks * shape.block[axis] >= 2 ** 32))
      this.refuse("is launched with 2^32 or more threads along one axis");
    if (this.image.object.family.hasArchitectedIds && Math.max(shape.grid[1], shape.grid[2]) > 2 ** 16)
      this.refuse(`is launched with more than 65,536 blocks along y or z, which ${processor} cannot number`);
    // A block's waves are spread over the four SIMDs of one compute unit, and share their VGPRs.
    const threads = volumeOf(shape.block);
    if (Math.ceil(threads / 256) * settings.next_free_vgpr > vgprFile)
      this.refuse(`has ${settings.next_free_vgpr} VGPRs, too many for a block of ${threads} threads on ${processor}`);
    const groupIds = AXES.filter((axis) => settings[`system_sgpr_workgroup_id_${axis}`]).length;
    const initialized = settings.user_sgpr_count + groupIds + settings.system_sgpr_workgroup_info;
    if (hasUserSgprBug && layout.size === 32 && initialized < 16)
      this.refuse(`has ${initialized} user and system SGPRs, and ${processor} needs 16 in wave32`);
  }

  private put(offset: number, size: number, value: number): void {
    for (let byte = 0; byte < size; byte++) this.inputs.bytes[offset + byte] = byte < 7 ? value / 256 ** byte : 0;
  }

  private writeArguments(kernarg: number, args: readonly Uint8Array[], queue: number): void {
    const { kernel, inputs } = this;
    const { grid, block, sharedBytes } = this.shape;
    inputs.bytes.fill(GARBAGE, kernarg, kernarg + kernel.kernargBytes);
    for (const [index, { offset }] of kernel.explicit.entries()) inputs.bytes.set(args[index], kernarg + offset);
    // The others, such as remainders, global offsets and the runtime's other services, are zero.
    const hidden = new Map([
      ...AXES.map((axis, index) => [`hidden_block_count_${axis}`, grid[index]] as const),
      ...AXES.map((axis, index) => [`hidden_group_size_${axis}`, block[index]] as const),
      ["hidden_grid_dims", this.dimensions()],
      ["hidden_dynamic_lds_size", sharedBytes],
      ["hidden_shared_base", SHARED_APERTURE],
      ["hidden_private_base", PRIVATE_APERTURE],
      ["hidden_queue_ptr", queue],
      ["hidden_hostcall_buffer", this.hostcalls?.address ?? 0],
    ]);
    for (const { kind, offset, size } of kernel.hidden) this.put(kernarg + offset, size, hidden.get(kind) ?? 0);
  }

  private dimensions(): number {
    const { grid, block } = this.shape;
    return Math.max(1, 1 + grid.findLastIndex((blocks, axis) => blocks * block[axis] > 1));
  }

  /** hsa_kernel_dispatch_packet_t. */
  private writePacket(packet: number, kernarg: number): void {
    const { grid, block } = this.shape;
    this.put(packet, 2, 2);
    this.put(packet + 2, 2, this.dimensions());
    for (const [axis, threads] of block.entries()) {
      this.put(packet + 4 + 2 * axis, 2, threads);
      this.put(packet + 12 + 4 * axis, 4, threads * grid[axis]);
    }
    this.put(packet + 24, 4, this.layout.scratchBytes);
    this.put(packet + 28, 4, this.ldsBytes);
    this.put(packet + 32, 8, this.image.region.base + this.kernel.code.descriptor);
    this.put(packet + 40, 8, kernarg);
  }

  private userSgprsOf(kernarg: number, packet: number, queue: number): number[] {
    const { layout, inputs } = this;
    const { settings } = this.kernel.code;
    const inOrder = {
      private_segment_buffer: scratchDescriptor(layout.size),
      dispatch_ptr: wordsOf(inputs.base + packet),
      queue_ptr: wordsOf(inputs.base + queue),
      kernarg_segment_ptr: wordsOf(inputs.base + kernarg),
      dispatch_id: [0, 0],
      flat_scratch_init: flatScratchInit(this.image.object.family, layout.scratchBytes),
      private_segment_size: [layout.scratchBytes],
    };
    const words = Object.entries(inOrder).flatMap(([name, value]) => (settings[`user_sgpr_${name}`] ? value : []));
    for (let word = 0; word < (settings.user_sgpr_kernarg_preload_length ?? 0); word++) {
      const offset = kernarg + 4 * (settings.user_sgpr_kernarg_preload_offset + word);
      words.push(offset + 4 <= inputs.bytes.length ? inputs.view.getInt32(offset, true) : 0);
    }
    const count = settings.user_sgpr_count;
    if (words.length > count || count > MAX_USER_SGPRS)
      this.refuse(`enables ${words.length} user SGPRs and counts ${count}; the count must cover them, up to 16`);
    return words;
  }

  startBlock(id: Triple, number: number, watcher: Watcher | undefined): Block {
    const { layout, shape } = this;
    const lds = new Region(Space.Shared);
    lds.allocate(this.ldsBytes, 1, "the block's LDS");
    const threads = volumeOf(shape.block);
    const block = new Block(
      this.memory,
      this.image,
      id,
      lds,
      this.hostcalls,
      watcher,
      new Team(number * threads, threads),
    );
    const spare = this.ended.pop()?.waves;
    for (let index = 0, first = 0; first < threads; index++, first += layout.size) {
      spare?.[index].start(block);
      const wave =
        spare?.[index] ??
        new Wave(block, index, Math.min(layout.size, threads - first), layout, new Counters(this.image.object.family));
      this.setScalars(wave, Math.ceil(threads / layout.size));
      for (let lane = 0; lane < wave.threads; lane++) this.setThreadId(wave, lane, this.threadIds[first + lane]);
      block.waves.push(wave);
    }
    return block;
  }

  private setScalars(wave: Wave, waves: number): void {
    const { settings, entry } = this.kernel.code;
    const { hasArchitectedIds, firstTrapRegister } = this.image.object.family;
    const { id } = wave.block;
    const isWanted = (axis: number) => settings[`system_sgpr_workgroup_id_${AXES[axis]}`];
    const system = hasArchitectedIds ? [] : id.filter((_, axis) => isWanted(axis));
    if (hasArchitectedIds) {
      if (isWanted(1) || isWanted(2)) wave.scalars[firstTrapRegister + 7] = id[1] | (isWanted(2) ? id[2] << 16 : 0);
      wave.scalars[firstTrapRegister + 8] = wave.index << 25;
      wave.scalars[firstTrapRegister + 9] = id[0];
    }
    if (settings.system_sgpr_workgroup_info) system.push((Number(wave.index === 0) << 31) | waves);
    if (settings.system_sgpr_private_segment_wavefront_offset) system.push(waveOffset(wave));
    wave.scalars.set(this.userSgprs);
    wave.scalars.set(system, settings.user_sgpr_count);
    wave.pc = entry + (settings.user_sgpr_kernarg_preload_length ? PRELOAD_PROLOGUE_BYTES : 0);
    wave.mode =
      settings.float_round_mode_32 |
      (settings.float_round_mode_16_64 << 2) |
      (settings.float_denorm_mode_32 << 4) |
      (settings.float_denorm_mode_16_64 << 6) |
      ((settings.dx10_clamp ?? 0) << 8) |
      ((settings.ieee_mode ?? 0) << 9);
  }

  private setThreadId({ rows }: Wave, lane: number, id: Triple): void {
    const isPacked = this.image.object.family.hasPackedThreadIds;
    const axes = Math.min(this.kernel.code.settings.system_vgpr_workitem_id + 1, 3);
    rows[FIRST_VGPR][lane] = id[0];
    for (let axis = 1; axis < axes; axis++) {
      if (isPacked) rows[FIRST_VGPR][lane] |= id[axis] << (10 * axis);
      else rows[FIRST_VGPR + axis][lane] = id[axis];
    }
  }
}
