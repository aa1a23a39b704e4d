// Checks a launch against its kernel and packs the arguments. Nothing is truncated or reinterpreted in silence.

import { fail } from "../ir/support/diagnostics.js";
import { checkOptionNames } from "../ir/support/option-names.js";
import type { Kernel, Shape, Triple } from "./backend.js";
import type { KernelParameter, KernelSignature, LaunchShape, TypedArray } from "./device.js";
import { halfToBits } from "./float/formats.js";

const MAX_GRID: Triple = [2 ** 31 - 1, 65535, 65535];
const MAX_BLOCK: Triple = [1024, 1024, 64];
const MAX_THREADS = 1024;
const MAX_SHARED_BYTES = 227 * 1024;

export function checkShape(kernel: Pick<Kernel, "name" | "maxThreads" | "requiredBlock">, shape: LaunchShape): Shape {
  checkOptionNames("a launch", shape, ["grid", "block", "sharedBytes"]);
  const grid = checkDimensions("grid", shape.grid, MAX_GRID);
  const block = checkDimensions("block", shape.block, MAX_BLOCK);
  const { name, maxThreads = MAX_THREADS, requiredBlock } = kernel;
  const threads = block[0] * block[1] * block[2];
  const limit = Math.min(maxThreads, MAX_THREADS);
  if (threads > limit) fail(`the block has ${threads} threads, but kernel '${name}' allows at most ${limit}`);
  if (requiredBlock?.some((size, axis) => size !== block[axis]))
    fail(`the block is ${block.join(" x ")}, but kernel '${name}' requires ${requiredBlock.join(" x ")}`);
  const { sharedBytes = 0 } = shape;
  if (!Number.isInteger(sharedBytes) || sharedBytes < 0 || sharedBytes > MAX_SHARED_BYTES)
    fail(`sharedBytes must be an integer from 0 to ${MAX_SHARED_BYTES}, not ${sharedBytes}`);
  return { grid, block, sharedBytes };
}

function checkDimensions(what: string, given: number | readonly number[], limits: Triple): Triple {
  const sizes = typeof given === "number" ? [given] : given;
  if (!Array.isArray(sizes) || sizes.length < 1 || sizes.length > 3)
    fail(`the ${what} must be a number or an array of one to three numbers`);
  const [x, y = 1, z = 1] = sizes;
  [x, y, z].forEach((size, axis) => {
    if (!Number.isInteger(size) || size < 1 || size > limits[axis])
      fail(`the ${what}'s ${"xyz"[axis]} size must be an integer from 1 to ${limits[axis]}, not ${size}`);
  });
  return [x, y, z];
}

export function describeParameter({ kind, size }: KernelParameter): string {
  if (kind === "pointer") return "a pointer";
  if (kind === "bytes") return `${size} bytes by value`;
  return `${size === 1 ? "an" : "a"} ${size * 8}-bit ${kind}`;
}

export function nameArgument({ parameters }: KernelSignature, index: number): string {
  const { name } = parameters[index];
  return `argument ${index}${name && ` (${name})`}`;
}

export const describeArgument = (kernel: KernelSignature, index: number): string =>
  `${nameArgument(kernel, index)} of kernel '${kernel.name}'`;

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

export function bytesOf(array: TypedArray): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export function takesBuffer({ kind, size }: KernelParameter): boolean {
  return kind !== "integer" && kind !== "float" && size === 8;
}

/** The parameter's bytes for any argument but a buffer. `refuse` is told what the argument is instead. */
export function packValue(parameter: KernelParameter, value: unknown, refuse: (given: string) => never): Uint8Array {
  const { kind, size } = parameter;
  if (isTypedArray(value)) {
    if (kind === "pointer") refuse("a typed array; copy it to the device with device.buffer() first");
    if (value.byteLength !== size) refuse(`a typed array of ${value.byteLength} bytes`);
    return bytesOf(value).slice();
  }
  if (typeof value !== "number" && typeof value !== "bigint")
    refuse(value === null || value === undefined ? String(value) : `a value of type ${typeof value}`);
  if (kind === "bytes" && typeof value === "number") refuse(`the number ${value}; pass a typed array or a bigint`);
  if (kind === "float") return packFloat(Number(value), size);
  if (kind === "pointer" && typeof value === "number") refuse(`the number ${value}`);
  if (typeof value === "number" && !Number.isSafeInteger(value))
    refuse(Number.isInteger(value) ? `${value}, which only a bigint holds exactly` : String(value));
  const integer = BigInt(value);
  if (BigInt.asIntN(size * 8, integer) !== integer && BigInt.asUintN(size * 8, integer) !== integer)
    refuse(`${value}, which is out of its range`);
  return Uint8Array.from({ length: size }, (_, index) => Number((integer >> BigInt(8 * index)) & 255n));
}

function packFloat(value: number, size: number): Uint8Array {
  if (size === 2) return bytesOf(Uint16Array.of(halfToBits(value)));
  return bytesOf(size === 4 ? Float32Array.of(value) : Float64Array.of(value));
}
