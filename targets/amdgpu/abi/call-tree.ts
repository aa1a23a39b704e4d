// What callers and callees must agree on. It is worked out for the whole module, before any function is lowered.

import { CallGraph, fitsCall } from "../../../ir/analysis/call-graph.js";
import { codeObjectVersionOf } from "../../../ir/core/code-object.js";
import { intrinsicId } from "../../../ir/core/intrinsics.js";
import { alignUp } from "../../../ir/core/layout.js";
import { CONSTANT, Func, type Module, type Node, type ParamAttributes, Variable } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { spacesTestedForNull } from "../../../ir/passes/null-tests.js";
import { sharedFrameOf } from "../../../ir/passes/shared-variables.js";
import { once } from "../../../ir/support/memo.js";
import { adoptAttributes } from "../../../src/calls/lower.js";
import type { Isa } from "../isa/isa.js";
import { launchBounds } from "./launch-bounds.js";

/** What a function must be handed, besides its arguments. */
export enum Need {
  Packet = 1 << 0,
  Queue = 1 << 1,
  /** The hidden arguments: those that the compiler's own code reads, and any. */
  Sizes = 1 << 2,
  Services = 1 << 3,
  DispatchId = 1 << 4,
  /** These two share a register. */
  DynamicLds = 1 << 5,
  KernelId = 1 << 6,
  /** These two are the first of three, by axis. */
  Block = 1 << 7,
  Thread = 1 << 10,
}

const EVERYTHING = 8 * Need.Thread - 1 - Need.DynamicLds - Need.KernelId;

/** The intrinsics that give what a kernel starts with. */
export const INPUTS: ReadonlyMap<number | undefined, Need> = new Map([
  [intrinsicId("llvm.amdgcn.dispatch.ptr"), Need.Packet],
  [intrinsicId("llvm.amdgcn.queue.ptr"), Need.Queue],
  [intrinsicId("llvm.amdgcn.implicitarg.ptr"), Need.Services],
  [intrinsicId("llvm.amdgcn.dispatch.id"), Need.DispatchId],
  [intrinsicId("llvm.amdgcn.lds.kernel.id"), Need.KernelId],
]);

/** The variables in LDS that it names. */
export function sharedIn({ blocks }: Func): Set<Variable> {
  const shared = new Set<Variable>();
  for (const { nodes } of blocks) {
    for (let n = 0; n < nodes.length; n++) {
      if (hasTrait(nodes[n].op, Trait.Numeric)) continue;
      const { args } = nodes[n];
      for (let i = 0; i < args.length; i++) if (args[i].id === CONSTANT) noteShared(args[i], shared);
    }
  }
  return shared;
}

function noteShared({ op, aux, args }: Node, shared: Set<Variable>): void {
  if (op === Op.Aggregate) for (const member of args) noteShared(member, shared);
  else if (op === Op.Global && aux instanceof Variable && aux.space === Space.Shared) shared.add(aux);
}

export const isDynamic = ({ initializer, fixedAddress }: Variable) => !initializer && fixedAddress === undefined;

export class CallTree {
  /** Undefined if there are only kernels. */
  readonly graph: CallGraph | undefined;
  /** The spaces in which some function tells null from an object. */
  readonly tested: ReadonlySet<number> = new Set();
  /** The variables in LDS that device functions name. Each has one address, whatever the kernel. */
  readonly addresses = new Map<Variable, number>();
  private readonly callers = new Set<Func>();
  private readonly needs = new Map<Func, number>();
  private indirectNeeds = 0;
  /** By device function, its own; by kernel, those of all that it may call. */
  private readonly shared = new Map<Func, Set<Variable>>();
  private readonly threads = new Map<Func, number>();

  constructor(
    private readonly module: Module,
    isa: Isa,
  ) {
    const defined = module.functions.filter(({ blocks }) => blocks.length > 0);
    for (const fn of defined) this.checkCalls(fn);
    const functions = defined.filter(({ isKernel }) => !isKernel);
    if (functions.length + this.callers.size === 0) return;
    const graph = new CallGraph(module);
    this.graph = graph;
    const tested = spacesTestedForNull([...new Set([...functions, ...this.callers])], module.layout);
    if (module.layout.nullAddress(Space.Private) === 0 && functions.some(castsStackArguments))
      tested.add(Space.Private);
    this.tested = tested;
    for (const fn of functions) this.survey(fn, isa);
    const [numbered, dynamic] = [Need.KernelId, Need.DynamicLds].map((need) =>
      functions.find((fn) => (this.needs.get(fn) as number) & need),
    );
    if (numbered && dynamic) {
      const message = `@${dynamic.name} names dynamic shared memory, though LLVM has laid out that of @${numbered.name}`;
      module.sources.fail(message, dynamic.at);
    }
    this.spreadNeeds(graph, functions, functions.length === defined.length);
    const visible = functions.filter(({ linkage }) => linkage === "external" || linkage === "weak");
    const roots = [...visible, ...defined.filter(({ isKernel }) => isKernel)];
    const limits = new Map(roots.map((fn) => [fn, launchBounds(module, fn).maxThreads]));
    for (const limit of [...new Set(limits.values())].sort((a, b) => a - b))
      for (const fn of graph.reachedFrom(roots.filter((root) => limits.get(root) === limit)))
        this.threads.set(fn, limit);
    this.placeShared(
      graph,
      [...this.callers].filter(({ isKernel }) => isKernel),
    );
  }

  makesCalls(fn: Func): boolean {
    return this.callers.has(fn);
  }

  needsOf({ args: [{ aux }] }: Node): number {
    return aux instanceof Func ? (this.needs.get(aux) ?? 0) : this.indirectNeeds;
  }

  /** The most in a block that runs it. */
  threadsOf(fn: Func): number | undefined {
    return this.threads.get(fn);
  }

  sharedBelow(kernel: Func): ReadonlySet<Variable> | undefined {
    return this.shared.get(kernel);
  }

  private checkCalls(fn: Func): void {
    for (const node of fn.nodesWith(Trait.Call)) {
      if (node.op !== Op.Call) continue;
      this.callers.add(fn);
      const callee = node.args[0].aux;
      if (!(callee instanceof Func)) continue;
      const refuse = (cause: string) => this.module.sources.fail(cause, node.at);
      if (callee.blocks.length === 0)
        refuse(`@${callee.name} is declared but not defined; bring in its library with --link`);
      if (callee.isKernel) refuse(`@${callee.name} is a kernel, and cannot be called`);
      if (fitsCall(node, callee)) adoptAttributes(node, callee);
    }
  }

  private survey(fn: Func, { family }: Isa): void {
    const isOld = codeObjectVersionOf(this.module) < 5;
    const shared = sharedIn(fn);
    // Such a family finds its apertures and its queue in memory.
    let needs = family.hasApertureRegisters && family.hasQueuelessTrap ? 0 : isOld ? Need.Queue : Need.Sizes;
    for (const { op, imm } of fn.nodesWith(Trait.Position | Trait.Intrinsic)) {
      if (op === Op.ThreadId) needs |= Need.Thread << imm;
      else if (op === Op.BlockId) needs |= Need.Block << imm;
      else if (op === Op.BlockDim || op === Op.GridDim) needs |= isOld ? Need.Packet : Need.Sizes;
      else needs |= INPUTS.get(imm) ?? 0;
    }
    this.needs.set(fn, [...shared].some(isDynamic) ? needs | Need.DynamicLds : needs);
    this.shared.set(fn, shared);
  }

  /** Without kernels, a pointer may lead to another module's function. */
  private spreadNeeds(graph: CallGraph, functions: readonly Func[], isOpen: boolean): void {
    const { needs } = this;
    const callers = new Map<Func, Func[]>();
    for (const fn of functions)
      for (const callee of graph.directCalleesOf(fn)) once(callers, callee, () => []).push(fn);
    const work = [...functions];
    const add = (fn: Func, more: number) => {
      const known = needs.get(fn);
      if (known === undefined || (known | more) === known) return;
      needs.set(fn, known | more);
      work.push(fn);
    };
    for (let fn = work.pop(); fn; fn = work.pop()) {
      const own = needs.get(fn) as number;
      for (const caller of callers.get(fn) ?? []) add(caller, own);
      const indirect = this.indirectNeeds | (graph.addressTaken.has(fn) ? own : 0) | (isOpen ? EVERYTHING : 0);
      if (indirect !== this.indirectNeeds) for (const caller of graph.callsIndirectly) add(caller, indirect);
      this.indirectNeeds = indirect;
    }
  }

  /** A variable goes above all that is already placed in any kernel that reaches it. */
  private placeShared(graph: CallGraph, kernels: readonly Func[]): void {
    const { module, shared, addresses } = this;
    const users = new Map<Variable, Func[]>();
    for (const variable of [...shared.values()].flatMap((own) => [...own])) users.set(variable, []);
    if (users.size === 0) return;
    for (const kernel of kernels) {
      const below = new Set([...graph.reachedFrom([kernel])].flatMap((fn) => [...(shared.get(fn) ?? [])]));
      shared.set(kernel, below);
      for (const variable of below) users.get(variable)?.push(kernel);
    }
    const first = Number(this.tested.has(Space.Shared));
    const ends = new Map(kernels.map((kernel) => [kernel, Math.max(sharedFrameOf(module, kernel).least, first)]));
    for (const [variable, own] of [...users].sort(([, a], [, b]) => b.length - a.length)) {
      const { fixedAddress, align, type } = variable;
      if (fixedAddress !== undefined) addresses.set(variable, fixedAddress);
      if (fixedAddress !== undefined || isDynamic(variable)) continue;
      const end = own.reduce((most, kernel) => Math.max(most, ends.get(kernel) as number), first);
      const address = alignUp(end, align || module.layout.alignOf(type));
      addresses.set(variable, address);
      for (const kernel of own) ends.set(kernel, address + module.layout.sizeOf(type));
    }
  }
}

/** The calling convention will make a generic pointer of the stack pointer, and that cast tests for null. */
function castsStackArguments({ isVariadic, params }: Func): boolean {
  return isVariadic || params.some(({ type, aux }) => (aux as ParamAttributes).byval && type.space !== Space.Private);
}
