// Which shared variables have storage of their own, and what a kernel says of the addresses below them.

import { undef } from "../core/constants.js";
import type { Func, Module } from "../core/module.js";
import { Space } from "../core/types.js";

const FRAME = "amdgpu-lds-size";

/** The kernel's row in the table of addresses that LLVM makes when it lays out LDS. One that needs no table has none. */
export const kernelIdOf = ({ attributes }: Func): number => Number(attributes.get("amdgpu-lds-kernel-id")) >>> 0;

/** Size decides, not linkage. Afterwards just those that name the dynamic part lack an initializer. */
export function defineSharedVariables({ variables, layout }: Module): void {
  for (const variable of variables) {
    if (variable.space !== Space.Shared) continue;
    if (layout.sizeOf(variable.type) === 0) variable.initializer = undefined;
    else if (!variable.initializer) {
      variable.initializer = undef(variable.type);
      variable.linkage = "internal";
    }
  }
}

/** The bytes that a kernel reserves from address 0 for variables at fixed addresses, and the most that it may have in all. */
export function sharedFrameOf({ sources }: Module, { attributes, at }: Func): { least: number; most: number } {
  const [, least, most = Infinity] =
    /^\s*(\d{1,10})\s*(?:,\s*(\d{1,10})\s*)?$/.exec(attributes.get(FRAME) ?? "0") ??
    sources.fail(`"${FRAME}" must be one or two numbers`, at);
  return { least: Number(least), most: Number(most) };
}

/** For a target that leaves the placing of shared variables to its assembler. */
export function refuseFixedAddresses(module: Module): void {
  const { variables, functions, sources } = module;
  const cause = "fixes addresses in shared memory, which only AMDGPU can do";
  const variable = variables.find(({ fixedAddress }) => fixedAddress !== undefined);
  if (variable) sources.fail(`the !absolute_symbol of @${variable.name} ${cause}`, variable.at);
  const kernel = functions.find((fn) => fn.isKernel && sharedFrameOf(module, fn).least > 0);
  if (kernel) sources.fail(`the "${FRAME}" of @${kernel.name} ${cause}`, kernel.at);
}
