// Turns allocated machine IR into the family's real instructions, each in its shortest form.

import { spaceOf } from "../../../ir/access.js";
import { fail } from "../../../ir/diagnostics.js";
import type { GlobalValue, Node } from "../../../ir/module.js";
import { Flag, Op } from "../../../ir/ops.js";
import { Space } from "../../../ir/types.js";
import { MachineBlock, type MachineFunction, type Referent as MachineOperand } from "../../../src/machine/machine.js";
import type { Instr, Register as Virtual } from "../../../src/machine/operand.js";
import { dwordsOf, isVectorClass } from "../classes.js";
import {
  type Constant,
  constant,
  type Instruction,
  type Operand,
  type Register,
  reference,
  register,
} from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import type { Code, CodeBlock } from "../late/code.js";
import { type MemoryOperation, memorySequence } from "../late/memory-model.js";
import { MAX_SCRATCH_OFFSET, SCRATCH_BUFFER } from "../select/addresses.js";
import type { Frame } from "./allocate.js";
import type { Plan, Plans } from "./plans.js";
import { move, Obstacle, pairedMove, shrink } from "./shrink.js";
import { constantFor, wordOf } from "./words.js";

/** Hears where each instruction comes from. Without `made`, the machine instruction came to nothing. */
export type Witness = (block: MachineBlock, from: Instr, made?: Instruction, obstacle?: Obstacle) => void;

export interface Naming {
  /** What the kernel's labels start with. */
  readonly labels: string;
  symbolOf(global: GlobalValue): string;
}

const BARRIER: MemoryOperation = { op: Op.Barrier, access: 0, flags: 0, imm: 0 };

export class Realizer {
  /** How many SGPRs the code uses. */
  sgprs: number;
  private readonly isa: Isa;
  private readonly registers: (Register | undefined)[];
  private readonly constant = new Set<Instruction>();
  private readonly global = new Set<Instruction>();
  private out: Instruction[] = [];
  private note: (made?: Instruction, obstacle?: Obstacle) => void = () => {};
  /** The last instruction, if it is a copy. */
  private lastMove: Instruction | undefined = undefined;

  constructor(
    private readonly machine: MachineFunction,
    private readonly plans: Plans,
    private readonly frame: Frame,
    private readonly naming: Naming,
  ) {
    this.isa = plans.isa;
    this.sgprs = frame.sgprs;
    this.registers = new Array(machine.registerCount);
  }

  run(witness: Witness | undefined): Code {
    const blocks = this.machine.blocks.map((block): CodeBlock => {
      this.out = [];
      for (const list of [block.body, block.exits]) {
        for (let i = 0; i < list.length; i++) {
          if (witness) this.note = (made, obstacle) => witness(block, list[i], made, obstacle);
          const plan = this.plans.of(this.machine.info(list[i]));
          if (plan) this.addReal(list[i], plan);
          else this.addPseudo(list[i], block);
        }
      }
      return { label: this.labelOf(block), instructions: this.out };
    });
    return { isa: this.isa, blocks, constant: this.constant, global: this.global };
  }

  private addReal(instr: Instr, plan: Plan): void {
    const [info, operands] = [this.machine.info(instr), this.machine.referentsOf(instr)];
    const { opcode, values, access } = plan;
    const real = new Array<Operand>(operands.length);
    for (let i = 0; i < operands.length; i++) {
      const operand = operands[i];
      const value = values[i];
      if (typeof operand === "number") real[i] = this.register(operand);
      else if (typeof operand === "string") real[i] = this.named(operand, value?.dwords);
      else if (operand instanceof MachineBlock) real[i] = reference(this.labelOf(operand));
      else if (value === undefined) real[i] = operand.imm;
      else real[i] = constantFor(operand, value);
    }
    const short = shrink(this.isa, plan, real);
    if (typeof short === "object") {
      this.push(short);
      return;
    }
    const named: Record<string, Operand> = {};
    for (let i = 0; i < real.length; i++) if (i !== access) named[info.operands[i].name] = real[i];
    const instruction = { opcode, operands: named };
    const memory = access >= 0 ? (operands[access] as Node) : opcode.name === "S_BARRIER" ? BARRIER : undefined;
    if (!memory) {
      this.push(instruction, opcode.form.variant === "e64" ? short : Obstacle.None);
      return;
    }
    const { before, bits, after } = memorySequence(this.isa, memory, info.resultCount > 0);
    const space = spaceOf(memory.access);
    Object.assign(named, bits);
    if (opcode.form.unit === "SMEM" && (space === Space.Constant || memory.flags & Flag.Invariant))
      this.constant.add(instruction);
    if (space === Space.Global || space === Space.Constant) this.global.add(instruction);
    for (const each of [...before, instruction, ...after]) this.push(each);
  }

  private addPseudo(instr: Instr, block: MachineBlock): void {
    const [info, operands] = [this.machine.info(instr), this.machine.referentsOf(instr)];
    const [first, second] = operands;
    if (first === undefined) {
      this.note();
      return;
    }
    switch (info.name) {
      case "COPY":
      case "EXTRACT":
        this.copy(this.register(first as Virtual), this.word(second, (operands[2] as Node | undefined)?.imm ?? 0));
        break;
      case "SWAP":
        this.swap(this.register(first as Virtual), this.register(second as Virtual));
        break;
      case "SPILL":
      case "RELOAD":
        this.spill(this.register(first as Virtual), (second as Node).imm, info.name === "SPILL");
        break;
      case "JUMP":
        if ((first as MachineBlock).id === block.id + 1) break;
        this.emit("S_BRANCH", { simm16: reference(this.labelOf(first as MachineBlock)) });
        break;
      case "FENCE": {
        const { before, after } = memorySequence(this.isa, first as Node);
        for (const each of [...before, ...after]) this.push(each);
        break;
      }
      case "PC_RELATIVE":
        this.locate(this.register(first as Virtual), this.naming.symbolOf((second as Node).aux as GlobalValue));
        break;
      default:
        fail(`a rule chose ${info.name}, which ${this.isa.family.processor} does not have`, info.location);
    }
  }

  private copy(to: Register, from: Register | Constant): void {
    const { out, lastMove } = this;
    const single = move(this.isa, to, from);
    const pair = lastMove && out.at(-1) === lastMove ? pairedMove(this.isa, lastMove, single) : undefined;
    if (pair) out.pop();
    this.push(pair ?? single);
    this.lastMove = single;
  }

  private swap(a: Register, b: Register): void {
    if (a.file === "s") {
      const spare = this.spare();
      for (const [to, from] of [
        [spare, a],
        [a, b],
        [b, spare],
      ])
        this.push(move(this.isa, to, from));
    } else if (this.isa.find("V_SWAP_B32")) this.emit("V_SWAP_B32", { vdst: a, vdst1: b, src0: b, old: a });
    else for (const vdst of [a, b, a]) this.emit("V_XOR_B32_e32", { vdst, src0: a, src1: b });
  }

  /** An SGPR goes to a lane of a VGPR, and a VGPR to scratch memory. */
  private spill(value: Register, slot: number, stores: boolean): void {
    const { waveSize, family } = this.isa;
    if (value.file === "s") {
      const lanes = register("v", this.frame.valueVgprs + Math.floor(slot / waveSize));
      const src1 = constant(slot % waveSize);
      if (stores) this.emit("V_WRITELANE_B32", { vdst: lanes, src0: value, src1 });
      else this.emit("V_READLANE_B32", { vdst: value, src0: lanes, src1 });
      return;
    }
    const address = this.frame.spillStart + 4 * slot;
    const offset = address & MAX_SCRATCH_OFFSET;
    const far = address === offset ? undefined : this.spare();
    // A buffer's scalar offset counts the whole wave's bytes.
    if (far)
      this.push(move(this.isa, far, constant((address - offset) * (family.hasArchitectedScratch ? 1 : waveSize))));
    const operation = stores ? "STORE_DWORD" : "LOAD_DWORD";
    if (family.hasArchitectedScratch) {
      this.emit(`SCRATCH_${operation}_${far ? "SADDR" : "ST"}`, {
        [stores ? "vdata" : "vdst"]: value,
        saddr: far,
        offset,
      });
    } else {
      const srsrc = this.named(SCRATCH_BUFFER);
      this.emit(`BUFFER_${operation}_OFFSET`, {
        vdata: value,
        srsrc,
        soffset: far ?? constant(0),
        offset,
      });
    }
  }

  /** The addends are the distances of the two literals from where s_getpc_b64 ends. */
  private locate(pair: Register, symbol: string): void {
    const [low, high] = [register("s", pair.index), register("s", pair.index + 1)];
    this.emit("S_GETPC_B64", { sdst: pair });
    this.emit("S_ADD_U32", { sdst: low, src0: low, src1: reference(symbol, 4, "rel32@lo") });
    this.emit("S_ADDC_U32", { sdst: high, src0: high, src1: reference(symbol, 12, "rel32@hi") });
  }

  private spare(): Register {
    this.sgprs = this.frame.sgprs + 1;
    return register("s", this.frame.sgprs);
  }

  private word(operand: MachineOperand, index: number): Register | Constant {
    if (typeof operand !== "number") return constant(wordOf(operand as Node, index));
    const whole = this.register(operand);
    return whole.dwords === 1 ? whole : register(whole.file, whole.index + index);
  }

  private register(virtual: Virtual): Register {
    const registerClass = this.machine.classOf(virtual);
    this.registers[virtual] ??= register(
      isVectorClass(registerClass) ? "v" : "s",
      this.machine.placeOf(virtual),
      dwordsOf(registerClass),
    );
    return this.registers[virtual];
  }

  private named(name: string, dwords?: number): Register {
    if (name === SCRATCH_BUFFER) return register("s", 0, 4);
    if (name === "trap argument") return register("s", 0, 2);
    return name === "exec" || name === "vcc" ? this.isa.implicit(name) : this.isa.register(name, dwords);
  }

  private labelOf({ id }: MachineBlock): string {
    return this.naming.labels + id;
  }

  private emit(name: string, operands: Instruction["operands"]): void {
    this.push({ opcode: this.isa.opcode(name), operands });
  }

  private push(instruction: Instruction, obstacle?: Obstacle): void {
    this.out.push(instruction);
    this.note(instruction, obstacle);
  }
}
