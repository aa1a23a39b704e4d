// Turns each switch into a balanced tree of comparisons. It runs first, so its comparisons may be of any width.

import { orderBlocks } from "../../ir/analysis/flow.js";
import { signedValue } from "../../ir/core/constants.js";
import type { Block, Func, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { IntCondition } from "../../ir/core/variants.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { mapList } from "../../ir/support/lists.js";

interface Range {
  readonly low: bigint;
  high: bigint;
  readonly to: Block;
}

/** Up to this many ranges are tested one after another. */
const CHAIN = 3;

export function lowerSwitches(fn: Func): void {
  const switches = fn.blocks.filter((block) => block.terminator.op === Op.Switch);
  if (switches.length === 0) return;
  const oldEdges = new Map<Block, number>();
  for (const { succs } of switches) for (const to of succs) oldEdges.set(to, to.preds.length);
  // For each block that ends in a test, the block whose switch it came from.
  const origins = new Map<Block, Block>();
  for (const block of switches) {
    const first = fn.blocks.length;
    lowerSwitch(new Emitter(fn, block));
    for (const test of [block, ...fn.blocks.slice(first)]) origins.set(test, block);
  }
  for (const [block, count] of oldEdges) replaceEdges(block, count, origins);
  orderBlocks(fn);
}

/** Drops the switches' edges from among the first `count`, and gives their phi arguments to the edges after those. */
function replaceEdges(block: Block, count: number, origins: ReadonlyMap<Block, Block>): void {
  const old = block.preds.slice(0, count);
  const position = new Map<Block | undefined, number>(old.map((pred, index) => [pred, index]));
  block.preds = [...old.filter((pred) => !origins.has(pred)), ...block.preds.slice(count)];
  const sources = block.preds.map((pred) => position.get(origins.get(pred) ?? pred) as number);
  for (const phi of block.nodes) {
    if (phi.op !== Op.Phi) break;
    phi.args = mapList(sources, (index) => phi.args[index]);
  }
}

function lowerSwitch(emit: Emitter): void {
  const { block } = emit;
  const [fallback] = block.succs;
  // The default may be this very block, which may hold nothing but the switch.
  const isTotal = fallback.nodes[0].op === Op.Unreachable;
  const { args, at } = block.nodes.pop() as Node;
  const [value] = args;
  const ranges = rangesOf(args, block.succs, isTotal);
  block.succs = [];
  emit.at = at;

  /** The block that decides among `part`, for a value that is known to be from `low` to `high`. */
  const blockFor = (part: Range[], low: bigint, high: bigint): Block => {
    if (part.length === 0) return fallback;
    if (part.length === 1 && (isTotal || (part[0].low === low && part[0].high === high))) return part[0].to;
    const test = emit.fn.addBlock();
    decide(test, part, low, high);
    return test;
  };

  const decide = (test: Block, part: Range[], low: bigint, high: bigint): void => {
    const [first] = part;
    if (part.length <= CHAIN) {
      const rest = blockFor(part.slice(1), first.low === low ? first.high + 1n : low, high);
      emit.block = test;
      emit.branch(contains(emit, value, first, low, high), first.to, rest);
      return;
    }
    const half = part.length >> 1;
    const pivot = part[half].low;
    const below = blockFor(part.slice(0, half), low, pivot - 1n);
    const above = blockFor(part.slice(half), pivot, high);
    emit.block = test;
    emit.branch(emit.icmp(IntCondition.Slt, value, pivot), below, above);
  };

  const end = 1n << BigInt(value.type.bits - 1);
  if (ranges.length === 0) emit.jump(fallback);
  else decide(block, ranges, -end, end - 1n);
}

/** The cases in signed order, with neighbours that go to one block merged: across gaps too, if no value is in those. */
function rangesOf(args: readonly Node[], succs: readonly Block[], isTotal: boolean): Range[] {
  const cases = args
    .slice(1)
    .map((arg, index) => ({ low: signedValue(arg), high: signedValue(arg), to: succs[index + 1] }))
    .filter(({ to }) => to !== succs[0])
    .sort((a, b) => (a.low < b.low ? -1 : 1));
  const ranges: Range[] = [];
  for (const range of cases) {
    const last = ranges.at(-1);
    if (last?.to === range.to && (isTotal || last.high + 1n === range.low)) last.high = range.high;
    else ranges.push(range);
  }
  return ranges;
}

function contains(emit: Emitter, value: Node, range: Range, low: bigint, high: bigint): Node {
  if (range.low === range.high) return emit.icmp(IntCondition.Eq, value, range.low);
  if (range.low === low) return emit.icmp(IntCondition.Sle, value, range.high);
  if (range.high === high) return emit.icmp(IntCondition.Sge, value, range.low);
  const distance = range.low === 0n ? value : emit.binary(Op.Add, value, -range.low);
  return emit.icmp(IntCondition.Ule, distance, range.high - range.low);
}
