// A kernel for each of the recipes that compute, at each type that a processor has it.

import { allRecipes } from "../../ir/core/families.js";
import { bundledIntrinsic, instructionsOf } from "../../ir/core/intrinsics.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";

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
  cbsz: 0,
  abid: 0,
  blgp: 0,
};

/** By the words of WMMA's names. */
const MATRICES = { f32: "v8f32", i32: "v8i32", f16: "v16f16", bf16: "v16i16", iu8: "v4i32", iu4: "v2i32" };

function* overloadsOf(wanted: string[]): Generator<string[]> {
  if (wanted.length === 0) yield [];
  else for (const first of GUESSES[wanted[0]]) for (const rest of overloadsOf(wanted.slice(1))) yield [first, ...rest];
}

/** Two lanes in seven stay out, unless it needs all. The second argument may be a constant, and the third uniform. */
function kernelOf(recipe, overloads: string[], variant: number) {
  const intrinsic = bundledIntrinsic(recipe.record[0]);
  const [result, params] = intrinsic.signatureFor(overloads.map(typeNamed));
  const isMatrix = recipe.manner === "matrix";
  const lines: string[] = [];
  const args = params.map((type, at) => {
    const [operand] = recipe.operands[at];
    if (intrinsic.immediates.includes(at))
      return `${type} ${NUMBERS[operand] ?? (intrinsic.name.includes("permlane") && at === 4 ? 0 : variant)}`;
    if (variant === 1 && at === 1 && !isMatrix && !type.length) return `${type} bitcast (i${type.bits} 3 to ${type})`;
    const isUniform =
      (variant === 1 && at === 2 && !isMatrix) ||
      (/^(s\.|permlanex?16)/.test(intrinsic.name.slice(12)) &&
        /src[12]|^src0$/.test(operand) &&
        (at > 1 || params.length === 1));
    // Both halves of a wave must bring WMMA the same factors.
    const thread = isUniform ? "0" : intrinsic.name.includes("wmma") && /src[01]/.test(operand) ? "%half" : "%t";
    lines.push(`%p${at} = getelementptr [64 x [${SLOT} x i8]], ptr addrspace(1) %in, i32 ${at}, i32 ${thread}`);
    lines.push(`%a${at} = load ${type}, ptr addrspace(1) %p${at}`);
    return `${type} %a${at}`;
  });
  const name = `${intrinsic.nameFor(result, params).replaceAll(".", "_")}_${variant}`;
  const text = `define amdgpu_kernel void @${name}(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
      %t = call i32 @llvm.amdgcn.workitem.id.x()
      %half = and i32 %t, 15
      %seventh = urem i32 %t, 7
      %comes = icmp uge i32 %seventh, ${isMatrix ? 0 : 2}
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

function isOn(cpu: string, { recipe, call }): boolean {
  if (recipe.manner === "reduction") return true;
  if (recipe.manner === "assembly") return call.type.bits > 16;
  return instructionsOf(recipe, call).some((name) => isaOf(cpu).find(name));
}

const computing = allRecipes().filter(
  ({ manner, record: [, results, , properties] }) =>
    results.length > 0 && !manner.endsWith("buffer") && !(properties & 3),
);

export function recipeKernels(cpu: string) {
  return computing.flatMap((recipe) => {
    const { results, params } = bundledIntrinsic(recipe.record[0]);
    const variants = recipe.manner === "matrix" && !recipe.record[0].includes("wmma") ? [0] : [0, 1];
    const [, , unit, sum, , factor] = recipe.record[0].split(".");
    const guesses = overloadsOf([...results, ...params].filter((type) => type in GUESSES));
    return (unit === "wmma" ? [[MATRICES[sum], MATRICES[factor] ?? "v2i32"]] : [...guesses])
      .map((overloads) => variants.map((variant) => kernelOf(recipe, overloads, variant)))
      .filter(([first]) => isOn(cpu, first))
      .flat();
  });
}
