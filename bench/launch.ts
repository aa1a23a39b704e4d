// Run in a process of its own: one launch by the built package. Prints its seconds of CPU time, the compiler threads' included.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

export interface Job {
  /** `ir`, or a processor. */
  readonly device: string;
  readonly kernel: string;
  readonly text: string;
  readonly grid: number[];
  readonly block: number[];
  /** A buffer has a type and a length. */
  readonly args: (number | ["half" | "float", number])[];
  readonly options?: { checks: boolean };
}

const built = (name: string) => import(pathToFileURL(`dist/${name}.js`).href);
const [{ compile }, { nvptx }, { amdgpu }, run] = await Promise.all(["index", "nvptx", "amdgpu", "run"].map(built));

const {
  device: cpu,
  kernel,
  text,
  grid,
  block,
  args,
  options,
}: Job = JSON.parse(readFileSync(process.argv[1], "utf8"));
const [device, code] =
  cpu === "ir"
    ? [run.interpreter(options), text]
    : cpu.startsWith("gfx")
      ? [run.amdgpuSimulator(options), compile(text, amdgpu({ cpu })).object()]
      : [run.ptxSimulator(options), compile(text, nvptx({ cpu })).assembly];
const values = args.map((arg) => {
  if (typeof arg === "number") return arg;
  const numbers = new Float32Array(arg[1]).map((_, index) => Math.sin(index));
  return arg[0] === "half" ? device.buffer(numbers, "f16") : device.buffer(numbers);
});
const before = process.cpuUsage();
device.load(code).launch(kernel, { grid, block }, values);
await device.finish();
const { user, system } = process.cpuUsage(before);
console.log(((user + system) / 1e6).toFixed(2));
