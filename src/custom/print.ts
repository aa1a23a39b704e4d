// Prints a user's machine's functions and variables, with its records' text and its description's.

import { signedValue } from "../../ir/core/constants.js";
import { alignUp } from "../../ir/core/layout.js";
import type { GlobalValue, Module, Node, Variable } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { imageOf } from "../../ir/link/initializer.js";
import { factsOf, type Listener } from "../machine/facts.js";
import { MachineBlock, type MachineFunction, type Referent, UNSET } from "../machine/machine.js";
import type { Instr } from "../machine/operand.js";
import { firstOperandOf, spellingOf } from "../machine/print.js";
import { COPY, JUMP, madeByHand, RELOAD, SPILL, SWAP } from "../machine/pseudos.js";
import type { Names } from "../names.js";
import type { Allocation } from "../regalloc/bank.js";
import { CALL, FRAME_ALIGNMENT, RETURN } from "./control.js";
import type { TargetDescription } from "./description.js";
import { textFromUser } from "./user-code.js";

const ENTER = madeByHand("ENTER", [], []);

const withOffset = (symbol: string, offset: number | bigint) => `${symbol}${offset > 0 ? "+" : ""}${offset || ""}`;

export class FunctionText {
  private readonly symbol: string;
  /** By register class, where its spill slots start. */
  private readonly slotStarts: number[] = [];
  private readonly saved: (readonly [register: string, offset: number, bank: string])[] = [];
  private readonly frameBytes: number;

  /** The frame has the allocas, and then for each bank its spills and the registers that the function saves. */
  constructor(
    private readonly description: TargetDescription,
    private readonly names: Names,
    private readonly machine: MachineFunction,
    allocaBytes: number,
    allocations: readonly Allocation[],
  ) {
    const { banks, linkRegister, pointer } = description;
    const makesCalls = machine.blocks.some(({ body }) => body.some((instr) => machine.info(instr) === CALL));
    const pointerClass = machine.registerClasses.findIndex(({ types }) => types.includes(pointer));
    let end = allocaBytes;
    machine.registerClasses.forEach(({ name, bits }, index) => {
      const { units, slots } = allocations[index];
      const bytes = Math.ceil(bits / 8);
      this.slotStarts[index] = alignUp(end, bytes);
      end = this.slotStarts[index] + slots * bytes;
      const link = makesCalls && index === pointerClass ? (linkRegister ?? []) : [];
      for (const register of banks[name].registers.slice(0, units).concat(link)) {
        this.saved.push([register, end, name]);
        end += bytes;
      }
    });
    this.frameBytes = alignUp(end, FRAME_ALIGNMENT);
    this.symbol = names.of(machine.source);
  }

  print(listener: Listener | undefined): string {
    const { machine } = this;
    const { blocks } = machine;
    const lines: string[] = [];
    const add = (block: MachineBlock, instr: Instr) => {
      const text = this.textOf(instr, block);
      const origin = machine.origin(instr) ?? { cause: machine.info(instr).name.toLowerCase(), covers: [], lost: [] };
      if (text || typeof origin.cause === "number") listener?.(block, origin, text, factsOf(machine, instr));
      for (const line of text ? text.split("\n") : []) lines.push(line.endsWith(":") ? line : `\t${line}`);
    };
    add(blocks[0], machine.make(ENTER, []));
    for (const block of blocks) {
      if (block.id > 0) lines.push(`${this.operand(block)}:`);
      for (const instr of [...block.body, ...block.exits]) add(block, instr);
    }
    return `${lines.join("\n")}\n`;
  }

  private textOf(instr: Instr, block: MachineBlock): string {
    const { syntax } = this.description;
    const { machine } = this;
    const { registerClasses } = machine;
    const [info, operands] = [machine.info(instr), machine.referentsOf(instr)];
    const [first, second] = operands;
    const text = (operand: Referent) => this.operand(operand);
    const register = operands.find((operand) => typeof operand === "number");
    const registerClass = register === undefined ? UNSET : machine.classOf(register);
    const bank = registerClasses[registerClass]?.name;
    const slot = () =>
      this.slotStarts[registerClass] + (second as Node).imm * Math.ceil(registerClasses[registerClass].bits / 8);
    switch (info) {
      case ENTER:
        return [syntax.enter(this.symbol, this.frameBytes), ...this.saved.map((each) => syntax.spill(...each))].join(
          "\n",
        );
      case RETURN:
        return [...this.saved.map((each) => syntax.reload(...each)), syntax.leave(this.frameBytes)].join("\n");
      case COPY:
        return syntax.copy(text(first), text(second), bank);
      case SWAP:
        return syntax.swap(text(first), text(second), bank);
      case SPILL:
        return syntax.spill(text(first), slot(), bank);
      case RELOAD:
        return syntax.reload(text(first), slot(), bank);
      case JUMP:
        return (first as MachineBlock).id === block.id + 1 ? "" : syntax.jump(text(first));
      case CALL:
        return syntax.call(text(first));
      default:
        return info.syntax.map((piece) => (typeof piece === "string" ? piece : this.operandOf(instr, piece))).join("");
    }
  }

  private operandOf(instr: Instr, index: number): string {
    const [info, operands] = [this.machine.info(instr), this.machine.referentsOf(instr)];
    const first = firstOperandOf(info, index);
    const { width, printMethod, spellings } = info.operands[index];
    if (spellings.length > 0) return spellingOf(spellings, info, index, (operands[first] as Node).imm);
    const parts = operands.slice(first, first + width).map((operand) => this.operand(operand));
    if (!printMethod) return parts.join(", ");
    return textFromUser(`printMethods.${printMethod}`, () => this.description.printMethods?.[printMethod](...parts));
  }

  /** A float is its bits. */
  private operand(operand: Referent): string {
    const { machine } = this;
    if (typeof operand === "string") return operand;
    if (operand instanceof MachineBlock) return `.L${this.symbol}_${operand.id}`;
    if (typeof operand === "number")
      return this.description.banks[machine.registerClasses[machine.classOf(operand)].name].registers[
        machine.placeOf(operand)
      ];
    if (operand.op === Op.Global) return withOffset(this.names.of(operand.aux as GlobalValue), operand.imm);
    return String(operand.op === Op.Const ? signedValue(operand) : operand.imm);
  }
}

export function printVariable(
  { syntax, pointer }: TargetDescription,
  module: Module,
  names: Names,
  variable: Variable,
): string {
  const { layout, sources } = module;
  const { bytes, relocations } = imageOf(module, variable);
  const whole = new Uint8Array(layout.sizeOf(variable.type));
  whole.set(bytes);
  const parts: (Uint8Array | string)[] = [];
  const addressBytes = pointer === "i32" ? 4 : 8;
  let done = 0;
  for (const { target, addend, offset, size } of relocations.toSorted((a, b) => a.offset - b.offset)) {
    if (size < addressBytes)
      sources.fail(`in the initializer of @${variable.name}: an address takes ${addressBytes} bytes`, variable.at);
    parts.push(whole.subarray(done, offset), withOffset(names.of(target), addend));
    done = offset + addressBytes;
  }
  parts.push(whole.subarray(done));
  const align = variable.align || layout.alignOf(variable.type);
  return `${syntax.variable({ symbol: names.of(variable), align, parts: parts.filter(({ length }) => length > 0) })}\n`;
}
