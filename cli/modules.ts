// Reads an IR file, with what it uses of the libraries that --link names.

import type { Module } from "../ir/core/module.js";
import { linkModules } from "../ir/link/link.js";
import { parseModule } from "../ir/text/parser.js";
import { displayName, readText } from "./files.js";

export function readModule(file: string, libraries: readonly string[] = []): Module {
  const parse = (path: string) => parseModule(readText(path), { file: displayName(path) });
  const module = parse(file);
  linkModules(module, libraries.map(parse));
  return module;
}
