import { describe, expect, test } from "vitest";
import { Op } from "../../ir/core/ops.js";
import { expectSame, legalized, nodesOf, seeded } from "./harness.js";
import { LEGALITIES } from "./legalities.js";

const inFunction = (body: string) => `define void @f(ptr %p, i32 %n) {\n${body}\nret void\n}`;

describe("switches", () => {
  function switchOver(type: string, values: number[], targetOf: (index: number) => number, fallback = "%end") {
    const targets = values.map((_, index) => targetOf(index));
    const arms = [...new Set(targets)].filter((target) => target > 0);
    const direct = targets.filter((target) => target === 0).length + (fallback === "%end" ? 1 : 0);
    return `switch ${type} %a, label ${fallback} [
        ${values.map((value, index) => `${type} ${value}, label %${targets[index] ? `arm${targets[index]}` : "end"}`).join("\n")} ]
      ${arms.map((arm) => `arm${arm}:\nbr label %end`).join("\n")}
      never:\nunreachable
      end:
      %r = phi i32 ${[...arms.map((arm) => `[${arm}, %arm${arm}]`), ...new Array(direct).fill("[-1, %entry]")]}`;
  }

  test("go where they should", async () => {
    const random = seeded(1);
    for (const bits of [1, 2, 3, 4, 5, 5, 5, 8, 64, 100]) {
      const span = 2 ** Math.min(bits, 5);
      const all = Array.from({ length: span }, (_, index) => index - span / 2);
      const some = all.filter(() => random(4) > 0);
      await expectSame(
        "i32",
        [`i${bits}`],
        switchOver(`i${bits}`, some, () => random(4)),
        { rows: 128 },
      );
      if (bits <= 5)
        await expectSame(
          "i32",
          [`i${bits}`],
          switchOver(`i${bits}`, all, () => random(3), "%never"),
          { rows: 128 },
        );
    }
  });

  test("that are large become shallow trees, with ranges merged", () => {
    const values = Array.from({ length: 4096 }, (_, index) => index);
    const blocksOf = (targetOf) =>
      legalized(`define i32 @f(i32 %a) {\nentry:\n${switchOver("i32", values, targetOf)}\nret i32 %r\n}`).functions[0]
        .blocks;
    const depths = [0];
    for (const { id, succs } of blocksOf((index) => 1 + (index % 7))) {
      for (const to of succs) depths[to.id] = Math.max(depths[to.id] ?? 0, depths[id] + 1);
    }
    expect(Math.max(...depths)).toBeLessThan(18);
    expect(blocksOf((index) => 1 + (index >> 11)).length).toBeLessThan(7);
  });
});

test("i8 arithmetic is extended once and narrowed once", () => {
  const body = "%a = load i8, ptr %p\n%b = add i8 %a, 3\n%c = mul i8 %b, 5\n%d = xor i8 %c, 9\nstore i8 %d, ptr %p";
  const ops = nodesOf(inFunction(body)).map(({ op }) => Op[op]);
  expect(ops).toEqual(["Load", "AnyExt", "Add", "Mul", "Xor", "Trunc", "Store", "Ret"]);
});

test("a long chain of resizes needs no deep stack", () => {
  const links = Array.from(
    { length: 10_000 },
    (_, i) => `%t${i} = trunc i32 %z${i} to i8\n%z${i + 1} = zext i8 %t${i} to i32`,
  );
  const body = `%z0 = load i32, ptr %p\n${links.join("\n")}\n%s = add i8 %t9999, 1\nstore i8 %s, ptr %p`;
  expect(nodesOf(inFunction(body)).filter(({ op }) => op === Op.Add)).toHaveLength(1);
});

test("an address has its constant last", () => {
  const body = `%q = getelementptr i8, ptr %p, i64 8
    %e = getelementptr {i32, i32}, ptr %q, i32 %n, i32 1
    store i32 0, ptr %e`;
  const [, address] = nodesOf(inFunction(body)).find(({ op }) => op === Op.Store).args;
  expect([address.op, address.args[1].imm]).toEqual([Op.Add, 12]);
});

test("asm keeps its operands and results in registers", () => {
  const body = `%v = call {ptr, i32} asm "x", "=l,=r,l,r"(ptr %p, i32 undef)
    %q = extractvalue {ptr, i32} %v, 0
    store i8 0, ptr %q`;
  const asm = nodesOf(inFunction(body)).find(({ op }) => op === Op.Asm);
  expect([asm.type, ...asm.args.map(({ type }) => type)].join(" ")).toBe("{ i64, i32 } i64 i32");
});

test("poison is no error", () => {
  const body = `%v = load <3 x i128>, ptr %p
    %a = extractelement <3 x i128> %v, i32 9
    %w = insertelement <3 x i128> %v, i128 %a, i128 -1
    %x = udiv <3 x i128> %w, <i128 0, i128 poison, i128 undef>
    %y = shl <3 x i128> %x, splat (i128 500)
    store <3 x i128> %y, ptr %p
    store <3 x i128> poison, ptr poison`;
  for (const legality of Object.values(LEGALITIES)) expect(nodesOf(inFunction(body), legality).at(-1).op).toBe(Op.Ret);
});

test.for([
  ["%a = alloca i32, i32 %n\nstore ptr %a, ptr %p", /alloca of variable size/],
  ["%a = load fp128, ptr %p\nstore fp128 %a, ptr %p", /fp128/],
  ["%a = sitofp i32 %n to x86_fp80\nstore x86_fp80 %a, ptr %p", /x86_fp80/],
  ["store i32 0, ptr addrspace(9) null", /no address space 9; use one of 0, 1, 3, 4, 5/],
  ["store i32 0, ptr addrspace(4) null", /constant memory .* can't be written/],
  ["call void @llvm.memset(ptr addrspace(4) null, i8 0, i32 %n, i1 false)", /constant memory .* can't be written/],
  ["%a = atomicrmw add ptr %p, i128 1 monotonic", /no atomic access to a whole i128/],
  ["%a = atomicrmw add ptr %p, i32 1 monotonic, align 2", /must be aligned to its 4 bytes/],
  ["%a = call double @llvm.sin(double 1.0)\nstore double %a, ptr %p", /'llvm.sin' of double .*--link/],
  ['call void asm "x", "q"(i128 1)', /i128 doesn't; pass its parts/],
  ["call void @llvm.nvvm.tex.unknown(i32 %n)", /llvm.nvvm.tex.unknown/],
])("refuses %s by name, at its line", ([body, message]) => {
  expect(() => legalized(inFunction(body))).toThrow(message);
  expect(() => legalized(inFunction(body))).toThrow(/^test.ll:2:\d+: error/);
});
