// The checker that validates every allocation in the tests finds a wrong one.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { RELOAD } from "../../src/machine/pseudos.js";
import { allocateRegisters } from "../../src/regalloc/allocate.js";
import { forms, parts } from "../../targets/amdgpu/bundled.js";
import { amdgpuOver } from "../../targets/amdgpu/target.js";
import { allocateAndCheck } from "./checker.js";

const text = readFileSync("test/cases/kernels/nbody.nvptx.ll", "utf8");

test.each([
  ["a lost reload", (info) => info === RELOAD, /does not find/],
  ["a lost instruction", (info) => info.name === "V_SUB_F32_e64", /a wrong allocation/],
])("%s", (_, isLost, cause) => {
  const faulty = (machine, bank) => {
    const allocation = allocateRegisters(machine, bank);
    for (const block of machine.blocks) block.body = block.body.filter((instr) => !isLost(machine.info(instr)));
    return allocation;
  };
  const target = amdgpuOver(parts, forms, (machine, bank) => allocateAndCheck(machine, { ...bank, size: 8 }, faulty));
  expect(() => compile(text, target())).toThrow(cause);
});
