// Evaluates a .td file from disk, for every command that takes one.

import { existsSync, realpathSync, statSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { evaluateTableGen } from "../src/tablegen/evaluate.js";
import { displayName, readText } from "./files.js";

export interface IncludeFlags {
  readonly I?: string[];
  readonly D?: string[];
}

/** This code runs from cli/, dist/ or dist/chunks/. */
const BUNDLED_PATTERNS = fileURLToPath(new URL("../patterns", import.meta.url.replace(/chunks\/[^/]*$/, "")));

export function loadRecords(file: string, flags: IncludeFlags) {
  const main = displayName(file);
  return evaluateTableGen(main, {
    read: (path) => (path === main ? readText(file) : readIfFile(path)),
    includeFolders: [...(flags.I ?? []), ".", BUNDLED_PATTERNS],
    isBundled: (path) => existsSync(path) && realpathSync(path).startsWith(realpathSync(BUNDLED_PATTERNS) + sep),
    defines: flags.D,
    onDump: (message, { file, line, column }) => console.error(`${file}:${line}:${column}: note: ${message}`),
  });
}

export function readIfFile(path: string): string | undefined {
  return existsSync(path) && statSync(path).isFile() ? readText(path) : undefined;
}
