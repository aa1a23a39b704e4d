// Packs plain data so that equal parts are stored once, and unpacks a part only when it is asked for. Rules repeat each
// other so much that this makes a table several times smaller, and a start-up pays for the few that one kernel uses.

import { once } from "../../ir/support/memo.js";

type Atom = string | number | boolean;

/** A reference is a place in `words`, or the complement of an index into `atoms`. */
export interface PackedPool {
  readonly atoms: readonly Atom[];
  /** The keys of each kind of object. */
  readonly shapes: readonly (readonly string[])[];
  /**
   * An object is its shape, and an array the complement of its length; then comes a reference for each member. They are
   * text, since parsing them all as numbers would take a twentieth of a start-up.
   */
  readonly words: string;
}

/** A word is so many digits, lowest first, which are characters that JSON needn't escape. */
const DIGITS = 4;
const ZERO = 35;
const BASE = 56;
const BIAS = BASE ** DIGITS / 2;

function wordText(word: number): string {
  if (Math.abs(word) >= BIAS) throw new Error("the pool is too large for its words");
  let text = "";
  for (let rest = word + BIAS; text.length < DIGITS; rest = Math.floor(rest / BASE))
    text += String.fromCharCode(ZERO + (rest % BASE));
  return text;
}

function wordAt(words: string, index: number): number {
  let word = 0;
  for (let at = DIGITS * (index + 1) - 1; at >= DIGITS * index; at--) word = word * BASE + words.charCodeAt(at) - ZERO;
  return (word - BIAS) | 0;
}

export class PoolWriter {
  readonly packed = { atoms: [] as Atom[], shapes: [] as string[][], words: "" };
  private readonly atoms = new Map<Atom, number>();
  private readonly shapes = new Map<string, number>();
  private readonly parts = new Map<string, number>();

  add(value: Atom | object): number {
    const { packed } = this;
    const { atoms, shapes } = packed;
    if (typeof value !== "object") return once(this.atoms, value, () => ~(atoms.push(value) - 1));
    const keys = Array.isArray(value) ? undefined : Object.keys(value);
    const members = Object.values(value).map((member) => this.add(member));
    const head = keys ? once(this.shapes, keys.join(), () => shapes.push(keys) - 1) : ~members.length;
    return once(this.parts, `${head} ${members}`, () => {
      const start = packed.words.length / DIGITS;
      packed.words += [head, ...members].map(wordText).join("");
      return start;
    });
  }
}

/** Equal parts come out as one object, so the rules that a compile uses stay few enough for the processor's cache. */
export class PoolReader {
  private readonly parts = new Map<number, unknown>();

  constructor(private readonly pool: PackedPool) {}

  read(reference: number | object): unknown {
    if (typeof reference === "object") return reference;
    return reference < 0 ? this.pool.atoms[~reference] : once(this.parts, reference, () => this.build(reference));
  }

  private build(reference: number): unknown {
    const { shapes, words } = this.pool;
    const head = wordAt(words, reference);
    let at = reference + 1;
    if (head < 0) {
      const list: unknown[] = [];
      while (list.length < ~head) list.push(this.read(wordAt(words, at++)));
      return list;
    }
    const object: Record<string, unknown> = {};
    for (const key of shapes[head]) object[key] = this.read(wordAt(words, at++));
    return object;
  }
}
