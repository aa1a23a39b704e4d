import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("TypeScript refuses what it knows to be wrong, and takes what it doesn't know", () => {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", "test/builder"];
  expect(spawnSync(process.execPath, tsc, { encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
});
