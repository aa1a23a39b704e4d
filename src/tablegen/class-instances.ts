// The records that `Class<…>` makes within expressions: one for each class and set of arguments, made on first use.

import { forgetBitReferences } from "./conversions.js";
import { type Arguments, Frame } from "./expression.js";
import { Instance, type Store } from "./instance.js";
import type { Shape } from "./shape.js";
import { Bits, Code, Dag, type Datum, Rec, Unresolved, unresolvedParts } from "./values.js";

/** An argument, a gap among arguments, or a part of an argument. */
type Key = Datum | undefined | readonly Key[];

interface Entry {
  readonly args: Key;
  readonly record: Instance;
  /** Another with the same hash. */
  readonly next: Entry | undefined;
}

export class ClassInstances {
  private readonly byHash = new Map<number, Entry>();
  /** The values that `hash` has visited since `get` last reset it, and whether one of them was open. */
  private visited = 0;
  private sawOpen = false;

  constructor(private readonly context: Store) {}

  get(shape: Shape, args: Arguments, frame: Frame, position: number): Datum {
    const values: (Datum | undefined)[] = new Array(args.length);
    for (let slot = 0; slot < args.length; slot++) values[slot] = args[slot]?.run(frame);
    return this.find(shape, values, position);
  }

  private find(shape: Shape, values: (Datum | undefined)[], position: number): Datum {
    const { context } = this;
    this.visited = 0;
    this.sawOpen = false;
    const hash = this.hash(values, shape.position) >> 2;
    context.spend(8 + this.visited, position);
    if (this.sawOpen) {
      const plain = values.map((value) => value && forgetBitReferences(value));
      const [part] = unresolvedParts(plain.filter((value) => value !== undefined));
      return part ? new Unresolved(`${shape.name}<...>`, part.cause) : this.find(shape, plain, position);
    }
    const next = this.byHash.get(hash);
    for (let entry = next; entry; entry = entry.next) {
      if (entry.record.shape === shape && equal(entry.args, values)) return entry.record;
      context.spend(this.visited, position);
    }
    context.allocate(16 + values.length, position);
    const record = new Instance(context, shape, context.anonymousName(), true, position);
    this.byHash.set(hash, { args: values, record, next });
    const own = new Frame(shape.layout, undefined, record);
    for (let slot = 0; slot < values.length; slot++) own.slots[slot] = values[slot];
    record.build(own, []);
    return record;
  }

  private hash(key: Key, seed: number): number {
    this.visited++;
    if (typeof key === "number") return mix(key === (key | 0) ? seed : mix(seed, key / 2 ** 32), key);
    if (typeof key === "bigint") return this.hash(String(key), seed);
    if (key === undefined || key === null) return mix(seed, -1);
    let hash = seed;
    if (typeof key === "string") {
      this.visited += key.length;
      for (let index = 0; index < key.length; index++) hash = mix(hash, key.charCodeAt(index));
      return mix(hash, key.length);
    }
    if (key instanceof Rec) return mix(seed, key.id);
    const parts = partsOf(key);
    if (key instanceof Unresolved) this.sawOpen = true;
    for (let index = 0; index < parts.length; index++) hash = this.hash(parts[index], hash);
    return mix(hash, parts.length);
  }
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return ((product ^ (product >>> 15)) + 1) | 0;
}

function partsOf(key: Key): readonly Key[] {
  if (Array.isArray(key)) return key;
  if (key instanceof Dag) return [key.operator, key.name, key.args, key.names];
  return key instanceof Bits ? key.bits : key instanceof Code ? [key.text] : [];
}

function equal(a: Key, b: Key): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || a.constructor !== b.constructor || a instanceof Rec) return false;
  const left = partsOf(a);
  const right = partsOf(b);
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (!equal(left[index], right[index])) return false;
  return true;
}
