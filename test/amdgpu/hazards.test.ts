// LLVM's own passes for waits and hazards, run over our finished code, find nothing to add. Nor does its verifier object.

import { expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { allIsas, CPUS } from "../../targets/amdgpu/isa/isa.js";
import { cases } from "../cases.js";
import { needs } from "../peers.js";
import { CALLERS, HEAD, kernelOf } from "./callers.js";
import { crampedAmdgpu } from "./checked.js";
import { additions } from "./mir.js";

// Two have inline PTX. A kernel written for both vendors is taken once.
const isTwin = (name: string) =>
  cases.some((other) => other.name === name.replace(/\..*nvptx/, ".amdgcn") && other.name !== name);
const chosen = cases.filter(({ name }) => !/zig_release|one_byte_vector_asm/.test(name) && !isTwin(name));

const ISAS = allIsas(CPUS).map((isa, place) => ({ cpu: isa.family.processor, waveSize: isa.waveSize, place }));

// Each takes a third of the cases.
test.for(ISAS)("on $cpu, in waves of $waveSize", { timeout: 60_000 }, ({ cpu, waveSize, place }, context) => {
  needs(context, "llc-22", "llvm-mc-22");
  const assemblies = chosen
    .filter((_, index) => (index + place) % 3 === 0)
    .map(({ text }, index) =>
      index % 4 === 0
        ? compile(text, crampedAmdgpu({ cpu, waveSize }), { ftz: true }).assembly
        : compile(text, amdgpu({ cpu, waveSize })).assembly,
    );
  for (const { functions, body } of Object.values(CALLERS))
    assemblies.push(compile(HEAD + functions + kernelOf(body), amdgpu({ cpu, waveSize })).assembly);
  expect(additions(cpu, assemblies, waveSize).slice(0, 6)).toEqual([]);
});

test.for(["s_nop", "s_waitcnt"])("they miss an %s that is taken out", (mnemonic, context) => {
  needs(context, "llc-22", "llvm-mc-22");
  const { text } = cases.find(({ name }) => name === "half_math.amdgcn.ll");
  const { assembly } = compile(text, amdgpu({ cpu: "gfx942" }));
  const without = assembly.replace(new RegExp(`\\t${mnemonic} .*\\n`, "g"), "");
  expect(additions("gfx942", [without]).join()).toContain(mnemonic.toUpperCase());
});
