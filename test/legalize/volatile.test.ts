// Threads that poll a flag beside its data count on a volatile access being one instruction.

import { expect, test } from "vitest";
import { amdgpuSimulator, ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

const SIZES = {
  "<2 x i8>": 2,
  "<4 x i8>": 4,
  "<2 x i16>": 4,
  "<2 x half>": 4,
  "<2 x bfloat>": 4,
  "<2 x float>": 8,
  "<8 x half>": 16,
  "<4 x i32>": 16,
  "<2 x i64>": 16,
  i128: 16,
};
const CPUS = ["sm_75", "gfx803", "gfx942", "gfx1100"];

const kernel = (body: string) =>
  `define ptx_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {\n${body}\nret void\n}`;
const compiled = (cpu: string, text: string) => compile(text, cpu.startsWith("sm") ? nvptx({ cpu }) : amdgpu({ cpu }));
const accessesIn = (assembly: string) => assembly.match(/(ld|st)\.volatile\S*|(flat|global)_(load|store)\S*/g);

test.for(CPUS)("an aligned volatile access is one instruction on %s", async (cpu) => {
  for (const [type, size] of Object.entries(SIZES)) {
    const result = compiled(
      cpu,
      kernel(`%v = load volatile ${type}, ptr addrspace(1) %p, align ${size}
        store volatile ${type} %v, ptr addrspace(1) %q, align ${size}`),
    );
    expect(accessesIn(result.assembly), type).toHaveLength(2);
    const device = result.object ? amdgpuSimulator({ cpu }) : ptxSimulator();
    const bytes = Uint8Array.from({ length: size }, (_, i) => 255 - i);
    const out = device.buffer(new Uint8Array(size));
    device.load(result.object?.() ?? result.assembly).launch("k", { grid: 1, block: 1 }, [device.buffer(bytes), out]);
    expect(await out.read(), type).toEqual(bytes);
  }
});

test.for(CPUS)("neighbouring volatile accesses stay apart on %s", (cpu) => {
  const at = (offset: number) => `%p${offset} = getelementptr i8, ptr addrspace(1) %p, i32 ${offset}`;
  const text = kernel(`${[8, 16, 20].map(at).join("\n")}
    store volatile <2 x i32> <i32 1, i32 2>, ptr addrspace(1) %p, align 16
    store volatile <2 x i32> <i32 3, i32 4>, ptr addrspace(1) %p8
    store volatile i32 5, ptr addrspace(1) %p16, align 16
    store volatile i32 6, ptr addrspace(1) %p20`);
  expect(accessesIn(compiled(cpu, text).assembly)).toHaveLength(4);
});
