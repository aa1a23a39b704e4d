// Operand legalization. A rule may give an instruction any register or constant; this adds the copies that banks,
// literals and the constant bus need, sees through pairs and their halves, and gives registers their classes.

import { constant } from "../../../ir/constants.js";
import type { Node } from "../../../ir/module.js";
import { i32 } from "../../../ir/types.js";
import { type MachineFunction, MachineInstr, type Operand, type Origin } from "../../../src/machine/machine.js";
import { COPY, EXTRACT, KEEP, NO_INSTRUCTION, REG_SEQUENCE } from "../../../src/machine/pseudos.js";
import type { Instruction as Info } from "../../../src/rules/rule.js";
import { dwordsOf, isVectorClass, scalarClass, vectorClass } from "../classes.js";
import { ABS, NEG, type ValueInfo } from "../isa/instruction.js";
import { isMask, type Plan, type Plans } from "./plans.js";
import { constantFor, fitsLiteral, isInline, isOneLiteral, type Literal, pairNode, wordNode, wordOf } from "./words.js";

type Value = number | Node;

/** A copy serves again within so many instructions of its last use. Keeping it longer would cost registers. */
const COPY_LIFE = 48;
const SIGN = 1 << 31;

export function legalizeOperands(machine: MachineFunction, plans: Plans): void {
  new OperandLegalizer(machine, plans).run();
}

class OperandLegalizer {
  private readonly classOf: number[];
  /** By register: what it stands for, where no instruction sets it any more. */
  private readonly standsFor: (Value | undefined)[];
  /** By register: the two words that a pair was built from. */
  private readonly halves = new Map<number, readonly Value[]>();
  /** This block's copies, by class and then by register or bits. */
  private readonly copies = new Map<number | string, { readonly register: number; lastUse: number }>();
  /** The scalar registers and literals that the instruction at hand reads. */
  private readonly bus: Value[] = [];
  /** The literal on the bus, and the operand that brought it. */
  private literal: Literal | undefined = undefined;
  private out: MachineInstr[] = [];
  private origin: Origin | undefined = undefined;

  constructor(
    private readonly machine: MachineFunction,
    private readonly plans: Plans,
  ) {
    this.classOf = machine.classOf;
    this.standsFor = new Array(machine.classOf.length);
  }

  run(): void {
    const { blocks } = this.machine;
    for (const block of blocks) {
      if (this.copies.size > 0) this.copies.clear();
      const { body, exits } = block;
      this.out = block.body = [];
      for (let i = 0; i < body.length; i++) this.add(body[i]);
      if (exits.length === 0) continue;
      // Only the branch, or what sets its condition, stays among the exits.
      for (let i = 0; i < exits.length; i++) this.add(exits[i]);
      block.exits = this.out.splice(-1);
    }
    this.origin = undefined;
    for (const { phis, preds } of blocks) {
      for (const { result, args } of phis) {
        for (let i = 0; i < args.length; i++) {
          this.out = preds[i].body;
          args[i] = this.resolve(args[i]);
          if (!this.isVector(result) && this.isVector(args[i])) args[i] = this.readLane(args[i] as number);
        }
      }
    }
  }

  private add(instruction: MachineInstr): void {
    const { info, operands, origin } = instruction;
    this.origin = origin;
    for (let i = info.resultCount; i < operands.length; i++) operands[i] = this.resolve(operands[i]);
    const plan = this.plans.of(info);
    if (!plan) {
      this.addPseudo(instruction);
      return;
    }
    this.legalizeSources(plan, operands);
    for (let i = 0; i < info.resultCount; i++) {
      const result = operands[i];
      if (typeof result === "number") this.classOf[result] = plan.resultClasses[i];
    }
    this.out.push(plan.info === info ? instruction : new MachineInstr(plan.info, operands, origin));
  }

  private addPseudo(instruction: MachineInstr): void {
    const { info, operands, origin } = instruction;
    const result = operands[0] as number;
    const source = operands[1] as Value;
    let value: Value | undefined;
    if (info === COPY) value = source;
    else if (info === EXTRACT) value = this.part(source, (operands[2] as Node).imm, dwordsOf(this.classOf[result]));
    else if (info.name === "LO" || info.name === "HI") value = this.part(source, info.name === "LO" ? 0 : 1, 1);
    else if (info.name === "PAIR") value = this.sequence([this.word(source), this.word(operands[2] as Value)], 2);
    else if (info.name === "PAIR_64") value = this.sequence(operands.slice(1) as Value[], 4);
    else if (info === REG_SEQUENCE)
      value = this.sequence(operands.slice(1) as Value[], dwordsOf(this.classOf[result]), true);
    else if (info.name === "PC_RELATIVE") this.classOf[result] = scalarClass(2);
    else if (info === KEEP && this.isVector(result)) {
      this.emit(COPY, operands);
      return;
    }
    if (value === undefined) this.out.push(instruction);
    else {
      this.standsFor[result] = value;
      if (origin) this.emit(NO_INSTRUCTION, []);
    }
  }

  private legalizeSources(plan: Plan, operands: Operand[]): void {
    const { values, info } = plan;
    const { bus } = this;
    bus.length = 0;
    this.literal = undefined;
    // A lane mask can be nowhere but on the bus, and it is always the last source.
    for (let i = values.length - 1; i >= info.resultCount; i--) {
      const value = values[i];
      if (value === undefined) continue;
      if (isMask(value) && typeof operands[i] !== "string") {
        const mask = operands[i] as Value;
        bus.push(typeof mask === "number" ? mask : this.copy(mask, this.plans.maskClass));
        operands[i] = bus[0];
      }
      break;
    }
    let firstConstant: Operand | undefined;
    let firstAt = 0;
    for (let i = info.resultCount; i < values.length; i++) {
      const value = values[i];
      const operand = operands[i];
      if (value === undefined || typeof operand === "string" || value.files === "") continue;
      if (typeof operand === "number") operands[i] = this.legalizeRegister(plan, operand, value);
      else {
        if (value.type === "f64") this.foldModifiers(plan, operands, i, value);
        // v_div_scale must name one register twice, and any instruction saves a move by it.
        const node = operands[i];
        const isAgain =
          node === firstConstant && value.dwords === values[firstAt]?.dwords && typeof operands[firstAt] === "number";
        operands[i] = isAgain
          ? this.legalizeRegister(plan, operands[firstAt] as number, value)
          : this.legalizeConstant(plan, operands, i, value);
        if (firstConstant === undefined) [firstConstant, firstAt] = [node, i];
      }
    }
  }

  /** LLVM's assembler takes no `neg` or `abs` round the bits of a double's literal, so they go into the constant. */
  private foldModifiers({ info }: Plan, operands: Operand[], index: number, slot: ValueInfo): void {
    const { family } = this.plans.isa;
    const node = operands[index] as Node;
    const value = constantFor(node, slot);
    const place = info.operands.findIndex(({ name }) => name === slot.modifiersName);
    if (place < 0 || isInline(family, value, slot) || !fitsLiteral(family, value, slot)) return;
    const modifiers = (operands[place] as Node).imm;
    const high = (wordOf(node, 1) & (modifiers & ABS ? ~SIGN : -1)) ^ (modifiers & NEG ? SIGN : 0);
    operands[index] = pairNode(wordNode(node, 0), constant(i32, high));
    operands[place] = constant(i32, modifiers & ~(ABS | NEG));
  }

  /** A register that is too wide gives its low words. */
  private legalizeRegister(plan: Plan, given: number, slot: ValueInfo): Value {
    const { files, dwords } = slot;
    const register = dwordsOf(this.classOf[given]) > dwords ? this.part(given, 0, dwords) : given;
    if (typeof register !== "number") return this.copy(register, vectorClass(dwords));
    if (this.isVector(register)) return files.includes("v") ? register : this.readLane(register);
    return files.includes("s") && this.boards(plan, register) ? register : this.copy(register, vectorClass(dwords));
  }

  private legalizeConstant(plan: Plan, operands: readonly Operand[], index: number, slot: ValueInfo): Value {
    const { family } = this.plans.isa;
    const { bus } = this;
    const node = operands[index] as Node;
    const value = constantFor(node, slot);
    if (isInline(family, value, slot)) return node;
    if (fitsLiteral(family, value, slot) && (slot.takesLiteral || this.willShrink(plan, operands, index))) {
      const literal = { node, slot };
      if (this.literal ? isOneLiteral(this.literal, literal) : this.boards(plan, node)) {
        this.literal = literal;
        return node;
      }
    }
    if (slot.files.includes("s") && bus.length < plan.busRoom) {
      const register = this.copy(node, scalarClass(slot.dwords));
      if (this.boards(plan, register)) return register;
    }
    return this.copy(node, vectorClass(slot.dwords));
  }

  /** Whether a short form takes this literal, whichever registers the other operands get. */
  private willShrink({ shorts, values }: Plan, operands: readonly Operand[], literal: number): boolean {
    if (operands.some((operand, i) => values[i] === undefined && (operand as Node).imm !== 0)) return false;
    const takes = ([value, from]: readonly [ValueInfo, number]) =>
      value.isResult ||
      (from === literal ? value.takesLiteral : this.isVector(operands[from]) && value.files.includes("v"));
    return shorts.some((short) => short.inVcc.length === 0 && short.tied < 0 && short.values.every(takes));
  }

  private boards({ busRoom }: Plan, value: Value): boolean {
    const { bus } = this;
    return bus.includes(value) || (bus.length < busRoom && bus.push(value) > 0);
  }

  private resolve<T extends Operand>(operand: T): T | Value {
    return typeof operand === "number" ? (this.standsFor[operand] ?? operand) : operand;
  }

  private isVector(operand: Operand): boolean {
    return typeof operand === "number" && isVectorClass(this.classOf[operand]);
  }

  private word(value: Value): Value {
    return typeof value === "number" ? value : wordNode(value, 0);
  }

  private part(tuple: Value, offset: number, dwords: number): Value {
    if (typeof tuple !== "number") return wordNode(tuple, offset);
    const known = this.halves.get(tuple)?.[offset];
    if (known !== undefined && dwords === 1) return known;
    const part = this.machine.newRegister((this.isVector(tuple) ? vectorClass : scalarClass)(dwords));
    this.emit(EXTRACT, [part, tuple, constant(i32, offset)]);
    return part;
  }

  private sequence(
    parts: readonly Value[],
    dwords: number,
    isVector = parts.some((part) => this.isVector(part)),
  ): Value {
    const isPair = dwords === 2 && parts.length === 2;
    const [low, high] = parts;
    if (isPair && typeof low !== "number" && typeof high !== "number") return pairNode(low, high);
    const tuple = this.machine.newRegister((isVector ? vectorClass : scalarClass)(dwords));
    this.emit(REG_SEQUENCE, [tuple, ...parts]);
    if (isPair) this.halves.set(tuple, parts);
    return tuple;
  }

  private copy(value: Value, registerClass: number): number {
    const key = typeof value === "number" ? value : `${registerClass} ${wordOf(value, 0)} ${wordOf(value, 1)}`;
    const lastUse = this.out.length;
    const known = this.copies.get(key);
    if (known && lastUse - known.lastUse <= COPY_LIFE) {
      known.lastUse = lastUse;
      return known.register;
    }
    const register = this.machine.newRegister(registerClass);
    const halves = typeof value === "number" ? this.halves.get(value) : undefined;
    this.emit(halves ? REG_SEQUENCE : COPY, halves ? [register, ...halves] : [register, value]);
    this.copies.set(key, { register, lastUse });
    return register;
  }

  /** Only a uniform value is ever wanted in a scalar register, so any lane will do. */
  private readLane(register: number): Value {
    const dwords = dwordsOf(this.classOf[register]);
    if (dwords > 1) {
      const words = Array.from({ length: dwords }, (_, i) => this.part(register, i, 1));
      const scalars = words.map((word) => (this.isVector(word) ? this.readLane(word as number) : word));
      return this.sequence(scalars, dwords);
    }
    const scalar = this.machine.newRegister(scalarClass(1));
    this.emit(this.plans.named("V_READFIRSTLANE_B32"), [scalar, register]);
    return scalar;
  }

  private emit(info: Info, operands: Operand[]): void {
    this.out.push(new MachineInstr(info, operands, this.origin));
  }
}
