// Gives an exported alias its symbol: as its global's own name, as a copy of a function, or as an entry in `aliases`.

import { type Alias, Func, type GlobalValue, type Module, NO_ALIASES } from "../core/module.js";
import { Space } from "../core/types.js";
import { Copier, declareLike } from "../edit/clone.js";

/** The global must be defined, and the module whole. */
export function exportAlias(module: Module, global: GlobalValue, alias: Alias): void {
  if (global instanceof Func) {
    if (alias.offset !== 0) module.sources.fail("an exported alias can't point inside a function", alias.at);
    // No assembly has an alias of a kernel, and PTX has none that is weak, or of what is.
    const isPlain = alias.linkage === "external" && (global.linkage === "external" || global.linkage === "internal");
    if (global.isKernel || !isPlain) copyAs(module, global, alias);
    else global.aliases = [...global.aliases, alias];
  } else if (global.space === Space.Shared) {
    // Nothing outside the module can reach it.
  } else if (global.linkage === "internal" && alias.offset === 0) {
    global.name = alias.name;
    global.linkage = alias.linkage;
  } else global.aliases = [...global.aliases, alias];
}

function copyAs(module: Module, fn: Func, { name, linkage }: Alias): void {
  const copy = declareLike(fn, module);
  new Copier((global) => global, 0).fill(fn, copy);
  Object.assign(copy, { name, linkage, kept: false, aliases: NO_ALIASES });
}

/** For an assembly in which a function has one name. */
export function copyAliasedFunctions(module: Module): void {
  for (const fn of [...module.functions]) {
    for (const alias of fn.aliases) copyAs(module, fn, alias);
    fn.aliases = NO_ALIASES;
  }
}

/** For one in which a variable has. */
export function refuseAliasedVariables({ variables, sources }: Module): void {
  for (const { name, aliases } of variables) {
    for (const alias of aliases) {
      sources.fail(
        `this target can't export @${alias.name} as an alias of the variable @${name}; make it internal`,
        alias.at,
      );
    }
  }
}
