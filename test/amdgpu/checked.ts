// The AMDGPU target with every allocation validated.

import { forms, parts } from "../../targets/amdgpu/bundled.js";
import { amdgpuOver } from "../../targets/amdgpu/target.js";
import { allocateAndCheck } from "../regalloc/checker.js";

export const checkedAmdgpu = amdgpuOver(parts, forms, allocateAndCheck);

/** With so few registers, most kernels spill both kinds. */
export const crampedAmdgpu = amdgpuOver(parts, forms, (machine, bank) =>
  allocateAndCheck(machine, { ...bank, size: bank.frugal ? 12 : 32 }),
);
