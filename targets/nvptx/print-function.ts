// Prints one function's body. Registers are numbered in each class as they first appear.

import { alignmentOf } from "../../ir/access.js";
import { unsignedValue } from "../../ir/constants.js";
import { Func, type GlobalValue, type Node, Variable } from "../../ir/module.js";
import { Flag, Op } from "../../ir/ops.js";
import type { Type } from "../../ir/types.js";
import { MachineBlock, type MachineFunction, type MachineInstr, type Operand } from "../../src/machine/machine.js";
import { type OperandPrinter, printInstruction } from "../../src/machine/print.js";
import type { Listener } from "../../src/target.js";
import { PARAM_SPACE } from "./legality.js";
import { literal, withOffset } from "./literals.js";
import { spellable } from "./names.js";
import { launchBounds } from "./signature.js";
import type { Unit } from "./unit.js";

/** What the hardware gives one thread. */
const MAX_FRAME_BYTES = 512 * 1024;

export function printFunction(unit: Unit, machine: MachineFunction, listener: Listener | undefined): string {
  return new FunctionPrinter(unit, machine, listener).print();
}

function labelOf({ source: { id, name } }: MachineBlock): string {
  return typeof name === "string" && name !== "" ? `$L${id}_${spellable(name)}` : `$L${id}`;
}

function loopPragma({ source: { id, preds } }: MachineBlock): string {
  return preds.some((pred) => pred.id >= id && pred.terminator.flags & Flag.NoUnroll) ? '\t.pragma "nounroll";\n' : "";
}

class FunctionPrinter implements OperandPrinter {
  private readonly registers: (string | undefined)[];
  private readonly counts: number[];
  private readonly frames = new Map<Node, string>();
  private readonly references = new Set<GlobalValue>();
  private readonly isTarget: Uint8Array;

  constructor(
    private readonly unit: Unit,
    private readonly machine: MachineFunction,
    private readonly listener: Listener | undefined,
  ) {
    this.registers = new Array(machine.classOf.length);
    this.counts = machine.registerClasses.map(() => 0);
    this.isTarget = new Uint8Array(machine.blocks.length);
    unit.references.set(machine.source, this.references);
  }

  print(): string {
    const { source, blocks } = this.machine;
    const bodies = blocks.map((block) => this.lines(block, block.body) + this.lines(block, block.exits));
    let text = `${this.unit.signature(source).heading}\n${launchBounds(this.unit.module, source)}{\n`;
    text += this.declarations();
    for (let id = 0; id < blocks.length; id++) {
      text += this.isTarget[id] ? `${labelOf(blocks[id])}:\n${loopPragma(blocks[id])}${bodies[id]}` : bodies[id];
    }
    return `${text}}\n`;
  }

  operand(operand: Operand): string {
    if (typeof operand === "number") return this.registers[operand] ?? this.nameRegister(operand);
    if (typeof operand === "string") return operand;
    if (operand instanceof MachineBlock) {
      this.isTarget[operand.source.id] = 1;
      return labelOf(operand);
    }
    return operand.op === Op.Const ? literal(operand) : this.symbol(operand, 0);
  }

  method(name: string, operands: readonly Operand[], first: number): string {
    const operand = operands[first];
    if (name === "unsigned") return `${unsignedValue(operand as Node)}`;
    if (name !== "address") this.unit.fail(`NVPTX has no PrintMethod named ${name}`, this.machine.source.at);
    const { imm } = operands[first + 1] as Node;
    return typeof operand === "number" ? withOffset(this.operand(operand), imm) : this.symbol(operand as Node, imm);
  }

  private lines(block: MachineBlock, instructions: readonly MachineInstr[]): string {
    let text = "";
    for (const instruction of instructions) {
      const line = printInstruction(instruction, this);
      const { targetFlags, syntax } = instruction.info;
      if (targetFlags > 0) this.unit.needVersion(targetFlags);
      this.listener?.(block, instruction, line);
      if (syntax.length > 0) text += `\t${line.includes("\n") ? line.replace(/\n\t?/g, "\n\t") : line}\n`;
    }
    return text;
  }

  private nameRegister(register: number): string {
    const registerClass = this.machine.classOf[register];
    const name = `${this.machine.registerClasses[registerClass].prefix}${this.counts[registerClass]++}`;
    this.registers[register] = name;
    return name;
  }

  private symbol(node: Node, offset: number): string {
    if (node.op === Op.Alloca) {
      if (!this.frames.has(node)) this.frames.set(node, `$frame${this.frames.size}`);
      return withOffset(this.frames.get(node) as string, offset);
    }
    const global = node.aux as GlobalValue;
    if (global instanceof Func && node.imm !== 0) {
      this.unit.fail(`PTX cannot add an offset to the address of the function @${global.name}`, this.machine.source.at);
    }
    if (!(global instanceof Variable && global.space === PARAM_SPACE)) this.references.add(global);
    return withOffset(this.unit.names.of(global), this.unit.paddingOf(global) + node.imm + offset);
  }

  private declarations(): string {
    const { layout } = this.unit.module;
    let text = "";
    let total = 0;
    for (const [alloca, name] of this.frames) {
      const size = Math.max(layout.sizeOf(alloca.aux as Type), 1);
      total += size;
      if (total > MAX_FRAME_BYTES) {
        this.unit.fail("this alloca takes the thread's local memory past 512 KiB; use global memory", alloca.at);
      }
      text += `\t.local .align ${alignmentOf(alloca.access)} .b8 ${name}[${size}];\n`;
    }
    this.machine.registerClasses.forEach(({ bits, prefix }, index) => {
      const count = this.counts[index];
      if (count > 0) text += `\t.reg ${bits === 1 ? ".pred" : `.b${bits}`} ${prefix}<${count}>;\n`;
    });
    return text && `${text}\n`;
  }
}
