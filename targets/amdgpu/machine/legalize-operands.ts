// Operand legalization. A rule may give an instruction any register or constant; this adds the copies that banks,
// literals and the constant bus need, sees through pairs and their halves, and gives registers their classes.

import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { constant } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { f16, i32 } from "../../../ir/core/types.js";
import { shorten, tabulate } from "../../../ir/support/lists.js";
import { once } from "../../../ir/support/memo.js";
import { NOWHERE } from "../../../ir/support/sources.js";
import { intTable } from "../../../ir/support/tables.js";
import type { InstrInfo } from "../../../src/machine/info.js";
import type { MachineFunction, Origin } from "../../../src/machine/machine.js";
import {
  type Instr,
  integer,
  isInteger,
  isRegister,
  isText,
  type Operand,
  type Register,
} from "../../../src/machine/operand.js";
import { COPY, EXTRACT, KEEP, NO_INSTRUCTION, REG_SEQUENCE } from "../../../src/machine/pseudos.js";
import { CLASSES, dwordsOf, isVector, isVectorClass, scalarClass, vectorClass } from "../classes.js";
import type { Layout } from "../flow/layout.js";
import { isAssembly } from "../intrinsics/inline-asm.js";
import { LARGEST_INLINE } from "../isa/constants.js";
import { ABS, NEG, type ValueInfo } from "../isa/instruction.js";
import { INDEXED_READ, INDEXED_WRITE } from "./indexed-moves.js";
import { hasModifiers, type Plan, type Plans } from "./plans.js";
import {
  constantFor,
  fitsLiteral,
  isInline,
  isOneLiteral,
  isPicked,
  type Literal,
  pairNode,
  wordNode,
  wordOf,
} from "./words.js";

/** A copy serves again within so many instructions of its last use. Keeping it longer would cost registers. */
const COPY_LIFE = 48;
/** SGPRs don't limit occupancy, and a constant that loses its own is made again. */
const SCALAR_CONSTANT_LIFE = 1024;
/** How far back such a constant is looked for. */
const MAX_DOMINATORS = 32;
/** The constants that may wait in registers for one loop, in words: scalar ones, and vector ones. */
const LOOP_WORDS = [24, 6];
const SIGN = 1 << 31;
/** No operand is this. */
const ITSELF = 2 ** 30 - 1;

export function legalizeOperands(fn: MachineFunction, plans: Plans, layout: Layout): void {
  fn.registerClasses = CLASSES;
  new OperandLegalizer(fn, plans, layout).run();
}

interface Copy {
  readonly register: Register;
  readonly block: number;
  /** Among all the function's instructions. */
  lastUse: number;
}

class OperandLegalizer {
  /** By selected register: what it stands for, where no instruction sets it any more. */
  private readonly standsFor: Int32Array;
  /** By register: the two words that a pair was built from. */
  private readonly halves = new Map<Register, readonly Operand[]>();
  /** The latest copies, by register or else by class and bits. */
  private readonly copies = new Map<number | string, Copy>();
  /** The scalar registers and literals that the instruction at hand reads. */
  private readonly bus: Operand[] = [];
  /** The literal on the bus, and the operand that brought it. */
  private literal: Literal | undefined = undefined;
  /** By header, the constants that are set before a loop. */
  private readonly hoisted = new Map<number, { readonly registers: Map<string, Register>; readonly words: number[] }>();
  private block = 0;
  private loop = NO_LOOP;
  /** How many instructions the earlier blocks have. */
  private passed = 0;
  private out: Instr[] = [];
  private origin: Origin | undefined = undefined;

  constructor(
    private readonly fn: MachineFunction,
    private readonly plans: Plans,
    private readonly layout: Layout,
  ) {
    this.standsFor = intTable(fn.registerCount, ITSELF);
  }

  run(): void {
    const { fn } = this;
    for (const block of fn.blocks) {
      const { body, exits } = block;
      this.block = block.id;
      this.loop = this.layout.loopOf[block.id];
      this.passed += this.out.length;
      this.out = block.body = [];
      for (let i = 0; i < body.length; i++) this.add(body[i]);
      if (exits.length === 0) continue;
      // Only the branch, or what sets its condition, stays among the exits.
      for (let i = 0; i < exits.length; i++) this.add(exits[i]);
      block.exits = [this.out.pop() as Instr];
    }
    this.origin = undefined;
    fn.at = NOWHERE;
    this.loop = NO_LOOP;
    for (const { phis, preds } of fn.blocks) {
      for (const { result, args } of phis) {
        for (let i = 0; i < args.length; i++) {
          this.out = preds[i].body;
          args[i] = this.resolve(args[i]);
          if (!isVector(fn, result) && isVector(fn, args[i])) args[i] = this.readLane(args[i] as Register);
        }
      }
    }
  }

  private add(instr: Instr): void {
    const { fn } = this;
    const info = fn.info(instr);
    this.origin = fn.origin(instr);
    fn.at = fn.position(instr);
    for (let i = fn.operandCount(instr) - 1; i >= info.resultCount; i--) {
      const given = fn.operand(instr, i);
      const operand = this.resolve(given);
      if (operand !== given) fn.setOperand(instr, i, operand);
    }
    const plan = this.plans.of(info);
    if (!plan) {
      this.addPseudo(instr, info);
      return;
    }
    this.legalizeSources(instr, plan);
    for (let i = 0; i < info.resultCount; i++) {
      const result = fn.operand(instr, i);
      if (isRegister(result)) fn.setClass(result, plan.resultClasses[i]);
    }
    if (plan.info !== info) fn.setInfo(instr, plan.info);
    this.out.push(instr);
  }

  private addPseudo(instr: Instr, info: InstrInfo): void {
    const { fn } = this;
    if (info.pins) this.legalizePinned(instr, info);
    const value = info.resultCount > 0 && !info.pins ? this.seeThrough(instr, info) : undefined;
    const result = fn.operand(instr, 0) as Register;
    if (value !== undefined) {
      this.standsFor[result] = value;
      if (this.origin) this.emit(NO_INSTRUCTION, []);
      return;
    }
    if (info.name === "PC_RELATIVE") fn.setClass(result, scalarClass(2));
    else if (info === INDEXED_READ || info === INDEXED_WRITE) this.legalizeIndexed(instr);
    else if (isAssembly(info)) this.legalizeAssembly(instr, info);
    else if (info === KEEP && isVector(fn, result)) fn.setInfo(instr, COPY);
    this.out.push(instr);
  }

  /** Each input is in its place's bank. A copy that is made for it dies there, and so can be made in that place. */
  private legalizePinned(instr: Instr, { pins = [], resultCount }: InstrInfo): void {
    const { fn } = this;
    for (let i = resultCount; i < pins.length; i++) {
      const place = pins[i];
      if (!place) continue;
      let value = fn.operand(instr, i);
      if (isRegister(value) && dwordsOf(fn.classOf(value)) > place.width) value = this.part(value, 0, place.width);
      if (place.bank === "s" && isVector(fn, value)) value = this.readLane(value as Register);
      if (!isRegister(value) || isVector(fn, value) !== (place.bank === "v")) {
        const copy = fn.newRegister((place.bank === "v" ? vectorClass : scalarClass)(place.width));
        this.emit(COPY, [copy, value]);
        value = copy;
      }
      fn.setOperand(instr, i, value);
    }
    this.copies.clear();
  }

  /** Each input goes to the bank that its constraint names. */
  private legalizeAssembly(instr: Instr, { operands, resultCount }: InstrInfo): void {
    const { fn } = this;
    for (let i = resultCount; i < operands.length; i++) {
      const wanted = operands[i].registerClass;
      let operand = fn.operand(instr, i);
      if (isRegister(operand) && dwordsOf(fn.classOf(operand)) > dwordsOf(wanted))
        operand = this.part(operand, 0, dwordsOf(wanted));
      if (!isRegister(operand) || (isVectorClass(wanted) && !isVector(fn, operand)))
        operand = this.copy(operand, wanted);
      else if (!isVectorClass(wanted) && isVector(fn, operand)) operand = this.readLane(operand);
      fn.setOperand(instr, i, operand);
    }
  }

  private legalizeIndexed(instr: Instr): void {
    const { fn } = this;
    const [, , index, word] = fn.operands(instr);
    if (!isRegister(index)) fn.setOperand(instr, 2, this.copy(index, scalarClass(1)));
    else if (isVector(fn, index)) fn.setOperand(instr, 2, this.readLane(index));
    if (word !== undefined && !isVector(fn, word)) fn.setOperand(instr, 3, this.copy(word, vectorClass(1)));
  }

  /** What the result of a pseudo-instruction that only copies, splits or joins stands for. */
  private seeThrough(instr: Instr, info: InstrInfo): Operand | undefined {
    const { fn } = this;
    const result = fn.operand(instr, 0) as Register;
    const source = fn.operand(instr, 1);
    if (info === COPY) return source;
    if (info === EXTRACT) return this.part(source, fn.imm(fn.operand(instr, 2)), dwordsOf(fn.classOf(result)));
    if (info === REG_SEQUENCE)
      return this.sequence(fn.operands(instr).slice(1), dwordsOf(fn.classOf(result)), isVector(fn, result));
    switch (info.name) {
      case "LO":
        return this.part(source, 0, 1);
      case "HI":
        return this.part(source, 1, 1);
      case "PAIR":
        return this.sequence([this.word(source), this.word(fn.operand(instr, 2))], 2, false);
      case "PAIR_64":
        return this.sequence(fn.operands(instr).slice(1), 4, false);
      default:
        return undefined;
    }
  }

  private legalizeSources(instr: Instr, plan: Plan): void {
    const { fn, bus } = this;
    const { values, sources } = plan;
    shorten(bus, 0);
    this.literal = undefined;
    // A lane mask can be nowhere but on the bus.
    if (plan.mask >= 0 && !isText(fn.operand(instr, plan.mask))) {
      const mask = fn.operand(instr, plan.mask);
      bus.push(isRegister(mask) ? mask : this.copy(mask, this.plans.maskClass));
      fn.setOperand(instr, plan.mask, bus[0]);
    }
    let firstConstant: Node | undefined;
    let firstAt = 0;
    for (let n = 0; n < sources.length; n++) {
      const i = sources[n];
      const value = values[i] as ValueInfo;
      const operand = fn.operand(instr, i);
      if (isRegister(operand)) fn.setOperand(instr, i, this.legalizeRegister(plan, operand, value));
      else if (!isText(operand)) {
        if (value.type === "f64") this.foldModifiers(instr, plan, i, value);
        // v_div_scale must name one register twice, and any instruction saves a move by it.
        const node = fn.node(fn.operand(instr, i));
        const earlier = fn.operand(instr, firstAt);
        const isAgain = node === firstConstant && value.dwords === values[firstAt]?.dwords && isRegister(earlier);
        const legal = isAgain
          ? this.legalizeRegister(plan, earlier, value)
          : this.legalizeConstant(instr, plan, i, value);
        fn.setOperand(instr, i, legal);
        if (firstConstant !== undefined) continue;
        firstConstant = node;
        firstAt = i;
      }
    }
  }

  /** LLVM's assembler takes no `neg` or `abs` round the bits of a double's literal, so they go into the constant. */
  private foldModifiers(instr: Instr, { info }: Plan, index: number, slot: ValueInfo): void {
    const { fn } = this;
    const { family } = this.plans.isa;
    const node = fn.node(fn.operand(instr, index));
    const value = constantFor(node, slot);
    const place = info.operands.findIndex(({ name }) => name === slot.modifiersName);
    if (place < 0 || isInline(family, value, slot) || !fitsLiteral(family, value, slot)) return;
    const modifiers = fn.imm(fn.operand(instr, place));
    const high = (wordOf(node, 1) & (modifiers & ABS ? ~SIGN : -1)) ^ (modifiers & NEG ? SIGN : 0);
    fn.setOperand(instr, index, fn.operandFor(pairNode(wordNode(node, 0), constant(i32, high))));
    fn.setOperand(instr, place, integer(modifiers & ~(ABS | NEG)));
  }

  /** A register that is too wide gives its low words. */
  private legalizeRegister(plan: Plan, given: Register, { dwords, takesVgpr, takesSgpr }: ValueInfo): Operand {
    const register = dwordsOf(this.fn.classOf(given)) > dwords ? this.part(given, 0, dwords) : given;
    if (!isRegister(register)) return this.copy(register, vectorClass(dwords));
    if (isVector(this.fn, register)) return takesVgpr ? register : this.copy(register, scalarClass(dwords));
    return takesSgpr && this.boards(plan, register) ? register : this.copy(register, vectorClass(dwords));
  }

  private legalizeConstant(instr: Instr, plan: Plan, index: number, slot: ValueInfo): Operand {
    const { fn, bus } = this;
    const { family } = this.plans.isa;
    const operand = fn.operand(instr, index);
    if (isInteger(operand) && fn.imm(operand) <= LARGEST_INLINE && slot.takesInline && !isPicked(plan.info, slot))
      return operand;
    const node = fn.node(operand);
    const value = constantFor(node, slot);
    if (slot.name === "soffset" && !slot.takesInline && value.low === 0 && family.hasWave32)
      return fn.operandFor("null");
    const isReadWhole = !isPicked(plan.info, slot) || node.type === f16 || (value.low === 0 && value.high === 0);
    if (isReadWhole && isInline(family, value, slot)) return operand;
    if (isReadWhole && fitsLiteral(family, value, slot) && (slot.takesLiteral || this.willShrink(instr, plan, index))) {
      const literal = { node, slot };
      if (this.literal ? isOneLiteral(this.literal, literal) : this.boards(plan, operand)) {
        this.literal = literal;
        return operand;
      }
    }
    if (slot.takesSgpr && bus.length < plan.busRoom) {
      const register = this.copy(operand, scalarClass(slot.dwords));
      if (this.boards(plan, register)) return register;
    }
    return this.copy(operand, vectorClass(slot.dwords));
  }

  /** Whether a short form takes this literal, whichever registers the other operands get. */
  private willShrink(instr: Instr, plan: Plan, literal: number): boolean {
    const { fn } = this;
    if (plan.shorts.length === 0 || hasModifiers(fn, instr, plan)) return false;
    const takes = ([value, from]: readonly [ValueInfo, number]) =>
      value.isResult ||
      (from === literal ? value.takesLiteral : isVector(fn, fn.operand(instr, from)) && value.takesVgpr);
    return plan.shorts.some((short) => short.inVcc.length === 0 && short.tied < 0 && short.values.every(takes));
  }

  private boards({ busRoom }: Plan, value: Operand): boolean {
    const { bus } = this;
    return bus.includes(value) || (bus.length < busRoom && bus.push(value) > 0);
  }

  private resolve(operand: Operand): Operand {
    const { standsFor } = this;
    const isReplaced = isRegister(operand) && operand < standsFor.length && standsFor[operand] !== ITSELF;
    return isReplaced ? (standsFor[operand] as Operand) : operand;
  }

  private word(value: Operand): Operand {
    return isRegister(value) ? value : this.part(value, 0, 1);
  }

  private part(tuple: Operand, offset: number, dwords: number): Operand {
    const { fn } = this;
    if (!isRegister(tuple)) return fn.operandFor(wordNode(fn.node(tuple), offset));
    const known = this.halves.get(tuple)?.[offset];
    if (known !== undefined && dwords === 1) return known;
    const part = fn.newRegister(isVector(fn, tuple) ? vectorClass(dwords) : scalarClass(dwords));
    this.emit(EXTRACT, [part, tuple, integer(offset)]);
    return part;
  }

  /** It is in VGPRs if it must be, or if any part is. */
  private sequence(parts: readonly Operand[], dwords: number, mustBeVector: boolean): Operand {
    const { fn } = this;
    const isPair = dwords === 2 && parts.length === 2;
    if (isPair && !isRegister(parts[0]) && !isRegister(parts[1]))
      return fn.operandFor(pairNode(fn.node(parts[0]), fn.node(parts[1])));
    let inVgprs = mustBeVector;
    for (let i = 0; i < parts.length; i++) inVgprs ||= isVector(fn, parts[i]);
    const tuple = fn.newRegister(inVgprs ? vectorClass(dwords) : scalarClass(dwords));
    this.emitSequence(tuple, parts);
    if (isPair) this.halves.set(tuple, parts);
    return tuple;
  }

  /** Of a constant, or of a register in the other bank. */
  private copy(value: Operand, registerClass: number): Register {
    const key = isRegister(value) ? value : keyOf(this.fn.node(value), registerClass);
    const early = typeof key === "string" && this.loop !== NO_LOOP ? this.hoist(value, key, registerClass) : undefined;
    if (early !== undefined) return early;
    const lastUse = this.passed + this.out.length;
    const known = this.copies.get(key);
    const isCheap = typeof key === "string" && !isVectorClass(registerClass);
    const isNear = known !== undefined && lastUse - known.lastUse <= (isCheap ? SCALAR_CONSTANT_LIFE : COPY_LIFE);
    if (isNear && (known.block === this.block || (isCheap && this.follows(known.block)))) {
      known.lastUse = lastUse;
      return known.register;
    }
    const register = this.newCopy(value, registerClass);
    this.copies.set(key, { register, block: this.block, lastUse });
    return register;
  }

  /** Whether that block has always run before this one, in the same turn of the same loop. */
  private follows(earlier: number): boolean {
    const { anchor, loopOf } = this.layout;
    let block = this.block;
    for (let steps = 0; block > earlier && steps < MAX_DOMINATORS; steps++) block = anchor[block];
    return block === earlier && loopOf[earlier] === this.loop;
  }

  private newCopy(value: Operand, registerClass: number): Register {
    if (isVector(this.fn, value)) return this.readLane(value as Register) as Register;
    const register = this.fn.newRegister(registerClass);
    const halves = isRegister(value) ? this.halves.get(value) : undefined;
    if (halves) this.emitSequence(register, halves);
    else this.emit(COPY, [register, value]);
    return register;
  }

  /** Sets a constant just before the loop, if that has room for it. */
  private hoist(value: Operand, key: string, registerClass: number): Register | undefined {
    const { fn, loop } = this;
    const { registers, words } = once(this.hoisted, loop, () => ({ registers: new Map(), words: [0, 0] }));
    const dwords = dwordsOf(registerClass);
    const bank = Number(registerClass === vectorClass(dwords));
    if (registers.has(key) || words[bank] + dwords > LOOP_WORDS[bank]) return registers.get(key);
    words[bank] += dwords;
    const register = fn.newRegister(registerClass);
    fn.blocks[loop - 1].body.push(fn.make(COPY, [register, value], this.origin));
    registers.set(key, register);
    return register;
  }

  /** Only a uniform value is ever wanted in a scalar register, so any lane will do. */
  private readLane(register: Register): Operand {
    const { fn } = this;
    const dwords = dwordsOf(fn.classOf(register));
    if (dwords > 1) {
      const words = tabulate(dwords, (i) => this.part(register, i, 1));
      const scalars = words.map((word) => (isVector(fn, word) ? this.readLane(word as Register) : word));
      return this.sequence(scalars, dwords, false);
    }
    const scalar = fn.newRegister(scalarClass(1));
    this.emit(this.plans.named("V_READFIRSTLANE_B32"), [scalar, register]);
    return scalar;
  }

  private emitSequence(tuple: Register, parts: readonly Operand[]): void {
    const { fn } = this;
    const instr = fn.makeBlank(REG_SEQUENCE, 1 + parts.length, this.origin);
    fn.setOperand(instr, 0, tuple);
    for (let i = 0; i < parts.length; i++) fn.setOperand(instr, 1 + i, parts[i]);
    this.out.push(instr);
  }

  private emit(info: InstrInfo, operands: Operand[]): void {
    this.out.push(this.fn.make(info, operands, this.origin));
  }
}

const keyOf = (node: Node, registerClass: number) => `${registerClass} ${wordOf(node, 0)} ${wordOf(node, 1)}`;
