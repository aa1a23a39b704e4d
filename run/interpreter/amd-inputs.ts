// The memory that AMD's runtime gives a kernel: its argument segment, with the hidden arguments, and its dispatch packet.

import { alignUp, type DataLayout } from "../../ir/core/layout.js";
import type { Func, ParamAttributes } from "../../ir/core/module.js";
import type { Shape } from "../backend.js";
import type { Memory } from "../cpu/memory.js";

/** Addresses. Whoever makes them frees `segment` and `packet`. */
export interface AmdInputs {
  readonly segment: number;
  readonly hidden: number;
  readonly packet: number;
}

const HIDDEN_BYTES = 256;
const PACKET_BYTES = 64;

export function makeAmdInputs(
  memory: Memory,
  layout: DataLayout,
  { params }: Func,
  args: readonly Uint8Array[],
  shape: Shape,
  version: number,
): AmdInputs {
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
  // Those of version 4 are all zeros here.
  if (version >= 5) writeHiddenArguments(viewOf(hidden, HIDDEN_BYTES), shape);
  writePacket(viewOf(packet, PACKET_BYTES), shape, segment);
  return { segment, hidden, packet };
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
