// Which of a module's defined functions may call which. An indirect call may reach any whose address is taken.

import { CONSTANT, Func, type Module, type Node } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";

/** It may be only declared. */
export function directCallee({ op, args }: Node): Func | undefined {
  return op === Op.Call && args[0].aux instanceof Func ? args[0].aux : undefined;
}

export class CallGraph {
  readonly callsIndirectly = new Set<Func>();
  private readonly direct = new Map<Func, Set<Func>>();
  /** Only an indirect call can tell, so without one it stays empty. */
  readonly addressTaken = new Set<Func>();
  private readonly seen = new Set<Node>();

  constructor({ functions, variables }: Module) {
    for (const fn of functions) {
      const callees = new Set<Func>();
      this.direct.set(fn, callees);
      for (const call of fn.nodesWith(Trait.Call)) {
        const callee = directCallee(call);
        if (callee?.blocks.length) callees.add(callee);
        else if (!callee && call.op === Op.Call) this.callsIndirectly.add(fn);
      }
    }
    if (this.callsIndirectly.size === 0) return;
    for (const { initializer } of variables) if (initializer) this.mention(initializer);
    for (const node of functions.flatMap(({ blocks }) => blocks.flatMap(({ nodes }) => nodes))) {
      const { args } = node;
      for (let i = directCallee(node) ? 1 : 0; i < args.length; i++) if (args[i].id === CONSTANT) this.mention(args[i]);
    }
  }

  directCalleesOf(fn: Func): Iterable<Func> {
    return this.direct.get(fn) ?? [];
  }

  calleesOf(fn: Func): Func[] {
    return [...this.directCalleesOf(fn), ...(this.callsIndirectly.has(fn) ? this.addressTaken : [])];
  }

  /** Those, and all that they may call. */
  reachedFrom(roots: Iterable<Func>): Set<Func> {
    const reached = new Set(roots);
    let isOpen = false;
    for (const fn of reached) {
      for (const callee of this.directCalleesOf(fn)) reached.add(callee);
      if (isOpen || !this.callsIndirectly.has(fn)) continue;
      isOpen = true;
      for (const callee of this.addressTaken) reached.add(callee);
    }
    return reached;
  }

  /** The greatest sum of weights along a chain of calls that repeats no function, as far as one walk finds it. */
  deepest(root: Func, weightOf: (fn: Func) => number): { readonly weight: number; readonly recurs: boolean } {
    const weights = new Map<Func, number | undefined>([[root, undefined]]);
    const path = [{ fn: root, callees: this.calleesOf(root), next: 0 }];
    let recurs = false;
    for (let last = path.at(-1); last; last = path.at(-1)) {
      const callee = last.callees[last.next++];
      if (!callee) {
        const below = last.callees.reduce((most, each) => Math.max(most, weights.get(each) ?? 0), 0);
        weights.set(last.fn, weightOf(last.fn) + below);
        path.pop();
      } else if (weights.has(callee)) recurs ||= weights.get(callee) === undefined;
      else {
        weights.set(callee, undefined);
        path.push({ fn: callee, callees: this.calleesOf(callee), next: 0 });
      }
    }
    return { weight: weights.get(root) as number, recurs };
  }

  private mention(value: Node): void {
    const { op, aux, args } = value;
    if (op === Op.Global && aux instanceof Func && aux.blocks.length > 0 && !aux.isKernel) this.addressTaken.add(aux);
    if (args.length === 0 || this.seen.has(value)) return;
    this.seen.add(value);
    for (const arg of args) this.mention(arg);
  }
}

/** Whether the call has the callee's own types. */
export function fitsCall(call: Node, callee: Func): boolean {
  const { params } = callee;
  if (call.type !== callee.result || call.args.length !== params.length + 1) return false;
  return params.every(({ type }, i) => call.args[i + 1].type === type);
}
