// Runs every sample in the README and docs/, against the built package.
//
// A page's blocks share a folder. One marked `file=NAME` is saved there. Other js, ts and sh blocks are run, less the
// lines that install things. A block marked `output` is what the one before it prints.

import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

const pages = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const textOf = (page: string) => readFileSync(page, "utf8");
let root: string;

beforeAll(() => {
  root = mkdtempSync(join(tmpdir(), "dagsel-"));
  mkdirSync(join(root, "node_modules/.bin"), { recursive: true });
  symlinkSync(resolve("."), join(root, "node_modules/dagsel"));
  symlinkSync(resolve("dist/start.cjs"), join(root, "node_modules/.bin/dagsel"));
  for (const name of ["@types", "vitest", ".bin/vitest", ".bin/tsx"]) {
    symlinkSync(resolve("node_modules", name), join(root, "node_modules", name));
  }
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
});

afterAll(() => rmSync(root, { recursive: true }));

function run(cwd: string, command: string, args: string[]): string {
  const env = { ...process.env, npm_config_offline: "true", CI: "" };
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  expect(status, `${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

test.each(pages)("the samples in %s run", (page) => {
  const folder = join(root, basename(page, ".md"));
  cpSync("ir/examples", join(folder, "ir/examples"), { recursive: true });
  const typed: string[] = [];
  let printed = "";
  for (const { 1: language, 2: mark, 3: code, index } of textOf(page).matchAll(/^```(\w*) ?(.*)\n([\s\S]*?)^```$/gm)) {
    const saved = /^file=(.+)/.exec(mark)?.[1];
    const path = join(folder, saved ?? `sample-${index}.${language}`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, language === "sh" ? code.replace(/^(?:npm|git clone) .*/gm, "") : code);
    if (language === "ts") typed.push(path);
    if (mark === "output") expect(printed.trimEnd()).toBe(code.trimEnd());
    else if (saved) continue;
    else if (language === "sh") printed = run(folder, "bash", ["-e", path]);
    else if (language === "js") printed = run(folder, process.execPath, [path]);
    else if (language === "ts") printed = run(folder, resolve("node_modules/.bin/tsx"), [path]);
  }
  if (typed.length === 0) return;
  const flags = [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--types",
    "node",
    "--skipLibCheck",
  ];
  run(folder, resolve("node_modules/.bin/tsc"), [...flags, ...typed]);
});

test("every link leads somewhere, and the README links every page", () => {
  const linksOf = (page: string) =>
    Array.from(
      textOf(page)
        .replace(/```[\s\S]*?```/g, "")
        .matchAll(/\]\((?!https?:)([^)#]+)/g),
      ([, link]) => join(dirname(page), link),
    );
  expect(pages.flatMap(linksOf).filter((path) => !existsSync(path))).toEqual([]);
  expect(pages.slice(1).filter((page) => !linksOf("README.md").includes(page))).toEqual([]);
});

test("the docs describe every export", () => {
  const docs = pages.map(textOf).join("");
  const { exports } = JSON.parse(textOf("package.json"));
  const namesIn = (path: string): string[] => [
    ...(textOf(path).match(/(?<=^export (?:type )?\{[^}]*?)\b(?!type\b)\w+(?=,| \})|(?<=^export declare \w+ )\w+/gm) ??
      []),
    ...Array.from(textOf(path).matchAll(/^export \* from "(.*)\.js"/gm)).flatMap(([, from]) =>
      namesIn(join(dirname(path), `${from}.d.ts`)),
    ),
  ];
  const names = Object.values(exports).flatMap(({ types }) => (types ? namesIn(types) : []));
  expect(names).toContain("ModuleBuilder");
  expect(names.filter((name) => !new RegExp(`\`[^\`\\n]*\\b${name}\\b[^\`\\n]*\``).test(docs))).toEqual([]);
});
