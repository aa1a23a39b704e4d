// What a code object tells the ROCm runtime, and which atomics it trusts the bus with, held against llc.

import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { parseModule } from "../../ir/text/parser.js";
import { printModule } from "../../ir/text/printer.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { needs, runPeer } from "../peers.js";
import { CPUS } from "./late.js";
import { runOnAmdgpu } from "./run.js";

const HEAD = `target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"\n`;
const versioned = (version: number) =>
  `!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 ${version}}\n`;

const ours = (cpu: string, text: string) => compile(text, amdgpu({ cpu })).assembly;
const llcs = (cpu: string, text: string) => runPeer("llc-22", [`-mcpu=${cpu}`, "-O1"], text);
const metadataOf = (assembly: string) => parse(/^---$.*^\.\.\.$/ms.exec(assembly)[0].replaceAll("!str ", ""));

const SAME_KEYS = /^\.(name|kernarg_segment_size|group_segment_fixed|reqd_work|uniform_work|max_num_work|kind)/;

function contractOf(assembly: string) {
  const metadata = metadataOf(assembly);
  return {
    version: [/code_object_version (\d)/.exec(assembly)[1], metadata["amdhsa.version"]],
    kernels: metadata["amdhsa.kernels"].map((kernel) => ({
      ...Object.fromEntries(Object.entries(kernel).filter(([key]) => SAME_KEYS.test(key))),
      args: kernel[".args"]
        .filter((arg) => arg[".value_kind"] !== "hidden_none")
        .map((arg) => `${arg[".value_kind"]} ${arg[".offset"]} ${arg[".size"]}`),
    })),
  };
}

describe.each(["gfx803", "gfx942"])("on %s", (cpu) => {
  test.for([400, 500, 600])("version %d has llc's arguments and launch terms", (version, context) => {
    needs(context, "llc-22");
    const services = ["hostcall-ptr", "heap-ptr", "multigrid-sync-arg", "default-queue", "completion-action"];
    const variants = [
      ["", "", ""],
      ["", "", "store i32 1, ptr addrspace(3) @dynamic"],
      [", ptr addrspace(3) %given", "", ""],
      [", i8 %b, ptr addrspace(4) byref(i64) align 4 %low", "", ""],
      ...services.map((service) => ["", `"amdgpu-no-${service}"`, ""]),
      ...(cpu === "gfx803" ? [] : [["", '"amdgpu-no-queue-ptr"', ""]]),
      ["", '"amdgpu-implicitarg-num-bytes"="0"', ""],
      ["", '"amdgpu-implicitarg-num-bytes"="300"', ""],
      ["", '"amdgpu-lds-size"="100"', ""],
      ["", '"uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="2,3,4294967295"', ""],
      ["", '"device-init" !reqd_work_group_size !{i32 64, i32 2, i32 1}', ""],
    ];
    const kernels = variants.map(
      ([params, suffix, body], i) => `define amdgpu_kernel void @k${i}(ptr addrspace(1) %p${params}) ${suffix} {
        %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
        store ptr addrspace(4) %h, ptr addrspace(1) %p
        ${body}
        ret void
      }`,
    );
    const text = `${HEAD}@dynamic = external addrspace(3) global [0 x i32]\n${kernels.join("\n")}\n${versioned(version)}`;
    expect(contractOf(ours(cpu, text))).toEqual(contractOf(llcs(cpu, text)));
  });
});

const SIZES = `@s = addrspace(3) global i32 undef
define ptx_kernel void @k(ptr %out, i1 %c) {
  ${["ntid.x", "ntid.y", "ntid.z", "nctaid.x", "nctaid.y", "nctaid.z"]
    .map(
      (name, i) => `%v${i} = call i32 @llvm.nvvm.read.ptx.sreg.${name}()
      %p${i} = getelementptr i32, ptr %out, i32 ${i}
      store i32 %v${i}, ptr %p${i}`,
    )
    .join("\n")}
  %a = alloca i32
  %either = select i1 %c, ptr %a, ptr addrspacecast (ptr addrspace(3) @s to ptr)
  store volatile i32 7, ptr %either
  %v = load volatile i32, ptr %either
  %last = getelementptr i32, ptr %out, i32 6
  store i32 %v, ptr %last
  ret void
}\n`;

test.each(CPUS)("%s finds sizes and apertures in each version", async (cpu) => {
  for (const version of [400, 600]) {
    for (const isPrivate of [0, 1]) {
      const shape = { block: [4, 3, 2], grid: [3, 1, 2] };
      const [out] = await runOnAmdgpu(cpu, SIZES + versioned(version), [new Int32Array(7), isPrivate], shape);
      expect([...out]).toEqual([4, 3, 2, 3, 1, 2, 7]);
    }
  }
});

test("in version 4, gfx803 gives its trap handler the queue from a register", () => {
  const assembly = ours(
    "gfx803",
    `define amdgpu_kernel void @k() {\ncall void @llvm.trap()\nunreachable\n}\n${versioned(400)}`,
  );
  expect(assembly).toMatch(/s_mov_b64 s\[0:1\], s\[4:5\].*s_trap 2.*user_sgpr_queue_ptr 1/s);
});

test("a kernel that only reads its sizes asks the runtime for nothing else", () => {
  expect(ours("gfx900", SIZES)).toContain("hidden_group_size_x");
  expect(ours("gfx900", SIZES)).not.toMatch(/dynamic_lds_size|hostcall|heap|queue/);
});

test("what an LDS argument points to is aligned, and is not null", () => {
  const text = `define ptx_kernel void @k(ptr addrspace(3) %p, ptr %out) {
    %e = icmp eq ptr addrspace(3) %p, null
    store i1 %e, ptr %out
    ret void
  }`;
  expect(compile(text, amdgpu()).kernels[0].sharedBytes).toBe(16);
  expect(compile(HEAD + text, amdgpu()).kernels[0].sharedBytes).toBe(0);
});

test.each([
  ['"amdhsa_code_object_version" is 300', versioned(300)],
  ["the triple names amdpal", 'target triple = "amdgcn--amdpal"'],
  ["amdgpu-hidden-argument", 'define amdgpu_kernel void @h(i32 inreg "amdgpu-hidden-argument" %n) {\nret void\n}'],
  ...[
    ["base_type", "queue_t"],
    ["type_qual", "pipe"],
  ].map(([list, word]) => [
    `takes an OpenCL ${word}`,
    `define amdgpu_kernel void @h(ptr addrspace(4) %o) !kernel_arg_${list} !{!"${word}"} {\nret void\n}`,
  ]),
  ["nvvm.blocksareclusters", 'define ptx_kernel void @h() "nvvm.blocksareclusters" {\nret void\n}'],
  ["llvm.printf.fmts", '!llvm.printf.fmts = !{!0}\n!0 = !{!"1:0:hello"}'],
])("refused: %s", (cause, rest) => {
  const text = `define amdgpu_kernel void @k() {\nret void\n}\n${rest}`;
  expect(() => compile(text, amdgpu())).toThrow(new RegExp(`<input>:\\d+:\\d+: error: .*${cause}`));
});

test("OpenCL's images and samplers are to the runtime what llc's are, in printed IR too", (context) => {
  needs(context, "llc-22");
  const list = (name, words) => `!kernel_arg_${name} !{${words.split(" ").map((word) => `!"${word}"`)}}`;
  const types = "image2d_t pair<int,int>* sampler_t image1d_buffer_t int image3d_t";
  const text = `${HEAD}define amdgpu_kernel void @k(ptr addrspace(4) %a, ptr addrspace(1) %b, ptr addrspace(4) %c,
      ptr addrspace(4) %d, i32 %e, ptr addrspace(4) %f) ${list("base_type", types)} ${list("type", types)}
      ${list("access_qual", "read_only none none read_write none write_only")} {\nret void\n}`;
  const described = (assembly) =>
    metadataOf(assembly)
      ["amdhsa.kernels"][0][".args"].slice(0, 6)
      .map((arg) => (/image|sampler/.test(arg[".value_kind"]) ? arg : arg[".value_kind"]));
  const want = described(llcs("gfx1100", text));
  expect(want[3]).toMatchObject({ ".value_kind": "image", ".access": "read_write" });
  for (const each of [text, printModule(parseModule(text))]) expect(described(ours("gfx1100", each))).toEqual(want);
});

test.for(CPUS)("%s makes a loop of the atomics that llc does", (cpu, context) => {
  needs(context, "opt-22");
  const updates = [
    ...["xchg", "add", "sub", "and", "or", "xor", "max", "umin", "uinc_wrap"].map((name) => [name, "i32"]),
    ...["add", "min", "udec_wrap"].map((name) => [name, "i64"]),
    ["or", "i8"],
    ...["half", "bfloat"].map((lane) => ["fadd", `<2 x ${lane}>`]),
    ...["fadd", "fmin", "fmax"].flatMap((name) => ["float", "double"].map((type) => [name, type])),
  ];
  const [remote, fine] = [", !amdgpu.no.remote.memory !{}", ", !amdgpu.no.fine.grained.memory !{}"];
  const atomics = updates.flatMap(([name, type]) =>
    ["", "agent", "workgroup"].flatMap((scope) =>
      ["", remote, fine, `${fine}, !amdgpu.ignore.denormal.mode !{}`].map((marks) => ({
        type,
        line: `atomicrmw ${name} ptr addrspace(1) %p, ${type} %v syncscope("${scope}") monotonic${marks}`,
      })),
    ),
  );
  const kernels = atomics.map(
    ({ type, line }, i) => `define amdgpu_kernel void @k${i}(ptr addrspace(1) %p, ${type} %v) {\n${line}\nret void\n}`,
  );
  const text = HEAD + kernels.join("\n");
  const loops = (bodies: string[]) =>
    atomics.filter((_, i) => /cmpxchg|cmpswap/.test(bodies[i + 1])).map(({ line }) => line);
  const passes = "-passes=require<libcall-lowering-info>,atomic-expand";
  const theirs = loops(runPeer("opt-22", [`-mcpu=${cpu}`, "-S", passes], text).split("define "));
  // PCIe can add the negation.
  expect(loops(ours(cpu, text).split("@function"))).toEqual(theirs.filter((line) => !line.includes(" sub ")));
  expect(ours(cpu, HEAD + kernels[atomics.findIndex(({ line }) => line.includes(" sub "))])).toMatch(/atomic_add/);
});

describe("inlining", () => {
  const chain = (length: number, calls: number) =>
    Array.from({ length }, (_, i) => {
      const steps = Array.from({ length: calls }, (_, c) => `%x${c + 1} = call i32 @f${i + 1}(i32 %x${c})`);
      return `define i32 @f${i}(i32 %x0) {\n${steps.join("\n")}\n%r = add i32 %x${calls}, 1\nret i32 %r\n}\n`;
    }).join("") +
    `define i32 @f${length}(i32 %x) {\nret i32 %x\n}
    define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
      %r = call i32 @f0(i32 %x)
      store i32 %r, ptr addrspace(1) %p
      ret void
    }`;

  test.each([true, false])("takes a long chain of calls, simplified: %s", async (optimize) => {
    const [out] = await runOnAmdgpu("gfx900", chain(3000, 1), [new Int32Array(1), 5], {}, { optimize });
    expect(out[0]).toBe(3005);
  });

  test.each(["f", "wrapper"])(
    "has one frame at -O0 for a function's variables, however often @%s is called",
    (name) => {
      const text = `define internal void @f() {
      %x = alloca [16 x i32], addrspace(5)
      store volatile i32 1, ptr addrspace(5) %x
      ret void
    }
    define internal void @wrapper() {
      call void @f()
      ret void
    }
    define amdgpu_kernel void @k() {\n${`call void @${name}()\n`.repeat(50)}ret void\n}`;
      const [, bytes] = /private_segment_fixed_size (\d+)/.exec(compile(text, amdgpu(), { optimize: false }).assembly);
      expect(Number(bytes)).toBeLessThan(128);
    },
  );

  test.each([
    [
      "kernarg.segment.ptr",
      "%all = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()\n%r = load i32, ptr addrspace(4) %all",
      7,
    ],
    ["groupstaticsize", "%r = call i32 @llvm.amdgcn.groupstaticsize()", 16],
  ])("copies a function that calls %s into the kernel, whatever it asks for", async (_, body, answer) => {
    const text = `@s = addrspace(3) global [4 x i32] undef, align 4
    define internal i32 @f() noinline {\n${body}\nret i32 %r\n}
    define internal i32 @wrapper() noinline {\n%r = call i32 @f()\nret i32 %r\n}
    define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %out) {
      store volatile i32 0, ptr addrspace(3) @s
      %r = call i32 @wrapper()
      store i32 %r, ptr addrspace(1) %out
      ret void
    }`;
    expect(await runOnAmdgpu("gfx1100", text, [7, new Uint32Array(1)], { block: 1 })).toEqual([Uint32Array.of(answer)]);
  });

  test("keeps the calls of a tree that is too large to copy", () => {
    expect(compile(chain(60, 2), amdgpu(), { optimize: false }).assembly).toContain("s_swappc_b64");
  });
});

describe.each(["gfx803", "gfx900", "gfx1011", "gfx1030", "gfx1100", "gfx1200"])("a flat access on %s", (cpu) => {
  /** It stores 7 to the first word of LDS, from a generic pointer so many bytes before that. */
  const text = (flag: string, distance: number) => `@s = addrspace(3) global [4 x i32] undef, align 4
define internal void @put(ptr %p) noinline {
  %q = getelementptr ${flag} i8, ptr %p, i64 ${distance}
  store i32 7, ptr %q
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %at) {
  %word = getelementptr i32, ptr addrspace(3) @s, i32 %at
  %generic = addrspacecast ptr addrspace(3) %word to ptr
  %before = getelementptr i8, ptr %generic, i64 -${distance}
  call void @put(ptr %before)
  %v = load i32, ptr addrspace(3) %word
  store i32 %v, ptr addrspace(1) %out
  ret void
}`;

  test.each([
    ["inbounds", 12, 3, !["gfx803", "gfx1011"].includes(cpu)],
    ["", 64, 0, false],
  ])(
    "holds the offset of a step that is '%s' only if its base is in the same aperture",
    async (flag, distance, at, holds) => {
      const module = text(flag, distance);
      expect(/flat_store.*offset:/.test(compile(module, amdgpu({ cpu })).assembly)).toBe(holds);
      expect(await runOnAmdgpu(cpu, module, [new Uint32Array(1), at], { block: 1 })).toEqual([Uint32Array.of(7)]);
    },
  );
});
