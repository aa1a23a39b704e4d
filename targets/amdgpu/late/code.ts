// A kernel's final instructions, as the late passes take and leave them. They are instructions of its machine IR, whose
// opcodes are real. Each has the operands that isa/operands.ts lays out, then its traits, then its runs of registers.

import { intTable } from "../../../ir/support/tables.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import type { Instr, Operand } from "../../../src/machine/operand.js";
import type { Instruction, Opcode, Reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import {
  ABSENT,
  dwordsIn,
  FIRST_VGPR,
  MOST_OPERANDS,
  namesLiteral,
  namesRegister,
  namesSymbol,
  packOperands,
  registerAt,
  slotOf,
} from "../isa/operands.js";
import { FIRST_HARDWARE, type RealInfo, Role, realInfoOf, runOf, Trait } from "./instr.js";

export const NO_LABEL = -1;

const VCC = 106;
const M0 = 124;
const WHOLE_DWORD = 6;
const RESULT_OP_SEL = 8;
const VA_VDST = 0xf000;

const gathered = new Int32Array(MOST_OPERANDS);

/** It is entered only at its top and left only at its bottom. */
export class BasicBlock {
  /** A branch can only be the last. */
  instrs: Instr[] = [];
  /** Where its conditional branch goes. */
  taken: BasicBlock | undefined = undefined;
  /** Where the wave goes otherwise, by an s_branch or by falling through. */
  next: BasicBlock | undefined = undefined;
  /** Its place in the list, once branches are folded. */
  index = -1;

  /** One without a label is entered only from the block above. */
  constructor(public label = NO_LABEL) {}
}

export class Code {
  /**
   * In the order of their addresses; the first is the entry. A pass may add, drop and replace instructions. Those that it
   * keeps stay the same, and a trace follows them.
   */
  blocks: BasicBlock[] = [];
  /** What its symbolic literals number. */
  readonly references: Reference[] = [];
  /** The labels that are not simply called by their numbers. */
  readonly labelNames = new Map<number, string>();
  /** It is a device function. */
  isCallee = false;
  /** Every trait that some instruction has had. */
  traitsSeen = 0;
  hasMatrixProducts = false;
  hasDotProducts = false;
  /** For a trace: the two instructions that each dual-issue pair was made of. */
  joined: Map<Instr, readonly [Instr, Instr]> | undefined = undefined;
  private readonly seconds = new Map<Instr, Instr>();
  /** A pass mostly makes one kind of instruction, over and over. */
  private lastName = "";
  private lastInfo: RealInfo | undefined = undefined;

  /** The first labels are the ids of the function's blocks. */
  constructor(
    readonly isa: Isa,
    private readonly fn: MachineFunction,
    public labelCount: number,
  ) {}

  newLabel(name: string): number {
    this.labelNames.set(this.labelCount, name);
    return this.labelCount++;
  }

  labelName(label: number): string {
    return this.labelNames.get(label) ?? String(label);
  }

  // Reading.

  info(instr: Instr): RealInfo {
    return this.fn.info(instr) as RealInfo;
  }

  opcode(instr: Instr): Opcode {
    return this.info(instr).opcode;
  }

  operand(instr: Instr, index: number): number {
    return this.fn.operand(instr, index);
  }

  /** Slower, by its name in the records. */
  operandNamed(instr: Instr, name: string): number {
    return this.operand(
      instr,
      this.opcode(instr).form.operands.findIndex((operand) => operand.name === name),
    );
  }

  /** A copy, with the literal, that `make` takes. */
  operands(instr: Instr): Int32Array {
    const operands = intTable(MOST_OPERANDS);
    this.copyOperands(instr, operands, 0);
    return operands;
  }

  copyOperands(instr: Instr, operands: Int32Array, to: number): void {
    this.fn.copyOperands(instr, this.info(instr).length, operands, to);
  }

  traits(instr: Instr): number {
    return this.operand(instr, this.info(instr).length);
  }

  /** `operand` gives its runs from this index up to `runsEnd`. */
  runsStart(instr: Instr): number {
    return this.info(instr).length + 1;
  }

  runsEnd(instr: Instr): number {
    return this.fn.operandCount(instr);
  }

  runs(instr: Instr): number[] {
    return this.fn.operands(instr).slice(this.runsStart(instr));
  }

  /** The label that a branch goes to, or NO_LABEL. */
  target(instr: Instr): number {
    const { target } = this.info(instr).form;
    return target < 0 ? NO_LABEL : this.operand(instr, target);
  }

  /** The second half, if it is a dual-issue pair. */
  second(instr: Instr): Instr | undefined {
    return this.info(instr).isPaired ? this.seconds.get(instr) : undefined;
  }

  position(instr: Instr): number {
    return this.fn.position(instr);
  }

  /** In words. */
  size(instr: Instr): number {
    const { encoding, values } = this.opcode(instr).form;
    const own = encoding.words.length + Number(values.some(({ index }) => namesLiteral(this.operand(instr, index))));
    const second = this.second(instr);
    return second === undefined ? own : Math.max(own, this.size(second));
  }

  hasSymbol(instr: Instr): boolean {
    return this.opcode(instr).form.values.some(({ index }) => namesSymbol(this.operand(instr, index)));
  }

  // Making. A new instruction is in no block yet.

  infoNamed(pseudo: string): RealInfo {
    if (pseudo !== this.lastName) {
      this.lastInfo = realInfoOf(this.isa, this.isa.opcode(pseudo));
      this.lastName = pseudo;
    }
    return this.lastInfo as RealInfo;
  }

  /** From all its operands, with the literal. The table must have MOST_OPERANDS words, and the rest are overwritten. */
  make(info: RealInfo, operands: Int32Array): Instr {
    const { length, touches, implicit, immediate } = info;
    let { traits } = info;
    let end = length + 1;
    for (let i = 0; i < touches.length; i++) {
      const { index, partner, scalar, vector } = touches[i];
      const value = operands[index] === ABSENT ? operands[partner] : operands[index];
      if (!namesRegister(value)) continue;
      const slot = slotOf(value);
      const roles = slot < FIRST_VGPR ? scalar : vector;
      operands[end++] = runOf(value, roles);
      if (roles !== Role.ScalarWrite) continue;
      if (slot === M0) traits |= Trait.WritesM0;
      else if ((slot & ~1) === VCC) traits |= dwordsIn(value) === 2 ? Trait.WritesVcc : Trait.WritesHalfOfVcc;
    }
    for (let i = 0; i < implicit.length; i++) operands[end++] = implicit[i];
    if (immediate === "hwreg") operands[end++] = hardwareRun(traits, operands[info.immediateAt]);
    else if (immediate !== "") traits |= traitsOfImmediate(immediate, operands[info.immediateAt]);
    operands[length] = traits;
    this.traitsSeen |= traits;
    if (info.passes > 0) this.hasMatrixProducts = true;
    else if (info.isDot) this.hasDotProducts = true;
    return this.fn.makeFrom(info, operands, end);
  }

  /** One whose only operand, if it has any, is a number or a label. */
  makeSimple(pseudo: string, immediate = 0): Instr {
    gathered[0] = immediate;
    gathered[1] = 0;
    return this.make(this.infoNamed(pseudo), gathered);
  }

  /** Slower, from operands by name. A branch's label is a number. */
  makeNamed(pseudo: string, operands: Instruction["operands"]): Instr {
    const info = this.infoNamed(pseudo);
    packOperands(
      this.isa.family,
      { opcode: info.opcode, operands },
      gathered,
      (target) => this.references.push(target) - 1,
    );
    return this.make(info, gathered);
  }

  /** A dual-issue pair, which reads as its first half and has the runs of both. */
  makePair(first: Instr, second: Instr): Instr {
    const { fn } = this;
    let count = fn.operandCount(first);
    fn.copyOperands(first, count, gathered, 0);
    for (let at = this.runsStart(second); at < this.runsEnd(second); at++) gathered[count++] = fn.operand(second, at);
    const pair = fn.makeFrom(this.info(first), gathered, count);
    this.seconds.set(pair, second);
    return pair;
  }

  /** A copy, with a run that no operand names. */
  touching(instr: Instr, run: number): Instr {
    return this.fn.make(this.info(instr), [...this.fn.operands(instr), run as Operand]);
  }

  /** Gives a new instruction the source line of the one that it replaces. */
  inPlaceOf(old: Instr, made: Instr): Instr {
    return this.fn.inheritPosition(made, old);
  }

  setTraits(instr: Instr, traits: number): void {
    this.fn.setOperand(instr, this.info(instr).length, traits as Operand);
    this.traitsSeen |= traits;
  }
}

function hardwareRun(traits: number, immediate: number): number {
  const roles = traits & Trait.Returns ? Role.HardwareRead : Role.HardwareWrite;
  return runOf(registerAt(FIRST_HARDWARE + (immediate & 63)), roles);
}

function traitsOfImmediate(kind: RealInfo["immediate"], value: number): number {
  switch (kind) {
    case "dst_sel":
      return value === WHOLE_DWORD ? 0 : Trait.WritesPart;
    case "op_sel":
      return value & RESULT_OP_SEL ? Trait.WritesPart : 0;
    case "op_sel_hi":
      // LLVM keeps this bit of a packed operation where it keeps a result's op_sel, and waits for both alike.
      return value & 1 ? Trait.WritesPart : 0;
    default:
      return value & VA_VDST ? 0 : Trait.DrainsValu;
  }
}
