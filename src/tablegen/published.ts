// Finished records in the form that records.ts promises. A value is converted when it is first read.

import type { Location } from "../../ir/support/diagnostics.js";
import { memoized } from "../../ir/support/memo.js";
import { fromBytes, toBytes } from "./bytes.js";
import type { Instance, Store } from "./instance.js";
import type { Bit, Def, Records, Value } from "./records.js";
import type { Globals } from "./syntax/globals.js";
import { asString, type BitDatum, Bits, Dag, type Datum, isInt, isList, Rec, show, Unresolved } from "./values.js";

const UNSET: Value = { kind: "unset" };

export class EvaluatedRecords implements Records {
  private readonly byId: Def[] = [];
  private readonly classesByShape = new Map<Instance["shape"], ReadonlySet<string>>();
  private byName: Map<string, Def> | undefined;

  constructor(
    readonly store: Store,
    readonly types: Globals["types"],
    private readonly layer?: readonly Instance[],
  ) {}

  get everyLayer(): Records {
    return new EvaluatedRecords(this.store, this.types);
  }

  get all(): readonly Def[] {
    return (this.layer ?? this.store.records).map((record) => this.def(record));
  }

  get defs(): ReadonlyMap<string, Def> {
    this.byName ??= new Map(
      Array.from(this.store.defs.visible(), ([name, record]) => [fromBytes(name), this.def(record)]),
    );
    return this.byName;
  }

  named(name: string): Def | undefined {
    const record = this.store.defs.get(toBytes(name));
    return record && this.def(record);
  }

  derivedFrom(className: string): readonly Def[] {
    if (!this.layer) this.store.loadInstances?.(className);
    return (this.layer ?? this.store.records)
      .filter((record) => this.classesOf(record).has(className))
      .map((record) => this.def(record));
  }

  classesOf(record: Instance): ReadonlySet<string> {
    const names =
      this.classesByShape.get(record.shape) ??
      new Set(record.classes().flatMap((each) => ((this.types.inBundle(each.name) ?? each) === each ? each.name : [])));
    this.classesByShape.set(record.shape, names);
    return names;
  }

  /** The defms that made a def, innermost first. */
  madeBy(record: Instance): Location[] {
    const locations: Location[] = [];
    if (record.shape.isClass) return locations;
    for (let each = record.origin.outer; each; each = each.outer) locations.push(this.store.locate(each.position));
    return locations;
  }

  readonly value: (datum: Datum) => Value = memoized((datum) => this.convert(datum));

  private def(record: Instance): Def {
    this.byId[record.id] ??= new PublishedDef(this, record);
    return this.byId[record.id];
  }

  private convert(datum: Datum): Value {
    if (datum === null) return UNSET;
    if (isInt(datum)) return { kind: "int", value: BigInt(datum) };
    if (isList(datum)) return { kind: "list", items: datum.map((item) => this.value(item)) };
    if (datum instanceof Rec) return { kind: "def", def: this.def(datum as Instance) };
    if (datum instanceof Bits && datum.bits.every(isPlainBit))
      return { kind: "bits", bits: datum.bits.map(publishBit) };
    if (datum instanceof Dag) {
      const args = datum.args.map((arg, index) => ({ value: this.value(arg), name: publishName(datum.names[index]) }));
      return { kind: "dag", operator: this.value(datum.operator), name: publishName(datum.name), args };
    }
    const text = asString(datum);
    return text === undefined
      ? { kind: "unresolved", text: fromBytes(show(datum)) }
      : { kind: "string", value: fromBytes(text) };
  }
}

function isPlainBit(bit: BitDatum): boolean {
  return !(bit instanceof Unresolved) || bit.form === "field";
}

function publishBit(bit: BitDatum): Bit {
  return bit instanceof Unresolved ? { field: bit.text, index: bit.index ?? 0 } : (bit ?? undefined);
}

function publishName(name: string | undefined): string | undefined {
  return name && fromBytes(name);
}

class PublishedDef implements Def {
  readonly name: string;
  readonly anonymous: boolean;
  readonly #records: EvaluatedRecords;
  readonly #record: Instance;

  constructor(records: EvaluatedRecords, record: Instance) {
    this.name = fromBytes(record.name);
    this.anonymous = record.anonymous;
    this.#records = records;
    this.#record = record;
  }

  get location(): Location {
    return this.#records.store.locate(this.#record.origin.position);
  }

  get madeBy(): readonly Location[] {
    return this.#records.madeBy(this.#record);
  }

  isA(className: string): boolean {
    return this.#records.classesOf(this.#record).has(className);
  }

  field(name: string): Value | undefined {
    const datum = this.#record.get(name);
    return datum === undefined ? undefined : this.#records.value(datum);
  }
}
