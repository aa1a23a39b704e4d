// Arithmetic goes down to the block that needs it, where that saves work or waiting.

import { describe, expect, test } from "vitest";
import { interpreter } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { parseModule } from "../../src/ir.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { checkedAmdgpu } from "./checked.js";
import { repeated, runOnAmdgpu } from "./run.js";

/** Each thread has 64 words at %own. */
const kernel = (lines: string) => `define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
b0:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [64 x i32], ptr addrspace(1) %p, i32 %t
  ${lines}
  ret void
}`;

const guardedSum = (count: number) =>
  kernel(`%sum0 = add i32 %t, 1
  ${repeated(
    count,
    (i) => `%c${i} = icmp ugt i32 %t, ${i % 5}
  br i1 %c${i}, label %load${i}, label %b${i + 1}
load${i}:
  %at${i} = getelementptr i32, ptr addrspace(1) %own, i32 ${i}
  %x${i} = load i32, ptr addrspace(1) %at${i}
  br label %b${i + 1}
b${i + 1}:
  %y${i} = phi i32 [ %x${i}, %load${i} ], [ 0, %b${i} ]
  %sum${i + 1} = xor i32 %sum${i}, %y${i}`,
  )}
  store i32 %sum${count}, ptr addrspace(1) %own`);

const KERNELS = {
  "a rare branch": kernel(`%product = mul i32 %t, %n
  %rare = icmp eq i32 %t, 3
  br i1 %rare, label %store, label %done
store:
  store i32 %product, ptr addrspace(1) %own
  br label %done
done:`),
  "a branch in a loop": kernel(`%product = mul i32 %t, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %b0 ], [ %next, %latch ]
  %square = mul i32 %i, %i
  %hits = icmp eq i32 %i, 2
  br i1 %hits, label %store, label %latch
store:
  store i32 %product, ptr addrspace(1) %own
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %t
  br i1 %more, label %loop, label %after
after:
  %odd = trunc i32 %t to i1
  br i1 %odd, label %last, label %done
last:
  %second = getelementptr i32, ptr addrspace(1) %own, i32 1
  store i32 %square, ptr addrspace(1) %second
  br label %done
done:`),
  "four guarded loads": guardedSum(4),
  "sixty guarded loads": guardedSum(60),
  "guarded stores": kernel(`%all = load <4 x float>, ptr addrspace(1) %own
  ${repeated(4, (i) => `%x${i} = extractelement <4 x float> %all, i32 ${i}\n%y${i} = fptosi float %x${i} to i32`)}
  ${repeated(
    4,
    (i) => `%c${i} = icmp ugt i32 %t, ${i}
  br i1 %c${i}, label %store${i}, label %b${i + 1}
store${i}:
  %at${i} = getelementptr i32, ptr addrspace(1) %own, i32 ${8 + i}
  store i32 %y${i}, ptr addrspace(1) %at${i}
  br label %b${i + 1}
b${i + 1}:`,
  )}`),
};

describe.each(["gfx900", "gfx1100"])("on %s", (cpu) => {
  const assemblyOf = (name: string) => compile(KERNELS[name], checkedAmdgpu({ cpu })).assembly;

  test.each(Object.keys(KERNELS))("%s gives the interpreter's results", async (name) => {
    const args = () => [Int32Array.from({ length: 64 * 8 }, (_, i) => 0x4100_0000 + i * 0x1_2345), 7];
    const expected = await runKernel(interpreter(), parseModule(KERNELS[name]), args(), { block: 8 });
    expect(await runOnAmdgpu(cpu, KERNELS[name], args(), { block: 8 })).toEqual(expected);
  });

  test("a branch skips what only its side needs", () => {
    expect(assemblyOf("a rare branch").match(/s_cbranch|v_mul_lo/g)).toEqual(["s_cbranch", "v_mul_lo"]);
  });

  test("nothing goes into a loop", () => {
    expect(assemblyOf("a branch in a loop").match(/v_mul_lo|^\.L\d/m)?.[0]).toBe("v_mul_lo");
  });

  test("loads in branches of their own share a wait", () => {
    const order = assemblyOf("four guarded loads").match(/global_load|vmcnt/g);
    expect(order?.slice(0, 5)).toEqual([...Array(4).fill("global_load"), "vmcnt"]);
  });

  test("a long run of them keeps few registers", () => {
    expect(Number(/next_free_vgpr (\d+)/.exec(assemblyOf("sixty guarded loads"))?.[1])).toBeLessThanOrEqual(16);
  });

  test("the operands that wait for many blocks are counted together", () => {
    const sum = (i: number) =>
      repeated(
        8,
        (n) => `%at${i}.${n} = getelementptr i32, ptr addrspace(1) %own, i32 ${16 * i + 2 * n}
  %x${i}.${n} = load volatile i32, ptr addrspace(1) %at${i}.${n}
  %s${i}.${n} = mul i32 ${n === 0 ? "%t" : `%s${i}.${n - 1}`}, %x${i}.${n}`,
      );
    const guarded = (i: number) => `%c${i} = icmp ugt i32 %t, ${i}
  br i1 %c${i}, label %use${i}, label %b${i + 1}
use${i}:
  %q${i} = udiv i32 %n, %s${i}.7
  br label %b${i + 1}
b${i + 1}:
  %r${i + 1} = phi i32 [ %q${i}, %use${i} ], [ ${i === 0 ? 0 : `%r${i}`}, %b${i} ]`;
    const text = kernel(`${repeated(12, sum)}\n${repeated(12, guarded)}\nstore i32 %r12, ptr addrspace(1) %own`);
    let printed = "";
    compile(text, checkedAmdgpu({ cpu }), { printAfter: { sink: (ir) => (printed = ir) } });
    // Each product that moves keeps one more load alive, but for the first of a chain.
    expect(printed.slice(printed.indexOf("br i1")).match(/%s\d+\.\d = /g)?.length).toBeLessThanOrEqual(9);
  });

  test("a sum is rounded by the mode that held where it stood", async () => {
    const text = kernel(`%x = load float, ptr addrspace(1) %own
  %sum = fadd float %x, 0x3DE0000000000000
  call void @llvm.amdgcn.s.setreg(i32 2049, i32 1)
  %first = icmp eq i32 %t, 0
  br i1 %first, label %store, label %done
store:
  store float %sum, ptr addrspace(1) %own
  br label %done
done:`);
    expect((await runOnAmdgpu(cpu, text, [Float32Array.of(1), 0]))[0][0]).toBe(1);
  });

  test("a lane that skips the branch still has the value that is read from it there", async () => {
    const text = kernel(`%x = mul i32 %t, 1001
  %first = icmp eq i32 %t, 0
  br i1 %first, label %store, label %done
store:
  %other = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 5)
  store i32 %other, ptr addrspace(1) %own
  br label %done
done:`);
    expect((await runOnAmdgpu(cpu, text, [new Int32Array(1), 0], { block: 8 }))[0][0]).toBe(5005);
  });

  test("no wait for a load comes after a store", () => {
    const assembly = assemblyOf("guarded stores");
    expect(assembly.slice(assembly.indexOf("global_store"))).not.toContain("vmcnt");
  });
});
