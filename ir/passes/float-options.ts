// Turns the float options, and the attributes that stand for flags, into flags on nodes and denormal modes on functions.
// It runs before anything is inlined, so that each instruction keeps the freedom of the function that it was written in.

import { Flag } from "../core/flags.js";
import type { Module, Node } from "../core/module.js";
import { Op, TYPINGS, Typing } from "../core/ops.js";
import { f32 } from "../core/types.js";
import { FLUSHING, setDenormalMode } from "../edit/denormals.js";
import { Emitter, rewrite } from "../edit/emitter.js";

export interface FloatOptions {
  /** Flush f32 denormals to zero. */
  readonly ftz?: boolean;
  /** Fuse a multiply and an add, or a reciprocal and an approximate root: never, where the IR allows it (the default), or always. */
  readonly fpContract?: "off" | "on" | "fast";
  /** How exact f32 division is. By default each instruction's flags decide, and with none it is IEEE. */
  readonly div?: "approx" | "full" | "ieee";
  readonly sqrt?: "approx" | "ieee";
}

const ATTRIBUTE_FLAGS: Readonly<Record<string, number>> = {
  "unsafe-fp-math": Flag.Contract | Flag.Approximate,
  "approx-func-fp-math": Flag.Approximate,
  "no-nans-fp-math": Flag.NoNaNs,
};

const PRECISION_FLAGS = { approx: Flag.Approximate, full: Flag.Loose, ieee: 0 };

/** The answer to a `__nvvm_reflect` key that concerns floats; undefined for any other. */
export function reflectFloats({ flags }: Module, options: FloatOptions, key: string): number | undefined {
  const exact = (option: string | undefined, flag: string) => (option ? +(option === "ieee") : (flags.get(flag) ?? 1));
  if (key === "__CUDA_FTZ") return options.ftz ? 1 : (flags.get("nvvm-reflect-ftz") ?? 0);
  if (key === "__CUDA_PREC_DIV") return exact(options.div, "nvvm-reflect-prec-div");
  return key === "__CUDA_PREC_SQRT" ? exact(options.sqrt, "nvvm-reflect-prec-sqrt") : undefined;
}

/** It goes before the aliases, which ask for the mode. */
export function applyFtz({ functions }: Module, { ftz }: FloatOptions): void {
  if (ftz) for (const fn of functions) setDenormalMode(fn, f32, FLUSHING);
}

export function applyFloatOptions(module: Module, options: FloatOptions): void {
  const { fpContract = "on", div, sqrt } = options;
  for (const fn of module.functions) {
    let granted = fpContract === "fast" ? Flag.Contract : 0;
    for (const name in ATTRIBUTE_FLAGS) if (fn.attributes.get(name) === "true") granted |= ATTRIBUTE_FLAGS[name];
    // Its operations are to run as they are written.
    if (fn.attributes.has("strictfp")) granted = 0;
    if (granted === 0 && fpContract === "on" && !div && !sqrt) continue;
    const emit = new Emitter(fn);
    rewrite(emit, (node) => (isOnFloats(node) ? adjust(emit, node, granted, options) : node));
  }
}

const isOnFloats = ({ op }: Node) => TYPINGS[op] === Typing.Floats || op === Op.IsFPClass;

function adjust(emit: Emitter, node: Node, granted: number, { fpContract, div, sqrt }: FloatOptions): Node {
  node.flags |= granted;
  const precision = node.op === Op.FDiv ? div : node.op === Op.Sqrt ? sqrt : undefined;
  if (precision && node.type.scalar === f32) {
    const loosening = Flag.Approximate | Flag.Loose | (precision === "ieee" ? Flag.Reciprocal | Flag.Contract : 0);
    node.flags = (node.flags & ~loosening) | PRECISION_FLAGS[precision];
  }
  if (fpContract !== "off") return node;
  node.flags &= ~Flag.Contract;
  if (node.op !== Op.FMulAdd) return node;
  const [a, b, c] = node.args;
  return emit.binary(Op.FAdd, emit.binary(Op.FMul, a, b, node.flags), c, node.flags);
}
