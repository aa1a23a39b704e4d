// What is selected by hand on a user's machine: jumps, calls and returns, and the copies to and from their registers.

import { removeDeadCode } from "../../ir/analysis/uses.js";
import { alignmentOf } from "../../ir/core/access.js";
import { isConstant } from "../../ir/core/constants.js";
import { alignUp } from "../../ir/core/layout.js";
import type { Block, Func, Module, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { Kind, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { type MachineBlock, type MachineFunction, registerOf } from "../machine/machine.js";
import type { Instr } from "../machine/operand.js";
import { COPY, JUMP, madeByHand, READY } from "../machine/pseudos.js";
import type { ByHand } from "../select/selection.js";

export const CALL = madeByHand("CALL", [], ["callee"]);
export const RETURN = madeByHand("RETURN", [], []);
/** What Machine.td's `taken` is called. */
export const TAKEN = "%taken";

export const FRAME_ALIGNMENT = 16;

/** The registers that carry values of these types, in their order. */
export type Carriers = (types: readonly Type[], at: number) => string[];

const typesOf = (nodes: readonly Node[]) => nodes.map(({ type }) => type);

const successor = ({ block }: Node, index: number) => (block as Block).succs[index].id;

export const byHand: ByHand<Carriers> = {
  [Op.Br]: (node, selection) => selection.emit(JUMP, [selection.block(successor(node, 0)) as MachineBlock], "branch"),
  [Op.CondBr](node, selection) {
    selection.applyRule(node);
    selection.emit(JUMP, [selection.block(successor(node, 1)) as MachineBlock], "branch");
  },
  [Op.Unreachable]: (_, selection) => selection.emit(RETURN, [], "unreachable"),
  [Op.Ret]({ args, at }, selection, carriers) {
    for (const [i, to] of carriers(typesOf(args), at).entries())
      selection.emit(COPY, [to, selection.register(args[i])], "return");
    selection.emit(RETURN, [], "return");
  },
  [Op.Call](node, selection, carriers) {
    const { type, at } = node;
    const [callee, ...args] = node.args;
    for (const [i, to] of carriers(typesOf(args), at).entries())
      selection.emit(COPY, [to, selection.register(args[i])], "call");
    selection.emit(CALL, [callee], "call");
    const from = carriers(type.kind === Kind.Struct ? type.fields : type === voidType ? [] : [type], at);
    for (const [i, result] of selection.results(node).entries()) selection.emit(COPY, [result, from[i]], "call");
  },
  [Op.Freeze]: (node, selection) =>
    selection.emit(COPY, [selection.results(node)[0], selection.register(node.args[0])], "phi"),
};

/** There is one memory, whatever the address space. */
export function dropCasts(fn: Func): void {
  rewrite(new Emitter(fn), (node) => (node.op === Op.AddrSpaceCast ? node.args[0] : node));
  removeDeadCode(fn);
}

/** Gives each alloca its offset as `imm`, and each phi's constant an instruction for a rule to select. Gives the bytes taken. */
export function prepareFrame({ layout, sources }: Module, fn: Func): number {
  let bytes = 0;
  for (const { nodes, preds } of fn.blocks) {
    for (const node of nodes.filter(({ op }) => op === Op.Alloca || op === Op.Phi)) {
      if (node.op === Op.Alloca) {
        if (alignmentOf(node.access) > FRAME_ALIGNMENT) {
          sources.fail(`an alloca can be aligned to at most ${FRAME_ALIGNMENT} bytes on this target`, node.at);
        }
        node.imm = alignUp(bytes, alignmentOf(node.access));
        bytes = node.imm + layout.sizeOf(node.aux as Type);
        continue;
      }
      node.args = node.args.map((arg, index) => {
        if (!isConstant(arg) || arg.op === Op.Undef) return arg;
        const held = fn.newNode(Op.Freeze, arg.type, [arg], node.at);
        held.block = preds[index];
        held.block.nodes.splice(-1, 0, held);
        return held;
      });
    }
  }
  return bytes;
}

/** Gives the parameters their values, and each conditional branch its block. Only the branches, with the other steps of their rules, stay among the exits. */
export function finishControl(machine: MachineFunction, carriers: Carriers, classFor: (node: Node) => number): void {
  const { source, blocks } = machine;
  const from = carriers(typesOf(source.params), source.at);
  const copies = source.params.map((param, i) => {
    const register = registerOf(param);
    machine.setClass(register, classFor(param));
    return machine.make(COPY, [register, machine.operandFor(from[i])], {
      cause: "parameter",
      covers: [param],
      lost: [],
    });
  });
  blocks[0].body.unshift(...copies);
  const takenAt = (exit: Instr) => machine.referentsOf(exit).indexOf(TAKEN);
  for (const { body, exits, succs } of blocks) {
    const first = exits.findIndex((exit) => [READY, JUMP, RETURN].includes(machine.info(exit)) || takenAt(exit) >= 0);
    body.push(...exits.splice(0, first));
    for (const exit of exits)
      if (takenAt(exit) >= 0) machine.setOperand(exit, takenAt(exit), machine.operandFor(succs[0]));
  }
}
