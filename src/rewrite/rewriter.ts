// Applies a table's rewrites within one function. What a rewrite makes goes through the caller's emitter, which may
// rewrite it in turn.

import type { DataLayout } from "../../ir/core/layout.js";
import { type Func, type Module, type Node, probe } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { f32, isShortFloat, Kind, structType, type Type } from "../../ir/core/types.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import type { Peepholes } from "../../ir/passes/combine.js";
import { mapList, repeated } from "../../ir/support/lists.js";
import type { Judge } from "../automaton/match.js";
import { NO_RULE } from "../automaton/steps.js";
import type { Table } from "../automaton/table.js";
import { claimOfNode } from "../legalize/claims.js";
import { coverageOf } from "../legalize/coverage.js";
import type { Legality } from "../legalize/legality.js";
import { locationOf } from "../rules/describe.js";
import type { Hooks } from "../select/hooks.js";
import { BoundHooks, HookJudge } from "../select/judge.js";
import { type Context, type Evaluate, planCheck, planFormula, spread } from "./plan.js";
import { Phase } from "./rewrite.js";

/** Of rewrites within what others made, and of all that one node leads to. */
const MAX_DEPTH = 200;
const MAX_STEPS = 1_000_000;

export interface RewriteWatcher {
  /** Hears of each node that a phase has rewrites for, before the one that won, if any, is applied. */
  tried(phase: Phase, rewrite: number, node: Node, rewriter: Rewriter): void;
}

interface Plan {
  readonly checks: readonly ((root: Node) => boolean)[];
  readonly conditions: readonly Evaluate[];
  readonly formula: Evaluate;
}

export interface Rules {
  readonly table: Table;
  /** They are called only with the subtarget that goes with them. */
  readonly hooks: Hooks<never>;
}

const prepared = new WeakMap<Table, { readonly hooks: BoundHooks<unknown>; readonly plans: Plan[] }>();

export class Rewriter extends HookJudge<unknown> implements Judge, Context, Peepholes {
  readonly table: Table;
  readonly layout: DataLayout;
  readonly countsUses: boolean;
  private readonly plans: Plan[];
  /** The rewrites that are being applied, the innermost last. */
  private readonly open: number[] = [];
  private steps = 0;

  /** Without a legality, every operation is legal. */
  constructor(
    { table, hooks }: Rules,
    subtarget: unknown,
    readonly fn: Func,
    private readonly module: Pick<Module, "layout" | "sources">,
    readonly legality?: Legality,
    private readonly watcher?: RewriteWatcher,
  ) {
    const known = prepared.get(table) ?? {
      hooks: new BoundHooks(table.calls, hooks as Hooks<unknown>),
      plans: [],
    };
    prepared.set(table, known);
    super(known.hooks, subtarget);
    this.table = table;
    this.plans = known.plans;

    this.layout = module.layout;
    this.countsUses = table.rewrites.hasUsers;
  }

  /** Whether the phase has any rewrites, or any with this at their root. */
  has(phase: Phase, op?: Op): boolean {
    const { roots } = this.table.rewrites.matcher(phase);
    return op === undefined ? roots.includes(1) : roots[op] === 1;
  }

  /** A vector that no register holds is as legal as its lanes. */
  isLegal(node: Node): boolean {
    if (!this.legality) return true;
    if (hasTrait(node.op, Trait.Opaque)) return this.selects(node);
    const coverage = coverageOf(this.legality);
    const { op, type, args, imm } = node;
    if (!hasTrait(op, Trait.Lanewise) || type.kind !== Kind.Vector || coverage.isRegister(type))
      return coverage.covers(node) || this.isLibcall(node);
    return this.isLegal(
      probe(
        op,
        type.element,
        mapList(args, (arg) => arg.type.scalar),
        imm,
      ),
    );
  }

  private isLibcall(node: Node): boolean {
    const library = this.legality?.library;
    const claim = library && claimOfNode(node);
    return claim !== undefined && library?.has(claim) === true;
  }

  /** Whether a rule would select the node whatever its operands become. Constants stay what they are. */
  selects({ op, type, args, imm, flags }: Node): boolean {
    const held = (each: Type) =>
      (each.kind === Kind.Pointer && this.legality?.pointerRegisters.get(each.space)) || each;
    const operands = mapList(args, (arg) =>
      arg.op === Op.Const && arg.type.kind !== Kind.Pointer ? arg : held(arg.type),
    );
    const plain = probe(op, type.kind === Kind.Struct ? structType(type.fields.map(held)) : held(type), operands, imm);
    plain.flags = flags;
    return this.table.matcher.match(plain, this) !== NO_RULE;
  }

  /** Whether it needs no maths library: a rule selects it with the flags that it has, a rewrite expands it, or it is a libcall. */
  hasRuleFor(node: Node): boolean {
    const { op, type, args, imm, flags } = node;
    // Legalization takes a vector by its lanes, and a half as a float.
    const lane = isShortFloat(type.scalar) ? f32 : type.scalar;
    const alike = probe(op, lane, repeated(lane, args.length), imm);
    alike.flags = flags;
    const forms = type.kind === Kind.Vector ? [alike] : [node, alike];
    return (
      this.selects(node) || forms.some((form) => this.isLibcall(form) || this.match(Phase.Expand, form) !== NO_RULE)
    );
  }

  /** The best rewrite for a node, or NO_RULE. */
  match(phase: Phase, node: Node): number {
    return this.table.rewrites.matcher(phase).match(node, this);
  }

  /** What replaces the node; undefined if no rewrite takes it. */
  apply(phase: Phase, emit: Emitter, node: Node): Node | undefined {
    const matcher = this.table.rewrites.matcher(phase);
    if (matcher.roots[node.op] === 0) return undefined;
    const index = matcher.match(node, this);
    this.watcher?.tried(phase, index, node, this);
    if (index === NO_RULE) return undefined;
    const { open } = this;
    this.steps = open.length === 0 ? 0 : this.steps + 1;
    if (open.push(index) > MAX_DEPTH || this.steps > MAX_STEPS) this.failToEnd(emit.at);
    const value = this.planOf(index).formula(node, this, emit) as Node;
    open.pop();
    return spread(value, node.type);
  }

  simplify(emit: Emitter, node: Node): Node | undefined {
    return this.apply(Phase.Simplify, emit, node);
  }

  canMove(): boolean {
    return false;
  }

  allows(rewrite: number, root: Node): boolean {
    return this.firstUnmet(rewrite, root) < 0;
  }

  /** The index of the first test that fails, among its checks and then its conditions; -1 if there is none. */
  firstUnmet(rewrite: number, root: Node): number {
    const { checks, conditions } = this.planOf(rewrite);
    for (let i = 0; i < checks.length; i++) if (!checks[i](root)) return i;
    for (let i = 0; i < conditions.length; i++) if (conditions[i](root, this)?.imm !== -1) return checks.length + i;
    return -1;
  }

  transform(index: number, node: Node, type: string): Node {
    return this.hooks.transforms[index](node, this.subtarget, type);
  }

  private planOf(index: number): Plan {
    this.plans[index] ??= makePlan(this.table, index);
    return this.plans[index];
  }

  private failToEnd(at: number): never {
    const { open, table } = this;
    const looping = open.length > MAX_DEPTH ? open.slice(MAX_DEPTH / 2) : open;
    const rewrites = [...new Set(looping)].map((index) => table.rewrites.at(index));
    const names = [...new Set(rewrites.map(({ name }) => name))];
    const subject = names.length === 1 ? `the rewrite ${names[0]} takes` : `the rewrites ${names.join(", ")} take`;
    const notes = rewrites.map((rewrite) => ({
      message: `${rewrite.name} is defined here`,
      location: locationOf(rewrite),
    }));
    return this.module.sources.fail(
      `${subject} what ${names.length === 1 ? "it makes" : "they make"}, without end`,
      at,
      notes,
    );
  }
}

function makePlan(table: Table, index: number): Plan {
  const { checks, conditions, formula } = table.rewrites.at(index);
  const intrinsicOf = (id: number) => table.intrinsic(id);
  return {
    checks: checks.map(planCheck),
    conditions: conditions.map((condition) => planFormula(condition, intrinsicOf)),
    formula: planFormula(formula, intrinsicOf),
  };
}
