// Answers the matchers' questions for one function, from the target's hooks.

import { hasEffects } from "../../ir/analysis/effects.js";
import { constant } from "../../ir/core/constants.js";
import type { Func, Node } from "../../ir/core/module.js";
import { i32, i64 } from "../../ir/core/types.js";
import { DagselError, type Location } from "../../ir/support/diagnostics.js";
import { byteTable, intTable } from "../../ir/support/tables.js";
import type { Judge } from "../automaton/match.js";
import type { HookCalls } from "../rules/rule.js";
import type { Hooks, Part, Site } from "./hooks.js";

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

/** The constant for what a hook gave: a number is an i32, and a bigint an i64. */
export const immediate = (value: bigint | number) => constant(typeof value === "number" ? i32 : i64, value);

/** A table's hook calls with their functions looked up. */
export class BoundHooks<S> {
  readonly features: ((subtarget: S) => boolean)[];
  readonly nodeTests: ((node: Node) => boolean)[];
  readonly transforms: ((node: Node, subtarget: S, type: string | undefined) => Node)[];
  readonly complexPatterns: {
    readonly fits: (node: Node, subtarget: S) => boolean;
    readonly partsOf: (node: Node, subtarget: S, site: Site) => readonly Part[];
  }[];

  constructor(calls: HookCalls, hooks: Hooks<S>) {
    this.features = calls.features.map(({ hook, argument, negated, location }) => {
      const holds = locating(hooks.features[hook], location);
      return (subtarget) => holds(argument, subtarget) !== negated;
    });
    this.nodeTests = calls.nodeTests.map(({ hook, argument, negated, location }) => {
      const passes = locating(hooks.nodeTests[hook], location);
      return (node) => passes(node, argument) !== negated;
    });
    this.transforms = calls.transforms.map(({ hook, argument, location }) => {
      const transform = locating(hooks.transforms[hook], location);
      return (node, subtarget, type) => {
        const value = transform(node, argument, subtarget, type);
        return typeof value === "object" ? value : immediate(value);
      };
    });
    this.complexPatterns = calls.complexPatterns.map(({ hook, argument, alwaysFits, location }) => {
      const partsOf = locating(hooks.complexPatterns[hook], location);
      return {
        fits: (node, subtarget) => alwaysFits ?? partsOf(node, argument, subtarget) !== undefined,
        partsOf: (node, subtarget, site) => partsOf(node, argument, subtarget, site) ?? [],
      };
    });
  }
}

/** The answers that come from hooks. A feature holds for a whole function, and is asked once, if a rule gets that far. */
export class HookJudge<S> {
  private readonly features: (boolean | undefined)[];

  constructor(
    protected readonly hooks: BoundHooks<S>,
    readonly subtarget: S,
  ) {
    this.features = new Array(hooks.features.length);
  }

  hasFeature(feature: number): boolean {
    return this.features[feature] ?? this.ask(feature);
  }

  passes(test: number, node: Node): boolean {
    return this.hooks.nodeTests[test](node);
  }

  fitsComplex(complex: number, node: Node): boolean {
    return this.hooks.complexPatterns[complex].fits(node, this.subtarget);
  }

  private ask(feature: number): boolean {
    const holds = this.hooks.features[feature](this.subtarget);
    this.features[feature] = holds;
    return holds;
  }
}

export class FunctionJudge<S> extends HookJudge<S> implements Judge {
  /** The nodes that some instruction reads from a register. */
  readonly demanded: Uint8Array;
  private stretches: Int32Array | undefined = undefined;

  constructor(
    private readonly fn: Func,
    hooks: BoundHooks<S>,
    subtarget: S,
  ) {
    super(hooks, subtarget);
    this.demanded = byteTable(fn.nodeCount);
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
