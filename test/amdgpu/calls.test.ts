// Real calls: the simulator gives what the interpreter does, and our code and llc's can call each other.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseModule } from "../../ir/text/parser.js";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter } from "../../run/interpreter/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { inScratchFolder, needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";
import { CALLERS, HEAD, kernelOf } from "./callers.js";
import { checkedAmdgpu, crampedAmdgpu } from "./checked.js";
import { CPUS } from "./late.js";
import { llvmObject, targetFlags } from "./llvm.js";

const shape = { grid: [2, 2], block: [10, 4, 2], sharedBytes: 512 };
const run = (device, code) => runKernel(device, code, [new Int32Array(320)], shape);

describe.each(Object.entries(CALLERS))("%s", (_, { functions, body }) => {
  const text = HEAD + functions + kernelOf(body);
  test.for(CPUS)("on %s", async (cpu) => {
    const expected = await run(interpreter(), parseModule(text));
    expect(new Set(expected[0]).size).toBeGreaterThan(4);
    for (const [target, optimize] of [
      [checkedAmdgpu, true],
      [crampedAmdgpu, false],
    ] as const) {
      const object = compileVerified(text, target({ cpu }), { optimize }).object();
      expect(await run(amdgpuSimulator({ cpu }), object)).toEqual(expected);
    }
  });
});

describe.each(["gfx900", "gfx942", "gfx1100"])("with llc, on %s", (cpu) => {
  const isa = isaOf(cpu);
  const llc = (text: string) => runPeer("llc-22", ["-O2", `-mcpu=${cpu}`, "--amdhsa-code-object-version=5"], text);
  const linked = (assemblies: string[]) =>
    inScratchFolder((folder) => {
      const objects = assemblies.map((assembly, index) => {
        const path = join(folder, `${index}.o`);
        runPeer("llvm-mc-22", [...targetFlags(isa).slice(0, 2), "-filetype=obj", "-o", path], assembly);
        return path;
      });
      runPeer("ld.lld-22", ["-shared", ...objects, "-o", join(folder, "linked")]);
      return new Uint8Array(readFileSync(join(folder, "linked")));
    });

  test.for(["many arguments", "odd types", "ids and sizes", "values that outlive calls"])(
    "its kernel calls our function: %s",
    async (name, context) => {
      needs(context, "llc-22", "llvm-mc-22", "ld.lld-22");
      const { functions, body } = CALLERS[name];
      const expected = await run(interpreter(), parseModule(HEAD + functions + kernelOf(body)));
      const declared = functions.replace(/define (.*) noinline \{[\s\S]*?\n\s*\}\n/g, "declare hidden $1\n");
      const ours = compile(HEAD + functions, amdgpu({ cpu })).assembly.replace(/\t\.amdgpu_metadata.*/s, "");
      // llc can count only its own module's registers.
      const theirs = llc(HEAD + declared + kernelOf(body))
        .replace(/\.amdhsa_next_free_vgpr .*/, ".amdhsa_next_free_vgpr 256")
        .replace(/\.amdhsa_accum_offset .*/, ".amdhsa_accum_offset 256")
        .replace(/\.amdhsa_next_free_sgpr .*/, ".amdhsa_next_free_sgpr 102");
      expect(await run(amdgpuSimulator({ cpu }), linked([theirs, ours]))).toEqual(expected);
    },
  );

  test("llvm-mc takes our text", async (context) => {
    needs(context, "llvm-mc-22", "ld.lld-22");
    const text = HEAD + CALLERS.recursion.functions + kernelOf(CALLERS.recursion.body);
    const object = llvmObject(isa, compile(text, amdgpu({ cpu })).assembly);
    expect(await run(amdgpuSimulator({ cpu }), object)).toEqual(await run(interpreter(), parseModule(text)));
  });
});

const assemblyOf = (text: string) => compile(HEAD + text, amdgpu({ cpu: "gfx1100" })).assembly;

test("only a stack that has no bound is dynamic", () => {
  const of = (name: string) => assemblyOf(CALLERS[name].functions + kernelOf(CALLERS[name].body));
  for (const name of ["recursion", "a growing stack"]) expect(of(name)).toContain(".uses_dynamic_stack: true");
  expect(of("many arguments")).not.toContain("dynamic_stack");
});

test.each([
  ["internal", true],
  ["weak", false],
])("whether a caller counts on the registers that its %s callee leaves alone is %s", (linkage, counts) => {
  const assembly = assemblyOf(`${kernelOf("%a = call i32 @f(i32 %t)\n%r = add i32 %a, %t")}
    define ${linkage} i32 @f(i32 %a) noinline { %b = mul i32 %a, %a ret i32 %b }`);
  expect(Number(/next_free_vgpr (\d+)/.exec(assembly)?.[1]) < 8).toBe(counts);
});

test("only a large function with several callers stays a call", () => {
  const steps = (count: number) => Array.from({ length: count }, (_, i) => `%v${i + 1} = mul i32 %v${i}, %v${i}`);
  const program = (size: number, calls: number) =>
    `define internal i32 @f(i32 %v0) {\n${steps(size).join("\n")}\nret i32 %v${size}\n}\n` +
    kernelOf(
      `%c0 = add i32 %t, 1\n${Array.from({ length: calls }, (_, i) => `%c${i + 1} = call i32 @f(i32 %c${i})`).join("\n")}
       %r = add i32 %c${calls}, 0`,
    );
  expect(assemblyOf(program(2000, 1))).not.toContain("s_swappc");
  expect(assemblyOf(program(20, 8))).not.toContain("s_swappc");
  expect(assemblyOf(program(2000, 8)).match(/s_swappc/g)).toHaveLength(8);
});

test("a function that no kernel calls is in the output, unless it lacks something", () => {
  const assembly = assemblyOf(`declare void @absent()
    define i32 @twice(i32 %a) { %b = shl i32 %a, 1 ret i32 %b }
    define void @needy() { call void @absent() ret void }
    ${kernelOf("%r = add i32 %t, 1")}`);
  expect(assembly).toMatch(/twice:\n.*\n\tv_lshlrev_b32_e32 v0, 1, v0\n\ts_setpc_b64 s\[30:31\]/);
  expect(assembly).not.toContain("needy");
});

test("an exported alias of a function has its symbol", () => {
  const assembly = assemblyOf(
    "@other = alias i32 (i32), ptr @twice\ndefine i32 @twice(i32 %a) { %b = shl i32 %a, 1 ret i32 %b }",
  );
  expect(assembly).toMatch(/\.globl other\n.*\n.*\nother:\n.*\n\tv_lshlrev_b32_e32 v0, 1, v0/);
});

test("in the interpreter too, lanes meet in each turn of a loop, at each call, and after both", async () => {
  const text = `${HEAD}define i32 @lanes() noinline {
      %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
      ret i32 %mask
    }
    ${kernelOf(`br label %loop
    after:
      %all = call i32 @llvm.amdgcn.ballot.i32(i1 true)
      %r = add i32 %all, %sum
      br label %end
    loop:
      %i = phi i32 [0, %entry], [%next, %latch]
      %before = phi i32 [0, %entry], [%sum, %latch]
      %a = call i32 @lanes()
      %bits = lshr i32 %t, %i
      %odd = trunc i32 %bits to i1
      br i1 %odd, label %some, label %latch
    some:
      %b = call i32 @lanes()
      br label %latch
    latch:
      %c = phi i32 [%b, %some], [1, %loop]
      %both = mul i32 %a, %c
      %sum = add i32 %before, %both
      %next = add i32 %i, 1
      %turns = urem i32 %t, 5
      %again = icmp ule i32 %next, %turns
      br i1 %again, label %loop, label %after
    end:`)}`;
  const expected = await run(amdgpuSimulator(), compile(text, amdgpu()).object());
  expect(new Set(expected[0]).size).toBeGreaterThan(20);
  expect(await run(interpreter(), parseModule(text))).toEqual(expected);
});
