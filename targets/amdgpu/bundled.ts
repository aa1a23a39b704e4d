// The rules and forms that the build made of patterns/amdgpu/select.

import { Table } from "../../src/automaton/table.js";
import type { Parts } from "../../src/kit.js";
import { hooks } from "./select/hooks.js";
import tables, { bundle } from "./select/tables.generated.js";
import type { Subtarget } from "./subtarget.js";

export const { forms } = tables;
export const parts: Parts<Subtarget> = {
  table: new Table(tables.rules),
  hooks,
  bundle,
};
