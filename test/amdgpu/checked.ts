// The AMDGPU target with every allocation validated.

import { forms, parts } from "../../targets/amdgpu/bundled.js";
import { amdgpuOver } from "../../targets/amdgpu/target.js";
import { allocateAndCheck } from "../regalloc/checker.js";

export const checkedAmdgpu = amdgpuOver(parts, forms, allocateAndCheck);

/** With so few registers, most kernels spill both kinds. The calling convention names some more. */
export const crampedAmdgpu = amdgpuOver(parts, forms, (machine, bank) => {
  const hasCalls =
    !machine.source.isKernel || machine.blocks.some(({ body }) => body.some((each) => machine.info(each).pins));
  return allocateAndCheck(machine, { ...bank, size: hasCalls ? (bank.frugal ? 42 : 38) : bank.frugal ? 12 : 32 });
});
