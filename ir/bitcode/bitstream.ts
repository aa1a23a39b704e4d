// The container: blocks of records, each a code and some numbers. A block is read only when it is asked for.

import { ALWAYS_FITS, excess } from "../support/limits.js";
import { damaged, unreadable } from "./faults.js";
import { isBitcode } from "./magic.js";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const decoded = (bytes: Uint8Array) => decoder.decode(bytes);

/** Its operands are taken in turn. Reading one that isn't there is damage. */
export class BitRecord {
  at = 0;
  readonly operands: number[] = [];
  /** By place, the operands that a double may have rounded. */
  wide: Map<number, bigint> | undefined = undefined;
  blob: Uint8Array | undefined = undefined;
  code = 0;

  get left(): number {
    return this.operands.length - this.at;
  }

  rewound(): this {
    this.at = 0;
    return this;
  }

  next(): number {
    return this.operands[this.at++] ?? damaged(`a record with the code ${this.code} is too short`);
  }

  /** Later versions add operands at the end. */
  optional(otherwise = 0): number {
    return this.left > 0 ? this.next() : otherwise;
  }

  big(): bigint {
    const value = this.next();
    return this.wide?.get(this.at - 1) ?? BigInt(value);
  }

  /** The sign is the lowest bit, and minus zero is the least number. */
  signed(): bigint {
    const value = this.big();
    return value & 1n ? -(value >> 1n || 1n << 63n) : value >> 1n;
  }

  take(count = this.left): number[] {
    if (count > this.left) damaged(`a record with the code ${this.code} is too short`);
    this.at += count;
    return this.operands.slice(this.at - count, this.at);
  }

  /** Calls `read` until it has taken all the operands but `spare`. */
  each<T>(read: () => T, spare = 0): T[] {
    const items: T[] = [];
    while (this.left > spare) items.push(read());
    return items;
  }

  bytes(count = this.left): Uint8Array {
    return new Uint8Array(this.take(count));
  }

  string(): string {
    return decoded(this.bytes());
  }

  skipRange(bits: number): void {
    const words = bits > 64 ? this.next() : 2;
    this.take((words % 2 ** 32) + Math.floor(words / 2 ** 32));
  }
}

export enum BlockId {
  Info = 0,
  Module = 8,
  AttributeLists,
  AttributeGroups,
  Constants,
  Function,
  Identification,
  Symbols,
  Metadata,
  Attachments,
  Types,
  BundleTags = 21,
  MetadataKinds,
  Strings,
  SyncScopes = 26,
}

/** Its bounds are in bits. */
export interface Block {
  readonly id: BlockId;
  readonly idWidth: number;
  readonly start: number;
  readonly end: number;
}

export interface Contents {
  readonly records: BitRecord[];
  readonly blocks: Block[];
}

enum Entry {
  End,
  Block,
  Abbreviation,
  Record,
  FirstAbbreviated,
}

enum Encoding {
  Literal,
  Fixed,
  Vbr,
  Array,
  Char6,
  Blob,
}

/** `value` is a literal's, or else a width. */
interface Field {
  readonly encoding: Encoding;
  readonly value: number;
}

const CHAR6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const VBR6: Field = { encoding: Encoding.Vbr, value: 6 };
const SET_BLOCK_ID = 1;
/** The header of a block, and a word for its end. */
const LEAST_BLOCK = 96;
/** In operands. A record takes about as much of the heap as an instruction does. */
const RECORD_WEIGHT = 16;
/** As many as the largest initialiser has bytes. */
const MAX_OPERANDS = 2 ** 26;

export class Bitstream {
  private at = 0;
  private end: number;
  /** How many more operands the block may have. A literal takes no bits, so its length alone doesn't bound them. */
  private allowance = 0;
  /** The memory that all records so far have taken, in operands. */
  private weight = 0;
  /** The last number read, if it was too large for a double. */
  private wide: bigint | undefined = undefined;
  private readonly shared = new Map<BlockId, Field[][]>();

  constructor(private readonly bytes: Uint8Array) {
    this.end = bytes.length * 8;
  }

  /** The blocks after the magic number. Padding may follow them. */
  topLevel(): Block[] {
    const blocks: Block[] = [];
    this.at = 32;
    while (this.end - this.at >= LEAST_BLOCK && this.fixed(2) === Entry.Block) blocks.push(this.stepOverBlock());
    if (isBitcode(this.bytes.subarray((blocks.at(-1)?.end ?? this.end) / 8)))
      unreadable("this is several bitcode files end to end; give each module a file of its own");
    return blocks;
  }

  /** The records of all those blocks that have this id. */
  records(blocks: readonly Block[], id: BlockId): BitRecord[] {
    return blocks.flatMap((block) => (block.id === id ? this.read(block).records : []));
  }

  read({ id, idWidth, start, end }: Block): Contents {
    this.at = start;
    this.end = end;
    this.allowance = 2 * (end - start);
    const contents: Contents = { records: [], blocks: [] };
    const inherited = this.shared.get(id) ?? [];
    const own: Field[][] = [];
    let defining = own;
    for (let entry = this.fixed(idWidth); entry !== Entry.End; entry = this.fixed(idWidth)) {
      this.weigh(RECORD_WEIGHT);
      if (entry === Entry.Block) contents.blocks.push(this.stepOverBlock());
      else if (entry === Entry.Abbreviation) defining.push(this.abbreviation());
      else {
        const index = entry - Entry.FirstAbbreviated;
        const record = index < 0 ? this.plain() : this.abbreviated(inherited[index] ?? own[index - inherited.length]);
        contents.records.push(record);
        if (id === BlockId.Info && record.code === SET_BLOCK_ID) {
          defining = [];
          this.shared.set(record.next(), defining);
        }
      }
    }
    if (end - this.at >= 32) damaged("a block ends before its stated length");
    return contents;
  }

  vbr(width: number): number {
    const more = (1 << (width - 1)) >>> 0;
    const first = this.fixed(width);
    if (first < more) return first;
    let value = first - more;
    let wide: bigint | undefined;
    for (let shift = width - 1, scale = more; shift < 64; shift += width - 1, scale *= more) {
      const chunk = this.fixed(width);
      const digit = chunk < more ? chunk : chunk - more;
      if (shift + width > 53) wide = (wide ?? BigInt(value)) | (BigInt(digit) << BigInt(shift));
      value += digit * scale;
      if (chunk >= more) continue;
      this.wide = wide;
      return value;
    }
    return damaged("a number has more than 64 bits");
  }

  private fixed(width: number): number {
    if (width > 24) return this.fixed(16) + this.fixed(width - 16) * 2 ** 16;
    const { bytes, at } = this;
    this.at += width;
    if (this.at > this.end) damaged("a record runs past the end of its block");
    const i = at >>> 3;
    const word = bytes[i] | (bytes[i + 1] << 8) | (bytes[i + 2] << 16) | (bytes[i + 3] << 24);
    return (word >> (at & 7)) & ((1 << width) - 1);
  }

  private align(): void {
    this.at += -this.at & 31;
  }

  private stepOverBlock(): Block {
    const id = this.vbr(8);
    const idWidth = this.vbr(4);
    if (idWidth < 2 || idWidth > 32) damaged(`a block's entries can't have ids of ${idWidth} bits`);
    this.align();
    const length = this.fixed(32) * 32;
    const start = this.at;
    if (length > this.end - start) damaged("a block is cut short");
    this.at += length;
    return { id, idWidth, start, end: this.at };
  }

  private abbreviation(): Field[] {
    const fields: Field[] = [];
    for (let count = this.vbr(5); count > 0; count--) {
      const encoding: Encoding = this.fixed(1) ? Encoding.Literal : this.fixed(3) || -1;
      this.weigh(RECORD_WEIGHT);
      const isSized = encoding === Encoding.Fixed || encoding === Encoding.Vbr;
      const value = encoding === Encoding.Literal ? this.vbr(8) : isSized ? this.vbr(5) : 0;
      if (isSized && value > 32) damaged(`an abbreviation has a field of ${value} bits`);
      fields.push({ encoding: isSized && value === 0 ? Encoding.Literal : encoding, value });
    }
    return fields;
  }

  private plain(): BitRecord {
    const record = new BitRecord();
    record.code = this.vbr(6);
    this.append(record, VBR6, this.vbr(6));
    return record;
  }

  private abbreviated(fields: readonly Field[] | undefined): BitRecord {
    if (!fields) damaged("a record has an abbreviation that isn't defined");
    const record = new BitRecord();
    record.code = this.scalar(fields[0]);
    for (let i = 1; i < fields.length; i++) {
      const { encoding } = fields[i];
      if (encoding === Encoding.Array) this.append(record, fields[++i], this.vbr(6));
      else if (encoding === Encoding.Blob) record.blob = this.blob();
      else this.append(record, fields[i], 1);
    }
    return record;
  }

  private append(record: BitRecord, field: Field | undefined, count: number): void {
    this.allowance -= count;
    if (this.allowance < 0) damaged("a record has more operands than its block has room for");
    if (count > MAX_OPERANDS) unreadable("a record of bitcode may have at most 2^26 operands");
    this.weigh(count);
    for (let i = 0; i < count; i++) {
      this.wide = undefined;
      record.operands.push(this.scalar(field));
      if (this.wide === undefined) continue;
      record.wide ??= new Map();
      record.wide.set(record.operands.length - 1, this.wide);
    }
  }

  private weigh(more: number): void {
    this.weight += more;
    const fault = this.weight > ALWAYS_FITS * RECORD_WEIGHT && excess("module", this.weight / RECORD_WEIGHT);
    if (fault) unreadable(`each record of bitcode counts as an instruction, and ${fault}`);
  }

  private scalar(field: Field | undefined): number {
    switch (field?.encoding) {
      case Encoding.Literal:
        return field.value;
      case Encoding.Fixed:
        return this.fixed(field.value);
      case Encoding.Vbr:
        return this.vbr(field.value);
      case Encoding.Char6:
        return CHAR6.charCodeAt(this.fixed(6));
      default:
        return damaged("an abbreviation is malformed");
    }
  }

  private blob(): Uint8Array {
    const length = this.vbr(6);
    this.align();
    const start = this.at / 8;
    if (length * 8 > this.end - this.at) damaged("a blob is cut short");
    this.at += length * 8;
    this.align();
    return this.bytes.subarray(start, start + length);
  }
}
