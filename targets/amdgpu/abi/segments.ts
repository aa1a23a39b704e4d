// Where a function's objects lie in LDS, and in its frame in scratch.

import { alignmentOf } from "../../../ir/core/access.js";
import { alignUp } from "../../../ir/core/layout.js";
import type { Func, Module, Node, Variable } from "../../../ir/core/module.js";
import type { Type } from "../../../ir/core/types.js";
import { sharedFrameOf } from "../../../ir/passes/shared-variables.js";

/** For each lane. A wave of 64 may have 8,191 KiB. */
export const MAX_SCRATCH_BYTES = 128 * 1024 - 16;
/** The runtime puts what a pointer argument asks for straight after the static part, aligned only as the argument says. */
const ARGUMENT_ALIGNMENT = 16;

export interface LdsUse {
  /** The bytes that a block may have. */
  readonly limit: number;
  readonly variables: ReadonlySet<Variable>;
  /** The address of one that callees name too. */
  readonly placeOf: (variable: Variable) => number | undefined;
  /** No object may be at address 0. */
  readonly keepsOffNull: boolean;
  readonly hasPointerArgument: boolean;
}

export class Lds {
  /** Up to where the dynamic part starts. */
  readonly bytes: number;
  readonly hasDynamicPart: boolean;
  private readonly offsets = new Map<Variable, number>();

  constructor(module: Module, kernel: Func, { limit, variables, placeOf, keepsOffNull, hasPointerArgument }: LdsUse) {
    const { layout, sources } = module;
    const alignOf = ({ align, type }: Variable) => align || layout.alignOf(type);
    const { least, most } = sharedFrameOf(module, kernel);
    if (least > limit) sources.fail(`the "amdgpu-lds-size" of @${kernel.name} is past ${limit / 1024} KiB`, kernel.at);
    // The best aligned go first, which leaves the least padding.
    const isFree = (variable: Variable) => Number(placeOf(variable) === undefined);
    const sorted = [...variables].sort((a, b) => isFree(a) - isFree(b) || alignOf(b) - alignOf(a));
    let end = Math.max(least, Number(keepsOffNull));
    for (const variable of sorted) {
      const { name, type, fixedAddress, initializer, at } = variable;
      if (fixedAddress !== undefined) {
        if (kernel.isKernel && fixedAddress + layout.sizeOf(type) > least) {
          sources.fail(`the !absolute_symbol of @${name} is outside the "amdgpu-lds-size" of @${kernel.name}`, at);
        }
        this.offsets.set(variable, fixedAddress);
      } else if (initializer) {
        const offset = placeOf(variable) ?? alignUp(end, alignOf(variable));
        this.offsets.set(variable, offset);
        end = Math.max(end, offset + layout.sizeOf(type));
        if (end <= Math.min(most, limit)) continue;
        const bound = end > most ? 'its "amdgpu-lds-size"' : `${limit / 1024} KiB`;
        sources.fail(`@${name} takes the shared memory of @${kernel.name} to ${end} bytes, past ${bound}`, at);
      }
    }
    const dynamic = sorted.find(({ initializer }) => !initializer);
    this.bytes = alignUp(end, Math.max(dynamic ? alignOf(dynamic) : 1, hasPointerArgument ? ARGUMENT_ALIGNMENT : 1));
    this.hasDynamicPart = hasPointerArgument || dynamic !== undefined;
  }

  offsetOf(variable: Variable): number {
    return this.offsets.get(variable) ?? this.bytes;
  }
}

export class Scratch {
  constructor(
    private readonly module: Module,
    readonly keepsOffNull: boolean,
    public bytes: number,
  ) {}

  /** With `slack`, it leaves so many more bytes, for the object to be aligned as the function runs. */
  place({ aux, access, at }: Node, slack = 0): number {
    const { layout, sources } = this.module;
    const offset = alignUp(this.bytes || Number(this.keepsOffNull), alignmentOf(access) - slack);
    this.bytes = alignUp(offset + slack + Math.max(layout.sizeOf(aux as Type), 1), 4);
    if (this.bytes > MAX_SCRATCH_BYTES) {
      sources.fail(`this takes a thread's private memory to ${this.bytes} bytes, past 128 KiB; use global memory`, at);
    }
    return offset;
  }
}
