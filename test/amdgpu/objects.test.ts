// Code objects: written as LLVM's assembler and linker write them, read back, and disassembled.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DagselError } from "../../ir/support/diagnostics.js";
import { assemble } from "../../targets/amdgpu/assembler/assemble.js";
import { disassembleBytes, disassembleObject } from "../../targets/amdgpu/disassembler/disassemble.js";
import { encode } from "../../targets/amdgpu/isa/encode.js";
import { isaOf, PROCESSORS } from "../../targets/amdgpu/isa/isa.js";
import { ENTRY_FIELD } from "../../targets/amdgpu/object/descriptor.js";
import { loadImage, readCodeObject } from "../../targets/amdgpu/object/read.js";
import { inScratchFolder, needs } from "../peers.js";
import { llcAssembly, llvmObject } from "./llvm.js";
import { objectOf } from "./parse.js";
import { samplesOf, whole } from "./samples.js";

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");

function textOf(file: Uint8Array): string {
  const object = readCodeObject(file, "a.hsaco");
  return [...disassembleObject(isaOf(object.family.processor), object)].join("\n");
}

/** What does not hang on where a linker puts the sections. */
function essenceOf(file: Uint8Array) {
  const object = readCodeObject(file, "a.hsaco");
  const { features, version, metadata, kernels, symbols } = object;
  return {
    features,
    version,
    metadata,
    descriptors: kernels
      .map(({ name, bytes }) => [name, hex(bytes.slice().fill(0, ENTRY_FIELD, ENTRY_FIELD + 8))])
      .sort(),
    exports: symbols
      .filter(({ binding }) => binding !== "local")
      .map(({ name, size, type, visibility }) => [name, size, type, visibility])
      .sort(),
    code: textOf(file)
      .match(/^\t[a-z]\w*_.*(?=;)/gm)
      .map((line) => line.replace(/\.L\w+/, "label").trim()),
  };
}

function expectNoWarning(file: Uint8Array): string {
  return inScratchFolder((folder) => {
    const path = join(folder, "a.hsaco");
    writeFileSync(path, file);
    // LLVM cannot disassemble gfx600.
    const code = readCodeObject(file, path).family.generation > 6 ? ["-d"] : [];
    const runs = [
      spawnSync("llvm-readelf-22", ["--all", "--dyn-syms", "--hash-symbols", path], { encoding: "utf8" }),
      spawnSync("llvm-objdump-22", ["-x", "-R", "-T", ...code, path], { encoding: "utf8" }),
    ];
    for (const { status, stderr } of runs) expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    const printed = runs.map(({ stdout }) => stdout).join("");
    expect(printed).not.toMatch(/warning|invalid|<unknown>|corrupt/i);
    return printed;
  });
}

const PEERS = ["llc-22", "llvm-mc-22", "ld.lld-22", "llvm-readelf-22", "llvm-objdump-22"];

// Between them: LDS, scratch, calls, constant tables and global variables.
const KERNELS = ["matmul_tiled", "device_calls", "stack_machine", "sha256"];

test.for(PROCESSORS.slice(1).flatMap((cpu, at) => [0, 1].map((more) => [KERNELS[(2 * at + more) % 4], cpu])))(
  "llc's %s for %s becomes what llvm-mc and lld make of it, and its disassembly does too",
  ([name, cpu], context) => {
    needs(context, ...PEERS);
    const [isa, text] = [isaOf(cpu), llcAssembly(cpu, `kernels/${name}`)];
    const [ours, theirs] = [objectOf(cpu, text), llvmObject(isa, text)];
    expect(essenceOf(ours)).toEqual(essenceOf(theirs));
    expect(expectNoWarning(ours)).toContain(`.symbol:         ${name}.kd`);
    expect(textOf(objectOf(cpu, textOf(ours)))).toBe(textOf(ours));
    expect(essenceOf(objectOf(cpu, textOf(theirs)))).toEqual(essenceOf(ours));
    expect(essenceOf(objectOf(cpu, textOf(llvmObject(isa, text, false))))).toEqual(essenceOf(ours));
  },
);

const PROGRAM = `
  .globl k, pointers
  .type k,@function
  .p2align 8
k:
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, table@rel32@lo+4
  s_addc_u32 s1, s1, table@rel32@hi+12
  s_cbranch_scc1 k
  s_endpgm
  .rodata
  .amdhsa_kernel k
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
  .end_amdhsa_kernel
table: .long 11, 22
  .data
  .p2align 3
pointers: .quad table+4, pointers, zeros
  .bss
zeros: .zero 4096
  .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
  .end_amdgpu_metadata
`;
const SMALL = objectOf("gfx900", PROGRAM);

test.for(["gfx600", "gfx1100"])("LLVM reads the data and dynamic relocations of an object for %s", (cpu, context) => {
  needs(context, ...PEERS);
  expect(expectNoWarning(objectOf(cpu, `${PROGRAM}.data\n.quad outside`))).toMatch(
    /R_AMDGPU_RELATIVE64[\s\S]*R_AMDGPU_ABS64/,
  );
  expectNoWarning(objectOf(cpu, ""));
});

test("once loaded, addresses in code and in data lead to their symbols", () => {
  const object = readCodeObject(SMALL, "a.hsaco");
  const base = 0x7f0000000000n;
  const image = new DataView(loadImage(object, base).buffer);
  const at = (name: string) => object.symbols.find((symbol) => symbol.name === name).address;
  expect(object.kernels).toMatchObject([{ name: "k", entry: at("k") }]);
  const distance = image.getUint32(at("k") + 8, true) + 2 ** 32 * image.getInt32(at("k") + 16, true);
  expect(image.getUint32(at("k") + 4 + distance, true)).toBe(11);
  const stored = [0, 8, 16].map((offset) => Number(image.getBigUint64(at("pointers") + offset, true) - base));
  expect(stored).toEqual([at("table") + 4, at("pointers"), at("zeros")]);
  expect(hex(loadImage(readCodeObject(objectOf("gfx900", textOf(SMALL)), "b"), base))).toBe(
    hex(loadImage(object, base)),
  );
});

describe("a damaged object", () => {
  test("that is cut anywhere says so", () => {
    for (let size = 0; size < SMALL.length; size += size < 80 ? 1 : 7) {
      expect(() => textOf(SMALL.subarray(0, size))).toThrow(/^error: a\.hsaco: the code object is cut short/);
    }
  });

  test("with any one byte changed is read, or refused by name", () => {
    let refused = 0;
    for (let at = 0; at < SMALL.length; at++) {
      try {
        textOf(SMALL.with(at, SMALL[at] ^ [0xff, 0x01, 0x40][at % 3]));
      } catch (error) {
        if (!(error instanceof DagselError && error.message.includes("a.hsaco: "))) throw error;
        refused++;
      }
    }
    expect(refused).toBeGreaterThan(200);
  });
});

test("code with LLVM 23's unused sources disassembles to instructions, which give the same bytes", () => {
  const words = [0xd73c0000, 0x02020482, 0xcc0f4006, 0x1a020d09, 0x7e000280, 0xd73c0000, 0x00020482];
  const bytes = new Uint8Array(Uint32Array.from(words).buffer);
  const text = [...disassembleBytes(isaOf("gfx1100"), bytes)].join("\n");
  expect(text.match(/v_\w+|0x\w+|\.long/g)).toEqual([
    "0x80",
    "v_lshlrev_b64",
    "v_pk_add_f16",
    "v_mov_b32_e32",
    "0x0",
    "v_lshlrev_b64",
  ]);
  expect(hex(assemble(isaOf("gfx1100"), text, "a.s").sections.get(".text").bytes)).toBe(hex(bytes));
});

describe.for(PROCESSORS)("raw code for %s", (cpu) => {
  const isa = isaOf(cpu);
  const roundTrip = (bytes: Uint8Array) => {
    const text = [...disassembleBytes(isa, bytes)].join("\n");
    expect(hex(assemble(isa, text, "a.s").sections.get(".text").bytes)).toBe(hex(bytes));
    return text;
  };

  test("with every instruction disassembles to instructions, which give the same bytes", () => {
    const byForm = new Map();
    const words = isa.opcodes.flatMap((opcode, at) => {
      if (!byForm.has(opcode.form)) byForm.set(opcode.form, samplesOf(isa, opcode));
      const samples = byForm.get(opcode.form);
      return encode(isa, whole(isa, opcode, samples[at % samples.length])).words;
    });
    expect(roundTrip(new Uint8Array(Uint32Array.from(words).buffer)).match(/\.long.*/g)).toBeNull();
  });

  test("of random bytes gives the same bytes, with what is unknown as data", () => {
    const [bytes] = fc.sample(fc.uint8Array({ minLength: 8003, maxLength: 8003 }), {
      seed: 1,
      numRuns: 1,
      unbiased: true,
    });
    expect(roundTrip(bytes)).toMatch(/\.long 0x\w+ +; \w+: unknown/);
  });
});

describe("the command line", () => {
  const dagsel = (args: string, input: string | Uint8Array = "") => {
    const { status, stdout, stderr } = spawnSync(process.execPath, ["dist/start.cjs", ...args.split(" ")], { input });
    return { status, stdout: String(stdout), stderr: String(stderr) };
  };

  test("assembles a file as Windows saves it, and disassembles the result", () => {
    inScratchFolder((folder) => {
      const out = join(folder, "a.hsaco");
      expect(dagsel(`asm - --cpu gfx900 -o ${out}`, `\uFEFF${PROGRAM.replaceAll("\n", "\r\n")}`).status).toBe(0);
      expect(hex(readFileSync(out))).toBe(hex(SMALL));
      expect(dagsel(`disasm ${out}`).stdout).toBe(`${textOf(SMALL)}\n`);
      expect(dagsel(`disasm ${out} --cpu gfx1100`).stderr).toMatch(/is for gfx900, not gfx1100/);
    });
  });

  test("points at a fault, and writes nothing", () => {
    inScratchFolder((folder) => {
      const [out, line] = [join(folder, "a.hsaco"), "v_cndmask_b32 v0, v1, v2, vcc"];
      const { status, stderr } = dagsel(`asm - --cpu gfx1100 -o ${out}`, line);
      expect([status, existsSync(out)]).toEqual([1, false]);
      expect(stderr.split("\n")).toEqual([
        expect.stringMatching(/:1:27: error: .*wave64/),
        line,
        `${" ".repeat(26)}^`,
        "",
      ]);
      expect(dagsel("asm - --cpu gfx1100 --wave 64 --show-encoding", line).stdout).toContain("[0x01,0x05,0x00,0x02]");
      expect(dagsel("asm - --cpu gfx900 --wave 32", line).status).toBe(2);
    });
  });

  test("refuses a cut object before it prints anything", () => {
    expect(dagsel("disasm - --cpu gfx900", SMALL.subarray(0, 900))).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^error: .*cut short.*\n$/),
    });
  });
});
