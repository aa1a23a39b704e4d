// The hidden arguments, which follow a kernel's own. The runtime fills just those that the metadata declares, and an
// older one refuses a kernel that declares a kind it doesn't know.

import { withSpace } from "../../../ir/core/access.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, Space } from "../../../ir/core/types.js";
import type { Emitter } from "../../../ir/edit/emitter.js";
import type { Isa } from "../isa/isa.js";
import type { Arguments } from "./arguments.js";
import type { Lds } from "./segments.js";

/** Offsets among those of version 5 and later. */
export enum Hidden {
  BlockCount = 0,
  GroupSize = 12,
  PrivateBase = 192,
  SharedBase = 196,
  QueuePointer = 200,
}

/** Where amd_queue_t has the apertures. */
const QUEUE_SHARED_BASE = 0x40;
const QUEUE_PRIVATE_BASE = 0x44;

/** In legal IR, what stands in version 4 for an aperture or the queue's address. */
export function fromQueue(emit: Emitter, queue: Node, wanted: Hidden): Node {
  if (wanted === Hidden.QueuePointer) return queue;
  const offset = wanted === Hidden.SharedBase ? QUEUE_SHARED_BASE : QUEUE_PRIVATE_BASE;
  const load = emit.load(i32, emit.binary(Op.Add, queue, offset), 4);
  load.access = withSpace(load.access, Space.Constant);
  return load;
}

interface Uses {
  readonly isa: Isa;
  readonly args: Arguments;
  readonly lds: Lds;
}

type Need = (abi: Uses, fn: Func) => boolean;

export interface HiddenArgument {
  readonly kind: string;
  readonly offset: number;
  readonly size: number;
  readonly isNeeded?: Need;
}

const axes = (kind: string, offset: number, size: number) =>
  ["x", "y", "z"].map((axis, index) => ({ kind: `${kind}_${axis}`, offset: offset + index * size, size }));

/** Only code that has the address of them all can reach one of the runtime's services. */
const unless =
  (attribute: string): Need =>
  ({ args }, { attributes }) =>
    args.exposesHidden && !attributes.has(`amdgpu-no-${attribute}`);

const SERVICES = {
  hostcall_buffer: unless("hostcall-ptr"),
  multigrid_sync_arg: unless("multigrid-sync-arg"),
  heap_v1: unless("heap-ptr"),
  default_queue: unless("default-queue"),
  completion_action: unless("completion-action"),
};

const services = (offset: number, ...kinds: (keyof typeof SERVICES)[]) =>
  kinds.map((kind, index) => ({ kind, offset: offset + 8 * index, size: 8, isNeeded: SERVICES[kind] }));

const lacksApertures: Need = ({ isa }) => !isa.family.hasApertureRegisters;
const needsQueue: Need = (abi, fn) => lacksApertures(abi, fn) || unless("queue-ptr")(abi, fn);

const VERSION_4: readonly HiddenArgument[] = [
  ...axes("global_offset", 0, 8),
  ...services(24, "hostcall_buffer", "default_queue", "completion_action", "multigrid_sync_arg"),
];

const VERSION_5: readonly HiddenArgument[] = [
  ...axes("block_count", Hidden.BlockCount, 4),
  ...axes("group_size", Hidden.GroupSize, 2),
  ...axes("remainder", 18, 2),
  ...axes("global_offset", 40, 8),
  { kind: "grid_dims", offset: 64, size: 2 },
  ...services(80, "hostcall_buffer", "multigrid_sync_arg", "heap_v1", "default_queue", "completion_action"),
  { kind: "dynamic_lds_size", offset: 120, size: 4, isNeeded: ({ lds }) => lds.hasDynamicPart },
  { kind: "private_base", offset: Hidden.PrivateBase, size: 4, isNeeded: lacksApertures },
  { kind: "shared_base", offset: Hidden.SharedBase, size: 4, isNeeded: lacksApertures },
  { kind: "queue_ptr", offset: Hidden.QueuePointer, size: 8, isNeeded: needsQueue },
];

/** With their kinds as the metadata has them. */
const [OLD, NEW] = [VERSION_4, VERSION_5].map((list) =>
  list.map(({ kind, offset, size, isNeeded }) => ({ kind: `hidden_${kind}`, offset, size, isNeeded })),
);

export function hiddenArgumentsOf(abi: Uses, fn: Func): HiddenArgument[] {
  const { version, hiddenBytes } = abi.args;
  return (version < 5 ? OLD : NEW).filter(
    ({ offset, size, isNeeded }) => offset + size <= hiddenBytes && (isNeeded?.(abi, fn) ?? true),
  );
}
