// The tables that passes keep by id. A typed array with a buffer of its own takes microseconds to make and to collect,
// which is more than most passes spend on a small function. So these are cut from shared buffers, and never used twice.

const BUFFER_BYTES = 1 << 16;
/** A table of more bytes than this has its own buffer. */
const MAX_SHARED_BYTES = BUFFER_BYTES / 4;

let buffer = new ArrayBuffer(0);
let used = BUFFER_BYTES;

/** Returns where they start in `buffer`. */
function claim(bytes: number): number {
  if (used + bytes >= BUFFER_BYTES) {
    buffer = new ArrayBuffer(BUFFER_BYTES);
    used = 0;
  }
  const start = used;
  used += (bytes + 3) & ~3;
  return start;
}

export function intTable(length: number, value = 0): Int32Array {
  if (4 * length > MAX_SHARED_BYTES) return new Int32Array(length).fill(value);
  const start = claim(4 * length);
  const table = new Int32Array(buffer, start, length);
  return value === 0 ? table : table.fill(value);
}

/** All zero. */
export function byteTable(length: number): Uint8Array {
  if (length > MAX_SHARED_BYTES) return new Uint8Array(length);
  const start = claim(length);
  return new Uint8Array(buffer, start, length);
}
