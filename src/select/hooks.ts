// The TypeScript that records name where LLVM's would embed C++, and the hooks that the shared vocabulary uses.

import { Ordering, orderingOf, spaceOf } from "../../ir/core/access.js";
import { constant, floatConstant, floatValue, isPowerOfTwo, isSmall, signedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import type { Node } from "../../ir/core/module.js";
import { Op, opSet } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { intType, Kind } from "../../ir/core/types.js";
import { activeBits, isNonNegative, significantBits, trailingZeros } from "../../ir/passes/known-bits.js";
import { mayBeNull } from "../../ir/passes/null-tests.js";
import { divisionTransforms } from "./division.js";

/** Where a ComplexPattern's operands are going. There is none while its rule is only tried. */
export interface Site {
  /** The node that is being selected. */
  readonly root: Node;
  /** Notes, for the trace, a node that the operands take in. */
  cover(node: Node): void;
}

/** What only the bundled hooks, which see the IR's own nodes, take or give. */
type Bundled<N, T> = N extends Node ? T : never;

/** A value for a register, an immediate, a fixed register's name, or a node that is an operand as it stands. */
export type Part<N = Node> = N | bigint | number | string | Bundled<N, { readonly itself: Node }>;

/** Gives the operands, or undefined if the value doesn't fit. */
export type ComplexHook<S = unknown, N = Node> = (
  node: N,
  argument: number,
  subtarget: S,
  site?: Bundled<N, Site>,
) => readonly Part<N>[] | undefined;

/**
 * Each is named by records, as `"name"` or `"name(3)"`, and gets that number, or 0, as its `argument`. `S` is what the
 * target knows of the function being compiled, and `N` is a node as the hooks see it.
 */
export interface Hooks<S, N = Node> {
  /** For a Predicate. */
  readonly features: Readonly<Record<string, (argument: number, subtarget: S) => boolean>>;
  /** For a PatFrag or a leaf. */
  readonly nodeTests: Readonly<Record<string, (node: N, argument: number) => boolean>>;
  /** For an SDNodeXForm: the immediate. `type` is that of the operand that it goes to, if that has one. */
  readonly transforms: Readonly<
    Record<
      string,
      (node: N, argument: number, subtarget: S, type?: Bundled<N, string>) => bigint | number | Bundled<N, Node>
    >
  >;
  readonly complexPatterns: Readonly<Record<string, ComplexHook<S, N>>>;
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
    hasNoInfs: flagged(Flag.NoInfs),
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
    isPowerOfTwo,
    holdsUnsigned: (node, width) => node.type.kind === Kind.Int && activeBits(node) <= width,
    holdsSigned: (node, width) => significantBits(node) <= width,
    holdsNonNegative: isNonNegative,
    hasAtMostBits: ({ type }, bits) => type.bits <= bits,
    endsShortChain: (node) => {
      let length = 0;
      for (let link = node; RESIZING[link.op]; link = link.args[0]) if (++length > 4) return false;
      return true;
    },
    isInObject: (node) => !mayBeNull(node),
    isSequential: (node) => orderingOf(node.access) === Ordering.SeqCst,
  },
  transforms: {
    truncate: (node, bits) => constant(intType(bits), isSmall(node) ? node.imm : signedValue(node)),
    negate: (node) => constant(node.type, -signedValue(node)),
    negateFloat: (node) => constant(node.type, signedValue(node) ^ (1n << BigInt(node.type.bits - 1))),
    powerOfTwo: (node, bits) => constant(intType(bits), 2 ** node.imm),
    activeBits: (node) => activeBits(node),
    significantBits: (node) => significantBits(node),
    trailingZeros: (node) => trailingZeros(node),
    twoToThe: ({ imm }, _, _subtarget, type = "f32") => floatConstant(typeNamed(type), 2 ** imm),
    constantOperand: ({ args }, index) => (args[index]?.op === Op.Const ? args[index] : 0),
    ...divisionTransforms,
    bitLength: (node) => signedValue(node).toString(2).length,
  },
  complexPatterns: {},
};
