// One sweep that folds constants, applies the peepholes, lowers GEPs, numbers values and reuses what memory is known to
// hold. Whatever a peephole emits goes through the same steps. Nothing with effects is moved or touched.
// A block behind a constant branch is skipped, and then goes with the branch.

import { hasEffects, isPlainAccess } from "../analysis/effects.js";
import { Dominators } from "../analysis/flow.js";
import { foldConstant, putConstantRight } from "../analysis/fold.js";
import { resolve, resolveArgs } from "../analysis/uses.js";
import { constant, isValue, sameValue, undef, uniformConstant } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import { type Block, CONSTANT, type Func, makeNode, type Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { i8, i64, Kind, ptr } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import { foldLanes, laneOf, vectorOf } from "../edit/lanes.js";
import { AddressLowering } from "./addresses.js";
import { foldBranches, onlySuccessor } from "./branches.js";
import { loadConstant } from "./constant-memory.js";
import { GuardedSteps } from "./guarded-steps.js";
import { mergeInductionVariables } from "./induction-variables.js";
import { LoadForwarding } from "./load-forwarding.js";
import { extractedField, extractedLane } from "./members.js";
import { NumberingEmitter } from "./value-numbering.js";
import type { PointerRegisters } from "./widening.js";

/** The rewrites that simplify, for one function. */
export interface Peepholes {
  /** Whether one of them may ask how often a value is used. */
  readonly countsUses: boolean;
  /** What replaces a node that has no effects, if anything does. */
  simplify(emit: Emitter, node: Node): Node | undefined;
  /** Whether the target has a rule for it as it stands. */
  selects(node: Node): boolean;
}

/** Longer vectors are left whole, since legalization copies the list of lanes for each that is inserted. */
const MAX_LANES = 64;

/** Says whether another sweep would find more. */
export function combine(fn: Func, layout: DataLayout, peepholes: Peepholes, registers: PointerRegisters): boolean {
  const unfinished = new Combiner(fn, layout, peepholes, registers).sweep();
  foldBranches(fn);
  return unfinished;
}

class Combiner extends NumberingEmitter {
  private readonly memory: LoadForwarding;
  private readonly addresses: AddressLowering;
  /** By block: null if it can't be reached, its one successor if it won't take the others, or else undefined. */
  private readonly exits: (Block | null | undefined)[];
  /** Remainders whose quotient was first asked for after them. */
  private readonly lateQuotients = new Map<Node, Node>();
  /** A generic pointer has come out of a struct or of memory, so its space may now be seen. */
  private hasFreedPointer = false;

  constructor(
    fn: Func,
    private readonly layout: DataLayout,
    private readonly peepholes: Peepholes,
    registers: PointerRegisters,
  ) {
    super(fn, fn.blocks.length > 1 ? new Dominators(fn) : undefined);
    this.memory = new LoadForwarding(fn, layout, this.values);
    this.addresses = new AddressLowering(this, layout, registers);
    this.exits = new Array(fn.blocks.length);
    this.steps = this.dominators && new GuardedSteps(this.dominators);
  }

  sweep(): boolean {
    for (const block of this.fn.blocks) {
      if (block.id > 0 && !this.isReached(block)) {
        this.exits[block.id] = null;
        continue;
      }
      const { nodes } = block;
      block.nodes = [];
      this.block = block;
      this.memory.enter(block);
      for (const node of nodes) {
        resolveArgs(node);
        if (node.replacement !== undefined) continue;
        this.at = node.at;
        const firstNew = this.fn.nodeCount;
        const result = this.visit(node);
        if (result === node) block.nodes.push(node);
        else if (result !== undefined) {
          node.replacement = result;
          if (result.id >= firstNew) result.name = node.name;
          if (node.type === ptr && (node.op === Op.ExtractValue || node.op === Op.Load)) this.hasFreedPointer = true;
        }
      }
      this.memory.leave(block);
      this.exits[block.id] = onlySuccessor(block);
    }
    this.steps?.finish();
    const hoisted = this.lateQuotients.size > 0;
    if (hoisted) this.hoistQuotients();
    return this.settleLoopPhis() || hoisted || this.hasFreedPointer;
  }

  override insert(node: Node): Node {
    return this.simplify(node) ?? this.placeOnce(node);
  }

  override offset(pointer: Node, bytes: Node | number, flags = 0): Node {
    const step = typeof bytes === "number" ? constant(i64, bytes) : bytes;
    const node = this.fn.newNode(Op.GEP, pointer.type, [pointer, step], this.at);
    node.aux = i8;
    node.flags = flags;
    return this.placeOnce(node);
  }

  protected override made(node: Node): Node {
    return this.insert(node);
  }

  protected override reuses(earlier: Node, node: Node): boolean {
    earlier.flags &= node.flags;
    return true;
  }

  /** Whether an edge may be taken. A block that hasn't had its turn may take any. */
  private isLive(pred: Block, block: Block): boolean {
    const exit = this.exits[pred.id];
    return exit === undefined || exit === block;
  }

  private isReached(block: Block): boolean {
    for (const pred of block.preds) {
      if (pred.id < block.id ? this.isLive(pred, block) : !this.dominators?.dominates(block, pred)) return true;
    }
    return false;
  }

  /** The node to keep it, another to replace it, or undefined to drop it. */
  private visit(node: Node): Node | undefined {
    const { op, args } = node;
    if (hasTrait(op, Trait.Computation)) return this.simplify(node) ?? this.number(node);
    switch (op) {
      case Op.Phi:
        return this.soleValue(node, this.block) ?? node;
      case Op.GEP: {
        const address = node.type.kind === Kind.Pointer ? this.addresses.lower(node) : node;
        return address === node ? this.number(node) : address;
      }
      case Op.Load:
        if (!isPlainAccess(node)) break;
        return loadConstant(this.layout, node.type, args[0]) ?? this.memory.load(node, this.block);
      case Op.Store:
        if (!isPlainAccess(node)) break;
        if (args[0].op === Op.Undef) return undefined;
        this.memory.store(node);
        return node;
      case Op.ExtractElement:
        return extractedLane(node) ?? this.simplify(node) ?? this.number(node);
      case Op.ExtractValue:
        return extractedField(node) ?? this.number(node);
      case Op.Alloca:
        return node;
      case Op.CondBr:
        if (args[0].op === Op.Xor && isValue(args[0].args[1], -1)) {
          args[0] = args[0].args[0];
          this.block.succs.reverse();
        }
        return node;
      default:
        if (hasTrait(op, Trait.Terminator)) return node;
        if (!hasEffects(node)) return this.simplify(node) ?? this.number(node);
    }
    this.memory.forget();
    return node;
  }

  private simplify(node: Node): Node | undefined {
    const { op, args, type } = node;
    if (hasTrait(op, Trait.Computation) && args[0].id === CONSTANT) {
      const byLanes = type.kind === Kind.Vector && type.length <= MAX_LANES && hasTrait(op, Trait.Lanewise);
      const folded = byLanes ? foldLanes(node) : foldConstant(op, type, args, node.imm);
      if (folded) return folded;
      putConstantRight(node);
    }
    const simpler = this.peepholes.simplify(this, node);
    if (simpler || !(hasTrait(op, Trait.Division) || op === Op.FDiv)) return simpler;
    return this.divideLanes(node) ?? (op === Op.FDiv ? undefined : this.pairDivision(node));
  }

  /** Where each lane has a constant divisor of its own, the peepholes can only take them one by one. */
  private divideLanes(node: Node): Node | undefined {
    const { op, type, args, flags } = node;
    if (type.kind !== Kind.Vector || type.length > MAX_LANES || args[1].id !== CONSTANT) return undefined;
    if (uniformConstant(args[1]) || this.peepholes.selects(node)) return undefined;
    return vectorOf(this, type, (lane) =>
      this.binary(op, laneOf(this, args[0], lane), laneOf(this, args[1], lane), flags),
    );
  }

  /** A remainder beside its quotient is a multiply and a subtraction. */
  private pairDivision(node: Node): Node | undefined {
    const isRemainder = node.op === Op.URem || node.op === Op.SRem;
    const isSigned = node.op === Op.SDiv || node.op === Op.SRem;
    const partnerOp = isRemainder ? (isSigned ? Op.SDiv : Op.UDiv) : isSigned ? Op.SRem : Op.URem;
    const partner = this.values.find(makeNode(CONSTANT, partnerOp, node.type, node.args), this.block);
    const [a, b] = node.args;
    if (partner && isRemainder) return this.binary(Op.Sub, a, this.binary(Op.Mul, this.binary(partnerOp, a, b), b));
    if (partner && !this.lateQuotients.has(partner)) this.lateQuotients.set(partner, node);
    return undefined;
  }

  /** Division never faults, so a quotient may as well come before its remainder, where the next sweep pairs them. */
  private hoistQuotients(): void {
    for (const block of new Set([...this.lateQuotients.keys()].map((remainder) => remainder.block as Block))) {
      const emit = new Emitter(this.fn, block);
      const { nodes } = block;
      block.nodes = [];
      for (const node of nodes) {
        const quotient = this.lateQuotients.get(node);
        if (quotient) {
          emit.at = quotient.at;
          quotient.replacement = emit.make(quotient.op, node.type, [...node.args]);
          quotient.replacement.name = quotient.name;
        }
        emit.place(node);
      }
    }
  }

  /** The one value that a phi has over every edge that may be taken, itself and undefined values aside. */
  private soleValue(phi: Node, block: Block): Node | undefined {
    let value: Node | undefined;
    let hasUndefined = false;
    for (let i = 0; i < phi.args.length; i++) {
      const arg = resolve(phi.args[i]);
      if (arg === phi || !this.isLive(block.preds[i], block)) continue;
      if (arg.op === Op.Undef) hasUndefined = true;
      else if (value === undefined) value = arg;
      else if (!sameValue(value, arg)) return undefined;
    }
    if (value === undefined) return undef(phi.type);
    const home = value.block;
    if (home === undefined) return value;
    return home.id < block.id && (!hasUndefined || this.dominators?.dominates(home, block)) ? value : undefined;
  }

  /** A loop's phis were met before what comes round to them. Says whether any has turned out to be needless. */
  private settleLoopPhis(): boolean {
    let settled = false;
    for (let b = this.fn.blocks.length - 1; b > 0; b--) {
      const block = this.fn.blocks[b];
      const { nodes, preds } = block;
      if (nodes[0].op !== Op.Phi || this.exits[b] === null || preds.every((pred) => pred.id < b)) continue;
      for (let i = 0; nodes[i].op === Op.Phi; i++) {
        nodes[i].replacement = this.soleValue(nodes[i], block);
        settled ||= nodes[i].replacement !== undefined;
      }
      if (preds.length === 2 && mergeInductionVariables(nodes)) settled = true;
    }
    return settled;
  }
}
