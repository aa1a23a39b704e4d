// Answers the matchers' questions for one function, from the target's hooks.

import { DagselError, type Location } from "../../ir/diagnostics.js";
import { hasEffects } from "../../ir/effects.js";
import { mapList } from "../../ir/lists.js";
import type { Func, Node } from "../../ir/module.js";
import { byteTable, intTable } from "../../ir/tables.js";
import type { Judge } from "../automaton/match.js";
import type { Referent } from "../machine/machine.js";
import type { HookCall, HookCalls } from "../rules/rule.js";
import type { Hooks, OperandSource } from "./hooks.js";

/** A fault that has no place of its own gets that of the user's record which names the hook. */
function locating<A extends unknown[], R>(hook: (...args: A) => R, location: Location | undefined): (...args: A) => R {
  if (!location) return hook;
  return (...args) => {
    try {
      return hook(...args);
    } catch (error) {
      throw error instanceof DagselError
        ? new DagselError(error.diagnostics.map((it) => ({ location, ...it })))
        : error;
    }
  };
}

/** A table's hook calls with their functions looked up. */
export class BoundHooks<S> {
  readonly features: ((subtarget: S) => boolean)[];
  readonly nodeTests: ((node: Node) => boolean)[];
  readonly transforms: ((node: Node, subtarget: S, type: string | undefined) => Node)[];
  readonly complexPatterns: {
    readonly fits: (node: Node, subtarget: S) => boolean;
    readonly addOperands: (node: Node, into: Referent[], source: OperandSource, subtarget: S) => void;
  }[];

  constructor(calls: HookCalls, hooks: Hooks<S>) {
    const bindTest = <T>(
      hook: (subject: T, argument: number) => boolean,
      { argument, negated, location }: HookCall,
    ) => {
      const test = locating(hook, location);
      return (subject: T) => test(subject, argument) !== negated;
    };
    this.features = calls.features.map((call) => bindTest(hooks.features[call.hook], call));
    this.nodeTests = calls.nodeTests.map((call) => bindTest(hooks.nodeTests[call.hook], call));
    this.transforms = calls.transforms.map(({ hook, argument, location }) => {
      const transform = locating(hooks.transforms[hook], location);
      return (node, subtarget, type) => transform(node, argument, subtarget, type);
    });
    this.complexPatterns = calls.complexPatterns.map(({ hook, argument, location }) => {
      const complex = hooks.complexPatterns[hook];
      const fits = complex.fits && locating(complex.fits, location);
      const addOperands = locating(complex.addOperands, location);
      return {
        fits: (node, subtarget) => fits?.(node, argument, subtarget) ?? true,
        addOperands: (node, into, source, subtarget) => addOperands(node, into, source, argument, subtarget),
      };
    });
  }
}

export class FunctionJudge<S> implements Judge {
  /** The nodes that some instruction reads from a register. */
  readonly demanded: Uint8Array;
  private readonly features: boolean[];
  private stretches: Int32Array | undefined = undefined;

  constructor(
    private readonly fn: Func,
    private readonly hooks: BoundHooks<S>,
    private readonly subtarget: S,
  ) {
    this.features = mapList(hooks.features, (holds) => holds(subtarget));
    this.demanded = byteTable(fn.nodeCount);
  }

  hasFeature(feature: number): boolean {
    return this.features[feature];
  }

  passes(test: number, node: Node): boolean {
    return this.hooks.nodeTests[test](node);
  }

  fitsComplex(complex: number, node: Node): boolean {
    return this.hooks.complexPatterns[complex].fits(node, this.subtarget);
  }

  canMove(node: Node, root: Node): boolean {
    if (this.demanded[node.id] === 1 || node.block !== root.block) return false;
    this.stretches ??= numberStretches(this.fn);
    return this.stretches[node.id] + (hasEffects(node) ? 1 : 0) === this.stretches[root.id];
  }
}

/** Two nodes of a block get the same number if no effect lies between them. */
function numberStretches({ blocks, nodeCount }: Func): Int32Array {
  const stretches = intTable(nodeCount);
  let stretch = 0;
  // Each block's terminator is an effect, so no stretch runs into the next block.
  for (const { nodes } of blocks) for (const node of nodes) stretches[node.id] = hasEffects(node) ? stretch++ : stretch;
  return stretches;
}
