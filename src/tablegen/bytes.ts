// TableGen's strings are bytes. Inside the evaluator each byte of the UTF-8 is one character, so sizes and offsets agree.

const NON_ASCII = /[\u0080-\uffff]/;

export function toBytes(text: string): string {
  if (!NON_ASCII.test(text)) return text;
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

export function fromBytes(bytes: string): string {
  if (!NON_ASCII.test(bytes)) return bytes;
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}
