// clang keeps a small array in a vector, and legalization reads or writes an element of that with a select for each. Where
// the index is uniform, one move that adds it to a register's number does the same. This finds such selects, and makes of
// them an `extractelement` or `insertelement` on a run of words. They may be a user's own, so every index keeps its meaning.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { constant, isSmall } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i1, i32, type Type, vectorType } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter } from "../../../ir/edit/emitter.js";
import { activeBits } from "../../../ir/passes/known-bits.js";
import type { Family } from "../isa/table.js";
import { isScalar, Mark } from "./marks.js";

/** Fewer are chosen among as cheaply, and no class of registers has more. */
const FEWEST = 8;
const MOST = 16;

export function indexRegisters(fn: Func, family: Family): void {
  // M0 has another use there.
  if (family.hasLdsBound) return;
  let changed = false;
  for (const block of fn.blocks) {
    let selects = 0;
    for (const node of block.nodes) if (isChoice(node)) selects++;
    if (selects >= FEWEST - 1) changed = new Indexer(fn, block).run() || changed;
  }
  if (changed) removeDeadCode(fn);
}

/** Between two words in VGPRs, by a scalar comparison with a constant. */
function isChoice(node: Node): boolean {
  if (node.op !== Op.Select || node.type.bits !== 32 || isScalar(node)) return false;
  const { op, args } = node.args[0];
  return op === Op.ICmp && args[0].type === i32 && isScalar(args[0]) && isSmall(args[1]);
}

/** The `index & bit` that a choice tests. */
function maskIn(node: Node): Node | undefined {
  if (!isChoice(node)) return undefined;
  const { imm, args } = node.args[0];
  const isTest = imm === IntCondition.Ne && args[1].imm === 0 && args[0].op === Op.And && isSmall(args[0].args[1]);
  return isTest && isScalar(args[0].args[0]) ? args[0] : undefined;
}

/** What a node is for each value of the index's bits from one down. */
function leavesOf(node: Node, index: Node, bit: number): Node[] {
  if (bit === 0) return [node];
  const mask = maskIn(node);
  const [clear, set] =
    mask?.args[0] === index && mask.args[1].imm === bit ? [node.args[2], node.args[1]] : [node, node];
  return [...leavesOf(clear, index, bit >> 1), ...leavesOf(set, index, bit >> 1)];
}

class Indexer {
  private readonly emit: Emitter;
  /** What each root of a tree of choices reads. All are found before any changes. */
  private readonly reads = new Map<Node, readonly Node[]>();
  /** The choices that write each element, by the last of them. */
  private readonly writes = new Map<Node, readonly Node[]>();

  constructor(
    fn: Func,
    private readonly block: Block,
  ) {
    this.emit = new Emitter(fn, block);
  }

  run(): boolean {
    const { block, emit, reads, writes } = this;
    const { nodes } = block;
    this.find(nodes);
    if (reads.size + writes.size === 0) return false;
    const held = new Set([...writes.values()].flat());
    block.nodes = [];
    for (const node of nodes) {
      emit.at = node.at;
      const [leaves, choices] = [reads.get(node), writes.get(node)];
      if (leaves) this.read(node, leaves);
      else if (choices) this.write(choices);
      else if (!held.has(node)) emit.place(node);
    }
    return true;
  }

  private find(nodes: readonly Node[]): void {
    let run: Node[] = [];
    const endRun = () => {
      if (run.length >= FEWEST) this.writes.set(run[run.length - 1], run);
      run = [];
    };
    for (const node of nodes) {
      // Only a run's own tests may lie within it, since its results all come at its end.
      if (node.op === Op.ICmp && isScalar(node.args[0]) && isSmall(node.args[1])) continue;
      if (!continues(run, node)) endRun();
      if (continues(run, node)) run.push(node);
      const [index, bit] = maskIn(node)?.args ?? [];
      if (bit?.imm !== FEWEST / 2 && bit?.imm !== MOST / 2) continue;
      const leaves = leavesOf(node, index, bit.imm);
      if (new Set(leaves).size >= FEWEST) this.reads.set(node, leaves);
    }
    endRun();
  }

  private read(root: Node, leaves: readonly Node[]): void {
    const [given] = (maskIn(root) as Node).args;
    let index = this.within(given, leaves.length);
    // Where the count is no power of two, the indices past it give what those with some bits cleared do.
    let count = leaves.length;
    while (leaves.indexOf(leaves[count - 1]) < count - 1) count--;
    const cleared = leaves.length - 1 - leaves.lastIndexOf(leaves[leaves.length - 1], count - 1);
    if (
      count < leaves.length &&
      leaves.every((leaf, i) => i < count || ((i & ~cleared) < count && leaf === leaves[i & ~cleared]))
    ) {
      const lower = this.scalar(Op.And, i32, [index, constant(i32, ~cleared)]);
      index = this.scalar(Op.Select, i32, [this.isBelow(index, count), index, lower]);
    } else count = leaves.length;
    root.op = Op.ExtractElement;
    root.args = [this.words(leaves.slice(0, count)), index];
    this.emit.place(root);
  }

  private write(choices: readonly Node[]): void {
    const { emit } = this;
    const [test, value] = choices[0].args;
    const [given] = test.args;
    const count = choices.length;
    const words = this.words(choices.map(({ args }) => args[2]));
    let index = given;
    let written = value;
    // An index past the end changes nothing: the last word gets what it has.
    if (2 ** activeBits(given) > count) {
      index = this.scalar(Op.UMin, i32, [given, constant(i32, count - 1)]);
      const last = choices[count - 1];
      written = emit.make(Op.Select, last.type, [this.isBelow(given, count), value, last.args[2]], 0, Flag.Divergent);
    }
    const changed = emit.make(Op.InsertElement, words.type, [words, written, index], 0, Flag.Divergent);
    choices.forEach((choice, at) => {
      choice.op = Op.ExtractElement;
      choice.args = [changed, constant(i32, at)];
      emit.place(choice);
    });
  }

  private within(index: Node, count: number): Node {
    return 2 ** activeBits(index) <= count ? index : this.scalar(Op.And, i32, [index, constant(i32, count - 1)]);
  }

  private isBelow(index: Node, count: number): Node {
    return this.scalar(Op.ICmp, i1, [index, constant(i32, count)], IntCondition.Ult);
  }

  private words(words: Node[]): Node {
    return this.emit.make(Op.Aggregate, vectorType(i32, words.length), words, 0, Flag.Divergent);
  }

  private scalar(op: Op, type: Type, args: Node[], imm = 0): Node {
    return this.emit.make(op, type, args, imm, Mark.Scalar);
  }
}

/** Whether a node gives the next element of a run: the one value if the one index is its place, and else what it was. */
function continues(run: readonly Node[], node: Node): boolean {
  if (!isChoice(node) || run.length === MOST) return false;
  const [{ imm, args }, value, old] = node.args;
  if (imm !== IntCondition.Eq || args[1].imm !== run.length || run.includes(old)) return false;
  return run.length === 0 || (args[0] === run[0].args[0].args[0] && value === run[0].args[1]);
}
