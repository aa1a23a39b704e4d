// Compiles patterns/ into the git-ignored modules that the bundled targets load. It never imports those itself.
// With arguments, it makes only the modules whose paths contain one of them: `npm run tables isa`.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { DagselError } from "../ir/diagnostics.js";
import { tableFromRecords } from "../src/automaton/from-records.js";
import { evaluateTableGen } from "../src/tablegen/evaluate.js";
import type { Records } from "../src/tablegen/records.js";
import { isaTableOf } from "../targets/amdgpu/isa/from-records.js";
import { selectionTablesOf } from "../targets/amdgpu/select/tables.js";
import { hooks } from "../targets/nvptx/hooks.js";

interface Generated {
  readonly from: string;
  readonly to: string;
  /** The data's type, and the module that has it, as seen from `to`. */
  readonly type: readonly [name: string, module: string];
  readonly make: (records: Records) => unknown;
}

const MODULES: readonly Generated[] = [
  {
    from: "patterns/nvptx/NVPTX.td",
    to: "targets/nvptx/table.generated.ts",
    type: ["PackedTable", "../../src/automaton/table.js"],
    make: (records) => tableFromRecords(records, hooks),
  },
  {
    from: "patterns/amdgpu/AMDGPU.td",
    to: "targets/amdgpu/isa/isa.generated.ts",
    type: ["IsaTable", "./table.js"],
    make: isaTableOf,
  },
  {
    from: "patterns/amdgpu/select/Select.td",
    to: "targets/amdgpu/select/tables.generated.ts",
    type: ["SelectionTables", "./tables.js"],
    make: selectionTablesOf,
  },
];

const filters = process.argv.slice(2);
const wanted = MODULES.filter(({ to }) => filters.length === 0 || filters.some((filter) => to.includes(filter)));

const read = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

try {
  for (const { from, to, type, make } of wanted) {
    const json = JSON.stringify(make(evaluateTableGen(from, { read, includeFolders: ["patterns"] })));
    // JSON.parse reads data faster than a JavaScript parser does.
    const literal = `'${json.replace(/[\\']/g, "\\$&")}'`;
    const text = `import type { ${type[0]} } from "${type[1]}";\n\nexport default JSON.parse(${literal}) as ${type[0]};\n`;
    // A reader never sees half a file.
    writeFileSync(`${to}.${process.pid}`, text);
    renameSync(`${to}.${process.pid}`, to);
  }
} catch (error) {
  if (!(error instanceof DagselError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
