// The names in one text. Each is one object that holds what it stands for, so a use costs no substring and no Map.

import type { Block, Func, Node } from "../core/module.js";

export class Name {
  /** `value` and `block` hold only within this function. */
  owner: Func | undefined = undefined;
  value: Node | undefined = undefined;
  block: Block | undefined = undefined;
  /** The address of the global with this name. */
  global: Node | undefined = undefined;

  /** `%7` has a number, and `%"7"` a string. */
  constructor(readonly key: string | number) {}
}

export function hashStep(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

export class NameTable {
  private readonly numbered: (Name | undefined)[] = new Array(64).fill(undefined);
  private names: (Name | undefined)[] = new Array(64).fill(undefined);
  private hashes = new Int32Array(64);
  private count = 0;

  number(key: number): Name {
    while (this.numbered.length < key && this.numbered.length + 64 > key) this.numbered.push(undefined);
    this.numbered[key] ??= new Name(key);
    return this.numbered[key];
  }

  string(key: string): Name {
    let hash = 0;
    for (let i = 0; i < key.length; i++) hash = hashStep(hash, key.charCodeAt(i));
    return this.slice(key, 0, key.length, hash);
  }

  /** Whether the text has had this name so far. Asking counts as having it. */
  has(key: string): boolean {
    const { count } = this;
    this.string(key);
    return this.count === count;
  }

  /** `hash` is `hashStep` over the slice, from 0. */
  slice(text: string, start: number, end: number, hash: number): Name {
    const { names, hashes } = this;
    const mask = names.length - 1;
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (let name = names[slot]; name !== undefined; name = names[slot]) {
      if (hashes[slot] === hash && spells(name.key as string, text, start, end)) return name;
      slot = (slot + 1) & mask;
    }
    const name = new Name(text.slice(start, end));
    names[slot] = name;
    hashes[slot] = hash;
    if (++this.count * 2 > mask) this.grow();
    return name;
  }

  private grow(): void {
    const { names, hashes } = this;
    const mask = names.length * 4 - 1;
    this.names = new Array(mask + 1).fill(undefined);
    this.hashes = new Int32Array(mask + 1);
    for (let i = 0; i < names.length; i++) {
      if (names[i] === undefined) continue;
      let slot = (hashes[i] ^ (hashes[i] >>> 15)) & mask;
      while (this.names[slot] !== undefined) slot = (slot + 1) & mask;
      this.names[slot] = names[i];
      this.hashes[slot] = hashes[i];
    }
  }
}

function spells(key: string, text: string, start: number, end: number): boolean {
  if (key.length !== end - start) return false;
  for (let i = 0; i < key.length; i++) if (key.charCodeAt(i) !== text.charCodeAt(start + i)) return false;
  return true;
}
