// Pixels to a PNG file.

import { deflateSync, gzipSync } from "node:zlib";

const bigEndian = (...words: number[]) => Buffer.from(Uint32Array.from(words).buffer).swap32();

function chunk(type: string, data: Buffer): Buffer {
  const tagged = Buffer.concat([Buffer.from(type), data]);
  // gzip ends in the same checksum that PNG wants.
  const checksum = gzipSync(tagged).subarray(-8).readUInt32LE();
  return Buffer.concat([bigEndian(data.length), tagged, bigEndian(checksum)]);
}

/** Each pixel is 0xRRGGBB. */
export function png(pixels: Int32Array, width: number, height: number): Buffer {
  const rows = Buffer.alloc(height * (1 + 3 * width));
  for (const [i, pixel] of pixels.entries()) rows.writeUIntBE(pixel & 0xffffff, 3 * i + Math.floor(i / width) + 1, 3);
  const header = chunk("IHDR", Buffer.concat([bigEndian(width, height), Buffer.of(8, 2, 0, 0, 0)]));
  const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
  return Buffer.concat([signature, header, chunk("IDAT", deflateSync(rows)), chunk("IEND", Buffer.of())]);
}
