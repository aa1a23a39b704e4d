// `npm run bench [SECTION…]`: the figures of docs/performance.md, beside the peers'. It measures the built package.

import { rmSync } from "node:fs";
import { codeSize } from "./code-size.js";
import { cycles } from "./cycles.js";
import { devices } from "./devices.js";
import { growth } from "./growth.js";
import { kernelTime } from "./kernel-time.js";
import { SCRATCH } from "./measure.js";
import { loadable, modules, speed, startUp, tableGen } from "./speed.js";

const SECTIONS: Record<string, () => object[] | Promise<object[]>> = {
  modules,
  speed,
  "start-up": startUp,
  loadable,
  growth,
  "code-size": codeSize,
  cycles,
  devices,
  "kernel-time": kernelTime,
  tablegen: tableGen,
};

const wanted = process.argv.slice(2);
for (const name of wanted.length > 0 ? wanted : Object.keys(SECTIONS)) {
  console.log(`\n${name}`);
  try {
    if (!SECTIONS[name]) throw new Error(`the sections are ${Object.keys(SECTIONS).join(", ")}`);
    console.table(await SECTIONS[name]());
  } catch (error) {
    // A missing peer or GPU spoils only its own section.
    console.log(`not measured: ${(error as Error).message}`);
  }
}
rmSync(SCRATCH, { recursive: true });
