// Where a kernel's objects lie in LDS and in scratch. Nothing is shared between kernels, so every address is a number.

import { alignmentOf } from "../../../ir/access.js";
import { alignUp } from "../../../ir/layout.js";
import type { Func, Module, Node, Variable } from "../../../ir/module.js";
import type { Type } from "../../../ir/types.js";

const MAX_LDS_BYTES = 64 * 1024;
/** For each lane. A wave of 64 may have 8,191 KiB. */
export const MAX_SCRATCH_BYTES = 128 * 1024 - 16;

export class Lds {
  /** Up to where the dynamic part starts. */
  readonly bytes: number;
  private readonly offsets = new Map<Variable, number>();

  /** With `keepsOffNull`, no object is at address 0. */
  constructor({ layout, sources }: Module, kernel: Func, variables: ReadonlySet<Variable>, keepsOffNull: boolean) {
    const alignOf = ({ align, type }: Variable) => align || layout.alignOf(type);
    // The best aligned go first, which leaves the least padding.
    const sorted = [...variables].sort((a, b) => alignOf(b) - alignOf(a));
    let end = keepsOffNull ? 1 : 0;
    for (const variable of sorted.filter(({ initializer }) => initializer)) {
      const offset = alignUp(end, alignOf(variable));
      this.offsets.set(variable, offset);
      end = offset + layout.sizeOf(variable.type);
      if (end <= MAX_LDS_BYTES) continue;
      const cause = `@${variable.name} takes the shared memory of @${kernel.name} to ${end} bytes, past 64 KiB`;
      sources.fail(cause, variable.at);
    }
    const dynamic = sorted.find(({ initializer }) => !initializer);
    this.bytes = dynamic ? alignUp(end, alignOf(dynamic)) : end;
  }

  offsetOf(variable: Variable): number {
    return this.offsets.get(variable) ?? this.bytes;
  }
}

export class Scratch {
  bytes = 0;

  constructor(
    private readonly module: Module,
    private readonly keepsOffNull: boolean,
  ) {}

  place({ aux, access, at }: Node): number {
    const { layout, sources } = this.module;
    const offset = alignUp(this.bytes || Number(this.keepsOffNull), alignmentOf(access));
    this.bytes = alignUp(offset + Math.max(layout.sizeOf(aux as Type), 1), 4);
    if (this.bytes > MAX_SCRATCH_BYTES) {
      sources.fail(`this takes a thread's private memory to ${this.bytes} bytes, past 128 KiB; use global memory`, at);
    }
    return offset;
  }
}
