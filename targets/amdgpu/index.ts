// `dagsel/amdgpu`.

import { Table } from "../../src/automaton/table.js";
import type { Target } from "../../src/target.js";
import tables from "./select/tables.generated.js";
import { type AmdgpuOptions, amdgpuOver } from "./target.js";

export type { AmdgpuOptions };

/** The target that gives assembly and code objects for AMD's GPUs. */
export const amdgpu: (options?: AmdgpuOptions) => Target = amdgpuOver(new Table(tables.rules), tables.forms);
