// The instructions that are picked by hand: branches, calls and inline assembly.

import type { Block, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import type { MachineBlock } from "../../src/machine/machine.js";
import type { ByHand, Selection } from "../../src/select/selection.js";
import { type CallText, ScopeEnd } from "./calls.js";
import { FamilyInstruction, selectFamilyInstruction } from "./families.js";
import { selectInlineAsm } from "./inline-asm.js";

export function byHand(copy: (type: Type) => string): ByHand {
  return {
    [Op.Br]: (node, selection) => jump(selection, node.block as Block, (node.block as Block).succs[0]),
    [Op.CondBr]: branch,
    [Op.Ret]: (_, selection) => selection.emit("RET", [], "return"),
    // Falling through would give ptxas an edge that isn't there, and it might then put a barrier in divergent code.
    [Op.Unreachable]: (_, selection) => selection.emit("EXIT", [], "unreachable"),
    [Op.Call]: call,
    [Op.Asm](node, selection) {
      const { aux } = node;
      if (aux instanceof FamilyInstruction) selectFamilyInstruction(node, selection);
      else if (!(aux instanceof ScopeEnd)) selectInlineAsm(node, selection, copy);
      else if (aux.opens) selection.emit("CALL_OPEN", [aux.template], "call");
      else selection.emit("CALL_CLOSE", [], "call");
    },
  };
}

function jump(selection: Selection, from: Block, to: Block): void {
  if (to.id !== from.id + 1) selection.emit("BRA", [selection.block(to.id) as MachineBlock], "branch");
}

function branch(node: Node, selection: Selection): void {
  const from = node.block as Block;
  let [condition] = node.args;
  let [whenTrue, whenFalse] = from.succs;
  while (condition.op === Op.Xor && condition.args[1].op === Op.Const && condition.args[1].imm !== 0) {
    [condition, whenTrue, whenFalse] = [condition.args[0], whenFalse, whenTrue];
  }
  // The conditional branch takes a loop's way back, and otherwise the way that doesn't fall through.
  const inverts = whenTrue.id === from.id + 1 || (whenFalse.id <= from.id && whenTrue.id > from.id);
  const [taken, other] = inverts ? [whenFalse, whenTrue] : [whenTrue, whenFalse];
  const operands = [selection.register(condition), selection.block(taken.id) as MachineBlock];
  selection.emit(inverts ? "BRA_UNLESS" : "BRA_IF", operands, "branch");
  jump(selection, from, other);
}

function call(node: Node, selection: Selection): void {
  const { isDirect, before, after } = node.aux as CallText;
  const [callee] = node.args;
  if (isDirect) selection.emit("CALL", [before, callee, after], "call");
  else selection.emit("CALL_INDIRECT", [before, selection.register(callee), after], "call");
}
