import { describe, expect, test } from "vitest";
import { Op } from "../../ir/core/ops.js";
import { cloneModule } from "../../ir/edit/clone.js";
import { parseModule, printModule } from "../../src/ir.js";
import { everyForm, inFunction, instructionsOf, repeat, reprint } from "./samples.js";

describe("how a file was saved changes nothing", () => {
  test.for(
    Object.entries({
      CRLF: everyForm.replaceAll("\n", "\r\n"),
      "a byte-order mark": `\uFEFF${everyForm}`,
      tabs: everyForm.replace(/^ +|(?<=,) (?=[ip%])(?!%laneid)/gm, "\t"),
      "non-ASCII comments": everyForm.replace(/\n(?= {2}%)/g, ' ; größe 大小 🙂 "{(\n'),
      "no space after a length": everyForm.replace(/(?<=[<[]\d+) x /g, "x "),
      "no final newline": everyForm.trimEnd(),
    }),
  )("%s", ([, text]) => {
    expect(text).not.toBe(everyForm);
    expect(reprint(text)).toBe(reprint(everyForm));
  });
});

test.for([
  ["a comment", "; }\n"],
  ["a block comment", "/*\n}\n*/"],
  ["a string", 'call void asm "\n}\ndeclare void @g()", ""()'],
  ["a type", "%s = alloca {\ni8\n}"],
])("a brace in %s doesn't end the function", ([, body]) => {
  const { functions } = parseModule(inFunction(body, "define void @g() {\nret void\n}"));
  expect(functions.map(({ name, blocks }) => [name, blocks[0].terminator.op])).toEqual([
    ["f", Op.Ret],
    ["g", Op.Ret],
  ]);
});

describe("kernels", () => {
  test("are marked by annotations, which give launch bounds too", () => {
    const { functions } = parseModule(`define void @k(float* %p) { ret void }
      define void @d() { ret void }
      !nvvm.annotations = !{!0, !1, !2, !3}
      !0 = !{void (float*)* @k, !"kernel", i32 1, !"maxntidy", i32 4}
      !1 = !{ptr @k, !"maxntidx", i32 64, !"minctasm", i32 2}
      !2 = !{null, !"align", i32 8}
      !3 = !{ptr @d, !"kernel", i32 0}`);
    expect(functions.map(({ isKernel }) => isKernel)).toEqual([true, false]);
    expect(Object.fromEntries(functions[0].attributes)).toEqual({ "nvvm.maxntid": "64,4", "nvvm.minctasm": "2" });
  });

  test.for(["ptx_kernel", "amdgpu_kernel", "spir_kernel", "cc 71", "cc91"])("are marked by %s", (convention) => {
    expect(parseModule(`define ${convention} void @k() { ret void }`).functions[0].isKernel).toBe(true);
  });
});

describe("older and looser spellings", () => {
  test.for([
    ["%r = load i32, i32* %p", "%r = load i32, ptr %p, align 4"],
    ["%r = call i32 @llvm.ctlz.i32(i32 %a)", "%r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)"],
    ["%r = call i32 @llvm.nvvm.max.ui(i32 %a, i32 1)", "%r = call i32 @llvm.umax.i32(i32 %a, i32 1)"],
    ["%r = call i32 @llvm.amdgcn.workgroup.id.z()", "%r = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()"],
    ["call void @llvm.cuda.syncthreads() convergent #9", "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"],
    ["call void @llvm.nvvm.membar.gl()", 'fence syncscope("device") seq_cst'],
    [
      "call void @llvm.memset.p0i8.i32(i8* %p, i8 0, i32 %a, i32 8, i1 false)",
      "call void @llvm.memset.p0.i32(ptr align 8 %p, i8 0, i32 %a, i1 false)",
    ],
    [
      "%r = call i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32* %p, i32 %a)",
      '%r = atomicrmw uinc_wrap ptr %p, i32 %a syncscope("device") monotonic, align 4',
    ],
    [
      "%r = call i32 @llvm.nvvm.shfl.down.i32(i32 %a, i32 1, i32 31)",
      "%t0 = call i32 @llvm.nvvm.activemask()",
      "%r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 %t0, i32 %a, i32 1, i32 31)",
    ],
    [
      "add i32 %a, u0xFF\n%9 = add i32 %1, 1\nadd i32 %9, 1",
      "%1 = add i32 %a, 255",
      "%9 = add i32 %1, 1",
      "%10 = add i32 %9, 1",
    ],
    ["%r = fadd float %x, 0.1", "%r = fadd float %x, 0x3FB99999A0000000"],
    ["%e = call i32 @llvm.expect.i32(i32 %a, i32 1)\nstore i32 %e, ptr %p", "store i32 %a, ptr %p, align 4"],
    ["#dbg_value(i32 %a, !1, !DIExpression(DW_OP_deref), !2)\ncall void @llvm.dbg.value(metadata i32 %a, metadata !1)"],
    ['call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]'],
  ])("%s", ([body, ...expected]) => {
    expect(instructionsOf(body)).toEqual(expected);
  });

  test("an invoke is a call, since nothing throws", () => {
    const body = `invoke void @g() to label %fine unwind label %pad
      pad: %thrown = landingpad { ptr, i32 } cleanup\nresume { ptr, i32 } %thrown\nfine:`;
    expect(instructionsOf(body, "declare void @g()").slice(0, 2)).toEqual(["call void @g()", "br label %fine"]);
  });

  test("an alloca is generic unless it says otherwise, whatever the layout", () => {
    expect(instructionsOf("%s = alloca i8", 'target datalayout = "A5"')).toEqual(["%s = alloca i8, align 1"]);
  });
});

describe("what can't be compiled is kept as a refusal, at its place", () => {
  test.for([
    [
      "%t = call float @llvm.nvvm.tex.1d.f32(i64 0, metadata !3)",
      "'@llvm.nvvm.tex.1d.f32' is not supported: pass a texture",
    ],
    ["call void @llvm.made.up(token none)", "the intrinsic '@llvm.made.up' is not supported"],
    ["indirectbr ptr blockaddress(@f, %next), [label %next]\nnext:", "'indirectbr' is not supported"],
    ["%v = load <vscale x 4 x i32>, ptr %p", "scalable vectors are not supported"],
  ])("%s", ([body, message]) => {
    const { functions, sources } = parseModule(inFunction(body, "define i32 @next() { ret i32 1 }"));
    const [node] = functions[0].blocks[0].nodes;
    expect([node.op, sources.locate(node.at).line]).toEqual([Op.Unsupported, 2]);
    expect(node.aux).toContain(message);
    expect(functions[1].blocks[0].terminator.op).toBe(Op.Ret);
  });
});

describe("large inputs", () => {
  test("a long function, written from its end to its start, is read, copied and printed", () => {
    const count = 20_000;
    const step = (i: number) => `b${i}: %v${i + 1} = add i32 %v${i}, 1\nbr i1 %c, label %b${i + 1}, label %b${count}`;
    const text = inFunction(
      `%v0 = add i32 %a, 1\nbr label %b0\n${repeat(count, (i) => step(count - 1 - i))}\nb${count}:`,
    );
    expect(printModule(cloneModule(parseModule(text))).match(/ = add /g).length).toBe(count + 1);
  });

  test("a switch may have ten thousand cases", () => {
    const body = `switch i32 %a, label %end [ ${repeat(10_000, (i) => `i32 ${i}, label %end`)} ]\nend: phi i32 [ 1, %0 ]`;
    expect(parseModule(inFunction(body)).functions[0].blocks[1].nodes[0].args.length).toBe(10_001);
  });

  test("a table is its bytes, and zeros are nothing", () => {
    const { variables } = parseModule(`@table = constant [100000 x i16] [${repeat(100_000, (i) => `i16 ${i}`, ",")}]
      @zeros = global [1000000 x [1000000 x { i8, double }]] zeroinitializer`);
    expect(new Uint16Array((variables[0].initializer.aux as Uint8Array).buffer)[99_999]).toBe(99_999 % 65_536);
    expect(variables[1].initializer).toMatchObject({ op: Op.Zero, args: [] });
  });
});
