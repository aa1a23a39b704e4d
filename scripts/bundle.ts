// Bundles the package, split by entry and command, so that each loads little more than it uses.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { withConstants } from "./constants.js";
import { bundleQuick } from "./quick.js";

const outdir = process.argv[2] ?? "dist";
const entries = {
  amdgpu: "targets/amdgpu/index.ts",
  cli: "cli/main.ts",
  index: "src/index.ts",
  ir: "src/ir.ts",
  nvptx: "targets/nvptx/index.ts",
  run: "run/index.ts",
};

const common: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  // Less text starts sooner. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: "warning",
};

rmSync(outdir, { recursive: true, force: true });
const { outputFiles } = await build({
  ...common,
  entryPoints: entries,
  write: false,
  outdir,
  splitting: true,
  format: "esm",
  packages: "external",
  chunkNames: "chunks/[name]-[hash]",
});
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, withConstants(text), { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}
await build({ ...common, entryPoints: ["cli/start.ts"], outfile: `${outdir}/start.cjs`, format: "cjs" });
await bundleQuick(common, `${outdir}/quick`);
