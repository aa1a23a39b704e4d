// NVIDIA's intrinsics that mean something on any GPU, as plain operations. abi/calls.ts refuses the others.

import { makeAccess, Ordering, Scope } from "../../../ir/access.js";
import { constant, floatConstant, TRUE } from "../../../ir/constants.js";
import { flushByHand } from "../../../ir/denormals.js";
import type { Emitter } from "../../../ir/emitter.js";
import type { Node } from "../../../ir/module.js";
import { Flag, Op } from "../../../ir/ops.js";
import { f16, f32, f64, i32, i64, voidType } from "../../../ir/types.js";
import { FloatCondition, IntCondition, VoteMode } from "../../../ir/variants.js";
import { intrinsics } from "../../../ir/vendor.js";
import type { Isa } from "../isa/isa.js";
import { Mark } from "../select/marks.js";
import { laneId } from "./lanes.js";

type Expansion = (emit: Emitter, node: Node, isa: Isa) => Node;

const EXPANSIONS = new Map<string, Expansion>();

function define(names: string, expansion: Expansion): void {
  for (const name of names.split(" ")) EXPANSIONS.set(`llvm.nvvm.${name}`, expansion);
}

const as =
  (op: Op, flags = 0): Expansion =>
  (emit, { type, args }) =>
    emit.make(op, type, [...args], 0, flags);

const reciprocal =
  (flags: number): Expansion =>
  (emit, { type, args }) =>
    emit.binary(Op.FDiv, floatConstant(type, 1), args[0], flags);

/** The same with `.ftz`, which concerns only f32. */
const flushing =
  (expansion: Expansion): Expansion =>
  (emit, node, isa) => {
    const flush = (value: Node) => (value.type === f32 ? flushByHand(emit, value) : value);
    return flush(expansion(emit, { ...node, args: node.args.map(flush) }, isa));
  };

for (const [name, op] of Object.entries({ add: Op.FAdd, mul: Op.FMul, div: Op.FDiv, fma: Op.Fma, sqrt: Op.Sqrt })) {
  define(`${name}.rn.f ${name}.rn.d`, as(op));
}
define("rcp.rn.f rcp.rn.d", reciprocal(0));
define("rcp.approx.ftz.f", reciprocal(Flag.Approximate));
define("div.full", as(Op.FDiv));
// The hardware's reciprocal reads a denormal as zero, so a tiny divisor is scaled up, with the dividend.
define("div.approx.f", (emit, { args }) => {
  const isTiny = emit.fcmp(FloatCondition.Olt, emit.unary(Op.FAbs, args[1]), floatConstant(f32, 2 ** -126));
  const scale = emit.select(isTiny, floatConstant(f32, 2 ** 24), floatConstant(f32, 1));
  const [a, b] = args.map((arg) => emit.binary(Op.FMul, arg, scale));
  return emit.binary(Op.FDiv, a, b, Flag.Approximate);
});
define("div.approx.ftz.f", flushing(as(Op.FDiv, Flag.Approximate)));
define("lg2.approx.ftz.f", as(Op.Log2Approx, Mark.Flushes));
define("ex2.approx.ftz.f32", as(Op.Exp2Approx, Mark.Flushes));
define("sin.approx.ftz.f", as(Op.SinApprox));
define("cos.approx.ftz.f", as(Op.CosApprox));
define("sqrt.approx.ftz.f", as(Op.SqrtApprox, Mark.Flushes));
define("rsqrt.approx.ftz.f", as(Op.RsqrtApprox, Mark.Flushes));
define("rsqrt.approx.ftz.d", (emit, { args }) => emit.unary(Op.RsqrtApprox, flushByHand(emit, args[0])));
define("rcp.approx.ftz.d", (emit, { args }) =>
  flushByHand(emit, emit.binary(Op.FDiv, floatConstant(f64, 1), flushByHand(emit, args[0]))),
);
define("rsqrt.approx.d", (emit, { args }) => emit.binary(Op.FDiv, floatConstant(f64, 1), emit.unary(Op.Sqrt, args[0])));
define("saturate.f saturate.d", (emit, { type, args: [x] }) => {
  const [zero, one] = [floatConstant(type, 0), floatConstant(type, 1)];
  return emit.select(emit.fcmp(FloatCondition.Ogt, x, zero), emit.binary(Op.MinNum, x, one), zero);
});

define("i2f.rn ll2f.rn i2d.rn ll2d.rn", as(Op.SIToFP));
define("ui2f.rn ull2f.rn ui2d.rn ull2d.rn", as(Op.UIToFP));
define("d2f.rn", as(Op.FPTrunc));
define("f2h.rn", (emit, { type, args }) => emit.cast(Op.BitCast, emit.cast(Op.FPTrunc, args[0], f16), type));
for (const [mode, round] of Object.entries({ rn: Op.Rint, rz: Op.FTrunc, rm: Op.Floor, rp: Op.Ceil })) {
  for (const [names, op] of [
    ["f2i d2i f2ll d2ll", Op.FPToSISat] as const,
    ["f2ui d2ui f2ull d2ull", Op.FPToUISat] as const,
  ]) {
    define(names.replace(/\w+/g, `$&.${mode}`), (emit, { type, args: [x] }) => {
      const integer = emit.cast(op, emit.unary(round, x), type);
      if (type === i32 && x.type === f32) return integer;
      // From a double, or to 64 bits, PTX takes a NaN to the top bit alone.
      return emit.select(emit.fcmp(FloatCondition.Uno, x, x), constant(type, 1n << BigInt(type.bits - 1)), integer);
    });
  }
}

for (const [name, op] of Object.entries({ floor: Op.Floor, ceil: Op.Ceil, trunc: Op.FTrunc, round: Op.Rint })) {
  define(`${name}.ftz.f`, flushing(as(op)));
}
define("fmin.ftz.f", flushing(as(Op.MinNum)));
define("fmax.ftz.f", flushing(as(Op.MaxNum)));
define("fabs.ftz.f32", flushing(as(Op.FAbs)));
for (const { name } of intrinsics) {
  const plain = EXPANSIONS.get(name.replace(".ftz", ""));
  if (plain && !EXPANSIONS.has(name)) EXPANSIONS.set(name, flushing(plain));
}

define("lohi.i2d", (emit, { args: [low, high] }) => {
  const top = emit.binary(Op.Shl, emit.resize(high, i64), 32);
  return emit.cast(Op.BitCast, emit.binary(Op.Or, emit.resize(low, i64), top), f64);
});
for (const [name, shift] of Object.entries({ lo: 0, hi: 32 })) {
  define(`d2i.${name}`, (emit, { args }) =>
    emit.resize(emit.binary(Op.LShr, emit.cast(Op.BitCast, args[0], i64), shift), i32),
  );
}
for (const [sign, back, less] of [
  ["i", Op.AShr, IntCondition.Slt] as const,
  ["ui", Op.LShr, IntCondition.Ult] as const,
]) {
  define(`mul24.${sign}`, (emit, { args }) => {
    const [a, b] = args.map((arg) => emit.binary(back, emit.binary(Op.Shl, arg, 8), 8));
    return emit.binary(Op.Mul, a, b);
  });
  define(`sad.${sign}`, (emit, { args: [a, b, c] }) => {
    const distance = emit.select(emit.icmp(less, a, b), emit.binary(Op.Sub, b, a), emit.binary(Op.Sub, a, b));
    return emit.binary(Op.Add, distance, c);
  });
}

define("read.ptx.sreg.warpsize", () => constant(i32, 32));
define("activemask", (emit) => emit.make(Op.Vote, i32, [constant(i32, -1), TRUE], VoteMode.Ballot));
// Each is some bits moved up by the lane's number, or the opposite of that.
const LANE_MASKS = { eq: [1, 0], ge: [-1, 0], gt: [-2, 0], lt: [-1, -1], le: [-2, -1] };
for (const [name, [bits, flip]] of Object.entries(LANE_MASKS)) {
  define(`read.ptx.sreg.lanemask.${name}`, (emit, _, isa) =>
    emit.binary(Op.Xor, emit.binary(Op.Shl, constant(i32, bits), laneId(emit, isa)), flip),
  );
}
// A wave's lanes are in step, so it is enough that no access moves past this.
const inStep: Expansion = (emit) => {
  const fence = emit.append(Op.Fence, voidType, []);
  fence.access = makeAccess(1, Ordering.AcqRel, Scope.Thread);
  return fence;
};
define("bar.warp.sync", inStep);
EXPANSIONS.set("llvm.amdgcn.wave.barrier", inStep);

export function isAvailable({ imm }: Node): boolean {
  const { name } = intrinsics[imm];
  return name.startsWith("llvm.amdgcn.") || EXPANSIONS.has(name);
}

export function lowerNvvm(emit: Emitter, node: Node, isa: Isa): Node | undefined {
  return EXPANSIONS.get(intrinsics[node.imm].name)?.(emit, node, isa);
}
