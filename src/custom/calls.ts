// A function's calls, parameters and results on a user's machine. The engine applies the convention; this says where the
// stack is, by intrinsics that frame.ts resolves once every call is known.

import { alignmentOf, makeAccess } from "../../ir/core/access.js";
import { constant, isConstant } from "../../ir/core/constants.js";
import { Property } from "../../ir/core/intrinsic-records.js";
import { declareIntrinsic, type Intrinsic } from "../../ir/core/intrinsics.js";
import { type CallInfo, Func, type Module, type Node } from "../../ir/core/module.js";
import { Op, Trait } from "../../ir/core/ops.js";
import { pointerType, Space, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { isStackMark } from "../../ir/passes/place-allocas.js";
import { adoptAttributes, applyConvention, type CallHooks, type Entry, lowerCall } from "../calls/lower.js";
import type { Expansion } from "../legalize/lowering.js";
import { partOf } from "../legalize/parts.js";
import { frameObject } from "../legalize/pointers.js";
import type { Machine } from "./machine.js";

const address = (name: string, properties: number) =>
  declareIntrinsic([`llvm.dagsel.${name}`, ["anyint"], [], properties, []]);

/** The arguments that came on the stack, and the frame of a function whose stack grows. */
export const INCOMING = address("incoming", 0);
export const FRAME_POINTER = address("frame.pointer", 0);
/** A call's arguments start here. */
export const STACK_POINTER = address("stack.pointer", Property.Reads);
export const SET_STACK_POINTER = declareIntrinsic(["llvm.dagsel.set.stack", [], ["anyint"], Property.Writes, []]);
/** How many bytes above the stack pointer are kept for those. */
export const OUTGOING_BYTES = address("outgoing.bytes", 0);

const takesNewMemory = ({ op, args, block }: Node) => op === Op.Alloca && (block?.id !== 0 || !args.every(isConstant));

/** Says whether the stack grows as the function runs. */
export function lowerGrowth({ layout }: Module, fn: Func, { word, registers }: Machine): boolean {
  const grows = (node: Node) => takesNewMemory(node) || isStackMark(node);
  if (!registers.withDuty("frame pointer") || !fn.nodesWith(Trait.Alloca | Trait.Intrinsic).some(grows)) return false;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    if (!grows(node)) return node;
    const { type, args, aux, access } = node;
    if (type === voidType) return emit.call(SET_STACK_POINTER, type, [emit.cast(Op.PtrToInt, args[0], word)]);
    const now = emit.call(STACK_POINTER, word, []);
    if (node.op !== Op.Alloca) return emit.cast(Op.IntToPtr, now, type);
    const outgoing = emit.call(OUTGOING_BYTES, word, []);
    const count = args.length > 0 ? emit.resize(args[0], word) : constant(word, 1);
    const size = layout.sizeOf(aux as Type);
    const start = emit.binary(
      Op.And,
      emit.binary(Op.Sub, emit.binary(Op.Add, now, outgoing), size === 1 ? count : emit.binary(Op.Mul, count, size)),
      -Math.max(alignmentOf(access), registers.convention.stackAlignment),
    );
    emit.call(SET_STACK_POINTER, voidType, [emit.binary(Op.Sub, start, outgoing)]);
    return emit.cast(Op.IntToPtr, start, type);
  });
  return true;
}

/** Functions are lowered in any order, so this comes before any is. */
export function adoptDeclaredAttributes({ functions }: Module): void {
  for (const fn of functions) {
    for (const call of fn.nodesWith(Trait.Call).filter(({ op }) => op === Op.Call)) {
      const callee = call.args[0].aux;
      if (callee instanceof Func && callee.params.length === (call.aux as CallInfo).params.length)
        adoptAttributes(call, callee);
    }
  }
}

function hooksFor({ sources }: Module, { word, registers, description }: Machine): CallHooks {
  const onStack = (emit: Emitter, intrinsic: Intrinsic) => {
    const { bank, units } = registers.convention.arguments;
    if (!registers.withDuty("stack pointer") || !description.syntax.address) {
      const remedy = "the stack needs a CallingConv with a stack pointer, and syntax.address";
      sources.fail(`this needs more than the ${units.length} argument registers of ${bank}; ${remedy}`, emit.at);
    }
    return emit.cast(Op.IntToPtr, emit.call(intrinsic, word, []), pointerType(Space.Private));
  };
  return {
    pointerBits: word.bits,
    isImplicit: () => false,
    incoming: (emit) => onStack(emit, INCOMING),
    outgoing(emit, { args: [callee] }) {
      if (!(callee.aux instanceof Func || (registers.withDuty("callee") && description.syntax.callIndirect)))
        sources.fail('an indirect call is not supported without the duty "callee" and syntax.callIndirect', emit.at);
      return { more: [], stack: () => onStack(emit, STACK_POINTER) };
    },
  };
}

export function lowerCalls(module: Module, fn: Func, machine: Machine): Entry {
  const asm = fn.nodesWith(Trait.Call).find(({ op }) => op === Op.Asm);
  if (asm) module.sources.fail("inline assembly is not supported on this target", asm.at);
  fn.isKernel = false;
  return applyConvention(module, fn, machine.registers.convention, hooksFor(module, machine));
}

/** What legalization asks before it expands a node. */
export function libraryCaller(module: Module, machine: Machine): Expansion {
  const hooks = hooksFor(module, machine);
  return (emit, node) => {
    if (node.op === Op.MemCpy) {
      // A call would overwrite the arguments that this copy is among.
      const to = partOf(emit, node.args[0], 0);
      if ((to.op === Op.Add ? to.args[0] : to).aux === STACK_POINTER) return undefined;
    }
    const alloca = (type: Type, align: number) => frameObject(emit, type, makeAccess(align));
    return machine.libcalls.replace(emit, node, (call) =>
      lowerCall(emit, module.layout, call, machine.registers.convention, hooks, alloca),
    );
  };
}
