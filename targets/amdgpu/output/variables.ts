// A module's variables in global and constant memory, as a code object holds them.

import {
  Func,
  type GlobalValue,
  isDefined,
  type Linkage,
  type Module,
  type Variable,
} from "../../../ir/core/module.js";
import { Space } from "../../../ir/core/types.js";
import { checkSharedInitializer, imageOf, type Relocation } from "../../../ir/link/initializer.js";
import type { Diagnostic } from "../../../ir/support/diagnostics.js";
import { detached } from "../../../ir/support/sources.js";
import type { Names } from "../../../src/names.js";
import type { SectionKind } from "../object/program.js";

/** The runtime loads a code object at the start of a page. */
const MAX_ALIGNMENT = 4096;

export interface Datum {
  readonly symbol: string;
  readonly linkage: Linkage;
  readonly kind: SectionKind;
  readonly alignment: number;
  readonly size: number;
  /** Its first bytes. The rest are zero. */
  readonly bytes: Uint8Array;
  /** In order. Each takes 8 bytes. */
  readonly addresses: readonly { readonly offset: number; readonly target: string; readonly addend: bigint }[];
  readonly aliases: readonly (Pick<Datum, "symbol" | "linkage" | "size"> & { readonly offset: number })[];
}

/** Why the global has no address in a code object, if it has none. */
export function whyNoAddress(global: GlobalValue): string | undefined {
  if (!(global instanceof Func) && global.space === Space.Shared)
    return `@${global.name} is in shared memory, so its address differs between kernels`;
  return isDefined(global)
    ? undefined
    : `@${global.name} is declared but not defined; bring in its library with --link`;
}

/** Refuses what a code object can't hold, and gives the warnings. */
export function checkVariables(module: Module): Diagnostic[] {
  const { sources } = module;
  return module.variables.flatMap((variable) => {
    const { name, space, align, at } = variable;
    if (![Space.Generic, Space.Global, Space.Shared, Space.Constant].includes(space)) {
      sources.fail(
        `@${name} is in addrspace(${space}), but AMDGPU has variables only in global, shared and constant memory`,
        at,
      );
    }
    if (align > MAX_ALIGNMENT) sources.fail(`@${name} is aligned to ${align} bytes, past ${MAX_ALIGNMENT}`, at);
    const message = checkSharedInitializer(module, variable);
    return message ? sources.warning(message, at) : [];
  });
}

export function dataOf(module: Module, names: Names): Datum[] {
  return module.variables
    .filter((variable) => !whyNoAddress(variable))
    .map((variable) => datumOf(module, names, variable));
}

/** An address that `!absolute_symbol` fixes is just a number. */
function writeIfFixed(bytes: Uint8Array, { target, addend, isGeneric, offset, size }: Relocation): boolean {
  if (target instanceof Func || target.fixedAddress === undefined || isGeneric) return false;
  const address = BigInt(target.fixedAddress) + addend;
  for (let i = 0; i < size; i++) bytes[offset + i] = Number(BigInt.asUintN(8, address >> BigInt(8 * i)));
  return true;
}

function datumOf(module: Module, names: Names, variable: Variable): Datum {
  const { layout, sources } = module;
  const image = imageOf(module, variable);
  const { bytes } = image;
  const relocations = image.relocations.filter((relocation) => !writeIfFixed(bytes, relocation));
  const isFixed = variable.isConstant && !variable.externallyInitialized && relocations.length === 0;
  const isZero = relocations.length === 0 && bytes.every((byte) => byte === 0);
  const addressOf = ({ offset, target, addend, size }: Relocation) => {
    const obstacle = whyNoAddress(target) ?? (size === 8 ? undefined : "an address takes 8 bytes");
    if (obstacle) sources.fail(`in the initializer of @${variable.name}: ${obstacle}`, variable.at);
    return { offset, target: detached(names.of(target)), addend };
  };
  return {
    symbol: detached(names.of(variable)),
    linkage: variable.linkage,
    kind: isFixed ? "rodata" : isZero ? "bss" : "data",
    alignment: Math.max(variable.align || layout.alignOf(variable.type), 4),
    // The runtime finds no variable of size 0.
    size: Math.max(layout.sizeOf(variable.type), 1),
    bytes: isZero ? new Uint8Array() : bytes,
    addresses: relocations.toSorted((a, b) => a.offset - b.offset).map(addressOf),
    aliases: variable.aliases.map((alias) => ({
      symbol: detached(names.of(alias)),
      linkage: alias.linkage,
      offset: alias.offset,
      size: Math.max(alias.size, 1),
    })),
  };
}
