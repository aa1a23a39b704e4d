// The child process of `warm`. The stages' shares come from a sampling profile, so that the compiler needs no timers.

import { readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { Session } from "node:inspector/promises";

export interface WarmResult {
  readonly milliseconds: number;
  readonly peakMegabytes: number;
  readonly shares: Record<string, number>;
}

const WARM_UPS = 3;
const RUNS = 5;
/** By the outermost function that is named here: a pass, mostly. */
const STAGES: Record<string, string> = Object.fromEntries(
  Object.entries({
    parse: "parseModule",
    prepare: "prepare",
    simplify: "simplify",
    legalize: "lower-calls lowerCalls legalizePass",
    select:
      "block-layout hoist-invariants select-banks merge-accesses share-offsets index-registers select legalize-operands dead-instructions schedule",
    emit: `allocate-vgprs mask-lanes assign-vcc allocate-sgprs reallocate realize fold-branches move-shift-counts dual-issue insert-waits
      resolve-hazards break-soft-clauses insert-hard-clauses insert-delays relax-branches print finish object`,
  }).flatMap(([stage, names]) => names.split(/\s+/).map((name) => [name, stage])),
);
STAGES["(garbage collector)"] = "collect";

const [path, cpu, profile] = process.argv.slice(1);
const vendor = cpu.startsWith("gfx") ? "amdgpu" : "nvptx";
const load = (entry: string) => import(`dagsel${entry}`);
const { compile }: typeof import("../src/index.js") = await load("");
const target = (await load(`/${vendor}`))[vendor]({ cpu });
const text = readFileSync(path, "utf8");

function timeRuns(count: number): number[] {
  return Array.from({ length: count }, () => {
    const start = performance.now();
    const result = compile(text, target);
    // Reading the text's bytes makes the engine join its pieces.
    Buffer.byteLength(result.object?.() ?? result.assembly);
    return performance.now() - start;
  });
}

function sharesOf({ nodes, samples = [] }: Profiler.Profile): Record<string, number> {
  const stageOf = new Map<number, string | undefined>();
  // A node comes before its children.
  for (const { id, callFrame, children = [] } of nodes) {
    const stage = stageOf.get(id) ?? STAGES[callFrame.functionName];
    for (const each of [id, ...children]) stageOf.set(each, stage);
  }
  const shares = Object.fromEntries([...Object.values(STAGES), "other"].map((stage) => [stage, 0]));
  for (const id of samples) shares[stageOf.get(id) ?? "other"] += 1 / samples.length;
  return shares;
}

async function profiled(): Promise<Record<string, number>> {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.start");
  timeRuns(4 * RUNS);
  return sharesOf((await session.post("Profiler.stop")).profile);
}

timeRuns(WARM_UPS);
const milliseconds = timeRuns(RUNS).sort((a, b) => a - b)[RUNS >> 1];
const peakMegabytes = process.resourceUsage().maxRSS / 1024;
const result: WarmResult = { milliseconds, peakMegabytes, shares: profile ? await profiled() : {} };
console.log(JSON.stringify(result));
