// Holds the tree to asking for features by name, and to stating opcodes only where they change.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";

/** Each line of the files under some folders, without comments, after its file's path. */
function linesUnder(...folders: string[]): string[] {
  const paths = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
  return paths
    .filter((path) => /\.t[ds]$/.test(path) && !path.endsWith(".generated.ts"))
    .flatMap((path) =>
      readFileSync(path, "utf8")
        .replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "")
        .split("\n")
        .map((line) => `${path}: ${line.trim()}`),
    );
}

const code = linesUnder("targets/amdgpu", "run/amdgpu");
const records = linesUnder("patterns/amdgpu");

test("TypeScript names no processor but the default, and only reports a generation", () => {
  expect(code.filter((line) => /gfx\d|\bgeneration\b|\b([cr]dna|gcn)\b/i.test(line)).sort()).toEqual([
    expect.stringContaining('".amdgcn.gfx_generation_number"'),
    expect.stringContaining('generation: intField(def, "Generation")'),
    expect.stringContaining("const DEFAULT_CPU"),
    expect.stringContaining("readonly generation: number"),
  ]);
});

test("no bundled rule names a family", () => {
  const rules = records.filter((line) => /^patterns.amdgpu.(select|rewrites).(?!Vocabulary)/.test(line));
  expect(rules.length).toBeGreaterThan(500);
  expect(rules.filter((line) => /GFX\d|\b(On)?(SI|VI|GCN|[CR]DNA)\b|\bOn<|\.Generation/.test(line))).toEqual([]);
});

test("something asks for every feature", () => {
  const uses = [...code, ...records.filter((line) => !line.includes("Features.td"))].join("\n");
  const features = Object.keys(isaOf("gfx900").family).filter((key) => key.startsWith("has"));
  expect(features).toContain("hasWave32");
  expect(features.filter((name) => !new RegExp(`\\b${name}\\b`, "i").test(uses))).toEqual([]);
});

test.each([
  ["S_MOV_B32", { gfx600: 3, gfx803: 0, gfx900: 0, gfx90a: 0, gfx942: 0, gfx1030: 3, gfx1100: 0 }],
  ["V_MAC_F32_e32", { gfx600: 31, gfx803: 22, gfx900: 22, gfx90a: 22 }],
  ["DS_ADD_F64", { gfx90a: 92, gfx942: 92 }],
])("each family inherits its parent's opcode for %s", (pseudo, expected) => {
  const found = ["gfx600", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100"].map((processor) => [
    processor,
    isaOf(processor).find(pseudo)?.number,
  ]);
  expect(Object.fromEntries(found)).toEqual(expected);
});
