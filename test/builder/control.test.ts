// Random structured programs, run by the builder's code and by JavaScript.

import fc from "fast-check";
import { expect, test } from "vitest";
import { addEdge, Dominators } from "../../ir/analysis/flow.js";
import { GrowingDominators } from "../../ir/builder/dominance.js";
import { Func } from "../../ir/core/module.js";
import { voidType } from "../../ir/core/types.js";
import { types } from "../../src/ir.js";
import { build, run } from "./build.js";

const { i32, ptr } = types;
const slot = fc.nat(2);

const { list } = fc.letrec((tie) => ({
  list: fc.array(tie("statement"), { maxLength: 4 }),
  statement: fc.oneof(
    { maxDepth: 4 },
    { weight: 3, arbitrary: fc.tuple(fc.constantFrom("mix", "copy"), slot, slot) },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom("break", "continue", "return"), fc.nat(1)) },
    { weight: 3, arbitrary: fc.tuple(fc.constant("if"), slot, tie("list"), fc.option(tie("list"))) },
    { weight: 2, arbitrary: fc.tuple(fc.constant("for"), slot, tie("list")) },
  ),
}));

/** `depth` counts the loops round the statements; a jump names one of the nearest two. */
function toJavaScript(statements, depth = 0): string {
  const lines = statements.map(([kind, a, c, d]) => {
    if (kind === "mix") return `v[${a}] = (Math.imul(v[${a}], 3) + v[${c}] + 1) | 0;`;
    if (kind === "copy") return `v[${a}] = v[${c}];`;
    if (kind === "if") return `if (v[${a}] & 2) { ${toJavaScript(c, depth)} } else { ${toJavaScript(d ?? [], depth)} }`;
    if (kind === "for")
      return `l${depth}: for (let i = 0, n = v[${a}] & 3; i < n; i++) { ${toJavaScript(c, depth + 1)} }`;
    return kind === "return" || depth <= a ? "return v;" : `${kind} l${depth - 1 - a};`;
  });
  return lines.join("\n");
}

function toKernel(program) {
  return build({ data: ptr }, (b, { data }) => {
    const v = [0, 1, 2].map((i) => b.variable(i32, b.load(i32, b.gep(i32, data, i))));
    const leave = () => {
      for (const [i, variable] of v.entries()) b.store(variable.get(), b.gep(i32, data, i));
      b.return();
    };
    const emit = (statements, loops) => {
      for (const [kind, a, c, d] of statements) {
        if (b.ended) return;
        if (kind === "mix") v[a].set(b.add(b.add(b.mul(v[a].get(), 3), v[c].get()), 1));
        else if (kind === "copy") v[a].set(v[c].get());
        else if (kind === "if") {
          b.if(b.icmp("ne", b.and(v[a].get(), 2), 0), () => emit(c, loops), d ? () => emit(d, loops) : undefined);
        } else if (kind === "for") b.for({ to: b.and(v[a].get(), 3) }, (_, loop) => emit(c, [loop, ...loops]));
        else if (kind === "return" || loops.length <= a) leave();
        else b[kind](loops[a]);
      }
    };
    emit(program, []);
    if (!b.ended) leave();
  });
}

test("variables have the values that JavaScript gives them", async () => {
  const property = fc.asyncProperty(list, fc.tuple(fc.nat(9), fc.nat(9), fc.nat(9)), async (program, start) => {
    const expected = new Function("v", `${toJavaScript(program)} return v;`)([...start]);
    expect(await run(toKernel(program), [Int32Array.from(start)])).toEqual([expected]);
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
});

test("growing dominators are exact where edges go forwards", () => {
  const distances = fc.array(fc.array(fc.nat(3), { minLength: 1, maxLength: 2 }), { maxLength: 60, size: "max" });
  const property = fc.property(distances, (graph) => {
    const fn = new Func("f", voidType);
    const growing = new GrowingDominators();
    fn.addBlock();
    for (const backs of graph) {
      const block = fn.addBlock();
      for (const back of backs) addEdge(fn.blocks[Math.max(block.id - 1 - back, 0)], block);
      growing.add(block);
    }
    const exact = new Dominators(fn);
    return fn.blocks.every((a) => fn.blocks.every((b) => growing.mayDominate(a, b) === exact.dominates(a, b)));
  });
  fc.assert(property, { seed: 5 });
});

test("a function may have a very long chain of blocks", async () => {
  const module = build({ data: ptr }, (b, { data }) => {
    b.if(true, () => {
      const step = b.load(i32, data);
      const sum = b.variable(i32, 0);
      for (let i = 0; i < 5000; i++) b.if(b.icmp("ne", step, i), () => sum.set(b.add(sum.get(), step)));
      b.store(sum.get(), data);
    });
  });
  expect(await run(module, [Int32Array.of(2)])).toEqual([[9998]]);
});
