// Bitcode gives the module that its text does. NAME.llvmN.bc is what LLVM N assembled from NAME.ll; 14 was given
// each `byval` with its type.

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Bitstream, BlockId } from "../../../ir/bitcode/bitstream.js";
import { BitcodeModule } from "../../../ir/bitcode/module.js";
import { ATTRIBUTES } from "../../../ir/bitcode/words.js";
import { HINTS, HONOURED } from "../../../ir/text/attribute-words.js";
import { interpreter } from "../../../run/index.js";
import { compile, ruleCoverage, trace } from "../../../src/index.js";
import { DagselError, parseModule, printModule } from "../../../src/ir.js";
import { nvptx } from "../../../targets/nvptx/index.js";
import { needs, runPeer } from "../../peers.js";
import { seeded } from "../mutate.js";
import { errorOf, everyForm, inFunction, repeat } from "../samples.js";

const bytesOf = (name: string) => new Uint8Array(readFileSync(join(import.meta.dirname, name)));
const textOf = (name: string) => readFileSync(join(import.meta.dirname, name), "utf8");
const printed = (input: string | Uint8Array) => printModule(parseModule(input));
const assembled = (input: string) => execFileSync("llvm-as-22", ["-disable-verify"], { input });
const stored = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".bc"));
const target = nvptx({ cpu: "sm_90" });
const library = bytesOf("library.llvm6.bc");

test.for(stored)("%s is read as its text is", (name) => {
  expect(printed(bytesOf(name))).toBe(printed(textOf(name.replace(/\..*/, ".ll"))));
});

test("a wrapper, padding and the bytes' place in their buffer change nothing", () => {
  const header = new Uint8Array(Uint32Array.of(0x0b17c0de, 0, 20, library.length, 0).buffer);
  const padding = new Uint8Array(33);
  expect(printed(Buffer.concat([padding, header, library, padding]).subarray(33))).toBe(printed(library));
  expect(printed(Buffer.concat([library, padding]))).toBe(printed(library));
});

test("bytes may hold text", () => {
  expect(printed(bytesOf("library.ll"))).toBe(printed(library));
});

test("the attributes that have codes are those that the text reader knows", () => {
  const known = `${HONOURED} ${HINTS}`.split(/\s+/);
  expect(ATTRIBUTES.filter((word) => word && !known.includes(word))).toEqual([]);
  expect(HONOURED.split(/\s+/).filter((word) => !ATTRIBUTES.includes(word) && !/_kernel$|^cc$/.test(word))).toEqual([]);
});

describe("LLVM 22's bitcode is read as its text is", () => {
  const cases = ["frontends", "features"].flatMap((folder) =>
    readdirSync(`test/cases/${folder}`).flatMap((name) =>
      /(?<!_23)\.ll$/.test(name) ? `test/cases/${folder}/${name}` : [],
    ),
  );
  const RARE = `
    @g = global { ppc_fp128, ptr } { ppc_fp128 0xM3FF00000000000000000000000000001, ptr blockaddress(@jumps, %b) }
    @t = thread_local global i32 0
    @s = addrspace(3) global i32 poison, !absolute_symbol !{i32 16, i32 17}
    @v = global ptr getelementptr inbounds inrange(-4, 4) (i8, ptr @g, i64 8)
    declare void @h(ptr initializes((0, 4), (8, 12)), i128 range(i128 -99999999999999999999999, 5), ptr alignstack(8))
    declare i32 @p(...)
    define void @jumps(ptr %p) {
      br label %a
    a:
      indirectbr ptr %p, [label %b]
    b:
      ret void
    }
    define i32 @local() { %x = load i32, ptr @t
      ret i32 %x }
    define void @bundle() { call void @jumps(ptr null) [ "deopt"(i32 1), "mine"() ]
      ret void }
    define void @scalable(ptr %p) { store <vscale x 2 x i32> zeroinitializer, ptr %p
      ret void }
    define void @foreign(target("a.b", i32, 7) %t) { ret void }
    define amdgpu_kernel void @opencl(ptr addrspace(4) byref(i64) %r) !reqd_work_group_size !{i32 8, i32 4, i32 1} {
      %a = alloca i8, align 4294967296, addrspace(5)
      %n = call i32 @llvm.read_register.i32(metadata !{!"sp"})
      ret void
    }
    define i32 @throws(ptr %list) personality ptr @p {
      %x = va_arg ptr %list, i32
      %"a b" = invoke i32 (...) @p(i32 %x) to label %ok unwind label %pad
    ok:
      %f = atomicrmw usub_sat ptr %list, i32 1 syncscope("agent-one-as") seq_cst, !amdgpu.no.remote.memory !{}
      ret i32 %"a b"
    pad:
      %l = landingpad { ptr, i32 } catch ptr null
      resume { ptr, i32 } %l
    }`;
  const texts = { everyForm, RARE, ...Object.fromEntries(cases.map((path) => [path, readFileSync(path, "utf8")])) };
  test.for(Object.keys(texts))("%s", (name, context) => {
    needs(context, "llvm-as-22", "llvm-dis-22");
    const bitcode = assembled(texts[name]);
    expect(printed(bitcode)).toBe(printed(runPeer("llvm-dis-22", [], bitcode)));
  });

  test("with debug information", (context) => {
    needs(context, "opt-22", "llvm-dis-22");
    const bitcode = execFileSync("opt-22", ["-passes=debugify"], { input: everyForm });
    expect(printed(bitcode)).toBe(printed(runPeer("llvm-dis-22", [], bitcode)));
  });

  test.for([
    'module asm "nop"',
    "@i = ifunc void (), ptr @r\ndefine ptr @r() { ret ptr null }",
    "define amdgpu_ps void @f() { ret void }",
    "define void @f() prefix i32 1 { ret void }",
    "define void @f() prologue i32 1 { ret void }",
    "declare void @f() addrspace(1)",
    "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] zeroinitializer",
    "@g = global i2000 -1",
    '!llvm.printf.fmts = !{!0}\n!0 = !{!"x"}',
  ])("%s is refused alike", (text, context) => {
    needs(context, "llvm-as-22");
    const refusal = (input: string | Uint8Array) => errorOf(() => parseModule(input)).diagnostics[0].message;
    expect(refusal(assembled(text))).toBe(refusal(text));
  });
});

test("an error names the file and the function, and shows the instruction", (context) => {
  needs(context, "llvm-as-22");
  const bitcode = assembled(inFunction('fence syncscope("town") acquire', "define void @g() { ret void }"));
  expect(errorOf(() => compile(bitcode, target, { file: "a.bc" })).message).toMatch(
    /^a\.bc: in '@f': error: unknown syncscope "town"\n {2}fence syncscope\("town"\) acquire\n/,
  );
});

test("every entry of the library takes bitcode", () => {
  const text = textOf("library.ll");
  expect(compile(library, target).assembly).toBe(compile(text, target).assembly);
  expect(trace(library, target).functions).toEqual(trace(text, target).functions);
  expect(ruleCoverage([library], target)).toEqual(ruleCoverage([text], target));
  expect(() => interpreter().load(library)).not.toThrow();
});

describe("linking", () => {
  const user = textOf("user.ll");
  const linked = (text: string, ...link: (string | Uint8Array)[]) => compile(text, target, { link }).assembly;

  test("follows variables and aliases", () => {
    expect(linked(user, library)).toBe(linked(user, textOf("library.ll")));
  });

  test("comes back for what a later library needs", () => {
    const outside = "declare i32 @twice(i32)\ndefine i32 @outside(i32 %x) { %y = call i32 @twice(i32 %x) ret i32 %y }";
    const text = user.replaceAll(/@scaled|@double/g, "@last").replace(/^.*\n/, "");
    expect(linked(text, library, outside)).toBe(linked(text, textOf("library.ll"), outside));
    expect(linked(text, library, outside)).toMatch(/shl\.b32/);
  });

  test("reads only the bodies that it needs", () => {
    const { start, end } = new BitcodeModule(library).globals.find(({ name }) => name === "last").body;
    const broken = library.slice().fill(0xff, start / 8, end / 8);
    expect(linked(user, broken)).toBe(linked(user, library));
    expect(errorOf(() => parseModule(broken, { file: "lib.bc" })).message).toMatch(
      /^lib\.bc: in '@last': error: this bitcode is damaged/,
    );
  });
});

describe("damaged bitcode", () => {
  test("that is cut short says so", () => {
    const needed = new Bitstream(library).topLevel().find(({ id }) => id === BlockId.Strings).end / 8;
    for (let length = 4; length < needed; length++)
      expect(errorOf(() => parseModule(library.subarray(0, length))).message).toContain("this bitcode is damaged");
  });

  test("that is two files end to end loses neither in silence", () => {
    expect(errorOf(() => parseModule(Buffer.concat([library, library]))).message).toContain("several bitcode files");
  });

  test.for(stored)("from %s gives a module or an error that names the file", (name) => {
    const original = bytesOf(name);
    const random = seeded(original.length);
    let refused = 0;
    for (let round = 0; round < 400; round++) {
      const bytes = original.slice();
      for (let count = 1 + random(3); count > 0; count--)
        bytes[4 + random(bytes.length - 4)] ^= random(2) ? 1 << random(8) : random(256);
      try {
        parseModule(bytes, { file: name });
      } catch (error) {
        if (!(error instanceof DagselError)) throw error;
        expect(error.diagnostics[0].location?.file).toBe(name);
        refused++;
      }
    }
    expect(refused).toBeGreaterThan(100);
  });

  test("with more records than the heap holds is refused", () => {
    // A module's block with ids of 4 bits: one abbreviation that is only the code 99, and then 16 million records of it.
    const body = Buffer.alloc(2 ** 23, 0x11);
    body.writeUIntLE(2 | (1 << 4) | (1 << 9) | (99 << 10) | (4 << 18) | (4 << 22) | (4 << 26), 0, 4);
    const header = new Uint8Array(Uint32Array.of(0xdec04342, 1 | (8 << 2) | (4 << 10), body.length / 4).buffer);
    const { status, stderr } = spawnSync(
      process.execPath,
      ["--max-old-space-size=200", "dist/start.cjs", "compile", "-"],
      {
        input: Buffer.concat([header, body]),
        encoding: "utf8",
      },
    );
    expect([status, stderr]).toEqual([1, expect.stringContaining("each record of bitcode counts")]);
  });

  test("two modules in one file are refused", () => {
    expect(errorOf(() => parseModule(Buffer.concat([library, library.subarray(4)]))).message).toContain("2 modules");
  });

  test("a small file can't stand for a huge text", (context) => {
    needs(context, "opt-22");
    const aliases = repeat(21, (i) => `%t${i + 1} = type { %t${i}, %t${i} }`);
    // Folding makes each constant of the one before, twice.
    const both = repeat(
      21,
      (i) => `%w${i} = insertvalue %t${i + 1} poison, %t${i} %v${i}, 0
      %v${i + 1} = insertvalue %t${i + 1} %w${i}, %t${i} %v${i}, 1`,
    );
    const input = `%t0 = type i8\n${aliases}\ndefine %t21 @f() {\n%v0 = add i8 1, 1\n${both}\nret %t21 %v21\n}`;
    const bitcode = execFileSync("opt-22", ["-passes=instsimplify"], { input });
    expect(bitcode.length).toBeLessThan(4000);
    expect(errorOf(() => parseModule(bitcode)).message).toContain("MiB of text");
  });
});
