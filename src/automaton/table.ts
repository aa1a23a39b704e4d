// A target's table: its rules with their automaton. The packed form is plain JSON.

import type { HookCalls, Instruction, RegisterClass, Rule, RuleSet } from "../rules/rule.js";
import { Matcher } from "./match.js";
import { type PackedPool, PoolReader, PoolWriter } from "./pool.js";
import type { Automaton } from "./steps.js";

export interface PackedTable {
  readonly calls: HookCalls;
  readonly registerClasses: readonly RegisterClass[];
  readonly instructionNames: readonly string[];
  readonly pool: PackedPool;
  /** These two are references into the pool. */
  readonly instructions: readonly number[];
  readonly rules: readonly number[];
  readonly automaton: Omit<Automaton, "code" | "children"> & Record<"code" | "children", readonly number[]>;
}

export function packTable(
  { rules, instructions, registerClasses, ...calls }: RuleSet,
  automaton: Automaton,
): PackedTable {
  const pool = new PoolWriter();
  return {
    calls,
    pool: pool.packed,
    registerClasses,
    instructionNames: instructions.map(({ name }) => name),
    instructions: instructions.map((instruction) => pool.add(instruction)),
    rules: rules.map((rule) => pool.add(rule)),
    automaton: { ...automaton, code: [...automaton.code], children: [...automaton.children] },
  };
}

export class Table {
  readonly calls: HookCalls;
  readonly registerClasses: readonly RegisterClass[];
  readonly automaton: Automaton;
  readonly matcher: Matcher;
  private readonly pool: PoolReader;
  private readonly unpackedRules: (Rule | undefined)[];
  private readonly unpackedInstructions: (Instruction | undefined)[];
  private readonly named = new Map<string, Instruction>();

  constructor(private readonly packed: PackedTable) {
    const { automaton } = packed;
    this.calls = packed.calls;
    this.registerClasses = packed.registerClasses;
    this.automaton = {
      ...automaton,
      code: new Int32Array(automaton.code),
      children: new Int32Array(automaton.children),
    };
    this.matcher = new Matcher(this.automaton);
    this.pool = new PoolReader(packed.pool);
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

  /** For the few instructions that a target picks by hand. */
  instructionNamed(name: string): Instruction {
    let instruction = this.named.get(name);
    if (!instruction) {
      const index = this.packed.instructionNames.indexOf(name);
      if (index < 0) throw new Error(`the target's patterns define no instruction ${name}`);
      instruction = this.instruction(index);
      this.named.set(name, instruction);
    }
    return instruction;
  }
}
