// `dagsel/nvptx`.

import { Table } from "../../src/automaton/table.js";
import table from "./table.generated.js";
import { nvptxOver } from "./target.js";

export type { NvptxOptions } from "./target.js";

/** The target that gives PTX for NVIDIA's GPUs. */
export const nvptx = nvptxOver(new Table(table));
