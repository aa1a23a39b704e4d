// Drops the functions and variables that nothing visible from outside the module reaches.

import { CONSTANT, Func, type GlobalValue, isDefined, type Module, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";

function isVisible(global: GlobalValue): boolean {
  if (global.kept || global.aliases.length > 0) return true;
  if (!isDefined(global)) return false;
  return global.linkage === "external" || global.linkage === "weak" || (global instanceof Func && global.isKernel);
}

/** `enter` may change each function that is reached, before its references are read. */
export function removeDeadGlobals(module: Module, enter?: (fn: Func) => void): void {
  const reached = globalsReachedFrom([...module.functions, ...module.variables].filter(isVisible), enter);
  module.functions = module.functions.filter((fn) => reached.has(fn));
  module.variables = module.variables.filter((variable) => reached.has(variable));
}

export function globalsReachedFrom(roots: readonly GlobalValue[], enter?: (fn: Func) => void): Set<GlobalValue> {
  const reached = new Set(roots);
  const seen = new Set<Node>();
  // A set's iterator also visits what is added on the way.
  for (const global of reached) {
    if (global instanceof Func) {
      if (global.blocks.length > 0) enter?.(global);
      for (const { nodes } of global.blocks) readNodes(nodes, reached, seen);
    } else if (global.initializer) mention(global.initializer, reached, seen);
  }
  return reached;
}

function readNodes(nodes: readonly Node[], reached: Set<GlobalValue>, seen: Set<Node>): void {
  for (let n = 0; n < nodes.length; n++) {
    const { args } = nodes[n];
    for (let i = 0; i < args.length; i++) {
      if (args[i].id === CONSTANT && args[i].op !== Op.Const) mention(args[i], reached, seen);
    }
  }
}

function mention(value: Node, reached: Set<GlobalValue>, seen: Set<Node>): void {
  if (value.op === Op.Global) reached.add(value.aux as GlobalValue);
  else if (value.args.length > 0 && !seen.has(value)) {
    seen.add(value);
    for (const arg of value.args) mention(arg, reached, seen);
  }
}
