// What the library takes as IR: text, the bytes of a file of either form, or a module.

import { Module } from "../core/module.js";
import type { Library } from "../link/link.js";
import { textOf } from "../support/sources.js";
import { type ParseOptions, parseModule } from "../text/parser.js";
import { isBitcode } from "./magic.js";
import { bitcodeLibrary, parseBitcode } from "./parser.js";

/** Reads LLVM IR, as text or bitcode, and verifies it. Throws a DagselError that says where it is wrong. */
export function parseInput(input: string | Uint8Array, options: ParseOptions = {}): Module {
  if (!(input instanceof Uint8Array)) return parseModule(input, options);
  const { file = "<input>" } = options;
  return isBitcode(input) ? parseBitcode(input, file) : parseModule(textOf(input, file), options);
}

export function libraryOf(input: string | Uint8Array | Module, file: string): Library {
  if (input instanceof Uint8Array && isBitcode(input)) return bitcodeLibrary(input, file);
  return input instanceof Module ? input : parseInput(input, { file });
}
