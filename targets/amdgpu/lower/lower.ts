// One sweep over legal IR for what is particular to AMDGPU. It applies the rewrites of the phase "lower".
// Afterwards there is no alloca, a variable in LDS is a number, and any other variable is named only as the operand of a cast.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { alignmentOf, Scope, scopeOf, spaceOf, withSpace } from "../../../ir/core/access.js";
import { constant, constantNode, isSmall } from "../../../ir/core/constants.js";
import { Block, CONSTANT, Func, type GlobalValue, type Node, Variable } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { i32, i64, Space, type Type, vectorType } from "../../../ir/core/types.js";
import { CastDirection } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { mapList } from "../../../ir/support/lists.js";
import { CleanupEmitter } from "../../../src/rewrite/lower.js";
import { Phase } from "../../../src/rewrite/rewrite.js";
import type { Rewriter } from "../../../src/rewrite/rewriter.js";
import { isDynamic } from "../abi/call-tree.js";
import { convention } from "../abi/convention.js";
import { fromQueue, Hidden } from "../abi/hidden.js";
import type { KernelAbi } from "../abi/kernel.js";
import { isInstructionCall } from "../intrinsics/call.js";
import { gatherDescriptors } from "../intrinsics/descriptors.js";
import { ArgumentLoads } from "./argument-loads.js";

/** The addresses of so many variables are found once, at the start. More would wait in too many registers. */
const KEPT_SYMBOLS = 8;

export function lowerLegal(fn: Func, abi: KernelAbi, rewriter: Rewriter): void {
  new Lowerer(fn, abi, rewriter).run();
}

class Lowerer {
  private readonly emit: CleanupEmitter;
  /** For what goes at the start of the entry block. */
  private readonly entry: Emitter;
  private readonly argumentLoads: ArgumentLoads;
  private readonly generic: Node[] = [];
  private readonly symbols = new Map<GlobalValue, Node>();
  private frame: Node | undefined = undefined;
  /** The addresses of objects in LDS and scratch, and the sums that end in one. */
  private readonly located = new Set<Node>();
  private readonly runOf = (words: Node[]) => this.emit.make(Op.Aggregate, vectorType(i32, words.length), words);

  constructor(
    private readonly fn: Func,
    private readonly abi: KernelAbi,
    private readonly rewriter: Rewriter,
  ) {
    this.emit = new CleanupEmitter(fn, rewriter);
    this.entry = new Emitter(fn, new Block(0));
    this.argumentLoads = new ArgumentLoads(abi.args, this.entry);
  }

  run(): void {
    const { fn } = this;
    for (const block of new Set(mapList(fn.nodesWith(Trait.Fence), ({ block }) => block as Block)))
      block.nodes = block.nodes.filter(isNotImplied);
    rewrite(this.emit, (node) => this.visit(node));
    // A generic pointer leads to LDS or scratch only if this kernel made it so.
    if (this.abi.flatSpaces.size === 0)
      for (const node of this.generic) node.access = withSpace(node.access, Space.Global);
    const [first] = fn.blocks;
    const early = this.entry.block.nodes;
    for (const node of early) node.block = first;
    if (early.length > 0) first.nodes = early.concat(first.nodes);
    removeDeadCode(fn);
  }

  private visit(node: Node): Node {
    const { op, args } = node;
    // A call names its callee itself.
    for (let i = op === Op.Call && args[0].aux instanceof Func ? 1 : 0; i < args.length; i++) {
      if (args[i].op === Op.Global) args[i] = this.addressOf(args[i], op === Op.Phi ? this.entry : this.emit);
    }
    if (op === Op.Trap && !this.abi.isa.family.hasQueuelessTrap) node.args = [this.hidden(Hidden.QueuePointer, i64)];
    if (isInstructionCall(node)) gatherDescriptors(node, this.runOf);
    if (op === Op.Alloca) return this.place(node);
    if (op === Op.AddrSpaceCast) return this.cast(node);
    if (hasTrait(op, Trait.Access)) {
      const space = spaceOf(node.access);
      if (space === Space.Generic) this.generic.push(node);
      if (space === Space.Constant && op === Op.Load) return this.argumentLoads.replace(this.emit, node) ?? node;
    }
    const lowered = this.rewriter.apply(Phase.Lower, this.emit, node);
    const isValue = hasTrait(op, Trait.Computation) || op === Op.Aggregate || op === Op.ExtractElement;
    if (lowered || !isValue) return lowered ?? node;
    const sum = op === Op.Add && node.type === i32 && this.located.size > 0 ? this.sum(args[0], args[1]) : undefined;
    return sum ?? this.emit.number(node);
  }

  private place(alloca: Node): Node {
    const { emit, entry } = this;
    const { scratch, linkage } = this.abi;
    if (linkage.base === undefined) return this.locate(scratch.place(alloca));
    entry.at = emit.at;
    this.frame ??= linkage.addressIn(entry, linkage.base);
    const align = alignmentOf(alloca.access);
    const slack = Math.max(0, align - convention.stackAlignment);
    const address = this.locate(scratch.place(alloca, slack) + slack, this.frame);
    return slack > 0 ? emit.binary(Op.And, address, -align) : address;
  }

  private addressOf({ aux, imm }: Node, emit: Emitter): Node {
    const { lds, linkage } = this.abi;
    const variable = aux as GlobalValue;
    if (variable instanceof Variable && variable.space === Space.Shared) {
      if (linkage.isKernel || !isDynamic(variable)) return this.locate(lds.offsetOf(variable) + imm);
      return imm === 0 ? linkage.param("shared") : emit.binary(Op.Add, linkage.param("shared"), imm);
    }
    let symbol = this.symbols.get(variable);
    this.entry.at = this.emit.at;
    if (!symbol) {
      const isKept = this.symbols.size < KEPT_SYMBOLS || emit === this.entry;
      symbol = (isKept ? this.entry : emit).append(Op.AddrSpaceCast, i64, [constantNode(Op.Global, i64, [], variable)]);
      symbol.access = withSpace(0, Space.Global);
      if (isKept) this.symbols.set(variable, symbol);
    }
    return imm === 0 ? symbol : emit.binary(Op.Add, symbol, imm);
  }

  private locate(offset: number, base?: Node): Node {
    const bytes = constant(i32, offset);
    if (base && offset === 0) return base;
    const address = base ? this.emit.binary(Op.Add, base, bytes) : bytes;
    this.located.add(address);
    return address;
  }

  /** An object's address is added last, where an instruction's offset can take it in. */
  private sum(a: Node, b: Node): Node | undefined {
    if (!this.located.has(a)) return undefined;
    const [base, { imm }] = a.id === CONSTANT ? [undefined, a] : a.args;
    if (isSmall(b)) return this.locate((imm + b.imm) | 0, base);
    return this.locate(imm, base ? this.emit.binary(Op.Add, base, b) : b);
  }

  private hidden(offset: Hidden, type: Type): Node {
    const { args } = this.abi;
    if (args.version < 5) return fromQueue(this.emit, args.input("queue"), offset);
    args.usesHidden = true;
    return this.argumentLoads.load(this.emit, args.hiddenStart + offset, type);
  }

  private cast(node: Node): Node {
    const { emit, abi } = this;
    const space = spaceOf(node.access);
    if (space === Space.Global || space === Space.Constant) return node.args[0];
    if (node.imm !== CastDirection.ToGeneric) return node;
    abi.flatSpaces.add(space);
    if (abi.isa.family.hasApertureRegisters) return node;
    const aperture = this.hidden(space === Space.Shared ? Hidden.SharedBase : Hidden.PrivateBase, i32);
    const high = emit.binary(Op.Shl, emit.cast(Op.ZExt, aperture, i64), 32);
    return emit.binary(Op.Or, emit.cast(Op.ZExt, node.args[0], i64), high);
  }
}

/** clang puts a fence on each side of a barrier, and the IR's barrier includes both. */
function isNotImplied({ op, access }: Node, index: number, nodes: readonly Node[]): boolean {
  if (op !== Op.Fence || scopeOf(access) !== Scope.Block) return true;
  return nodes[index + 1].op !== Op.Barrier && nodes[index - 1]?.op !== Op.Barrier;
}
