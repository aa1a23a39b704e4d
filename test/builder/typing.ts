// What TypeScript must take and refuse. It is checked, and never run.

import { compile, extendTarget } from "../../src/index.js";
import { type FunctionBuilder, ModuleBuilder, type Type, types, type Value } from "../../src/ir.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

compile("", extendTarget(amdgpu(), {})).object();
// @ts-expect-error
compile("", nvptx()).object();

const { i32, i64, f32, ptr } = types;

new ModuleBuilder().kernel("k", { n: i32, wide: i64, x: f32, p: ptr }).define((b, { n, wide, x, p }) => {
  const sum: Value<"i32"> = b.add(b.sub(0, n), b.globalId(), "nsw");
  const lanes: Value<"f32"> = b.load(types.vector(f32, 4), p);
  b.for({ to: wide }, (i) => b.add(i, wide));
  b.for({ to: 4 }, (i) => b.add(i, sum));
  b.variable(f32, 0).set(b.reduce("fadd", lanes));
  // @ts-expect-error
  b.add(n, wide);
  // @ts-expect-error
  b.add(x, x);
  // @ts-expect-error
  b.fadd(x, n);
  // @ts-expect-error
  b.add(n, n, "fast");
  // @ts-expect-error
  b.store(p, n);
  // @ts-expect-error
  b.if(n, () => {});
  // @ts-expect-error
  b.variable(i32, 0).set(x);
  // @ts-expect-error
  b.sitofp(n, i64);
  // @ts-expect-error
  n.node;
  const [left, right, product] = [
    b.fragment("a", types.f16),
    b.fragment("b", types.f16),
    b.fragment("accumulator", f32),
  ];
  product.multiplyAccumulate(left, right);
  // @ts-expect-error
  product.multiplyAccumulate(right, left);
  // @ts-expect-error
  product.multiplyAccumulate(left, b.fragment("b", types.bf16));
  // @ts-expect-error
  left.store(p, 16);
  // @ts-expect-error
  b.fragment("a", f32);
});

// @ts-expect-error
new ModuleBuilder().kernel("k", { p: ptr }, { noalias: ["q"] });

/** A front end that knows its types only when it runs needs no cast. */
export function dynamic(b: FunctionBuilder, type: Type, x: Value, y: Value, name: "add" | "sdiv" | "fmul"): Value[] {
  b.if(x, () => b.store(y, x));
  b.variable(type, b.add(x, y)).set(b.fadd(x, y));
  b.for({ from: x, to: y }, (i) => b.add(i, b.laneId()));
  const operation: (x: Value, y: Value) => Value = b[name];
  return [operation(x, y), b.add(b.threadId(), x), b.add(x, b.threadId()), b.load(type, x), b.sext(x, type)];
}
