// What names mean while parsing. Every name is bound there and then, so running a statement looks nothing up by scope.

import type { Context } from "../context.js";
import { Expr, type FrameLayout, late, variable } from "../expression.js";
import type { Shape } from "../shape.js";
import type { Type } from "../types.js";
import type { Rec } from "../values.js";

export class Scope {
  private variables: Map<string, Expr> | undefined;
  /** The frame that holds its variables; none at the top level. */
  readonly layout: FrameLayout | undefined;
  /** The class or def that it is in. */
  readonly shape: Shape | undefined;
  /** Whether it holds the variable of a `foreach` statement. */
  isLoop = false;

  /** `fieldsOf` makes it the scope of that record's fields, which hide the scope's own variables. */
  constructor(
    private readonly context: Context,
    readonly outer: Scope | undefined,
    layout?: FrameLayout,
    private readonly fieldsOf?: Shape,
  ) {
    this.layout = layout ?? outer?.layout;
    this.shape = fieldsOf ?? outer?.shape;
  }

  newLayout(): FrameLayout {
    return { level: (this.layout?.level ?? -1) + 1, slotCount: 0 };
  }

  /** Looks outwards, up to but not into the global scope. */
  findLocal(name: string, position: number): Expr | undefined {
    for (let scope: Scope = this; scope.outer; scope = scope.outer) {
      const type = scope.fieldsOf?.fieldType(name);
      if (type) return scope.loopVariable(name, position) ?? fieldReference(name, type, position);
      const found = scope.findOwn(name, position);
      if (found) return found;
    }
    return undefined;
  }

  /** As in LLVM, the variable of a `foreach` statement hides even a field of a def within it. */
  private loopVariable(name: string, position: number): Expr | undefined {
    return (this.isLoop ? this.findOwn(name, position) : undefined) ?? this.outer?.loopVariable(name, position);
  }

  findOwn(name: string, position: number): Expr | undefined {
    const found = this.variables?.get(name);
    return found && usedAt(found, position);
  }

  bind(name: string, value: Expr, position: number): void {
    this.variables ??= new Map();
    if (this.variables.has(name)) this.context.fail(`'${name}' is defined twice in this scope`, position);
    this.variables.set(name, value);
  }

  /** Gives the name the next slot of the frame. `definition` is its value if the frame is given none. */
  bindSlot(name: string, type: Type, position: number, definition?: Expr): Expr {
    const layout = this.layout as FrameLayout;
    const expr = variable(this.context, type, position, layout, layout.slotCount++, definition);
    this.bind(name, expr, position);
    return expr;
  }

  /** A `defvar`. */
  define(name: string, value: Expr, position: number): void {
    if (value.constant !== undefined || !this.layout) this.bind(name, value, position);
    else this.bindSlot(name, value.type, position, value);
  }
}

function fieldReference(name: string, type: Type, position: number): Expr {
  const expr = late(type, position, (frame) => (frame.record as Rec).refer(name, position));
  expr.field = name;
  return expr;
}

/** The same expression, for messages that point at the use of a name and not at its definition. */
export function usedAt(expr: Expr, position: number): Expr {
  const use = new Expr(expr.type, position, expr.run);
  use.needs = expr.needs;
  use.size = expr.size;
  use.height = expr.height;
  use.usesMulticlassName = expr.usesMulticlassName;
  use.constant = expr.constant;
  return use;
}
