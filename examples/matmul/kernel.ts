// A matrix product on the tensor cores: out = relu(left * right), for row-major matrices whose sides are multiples of 32.

import { type Module, ModuleBuilder, type Type, types } from "dagsel/ir";

const { i32, f32, ptr } = types;

/** The side of a fragment. */
const TILE = 16;
/** A block is one warp, which keeps 2 by 2 fragments of sums, so that each one it loads is used twice. */
export const BLOCK_SIDE = 2 * TILE;
export const BLOCK_THREADS = 32;

/** `left` has `depth` columns, and the others `columns`. The grid has a block for each 32 by 32 of `out`. */
export function matrixProduct(element: Type<"f16" | "bf16">): Module {
  const m = new ModuleBuilder();
  const params = { left: ptr, right: ptr, out: ptr, columns: i32, depth: i32 };
  m.kernel("matmul", params, { maxThreads: BLOCK_THREADS }).define((b, { left, right, out, columns, depth }) => {
    const starts = (axis: "x" | "y") => [0, TILE].map((offset) => b.add(b.mul(b.blockId(axis), BLOCK_SIDE), offset));
    const [tops, sides] = [starts("y"), starts("x")];
    const sums = tops.map(() => sides.map(() => b.fragment("accumulator", f32)));

    b.for({ to: depth, step: TILE }, (k) => {
      const lefts = tops.map((top) => {
        const tile = b.fragment("a", element);
        tile.load(b.gep(element, left, b.add(b.mul(top, depth), k)), depth);
        return tile;
      });
      for (const [j, side] of sides.entries()) {
        const tile = b.fragment("b", element);
        tile.load(b.gep(element, right, b.add(b.mul(k, columns), side)), columns);
        for (const [i, row] of sums.entries()) row[j].multiplyAccumulate(lefts[i], tile);
      }
    });

    for (const [i, row] of sums.entries())
      for (const [j, sum] of row.entries()) {
        sum.map((value) => b.maxnum(value, 0));
        sum.store(b.gep(f32, out, b.add(b.mul(tops[i], columns), sides[j])), columns);
      }
  });
  return m.finish();
}
