// Shared and constant memory start at address 0, which is also null in IR for NVPTX. Where a module tells the two apart, this
// keeps its objects off that address. Other modules, nearly all, lose no byte to it.

import { constant, undef } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { type Func, type Module, Variable } from "../../ir/core/module.js";
import { i8, Space } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { spacesTestedForNull } from "../../ir/passes/null-tests.js";

/** Gives the shared variables that must start one alignment into their storage: ptxas lays them out in its own order. */
export function keepObjectsOffNull(module: Module): Set<Variable> {
  const inSpace = (space: number) => module.variables.filter((variable) => variable.space === space);
  const shared = inSpace(Space.Shared);
  const spaces =
    shared.length + inSpace(Space.Constant).length > 0
      ? spacesTestedForNull(module.functions, module.layout)
      : new Set();
  if (spaces.has(Space.Constant)) addGuard(module, Space.Constant).linkage = "weak";
  if (!spaces.has(Space.Shared)) return new Set();
  // Dynamic shared memory follows the static, of which ptxas keeps only what the kernel uses.
  if (shared.some(({ initializer }) => !initializer)) {
    const guard = addGuard(module, Space.Shared);
    for (const fn of module.functions) if (fn.isKernel && fn.blocks.length > 0) touch(fn, guard);
  }
  return new Set(shared.filter(({ initializer }) => initializer));
}

function addGuard(module: Module, space: number): Variable {
  const guard = new Variable("$guard", i8, space);
  guard.linkage = "internal";
  guard.initializer = undef(i8);
  module.variables.unshift(guard);
  return guard;
}

function touch(kernel: Func, guard: Variable): void {
  const emit = new Emitter(kernel);
  emit.atStart(() => {
    emit.store(constant(i8, 0), guard.address, 1).flags = Flag.Volatile;
  });
}
