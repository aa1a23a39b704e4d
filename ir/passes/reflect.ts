// Answers calls of `__nvvm_reflect` and loads of ROCm's controls, and folds what depends on the answers, so that arms for
// other GPUs are gone.

import { directCallee } from "../analysis/call-graph.js";
import { foldConstant } from "../analysis/fold.js";
import { resolveArgs } from "../analysis/uses.js";
import { constant, sameValue, unsignedValue } from "../core/constants.js";
import { type Func, type Module, type Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { Kind } from "../core/types.js";
import { controlReadBy } from "../link/controls.js";
import { foldBranches, onlySuccessor } from "./branches.js";
import { constantPlace } from "./constant-memory.js";

const REFLECT = "__nvvm_reflect";

/** OpenCL's takes its string in constant memory. */
export const isQuery = ({ name }: Func) => name === REFLECT || name === `${REFLECT}_ocl`;

/** The value of a key, such as `__CUDA_ARCH`, inside a function. */
export type Reflection = (fn: Func, key: string) => number;

function keyOf(module: Module, call: Node): string {
  const { base, offset } = constantPlace(module.layout, call.args[1] ?? call);
  const text = base.aux instanceof Variable ? base.aux.initializer : undefined;
  if (call.type.kind !== Kind.Int || (text?.op !== Op.Data && text?.op !== Op.Zero)) {
    return module.sources.fail(`${REFLECT} takes a constant string and gives an integer`, call.at);
  }
  if (text.op === Op.Zero) return "";
  return new TextDecoder().decode((text.aux as Uint8Array).subarray(offset)).split("\0", 1)[0];
}

export function resolveReflection(module: Module, fn: Func, reflect: Reflection): void {
  /** The answers, and what was folded from them. Other constants are left for simplification. */
  const answers = new Set<Node>();
  const answerFor = (node: Node): Node | undefined => {
    const { op, args } = node;
    const callee = directCallee(node);
    if (callee && isQuery(callee)) return constant(node.type, reflect(fn, keyOf(module, node)));
    const control = controlReadBy(node)?.initializer;
    if (control?.op === Op.Const) return constant(node.type, unsignedValue(control));
    if (answers.size === 0) return undefined;
    // A phi may be left with plain constants once an answer has removed its other edges.
    if (op === Op.Phi) {
      const settled = args[0].op === Op.Const && args.every((arg) => sameValue(arg, args[0]));
      return settled ? constant(node.type, (args[0].aux as bigint | undefined) ?? args[0].imm) : undefined;
    }
    return args.some((arg) => answers.has(arg)) ? foldConstant(op, node.type, args, node.imm) : undefined;
  };
  do {
    for (const block of fn.blocks) {
      block.nodes = block.nodes.filter((node) => {
        resolveArgs(node);
        node.replacement = answerFor(node);
        if (node.replacement) answers.add(node.replacement);
        return !node.replacement;
      });
    }
    if (answers.size === 0) return;
    for (const { nodes } of fn.blocks) for (let i = 0; nodes[i].op === Op.Phi; i++) resolveArgs(nodes[i]);
  } while (foldBranches(fn, (block) => (answers.has(block.terminator.args[0]) ? onlySuccessor(block) : undefined)));
}
