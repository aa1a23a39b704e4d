// Makes every alloca private, and moves those of a fixed size to the entry block wherever nobody could tell. If all
// are then there, the stack never grows, and nothing need save or restore it.

import { alignmentOf } from "../core/access.js";
import { zero } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import { type Block, type CallInfo, CONSTANT, Func, type Node } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import { Space, type Type } from "../core/types.js";
import { Emitter, rewrite } from "../edit/emitter.js";

export function placeAllocas(fn: Func): void {
  if (!fn.mayHave(Trait.Alloca)) return;
  const allocas = fn.nodesWith(Trait.Alloca);
  const generic = allocas.filter(({ type }) => type.space === Space.Generic);
  for (const block of new Set(generic.map(({ block }) => block))) makePrivate(new Emitter(fn, block));
  const placed = generic.length > 0 ? fn.nodesWith(Trait.Alloca) : allocas;
  const late = placed.filter(({ block, args }) => block?.id !== 0 && args.length === 0);
  const staysLate = late.length > 0 && hoist(fn, late) < late.length;
  const grows = staysLate || placed.some(({ args }) => args.length > 0);
  if (!grows && fn.nodesWith(Trait.Intrinsic).some(isStackMark))
    rewrite(new Emitter(fn), (node) => (isStackMark(node) ? zero(node.type) : node));
}

export const isStackMark = ({ op, aux }: Node) =>
  op === Op.Intrinsic && /^llvm\.stack(save|restore)$/.test((aux as Intrinsic).name);

/** Says how many it moved. */
function hoist(fn: Func, late: readonly Node[]): number {
  const cyclic = blocksInCycles(fn);
  const outliving = outlivingAllocas(fn);
  const hoisted = new Set(late.filter((node) => !outliving.has(node) || !cyclic.has(node.block as Block)));
  for (const block of fn.blocks) block.nodes = block.nodes.filter((node) => !hoisted.has(node));
  const [entry] = fn.blocks;
  for (const node of hoisted) node.block = entry;
  entry.nodes = [...hoisted, ...entry.nodes];
  return hoisted.size;
}

/** The node that was a generic alloca becomes the cast, so that its users needn't change. */
function makePrivate(emit: Emitter): void {
  const { nodes } = emit.block;
  emit.block.nodes = [];
  for (const node of nodes) {
    if (node.op === Op.Alloca && node.type.space === Space.Generic) {
      emit.at = node.at;
      const alloca = emit.alloca(node.aux as Type, alignmentOf(node.access), node.args);
      const lifetime = emit.fn.lifetimes?.get(node);
      if (lifetime) emit.fn.lifetimes?.set(alloca, lifetime);
      node.op = Op.AddrSpaceCast;
      node.args = [alloca];
      node.aux = undefined;
      node.access = 0;
    }
    emit.place(node);
  }
}

/** Kosaraju's second walk: with blocks in order, the unclaimed blocks that reach one are those of its cycles. */
function blocksInCycles(fn: Func): Set<Block> {
  const cyclic = new Set<Block>();
  for (const head of fn.blocks) {
    const work = cyclic.has(head) ? [] : [head];
    for (let block = work.pop(); block; block = work.pop()) {
      for (const pred of block.preds) {
        if (pred.id < head.id || cyclic.has(pred)) continue;
        cyclic.add(pred).add(head);
        work.push(pred);
      }
    }
  }
  return cyclic;
}

/** Whether a user is done with the address in that argument once it has run. */
function forgetsAddress(user: Node, index: number): boolean {
  switch (user.op) {
    case Op.Load:
    case Op.MemCpy:
    case Op.MemMove:
    case Op.MemSet:
      return true;
    case Op.Store:
      return index === 1;
    case Op.AtomicRMW:
    case Op.CmpXchg:
      return index === 0;
    case Op.Call: {
      const callee = user.args[0].aux;
      const prints = callee instanceof Func && callee.name === "vprintf" && callee.blocks.length === 0;
      return prints || (user.aux as CallInfo).params[index - 1]?.byval !== undefined;
    }
    default:
      return false;
  }
}

/** The allocas whose address may still be known when they run again, so that each run needs memory of its own. */
function outlivingAllocas(fn: Func): Set<Node> {
  const outliving = new Set<Node>();
  const source = new Array<Node | undefined>(fn.nodeCount);
  const derives = ({ op }: Node) => op === Op.GEP || op === Op.AddrSpaceCast || op === Op.BitCast;
  const nodes = fn.blocks.flatMap((block) => block.nodes);
  for (const node of nodes) {
    if (node.op === Op.Alloca) source[node.id] = node;
    else if (derives(node) && node.args[0].id !== CONSTANT) source[node.id] = source[node.args[0].id];
  }
  for (const node of nodes) {
    if (derives(node)) continue;
    node.args.forEach((arg, index) => {
      const alloca = arg.id === CONSTANT ? undefined : source[arg.id];
      if (alloca && !forgetsAddress(node, index)) outliving.add(alloca);
    });
  }
  return outliving;
}
