// What is selected by hand on a user's machine: jumps, calls and returns, and the reading of the stack's registers.

import { Func, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { Place } from "../calls/convention.js";
import { CALL, pinned, RESULTS, RETURN } from "../calls/instructions.js";
import type { LoweredCall } from "../calls/lower.js";
import type { InstrInfo } from "../machine/info.js";
import { type MachineBlock, type MachineFunction, type Referent, registerOf } from "../machine/machine.js";
import type { Instr, Register } from "../machine/operand.js";
import { COPY, JUMP, madeByHand, READY } from "../machine/pseudos.js";
import type { ByHand, Selection } from "../select/selection.js";
import { FRAME_POINTER, INCOMING, SET_STACK_POINTER, STACK_POINTER } from "./calls.js";
import type { ResultPlaces } from "./machine.js";
import type { Duty, Registers } from "./registers.js";

/** The address of the arguments that came on the stack. */
export const ARGUMENTS = madeByHand("ARGUMENTS", ["address"], []);
/** It has no text. */
export const UNREACHABLE = madeByHand("UNREACHABLE", [], []);
/** What Machine.td's `taken` is called. */
export const TAKEN = "%taken";

const jumpTo = (selection: Selection, { block }: Node, index: number) =>
  selection.emit(JUMP, [selection.block(block?.succs[index].id as number) as MachineBlock], "branch");

type Carried<T> = readonly (readonly [T, Place])[];

export function byHandFor(registers: Registers): ByHand<ResultPlaces> {
  const named = (duty: Duty) => registers.nameOf(registers.withDuty(duty) as Place);

  /** What the allocator hands out is pinned, and any other register is copied to or from. */
  const transfer = (
    selection: Selection,
    info: InstrInfo,
    symbols: Referent[],
    inputs: Carried<Node>,
    results: Carried<Register>,
  ) => {
    const purpose = info === CALL ? "call" : "return";
    const isPinned = ([, place]: readonly [unknown, Place]) => registers.isAllocated(place);
    const [pinnedInputs, pinnedResults] = [inputs.filter(isPinned), results.filter(isPinned)];
    for (const [result, { bank }] of results) selection.machine.setClass(result, registers.classOf(bank));
    // Making a constant may change a fixed register, so those that are pinned come first.
    const held = pinnedInputs.map(([value]) => selection.register(value));
    for (const [value, place] of inputs.filter((each) => !isPinned(each)))
      selection.emit(COPY, [registers.nameOf(place), selection.register(value)], purpose);
    const placesOf = (list: Carried<unknown>) => list.map(([, place]) => place);
    selection.emit(
      pinned(info, placesOf(pinnedResults), [...symbols.map(() => undefined), ...placesOf(pinnedInputs)]),
      [...pinnedResults.map(([result]) => result), ...symbols, ...held],
      purpose,
    );
    for (const [result, place] of results.filter((each) => !isPinned(each)))
      selection.emit(COPY, [result, registers.nameOf(place)], purpose);
  };
  const zip = <T>(values: readonly T[], places: readonly Place[]) => values.map((it, i) => [it, places[i]] as const);

  return {
    [Op.Br]: (node, selection) => jumpTo(selection, node, 0),
    [Op.CondBr](node, selection) {
      selection.applyRule(node);
      jumpTo(selection, node, 1);
    },
    [Op.Unreachable]: (_, selection) => selection.emit(UNREACHABLE, [], "unreachable"),
    [Op.Ret]({ args }, selection, places) {
      transfer(selection, RESULTS, [], zip(args, places), []);
      selection.emit(RETURN, [], "return");
    },
    [Op.Call](node, selection) {
      const [callee, ...args] = node.args;
      const { places, resultPlaces } = node.aux as LoweredCall;
      const [inputs, results] = [zip(args, places), zip(selection.results(node), resultPlaces)];
      if (callee.aux instanceof Func && callee.imm === 0) transfer(selection, CALL, [callee], inputs, results);
      else
        transfer(
          selection,
          CALL,
          [named("callee")],
          [[callee, registers.withDuty("callee") as Place], ...inputs],
          results,
        );
    },
    [Op.Intrinsic](node, selection) {
      const { aux, args } = node;
      if (aux === INCOMING) selection.emit(ARGUMENTS, selection.results(node), "parameter");
      else if (aux === SET_STACK_POINTER)
        selection.emit(COPY, [named("stack pointer"), selection.register(args[0])], "frame");
      else if (aux === STACK_POINTER || aux === FRAME_POINTER) {
        const from = named(aux === STACK_POINTER ? "stack pointer" : "frame pointer");
        selection.emit(COPY, [selection.results(node)[0], from], "frame");
      } else selection.applyRule(node);
    },
    [Op.Freeze]: (node, selection) =>
      selection.emit(COPY, [selection.results(node)[0], selection.register(node.args[0])], "phi"),
  };
}

/**
 * Gives the parameters their values, and each conditional branch its block. Only the branches, with the other steps of their
 * rules, stay among the exits.
 */
export function finishControl(machine: MachineFunction, registers: Registers, places: ReadonlyMap<Node, Place>): void {
  const { blocks } = machine;
  const copies: Instr[] = [];
  for (const [param, place] of places) {
    const register = registerOf(param);
    machine.setClass(register, registers.classOf(place.bank));
    const origin = { cause: "parameter", covers: [param], lost: [] };
    if (registers.isAllocated(place)) machine.inputs.push({ register, place: place.unit });
    else copies.push(machine.make(COPY, [register, machine.operandFor(registers.nameOf(place))], origin));
  }
  blocks[0].body.unshift(...copies);
  const takenAt = (exit: Instr) => machine.referentsOf(exit).indexOf(TAKEN);
  const leaves = (exit: Instr) => [READY, JUMP, RETURN, UNREACHABLE].includes(machine.info(exit)) || takenAt(exit) >= 0;
  for (const { body, exits, succs } of blocks) {
    body.push(...exits.splice(0, exits.findIndex(leaves)));
    for (const exit of exits)
      if (takenAt(exit) >= 0) machine.setOperand(exit, takenAt(exit), machine.operandFor(succs[0]));
  }
}
