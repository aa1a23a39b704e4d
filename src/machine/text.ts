// Builds assembly text as bytes. Joining its many short pieces as strings would cost more than choosing the instructions.

const TAB = 9;
const NEWLINE = 10;
const MINUS = 45;
const ZERO = 48;
const UPPER_A = 65;
const THREE_ZEROS = 0x30_3030;
/** The most bytes that one UTF-16 unit becomes, and that a 32-bit number does. */
const UNIT_BYTES = 3;
const NUMBER_BYTES = 11;
/** The engine copies a longer text, such as a mangled name, sooner than a loop does. */
const LONG_TEXT = 48;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

const indented = (text: string) => (text.includes("\n") ? text.replace(/\n\t?/g, "\n\t") : text);

/** Text that is added often, ready to be written quickly: its length in bytes, and then those, four to a number. */
export function phraseOf(text: string): number[] {
  const bytes = encoder.encode(indented(text));
  const phrase = [bytes.length | 0];
  for (let i = 0; i < bytes.length; i++) phrase[1 + (i >> 2)] |= bytes[i] << (8 * (i & 3));
  return phrase;
}

/** How many numbers a phrase of that length takes. */
export function phraseSize(length: number): number {
  return (length + 7) >> 2;
}

export class TextWriter {
  length = 0;
  private bytes = new Uint8Array(4096);
  private view = new DataView(this.bytes.buffer);

  /** Text within a line. If it holds more lines, they are indented by a tab. */
  add(text: string): void {
    const bytes = this.room(UNIT_BYTES * text.length);
    const start = this.length;
    let odd = text.length > LONG_TEXT ? 0x80 : 0;
    for (let i = 0; i < text.length && odd < 0x80; i++) {
      const code = text.charCodeAt(i);
      bytes[start + i] = code;
      odd |= code === NEWLINE ? 0x80 : code;
    }
    if (odd < 0x80) this.length += text.length;
    else this.length += encoder.encodeInto(indented(text), bytes.subarray(start)).written;
  }

  /** The phrase that starts at that place in `words`. */
  addPhrase(words: readonly number[], at: number): void {
    const length = words[at];
    this.room(length + 3);
    const { view, length: start } = this;
    for (let i = 0; i < length; i += 4) view.setInt32(start + i, words[at + 1 + (i >> 2)], true);
    this.length = start + length;
  }

  /** Eight digits, in upper case. */
  addHex(value: number): void {
    const bytes = this.room(8);
    for (let shift = 28; shift >= 0; shift -= 4) {
      const digit = (value >>> shift) & 15;
      bytes[this.length++] = digit < 10 ? ZERO + digit : UPPER_A + digit - 10;
    }
  }

  /** A signed 32-bit integer. */
  addNumber(value: number): void {
    if (value < 0 || value >= 1000) {
      this.addLongNumber(value);
      return;
    }
    this.room(4);
    const tens = (value / 10) | 0;
    const hundreds = (value / 100) | 0;
    const digits = THREE_ZEROS | hundreds | ((tens - 10 * hundreds) << 8) | ((value - 10 * tens) << 16);
    const zeros = value < 10 ? 2 : value < 100 ? 1 : 0;
    this.view.setInt32(this.length, digits >> (8 * zeros), true);
    this.length += 3 - zeros;
  }

  private addLongNumber(value: number): void {
    const bytes = this.room(NUMBER_BYTES);
    if (value < 0) bytes[this.length++] = MINUS;
    let rest = Math.abs(value) >>> 0;
    let end = this.length + 1;
    for (let bound = 10; rest >= bound; bound *= 10) end++;
    for (let at = end - 1; at >= this.length; at--) {
      const next = (rest / 10) >>> 0;
      bytes[at] = ZERO + rest - 10 * next;
      rest = next;
    }
    this.length = end;
  }

  indent(): void {
    this.room(1)[this.length++] = TAB;
  }

  endLine(): void {
    this.room(1)[this.length++] = NEWLINE;
  }

  /** What has been written since `length` was `start`. */
  since(start: number): string {
    return decoder.decode(this.bytes.subarray(start, this.length));
  }

  private room(wanted: number): Uint8Array {
    if (this.length + wanted > this.bytes.length) this.grow(wanted);
    return this.bytes;
  }

  private grow(wanted: number): void {
    const old = this.bytes;
    this.bytes = new Uint8Array(2 * (this.length + wanted));
    this.view = new DataView(this.bytes.buffer);
    this.bytes.set(old.subarray(0, this.length));
  }
}
