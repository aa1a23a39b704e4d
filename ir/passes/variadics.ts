// Passes variable arguments in a buffer, as LLVM does for both vendors: the caller lays them out in its frame, the
// function takes that address as one more parameter, and a `va_list` is a pointer to the next argument.

import { constant, zero } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import { alignUp, type DataLayout } from "../core/layout.js";
import { type CallInfo, Func, type Module, NO_ATTRIBUTES, type Node } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import { arrayType, i8, i64, ptr, type Type } from "../core/types.js";
import { Emitter, rewrite } from "../edit/emitter.js";

/** Front ends often read the buffer themselves, so its layout is that of the module's own ABI. */
const slotAlignment = (layout: DataLayout, type: Type) => (layout.isAmdgpu ? 4 : layout.alignOf(type));

const ON_LISTS = new Set(["llvm.va_start", "llvm.va_copy", "llvm.dagsel.va.arg"]);

function isVariadic({ op, aux }: Node): boolean {
  if (op === Op.Call) return (aux as CallInfo).fixedCount !== undefined;
  return op === Op.Intrinsic && ON_LISTS.has((aux as Intrinsic).name);
}

export function usesVariadics(fn: Func): boolean {
  return fn.isVariadic || fn.nodesWith(Trait.Call | Trait.Intrinsic).some(isVariadic);
}

export const startsVariadics = ({ op, aux }: Node) =>
  op === Op.Intrinsic && (aux as Intrinsic).name === "llvm.va_start";

/** It takes declarations too. The blocks must be in order. With `onlyLists`, calls and `va_start` are left to a convention. */
export function lowerVariadics(module: Module, fn: Func, onlyLists = false): void {
  if (!usesVariadics(fn)) return;
  const { layout, sources } = module;
  if (fn.isVariadic && fn.isKernel) sources.fail(`@${fn.name} is a kernel, and can't take variable arguments`, fn.at);
  const { isVariadic: hasMore } = fn;
  const buffer = hasMore && !onlyLists ? fn.addParam(ptr) : undefined;
  fn.isVariadic &&= onlyLists;
  if (fn.blocks.length === 0) return;
  const emit = new Emitter(fn);
  const allocas: Node[] = [];
  const listAlign = layout.alignOf(ptr);
  rewrite(emit, (node) => {
    if (!isVariadic(node)) return node;
    if (node.op === Op.Call) return onlyLists ? node : packArguments(emit, module, node, allocas);
    const [list, source] = node.args;
    if (startsVariadics(node)) {
      if (!hasMore) sources.fail(`@${fn.name} has no variable arguments to start`, node.at);
      return buffer ? emit.store(buffer, list, listAlign) : node;
    }
    if (source) return emit.store(emit.load(ptr, source, listAlign), list, listAlign);
    const align = slotAlignment(layout, node.type);
    const next = emit.load(ptr, list, listAlign);
    const padding = emit.binary(
      Op.And,
      emit.binary(Op.Sub, constant(i64, 0), emit.cast(Op.PtrToInt, next, i64)),
      align - 1,
    );
    const place = emit.offset(next, padding);
    emit.store(emit.offset(place, alignUp(layout.sizeOf(node.type), onlyLists ? listAlign : 1)), list, listAlign);
    return emit.load(node.type, place, align);
  });
  const [entry] = fn.blocks;
  for (const alloca of allocas) alloca.block = entry;
  entry.nodes = allocas.concat(entry.nodes);
}

function packArguments(emit: Emitter, module: Module, call: Node, allocas: Node[]): Node {
  const { layout } = module;
  const { params, result, fixedCount = 0 } = call.aux as CallInfo;
  const [callee, ...args] = call.args;
  let size = 0;
  const slots = args.slice(fixedCount).map((value, index) => {
    const { byval, align: given = 1 } = params[fixedCount + index];
    const align = slotAlignment(layout, byval ?? value.type);
    const offset = alignUp(size, align);
    size = offset + layout.sizeOf(byval ?? value.type);
    return { value, byval, given, align, offset };
  });
  let buffer = zero(ptr);
  if (slots.length > 0) {
    const alloca = emit.alloca(
      arrayType(i8, size),
      slots.reduce((most, { align }) => Math.max(most, align), 1),
    );
    allocas.push(emit.block.nodes.pop() as Node);
    for (const { value, byval, given, align, offset } of slots) {
      const place = emit.offset(alloca, offset);
      if (byval) emit.copyBytes(place, value, layout.sizeOf(byval), align, given);
      else emit.store(value, place, align);
    }
    buffer = emit.cast(Op.AddrSpaceCast, alloca, ptr);
  }
  call.args = [printerFor(module, callee), ...args.slice(0, fixedCount), buffer];
  call.aux = { params: [...params.slice(0, fixedCount), NO_ATTRIBUTES], result };
  return call;
}

/** With its arguments in such a buffer, a `printf` that nothing defines is the driver's `vprintf`. */
function printerFor(module: Module, callee: Node): Node {
  const { aux } = callee;
  if (!(aux instanceof Func) || aux.name !== "printf" || aux.blocks.length > 0 || module.layout.isAmdgpu) return callee;
  const declared = module.functions.find(({ name }) => name === "vprintf");
  if (!declared) aux.name = "vprintf";
  return declared?.address ?? callee;
}
