// Bundles the package, split by entry and command, so that each loads little more than it uses.

import { rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "dist";
const entries = {
  amdgpu: "targets/amdgpu/index.ts",
  cli: "cli/main.ts",
  index: "src/index.ts",
  ir: "ir/index.ts",
  nvptx: "targets/nvptx/index.ts",
  run: "run/index.ts",
};

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: entries,
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  // Less text starts sooner. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  chunkNames: "chunks/[name]-[hash]",
  logLevel: "warning",
});
