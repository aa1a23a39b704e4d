// What a function's attributes say of denormals, and flushing by hand.

import { floatConstant } from "./constants.js";
import type { Emitter } from "./emitter.js";
import type { Func, Node } from "./module.js";
import { Op } from "./ops.js";
import { i1 } from "./types.js";

/** With `dynamic`, the kernel that is running decides. */
export type Treatment = "ieee" | "preserve-sign" | "positive-zero" | "dynamic";

export interface DenormalMode {
  readonly output: Treatment;
  readonly input: Treatment;
}

export const IEEE: DenormalMode = { output: "ieee", input: "ieee" };
/** The one way of flushing that GPUs have. */
export const FLUSHING: DenormalMode = { output: "preserve-sign", input: "preserve-sign" };

const attributeFor = (bits: number) => (bits === 32 ? "denormal-fp-math-f32" : "denormal-fp-math");

/** For floats of that width. Halves and doubles share a mode. */
export function denormalMode({ attributes }: Func, bits: number): DenormalMode {
  const text = attributes.get(attributeFor(bits)) ?? attributes.get("denormal-fp-math");
  if (text === undefined) return IEEE;
  const [first, second] = text.split(",") as (Treatment | "")[];
  const output = first || "ieee";
  return { output, input: second || output };
}

export function setDenormalMode(fn: Func, bits: number, { output, input }: DenormalMode): void {
  fn.attributes = new Map(fn.attributes).set(attributeFor(bits), `${output},${input}`);
}

export const isSameMode = (a: DenormalMode, b: DenormalMode) => a.output === b.output && a.input === b.input;

/** The mode with what it leaves open taken from another. */
export function within({ output, input }: DenormalMode, outer: DenormalMode): DenormalMode {
  return { output: output === "dynamic" ? outer.output : output, input: input === "dynamic" ? outer.input : input };
}

export const flushesDenormals = (fn: Func, bits: number) => isSameMode(denormalMode(fn, bits), FLUSHING);

/** As `llvm.is.fpclass` numbers them. */
const DENORMAL_CLASSES = 16 | 128;

/** It works on the bits, so the hardware's mode has no part in it. */
export function flushByHand(emit: Emitter, x: Node, treatment: Treatment = "preserve-sign"): Node {
  if (treatment === "ieee" || treatment === "dynamic") return x;
  const zero = floatConstant(x.type, 0);
  const isDenormal = emit.make(Op.IsFPClass, x.type.withScalar(i1), [x], DENORMAL_CLASSES);
  return emit.select(isDenormal, treatment === "positive-zero" ? zero : emit.binary(Op.CopySign, zero, x), x);
}
