// Bundles the package, split by entry and command, so that each loads little more than it uses.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import { enclosed } from "./enclose.js";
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
  outdir,
  splitting: true,
  format: "esm",
  packages: "external",
  chunkNames: "chunks/[name]-[hash]",
  write: false,
});
mkdirSync(`${outdir}/chunks`, { recursive: true });
for (const { path, text } of outputFiles) writeFileSync(path, enclosed(text));
await build({ ...common, entryPoints: ["cli/start.ts"], outfile: `${outdir}/start.cjs`, format: "cjs" });
await bundleQuick(common, `${outdir}/quick`);
