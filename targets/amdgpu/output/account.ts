// Tells a trace where each of a kernel's final instructions came from, and why it has its bank and its form.

import { Flag } from "../../../ir/core/flags.js";
import type { Node } from "../../../ir/core/module.js";
import { factsOf as factsOfPseudo, type Listener } from "../../../src/machine/facts.js";
import type { MachineBlock, MachineFunction, Origin } from "../../../src/machine/machine.js";
import type { Instr } from "../../../src/machine/operand.js";
import { CLASSES, scalarClass, vectorClass } from "../classes.js";
import { dwordsIn, namesRegister, namesVgpr } from "../isa/operands.js";
import type { Naming } from "../isa/print.js";
import type { Code } from "../late/code.js";
import type { Witness } from "../machine/realize.js";
import type { Obstacle } from "../machine/shrink.js";
import { isScalar } from "../select/marks.js";
import { textOf } from "./instructions.js";

interface Entry {
  readonly block: MachineBlock;
  readonly from: Instr;
  readonly obstacle?: Obstacle;
  /** The second of a dual-issue pair. */
  readonly isHalf?: boolean;
}

/** What an instruction that no rule chose is for, by its own name or that of the machine instruction that it comes from. */
const PURPOSES: readonly (readonly [RegExp, string])[] = [
  [/^S_WAITCNT(_VSCNT)?$/, "wait"],
  [/^(S_NOP|V_NOP|S_WAITCNT_DEPCTR)/, "hazard"],
  [/^S_DELAY_ALU$/, "wait"],
  [/^S_CLAUSE$/, "clause"],
  [/^(S_C?BRANCH|JUMP|S_SETPC)/, "branch"],
  [/^S_ENDPGM$/, "return"],
  [/^(SPILL|RELOAD)$/, "spill"],
  [/^(COPY|EXTRACT|SWAP|V_READFIRSTLANE_B32)$/, "copy"],
];

export class Account {
  private readonly entries = new Map<Instr, Entry>();
  /** The choices that came to nothing, by the instruction that follows them. */
  private readonly silent = new Map<Instr, Entry[]>();
  private waiting: Entry[] = [];

  constructor(private readonly fn: MachineFunction) {}

  readonly witness: Witness = (block, from, made, obstacle) => {
    if (made === undefined) {
      this.waiting.push({ block, from });
      return;
    }
    this.entries.set(made, { block, from, obstacle });
    if (this.waiting.length > 0) this.silent.set(made, this.waiting.splice(0));
  };

  tell(listener: Listener, code: Code, naming: Naming, prologue: readonly Instr[]): void {
    const instructions = code.blocks.flatMap(({ instrs }) => instrs);
    const { fn } = this;
    for (const [pair, halves] of code.joined ?? []) this.join(pair, halves);
    const originOf = (known?: Entry) => known && fn.origin(known.from);
    const told = new Set(instructions.map((instruction) => originOf(this.entries.get(instruction))));
    let [block] = fn.blocks;
    for (const instruction of instructions) {
      for (const { block: own, from, isHalf } of this.silent.get(instruction) ?? []) {
        const facts = { ...factsOfPseudo(fn, from), ...(isHalf && { reasons: ["issued in the pair that follows"] }) };
        if (!told.has(fn.origin(from))) listener(own, fn.origin(from) as Origin, "", facts);
        told.add(fn.origin(from));
      }
      const opcode = code.opcode(instruction);
      const known = this.entries.get(instruction);
      block = known?.block ?? block;
      const name = known ? fn.info(known.from).name : opcode.name;
      const usual = prologue.includes(instruction) ? "set-up" : known ? "lane mask" : "hazard";
      const cause = PURPOSES.find(([names]) => names.test(name))?.[1] ?? usual;
      const origin = originOf(known) ?? { cause, covers: [], lost: [] };
      const reasons = [bankReason(origin, name, opcode.name), known?.obstacle].filter((reason) => !!reason) as string[];
      listener(block, origin, textOf(code, instruction, naming), {
        ...factsOf(code, instruction),
        ...(reasons.length > 0 && { reasons }),
      });
    }
  }

  /** A pair's text goes with its first half, and the second is told of without any. */
  private join(pair: Instr, [first, second]: readonly [Instr, Instr]): void {
    const { entries, silent } = this;
    const [own, other] = [entries.get(first), entries.get(second)];
    if (own) entries.set(pair, own);
    const traced = other && this.fn.origin(other.from) ? [{ ...other, isHalf: true }] : [];
    silent.set(pair, [...(silent.get(first) ?? []), ...(silent.get(second) ?? []), ...traced]);
  }
}

function factsOf(code: Code, instr: Instr) {
  const opcode = code.opcode(instr);
  const registers = opcode.form.values.map(({ index }) => code.operand(instr, index)).filter(namesRegister);
  const classes = registers.map(
    (value) => CLASSES[(namesVgpr(value) ? vectorClass : scalarClass)(dwordsIn(value))].name,
  );
  return { instruction: opcode.name, variant: opcode.form.variant, registerClasses: classes };
}

function bankReason({ cause, covers }: Origin, from: string, made: string): string | undefined {
  const root: Node | undefined = covers[0];
  if (typeof cause !== "number" || !root?.block || root.type.bits === 0) return undefined;
  if (from === "COPY" || from === "EXTRACT") return "the operand must be in a register of this bank";
  if (made === "V_READFIRSTLANE_B32") return "the operand is uniform, and must be in an SGPR";
  if (root.flags & Flag.Divergent) return "divergent";
  if (isScalar(root)) return "uniform";
  return root.args.every(isScalar) ? "uniform, but no scalar rule applies" : "uniform, but an operand is in a VGPR";
}
