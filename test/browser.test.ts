// The built package, bundled for a browser, compiles and simulates a kernel for both vendors.

import { readFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { evaluateInPage } from "./browser.js";
import { needs } from "./peers.js";

const APPLICATION = `
  import { compile, extendTarget } from "dagsel";
  import { amdgpu } from "dagsel/amdgpu";
  import { nvptx } from "dagsel/nvptx";
  import { amdgpuSimulator, ptxSimulator } from "dagsel/run";

  async function saxpy(device, code) {
    const [x, y] = [[1, 2, 3, 4], [10, 20, 30, 40]].map((values) => device.buffer(Float32Array.from(values)));
    device.load(code).launch("saxpy", { grid: 1, block: 4 }, [4, 2.5, x, y]);
    return [...(await y.read())];
  }

  globalThis.run = async (text) => ({
    nvptx: await saxpy(ptxSimulator(), compile(text, nvptx()).assembly),
    amdgpu: await saxpy(amdgpuSimulator(), compile(text, amdgpu()).object()),
    variant: await saxpy(ptxSimulator(), compile(text, extendTarget(nvptx(), { without: [/^MAD/] })).assembly),
  });`;

test("saxpy runs in Chromium", (context) => {
  needs(context, "chromium");
  const { outputFiles } = buildSync({
    stdin: { contents: APPLICATION, resolveDir: "." },
    bundle: true,
    platform: "browser",
    write: false,
  });
  const script = `<script src="data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}"></script>`;
  const text = JSON.stringify(readFileSync("ir/examples/saxpy.ll", "utf8"));
  const results = [12.5, 25, 37.5, 50];
  expect(evaluateInPage(`<!doctype html>${script}`, `return run(${text});`)).toEqual({
    nvptx: results,
    amdgpu: results,
    variant: results,
  });
});
