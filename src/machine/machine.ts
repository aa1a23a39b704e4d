// Machine IR: the one form that a function's instructions have, from selection to text or bytes. docs/divergence.md tells
// how a pass reads and edits it.

import { constant } from "../../ir/core/constants.js";
import type { Block, Func, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32 } from "../../ir/core/types.js";
import { mapList } from "../../ir/support/lists.js";
import { NOWHERE, type Sources } from "../../ir/support/sources.js";
import type { RegisterClass } from "../rules/rule.js";
import type { InstrInfo } from "./info.js";
import {
  type Instr,
  integer,
  isInteger,
  isRegister,
  type Operand,
  OperandKind,
  packOperand,
  payloadOf,
  type Register,
} from "./operand.js";
import { borrowWords, enlarged, returnWords } from "./storage.js";

/** What an operand stands for. Hooks deal in these, and so does code that needn't be quick. */
export type Referent = Register | Node | MachineBlock | string;

/** Why an instruction is there. Only a traced compile records it. */
export interface Origin {
  /** The index of the rule that chose it; otherwise what it is for, in words. */
  readonly cause: number | string;
  /** The nodes that it stands for, the root first. */
  readonly covers: Node[];
  /** The better rules that did not match, each with the first test that it failed. */
  readonly lost: readonly (readonly [rule: number, failure: string])[];
}

export interface MachinePhi {
  readonly node: Node;
  readonly result: Register;
  /** Parallel to the block's predecessors: a register, or a constant that is not in one yet. */
  readonly args: Operand[];
}

export class MachineBlock {
  phis: MachinePhi[] = [];
  body: Instr[] = [];
  /** The branches that end it; none if it falls through. */
  exits: Instr[] = [];
  /** The ways that the program counter takes. They are filled in only for a target that allocates registers. */
  preds: MachineBlock[] = [];
  succs: MachineBlock[] = [];

  constructor(
    readonly source: Block,
    /** Its index in the function's `blocks`. */
    public id = source.id,
  ) {}
}

/** The class of a register that nothing sets, and the place of one that has yet to be allocated. */
export const UNSET = -1;

/** A register's words in `registers`. */
enum Word {
  Class,
  Place,
  IsVariable,
  Count,
}

/** The i32s below this have one node each, so nothing is lost by keeping only the number. */
const SHARED_INTEGERS = 512;

export class MachineFunction {
  blocks: MachineBlock[];
  /** The registers that hold something on entry, and where it arrives. */
  readonly inputs: { readonly register: Register; readonly place: number }[] = [];
  /** The first registers have the ids of the nodes that they hold. */
  registerCount = 0;
  private registers = borrowWords();
  /** By instruction. Its operands lie in `pool` from its start to the next one's. */
  private readonly infos: InstrInfo[] = [];
  private starts = borrowWords();
  private pool = borrowWords();
  private origins: Map<Instr, Origin> | undefined = undefined;
  /** The position that new instructions get. A pass that sets it leaves it NOWHERE again. */
  at = NOWHERE;
  /** By instruction, and only if the module has source lines. */
  private readonly positions: number[] | undefined;
  private readonly referents: Referent[] = [];

  constructor(
    readonly source: Func,
    public registerClasses: readonly RegisterClass[],
    readonly sources: Sources,
  ) {
    this.blocks = mapList(source.blocks, (block) => new MachineBlock(block));
    this.positions = sources.hasLines ? [] : undefined;
    this.starts[0] = 0;
    for (let id = 0; id < source.nodeCount; id++) this.newRegister(UNSET);
  }

  /** Hands its arrays on. Nothing may read it afterwards. */
  release(): void {
    returnWords(this.pool);
    returnWords(this.starts);
    returnWords(this.registers);
  }

  // Instructions.

  /** With those that no block has any more. */
  get instrCount(): number {
    return this.infos.length;
  }

  /** A new instruction, which is in no block yet. Its results come first among the operands. */
  make(info: InstrInfo, operands: readonly Operand[], origin?: Origin): Instr {
    const instr = this.makeBlank(info, operands.length, origin);
    for (let i = 0; i < operands.length; i++) this.setOperand(instr, i, operands[i]);
    return instr;
  }

  /** The same, with so many operands, which the caller must set. */
  makeBlank(info: InstrInfo, operandCount: number, origin?: Origin): Instr {
    const instr = (this.infos.push(info) - 1) as Instr;
    const end = this.starts[instr] + operandCount;
    if (instr + 1 === this.starts.length) this.starts = enlarged(this.starts, 0);
    if (end > this.pool.length) this.pool = enlarged(this.pool, end);
    this.starts[instr + 1] = end;
    if (origin !== undefined) this.setOrigin(instr, origin);
    this.positions?.push(this.at);
    return instr;
  }

  /** The same, from the first so many words of a table. */
  makeFrom(info: InstrInfo, words: Int32Array, operandCount: number): Instr {
    const instr = this.makeBlank(info, operandCount);
    const { pool } = this;
    const start = this.starts[instr];
    for (let i = 0; i < operandCount; i++) pool[start + i] = words[i];
    return instr;
  }

  info(instr: Instr): InstrInfo {
    return this.infos[instr];
  }

  /** The operands stay as they are. */
  setInfo(instr: Instr, info: InstrInfo): void {
    this.infos[instr] = info;
  }

  operandCount(instr: Instr): number {
    return this.starts[instr + 1] - this.starts[instr];
  }

  operand(instr: Instr, index: number): Operand {
    return this.pool[this.starts[instr] + index] as Operand;
  }

  setOperand(instr: Instr, index: number, operand: Operand): void {
    this.pool[this.starts[instr] + index] = operand;
  }

  /** A copy. */
  operands(instr: Instr): Operand[] {
    const operands: Operand[] = [];
    for (let at = this.starts[instr]; at < this.starts[instr + 1]; at++) operands.push(this.pool[at] as Operand);
    return operands;
  }

  /** Copies its first so many operands to a table. */
  copyOperands(instr: Instr, count: number, words: Int32Array, to: number): void {
    const { pool } = this;
    const start = this.starts[instr];
    for (let i = 0; i < count; i++) words[to + i] = pool[start + i];
  }

  /** In every instruction. `replacements` is by register, and has a negative number for one that stays. */
  replaceRegisters(replacements: Int32Array): void {
    const { pool } = this;
    for (let at = this.starts[this.instrCount] - 1; at >= 0; at--) {
      const operand = pool[at];
      if (operand >= 0 && operand < replacements.length && replacements[operand] >= 0) pool[at] = replacements[operand];
    }
  }

  position(instr: Instr): number {
    return this.positions === undefined ? NOWHERE : this.positions[instr];
  }

  /** For an instruction that takes another's place. */
  inheritPosition(instr: Instr, from: Instr): Instr {
    if (this.positions) this.positions[instr] = this.positions[from];
    return instr;
  }

  get isTraced(): boolean {
    return this.origins !== undefined;
  }

  origin(instr: Instr): Origin | undefined {
    return this.origins?.get(instr);
  }

  private setOrigin(instr: Instr, origin: Origin): void {
    this.origins ??= new Map();
    this.origins.set(instr, origin);
  }

  // Operands.

  /** Two operands that are made for one node, block or text need not be equal. */
  operandFor(referent: Referent): Operand {
    if (typeof referent === "number") return referent;
    let kind = OperandKind.Node;
    if (typeof referent === "string") kind = OperandKind.Text;
    else if (referent instanceof MachineBlock) kind = OperandKind.Block;
    else if (referent.type === i32 && referent.op === Op.Const && referent.imm >= 0 && referent.imm < SHARED_INTEGERS)
      return integer(referent.imm);
    return packOperand(kind, this.referents.push(referent) - 1);
  }

  referent(operand: Operand): Referent {
    if (isRegister(operand)) return operand;
    return isInteger(operand) ? constant(i32, payloadOf(operand)) : this.referents[payloadOf(operand)];
  }

  referentsOf(instr: Instr): Referent[] {
    return this.operands(instr).map((operand) => this.referent(operand));
  }

  node(operand: Operand): Node {
    return this.referent(operand) as Node;
  }

  /** `node(operand).imm`. */
  imm(operand: Operand): number {
    return isInteger(operand) ? payloadOf(operand) : (this.referents[payloadOf(operand)] as Node).imm;
  }

  block(operand: Operand): MachineBlock {
    return this.referents[payloadOf(operand)] as MachineBlock;
  }

  text(operand: Operand): string {
    return this.referents[payloadOf(operand)] as string;
  }

  // Registers.

  /** Allocation leaves alone a register that has a place already: that is how to name one such as a stack pointer. */
  newRegister(registerClass: number, place = UNSET): Register {
    const at = this.registerCount * Word.Count;
    if (at + Word.Count > this.registers.length) this.registers = enlarged(this.registers, 0);
    const { registers } = this;
    registers[at + Word.Class] = registerClass;
    registers[at + Word.Place] = place;
    registers[at + Word.IsVariable] = 0;
    return this.registerCount++ as Register;
  }

  /** An index into `registerClasses`. */
  classOf(register: Register): number {
    return this.registers[register * Word.Count + Word.Class];
  }

  setClass(register: Register, registerClass: number): void {
    this.registers[register * Word.Count + Word.Class] = registerClass;
  }

  /** Its first unit in its bank. */
  placeOf(register: Register): number {
    return this.registers[register * Word.Count + Word.Place];
  }

  setPlace(register: Register, place: number): void {
    this.registers[register * Word.Count + Word.Place] = place;
  }

  /** It is one of the few that are set in more than one place. The first setting dominates the rest, and every use. */
  isVariable(register: Register): boolean {
    return this.registers[register * Word.Count + Word.IsVariable] === 1;
  }

  makeVariable(register: Register): void {
    this.registers[register * Word.Count + Word.IsVariable] = 1;
  }
}

/** Marks the registers among an instruction's operands from the `first` on. */
export function markRegisters(fn: MachineFunction, instr: Instr, first: number, marks: Uint8Array): void {
  for (let i = fn.operandCount(instr) - 1; i >= first; i--) {
    const operand = fn.operand(instr, i);
    if (isRegister(operand)) marks[operand] = 1;
  }
}

/** The register that a node's own value goes to. */
export const registerOf = (node: Node) => node.id as Register;

/** Gives the blocks the edges that the IR has. */
export function linkBlocks({ blocks }: MachineFunction): void {
  for (const block of blocks) {
    block.preds = mapList(block.source.preds, ({ id }) => blocks[id]);
    block.succs = mapList(block.source.succs, ({ id }) => blocks[id]);
  }
}
