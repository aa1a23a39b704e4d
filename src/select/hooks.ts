// The TypeScript that records name where LLVM's would embed C++, and the hooks that the shared vocabulary uses.

import { Ordering, orderingOf, spaceOf } from "../../ir/access.js";
import { constant, floatConstant, floatValue, isSmall, signedValue, unsignedValue } from "../../ir/constants.js";
import type { Node } from "../../ir/module.js";
import { Flag, Op, opSet } from "../../ir/ops.js";
import { activeBits, isNonNegative, significantBits, trailingZeros } from "../../ir/passes/known-bits.js";
import { typeNamed } from "../../ir/type-names.js";
import { i32, intType, Kind } from "../../ir/types.js";
import type { Referent } from "../machine/machine.js";
import type { Register } from "../machine/operand.js";
import { divisionTransforms } from "./division.js";

/** What a ComplexPattern's hook may ask of the selector. */
export interface OperandSource {
  /** The register that holds a value, which will now be computed. */
  register(node: Node): Register;
  /** That, or a constant itself for a target that allocates registers. */
  operand(node: Node): Referent;
  /** The node that is being selected. */
  readonly root: Node;
  /** Notes, for the trace, a node that the operands take in. */
  cover(node: Node): void;
}

export interface ComplexHook<S = unknown> {
  /** Without it, every value fits. */
  readonly fits?: (node: Node, argument: number, subtarget: S) => boolean;
  readonly addOperands: (node: Node, into: Referent[], source: OperandSource, argument: number, subtarget: S) => void;
}

/** `S` is what the target knows of the function being compiled. `argument` is the number in `hook(3)`. */
export interface Hooks<S> {
  readonly features: Readonly<Record<string, (subtarget: S, argument: number) => boolean>>;
  readonly nodeTests: Readonly<Record<string, (node: Node, argument: number) => boolean>>;
  /** Each gives a constant. `type` is that of the operand that it goes to, if that has one. */
  readonly transforms: Readonly<Record<string, (node: Node, argument: number, subtarget: S, type?: string) => Node>>;
  readonly complexPatterns: Readonly<Record<string, ComplexHook<S>>>;
}

const RESIZING = opSet(Op.Trunc, Op.ZExt, Op.SExt, Op.AnyExt);

const flagged = (flag: Flag) => (node: Node) => (node.flags & flag) !== 0;

function fits(node: Node, bits: number, signed: boolean): boolean {
  if (isSmall(node) && bits >= 32) return signed || node.imm >= 0;
  const value = signedValue(node);
  return (signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value)) === value;
}

export const standardHooks: Hooks<unknown> = {
  features: {},
  nodeTests: {
    hasOneUse: (node) => node.uses === 1,
    isUnused: (node) => node.uses === 0,
    inSpace: (node, space) => spaceOf(node.access) === space,
    isInvariant: flagged(Flag.Invariant),
    isNonNegative: flagged(Flag.NNeg),
    isExact: flagged(Flag.Exact),
    isDisjoint: flagged(Flag.Disjoint),
    hasNoSignedZeros: flagged(Flag.NoSignedZeros),
    mayUseReciprocal: flagged(Flag.Reciprocal),
    hasNoNaNs: flagged(Flag.NoNaNs),
    mayContract: flagged(Flag.Contract),
    mayApproximate: flagged(Flag.Approximate),
    mayBeLoose: flagged(Flag.Loose),
    fitsSigned: (node, bits) => fits(node, bits, true),
    fitsUnsigned: (node, bits) => fits(node, bits, false),
    isBelow: (node, limit) => isSmall(node) && node.imm >= 0 && node.imm < limit,
    isFloat: (node, value) => node.type.kind === Kind.Float && Object.is(floatValue(node), value),
    isLowMask: (node) => {
      const value = signedValue(node);
      return value > 0n && (value & (value + 1n)) === 0n;
    },
    isPowerOfTwo: (node) => {
      if (isSmall(node) && node.imm >= 0) return node.imm > 0 && (node.imm & (node.imm - 1)) === 0;
      const value = unsignedValue(node);
      return (value & (value - 1n)) === 0n;
    },
    holdsUnsigned: (node, width) => node.type.kind === Kind.Int && activeBits(node) <= width,
    holdsSigned: (node, width) => significantBits(node) <= width,
    holdsNonNegative: isNonNegative,
    hasAtMostBits: ({ type }, bits) => type.bits <= bits,
    endsShortChain: (node) => {
      let length = 0;
      for (let link = node; RESIZING[link.op]; link = link.args[0]) if (++length > 4) return false;
      return true;
    },
    isSequential: (node) => orderingOf(node.access) === Ordering.SeqCst,
  },
  transforms: {
    truncate: (node, bits) => constant(intType(bits), isSmall(node) ? node.imm : signedValue(node)),
    negate: (node) => constant(node.type, -signedValue(node)),
    negateFloat: (node) => constant(node.type, signedValue(node) ^ (1n << BigInt(node.type.bits - 1))),
    powerOfTwo: (node, bits) => constant(intType(bits), 2 ** node.imm),
    activeBits: (node) => constant(i32, activeBits(node)),
    significantBits: (node) => constant(i32, significantBits(node)),
    trailingZeros: (node) => constant(i32, trailingZeros(node)),
    fractionBits: ({ type }) => constant(i32, type.scalar.format.fractionBits),
    exponentBias: ({ type }) => constant(i32, type.scalar.format.bias),
    twoToThe: ({ imm }, _, _subtarget, type = "f32") => floatConstant(typeNamed(type), 2 ** imm),
    constantOperand: ({ args }, index) => (args[index]?.op === Op.Const ? args[index] : constant(i32, 0)),
    ...divisionTransforms,
    bitLength: (node) => constant(i32, signedValue(node).toString(2).length),
  },
  complexPatterns: {},
};
