// Reads an IR file, of text or bitcode, with what it uses of the libraries that --link names.

import { isBitcode } from "../ir/bitcode/magic.js";
import type { Module } from "../ir/core/module.js";
import { type Library, linkModules } from "../ir/link/link.js";
import { textOf } from "../ir/support/sources.js";
import { parseText } from "../ir/text/parser.js";
import { displayName, readBytes } from "./files.js";

const bitcode = () => import("../ir/bitcode/parser.js");

export async function readModule(path: string, libraryPaths: readonly string[] = []): Promise<Module> {
  const [bytes, file] = [readBytes(path), displayName(path)];
  const module = isBitcode(bytes)
    ? (await bitcode()).parseBitcode(bytes, file)
    : parseText({ file, text: textOf(bytes, file) }, false);
  const libraries: Library[] = [];
  for (const library of libraryPaths) libraries.push(await readLibrary(readBytes(library), displayName(library)));
  linkModules(module, libraries);
  return module;
}

async function readLibrary(bytes: Uint8Array, file: string): Promise<Library> {
  return isBitcode(bytes)
    ? (await bitcode()).bitcodeLibrary(bytes, file)
    : parseText({ file, text: textOf(bytes, file) }, true);
}
