import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { orderBlocks } from "../../ir/analysis/flow.js";
import { makeAccess, Ordering, Scope } from "../../ir/core/access.js";
import { constant, constantNode } from "../../ir/core/constants.js";
import { bundledIntrinsic, bundledIntrinsics, spellings } from "../../ir/core/intrinsics.js";
import { Func, Module, type Node, Variable } from "../../ir/core/module.js";
import { Op, TYPINGS, Typing } from "../../ir/core/ops.js";
import { f16, f32, f64, i1, i16, i32, i64, Space, structType, vectorType, voidType } from "../../ir/core/types.js";
import { CastDirection } from "../../ir/core/variants.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { FunctionPrinter } from "../../ir/text/printer.js";
import { Suffix, TWINS } from "../../ir/text/twins.js";
import { parseModule, printModule } from "../../src/ir.js";
import { findOperator } from "../../src/rules/operators.js";
import { cases } from "../cases.js";
import { inScratchFolder, needs, runPeer } from "../peers.js";
import { seeded } from "./mutate.js";
import { everyForm, repeat, reprint } from "./samples.js";

const assemble = (text: string) => runPeer("llvm-as-22", ["-o", "/dev/null"], text);

function expectRoundTrip(printed: string) {
  expect(reprint(printed)).toBe(printed);
  assemble(printed);
}

describe("LLVM accepts what is printed, and it reads back as itself", () => {
  test("every form", async (context) => {
    await expect(reprint(everyForm)).toMatchFileSnapshot("every-form.printed.ll");
    needs(context, "llvm-as-22");
    assemble(everyForm);
    expectRoundTrip(reprint(everyForm));
  });

  test.for(cases)("$name", ({ text }, context) => {
    needs(context, "llvm-as-22");
    expectRoundTrip(reprint(text));
  });

  test.for([1, 2, 3, 4, 5])("llvm-stress's module %i", (seed, context) => {
    needs(context, "llvm-as-22", "llvm-stress-22");
    expectRoundTrip(reprint(runPeer("llvm-stress-22", ["-seed", `${seed}`, "-size", "400"])));
  });

  test("every op that is spelled as an intrinsic", (context) => {
    needs(context, "llvm-as-22");
    const fn = new Func("f", voidType);
    const emit = new Emitter(fn, fn.addBlock());
    const make = (op, result, params, imm = 0) =>
      emit.make(
        op,
        result,
        params.map((type) => fn.addParam(type)),
        imm,
      );
    // The aliases are printed as what they stand for, and the project's own as nothing that LLVM has.
    for (const intrinsic of bundledIntrinsics().filter(
      ({ overloads, name }) => overloads === 0 && !/dagsel/.test(name),
    )) {
      const [result, params] = intrinsic.signatureFor([]);
      emit.call(
        intrinsic,
        result,
        params.map((type) => constant(type, 1)),
      );
    }
    for (const [operator, name, constants] of spellings) {
      const { op, detail } = findOperator(operator);
      const [result, params] = bundledIntrinsic(name).signatureFor([f32]);
      make(op, result, params.slice(0, params.length - constants.length), detail);
    }
    const isFloatOp = (op) => TYPINGS[op] === Typing.Floats || op === Op.ArithmeticFence;
    for (const { op, imm, arity, suffix } of TWINS) {
      const scalar = isFloatOp(op === Op.Reduce ? imm : op) || op === Op.FPToSISat || op === Op.FPToUISat ? f32 : i32;
      const vector = vectorType(scalar, 3);
      if (op === Op.Reduce) make(op, scalar, [scalar, vector].slice(-arity), imm);
      else {
        for (const type of suffix === Suffix.None ? [scalar] : [scalar, vector]) {
          const results = {
            [Suffix.Argument]: structType([type, type.withScalar(i1)]),
            [Suffix.ResultAndArgument]: type.withScalar(i16),
          };
          make(op, op === Op.Trap ? voidType : (results[suffix] ?? type), new Array(arity).fill(type), imm);
        }
      }
    }
    emit.append(Op.Ret, voidType, []);
    expectRoundTrip(printModule(Object.assign(new Module(), { functions: [fn] })));
  });

  test("names that are missing, repeated or out of order", (context) => {
    const module = parseModule(
      "define i32 @f(i32) {\nbr label %3\n2: ret i32 %5\n3: %t0 = add i32 %0, 1\n%x = add i32 %t0, 1\n%y = add i32 %x, 1\n%5 = add i32 %y, 1\nbr label %2 }",
    );
    const [fn] = module.functions;
    orderBlocks(fn);
    const [, x, y] = fn.blocks[1].nodes;
    [x.name, y.name, fn.params[0].name] = ["t0", "", ""];
    const printed = printModule(module);
    expect(printed).toContain("%t0 = add i32 %t0.1, 1\n  %t0.2 = add i32 %t0, 1\n  %t1 = add i32 %t0.2, 1");
    expect(printed).toContain("_2:\n  ret i32 %5");
    needs(context, "llvm-as-22");
    expectRoundTrip(printed);
  });

  test("phis whose edges were made in any order", () => {
    const module = parseModule(everyForm);
    for (const { preds, nodes } of module.functions.flatMap(({ blocks }) => blocks)) {
      preds.reverse();
      for (const { op, args } of nodes) if (op === Op.Phi) args.reverse();
    }
    expect(printModule(module)).toBe(reprint(everyForm));
  });

  test("nested structs take no more room than their definitions", () => {
    const text = `%t0 = type {}\n${repeat(100, (i) => `%t${i + 1} = type { %t${i}, %t${i} }`)}\n@g = global %t100 undef`;
    const printed = reprint(text);
    expect(printed.length).toBeLessThan(text.length * 3);
    expect(reprint(printed)).toBe(printed);
  });
});

test("floats keep every bit, for us and for LLVM", (context) => {
  const random = seeded(2);
  const module = new Module();
  for (let i = 0; i < 900; i++) {
    const type = [f16, f32, f64][i % 3];
    const fraction = BigInt({ 16: 10, 32: 23, 64: 52 }[type.bits]);
    let bits = (BigInt(random(2 ** 32)) << 32n) | BigInt(random(2 ** 32));
    // NaNs, denormals and short decimals must be common.
    if (i % 4 === 0) bits |= ((1n << BigInt(type.bits - 1)) - 1n) ^ ((1n << fraction) - 1n);
    if (i % 4 === 1) bits &= (1n << BigInt(random(Number(fraction)))) - 1n;
    if (i % 4 === 2) bits &= -1n << (fraction - 3n);
    module.variables.push(Object.assign(new Variable(`v${i}`, type, 0), { initializer: constant(type, bits) }));
  }
  const values = ({ variables }: Module) => variables.map(({ initializer }) => initializer.aux ?? initializer.imm);
  expect(values(parseModule(printModule(module)))).toEqual(values(module));
  needs(context, "opt-22");
  expect(values(parseModule(runPeer("opt-22", ["-S"], printModule(module))))).toEqual(values(module));
});

test("what clang writes for C++ in CUDA, for OpenCL and for C is read", (context) => {
  needs(context, "clang-22", "llvm-as-22");
  const sources = {
    "k.cu": `#define D __attribute__((device))
      struct Shape { D virtual int area() { return 0; } };
      struct Square : Shape { int side; D Square(int s) : side(s) {} D int area() override { return side * side; } };
      template <class T> D T twice(T x) { static __attribute__((shared)) T kept; kept = x; __syncthreads(); return kept + x; }
      __attribute__((global, launch_bounds(128, 2))) void k(Square s, int *out, __int128 wide) {
        Shape plain, *shape = *out ? &s : &plain;
        *out = twice([&] { return shape->area() + int(wide / *out); }());
      }`,
    "k.cl":
      "kernel void k(global float3 *v, local int *l, constant uchar8 *c) { v[*l] = v->zyx / (*c > (uchar8)3).s1; }",
    "k.c": `int counter; long address = (long)&counter + 4; int same(int x) { return x; } int other(int) __attribute__((alias("same")));
      int jump(int i) { static void *to[] = { &&a, &&b }; goto *to[i]; a: return 1; b: return other(2); }`,
  };
  const flags = {
    "k.cu": "--cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_80",
    "k.cl": "-target amdgcn-amd-amdhsa -nogpulib -cl-std=CL1.2",
    "k.c": "-target nvptx64",
  };
  inScratchFolder((folder) => {
    for (const [name, source] of Object.entries(sources)) {
      writeFileSync(join(folder, name), source);
      for (const level of ["-O0", "-O2"]) {
        const options = `${flags[name]} ${level} -g -w -S -emit-llvm -o -`.split(" ");
        expectRoundTrip(reprint(runPeer("clang-22", [...options, join(folder, name)])));
      }
    }
  });
});

describe("single instructions", () => {
  test("read as they do in the module", () => {
    const module = parseModule(cases.find(({ name }) => name === "collatz.nvptx.ll").text);
    const [fn] = module.functions;
    const printer = new FunctionPrinter(fn);
    const lines = fn.blocks.flatMap(({ nodes }) => nodes.map((node) => printer.instruction(node)));
    expect(lines).toEqual(printModule(module).match(/(?<=^ {2}).*/gm));
  });

  test("may be legal IR, made after the printer was", () => {
    const fn = new Func("f", voidType);
    const emit = new Emitter(fn, fn.addBlock());
    const a = Object.assign(fn.addParam(i16), { name: "a" });
    const printer = new FunctionPrinter(fn);
    const shared = makeAccess(4, Ordering.None, Scope.System, Space.Shared);
    const wide = emit.make(Op.AnyExt, i64, [a]);
    const tuple = structType([i64, i64]);
    const address = constantNode(Op.Global, i64, [], new Variable("tile", i32, Space.Shared));
    const nodes: Node[] = [
      wide,
      emit.make(Op.AddParts, tuple, [wide, wide, constant(i64, 1), constant(i64, 0)]),
      emit.make(Op.Aggregate, tuple, [wide, address]),
      Object.assign(emit.load(i32, wide, 4), { access: shared }),
      Object.assign(emit.make(Op.AddrSpaceCast, i64, [address], CastDirection.ToGeneric), { access: shared }),
      a,
    ];
    expect(nodes.map((node) => printer.instruction(node))).toEqual([
      "%t1 = anyext i16 %a to i64",
      "%t2 = add.parts { i64, i64 } (i64 %t1, i64 %t1, i64 1, i64 0)",
      "%t3 = aggregate { i64, i64 } (i64 %t1, i64 @tile)",
      "%t4 = load i32, i64 %t1, align 4, addrspace(3)",
      "%t5 = addrspacecast to_generic i64 @tile to i64, addrspace(3)",
      "i16 %a",
    ]);
  });
});
