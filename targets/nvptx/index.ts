// `dagsel/nvptx`.

import { Table } from "../../src/automaton/table.js";
import type { Target } from "../../src/target.js";
import { hooks } from "./hooks.js";
import table, { bundle } from "./table.generated.js";
import { type NvptxOptions, nvptxOver } from "./target.js";

export type { NvptxOptions };

/** The target that gives PTX for NVIDIA's GPUs. */
export const nvptx: (options?: NvptxOptions) => Target = nvptxOver({
  table: new Table(table),
  hooks,
  bundle,
});
