// What the passes' speed rests on: shared tables, one shape of node, rarities, and use counts from a backward walk.

import fc from "fast-check";
import { expect, test } from "vitest";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { Func, makeNode } from "../../ir/core/module.js";
import { Op, Trait } from "../../ir/core/ops.js";
import { i32 } from "../../ir/core/types.js";
import { cloneModule } from "../../ir/edit/clone.js";
import { byteTable, intTable } from "../../ir/support/tables.js";
import { parseModule } from "../../ir/text/parser.js";

test("tables start as asked, and none overlaps another", () => {
  const lengths = fc.oneof(fc.nat(40), fc.constantFrom(4095, 4096, 4097, 16383, 16384, 16385));
  const property = fc.property(fc.array(fc.tuple(fc.boolean(), lengths), { maxLength: 40, size: "max" }), (wanted) => {
    const tables = wanted.map(([isByte, length], index) => {
      const start = isByte || index % 2 ? 0 : -1;
      const table = isByte ? byteTable(length) : intTable(length, start);
      expect([table.length, table.every((value) => value === start)]).toEqual([length, true]);
      return table.fill(index + 1);
    });
    return tables.every((table, index) => table.every((value) => value === index + 1));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("both literals give nodes of one shape", () => {
  const lasting = new Func("f", i32).newLastingNode(Op.Add, i32, [], 7);
  expect(Object.entries(lasting)).toEqual(Object.entries(makeNode(0, Op.Add, i32, [], 7)));
});

test("a function knows its rare ops, and so does its copy", () => {
  const module = parseModule(`
    define void @plain() { ret void }
    define void @frame() { %p = alloca i32 ret void }
    define void @calls() { call void @plain() ret void }
    define void @asm() { call void asm "", ""() ret void }
    define float @first(float %x) { %y = call float @llvm.exp.f32(float %x) ret float %y }
    define float @last(float %x) { %y = call float @llvm.pow.f32(float %x, float %x) ret float %y }`);
  const { Alloca, Call, Maths } = Trait;
  for (const { functions } of [module, cloneModule(module)]) {
    expect(functions.map(({ rarities }) => rarities & (Alloca | Call | Maths))).toEqual([
      0,
      Alloca,
      Call,
      Call,
      Maths,
      Maths,
    ]);
  }
});

test("what only a loop's next turn uses stays, each use counts once, and a dead cycle goes", () => {
  const [fn] = parseModule(`
    define i32 @f(i32 %n, i32 %unused, i1 %again) {
    entry:
      br label %loop
    loop:
      %a = phi i32 [ 0, %entry ], [ %b, %loop ]
      %b = phi i32 [ 1, %entry ], [ %sum, %loop ]
      %idle = phi i32 [ %unused, %entry ], [ %next, %loop ]
      %square = mul i32 %n, %n
      %sum = add i32 %square, %square
      %next = add i32 %idle, %square
      br i1 %again, label %loop, label %exit
    exit:
      ret i32 %a
    }`).functions;
  removeDeadCode(fn);
  const nodes = [...fn.params, ...fn.blocks.flatMap((block) => block.nodes)];
  const uses = Object.fromEntries(nodes.filter(({ name }) => name).map(({ name, uses }) => [name, uses]));
  expect(uses).toEqual({ n: 2, unused: 0, again: 1, a: 1, b: 1, square: 2, sum: 1 });
  expect(nodes.map(({ id }) => id)).toEqual([...nodes.keys()]);
});
