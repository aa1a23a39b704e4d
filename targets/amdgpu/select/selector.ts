// Applies a family's rules to a kernel: first to find what the scalar unit can do, and then to select.

import type { Func, Node } from "../../../ir/core/module.js";
import { i1 } from "../../../ir/core/types.js";
import type { Sources } from "../../../ir/support/sources.js";
import { NO_RULE } from "../../../src/automaton/steps.js";
import type { Table } from "../../../src/automaton/table.js";
import { linkBlocks, type MachineFunction } from "../../../src/machine/machine.js";
import type { Output } from "../../../src/rules/rule.js";
import type { Hooks } from "../../../src/select/hooks.js";
import { FunctionJudge } from "../../../src/select/judge.js";
import { selectFunction } from "../../../src/select/select.js";
import { Isa as BoundRules, type SelectionWatcher } from "../../../src/select/selection.js";
import { scalarClass, vectorClass, wordsOf } from "../classes.js";
import type { Flow } from "../flow/shape.js";
import type { Isa } from "../isa/isa.js";
import { Plans } from "../machine/plans.js";
import type { Subtarget } from "../subtarget.js";
import { selectBanks } from "./banks.js";
import { byHand, type KernelContext } from "./by-hand.js";
import { isScalar } from "./marks.js";
import type { Forms } from "./tables.js";

export class KernelSelector {
  readonly plans: Plans;
  private readonly rules: BoundRules<KernelContext>;
  /** By rule. */
  private readonly scalarRules: (boolean | undefined)[] = [];

  constructor(
    private readonly table: Table,
    forms: Forms,
    hooks: Hooks<Subtarget>,
    isa: Isa,
  ) {
    const classFor = (node: Node) => {
      if (node.type === i1) return scalarClass(isa.waveSize / 32);
      return (isScalar(node) ? scalarClass : vectorClass)(wordsOf(node));
    };
    this.rules = new BoundRules(table, hooks, byHand, { classFor, keepsConstants: true });
    this.plans = new Plans(isa, forms);
  }

  selectBanks(fn: Func, flow: Flow, subtarget: KernelContext): void {
    const judge = new FunctionJudge(fn, this.rules.hooks, subtarget);
    selectBanks(fn, flow, (node) => this.isScalarRule(this.table.matcher.match(node, judge)));
  }

  /** It leaves the IR as it is, so it can be done again. */
  select(fn: Func, subtarget: KernelContext, sources: Sources, watcher: SelectionWatcher | undefined): MachineFunction {
    subtarget.inputs.reset();
    const machine = selectFunction(fn, this.rules, subtarget, sources, watcher);
    // A real instruction's result gets its class only with its operands' legalization.
    machine.registerClasses = [];
    subtarget.inputs.addArguments(machine);
    linkBlocks(machine);
    return machine;
  }

  private isScalarRule(rule: number): boolean {
    if (rule === NO_RULE) return false;
    this.scalarRules[rule] ??= this.isScalarOutput(this.table.rule(rule).output);
    return this.scalarRules[rule];
  }

  private isScalarOutput(output: Output): boolean {
    if (output.kind === "sequence") return [...output.steps, output.last].every((step) => this.isScalarOutput(step));
    if (output.kind === "set") return this.isScalarOutput(output.instruction);
    if (output.kind !== "instruction") return true;
    const unit = this.plans.isa.find(this.table.instruction(output.instruction).name)?.form.unit ?? "SALU";
    return (unit === "SALU" || unit === "SMEM") && output.args.every((arg) => this.isScalarOutput(arg));
  }
}
