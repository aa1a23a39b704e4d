// What ROCm's runtime and libraries expect of a kernel: printf through the hostcall buffer, and the libraries' controls.

import { describe, expect, test } from "vitest";
import { linkModule } from "../../ir/link/link.js";
import { amdgpuSimulator, interpreter } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { parseModule, printModule, types } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { build } from "../builder/build.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";
import { HEAD } from "./callers.js";
import { additions } from "./mir.js";

/** Waves print in any order, so the lines are sorted. */
async function printed(open, code, block: number): Promise<string[]> {
  const lines: string[] = [];
  await runKernel(open({ print: (text) => lines.push(text) }), code, [], { grid: 2, block });
  return lines.sort();
}

const simulated = (cpu: string, input, block: number, options = {}) =>
  printed((own) => amdgpuSimulator({ cpu, ...own }), compileVerified(input, amdgpu({ cpu }), options).object(), block);

describe("printf", () => {
  const built = () =>
    build({}, (b) => {
      const t = b.threadId();
      b.if(b.icmp("eq", b.urem(t, 23), 1), () => {
        const format =
          "%d.%03u: %s, %*x %lld%% %.2f and a tail that takes the message past two rows of seven words %c\n";
        b.printf(format, b.blockId(), t, "8 bytes.", 4, t, b.sext(b.sub(0, t), types.i64), b.uitofp(t, types.f32), 33);
      });
    });

  test.each(["gfx803", "gfx942", "gfx1100", "gfx1200"])(
    "of the builder prints on %s what the CUDA driver would",
    async (cpu) => {
      const expected = await printed(interpreter, built(), 72);
      expect(expected[1]).toMatch(/^0\.024: 8 bytes\., {3}18 -24% 24\.00 and .* !\n$/);
      expect(await simulated(cpu, built(), 72, { optimize: cpu !== "gfx803" })).toEqual(expected);
    },
  );

  test("needs no more waits than it has", (context) => {
    needs(context, "llc-22", "llvm-mc-22");
    for (const cpu of ["gfx942", "gfx1100"])
      expect(additions(cpu, [compile(built(), amdgpu({ cpu })).assembly])).toEqual([]);
  });

  const SOURCES = {
    hip: `extern "C" __attribute__((device)) int printf(const char*, ...);
      __attribute__((global)) void k() { int t = __builtin_amdgcn_workitem_id_x(); BODY }`,
    cl: `kernel void k() { int t = __builtin_amdgcn_workitem_id_x(); BODY }`,
  };
  test.for(Object.keys(SOURCES))("of clang's %s prints", async (language, context) => {
    needs(context, "clang-22");
    const body = `if (t % 2) printf("%d %s %g %ld\\n", t, "odd", t / 2.0, -(long)t);`;
    const flags =
      language === "hip"
        ? ["--offload-arch=gfx942", "--cuda-device-only", "-nogpuinc"]
        : ["-target", "amdgcn-amd-amdhsa", "-Xclang", "-disable-llvm-passes"];
    const args = ["-x", language, ...flags, "-nogpulib", "-O2", "-S", "-emit-llvm", "-o", "-", "-"];
    const text = runPeer("clang-22", args, SOURCES[language].replace("BODY", body));
    const expected = ["1 odd 0.5 -1\n", "1 odd 0.5 -1\n", "3 odd 1.5 -3\n", "3 odd 1.5 -3\n"];
    expect(await simulated("gfx942", text, 4)).toEqual(expected);
    expect(await printed(interpreter, text, 4)).toEqual(expected);
  });
});

describe("a device library", () => {
  const control = (name: string, value?: string) =>
    `@__oclc_${name} = ${value ? "linkonce_odr" : "external"} addrspace(4) constant ${value ?? "i32"}\n`;
  const LIBRARY = `${HEAD}${control("ISA_version")}${control("wavefrontsize_log2")}
    define linkonce_odr i32 @dot(i32 %a) {
      %isa = load i32, ptr addrspace(4) @__oclc_ISA_version
      %is.new = icmp sge i32 %isa, 11000
      br i1 %is.new, label %new, label %old
    new:
      %sum = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %a, i1 false, i32 %a, i32 %isa, i1 false)
      ret i32 %sum
    old:
      %log = load i32, ptr addrspace(4) @__oclc_wavefrontsize_log2
      %both = add i32 %isa, %log
      ret i32 %both
    }`;
  function linked(...controls: string[]) {
    const module = parseModule(`${HEAD}declare i32 @dot(i32)
      define amdgpu_kernel void @k(ptr addrspace(1) %p) { %r = call i32 @dot(i32 255) store i32 %r, ptr addrspace(1) %p ret void }`);
    for (const text of [LIBRARY, ...controls]) linkModule(module, parseModule(text === LIBRARY ? text : HEAD + text));
    return module;
  }
  const run = async (device, code) => (await runKernel(device, code, [new Int32Array(1)]))[0][0];
  const compiled = (cpu: string, module) =>
    run(amdgpuSimulator({ cpu }), compile(module, amdgpu({ cpu }), { optimize: false }).object());

  test.each([
    ["gfx90a", 9016],
    ["gfx1100", 11000 - 255],
  ])("loses its arms for other processors than %s", async (cpu, expected) => {
    expect(await compiled(cpu, linked())).toBe(expected);
    expect(await run(interpreter({ cpu }), linked())).toBe(expected);
  });

  test("takes the controls that are linked, unless they are for another wave", async () => {
    expect(await compiled("gfx942", linked(control("ISA_version", "i32 9400")))).toBe(9406);
    expect(() => compiled("gfx942", linked(control("wavefrontsize_log2", "i32 5")))).toThrow("this compile needs 6");
  });
});

test("a constrained sum follows the rounding mode, and prints as LLVM reads it", async (context) => {
  const sum = (name: string, mode: number) => `call void @llvm.amdgcn.s.setreg(i32 2049, i32 ${mode})
    %${name} = call <2 x float> @llvm.experimental.constrained.fsub.v2f32(<2 x float> %a, <2 x float> splat (float 0x3E10000000000000),
      metadata !"round.dynamic", metadata !"fpexcept.strict")`;
  const text = `${HEAD}define amdgpu_kernel void @k(ptr addrspace(1) %p) strictfp {
    %a = load <2 x float>, ptr addrspace(1) %p
    ${sum("up", 1)} ${sum("down", 2)}
    %both = shufflevector <2 x float> %up, <2 x float> %down, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
    store <4 x float> %both, ptr addrspace(1) %p
    ret void }`;
  const object = compileVerified(text, amdgpu({ cpu: "gfx900" })).object();
  const [results] = await runKernel(amdgpuSimulator(), object, [Float32Array.of(1, -1, 0, 0)]);
  expect([...results]).toEqual([1, -1, 1 - 2 ** -24, -1 - 2 ** -23]);
  needs(context, "llc-22");
  expect(runPeer("llc-22", ["-mcpu=gfx900"], printModule(parseModule(text)))).toContain("s_setreg");
});
