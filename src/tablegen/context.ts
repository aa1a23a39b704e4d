// The state of one evaluation: its records so far, what it has spent of the limits, and where it is, for messages.

import type { Location, Note } from "../../ir/support/diagnostics.js";
import { Sources } from "../../ir/support/sources.js";
import { fromBytes } from "./bytes.js";
import { LIMITS } from "./limits.js";
import { Names } from "./names.js";
import { Dag, type Datum, isList, isOpen, type List, type Rec, sizeOf } from "./values.js";

/** A def, class instance or defm that is being evaluated, and the one that it is a part of. */
export interface Activity {
  readonly what: "def" | "instance" | "defm";
  readonly name: string;
  readonly position: number;
  readonly outer: Activity | undefined;
}

const ACTIVITY_NOTES = {
  def: (name: string) => `in the record '${name}'`,
  instance: (name: string) => `in this instance of '${name}'`,
  defm: (name: string) => `in the defm '${name}'`,
};
const NOTES_AT_EACH_END = 8;

export class Context<Made extends Rec = Rec> {
  readonly sources = new Sources();
  /** The finished ones, in the order of their making. */
  readonly records: Made[] = [];
  readonly defs = new Names<Made>(this);
  readonly macros = new Set<string>();
  inBundle = false;
  /** These three are for bundle.ts. */
  defined: string[] | undefined;
  load: ((name: string) => void) | undefined;
  loadInstances: ((className: string, matches?: (name: string) => boolean) => void) | undefined;
  /** The def under construction, which can already name itself. */
  building: Made | undefined;
  activity: Activity | undefined;
  /** Records from this id on do not count for `!exists`. */
  horizon = Number.POSITIVE_INFINITY;
  recordCount = 0;
  anonymousCount = 0;
  private depth = 0;
  private steps = 0;
  private storage = 0;

  constructor(private readonly onDump?: (message: string, location: Location) => void) {}

  find(name: string): Made | undefined {
    return this.building?.name === name ? this.building : this.defs.get(name);
  }

  anonymousName(): string {
    let name: string;
    do name = `anonymous_${this.anonymousCount++}`;
    while (this.defs.get(name));
    return name;
  }

  locate(position: number): Location {
    return this.sources.locate(position) as Location;
  }

  dump(message: string, position: number): void {
    this.spend(1000 + message.length, position);
    this.onDump?.(fromBytes(message), this.locate(position));
  }

  fail(message: string, position: number, notes: readonly Note[] = []): never {
    const chain: Activity[] = [];
    for (let each = this.activity; each; each = each.outer) if (each.position !== position) chain.push(each);
    // A runaway recursion has hundreds of links.
    chain.splice(NOTES_AT_EACH_END, chain.length - 2 * NOTES_AT_EACH_END);
    const trail = chain.map((each) => this.note(ACTIVITY_NOTES[each.what](each.name), each.position));
    return this.sources.fail(fromBytes(message), position, [...notes, ...trail]);
  }

  note(message: string, position: number): Note {
    return { message: fromBytes(message), location: this.locate(position) };
  }

  /** One unit stands for about one call on the stack. Each `enter` has its `leave`, unless the evaluation fails. */
  enter(units: number, position: number): void {
    this.depth += units;
    if (this.depth <= LIMITS.depth) return;
    this.fail(
      `evaluation is more than ${LIMITS.depth} levels deep; does a class or field recurse without end?`,
      position,
    );
  }

  leave(units: number): void {
    this.depth -= units;
  }

  spend(steps: number, position: number): void {
    this.steps += steps;
    if (this.steps > LIMITS.steps) this.fail(`evaluation takes more than ${LIMITS.steps} steps`, position);
  }

  allocate(words: number, position: number): void {
    this.storage += words;
    if (this.storage > LIMITS.storage) {
      this.fail(`evaluation makes more than ${LIMITS.storage * 8} bytes of records and values`, position);
    }
    this.spend(words, position);
  }

  /** Call it before making the list. */
  allowElements(count: number, position: number): void {
    if (count > LIMITS.elements) this.fail(`a list, range or dag has more than ${LIMITS.elements} elements`, position);
    this.allocate(count + 6, position);
  }

  /** Call it before making the string. */
  allowString(length: number, position: number): void {
    if (length > LIMITS.size) this.fail(`a string is longer than ${LIMITS.size} bytes`, position);
    this.allocate(4 + (length >> 3), position);
  }

  /** Looking through a list is work too. */
  isOpen(value: Datum, position: number): boolean {
    if (isList(value)) this.spend(sizeOf(value), position);
    return isOpen(value);
  }

  /** Sharing lets a small input describe a huge value, which nothing could then print or walk. */
  sized<T extends List | Dag>(value: T, position: number): T {
    const size = sizeOf(value);
    if (size > LIMITS.size) this.fail(`a list or dag holds more than ${LIMITS.size} values and bytes in all`, position);
    if (value instanceof Dag) {
      if (value.depth > LIMITS.nesting) this.fail(`a dag is nested more than ${LIMITS.nesting} deep`, position);
      this.allowElements(value.args.length, position);
      this.allocate(value.args.length + 16, position);
    }
    this.spend(size, position);
    return value;
  }
}
