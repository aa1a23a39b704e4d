// Makes one file in a folder from each of several inputs, and goes on past those that fail.

import { mkdirSync, statSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { DagselError, fail } from "../ir/support/diagnostics.js";
import { causeOf, writeOutput } from "./files.js";
import { showProgress } from "./progress.js";
import { WrongCall } from "./wrong-call.js";

export function isFolder(path: string | undefined): boolean {
  try {
    return path !== undefined && (/[\\/]$/.test(path) || statSync(path).isDirectory());
  } catch {
    return false;
  }
}

export async function intoFolder(
  files: readonly string[],
  folder: string | undefined,
  make: (file: string) => Promise<[extension: string, content: string | Uint8Array]>,
): Promise<void> {
  if (folder === undefined || folder === "-") throw new WrongCall("several files need -o FOLDER");
  if (files.includes("-")) throw new WrongCall("standard input has no name to give a file in a folder");
  const byName = new Map<string, string>();
  for (const file of files) {
    // Some file systems ignore case.
    const name = parse(file).name.toLowerCase();
    if (byName.has(name)) throw new WrongCall(`${byName.get(name)} and ${file} would have one output`);
    byName.set(name, file);
  }
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    fail(`cannot make the folder ${folder}: ${causeOf(error)}`);
  }
  let failed = 0;
  for (const [index, file] of files.entries()) {
    showProgress(`${index + 1}/${files.length}`);
    try {
      const [extension, content] = await make(file);
      const output = join(folder, parse(file).name + extension);
      if (resolve(output) === resolve(file)) fail(`the output would overwrite the input, ${file}`);
      writeOutput(output, content);
    } catch (error) {
      if (!(error instanceof DagselError) || error instanceof WrongCall) throw error;
      const isPlaced = error.diagnostics.some(({ location, message }) =>
        location ? location.file === file : message.includes(file),
      );
      console.error(isPlaced ? error.message : `${file}: ${error.message}`);
      failed++;
    }
  }
  showProgress("");
  if (failed > 0) fail(`${failed} of ${files.length} files failed`);
}
