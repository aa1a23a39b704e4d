// The flow graph of final code. A stretch is entered only at its top and left only at its bottom.

import { byteTable } from "../../../ir/tables.js";
import type { Instruction } from "../isa/instruction.js";
import type { Code, CodeBlock } from "./code.js";
import { type Step, stepOf, Trait } from "./steps.js";

export class Stretch {
  /** A branch can only be the last. */
  steps: Step[] = [];
  /** Where its conditional branch goes. */
  taken: Stretch | undefined = undefined;
  /** Where the wave goes otherwise, by an s_branch or by falling through. */
  next: Stretch | undefined = undefined;
  /** Its place in the list, once branches are tidy. */
  index = -1;

  /** One without a label is entered only from the stretch above. */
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
export function stretchesOf({ isa, blocks, global }: Code): Stretch[] {
  const byLabel = new Map<string | undefined, Stretch>();
  for (const { label } of blocks) byLabel.set(label, new Stretch(label));
  const find = (label: string | undefined) => {
    const stretch = byLabel.get(label);
    if (!stretch) throw new Error(`a branch goes to ${label ?? "an address"}, which is not one of the kernel's blocks`);
    return stretch;
  };
  const [jump, end, getPc] = ["S_BRANCH", "S_ENDPGM", "S_GETPC_B64"].map((name) => isa.opcode(name));
  const stretches: Stretch[] = [];
  let fallsThrough: Stretch | undefined;
  const begin = (stretch: Stretch) => {
    if (fallsThrough) fallsThrough.next = stretch;
    fallsThrough = stretch;
    stretches.push(stretch);
    return stretch;
  };

  for (const { label, instructions } of blocks) {
    let open: Stretch | undefined = begin(find(label));
    for (let at = 0; at < instructions.length; at++) {
      const instruction = instructions[at];
      const { opcode } = instruction;
      open ??= begin(new Stretch(undefined));
      if (opcode === jump) {
        open.next = find(targetOf(instruction));
        open = fallsThrough = undefined;
        continue;
      }
      const step = stepOf(isa, instruction);
      const isGlobal = step.traits & Trait.Flat && global?.has(instruction);
      open.steps.push(isGlobal ? { ...step, traits: step.traits ^ Trait.Flat ^ Trait.Vmem } : step);
      if (opcode === end) {
        open = fallsThrough = undefined;
      } else if (opcode === getPc) {
        // Whatever those bound to it must wait for, it waits for in their place.
        const bound = instructions.slice(at + 1, at + 1 + boundAfter(instructions, at));
        step.runs.push(...bound.flatMap((each) => stepOf(isa, each).runs));
      } else if (opcode.form.isBranch) {
        open.taken = find(targetOf(instruction));
        open = undefined;
      }
    }
  }
  return stretches;
}

export function blocksOf(stretches: readonly Stretch[]): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let instructions: Instruction[] = [];
  for (const { label, steps } of stretches) {
    if (label !== undefined) {
      instructions = [];
      blocks.push({ label, instructions });
    }
    for (const step of steps) instructions.push(step.instruction);
  }
  return blocks;
}

/** Those that the entry leads to, each before its successors but for back edges. Needs `index`. */
export function inFlowOrder(stretches: readonly Stretch[]): Stretch[] {
  const seen = byteTable(stretches.length);
  const order: Stretch[] = [];
  const path = [stretches[0]];
  seen[0] = 1;
  while (path.length > 0) {
    const { taken, next } = path[path.length - 1];
    const unseen = taken && !seen[taken.index] ? taken : next && !seen[next.index] ? next : undefined;
    if (unseen) {
      seen[unseen.index] = 1;
      path.push(unseen);
    } else order.push(path.pop() as Stretch);
  }
  return order.reverse();
}
