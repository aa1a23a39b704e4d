// Compiles the matrix product, runs it on bfloats, and compares what it gives with a plain loop's result.

import { parseArgs } from "node:util";
import { compile } from "dagsel";
import { types } from "dagsel/ir";
import { nvptx } from "dagsel/nvptx";
import { cudaDevice, ptxSimulator } from "dagsel/run";
import { BLOCK_SIDE, BLOCK_THREADS, matrixProduct } from "./kernel.js";

const [ROWS, COLUMNS, DEPTH] = [64, 96, 128];

/** Small whole numbers, so that every product and sum is exact. */
const matrix = (length: number, step: number) => Float32Array.from({ length }, (_, i) => ((i * step) % 17) - 8);

/** A bfloat is the upper half of a float. */
const bfloats = ({ buffer }: Float32Array) => Uint16Array.from(new Uint32Array(buffer), (bits) => bits >>> 16);

const { values } = parseArgs({ options: { gpu: { type: "boolean" }, show: { type: "boolean" } } });
const device = values.gpu ? await cudaDevice() : ptxSimulator();
const { assembly } = compile(matrixProduct(types.bf16), nvptx({ cpu: device.cpu }));
if (values.show) console.log(assembly);

const [left, right] = [matrix(ROWS * DEPTH, 5), matrix(DEPTH * COLUMNS, 7)];
const out = device.buffer(new Float32Array(ROWS * COLUMNS));
const shape = { grid: [COLUMNS / BLOCK_SIDE, ROWS / BLOCK_SIDE], block: BLOCK_THREADS };
const inputs = [left, right].map((each) => device.buffer(bfloats(each)));
device.load(assembly).launch("matmul", shape, [...inputs, out, COLUMNS, DEPTH]);
const results = await out.read();
device.close();

const matching = results.filter((result, at) => {
  const [row, column] = [Math.floor(at / COLUMNS), at % COLUMNS];
  let sum = 0;
  for (let k = 0; k < DEPTH; k++) sum += left[row * DEPTH + k] * right[k * COLUMNS + column];
  return result === Math.max(sum, 0);
});
console.log(`${matching.length} of ${results.length} elements are right`);
process.exitCode = Number(matching.length !== results.length);
