// Loads the script that scripts/quick.ts bundles, with the bytecode that was kept for it if that is still good.

import { isAscii } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** V8 does not check what platform made a cache, and may crash on another's, so the name says. */
export const BYTECODE = `${process.version}-${process.platform}-${process.arch}.bytecode`;

/**
 * V8 checks neither the bytecode nor more of the script than its length. So the file holds the bytecode, the script and the
 * bytecode again: comparing those takes less time than loading Node's hash functions does.
 */
function verified(kept: Buffer, source: Buffer): Buffer | undefined {
  const size = (kept.length - source.length) / 2;
  if (!Number.isInteger(size) || size <= 0) return undefined;
  const bytecode = kept.subarray(0, size);
  return source.equals(kept.subarray(size, -size)) && bytecode.equals(kept.subarray(-size)) ? bytecode : undefined;
}

/** Node decodes Latin-1 several times sooner. */
const textOf = (bytes: Buffer) => bytes.toString(isAscii(bytes) ? "latin1" : "utf8");

export interface Quick {
  readonly script: Script;
  run(load: NodeJS.Require): void;
  /** What to keep, once it has run. */
  toKeep(): Buffer;
}

export function loadQuick(folder: string, kept?: Buffer): Quick {
  const filename = join(folder, "script.js");
  const source = readFileSync(filename);
  const script = new Script(textOf(source), { filename, cachedData: kept && verified(kept, source) });
  return {
    script,
    run: (load) => script.runInThisContext()(load, (name: string) => textOf(readFileSync(join(folder, name)))),
    toKeep() {
      const bytecode = script.createCachedData();
      return Buffer.concat([bytecode, source, bytecode]);
    },
  };
}
