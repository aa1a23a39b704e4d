// Turns masked loads and stores, gathers, scatters and their packing forms into one access a lane, each under its own test.

import { alignmentOf } from "../core/access.js";
import { constant, isValue, undef, uniformConstant } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import { alignAt, type DataLayout } from "../core/layout.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i64, voidType } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";
import { laneOf } from "../edit/lanes.js";

/** Where a lane is: at its place in a vector, at its own address, or right after the last lane that was on. */
type Layout = "vector" | "scattered" | "packed";

/** A load takes an address, a mask and the lanes to pass through; a store, a value, an address and a mask. */
export const MASKED_ACCESSES: ReadonlyMap<string, { readonly loads: boolean; readonly lanes: Layout }> = new Map([
  ["llvm.masked.load", { loads: true, lanes: "vector" }],
  ["llvm.masked.store", { loads: false, lanes: "vector" }],
  ["llvm.masked.gather", { loads: true, lanes: "scattered" }],
  ["llvm.masked.scatter", { loads: false, lanes: "scattered" }],
  ["llvm.masked.expandload", { loads: true, lanes: "packed" }],
  ["llvm.masked.compressstore", { loads: false, lanes: "packed" }],
]);

/** What replaces the call; undefined if it is of another intrinsic. */
export function expandMaskedAccess(emit: Emitter, layout: DataLayout, { aux, args, access }: Node): Node | undefined {
  const form = MASKED_ACCESSES.get((aux as Intrinsic).name);
  if (!form) return undefined;
  const { loads, lanes } = form;
  const [base, mask, given] = loads ? args : [args[1], args[2], args[0]];
  const { type } = given;
  const align = alignmentOf(access);
  if (
    lanes !== "scattered" &&
    uniformConstant(mask)?.imm === -1 &&
    layout.sizeOf(type.element) * 8 === type.element.bits
  )
    return loads ? emit.load(type, base, align) : emit.store(given, base, align);

  const stride = lanes === "packed" ? layout.sizeOf(type.element) : layout.storeSize(type.element);
  let result = given;
  let next = base;
  for (let lane = 0; lane < type.length; lane++) {
    const isOn = laneOf(emit, mask, lane);
    if (isOn.op === Op.Undef || isValue(isOn, 0)) continue;
    const old = laneOf(emit, given, lane);
    const value = when(emit, isOn, loads ? old : undefined, () => {
      const address =
        lanes === "scattered" ? laneOf(emit, base, lane) : emit.offset(next, lanes === "vector" ? lane * stride : 0);
      const here = lanes === "scattered" ? align : alignAt(align, lanes === "vector" ? lane * stride : stride);
      return loads ? emit.load(type.element, address, here) : emit.store(old, address, here);
    });
    if (loads) result = emit.withMember(result, lane, value);
    if (lanes === "packed") next = emit.offset(next, emit.select(isOn, constant(i64, stride), constant(i64, 0)));
  }
  return loads ? result : undef(voidType);
}

/** Runs what `make` emits only if the condition holds. Given `otherwise`, the result is its value or that. */
function when(emit: Emitter, condition: Node, otherwise: Node | undefined, make: () => Node): Node {
  if (condition.op === Op.Const) return make();
  const [taken, after] = [emit.fn.addBlock(), emit.fn.addBlock()];
  emit.branch(condition, taken, after);
  emit.block = taken;
  const value = make();
  emit.jump(after);
  emit.block = after;
  return otherwise ? emit.append(Op.Phi, value.type, [otherwise, value]) : value;
}
