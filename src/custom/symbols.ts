// A module's symbols on a user's machine, and the text of its variables and declarations.

import { type GlobalValue, isDefined, type Module, type Variable } from "../../ir/core/module.js";
import { imageOf } from "../../ir/link/initializer.js";
import { Names } from "../names.js";
import { registersOf, type TargetSymbol } from "./description.js";
import type { Machine } from "./machine.js";

export type SymbolOf = (global: GlobalValue) => string;

export const withOffset = (symbol: string, offset: number | bigint) =>
  `${symbol}${offset > 0 ? "+" : ""}${offset || ""}`;

export function targetSymbol(global: GlobalValue, symbolOf: SymbolOf): TargetSymbol {
  const { linkage, section, align } = global;
  return {
    symbol: symbolOf(global),
    linkage: linkage === "discardable" ? "weak" : linkage,
    section,
    align: align || 1,
  };
}

export const alignmentOfVariable = ({ layout }: Module, { align, type }: Variable) => align || layout.alignOf(type);

export function kindOf(module: Module, variable: Variable, { bytes, relocations } = imageOf(module, variable)) {
  return {
    isConstant: variable.isConstant && !variable.externallyInitialized,
    isZero: relocations.length === 0 && bytes.every((byte) => byte === 0),
  };
}

export function symbolsFor(module: Module, { description, libcalls }: Machine, fixed: readonly string[]): SymbolOf {
  // Many assemblers read a register's name in either case.
  const registers = description.keepsSymbols ? [] : [...registersOf(description), ...fixed];
  const reserved = new Set(registers.map((name) => name.toLowerCase()));
  const isSymbol = (name: string) => /^[A-Za-z_][\w$.]*$/.test(name) && !reserved.has(name.toLowerCase());
  // Passes add and drop globals, so names wait until the first function is printed.
  let names: Names | undefined;
  return (global) => {
    if (!names) {
      for (const each of [...module.functions, ...module.variables])
        if (each.linkage === "internal" && libcalls.symbols.has(each.name)) each.name += ".local";
      names = new Names(module, isSymbol);
    }
    return libcalls.owns(global) ? global.name : names.of(global);
  };
}

export function printSymbols(module: Module, machine: Machine, symbolOf: SymbolOf): string[] {
  const { syntax } = machine.description;
  const declarations = [...module.functions, ...module.variables]
    .filter((global) => !isDefined(global))
    .map((global) => syntax.declare?.(targetSymbol(global, symbolOf)));
  const variables = module.variables
    .filter(isDefined)
    .map((variable) => printVariable(module, machine, symbolOf, variable));
  return [...variables, ...declarations.filter(Boolean)].map((text) => `${text}\n`);
}

function printVariable(module: Module, { description, word }: Machine, symbolOf: SymbolOf, variable: Variable): string {
  const { layout, sources } = module;
  const { bytes, relocations } = imageOf(module, variable);
  const size = layout.sizeOf(variable.type);
  const addressBytes = word.bits / 8;
  if (relocations.some((each) => each.size < addressBytes))
    sources.fail(`in the initializer of @${variable.name}: an address takes ${addressBytes} bytes`, variable.at);
  return description.syntax.variable({
    ...targetSymbol(variable, symbolOf),
    ...kindOf(module, variable, { bytes, relocations }),
    align: alignmentOfVariable(module, variable),
    size,
    // A large variable of zeros needs none.
    get parts() {
      const whole = new Uint8Array(size);
      whole.set(bytes);
      const parts: (Uint8Array | string)[] = [];
      let done = 0;
      for (const { target, addend, offset } of relocations.toSorted((a, b) => a.offset - b.offset)) {
        parts.push(whole.subarray(done, offset), withOffset(symbolOf(target), addend));
        done = offset + addressBytes;
      }
      return [...parts, whole.subarray(done)].filter(({ length }) => length > 0);
    },
  });
}
