// The public interface of everything that runs kernels. Work takes effect in the order of the calls.
// Misuse throws a DagselError at once; a fault in a kernel rejects the next `finish` or `read`.

import type { Diagnostic } from "../ir/support/diagnostics.js";

export type ShortFloat = "f16" | "bf16";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

export interface TypedArrayClass<T extends TypedArray> {
  new (length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** `Code` is what the device loads: IR, PTX text, or the bytes of an AMDGPU code object. */
export interface Device<Code = string> {
  /** What to compile for, such as `sm_90`. */
  readonly cpu: string;
  /** `file` names the code in error messages. */
  load(code: Code, options?: { readonly file?: string }): DeviceModule;
  /** A copy of `data` that stays on the device until it is freed. */
  buffer<T extends TypedArray>(data: T): DeviceBuffer<T>;
  /** The same, with each number rounded to a half or a bfloat. */
  buffer(values: ArrayLike<number>, type: ShortFloat): ShortFloatBuffer;
  /** Waits for every launch so far. A GPU reports the time that the kernels since the last `finish` took. */
  finish(): Promise<{ readonly kernelMilliseconds?: number }>;
  /** Frees every buffer and module. */
  close(): void;
}

export interface DeviceModule {
  readonly kernels: readonly KernelSignature[];
  launch(kernel: string, shape: LaunchShape, args?: readonly KernelArgument[]): void;
  /** A variable in global or constant memory, seen as an array of the given class. It is freed with its module. */
  global<T extends TypedArray>(name: string, type: TypedArrayClass<T>): DeviceBuffer<T>;
  global(name: string, type: ShortFloat): ShortFloatBuffer;
  free(): void;
}

export interface DeviceBuffer<T extends TypedArray = TypedArray> {
  /** In elements. */
  readonly length: number;
  /** For pointers into the buffer, and pointers stored in memory. */
  readonly address: bigint;
  /** Waits for every launch so far, and copies the contents. */
  read(): Promise<T>;
  /** Copies `data` in, starting at element `offset`. */
  write(data: T, offset?: number): void;
  free(): void;
}

/** It is read as floats, which hold each of its values exactly. */
export interface ShortFloatBuffer extends DeviceBuffer<Float32Array> {
  write(values: ArrayLike<number>, offset?: number): void;
}

/** `grid` counts blocks and `block` counts threads; a missing dimension is 1. */
export interface LaunchShape {
  readonly grid: number | readonly number[];
  readonly block: number | readonly number[];
  /** The size of dynamic shared memory. */
  readonly sharedBytes?: number;
}

/** A buffer or a bigint address for a pointer, a number or bigint for a scalar, a typed array for the exact bytes of a value. */
export type KernelArgument = DeviceBuffer | number | bigint | TypedArray;

export interface KernelSignature {
  readonly name: string;
  readonly parameters: readonly KernelParameter[];
}

export interface KernelParameter {
  readonly name: string;
  /** PTX need not say whether a 64-bit integer is a pointer. `bytes` is a struct, a vector or untyped bits. */
  readonly kind: "pointer" | "integer" | "integer or pointer" | "float" | "bytes";
  /** In bytes. */
  readonly size: number;
}

export interface CpuDeviceOptions {
  /** Receives what kernels print. By default, whole lines go to `console.log`. */
  readonly print?: (text: string) => void;
  /** How many instructions the threads of one block may run between them; 200 million by default. */
  readonly stepLimit?: number;
  /** `false` leaves out the search for races and their like, and runs faster. */
  readonly checks?: boolean;
  /** Makes what that search finds a fault. */
  readonly strict?: boolean;
  /** Receives each warning once, when its launch ends. By default they go to `console.warn`. */
  readonly warn?: (warning: Diagnostic) => void;
  /** Picks an order for the threads and blocks. Without it they go by their numbers. */
  readonly seed?: number;
  /** Is called often while a kernel runs, with the number of its blocks that have ended. */
  readonly onProgress?: (ended: number, blocks: number) => void;
}
