// Prints a function of a user's machine, with its records' text and its description's.

import { signedValue } from "../../ir/core/constants.js";
import type { GlobalValue, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { type Place, preservedIn } from "../calls/convention.js";
import { CALL, RESULTS, RETURN, unitsToSave } from "../calls/instructions.js";
import { factsOf, type Listener } from "../machine/facts.js";
import { MachineBlock, type MachineFunction, type Referent } from "../machine/machine.js";
import type { Instr, Register } from "../machine/operand.js";
import { firstOperandOf, spellingOf } from "../machine/print.js";
import { COPY, madeByHand, RELOAD, SPILL, SWAP } from "../machine/pseudos.js";
import type { Allocation } from "../regalloc/bank.js";
import { ARGUMENTS, UNREACHABLE } from "./control.js";
import { type Line, type Speller, withExits } from "./exits.js";
import type { Frame } from "./frame.js";
import { TAIL_CALL } from "./layout.js";
import type { Machine } from "./machine.js";
import { type SymbolOf, targetSymbol, withOffset } from "./symbols.js";
import { textFromUser } from "./user-code.js";

const ENTER = madeByHand("ENTER", [], []);

const joined = (texts: readonly string[]) => texts.filter(Boolean).join("\n");

export const indented = (text: string): string[] =>
  text ? text.split("\n").map((line) => (line.endsWith(":") ? line : `\t${line}`)) : [];

export class FunctionText implements Speller {
  private readonly symbol: string;
  /** By register class and slot. */
  private readonly slots: number[][];
  private readonly saved: (readonly [register: string, offset: number, bank: string, base: string])[];
  private readonly frameBytes: number;
  private readonly stackPointer: string;
  /** What offsets in the frame count from. */
  private readonly base: string;

  constructor(
    private readonly machine: Machine,
    private readonly symbolOf: SymbolOf,
    readonly sizeOf: (text: string) => number,
    private readonly fn: MachineFunction,
    private readonly frame: Frame,
    allocations: readonly Allocation[],
  ) {
    const { registers } = machine;
    const [stack, link] = [registers.withDuty("stack pointer"), registers.withDuty("return address")];
    const framePointer = frame.grows ? registers.withDuty("frame pointer") : undefined;
    const makesCalls = fn.blocks.some(({ body }) => body.some((instr) => fn.info(instr).id === CALL.id));
    const bytesIn = (index: number) => Math.ceil(fn.registerClasses[index].bits / 8);
    this.stackPointer = stack ? registers.nameOf(stack) : "";
    this.base = framePointer ? registers.nameOf(framePointer) : this.stackPointer;
    this.slots = allocations.map(({ slots }, index) => Array.from({ length: slots }, () => frame.take(bytesIn(index))));
    const changed = [...this.changedByCode(), framePointer, makesCalls ? link : undefined].filter(
      (it) => it !== undefined,
    );
    this.saved = [...new Map(changed.map((place) => [registers.nameOf(place), place.bank]))].map(([name, bank]) => [
      name,
      frame.take(bytesIn(registers.classOf(bank))),
      bank,
      this.stackPointer,
    ]);
    this.frameBytes = frame.size(makesCalls);
    if (this.frameBytes >= 2 ** Math.min(machine.word.bits - 1, 31))
      fn.sources.fail(
        `the frame of @${fn.source.name} would take ${this.frameBytes} bytes, which is too many`,
        fn.source.at,
      );
    this.symbol = symbolOf(fn.source);
  }

  /** The callee-saved registers that the allocator has handed out, or that an instruction changes by name. */
  private changedByCode(): Place[] {
    const { fn } = this;
    const { registers, traits } = this.machine;
    const named = new Set<Referent>();
    for (const instr of fn.blocks.flatMap(({ body, exits }) => [...body, ...exits])) {
      const info = fn.info(instr);
      for (const name of traits.get(info)?.defs ?? []) named.add(name);
      for (let i = 0; i < info.resultCount; i++) named.add(fn.referent(fn.operand(instr, i)));
    }
    named.delete(this.stackPointer);
    return registers.banks.flatMap(({ name: bank, names }, index) => {
      const preserved = preservedIn(registers.convention, bank, names.length);
      const shapes = registers.banks.map((_, other) => (other === index ? { width: 1, alignment: 1 } : undefined));
      const fixed = names.flatMap((name, unit) => (preserved[unit] && named.has(name) ? unit : []));
      return [...unitsToSave(fn, { shapes, preserved }), ...fixed].map((unit) => ({ bank, unit, width: 1 }));
    });
  }

  print(listener: Listener | undefined): string {
    const { fn } = this;
    const lineOf = (instr: Instr): Line => ({ instr, text: this.text(instr) });
    const bodies = fn.blocks.map(({ id, body }) => (id === 0 ? [fn.make(ENTER, []), ...body] : body).map(lineOf));
    const lines: string[] = [];
    for (const [id, own] of withExits(fn, this.machine, this, bodies).entries()) {
      const block = fn.blocks[id];
      if (id > 0) lines.push(`${this.label(block)}:`);
      for (const { instr, text } of own) {
        const origin = fn.origin(instr) ?? { cause: fn.info(instr).name.toLowerCase(), covers: [], lost: [] };
        if (text || typeof origin.cause === "number") listener?.(block, origin, text, factsOf(fn, instr));
        lines.push(...indented(text));
      }
    }
    lines.push(...indented(this.machine.description.syntax.end?.(this.symbol) ?? ""));
    return `${lines.join("\n")}\n`;
  }

  label({ id }: MachineBlock): string {
    return `.L${this.symbol}_${id}`;
  }

  text(instr: Instr): string {
    const { fn, base, frameBytes, saved, stackPointer } = this;
    const { description, registers } = this.machine;
    const { syntax } = description;
    const [info, operands] = [fn.info(instr), fn.referentsOf(instr)];
    const [first, second] = operands;
    const text = (operand: Referent) => this.operand(operand);
    const slot = () => this.slots[fn.classOf(first as Register)][(second as Node).imm];
    const copy = (to: Referent, from: Referent) =>
      syntax.copy(text(to), text(from), this.bankOf(to, from), this.bankOf(from, to));
    const restore = () => [
      this.frame.grows ? copy(stackPointer, base) : "",
      ...saved.map((each) => syntax.reload(...each)),
    ];
    switch (info.id) {
      case ENTER.id:
        return joined([
          syntax.enter(this.symbol, frameBytes, targetSymbol(fn.source, this.symbolOf)),
          ...saved.map((each) => syntax.spill(...each)),
          this.frame.grows ? copy(base, stackPointer) : "",
        ]);
      case RETURN.id:
        return joined([...restore(), syntax.leave(frameBytes)]);
      case TAIL_CALL.id:
        return joined([...restore(), syntax.tailCall?.(text(first), frameBytes) as string]);
      case CALL.id: {
        const callee = operands[info.resultCount];
        return typeof callee === "string" ? (syntax.callIndirect?.(callee) as string) : syntax.call(text(callee));
      }
      case ARGUMENTS.id:
        return syntax.address?.(text(first), frameBytes + registers.convention.pushedBytes, base) as string;
      case COPY.id:
        return copy(first, second);
      case SWAP.id:
        return syntax.swap(text(first), text(second), this.bankOf(first, second));
      case SPILL.id:
        return syntax.spill(text(first), slot(), this.bankOf(first, first), base);
      case RELOAD.id:
        return syntax.reload(text(first), slot(), this.bankOf(first, first), base);
      case RESULTS.id:
      case UNREACHABLE.id:
        return "";
      default:
        return info.syntax.map((piece) => (typeof piece === "string" ? piece : this.operandOf(instr, piece))).join("");
    }
  }

  /** A fixed register that is in no bank counts as in the other's. */
  private bankOf(...operands: Referent[]): string {
    const { banks } = this.machine.registers;
    const own = (it: Referent) =>
      typeof it === "number" ? banks[this.fn.classOf(it)] : banks.find(({ names }) => names.includes(it as string));
    return operands.map(own).find(Boolean)?.name as string;
  }

  private operandOf(instr: Instr, index: number): string {
    const [info, operands] = [this.fn.info(instr), this.fn.referentsOf(instr)];
    const first = firstOperandOf(info, index);
    const { width, printMethod, spellings } = info.operands[index];
    if (spellings.length > 0) return spellingOf(spellings, info, index, (operands[first] as Node).imm);
    const parts = operands.slice(first, first + width).map((operand) => this.operand(operand));
    return printedParts(this.machine, printMethod, parts);
  }

  /** A float is its bits. */
  private operand(operand: Referent): string {
    const { fn } = this;
    if (typeof operand === "string") return operand;
    if (operand instanceof MachineBlock) return this.label(operand);
    if (typeof operand === "number")
      return this.machine.registers.banks[fn.classOf(operand)].names[fn.placeOf(operand)];
    if (operand.op === Op.Global) return withOffset(this.symbolOf(operand.aux as GlobalValue), operand.imm);
    return String(operand.op === Op.Const ? signedValue(operand) : operand.imm);
  }
}

export function printedParts({ description }: Machine, printMethod: string, parts: readonly string[]): string {
  if (!printMethod) return parts.join(", ");
  return textFromUser(`printMethods.${printMethod}`, () => description.printMethods?.[printMethod](...parts));
}
