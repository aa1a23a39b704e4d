// The ComplexPatterns that take an address apart into an instruction's operands. Each ends with the access itself.

import { constant, isSmall } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { activeBits, isNonNegative } from "../../../ir/passes/known-bits.js";
import type { ComplexHook, Part, Site } from "../../../src/select/hooks.js";
import type { Subtarget } from "../subtarget.js";
import { isScalar } from "./marks.js";

/** Stands for the registers that describe a wave's scratch buffer. */
export const SCRATCH_BUFFER = "scratch buffer";
export const MAX_SCRATCH_OFFSET = 4095;
/** Of each of the two offsets that an LDS instruction may have, in elements. */
export const MAX_PAIRED_OFFSET = 255;

const MAX_SHARED_OFFSET = 0xffff;
const MAX_SCALAR_OFFSET = 0xfffff;

/** It is its first argument plus a constant. */
function addsConstant({ op, args, flags }: Node): boolean {
  return (op === Op.Add || (op === Op.Or && (flags & Flag.Disjoint) !== 0)) && isSmall(args[1]);
}

/** An address is a base, unless it is all constant, and a displacement. */
export function baseOf(address: Node): Node | undefined {
  let base = address;
  while (addsConstant(base)) base = base.args[0];
  return isSmall(base) ? undefined : base;
}

export function displacementOf(address: Node): number {
  let base = address;
  let offset = 0;
  for (; addsConstant(base); base = base.args[0]) offset += base.args[1].imm;
  return isSmall(base) ? offset + base.imm : offset;
}

/** The constant that an address adds, if that is a multiple of `step` within the limits; otherwise 0. */
function offsetIn(address: Node, least: number, most: number, step = 1): number {
  const offset = addsConstant(address) ? address.args[1].imm : isSmall(address) ? address.imm : 0;
  return offset >= least && offset <= most && offset % step === 0 ? offset : 0;
}

function without(address: Node, offset: number, site?: Site): Node {
  if (offset === 0) return address;
  if (isSmall(address)) return constant(address.type, 0);
  site?.cover(address);
  return address.args[0];
}

/** A load may be under the extension that its instruction does too. */
function withAccess(site: Site | undefined, parts: Part[]): Part[] {
  if (site) parts.push({ itself: site.root.op === Op.SExt ? site.root.args[0] : site.root });
  return parts;
}

function based(offsetOf: (address: Node, subtarget: Subtarget) => number): ComplexHook<Subtarget> {
  return (address, _, subtarget, site) => {
    const offset = offsetOf(address, subtarget);
    return withAccess(site, [without(address, offset, site), offset]);
  };
}

function fixed(...before: Part[]): ComplexHook {
  return (address, _, _subtarget, site) =>
    isSmall(address) && address.imm >= 0 && address.imm <= MAX_SCRATCH_OFFSET
      ? withAccess(site, [...before, address.imm])
      : undefined;
}

function globalOffset(address: Node, { isa }: Subtarget): number {
  const reach = 1 << (isa.family.globalOffsetBits - 1);
  return offsetIn(address, -reach, reach - 1);
}

/** The base alone picks the aperture, so it must be in the same object. */
function flatOffset(address: Node, { isa: { family } }: Subtarget): number {
  const most = (1 << (family.globalOffsetBits - 1)) - 1;
  return family.hasFlatOffsets && address.flags & Flag.InBounds ? offsetIn(address, 0, most) : 0;
}

/** Some families check the base against the segment before they add the offset. */
function scratchOffset(address: Node, { isa: { family } }: Subtarget): number {
  const offset = offsetIn(address, 0, MAX_SCRATCH_OFFSET);
  const checksBase = family.hasScratchRangeCheck || family.hasArchitectedScratch;
  return checksBase && !isNonNegative(without(address, offset)) ? 0 : offset;
}

/** In a sum of a scalar and an unsigned word, which argument is the scalar; otherwise -1. */
function scalarSide({ op, args }: Node): number {
  if (op !== Op.Add) return -1;
  const side = isScalar(args[0]) ? 0 : 1;
  return isScalar(args[side]) && activeBits(args[1 - side]) <= 32 ? side : -1;
}

export const addresses: Readonly<Record<string, ComplexHook<Subtarget>>> = {
  flat: based(flatOffset),
  global: based(globalOffset),
  scratch: based(scratchOffset),
  buffer(address, _, subtarget, site) {
    const offset = scratchOffset(address, subtarget);
    return withAccess(site, [without(address, offset, site), SCRATCH_BUFFER, 0, offset]);
  },
  shared: based((address) => offsetIn(address, 0, MAX_SHARED_OFFSET)),
  scalar: based((address) => offsetIn(address, 0, MAX_SCALAR_OFFSET, 4)),
  fixedScratch: fixed(),
  fixedBuffer: fixed(SCRATCH_BUFFER, 0),
  scalarBased(address, _, subtarget, site) {
    const offset = globalOffset(address, subtarget);
    const base = without(address, offset, site);
    if (isScalar(base)) return withAccess(site, [base, 0, offset]);
    const side = scalarSide(base);
    if (side < 0) return undefined;
    site?.cover(base);
    return withAccess(site, [base.args[side], base.args[1 - side], offset]);
  },
  // The access's `imm` is how many elements further on its second place is.
  twoPlaces(address, bytes, _, site) {
    const distance = site?.root.imm ?? 0;
    const offset = offsetIn(address, 0, (MAX_PAIRED_OFFSET - distance) * bytes, bytes);
    return withAccess(site, [without(address, offset, site), offset / bytes, offset / bytes + distance]);
  },
};
