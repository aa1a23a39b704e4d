// The modules that are made of patterns/, but for the intrinsics' records, which these need.

import { tableFromRecords } from "../src/automaton/from-records.js";
import { standardHooks } from "../src/select/hooks.js";
import type { Records } from "../src/tablegen/records.js";
import { featureTypeOf, isaTableOf } from "../targets/amdgpu/isa/from-records.js";
import { selectionTablesOf } from "../targets/amdgpu/select/tables.js";
import { hooks } from "../targets/nvptx/hooks.js";

export interface Generated {
  readonly from: string;
  readonly to: string;
  /** The data's type, the module that has it as seen from `to`, and what makes it. Without it there is no data. */
  readonly data?: readonly [type: string, module: string, make: (records: Records) => unknown];
  /** The data is an object, and the module has a function that parses each of its properties. */
  readonly isLazy?: boolean;
  /** The module also exports the files that were read, as `bundle`, for users to build on. */
  readonly keepsSources?: boolean;
  /** A module of types that the same records make. */
  readonly types?: readonly [to: string, make: (records: Records) => string];
}

export const MODULES: readonly Generated[] = [
  {
    from: "patterns/Common.td",
    to: "src/rewrite/common.generated.ts",
    data: ["PackedTable", "../automaton/table.js", (records) => tableFromRecords(records, standardHooks)],
  },
  {
    from: "patterns/nvptx/NVPTX.td",
    to: "targets/nvptx/table.generated.ts",
    data: ["PackedTable", "../../src/automaton/table.js", (records) => tableFromRecords(records, hooks)],
    keepsSources: true,
  },
  {
    from: "patterns/amdgpu/AMDGPU.td",
    to: "targets/amdgpu/isa/isa.generated.ts",
    data: ["IsaTable", "./table.js", isaTableOf],
    types: ["targets/amdgpu/isa/features.generated.ts", featureTypeOf],
  },
  {
    from: "patterns/amdgpu/select/Select.td",
    to: "targets/amdgpu/select/tables.generated.ts",
    data: ["SelectionTables", "./tables.js", selectionTablesOf],
    keepsSources: true,
  },
  { from: "patterns/Machine.td", to: "src/custom/vocabulary.generated.ts", keepsSources: true },
];
