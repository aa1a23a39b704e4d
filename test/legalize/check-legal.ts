// Checks legal IR straight against a Legality, sharing nothing with the legalizer.
// @ts-nocheck: scripts/fuzz.ts, which has types, imports it.

import { Dominators } from "../../ir/analysis/flow.js";
import { alignmentOf, Ordering, orderingOf, spaceOf } from "../../ir/core/access.js";
import { CONSTANT, type Func } from "../../ir/core/module.js";
import { hasTrait, OP_NAMES, Op, Trait } from "../../ir/core/ops.js";
import { i1, Kind, voidType } from "../../ir/core/types.js";
import type { Legality } from "../../src/legalize/legality.js";

const GIVE_TUPLES = [Op.Intrinsic, Op.Load, Op.Call, Op.Asm, Op.AddParts, Op.SubParts, Op.Aggregate];
const ADDRESS = { [Op.Load]: 0, [Op.Store]: 1, [Op.AtomicRMW]: 0, [Op.CmpXchg]: 0 };

function isCovered(node, legality: Legality): boolean {
  const { op, type, args, access } = node;
  const has = (at) => legality.covers({ op, type: at });
  if (op in ADDRESS) {
    const moved = op === Op.Store ? args[0].type : type;
    const bits = moved.kind === Kind.Struct ? moved.length * moved.fields[0].bits : moved.bits;
    if (args[ADDRESS[op]].type !== legality.pointerRegisters.get(spaceOf(access))) return false;
    const isFree = orderingOf(access) === Ordering.None && legality.anyAlignment?.(spaceOf(access), bits / 8);
    if (alignmentOf(access) * 8 < bits && !isFree) return false;
    if (!legality.ordersAtomics && orderingOf(access) > Ordering.Monotonic) return false;
    return op === Op.Load || op === Op.Store ? has(moved) : legality.hasAtomic(node, type, spaceOf(access));
  }
  if (hasTrait(op, Trait.Conversion)) {
    return legality.covers({ op, type, from: args[0].type });
  }
  if (op === Op.ICmp || op === Op.FCmp) return has(args[0].type) && args[0].type === args[1].type;
  if (op === Op.IsFPClass) return has(args[0].type);
  if (op === Op.ExtractElement) return has(args[0].type) && args[1].op === Op.Const;
  if (op === Op.ExtractValue) return args[0].type.fields[node.aux[0]] === type;
  if (op === Op.Select) return has(type) && args[0].type === i1 && args[1].type === type && args[2].type === type;
  if (op === Op.Aggregate)
    return args.every((arg, i) => arg.type === type.member(i)) && (type.isAggregate || has(type));
  if (op === Op.AddParts || op === Op.SubParts) return has(type) && args.length === 2 * type.length;
  if (op === Op.Phi) return args.length === node.block.preds.length && args.every((arg) => arg.type === type);
  if (op === Op.Alloca) return args.length === 0 && node.block.id === 0;
  if (op === Op.AddrSpaceCast || op === Op.Fence) return true;
  if (op === Op.Switch || op === Op.Unsupported) return false;
  if (hasTrait(op, Trait.Opaque)) return true;
  return has(type) && args.every((arg) => arg.type === type);
}

function fail({ op, type, args }, cause: string): never {
  throw new Error(`${OP_NAMES[op]} (${args.map((arg) => arg.type).join(", ")}) to ${type}: ${cause}`);
}

/** What holds of IR in every form: its blocks are in order and whole, and each value is known where it is used. */
export function checkSsa(fn: Func): void {
  const dominators = new Dominators(fn);
  const seen = new Set(fn.params);
  const placed = new Set(fn.blocks.flatMap((block) => block.nodes));
  for (const [position, block] of fn.blocks.entries()) {
    const edges = (list, other) => list.filter((each) => each === other).length;
    if (block.id !== position) throw new Error("a block is misnumbered");
    if (block.succs.some((to) => to.preds.length < 50 && edges(to.preds, block) !== edges(block.succs, to))) {
      throw new Error("preds and succs differ");
    }
    for (const [index, node] of block.nodes.entries()) {
      const { op, args } = node;
      if (node.block !== block || hasTrait(op, Trait.Terminator) !== (node === block.terminator))
        fail(node, "misplaced");
      if (op === Op.Phi && index > 0 && block.nodes[index - 1].op !== Op.Phi) fail(node, "a late phi");
      if (op === Op.Phi && args.length !== block.preds.length) fail(node, "not one value for each predecessor");
      for (const [which, arg] of args.entries()) {
        if (arg.id === CONSTANT || arg.op === Op.Param) continue;
        const user = op === Op.Phi ? block.preds[which] : block;
        if (!placed.has(arg) || !dominators.dominates(arg.block, user)) fail(node, "an operand doesn't dominate it");
        if (op !== Op.Phi && !seen.has(arg)) fail(node, "an operand comes later");
      }
      seen.add(node);
    }
  }
}

export function checkLegal(fn: Func, legality: Legality): void {
  checkSsa(fn);
  const isRegister = (type) => legality.registerTypes.includes(type);
  const uses = new Map();
  const nodes = fn.blocks.flatMap((block) => block.nodes);
  for (const node of nodes) {
    const { op, type, args } = node;
    const isTuple = GIVE_TUPLES.includes(op) && type.kind === Kind.Struct && type.fields.every(isRegister);
    if (type !== voidType && !isRegister(type) && !isTuple) fail(node, "no register holds it");
    if (!isCovered(node, legality)) fail(node, "not in the Legality");
    for (const arg of args) {
      const takesTuple = op === Op.ExtractValue ? arg.op !== Op.Aggregate : op === Op.Store && arg.op === Op.Aggregate;
      if (!isRegister(arg.type) && !takesTuple) fail(node, "no register holds an operand");
      if (arg.id !== CONSTANT) uses.set(arg, (uses.get(arg) ?? 0) + 1);
      else if (arg.op !== Op.Const && arg.op !== Op.Global && !(arg.op === Op.Undef && op === Op.Phi))
        fail(node, "a bad constant");
    }
  }
  for (const node of nodes) if (node.uses !== (uses.get(node) ?? 0)) throw new Error("a use count is wrong");
}
