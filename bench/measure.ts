// Running programs, and timing them.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { transformSync } from "esbuild";
import type { WarmResult } from "./warm.js";

export const SCRATCH = mkdtempSync(join(tmpdir(), "dagsel-"));
export const CLI = [process.execPath, "dist/start.cjs"];

export function save(name: string, text: string): string {
  const path = join(SCRATCH, name);
  writeFileSync(path, text);
  return path;
}

// Reading extra certificates would double an empty Node process's time, and so flatter every ratio to it.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

export function run(...[program, ...args]: string[]): string {
  return execFileSync(program, args, { env, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

export const round = (value: number, digits = 2) => Number(value.toFixed(digits));

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const geometricMean = (values: number[]) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** The median milliseconds of each command. They take turns, so that a busy moment falls on all alike. */
export function wallTimes(runs: number, ...commands: string[][]): number[] {
  const times = commands.map((): number[] => []);
  for (let i = 0; i < runs; i++) {
    for (const [index, command] of commands.entries()) {
      const start = performance.now();
      run(...command);
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** Compiles a file again and again in a process of its own, with no TypeScript loader to add to its memory. */
export function warm(path: string, cpu: string, profile = false): WarmResult {
  const { code } = transformSync(readFileSync("bench/warm.ts", "utf8"), { loader: "ts" });
  return JSON.parse(run(process.execPath, "--input-type=module", "-e", code, path, cpu, profile ? "profile" : ""));
}
