// Finds the loops that count between constants, and the local arrays that only such counters index. A count is exact; the
// arrays are a guess about what would pay.

import { isPure } from "../analysis/effects.js";
import { foldConstant } from "../analysis/fold.js";
import { constant, isNatural, isSmall } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import type { DataLayout } from "../core/layout.js";
import { type Block, CONSTANT, type Func, type Node } from "../core/module.js";
import { hasTrait, Op, opSet, Trait } from "../core/ops.js";
import { Kind, type Type } from "../core/types.js";

/** A larger array would take more registers than a thread should have. */
export const MAX_ARRAY_BYTES = 384;
const STEPS = opSet(Op.Add, Op.Sub, Op.Mul, Op.And, Op.Or, Op.Xor, Op.Shl, Op.LShr, Op.AShr);
const isStep = (op: Op) => STEPS[op] === 1 || hasTrait(op, Trait.Division);
const ACCESSES = opSet(Op.Load, Op.Store, Op.MemCpy, Op.MemMove, Op.MemSet);

/** `phi` goes from `start` to `step`, and `test`, of `phi` or of one step from it, picks one of `succs` on every turn. */
export interface Count {
  readonly phi: Node;
  readonly start: Node;
  readonly step: Node;
  readonly test: Node;
  readonly succs: readonly Block[];
}

export function countOf(header: Block): Count | undefined {
  const edge = header.preds.length === 2 ? header.preds.findIndex(({ id }) => id >= header.id) : -1;
  if (edge < 0) return undefined;
  const latch = header.preds[edge];
  const { succs, terminator } = latch.terminator.op === Op.Br ? header : latch;
  if (terminator.op !== Op.CondBr || latch.terminator.flags & Flag.NoUnroll) return undefined;
  const [test] = terminator.args;
  if (test.op !== Op.ICmp || test.args[1].op !== Op.Const) return undefined;
  const [tested] = test.args;
  const phi = tested.op === Op.Phi ? tested : tested.args[0];
  if (phi?.op !== Op.Phi || phi.block !== header || phi.type.kind !== Kind.Int) return undefined;
  const [step, start] = [phi.args[edge], phi.args[1 - edge]];
  const steps = ({ op, args }: Node) => isStep(op) && args[0] === phi && args[1].op === Op.Const;
  if (!steps(step) || start.op !== Op.Const || (tested !== phi && !steps(tested))) return undefined;
  return { phi, start, step, test, succs };
}

/** How often the header runs, at most. */
export function tripCountOf(
  { phi, start, step, test, succs }: Count,
  body: readonly Block[],
  most: number,
): number | undefined {
  let value = start;
  const now = (node: Node) => (node === phi ? value : foldConstant(node.op, node.type, [value, node.args[1]], 0));
  for (let turns = 1; turns <= most; turns++) {
    const [next, tested] = [step, test.args[0]].map(now);
    if (next?.op !== Op.Const || tested?.op !== Op.Const) return undefined;
    const holds = foldConstant(Op.ICmp, test.type, [tested, test.args[1]], test.imm);
    if (!body.includes(succs[holds?.imm === 0 ? 1 : 0])) return turns;
    value = next;
  }
  return undefined;
}

/** The same for a counter that adds a constant, and runs long between natural numbers. It then never wraps, as a signed value. */
export function longTripCountOf(count: Count, body: readonly Block[]): number | undefined {
  const { phi, start, step, test } = count;
  const [[tested, limit], by] = [test.args, step.args[1]];
  if (step.op !== Op.Add || (tested !== phi && tested !== step)) return undefined;
  if (!isNatural(start) || !isNatural(limit) || !isSmall(by) || by.imm === 0 || tripCountOf(count, body, 1))
    return undefined;
  // Until it nears the limit, every turn's test is like the first.
  const skipped = Math.floor((limit.imm - start.imm) / by.imm) - 2;
  if (skipped < 1) return undefined;
  const near = start.imm + skipped * by.imm;
  const rest = tripCountOf({ ...count, start: constant(phi.type, near) }, body, 5);
  return rest && Math.abs(near + rest * by.imm) < 2 ** (phi.type.bits - 1) ? skipped + rest : undefined;
}

/** Marks the step and the multiples of such a counter, so that addresses can be stepped and give up their constants. */
export function markUnwrapped({ phi, start, step }: Count, turns: number, body: readonly Block[]): void {
  const most = Math.max(start.imm, Math.abs(start.imm + turns * step.args[1].imm));
  step.flags |= Flag.Nsw;
  for (const { nodes } of body)
    for (const node of nodes) {
      const { op, args } = node;
      if ((op !== Op.Shl && op !== Op.Mul) || args[0] !== phi || !isNatural(args[1])) continue;
      if (most * (op === Op.Shl ? 2 ** args[1].imm : args[1].imm) < 2 ** (phi.type.bits - 1)) node.flags |= Flag.Nsw;
    }
}

const later = (a: Node | undefined, b: Node | undefined) => (a && (!b || a.id > b.id) ? a : b);

/** The counters that keep an array in memory, and alone do so. */
export function arrayCounters(fn: Func, layout: DataLayout): Set<Node> {
  /** For each value that unrolling would make constant, the innermost counter that it follows from. */
  const counters = new Array<Node | undefined>(fn.nodeCount);
  const arrays = new Array<Node | undefined>(fn.nodeCount);
  const counterOf = ({ id }: Node) => (id === CONSTANT ? undefined : counters[id]);
  const isKnown = (value: Node) => value.op === Op.Const || counterOf(value) !== undefined;
  const stuck = new Set<Node>();
  const indexings: [array: Node, index: Node][] = [];
  for (const block of fn.blocks) {
    const phi = countOf(block)?.phi;
    if (phi) counters[phi.id] = phi;
    for (const node of block.nodes) {
      const { id, op, args } = node;
      if (op === Op.Alloca && layout.sizeOf(node.aux as Type) <= MAX_ARRAY_BYTES) arrays[id] = node;
      else if (isPure(node) && args.length > 0 && args.every(isKnown)) counters[id] = args.map(counterOf).reduce(later);
      for (const arg of args) {
        const array = arg.id === CONSTANT ? undefined : arrays[arg.id];
        if (!array || ACCESSES[op] === 1) continue;
        if (op !== Op.AddrSpaceCast && !(op === Op.GEP && args.slice(1).every(isKnown))) stuck.add(array);
        else arrays[id] = array;
        if (op === Op.GEP) indexings.push([array, args[1]]);
      }
    }
  }
  return new Set(indexings.flatMap(([array, index]) => (stuck.has(array) ? [] : (counterOf(index) ?? []))));
}
