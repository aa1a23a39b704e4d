import { expect, test } from "vitest";
import { addEdge, Dominators } from "../../ir/analysis/flow.js";
import { Func } from "../../ir/core/module.js";
import { voidType } from "../../ir/core/types.js";
import { seeded } from "./mutate.js";

test("a block dominates just those that can't be reached without it", () => {
  const random = seeded(1);
  for (let round = 0; round < 1500; round++) {
    const fn = new Func("f", voidType);
    const blocks = Array.from({ length: 2 + random(14) }, () => fn.addBlock());
    for (const block of blocks) {
      for (let edges = 1 + random(3); edges > 0; edges--) addEdge(block, blocks[1 + random(blocks.length - 1)]);
    }
    const dominators = new Dominators(fn);
    const expected = blocks.map((removed) => {
      const reached = new Set(removed.id === 0 ? [] : [blocks[0]]);
      for (const { succs } of reached) for (const succ of succs) if (succ !== removed) reached.add(succ);
      return blocks.map((block) => !reached.has(block));
    });
    expect(`${blocks.map((a) => blocks.map((b) => dominators.dominates(a, b)))}`).toBe(`${expected}`);
  }
});
