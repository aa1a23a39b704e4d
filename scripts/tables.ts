// Compiles patterns/ into the git-ignored modules that the bundled targets load. It never imports those itself.
// With arguments, it makes only the modules whose paths contain one of them: `npm run tables isa`.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { DagselError } from "../ir/diagnostics.js";
import { tableFromRecords } from "../src/automaton/from-records.js";
import { evaluateTableGen } from "../src/tablegen/evaluate.js";
import type { Records } from "../src/tablegen/records.js";
import { featureTypeOf, isaTableOf } from "../targets/amdgpu/isa/from-records.js";
import { selectionTablesOf } from "../targets/amdgpu/select/tables.js";
import { hooks } from "../targets/nvptx/hooks.js";

interface Generated {
  readonly from: string;
  readonly to: string;
  /** The data's type, the module that has it as seen from `to`, and what makes it. Without it there is no data. */
  readonly data?: readonly [type: string, module: string, make: (records: Records) => unknown];
  /** The module also exports the files that were read, as `sources`, for users to build on. */
  readonly keepsSources?: boolean;
  /** A module of types that the same records make. */
  readonly types?: readonly [to: string, make: (records: Records) => string];
}

const MODULES: readonly Generated[] = [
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

const filters = process.argv.slice(2);
const wanted = MODULES.filter(({ to }) => filters.length === 0 || filters.some((filter) => to.includes(filter)));

const jsonLiteral = (data: unknown) => `'${JSON.stringify(data).replace(/[\\']/g, "\\$&")}'`;

/** A reader never sees half a file. */
function write(to: string, text: string): void {
  writeFileSync(`${to}.${process.pid}`, text);
  renameSync(`${to}.${process.pid}`, to);
}

function moduleText({ from, data, keepsSources, types }: Generated): string {
  const sources = new Map<string, string>();
  const read = (path: string) =>
    existsSync(path) ? sources.set(path, readFileSync(path, "utf8")).get(path) : undefined;
  const records = evaluateTableGen(from, { read, includeFolders: ["patterns"] });
  if (types) write(types[0], types[1](records));
  const parts = keepsSources ? [`export const sources: string = ${jsonLiteral([...sources])};\n`] : [];
  if (!data) return parts.join("");
  const [type, module, make] = data;
  // JSON.parse reads data faster than a JavaScript parser does.
  const made = `export default JSON.parse(${jsonLiteral(make(records))}) as ${type};\n`;
  return [`import type { ${type} } from "${module}";\n`, made, ...parts].join("\n");
}

try {
  for (const generated of wanted) write(generated.to, moduleText(generated));
} catch (error) {
  if (!(error instanceof DagselError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
