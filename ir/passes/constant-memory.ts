// Reads what is known before the program runs: where a pointer at a constant offset points, and what a constant holds there.

import { constant, memberOf } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import { type Node, Variable } from "../core/module.js";
import { Op, TYPINGS, Typing } from "../core/ops.js";
import { Kind, type Type } from "../core/types.js";
import { constantOffset } from "../edit/address.js";

const MAX_STEPS = 16;

/** The bytes that a GEP adds, if it is scalar and they are constant. */
export function fixedOffset(layout: DataLayout, gep: Node): number | undefined {
  if (gep.type.kind !== Kind.Pointer) return undefined;
  for (let i = 1; i < gep.args.length; i++) if (gep.args[i].op !== Op.Const) return undefined;
  const bytes = constantOffset(layout, gep, () => {});
  return typeof bytes === "number" ? bytes : undefined;
}

/** Looks through casts and constant GEPs, be they instructions or constant expressions. */
export function constantPlace(layout: DataLayout, pointer: Node): { base: Node; offset: number } {
  let base = pointer;
  let offset = 0;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const isCast = base.op === Op.AddrSpaceCast || base.op === Op.BitCast;
    const bytes = base.op === Op.GEP ? fixedOffset(layout, base) : isCast ? 0 : undefined;
    if (bytes === undefined) break;
    offset += bytes;
    base = base.args[0];
  }
  return { base, offset };
}

/** The scalar that a load reads, if it is a whole member of a constant whose initialiser is final. */
export function loadConstant(layout: DataLayout, type: Type, pointer: Node): Node | undefined {
  let { base, offset } = constantPlace(layout, pointer);
  const variable = base.aux;
  if (!(variable instanceof Variable) || !variable.isConstant) return undefined;
  if (!variable.initializer || variable.externallyInitialized || variable.linkage === "weak") return undefined;
  let value = variable.initializer;
  while (value.type.isAggregate && TYPINGS[value.op] === Typing.Value) {
    const whole = value.type;
    if (offset < 0 || offset >= layout.sizeOf(whole)) return undefined;
    const index =
      whole.kind === Kind.Array
        ? Math.floor(offset / layout.sizeOf(whole.element))
        : whole.fields.findLastIndex((_, field) => layout.offsetOf(whole, field) <= offset);
    offset -= layout.offsetOf(whole, index);
    value = memberOf(value, index);
  }
  if (offset !== 0) return undefined;
  if (value.type === type) return value.op === Op.Const || value.op === Op.Global ? value : undefined;
  const isPun = value.op === Op.Const && type.kind <= Kind.Float && type.bits === value.type.bits;
  return isPun ? constant(type, (value.aux as bigint | undefined) ?? value.imm) : undefined;
}
