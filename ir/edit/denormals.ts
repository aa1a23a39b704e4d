// What a function's attributes say of denormals, and flushing by hand.

import { floatConstant } from "../core/constants.js";
import type { Func, Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { f32, f64, i1, type Type } from "../core/types.js";
import type { Emitter } from "./emitter.js";

/** With `dynamic`, the kernel that is running decides. */
export type Treatment = "ieee" | "preserve-sign" | "positive-zero" | "dynamic";

export interface DenormalMode {
  readonly output: Treatment;
  readonly input: Treatment;
}

export const IEEE: DenormalMode = { output: "ieee", input: "ieee" };
/** The one way of flushing that GPUs have. */
export const FLUSHING: DenormalMode = { output: "preserve-sign", input: "preserve-sign" };

/** f32 has a mode of its own, and f64 stands for all the other floats, which share one. */
export const MODE_TYPES: readonly Type[] = [f32, f64];

const attributeFor = (type: Type) => (type === f32 ? "denormal-fp-math-f32" : "denormal-fp-math");

export function denormalMode({ attributes }: Func, type: Type): DenormalMode {
  const text = attributes.get(attributeFor(type)) ?? attributes.get("denormal-fp-math");
  if (text === undefined) return IEEE;
  const [first, second] = text.split(",") as (Treatment | "")[];
  const output = first || "ieee";
  return { output, input: second || output };
}

export function setDenormalMode(fn: Func, type: Type, { output, input }: DenormalMode): void {
  fn.attributes = new Map(fn.attributes).set(attributeFor(type), `${output},${input}`);
}

export const isSameMode = (a: DenormalMode, b: DenormalMode) => a.output === b.output && a.input === b.input;

/** The mode with what it leaves open taken from another. */
export function within({ output, input }: DenormalMode, outer: DenormalMode): DenormalMode {
  return { output: output === "dynamic" ? outer.output : output, input: input === "dynamic" ? outer.input : input };
}

export const flushesDenormals = (fn: Func, type: Type) => isSameMode(denormalMode(fn, type), FLUSHING);

/** As `llvm.is.fpclass` numbers them. */
const DENORMAL_CLASSES = 16 | 128;

/** It works on the bits, so the hardware's mode has no part in it. */
export function flushByHand(emit: Emitter, x: Node, treatment: Treatment = "preserve-sign"): Node {
  if (treatment === "ieee" || treatment === "dynamic") return x;
  const zero = floatConstant(x.type, 0);
  const isDenormal = emit.make(Op.IsFPClass, x.type.withScalar(i1), [x], DENORMAL_CLASSES);
  return emit.select(isDenormal, treatment === "positive-zero" ? zero : emit.binary(Op.CopySign, zero, x), x);
}
