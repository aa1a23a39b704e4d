// The AMDGPU target with every allocation validated.

import { Table } from "../../src/automaton/table.js";
import tables from "../../targets/amdgpu/select/tables.generated.js";
import { amdgpuOver } from "../../targets/amdgpu/target.js";
import { allocateAndCheck } from "../regalloc/checker.js";

const table = new Table(tables.rules);

export const checkedAmdgpu = amdgpuOver(table, tables.forms, allocateAndCheck);

/** With so few registers, most kernels spill both kinds. */
export const crampedAmdgpu = amdgpuOver(table, tables.forms, (machine, bank) =>
  allocateAndCheck(machine, { ...bank, size: bank.frugal ? 12 : 32 }),
);
