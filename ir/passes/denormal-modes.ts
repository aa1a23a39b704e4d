// Makes each function's denormal modes come true. Afterwards its attributes name the mode that the hardware is to run it
// in, which never flushes more than was asked for, and the rest of the flushing is in its instructions.

import { CallGraph } from "../analysis/call-graph.js";
import { Flag } from "../core/flags.js";
import { Property } from "../core/intrinsic-records.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { Func, Module, Node } from "../core/module.js";
import { hasTrait, Op, opSet, Trait } from "../core/ops.js";
import { bf16, f32, Kind, type Type } from "../core/types.js";
import {
  type DenormalMode,
  denormalMode,
  FLUSHING,
  flushByHand,
  IEEE,
  isSameMode,
  MODE_TYPES,
  setDenormalMode,
  within,
} from "../edit/denormals.js";
import { Emitter, rewrite } from "../edit/emitter.js";
import { mapList } from "../support/lists.js";

/** How a target's hardware flushes. */
export interface Flushing {
  /** Whether a kernel and all that it calls run in one mode, which intrinsics can't leave. */
  readonly isPerKernel: boolean;
  /** Whether an op's instructions follow the mode for floats of that type. */
  follows(op: Op, type: Type): boolean;
  /** Intrinsics that must keep f32 denormals, but are made of ops that follow the mode. Their function flushes by hand. */
  readonly boundToMode?: readonly string[];
  /** The ops that have instructions for bfloat. The others are done in f32, which must then keep its denormals. */
  readonly onBfloats?: readonly Op[];
}

/** What any hardware that flushes has an instruction for, or makes of those alone. */
export const ARITHMETIC = opSet(
  ...[Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.Fma, Op.FMulAdd, Op.Sqrt, Op.MinNum, Op.MaxNum, Op.Canonicalize, Op.FCmp],
  ...[Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.Round, Op.FPExt, Op.FPTrunc],
  ...[Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox],
);

/** With `afn`, an f32 one of these is made of the hardware's approximations. */
const APPROXIMABLE = opSet(Op.Exp, Op.Exp2, Op.Log, Op.Exp10, Op.Log2, Op.Log10, Op.Sin, Op.Cos, Op.Tan);
/** The others only move bits, or give the same for a denormal as for zero. */
export const HAS_MODE = ARITHMETIC.map((isIn, op) => isIn | Number(hasTrait(op, Trait.Maths)));
for (const op of [Op.FRem, Op.Minimum, Op.Maximum]) HAS_MODE[op] = 1;

/** These may give an operand as it is. */
const SELECTS = opSet(Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum);

/** An intrinsic that follows the mode does so as a product does. */
const opOf = ({ op, imm, aux }: Node): Op =>
  op === Op.Reduce ? imm : op === Op.Intrinsic && (aux as Intrinsic).has(Property.FollowsMode) ? Op.FMul : op;
const hasAttribute = ({ attributes }: Func) =>
  attributes.has("denormal-fp-math") || attributes.has("denormal-fp-math-f32");

interface Plan {
  readonly wanted: DenormalMode;
  /** By the hardware. */
  flushes: boolean;
}

export function applyDenormalModes(module: Module, hardware: Flushing | undefined): void {
  const defined = module.functions.filter(({ blocks }) => blocks.length > 0);
  if (!defined.some(hasAttribute)) return;
  const graph = new CallGraph(module);
  const reach = new Map(
    defined.filter(({ isKernel }) => isKernel).map((kernel) => [kernel, graph.reachedFrom([kernel])]),
  );
  const [singles, others] = MODE_TYPES.map((sort) => planFor(defined, reach, sort, hardware));
  for (const fn of defined) {
    const planOf = (type: Type) => (type === f32 ? singles : others).get(fn) as Plan;
    if (MODE_TYPES.some((sort) => !isSameMode(planOf(sort).wanted, IEEE))) flushTheRest(fn, planOf, hardware);
    const modeOf = (type: Type) => {
      const { wanted, flushes } = planOf(type);
      // A function that stays dynamic may be inlined into one that flushes.
      const staysDynamic =
        wanted.input === "dynamic" && wanted.output === "dynamic" && !needsDenormals(fn, type, wanted, hardware);
      return flushes ? FLUSHING : staysDynamic ? wanted : IEEE;
    };
    for (const sort of MODE_TYPES) setDenormalMode(fn, sort, modeOf(sort));
  }
}

function planFor(
  defined: readonly Func[],
  reach: ReadonlyMap<Func, ReadonlySet<Func>>,
  sort: Type,
  hardware: Flushing | undefined,
): Map<Func, Plan> {
  // Undefined where a function's kernels differ.
  const environments = new Map<Func, DenormalMode | undefined>();
  for (const [kernel, reached] of reach) {
    const mode = within(denormalMode(kernel, sort), IEEE);
    for (const fn of reached) {
      const known = environments.has(fn) ? environments.get(fn) : mode;
      environments.set(fn, known && isSameMode(known, mode) ? known : undefined);
    }
  }
  const plans = new Map<Func, Plan>();
  const keepers = new Set<Func>();
  for (const fn of defined) {
    const own = denormalMode(fn, sort);
    const wanted = within(own, environments.get(fn) ?? own);
    const flushes = hardware !== undefined && isSameMode(wanted, FLUSHING);
    plans.set(fn, { wanted, flushes: flushes && !(sort === f32 && isBoundToMode(fn, hardware)) });
    if (hardware?.isPerKernel && needsDenormals(fn, sort, wanted, hardware)) keepers.add(fn);
  }
  if (!hardware?.isPerKernel) return plans;
  for (const [kernel, reached] of reach) {
    const asks = isSameMode(denormalMode(kernel, sort), FLUSHING);
    if (asks && ![...reached].some((fn) => keepers.has(fn))) continue;
    for (const fn of reached) (plans.get(fn) as Plan).flushes = false;
  }
  return plans;
}

const isBfloat = ({ type }: Node) => type.scalar === bf16;
const hasBfloats = (node: Node) => isBfloat(node) || node.args.some(isBfloat);
/** Between bfloat and f32. It is done on the bits, or by an instruction that never flushes. */
const movesBfloat = (node: Node) =>
  node.op === Op.FPExt
    ? node.type.scalar === f32 && isBfloat(node.args[0])
    : node.op === Op.FPTrunc && isBfloat(node) && node.args[0].type.scalar === f32;

function computesBfloatInF32(node: Node, hardware: Flushing | undefined): boolean {
  const op = opOf(node);
  return HAS_MODE[op] === 1 && hasBfloats(node) && !movesBfloat(node) && !hardware?.onBfloats?.includes(op);
}

function isBoundToMode({ blocks }: Func, hardware: Flushing): boolean {
  const isBound = (node: Node) =>
    opOf(node) === Op.Intrinsic
      ? hardware.boundToMode?.includes((node.aux as Intrinsic).name)
      : computesBfloatInF32(node, hardware);
  return blocks.some(({ nodes }) => nodes.some(isBound));
}

/** Whether the function would go wrong on hardware that flushes. */
function needsDenormals({ blocks }: Func, sort: Type, wanted: DenormalMode, hardware: Flushing | undefined): boolean {
  const mayFlush = isSameMode(within(wanted, FLUSHING), FLUSHING);
  const isOfSort = ({ type: { scalar } }: Node) => scalar.kind === Kind.Float && (scalar === f32) === (sort === f32);
  const keeps = (node: Node) => {
    if (sort === f32 && computesBfloatInF32(node, hardware)) return true;
    const concerned = isOfSort(node) || node.args.some(isOfSort);
    if (opOf(node) !== Op.Intrinsic) return concerned && !mayFlush && HAS_MODE[opOf(node)] === 1;
    const intrinsic = node.aux as Intrinsic;
    return (
      (concerned && intrinsic.has(Property.KeepsDenormals)) ||
      (sort !== f32 && intrinsic.has(Property.KeepsHalfDenormals))
    );
  };
  return blocks.some(({ nodes }) => nodes.some(keeps));
}

function flushTheRest(fn: Func, planOf: (type: Type) => Plan, hardware: Flushing | undefined): void {
  const emit = new Emitter(fn);
  // The values that are no denormals, each with what serves as well for hardware that flushes its inputs.
  const flushed = new Map<Node, Node>();
  const flush = (node: Node, value: Node, side: keyof DenormalMode) => {
    const type = value.type.scalar;
    if (type.kind !== Kind.Float) return value;
    const { wanted, flushes } = planOf(type);
    const isApproximate = type === f32 && APPROXIMABLE[node.op] && node.flags & Flag.Approximate;
    const follows = flushes && type !== bf16 && (isApproximate || hardware?.follows(opOf(node), type));
    if (follows && !movesBfloat(node)) {
      if (side === "output" && !SELECTS[opOf(node)]) flushed.set(value, value);
      return (side === "input" && flushed.get(value)) || value;
    }
    if (flushed.has(value)) return value;
    const result = follows ? emit.unary(Op.Canonicalize, value) : flushByHand(emit, value, wanted[side]);
    if (result !== value) flushed.set(result, follows ? value : result);
    return result;
  };
  rewrite(emit, (node) => {
    if (!HAS_MODE[opOf(node)]) return node;
    const args = mapList(node.args, (arg) => flush(node, arg, "input"));
    const computed = emit.make(node.op, node.type, args, node.imm, node.flags);
    computed.aux = node.aux;
    computed.name = node.name;
    return flush(node, computed, "output");
  });
}
