// A target's table: its rules and rewrites with their automata. The packed form is plain JSON.

import type { IntrinsicRecord } from "../../ir/core/intrinsic-records.js";
import { bundledIntrinsic, declareIntrinsic, type Intrinsic, intrinsicName } from "../../ir/core/intrinsics.js";
import { mapList } from "../../ir/support/lists.js";
import { memoized } from "../../ir/support/memo.js";
import type { Phase, Rewrite } from "../rewrite/rewrite.js";
import type { HookCalls, Instruction, RegisterClass, Rule } from "../rules/rule.js";
import { Matcher } from "./match.js";
import { type PackedPool, PoolReader } from "./pool.js";
import type { Automaton } from "./steps.js";

export interface PackedTable {
  readonly calls: HookCalls;
  readonly registerClasses: readonly RegisterClass[];
  readonly instructionNames: readonly string[];
  readonly pool: PackedPool;
  /** In these three, a number is a reference into the pool. */
  readonly instructions: readonly (Instruction | number)[];
  readonly rules: readonly (Rule | number)[];
  readonly rewrites: readonly (Rewrite | number)[];
  readonly automaton: PackedAutomaton;
  /** The rewrites' automata. */
  readonly phases: readonly PackedAutomaton[];
  readonly hasUsersRewrites: boolean;
  /** Those that aren't bundled. */
  readonly intrinsics: readonly IntrinsicRecord[];
}

export type PackedAutomaton = Omit<Automaton, "code" | "children"> & Record<"code" | "children", readonly number[]>;

function unpack(automaton: PackedAutomaton): Automaton {
  return { ...automaton, code: new Int32Array(automaton.code), children: new Int32Array(automaton.children) };
}

export class Rewrites {
  readonly hasUsers: boolean;
  private readonly matchers: (Matcher | undefined)[];

  constructor(
    private readonly packed: PackedTable,
    private readonly pool: PoolReader,
  ) {
    this.hasUsers = packed.hasUsersRewrites;
    this.matchers = mapList(packed.phases, () => undefined);
  }

  at(index: number): Rewrite {
    return this.pool.read(this.packed.rewrites[index]) as Rewrite;
  }

  /** Best first. */
  all(): Rewrite[] {
    return this.packed.rewrites.map((_, index) => this.at(index));
  }

  matcher(phase: Phase): Matcher {
    return this.matchers[phase] ?? this.unpack(phase);
  }

  private unpack(phase: Phase): Matcher {
    const matcher = new Matcher(unpack(this.packed.phases[phase]), true);
    this.matchers[phase] = matcher;
    return matcher;
  }
}

export class Table {
  readonly calls: HookCalls;
  readonly registerClasses: readonly RegisterClass[];
  readonly automaton: Automaton;
  readonly matcher: Matcher;
  readonly rewrites: Rewrites;
  /** A user's own, by name. */
  readonly intrinsics: ReadonlyMap<string, Intrinsic>;
  private readonly pool: PoolReader;
  private readonly unpackedRules: (Rule | undefined)[];
  private readonly unpackedInstructions: (Instruction | undefined)[];

  constructor(readonly packed: PackedTable) {
    this.calls = packed.calls;
    this.registerClasses = packed.registerClasses;
    this.automaton = unpack(packed.automaton);
    this.matcher = new Matcher(this.automaton);
    this.pool = new PoolReader(packed.pool);
    this.rewrites = new Rewrites(packed, this.pool);
    this.intrinsics = new Map(packed.intrinsics.map((record) => [record[0], declareIntrinsic(record)]));
    this.unpackedRules = new Array(packed.rules.length);
    this.unpackedInstructions = new Array(packed.instructions.length);
  }

  get ruleCount(): number {
    return this.packed.rules.length;
  }

  /** All of them, best first. */
  rules(): Rule[] {
    return this.packed.rules.map((_, index) => this.rule(index));
  }

  rule(index: number): Rule {
    this.unpackedRules[index] ??= this.pool.read(this.packed.rules[index]) as Rule;
    return this.unpackedRules[index];
  }

  instructions(): Instruction[] {
    return this.packed.instructions.map((_, index) => this.instruction(index));
  }

  instruction(index: number): Instruction {
    this.unpackedInstructions[index] ??= this.pool.read(this.packed.instructions[index]) as Instruction;
    return this.unpackedInstructions[index];
  }

  intrinsic(id: number): Intrinsic {
    const name = intrinsicName(id);
    return this.intrinsics.get(name) ?? (bundledIntrinsic(name) as Intrinsic);
  }

  /** For the few instructions that a target picks by hand. */
  readonly instructionNamed = memoized((name: string) => {
    const index = this.packed.instructionNames.indexOf(name);
    if (index < 0) throw new Error(`the target's patterns define no instruction ${name}`);
    return this.instruction(index);
  });
}
