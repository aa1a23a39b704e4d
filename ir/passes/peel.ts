// Copies a part of the flow graph for the threads that enter it. That is right for any part with one entry, however
// often it is done, so the passes that choose what to copy can cost time but never change a result, but by what they call known.

import { filterPreds, orderBlocks } from "../analysis/flow.js";
import { removeDeadCode } from "../analysis/uses.js";
import { FALSE, TRUE } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import { type Block, CONSTANT, type Func, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { mapList, plainList, tabulate } from "../support/lists.js";
import { finishVariables, LocalVariable } from "./ssa-construction.js";

export interface Peeling {
  /** The entry first. No block is in two peelings. */
  readonly blocks: readonly Block[];
  /** The predecessors that go on leading to the original. */
  readonly latches: readonly Block[];
  readonly times: number;
  /** The latches lead to the first copy instead, so that the loop has them all, with the original last. It then stays rolled. */
  readonly closes?: boolean;
  /** A block whose branch is known to leave such a loop only in that copy. */
  readonly exit?: { readonly tester: Block; readonly copy: number };
  /** The entry's condition is known to hold in the one copy, and to fail in the original. */
  readonly isSettled?: boolean;
}

/** It needs a function without replacements, and leaves one in order and without dead code. */
export function peel(fn: Func, peelings: readonly Peeling[]): void {
  const peeler = new Peeler(fn);
  for (const peeling of peelings) {
    const copies = tabulate(peeling.times, () => peeler.copy(peeling));
    if (peeling.closes) close(peeling, [...copies, (block) => block]);
    if (!peeling.isSettled) continue;
    const [entry] = peeling.blocks;
    copies[0](entry).terminator.args[0] = TRUE;
    entry.terminator.args[0] = FALSE;
  }
  peeler.joinCopies();
  removeDeadCode(fn);
}

/** Each of `copies` gives its own twin of a block. */
function close({ blocks, latches, exit }: Peeling, copies: readonly ((block: Block) => Block)[]): void {
  const [header] = blocks;
  for (const [index, twinOf] of copies.entries()) {
    if (exit && index !== exit.copy)
      twinOf(exit.tester).terminator.args[0] = blocks.includes(exit.tester.succs[0]) ? TRUE : FALSE;
  }
  const first = copies[0](header);
  const goesBack = header.preds.map((pred) => latches.includes(pred));
  for (const [edge, latch] of header.preds.entries()) {
    if (!goesBack[edge]) continue;
    latch.succs[latch.succs.indexOf(header)] = first;
    latch.terminator.flags |= Flag.NoUnroll;
    first.preds.push(latch);
    for (const [index, { op, args }] of header.nodes.entries())
      if (op === Op.Phi) first.nodes[index].args.push(args[edge]);
  }
  filterPreds(header, (_, edge) => !goesBack[edge]);
}

class Peeler {
  /** By the original's id, the latest last. */
  private readonly copies: (Node[] | undefined)[];
  /** Of originals and copies alike. */
  private readonly owners = new Map<Block | undefined, Peeling>();

  constructor(private readonly fn: Func) {
    this.copies = new Array(fn.nodeCount);
  }

  /** Gives what finds the twin of a block. */
  copy(peeling: Peeling): (block: Block) => Block {
    const { blocks, latches } = peeling;
    const [header] = blocks;
    const twins = new Map<Block | undefined, Block>(blocks.map((block) => [block, this.copyNodes(block)]));
    const twinOf = (block: Block) => twins.get(block) as Block;
    const mapped = (value: Node) => (twins.has(value.block) ? (this.copies[value.id]?.at(-1) as Node) : value);
    const enters = header.preds.map((pred) => !latches.includes(pred));
    for (const block of blocks) {
      const twin = twinOf(block);
      this.owners.set(block, peeling).set(twin, peeling);
      twin.preds = block === header ? block.preds.filter((_, edge) => enters[edge]) : mapList(block.preds, twinOf);
      twin.succs = mapList(block.succs, (succ) => (succ === header ? succ : (twins.get(succ) ?? succ)));
      for (const node of twin.nodes) {
        const isEntering = block === header && node.op === Op.Phi;
        node.args = isEntering ? plainList(node.args.filter((_, edge) => enters[edge])) : mapList(node.args, mapped);
      }
    }
    for (const { succs } of twinOf(header).preds) succs[succs.indexOf(header)] = twinOf(header);
    filterPreds(header, (_, edge) => !enters[edge]);
    for (const block of blocks) {
      for (const succ of block.succs) {
        if (succ !== header && twins.has(succ)) continue;
        const edge = succ.preds.indexOf(block);
        succ.preds.push(twinOf(block));
        for (const { op, args } of succ.nodes) {
          if (op !== Op.Phi) break;
          args.push(mapped(args[edge]));
        }
      }
    }
    return twinOf;
  }

  /** The copies share their originals' arguments for now. */
  private copyNodes({ name, nodes }: Block): Block {
    const twin = this.fn.addBlock(typeof name === "string" ? name : "");
    for (const node of nodes) {
      const copy = this.fn.copyNode(node);
      copy.block = twin;
      twin.nodes.push(copy);
      const others = this.copies[node.id];
      if (others) others.push(copy);
      else this.copies[node.id] = [copy];
    }
    return twin;
  }

  /** A use outside the copied blocks takes whichever copy ran last. */
  joinCopies(): void {
    const { fn, copies, owners } = this;
    const variables = new Map<Node, LocalVariable>();
    for (const block of fn.blocks) {
      for (const { op, args } of block.nodes) {
        for (let i = 0; i < args.length; i++) {
          const value = args[i];
          const others = value.id === CONSTANT ? undefined : copies[value.id];
          const place = op === Op.Phi ? block.preds[i] : block;
          if (!others || owners.get(place) === owners.get(value.block)) continue;
          let variable = variables.get(value);
          if (!variable) {
            variable = new LocalVariable(fn, value.type, value.at);
            for (const each of [value, ...others]) variable.write(each.block as Block, each);
            variables.set(value, variable);
          }
          args[i] = variable.read(place);
        }
      }
    }
    orderBlocks(fn);
    finishVariables(fn, [...variables.values()]);
  }
}
