// The numbered values: globals, the module's constants, and then those of one function. A constant is written at its first use.

import { quoted } from "../text/strings.js";
import type { BitRecord } from "./bitstream.js";
import { type Budget, damaged, itemOf, unknown, unreadable } from "./faults.js";
import type { BitcodeModule, Global } from "./module.js";
import { type BitType, isInteger, pointeeOf, scalarOf, TypeCode } from "./types.js";
import { binary, cast, comparison, flagged } from "./words.js";

enum Code {
  SetType = 1,
  Null,
  Undef,
  Integer,
  WideInteger,
  Float,
  Aggregate,
  String,
  CString,
  Binary,
  Cast,
  OldGep,
  Select,
  ExtractElement,
  InsertElement,
  Shuffle,
  Compare,
  ResizingShuffle = 19,
  InBoundsGep,
  BlockAddress,
  Data,
  AsmBefore13,
  GepWithIndex,
  Negation,
  Poison,
  LocalEquivalent,
  AsmBefore14,
  NoCfi,
  Asm,
  GepWithRange,
  Gep,
  SignedPointer,
  SignedPointerWithSymbol,
  Byte,
  WideByte,
}

export interface Value {
  readonly type: BitType;
  text: string | undefined;
  readonly record?: BitRecord;
}

const ASM_FLAGS = [" sideeffect", " alignstack", " inteldialect", " unwind"];
/** The text reader's limit, which this leaves it to state for anything shallower. */
const MAX_DEPTH = 300;

export class Values {
  readonly list: Value[];
  /** Every global that some text has named so far. */
  readonly mentioned = new Set<Global>();
  private depth = 0;

  constructor(
    private readonly module: BitcodeModule,
    private readonly budget: Budget,
  ) {
    this.list = module.globals.map(({ address }) => ({ type: address, text: undefined }));
    this.addConstants(module.constants);
  }

  addConstants(records: readonly BitRecord[]): void {
    let type: BitType = { code: TypeCode.Integer, text: "i32", parts: [], size: 32 };
    for (const record of records) {
      if (record.code === Code.SetType) type = this.module.types.get(record.rewound().next());
      else this.list.push({ type, text: undefined, record });
    }
  }

  typeOf(id: number): BitType {
    return itemOf(this.list, id, "value").type;
  }

  typed(id: number): string {
    return `${this.typeOf(id).text} ${this.text(id)}`;
  }

  text(id: number): string {
    const value = itemOf(this.list, id, "value");
    if (value.text !== undefined) return value.text;
    if (value.record) {
      if (++this.depth > MAX_DEPTH) unreadable("a constant holds itself, or nests too deeply");
      value.text = this.budget.keep(this.constant(value.type, value.record.rewound()));
      this.depth--;
    } else {
      const global = this.module.globals[id];
      this.mentioned.add(global);
      value.text = global.text;
    }
    return value.text;
  }

  private constant(type: BitType, record: BitRecord): string {
    const { budget } = this;
    const scalar = scalarOf(type);
    const splat = (text: string) => (scalar === type ? text : `splat (${scalar.text} ${text})`);
    switch (record.code as Code) {
      case Code.Null:
        return isInteger(type) ? integer(type, 0n) : type.text.startsWith("ptr") ? "null" : "zeroinitializer";
      case Code.Undef:
        return "undef";
      case Code.Poison:
        return "poison";
      case Code.Integer:
      case Code.Byte:
        return splat(integer(scalar, record.signed()));
      case Code.WideInteger:
      case Code.WideByte:
        return splat(
          integer(
            scalar,
            fromWords(record, () => record.signed()),
          ),
        );
      case Code.Float: {
        const isX87 = scalar.text === "x86_fp80";
        return splat(float(isX87 ? (record.big() << 16n) | record.big() : fromWords(record, () => record.big())));
      }
      case Code.Aggregate:
        return enclosed(
          type,
          budget.join(record.take(), (id) => this.typed(id)),
        );
      case Code.String:
      case Code.CString:
        return `c${quoted(new Uint8Array(record.operands.concat(record.code === Code.CString ? [0] : [])))}`;
      case Code.Data: {
        const element = itemOf(type.parts, 0, "member");
        const write = (bits: bigint) => `${element.text} ${isInteger(element) ? bits : float(bits)}`;
        return enclosed(
          type,
          budget.join(record.operands, () => write(record.big())),
        );
      }
      case Code.Asm:
      case Code.AsmBefore13:
      case Code.AsmBefore14: {
        if (record.code === Code.Asm) record.next();
        const flags = record.next();
        const string = () => quoted(record.bytes(record.next()));
        return `asm${ASM_FLAGS.filter((_, bit) => (flags >> bit) & 1).join("")} ${string()}, ${string()}`;
      }
      case Code.BlockAddress:
        return `blockaddress(${this.text(record.take(2)[1])}, %${record.next()})`;
      case Code.LocalEquivalent:
        return `dso_local_equivalent ${this.text(record.take(2)[1])}`;
      case Code.NoCfi:
        return `no_cfi ${this.text(record.take(2)[1])}`;
      case Code.SignedPointer:
      case Code.SignedPointerWithSymbol:
        return this.applied("ptrauth", record.take());
      default:
        return this.expression(type, record);
    }
  }

  /** Some operands come with their types, which the values have already. */
  private expression(type: BitType, record: BitRecord): string {
    switch (record.code as Code) {
      case Code.Negation:
        return this.applied("fneg", record.take(2).slice(1));
      case Code.Binary: {
        const [code, a, b] = record.take(3);
        return this.applied(binary(code, type, record.optional()), [a, b]);
      }
      case Code.Cast: {
        const [code, , a] = record.take(3);
        return `${cast(code, 0)} (${this.typed(a)} to ${type.text})`;
      }
      case Code.Compare: {
        const [, a, b, condition] = record.take(4);
        return this.applied(comparison(condition, 0), [a, b]);
      }
      case Code.Select:
        return this.applied("select", record.take(3));
      case Code.ExtractElement:
        return this.applied("extractelement", [record.take(2)[1], record.take(2)[1]]);
      case Code.InsertElement:
        return this.applied("insertelement", record.take(4).toSpliced(2, 1));
      case Code.Shuffle:
      case Code.ResizingShuffle:
        return this.applied("shufflevector", record.take().slice(-3));
      case Code.OldGep:
      case Code.InBoundsGep:
      case Code.GepWithIndex:
      case Code.GepWithRange:
      case Code.Gep:
        return this.gep(record);
      default:
        return unknown("constant", record.code);
    }
  }

  private gep(record: BitRecord): string {
    const { code } = record;
    const hasFlags = code !== Code.OldGep && code !== Code.InBoundsGep;
    const stated = hasFlags || record.left % 2 === 1 ? this.module.types.get(record.next()) : undefined;
    const flags = hasFlags ? record.next() & (code === Code.GepWithIndex ? 1 : 7) : Number(code === Code.InBoundsGep);
    if (code === Code.GepWithRange) record.skipRange(record.next());
    const ids = record.each(() => record.take(2)[1]);
    const source = stated ?? pointeeOf(this.typeOf(ids[0]));
    return this.applied(flagged("getelementptr", flags), ids, `${source.text}, `);
  }

  private applied(op: string, ids: readonly number[], first = ""): string {
    return `${op} (${first}${this.budget.join(ids, (id) => this.typed(id))})`;
  }
}

const integer = (type: BitType, value: bigint) => (type.size === 1 ? `${value !== 0n}` : `${value}`);
const float = (bits: bigint) => `f0x${bits.toString(16).toUpperCase()}`;

/** The lowest word comes first. Those past the widest integer that the text reader takes are of a type that it refuses. */
function fromWords(record: BitRecord, read: () => bigint): bigint {
  const words = record.each(read).slice(0, 16);
  return words.reduceRight((high, word) => (high << 64n) | BigInt.asUintN(64, word), 0n);
}

function enclosed({ code, size, text }: BitType, members: string): string {
  if (code === TypeCode.Array) return `[${members}]`;
  if (code === TypeCode.Vector) return `<${members}>`;
  if (code !== TypeCode.Struct && code !== TypeCode.NamedStruct) damaged(`a constant of type '${text}' has members`);
  return size ? `<{ ${members} }>` : `{ ${members} }`;
}
