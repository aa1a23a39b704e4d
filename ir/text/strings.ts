// Quoted strings and names, both ways. They are bytes, in which `\XX` is an escape and any other text is UTF-8.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

const BACKSLASH = 92;
const QUOTE = 34;
const DIGITS = "0123456789ABCDEF";

/** The value of a hexadecimal digit, or -1. */
function hexDigit(code: number): number {
  if (code >= 48 && code <= 57) return code - 48;
  const lower = code | 32;
  return lower >= 97 && lower <= 102 ? lower - 87 : -1;
}

export function unescapeBytes(raw: string): Uint8Array {
  const bytes = encoder.encode(raw.replaceAll("\r\n", "\n"));
  let length = 0;
  for (let i = 0; i < bytes.length; i++) {
    let byte = bytes[i];
    if (byte === BACKSLASH && bytes[i + 1] === BACKSLASH) i++;
    else if (byte === BACKSLASH && hexDigit(bytes[i + 1]) >= 0 && hexDigit(bytes[i + 2]) >= 0) {
      byte = hexDigit(bytes[++i]) * 16 + hexDigit(bytes[++i]);
    }
    bytes[length++] = byte;
  }
  return bytes.slice(0, length);
}

export function unescapeText(raw: string): string {
  return raw.includes("\\") || raw.includes("\r") ? decoder.decode(unescapeBytes(raw)) : raw;
}

export function quoted(content: string | Uint8Array): string {
  const bytes = typeof content === "string" ? encoder.encode(content) : content;
  const codes = new Uint8Array(3 * bytes.length);
  let length = 0;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    const isPlain = byte >= 32 && byte < 127 && byte !== QUOTE && byte !== BACKSLASH;
    codes[length++] = isPlain ? byte : BACKSLASH;
    if (isPlain) continue;
    codes[length++] = DIGITS.charCodeAt(byte >> 4);
    codes[length++] = DIGITS.charCodeAt(byte & 15);
  }
  return `"${decoder.decode(codes.subarray(0, length))}"`;
}

/** A name as it is written after its `%` or `@`. */
export function spelled(name: string | number): string {
  return typeof name === "number" || /^[-a-zA-Z$._][-\w$.]*$/.test(name) ? `${name}` : quoted(name);
}
