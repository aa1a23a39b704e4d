// ROCm's device libraries ask what they are compiled for by loading constants, which its `oclc_*.bc` libraries define.

import { type Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { Kind } from "../core/types.js";

export const isControl = ({ name, isConstant, type }: Variable) =>
  isConstant && type.kind === Kind.Int && name.startsWith("__oclc_");

/** The one that the node loads, if it does. */
export function controlReadBy({ op, type, args }: Node): Variable | undefined {
  const variable = op === Op.Load && args[0].op === Op.Global && args[0].imm === 0 ? args[0].aux : undefined;
  return variable instanceof Variable && variable.type === type && isControl(variable) ? variable : undefined;
}

/** What they are where no library defines them: those of the compile, and the exact maths. */
export function controlsFor(processor: string, waveSize: number, codeObjectVersion: number): Record<string, number> {
  const [minor, stepping] = [...processor.slice(-2)].map((digit) => Number.parseInt(digit, 16));
  return {
    __oclc_ISA_version: 1000 * Number(processor.slice("gfx".length, -2)) + 100 * minor + stepping,
    __oclc_wavefrontsize64: Number(waveSize === 64),
    __oclc_wavefrontsize_log2: Math.log2(waveSize),
    __oclc_ABI_version: 100 * codeObjectVersion,
    __oclc_correctly_rounded_sqrt32: 1,
    __oclc_daz_opt: 0,
    __oclc_finite_only_opt: 0,
    __oclc_unsafe_math_opt: 0,
  };
}
