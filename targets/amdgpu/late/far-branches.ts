// A branch reaches 128 KiB. One that must go further hops along islands of s_branch instructions, set into the code at
// even distances. Unlike a computed jump, that needs no registers and keeps SCC, and it only lengthens hazards' gaps.

import { fail } from "../../../ir/support/diagnostics.js";
import type { Instr } from "../../../src/machine/operand.js";
import { LONGEST_INSTRUCTION } from "../isa/encode.js";
import { BasicBlock, type Code, NO_LABEL } from "./code.js";
import { lastMeasured } from "./distances.js";

// In dwords.
const REACH = 32767;
/** More than the longest run that an island must not split. */
const SLACK = 300;
/** The distances between islands to try. A hop may cross two islands, so the closer they are, the more each can hold. */
const SPANS = [24000, 12000];

const capacityAt = (span: number) => Math.floor((REACH - span - SLACK) / 2);

interface Layout {
  /** By label. */
  readonly addresses: ReadonlyMap<number, number>;
  readonly branches: readonly { block: BasicBlock; at: number; address: number; target: number }[];
  /** Before which instructions an island may go: the first such place in every SLACK dwords or less. */
  readonly gaps: readonly Place[];
}

interface Place {
  readonly block: BasicBlock;
  readonly at: number;
  readonly address: number;
}

interface Island extends Place {
  /** The label of the hop for each final target, and the label that it goes to. */
  readonly hops: Map<number, { readonly label: number; to: number }>;
}

/** The blocks that it adds have no edges, so no pass that follows them may come later. */
export function relaxBranches(code: Code): void {
  let count = 0;
  for (const { instrs } of code.blocks) count += instrs.length;
  if (count * LONGEST_INSTRUCTION <= REACH) return;
  const layout = layOut(code);
  const distance = ({ address, target }: Layout["branches"][number]) =>
    Number(layout.addresses.get(target)) - address - 1;
  if (layout.branches.every((branch) => Math.abs(distance(branch)) <= REACH)) return;

  for (const span of SPANS) {
    const plan = route(code, layout, span);
    if (!plan) continue;
    for (const { block, at, label } of plan.firstHops) {
      block.instrs[at] = code.makeSimple(code.opcode(block.instrs[at]).name, label);
    }
    code.blocks = withIslands(code, plan.islands);
    return;
  }
  const most = capacityAt(SPANS[SPANS.length - 1]);
  fail(`the kernel is too large: distant branches to more than ${most} blocks pass one point of its code`);
}

const FAULTY_OFFSET = 0x3f;

/** Lengthens each branch that would go just so far. That may bring another to it, but none twice. */
export function avoidFaultyOffsets(code: Code): void {
  for (let again = code.isa.family.hasBranchOffsetBug; again; ) {
    const { addresses, branches } = layOut(code);
    const faulty = branches.filter(({ address, target }) => addresses.get(target) === address + 1 + FAULTY_OFFSET);
    for (const { block, at } of faulty.toReversed()) block.instrs.splice(at + 1, 0, code.makeSimple("S_NOP", 0));
    again = faulty.length > 0;
  }
}

/** How many instructions after this one nothing may come before: its clause, or those that measure a distance from it. */
function boundAfter(code: Code, instrs: readonly Instr[], at: number): number {
  const { name } = code.opcode(instrs[at]);
  if (name === "S_CLAUSE") return code.operand(instrs[at], 0) + 1;
  return lastMeasured(code, instrs, at) - at;
}

function layOut(code: Code): Layout {
  const addresses = new Map<number, number>();
  const branches: Layout["branches"][number][] = [];
  const gaps: Place[] = [];
  let address = 0;
  let nextGap = 0;
  for (const block of code.blocks) {
    addresses.set(block.label, address);
    const { instrs } = block;
    let lastBound = -1;
    for (let at = 0; at < instrs.length; at++) {
      if (at > lastBound && address >= nextGap) {
        gaps.push({ block, at, address });
        nextGap = address + SLACK / 3;
      }
      lastBound = Math.max(lastBound, at + boundAfter(code, instrs, at));
      const target = code.target(instrs[at]);
      if (target !== NO_LABEL) branches.push({ block, at, address, target });
      address += code.size(instrs[at]);
    }
  }
  return { addresses, branches, gaps };
}

/** Undefined if an island overflows. Branches to one target share their hops. */
function route(code: Code, { addresses, branches, gaps }: Layout, span: number) {
  const prefix = code.labelName(code.blocks[0].label);
  const islands: Island[] = [];
  for (const gap of gaps) if (gap.address >= (islands.length + 1) * span) islands.push({ ...gap, hops: new Map() });
  const firstHops: { block: BasicBlock; at: number; label: number }[] = [];
  let labels = 0;
  // The first island after the branch.
  let ahead = 0;
  for (const { block, at, address, target } of branches) {
    while (ahead < islands.length && islands[ahead].address <= address) ahead++;
    const goal = Number(addresses.get(target));
    const isFar = (from: number) => Math.abs(goal - from) > span + SLACK;
    if (!isFar(address)) continue;
    const direction = goal > address ? 1 : -1;
    let previous: { to: number } | undefined;
    for (let index = direction > 0 ? ahead : ahead - 1; ; index += direction) {
      const { hops, address: here } = islands[index];
      const shared = hops.get(target);
      const hop = shared ?? { label: code.newLabel(`${prefix}_hop${labels++}`), to: target };
      if (hops.set(target, hop).size >= capacityAt(span)) return undefined;
      if (previous) previous.to = hop.label;
      else firstHops.push({ block, at, label: hop.label });
      if (shared || !isFar(here)) break;
      previous = hop;
    }
  }
  return { islands: islands.filter(({ hops }) => hops.size > 0), firstHops };
}

function withIslands(code: Code, islands: readonly Island[]): BasicBlock[] {
  const result: BasicBlock[] = [];
  const add = (label: number, instrs: Instr[]) => result.push(Object.assign(new BasicBlock(label), { instrs }));
  const jump = (label: number) => code.makeSimple("S_BRANCH", label);
  let next = 0;
  let lastLabel = NO_LABEL;
  for (const block of code.blocks) {
    let { label } = block;
    if (label !== NO_LABEL) lastLabel = label;
    let from = 0;
    for (; islands[next]?.block === block; next++) {
      const { at, hops } = islands[next];
      const shore = code.newLabel(`${code.labelName(lastLabel)}_past${next}`);
      add(label, [...block.instrs.slice(from, at), jump(shore)]);
      for (const hop of hops.values()) add(hop.label, [jump(hop.to)]);
      [label, from] = [shore, at];
    }
    if (label === block.label) result.push(block);
    else add(label, block.instrs.slice(from));
  }
  return result;
}
