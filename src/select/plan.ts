// A rule as the selector applies it. Every action has one shape, with its instruction, hooks and numbers looked up:
// a rule's own outputs have many shapes, and the engine would search for each field at every node.

import { constant } from "../../ir/constants.js";
import { mapList, plainList } from "../../ir/lists.js";
import type { Op } from "../../ir/ops.js";
import { holdsEffect } from "../automaton/build.js";
import type { Table } from "../automaton/table.js";
import type { Operand } from "../machine/machine.js";
import { NO_INSTRUCTION } from "../machine/pseudos.js";
import { findOperator, typeNamed } from "../rules/operators.js";
import type { Instruction, Output, Pattern } from "../rules/rule.js";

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
  info: Instruction = NO_INSTRUCTION;
  /** The ComplexPattern, the temporary or the op. */
  index = 0;
  /** How many operands a ComplexPattern has, if it says. */
  count: number | undefined = undefined;
  transforms: readonly number[] = [];
  /** The type of the operand that the last transform's result goes to, if that has one. */
  type: string | undefined = undefined;
  /** A number, or a register that the machine names. */
  fixed: Operand = "";

  constructor(readonly act: Act) {}
}

export class Plan {
  readonly pattern: Pattern;
  /** Whether it takes in more than its root that may have effects. */
  readonly absorbs: boolean;
  readonly steps: readonly Action[];
  readonly last: Action;

  constructor(table: Table, index: number) {
    const { pattern, output } = table.rule(index);
    this.pattern = pattern;
    this.absorbs = pattern.kind === "node" && pattern.args.some((arg) => holdsEffect(arg));
    this.steps = actionsOf(table, output.kind === "sequence" ? output.steps : []);
    this.last = actionOf(table, output.kind === "sequence" ? output.last : output);
  }
}

const actionsOf = (table: Table, outputs: readonly Output[]) => mapList(outputs, (output) => actionOf(table, output));

const action = (act: Act, fields: Partial<Action>) => Object.assign(new Action(act), fields);

function actionOf(table: Table, output: Output): Action {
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
      return action(Act.Instruction, {
        info: table.instruction(output.instruction),
        args: actionsOf(table, output.args),
      });
    case "integer":
      return action(Act.Fixed, { fixed: constant(typeNamed(output.type), BigInt(output.value)) });
    case "named":
      return action(Act.Fixed, { fixed: output.name });
    case "temporary":
      return action(Act.Temporary, { index: output.index });
    case "set": {
      const { info, args } = actionOf(table, output.instruction);
      return action(Act.Set, { info, args, targets: actionsOf(table, output.targets) });
    }
    case "node": {
      const args = mapList(output.paths, (path) => actionOf(table, { kind: "register", path }));
      return action(Act.Node, { index: findOperator(output.operator)?.op as Op, args });
    }
    default:
      throw new Error(`a rule's ${output.kind} output can't be selected`);
  }
}
