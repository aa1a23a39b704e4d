// Keeps the bytecode of the quick script. V8 compiles a function only when it is called, so this first runs it for each target.

import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { BYTECODE, loadQuick } from "../cli/quick.js";

const [node, self, folder] = process.argv;
const output = join(folder, "output");
const { run, toKeep } = loadQuick(folder);
for (const cpu of ["sm_90", "gfx1100", "gfx900"]) {
  for (const example of ["saxpy", "sum"]) {
    process.argv = [node, self, "compile", `ir/examples/${example}.ll`, "--cpu", cpu, "-o", output];
    run(createRequire(import.meta.url));
    // Nothing that it awaits takes longer than this.
    await setImmediate();
  }
}
rmSync(output);
writeFileSync(join(folder, BYTECODE), toKeep());
