// The outside programs that tests compare with. Without one a test skips and says why; in CI that is a failure.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "vitest";

const found = new Map<string, boolean>();

export function needs(context: TestContext, ...programs: string[]) {
  for (const program of programs) {
    if (!found.has(program)) found.set(program, !spawnSync(program, ["--version"]).error);
    if (!found.get(program)) lacks(context, program);
  }
}

export function lacks(context: TestContext, peer: string) {
  if (process.env.DAGSEL_REQUIRE_PEERS) throw new Error(`${peer} is not installed, and CI needs it`);
  context.skip(`${peer} is not installed`);
}

/** Standard output of a program that must succeed. */
export function runPeer(program: string, args: string[], input?: string | Uint8Array): string {
  const done = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 30 });
  if (done.status !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${done.stderr || done.error}`);
  return done.stdout;
}

export function inScratchFolder<T>(use: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "dagsel-"));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
