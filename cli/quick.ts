// Loads the script that scripts/quick.ts bundles, from the bytecode that its first use kept if that is still good.

import { isAscii } from "node:buffer";
import {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** V8 does not check what platform made a cache, and may crash on another's, so the name says. */
export const BYTECODE = `${process.version}-${process.platform}-${process.arch}.bytecode`;

/**
 * V8 checks neither the bytecode nor more of the script than its length. So the file holds the bytecode, the script and the
 * bytecode again: comparing those takes less time than loading Node's hash functions does.
 */
function verified(path: string, source: Buffer): Buffer | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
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
  /** Whether it came from bytecode. */
  readonly wasKept: boolean;
  run(): void;
}

export function loadQuick(folder: string, load: NodeJS.Require): Quick {
  const [filename, kept] = [join(folder, "script.js"), join(folder, BYTECODE)];
  const source = readFileSync(filename);
  const cachedData = verified(kept, source);
  const cached = cachedData && new Script(textOf(source), { filename, cachedData });
  const wasKept = cached?.cachedDataRejected === false;
  const script = wasKept ? cached : compileAndKeep(source, filename, kept, load);
  const readBeside = (name: string) => textOf(readFileSync(join(folder, name)));
  return { wasKept, run: () => script.runInThisContext()(load, readBeside) };
}

/** The bytecode lies beside the script, so whoever may change the one could change the other anyway. */
function compileAndKeep(source: Buffer, filename: string, kept: string, load: NodeJS.Require): Script {
  const draft = `${kept}.${process.pid}`;
  let file: number | undefined;
  try {
    file = openSync(draft, "wx");
    // V8 would compile each function only when it is called, and reuse a script of the same origin.
    const v8: typeof import("node:v8") = load("node:v8");
    v8.setFlagsFromString("--no-lazy");
    const script = new Script(textOf(source), { filename, columnOffset: 1 });
    v8.setFlagsFromString("--lazy");
    const bytecode = script.createCachedData();
    writeFileSync(file, Buffer.concat([bytecode, source, bytecode]));
    closeSync(file);
    renameSync(draft, kept);
    return script;
  } catch {
    // A package that can't be written to only starts more slowly.
    if (file !== undefined) rmSync(draft, { force: true });
    return new Script(textOf(source), { filename });
  }
}
