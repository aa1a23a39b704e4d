// What a kind of device implements. open-device.ts checks every call first, so a back end sees only valid ones.

import type { KernelSignature } from "./device.js";

export type Triple = readonly [number, number, number];

export interface Shape {
  readonly grid: Triple;
  readonly block: Triple;
  /** Dynamic shared memory alone. */
  readonly sharedBytes: number;
  /** The blocks in a cluster, where the kernel states them. */
  readonly cluster?: Triple;
}

export interface Kernel extends KernelSignature {
  /** Launch bounds: the most threads in a block, and the one block shape allowed. */
  readonly maxThreads?: number;
  readonly requiredBlock?: Triple;
  /** `args` has each parameter's little-endian bytes. A DagselError thrown here is a fault in the kernel. */
  launch(shape: Shape, args: readonly Uint8Array[]): void;
}

export interface Extent {
  readonly address: number;
  readonly size: number;
}

export interface Program {
  readonly kernels: readonly Kernel[];
  /** A variable in global or constant memory, at its generic address. */
  global(name: string): Extent | undefined;
  unload(): void;
}

/** Addresses are below 2^53. Copies are ordered after earlier launches. */
export interface Backend<Code> {
  readonly cpu: string;
  load(code: Code, file: string | undefined): Program;
  allocate(size: number): number;
  free(address: number): void;
  /** What faults and warnings call the buffer, on a device that has them. Without a name, it is only a buffer. */
  rename?(address: number, name?: string): void;
  write(address: number, bytes: Uint8Array): void;
  read(address: number, into: Uint8Array): void;
  /** Waits for all launches, and throws if one of them failed. */
  wait(): void | Promise<void>;
  /** The time of the kernels waited for since the last call, on a device that measures it. */
  takeKernelMilliseconds?(): number;
  close?(): void;
}
