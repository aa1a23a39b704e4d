import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { interpreter } from "../../run/interpreter/index.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { cases } from "../cases.js";

const withoutAsm = cases.filter(({ text }) => !/ call .* asm /.test(text));

test.each(withoutAsm)("$name gives its expected results", async ({ name, text, launchPath }) => {
  const device = interpreter({ strict: true });
  const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
  const result = await runLaunch(device, device.load(text, { file: name }), launch);
  expect(describeMismatches(result)).toEqual([]);
});
