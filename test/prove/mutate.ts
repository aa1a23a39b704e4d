// Counts how many slightly changed rules the prover catches, and lists the others, which should all be right.

import { Command } from "commander";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { mutantsOf } from "./mutants.js";

const { cpu, count, seed } = new Command("npm run mutate --")
  .option("--cpu <cpu>", "whose rules to change", "gfx1100")
  .option("--count <n>", "of each sort of mutant", "25")
  .option("--seed <n>", "picks the rules", "1")
  .parse()
  .opts<{ cpu: string; count: string; seed: string }>();

const target = cpu.startsWith("gfx") ? amdgpu({ cpu }) : nvptx({ cpu });
const counts: Record<string, Record<string, number>> = {};
for await (const { mutation, kind, text, verdict } of mutantsOf(target, +count, +seed, {
  timeout: 2,
  cache: new Map(),
})) {
  if (verdict !== "wrong") console.log(`${verdict}, with ${mutation}: ${text}`);
  const row = counts[`${kind}, ${mutation}`] ?? {};
  counts[`${kind}, ${mutation}`] = { ...row, [verdict]: (row[verdict] ?? 0) + 1 };
}
console.table(counts);
