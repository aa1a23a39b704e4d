// Makes each function's denormal modes come true. Afterwards its attributes name the mode that the hardware is to run it
// in, which never flushes more than was asked for, and the rest of the flushing is in its instructions.

import { Property } from "../core/intrinsic-records.js";
import type { Intrinsic } from "../core/intrinsics.js";
import { Func, type Module, type Node } from "../core/module.js";
import { Flag, Op, opSet } from "../core/ops.js";
import { f32, Kind, type Type } from "../core/types.js";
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
}

/** What any hardware that flushes has an instruction for, or makes of those alone. */
export const ARITHMETIC = opSet(
  ...[Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.Fma, Op.FMulAdd, Op.Sqrt, Op.MinNum, Op.MaxNum, Op.Canonicalize, Op.FCmp],
  ...[Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.Round, Op.FPExt, Op.FPTrunc],
  ...[Op.Exp2Approx, Op.Log2Approx, Op.SinApprox, Op.CosApprox, Op.SqrtApprox, Op.RsqrtApprox],
);

/** With `afn`, an f32 one of these is made of the hardware's approximations. */
const APPROXIMABLE = opSet(Op.Exp, Op.Exp2, Op.Log, Op.Log2, Op.Sin, Op.Cos);
/** The others only move bits, or give the same for a denormal as for zero. */
const HAS_MODE = ARITHMETIC.map((isIn, op) => isIn | APPROXIMABLE[op]);
for (const op of [Op.FRem, Op.Minimum, Op.Maximum, Op.Tanh, Op.Pow]) HAS_MODE[op] = 1;

const opOf = ({ op, imm }: Node): Op => (op === Op.Reduce ? imm : op);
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
  const reach = reachOfKernels(defined);
  const [singles, others] = MODE_TYPES.map((sort) => planFor(defined, reach, sort, hardware));
  for (const fn of defined) {
    const planOf = (type: Type) => (type === f32 ? singles : others).get(fn) as Plan;
    if (MODE_TYPES.some((sort) => !isSameMode(planOf(sort).wanted, IEEE))) flushTheRest(fn, planOf, hardware);
    const modeOf = (type: Type) => {
      const { wanted, flushes } = planOf(type);
      // A function that stays dynamic may be inlined into one that flushes.
      const staysDynamic =
        wanted.input === "dynamic" && wanted.output === "dynamic" && !needsDenormals(fn, type, wanted);
      return flushes ? FLUSHING : staysDynamic ? wanted : IEEE;
    };
    for (const sort of MODE_TYPES) setDenormalMode(fn, sort, modeOf(sort));
  }
}

/** Each kernel, with itself and all that it may call. */
function reachOfKernels(defined: readonly Func[]): Map<Func, Set<Func>> {
  const named = new Map(defined.map((fn) => [fn, new Set<Func>()]));
  for (const [{ blocks }, callees] of named) {
    for (const { nodes } of blocks) {
      for (const { args } of nodes) {
        for (const { aux } of args) if (aux instanceof Func && named.has(aux)) callees.add(aux);
      }
    }
  }
  const reach = new Map(defined.filter(({ isKernel }) => isKernel).map((kernel) => [kernel, new Set([kernel])]));
  for (const reached of reach.values()) {
    for (const fn of reached) for (const callee of named.get(fn) ?? []) reached.add(callee);
  }
  return reach;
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
    plans.set(fn, { wanted, flushes: flushes && !(sort === f32 && callsAny(fn, hardware.boundToMode)) });
    if (hardware?.isPerKernel && needsDenormals(fn, sort, wanted)) keepers.add(fn);
  }
  if (!hardware?.isPerKernel) return plans;
  for (const [kernel, reached] of reach) {
    const asks = isSameMode(denormalMode(kernel, sort), FLUSHING);
    if (asks && ![...reached].some((fn) => keepers.has(fn))) continue;
    for (const fn of reached) (plans.get(fn) as Plan).flushes = false;
  }
  return plans;
}

function callsAny({ blocks }: Func, names: readonly string[] | undefined): boolean {
  const isNamed = ({ op, aux }: Node) => op === Op.Intrinsic && names?.includes((aux as Intrinsic).name);
  return names !== undefined && blocks.some(({ nodes }) => nodes.some(isNamed));
}

/** Whether the function would go wrong on hardware that flushes. */
function needsDenormals({ blocks }: Func, sort: Type, wanted: DenormalMode): boolean {
  const mayFlush = isSameMode(within(wanted, FLUSHING), FLUSHING);
  const isOfSort = ({ type: { scalar } }: Node) => scalar.kind === Kind.Float && (scalar === f32) === (sort === f32);
  const keeps = (node: Node) => {
    const concerned = isOfSort(node) || node.args.some(isOfSort);
    if (node.op !== Op.Intrinsic) return concerned && !mayFlush && HAS_MODE[opOf(node)] === 1;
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
  const flushed = new Set<Node>();
  const flush = (node: Node, value: Node, side: keyof DenormalMode) => {
    const type = value.type.scalar;
    if (type.kind !== Kind.Float) return value;
    const { wanted, flushes } = planOf(type);
    const isApproximate = type === f32 && APPROXIMABLE[node.op] && node.flags & Flag.Approximate;
    if (flushes && (isApproximate || hardware?.follows(opOf(node), type))) return value;
    if (flushed.has(value)) return value;
    const result = flushByHand(emit, value, wanted[side]);
    if (result !== value) flushed.add(result);
    return result;
  };
  rewrite(emit, (node) => {
    if (!HAS_MODE[opOf(node)]) return node;
    const args = mapList(node.args, (arg) => flush(node, arg, "input"));
    const computed = emit.make(node.op, node.type, args, node.imm, node.flags);
    computed.name = node.name;
    return flush(node, computed, "output");
  });
}
