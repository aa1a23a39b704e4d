// Reading and writing for every command. `-` is a standard stream, and a failure is a diagnostic that names the file.

import { fstatSync, readFileSync, writeFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { fail } from "../ir/support/diagnostics.js";
import { textOf } from "../ir/support/sources.js";
import { replaceFile } from "./replace-file.js";

export function displayName(path: string): string {
  return path === "-" ? "<stdin>" : path;
}

export function readBytes(path: string): Uint8Array {
  try {
    return readFileSync(path === "-" ? 0 : path);
  } catch (error) {
    fail(`cannot read ${displayName(path)}: ${causeOf(error)}`);
  }
}

export function readText(path: string): string {
  return textOf(readBytes(path), displayName(path));
}

/** Call it once, with the finished result, so that a fault leaves an existing file as it was. */
export function writeOutput(path: string | undefined, content: string | Uint8Array): void {
  const isStandard = path === undefined || path === "-";
  try {
    if (!isStandard) replaceFile(path, content);
    // Node's stream for a file takes a short write for a whole one.
    else if (fstatSync(1).isFile()) writeFileSync(1, content);
    else process.stdout.write(content);
  } catch (error) {
    fail(`cannot write ${isStandard ? "<stdout>" : path}: ${causeOf(error)}`);
  }
}

export function causeOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
