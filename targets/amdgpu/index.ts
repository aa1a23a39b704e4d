// `dagsel/amdgpu`.

import type { ObjectTarget } from "../../src/target.js";
import { forms, parts } from "./bundled.js";
import { type AmdgpuOptions, amdgpuOver } from "./target.js";

export type { AmdgpuOptions };

/** The target that gives assembly and code objects for AMD's GPUs. */
export const amdgpu: (options?: AmdgpuOptions) => ObjectTarget = amdgpuOver(parts, forms);
