// Loads the script that scripts/quick.ts bundles, with the bytecode that was kept for it if that is still good.

import { isAscii } from "node:buffer";
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** V8 does not check what platform made a cache, and may crash on another's, so the name says. */
export const BYTECODE = `${process.version}-${process.platform}-${process.arch}.bytecode`;

/**
 * V8 checks neither the bytecode nor more of the script than its length. So the file holds the bytecode, the script and the
 * bytecode again: comparing those takes less time than loading Node's hash functions does.
 */
function verified(path: string, source: Buffer): Buffer | undefined {
  if (!existsSync(path)) return undefined;
  const file = openSync(path, "r");
  try {
    const size = (fstatSync(file).size - source.length) / 2;
    if (!Number.isInteger(size) || size <= 0) return undefined;
    const bytecode = Buffer.allocUnsafe(size);
    return readSync(file, bytecode) === size && comesNext(file, source) && comesNext(file, bytecode)
      ? bytecode
      : undefined;
  } finally {
    closeSync(file);
  }
}

/** Through one small buffer, since fresh memory costs more than the reading does. */
function comesNext(file: number, expected: Buffer): boolean {
  const piece = Buffer.allocUnsafe(2 ** 16);
  for (let at = 0; at < expected.length; at += piece.length) {
    const count = Math.min(piece.length, expected.length - at);
    if (readSync(file, piece, 0, count, null) < count || piece.compare(expected, at, at + count, 0, count) !== 0)
      return false;
  }
  return true;
}

/** Node decodes Latin-1 several times sooner. */
const textOf = (bytes: Buffer) => bytes.toString(isAscii(bytes) ? "latin1" : "utf8");

export interface Quick {
  readonly script: Script;
  run(load: NodeJS.Require): void;
  /** What to keep, once it has run. */
  toKeep(): Buffer;
}

export function loadQuick(folder: string): Quick {
  const filename = join(folder, "script.js");
  const source = readFileSync(filename);
  const script = new Script(textOf(source), { filename, cachedData: verified(join(folder, BYTECODE), source) });
  return {
    script,
    run: (load) => script.runInThisContext()(load, (name: string) => textOf(readFileSync(join(folder, name)))),
    toKeep() {
      const bytecode = script.createCachedData();
      return Buffer.concat([bytecode, source, bytecode]);
    },
  };
}
