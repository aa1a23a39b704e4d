// Builds assembly text as bytes. Joining its many short pieces as strings would cost more than choosing the instructions.

const TAB = 9;
const NEWLINE = 10;
const MINUS = 45;
const ZERO = 48;
/** The most bytes that one UTF-16 unit becomes, and that a 32-bit number does. */
const UNIT_BYTES = 3;
const NUMBER_BYTES = 11;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class TextWriter {
  length = 0;
  private bytes = new Uint8Array(4096);

  /** Text within a line. If it holds more lines, they are indented by a tab. */
  add(text: string): void {
    const bytes = this.room(UNIT_BYTES * text.length);
    const start = this.length;
    let odd = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      bytes[start + i] = code;
      odd |= code === NEWLINE ? 0x80 : code;
    }
    if (odd < 0x80) this.length += text.length;
    else this.length += encoder.encodeInto(text.replace(/\n\t?/g, "\n\t"), bytes.subarray(start)).written;
  }

  /** A signed 32-bit integer. */
  addNumber(value: number): void {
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
    this.bytes.set(old.subarray(0, this.length));
  }
}
