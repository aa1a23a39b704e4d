// Bitcode to a verified module, by way of text. The text reader alone then knows what is honoured, skipped or refused.

import type { Module } from "../core/module.js";
import type { Library } from "../link/link.js";
import { parseText } from "../text/parser.js";
import { disassemble } from "./disassemble.js";
import { located, OUTSIDE_GLOBALS } from "./faults.js";
import { BitcodeModule } from "./module.js";

export function parseBitcode(bytes: Uint8Array, file = "<input>"): Module {
  return open(bytes, file)();
}

/** Only the functions that a link asks for are decoded, with those that they reach. */
export function bitcodeLibrary(bytes: Uint8Array, file: string): Library {
  return open(bytes, file);
}

function open(bytes: Uint8Array, file: string): (wanted?: ReadonlySet<string>) => Module {
  const module = located(file, OUTSIDE_GLOBALS, () => new BitcodeModule(bytes));
  return (wanted) => {
    const { text, within } = located(file, OUTSIDE_GLOBALS, () => disassemble(module, file, wanted));
    return parseText({ file, text, within }, wanted !== undefined);
  };
}
