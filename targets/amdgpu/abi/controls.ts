// Gives the controls of ROCm's device libraries the values of this compile, and refuses those that are for another.

import { codeObjectVersionOf } from "../../../ir/core/code-object.js";
import { constant } from "../../../ir/core/constants.js";
import type { Module } from "../../../ir/core/module.js";
import { controlsFor, isControl } from "../../../ir/link/controls.js";
import type { Isa } from "../isa/isa.js";

/** What of a control's value must be as in the compile, or the libraries would read the wrong lanes or arguments. */
const MUST_AGREE: Readonly<Record<string, (value: number) => unknown>> = {
  __oclc_wavefrontsize64: (value) => value,
  __oclc_wavefrontsize_log2: (value) => value,
  __oclc_ABI_version: (value) => value < 500,
  __oclc_ISA_version: (value) => Math.floor(value / 1000),
};

export function defineControls(module: Module, { family, waveSize }: Isa): void {
  for (const variable of module.variables) {
    if (!isControl(variable)) continue;
    const { name, type, initializer, at } = variable;
    const own = controlsFor(family.processor, waveSize, codeObjectVersionOf(module))[name];
    if (own === undefined) continue;
    const part = MUST_AGREE[name];
    if (!initializer) Object.assign(variable, { initializer: constant(type, own), linkage: "internal" });
    else if (part && variable.linkage === "internal" && part(initializer.imm) !== part(own))
      module.sources.fail(`@${name} is ${initializer.imm}, and this compile needs ${own}; leave its library out`, at);
  }
}
