// Reads an IR file, with what it uses of the libraries that --link names.

import type { Module } from "../ir/core/module.js";
import { linkModules } from "../ir/link/link.js";
import { parseLibrary, parseModule } from "../ir/text/parser.js";
import { displayName, readText } from "./files.js";
import { tuneEngineFor } from "./tuning.js";

export function readModule(file: string, libraries: readonly string[] = []): Module {
  const text = readText(file);
  tuneEngineFor(text.length);
  const module = parseModule(text, { file: displayName(file) });
  linkModules(
    module,
    libraries.map((path) => parseLibrary(readText(path), { file: displayName(path) })),
  );
  return module;
}
