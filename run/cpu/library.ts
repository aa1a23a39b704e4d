// The functions that the CUDA driver supplies to every module. Arguments and results are numbers; pointers are generic.

import { Fault, Space } from "./memory.js";
import { formatPrintf } from "./printf.js";
import type { Thread } from "./threads.js";

/** The driver's default. Past it `malloc` gives null. */
const HEAP_BYTES = 8 * 2 ** 20;

export interface LibraryFunction {
  readonly parameterCount: number;
  call(thread: Thread, args: readonly number[]): number;
}

export const LIBRARY: ReadonlyMap<string, LibraryFunction> = new Map([
  ["vprintf", { parameterCount: 2, call: vprintf }],
  ["malloc", { parameterCount: 1, call: malloc }],
  ["free", { parameterCount: 1, call: free }],
  ["__assertfail", { parameterCount: 5, call: assertFail }],
]);

/** One character a byte. */
function readBytes({ memory }: Thread, address: number, limit = Infinity): string {
  let text = "";
  for (let at = address; text.length < limit; at++) {
    const byte = memory.access(Space.Generic, at, 1, 1, false).getUint8(at >>> 0);
    if (byte === 0) break;
    text += String.fromCharCode(byte);
  }
  return text;
}

function decode(bytes: string): string {
  return new TextDecoder().decode(Uint8Array.from(bytes, (character) => character.charCodeAt(0)));
}

/** Each argument is aligned to its own size. Unlike C's, it returns the number of arguments. */
function vprintf(thread: Thread, [format, args]: readonly number[]): number {
  if (format === 0) return -1;
  let offset = 0;
  let count = 0;
  const next = (size: number) => {
    offset = Math.ceil(offset / size) * size + size;
    count++;
    const { buffer, byteOffset } = thread.memory.bytes(Space.Generic, args + offset - size, size, false);
    return new DataView(buffer, byteOffset, size);
  };
  const text = formatPrintf(readBytes(thread, format), {
    integer: (wide) => (wide ? next(8).getBigInt64(0, true) : BigInt(next(4).getInt32(0, true))),
    double: () => next(8).getFloat64(0, true),
    string(limit) {
      const address = Number(next(8).getBigUint64(0, true));
      return address === 0 ? "(null)" : readBytes(thread, address, limit);
    },
  });
  thread.block.machine.print(decode(text));
  return count;
}

function malloc({ block }: Thread, [size]: readonly number[]): number {
  const { heap, memory } = block.machine;
  if (size < 0 || heap.used + size > HEAP_BYTES) return 0;
  const address = memory.allocate(size, 16, "a block from malloc");
  heap.sizes.set(address, size);
  heap.used += size;
  return address;
}

function free({ block }: Thread, [address]: readonly number[]): number {
  if (address === 0) return 0;
  const { heap, memory } = block.machine;
  const size = heap.sizes.get(address);
  if (size === undefined) throw new Fault(`free of 0x${address.toString(16)}, which is not a live block from malloc`);
  heap.sizes.delete(address);
  heap.used -= size;
  memory.free(address);
  return 0;
}

function assertFail(thread: Thread, [condition, file, line, caller]: readonly number[]): never {
  const text = (address: number) => (address === 0 ? "?" : decode(readBytes(thread, address)));
  throw new Fault(`assertion '${text(condition)}' failed in ${text(caller)} at ${text(file)}:${line}`);
}
