// The memory that AMD's runtime gives a kernel: its argument segment, with the hidden arguments, and its dispatch packet.

import type { Intrinsic } from "../../ir/core/intrinsics.js";
import { alignUp, type DataLayout } from "../../ir/core/layout.js";
import type { Func, Module, Node, ParamAttributes } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { processorOf } from "../../ir/core/triple.js";
import { ALL_CPUS, DEFAULT_CPU } from "../../targets/amdgpu/isa/isa.js";
import type { Shape } from "../backend.js";
import { Hostcalls } from "../cpu/hostcalls.js";
import type { Machine } from "../cpu/machine.js";
import { volumeOf } from "../cpu/scheduler.js";

/** Addresses. Whoever makes them frees `segment`, `packet` and the hostcall buffer. */
export interface AmdInputs {
  readonly segment: number;
  readonly hidden: number;
  readonly packet: number;
  readonly hostcalls: Hostcalls | undefined;
}

export interface AmdRuntime {
  /** Of the code object. */
  readonly version: number;
  readonly callsHost: boolean;
}

export const isMessage = ({ op, aux }: Node) =>
  op === Op.Intrinsic && (aux as Intrinsic).name === "llvm.amdgcn.s.sendmsg";

/** The one that is asked for, or else that the module names. */
export function processorFor({ functions, triple }: Module, cpu: string): string {
  const named = [cpu, ...functions.map(({ attributes }) => attributes.get("target-cpu")), processorOf(triple)];
  return named.find((name) => name !== undefined && ALL_CPUS.includes(name)) ?? DEFAULT_CPU;
}

const HIDDEN_BYTES = 256;
const PACKET_BYTES = 64;

export function makeAmdInputs(
  machine: Machine,
  layout: DataLayout,
  { params }: Func,
  args: readonly Uint8Array[],
  shape: Shape,
  { version, callsHost }: AmdRuntime,
): AmdInputs {
  const { memory } = machine;
  let end = 0;
  const offsets = params.map(({ type, aux }, index) => {
    const { byval, align } = aux as ParamAttributes;
    const offset = alignUp(end, (byval && align) || layout.alignOf(byval ?? type));
    end = offset + args[index].length;
    return offset;
  });
  const segment = memory.allocate(alignUp(end, 8) + HIDDEN_BYTES, 16, "the kernel's arguments");
  for (const [index, bytes] of args.entries()) memory.bytesAt(segment + offsets[index], bytes.length).set(bytes);
  const hidden = segment + alignUp(end, 8);
  const packet = memory.allocate(PACKET_BYTES, PACKET_BYTES, "the dispatch packet");
  const viewOf = (address: number, size: number) => {
    const { buffer, byteOffset } = memory.bytesAt(address, size);
    return new DataView(buffer, byteOffset, size);
  };
  // The others of version 4 are all zeros here.
  if (version >= 5) writeHiddenArguments(viewOf(hidden, HIDDEN_BYTES), shape);
  writePacket(viewOf(packet, PACKET_BYTES), shape, segment);
  // A wave's lanes may come apart here, and each take a packet.
  const hostcalls = callsHost ? new Hostcalls(machine, volumeOf(shape.grid) * volumeOf(shape.block)) : undefined;
  viewOf(hidden, HIDDEN_BYTES).setBigUint64(version < 5 ? 24 : 80, BigInt(hostcalls?.address ?? 0), true);
  return { segment, hidden, packet, hostcalls };
}

const dimensionsOf = ({ grid, block }: Shape) => (grid[2] * block[2] > 1 ? 3 : grid[1] * block[1] > 1 ? 2 : 1);

/** Remainders and global offsets stay 0. */
function writeHiddenArguments(view: DataView, shape: Shape): void {
  for (let axis = 0; axis < 3; axis++) {
    view.setUint32(4 * axis, shape.grid[axis], true);
    view.setUint16(12 + 2 * axis, shape.block[axis], true);
  }
  view.setUint16(64, dimensionsOf(shape), true);
  view.setUint32(120, shape.sharedBytes, true);
}

/** hsa_kernel_dispatch_packet_t, but for what only a compiled kernel has. */
function writePacket(view: DataView, shape: Shape, segment: number): void {
  view.setUint16(0, 2, true);
  view.setUint16(2, dimensionsOf(shape), true);
  for (let axis = 0; axis < 3; axis++) {
    view.setUint16(4 + 2 * axis, shape.block[axis], true);
    view.setUint32(12 + 4 * axis, shape.block[axis] * shape.grid[axis], true);
  }
  view.setBigUint64(40, BigInt(segment), true);
}
