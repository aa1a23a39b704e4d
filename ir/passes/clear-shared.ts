// No GPU initialises shared memory, so a kernel starts by clearing those of its variables that are to be zero.

import { constant, undef } from "../core/constants.js";
import type { Func, Module, Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i32, intType, Space, voidType } from "../core/types.js";
import { IntCondition } from "../core/variants.js";
import { Emitter, rewrite } from "../edit/emitter.js";
import { imageOf } from "../link/initializer.js";
import { globalsReachedFrom } from "./dead-globals.js";
import { hoistAllocas } from "./inline.js";

/** A variable that no kernel reaches keeps its initializer. */
export function clearSharedVariables(module: Module): void {
  const zeroed = module.variables.filter((variable) => {
    if (variable.space !== Space.Shared || (variable.initializer?.op ?? Op.Undef) === Op.Undef) return false;
    const { bytes, relocations } = imageOf(module, variable);
    return relocations.length === 0 && bytes.every((byte) => byte === 0);
  });
  if (zeroed.length === 0) return;
  for (const fn of module.functions) {
    if (!fn.isKernel || fn.blocks.length === 0) continue;
    const reached = globalsReachedFrom([fn]);
    const own = zeroed.filter((variable) => reached.has(variable));
    if (own.length > 0) clearAtStart(module, fn, own);
  }
}

function clearAtStart(module: Module, fn: Func, variables: readonly Variable[]): void {
  hoistAllocas(fn);
  const first = fn.blocks[0].nodes.find(({ op, args }) => op !== Op.Alloca || args.some(({ op }) => op !== Op.Const));
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    if (node !== first) return node;
    let [thread, threads] = [emit.make(Op.ThreadId, i32, []), emit.make(Op.BlockDim, i32, [])];
    for (const axis of [1, 2]) {
      thread = emit.binary(Op.Add, thread, emit.binary(Op.Mul, emit.make(Op.ThreadId, i32, [], axis), threads));
      threads = emit.binary(Op.Mul, threads, emit.make(Op.BlockDim, i32, [], axis));
    }
    for (const variable of variables) clear(module, emit, variable, thread, threads);
    emit.append(Op.Barrier, voidType, []);
    return node;
  });
}

/** The block's threads take its words in turn. */
function clear({ layout }: Module, emit: Emitter, variable: Variable, thread: Node, threads: Node): void {
  const { fn } = emit;
  const size = layout.sizeOf(variable.type);
  const width = Math.min(variable.align || layout.alignOf(variable.type), size & -size, 4);
  const [first, step] = [thread, threads].map((count) => emit.binary(Op.Mul, count, width));
  const [head, body, after] = [fn.addBlock(), fn.addBlock(), fn.addBlock()];
  emit.jump(head);
  emit.block = head;
  const offset = emit.append(Op.Phi, i32, [first, undef(i32)]);
  emit.branch(emit.icmp(IntCondition.Ult, offset, size), body, after);
  emit.block = body;
  emit.store(constant(intType(8 * width), 0), emit.offset(variable.address, offset), width);
  offset.args[1] = emit.binary(Op.Add, offset, step);
  emit.jump(head);
  emit.block = after;
  variable.initializer = undef(variable.type);
  variable.isConstant = false;
}
