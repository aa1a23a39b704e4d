// Holds the tree to the imports that docs/architecture.md allows.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const MAY_IMPORT = {
  "ir/support/": /^ir\/support\//,
  "ir/core/": /^ir\/(support\/|core\/|text\/strings\.|(intrinsics|families|recipes)\.generated\.)/,
  "ir/analysis/": /^ir\/(support|core|analysis)\//,
  "ir/edit/": /^ir\/(support|core|analysis|edit)\//,
  "ir/verify/": /^ir\/(support|core|analysis|verify)\//,
  "ir/": /^ir\//,
  "src/index.ts": /^(ir|src|prove)\//,
  "src/": /^(ir|src)\//,
  "targets/nvptx/": /^(ir|src|targets\/nvptx)\//,
  "targets/amdgpu/": /^(ir|src|targets\/amdgpu)\//,
  "run/cuda/": /^(ir\/|run\/|node:)/,
  "run/interpreter/": /^(ir|run|src|targets\/amdgpu\/isa)\/|^targets\/amdgpu\/subtarget\./,
  "run/": /^(ir|run|targets\/amdgpu\/(isa|object))\//,
  "prove/": /^(ir|src|prove|run\/(float|interpreter))\//,
  "cli/": /./,
};

const sources = ["ir", "src", "targets", "run", "prove", "cli"].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => path.endsWith(".ts") && !path.endsWith(".generated.ts")),
);

const importsOf = new Map(
  sources.map((path) => [
    path,
    Array.from(readFileSync(path, "utf8").matchAll(/(?:from |import\()"((?:\.|node:)[^"]*)"/g), ([, name]) =>
      name.startsWith(".") ? join(dirname(path), name).replace(/js$/, "ts") : name,
    ),
  ]),
);

test("each folder imports only what it may", () => {
  const strays = [...importsOf].flatMap(([path, imports]) => {
    const [, allowed] = Object.entries(MAY_IMPORT).find(([folder]) => path.startsWith(folder));
    return imports.filter((name) => !allowed.test(name)).map((name) => `${path} imports ${name}`);
  });
  expect(strays).toEqual([]);
});

test("there is no import cycle", () => {
  const done = new Set<string>();
  const cycles: string[] = [];
  const visit = (path: string, way: string[]) => {
    if (way.includes(path)) cycles.push([...way.slice(way.indexOf(path)), path].join(" > "));
    else if (!done.has(path)) for (const next of importsOf.get(path) ?? []) visit(next, [...way, path]);
    done.add(path);
  };
  for (const path of sources) visit(path, []);
  expect(cycles).toEqual([]);
});
