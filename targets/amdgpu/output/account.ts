// Tells a trace where each of a kernel's final instructions came from, and why it has its bank and its form.

import type { Node } from "../../../ir/module.js";
import { Flag } from "../../../ir/ops.js";
import { factsOf as factsOfPseudo, type Listener } from "../../../src/machine/facts.js";
import type { MachineBlock, MachineFunction, Origin } from "../../../src/machine/machine.js";
import type { Instr } from "../../../src/machine/operand.js";
import { CLASSES, scalarClass, vectorClass } from "../classes.js";
import { isRegister } from "../isa/check.js";
import type { Instruction } from "../isa/instruction.js";
import { printInstruction } from "../isa/print.js";
import type { Code } from "../late/code.js";
import type { Witness } from "../machine/realize.js";
import type { Obstacle } from "../machine/shrink.js";
import { isScalar } from "../select/marks.js";

interface Entry {
  readonly block: MachineBlock;
  readonly from: Instr;
  readonly obstacle?: Obstacle;
}

/** What an instruction that no rule chose is for, by its own name or that of the machine instruction that it comes from. */
const PURPOSES: readonly (readonly [RegExp, string])[] = [
  [/^S_WAITCNT(_VSCNT)?$/, "wait"],
  [/^(S_NOP|V_NOP|S_WAITCNT_DEPCTR|S_DELAY_ALU)/, "hazard"],
  [/^S_CLAUSE$/, "clause"],
  [/^(S_C?BRANCH|JUMP|S_SETPC)/, "branch"],
  [/^S_ENDPGM$/, "return"],
  [/^(SPILL|RELOAD)$/, "spill"],
  [/^(COPY|EXTRACT|SWAP|V_READFIRSTLANE_B32)$/, "copy"],
];

export class Account {
  private readonly entries = new Map<Instruction, Entry>();
  /** The choices that came to nothing, by the instruction that follows them. */
  private readonly silent = new Map<Instruction, Entry[]>();
  private waiting: Entry[] = [];

  constructor(private readonly fn: MachineFunction) {}

  readonly witness: Witness = (block, from, made, obstacle) => {
    if (!made) {
      this.waiting.push({ block, from });
      return;
    }
    this.entries.set(made, { block, from, obstacle });
    if (this.waiting.length > 0) this.silent.set(made, this.waiting.splice(0));
  };

  tell(listener: Listener, { isa, blocks }: Code, entry: MachineBlock, prologue: readonly Instruction[]): void {
    const instructions = blocks.flatMap((block) => block.instructions);
    const { fn } = this;
    const originOf = (known?: Entry) => known && fn.origin(known.from);
    const told = new Set(instructions.map((instruction) => originOf(this.entries.get(instruction))));
    let block = entry;
    for (const instruction of instructions) {
      for (const { block: own, from } of this.silent.get(instruction) ?? []) {
        if (!told.has(fn.origin(from))) listener(own, fn.origin(from) as Origin, "", factsOfPseudo(fn, from));
        told.add(fn.origin(from));
      }
      const known = this.entries.get(instruction);
      block = known?.block ?? block;
      const name = known ? fn.info(known.from).name : instruction.opcode.name;
      const usual = prologue.includes(instruction) ? "set-up" : known ? "lane mask" : "hazard";
      const cause = PURPOSES.find(([names]) => names.test(name))?.[1] ?? usual;
      const origin = originOf(known) ?? { cause, covers: [], lost: [] };
      const reasons = [bankReason(origin, name, instruction), known?.obstacle].filter((reason) => !!reason) as string[];
      listener(block, origin, printInstruction(isa, instruction), {
        ...factsOf(instruction),
        ...(reasons.length > 0 && { reasons }),
      });
    }
  }
}

function factsOf({ opcode, operands }: Instruction) {
  const registers = opcode.form.values.map(({ name }) => operands[name]).filter(isRegister);
  const classes = registers.map(({ file, dwords }) => CLASSES[(file === "v" ? vectorClass : scalarClass)(dwords)].name);
  return { instruction: opcode.name, variant: opcode.form.variant, registerClasses: classes };
}

function bankReason({ cause, covers }: Origin, from: string, { opcode }: Instruction): string | undefined {
  const root: Node | undefined = covers[0];
  if (typeof cause !== "number" || !root?.block || root.type.bits === 0) return undefined;
  if (from === "COPY" || from === "EXTRACT") return "the operand must be in a register of this bank";
  if (opcode.name === "V_READFIRSTLANE_B32") return "the operand is uniform, and must be in an SGPR";
  if (root.flags & Flag.Divergent) return "divergent";
  if (isScalar(root)) return "uniform";
  return root.args.every(isScalar) ? "uniform, but no scalar rule applies" : "uniform, but an operand is in a VGPR";
}
