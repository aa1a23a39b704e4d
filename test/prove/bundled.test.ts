// The bundled rules under the prover: those that were once wrong, a sample of the others, and mutants.

import { expect, test } from "vitest";
import { Solver } from "../../prove/logic/solver.js";
import { decide, recordsOf, subjectOf } from "../../prove/verify.js";
import { verifyRules } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { seeded } from "../legalize/harness.js";
import { mutantsOf } from "./mutants.js";

const TARGETS = [nvptx({ cpu: "sm_90" }), amdgpu({ cpu: "gfx1100" })];
const SAMPLE = 20;

test("poison doesn't stand for undef, flushes aren't lost, and a funnel shift of one bit is right", async () => {
  const only = [
    /^SELECT_(OR_UNDEF|UNDEF_OR)$/,
    /^FSUB_FROM/,
    /^M(IN|AX)(NUM|IMUM)(_NSZ|_NNAN)?(_IN_PLACE)?$/,
    /^FSH[LR]_BY_(SHIFTS|REMAINDER)$/,
  ];
  const rules = await verifyRules(TARGETS[0], { only, timeout: 0.1, jobs: 1 });
  expect(rules).toHaveLength(20);
  expect(rules.filter(({ verdict }) => verdict === "wrong" || verdict === "given")).toEqual([]);
});

// The sample is drawn by place in the list, so it is another whenever a rule comes or goes.
test.for(TARGETS)("no rule in a sample of $name's is wrong", async (target) => {
  const subject = subjectOf(target);
  const records = recordsOf(subject, undefined);
  const random = seeded(1);
  const solver = new Solver();
  const verdicts = [];
  while (verdicts.length < SAMPLE) {
    const [forms] = records.splice(random(records.length), 1);
    const decision = await decide(subject, forms, solver, { timeout: 0.2 });
    if (decision.verdict !== "given") verdicts.push({ name: forms[0].name, ...decision });
  }
  await solver.stop();
  expect(verdicts.filter(({ verdict }) => verdict === "wrong")).toEqual([]);
  expect(verdicts.some(({ verdict }) => verdict === "proved")).toBe(true);
});

test("each sort of mutant is caught", async () => {
  const sorts = new Map();
  // Some mutants are right, as when a sum's operands are swapped.
  for await (const { mutation, kind, verdict } of mutantsOf(TARGETS[1], 8, 1, { timeout: 1, cache: new Map() }, true))
    sorts.set(`${kind}, ${mutation}`, sorts.get(`${kind}, ${mutation}`) || verdict === "wrong");
  expect([...sorts].filter(([, isCaught]) => !isCaught)).toEqual([]);
  expect(sorts.size).toBe(8);
});
