// The symbol of each global. A name that the assembly can spell is kept; any other is changed to one that nothing else has.

import type { Alias, GlobalValue, Module } from "../ir/core/module.js";
import { once } from "../ir/support/memo.js";

export function spellable(name: string): string {
  return name.replace(/[^\w$]/g, "_");
}

export class Names {
  private readonly symbols = new Map<GlobalValue | Alias, string>();
  private readonly taken = new Set<string>();
  /** The last number that was added to each wanted name. */
  private readonly counts = new Map<string, number>();

  /** Make it once the module has all its globals. */
  constructor(
    { variables, functions }: Module,
    private readonly isLegal: (name: string) => boolean,
  ) {
    const globals = [...functions, ...variables];
    for (const global of [...globals.flatMap(({ aliases }) => aliases), ...globals]) {
      const { name } = global;
      if (isLegal(name) && !this.taken.has(name)) this.symbols.set(global, this.claim(name));
    }
  }

  of(global: GlobalValue | Alias): string {
    return once(this.symbols, global, () => {
      const plain = spellable(global.name);
      return this.claim(this.isLegal(plain) ? plain : `_$${plain}`);
    });
  }

  claim(wanted: string): string {
    let symbol = wanted;
    while (this.taken.has(symbol)) {
      const count = (this.counts.get(wanted) ?? 0) + 1;
      this.counts.set(wanted, count);
      symbol = `${wanted}$${count}`;
    }
    this.taken.add(symbol);
    return symbol;
  }
}
