// A rule as the selector applies it. Every action has one shape, with its instruction, hooks and numbers looked up:
// a rule's own outputs have many shapes, and the engine would search for each field at every node.

import { constant } from "../../ir/core/constants.js";
import type { Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { mapList, plainList } from "../../ir/support/lists.js";
import { once } from "../../ir/support/memo.js";
import { holdsEffect } from "../automaton/build.js";
import type { Table } from "../automaton/table.js";
import { type InstrInfo, infoOf } from "../machine/info.js";
import type { Referent } from "../machine/machine.js";
import { NO_INSTRUCTION } from "../machine/pseudos.js";
import { findOperator } from "../rules/operators.js";
import type { Instruction, InstructionOutput, Output, Pattern, Rule } from "../rules/rule.js";

export enum Act {
  /** Each of these six adds operands. */
  Register,
  Immediate,
  Complex,
  Instruction,
  Fixed,
  Temporary,
  /** An instruction, with where its first results go. */
  Set,
  /** An operation for other rules to select. */
  Node,
}

export class Action {
  path: readonly number[] = [];
  /** An instruction's inputs, or an operation's operands. */
  args: readonly Action[] = [];
  targets: readonly Action[] = [];
  info: InstrInfo = NO_INSTRUCTION;
  /** That of its first result. */
  firstClass = -1;
  /** The ComplexPattern, the temporary or the op. */
  index = 0;
  /** How many operands a ComplexPattern has, if it says. */
  count: number | undefined = undefined;
  transforms: readonly number[] = [];
  /** The type of the operand that the last transform's result goes to, if that has one. */
  type: string | undefined = undefined;
  /** A number, or a register that the machine names. */
  fixed: Referent = "";

  constructor(readonly act: Act) {}
}

export interface Plan {
  readonly last: Action;
  readonly steps: readonly Action[];
  /** Whether it takes in more than its root that may have effects. */
  readonly absorbs: boolean;
  readonly pattern: Pattern;
}

const NO_STEPS: readonly Output[] = [];

const action = (act: Act, fields: Partial<Action>) => Object.assign(new Action(act), fields);

/** Plans are made as they are needed. They share what their rules share, and so stay few enough for the processor's cache. */
export class Plans {
  private readonly plans: (Plan | undefined)[];
  private readonly actions = new Map<Output, Action>();
  private readonly lists = new Map<readonly Output[], Action[]>();
  private readonly infos = new Map<Instruction, InstrInfo>();

  constructor(private readonly table: Table) {
    this.plans = new Array(table.ruleCount);
  }

  of(rule: number): Plan {
    this.plans[rule] ??= this.plan(this.table.rule(rule));
    return this.plans[rule];
  }

  /** For one of the table's instructions. */
  info(instruction: Instruction): InstrInfo {
    return once(this.infos, instruction, () => infoOf(instruction));
  }

  private plan({ pattern, output }: Rule): Plan {
    return {
      last: this.action(output.kind === "sequence" ? output.last : output),
      steps: this.list(output.kind === "sequence" ? output.steps : NO_STEPS),
      absorbs: pattern.kind === "node" && pattern.args.some((arg) => holdsEffect(arg)),
      pattern,
    };
  }

  private list(outputs: readonly Output[]): Action[] {
    return once(this.lists, outputs, () => mapList(outputs, (output) => this.action(output)));
  }

  private action(output: Output): Action {
    return once(this.actions, output, () => this.newAction(output));
  }

  private newAction(output: Output): Action {
    switch (output.kind) {
      case "register":
        return action(Act.Register, { path: plainList(output.path) });
      case "immediate": {
        const { path, transforms, type } = output;
        return action(Act.Immediate, { path: plainList(path), transforms: plainList(transforms), type });
      }
      case "complex":
        return action(Act.Complex, { path: plainList(output.path), index: output.complex, count: output.count });
      case "instruction":
        return action(Act.Instruction, this.instruction(output));
      case "integer":
        return action(Act.Fixed, { fixed: constant(typeNamed(output.type), BigInt(output.value)) });
      case "named":
        return action(Act.Fixed, { fixed: output.name });
      case "temporary":
        return action(Act.Temporary, { index: output.index });
      case "set":
        return action(Act.Set, { ...this.instruction(output.instruction), targets: this.list(output.targets) });
      case "node": {
        const args = mapList(output.paths, (path) => this.newAction({ kind: "register", path }));
        return action(Act.Node, { index: findOperator(output.operator)?.op as Op, args });
      }
      default:
        throw new Error(`a rule's ${output.kind} output can't be selected`);
    }
  }

  private instruction(output: InstructionOutput): Partial<Action> {
    const info = this.info(this.table.instruction(output.instruction));
    return { info, firstClass: info.operands[0]?.registerClass ?? -1, args: this.list(output.args) };
  }
}
