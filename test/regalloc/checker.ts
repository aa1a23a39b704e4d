// Validates an allocation. The function runs on symbols twice in step, as it was and as it was allocated, along paths that
// take every edge. Each instruction must find in its places the symbols that its registers had.
// @ts-nocheck: scripts/fuzz.ts, which has types, imports it.

import { Op } from "../../ir/core/ops.js";
import { CALL } from "../../src/calls/instructions.js";
import { type MachineFunction, UNSET } from "../../src/machine/machine.js";
import { COPY, EXTRACT, JUMP, REG_SEQUENCE, RELOAD, SPILL, SWAP, UNDEFINED } from "../../src/machine/pseudos.js";
import { allocateRegisters } from "../../src/regalloc/allocate.js";
import type { Allocation, Bank } from "../../src/regalloc/bank.js";

/** Each edge is taken so many times, so that what one turn of a loop spoils is seen by the next. */
const TURNS = 2;

export function allocateAndCheck(fn: MachineFunction, bank: Bank, allocator = allocateRegisters): Allocation {
  const checker = new Checker(fn, bank);
  const allocation = allocator(fn, bank);
  checker.check(allocation);
  return allocation;
}

class Checker {
  before = new Map();
  isOwn: boolean[];
  /** By register, unit and slot. An undefined symbol is a value that may be anything. */
  registers = new Map<number, unknown[]>();
  units = [];
  slots = [];
  count = 0;
  allocation: Allocation;

  constructor(
    readonly fn: MachineFunction,
    readonly bank: Bank,
  ) {
    this.isOwn = Array.from(
      { length: fn.registerCount },
      (_, register) => !!bank.shapes[fn.classOf(register)] && fn.placeOf(register) === UNSET,
    );
    for (const block of fn.blocks) {
      this.before.set(block, {
        phis: block.phis
          .filter(({ result }) => this.isOwn[result])
          .map((phi) => ({ ...phi, args: phi.args.map((arg) => fn.referent(arg)) })),
        steps: [...block.body, ...block.exits].map((instruction) => [
          instruction,
          fn.referentsOf(instruction),
          fn.info(instruction),
        ]),
        preds: [...block.preds],
        succs: [...block.succs],
        taken: block.succs.map(() => 0),
      });
    }
  }

  check(allocation: Allocation) {
    this.allocation = allocation;
    for (let path = this.pathToWork(); path; path = this.pathToWork()) this.walk(path);
    this.walk([]);
  }

  /** The choices that lead from the entry along some edge that has yet to be taken often enough. */
  pathToWork(): number[] | undefined {
    const ways = new Map([[this.fn.blocks[0], undefined]]);
    for (const block of ways.keys()) {
      const { succs, taken } = this.before.get(block);
      const choice = taken.findIndex((times) => times < TURNS);
      succs.forEach((succ, index) => {
        if (!ways.has(succ)) ways.set(succ, [block, index]);
      });
      if (choice < 0) continue;
      const path = [choice];
      for (let way = ways.get(block); way; way = ways.get(way[0])) path.push(way[1]);
      return path;
    }
    return undefined;
  }

  walk(path: number[]) {
    this.registers.clear();
    this.units = [];
    this.slots = [];
    for (const { register, place } of this.fn.inputs) {
      for (const [i, symbol] of this.isOwn[register] ? this.define(register).entries() : [])
        this.units[place + i] = symbol;
    }
    let block = this.fn.blocks[0];
    for (let idle = 0; ; ) {
      this.runBlock(block);
      const { succs, taken } = this.before.get(block);
      if (succs.length === 0 || idle > this.before.size) return;
      const choice = path.pop() ?? taken.indexOf(Math.min(...taken));
      idle = taken[choice]++ < TURNS || path.length > 0 ? 0 : idle + 1;
      const to = succs[choice];
      if (block.succs[choice] !== to) for (const each of block.succs[choice].body) this.runAdded(each);
      const { phis, preds } = this.before.get(to);
      const values = phis.map(({ result, args }) => this.read(args[preds.indexOf(block)], this.widthOf(result)));
      phis.forEach(({ result }, i) => void this.registers.set(result, values[i]));
      block = to;
    }
  }

  runBlock(block) {
    const { steps } = this.before.get(block);
    let next = 0;
    const catchUp = () => {
      while (next < steps.length && this.rename(steps[next][2], steps[next][1])) next++;
    };
    for (const instruction of [...block.body, ...block.exits]) {
      catchUp();
      if (steps[next]?.[0] === instruction) this.runKept(instruction, steps[next++][1]);
      else this.runAdded(instruction);
    }
    catchUp();
    if (next < steps.length) this.fail(`${steps[next][2].name} is lost`);
  }

  /** Whether it is an instruction that only gives the bank's values other names. */
  rename(info, [result, ...sources]): boolean {
    if (![COPY, EXTRACT, REG_SEQUENCE, UNDEFINED].includes(info) || !this.isOwn[result]) return false;
    const width = this.widthOf(result);
    const offset = info === EXTRACT ? sources[1].imm : 0;
    let symbols = info === UNDEFINED ? [] : this.read(sources[0], offset + width).slice(offset);
    if (info === REG_SEQUENCE) symbols = sources.flatMap((part) => this.read(part, this.widthOf(part)));
    this.registers.set(result, symbols);
    return true;
  }

  runKept(instruction, original) {
    const [info, operands] = [this.fn.info(instruction), this.fn.operands(instruction)];
    const unitsOf = (index) => this.placesOf(operands[index], original[index]);
    const indices = original.flatMap((operand, index) =>
      typeof operand === "number" && this.isOwn[operand] ? index : [],
    );
    const [results, inputs] = [true, false].map((side) => indices.filter((index) => index < info.resultCount === side));
    for (const index of inputs) {
      const wanted = this.read(original[index], this.widthOf(original[index]));
      if (unitsOf(index).some((unit, i) => wanted[i] !== undefined && this.units[unit] !== wanted[i])) {
        this.fail(`${info.name} does not find %${original[index]} in unit ${unitsOf(index)[0]}`);
      }
      const tiedTo = info.operands[index]?.tiedTo;
      if (tiedTo !== undefined && unitsOf(tiedTo)[0] !== unitsOf(index)[0]) this.fail(`${info.name} has lost its tie`);
    }
    for (const index of info.pins ? indices : [])
      if (unitsOf(index)[0] !== info.pins[index].unit)
        this.fail(`${info.name} has %${original[index]} out of its place`);
    if (info.id === CALL.id)
      this.units = this.units.map((symbol, unit) => (this.bank.preserved?.[unit] ? symbol : "lost"));
    const isUntied = (index) => info.operands[index]?.tiedTo === undefined;
    const taken = info.earlyClobber ? inputs.filter(isUntied).flatMap(unitsOf) : [];
    for (const index of results) {
      const symbols = this.define(original[index]);
      unitsOf(index).forEach((unit, i) => {
        if (taken.includes(unit)) this.fail(`${info.name} overwrites unit ${unit} too early`);
        taken.push(unit);
        this.units[unit] = symbols[i];
      });
    }
  }

  runAdded(instruction) {
    const info = this.fn.info(instruction);
    const [first, second, offset] = this.fn.referentsOf(instruction);
    if (first === undefined || info === JUMP) return;
    if (![COPY, EXTRACT, SWAP, SPILL, RELOAD].includes(info)) this.fail(`${info.name} is out of its place`);
    const { units, slots } = this;
    const [unit] = this.placesOf(first, first);
    const other = typeof second === "number" && second >= this.isOwn.length ? this.fn.placeOf(second) : undefined;
    if (info === SPILL || info === RELOAD) {
      if (second.imm >= this.allocation.slots) this.fail(`slot ${second.imm} is not counted`);
      if (info === SPILL) slots[second.imm] = units[unit];
      else units[unit] = slots[second.imm];
    } else if (info === SWAP) [units[unit], units[other]] = [units[other], units[unit]];
    else units[unit] = other === undefined ? this.read(second, 1 + (offset?.imm ?? 0)).at(-1) : units[other];
  }

  placesOf(placed: number, register: number): number[] {
    const { bank, fn, allocation } = this;
    const { width, alignment } = bank.shapes[fn.classOf(register)];
    const units = Array.from({ length: width }, (_, i) => fn.placeOf(placed) + i);
    const isAllowed = (unit) => unit < Math.min(bank.size, allocation.units) && !bank.reserved?.includes(unit);
    if (units[0] % alignment !== 0 || !units.every(isAllowed)) this.fail(`%${register} may not be at ${units[0]}`);
    return units;
  }

  /** What is not in the bank stands for itself. */
  read(operand, width: number): unknown[] {
    const known = typeof operand === "number" && this.isOwn[operand] ? this.registers.get(operand) : undefined;
    if (known === undefined && this.isOwn[operand]) this.fail(`%${operand} is read before it is set`);
    const name =
      typeof operand === "object" ? [operand.imm, operand.aux, ...operand.args.map(({ imm }) => imm)] : `%${operand}`;
    return Array.from({ length: width }, (_, i) =>
      known ? known[i] : operand.op === Op.Undef ? undefined : `${name}.${i}`,
    );
  }

  define(register: number): unknown[] {
    const symbols = Array.from({ length: this.widthOf(register) }, () => ++this.count);
    this.registers.set(register, symbols);
    return symbols;
  }

  widthOf(operand): number {
    const { registerClasses } = this.fn;
    const bits = typeof operand === "number" ? registerClasses[this.fn.classOf(operand)].bits : operand.type.bits;
    return Math.ceil(bits / registerClasses[this.bank.unitClass].bits);
  }

  fail(message: string): never {
    throw new Error(`a wrong allocation in @${this.fn.source.name}: ${message}`);
  }
}
