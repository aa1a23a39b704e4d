// Floats in scalar registers. Each operation is the vector one of the same name, on one lane, whatever EXEC holds.

import type { Register } from "../../../targets/amdgpu/isa/instruction.js";
import { ABS, NEG } from "../../../targets/amdgpu/isa/instruction.js";
import { SCC, type Site, type Value } from "../site.js";
import type { Run } from "../wave.js";
import { comparison } from "./compare.js";
import { FLOAT_OPERATIONS } from "./float.js";
import { OUTPUT_FACTORS, type Source, scalarRunnerOf } from "./vector.js";

const SOURCES: Readonly<Record<string, readonly string[]>> = {
  V_FMAAK_F32: ["src0", "src1", "imm"],
  V_FMAMK_F32: ["src0", "imm", "src1"],
};

export function scalarFloatInstruction(site: Site): Run | undefined {
  if (!/^(V_)?S_.*_F\d\d/.test(site.name)) return undefined;
  const isHigh = site.name.includes("_HI_");
  const name = site.name.replace(/^(V_)?S_/, "V_").replace("_HI_", "_");
  const operation = comparison(name) ?? FLOAT_OPERATIONS[name] ?? site.refuse();
  const names = SOURCES[name] ?? ["src0", "src1", "src2"];
  const sources = operation.sources.map((type, index): Source => {
    const modifiers = site.number(`${names[index]}_modifiers`);
    const [abs, neg] = [(modifiers & ABS) !== 0, (modifiers & NEG) !== 0];
    const value = site.value(names[index]) as Value;
    return { type, value, word: 0, at: isHigh ? 16 : 0, width: type.bits, extendsSign: false, abs, neg };
  });
  const part = {
    operation,
    sources,
    masksOut: [],
    clamps: site.number("clamp") === 1,
    factor: OUTPUT_FACTORS[site.number("omod")],
  };
  const compute = scalarRunnerOf(part);
  const result = (site.value("sdst") ?? site.value("vdst")) as Register | undefined;
  return (wave) => {
    const { word, flag } = compute(wave);
    if (result) wave.writeWords(result, operation.result?.bits === 16 ? word & 0xffff : word);
    else wave.scalars[SCC] = flag;
  };
}
