// The transforms with which patterns/rewrites/Division.td divides by a constant. Each takes the division itself.

import { constant, uniformConstant, unsignedValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { i1, i32, Kind } from "../../ir/core/types.js";
import { activeBits } from "../../ir/passes/known-bits.js";

const bitLength = (value: bigint) => value.toString(2).length;

function magic({ type, args: [dividend, by] }: Node, isSigned: boolean, withoutTwos: number) {
  const { bits } = type.scalar;
  const whole = unsignedValue(uniformConstant(by) as Node);
  const twos = withoutTwos ? bitLength(whole & -whole) - 1 : 0;
  const divisor = whole >> BigInt(twos);
  // No dividend is above 2 to this power.
  const precision = isSigned ? bits - 1 : Math.max((type.kind === Kind.Int ? activeBits(dividend) : bits) - twos, 0);
  for (let shift = 0; ; shift++) {
    const one = 1n << BigInt(bits + shift);
    const multiplier = one / divisor + 1n;
    if ((multiplier * divisor - one) << BigInt(precision) > one) continue;
    return {
      Multiplier: constant(type.scalar, multiplier),
      Shift: constant(i32, shift),
      Overflows: constant(i1, Number(bitLength(multiplier) > (isSigned ? bits - 1 : bits))),
    };
  }
}

export const divisionTransforms = Object.fromEntries(
  ["udiv", "sdiv"].flatMap((name) =>
    (["Multiplier", "Shift", "Overflows"] as const).map((part) => [
      name + part,
      (node: Node, withoutTwos: number) => magic(node, name === "sdiv", withoutTwos)[part],
    ]),
  ),
);
