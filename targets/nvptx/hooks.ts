// The TypeScript that patterns/nvptx names.

import { spaceOf } from "../../ir/core/access.js";
import { floatValue, isSmall } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { type Node, Variable } from "../../ir/core/module.js";
import { Op, opSet } from "../../ir/core/ops.js";
import { Kind, Space } from "../../ir/core/types.js";
import { permuting } from "../../src/select/bytes.js";
import { type Hooks, type Site, standardHooks } from "../../src/select/hooks.js";
import { scopeIndex, semanticsIndex } from "./ordering.js";

/** What predicates know of the function being compiled. */
export interface Subtarget {
  readonly sm: number;
  /** By the float's width. */
  readonly flushes: Readonly<Record<number, boolean>>;
}

const fits32 = (value: number) => (value | 0) === value;

/** A base, then a 32-bit offset. A symbol is a base only in its own space. */
export function splitAddress(pointer: Node, space: number, site?: Site): [Node | { itself: Node }, number] {
  let base = pointer;
  let offset = 0;
  while (base.op === Op.Add || (base.op === Op.Or && base.flags & Flag.Disjoint)) {
    const [rest, bytes] = base.args;
    if (!isSmall(bytes) || !fits32(offset + bytes.imm)) break;
    site?.cover(base);
    offset += bytes.imm;
    base = rest;
  }
  const isSymbol =
    base.op === Op.Alloca
      ? space === Space.Private
      : base.op === Op.Global && base.aux instanceof Variable && base.aux.space === space && fits32(offset + base.imm);
  return [isSymbol ? { itself: base } : base, offset];
}

/** The two amounts of `(x << up) >> down`. */
const up = (node: Node) => node.args[0].args[1].imm;
const down = (node: Node) => node.args[1].imm;

const RESIZING = opSet(Op.Trunc, Op.ZExt, Op.SExt, Op.ExtractValue);
const MAX_RESIZINGS = 8;

/** Whether it comes straight from memory that ptxas doesn't turn into registers. */
function isLoaded(value: Node): boolean {
  let source = value;
  for (let step = 0; step < MAX_RESIZINGS && RESIZING[source.op]; step++) source = source.args[0];
  const { op, access } = source;
  return op === Op.Load && spaceOf(access) !== Space.Private && spaceOf(access) !== Space.Constant;
}

export const hooks: Hooks<Subtarget> = {
  features: {
    hasSM: (version, { sm }) => sm >= version,
    flushes: (bits, { flushes }) => flushes[bits],
  },
  nodeTests: {
    ...standardHooks.nodeTests,
    subtractsFromLoad: ({ args: [minuend] }) => isLoaded(minuend),
    doubles: ({ args }) =>
      args.some((arg) => arg.op === Op.Const && arg.type.kind === Kind.Float && Math.abs(floatValue(arg)) === 2),
    isSignedField: (node) => up(node) <= down(node),
  },
  transforms: {
    ...standardHooks.transforms,
    fieldStart: (node) => down(node) - up(node),
    fieldLength: (node) => node.type.bits - down(node),
    semantics: (node, _, { sm }) => semanticsIndex(node, sm),
    scope: (node, _, { sm }) => scopeIndex(node, sm),
  },
  complexPatterns: {
    permuted: permuting({ selectorBits: 4 }),
    address: (pointer, space, _, site) => splitAddress(pointer, space, site),
  },
};
