// How a user describes a machine: its registers, and the text of the few instructions that no rule chooses.

import { fail } from "../../ir/support/diagnostics.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import { type PatternSource, SOURCE_OPTIONS } from "./parts.js";
import { textFromUser } from "./user-code.js";

/** The registers of one RegisterClass. */
export interface RegisterBank {
  /** By number. The allocator hands out all but the stack pointer, the return address and those that `Register` records name. */
  readonly registers: readonly string[];
  /** Without a CallingConv: others, which carry arguments, and results back. A function then saves all of `registers`. */
  readonly arguments?: readonly string[];
}

export interface TargetSymbol {
  readonly symbol: string;
  readonly linkage: "external" | "weak" | "internal";
  /** The one that the IR asks for, if any. */
  readonly section: string | undefined;
  /** In bytes. A function's is 1 unless the IR asks for more. */
  readonly align: number;
}

export interface TargetVariable extends TargetSymbol {
  /** In bytes. */
  readonly size: number;
  readonly isConstant: boolean;
  readonly isZero: boolean;
  /** Its bytes, and the addresses among them, as `symbol` or `symbol+8`. */
  readonly parts: readonly (Uint8Array | string)[];
}

/**
 * Each gives lines of assembly. `bank` is a RegisterClass's name. An offset is in bytes above `base`, which is the stack
 * pointer, or the frame pointer in a function whose stack grows.
 */
export interface TargetSyntax {
  copy(to: string, from: string, bank: string, fromBank: string): string;
  swap(one: string, other: string, bank: string): string;
  spill(from: string, offset: number, bank: string, base: string): string;
  reload(to: string, offset: number, bank: string, base: string): string;
  /** The label is at most `distance` bytes away, as far as the records give sizes. */
  jump(label: string, distance: number): string;
  call(symbol: string): string;
  /** Starts a function, and takes its frame from the stack. */
  enter(symbol: string, frameBytes: number, own: TargetSymbol): string;
  /** Gives the frame back, and returns. */
  leave(frameBytes: number): string;
  variable(variable: TargetVariable): string;
  /** Puts `base` plus the offset in a register. Arguments on the stack need it. */
  address?(to: string, offset: number, base: string): string;
  callIndirect?(register: string): string;
  /** Gives the frame back, and jumps to a function. */
  tailCall?(symbol: string, frameBytes: number): string;
  /** Follows a function. */
  end?(symbol: string): string;
  /** For each symbol that the module names and doesn't define. */
  declare?(symbol: TargetSymbol): string;
}

export interface TargetDescription extends PatternSource {
  readonly name: string;
  readonly patterns: string;
  /** The integer that holds a pointer, into any address space. */
  readonly pointer: "i16" | "i32" | "i64";
  /** By the name of each RegisterClass. */
  readonly banks: Readonly<Record<string, RegisterBank>>;
  /** Without a CallingConv: where a call leaves its return address, if that is a register. */
  readonly linkRegister?: string;
  /** The largest offset that an access can add to a register. An alloca that lies further is a sum. */
  readonly offsetReach?: number;
  /** Variables that are printed in turn, and are alike in `isConstant` and `isZero`, lie as close as their alignments allow. */
  readonly packsVariables?: boolean;
  /** The assembler never takes a symbol for a register, so a global may be named like one. */
  readonly keepsSymbols?: boolean;
  /** What starts a comment; ";" by default. */
  readonly comment?: string;
  readonly syntax: TargetSyntax;
  /** By an Operand's PrintMethod: its text, from that of its parts. */
  readonly printMethods?: Readonly<Record<string, (...parts: string[]) => string>>;
}

const OPTIONS =
  "name pointer banks linkRegister offsetReach packsVariables keepsSymbols comment syntax printMethods".split(" ");
const SYNTAX = ["copy", "swap", "spill", "reload", "jump", "call", "enter", "leave", "variable"] as const;
const OPTIONAL_SYNTAX = ["address", "callIndirect", "tailCall", "end", "declare"] as const;

/** It may come from untyped JavaScript. */
export function checkDescription(description: TargetDescription): void {
  checkOptionNames("defineTarget()", description, [...SOURCE_OPTIONS, ...OPTIONS]);
  const { name, pointer, banks, syntax, offsetReach = 0 } = description;
  if (typeof name !== "string") fail("a target needs a name");
  if (!["i16", "i32", "i64"].includes(pointer)) fail('a target\'s pointer must be "i16", "i32" or "i64"');
  if (!Number.isInteger(offsetReach) || offsetReach < 0) fail("a target's offsetReach must be a number of bytes");
  for (const method of SYNTAX)
    if (typeof syntax?.[method] !== "function") fail(`a target's syntax needs a function named ${method}`);
  for (const [name, bank] of Object.entries(banks ?? {})) {
    checkOptionNames(`the bank ${name}`, bank, ["registers", "arguments"]);
    if (![bank.registers, bank.arguments ?? []].every(Array.isArray))
      fail(`the registers and arguments of the bank ${name} must be arrays`);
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
    .flatMap((bank) => [...bank.registers, ...(bank.arguments ?? [])])
    .concat(linkRegister ?? []);
}

/** The same functions, each of which must give text. */
export function checkedSyntax({ syntax }: TargetDescription): TargetSyntax {
  const checked = [...SYNTAX, ...OPTIONAL_SYNTAX].flatMap((name) => {
    const method = syntax[name];
    if (typeof method !== "function") return [];
    return [[name, (...args: unknown[]) => textFromUser(`syntax.${name}`, () => Reflect.apply(method, syntax, args))]];
  });
  return Object.fromEntries(checked);
}
