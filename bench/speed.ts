// How long a compile takes: warm, from a cold process, and up to what a driver can load.

import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { buildSync } from "esbuild";
import { allKernels, dagselCommand, endingFor, FOLDER, isAmd, kernelNames, kernelText, llcCommand } from "./kernels.js";
import { CLI, round, run, SCRATCH, save, wallTimes, warm } from "./measure.js";

export const CPUS = ["sm_90", "gfx1100"];
const NODE = [process.execPath, "-e", ""];
const LLVM_INCLUDES = "/usr/include/llvm-22";

/** Each module once, as a build does. `DAGSEL_MODULES` may name a folder of `.nvptx.ll` and `.amdgcn.ll` files. */
export function modules(): object[] {
  const folder = process.env.DAGSEL_MODULES ?? FOLDER;
  return CPUS.map((cpu) => {
    const names = kernelNames(endingFor(cpu), folder);
    const paths = names.map((name) => save(`${name}.ll`, kernelText(name, endingFor(cpu), folder)));
    const [theirs, ours] = isAmd(cpu) ? [["-filetype=obj"], ["--emit", "obj"]] : [[], []];
    const times = paths.map((path) =>
      wallTimes(
        1,
        [...llcCommand(path, cpu), ...theirs, "-o", devNull],
        [...dagselCommand(path, cpu), ...ours, "-o", devNull],
      ),
    );
    const [llc, apart] = [0, 1].map((column) => times.reduce((sum, row) => sum + row[column], 0));
    const [together] = wallTimes(3, [...CLI, "compile", ...paths, "--cpu", cpu, ...ours, "-o", `${SCRATCH}/out/`]);
    return {
      cpu,
      modules: paths.length,
      "llc -O2, ms": round(llc, 0),
      "a process each, ms": round(apart, 0),
      "one process, ms": round(together, 0),
    };
  });
}

export function speed(): object[] {
  const columns = CPUS.map((cpu): Record<string, number> => {
    const path = allKernels(cpu, 5);
    const instructions = readFileSync(path, "utf8").match(/^ {2}[%a-z]/gm)?.length ?? 0;
    const [theirs, ours] = isAmd(cpu) ? [["-filetype=obj"], ["--emit", "obj"]] : [[], []];
    const llc = (level: string) => [...llcCommand(path, cpu, level), ...theirs];
    const toNowhere = [llc("-O2"), llc("-O0"), [...dagselCommand(path, cpu), ...ours]];
    const [o2, o0, cold] = wallTimes(3, ...toNowhere.map((command) => [...command, "-o", devNull]));
    const { milliseconds, peakMegabytes, shares } = warm(path, cpu, true);
    const stages = Object.entries(shares).map(([stage, share]) => [`  ${stage}, %`, round(100 * share, 0)]);
    return {
      "IR instructions": instructions,
      "llc -O2, ms": round(o2, 0),
      "llc -O0, ms": round(o0, 0),
      "dagsel as a process, ms": round(cold, 0),
      "dagsel warm, ms": round(milliseconds, 0),
      ...Object.fromEntries(stages),
      "µs an instruction": round((1000 * milliseconds) / instructions),
      "times as fast as llc -O2": round(o2 / milliseconds, 1),
      "peak memory, MB": round(peakMegabytes, 0),
    };
  });
  return Object.keys(columns[0]).map((figure) => ({
    figure,
    ...Object.fromEntries(CPUS.map((cpu, index) => [cpu, columns[index][figure]])),
  }));
}

export function startUp(): object[] {
  return CPUS.map((cpu) => {
    const [ours, empty] = wallTimes(15, dagselCommand("test/cases/kernels/saxpy.nvptx.ll", cpu), NODE);
    return { cpu, "saxpy, ms": round(ours, 0), "empty Node, ms": round(empty, 0), ratio: round(ours / empty) };
  });
}

/** PTX still has to go through ptxas, or the driver's copy of it. */
export function loadable(): object[] {
  const cpu = "sm_90";
  const path = allKernels(cpu, 1);
  const [llc] = wallTimes(3, [...llcCommand(path, cpu), "-o", devNull]);
  const compilers = [
    { name: "dagsel, warm", time: warm(path, cpu).milliseconds, ptx: run(...dagselCommand(path, cpu)) },
    { name: "llc -O2", time: llc, ptx: run(...llcCommand(path, cpu), "-o", "-") },
  ];
  return compilers.map(({ name, time, ptx }) => {
    const [ptxas] = wallTimes(3, ["ptxas", `-arch=${cpu}`, "-o", devNull, save("all.ptx", ptx)]);
    return { name, "to PTX, ms": round(time, 0), "ptxas, ms": round(ptxas, 0), "in all, ms": round(time + ptxas, 0) };
  });
}

export function tableGen(): object[] {
  const file = `${LLVM_INCLUDES}/llvm/Target/Target.td`;
  const args = [file, "-I", LLVM_INCLUDES];
  const [bundle] = buildSync({
    entryPoints: ["bench/evaluate.ts"],
    bundle: true,
    platform: "node",
    write: false,
  }).outputFiles;
  const jobs = [
    ["evaluated", [process.execPath, save("evaluate.cjs", bundle.text), file, LLVM_INCLUDES], "--null-backend"],
    ["and printed", [...CLI, "records", ...args], "--print-records"],
  ] as const;
  return jobs.map(([job, command, backend]) => {
    const [ours, theirs] = wallTimes(5, [...command], ["llvm-tblgen-22", backend, ...args]);
    return { job, "dagsel, ms": round(ours, 0), "llvm-tblgen, ms": round(theirs, 0), ratio: round(ours / theirs) };
  });
}
