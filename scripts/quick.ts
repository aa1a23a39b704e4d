// Bundles the one script that holds all that a plain `dagsel compile` needs. cli/start.ts says why.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildOptions, build, type Plugin } from "esbuild";

/** What the first run compiles before it keeps its bytecode. */
const SAMPLES = ["matmul_tiled", "softmax", "histogram"].map((name) => `test/cases/kernels/${name}.nvptx.ll`);
/** From this length on, an automaton or a string is quicker to read from a file of its own than as JSON. */
const LONG = 4096;

/** Leaves out the other commands, and what commander loads to run other programs. */
const onlyCompile: Plugin = {
  name: "only compile",
  setup({ onResolve, onLoad }) {
    const filter = /\/(trace|rules|records|run|asm|disasm|includes|extend)\.js$/;
    onResolve({ filter }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined));
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes("commander") ? { path, namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

/** Moves each table to a file of its own, and each part of a lazy one, so that only those in use are read. */
const tablesIn = (folder: string): Plugin => ({
  name: "tables apart",
  setup({ onLoad }) {
    onLoad({ filter: /\.generated\.ts$/ }, async ({ path }) => {
      const stem = basename(path, ".generated.ts");
      const saved = (name: string, content: string | Int32Array) => {
        writeFileSync(join(folder, name), content, { flag: "wx" });
        return name;
      };
      const moved = (name: string, data: unknown) => {
        const puts: string[] = [];
        const without = (value: unknown, path: string): unknown => {
          const file = () => `${name}.${puts.length}`;
          if (typeof value === "string" && value.length > 16 * LONG && Buffer.from(value).toString() === value)
            puts.push(`${path} = readBeside("${saved(file(), value)}")`);
          else if (Array.isArray(value) && path.endsWith('["code"]') && value.length > LONG)
            puts.push(`${path} = wordsIn("${saved(file(), Int32Array.from(value))}")`);
          else if (typeof value !== "object" || value === null) return value;
          else if (Array.isArray(value)) return value.map((each, index) => without(each, `${path}[${index}]`));
          else
            return Object.fromEntries(
              Object.entries(value).map(([key, each]) => [key, without(each, `${path}[${JSON.stringify(key)}]`)]),
            );
          return 0;
        };
        const rest = `JSON.parse(readBeside("${saved(name, JSON.stringify(without(data, "data")))}"))`;
        return puts.length === 0 ? rest : `((data) => (${puts}, data))(${rest})`;
      };
      const table: object = (await import(pathToFileURL(path).href)).default;
      const parts = Object.entries(table);
      const value = parts.every(([, part]) => typeof part === "function")
        ? `{${parts.map(([key, part]) => `"${key}": () => ${moved(`${stem}.${key}.json`, part())}`)}}`
        : moved(`${stem}.json`, table);
      // Only a variant of a target reads the `.td` sources, and this script makes none.
      const wordsIn = "const wordsIn = (name) => new Int32Array(new Uint8Array(readBytes(name)).buffer);";
      return { contents: `${wordsIn} export default ${value}; export const bundle = "";` };
    });
  },
});

/** Moves the disassembler of bitcode to a script of its own, which saves a text's compile 2%. Both must throw one DagselError. */
const bitcodeIn = (common: BuildOptions, folder: string): Plugin => ({
  name: "bitcode apart",
  setup({ onLoad }) {
    onLoad({ filter: /bitcode.disassemble\.ts$/ }, async ({ path }) => {
      await build({
        ...common,
        entryPoints: [path],
        outfile: join(folder, "bitcode.js"),
        format: "cjs",
        external: ["*/diagnostics.js"],
        banner: { js: "(function (require, module) {" },
        footer: { js: "return module.exports})" },
      });
      const script = 'runInThisContext(readBeside("bitcode.js"), "bitcode.js")';
      return {
        contents: `import { runInThisContext } from "node:vm";
          import { fail } from "../support/diagnostics.js";
          export const { disassembler } = ${script}(() => ({ fail }), {});`,
      };
    });
  },
});

/** The script holds copies of our dependencies, whose licences must go with them. */
function licencesOf(inputs: readonly string[]): string {
  const packages = new Set(inputs.flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  return [...packages].map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`).join("\n\n");
}

export async function bundleQuick(common: BuildOptions, folder: string): Promise<void> {
  mkdirSync(folder);
  const { metafile } = await build({
    ...common,
    entryPoints: ["cli/warm-up.ts"],
    outfile: join(folder, "script.js"),
    format: "cjs",
    banner: { js: "(function (require, readBeside, readBytes, module) {" },
    footer: { js: "return module.exports})" },
    define: { "process.env.NODE_ENV": '"production"' },
    plugins: [onlyCompile, tablesIn(folder), bitcodeIn(common, folder)],
    metafile: true,
  });
  writeFileSync(join(folder, "samples.json"), JSON.stringify(SAMPLES.map((path) => readFileSync(path, "utf8"))));
  writeFileSync(join(folder, "licences.txt"), licencesOf(Object.keys(metafile.inputs)));
}
