// What each family of instructions selects, as trace snapshots. `npx vitest run -u` accepts a change.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { selectedRules, traceSnapshot } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

const folder = join(import.meta.dirname, "families");

test.each(readdirSync(folder).filter((name) => name.endsWith(".ll")))("%s", async (name) => {
  const snapshot = traceSnapshot(readFileSync(join(folder, name), "utf8"), nvptx({ cpu: "sm_90" }));
  await expect(snapshot).toMatchFileSnapshot(join(folder, name.replace(/ll$/, "trace")));
});

const FLOATS = `define float @f(float %a, float %b) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %b
  %root = call float @llvm.sqrt.f32(float %sum)
  %quotient = fdiv float %root, %a
  ret float %quotient
}`;

test.each([
  [{}, "FMUL_RN_f32_rr FADD_RN_f32_rr SQRT_RN_f32_r FDIV_RN_f32_rr"],
  [{ ftz: true }, "FMUL_RN_f32_ftz_rr FADD_RN_f32_ftz_rr SQRT_RN_f32_ftz_r FDIV_RN_f32_ftz_rr"],
  [{ fpContract: "fast" }, "FMA_f32_rrr SQRT_RN_f32_r FDIV_RN_f32_rr"],
  [{ div: "full", sqrt: "approx" }, "FMUL_RN_f32_rr FADD_RN_f32_rr SQRT_APPROX_f32_r FDIV_FULL_f32_rr"],
  [{ div: "approx" }, "FMUL_RN_f32_rr FADD_RN_f32_rr SQRT_RN_f32_r FDIV_APPROX_f32_rr"],
])("the options %j choose among rules", (options, wanted) => {
  const names = selectedRules(FLOATS, nvptx(), options).map(({ rule }) => rule);
  expect(names.filter((name) => !name.includes("param")).join(" ")).toBe(wanted);
});
