// A function's calls, parameters and results, before legalization. The engine applies the convention; this adds what is
// particular to waves: a callee that differs between lanes, and what the kernel started with.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { constant, FALSE, TRUE, undef } from "../../../ir/core/constants.js";
import { Func, type Module, type Node, type Variable } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { i1, i32, i64, pointerType, Space, voidType } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { promoteAllocas } from "../../../ir/passes/promote-allocas.js";
import { kernelIdOf } from "../../../ir/passes/shared-variables.js";
import type { Place } from "../../../src/calls/convention.js";
import { applyConvention } from "../../../src/calls/lower.js";
import type { Isa } from "../isa/isa.js";
import type { Arguments } from "./arguments.js";
import { type CallTree, isDynamic, Need } from "./call-tree.js";
import { convention, duties, stackScale } from "./convention.js";
import { callBuiltin, highestTop, lowerGrowth } from "./growing-stack.js";
import type { Linkage } from "./linkage.js";

export const ID_BITS = 10;
export const BLOCK_IDS = ["block x", "block y", "block z"];

interface Caller {
  readonly isa: Isa;
  readonly tree: CallTree;
  readonly linkage: Linkage;
  readonly args: Arguments;
}

/** Gives the bytes of the arguments that come on the stack. */
export function lowerCalls(module: Module, fn: Func, caller: Caller): number {
  const { isa, tree, linkage } = caller;
  const top = linkage.grows ? lowerGrowth(fn, module.layout, linkage) : undefined;
  if (tree.graph?.callsIndirectly.has(fn)) loopOverCallees(fn);
  const pointerTo = (emit: Emitter, address: Node) => emit.cast(Op.IntToPtr, address, pointerType(Space.Private));
  const { places, stackBytes } = applyConvention(module, fn, convention, {
    isImplicit: (param) => linkage.places.has(param),
    incoming: (emit) => pointerTo(emit, linkage.addressIn(emit, linkage.base as string)),
    outgoing(emit, call) {
      const more = implicitArguments(emit, tree.needsOf(call), caller);
      const start = top && highestTop(emit, top);
      if (start) more.push([emit.binary(Op.Mul, start, stackScale(isa)), duties["callee's stack"]]);
      return { more, stack: () => pointerTo(emit, start ?? linkage.addressIn(emit, "stack pointer")) };
    },
  });
  for (const [param, place] of places) linkage.arrives(param, place);
  if (!fn.isKernel) linkage.param("return address");
  if (top) {
    removeDeadCode(fn);
    promoteAllocas(fn, module.layout);
  }
  return stackBytes;
}

function implicitArguments(emit: Emitter, needs: number, { tree, linkage, args, isa }: Caller): [Node, Place][] {
  const { fn } = emit;
  const passed: [Node, Place][] = [];
  const pass = (need: number, duty: string, inKernel: () => Node) => {
    if (needs & need) passed.push([fn.isKernel ? inKernel() : linkage.param(duty), duties[duty]]);
  };
  pass(Need.Packet, "packet", () => args.input("packet"));
  pass(Need.Queue, "queue", () => args.input("queue"));
  pass(Need.DispatchId, "dispatch id", () => args.input("dispatch id"));
  pass(Need.Sizes | Need.Services, "hidden", () => args.handOn(emit, (needs & Need.Services) !== 0));
  for (const [axis, duty] of isa.family.hasArchitectedIds ? [] : BLOCK_IDS.entries())
    pass(Need.Block << axis, duty, () => emit.make(Op.BlockId, i32, [], axis));
  pass(Need.DynamicLds, "shared", () => {
    const variable = [...(tree.sharedBelow(fn) ?? [])].find(isDynamic) as Variable;
    return emit.cast(Op.PtrToInt, variable.address, i32);
  });
  pass(Need.KernelId, "shared", () => constant(i32, kernelIdOf(fn)));
  pass(7 * Need.Thread, "threads", () =>
    [0, 1, 2]
      .filter((axis) => needs & (Need.Thread << axis))
      .map((axis) => {
        const id = emit.make(Op.ThreadId, i32, [], axis);
        return axis === 0 ? id : emit.binary(Op.Shl, id, constant(i32, ID_BITS * axis));
      })
      .reduce((low, high) => emit.binary(Op.Or, low, high)),
  );
  return passed;
}

/** Each turn calls the first waiting lane's callee, with all the lanes that have the same. */
function loopOverCallees(fn: Func): void {
  const emit = new Emitter(fn);
  const visit = (node: Node) => {
    if (node.op !== Op.Call || node.args[0].aux instanceof Func) return node;
    const [loop, chosen, latch, after] = [fn.addBlock(), fn.addBlock(), fn.addBlock(), fn.addBlock()];
    const address = emit.cast(Op.PtrToInt, node.args[0], i64);
    const halves = [address, emit.binary(Op.LShr, address, 32)].map((half) => emit.resize(half, i32));
    emit.jump(loop);
    emit.block = loop;
    const [low, high] = halves.map((half) => emit.resize(callBuiltin(emit, "readfirstlane", i32, [half]), i64));
    const first = emit.binary(Op.Or, low, emit.binary(Op.Shl, high, 32));
    emit.branch(emit.icmp(IntCondition.Eq, address, first), chosen, latch);
    emit.block = chosen;
    const target = emit.cast(Op.IntToPtr, first, pointerType());
    const call = emit.place(fn.copyNode(node));
    call.args[0] = target;
    emit.jump(latch);
    emit.block = latch;
    const result = node.type === voidType ? undefined : emit.append(Op.Phi, node.type, [undef(node.type), call]);
    emit.branch(emit.append(Op.Phi, i1, [TRUE, FALSE]), loop, after);
    emit.block = after;
    return result;
  };
  rewrite(emit, visit, Trait.Call);
}
