// Faults that random programs have shown, each with the value that is right.

import { expect, test } from "vitest";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";

const REST = `@tile = internal addrspace(3) global i32 undef
define void @set(ptr addrspace(3) %s) noinline {
  %g = addrspacecast ptr addrspace(3) %s to ptr
  store i32 7, ptr %g
  ret void
}`;

// `%one` is 1, and the result is the i32 `%r`.
test.each([
  [
    "an object at address 0 of its space isn't null",
    "call void @set(ptr addrspace(3) @tile) | %r = load i32, ptr addrspace(3) @tile",
    7,
  ],
  ...["true", "false"].map((choice) => [
    `a select keeps null and address 0 apart (${choice})`,
    `%c = icmp eq i32 %one, ${Number(choice === "true")} | %s = select i1 %c, ptr addrspace(3) null, ptr addrspace(3) @tile
    %g = addrspacecast ptr addrspace(3) %s to ptr | %z = icmp eq ptr %g, null | %r = zext i1 %z to i32`,
    Number(choice === "true"),
  ]),
  ["fcmp true", "%f = sitofp i32 %one to float | %c = fcmp true float %f, 0.0 | %r = zext i1 %c to i32", 1],
  ["fcmp false", "%f = sitofp i32 %one to half | %c = fcmp false half %f, %f | %r = zext i1 %c to i32", 0],
])("%s", async (_, body: string, result) => {
  const text = `define ptx_kernel void @k(ptr %out, i32 %one) { ${body} | store i32 %r, ptr %out | ret void }\n${REST}`;
  for (const optimize of [false, true]) {
    const { assembly } = compile(text.replaceAll("|", "\n"), nvptx({ cpu: "sm_75" }), { optimize });
    const [out] = await runKernel(ptxSimulator(), assembly, [Int32Array.of(-9), 1]);
    expect(out[0]).toBe(result);
  }
});
