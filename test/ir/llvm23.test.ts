// The syntax that LLVM 23 added. The expected bits are those that its own reader gives.

import fc from "fast-check";
import { expect, test } from "vitest";
import { unsignedValue } from "../../ir/core/constants.js";
import { interpreter } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { parseModule, printModule } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { runKernel } from "../interpreter/run-kernel.js";

const bitsOf = (literal: string) => unsignedValue(parseModule(`@a = global ${literal}`).variables[0].initializer);

test.each([
  ["float +nan", 0x7fc00000n],
  ["float +nan(0x3F)", 0x7fc0003fn],
  ["float -snan(0x1)", 0xff800001n],
  ["double +nan(0x1)", 0x7ff8000000000001n],
  ["half +nan(0x1)", 0x7e01n],
  ["half -inf", 0xfc00n],
  ["half 6.0e-8", 1n],
  ["half 65520.0", 0x7c00n],
  ["half 1.0e-999999999", 0n],
  ["half -0.0", 0x8000n],
  ["bfloat 1.5", 0x3fc0n],
  ["float 0x1.8p3", 0x41400000n],
  ["float -0x1.p-3", 0xbe000000n],
  ["float +0x1.000001p+0", 0x3f800000n],
  ["float 1.00000005960464477539062500000001", 0x3f800001n],
  ["double 0x0.0000000000001p-1022", 1n],
  ["double 0x1.0p1023", 0x7fe0000000000000n],
  ["fp128 1.5", 0x3fff8000n << 96n],
  ["x86_fp80 +inf", 0x7fff8n << 60n],
  ["b8 3", 3n],
])("%s", (literal, bits) => expect(bitsOf(literal)).toBe(bits));

test("a number halfway between two floats, or on one, goes where the processor takes it", () => {
  const property = fc.property(fc.nat(0x7f7f_fffe), fc.boolean(), (bits, isHalfway) => {
    const [low, high] = new Float32Array(Uint32Array.of(bits, bits + 1).buffer);
    const value = isHalfway ? (low + high) / 2 : low;
    const literal = `0x${(BigInt(value * 2 ** 150)).toString(16)}.p-150`;
    return bitsOf(`float ${literal}`) === BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("flags, byte types, atomics and attributes", async () => {
  const text = `target datalayout = "G1"
    @g = addrspace("G") global b32 7
    define ptx_kernel void @k(ptr %p, ptr %f) flatten noipa nooutline prefalign(16) {
      %bytes = bitcast ptr %p to b64
      %q = bitcast b64 %bytes to ptr
      %old = atomicrmw volatile elementwise add ptr %q, <2 x i32> <i32 10, i32 20> monotonic, align 4
      %n = extractelement <2 x i32> %old, i32 1
      %x = uitofp nsz nneg i32 %n to float
      %seven = load i32, ptr addrspace(1) @g
      %y = sitofp contract i32 %seven to float
      %sum = fadd float %x, %y
      atomicrmw fmaximumnum ptr %f, float %sum monotonic
      ret void
    }`;
  const printed = printModule(parseModule(text));
  expect(printed).not.toMatch(/contract|nsz|elementwise|b64/);
  const [ints, floats] = await runKernel(interpreter(), printed, [Int32Array.of(1, 2), Float32Array.of(Number.NaN)]);
  expect([...ints, ...floats]).toEqual([11, 22, 9]);
});

test("a triple may name the processor", () => {
  const text = 'target triple = "amdgpu9.0a-amd-amdhsa"\ndefine amdgpu_kernel void @k() { ret void }';
  expect(compile(text, amdgpu()).assembly).toContain("--gfx90a");
});
