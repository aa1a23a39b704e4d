// Which vector instructions become a pair.

import { expect, test } from "vitest";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { pairInstructions } from "../../targets/amdgpu/late/dual-issue.js";
import { codeOf, linesOf } from "./late.js";

function pairsIn(text: string, cpu = "gfx1100"): string[] {
  const code = codeOf(isaOf(cpu), [...text.split("; "), "s_endpgm"]);
  pairInstructions(code);
  return linesOf(code).filter((line) => line.includes("::"));
}

test.each([
  ["v_mul_f32 v0, v2, v3; v_sub_f32 v1, v5, v6", "v_dual_mul_f32 v0, v2, v3 :: v_dual_sub_f32 v1, v5, v6"],
  ["v_fmac_f32 v0, v2, v3; v_fmac_f32 v1, v2, v5", "v_dual_fmac_f32 v0, v3, v2 :: v_dual_fmac_f32 v1, v2, v5"],
  ["v_and_b32 v0, 0x123, v3; v_mov_b32 v1, 0x123", "v_dual_mov_b32 v1, 0x123 :: v_dual_and_b32 v0, 0x123, v3"],
  ["v_mov_b32 v0, s0; v_xor_b32 v8, v9, v9; v_mov_b32 v1, s1", "v_dual_mov_b32 v0, s0 :: v_dual_mov_b32 v1, s1"],
])("%s", (text, pair) => {
  expect(pairsIn(text)).toEqual([pair]);
  expect(pairsIn(text, "gfx1030")).toEqual([]);
});

test.each([
  ["both results are even", "v_mov_b32 v0, 1; v_mov_b32 v2, 1"],
  ["the sources share a bank", "v_sub_f32 v0, v2, v3; v_sub_f32 v1, v6, v4"],
  ["neither may stand first", "v_and_b32 v0, v2, v3; v_and_b32 v1, v5, v6"],
  ["the literals differ", "v_mov_b32 v0, 0x123; v_mov_b32 v1, 0x124"],
  ["the constant bus is full", "v_cndmask_b32 v0, s0, v3, vcc_lo; v_mov_b32 v1, s1"],
  ["one reads the other", "v_mov_b32 v0, 1; v_mov_b32 v1, v0"],
  ["its source is set between them", "v_mov_b32 v0, 1; s_mov_b32 s0, 1; v_mov_b32 v1, s0"],
  ["its old value is read between them", "v_mov_b32 v0, 1; v_xor_b32 v8, v1, v9; v_mov_b32 v1, 1"],
  ["vcc changes between them", "v_mov_b32 v0, 1; s_mov_b32 vcc_lo, 1; v_cndmask_b32 v1, v2, v3, vcc_lo"],
  ["exec changes between them", "v_mov_b32 v0, 1; s_and_saveexec_b32 s0, s1; v_mov_b32 v1, 1"],
  ["the mode changes between them", "v_mov_b32 v0, 1; s_denorm_mode 0; v_add_f32 v1, v2, v3"],
])("there is no pair if %s", (_, text) => {
  expect(pairsIn(text)).toEqual([]);
});
