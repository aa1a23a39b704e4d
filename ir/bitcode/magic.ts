// Tells bitcode from text. It is apart from the reader, which a text needn't load.

const startsWith = (bytes: Uint8Array, magic: number[]) => magic.every((byte, i) => bytes[i] === byte);

export const isBare = (bytes: Uint8Array) => startsWith(bytes, [0x42, 0x43, 0xc0, 0xde]);
export const isWrapped = (bytes: Uint8Array) => startsWith(bytes, [0xde, 0xc0, 0x17, 0x0b]);
export const isBitcode = (bytes: Uint8Array) => isBare(bytes) || isWrapped(bytes);
