// Every NVPTX rule is selected by a kernel made from its own pattern, assembles, and computes what the interpreter does.

import { devNull } from "node:os";
import { describe, expect, test } from "vitest";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { hooks } from "../../targets/nvptx/hooks.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { needs, runPeer } from "../peers.js";
import { compileBatch, ON_PURPOSE, runBatch } from "./batch.js";
import { Generator } from "./generate.js";
import { typed } from "./spellings.js";

const NAMES_PER_BATCH = 150;
const { table } = nvptx();
const { calls } = table;

const featuresOf = (rule) => rule.features.map((index) => calls.features[index]);
const flushes = (rule, bits) =>
  featuresOf(rule).some((it) => it.hook === "flushes" && it.argument === bits && !it.negated);
const runsOn = (rule, sm) => featuresOf(rule).every((it) => it.hook !== "hasSM" || sm >= it.argument !== it.negated);

const byName = new Map<string, number[]>();
table.rules().forEach(({ name }, index) => {
  byName.set(name, [...(byName.get(name) ?? []), index]);
});

/** `neg` and `abs` are chosen only in front of arithmetic. */
class NvptxGenerator extends Generator {
  apply(pattern, args) {
    const value = super.apply(pattern, args);
    if (pattern !== this.rule.pattern || !/^f(neg|abs)$/.test(pattern.operator)) return value;
    return { type: value.type, text: this.step(`fadd ${typed(value)}, ${value.text}`) };
  }
}

function kernelsOf(names: string[]) {
  return names.flatMap((name) =>
    byName.get(name).map((index) => {
      const rule = table.rule(index);
      const attribute = flushes(rule, 16) ? "denormal-fp-math" : flushes(rule, 32) ? "denormal-fp-math-f32" : "";
      return new NvptxGenerator(rule, `rule${index}`, calls, hooks).kernel(
        index,
        attribute && `"${attribute}"="preserve-sign,preserve-sign"`,
      );
    }),
  );
}

const on = (sm: number) => (name: string) => runsOn(table.rule(byName.get(name)[0]), sm);
// These mean something only together, as test/ir/generic.test.ts has them.
const STACK = ["ALLOCA", "STACKSAVE", "STACKRESTORE"];
const all = [...byName.keys()].filter((name) => !STACK.includes(name)).sort();
const modern = all.filter(on(90));
const older = all.filter((name) => !on(90)(name));
const batches = [
  { names: older.filter(on(60)), sms: [60] },
  { names: older.filter((name) => !on(60)(name)), sms: [80] },
];
for (let first = 0; first < modern.length; first += NAMES_PER_BATCH) {
  batches.push({ names: modern.slice(first, first + NAMES_PER_BATCH), sms: [90, 75] });
}

describe.each(batches.map((batch) => [batch.names[0], batch.names.at(-1), batch]))(
  "%s to %s",
  (_, __, { names, sms }) => {
    test("are selected, and agree with the interpreter", async () => {
      const kernels = kernelsOf(names);
      const { assembly, selected } = compileBatch(kernels, nvptx({ cpu: `sm_${sms[0]}` }));
      expect.soft(names.filter((name) => !selected.has(name))).toEqual([]);
      expect(await runBatch(kernels, ptxSimulator(ON_PURPOSE), assembly, calls)).toEqual([]);
    });

    test.for(sms)("assemble for sm_%i", (sm, context) => {
      needs(context, "ptxas");
      const { assembly } = compileBatch(kernelsOf(names.filter(on(sm))), nvptx({ cpu: `sm_${sm}` }));
      // ptxas 13 reads PTX for older GPUs, but makes no code for them.
      runPeer("ptxas", [`-arch=sm_${Math.max(sm, 75)}`, "-O0", "-o", devNull, "-"], assembly);
    });
  },
);
