// Writes one instruction's record as text, and works out the type of its result. Checking it is left to the text reader.

import { quoted } from "../text/strings.js";
import { READ_REGISTER } from "../text/twins.js";
import { type AttributeList, attributesAt, elementTypeOf, FUNCTION_PLACE, type Group } from "./attributes.js";
import { BitRecord } from "./bitstream.js";
import { type Budget, damaged, itemOf, unknown, wordOf } from "./faults.js";
import type { Metadata } from "./metadata.js";
import type { BitcodeModule } from "./module.js";
import {
  type BitType,
  BOOLEAN,
  memberOf,
  pointeeOf,
  pointerTo,
  scalarOf,
  shapedLike,
  signatureOf,
  spaceText,
  TypeCode,
} from "./types.js";
import type { Values } from "./values.js";
import { ATOMIC_OPS, alignment, binary, cast, comparison, convention, flagged, ORDERINGS } from "./words.js";

/** Assembly with a `*` among its constraints. */
const hasMemoryOperand = ({ text }: Operand) => text.startsWith("asm") && text.split('"').at(-2)?.includes("*");

enum Code {
  Binary = 2,
  Cast,
  ExtractElement = 6,
  InsertElement,
  Shuffle,
  Ret = 10,
  Br,
  Switch,
  Invoke,
  Unreachable = 15,
  Phi,
  Alloca = 19,
  Load,
  VaArg = 23,
  ExtractValue = 26,
  InsertValue,
  Compare,
  Select,
  Call = 34,
  Fence = 36,
  RmwBefore13 = 38,
  Resume,
  AtomicLoad = 41,
  Gep = 43,
  Store,
  AtomicStore,
  CmpXchg,
  LandingPad,
  Bundle = 55,
  Negation,
  Freeze = 58,
  Rmw,
}

const TERMINATORS = new Set([Code.Ret, Code.Br, Code.Switch, Code.Invoke, Code.Unreachable, Code.Resume]);
/** The count of blocks, the users of their addresses, and debug information. */
const NO_INSTRUCTIONS = new Set([1, 33, 35, 60, 61, 62, 63, 64, 65, 66]);
/** The text reader gives up a body at one of these keywords, so nothing after it is written. */
const REFUSED: Readonly<Record<number, string>> = {
  31: "indirectbr",
  48: "cleanupret",
  49: "catchret",
  50: "catchpad",
  51: "cleanuppad",
  52: "catchswitch",
  57: "callbr",
};

/** With a number, these stand in for names that aren't known yet. No text has them otherwise, since strings are escaped. */
export const LATER_VALUE = "\x01";
export const LATER_BLOCK = "\x02";

/** What the functions of one text share. */
export interface Writers {
  readonly module: BitcodeModule;
  readonly values: Values;
  readonly budget: Budget;
  /** The attribute groups that the text names. */
  readonly groups: Set<Group>;
}

export function groupOf({ groups }: Writers, list: AttributeList): string {
  const group = list.get(FUNCTION_PLACE);
  if (group) groups.add(group);
  return group ? ` #${group.id}` : "";
}

interface Operand {
  readonly type: BitType;
  readonly text: string;
}

const typed = ({ type, text }: Operand) => `${type.text} ${text}`;
const volatile = (flags: number) => (flags & 1 ? " volatile" : "");

export class InstructionWriter {
  /** These three are of the last instruction written. */
  type: BitType | undefined = undefined;
  endsBlock = false;
  isRefused = false;
  private record = new BitRecord();
  /** Their records come before their call's. */
  private bundles: string[] = [];

  constructor(
    private readonly writers: Writers,
    private readonly metadata: Metadata,
  ) {}

  /** Returns undefined for a record that is no instruction. */
  write(record: BitRecord): string | undefined {
    const { code } = record;
    if (code === Code.Bundle) this.bundles.push(itemOf(this.writers.module.bundleTags, record.next(), "bundle tag"));
    if (code === Code.Bundle || NO_INSTRUCTIONS.has(code)) return undefined;
    this.record = record;
    this.type = undefined;
    this.endsBlock = TERMINATORS.has(code);
    this.isRefused = code in REFUSED;
    return REFUSED[code] ?? this.operation(record) ?? this.access(record) ?? this.control(record);
  }

  private operation(record: BitRecord): string | undefined {
    switch (record.code as Code) {
      case Code.Binary: {
        const a = this.operand();
        const b = this.operand(a.type);
        return this.giving(a.type, `${binary(record.next(), a.type, record.optional())} ${typed(a)}, ${b.text}`);
      }
      case Code.Compare: {
        const a = this.operand();
        const b = this.operand(a.type);
        const op = comparison(record.next(), record.optional());
        return this.giving(shapedLike(a.type, BOOLEAN), `${op} ${typed(a)}, ${b.text}`);
      }
      case Code.Cast: {
        const a = this.operand();
        const type = this.nextType();
        return this.giving(type, `${cast(record.next(), record.optional())} ${typed(a)} to ${type.text}`);
      }
      case Code.Negation:
      case Code.Freeze: {
        const a = this.operand();
        const op = record.code === Code.Freeze ? "freeze" : flagged("fneg", record.take()[1] ?? 0);
        return this.giving(a.type, `${op} ${typed(a)}`);
      }
      case Code.Select: {
        const a = this.operand();
        const [b, condition] = [this.operand(a.type), this.operand()];
        return this.giving(a.type, `${flagged("select", record.optional())} ${this.list([condition, a, b])}`);
      }
      case Code.ExtractElement: {
        const a = this.operand();
        return this.giving(scalarOf(a.type), `extractelement ${this.list([a, this.operand()])}`);
      }
      case Code.InsertElement: {
        const a = this.operand();
        return this.giving(a.type, `insertelement ${this.list([a, this.operand(scalarOf(a.type)), this.operand()])}`);
      }
      case Code.Shuffle: {
        const a = this.operand();
        const [b, mask] = [this.operand(a.type), this.operand()];
        return this.giving(shapedLike(mask.type, scalarOf(a.type)), `shufflevector ${this.list([a, b, mask])}`);
      }
      case Code.ExtractValue: {
        const a = this.operand();
        const path = record.take();
        const type = path.reduce((outer, index) => memberOf(outer, index) ?? damaged("a member is missing"), a.type);
        return this.giving(type, `extractvalue ${typed(a)}, ${path.join(", ")}`);
      }
      case Code.InsertValue: {
        const a = this.operand();
        return this.giving(a.type, `insertvalue ${this.list([a, this.operand()])}, ${record.take().join(", ")}`);
      }
      case Code.Gep:
        return this.gep(record);
      case Code.VaArg: {
        const list = this.operand(this.nextType());
        const type = this.nextType();
        return this.giving(type, `va_arg ${typed(list)}, ${type.text}`);
      }
      default:
        return undefined;
    }
  }

  private gep(record: BitRecord): string {
    const op = flagged("getelementptr", record.next());
    const source = this.nextType();
    const all = [this.operand(), ...record.each(() => this.operand())];
    // An `atomicrmw` from before LLVM 13 takes its type from its pointer.
    let pointee: BitType | undefined = source;
    for (let i = 2; i < all.length; i++) pointee &&= memberOf(pointee, Number(all[i].text));
    const shape = all.find(({ type }) => type.code === TypeCode.Vector) ?? all[0];
    const type = shapedLike(shape.type, pointerTo(pointee, scalarOf(all[0].type).size));
    return this.giving(type, `${op} ${source.text}, ${this.list(all)}`);
  }

  private access(record: BitRecord): string | undefined {
    const code: Code = record.code;
    switch (code) {
      case Code.Alloca: {
        const [stated, , count, bits] = record.take(4);
        const { types, allocaSpace } = this.writers.module;
        const type = bits & 64 ? types.get(stated) : pointeeOf(types.get(stated));
        const space = record.optional(allocaSpace);
        const size = this.value(count, types.get(record.operands[1]));
        const rest = alignment((bits & 31) | ((bits >> 3) & 0xe0)) + (space ? `,${spaceText(space)}` : "");
        return this.giving(pointerTo(type, space), `alloca ${type.text}, ${typed(size)}${rest}`);
      }
      case Code.Load:
      case Code.AtomicLoad: {
        const address = this.operand();
        const type = this.nextType();
        return this.giving(type, this.loadOrStore("load", type.text, address, code === Code.AtomicLoad));
      }
      case Code.Store:
      case Code.AtomicStore: {
        const address = this.operand();
        return this.loadOrStore("store", typed(this.operand()), address, code === Code.AtomicStore);
      }
      case Code.Rmw:
      case Code.RmwBefore13: {
        const address = this.operand();
        const value = this.operand(code === Code.Rmw ? undefined : pointeeOf(address.type));
        const [op, flags] = record.take(2);
        const words = `${volatile(flags)}${op & 32 ? " elementwise" : ""} ${wordOf(ATOMIC_OPS, op & ~32, "atomic operation")}`;
        const rest = this.atomicity() + alignment(record.optional());
        return this.giving(value.type, `atomicrmw${words} ${this.list([address, value])}${rest}`);
      }
      case Code.CmpXchg: {
        const [address, old] = [this.operand(), this.operand()];
        const operands = this.list([address, old, this.operand(old.type)]);
        const flags = volatile(record.next());
        const orderings = `${this.atomicity()} ${wordOf(ORDERINGS, record.next(), "ordering")}`;
        const weak = record.optional() ? " weak" : "";
        const type = { code: TypeCode.Struct, text: `{ ${old.type.text}, i1 }`, parts: [old.type, BOOLEAN], size: 0 };
        return this.giving(type, `cmpxchg${weak}${flags} ${operands}${orderings}${alignment(record.optional())}`);
      }
      case Code.Fence:
        return `fence${this.atomicity()}`;
      default:
        return undefined;
    }
  }

  private loadOrStore(op: string, first: string, address: Operand, isAtomic: boolean): string {
    const [align, flags] = this.record.take(2);
    const rest = (isAtomic ? this.atomicity() : "") + alignment(align);
    return `${op}${isAtomic ? " atomic" : ""}${volatile(flags)} ${first}, ${typed(address)}${rest}`;
  }

  private atomicity(): string {
    const ordering = wordOf(ORDERINGS, this.record.next(), "ordering");
    const scope = itemOf(this.writers.module.syncScopes, this.record.next(), "syncscope");
    return `${scope && ` syncscope(${quoted(scope)})`} ${ordering}`;
  }

  private control(record: BitRecord): string {
    const { values, budget } = this.writers;
    switch (record.code as Code) {
      case Code.Ret:
        return `ret ${record.left > 0 ? typed(this.operand()) : "void"}`;
      case Code.Br: {
        const targets = record.left > 1 ? `${this.label()}, ${this.label()}` : this.label();
        return record.left > 0 ? `br ${typed(this.operand(BOOLEAN))}, ${targets}` : `br ${targets}`;
      }
      case Code.Switch: {
        const head = `${typed(this.operand(this.nextType()))}, ${this.label()}`;
        const cases = record.each(() => `${values.typed(record.next())}, ${this.label()}`);
        return `switch ${head} [ ${budget.join(cases, String, " ")} ]`;
      }
      case Code.Unreachable:
        return "unreachable";
      case Code.Phi: {
        const type = this.nextType();
        const value = () => this.value(values.list.length - Number(record.signed()), type).text;
        const pairs = record.each(() => `[ ${value()}, ${LATER_BLOCK}${record.next()} ]`, 1);
        return this.giving(type, `${flagged("phi", record.optional())} ${type.text} ${budget.join(pairs, String)}`);
      }
      case Code.Call: {
        const [attributes, bits] = record.take(2);
        const op = flagged("call", bits & (1 << 17) ? record.next() : 0);
        return op + this.call(attributes, (bits >> 1) & 1023, bits & (1 << 15));
      }
      case Code.Invoke: {
        const [attributes, bits] = record.take(2);
        const targets = ` to ${this.label()} unwind ${this.label()}`;
        return `invoke${this.call(attributes, bits & 1023, bits & (1 << 13))}${targets}`;
      }
      case Code.LandingPad: {
        const type = this.nextType();
        return this.giving(type, `landingpad ${type.text} cleanup`);
      }
      case Code.Resume:
        return `resume ${typed(this.operand())}`;
      default:
        return unknown("instruction", record.code);
    }
  }

  /** The text reader looks at neither a bundle's operands nor metadata that is an argument, but for a register's name. */
  private call(listId: number, cc: number, statesType: number): string {
    const { record, writers } = this;
    const list = itemOf(writers.module.attributeLists, listId, "list of attributes");
    const stated = statesType ? this.nextType() : undefined;
    const callee = this.operand();
    const signature = signatureOf(stated ?? pointeeOf(callee.type));
    const [result, ...params] = signature.parts;
    const args = params.map((type) => {
      if (type.code === TypeCode.Label) return { type, text: LATER_BLOCK + record.next() };
      if (type.code !== TypeCode.Metadata) return this.operand(type);
      const id = this.relativeId();
      return { type, text: READ_REGISTER.test(callee.text.slice(1)) ? this.metadata.reference(id) : "!{}" };
    });
    const statesPointees = hasMemoryOperand(callee);
    const write = ({ type, text }: Operand, i: number) =>
      `${type.text}${attributesAt(list, i + 1, type)}${statesPointees ? elementTypeOf(type) : ""} ${text}`;
    const all = writers.budget.join(args.concat(record.each(() => this.operand())), write);
    const bundles = writers.budget.join(this.bundles.splice(0), (tag) => `${quoted(tag)}()`);
    const head = `${convention(cc)}${attributesAt(list, 0, result)}${spaceText(callee.type.size)} ${(signature.size ? signature : result).text}`;
    return this.giving(
      result,
      `${head} ${callee.text}(${all})${groupOf(writers, list)}${bundles && ` [ ${bundles} ]`}`,
    );
  }

  private giving(type: BitType, text: string): string {
    this.type = type;
    return text;
  }

  private nextType(): BitType {
    return this.writers.module.types.get(this.record.next());
  }

  private label(): string {
    return `label ${LATER_BLOCK}${this.record.next()}`;
  }

  /** It is counted back from the next value. One that comes later is followed by its type, unless that is implied. */
  private operand(implied?: BitType): Operand {
    return this.value(this.relativeId(), implied);
  }

  private relativeId(): number {
    return (this.writers.values.list.length - this.record.next()) >>> 0;
  }

  private value(id: number, implied: BitType | undefined): Operand {
    const { values } = this.writers;
    if (id < values.list.length) return { type: values.typeOf(id), text: values.text(id) };
    return { type: implied ?? this.nextType(), text: LATER_VALUE + id };
  }

  private list(operands: readonly Operand[]): string {
    return this.writers.budget.join(operands, typed);
  }
}
