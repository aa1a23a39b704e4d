// A code object is encoded straight from machine IR, and has the bytes that its text assembles to.

import { describe, expect, test } from "vitest";
import { compile, extendTarget } from "../../src/index.js";
import { TextWriter } from "../../src/machine/text.js";
import { assemble } from "../../targets/amdgpu/assembler/assemble.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { CPUS, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { Section } from "../../targets/amdgpu/object/program.js";
import { readCodeObject } from "../../targets/amdgpu/object/read.js";
import { Instructions, namingOf } from "../../targets/amdgpu/output/instructions.js";
import { cases } from "../cases.js";
import { needs } from "../peers.js";
import { crampedAmdgpu } from "./checked.js";
import { codeOf } from "./late.js";
import { llvmObject } from "./llvm.js";
import { objectOf } from "./parse.js";

const VARIABLES = `
@zeros = addrspace(1) global [100 x i32] zeroinitializer, align 64
@table = internal addrspace(4) constant [3 x i16] [i16 1, i16 2, i16 0]
@"odd name" = weak addrspace(1) global { i8, ptr addrspace(1), i32 } { i8 7, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeros, i64 -8), i32 0 }
@part = alias i32, getelementptr (i8, ptr addrspace(1) @zeros, i64 12)
define weak amdgpu_kernel void @"1"(ptr addrspace(1) %n, ptr addrspace(3) align 8 %"é", i32 %true) #0 {
  %at = getelementptr i16, ptr addrspace(4) @table, i32 %true
  %value = load i16, ptr addrspace(4) %at
  store i16 %value, ptr addrspace(1) @"odd name"
  ret void
}
define amdgpu_kernel void @empty() { ret void }
attributes #0 = { "uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="4,4294967295,2" "nvvm.reqntid"="8,2" "device-init" }`;

// One has inline PTX.
const compilable = cases.filter(({ name }) => !/zig_release|one_byte_vector_asm/.test(name));
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");

describe.each(CPUS.map((cpu, index) => ({ cpu, index })))("on $cpu", ({ cpu, index }) => {
  const own = compilable.filter((_, at) => at % CPUS.length === index).map(({ text }) => text);
  const results = () =>
    [VARIABLES, "", ...own].map((text, at) => compile(text, (at % 4 === 3 ? crampedAmdgpu : amdgpu)({ cpu })));

  test("our assembler gives the same file", () => {
    for (const { assembly, object } of results()) expect(hex(object())).toBe(hex(objectOf(cpu, assembly)));
  });

  test("llvm-mc gives the same code and metadata", (context) => {
    needs(context, "llvm-mc-22");
    // Each linker puts the variables at its own distance from the code.
    for (const { assembly, object } of results().filter(({ assembly }) => !assembly.includes("@rel32"))) {
      const [ours, theirs] = [object(), llvmObject(isaOf(cpu), assembly)].map((file) => readCodeObject(file, "a.o"));
      const [code, expected] = [ours, theirs].map(({ sections }) => sections.find(({ name }) => name === ".text"));
      expect(hex(code.bytes)).toBe(hex(expected.bytes));
      expect(ours.metadata).toEqual(theirs.metadata);
    }
  });
});

test("a dual-issue pair is one instruction, with one literal", () => {
  const isa = isaOf("gfx1100");
  const lines = [
    "v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v5, 0x1234",
    "v_dual_mov_b32 v2, 0x99 :: v_dual_mov_b32 v5, v0",
    "s_endpgm",
  ];
  const code = codeOf(isa, lines);
  const [instructions, out, section] = [new Instructions(isa, true), new TextWriter(), new Section(".text", "text")];
  const kernel = instructions.add(code, namingOf(code, ""));
  instructions.print(kernel, out);
  instructions.encode(kernel, section);
  expect(out.since(0)).toBe(lines.map((line) => `\t${line}\n`).join(""));
  expect(section.bytes).toEqual(assemble(isa, out.since(0), "a.s").sections.get(".text").bytes);
});

test("a result is plain data, and gives the same object each time", () => {
  const result = compile(VARIABLES, amdgpu());
  result.object().fill(0);
  expect(hex(result.object())).toBe(hex(objectOf("gfx1100", { ...result }.assembly)));
});

test.each([
  ["a number", '(V_MOV_B32_dpp ?, $a, (With<"dpp_ctrl"> 1), (With<"row_mask"> 99))', /row_mask must be from 0 to 15/],
  ["a value", '(V_MOV_B32_dpp ?, EXEC, (With<"dpp_ctrl"> 1))', /src0: expected a 32-bit vector register/],
])("%s that a user's rule gives wrongly is not encoded", (_, output, cause) => {
  const target = extendTarget(amdgpu(), {
    patterns: `let AddedComplexity = 99 in def : Pat<(ctpop i32:$a), ${output}>;`,
  });
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    %a = load volatile i32, ptr addrspace(1) %p
    %b = call i32 @llvm.ctpop.i32(i32 %a)
    store i32 %b, ptr addrspace(1) %p
    ret void
  }`;
  const { object } = compile(text, target);
  expect(object).toThrow(cause);
});
