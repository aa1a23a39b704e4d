import { describe, expect, test } from "vitest";
import { bundledIntrinsics } from "../../ir/core/intrinsics.js";
import { i32 } from "../../ir/core/types.js";
import { parseModule } from "../../ir/text/parser.js";
import { interpreter, probedInterpreter } from "../../run/interpreter/index.js";
import { runKernel } from "./run-kernel.js";

const kernel = (body: string, rest = "", attributes = "") => `define ptx_kernel void @k(ptr %out) ${attributes} {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr %out, i32 %tid
  ${body}
  ret void
}
${rest}`;

async function words(code: string, length = 1, options = {}, device = interpreter()) {
  const [out] = await runKernel(device, code, [new Uint32Array(length)], options);
  return [...out];
}

/** The i32 or float that the body leaves in %r. */
const result = async (type: string, body: string, rest = "", attributes = "", device = interpreter()) =>
  (await words(kernel(`${body}\nstore ${type} %r, ptr %out`, rest, attributes), 1, {}, device))[0];

describe("values", () => {
  test("a signalling NaN keeps its bits through moves and sign changes", async () => {
    const body = `%a = bitcast i32 2139095041 to float
      %b = select i1 true, float %a, float 0.0
      %c = fneg float %b
      %r = call float @llvm.copysign.f32(float %a, float %c)`;
    expect(await result("float", body)).toBe(0xff800001);
  });

  test("an integer becomes a float with one rounding", async () => {
    expect(await result("float", `%r = uitofp i64 ${2n ** 60n + 2n ** 36n + 1n} to float`)).toBe(0x5d800001);
  });

  test("vectors are bit-packed in memory", async () => {
    const body = `store <3 x i5> <i5 1, i5 2, i5 -1>, ptr %out
      %second = getelementptr i32, ptr %out, i32 1
      %flags = load <9 x i1>, ptr %out
      %r = bitcast <9 x i1> %flags to i9
      store i9 %r, ptr %second`;
    expect(await words(kernel(body), 2)).toEqual([1 | (2 << 5) | (31 << 10), 1 | (2 << 5)]);
  });

  test("a GEP makes a vector of pointers", async () => {
    const body = `%all = getelementptr {i32, i32}, ptr %out, <2 x i8> <i8 0, i8 1>, i32 1
      %last = extractelement <2 x ptr> %all, i32 1
      store i32 7, ptr %last`;
    expect(await words(kernel(body), 4)).toEqual([0, 0, 0, 7]);
  });

  test("casts keep null null, and no object is there", async () => {
    const body = `%a = addrspacecast ptr addrspace(3) null to ptr
      %b = addrspacecast ptr addrspace(3) @s to ptr
      %x = icmp eq ptr %a, null
      %y = icmp ne ptr %b, null
      %both = and i1 %x, %y
      %r = zext i1 %both to i32`;
    expect(await result("i32", body, "@s = addrspace(3) global i32 undef")).toBe(1);
  });

  test("f32 denormals are flushed only where the function asks", async () => {
    const body = "%a = bitcast i32 -2147483647 to float\n%r = fmul float %a, 2.0";
    expect(await result("float", body)).toBe(0x80000002);
    expect(await result("float", body, "", '"denormal-fp-math-f32"="preserve-sign,preserve-sign"')).toBe(0x80000000);
  });

  test.each([
    ["float", "float @llvm.nvvm.add.rp.f(float 1.0, float 0x3C00000000000000)", 0x3f800001],
    ["float", "float @llvm.nvvm.div.rz.f(float 1.0, float 3.0)", 0x3eaaaaaa],
    ["float", "float @llvm.nvvm.ui2f.rz(i32 -1)", 0x4f7fffff],
    ["float", "float @llvm.nvvm.saturate.f(float 2.0)", 0x3f800000],
    ["i32", "i32 @llvm.nvvm.f2i.rm(float -0.5)", 0xffffffff],
    ["i32", "i32 @llvm.nvvm.d2i.hi(double 1.0)", 0x3ff00000],
    ["i16", "i16 @llvm.nvvm.f2h.rn(float 1.0)", 0x3c00],
    ["i32", "i32 @llvm.nvvm.prmt(i32 33023, i32 18, i32 37124)", 0xff80ff12],
    ["i32", "i32 @llvm.nvvm.idp4a.s.u(i32 255, i32 255, i32 256)", 1],
    ["i32", "i32 @llvm.nvvm.mul24.i(i32 16777215, i32 2)", 0xfffffffe],
  ])("%s: %s", async (type, call, want) => {
    expect(await result(type, `%r = call ${call}`)).toBe(want);
  });
});

describe("threads", () => {
  const calls = bundledIntrinsics().flatMap((intrinsic) => {
    // No rule has the legacy ones, and only compiled code has a queue or a layout of LDS.
    if (intrinsic.overloads > 0 || intrinsic.results.length !== 1 || /legacy|queue|groupstatic/.test(intrinsic.name))
      return [];
    const [result, params] = intrinsic.signatureFor([]);
    return { name: intrinsic.name, result, params };
  });
  test.each(calls)("$name runs", async ({ name, result, params }) => {
    const args = params.map((type) => `${type} ${type === i32 ? 1 : "zeroinitializer"}`);
    const body = `%r = call ${result} @${name}(${args.join(", ")})\nstore ${result} %r, ptr %out`;
    const [out] = await runKernel(interpreter(), kernel(body), [new Uint32Array(2).fill(0xa5a5a5a5)]);
    expect(out[0]).not.toBe(0xa5a5a5a5);
  });

  test("dynamic shared memory and a barrier reverse a block", async () => {
    const body = `%to = getelementptr i32, ptr addrspace(3) @dynamic, i32 %tid
      store i32 %tid, ptr addrspace(3) %to
      call void @llvm.nvvm.barrier0()
      %other = sub i32 3, %tid
      %from = getelementptr i32, ptr addrspace(3) @dynamic, i32 %other
      %r = load i32, ptr addrspace(3) %from
      store i32 %r, ptr %mine`;
    const code = kernel(body, "@dynamic = external addrspace(3) global [0 x i32]");
    expect(await words(code, 4, { block: 4, sharedBytes: 16 })).toEqual([3, 2, 1, 0]);
  });

  test.each([
    ["llvm.nvvm.vote.ballot.sync(i32 15, i1 %odd)", [10, 10, 10, 10]],
    ["llvm.nvvm.shfl.sync.up.i32(i32 15, i32 %tid, i32 1, i32 0)", [0, 0, 1, 2]],
    ["llvm.nvvm.redux.sync.add(i32 %tid, i32 15)", [6, 6, 6, 6]],
    ["llvm.nvvm.match.any.sync.i32(i32 15, i32 %low)", [5, 10, 5, 10]],
    ["llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %odd)", [2, 2, 2, 2]],
    ["llvm.nvvm.activemask()", [15, 15, 15, 15]],
    ["llvm.nvvm.read.ptx.sreg.lanemask.le()", [1, 3, 7, 15]],
    ["llvm.amdgcn.ds.bpermute(i32 8, i32 %tid)", [2, 2, 2, 2]],
    ["llvm.amdgcn.mbcnt.lo(i32 5, i32 1)", [1, 2, 2, 3]],
  ])("%s", async (call, want) => {
    const body = `%odd = trunc i32 %tid to i1\n%low = and i32 %tid, 1\n%r = call i32 @${call}\nstore i32 %r, ptr %mine`;
    expect(await words(kernel(body), 4, { block: 4 })).toEqual(want);
  });
});

describe("calls", () => {
  test("a byval argument is a copy", async () => {
    const callee = `define void @clear(ptr byval(i32) %p) {\n store i32 0, ptr %p\n ret void\n}`;
    const body = "store i32 5, ptr %out\ncall void @clear(ptr byval(i32) %out)";
    expect(await words(kernel(body, callee))).toEqual([5]);
  });

  test("vprintf and malloc", async () => {
    let printed = "";
    const rest = `@format = constant [6 x i8] c"n=%d\\0A\\00"
      declare i32 @vprintf(ptr, ptr)
      declare ptr @malloc(i64)
      declare void @free(ptr)`;
    const body = `%p = call ptr @malloc(i64 4)
      store i32 -3, ptr %p
      call i32 @vprintf(ptr @format, ptr %p)
      call void @free(ptr %p)`;
    await words(kernel(body, rest), 1, {}, interpreter({ print: (text) => (printed += text) }));
    expect(printed).toBe("n=-3\n");
  });

  test("__nvvm_reflect reads the module's flags", async () => {
    const rest = `@key = constant [11 x i8] c"__CUDA_FTZ\\00"
      declare i32 @__nvvm_reflect(ptr)
      !llvm.module.flags = !{!0}
      !0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}`;
    expect(await result("i32", "%r = call i32 @__nvvm_reflect(ptr @key)", rest)).toBe(1);
  });

  test("a loaded module no longer depends on its Module", async () => {
    const module = parseModule(kernel("store i32 9, ptr %out"));
    const device = interpreter();
    const loaded = device.load(module);
    module.functions[0].blocks = [];
    const out = device.buffer(new Int32Array(1));
    loaded.launch("k", { grid: 1, block: 1 }, [out]);
    expect([...(await out.read())]).toEqual([9]);
  });
});

describe("a fault names the thread and the line", () => {
  test.each([
    ["store i32 0, ptr %mine", "out-of-bounds 4-byte write", 1],
    ["store i32 0, ptr null", "null pointer", 0],
    ["store i16 0, ptr getelementptr (i8, ptr @g, i32 1), align 2", "misaligned", 0],
    ["call void @llvm.trap()", "trap", 0],
    ["unreachable\nafter:", "unreachable", 0],
    ['call void asm sideeffect "exit;", ""()', "inline asm", 0],
    ["call void @llvm.nvvm.made.up()", "llvm.nvvm.made.up", 0],
    ["call void @missing()", "'missing' is called, but nothing defines it", 0],
    ["call void %out()", "not a function", 0],
    ["br label %again again: br label %again\nafter:", "step limit", 0],
  ])("%s", async (body, cause, thread) => {
    const code = kernel(body, "@g = global i32 0\ndeclare void @missing()\ndeclare void @llvm.nvvm.made.up()");
    const running = words(code, 1, { block: 2 }, interpreter({ stepLimit: 1000 }));
    await expect(running).rejects.toThrow(new RegExp(`:4:\\d+: error: thread \\(${thread},0,0\\) .*${cause}`));
  });

  test("a deadlock", async () => {
    const body = "call void @llvm.nvvm.barrier.cta.sync.all(i32 %tid)";
    await expect(words(kernel(body), 1, { block: 2 })).rejects.toThrow(/:4:\d+: error: deadlock: thread \(0,0,0\)/);
  });
});

describe("probes", () => {
  test.each([
    "shl i32 1, %big",
    "udiv i32 1, %other",
    "sdiv i32 -2147483648, %negative",
    "add nsw i32 2147483647, %tid",
    "sub nuw i32 0, %tid",
    "shl nsw i32 1073741824, %tid",
    "lshr exact i32 1, %tid",
    "or disjoint i32 1, %tid",
    "zext nneg i32 %negative to i64",
    "trunc nuw i32 %big to i5",
    "extractelement <1 x i32> zeroinitializer, i32 %tid",
    "fptoui float %float to i32",
    "fdiv ninf float 1.0, %zero",
    "fdiv nnan float 0.0, %zero",
  ])("only the second thread's %s is poison", async (instruction) => {
    const body = `%second = trunc i32 %tid to i1
      %big = mul i32 %tid, 32
      %other = xor i32 %tid, 1
      %negative = select i1 %second, i32 -1, i32 1
      %float = sitofp i32 %negative to float
      %zero = sitofp i32 %other to float
      %r = ${instruction}`;
    const poisoned = new Set();
    const device = probedInterpreter({ onPoison: ({ id }) => poisoned.add(id[0]) });
    await words(kernel(body), 1, { block: 2 }, device);
    expect([...poisoned]).toEqual([1]);
  });

  test("fusing needs `contract` on both ops", async () => {
    const body = (flag: string) => `%p = fmul contract float 4097.0, 4097.0\n%r = fsub ${flag} float 16785408.0, %p`;
    const fusing = () => probedInterpreter({ fuse: true });
    expect(await result("float", body("contract"))).toBe(0);
    expect(await result("float", body("contract"), "", "", fusing())).toBe(0xbf800000);
    expect(await result("float", body(""), "", "", fusing())).toBe(0);
  });
});
