// Loads the script that scripts/quick.ts bundles, from the bytecode that its first use kept if that is still good.

import { isAscii } from "node:buffer";
import { closeSync, fstatSync, openSync, readFileSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** V8 does not check what platform made a cache, and may crash on another's, so the name says. */
export const bytecodeFor = (cpus: readonly string[]) =>
  `${[...cpus, process.version, process.platform, process.arch].join("-")}.bytecode`;

/**
 * V8 checks neither the bytecode nor more of the script than its length. So the file holds the bytecode, the script and the
 * bytecode again: comparing those takes less time than loading Node's hash functions does.
 */
function verified(path: string, source: Buffer): Buffer | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const size = (fstatSync(file).size - source.length) / 2;
    if (!Number.isInteger(size) || size <= 0) return undefined;
    const bytecode = Buffer.allocUnsafe(size);
    return readSync(file, bytecode) === size && comesNext(file, source) && comesNext(file, bytecode)
      ? bytecode
      : undefined;
  } catch {
    // There is none yet, or it is another user's.
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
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

/** What cli/warm-up.ts exports. */
interface Entry {
  run(): unknown;
  leaveEngineAlone(): void;
  warmUp(text: string, cpu: string): Promise<unknown>;
}

export interface Quick {
  /** Whether it came from bytecode. */
  readonly wasKept: boolean;
  run(): unknown;
  /** Call it after the run. Reading all of the script's bytecode would take longer than a small compile, so it keeps only what has run. */
  keep(): Promise<void>;
}

/** `cpus` has one processor of each target that may be needed. */
export function loadQuick(folder: string, load: NodeJS.Require, cpus: readonly string[]): Quick {
  const [filename, kept] = [join(folder, "script.js"), join(folder, bytecodeFor(cpus))];
  const source = readFileSync(filename);
  const script = new Script(textOf(source), { filename, cachedData: verified(kept, source) });
  const readBytes = (name: string) => readFileSync(join(folder, name));
  const readBeside = (name: string) => textOf(readBytes(name));
  const entry: Entry = script.runInThisContext()(load, readBeside, readBytes, {});
  // The bytecode lies beside the script, so whoever may change the one could change the other anyway.
  async function keep(): Promise<void> {
    const draft = `${kept}.${process.pid}`;
    let file: number | undefined;
    try {
      file = openSync(draft, "wx");
      for (const cpu of cpus) for (const text of JSON.parse(readBeside("samples.json"))) await entry.warmUp(text, cpu);
      setFlags("--sparkplug --flush-bytecode");
      const bytecode = script.createCachedData();
      writeFileSync(file, Buffer.concat([bytecode, source, bytecode]));
      closeSync(file);
      renameSync(draft, kept);
    } catch {
      // A package that can't be written to only starts more slowly.
      if (file !== undefined) rmSync(draft, { force: true });
    }
  }
  const wasKept = script.cachedDataRejected === false;
  // Bytecode remembers which functions V8's baseline compiler took, and every later start would then compile those at once.
  // And in a long run V8 would drop the bytecode of all that ran only at its start.
  const setFlags = (flags: string) => load("node:v8").setFlagsFromString(flags);
  if (!wasKept) {
    entry.leaveEngineAlone();
    setFlags("--no-sparkplug --no-flush-bytecode");
  }
  return { wasKept, run: entry.run, keep };
}
