// The host's side of ROCm's hostcall buffer, with the one service that prints. It acts only when a wave interrupts it.

import type { Machine } from "./machine.js";
import { Fault } from "./memory.js";
import { formatPrintf } from "./printf.js";

/** Offsets in the buffer; in its doorbell, an amd_signal_t that follows it here; and in a packet's header. */
const BUFFER = { headers: 0, payloads: 8, doorbell: 16, free: 24, ready: 32, mask: 40 };
const SIGNAL = { start: 64, value: 72, mailbox: 80, event: 88, mail: 128 };
const HEADER = { start: 192, size: 24, next: 0, lanes: 8, service: 16, control: 20 };
const ROW_BYTES = 64;
const PAYLOAD_BYTES = 64 * ROW_BYTES;
/** More than the waves that are ever resident. */
const MAX_PACKETS = 2048;
const EVENT = 77;
const PRINTF_SERVICE = 2;
const [BEGINS, ENDS] = [1n, 2n];

export class Hostcalls {
  /** Whoever makes it frees this. */
  readonly address: number;
  private readonly view: DataView;
  private readonly packets: number;
  private readonly payloads: number;
  /** The words so far, by the message's number. */
  private readonly messages = new Map<bigint, bigint[]>();
  private started = 0n;

  constructor(
    private readonly machine: Machine,
    waves: number,
  ) {
    this.packets = Math.min(2 ** Math.ceil(Math.log2(waves + 1)), MAX_PACKETS);
    this.payloads = HEADER.start + this.packets * ROW_BYTES;
    const size = this.payloads + this.packets * PAYLOAD_BYTES;
    const address = machine.memory.allocate(size, ROW_BYTES, "the hostcall buffer");
    const { buffer, byteOffset } = machine.memory.bytesAt(address, size).fill(0, 0, this.payloads);
    this.address = address;
    this.view = new DataView(buffer, byteOffset, size);
    this.put(BUFFER.headers, address + HEADER.start);
    this.put(BUFFER.payloads, address + this.payloads);
    this.put(BUFFER.doorbell, address + SIGNAL.start);
    this.put(BUFFER.mask, this.packets - 1);
    this.put(SIGNAL.mailbox, address + SIGNAL.mail);
    this.put(SIGNAL.event, EVENT);
    // Zero ends a stack, so the first packet starts with a count of one.
    for (let index = 1; index < this.packets; index++)
      this.put(HEADER.start + index * HEADER.size, index - 1 || this.packets);
    this.put(BUFFER.free, this.packets - 1);
  }

  interrupt(event: number): void {
    if (event !== EVENT || this.get(SIGNAL.mail) !== BigInt(EVENT) || this.get(SIGNAL.value) === 0n)
      throw new Fault("interrupts the host without ringing the hostcall buffer's doorbell");
    let packet = this.get(BUFFER.ready);
    this.put(BUFFER.ready, 0);
    for (let count = 0; packet !== 0n; count++) {
      if (count === this.packets) throw new Fault("the hostcall buffer's stack of packets is a circle");
      const index = Number(packet % BigInt(this.packets));
      const header = HEADER.start + index * HEADER.size;
      const service = this.view.getUint32(header + HEADER.service, true);
      if (service !== PRINTF_SERVICE) throw new Fault(`asks the host for service ${service}; only printf is simulated`);
      const lanes = this.get(header + HEADER.lanes);
      for (let lane = 0; lane < 64; lane++)
        if ((lanes >> BigInt(lane)) & 1n) this.receive(this.payloads + index * PAYLOAD_BYTES + lane * ROW_BYTES);
      packet = this.get(header + HEADER.next);
      this.view.setUint32(header + HEADER.control, 0, true);
    }
  }

  /** The answer replaces the description: the message's number, or at its end how much was printed. */
  private receive(row: number): void {
    const description = this.get(row);
    const number = description & BEGINS ? ++this.started : description >> 8n;
    const words = description & BEGINS ? [] : this.messages.get(number);
    if (!words) throw new Fault("adds to a printf message that was never begun");
    for (let word = 1; word <= Number((description >> 5n) & 7n); word++) words.push(this.get(row + 8 * word));
    if (description & ENDS) this.messages.delete(number);
    else this.messages.set(number, words);
    this.put(row, description & ENDS ? this.print(words) : (number << 8n) | (description & 0xfen));
  }

  private print(words: readonly bigint[]): number {
    const bytes = new Uint8Array(BigUint64Array.from(words).buffer);
    // The first word picks the stream.
    let next = 1;
    const take = () => {
      if (next >= words.length) throw new Fault("a printf message has fewer arguments than its format");
      return next++;
    };
    const string = (limit = Infinity) => {
      const start = 8 * take();
      const end = bytes.indexOf(0, start);
      if (end < 0) throw new Fault("a string in a printf message has no end");
      next = (end >> 3) + 1;
      return Array.from(bytes.subarray(start, Math.min(end, start + limit)), (byte) => String.fromCharCode(byte)).join(
        "",
      );
    };
    const text = formatPrintf(string(), {
      integer: (wide) => BigInt.asIntN(wide ? 64 : 32, words[take()]),
      double: () => new DataView(bytes.buffer).getFloat64(8 * take(), true),
      string,
    });
    this.machine.print(new TextDecoder().decode(Uint8Array.from(text, (character) => character.charCodeAt(0))));
    return text.length;
  }

  private get(offset: number): bigint {
    return this.view.getBigUint64(offset, true);
  }

  private put(offset: number, value: number | bigint): void {
    this.view.setBigUint64(offset, BigInt(value), true);
  }
}
