// Every AMDGPU rule is selected by a kernel made from its own pattern, and computes what the interpreter does, on the
// oldest and the newest family that it serves.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { CPUS, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { hooks } from "../../targets/amdgpu/select/hooks.js";
import { checkedAmdgpu } from "../amdgpu/checked.js";
import { generate } from "./amdgpu-generate.js";
import { compileBatch, ON_PURPOSE, runBatch } from "./batch.js";

const NAMES_PER_BATCH = 150;
const { table } = checkedAmdgpu();
const { calls } = table;

const featuresOf = (rule) => rule.features.map((index) => calls.features[index]);
const FLUSHING = { flushes: "denormal-fp-math-f32", flushesOthers: "denormal-fp-math" };
const modesOf = (rule) =>
  featuresOf(rule).flatMap(({ hook, negated }) =>
    FLUSHING[hook] && !negated ? `"${FLUSHING[hook]}"="preserve-sign"` : [],
  );
const runsOn = (rule, cpu) =>
  featuresOf(rule).every(({ hook, argument }) => FLUSHING[hook] || hooks.features[hook](argument, { isa: isaOf(cpu) }));

const byCpu = new Map(CPUS.map((cpu) => [cpu, new Map<string, number[]>()]));
table.rules().forEach((rule, index) => {
  // Only some families have registers for pairs.
  const hasPairs = /v2[if]16/.test(JSON.stringify(rule.pattern));
  const hasFloatPairs = /v2f32/.test(JSON.stringify(rule.pattern));
  const holds = ({ hasPackedMath, hasPackedFloats }) =>
    (!hasPairs || hasPackedMath) && (!hasFloatPairs || hasPackedFloats);
  const cpus = CPUS.filter((cpu) => runsOn(rule, cpu) && holds(isaOf(cpu).family));
  for (const cpu of new Set([cpus[0], cpus.at(-1)])) {
    byCpu.get(cpu).set(rule.name, [...(byCpu.get(cpu).get(rule.name) ?? []), index]);
  }
});

describe.each(CPUS.filter((cpu) => byCpu.get(cpu).size > 0))("%s", (cpu) => {
  const byName = byCpu.get(cpu);
  const all = [...byName.keys()].sort();
  const batches = all.flatMap((_, first) =>
    first % NAMES_PER_BATCH ? [] : [all.slice(first, first + NAMES_PER_BATCH)],
  );
  test.each(batches.map((names) => [names[0], names.at(-1), names]))("%s to %s", async (_, __, names) => {
    const kernels = names
      .flatMap((name) => byName.get(name))
      .map((index) => {
        const rule = table.rule(index);
        return generate(rule, index, calls, hooks, modesOf(rule).join(" "));
      });
    const { object, selected } = compileBatch(kernels, checkedAmdgpu({ cpu }));
    expect.soft(names.filter((name) => !selected.has(name))).toEqual([]);
    expect(await runBatch(kernels, amdgpuSimulator({ cpu, ...ON_PURPOSE }), object(), calls)).toEqual([]);
  });
});
