// Gives a pointer that a loop computes from its counter a phi of its own, which steps by one addition in each turn.
// It needs simplified IR with its blocks in order, and leaves it so.

import { foldConstant } from "../analysis/fold.js";
import { Loops } from "../analysis/loops.js";
import { removeDeadCode } from "../analysis/uses.js";
import { constant, isSmall, isValue, undef } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import type { Block, Func, Node } from "../core/module.js";
import { hasTrait, Op, pointerIndex, Trait } from "../core/ops.js";
import { i8, i64, Kind, Space } from "../core/types.js";
import { scaled } from "../edit/address.js";
import { Emitter } from "../edit/emitter.js";
import { repeated } from "../support/lists.js";
import { baseOf } from "./alias-analysis.js";

/** Each holds registers for the whole loop. */
const MAX_PHIS = 4;
const MAX_DEPTH = 8;

/** How a narrow value reaches 64 bits. */
type Extension = Op.SExt | Op.ZExt | undefined;

/** The value is `start + turn * step`, in 64 bits. Both are made only if they are wanted, before the loop. */
interface Recurrence {
  start(): Node;
  /** None for an invariant. */
  readonly step?: () => Node;
}

export function reduceStrength(fn: Func): void {
  const headers = fn.blocks.filter(isSimpleHeader);
  if (headers.length === 0) return;
  const loops = new Loops(fn);
  const wanted = new Map<number, Set<Node>>(headers.map(({ id }) => [id, new Set()]));
  for (const { op, args } of fn.nodesWith(Trait.Access)) {
    const pointer = baseOf(args[pointerIndex(op)]);
    const isWide = pointer.type.space === Space.Global || pointer.type.space === Space.Constant;
    if (pointer.op === Op.GEP && pointer.block && isWide) wanted.get(loops.loopOf[pointer.block.id])?.add(pointer);
  }
  let changed = false;
  for (const [header, pointers] of wanted)
    if (pointers.size > 0 && new LoopReducer(fn, loops, fn.blocks[header]).reduce(pointers)) changed = true;
  if (changed) removeDeadCode(fn);
}

/** It has one way in and one way round. */
const isSimpleHeader = ({ id, preds }: Block) => preds.length === 2 && preds[0].id < id !== preds[1].id < id;
/** The way in, among such a header's predecessors. */
const entryOf = ({ id, preds }: Block) => (preds[0].id < id ? 0 : 1);

class LoopReducer extends Emitter {
  /** Among the header's predecessors. */
  private readonly entry: number;

  constructor(
    fn: Func,
    private readonly loops: Loops,
    private readonly header: Block,
  ) {
    super(fn);
    this.entry = entryOf(header);
  }

  reduce(pointers: ReadonlySet<Node>): boolean {
    const { header, entry } = this;
    const [before, latch] = [header.preds[entry], header.preds[1 - entry]];
    if (this.loops.contains(header.id, before.id) || !this.loops.contains(header.id, latch.id)) return false;
    // Where many pointers share an offset, that steps in their place.
    const stepping = this.worthStepping([...pointers]);
    const offsets = () => this.worthStepping([...new Set(stepping.map(({ value }) => value.args[1]))]);
    const chosen = stepping.length > MAX_PHIS ? offsets() : stepping;
    if (chosen.length > MAX_PHIS) return false;
    for (const { value, start, step } of chosen) {
      this.at = value.at;
      const [first, stride] = this.atEnd(before, () => [start(), step()]);
      const phi = this.fn.newNode(Op.Phi, value.type, repeated(undef(value.type), 2).with(entry, first), this.at);
      phi.block = header;
      phi.name = value.name;
      header.nodes.unshift(phi);
      phi.args[1 - entry] = this.atEnd(latch, () => this.fold(value.op === Op.GEP ? Op.GEP : Op.Add, phi, stride));
      value.replacement = phi;
    }
    return chosen.length > 0;
  }

  private worthStepping(values: readonly Node[]) {
    const affine = values.flatMap((value) => {
      const { start, step } = this.recurrenceOf(value, undefined, MAX_DEPTH) ?? {};
      return start && step && value.op !== Op.Phi ? [{ value, start, step }] : [];
    });
    const freed = this.freedBy(affine.map(({ value }) => value));
    // One multiply-add makes an address from any index, and costs no more than a step. The scalar unit has none.
    return affine.filter(({ value }) => freesArithmetic(value, freed) || this.seemsUniform(value));
  }

  /** The values, and what the loop computes only for their sake. */
  private freedBy(values: readonly Node[]): Set<Node> {
    const freed = new Set(values);
    const lost = new Map<Node, number>();
    for (const { args } of freed) {
      for (const arg of args.filter((it) => this.varies(it) && it.op !== Op.Phi)) {
        lost.set(arg, (lost.get(arg) ?? 0) + 1);
        if (lost.get(arg) === arg.uses) freed.add(arg);
      }
    }
    return freed;
  }

  /** Whether it comes from parameters, constants and counters that start from those. */
  private seemsUniform(node: Node, depth = MAX_DEPTH): boolean {
    const { op, args, block } = node;
    if (block === undefined || op === Op.Param) return true;
    if (depth === 0 || (op !== Op.Phi && op !== Op.GEP && op !== Op.AddrSpaceCast && !hasTrait(op, Trait.Numeric)))
      return false;
    if (op !== Op.Phi) return args.every((arg) => this.seemsUniform(arg, depth - 1));
    return isSimpleHeader(block) && this.seemsUniform(args[entryOf(block)], depth - 1);
  }

  /** Where an operation promises not to wrap and does, its result is poison, and so any pointer will serve. */
  private recurrenceOf(node: Node, extension: Extension, depth: number): Recurrence | undefined {
    const { op, args, block, flags } = node;
    if (!this.varies(node)) return { start: () => this.widened(node, extension) };
    if (depth === 0) return undefined;
    const of = (arg: Node, how = extension) => this.recurrenceOf(arg, how, depth - 1);
    if (op === Op.SExt) return extension === Op.ZExt ? undefined : of(args[0], op);
    if (op === Op.ZExt) return (flags & Flag.NNeg ? of(args[0], Op.SExt) : undefined) ?? of(args[0], op);
    if (op === Op.Phi) return block === this.header ? this.counter(node, extension) : undefined;
    if (!isAffine(node, extension)) return undefined;
    const a = of(args[0]);
    const b = a && (op === Op.Shl ? { start: () => constant(i64, 1n << BigInt(args[1].imm)) } : of(args[1]));
    if (!a || !b) return undefined;
    if (op === Op.Mul || op === Op.Shl) {
      const [{ step }, factor] = a.step ? [a, b] : [b, a];
      if (factor.step) return undefined;
      const start = () => this.fold(Op.Mul, a.start(), b.start());
      return step ? { start, step: () => this.fold(Op.Mul, step(), factor.start()) } : { start };
    }
    const join = op === Op.Sub ? op : Op.Add;
    const start = () => this.fold(op === Op.GEP ? op : join, a.start(), b.start());
    const stepOf = ({ step }: Recurrence) => step?.() ?? constant(i64, 0);
    return a.step || b.step ? { start, step: () => this.fold(join, stepOf(a), stepOf(b)) } : { start };
  }

  private counter(phi: Node, extension: Extension): Recurrence | undefined {
    const next = phi.args[1 - this.entry];
    if (next.op !== Op.Add || !isAffine(next, extension)) return undefined;
    const step = next.args[next.args[0] === phi ? 1 : 0];
    if (!next.args.includes(phi) || this.varies(step)) return undefined;
    return { start: () => this.widened(phi.args[this.entry], extension), step: () => this.widened(step, extension) };
  }

  private varies({ block }: Node): boolean {
    return block !== undefined && this.loops.contains(this.header.id, block.id);
  }

  private widened(value: Node, extension: Extension): Node {
    if (extension === undefined) return value;
    return foldConstant(extension, i64, [value], 0) ?? this.cast(extension, value, i64);
  }

  private fold(op: Op, a: Node, b: Node): Node {
    const identity = op === Op.Mul ? 1 : 0;
    if (isValue(b, identity) || (op === Op.Mul && isValue(a, 0))) return a;
    if (op === Op.GEP) return this.offset(a, b);
    if ((op !== Op.Sub && isValue(a, identity)) || isValue(b, 0)) return b;
    if (op === Op.Mul && b.op === Op.Const && a.op !== Op.Const && isSmall(b)) return scaled(this, a, b.imm);
    return foldConstant(op, i64, [a, b], 0) ?? this.binary(op, a, b);
  }
}

function freesArithmetic(node: Node, freed: ReadonlySet<Node>): boolean {
  const { op, args } = node;
  if (!freed.has(node)) return false;
  const isArithmetic = op === Op.Add || op === Op.Sub || (op === Op.Mul && args[1].op !== Op.Const);
  return isArithmetic || args.some((arg) => freesArithmetic(arg, freed));
}

/** Whether it is a sum or a product that gives the same if its operands are extended first. */
function isAffine({ op, type, args, aux, flags }: Node, extension: Extension): boolean {
  if (op === Op.GEP) return type.kind === Kind.Pointer && aux === i8 && args.length === 2 && args[1].type === i64;
  if (op === Op.Or) return (flags & Flag.Disjoint) !== 0;
  const isProduct = op === Op.Mul || (op === Op.Shl && isSmall(args[1]) && args[1].imm >= 0 && args[1].imm < type.bits);
  if (!isProduct && op !== Op.Add && op !== Op.Sub) return false;
  return extension === undefined || (flags & (extension === Op.SExt ? Flag.Nsw : Flag.Nuw)) !== 0;
}
