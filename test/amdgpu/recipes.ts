// A kernel for each of the recipes that compute, at each type that a processor has it.

import { allRecipes } from "../../ir/core/families.js";
import { bundledIntrinsic, instructionsOf } from "../../ir/core/intrinsics.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";

/** The bytes that each thread has for an argument, and for its result. */
export const SLOT = 128;

const GUESSES = {
  anyint: ["i32", "i64"],
  anyfloat: ["f32", "f64", "f16"],
  untyped: ["i32", "f64", "v3i16", "i8"],
};
/** By operand: a constant that means something. The others are 0 and then 1, but for one that reads inactive lanes. */
const NUMBERS = {
  dpp_ctrl: 0x113,
  row_mask: 11,
  bank_mask: 7,
  dpp8: 0x2c5af3,
  offset: 0x1c3d,
  bitop3: 0xd2,
  cbsz: 0,
  abid: 0,
  blgp: 0,
};

/** The types of a WMMA's sum and factors, which are as wide as its operands on the processor. */
function matrixTypes(isa: Isa, { instruction, record }): string[][] {
  const [, , , sum, , factor] = record[0].split(".");
  const opcode = instruction
    .split("|")
    .map((name) => isa.find(name))
    .find(Boolean);
  if (!opcode || (record[0].endsWith("tied") && isa.family.hasSplitFactors)) return [];
  const types = [sum, factor].map((name, at) => {
    const lane = { f32: "f32", f16: "f16", bf16: "i16" }[name] ?? "i32";
    const length = (32 * opcode.form.values[at].dwords) / Number(lane.slice(1));
    return length > 1 ? `v${length}${lane}` : lane;
  });
  return [types];
}

function* overloadsOf(wanted: string[]): Generator<string[]> {
  if (wanted.length === 0) yield [];
  else for (const first of GUESSES[wanted[0]]) for (const rest of overloadsOf(wanted.slice(1))) yield [first, ...rest];
}

/** Two lanes in seven stay out, unless it needs all. The second argument may be a constant, and the third uniform. */
function kernelOf(isa: Isa, recipe, overloads: string[], variant: number) {
  const intrinsic = bundledIntrinsic(recipe.record[0]);
  const [result, params] = intrinsic.signatureFor(overloads.map(typeNamed));
  const isMatrix = recipe.manner === "matrix";
  const lines: string[] = [];
  const args = params.map((type, at) => {
    const [operand] = recipe.operands[at];
    if (operand === "op_sel" && isMatrix && isa.family.hasSplitFactors) return "i1 0";
    if (operand === "unused" && recipe.manner === "swap") return "i1 0";
    if (intrinsic.immediates.includes(at))
      return `${type} ${NUMBERS[operand] ?? (intrinsic.name.includes("permlane") && at === params.length - 2 ? 0 : variant)}`;
    if (variant === 1 && at === 1 && !isMatrix && !type.length) return `${type} bitcast (i${type.bits} 3 to ${type})`;
    const isUniform =
      (variant === 1 && at === 2 && !isMatrix) ||
      (/^(s\.|permlanex?16)/.test(intrinsic.name.slice(12)) &&
        /src[12]|^src0$/.test(operand) &&
        (at > 1 || params.length === 1));
    // Both halves of a wave must bring WMMA the same factors.
    const thread = isUniform
      ? "0"
      : intrinsic.name.includes("wmma") && !isa.family.hasSplitFactors && /src[01]/.test(operand)
        ? "%half"
        : "%t";
    lines.push(`%p${at} = getelementptr [64 x [${SLOT} x i8]], ptr addrspace(1) %in, i32 ${at}, i32 ${thread}`);
    lines.push(`%a${at} = load ${type}, ptr addrspace(1) %p${at}`);
    return `${type} %a${at}`;
  });
  const name = `${intrinsic.nameFor(result, params).replaceAll(".", "_")}_${variant}`;
  const text = `define amdgpu_kernel void @${name}(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
      %t = call i32 @llvm.amdgcn.workitem.id.x()
      %half = and i32 %t, 15
      %seventh = urem i32 %t, 7
      %comes = icmp uge i32 %seventh, ${isMatrix || recipe.manner === "swap" ? 0 : 2}
      br i1 %comes, label %body, label %end
    body:
      ${lines.join("\n")}
      %r = call ${result} @${intrinsic.name}(${args})
      %to = getelementptr [${SLOT} x i8], ptr addrspace(1) %out, i32 %t
      store ${result} %r, ptr addrspace(1) %to
      br label %end
    end:
      ret void
    }\n`;
  return { name, text, recipe, call: { aux: intrinsic, type: result, args: params.map((type) => ({ type })) } };
}

function isOn(isa: Isa, { recipe, call }): boolean {
  if (recipe.manner === "reduction") return true;
  if (recipe.manner === "assembly") return call.type.bits > 16;
  return instructionsOf(recipe, call).some((name) => isa.find(name));
}

const computing = allRecipes().filter(
  ({ manner, record: [, results, , properties] }) =>
    results.length > 0 && !results.includes("anyptr") && !manner.endsWith("buffer") && !(properties & 3),
);

export function recipeKernels(cpu: string, waveSize?: 32 | 64) {
  const isa = isaOf(cpu, waveSize);
  return computing.flatMap((recipe) => {
    const { results, params } = bundledIntrinsic(recipe.record[0]);
    const variants = recipe.manner === "matrix" && !recipe.record[0].includes("wmma") ? [0] : [0, 1];
    const guesses = overloadsOf([...results, ...params].filter((type) => type in GUESSES));
    return (recipe.record[0].includes("wmma") ? matrixTypes(isa, recipe) : [...guesses])
      .map((overloads) => variants.map((variant) => kernelOf(isa, recipe, overloads, variant)))
      .filter(([first]) => isOn(isa, first))
      .flat();
  });
}
