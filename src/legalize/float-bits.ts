// A float's fields, for the expansions that work on its bits.

import { constant } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32, intType, type Type } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import type { Lowering } from "./lowering.js";

export function magnitudeBits(emit: Lowering, value: Node): Node {
  return emit.binary(Op.And, emit.bitsOf(value), value.type.format.sign - 1n);
}

/** A finite value's magnitude is `significand * 2^(exponent - bias - fraction)`, a denormal's too. The exponent is an i32. */
export function unpack(emit: Lowering, value: Node): { significand: Node; exponent: Node } {
  const { fractionBits } = value.type.format;
  const bits = magnitudeBits(emit, value);
  const field = emit.resize(emit.binary(Op.LShr, bits, fractionBits), i32);
  const one = 1n << BigInt(fractionBits);
  const normal = emit.binary(Op.Or, emit.binary(Op.And, bits, one - 1n), one);
  return {
    significand: emit.select(emit.icmp(IntCondition.Eq, field, constant(i32, 0)), bits, normal),
    exponent: emit.binary(Op.UMax, field, 1),
  };
}

/** The power of two with that biased exponent. */
export function powerOfTwo(emit: Lowering, type: Type, exponent: Node): Node {
  return emit.fromBits(emit.binary(Op.Shl, emit.resize(exponent, intType(type.bits)), type.format.fractionBits), type);
}
