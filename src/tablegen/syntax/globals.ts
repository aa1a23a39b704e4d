// What the top level of an evaluation has defined, besides its defs.

import { ClassInstances } from "../class-instances.js";
import type { Expr } from "../expression.js";
import type { Store } from "../instance.js";
import { Names } from "../names.js";
import type { Shape } from "../shape.js";
import { type Multiclass, Runner } from "../statements.js";
import type { Type } from "../types.js";

export const globalsOf = (context: Store) => ({
  /** Classes, and what `deftype` names. */
  types: new Names<Shape | Type>(context),
  multiclasses: new Names<Multiclass>(context),
  variables: new Names<Expr>(context),
  runner: new Runner(context),
  instances: new ClassInstances(context),
  /** Classes that have been declared with no arguments, parents or fields, and so may still be defined. */
  forwardClasses: new Set<Shape>(),
});

export type Globals = ReturnType<typeof globalsOf>;
