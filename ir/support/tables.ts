// The tables that passes keep by id. A typed array with a buffer of its own takes microseconds to make and to collect,
// which is more than most passes spend on a small function. So these are cut from shared buffers, and never used twice.

const BUFFER_BYTES = 1 << 16;

let buffer = new ArrayBuffer(0);
let room = 0;
let used = 0;

/** Returns where they start in `buffer`. */
function claim(bytes: number): number {
  const size = (bytes + 3) & ~3;
  if (used + size > room) {
    room = Math.max(size, BUFFER_BYTES);
    buffer = new ArrayBuffer(room);
    used = 0;
  }
  used += size;
  return used - size;
}

export function intTable(length: number, value = 0): Int32Array {
  const start = claim(4 * length);
  const table = new Int32Array(buffer, start, length);
  return value === 0 ? table : table.fill(value);
}

/** All zero. */
export function byteTable(length: number): Uint8Array {
  const start = claim(length);
  return new Uint8Array(buffer, start, length);
}
