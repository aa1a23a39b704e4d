// Reading and writing for every command. `-` is a standard stream, and a failure is a diagnostic that names the file.

import { fstatSync, readFileSync, writeSync } from "node:fs";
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
    else if (!fstatSync(1).isFile() && (stream || fstatSync(1).isCharacterDevice())) standardOutput().write(content);
    else writeDirectly(typeof content === "string" ? Buffer.from(content) : content);
  } catch (error) {
    if (isStandard && (error as NodeJS.ErrnoException).code === "EPIPE") process.exit();
    fail(`cannot write ${isStandard ? "<stdout>" : path}: ${causeOf(error)}`);
  }
}

/** Node's stream takes a tenth of a small compile's time to load, and for a file takes a short write for a whole one. */
function writeDirectly(bytes: Uint8Array): void {
  let done = 0;
  try {
    while (done < bytes.length) done += writeSync(1, bytes, done);
  } catch (error) {
    // A full pipe that doesn't block.
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    standardOutput().write(bytes.subarray(done));
  }
}

let stream: NodeJS.WriteStream | undefined;

/** A reader that has had enough, as `head` has, is no fault. */
export function standardOutput(): NodeJS.WriteStream {
  stream ??= process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit();
    console.error(`error: cannot write <stdout>: ${causeOf(error)}`);
    process.exit(1);
  });
  return stream;
}

export function causeOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
