// Reduces a large angle to a count of quarter turns and a remainder of about π/4 at most, whose relative error stays near
// an ulp however close the angle is to a multiple of π/2. It needs a table and a branch, which no rewrite can make.

import { constant, constantNode, floatConstant } from "../../ir/core/constants.js";
import { type Node, Variable } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { arrayType, i32, intType, Space, type Type } from "../../ir/core/types.js";
import { FloatCondition, IntCondition } from "../../ir/core/variants.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import { POINT, realNamed } from "./reals.js";

/** The bits of 2/π after one word of zeros, highest first, as far as the largest exponent needs them. */
export function quarterTurnTable({ bits, format }: Type): Variable {
  const size = bits / 8;
  const length = Math.ceil(format.bias / bits) + 4;
  const ratio = realNamed("2/pi") as bigint;
  const bytes = Uint8Array.from({ length: length * size }, (_, index) => {
    const shift = POINT - BigInt(Math.floor(index / size) * bits - (index % size) * 8);
    return Number((ratio >> shift) & 255n);
  });
  const table = new Variable("", arrayType(intType(bits), length), Space.Global);
  table.initializer = constantNode(Op.Data, table.type, [], bytes);
  table.isConstant = true;
  return table;
}

/** What `llvm.dagsel.large.angle` means. */
export function reduceIfLarge(emit: Emitter, { type, args: [isLarge, x, ...small] }: Node, table: Variable): Node {
  const [rare, join] = [emit.fn.addBlock(), emit.fn.addBlock()];
  emit.branch(isLarge, rare, join);
  emit.block = rare;
  const large = reduce(emit, x, table);
  emit.jump(join);
  emit.block = join;
  return emit.struct(
    type,
    small.map((value, index) => emit.append(Op.Phi, value.type, [value, large[index]])),
  );
}

/**
 * Payne and Hanek's method. The significand times three words of 2/π, chosen by the exponent, gives the count modulo
 * four and two words of fraction; earlier bits add only whole turns. No float leaves the fraction's first word zero.
 */
function reduce(emit: Emitter, x: Node, table: Variable): Node[] {
  const { type } = x;
  const { bits } = type;
  const { fractionBits, bias } = type.format;
  const word = intType(bits);
  const op = emit.binary.bind(emit);
  const funnel = (high: Node, low: Node, shift: Node) => emit.make(Op.FShl, word, [high, low, shift]);
  const raw = emit.cast(Op.BitCast, x, word);
  const significand = op(Op.Or, op(Op.And, raw, 2 ** fractionBits - 1), 2 ** fractionBits);
  const start = op(Op.Add, op(Op.LShr, raw, fractionBits), bits - 2 - bias - fractionBits);
  const address = emit.offset(table.address, op(Op.Mul, op(Op.LShr, start, Math.log2(bits)), bits / 8));
  const words = [0, 1, 2, 3].map((i) => emit.load(word, emit.offset(address, (i * bits) / 8), bits / 8));
  const [first, second, third] = [0, 1, 2].map((i) => funnel(words[i], words[i + 1], start));

  const partial = op(Op.Mul, significand, second);
  const low = op(Op.Add, partial, op(Op.MulHiU, significand, third));
  const carry = emit.cast(Op.ZExt, emit.icmp(IntCondition.Ult, low, partial), word);
  const high = op(Op.Add, op(Op.Add, op(Op.Mul, significand, first), op(Op.MulHiU, significand, second)), carry);

  // A fraction of a half or more counts as one more quarter turn, less its complement.
  const fraction = funnel(high, low, constant(word, 2));
  const past = op(Op.AShr, fraction, bits - 1);
  const turns = emit.resize(op(Op.Sub, op(Op.LShr, high, bits - 2), past), i32);
  const top = op(Op.Xor, fraction, past);
  const zeros = emit.unary(Op.Ctlz, top);
  const normal = funnel(top, op(Op.Xor, op(Op.Shl, low, 2), past), zeros);
  const quarter = (realNamed("pi/2") as bigint) >> (POINT - BigInt(bits - 1));
  const radians = emit.cast(Op.UIToFP, op(Op.MulHiU, normal, quarter), type);
  const unit = op(Op.Shl, op(Op.Sub, constant(word, bias + 1 - bits), zeros), fractionBits);
  const size = op(Op.FMul, radians, emit.cast(Op.BitCast, unit, type));
  const signed = emit.select(emit.icmp(IntCondition.Ne, past, 0), emit.unary(Op.FNeg, size), size);
  const isInfinite = emit.fcmp(FloatCondition.Oeq, x, floatConstant(type, Infinity));
  return [emit.select(isInfinite, floatConstant(type, Number.NaN), signed), turns];
}
