// Loads the script that scripts/quick.ts bundles.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** V8 does not check what platform made a cache, and may crash on another's, so the name says. */
export const BYTECODE = `${process.version}-${process.platform}-${process.arch}.bytecode`;

export function loadQuick(folder: string, cachedData?: Buffer): { script: Script; run(load: NodeJS.Require): void } {
  const readBeside = (name: string) => readFileSync(join(folder, name), "utf8");
  const script = new Script(readBeside("script.js"), { filename: join(folder, "script.js"), cachedData });
  return { script, run: (load) => script.runInThisContext()(load, readBeside) };
}
