// The flow graph of final code. A basic block is entered only at its top and left only at its bottom.

import { byteTable } from "../../../ir/tables.js";
import type { Instruction } from "../isa/instruction.js";
import type { Code, CodeBlock } from "./code.js";
import { analyze, type LateInstr, Trait } from "./instr.js";

export class BasicBlock {
  /** A branch can only be the last. */
  instrs: LateInstr[] = [];
  /** Where its conditional branch goes. */
  taken: BasicBlock | undefined = undefined;
  /** Where the wave goes otherwise, by an s_branch or by falling through. */
  next: BasicBlock | undefined = undefined;
  /** Its place in the list, once branches are folded. */
  index = -1;

  /** One without a label is entered only from the block above. */
  constructor(public label: string | undefined) {}
}

/** The label that a branch goes to. */
export function targetOf({ opcode, operands }: Instruction): string | undefined {
  const target = opcode.form.isBranch ? operands.simm16 : undefined;
  return typeof target === "object" && target.kind === "reference" ? target.symbol : undefined;
}

/** How many instructions after this one measure a distance from it, so that nothing may come between. */
export function boundAfter(instructions: readonly Instruction[], at: number): number {
  if (instructions[at].opcode.name !== "S_GETPC_B64") return 0;
  const refers = (instruction?: Instruction) =>
    Object.values(instruction?.operands ?? {}).some(
      (operand) => typeof operand === "object" && operand.kind === "reference" && operand.relocation,
    );
  let count = 0;
  while (refers(instructions[at + count + 1])) count++;
  return count;
}

/** Leaves out each s_branch, which `next` stands for. */
export function buildCfg({ isa, blocks: labelled, global }: Code): BasicBlock[] {
  const byLabel = new Map<string | undefined, BasicBlock>();
  for (const { label } of labelled) byLabel.set(label, new BasicBlock(label));
  const find = (label: string | undefined) => {
    const block = byLabel.get(label);
    if (!block) throw new Error(`a branch goes to ${label ?? "an address"}, which is not one of the kernel's blocks`);
    return block;
  };
  const [jump, end, getPc] = ["S_BRANCH", "S_ENDPGM", "S_GETPC_B64"].map((name) => isa.opcode(name));
  const blocks: BasicBlock[] = [];
  let fallsThrough: BasicBlock | undefined;
  const begin = (block: BasicBlock) => {
    if (fallsThrough) fallsThrough.next = block;
    fallsThrough = block;
    blocks.push(block);
    return block;
  };

  for (const { label, instructions } of labelled) {
    let open: BasicBlock | undefined = begin(find(label));
    for (let at = 0; at < instructions.length; at++) {
      const instruction = instructions[at];
      const { opcode } = instruction;
      open ??= begin(new BasicBlock(undefined));
      if (opcode === jump) {
        open.next = find(targetOf(instruction));
        open = fallsThrough = undefined;
        continue;
      }
      const instr = analyze(isa, instruction);
      const isGlobal = instr.traits & Trait.Flat && global?.has(instruction);
      open.instrs.push(isGlobal ? { ...instr, traits: instr.traits ^ Trait.Flat ^ Trait.Vmem } : instr);
      if (opcode === end) {
        open = fallsThrough = undefined;
      } else if (opcode === getPc) {
        // Whatever those bound to it must wait for, it waits for in their place.
        const bound = instructions.slice(at + 1, at + 1 + boundAfter(instructions, at));
        instr.runs.push(...bound.flatMap((each) => analyze(isa, each).runs));
      } else if (opcode.form.isBranch) {
        open.taken = find(targetOf(instruction));
        open = undefined;
      }
    }
  }
  return blocks;
}

export function linearize(blocks: readonly BasicBlock[]): CodeBlock[] {
  const labelled: CodeBlock[] = [];
  let instructions: Instruction[] = [];
  for (const { label, instrs } of blocks) {
    if (label !== undefined) {
      instructions = [];
      labelled.push({ label, instructions });
    }
    for (const instr of instrs) instructions.push(instr.instruction);
  }
  return labelled;
}

/** Those that the entry leads to, each before its successors but for back edges. Needs `index`. */
export function reversePostorder(blocks: readonly BasicBlock[]): BasicBlock[] {
  const seen = byteTable(blocks.length);
  const order: BasicBlock[] = [];
  const path = [blocks[0]];
  seen[0] = 1;
  while (path.length > 0) {
    const { taken, next } = path[path.length - 1];
    const unseen = taken && !seen[taken.index] ? taken : next && !seen[next.index] ? next : undefined;
    if (unseen) {
      seen[unseen.index] = 1;
      path.push(unseen);
    } else order.push(path.pop() as BasicBlock);
  }
  return order.reverse();
}
