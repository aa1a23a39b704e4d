// Bitcode to a verified module, by way of text. The text reader alone then knows what is honoured, skipped or refused.

import type { Module } from "../core/module.js";
import type { Library } from "../link/link.js";
import { parseText } from "../text/parser.js";
import { disassembler } from "./disassemble.js";

export function parseBitcode(bytes: Uint8Array, file: string): Module {
  return parseText({ file, ...disassembler(bytes, file)() }, false);
}

/** Only the functions that a link asks for are decoded, with those that they reach. */
export function bitcodeLibrary(bytes: Uint8Array, file: string): Library {
  const disassemble = disassembler(bytes, file);
  return (wanted) => parseText({ file, ...disassemble(wanted) }, true);
}
