// Compiles patterns/ into the git-ignored modules that the bundled targets load.
// With arguments, it makes only the modules whose paths contain one of them: `npm run tables isa`.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { DagselError } from "../ir/support/diagnostics.js";
import { readFamilies } from "../src/rules/families.js";
import { readIntrinsicRecords } from "../src/rules/intrinsics.js";
import { readRecipes } from "../src/rules/recipes.js";
import { evaluateBundle } from "../src/tablegen/bundle.js";
import type { Generated } from "./generated.js";

const INTRINSICS: Generated = {
  from: "patterns/Common.td",
  to: "ir/intrinsics.generated.ts",
  data: ["IntrinsicRecords", "./core/intrinsic-records.js", readIntrinsicRecords],
};

const FAMILIES: Generated = {
  from: "patterns/nvptx/families/Families.td",
  to: "ir/families.generated.ts",
  data: ["Families", "./core/family-records.js", readFamilies],
  isLazy: true,
};

const RECIPES: Generated = {
  from: "patterns/amdgpu/recipes/Recipes.td",
  to: "ir/recipes.generated.ts",
  data: ["Recipes", "./core/recipe-records.js", readRecipes],
  isLazy: true,
};

const filters = process.argv.slice(2);
const isWanted = ({ to }: Generated) => filters.length === 0 || filters.some((filter) => to.includes(filter));

const jsonLiteral = (data: unknown) => `'${JSON.stringify(data).replace(/[\\']/g, "\\$&")}'`;

/** A reader never sees half a file. */
function write(to: string, text: string): void {
  writeFileSync(`${to}.${process.pid}`, text);
  renameSync(`${to}.${process.pid}`, to);
}

function moduleText({ from, data, isLazy, keepsSources, types }: Generated): string {
  const read = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  const { records, bundle } = evaluateBundle(from, { read, includeFolders: ["patterns"] });
  if (types) write(types[0], types[1](records));
  const parts = keepsSources ? [`export const bundle: string = ${jsonLiteral(bundle)};\n`] : [];
  if (!data) return parts.join("");
  const [type, module, make] = data;
  // JSON.parse reads data faster than a JavaScript parser does.
  const parsed = (value: unknown) => `JSON.parse(${jsonLiteral(value)})`;
  const lazy = (parts: object) => Object.entries(parts).map(([key, part]) => `  "${key}": () => ${parsed(part)},\n`);
  const value = make(records);
  const made = `export default ${isLazy ? `{\n${lazy(value as object).join("")}}` : parsed(value)} as ${type};\n`;
  return [`import type { ${type} } from "${module}";\n`, made, ...parts].join("\n");
}

try {
  for (const first of [INTRINSICS, FAMILIES, RECIPES]) write(first.to, moduleText(first));
  const { MODULES } = await import("./generated.js");
  for (const generated of MODULES.filter(isWanted)) write(generated.to, moduleText(generated));
} catch (error) {
  if (!(error instanceof DagselError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
