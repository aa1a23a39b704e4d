// The flow graph of final code.

import { byteTable } from "../../../ir/support/tables.js";
import type { Instr } from "../../../src/machine/operand.js";
import type { Opcode } from "../isa/instruction.js";
import { BasicBlock, type Code } from "./code.js";
import { Trait } from "./instr.js";

/** Cuts a row of labels and instructions into the code's blocks. It leaves out each s_branch, which `next` stands for. */
export class CfgBuilder {
  private readonly byLabel: BasicBlock[] = [];
  private readonly jump: Opcode;
  private readonly end: Opcode;
  private open: BasicBlock | undefined = undefined;
  private fallsThrough: BasicBlock | undefined = undefined;

  constructor(private readonly code: Code) {
    this.jump = code.isa.opcode("S_BRANCH");
    this.end = code.isa.opcode("S_ENDPGM");
  }

  label(label: number): void {
    this.open = this.begin(this.blockAt(label));
  }

  add(instr: Instr): void {
    const { opcode, form, traits } = this.code.info(instr);
    this.open ??= this.begin(new BasicBlock());
    const { open } = this;
    if (opcode === this.jump) open.next = this.targetOf(instr);
    else open.instrs.push(instr);
    if (opcode === this.jump || opcode === this.end) this.open = this.fallsThrough = undefined;
    else if (traits & Trait.Transfer) {
      this.open = undefined;
      if (!(traits & Trait.Returns)) this.fallsThrough = undefined;
    } else if (form.isBranch) {
      open.taken = this.targetOf(instr);
      this.open = undefined;
    }
  }

  /** Whether that instruction was the last to be added, and no label has come since. */
  endsWith(instr: Instr): boolean {
    return this.open?.instrs.at(-1) === instr;
  }

  removeLast(): void {
    this.open?.instrs.pop();
  }

  /** Inline assembly adds labels as it goes. */
  private blockAt(label: number): BasicBlock {
    while (this.byLabel.length < this.code.labelCount) this.byLabel.push(new BasicBlock(this.byLabel.length));
    return this.byLabel[label];
  }

  private begin(block: BasicBlock): BasicBlock {
    if (this.fallsThrough) this.fallsThrough.next = block;
    this.fallsThrough = block;
    this.code.blocks.push(block);
    return block;
  }

  private targetOf(instr: Instr): BasicBlock {
    const block = this.blockAt(this.code.target(instr));
    if (!block) throw new Error("a branch goes to an address, which is not one of the kernel's blocks");
    return block;
  }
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
