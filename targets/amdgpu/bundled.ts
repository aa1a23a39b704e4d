// The rules and forms that the build made of patterns/amdgpu/select.

import { Table } from "../../src/automaton/table.js";
import { bundledFiles, type Parts } from "../../src/kit.js";
import { hooks } from "./select/hooks.js";
import tables, { sources } from "./select/tables.generated.js";
import type { Subtarget } from "./subtarget.js";

export const { forms } = tables;
export const parts: Parts<Subtarget> = {
  table: new Table(tables.rules),
  hooks,
  files: bundledFiles(sources, "patterns/amdgpu/select/Select.td"),
};
