// There are no calls on AMDGPU: every function is copied into the kernels that use it, and what cannot be is refused.

import { Func, type Module, type Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { removeDeadGlobals } from "../../../ir/passes/dead-globals.js";
import { Inliner } from "../../../ir/passes/inline.js";

/** The instructions that inlining may add to a module, besides a few times its own. */
const BUDGET = 1_000_000;

/** Each function is already right in its kernel's denormal mode, and nothing outside the code object can replace or call a function. */
function offerForInlining({ functions }: Module): void {
  for (const fn of functions) {
    if (fn.isKernel || fn.blocks.length === 0) continue;
    fn.linkage = "internal";
    fn.kept = false;
    fn.aliases = [];
    const kept = [...fn.attributes].filter(([name]) => name !== "noinline" && !name.startsWith("denormal-fp-math"));
    fn.attributes = new Map(kept).set("alwaysinline", "").set("denormal-fp-math", "dynamic,dynamic");
  }
}

export function inlineEverything(module: Module): void {
  if (module.functions.every(({ isKernel, blocks }) => isKernel || blocks.length === 0)) return;
  offerForInlining(module);
  new Inliner(module, BUDGET).inlineIntoKernels();
  removeDeadGlobals(module);
}

/** Why the node cannot be compiled, if it can't. */
export function obstacleIn(node: Node): string | undefined {
  const { op, args } = node;
  if (op === Op.Asm) return "inline assembly is not supported on AMDGPU";
  if (op === Op.Call) return whyNotInlined(node);
  for (let i = 0; i < args.length; i++) {
    const { aux } = args[i];
    if (args[i].op === Op.Global && aux instanceof Func) return hasNoAddress(aux);
  }
  return undefined;
}

export function hasNoAddress({ name }: Func): string {
  return `@${name} has no address on AMDGPU, where indirect calls are not supported; call it by name`;
}

function whyNotInlined({ type, args: [{ aux: callee }, ...args] }: Node): string {
  if (!(callee instanceof Func)) return "indirect calls are not supported on AMDGPU; call each function by name";
  const { name, params } = callee;
  if (callee.blocks.length === 0) {
    if (/^(v?printf|__ockl_printf|__printf)/.test(name)) return "printf is not supported on AMDGPU";
    return `@${name} is declared but not defined; bring in its library with --link`;
  }
  if (callee.isKernel) return `@${name} is a kernel, and cannot be called`;
  if (type !== callee.result || args.length !== params.length || args.some((arg, i) => arg.type !== params[i].type)) {
    return `this call's types differ from those of @${name}`;
  }
  const reached = new Set([callee]);
  for (const { blocks } of reached) {
    for (const node of blocks.flatMap(({ nodes }) => nodes)) {
      if (node.op === Op.Alloca && (node.args.length > 0 || node.block?.id !== 0)) {
        return `@${name} needs an alloca of variable size or in a loop, which is not supported on AMDGPU`;
      }
      const inner = node.op === Op.Call ? node.args[0].aux : undefined;
      if (!(inner instanceof Func)) continue;
      if (inner.blocks === blocks || inner === callee)
        return `@${inner.name} is recursive, which is not supported on AMDGPU`;
      reached.add(inner);
    }
  }
  return `inlining @${name} would pass the budget of a million instructions, and AMDGPU code has no calls`;
}
