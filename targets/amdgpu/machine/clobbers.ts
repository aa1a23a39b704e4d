// How many VGPRs a call may change. A callee that has been compiled is known to leave those past its own alone, so its caller
// can keep values there, and need not reach up to the ones that the convention preserves.

import type { Func } from "../../../ir/core/module.js";
import { CALL } from "../../../src/calls/instructions.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import { isRegister } from "../../../src/machine/operand.js";

export class Clobbers {
  private readonly known = new Map<Func, number>();

  /** The VGPRs from this one on outlive all the function's calls. It is Infinity if any callee is unknown. */
  ofCallsIn(fn: MachineFunction): number {
    let most = 0;
    for (const instr of fn.blocks.flatMap(({ body }) => body)) {
      const { id, resultCount, pins = [] } = fn.info(instr);
      if (id !== CALL.id) continue;
      const callee = fn.operand(instr, resultCount);
      if (isRegister(callee)) return Infinity;
      most = Math.max(most, this.known.get(fn.node(callee).aux as Func) ?? Infinity);
      for (const place of pins) if (place?.bank === "v") most = Math.max(most, place.unit + place.width);
    }
    return most;
  }

  /** `vgprs` counts its callees' too. A linker may put another function in place of one that is weak or discardable. */
  record(fn: Func, vgprs: number): void {
    if (fn.linkage === "internal" || fn.linkage === "external") this.known.set(fn, vgprs);
  }
}
