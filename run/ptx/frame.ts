// Lays out one function's slots while its instructions are decoded. Only what is used gets a slot.

import { once } from "../../ir/support/memo.js";
import { closureOf } from "../cpu/blocks.js";
import { all, js, type Source } from "../cpu/generate.js";
import type { Variable } from "./syntax.js";
import { GARBAGE, type PtxThread, type Routine } from "./thread.js";
import { writeBig, writeInteger } from "./values.js";

export class Frame {
  /** The slots of registers whose second word is never read. */
  readonly narrow = new Set<number>();
  private readonly words: number[] = [];
  private readonly slots = new Map<Variable | bigint | string, number>();
  private readonly prologue: Source[] = [];
  private readonly constants = new Map<number, number>();
  private readonly addressSlots = new Map<Variable, number>();

  /** `addresses` has the variables whose place is fixed: global and constant ones, and kernels' parameters. */
  constructor(
    readonly routine: Routine,
    readonly addresses: ReadonlyMap<Variable, number>,
  ) {}

  /** A slot that nothing else uses. */
  reserve(bytes = 8, initial = GARBAGE): number {
    const slot = this.words.length;
    for (let word = 0; word * 4 < Math.max(bytes, 8); word++) this.words.push(initial);
    return slot;
  }

  /** Of a register, or of a `.param` variable other than a kernel's. */
  slotOf(variable: Variable): number {
    const { size, type, space } = variable;
    const slot = once(this.slots, variable, () => this.reserve(size, type.kind === "predicate" ? 1 : GARBAGE));
    if (space === "reg" && type.bits <= 32) this.narrow.add(slot);
    return slot;
  }

  /** For a value that an instruction keeps from one of its handlers to the next. */
  temporary(purpose: string): number {
    return once(this.slots, purpose, () => this.reserve());
  }

  constant(value: bigint): number {
    return once(this.slots, value, () => {
      const slot = this.reserve();
      writeBig(this.words, slot, value);
      this.constants.set(slot, this.words[slot]);
      return slot;
    });
  }

  /** The low word of a slot that `constant` gave. */
  constantIn(slot: number): number | undefined {
    return this.constants.get(slot);
  }

  specialRegister(name: string, read: (thread: PtxThread) => number): number {
    return once(this.slots, name, () => this.setOnEntry((_, thread) => read(thread)));
  }

  /** A slot that holds the variable's address in its own space. */
  addressOf(variable: Variable): number {
    const fixed = this.addresses.get(variable);
    if (fixed !== undefined) return this.constant(BigInt(fixed));
    return once(this.addressSlots, variable, () => {
      const { space, size, align } = variable;
      const name = `'${variable.name}'`;
      if (space === "local") return this.setOnEntry((_, { memory }) => memory.local.allocate(size, align, name));
      if (space === "shared") {
        this.routine.sharedVariables.add(variable);
        return this.setOnEntry((_, { launch }) => launch.sharedOffsets.get(variable) as number);
      }
      // Taking the address of a function's parameter copies it to local memory.
      const slot = this.slotOf(variable);
      return this.setOnEntry((r, { memory: { local } }) => {
        const offset = local.allocate(size, align, name);
        local.bytes.set(new Uint8Array(r.buffer, slot * 4, size), offset);
        local.written.fill(1, offset, offset + size);
        return offset;
      });
    });
  }

  finish(): void {
    this.routine.template = Int32Array.from(this.words);
    this.routine.prologue = closureOf(all(this.prologue));
  }

  private setOnEntry(compute: (r: Int32Array, thread: PtxThread) => number): number {
    const slot = this.reserve();
    this.prologue.push(js`${writeInteger}(r, ${slot}, ${compute}(r, t));`);
    return slot;
  }
}
