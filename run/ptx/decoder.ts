// One instruction's modifiers and operands, as its family asks for them. Whatever nobody asks for is an error, and so
// is a register of the wrong width: the simulator never guesses.

import { js, type Source } from "../cpu/generate.js";
import { Manner } from "../cpu/memory.js";
import type { Frame } from "./frame.js";
import type { Binding, Scope } from "./scope.js";
import { CLOCKS, SPECIAL_REGISTERS } from "./special-registers.js";
import type { Instruction, Name, Operand, Variable } from "./syntax.js";
import { type Handler, sequence } from "./thread.js";
import { TYPES, type Type } from "./types.js";
import { literalBits, readInteger, writeInteger } from "./values.js";

/** The instructions of a family, by opcode. */
export type Family = Readonly<Record<string, (decoder: Decoder) => Handler>>;

/** Loads, stores and conversions take registers that are wider than their type. */
export enum Fit {
  Exact,
  OrWider,
}

export class Decoder {
  readonly opcode: string;
  private readonly modifiers: string[];
  private readonly preparations: Handler[] = [];
  private taken = 0;

  constructor(
    readonly instruction: Instruction,
    readonly scope: Scope,
    readonly frame: Frame,
    /** How the checks should see it, if it is a plain load. */
    readonly plainManner = Manner.Plain,
  ) {
    [this.opcode, ...this.modifiers] = instruction.mnemonic.split(".");
  }

  fail(message: string, { position }: { position: number } = this.instruction): never {
    this.scope.sources.fail(message, position);
  }

  /** Takes the first modifier that is one of these. */
  oneOf<T extends string>(...names: readonly T[]): T | undefined {
    const index = this.modifiers.findIndex((modifier) => names.includes(modifier as T));
    return index < 0 ? undefined : (this.modifiers.splice(index, 1)[0] as T);
  }

  has(name: string): boolean {
    return this.oneOf(name) !== undefined;
  }

  required<T extends string>(...names: readonly T[]): T {
    const list = () => names.map((name) => `.${name}`).join(", ");
    return this.oneOf(...names) ?? this.fail(`'${this.instruction.mnemonic}' needs one of ${list()}`);
  }

  /** Takes a modifier that is a key of the table, and gives its value. */
  pick<T>(table: Readonly<Record<string, T>>): T | undefined {
    const name = this.oneOf(...Object.keys(table));
    return name === undefined ? undefined : table[name];
  }

  pickRequired<T>(table: Readonly<Record<string, T>>): T {
    return table[this.required(...Object.keys(table))];
  }

  /** Takes the modifiers that mean nothing to a simulator, such as cache hints. */
  ignore(pattern: RegExp): void {
    for (const modifier of this.modifiers.filter((each) => pattern.test(each))) this.oneOf(modifier);
  }

  /** The next type, without taking it. */
  peekType(): Type | undefined {
    return TYPES.get(this.modifiers.find((modifier) => TYPES.has(modifier)) ?? "");
  }

  /** Takes the next type. `allowed` is their names, with spaces between. */
  type(allowed: string): Type {
    const type = this.peekType();
    if (!type || !allowed.split(" ").includes(type.name))
      this.fail(`'${this.instruction.mnemonic}' is unknown or unsupported: it needs a type among ${allowed}`);
    this.oneOf(type.name);
    return type;
  }

  get operandsLeft(): number {
    return this.instruction.operands.length - this.taken;
  }

  peek(ahead = 0): Operand | undefined {
    return this.instruction.operands[this.taken + ahead];
  }

  next(): Operand {
    return this.instruction.operands[this.taken++] ?? this.fail(`'${this.instruction.mnemonic}' needs more operands`);
  }

  bindingOf(operand: Name): Binding {
    return this.scope.find(operand.name) ?? this.fail(`'${operand.name}' is not declared`, operand);
  }

  /** The items of `{a, b}`, or the lanes of a vector register. */
  lanesOf(operand: Operand | undefined): readonly Operand[] | undefined {
    if (operand?.kind !== "name") return operand?.kind === "vector" ? operand.items : undefined;
    const binding = this.scope.find(operand.name);
    if (binding?.kind !== "variable" || binding.space !== "reg" || binding.lanes === 1) return undefined;
    return [..."xyzw".slice(0, binding.lanes)].map((lane) => ({ ...operand, name: `${operand.name}.${lane}` }));
  }

  /** The next operand, as that many scalars. */
  vector(lanes: number): readonly Operand[] {
    const operand = this.next();
    const items = this.lanesOf(operand) ?? [operand];
    return items.length === lanes ? items : this.fail(`expected ${lanes} elements, found ${items.length}`, operand);
  }

  destination(type: Type, operand = this.next(), fit = Fit.Exact): number {
    if (operand.kind === "name" && operand.name === "_") return this.frame.temporary("sink");
    const binding =
      operand.kind === "name" && !operand.negated && !operand.offset ? this.bindingOf(operand) : undefined;
    if (binding?.kind !== "variable" || binding.space !== "reg") this.fail("expected a register", operand);
    return this.register(binding, type, fit, operand);
  }

  /** `d` or `d|p`. Without a second, that slot is a sink. */
  destinationPair(first: Type, second: Type): [number, number] {
    const operand = this.next();
    if (operand.kind !== "pair") return [this.destination(first, operand), this.frame.temporary("sink")];
    return [this.destination(first, operand.items[0]), this.destination(second, operand.items[1])];
  }

  source(type: Type, operand = this.next(), fit = Fit.Exact): number {
    const mismatch = () => this.fail(`this can't be a .${type.name} operand`, operand);
    if (operand.kind === "float") return this.frame.constant(literalBits(operand, type) ?? mismatch());
    if (operand.kind === "integer") {
      if (type.kind === "float") mismatch();
      return this.frame.constant(type.kind === "predicate" ? BigInt(operand.value !== 0n) : operand.value);
    }
    if (operand.kind !== "name" || (operand.negated && type.kind !== "predicate")) return mismatch();
    const slot = this.valueOf(operand, type, fit);
    if (operand.negated) return this.prepare(js`r[${slot}] ^ 1`);
    const offset = Number(operand.offset);
    return offset === 0 ? slot : this.prepare(js`${readInteger}(r, ${slot}, ${type.bits}, false) + ${offset}`);
  }

  sources(type: Type, count: number): number[] {
    return Array.from({ length: count }, () => this.source(type));
  }

  /** Checks that nothing is left over, and puts the handlers that operands need before `handler`. */
  finish(handler: Handler): Handler {
    const { mnemonic } = this.instruction;
    if (this.modifiers.length > 0) this.fail(`.${this.modifiers[0]} is unknown or unsupported in '${mnemonic}'`);
    if (this.operandsLeft > 0) this.fail(`too many operands for '${mnemonic}'`, this.next());
    return this.preparations.reduceRight((rest, first) => sequence(first, rest), handler);
  }

  private valueOf(operand: Name, type: Type, fit: Fit): number {
    const special = SPECIAL_REGISTERS.get(operand.name);
    if (special) return this.frame.specialRegister(operand.name, special);
    const clock = CLOCKS.get(operand.name);
    if (clock) return this.prepare(js`${clock}(t) + pc - unpaid`);
    const binding = this.bindingOf(operand);
    if (binding.kind === "label") this.fail("a label is not a value", operand);
    if (binding.kind === "variable" && binding.space === "reg") return this.register(binding, type, fit, operand);
    const bits = binding.kind === "routine" || binding.space === "global" ? 64 : 32;
    if (type.bits < bits || type.kind === "float") this.fail(`this address doesn't fit .${type.name}`, operand);
    if (binding.kind === "variable") return this.frame.addressOf(binding);
    this.frame.routine.references.add(binding.routine);
    return this.frame.constant(BigInt(binding.routine.address));
  }

  private register(variable: Variable, type: Type, fit: Fit, operand: Operand): number {
    const { bits, name } = variable.type;
    const fits = fit === Fit.Exact ? bits === type.bits : bits >= type.bits;
    if (!fits || variable.lanes > 1)
      this.fail(`'${variable.name}' is a .${name} register, which doesn't fit .${type.name}`, operand);
    return this.frame.slotOf(variable);
  }

  private prepare(value: Source): number {
    const slot = this.frame.temporary(`operand ${this.preparations.length}`);
    this.preparations.push(js`${writeInteger}(r, ${slot}, ${value});`);
    return slot;
  }
}
