// The sample kernels, as dagsel and llc are given them.

import { readdirSync, readFileSync } from "node:fs";
import { CLI, run, save } from "./measure.js";

export const FOLDER = "test/cases/kernels";

export const isAmd = (cpu: string) => cpu.startsWith("gfx");

/** The kernels that have a file with this ending. */
export function kernelNames(ending: string, folder = FOLDER): string[] {
  return readdirSync(folder).flatMap((file) => (file.replace(/^\w+\./, "") === ending ? file.split(".")[0] : []));
}

export const endingFor = (cpu: string) => (isAmd(cpu) ? "amdgcn.ll" : "nvptx.ll");

/** Without the processor that clang wrote into it, which llc would prefer to its flag. */
export function kernelText(name: string, ending: string, folder = FOLDER): string {
  return readFileSync(`${folder}/${name}.${ending}`, "utf8").replace(/"target-(?:cpu|features)"="[^"]*"/g, "");
}

export const launchPath = (name: string) => `${FOLDER}/${name}.launch.json`;

export const llcCommand = (path: string, cpu: string, level = "-O2") => ["llc-22", level, `-mcpu=${cpu}`, path];

export const dagselCommand = (path: string, cpu: string) => [...CLI, "compile", "--cpu", cpu, path];

/** Copies of every kernel under new names, in one file, so that a process's start counts for little. */
export function allKernels(cpu: string, copies: number): string {
  const parts = kernelNames(endingFor(cpu)).flatMap((name) => {
    const text = kernelText(name, endingFor(cpu));
    const own = new Set(text.match(/(?<=^(?:define [^@]*)?@)(?!llvm\.)[\w.$]+/gm));
    return Array.from({ length: copies }, (_, copy) => {
      const renamed = text.replace(/(?<=[@$])[\w.$]+/g, (it) => (own.has(it) ? `${it}_${name}${copy}` : it));
      return save(`${name}${copy}.ll`, renamed);
    });
  });
  return save("all.ll", run("llvm-link-22", "-S", ...parts));
}
