// Prints one function's body. Registers are numbered in each class as they first appear.

import { alignmentOf } from "../../ir/core/access.js";
import { unsignedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { Func, type GlobalValue, type Node, Variable } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { fail } from "../../ir/support/diagnostics.js";
import type { SourceLine } from "../../ir/support/source-lines.js";
import { byteTable, intTable } from "../../ir/support/tables.js";
import { factsOf, type Listener } from "../../src/machine/facts.js";
import type { MachineBlock, MachineFunction, Origin } from "../../src/machine/machine.js";
import {
  type Instr,
  isBlock,
  isInteger,
  isRegister,
  isText,
  type Operand,
  type Register,
} from "../../src/machine/operand.js";
import { type OperandPrinter, Templates } from "../../src/machine/print.js";
import { phraseOf, type TextWriter } from "../../src/machine/text.js";
import { spellable } from "../../src/names.js";
import type { RegisterClass } from "../../src/rules/rule.js";
import { PARAM_SPACE } from "./legality.js";
import { withOffset, writeLiteral } from "./literals.js";
import { launchBounds } from "./signature.js";
import type { Unit } from "./unit.js";

/** What the hardware gives one thread. */
const MAX_FRAME_BYTES = 512 * 1024;

/** How a table's instructions and registers are written. It serves every compile. */
export class Spelling {
  readonly templates = new Templates();
  /** By register class, the phrase that its registers' names start with. */
  readonly prefixes: readonly number[][];

  constructor(registerClasses: readonly RegisterClass[]) {
    this.prefixes = registerClasses.map(({ prefix }) => phraseOf(prefix));
  }
}

export function printFunction(
  unit: Unit,
  spelling: Spelling,
  machine: MachineFunction,
  listener: Listener | undefined,
): string {
  return new FunctionPrinter(unit, spelling, machine, listener).print();
}

function isNeverUnrolled({ source: { id, preds } }: MachineBlock): boolean {
  for (const pred of preds) if (pred.id >= id && pred.terminator.flags & Flag.NoUnroll) return true;
  return false;
}

class FunctionPrinter implements OperandPrinter {
  readonly out: TextWriter;
  /** One more than each register's number in its class, once it has one. */
  private readonly numbers: Int32Array;
  private readonly counts: Int32Array;
  private readonly frames = new Map<Node, string>();
  private readonly references = new Set<GlobalValue>();

  constructor(
    private readonly unit: Unit,
    private readonly spelling: Spelling,
    private readonly machine: MachineFunction,
    private readonly listener: Listener | undefined,
  ) {
    this.out = unit.out;
    this.numbers = intTable(machine.registerCount);
    this.counts = intTable(machine.registerClasses.length);
    unit.references.set(machine.source, this.references);
  }

  print(): string {
    const { out, machine } = this;
    const { source, blocks } = machine;
    const isTarget = byteTable(blocks.length);
    for (const { exits } of blocks) {
      for (const exit of exits)
        for (const to of machine.operands(exit)) if (isBlock(to)) isTarget[machine.block(to).id] = 1;
    }
    out.length = 0;
    this.loc(this.unit.lines?.enter(source.at));
    for (const block of blocks) {
      if (isTarget[block.id] === 1) {
        this.label(block);
        out.add(isNeverUnrolled(block) ? ':\n.pragma "nounroll";' : ":");
        out.endLine();
      }
      this.lines(block, block.body);
      this.lines(block, block.exits);
    }
    const heading = `${this.unit.signature(source).heading}\n${launchBounds(this.unit.module, source, this.unit.cpu.sm)}`;
    return `${heading}{\n${this.declarations()}${out.since(0)}}\n`;
  }

  operand(operand: Operand): void {
    const { out, machine } = this;
    if (isRegister(operand)) this.register(operand);
    else if (isInteger(operand)) out.addNumber(machine.imm(operand));
    else if (isText(operand)) out.add(machine.text(operand));
    else if (isBlock(operand)) this.label(machine.block(operand));
    else if (machine.node(operand).op !== Op.Const) out.add(this.symbol(machine.node(operand), 0));
    else writeLiteral(out, machine.node(operand));
  }

  method(name: string, instr: Instr, first: number): void {
    const { machine } = this;
    const operand = machine.operand(instr, first);
    if (name === "address") this.address(operand, machine.imm(machine.operand(instr, first + 1)));
    else if (name === "unsigned") this.out.add(`${unsignedValue(machine.node(operand))}`);
    else fail(`NVPTX has no PrintMethod named ${name}`, machine.info(instr).location);
  }

  private lines(block: MachineBlock, instructions: readonly Instr[]): void {
    const { out, machine } = this;
    const { lines } = this.unit;
    for (let i = 0; i < instructions.length; i++) {
      const instr = instructions[i];
      const { targetFlags, syntax } = machine.info(instr);
      if (targetFlags > 0) this.unit.needVersion(targetFlags);
      if (lines !== undefined && syntax.length > 0) this.loc(lines.step(machine.position(instr)));
      if (syntax.length > 0) out.indent();
      const start = out.length;
      this.spelling.templates.print(machine, instr, this);
      this.listener?.(block, machine.origin(instr) as Origin, out.since(start), factsOf(machine, instr));
      if (syntax.length > 0) out.endLine();
    }
  }

  private loc(line: SourceLine | undefined): void {
    if (!line) return;
    this.out.indent();
    this.out.add(this.unit.directives.loc(line));
    this.out.endLine();
  }

  private register(register: Register): void {
    const { numbers, machine } = this;
    const registerClass = machine.classOf(register);
    if (numbers[register] === 0) numbers[register] = ++this.counts[registerClass];
    this.out.addPhrase(this.spelling.prefixes[registerClass], 0);
    this.out.addNumber(numbers[register] - 1);
  }

  private label({ source: { id, name } }: MachineBlock): void {
    this.out.add("$L");
    this.out.addNumber(id);
    if (typeof name === "string" && name !== "") this.out.add(`_${spellable(name)}`);
  }

  private address(base: Operand, offset: number): void {
    if (!isRegister(base)) {
      this.out.add(this.symbol(this.machine.node(base), offset));
      return;
    }
    this.register(base);
    if (offset === 0) return;
    this.out.add("+");
    this.out.addNumber(offset);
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
    if (global instanceof Variable && global.space === PARAM_SPACE) return withOffset(global.name, node.imm + offset);
    this.references.add(global);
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
