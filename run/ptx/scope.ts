// Names and what they stand for. A name is looked up from the innermost `{ }` outwards to the module.

import type { Sources } from "../../ir/support/sources.js";
import type { Label, Variable } from "./syntax.js";
import type { Routine } from "./thread.js";

export type Binding =
  | Variable
  | { readonly kind: "routine"; readonly routine: Routine }
  | { readonly kind: "label"; readonly label: Label; readonly pc: number };

export class Scope {
  private readonly bindings = new Map<string, Binding>();
  /** `%r<N>`, by its prefix. A register of it is bound when first used. */
  private readonly ranges = new Map<string, Variable>();

  constructor(
    readonly sources: Sources,
    private readonly parent?: Scope,
  ) {}

  nested(): Scope {
    return new Scope(this.sources, this);
  }

  define(name: string, binding: Binding, position: number): void {
    if (this.bindings.has(name)) this.sources.fail(`'${name}' is defined twice`, position);
    this.bindings.set(name, binding);
  }

  defineVariable(variable: Variable): void {
    const { name, range, space, lanes, size, position } = variable;
    if (range !== undefined) {
      this.ranges.set(name, variable);
      return;
    }
    this.define(name, variable, position);
    if (space !== "reg" || lanes === 1) return;
    for (const lane of "xyzw".slice(0, lanes))
      this.defineVariable({ ...variable, name: `${name}.${lane}`, lanes: 1, size: size / lanes });
  }

  find(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.findInRange(name) ?? this.parent?.find(name);
  }

  private findInRange(name: string): Binding | undefined {
    for (let split = name.length - 1; split > 0 && name[split] >= "0" && name[split] <= "9"; split--) {
      const family = this.ranges.get(name.slice(0, split));
      if (!family || Number(name.slice(split)) >= (family.range ?? 0)) continue;
      this.defineVariable({ ...family, name, range: undefined });
      return this.bindings.get(name);
    }
    return undefined;
  }
}
