// The built command line, as a user calls it.

import { spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bytecodeFor, loadQuick } from "../cli/quick.js";
import { inScratchFolder } from "./peers.js";

const SAXPY = "ir/examples/saxpy.ll";
const LAUNCH = "ir/examples/saxpy.launch.json";

function dagsel(args: string, input: string | Uint8Array = "") {
  const options = { input, encoding: "utf8", maxBuffer: 1 << 30 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["dist/start.cjs", ...args.split(" ")], options);
  return { status, stdout, stderr };
}

test.each([
  [`compile ${SAXPY}`, /\.target sm_75/],
  [`compile ${SAXPY} -mcpu=sm_86 -march=nvptx64 -mtriple=nvptx64-nvidia-cuda -O2`, /\.target sm_86/],
  [`compile ${SAXPY} --ftz --fp-contract off`, /mul\.rn\.ftz\.f32/],
  [`compile ${SAXPY} --emit mir`, /FMA_f32_rrr/],
  [`trace ${SAXPY} --why`, /FMA_f32_rrr .*Floats\.td:\d+[\s\S]*needs ftz/],
  [`trace ${SAXPY} --format json`, /^\{\n {2}"version": 1,/],
  [`run ${SAXPY} ${LAUNCH}`, /12\.5/],
  [`run ${SAXPY} ${LAUNCH} --on ir --json`, /\[12\.5, ?25, ?37\.5, ?50\]/],
  [
    `run ${SAXPY} ${LAUNCH} --cpu gfx900 --executed -`,
    /^s_load_dword(?:(?!s_endpgm).)*\ns_endpgm\n(?!.*s_endpgm).*12\.5/s,
  ],
  [`compile ${SAXPY} --cpu gfx900`, /v_fma_f32/],
  [`compile ${SAXPY} -march=amdgcn --emit mir`, /V_FMA_F32_e64/],
  [`compile ${SAXPY} --without FMA_f32_*`, /mul\.f32/],
  ["compile test/cases/kernels/softmax.nvptx.ll --cpu gfx900 --emit mir", /"vcc" = V_DIV_SCALE/],
  ["--version", /^\d+\.\d+\.\d+\n$/],
  ["rules --check", /dead rules: 0; ties: \d+; gaps: 0\n$/],
  ["rules", /^FMA_f32_rri .*Floats\.td:\d+/m],
  ["records patterns/Target.td --json", /"!instanceof"/],
])("dagsel %s", (args, printed) => {
  expect(dagsel(args)).toEqual({ status: 0, stdout: expect.stringMatching(printed), stderr: "" });
});

test("bitcode is compiled, and linked from standard input", () => {
  expect(dagsel("compile test/ir/bitcode/library.llvm6.bc")).toEqual({
    status: 0,
    stdout: dagsel("compile test/ir/bitcode/library.ll").stdout,
    stderr: expect.stringContaining("library.llvm6.bc: in '@last': warning: nothing defines @outside"),
  });
  const library = readFileSync("test/ir/bitcode/library.llvm6.bc");
  expect(dagsel("compile test/ir/bitcode/user.ll --link -", library)).toEqual({
    ...dagsel("compile test/ir/bitcode/user.ll --link test/ir/bitcode/library.ll"),
    status: 0,
    stderr: "",
  });
});

test.each([
  "frobnicate",
  "compile",
  `compile ${SAXPY} --cpu sm_1`,
  `compile ${SAXPY} --div exact`,
  `compile ${SAXPY} --print-after mask-lanes`,
  `compile ${SAXPY} --emit obj`,
  `compile ${SAXPY} -march=x86-64`,
  `run ${SAXPY} ${LAUNCH} --cpu sm_90 --executed -`,
  `run ${SAXPY} ${LAUNCH} --on ir --executed -`,
])("a wrong call exits with 2: %s", (args) => {
  expect(dagsel(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/^error: /) });
});

test("--print-after writes to standard error, and changes nothing else", () => {
  const { stdout, stderr } = dagsel(`compile ${SAXPY} --print-after legalize --print-after select`);
  expect(stdout).toBe(dagsel(`compile ${SAXPY}`).stdout);
  expect(stderr).toMatch(/^; \*\*\* After legalize \*\*\*\ndefine [^*]*\*\*\* After select \*\*\*\n[^*]*FMA_f32_rrr/);
});

test.each(["--cpu sm_90", "--cpu gfx1100", "--cpu gfx803 --emit obj", "--emit mir", "--cpu gfx1"])(
  "the quick script does as the modules do: %s",
  (flags) => {
    const [quick, modules] = ["dist/start.cjs", "dist/cli.js"].map((start) => {
      const args = [start, "compile", "test/cases/kernels/softmax.nvptx.ll", ...flags.split(" ")];
      return spawnSync(process.execPath, args).output;
    });
    expect(quick).toEqual(modules);
  },
);

test("the first use keeps bytecode, which is made again if it is damaged or another script's", async () => {
  const folder = mkdtempSync(join(tmpdir(), "dagsel-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const load = () => loadQuick(folder, createRequire(import.meta.url), []);
  const wasKept = async () => {
    const quick = load();
    if (!quick.wasKept) await quick.keep();
    return quick.wasKept;
  };
  const [script, bytecode] = ["script.js", bytecodeFor([])].map((name) => join(folder, name));
  writeFileSync(script, `(function () { return { run: () => "sm_75", leaveEngineAlone() {} }; })`);
  expect([await wasKept(), await wasKept()]).toEqual([false, true]);
  const kept = readFileSync(bytecode);
  for (const bytes of [kept.subarray(0, -2), Buffer.alloc(0), Buffer.from(kept).fill(7, 100, 104)]) {
    writeFileSync(bytecode, bytes);
    expect([await wasKept(), await wasKept()]).toEqual([false, true]);
  }
  writeFileSync(script, `(function () { return { run: () => "sm_80", leaveEngineAlone() {} }; })`);
  expect(load().run()).toBe("sm_80");
  // A link to itself can't be opened, even by root.
  rmSync(bytecode);
  symlinkSync(bytecode, bytecode);
  expect([await wasKept(), await wasKept()]).toEqual([false, true]);
  // Nothing can be kept where a folder has the name.
  rmSync(bytecode);
  mkdirSync(join(bytecode, "inside"), { recursive: true });
  expect([await wasKept(), readdirSync(folder).length]).toEqual([false, 2]);
});

test("a first run that collects much garbage keeps as much bytecode as a short one", () => {
  const keptAfter = (collections) =>
    inScratchFolder((folder) => {
      const once = `(() => { function early(n) { return [${Array.from({ length: 500 }, (_, k) => `n * ${k}`)}]; } early(1); return early; })()`;
      const run = `() => { globalThis.held = ${once}; for (let i = 0; i < process.argv[2]; i++) gc(); }`;
      writeFileSync(join(folder, "script.js"), `(function () { return { run: ${run}, leaveEngineAlone() {} }; })`);
      const first = `import { createRequire } from "node:module"; import { loadQuick } from "./cli/quick.ts";
        const quick = loadQuick(process.argv[1], createRequire(import.meta.url), []); quick.run(); await quick.keep();`;
      const flags = ["--expose-gc", "--stress-flush-code", "--import=tsx", "--input-type=module"];
      expect(
        spawnSync(process.execPath, [...flags, "-e", first, folder, collections], { encoding: "utf8" }).stderr,
      ).toBe("");
      return statSync(join(folder, bytecodeFor([]))).size;
    });
  expect(keptAfter(9)).toBe(keptAfter(0));
});

test("a file named .hsaco gets a code object, unless --emit says otherwise", () => {
  inScratchFolder((folder) => {
    const out = join(folder, "saxpy.hsaco");
    const written = (flags) => dagsel(`compile ${SAXPY} --cpu gfx900 -o ${out}${flags}`) && readFileSync(out, "latin1");
    expect(written("")).toMatch(/^.ELF/);
    expect(written(" --emit asm")).toContain("s_endpgm");
  });
});

describe("several files", () => {
  test("go to a folder under their own names, past a bad one", () => {
    inScratchFolder((folder) => {
      const [bad, out] = ["bad.ll", "new/out"].map((name) => join(folder, name));
      writeFileSync(bad, "define void @f( {");
      const { status, stderr } = dagsel(`compile ${SAXPY} ${bad} ir/examples/sum.ll --cpu sm_90 -o ${out}`);
      expect([status, stderr]).toEqual([1, expect.stringMatching(/bad\.ll:1:.*error[\s\S]*1 of 3 files failed\n$/)]);
      expect(readdirSync(out)).toEqual(["saxpy.ptx", "sum.ptx"]);
      expect(readFileSync(join(out, "sum.ptx"), "utf8")).toBe(dagsel("compile ir/examples/sum.ll --cpu sm_90").stdout);
      expect(dagsel(`compile ${SAXPY} --cpu gfx900 --emit obj -o ${out}`).status).toBe(0);
      expect(dagsel(`compile ${SAXPY} --cpu gfx900 -o ${folder}/more/`).status).toBe(0);
      expect([readdirSync(out)[0], ...readdirSync(join(folder, "more"))]).toEqual(["saxpy.hsaco", "saxpy.s"]);
    });
  });

  test("become code objects, past one for NVPTX", () => {
    inScratchFolder((folder) => {
      const files = ["nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa"].map((triple) => {
        writeFileSync(join(folder, `${triple}.ll`), `target triple = "${triple}"`);
        return join(folder, `${triple}.ll`);
      });
      const { status, stderr } = dagsel(`compile ${files.join(" ")} --emit obj -o ${folder}/out`);
      expect([status, stderr]).toEqual([1, expect.stringMatching(/cuda\.ll: .*no object form[\s\S]*1 of 2/)]);
      expect(readdirSync(join(folder, "out"))).toEqual(["amdgcn-amd-amdhsa.hsaco"]);
    });
  });

  test.each([
    [`${SAXPY} ir/examples/sum.ll`, "-o FOLDER"],
    [`${SAXPY} - -o out`, "standard input"],
    [`${SAXPY} ir/../${SAXPY} -o out`, "would have one output"],
  ])("%s is a wrong call", (args, cause) => {
    expect(dagsel(`compile ${args}`)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(cause) });
  });
});

describe.skipIf(process.platform === "win32")("output", () => {
  const shell = (line: string) =>
    spawnSync("bash", ["-c", line.replaceAll("dagsel ", `"${process.execPath}" dist/start.cjs `)], {
      encoding: "utf8",
    });

  test.each([`compile ${SAXPY} --cpu gfx900 -o`, `trace ${SAXPY} -o`])(
    "that can't be written whole changes nothing: %s",
    (call) => {
      inScratchFolder((folder) => {
        writeFileSync(join(folder, "old"), "earlier");
        for (const name of ["old", "new"]) {
          expect(shell(`ulimit -f 1; dagsel ${call} ${join(folder, name)}`)).toMatchObject({
            status: 1,
            stderr: expect.stringContaining("too large"),
          });
        }
        expect([readdirSync(folder), readFileSync(join(folder, "old"), "utf8")]).toEqual([["old"], "earlier"]);
      });
    },
  );

  test("keeps links and modes, reaches /dev/stdout, and tells of a cut stream", () => {
    inScratchFolder((folder) => {
      const [file, link, stream] = ["file", "link", "stream"].map((name) => join(folder, name));
      symlinkSync("file", link);
      const { stdout } = dagsel(`compile ${SAXPY}`);
      dagsel(`compile ${SAXPY} --ftz -o ${link}`);
      chmodSync(file, 0o640);
      dagsel(`compile ${SAXPY} -o ${link}`);
      expect([lstatSync(link).isSymbolicLink(), lstatSync(file).mode & 0o777, readFileSync(file, "utf8")]).toEqual([
        true,
        0o640,
        stdout,
      ]);
      shell(`{ dagsel compile ${SAXPY} -o /dev/stdout; echo after; } >> ${stream}`);
      expect(readFileSync(stream, "utf8")).toBe(`${stdout}after\n`);
      expect(shell(`ulimit -f 1; dagsel trace ${SAXPY} > ${stream}`).status).toBe(1);
    });
  });
});

test("a fault is located, and leaves the output file as it was", () => {
  inScratchFolder((folder) => {
    const out = join(folder, "out.ptx");
    writeFileSync(out, "earlier");
    expect(dagsel(`compile - -o ${out}`, "define i32 @f() {\n  ret i32 %x\n}")).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^<stdin>:2:11: error: .*%x.*\n {2}ret i32 %x\n {10}\^\n$/),
    });
    expect(dagsel(`compile ${out} -o ${out}`)).toMatchObject({ status: 2, stderr: expect.stringMatching(/overwrite/) });
    expect(readFileSync(out, "utf8")).toBe("earlier");
    expect(dagsel(`compile ${SAXPY} -o ${out}`).stdout).toBe("");
    expect(readFileSync(out, "utf8")).toContain(".entry saxpy");
  });
});

test.each([
  ["compile absent.ll", "", /cannot read absent\.ll: no such file/],
  [
    "compile -",
    Buffer.from("BC\xc0\xde5\x14\0\0", "latin1"),
    /^<stdin>: in the module: error: this bitcode is damaged/,
  ],
  ["compile -", Buffer.from("\ufeffdefine void @f() { ret void }", "utf16le"), /UTF-16/],
  [`run ${SAXPY} -`, Buffer.from("\ufeff{}  ", "utf16le"), /UTF-16/],
  ["asm - --cpu gfx900", Buffer.from("\ufeffs_nop 0", "utf16le"), /UTF-16/],
  [`run ${SAXPY} -`, '{"kernel": "saxpy", "grid": 1, "block": 1, "args": []}', /argument 0 \(n\)/],
])("dagsel %s names the cause", (args, input, message) => {
  expect(dagsel(args, input)).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
});

test("--link brings in what is used, and without it there is a warning", () => {
  const caller =
    "declare i32 @variants(i32, i32)\ndefine i32 @f() {\n%r = call i32 @variants(i32 9, i32 2)\nret i32 %r\n}";
  expect(dagsel("compile -", caller)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^<stdin>:3:1: warning/),
  });
  const linked = dagsel(`compile - --link ir/examples/variants.ll --link ${SAXPY}`, caller);
  expect(linked).toEqual({ status: 0, stdout: expect.not.stringMatching(/extern|saxpy/), stderr: "" });
});

test("--link reads only the functions that it brings in", () => {
  inScratchFolder((folder) => {
    const library = join(folder, "library.ll");
    writeFileSync(library, "define i32 @good() {\n ret i32 41\n}\ndefine i32 @bad() {\n ret i32 %none\n}");
    const calling = (name) => `declare i32 @${name}()\ndefine i32 @f() {\n %r = call i32 @${name}()\n ret i32 %r\n}`;
    expect(dagsel(`compile - --link ${library}`, calling("good")).stdout).toContain("41");
    expect(dagsel(`compile - --link ${library}`, calling("bad")).stderr).toMatch(/library.ll:5:10: error/);
  });
});

test("a wrong result exits with 1", () => {
  const result = dagsel(`run ${SAXPY} -`, readFileSync(LAUNCH, "utf8").replace("37.5", "38"));
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/37\.5.*38/) });
});

test("run --compare is silent where the code is right, and names a wrong rule's store on either vendor", () => {
  const saxpy = `run ${SAXPY} ${LAUNCH} --compare`;
  expect(dagsel(`${saxpy} --cpu gfx1100`)).toMatchObject({ status: 0, stderr: "" });
  inScratchFolder((folder) => {
    writeFileSync(join(folder, "wrong.td"), "def WRONG : Rewrite<(fadd f32:$a, $b), (fsub $a, $b)>;");
    for (const cpu of ["sm_90", "gfx1100"]) {
      const { status, stderr } = dagsel(`${saxpy} --cpu ${cpu} --patterns ${join(folder, "wrong.td")}`);
      expect(status).toBe(1);
      expect(stderr).toMatch(/^ir\/examples\/saxpy.ll:\d+:\d+: error: thread .* stores .*\n {2}store float/);
      expect(stderr).toMatch(/wrong.td:1:1: note: WRONG covers line 18/);
    }
  });
});

test("run --compare tells a result that depends on the order of threads from a wrong one", () => {
  inScratchFolder((folder) => {
    const [kernel, wrong] = ["queue.ll", "wrong.td"].map((name) => join(folder, name));
    // A thread's two places are neighbours unless lanes run in step.
    writeFileSync(
      kernel,
      `define ptx_kernel void @k(ptr %count, ptr %queue) {
        %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %v = mul i32 %t, 7
        %n = atomicrmw add ptr %count, i32 1 monotonic
        %m = atomicrmw add ptr %count, i32 1 monotonic
        %p = getelementptr i32, ptr %queue, i32 %n
        %q = getelementptr i32, ptr %queue, i32 %m
        store i32 %v, ptr %p
        store i32 %v, ptr %q
        ret void
      }`,
    );
    writeFileSync(wrong, "def WRONG : Rewrite<(mul i32:$a, 7), (shl $a, 3)>;");
    const args = [1, 128].map((length) => ({ type: "i32", length }));
    const launch = JSON.stringify({ kernel: "k", grid: 1, block: 64, args });
    const call = `run ${kernel} - --compare --cpu gfx1100`;
    expect(dagsel(call, launch)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/warning: argument 1 depends/),
    });
    const { status, stderr } = dagsel(`${call} --patterns ${wrong}`, launch);
    expect(status).toBe(1);
    expect(stderr).toMatch(/may be right.*WRONG covers/s);
  });
});

test("rules narrows its list, its automaton and its coverage", () => {
  expect(dagsel("rules --only BREV_i32_r").stdout).toMatch(/^BREV_i32_r .*\n.*bitreverse.*\n1 shown, of:/);
  expect(dagsel("rules --only NO_*").stderr).toBe("error: the target has no rule or file named NO_*\n");
  expect(dagsel("rules --only BREV_i32_r --automaton text").stdout.match(/choose.*/g)).toEqual(["choose BREV_i32_r"]);
  const { families } = JSON.parse(dagsel(`rules --only Floats.td --json --coverage ${SAXPY}`).stdout);
  const used = families.filter(({ selected }) => selected.length > 0);
  expect(used).toMatchObject([{ file: "patterns/nvptx/Floats.td", selected: [expect.stringMatching(/^FMA/)] }]);
  expect(dagsel(`rules --only Floats.td --line ${used[0].line}`).stdout).toContain(used[0].missed[0]);
  expect(dagsel(`rules --coverage ${SAXPY}`).stdout).toMatch(
    /^patterns\/nvptx\/Bits.td: \d+ of \d+ never selected\n {2}line \d+: /m,
  );
  expect(dagsel("rules --function f").status).toBe(2);
});
