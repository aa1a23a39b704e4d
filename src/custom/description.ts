// How a user describes a machine: its registers, and the text of the few instructions that no rule chooses.

import { fail } from "../../ir/diagnostics.js";
import { checkOptionNames } from "../../ir/option-names.js";
import { type PatternSource, SOURCE_OPTIONS } from "./parts.js";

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
  const { name, pointer, banks, syntax, linkRegister } = description;
  if (typeof name !== "string") fail("a target needs a name");
  if (pointer !== "i32" && pointer !== "i64") fail('a target\'s pointer must be "i32" or "i64"');
  for (const method of SYNTAX)
    if (typeof syntax?.[method] !== "function") fail(`a target's syntax needs a function named ${method}`);
  const seen = new Set([linkRegister]);
  for (const [bank, { registers, arguments: carriers }] of Object.entries(banks ?? {})) {
    if (!Array.isArray(registers) || !Array.isArray(carriers))
      fail(`the bank ${bank} needs two arrays, registers and arguments`);
    for (const register of [...registers, ...carriers]) {
      if (seen.has(register)) fail(`the register ${register} is listed twice; each can have only one use`);
      seen.add(register);
    }
  }
}
