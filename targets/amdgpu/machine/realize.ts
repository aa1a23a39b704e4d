// Turns allocated machine IR into the family's real instructions, each in its shortest form.

import { spaceOf } from "../../../ir/core/access.js";
import { Flag } from "../../../ir/core/flags.js";
import type { GlobalValue } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { fail } from "../../../ir/support/diagnostics.js";
import { NOWHERE } from "../../../ir/support/sources.js";
import { CALL, RETURN } from "../../../src/calls/instructions.js";
import type { MachineBlock, MachineFunction } from "../../../src/machine/machine.js";
import {
  type Instr,
  isBlock,
  isInteger,
  isRegister,
  isText,
  type Operand,
  type Register,
} from "../../../src/machine/operand.js";
import { COPY, EXTRACT, JUMP, RELOAD, SPILL, SWAP } from "../../../src/machine/pseudos.js";
import { duties } from "../abi/convention.js";
import type { Linkage } from "../abi/linkage.js";
import { dwordsOf, isVectorClass } from "../classes.js";
import { isAssembly } from "../intrinsics/inline-asm.js";
import { LARGEST_INLINE, ZERO } from "../isa/constants.js";
import { type Form, type Instruction, reference, register, type ValueInfo } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import {
  ABSENT,
  MODIFIERS_BIT,
  MOST_OPERANDS,
  namesVgpr,
  packRegister,
  registerAt,
  setConstant,
  sgpr,
  slotOf,
  unpackRegister,
  vgpr,
} from "../isa/operands.js";
import { CfgBuilder } from "../late/cfg.js";
import { Code } from "../late/code.js";
import { Trait } from "../late/instr.js";
import { type MemoryOperation, memorySequence } from "../late/memory-model.js";
import { SCRATCH_BUFFER } from "../select/addresses.js";
import type { Frame } from "./allocate.js";
import { assembleInline } from "./assemble-inline.js";
import { FrameCode } from "./frame.js";
import { INDEXED_READ, INDEXED_WRITE, indexedMove } from "./indexed-moves.js";
import { move, moveWord, pairedMove } from "./moves.js";
import type { Plan, Plans, Realization } from "./plans.js";
import { type Obstacle, shortFormOf, whyLong } from "./shrink.js";
import { constantFor, wordOf } from "./words.js";

/** Hears where each instruction comes from. Without `made`, the machine instruction came to nothing. */
export type Witness = (block: MachineBlock, from: Instr, made?: Instr, obstacle?: Obstacle) => void;

const BARRIER: MemoryOperation = { op: Op.Barrier, access: 0, flags: 0, imm: 0 };

/** For the instruction at hand: the real operand for each of its own that is a register, and those of the real one. */
const registers = new Int32Array(MOST_OPERANDS);
const operands = new Int32Array(MOST_OPERANDS);

export class Realizer {
  /** How many SGPRs the code uses. */
  sgprs: number;
  readonly code: Code;
  private readonly isa: Isa;
  private readonly exec: number;
  private readonly out: CfgBuilder;
  private readonly frameCode: FrameCode;
  /** What the prologue is made of, while it is being made. */
  private prologue: Instr[] | undefined = undefined;
  /** What is being realized. */
  private block: MachineBlock;
  private instr = 0 as Instr;
  private lastMove: Instr | undefined = undefined;

  constructor(
    private readonly fn: MachineFunction,
    private readonly plans: Plans,
    private readonly frame: Frame,
    linkage: Linkage,
    private readonly symbolOf: (global: GlobalValue) => string,
    private readonly witness: Witness | undefined,
  ) {
    this.isa = plans.isa;
    this.exec = packRegister(plans.isa.implicit("exec"));
    this.sgprs = frame.sgprs;
    this.code = new Code(plans.isa, fn, fn.blocks.length);
    this.code.isCallee = !linkage.isKernel;
    if (witness) this.code.joined = new Map();
    this.out = new CfgBuilder(this.code);
    this.block = fn.blocks[0];
    this.frameCode = new FrameCode(plans.isa, linkage, frame, {
      emit: (pseudo, named) => this.emit(pseudo, named),
      setWord: (to, word) => this.push(moveWord(this.code, packRegister(to), word)),
      spare: () => unpackRegister(this.spare()),
    });
  }

  /** It adds the frame's part to the prologue. */
  run(prologue: Instr[]): void {
    this.prologue = prologue;
    this.frameCode.prologue();
    this.prologue = undefined;
    for (const block of this.fn.blocks) {
      const { id, body, exits } = block;
      this.block = block;
      this.out.label(id);
      if (id === 0) for (const instr of prologue) this.out.add(instr);
      for (let i = 0; i < body.length; ) i += this.add(body, i);
      for (let i = 0; i < exits.length; ) i += this.add(exits, i);
    }
    this.fn.at = NOWHERE;
  }

  /** Gives how many of the instructions it took. */
  private add(instrs: readonly Instr[], at: number): number {
    const instr = instrs[at];
    const info = this.fn.info(instr);
    const plan = this.plans.of(info);
    this.instr = instr;
    this.fn.at = this.fn.position(instr);
    if (plan) this.addReal(instr, plan);
    else if (info === SPILL || info === RELOAD) return this.addSpills(instrs, at);
    else this.addPseudo(instr);
    return 1;
  }

  /** Those of neighbouring registers and slots are one access. */
  private addSpills(instrs: readonly Instr[], at: number): number {
    const { fn, frameCode } = this;
    const info = fn.info(instrs[at]);
    const unitOf = (i: number) => this.register(fn.operand(instrs[at + i], 0) as Register);
    const slotAt = (i: number) => fn.imm(fn.operand(instrs[at + i], 1));
    const follows = (i: number) =>
      fn.info(instrs[at + i]) === info && unitOf(i) === unitOf(0) + i && slotAt(i) === slotAt(0) + i;
    const first = unpackRegister(unitOf(0));
    const most = Math.min(frameCode.widestSpill(first, slotAt(0)), instrs.length - at);
    let count = 1;
    while (count < most && follows(count)) count++;
    frameCode.spill(register(first.file, first.index, count), slotAt(0), info === SPILL);
    return count;
  }

  private addReal(instr: Instr, plan: Plan): void {
    const { fn, plans } = this;
    for (let i = fn.operandCount(instr) - 1; i >= 0; i--) {
      const operand = fn.operand(instr, i);
      if (isRegister(operand)) registers[i] = this.register(operand);
      else registers[i] = isText(operand) ? this.named(fn.text(operand), plan.values[i]?.dwords) : ABSENT;
    }
    const short = shortFormOf(fn, instr, plan, registers, plans);
    const { real, from, modifiersFrom } = short ?? plan;
    this.gather(instr, plan, real.form, real.defaults, from, modifiersFrom);
    if (plan.access >= 0) this.addAccess(plan, fn.node(fn.operand(instr, plan.access)));
    else if (real.traits & Trait.Barrier) this.addAccess(plan, BARRIER);
    else
      this.push(
        this.code.make(real, operands),
        this.witness && !short ? whyLong(fn, instr, plan, registers, plans) : undefined,
      );
  }

  /** Fills `operands`. */
  private gather(
    instr: Instr,
    plan: Plan,
    form: Form,
    defaults: Int32Array,
    from: Realization["from"],
    modifiersFrom: Realization["from"],
  ): void {
    const { fn } = this;
    operands[from.length] = 0;
    for (let i = 0; i < from.length; i++) {
      const source = from[i];
      if (source < 0) operands[i] = defaults[i];
      else if (registers[source] !== ABSENT) operands[i] = registers[source];
      else {
        const operand = fn.operand(instr, source);
        const value = plan.values[source];
        if (value === undefined) operands[i] = isBlock(operand) ? fn.block(operand).id : fn.imm(operand);
        else this.setConstant(form, form.operands[i] as ValueInfo, operand, value);
      }
      if (modifiersFrom[i] >= 0) operands[i] |= fn.imm(fn.operand(instr, modifiersFrom[i])) << MODIFIERS_BIT;
    }
  }

  /** `given` is the long form's operand, and `slot` that of the form that is taken. */
  private setConstant(form: Form, slot: ValueInfo, operand: Operand, given: ValueInfo): void {
    const { fn } = this;
    if (isInteger(operand) && fn.imm(operand) <= LARGEST_INLINE && slot.takesInline)
      operands[slot.index] = ZERO + fn.imm(operand);
    else setConstant(this.isa.family, form, operands, slot, constantFor(fn.node(operand), given));
  }

  private addAccess({ real, info }: Plan, memory: MemoryOperation): void {
    const { code } = this;
    const { before, bits, after } = memorySequence(this.isa, memory, info.resultCount > 0);
    for (const bit in bits)
      for (const { name, index } of real.form.numbers) if (name === bit) operands[index] = bits[bit];
    const access = code.make(real, operands);
    const traits = code.traits(access);
    const space = spaceOf(memory.access);
    if (traits & Trait.Smem && (space === Space.Constant || memory.flags & Flag.Invariant))
      code.setTraits(access, traits | Trait.Unchanging);
    // Some families have only flat instructions for global memory.
    if (traits & Trait.Flat && (space === Space.Global || space === Space.Constant))
      code.setTraits(access, traits ^ Trait.Flat ^ Trait.Vmem);
    if (real.opcode.name !== "S_BARRIER_WAIT") this.emitAll(before);
    this.push(access);
    if (real.opcode.name !== "S_BARRIER_SIGNAL") this.emitAll(after);
  }

  private addPseudo(instr: Instr): void {
    const { fn } = this;
    const info = fn.info(instr);
    if (fn.operandCount(instr) === 0) {
      this.witness?.(this.block, instr);
      return;
    }
    if (info.pins) {
      this.transfer(instr);
      return;
    }
    const first = fn.operand(instr, 0) as Register;
    const second = fn.operand(instr, 1);
    if (info === COPY) this.copy(this.register(first), second, 0);
    else if (info === EXTRACT) this.copy(this.register(first), second, fn.imm(fn.operand(instr, 2)));
    else if (isAssembly(info)) this.assemble(instr);
    else if (info === JUMP) this.jump(fn.block(first));
    else if (info === SWAP) this.swap(this.register(first), this.register(second as Register));
    else if (info === INDEXED_READ || info === INDEXED_WRITE) this.moveIndexed(instr, info === INDEXED_WRITE);
    else if (info.name === "PC_RELATIVE") this.locate(this.register(first), fn.node(second).aux as GlobalValue);
    else if (info.name === "FENCE") {
      const { before, after } = memorySequence(this.isa, fn.node(first));
      this.emitAll([...before, ...after]);
    } else fail(`a rule chose ${info.name}, which ${this.isa.family.processor} does not have`, info.location);
  }

  private transfer(instr: Instr): void {
    const { fn } = this;
    const { id, resultCount } = fn.info(instr);
    if (id === RETURN.id) this.frameCode.return();
    else if (id !== CALL.id) this.witness?.(this.block, instr);
    else {
      const callee = fn.operand(instr, resultCount);
      if (!isRegister(callee)) this.locate(sgpr(duties.callee.unit, 2), fn.node(callee).aux as GlobalValue);
      this.frameCode.call();
    }
  }

  private assemble(instr: Instr): void {
    const { fn } = this;
    const given = fn.operands(instr);
    const call = fn.node(given.pop() as Operand);
    const items = assembleInline(
      this.code,
      call,
      given.map((each) => this.register(each as Register)),
      fn.sources,
    );
    if (items.length === 0) this.witness?.(this.block, instr);
    for (const item of items) {
      if (typeof item === "number") this.push(item);
      else this.out.label(item.label);
    }
  }

  private moveIndexed(instr: Instr, writes: boolean): void {
    const [result, tuple, index, word] = this.fn.operands(instr).map((each) => this.register(each as Register));
    for (const made of indexedMove(this.code, tuple, index, writes ? word : result, writes)) this.push(made);
  }

  private jump({ id }: MachineBlock): void {
    if (id !== this.block.id + 1) this.push(this.code.makeSimple("S_BRANCH", id));
  }

  /** Of one word of a register or a constant. */
  private copy(to: number, from: Operand, word: number): void {
    const { code, lastMove } = this;
    const single = isRegister(from)
      ? move(code, to, registerAt(slotOf(this.register(from)) + word))
      : moveWord(code, to, wordOf(this.fn.node(from), word));
    const pair = lastMove !== undefined && this.out.endsWith(lastMove) ? pairedMove(code, lastMove, single) : undefined;
    if (pair !== undefined) this.out.removeLast();
    this.push(pair ?? single);
    this.lastMove = single;
  }

  private swap(one: number, other: number): void {
    const { code } = this;
    const [a, b] = [unpackRegister(one), unpackRegister(other)];
    if (!namesVgpr(one)) {
      const spare = this.spare();
      this.push(move(code, spare, one));
      this.push(move(code, one, other));
      this.push(move(code, other, spare));
    } else if (this.isa.find("V_SWAP_B32")) this.emit("V_SWAP_B32", { vdst: a, vdst1: b, src0: b, old: a });
    else for (const vdst of [a, b, a]) this.emit("V_XOR_B32_e32", { vdst, src0: a, src1: b });
  }

  /** The addends are the distances of the two literals from where s_getpc_b64 ends. late/distances.ts keeps them so. */
  private locate(pair: number, global: GlobalValue): void {
    const symbol = this.symbolOf(global);
    const [low, high] = [register("s", slotOf(pair)), register("s", slotOf(pair) + 1)];
    this.emit("S_GETPC_B64", { sdst: unpackRegister(pair) });
    const start = this.isa.family.hasShortPc ? 4 : 0;
    if (start) this.emit("S_SEXT_I32_I16", { sdst: high, src0: high });
    this.emit("S_ADD_U32", { sdst: low, src0: low, src1: reference(symbol, start + 4, "rel32@lo") });
    this.emit("S_ADDC_U32", { sdst: high, src0: high, src1: reference(symbol, start + 12, "rel32@hi") });
  }

  private spare(): number {
    this.sgprs = Math.max(this.sgprs, this.frame.spare + 1);
    return sgpr(this.frame.spare);
  }

  private register(placed: Register): number {
    const registerClass = this.fn.classOf(placed);
    const place = this.fn.placeOf(placed);
    return isVectorClass(registerClass) ? vgpr(place, dwordsOf(registerClass)) : sgpr(place, dwordsOf(registerClass));
  }

  private named(name: string, dwords?: number): number {
    if (name === "exec") return this.exec;
    if (name === SCRATCH_BUFFER) return sgpr(0, 4);
    if (name === "trap argument") return sgpr(0, 2);
    if (name.startsWith("ttmp")) return sgpr(this.isa.family.firstTrapRegister + Number(name.slice(4)));
    return packRegister(name === "vcc" ? this.isa.implicit(name) : this.isa.register(name, dwords));
  }

  private emit(pseudo: string, named: Instruction["operands"]): void {
    this.push(this.code.makeNamed(pseudo, named));
  }

  private emitAll(instructions: readonly Instruction[]): void {
    for (let i = 0; i < instructions.length; i++) this.emit(instructions[i].opcode.name, instructions[i].operands);
  }

  private push(made: Instr, obstacle?: Obstacle): void {
    if (this.prologue) {
      this.prologue.push(made);
      return;
    }
    this.out.add(made);
    this.witness?.(this.block, this.instr, made, obstacle);
  }
}
