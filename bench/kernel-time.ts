// How long dagsel's PTX runs on an NVIDIA GPU, against llc's.

import { cudaDevice } from "../run/cuda/gpu.js";
import type { Device } from "../run/device.js";
import { dagselCommand, kernelText, llcCommand } from "./kernels.js";
import { geometricMean, median, round, run, save } from "./measure.js";

type Argument = number | bigint | Float32Array;
type Launch = [grid: number[], block: number[], args: Argument[]];

const data = (length: number) => Float32Array.from({ length }, (_, i) => (i % 251) / 251);
const tiles = (n: number) => [n / 16, n / 16];
const matrices = (n: number) => [n, n, n, data(n * n), data(n * n), data(n * n)];

/** Each works on about n × n elements. */
const LAUNCHES: Record<string, (n: number) => Launch> = {
  saxpy: (n) => [[(n * n) / 256], [256], [n * n, 2.5, data(n * n), data(n * n)]],
  matmul_naive: (n) => [tiles(n), [16, 16], matrices(n)],
  matmul_tiled: (n) => [tiles(n), [8, 8], matrices(n)],
  mandelbrot: (n) => [tiles(n), [16, 16], [n, n, -2, -1.5, 3 / n, 300, data(n * n), data(n * n)]],
  nbody: (n) => [[n], [48], [48 * n, 0.1, 0.05, data(192 * n), data(192 * n)]],
  conv2d: (n) => [tiles(n), [16, 16], [n, n, 2, data(n * n), data(n * n)]],
  transpose: (n) => [tiles(n), [16, 4], [n, n, data(n * n), data(n * n)]],
  softmax: (n) => [[n], [64], [n, data(n * n), data(n * n), data(n)]],
  layernorm: (n) => [[n / 8], [256], [n, n, 1e-5, data(n * n), data(n), data(n), data(n * n)]],
  philox: (n) => [[(n * n) / 256], [256], [12345n, 0n, data(4 * n * n), data(n * n)]],
};

async function timeKernel(device: Device, ptx: string, name: string, n: number, runs: number): Promise<number> {
  const [grid, block, args] = LAUNCHES[name](n);
  const module = device.load(ptx);
  const passed = args.map((arg) => (typeof arg === "object" ? device.buffer(arg) : arg));
  const times: number[] = [];
  for (let i = 0; i < runs; i++) {
    module.launch(name, { grid, block }, passed);
    times.push((await device.finish()).kernelMilliseconds ?? Number.NaN);
  }
  for (const arg of passed) if (typeof arg === "object") arg.free();
  module.free();
  return median(times);
}

export async function kernelTime(): Promise<object[]> {
  const device = await cudaDevice();
  const rows = [];
  for (const name in LAUNCHES) {
    const path = save("kernel.ll", kernelText(name, "nvptx.ll"));
    const time = (command: string[]) => timeKernel(device, run(...command, "-o", "-"), name, 4096, 11);
    const [ours, theirs] = [await time(dagselCommand(path, device.cpu)), await time(llcCommand(path, device.cpu))];
    rows.push({ name, "dagsel, ms": round(ours, 3), "llc, ms": round(theirs, 3), ratio: round(ours / theirs, 3) });
  }
  device.close();
  return [...rows, { name: "geometric mean", ratio: round(geometricMean(rows.map(({ ratio }) => ratio)), 3) }];
}
