// The intrinsics that belong to one vendor or target: their types and effects. What they compile to is in patterns/.

import { Op } from "./ops.js";
import { f16, f32, f64, i1, i16, i32, i64, pointerType, ptr, Space, type Type, vectorType, voidType } from "./types.js";

export interface Intrinsic {
  /** The `imm` of its nodes. */
  readonly id: number;
  readonly name: string;
  readonly result: Type;
  readonly params: readonly Type[];
  readonly hasEffects: boolean;
  /** The op that means the same in a function that keeps denormals. */
  readonly op?: Op;
}

const list: Intrinsic[] = [];
const byName = new Map<string, Intrinsic>();

export const intrinsics: readonly Intrinsic[] = list;

export function findIntrinsic(name: string): Intrinsic | undefined {
  return byName.get(name);
}

function define(name: string, result: Type, params: readonly Type[], hasEffects = false, op?: Op): void {
  const intrinsic = { id: list.length, name, result, params, hasEffects, op };
  list.push(intrinsic);
  byName.set(name, intrinsic);
}

const pure = (name: string, result: Type, ...params: Type[]) => define(`llvm.nvvm.${name}`, result, params);
const effect = (name: string, result: Type, ...params: Type[]) => define(`llvm.nvvm.${name}`, result, params, true);

const ROUNDINGS = ["rn", "rz", "rm", "rp"];
const INTEGERS = { i: i32, ui: i32, ll: i64, ull: i64 };

for (const [suffix, t] of [
  ["f", f32],
  ["ftz.f", f32],
  ["d", f64],
] as const) {
  for (const mode of ROUNDINGS) {
    for (const name of ["rcp", "sqrt"]) pure(`${name}.${mode}.${suffix}`, t, t);
    for (const name of ["add", "mul", "div"]) pure(`${name}.${mode}.${suffix}`, t, t, t);
    pure(`fma.${mode}.${suffix}`, t, t, t, t);
  }
  pure(`saturate.${suffix}`, t, t);
}

for (const mode of ROUNDINGS) {
  for (const [name, t] of Object.entries(INTEGERS)) {
    pure(`${name}2f.${mode}`, f32, t);
    pure(`${name}2d.${mode}`, f64, t);
    pure(`f2${name}.${mode}`, t, f32);
    pure(`f2${name}.${mode}.ftz`, t, f32);
    pure(`d2${name}.${mode}`, t, f64);
  }
  pure(`d2f.${mode}`, f32, f64);
  pure(`d2f.${mode}.ftz`, f32, f64);
}

const likeOp = (name: string, op: Op, t: Type, arity = 1) =>
  define(`llvm.nvvm.${name}`, t, new Array<Type>(arity).fill(t), false, op);

// NVVM's `round` takes ties to even.
for (const [name, op] of Object.entries({ floor: Op.Floor, ceil: Op.Ceil, trunc: Op.FTrunc, round: Op.Rint })) {
  likeOp(`${name}.f`, op, f32);
  likeOp(`${name}.d`, op, f64);
}
for (const [suffix, t] of Object.entries({ f: f32, d: f64, f16, f16x2: vectorType(f16, 2) })) {
  likeOp(`fmin.${suffix}`, Op.MinNum, t, 2);
  likeOp(`fmax.${suffix}`, Op.MaxNum, t, 2);
  if (t === f64) continue;
  likeOp(`fmin.nan.${suffix}`, Op.Minimum, t, 2);
  likeOp(`fmax.nan.${suffix}`, Op.Maximum, t, 2);
  if (t !== f32) likeOp(`fma.rn.${suffix}`, Op.Fma, t, 3);
}
likeOp("ex2.approx.f32", Op.Exp2Approx, f32);
const APPROXIMATIONS = { lg2: Op.Log2Approx, sin: Op.SinApprox, cos: Op.CosApprox, sqrt: Op.SqrtApprox };
for (const [name, op] of Object.entries({ ...APPROXIMATIONS, rsqrt: Op.RsqrtApprox }))
  likeOp(`${name}.approx.f`, op, f32);
for (const name of ["floor", "ceil", "trunc", "round"]) pure(`${name}.ftz.f`, f32, f32);
for (const name of ["lg2", "sin", "cos", "sqrt", "rsqrt", "rcp"]) pure(`${name}.approx.ftz.f`, f32, f32);
for (const name of ["fabs.ftz.f32", "ex2.approx.ftz.f32"]) pure(name, f32, f32);
for (const name of ["fmin.ftz.f", "fmax.ftz.f", "div.approx.f", "div.approx.ftz.f", "div.full", "div.full.ftz"])
  pure(name, f32, f32, f32);
for (const name of ["rcp.approx.ftz.d", "rsqrt.approx.d", "rsqrt.approx.ftz.d"]) pure(name, f64, f64);
for (const name of ["f2h.rn", "f2h.rn.ftz"]) pure(name, i16, f32);
pure("ex2.approx.f16", f16, f16);
pure("ex2.approx.v2f16", vectorType(f16, 2), vectorType(f16, 2));
pure("lohi.i2d", f64, i32, i32);
for (const name of ["d2i.lo", "d2i.hi"]) pure(name, i32, f64);
for (const name of ["mul24.i", "mul24.ui"]) pure(name, i32, i32, i32);
for (const name of ["prmt", "sad.i", "sad.ui", "idp4a.s.s", "idp4a.s.u", "idp4a.u.s", "idp4a.u.u"])
  pure(name, i32, i32, i32, i32);
for (const name of ["global", "shared", "const", "local"]) pure(`isspacep.${name}`, i1, ptr);

for (const name of ["warpsize", "nwarpid", "nsmid", "dynamic_smem_size"]) pure(`read.ptx.sreg.${name}`, i32);
for (const name of ["eq", "le", "lt", "ge", "gt"]) pure(`read.ptx.sreg.lanemask.${name}`, i32);
// These may change while a thread runs.
for (const name of ["warpid", "smid", "clock"]) effect(`read.ptx.sreg.${name}`, i32);
for (const name of ["clock64", "globaltimer"]) effect(`read.ptx.sreg.${name}`, i64);

for (const aligned of ["", ".aligned"]) {
  effect(`barrier.cta.sync${aligned}.all`, voidType, i32);
  effect(`barrier.cta.sync${aligned}.count`, voidType, i32, i32);
  effect(`barrier.cta.arrive${aligned}.count`, voidType, i32, i32);
}
effect("barrier.cta.red.popc.aligned.all", i32, i32, i1);
for (const name of ["and", "or"]) effect(`barrier.cta.red.${name}.aligned.all`, i1, i32, i1);
effect("bar.warp.sync", voidType, i32);
effect("activemask", i32);
effect("match.any.sync.i32", i32, i32, i32);
effect("match.any.sync.i64", i32, i32, i64);
for (const name of ["add", "min", "max", "umin", "umax", "and", "or", "xor"])
  effect(`redux.sync.${name}`, i32, i32, i32);
effect("nanosleep", voidType, i32);
effect("exit", voidType);

define("llvm.amdgcn.implicitarg.ptr", pointerType(Space.Constant), []);
define("llvm.amdgcn.ds.bpermute", i32, [i32, i32], true);
define("llvm.amdgcn.mbcnt.lo", i32, [i32, i32]);
define("llvm.amdgcn.mbcnt.hi", i32, [i32, i32]);
define("llvm.amdgcn.readlane.i32", i32, [i32, i32], true);
define("llvm.amdgcn.readfirstlane.i32", i32, [i32], true);
define("llvm.amdgcn.ballot.i32", i32, [i1], true);
define("llvm.amdgcn.ballot.i64", i64, [i1], true);
define("llvm.amdgcn.wavefrontsize", i32, []);
define("llvm.amdgcn.wave.barrier", voidType, [], true);
