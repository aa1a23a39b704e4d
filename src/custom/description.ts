// How a user describes a machine: its registers, and the text of the few instructions that no rule chooses.

import { fail } from "../../ir/support/diagnostics.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import { type PatternSource, SOURCE_OPTIONS } from "./parts.js";
import { textFromUser } from "./user-code.js";

/** The registers of one RegisterClass. */
export interface RegisterBank {
  /** For the allocator to hand out. A function saves those that it uses. */
  readonly registers: readonly string[];
  /** Others, which carry arguments, and results back. Nothing stays in them. */
  readonly arguments: readonly string[];
}

export interface TargetVariable {
  readonly symbol: string;
  /** In bytes. */
  readonly align: number;
  /** Its bytes, and the addresses among them, as `symbol` or `symbol+8`. */
  readonly parts: readonly (Uint8Array | string)[];
}

/** Each gives lines of assembly. An offset is in bytes above the stack pointer, and `bank` is a RegisterClass's name. */
export interface TargetSyntax {
  copy(to: string, from: string, bank: string): string;
  swap(one: string, other: string, bank: string): string;
  spill(from: string, offset: number, bank: string): string;
  reload(to: string, offset: number, bank: string): string;
  jump(label: string): string;
  call(symbol: string): string;
  /** Starts a function, and takes its frame from the stack. */
  enter(symbol: string, frameBytes: number): string;
  /** Gives the frame back, and returns. */
  leave(frameBytes: number): string;
  variable(variable: TargetVariable): string;
}

export interface TargetDescription extends PatternSource {
  readonly name: string;
  readonly patterns: string;
  /** The integer that holds a pointer, into any address space. */
  readonly pointer: "i32" | "i64";
  /** By the name of each RegisterClass. */
  readonly banks: Readonly<Record<string, RegisterBank>>;
  /** Where a call leaves its return address, if that is a register. A function that calls saves it. */
  readonly linkRegister?: string;
  readonly syntax: TargetSyntax;
  /** By an Operand's PrintMethod: its text, from that of its parts. */
  readonly printMethods?: Readonly<Record<string, (...parts: string[]) => string>>;
}

const SYNTAX = ["copy", "swap", "spill", "reload", "jump", "call", "enter", "leave", "variable"] as const;

/** It may come from untyped JavaScript. */
export function checkDescription(description: TargetDescription): void {
  checkOptionNames("defineTarget()", description, [
    ...SOURCE_OPTIONS,
    "name",
    "pointer",
    "banks",
    "linkRegister",
    "syntax",
    "printMethods",
  ]);
  const { name, pointer, banks, syntax } = description;
  if (typeof name !== "string") fail("a target needs a name");
  if (pointer !== "i32" && pointer !== "i64") fail('a target\'s pointer must be "i32" or "i64"');
  for (const method of SYNTAX)
    if (typeof syntax?.[method] !== "function") fail(`a target's syntax needs a function named ${method}`);
  for (const [name, bank] of Object.entries(banks ?? {})) {
    checkOptionNames(`the bank ${name}`, bank, ["registers", "arguments"]);
    if (![bank.registers, bank.arguments].every(Array.isArray)) {
      fail(`the bank ${name} needs two arrays, registers and arguments`);
    }
  }
  const seen = new Set<string>();
  for (const register of registersOf(description)) {
    if (typeof register !== "string") fail(`a register's name must be a string, which ${register} is not`);
    if (seen.has(register)) fail(`the register ${register} is listed twice; each can have only one use`);
    seen.add(register);
  }
}

export function registersOf({ banks, linkRegister }: TargetDescription): string[] {
  return Object.values(banks ?? {})
    .flatMap((bank) => [...bank.registers, ...bank.arguments])
    .concat(linkRegister ?? []);
}

/** The same functions, each of which must give text. */
export function checkedSyntax({ syntax }: TargetDescription): TargetSyntax {
  const checked = SYNTAX.map((name) => [
    name,
    (...args: unknown[]) => textFromUser(`syntax.${name}`, () => Reflect.apply(syntax[name], syntax, args)),
  ]);
  return Object.fromEntries(checked);
}
