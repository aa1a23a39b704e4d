// Whole modules, under the Legality that leaves the most to do. NVPTX's own is tested through `compile`.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { Kind } from "../../ir/core/types.js";
import { parseModule } from "../../ir/text/parser.js";
import { interpreter } from "../../run/interpreter/index.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { nvptxCases } from "../cases.js";
import { needs, runPeer } from "../peers.js";
import { legalized } from "./harness.js";
import { LEGALITIES } from "./legalities.js";

/** The harness has no ABI for values of several registers and no stack that grows, and the interpreter has no asm. */
function needsOnlyRegisters({ text }): boolean {
  const fits = (type) =>
    type.kind === Kind.Void || type.kind === Kind.Pointer || LEGALITIES.poor.registerTypes.includes(type);
  return parseModule(text).functions.every(
    ({ params, result, blocks }) =>
      fits(result) &&
      params.every(({ type, aux }) => fits(type) && !aux.byval) &&
      blocks.every(({ nodes }) =>
        nodes.every(
          ({ op, args }) => op !== Op.Asm && !hasTrait(op, Trait.Maths) && !(op === Op.Alloca && args.length > 0),
        ),
      ),
  );
}

test.for(nvptxCases.filter(needsOnlyRegisters))("$name gives its expected results", async ({ text, launchPath }) => {
  const device = interpreter();
  const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
  const result = await runLaunch(device, device.load(legalized(text, LEGALITIES.narrow)), launch);
  expect(describeMismatches(result)).toEqual([]);
});

test("llvm-stress's modules become legal", { timeout: 300_000 }, (context) => {
  needs(context, "llvm-stress-22");
  for (let seed = 0; seed < (process.env.DAGSEL_THOROUGH ? 300 : 8); seed++) {
    const text = runPeer("llvm-stress-22", [`-seed=${seed}`, "-size=200"]);
    for (const legality of Object.values(LEGALITIES))
      expect(() => legalized(text, legality), `seed ${seed}`).not.toThrow();
  }
});
