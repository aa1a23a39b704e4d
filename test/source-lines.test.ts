// Source lines, from `!dbg` or the builder to PTX, code objects, traces, faults and warnings.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatDiagnostic } from "../ir/support/diagnostics.js";
import { amdgpuSimulator, interpreter, ptxSimulator } from "../run/index.js";
import { compile, formatTrace, trace, traceSnapshot } from "../src/index.js";
import { ModuleBuilder, parseModule, printModule, types } from "../src/ir.js";
import { assemble } from "../targets/amdgpu/assembler/assemble.js";
import { disassembleObject } from "../targets/amdgpu/disassembler/disassemble.js";
import { amdgpu } from "../targets/amdgpu/index.js";
import { isaOf } from "../targets/amdgpu/isa/isa.js";
import { readCodeObject } from "../targets/amdgpu/object/read.js";
import { readLines } from "../targets/amdgpu/object/read-lines.js";
import { writeCodeObject } from "../targets/amdgpu/object/write.js";
import { nvptx } from "../targets/nvptx/index.js";
import { cases } from "./cases.js";
import { inScratchFolder, needs, runPeer } from "./peers.js";

const [nvidia, amd] = [nvptx({ cpu: "sm_90" }), amdgpu({ cpu: "gfx1100" })];
const isa = isaOf("gfx1100");
const assembled = (text: string) => writeCodeObject(assemble(isa, text, "k.s"));

const DEBUG_INFO = `
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "k.cu", directory: "/src")
!3 = !DIFile(filename: "inc/put.h", directory: "/src")
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "k(a: 1)", file: !2, line: 3, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!6 = distinct !DISubprogram(name: "put", file: !3, line: 700, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = distinct !DILexicalBlock(scope: !5, file: !2, line: 4)
!10 = !DILocation(line: 4, column: 11, scope: !7)
!11 = !DILocation(scope: !5, line: 5)
!12 = !DILocation(line: 701, column: 9, scope: !6)
`;

/** It stores past the buffer's end if `i` is large. */
const STORE = `
define internal void @put(ptr addrspace(1) %p, i32 %v) !dbg !6 {
  store i32 %v, ptr addrspace(1) %p, !dbg !12
  ret void, !dbg !12
}
define ptx_kernel void @k(ptr addrspace(1) %out, i32 %i) !dbg !5 {
  %v = mul i32 %i, %i, !dbg !10
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %i, !dbg !10
  call void @put(ptr addrspace(1) %p, i32 %v), !dbg !11
  ret void, !dbg !11
}
${DEBUG_INFO}`;

const forLlc = (ir: string) => ir.replace("ptx_kernel", "amdgpu_kernel");
const linesIn = (assembly: string) => assembly.match(/\.(?:loc|file) .*/g);

const DEVICES = {
  interpreter: [interpreter, (ir) => ir],
  PTX: [ptxSimulator, (ir) => compile(ir, nvidia).assembly],
  AMDGPU: [amdgpuSimulator, (ir) => compile(ir, amd).object()],
};

async function faultOf(device, code): Promise<string> {
  try {
    device.load(code).launch("k", { grid: 1, block: 1 }, [device.buffer(new Int32Array(4)), Int32Array.of(5)]);
    await device.finish();
  } catch (error) {
    if (error.name !== "DagselError") throw error;
    return error.message;
  }
  return "";
}

/** A kernel with one store, at that place. */
function built(location) {
  const m = new ModuleBuilder();
  m.kernel("k", { out: types.ptr, i: types.i32 }).define((b, { out, i }) =>
    b.at(location, () => b.store(i, b.gep(types.i32, out, i))),
  );
  return m.finish();
}

describe("assembly", () => {
  test("an inlined instruction keeps its own line, and the function starts on its own", () => {
    const { assembly } = compile(STORE, nvidia);
    expect(assembly).toContain('.file 1 "/src/k.cu"\n.file 2 "/src/inc/put.h"\n');
    expect(assembly).toMatch(
      /\.loc 1 3 0\n\tld\.param.*\.loc 1 4 11\n\tmul.*\.loc 2 701 9\n\tst\.global.*\.loc 1 5 0\n\tret/s,
    );
  });

  test("a library has its own lines, or else those of its call", () => {
    const main = STORE.replace(/define internal[^}]*}/, "declare void @put(ptr addrspace(1), i32)");
    const library = STORE.replace(/define ptx_kernel[^}]*}/, "").replace("internal ", "");
    const storeWith = (text: string) =>
      compile(main, nvidia, { link: [text] }).assembly.match(/\.loc.*(?=\n\tst\.)/)?.[0];
    expect(storeWith(library)).toBe(".loc 2 701 9");
    expect(storeWith(library.replace(/,? !dbg !\d+/g, ""))).toBe(".loc 1 5 0");
  });

  test("debug information that makes no sense gives no line", () => {
    for (const node of ["!{}", "!99", "!DILocation(line: 1, scope: !12)", '!DILocation(line: "x", scope: null)']) {
      const ir = STORE.replace(/^!12 = .*/m, `!12 = ${node}`);
      expect(compile(ir, nvidia).assembly).not.toMatch(/\.loc.*\n\tst\./);
    }
  });

  test.each(cases.filter(({ name }, index) => index % 8 === 0 && !/amdgcn|\.g\.|debug/.test(name)))(
    "$name has the same instructions with lines",
    ({ text }) => {
      const module = parseModule(text);
      module.sources.setLines((at) => ({ file: `${at % 3}.cu`, line: at, column: at % 7 }));
      const { assembly } = compile(module, nvidia);
      expect(assembly.replace(/\t\.loc .*\n|(?:\.file .*\n)+\n/g, "")).toBe(compile(text, nvidia).assembly);
    },
  );

  test.each(cases.filter(({ name }, index) => index % 4 === 0 && /amdgcn/.test(name)))(
    "$name has the same instructions with lines, and its text gives its code object",
    ({ text }) => {
      const module = parseModule(text);
      module.sources.setLines((at) => ({ file: `${at % 3}.cu`, line: at, column: at % 7 }));
      const { assembly, object } = compile(module, amd);
      expect(assembly.replace(/\t\.(?:loc|file) .*\n/g, "")).toBe(compile(text, amd).assembly);
      expect(Buffer.compare(assembled(assembly), object())).toBe(0);
    },
  );

  test("a disassembly has the lines, and assembles to the same bytes", () => {
    const { assembly, object } = compile(STORE, amd);
    const text = [...disassembleObject(isa, readCodeObject(object(), "k.co"))].join("\n");
    expect(linesIn(text)).toEqual(expect.arrayContaining(['.file 2 "/src/inc/put.h"', ".loc 2 701 9"]));
    expect(assembled(text)).toEqual(assembled(assembly));
  });
});

describe("printed IR and bitcode", () => {
  const inputs = [STORE, ...cases.filter(({ name }) => /\.g\.|debug/.test(name)).map(({ text }) => text)];

  test("a printed module reads back with its lines", () => {
    for (const ir of inputs) {
      const printed = printModule(parseModule(ir));
      expect(printModule(parseModule(printed))).toBe(printed);
      expect(linesIn(compile(printed, nvidia).assembly)).toEqual(linesIn(compile(ir, nvidia).assembly));
    }
  });

  test("LLVM keeps the printed lines, and its bitcode has them", (context) => {
    needs(context, "llvm-as-22");
    inScratchFolder((folder) => {
      const path = join(folder, "k.bc");
      for (const ir of inputs.flatMap((each) => [each, printModule(parseModule(each))])) {
        runPeer("llvm-as-22", ["-o", path], ir);
        expect(linesIn(compile(readFileSync(path), nvidia).assembly)).toEqual(linesIn(compile(ir, nvidia).assembly));
      }
    });
  });
});

test("a trace has the source line, and a snapshot doesn't", () => {
  const traced = trace(STORE, nvidia, { file: "k.ll" });
  expect(traced.ir.find(({ text }) => text.includes("mul")).source).toEqual({ file: "/src/k.cu", line: 4 });
  expect(formatTrace(traced, "text")).toContain("; k.ll:7, from /src/k.cu:4");
  expect(traceSnapshot(STORE, nvidia)).toBe(traceSnapshot(STORE.replace(/,? !dbg !\d+/g, ""), nvidia));
});

describe.each(Object.entries(DEVICES))("on the %s device", (_, [open, codeOf]) => {
  test("a fault leads with the source line, and has the instruction as a note", async () => {
    expect(await faultOf(open(), codeOf(STORE))).toMatch(
      /^\/src\/inc\/put\.h:701:9: error: .*out-of-bounds.*\n.*note: in th.*\n?.*(store|st\.global)/,
    );
  });

  test("a file's name stays text", async () => {
    const file = 'a "b"\\n\n.é;// /*\t😀.toy';
    const module = built({ file, line: 7, column: 2 });
    for (const input of [module, printModule(module)])
      expect((await faultOf(open(), codeOf(input))).split(":7:2: error")[0]).toBe(file);
  });

  test("the copies of one line give one warning", () => {
    const copies = [0, 1, 2].map(
      (n) =>
        `%p${n} = getelementptr i32, ptr addrspace(1) %out, i32 ${9 * n}\nstore i32 %t, ptr addrspace(1) %p${n}, !dbg !10`,
    );
    const ir = `define ptx_kernel void @k(ptr addrspace(1) %out) !dbg !5 {
      %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()\n%t = add i32 %b, 1\n${copies.join("\n")}\nret void\n}${DEBUG_INFO}`;
    const warnings: string[] = [];
    const device = open({ warn: (each) => warnings.push(formatDiagnostic(each)) });
    device.load(codeOf(ir)).launch("k", { grid: 2, block: 1 }, [device.buffer(new Int32Array(32))]);
    expect(warnings).toEqual([
      expect.stringMatching(/^\/src\/k\.cu:4:11: warning: data race.*\/src\/k\.cu:4:11: note/s),
    ]);
  });
});

describe("other tools", () => {
  test("ptxas takes the lines, whatever a file is called", (context) => {
    needs(context, "ptxas");
    inScratchFolder((folder) => {
      const [text, cubin] = [join(folder, "k.ptx"), join(folder, "k.cubin")];
      for (const input of [built({ file: 'a"\\\né', line: 2 ** 31 - 1, column: 65535 }), STORE]) {
        writeFileSync(text, compile(input, nvidia).assembly);
        runPeer("ptxas", ["-arch=sm_90", "-lineinfo", text, "-o", cubin]);
      }
      expect(readFileSync(cubin, "latin1")).toContain("put.h");
    });
  });

  test("LLVM's tools find a code object's lines", (context) => {
    needs(context, "llvm-dwarfdump-22", "llvm-objdump-22", "llvm-symbolizer-22");
    inScratchFolder((folder) => {
      const path = join(folder, "k.co");
      writeFileSync(path, compile(STORE, amd).object());
      expect(runPeer("llvm-dwarfdump-22", ["--verify", path])).toContain("No errors");
      const listing = runPeer("llvm-objdump-22", ["-d", "-l", path]);
      const [, address] = /; \/src\/inc\/put\.h:701\n(?:\t.*\n)*?\tglobal_store.*\/\/ (\w+):/.exec(listing);
      expect(runPeer("llvm-symbolizer-22", [`--obj=${path}`, `0x${address}`])).toContain("k\n/src/inc/put.h:701:9");
    });
  });

  test("the PTX simulator reads llc's lines", async (context) => {
    needs(context, "llc-22");
    const text = runPeer("llc-22", ["-mtriple=nvptx64", "-mcpu=sm_90"], STORE);
    expect(await faultOf(ptxSimulator(), text)).toMatch(/^\/src\/inc\/put\.h:701:9: error/);
  });

  test.for(["-dwarf-version=4", "-dwarf-version=5", "-dwarf-version=5 -dwarf64"])(
    "the wave simulator reads llc's lines with %s",
    async (flags, context) => {
      needs(context, "llc-22", "ld.lld-22");
      const args = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", ...flags.split(" ")];
      const linked = inScratchFolder((folder) => {
        const [object, shared] = [join(folder, "k.o"), join(folder, "k.co")];
        runPeer("llc-22", [...args, "-filetype=obj", "-o", object], forLlc(STORE));
        runPeer("ld.lld-22", ["-shared", object, "-o", shared]);
        return readFileSync(shared);
      });
      // Only DWARF 5's table has the compile's own directory.
      for (const code of [linked, assembled(runPeer("llc-22", args, forLlc(STORE)))])
        expect(await faultOf(amdgpuSimulator(), code)).toMatch(/^(\/src\/)?inc\/put\.h:701:9: error/);
      expectSurvivesDamage(linked);
    },
  );
});

/** Each byte of the table in turn takes the values that lengths, counts and opcodes are most upset by. */
function expectSurvivesDamage(file: Buffer) {
  const view = new DataView(file.buffer, file.byteOffset);
  const header = (index: number) => view.getUint32(0x28, true) + 64 * index;
  const names = view.getUint32(header(view.getUint16(0x3e, true)) + 24, true);
  const at = Array.from({ length: view.getUint16(0x3c, true) }, (_, index) => header(index)).find(
    (each) => file.indexOf(".debug_line\0", names) === names + view.getUint32(each, true),
  );
  const table = file.subarray(view.getUint32(at + 24, true)).subarray(0, view.getUint32(at + 32, true));
  const count = (bytes: Uint8Array) =>
    readLines(() => bytes, Boolean).filter((range) => range.line() !== undefined).length;
  expect(count(table)).toBeGreaterThan(2);
  for (let place = 0; place < table.length; place++) {
    expect(count(table.subarray(0, place))).toBe(0);
    for (const byte of [0, 1, 0x7f, 0x80, 0xff])
      expect(count(Uint8Array.from(table).with(place, byte))).toBeLessThan(table.length);
  }
}
