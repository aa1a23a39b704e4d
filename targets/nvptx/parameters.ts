// Turns a function's parameters into loads from parameter space, at the start of its entry block.

import type { Func, Module, Node, ParamAttributes } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { Space, type Type } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { copyOf, foreignByValueSpaces, readOnlyByValues } from "../../ir/passes/by-values.js";
import { widenPointers } from "../../ir/passes/widen-pointers.js";
import { PARAM_SPACE } from "./legality.js";
import { maySpell } from "./may-spell.js";
import type { Slot } from "./slots.js";
import type { Unit } from "./unit.js";

/** The driver's limit, and the later one, which needs sm_70 and PTX 8.1. */
const KERNEL_PARAM_BYTES = 4096;
const LARGE_KERNEL_PARAM_BYTES = 32764;

/** `ld.const` reaches only the module's variables, while on AMDGPU a constant pointer may lead to any buffer or argument. */
export function widenForeignPointers(module: Module): void {
  const spaces = foreignByValueSpaces(module, module.functions);
  if (module.layout.isAmdgpu) spaces.add(Space.Constant);
  widenPointers(module, spaces);
}

/** A kernel's `readonly` struct needs no copy, unless something in the module counts on its being in local memory. */
export function inferGridConstants({ functions }: Module): void {
  const params = functions
    .flatMap(({ isKernel, params }) => (isKernel ? params : []))
    .filter(({ aux }) => (aux as ParamAttributes).byval && (aux as ParamAttributes).readonly);
  if (params.length === 0 || functions.some(({ blocks }) => blocks.some(({ nodes }) => nodes.some(expectsLocal))))
    return;
  for (const param of params) param.aux = { ...(param.aux as ParamAttributes), gridConstant: true };
}

function expectsLocal(node: Node): boolean {
  return node.op === Op.AddrSpaceCast ? node.type.scalar.space === Space.Private : maySpell(node, /local/);
}

/** It leaves replacements. */
export function lowerParameters(unit: Unit, fn: Func): void {
  const { params } = unit.signature(fn);
  const last = params.at(-1)?.described;
  if (fn.isKernel && last) checkKernelParamBytes(unit, fn, last.offset + last.size);
  const inPlace = readOnlyByValues(fn, PARAM_SPACE);
  const emit = new Emitter(fn);
  const load = (param: Node, index: number) => {
    const slot = params[index];
    const { address } = unit.paramVariable(slot.symbol, slot);
    const { byval, gridConstant } = param.aux as ParamAttributes;
    emit.at = param.at;
    if (!byval) param.replacement = loadSlot(emit, slot, address, param.type);
    else if (inPlace.has(param)) param.replacement = address;
    else if (gridConstant && param.type.space === Space.Generic && fn.isKernel && unit.cpu.sm >= 70)
      param.replacement = emit.cast(Op.AddrSpaceCast, address, param.type);
    else param.replacement = copyOf(emit, unit.module.layout, param, address, slot.align);
    // A trace then calls the value what the source does.
    if (!byval) param.replacement.name = param.name;
  };
  emit.atStart(() => fn.params.forEach(load));
  fn.params = [];
}

export function loadSlot(emit: Emitter, slot: Slot, address: Node, type: Type): Node {
  return emit.cast(Op.Trunc, emit.load(slot.type, address, slot.align), type);
}

export function storeSlot(emit: Emitter, slot: Slot, address: Node, value: Node, { extend }: ParamAttributes): void {
  emit.store(emit.cast(extend === "signext" ? Op.SExt : Op.ZExt, value, slot.type), address, slot.align);
}

function checkKernelParamBytes(unit: Unit, fn: Func, size: number): void {
  const limit = unit.cpu.sm >= 70 ? LARGE_KERNEL_PARAM_BYTES : KERNEL_PARAM_BYTES;
  if (size > limit) {
    unit.fail(`the parameters of @${fn.name} take ${size} bytes, past the limit of ${limit}; pass a pointer`, fn.at);
  }
  if (size > KERNEL_PARAM_BYTES) unit.needVersion(81);
}
