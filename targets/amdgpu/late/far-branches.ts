// A branch reaches 128 KiB. One that must go further hops along islands of s_branch instructions, set into the code at
// even distances. Unlike a computed jump, that needs no registers and keeps SCC, and it only lengthens hazards' gaps.

import { fail } from "../../../ir/diagnostics.js";
import { sizeOf } from "../isa/encode.js";
import { type Instruction, reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { boundAfter, targetOf } from "./cfg.js";
import type { CodeBlock } from "./code.js";

// In dwords.
const REACH = 32767;
const LONGEST_INSTRUCTION = 3;
/** More than the longest run that an island must not split. */
const SLACK = 300;
/** The distances between islands to try. A hop may cross two islands, so the closer they are, the more each can hold. */
const SPANS = [24000, 12000];

const capacityAt = (span: number) => Math.floor((REACH - span - SLACK) / 2);

interface Layout {
  /** By label. */
  readonly addresses: ReadonlyMap<string, number>;
  readonly branches: readonly { block: CodeBlock; at: number; address: number; target: string }[];
  /** Before which instructions an island may go: the first such place in every SLACK dwords or less. */
  readonly gaps: readonly Place[];
}

interface Place {
  readonly block: CodeBlock;
  readonly at: number;
  readonly address: number;
}

interface Island extends Place {
  /** The label of the hop for each final target, and the label that it goes to. */
  readonly hops: Map<string, { readonly label: string; to: string }>;
}

export function relaxBranches(isa: Isa, blocks: CodeBlock[]): CodeBlock[] {
  let count = 0;
  for (const { instructions } of blocks) count += instructions.length;
  if (count * LONGEST_INSTRUCTION <= REACH) return blocks;
  const layout = layOut(isa, blocks);
  const distance = ({ address, target }: Layout["branches"][number]) =>
    Number(layout.addresses.get(target)) - address - 1;
  if (layout.branches.every((branch) => Math.abs(distance(branch)) <= REACH)) return blocks;

  for (const span of SPANS) {
    const plan = route(layout, span, blocks[0].label);
    if (!plan) continue;
    for (const { block, at, label } of plan.firstHops) {
      block.instructions[at] = { opcode: block.instructions[at].opcode, operands: { simm16: reference(label) } };
    }
    return withIslands(isa, blocks, plan.islands);
  }
  const most = capacityAt(SPANS[SPANS.length - 1]);
  return fail(`the kernel is too large: distant branches to more than ${most} blocks pass one point of its code`);
}

function layOut(isa: Isa, blocks: readonly CodeBlock[]): Layout {
  const addresses = new Map<string, number>();
  const branches: Layout["branches"][number][] = [];
  const gaps: Place[] = [];
  let address = 0;
  let nextGap = 0;
  for (const block of blocks) {
    addresses.set(block.label, address);
    const { instructions } = block;
    let lastBound = -1;
    for (let at = 0; at < instructions.length; at++) {
      const instruction = instructions[at];
      if (at > lastBound && address >= nextGap) {
        gaps.push({ block, at, address });
        nextGap = address + SLACK / 3;
      }
      const isClause = instruction.opcode.name === "S_CLAUSE";
      const bound = isClause ? Number(instruction.operands.simm16) + 1 : boundAfter(instructions, at);
      lastBound = Math.max(lastBound, at + bound);
      const target = targetOf(instruction);
      if (target !== undefined) branches.push({ block, at, address, target });
      address += sizeOf(isa, instruction) / 4;
    }
  }
  return { addresses, branches, gaps };
}

/** Undefined if an island overflows. Branches to one target share their hops. */
function route({ addresses, branches, gaps }: Layout, span: number, prefix: string) {
  const islands: Island[] = [];
  for (const gap of gaps) if (gap.address >= (islands.length + 1) * span) islands.push({ ...gap, hops: new Map() });
  const firstHops: { block: CodeBlock; at: number; label: string }[] = [];
  let labels = 0;
  // The first island after the branch.
  let ahead = 0;
  for (const { block, at, address, target } of branches) {
    while (ahead < islands.length && islands[ahead].address <= address) ahead++;
    const goal = Number(addresses.get(target));
    const isFar = (from: number) => Math.abs(goal - from) > span + SLACK;
    if (!isFar(address)) continue;
    const direction = goal > address ? 1 : -1;
    let previous: { to: string } | undefined;
    for (let index = direction > 0 ? ahead : ahead - 1; ; index += direction) {
      const { hops, address: here } = islands[index];
      const shared = hops.get(target);
      const hop = shared ?? { label: `${prefix}_hop${labels++}`, to: target };
      if (hops.set(target, hop).size >= capacityAt(span)) return undefined;
      if (previous) previous.to = hop.label;
      else firstHops.push({ block, at, label: hop.label });
      if (shared || !isFar(here)) break;
      previous = hop;
    }
  }
  return { islands: islands.filter(({ hops }) => hops.size > 0), firstHops };
}

function withIslands(isa: Isa, blocks: readonly CodeBlock[], islands: readonly Island[]): CodeBlock[] {
  const jump = (label: string): Instruction => ({
    opcode: isa.opcode("S_BRANCH"),
    operands: { simm16: reference(label) },
  });
  const result: CodeBlock[] = [];
  let next = 0;
  for (const block of blocks) {
    let { label } = block;
    let from = 0;
    for (; islands[next]?.block === block; next++) {
      const { at, hops } = islands[next];
      const shore = `${block.label}_past${next}`;
      result.push({ label, instructions: [...block.instructions.slice(from, at), jump(shore)] });
      for (const hop of hops.values()) result.push({ label: hop.label, instructions: [jump(hop.to)] });
      [label, from] = [shore, at];
    }
    result.push(label === block.label ? block : { label, instructions: block.instructions.slice(from) });
  }
  return result;
}
