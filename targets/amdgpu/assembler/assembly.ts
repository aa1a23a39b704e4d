// What the assembler keeps while it reads a text, and how it fills in what had to wait for later symbols.

import { type Reference, reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { branchField, type Fixup, littleEndian, Program, type Section } from "../object/program.js";
import type { Expression } from "./expressions.js";
import { Symbols, type Value } from "./symbols.js";
import { Refusal, type Source, type Token } from "./tokens.js";

export class Assembly {
  readonly program: Program;
  readonly symbols: Symbols;
  /** To be done, in order, once the whole text has been read. */
  readonly deferred: { readonly token: Token; readonly run: () => void }[] = [];
  /** By the numbers that .file gives them. */
  readonly files = new Map<number, string>();
  /** For .previous and .popsection. */
  readonly earlierSections: (Section | undefined)[] = [];

  constructor(
    readonly isa: Isa,
    readonly source: Source,
  ) {
    this.program = new Program(isa);
    this.symbols = new Symbols(this.program);
    this.symbols.section = this.program.section(".text", "text");
  }

  /** None within a section that is not loaded, such as debugging information; what is written there is dropped. */
  get section(): Section | undefined {
    return this.symbols.section;
  }

  defer(token: Token, run: () => void): void {
    this.deferred.push({ token, run });
  }

  /** Sets `size` bytes, which are already there, to an expression's value; or a branch's field to its target. */
  fillIn(section: Section, offset: number, size: number | "branch", expression: Expression, token: Token): void {
    const store = (number: bigint) => {
      const bytes = size === "branch" ? 2 : size;
      const bits = BigInt(8 * bytes);
      if (number < -(1n << (bits - 1n)) || number >> bits > 0n)
        throw new Refusal(`${number} does not fit ${bits} bits`, token);
      section.overwrite(offset, littleEndian(number, bytes));
    };
    if (typeof expression === "bigint") {
      store(expression);
      return;
    }
    this.defer(token, () => {
      const value = this.symbols.evaluate(expression);
      if (!value.symbol && !value.minus) return store(value.number);
      const kind = size === "branch" ? size : size === 4 ? "word" : size === 8 ? "quad" : undefined;
      if (!kind || section.kind === "bss") throw new Refusal("an address does not fit here", token);
      const target = this.referenceTo(value, section, offset, kind, token);
      const fixup: Fixup = { offset, kind, target, location: this.source.locate(token) };
      const label = this.program.symbols.get(target.symbol);
      if (kind !== "branch" || label?.section !== section) return void section.fixups.push(fixup);
      section.overwrite(offset, branchField((label.value ?? 0) + target.addend - offset, fixup));
    });
  }

  private referenceTo(value: Value, section: Section, offset: number, kind: Fixup["kind"], token: Token): Reference {
    const { symbol, minus, relocation } = value;
    const from = minus === undefined ? undefined : this.program.symbols.get(minus);
    if (
      !symbol ||
      (minus && (from?.section !== section || relocation)) ||
      (kind === "branch" && (minus || relocation))
    ) {
      throw new Refusal("expected a symbol plus a number, or its distance from a label in this section", token);
    }
    const addend = Number(value.number);
    if (!Number.isSafeInteger(addend)) throw new Refusal("this is too far from its symbol", token);
    if (!from) return reference(symbol, addend, relocation);
    return reference(symbol, addend + offset - (from.value ?? 0), kind === "quad" ? "rel64" : "rel32");
  }
}
