// Leaves the fewest branches that the order of the blocks allows, and no block that nothing reaches.

import { byteTable } from "../../../ir/tables.js";
import { reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { BasicBlock, reversePostorder, targetOf } from "./cfg.js";
import { type LateInstr, newInstr, Role, rolesOf, Trait } from "./instr.js";

const OPPOSITES = new Map(
  [
    ["S_CBRANCH_SCC0", "S_CBRANCH_SCC1"],
    ["S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"],
    ["S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ"],
  ].flatMap(([a, b]) => [[a, b] as const, [b, a] as const]),
);

/** Up to this many vector instructions cost less with no lanes than a branch round them does. */
const NOT_WORTH_SKIPPING = 6;

export function foldBranches(isa: Isa, blocks: readonly BasicBlock[]): BasicBlock[] {
  number(blocks);
  shortenPaths(blocks);
  const isReached = byteTable(blocks.length);
  for (const { index } of reversePostorder(blocks)) isReached[index] = 1;
  const reached = blocks.filter(({ index }) => isReached[index]);

  const placed: BasicBlock[] = [];
  reached.forEach((block, at) => {
    placed.push(block);
    const below = reached[at + 1];
    if (block.taken) aim(isa, block, block.taken === below);
    const { next, taken } = block;
    if (!next || next === below) return;
    const last = taken ? new BasicBlock(undefined) : block;
    if (taken) {
      block.next = last;
      placed.push(last);
    }
    const ends = next.instrs[0]?.instruction.opcode.name === "S_ENDPGM";
    last.next = ends ? undefined : next;
    last.instrs.push(ends ? newInstr(isa, "S_ENDPGM") : branchTo(isa, "S_BRANCH", next));
  });
  number(placed);
  return placed;
}

function number(blocks: readonly BasicBlock[]): void {
  for (let index = 0; index < blocks.length; index++) blocks[index].index = index;
}

/** Leads every edge past empty blocks, and drops the conditional branches that change nothing. */
function shortenPaths(blocks: readonly BasicBlock[]): void {
  const standIns = blocks.slice();
  const resolve = (block: BasicBlock | undefined) => {
    while (block && standIns[block.index] !== block) {
      block = standIns[block.index] = standIns[standIns[block.index].index];
    }
    return block;
  };
  const redirect = (block: BasicBlock) => {
    block.next = resolve(block.next);
    block.taken = resolve(block.taken);
  };
  // From the bottom up, so that nested empty branches fall in one sweep.
  for (const block of blocks.toReversed()) {
    redirect(block);
    if (block.taken && (block.taken === block.next || skipsLittle(block))) {
      block.instrs.pop();
      block.taken = undefined;
    }
    if (block.instrs.length === 0 && block.next && block.index > 0) {
      standIns[block.index] = block.next;
      block.next.label ??= block.label;
    }
  }
  for (const block of blocks) redirect(block);
}

function skipsLittle({ instrs, taken, next }: BasicBlock): boolean {
  if (!next || next.next !== taken || next.instrs.length > NOT_WORTH_SKIPPING) return false;
  return instrs[instrs.length - 1].instruction.opcode.name === "S_CBRANCH_EXECZ" && next.instrs.every(needsLanes);
}

/** With no lanes, it changes nothing. */
function needsLanes({ traits, runs }: LateInstr): boolean {
  const isPlain = (traits & (Trait.Valu | Trait.LaneWrite)) === Trait.Valu;
  return isPlain && !runs.some((run) => rolesOf(run) & Role.ScalarWrite);
}

/** Makes the conditional branch name `taken`, or with `invert` changes its sense. */
function aim(isa: Isa, block: BasicBlock, invert: boolean): void {
  const { instrs, taken, next } = block;
  const { instruction } = instrs[instrs.length - 1];
  const opposite = invert && next ? OPPOSITES.get(instruction.opcode.name) : undefined;
  if (opposite) [block.taken, block.next] = [next, taken];
  if (block.taken && (opposite || targetOf(instruction) !== block.taken.label)) {
    instrs[instrs.length - 1] = branchTo(isa, opposite ?? instruction.opcode.name, block.taken);
  }
}

function branchTo(isa: Isa, pseudo: string, { label }: BasicBlock): LateInstr {
  if (label === undefined) throw new Error("a branch needs a label to go to");
  return newInstr(isa, pseudo, { simm16: reference(label) });
}
