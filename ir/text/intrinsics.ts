// What each intrinsic that we know means, as ops. Names are without `llvm.` and without their type suffixes.
// A recipe needn't check types that the verifier will check in the ops that it makes.

import { makeAccess, Ordering, Scope } from "../access.js";
import { constant, floatConstant, isSmall, isValue, undef } from "../constants.js";
import type { Emitter } from "../emitter.js";
import type { DataLayout } from "../layout.js";
import type { Node, ParamAttributes } from "../module.js";
import { Flag, OP_NAMES, Op } from "../ops.js";
import { f16, f32, i1, i32, i64, Kind, pointerType, Space, structType, type Type, voidType } from "../types.js";
import { AtomicOp, IntCondition, VARIANT_NAMES, VoteMode } from "../variants.js";
import { findIntrinsic, type Intrinsic } from "../vendor.js";
import {
  integerPower,
  pair,
  scaleByPowerOfTwo,
  shuffle,
  shuffleAndTest,
  splitExponent,
  splitFraction,
} from "./expansions.js";
import { BARRIER, MULHI_SUFFIXES, TWINS } from "./twins.js";

interface Call {
  readonly type: Type;
  readonly args: Node[];
  readonly params: readonly ParamAttributes[];
  readonly flags: number;
  readonly layout: DataLayout;
  /** The message goes after the intrinsic's name. */
  fail(message: string): never;
}

/** Returns undefined, having made nothing, for types that it doesn't support. */
type Expansion = (emit: Emitter, call: Call) => Node | undefined;

export interface Recipe {
  /** How many arguments it takes. */
  readonly least: number;
  readonly most: number;
  readonly expand: Expansion;
}

/** `arity` is the number of arguments, or its least and most. */
function recipeOf(arity: number | number[], expand: Expansion): Recipe {
  const [least, most = least] = [arity].flat();
  return { least, most, expand };
}

/** For hints and markers, which change nothing that a program computes. */
export const IGNORED: Recipe = recipeOf(0, () => undefined);

const IGNORED_NAMES =
  /^llvm\.(?:lifetime|dbg|invariant|experimental\.(?:noalias|convergence)|assume|donothing|sideeffect|prefetch|var\.annotation|fake\.use|pseudoprobe|stackrestore|amdgcn\.(?:sched|iglp))(?:\.|$)/;
/** Only a typed pointer has more after its number, so that a mode such as `.f4e` is no type. */
const TYPE_SUFFIX = /\.(?:v\d+)?(?:(?:[if]|bf|ppcf)\d+|p\d+\w*)$/;

const recipes = new Map<string, Recipe>();

export function findRecipe(fullName: string): Recipe | undefined {
  if (IGNORED_NAMES.test(fullName)) return IGNORED;
  for (let name = fullName.slice("llvm.".length); ; name = name.replace(TYPE_SUFFIX, "")) {
    const recipe = recipes.get(name) ?? vendorRecipe(RENAMED.get(name) ?? name);
    if (recipe || name.length > 200 || !TYPE_SUFFIX.test(name)) return recipe;
  }
}

const RENAMED = new Map(
  Object.entries({
    "nvvm.fabs.ftz.f": "nvvm.fabs.ftz.f32",
    "nvvm.ex2.approx.f": "nvvm.ex2.approx.f32",
    "nvvm.ex2.approx.ftz.f": "nvvm.ex2.approx.ftz.f32",
    "nvvm.ex2.approx.f16x2": "nvvm.ex2.approx.v2f16",
    "nvvm.barrier": "nvvm.barrier.cta.sync.aligned.count",
    "nvvm.barrier.sync": "nvvm.barrier.cta.sync.all",
    "nvvm.barrier.sync.cnt": "nvvm.barrier.cta.sync.count",
  }),
);

function vendorRecipe(name: string): Recipe | undefined {
  const intrinsic = findIntrinsic(`llvm.${name}`);
  return (
    intrinsic &&
    recipeOf(intrinsic.params.length, (emit, { args, flags }) =>
      vendor(emit, intrinsic, args, intrinsic.op === undefined ? 0 : flags),
    )
  );
}

function vendor(emit: Emitter, intrinsic: Intrinsic | undefined, args: Node[], flags = 0): Node | undefined {
  return intrinsic && emit.make(Op.Intrinsic, intrinsic.result, args, intrinsic.id, flags);
}

function define(names: string, arity: number | number[], expand: Expansion): void {
  const recipe = recipeOf(arity, expand);
  for (const name of names.split(" ")) recipes.set(name, recipe);
}

/** One op, over the first `kept` arguments. */
function plain(names: string, op: Op, arity: number | number[], imm = 0, kept = Number.POSITIVE_INFINITY): void {
  define(names, arity, (emit, { type, args, flags }) =>
    emit.make(op, type, kept < args.length ? args.slice(0, kept) : args, imm, flags),
  );
}

function immediate(call: Call, index: number): number {
  if (!isSmall(call.args[index])) call.fail(`needs a constant as its argument ${index + 1}`);
  return call.args[index].imm;
}

// LLVM's own.

for (const { name, op, arity, imm } of TWINS) {
  if (!findIntrinsic(`llvm.${name}`)) plain(name, op, arity, imm);
  if (op === Op.Reduce)
    plain(`experimental.${arity === 2 ? name.replace("reduce", "reduce.v2") : name}`, op, arity, imm);
}
for (const op of [Op.Abs, Op.Ctlz, Op.Cttz]) plain(OP_NAMES[op], op, [1, 2], 0, 1);
plain("nearbyint roundeven", Op.Rint, 1);
plain("minimumnum", Op.MinNum, 2);
plain("maximumnum", Op.MaxNum, 2);
plain("debugtrap ubsantrap", Op.Trap, [0, 1], 0, 0);
define("is.fpclass", 2, (emit, call) => emit.make(Op.IsFPClass, call.type, [call.args[0]], immediate(call, 1)));
define("lround llround", 1, (emit, { type, args }) => emit.make(Op.FPToSI, type, [emit.unary(Op.Round, args[0])]));
define("lrint llrint", 1, (emit, { type, args }) => emit.make(Op.FPToSI, type, [emit.unary(Op.Rint, args[0])]));
define("convert.from.fp16 nvvm.h2f", 1, (emit, { type, args }) =>
  emit.make(Op.FPExt, type, [emit.make(Op.BitCast, f16, args)]),
);
define("convert.to.fp16", 1, (emit, { type, args }) => emit.make(Op.BitCast, type, [emit.make(Op.FPTrunc, f16, args)]));
define("expect expect.with.probability ssa.copy annotation ptr.annotation launder.invariant.group strip.invariant.group", [
  1, 5,
], (_, { args }) => args[0]);
// With `stackrestore` ignored, a variable-size alloca lasts until its function returns.
define("stacksave", 0, (_, { type }) => (type.kind === Kind.Pointer ? constant(type, 0) : undefined));
define("readcyclecounter", 0, (emit) => vendor(emit, findIntrinsic("llvm.nvvm.read.ptx.sreg.clock64"), []));
define("powi", 2, (emit, { args, flags }) => integerPower(emit, args[0], args[1], flags));
define("ldexp", 2, (emit, { args }) => scaleByPowerOfTwo(emit, args[0], args[1]));
define("frexp", 1, (emit, { type, args }) => splitExponent(emit, args[0], type));
define("modf", 1, (emit, { args }) => splitFraction(emit, args[0]));
define("sincos", 1, (emit, { args, flags }) =>
  pair(emit, emit.unary(Op.Sin, args[0], flags), emit.unary(Op.Cos, args[0], flags)),
);
define("is.constant", 1, () => constant(i1, 0));
define("objectsize", [2, 4], (_, call) =>
  call.type.kind === Kind.Int ? constant(call.type, immediate(call, 1) ? 0 : -1) : undefined);
define("ptrmask", 2, (emit, { args: [pointer, mask] }) => {
  const address = emit.make(Op.PtrToInt, mask.type, [pointer]);
  return emit.offset(pointer, emit.binary(Op.Sub, emit.binary(Op.And, address, mask), address));
});

for (const op of [Op.MemCpy, Op.MemMove, Op.MemSet]) {
  define(`${OP_NAMES[op]} ${OP_NAMES[op]}.inline`, [4, 5], (emit, call) => {
    const { args, params } = call;
    // Before LLVM 7, the alignment was an argument.
    const stated = args.length === 5 ? immediate(call, 3) || 1 : 1;
    if (stated < 0 || (stated & (stated - 1)) !== 0) call.fail("needs an alignment that is a power of two");
    const sourceAlign = op === Op.MemSet ? 0 : Math.min(params[1].align ?? stated, 2 ** 30);
    const flags = immediate(call, args.length - 1) ? Flag.Volatile : 0;
    const node = emit.make(op, voidType, args.slice(0, 3), sourceAlign, flags);
    node.access = makeAccess(params[0].align ?? stated);
    return node;
  });
}

// NVIDIA's.

for (const suffix of Object.values(MULHI_SUFFIXES)) {
  plain(`nvvm.mulhi.${suffix}`, Op.MulHiS, 2);
  plain(`nvvm.mulhi.u${suffix}`, Op.MulHiU, 2);
  plain(`nvvm.min.${suffix}`, Op.SMin, 2);
  plain(`nvvm.min.u${suffix}`, Op.UMin, 2);
  plain(`nvvm.max.${suffix}`, Op.SMax, 2);
  plain(`nvvm.max.u${suffix}`, Op.UMax, 2);
  plain(`nvvm.abs.${suffix}`, Op.Abs, 1);
}
plain("nvvm.fabs nvvm.fabs.f nvvm.fabs.d nvvm.fabs.f16x2", Op.FAbs, 1);
plain("nvvm.sqrt.f", Op.Sqrt, 1);
plain("nvvm.brev32 nvvm.brev64", Op.BitReverse, 1);
plain("nvvm.bitcast.f2i nvvm.bitcast.i2f nvvm.bitcast.ll2d nvvm.bitcast.d2ll", Op.BitCast, 1);
define("nvvm.clz.i nvvm.clz.ll", 1, (emit, { args }) => emit.resize(emit.unary(Op.Ctlz, args[0]), i32));
define("nvvm.popc.i nvvm.popc.ll", 1, (emit, { args }) => emit.resize(emit.unary(Op.Ctpop, args[0]), i32));

function rotate(emit: Emitter, op: Op, value: Node, amount: Node): Node {
  return emit.make(op, value.type, [value, value, emit.resize(amount, value.type)]);
}
define("nvvm.rotate.b32 nvvm.rotate.b64", 2, (emit, { args }) => rotate(emit, Op.FShl, args[0], args[1]));
define("nvvm.rotate.right.b64", 2, (emit, { args }) => rotate(emit, Op.FShr, args[0], args[1]));
define("nvvm.swap.lo.hi.b64", 1, (emit, { args }) => rotate(emit, Op.FShl, args[0], constant(i64, 32)));

for (const space of ["global", "shared", "constant", "local"]) {
  define(`nvvm.ptr.${space}.to.gen nvvm.ptr.gen.to.${space}`, 1, (emit, { type, args }) =>
    emit.cast(Op.AddrSpaceCast, args[0], type),
  );
}

/** The forms from before Volta have no mask: the threads that are active take part. */
function withMask(emit: Emitter, args: Node[], count: number): Node[] {
  const active = args.length < count && vendor(emit, findIntrinsic("llvm.nvvm.activemask"), []);
  return active ? [active, ...args] : args;
}

for (const [mode, name] of VARIANT_NAMES[Op.WarpShuffle]?.entries() ?? []) {
  for (const [family, arity] of Object.entries({ "nvvm.shfl.sync": 4, "nvvm.shfl": 3 })) {
    const [first, second] = [`${family}.${name}.i32`, `${family}.${name}.f32`];
    define(`${first} ${second}`, arity, (emit, { args }) => shuffle(emit, mode, withMask(emit, args, 4)));
    define(`${first}p ${second}p`, arity, (emit, { args }) => shuffleAndTest(emit, mode, withMask(emit, args, 4)));
  }
}
for (const [mode, name] of VARIANT_NAMES[Op.Vote]?.entries() ?? []) {
  define(`nvvm.vote.${name}`, 1, (emit, { type, args }) => emit.make(Op.Vote, type, withMask(emit, args, 2), mode));
}

/** In NVIDIA's own dialect the mode is the second argument, numbered as ours are. */
function modeOf(call: Call): number {
  const mode = immediate(call, 1);
  return mode >= 0 && mode < 4 ? mode : call.fail("needs a mode from 0 to 3 as its argument 2");
}
define("nvvm.shfl.sync.i32", 5, (emit, call) => shuffleAndTest(emit, modeOf(call), call.args.toSpliced(1, 1)));
define("nvvm.vote.sync", 3, (emit, call) => {
  const isBallot = modeOf(call) === VoteMode.Ballot;
  const vote = emit.make(Op.Vote, isBallot ? i32 : i1, call.args.toSpliced(1, 1), modeOf(call));
  return isBallot ? pair(emit, vote, undef(i1)) : pair(emit, undef(i32), vote);
});

plain("nvvm.barrier0 cuda.syncthreads amdgcn.s.barrier", Op.Barrier, 0);
define(`${BARRIER} nvvm.bar.sync nvvm.barrier.n`, 1, (emit, { args }) =>
  isValue(args[0], 0) ? emit.make(Op.Barrier, voidType, []) : vendor(emit, findIntrinsic(`llvm.${BARRIER}`), args),
);
for (const name of ["popc", "and", "or"]) {
  define(`nvvm.barrier0.${name}`, 1, (emit, { args }) => {
    const intrinsic = findIntrinsic(`llvm.nvvm.barrier.cta.red.${name}.aligned.all`);
    const result = vendor(emit, intrinsic, [constant(i32, 0), emit.icmp(IntCondition.Ne, args[0], 0)]);
    return result && emit.resize(result, i32);
  });
}

const FENCES = {
  "membar.cta": Scope.Block,
  "fence.sc.cluster": Scope.Cluster,
  "membar.gl": Scope.Device,
  "membar.sys": Scope.System,
};
for (const [name, scope] of Object.entries(FENCES)) {
  define(`nvvm.${name}`, 0, (emit) => {
    const node = emit.make(Op.Fence, voidType, []);
    node.access = makeAccess(1, Ordering.SeqCst, scope);
    return node;
  });
}

for (const sort of ["i", "f", "p"]) {
  define(`nvvm.ldg.global.${sort} nvvm.ldu.global.${sort}`, [1, 2], (emit, { type, args, layout }) => {
    if (type === voidType) return undefined;
    const stated = args[1]?.op === Op.Const ? args[1].imm : 0;
    const address = emit.cast(Op.AddrSpaceCast, args[0], pointerType(Space.Global));
    const node = emit.load(type, address, stated > 0 ? stated & -stated : layout.alignOf(type));
    node.flags = Flag.Invariant;
    return node;
  });
}

/** PTX's `atom` is relaxed unless it says otherwise. */
function relaxed(node: Node, { type, layout }: Call, scope: Scope): Node {
  node.access = makeAccess(layout.alignOf(type), Ordering.Monotonic, scope);
  return node;
}

function atomic(name: string, op: AtomicOp, scope: Scope): void {
  define(`nvvm.atomic.${name}`, 2, (emit, call) =>
    relaxed(emit.make(Op.AtomicRMW, call.type, call.args, op), call, scope),
  );
}

atomic("load.add", AtomicOp.FAdd, Scope.Device);
atomic("load.inc.32", AtomicOp.UIncWrap, Scope.Device);
atomic("load.dec.32", AtomicOp.UDecWrap, Scope.Device);
const SCOPED_ATOMICS = {
  add: AtomicOp.Add,
  exch: AtomicOp.Xchg,
  max: AtomicOp.Max,
  min: AtomicOp.Min,
  inc: AtomicOp.UIncWrap,
  dec: AtomicOp.UDecWrap,
  and: AtomicOp.And,
  or: AtomicOp.Or,
  xor: AtomicOp.Xor,
};
for (const [suffix, scope] of Object.entries({ cta: Scope.Block, sys: Scope.System })) {
  for (const [name, op] of Object.entries(SCOPED_ATOMICS)) atomic(`${name}.gen.i.${suffix}`, op, scope);
  atomic(`add.gen.f.${suffix}`, AtomicOp.FAdd, scope);
  define(`nvvm.atomic.cas.gen.i.${suffix}`, 3, (emit, call) => {
    const both = emit.make(Op.CmpXchg, structType([call.args[1].type, i1]), call.args, Ordering.Monotonic);
    return emit.extractValue(relaxed(both, call, scope), 0);
  });
}

// AMD's.

for (const [imm, axis] of VARIANT_NAMES[Op.ThreadId]?.entries() ?? []) {
  plain(`amdgcn.workitem.id.${axis}`, Op.ThreadId, 0, imm);
  plain(`amdgcn.workgroup.id.${axis}`, Op.BlockId, 0, imm);
}
plain("amdgcn.exp2.f32", Op.Exp2Approx, 1);
plain("amdgcn.log.f32", Op.Log2Approx, 1);
plain("amdgcn.sqrt.f32", Op.SqrtApprox, 1);
plain("amdgcn.rsq.f32", Op.RsqrtApprox, 1);
define("amdgcn.rcp.f32", 1, (emit, { args, flags }) =>
  emit.binary(Op.FDiv, floatConstant(f32, 1), args[0], flags | Flag.Reciprocal | Flag.Approximate),
);
// These take their angle in whole turns.
for (const [name, op] of Object.entries({ sin: Op.SinApprox, cos: Op.CosApprox })) {
  define(`amdgcn.${name}.f32`, 1, (emit, { args, flags }) =>
    emit.unary(op, emit.binary(Op.FMul, args[0], floatConstant(f32, 2 * Math.PI), flags), flags),
  );
}
