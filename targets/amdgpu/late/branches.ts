// Leaves the fewest branches that the order of the blocks allows, and no block that nothing reaches.

import { byteTable } from "../../../ir/support/tables.js";
import type { Instr } from "../../../src/machine/operand.js";
import { reversePostorder } from "./cfg.js";
import { BasicBlock, type Code, NO_LABEL } from "./code.js";
import { Role, rolesOf, Trait } from "./instr.js";

const OPPOSITES = new Map(
  [
    ["S_CBRANCH_SCC0", "S_CBRANCH_SCC1"],
    ["S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"],
    ["S_CBRANCH_EXECZ", "S_CBRANCH_EXECNZ"],
  ].flatMap(([a, b]) => [[a, b] as const, [b, a] as const]),
);

/** Up to this many vector instructions cost less with no lanes than a branch round them does. */
const NOT_WORTH_SKIPPING = 6;

export function foldBranches(code: Code): void {
  const { blocks } = code;
  number(blocks);
  shortenPaths(code);
  const isReached = byteTable(blocks.length);
  for (const { index } of reversePostorder(blocks)) isReached[index] = 1;
  const reached = blocks.filter(({ index }) => isReached[index]);

  const placed: BasicBlock[] = [];
  reached.forEach((block, at) => {
    placed.push(block);
    const below = reached[at + 1];
    if (block.taken) aim(code, block, block.taken === below);
    const { next, taken } = block;
    if (!next || next === below) return;
    const last = taken ? new BasicBlock() : block;
    if (taken) {
      block.next = last;
      placed.push(last);
    }
    const ends = next.instrs.length > 0 && code.opcode(next.instrs[0]).name === "S_ENDPGM";
    last.next = ends ? undefined : next;
    last.instrs.push(ends ? code.makeSimple("S_ENDPGM") : branchTo(code, "S_BRANCH", next));
  });
  number(placed);
  code.blocks = placed;
}

function number(blocks: readonly BasicBlock[]): void {
  for (let index = 0; index < blocks.length; index++) blocks[index].index = index;
}

/** Leads every edge past empty blocks, and drops the conditional branches that change nothing. */
function shortenPaths(code: Code): void {
  const { blocks } = code;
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
    if (block.taken && (block.taken === block.next || skipsLittle(code, block))) {
      block.instrs.pop();
      block.taken = undefined;
    }
    if (block.instrs.length === 0 && block.next && block.index > 0) {
      standIns[block.index] = block.next;
      if (block.next.label === NO_LABEL) block.next.label = block.label;
    }
  }
  for (const block of blocks) redirect(block);
}

function skipsLittle(code: Code, { instrs, taken, next }: BasicBlock): boolean {
  if (!next || next.next !== taken || next.instrs.length > NOT_WORTH_SKIPPING) return false;
  return (
    code.opcode(instrs[instrs.length - 1]).name === "S_CBRANCH_EXECZ" &&
    next.instrs.every((instr) => needsLanes(code, instr))
  );
}

/** With no lanes, it changes nothing. */
function needsLanes(code: Code, instr: Instr): boolean {
  const isPlain = (code.traits(instr) & (Trait.Valu | Trait.LaneWrite)) === Trait.Valu;
  return isPlain && !code.runs(instr).some((run) => rolesOf(run) & Role.ScalarWrite);
}

/** Makes the conditional branch name `taken`, or with `invert` changes its sense. */
function aim(code: Code, block: BasicBlock, invert: boolean): void {
  const { instrs, taken, next } = block;
  const branch = instrs[instrs.length - 1];
  const { name } = code.opcode(branch);
  const opposite = invert && next ? OPPOSITES.get(name) : undefined;
  if (opposite) [block.taken, block.next] = [next, taken];
  if (block.taken && (opposite || code.target(branch) !== block.taken.label)) {
    instrs[instrs.length - 1] = branchTo(code, opposite ?? name, block.taken);
  }
}

function branchTo(code: Code, pseudo: string, { label }: BasicBlock): Instr {
  if (label === NO_LABEL) throw new Error("a branch needs a label to go to");
  return code.makeSimple(pseudo, label);
}
