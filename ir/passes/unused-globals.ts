// Drops the functions and variables that nothing visible from outside the module reaches.

import { CONSTANT, Func, type GlobalValue, type Module, type Node } from "../module.js";
import { Op } from "../ops.js";

function isVisible(global: GlobalValue): boolean {
  if (global.kept) return true;
  const defined = global instanceof Func ? global.blocks.length > 0 : global.initializer !== undefined;
  if (!defined) return false;
  return global.linkage === "external" || global.linkage === "weak" || (global instanceof Func && global.isKernel);
}

/** `enter` may change each function that is reached, before its references are read. */
export function dropUnusedGlobals(module: Module, enter?: (fn: Func) => void): void {
  const reached = new Set<GlobalValue>([...module.functions, ...module.variables].filter(isVisible));
  const seen = new Set<Node>();
  const mention = (value: Node): void => {
    if (value.op === Op.Global) reached.add(value.aux as GlobalValue);
    else if (value.args.length > 0 && !seen.has(value)) {
      seen.add(value);
      for (const arg of value.args) mention(arg);
    }
  };
  // A set's iterator also visits what is added on the way.
  for (const global of reached) {
    if (!(global instanceof Func)) {
      if (global.initializer) mention(global.initializer);
      continue;
    }
    if (global.blocks.length > 0) enter?.(global);
    for (const { nodes } of global.blocks) {
      for (const { args } of nodes) {
        for (const arg of args) if (arg.id === CONSTANT && arg.op !== Op.Const) mention(arg);
      }
    }
  }
  module.functions = module.functions.filter((fn) => reached.has(fn));
  module.variables = module.variables.filter((variable) => reached.has(variable));
}
