// The families' other members, and waves of 64 where there are two sizes.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { encode } from "../../targets/amdgpu/isa/encode.js";
import { ALL_CPUS, allIsas, CPUS, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import { readCodeObject } from "../../targets/amdgpu/object/read.js";
import { cases } from "../cases.js";
import { needs } from "../peers.js";
import { compileVerified } from "../verified.js";
import { checkedAmdgpu, crampedAmdgpu } from "./checked.js";
import { hexOf, llvmEncodings, llvmObject } from "./llvm.js";
import { objectOf } from "./parse.js";
import { changesOf, whole } from "./samples.js";

const portable = cases.filter(({ name }) => !/amdgcn|zig_release|one_byte_vector_asm/.test(name));

async function mismatches(cpu: string, { launchPath }, object: Uint8Array, kernels): Promise<string[]> {
  const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
  const device = amdgpuSimulator({ cpu });
  const compiled = kernels.find((kernel) => kernel.name === launch.kernel);
  return describeMismatches(await runLaunch(device, device.load(object), launch, compiled));
}

describe.each(ALL_CPUS.filter((cpu) => !CPUS.includes(cpu)).map((cpu, at) => [cpu, at] as const))("%s", (cpu, at) => {
  test("has llvm-mc's header, and runs a kernel", async (context) => {
    needs(context, "llvm-mc-22", "ld.lld-22");
    const each = portable[at % portable.length];
    const { assembly, object, kernels } = compile(each.text, amdgpu({ cpu }));
    const theirs = llvmObject(isaOf(cpu), assembly);
    // The machine, and what it says of XNACK and SRAM ECC.
    expect(object().subarray(48, 52)).toEqual(theirs.subarray(48, 52));
    expect(await mismatches(cpu, each, theirs, kernels)).toEqual([]);
  });
});

test.for(ALL_CPUS.filter((cpu) => isaOf(cpu).family.missing.length > 0))(
  "%s lacks just those of its family's instructions that llvm-mc says",
  (cpu, context) => {
    needs(context, "llvm-mc-22");
    const isa = isaOf(cpu);
    const family = isaOf(CPUS.find((name) => isaOf(name).familyIndex === isa.familyIndex));
    const opcodes = family.opcodes.filter(({ name }) => /^V_(DOT|PK|FMA|XNOR|MAD)/.test(name));
    const instructions = opcodes.map((opcode) => whole(family, opcode, changesOf(family, opcode).plain));
    const answers = llvmEncodings(
      isa,
      instructions.map((each) => printInstruction(family, each)),
    );
    const ours = instructions.map((each) => (isa.find(each.opcode.name) ? hexOf(encode(family, each).words) : "error"));
    expect(ours).toEqual(answers.map((answer) => answer.replace(/^error.*/, "error")));
    expect(ours).toContain("error");
  },
);

const WIDE = allIsas(CPUS).filter(({ family, waveSize }) => family.hasWave32 && waveSize === 64);

test.each(portable.map((each, at) => [each.name, WIDE[at % WIDE.length].family.processor, each, at] as const))(
  "%s gives its results in waves of 64 on %s",
  async (_, cpu, each, at) => {
    const target = (at % 3 === 0 ? crampedAmdgpu : checkedAmdgpu)({ cpu, waveSize: 64 });
    const { object, kernels } = compileVerified(each.text, target);
    expect(await mismatches(cpu, each, object(), kernels)).toEqual([]);
  },
);

const kernel = (name: string, attributes = "", body = "") =>
  `define amdgpu_kernel void @${name}(ptr addrspace(1) %p) ${attributes} {\n${body}\nret void\n}\n`;
const WAVE64 = '"target-features"="+wavefrontsize64"';

test.each([
  ["", {}, 32],
  [WAVE64, {}, 64],
  [`"target-cpu"="gfx1030" ${WAVE64}`, { cpu: "gfx1200" }, 64],
  [`"target-cpu"="gfx942" ${WAVE64}`, { cpu: "gfx1200" }, 32],
  [WAVE64, { waveSize: 32 }, 32],
  ["", { waveSize: 64 }, 64],
])("a kernel with '%s', given %j, has waves of %d", (attributes, options, size) => {
  const [{ settings }] = readCodeObject(compile(kernel("k", attributes), amdgpu(options)).object(), "a").kernels;
  expect(settings.wavefront_size32).toBe(Number(size === 32));
});

test("what a size can't do is refused", () => {
  expect(() => amdgpu({ cpu: "gfx942", waveSize: 32 })).toThrow("has only wave64");
  expect(() => compile(kernel("a", WAVE64) + kernel("b"), amdgpu())).toThrow("@a asks for waves of 64, and @b doesn't");
  const shuffle = kernel(
    "k",
    WAVE64,
    `%t = call i32 @llvm.amdgcn.workitem.id.x() %v = call i32 @llvm.amdgcn.wave.shuffle(i32 %t, i32 40)
     store i32 %v, ptr addrspace(1) %p`,
  );
  expect(() => compile(shuffle, amdgpu({ cpu: "gfx1100" }))).toThrow("can reach only 32 lanes");
  expect(compile(shuffle, amdgpu({ cpu: "gfx1200" })).assembly).toContain("ds_bpermute");
});

test("only gfx950 has more than 64 KiB of LDS", () => {
  const text = `@l = addrspace(3) global [40960 x i32] poison\n${kernel("k", "", "store volatile i32 1, ptr addrspace(3) @l")}`;
  expect(compile(text, amdgpu({ cpu: "gfx950" })).kernels[0].sharedBytes).toBe(160 * 1024);
  expect(() => compile(text, amdgpu({ cpu: "gfx942" }))).toThrow("past 64 KiB");
});

test("a member's instructions and messages are its own", () => {
  expect(() => objectOf("gfx1010", ".text\nv_dot4_u32_u8 v0, v1, v2, v3")).toThrow("is known for gfx1010");
});
