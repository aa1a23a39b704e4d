// Reading and writing for every command. `-` is a standard stream, and a failure is a diagnostic that names the file.

import { readFileSync, writeFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { fail } from "../ir/diagnostics.js";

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
  return new TextDecoder().decode(readBytes(path));
}

/** Call it once, with the finished result, so that a fault leaves an existing file as it was. */
export function writeOutput(path: string | undefined, content: string | Uint8Array): void {
  if (path === undefined || path === "-") {
    process.stdout.write(content);
    return;
  }
  try {
    writeFileSync(path, content);
  } catch (error) {
    fail(`cannot write ${path}: ${causeOf(error)}`);
  }
}

function causeOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
