// Every real instruction of every family, through the printer, the assembler, the encoder and the decoder.

import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { decode } from "../../targets/amdgpu/isa/decode.js";
import { encode } from "../../targets/amdgpu/isa/encode.js";
import type { Instruction, Opcode } from "../../targets/amdgpu/isa/instruction.js";
import { allIsas, type Isa } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import { needs } from "../peers.js";
import { emptyCode, instrOf } from "./late.js";
import { hexOf, llvmEncodings, targetFlags } from "./llvm.js";
import { parseInstruction } from "./parse.js";
import { samplesOf, whole } from "./samples.js";

/** What LLVM 22 refuses, though it takes the same operands in the instruction's other forms. */
const LLVM_GAPS: Record<string, RegExp> = {
  gfx600: /^v_cvt_f32_f16_e64 v\d+, (37|-9|-2\.0)/,
  gfx942: /^global_atomic_(add_f32|pk_add_f16) a.* sc0/,
  gfx950: /^global_atomic_(add_f32|pk_add_f16) a.* sc0/,
  gfx1200: /NT_RETURN scope:SCOPE_SYS|^s_barrier_signal [sv]|^v_wmma_i32.* neg_lo:.\d,\d,1/,
};

const nameOf = ({ family, waveSize }: Isa) => `${family.processor} in wave${waveSize}`;
const decodeWords = (isa: Isa, words: number[]) => decode(isa, new DataView(Uint32Array.from(words).buffer), 0);

/** The bytes hold neither the length of an image's address nor whether an offset of 0 was written. */
const toldByBytes = (text: string) =>
  text.replace(/^(image_\w+ \S+ v)\[(\d+):\d+\]/, "$1$2").replace(" offset:0x0", "");

const seen = new Map<string, Isa>();

/** An earlier instruction set has it with the same operands, so this one need only show its opcode. */
function isRepeat(isa: Isa, { name, form }: Opcode): boolean {
  const { hasAgprs, constantBusLimit, hasPlainLowHalves } = isa.family;
  const key = JSON.stringify([
    name,
    form.operands,
    form.syntax.filter(({ item }) => item === "vcc"),
    hasAgprs,
    constantBusLimit,
  ]);
  const own = form.values.some(({ half }) => half) && hasPlainLowHalves;
  if (!seen.has(key + own)) seen.set(key + own, isa);
  return seen.get(key + own) !== isa && (form.unit !== "SALU" || form.numbers.length === 0);
}

function instructionsOf(isa: Isa): Instruction[] {
  const byForm = new Map();
  return isa.opcodes.flatMap((opcode) => {
    if (!byForm.has(opcode.form)) byForm.set(opcode.form, samplesOf(isa, opcode));
    const samples = byForm.get(opcode.form).slice(0, isRepeat(isa, opcode) ? 1 : undefined);
    return samples.map((operands) => whole(isa, opcode, operands));
  });
}

describe.for(allIsas().map((isa) => [nameOf(isa), isa] as const))("%s", ([, isa]) => {
  test("every instruction, with operands of each kind, has llvm-mc's bytes and reads back", (context) => {
    needs(context, "llvm-mc-22");
    const instructions = instructionsOf(isa);
    const texts = instructions.map((instruction) => printInstruction(isa, instruction));
    const code = emptyCode(isa);
    const theirs = llvmEncodings(isa, texts);
    const faults: string[] = [];
    instructions.forEach((instruction, at) => {
      const text = texts[at];
      const { words } = encode(isa, instruction);
      const bytes = hexOf(words);
      const same = (what: string, found: unknown, wanted: unknown) => {
        if (found !== wanted) faults.push(`${text}: ${what} ${found}, not ${wanted}`);
      };
      const isGap = theirs[at].startsWith("error") && LLVM_GAPS[isa.family.processor]?.test(text);
      if (!isGap) same("llvm-mc gives", theirs[at], bytes);
      same("it assembles to", hexOf(encode(isa, parseInstruction(isa, text)).words), bytes);
      same("its size is", code.size(instrOf(code, instruction)), words.length);
      const decoded = decodeWords(isa, words)?.instruction;
      same("it decodes to", decoded && toldByBytes(printInstruction(isa, decoded)), toldByBytes(text));
    });
    expect(faults.slice(0, 10)).toEqual([]);
    expect(instructions.length).toBeGreaterThanOrEqual(isa.opcodes.length);
  });

  test("every lane pattern of DPP has llvm-mc's bytes", (context) => {
    needs(context, "llvm-mc-22");
    const lines = [...isa.names("dpp_ctrl").values.keys()].map((control) => `v_mov_b32 v1, v2 ${control}`);
    if (!isa.find("V_MOV_B32_dpp")) return expect(isa.family.processor).toBe("gfx600");
    expect(lines.map((line) => hexOf(encode(isa, parseInstruction(isa, line)).words))).toEqual(
      llvmEncodings(isa, lines),
    );
  });

  // LLVM cannot disassemble gfx600.
  test.skipIf(isa.family.generation === 6)("no form of VOP2 that LLVM knows is missing", (context) => {
    needs(context, "llvm-mc-22");
    const filler = encode(isa, parseInstruction(isa, "s_nop 0")).words[0];
    const candidates = Array.from({ length: 62 }, (_, op) => {
      const short = (src0: number) => ((op << 25) | (2 << 17) | (4 << 9) | src0) >>> 0;
      const long = ((isa.family.hasWave32 ? 0xd5000002 : 0xd1000002) | (op << 16)) >>> 0;
      const [dpp, dpp8] = [0xff00e406, 0xfac68806];
      return [
        [short(0x106), filler],
        [short(0xf9), 0x06060606],
        [short(0xfa), dpp],
        [short(0xe9), dpp8],
        [long, 0x20906],
        [long, 0x208fa, dpp],
        [long, 0x208e9, dpp8],
      ];
    }).flat();
    const input = candidates.map((words) => `[${hexOf(words).replace(/../g, "0x$& ")}]`).join("\n");
    const flags = [...targetFlags(isa), "--disassemble"];
    const { stdout } = spawnSync("llvm-mc-22", flags, { input, encoding: "utf8" });
    const known = stdout.match(/(?<=^\t)v_.*/gm).filter((line) => !line.includes("/*"));
    const theirs = llvmEncodings(isa, known);
    const valid = known.filter((_, at) => !theirs[at].startsWith("error"));
    expect(valid.length).toBeGreaterThan(150);
    const ours = valid.map((line) => hexOf(encode(isa, parseInstruction(isa, line)).words));
    expect(ours).toEqual(theirs.filter((bytes) => !bytes.startsWith("error")));
  });
});
