// The processors, and the first PTX version that can name each. Versions are numbers here: 63 is 6.3.

import type { Module } from "../../ir/core/module.js";
import { fail } from "../../ir/support/diagnostics.js";

const NAMES_BY_VERSION: Readonly<Record<number, string>> = {
  50: "60 61 62",
  60: "70",
  61: "72",
  63: "75",
  70: "80",
  71: "86",
  74: "87",
  78: "89 90",
  80: "90a",
  86: "100 100a 101 101a",
  87: "120 120a",
  88: "100f 101f 103 103a 103f 120f 121 121a 121f",
  90: "110 110a 110f",
};

export interface Cpu {
  readonly name: string;
  readonly sm: number;
  readonly firstVersion: number;
}

const CPUS = new Map<string, Cpu>();
for (const [version, names] of Object.entries(NAMES_BY_VERSION)) {
  for (const name of names.split(" ")) {
    CPUS.set(`sm_${name}`, { name: `sm_${name}`, sm: Number.parseInt(name, 10), firstVersion: Number(version) });
  }
}

export const generations = (): number[] => [...new Set(Array.from(CPUS.values(), ({ sm }) => sm))];

/** The oldest that CUDA 13 still assembles for. */
const DEFAULT_CPU = "sm_75";

export function cpuNamed(name: string): Cpu {
  const known = () => [...CPUS.values()].sort((a, b) => a.sm - b.sm).map((cpu) => cpu.name);
  return CPUS.get(name) ?? fail(`unknown cpu '${name}'; NVPTX has ${known().join(", ")}`);
}

/** The newest that the module's functions name. One older than sm_60 is served by that. */
export function cpuOf(module: Module): Cpu {
  let newest: Cpu | undefined;
  for (const fn of module.functions) {
    const name = fn.attributes.get("target-cpu");
    if (!name?.startsWith("sm_")) continue;
    const cpu = CPUS.get(/^sm_[2-5]\d$/.test(name) ? "sm_60" : name);
    if (!cpu) return module.sources.fail(`unknown target-cpu '${name}'; choose a cpu to compile for`, fn.at);
    if (!newest || cpu.sm > newest.sm) newest = cpu;
  }
  return newest ?? cpuNamed(DEFAULT_CPU);
}
