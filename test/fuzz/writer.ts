// Writes one function's text. Its user thinks in variables; those become phis, or allocas as at -O0.

import type { Type } from "../../ir/core/types.js";

export interface Variable {
  readonly name: string;
  readonly type: Type;
  /** `fixed` is never written. */
  readonly home: "fixed" | "register" | "memory";
  /** Writes the code for the value that it has when the kernel starts. */
  initial(writer: Writer): string;
}

interface Phi {
  readonly name: string;
  readonly variable: Variable;
  readonly block: Block;
  incoming: string[];
}

export class Block {
  readonly lines: string[] = [];
  readonly preds: Block[] = [];
  readonly values = new Map<string, string>();

  constructor(readonly label: string) {}
}

/** Gives a variable's first value, or for one in memory perhaps its address. It writes into the entry block. */
export type Origin = (variable: Variable) => { value: string } | { address: string };

export class Writer {
  readonly written = new Map<string, Variable>();
  private readonly entry = new Block("entry");
  private readonly blocks = [this.entry];
  private readonly phis: Phi[] = [];
  private current = this.entry;
  private count = 0;

  constructor(private readonly origin: Origin) {
    const start = this.block();
    start.preds.push(this.entry);
    this.enter(start);
  }

  name(): string {
    return `%v${this.count++}`;
  }

  /** An instruction with a result. */
  emit(instruction: string): string {
    const name = this.name();
    this.run(`${name} = ${instruction}`);
    return name;
  }

  run(instruction: string): void {
    this.current.lines.push(instruction);
  }

  block(): Block {
    return new Block(`b${this.count++}`);
  }

  enter(block: Block): void {
    this.blocks.push(block);
    this.current = block;
  }

  /** Ends the block. There is a target for each edge. */
  end(terminator: string, targets: readonly Block[]): void {
    this.run(terminator);
    for (const target of targets) target.preds.push(this.current);
  }

  jump(to: Block): void {
    this.end(`br label %${to.label}`, [to]);
  }

  branch(condition: string, whenTrue: Block, whenFalse: Block): void {
    this.end(`br i1 ${condition}, label %${whenTrue.label}, label %${whenFalse.label}`, [whenTrue, whenFalse]);
  }

  read(variable: Variable): string {
    if (variable.home === "memory") return this.emit(`load ${variable.type}, ptr ${this.addressOf(variable)}`);
    return this.valueIn(variable.home === "fixed" ? this.entry : this.current, variable);
  }

  write(variable: Variable, value: string): void {
    this.written.set(variable.name, variable);
    if (variable.home === "memory") this.run(`store ${variable.type} ${value}, ptr ${this.addressOf(variable)}`);
    else this.current.values.set(variable.name, value);
  }

  addressOf(variable: Variable): string {
    return this.valueIn(this.entry, variable);
  }

  /** The lines between the braces. Nothing more may be written. */
  finish(): string {
    for (const phi of this.phis) phi.incoming = phi.block.preds.map((pred) => this.valueIn(pred, phi.variable));
    const resolve = this.findTrivialPhis();
    this.entry.lines.push(`br label %${this.blocks[1].label}`);
    for (const { name, variable, block, incoming } of this.phis) {
      const edges = incoming.map((value, index) => `[ ${value}, %${block.preds[index].label} ]`);
      if (resolve(name) === name) block.lines.unshift(`${name} = phi ${variable.type} ${edges.join(", ")}`);
    }
    const text = this.blocks.map(({ label, lines }) => `${label}:\n${lines.map((line) => `  ${line}\n`).join("")}`);
    return text.join("").replace(/%v\d+/g, resolve);
  }

  private valueIn(block: Block, variable: Variable): string {
    let value = block.values.get(variable.name);
    if (value !== undefined) return value;
    value = block === this.entry ? this.start(variable) : this.name();
    if (block !== this.entry) this.phis.push({ name: value, variable, block, incoming: [] });
    block.values.set(variable.name, value);
    return value;
  }

  private start(variable: Variable): string {
    const { current, entry } = this;
    this.current = entry;
    let start = this.origin(variable);
    if ("value" in start && variable.home === "memory") {
      const address = this.emit(`alloca ${variable.type}`);
      this.run(`store ${variable.type} ${start.value}, ptr ${address}`);
      start = { address };
    }
    this.current = current;
    return "value" in start ? start.value : start.address;
  }

  /** Gives what each name stands for once the phis of a single value are gone. */
  private findTrivialPhis(): (name: string) => string {
    const replaced = new Map<string, string>();
    const resolve = (name: string): string => (replaced.has(name) ? resolve(replaced.get(name) as string) : name);
    for (let before = -1; before < replaced.size; ) {
      before = replaced.size;
      for (const { name, incoming } of this.phis) {
        const others = new Set(incoming.map(resolve).filter((value) => value !== name));
        if (!replaced.has(name) && others.size === 1) replaced.set(name, [...others][0]);
      }
    }
    return resolve;
  }
}
