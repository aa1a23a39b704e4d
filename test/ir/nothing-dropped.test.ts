// Attributes, annotations and symbols that change what a module means: each is honoured as llc does, or refused by name.

import { devNull } from "node:os";
import { describe, expect, test } from "vitest";
import { interpreter } from "../../run/index.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { parseModule, printModule } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { needs, runPeer } from "../peers.js";

const ptx = (text: string, cpu = "sm_90", options = {}) => compile(text, nvptx({ cpu }), options).assembly;

const MODULE = `target triple = "nvptx64-nvidia-cuda"
%S = type { i32, [4 x i32] }
%P = type { i32, i32 }
@m = addrspace(1) global i32 3
@other = alias i32 (i32), ptr @f
declare void @use(ptr)
define i32 @f(i32 %a) { ret i32 %a }
define alignstack(32) %P @g(%P alignstack(16) %a, ptr byval(%S) alignstack(32) %b, <4 x i32> alignstack(4) %v) { ret %P %a }
define %P @old(%P %a) { ret %P %a }
define ptx_kernel void @k(ptr byval(%S) "nvvm.grid_constant" %s, %P alignstack(16) %a, ptr byval(%S) alignstack(32) %b, ptr %to)
    "nvvm.blocksareclusters" "nvvm.reqntid"="32" "nvvm.cluster_dim"="2" {
  call void @use(ptr %s)
  call alignstack(32) %P %to(%P alignstack(16) %a)
  call %P %to(%P %a), !callalign !{i32 16, i32 65568}
  ret void
}
define ptx_kernel void @older(ptr byval(%S) %s) "nvvm.cluster_dim"="0,0,0" {
  call void @use(ptr %s)
  ret void
}
!nvvm.annotations = !{!0, !1, !2}
!0 = !{ptr addrspace(1) @m, !"managed", i32 1}
!1 = !{ptr @old, !"align", i32 16, !"align", i32 65568}
!2 = !{ptr @older, !"grid_constant", !{i32 1}}`;

describe("NVPTX", () => {
  const facts = (text: string) =>
    text.match(/\.param \.align \d+|cvta\.param|\.attribute\(.*?\)|\.alias.*|\.blocksareclusters|\.explicitcluster/g);

  test("says what llc says, and ptxas takes it", (context) => {
    needs(context, "llc-22", "ptxas");
    expect(facts(ptx(MODULE))).toEqual(facts(runPeer("llc-22", ["-mcpu=sm_90", "-mattr=+ptx90"], MODULE)));
    runPeer("ptxas", ["-arch=sm_90", "-c", "-o", devNull, "-"], ptx(MODULE));
  });

  test("printed IR keeps it all", () => {
    expect(facts(ptx(printModule(parseModule(MODULE))))).toEqual(facts(ptx(MODULE)));
  });

  test("a launch finds a parameter where alignstack puts it", () => {
    expect(compile(MODULE, nvptx({ cpu: "sm_90" })).kernels[0].params.map(({ offset }) => offset)).toEqual([
      0, 32, 64, 88,
    ]);
  });

  test.for([
    ['"nvvm.grid_constant"', "sm_60"],
    ['"nvvm.grid_constant"', "sm_90"],
    ["readonly", "sm_60"],
    ["readonly", "sm_90"],
  ])("a %s parameter is read through its address on %s", async ([attribute, cpu]) => {
    const text = `define i32 @second(ptr %p) noinline {
        %q = getelementptr i32, ptr %p, i32 1
        %v = load i32, ptr %q
        ret i32 %v
      }
      define ptx_kernel void @k(ptr byval([2 x i32]) ${attribute} %s, ptr %out) {
        %v = call i32 @second(ptr %s)
        store i32 %v, ptr %out
        ret void
      }`;
    expect(ptx(text, cpu).includes(".local")).toBe(cpu === "sm_60");
    expect(await runKernel(ptxSimulator(), ptx(text, cpu), [Int32Array.of(4, 5), new Int32Array(1)])).toEqual([
      Int32Array.of(5),
    ]);
  });

  test.for(['"nvvm.grid_constant"', "readonly"])("a %s parameter in the private space is copied", async (word) => {
    const text = `define i32 @read(ptr addrspace(5) %p) noinline {
        %v = load i32, ptr addrspace(5) %p
        ret i32 %v
      }
      define ptx_kernel void @k(ptr addrspace(5) byval(i32) ${word} %s, ptr %out) {
        %v = call i32 @read(ptr addrspace(5) %s)
        store i32 %v, ptr %out
        ret void
      }`;
    const [[got]] = await runKernel(ptxSimulator(), ptx(text, "sm_90"), [Int32Array.of(7), new Int32Array(1)]);
    expect(got).toBe(7);
  });

  test.for([
    ["%l = addrspacecast ptr %p to ptr addrspace(5)  %v = load i32, ptr addrspace(5) %l", 7],
    ["%is = call i1 @llvm.nvvm.isspacep.local(ptr %p)  %v = zext i1 %is to i32", 1],
  ])("a readonly parameter stays local for %s", async ([body, expected]) => {
    const text = `define i32 @read(ptr %p) noinline { ${body}  ret i32 %v }
      define ptx_kernel void @k(ptr byval(i32) readonly %s, ptr %out) {
        %v = call i32 @read(ptr %s)
        store i32 %v, ptr %out
        ret void
      }`;
    const [[got]] = await runKernel(ptxSimulator(), ptx(text, "sm_90"), [Int32Array.of(7), new Int32Array(1)]);
    expect(got).toBe(expected);
  });

  test("a grid constant's address is global", async () => {
    const text = `define ptx_kernel void @k(ptr byval(i32) "nvvm.grid_constant" %s, ptr %out) {
        %is = call i1 @llvm.nvvm.isspacep.global(ptr %s)
        %v = zext i1 %is to i32
        store i32 %v, ptr %out
        ret void
      }`;
    const [[got]] = await runKernel(ptxSimulator(), ptx(text, "sm_90"), [Int32Array.of(4), new Int32Array(1)]);
    expect(got).toBe(1);
  });

  test.each([
    ['target datalayout = "e-p:32:32"', ":1:21: error: the data layout has 32-bit pointers"],
    ["@v = global i32 0\n@w = alias i32, ptr @v", ":2:1: error: this target can't export @w"],
    [
      'declare void @f() "dontcall-error"="no"\ndefine void @g() {\ncall void @f()\nret void\n}',
      '"dontcall-error": no',
    ],
    ['define void @g(ptr %f) {\ncall void %f() [ "ptrauth"(i32 0, i64 1) ]\nret void\n}', 'bundle "ptrauth" is not'],
    [
      "@t = thread_local global i32 0\ndefine void @g() {\nstore i32 1, ptr @t\nret void\n}",
      ":3:18: error: '@t' is 'thread_local'",
    ],
  ])("refuses %s", (text, message) => expect(() => ptx(text)).toThrow(message));
});

test("all threads have one address for a grid constant", async () => {
  const text = `@seen = addrspace(3) global ptr undef
    define ptx_kernel void @k(ptr byval(i32) "nvvm.grid_constant" %s, ptr %out) {
      store volatile ptr %s, ptr addrspace(3) @seen
      call void @llvm.nvvm.barrier0()
      %p = load volatile ptr, ptr addrspace(3) @seen
      %v = load i32, ptr %p
      %same = icmp eq ptr %p, %s
      %n = select i1 %same, i32 %v, i32 0
      atomicrmw add ptr %out, i32 %n monotonic
      ret void
    }`;
  for (const [device, code] of [
    [interpreter(), text],
    [ptxSimulator(), ptx(text)],
  ] as const) {
    expect(await runKernel(device, code, [Int32Array.of(5), new Int32Array(1)], { block: 2 })).toEqual([
      Int32Array.of(10),
    ]);
  }
});

test("a thread_local that nothing needed uses is no fault", () => {
  const text = `@t = thread_local(localexec) unnamed_addr global i32 0
    @llvm.used = appending global [1 x ptr] [ptr @t]
    define internal ptr @unused() { ret ptr @t }
    define ptx_kernel void @k() { ret void }`;
  for (const target of [nvptx(), amdgpu()]) expect(compile(text, target).kernels).toHaveLength(1);
});

describe("an exported alias", () => {
  const text = `@inner = internal addrspace(1) global i32 6
    @value = alias i32, ptr addrspace(1) @inner
    @start = alias void (ptr), ptr @main.start
    define internal ptx_kernel void @main.start(ptr %out) {
      %v = load i32, ptr addrspace(1) @inner
      store i32 %v, ptr %out
      ret void
    }`;

  test("of a kernel can be launched, and one of an internal variable is its name", async () => {
    for (const [device, code] of [
      [interpreter(), text],
      [ptxSimulator(), ptx(text)],
    ] as const) {
      expect(await runKernel(device, code, [new Int32Array(1)], { kernel: "start" })).toEqual([Int32Array.of(6)]);
    }
    expect(ptx(text)).toMatch(/\.visible \.global .* value/);
  });

  test("of a variable is a symbol of the code object", (context) => {
    needs(context, "llvm-nm-22");
    const more = `${text}
      @v = addrspace(1) global [2 x i32] [i32 1, i32 2]
      @w = weak alias i32, getelementptr (i32, ptr addrspace(1) @v, i32 1)`;
    const listing = runPeer("llvm-nm-22", ["-DS", "-"], compile(more, amdgpu()).object());
    const at = (rest: string) => Number.parseInt(new RegExp(`^(\\w+) 0+${rest}$`, "m").exec(listing)[1], 16);
    expect(at("4 V w") - at("8 D v")).toBe(4);
    expect(listing).toContain("start.kd");
  });

  test("links, both ways", () => {
    const library = `declare i32 @hook()
      define internal i32 @impl() {\n%v = call i32 @hook()\nret i32 %v\n}
      @api = alias i32 (), ptr @impl`;
    const user = `declare i32 @api()
      define internal i32 @mine() { ret i32 77 }
      @hook = alias i32 (), ptr @mine
      define i32 @f() {\n%v = call i32 @api()\nret i32 %v\n}`;
    const { assembly, warnings } = compile(user, nvptx(), { link: [library] });
    expect([warnings, assembly.includes(".alias hook, mine;"), assembly.includes(".extern")]).toEqual([
      [],
      true,
      false,
    ]);
  });
});

test("an AMD triple brings its own layout", (context) => {
  const triple = 'target triple = "amdgcn-amd-amdhsa"';
  const text = `${triple}\ndefine amdgpu_kernel void @k(ptr addrspace(3) %a, i32 %b) { ret void }`;
  expect(compile(text, amdgpu()).kernels[0].params[1].offset).toBe(4);
  needs(context, "opt-22");
  expect(runPeer("opt-22", ["-S"], triple)).toContain(`"${parseModule(triple).layout.text}"`);
});

test("a grid counts clusters where the kernel says so, and otherwise divides into them", async () => {
  const kernel = (
    attribute: string,
  ) => `define ptx_kernel void @k(ptr %out) ${attribute} "nvvm.reqntid"="1" "nvvm.cluster_dim"="2,3" {
      atomicrmw add ptr %out, i32 1 monotonic
      ret void
    }`;
  for (const [device, code] of [
    [interpreter, (text) => text],
    [ptxSimulator, ptx],
  ] as const) {
    const run = (attribute: string) => runKernel(device(), code(kernel(attribute)), [new Int32Array(1)], { grid: 5 });
    expect(await run('"nvvm.blocksareclusters"')).toEqual([Int32Array.of(30)]);
    await expect(run("")).rejects.toThrow("doesn't divide into the kernel's clusters of 2 x 3 x 1");
  }
});

test("the PTX simulator numbers the blocks of a cluster", async () => {
  const names = ["clusterid.x", "nclusterid.x", "cluster_ctaid.y", "cluster_ctarank", "cluster_nctarank"];
  const reads = names.map(
    (name, i) => `%v${i} = call i32 asm "mov.u32 $0, %${name};", "=r"()
      %p${i} = getelementptr i32, ptr %out, i32 ${i}
      atomicrmw max ptr %p${i}, i32 %v${i} monotonic`,
  );
  const text = `define ptx_kernel void @k(ptr %out) "nvvm.cluster_dim"="2,3" {\n${reads.join("\n")}\nret void\n}`;
  expect(await runKernel(ptxSimulator(), ptx(text), [new Int32Array(5)], { grid: [8, 3] })).toEqual([
    Int32Array.of(3, 4, 2, 5, 6),
  ]);
});

test("the argument for a pointer into LDS is its size", async () => {
  const text = `target triple = "amdgcn-amd-amdhsa"
    @own = addrspace(3) global i32 undef
    define amdgpu_kernel void @k(ptr addrspace(3) %a, ptr addrspace(3) align 8 %b, ptr addrspace(1) %out) {
      store volatile i32 100, ptr addrspace(3) @own
      store volatile i32 20, ptr addrspace(3) %a
      store volatile i64 3, ptr addrspace(3) %b
      %x = load volatile i32, ptr addrspace(3) @own
      %y = load volatile i32, ptr addrspace(3) %a
      %z = load volatile i32, ptr addrspace(3) %b
      %xy = add i32 %x, %y
      %sum = add i32 %xy, %z
      store i32 %sum, ptr addrspace(1) %out
      ret void
    }`;
  expect(await runKernel(interpreter(), text, [5, 8, new Int32Array(1)])).toEqual([Int32Array.of(123)]);
  expect(await runOnAmdgpu("gfx900", text, [5, 8, new Int32Array(1)])).toEqual([Int32Array.of(123)]);
});

test("an extern_weak that nothing defines is null in the interpreter", async () => {
  const text = `@v = extern_weak global i32
    declare extern_weak void @f()
    define ptx_kernel void @k(ptr %out) {
      store [2 x ptr] [ptr @v, ptr @f], ptr %out
      ret void
    }`;
  expect(await runKernel(interpreter(), text, [BigInt64Array.of(1n, 1n)])).toEqual([new BigInt64Array(2)]);
});
