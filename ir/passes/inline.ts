// Copies callees into their callers. Callees are simplified first, so they are judged by what they really cost, and the
// module grows only within a budget. A callee that the linker may replace, or that rounds differently, stays a call.

import { fitsCall } from "../analysis/call-graph.js";
import { mayDefineNames } from "../analysis/effects.js";
import { orderBlocks } from "../analysis/flow.js";
import { removeDeadCode } from "../analysis/uses.js";
import { alignmentOf, makeAccess } from "../core/access.js";
import { isConstant, undef } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import {
  type Block,
  type CallInfo,
  CONSTANT,
  Func,
  type Lifetime,
  type Module,
  type Node,
  type ParamAttributes,
} from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import { pointerType, Space, type Type, voidType } from "../core/types.js";
import { denormalMode, isSameMode, MODE_TYPES, within } from "../edit/denormals.js";
import { Emitter, rewrite, rewriteBlock } from "../edit/emitter.js";
import { mapList } from "../support/lists.js";
import { memoized } from "../support/memo.js";
import { NOWHERE, type Sources } from "../support/sources.js";
import { objectOf } from "./alias-analysis.js";
import { removeDeadGlobals } from "./dead-globals.js";
import { addInlinedLifetimes, knownAllocas } from "./stack-coloring.js";
import { MAX_ARRAY_BYTES } from "./trip-counts.js";

/** A callee of this many instructions costs little more than passing its arguments through memory does. */
const SMALL = 40;
/** Inlining this many is worth it where a call would keep a local variable in memory. */
const SMALL_FOR_LOCALS = 300;
/** Where such calls are left in a simplified function, it may take in this many more. */
const GROWTH_FOR_LOCALS = 4000;
/** Where calls are cheap, this many are about what a call takes, if none is a call. */
const TINY = 6;
/** Beside more blocks than these a call is nothing, and the caller's values would stay alive through them all. */
const MOST_BLOCKS = 2000;
/** The instructions that inlining may add to a module: this many, and a few times its own. */
const BUDGET = 100_000;
const BUDGET_FACTOR = 3;

function calleeOf(node: Node): Func | undefined {
  const target = node.op === Op.Call ? node.args[0].aux : undefined;
  return target instanceof Func && target.blocks.length > 0 ? target : undefined;
}

/** clang -O0 puts both words on every function, whatever its source says. */
export const asksForCalls = ({ attributes }: Func) => attributes.has("noinline") && !attributes.has("optnone");

/** As `setjmp` does. */
export const returnsTwice = ({ op, args }: Node) =>
  op === Op.Call && args[0].aux instanceof Func && args[0].aux.attributes.has("returns_twice");

/** Puts the entry block's allocas of fixed size first, so that they stay there when it is split. */
export function hoistAllocas({ blocks: [entry] }: Func): void {
  const isFixed = ({ op, args }: Node) => op === Op.Alloca && args.every(isConstant);
  entry.nodes = entry.nodes.filter(isFixed).concat(entry.nodes.filter((node) => !isFixed(node)));
}

const isLocal = (value: Node) => objectOf(value).op === Op.Alloca;
const localsOf = ({ args }: Node) => args.filter(isLocal).map(objectOf);

function sharesFloatModes(caller: Func, callee: Func): boolean {
  return MODE_TYPES.every((type) => {
    const mode = denormalMode(caller, type);
    return isSameMode(within(denormalMode(callee, type), mode), mode);
  });
}

export class Inliner {
  /** The defined functions, each after those that it calls, cycles aside. */
  readonly order: Func[] = [];
  private readonly callees = new Map<Func, Func[]>();
  private readonly callCounts = new Map<Func, number>();
  /** The functions that have had their turn, and whose bodies may be copied. */
  readonly ready = new Set<Func>();
  /** The functions from which no calls lead round a cycle. */
  private readonly acyclic = new Set<Func>();
  private readonly definesNames = memoized((fn: Func) => fn.nodesWith(Trait.Call).some(mayDefineNames));
  /** Each function's instructions as it was read, with those that were copied into it. */
  private readonly paidFor = new Map<Func, number>();
  /** Apart from the other, so that it can't starve `alwaysinline`. */
  private budgetForLocals: number;
  private readonly grown = new Map<Func, number>();
  private readonly layout: DataLayout;
  private readonly sources: Sources;

  constructor(
    module: Module,
    private budget = BUDGET,
    private readonly callsAreCheap = false,
  ) {
    this.layout = module.layout;
    this.sources = module.sources;
    const defined = module.functions.filter((fn) => fn.blocks.length > 0);
    for (const fn of defined) {
      this.budget += BUDGET_FACTOR * fn.nodeCount;
      this.paidFor.set(fn, fn.nodeCount);
      this.callees.set(fn, defined.length > 1 ? directCallees(fn) : []);
    }
    this.budgetForLocals = this.budget;
    for (const callee of [...this.callees.values()].flat()) {
      this.callCounts.set(callee, (this.callCounts.get(callee) ?? 0) + 1);
    }
    const turns = new Map<Func, number>();
    for (const root of defined) {
      const stack = turns.has(root) ? [] : [root];
      for (let fn = stack.at(-1); fn; fn = stack.at(-1)) {
        const turn = turns.get(fn) ?? 0;
        const next = this.callees.get(fn)?.[turn];
        turns.set(fn, turn + 1);
        if (!next) this.order.push(stack.pop() ?? fn);
        else if (!turns.has(next)) stack.push(next);
      }
    }
    for (const fn of this.order) if (this.callees.get(fn)?.every((it) => this.acyclic.has(it))) this.acyclic.add(fn);
  }

  /** Offers a simplified function to its callers. */
  offer(fn: Func): void {
    if (!this.callCounts.has(fn) || fn.isKernel || fn.linkage === "weak") return;
    // What unrolling has added counts as the module's own.
    this.budget += BUDGET_FACTOR * Math.max(0, fn.nodeCount - (this.paidFor.get(fn) ?? 0));
    if (!asksForCalls(fn)) this.admit(fn);
  }

  private admit(fn: Func): void {
    if (fn.isVariadic) return;
    // Copying it would only unroll its recursion, or keep its variable frame alive until the caller returns.
    const stays = (node: Node) =>
      calleeOf(node) === fn ||
      returnsTwice(node) ||
      (node.op === Op.Alloca && (node.args.length > 0 || node.block?.id !== 0));
    if (!fn.nodesWith(Trait.Call | Trait.Alloca).some(stays)) this.ready.add(fn);
  }

  private isWorthwhile(call: Node, callee: Func): boolean {
    const dear = call.args.some(isLocal) ? SMALL_FOR_LOCALS : SMALL;
    const size = callee.nodeCount - 2 * callee.params.length;
    const isSmall = this.callsAreCheap ? size <= TINY && callee.nodesWith(Trait.Call).length === 0 : size <= dear;
    if (isSmall || callee.attributes.has("alwaysinline")) return true;
    if (callee.blocks.length > MOST_BLOCKS) return false;
    return (
      this.callCounts.get(callee) === 1 && callee.linkage !== "external" && !callee.kept && callee.aliases.length === 0
    );
  }

  /** Says whether it inlined anything. */
  inlineInto(fn: Func): boolean {
    if (!this.callees.get(fn)?.some((callee) => this.ready.has(callee))) return false;
    const fits = (callee: Func, copied: number) => copied + callee.nodeCount <= this.budget;
    const copied = this.inlineCalls(
      fn,
      (call, callee, before) => fits(callee, before) && this.isWorthwhile(call, callee),
    );
    this.budget -= copied;
    return copied > 0;
  }

  /**
   * Inlines the calls that still keep the locals of a simplified function in memory, where those could be in registers: all
   * of them or none, since one that stays may keep them there. Says whether it inlined any.
   */
  inlineForLocals(fn: Func): boolean {
    if (this.callsAreCheap || !fn.mayHave(Trait.Alloca)) return false;
    const mayCopy = (callee: Func | undefined) =>
      callee && this.ready.has(callee) && this.acyclic.has(callee) && !this.definesNames(callee);
    const all = fn.nodesWith(Trait.Call);
    const stuck = new Set(all.flatMap((call) => (mayCopy(calleeOf(call)) ? [] : localsOf(call))));
    const mayFree = (local: Node) => !stuck.has(local) && this.layout.sizeOf(local.aux as Type) <= MAX_ARRAY_BYTES;
    const calls = all.filter((call) => localsOf(call).some(mayFree));
    const growth = calls.reduce((sum, call) => sum + (calleeOf(call) as Func).nodeCount, 0);
    const grown = (this.grown.get(fn) ?? 0) + growth;
    if (growth === 0 || growth > this.budgetForLocals || grown > GROWTH_FOR_LOCALS) return false;
    this.grown.set(fn, grown);
    const wanted = new Set(calls);
    const copied = this.inlineCalls(fn, (call) => wanted.has(call));
    this.budgetForLocals -= copied;
    return copied > 0;
  }

  /** Gives how many instructions it copied. `wants` hears how many came before. */
  private inlineCalls(fn: Func, wants: (call: Node, callee: Func, copied: number) => boolean): number {
    let copied = 0;
    const copier = new BodyCopier(fn, this.layout, this.sources);
    rewrite(
      copier,
      (node) => {
        const callee = calleeOf(node);
        if (!callee || !this.ready.has(callee) || !wants(node, callee, copied)) return node;
        if (!fitsCall(node, callee) || !sharesFloatModes(fn, callee)) return node;
        copied += callee.nodeCount;
        return copier.inline(node, callee);
      },
      Trait.Call,
    );
    const [entry] = fn.blocks;
    entry.nodes = copier.allocas.concat(entry.nodes);
    this.paidFor.set(fn, (this.paidFor.get(fn) ?? 0) + copied);
    return copied;
  }

  /**
   * For a target on which calls are dear. It works from the top down, so that the work is only the size of the result.
   * `wants` hears a callee's size with all that would be `copied` into it. A function that closes a cycle stays a call.
   */
  inlineTopDown(module: Module, wants: (callee: Func, size: number, calls: number, copied: Func[]) => boolean): void {
    const sizes = new Map<Func, number>();
    for (const fn of this.order) {
      const callees = this.callees.get(fn) ?? [];
      const copied = callees.filter((callee) => this.ready.has(callee));
      const size = copied.reduce((sum, callee) => sum + (sizes.get(callee) ?? 0), fn.nodeCount);
      const calls = fn.isKernel ? 0 : (this.callCounts.get(fn) ?? 0);
      if (calls > 0 && callees.every((callee) => sizes.has(callee)) && wants(fn, size, calls, copied)) this.admit(fn);
      sizes.set(fn, size);
    }
    const flatten = (fn: Func) => this.callees.get(fn)?.length && this.flatten(fn, sizes);
    for (const fn of this.order) if (fn.isKernel) flatten(fn);
    // Each visible function of a chain would take a copy of all below it.
    const own = this.order.reduce((sum, fn) => sum + (fn.isKernel ? 0 : fn.nodeCount), 0);
    this.budget = Math.min(this.budget, BUDGET + BUDGET_FACTOR * own);
    removeDeadGlobals(module, (fn) => fn.isKernel || flatten(fn));
  }

  private flatten(fn: Func, sizes: ReadonlyMap<Func, number>): void {
    const copier = new BodyCopier(fn, this.layout, this.sources);
    const blocks = fn.blocks.map((block) => ({ block, around: copier.around }));
    hoistAllocas(fn);
    const visit = (node: Node) => {
      const callee = calleeOf(node);
      if (!callee || !this.ready.has(callee) || (sizes.get(callee) ?? 0) > this.budget) return node;
      // All that a kernel calls has been made right for its mode.
      if (!fitsCall(node, callee) || !(fn.isKernel || sharesFloatModes(fn, callee))) return node;
      this.budget -= callee.nodeCount;
      const first = fn.blocks.length;
      const result = copier.inline(node, callee);
      for (const { id } of callee.blocks) blocks.push({ block: fn.blocks[first + id], around: copier.within });
      return result;
    };
    for (const { block, around } of blocks) {
      copier.around = around;
      rewriteBlock(copier, block, visit, Trait.Call);
    }
    const [entry] = fn.blocks;
    entry.nodes = copier.allocas.concat(entry.nodes);
    orderBlocks(fn);
    removeDeadCode(fn);
  }
}

function directCallees(fn: Func): Func[] {
  const callees: Func[] = [];
  for (const call of fn.nodesWith(Trait.Call)) {
    const callee = calleeOf(call);
    if (callee) callees.push(callee);
  }
  return callees;
}

class BodyCopier extends Emitter {
  /** For the caller's entry block. */
  readonly allocas: Node[] = [];
  /** The allocas that may be alive at the next call, and within the last. */
  around = knownAllocas(this.fn);
  within = 0n;
  private frame: [Node, Lifetime | undefined][] = [];

  constructor(
    fn: Func,
    private readonly layout: DataLayout,
    private readonly sources: Sources,
  ) {
    super(fn);
  }

  private addAlloca(node: Node, lifetime?: Lifetime): Node {
    this.frame.push([node, lifetime]);
    node.block = this.fn.blocks[0];
    this.allocas.push(node);
    return node;
  }

  /** What the callee sees as a parameter: the argument, or for `byval` a private copy of what it points to. */
  private pass(argument: Node, declared: ParamAttributes, given: ParamAttributes | undefined): Node {
    const type: Type | undefined = declared.byval ?? given?.byval;
    if (!type) return argument;
    const copy = this.addAlloca(this.fn.newNode(Op.Alloca, pointerType(Space.Private), [], this.at));
    copy.aux = type;
    copy.access = makeAccess(Math.max(declared.align ?? 1, this.layout.alignOf(type)));
    const align = alignmentOf(copy.access);
    this.copyBytes(
      copy,
      argument,
      this.layout.sizeOf(type),
      align,
      Math.min(given?.align ?? declared.align ?? 1, align),
    );
    return this.cast(Op.AddrSpaceCast, copy, argument.type);
  }

  /** Emits the callee's body, goes on in a block after it, and gives the result. */
  inline(call: Node, callee: Func): Node | undefined {
    const { fn, sources } = this;
    // A library without source lines is put down to the line that calls it.
    const adopts = sources.lineOf(call.at) !== undefined && sources.lineOf(callee.at) === undefined;
    const values = new Array<Node>(callee.nodeCount);
    const given = (call.aux as CallInfo).params;
    for (const { id, imm, aux } of callee.params)
      values[id] = this.pass(call.args[imm + 1], aux as ParamAttributes, given[imm]);
    const mapped = (value: Node) => (value.id === CONSTANT ? value : values[value.id]);
    const blocks = mapList(callee.blocks, ({ name }) => fn.addBlock(typeof name === "string" ? name : ""));
    const blockOf = ({ id }: Block) => blocks[id];
    const after = fn.addBlock();
    const results: Node[] = [];
    const copies: Node[] = [];
    this.jump(blocks[0]);
    for (const block of callee.blocks) {
      this.block = blockOf(block);
      if (block.id > 0) this.block.preds = mapList(block.preds, blockOf);
      this.block.succs = mapList(block.succs, blockOf);
      for (const node of block.nodes) {
        this.at = node.at === NOWHERE || (adopts && !sources.lineOf(node.at)) ? call.at : node.at;
        if (node.op === Op.Ret) {
          results.push(...node.args);
          this.jump(after);
          continue;
        }
        const copy = fn.copyNode(node);
        copy.at = this.at;
        values[node.id] = node.op === Op.Alloca ? this.addAlloca(copy, callee.lifetimes?.get(node)) : this.place(copy);
        copies.push(copy);
      }
    }
    for (const { args } of copies) for (let i = 0; i < args.length; i++) args[i] = mapped(args[i]);
    this.within = addInlinedLifetimes(fn, this.layout, this.frame, this.around);
    this.frame = [];
    this.block = after;
    this.at = call.at;
    if (call.type === voidType) return undefined;
    if (results.length === 0) return undef(call.type);
    const result = this.append(Op.Phi, call.type, mapList(results, mapped));
    result.name = call.name;
    return result;
  }
}
