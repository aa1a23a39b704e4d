// What is selected without a rule: control flow, calls, fences, a wave's inputs, and runs of words.

import { Flag } from "../../../ir/core/flags.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i1, i32, type Type } from "../../../ir/core/types.js";
import { mapList } from "../../../ir/support/lists.js";
import { placeIn } from "../../../src/calls/convention.js";
import { CALL, pinned, RESULTS } from "../../../src/calls/instructions.js";
import type { LoweredCall } from "../../../src/calls/lower.js";
import { BRANCH, COPY, EXTRACT, KEEP, madeByHand, REG_SEQUENCE } from "../../../src/machine/pseudos.js";
import type { ByHand } from "../../../src/select/selection.js";
import { convention, duties } from "../abi/convention.js";
import type { Inputs } from "../abi/inputs.js";
import { vectorClass } from "../classes.js";
import { isInstructionCall, selectInstructionCall } from "../intrinsics/call.js";
import { INDEXED_READ, INDEXED_WRITE } from "../machine/indexed-moves.js";
import type { Subtarget } from "../subtarget.js";
import { isScalar } from "./marks.js";

export interface KernelContext extends Subtarget {
  readonly inputs: Inputs;
}

const FENCE = madeByHand("FENCE", [], ["access"]);

const isMerged = ({ element }: Type) => element === i32;
/** The blocks' edges say all. */
const nothing = () => {};

export const byHand: ByHand<KernelContext> = {
  [Op.Br]: nothing,
  [Op.Ret]({ args }, selection) {
    if (args.length === 0) return;
    const places = args.map((_, index) => placeIn(convention.results, index));
    selection.emit(
      pinned(RESULTS, [], places),
      args.map((arg) => selection.operand(arg)),
      "return",
    );
  },
  [Op.Call](node, selection) {
    const { places, resultPlaces } = node.aux as LoweredCall;
    const [callee, ...args] = node.args;
    const isDirect = callee.op === Op.Global;
    const inputs = [isDirect ? callee : selection.operand(callee), ...args.map((arg) => selection.operand(arg))];
    const results = selection.results(node);
    for (const result of results) selection.machine.setClass(result, vectorClass(1));
    const info = pinned(CALL, resultPlaces, [isDirect ? undefined : duties.callee, ...places]);
    selection.emit(info, [...results, ...inputs], "call");
  },
  [Op.Unreachable]: nothing,
  [Op.CondBr](node, selection) {
    if (node.flags & Flag.Divergent) selection.emit(BRANCH, [selection.operand(node.args[0])], "branch");
    else selection.applyRule(node);
  },
  [Op.ThreadId]: (node, selection, { inputs }) => inputs.read(node, selection),
  [Op.BlockId]: (node, selection, { inputs }) => inputs.read(node, selection),
  [Op.Fence]: (node, selection) => selection.emit(FENCE, [node], "fence"),
  [Op.Intrinsic](node, selection) {
    if (isInstructionCall(node)) selectInstructionCall(node, selection);
    else selection.applyRule(node);
  },
  [Op.Freeze](node, selection) {
    const operands = [selection.results(node)[0], selection.operand(node.args[0])];
    selection.emit(node.flags & Flag.Divergent ? KEEP : COPY, operands, "each lane's own value");
  },
  [Op.ExtractElement](node, selection) {
    const [words, offset] = node.args;
    if (!isMerged(words.type)) selection.applyRule(node);
    else if (offset.op !== Op.Const)
      selection.emit(
        INDEXED_READ,
        [selection.results(node)[0], selection.operand(words), selection.operand(offset)],
        "a uniform index",
      );
    else
      selection.emit(EXTRACT, [selection.results(node)[0], selection.operand(words), offset], "part of a merged load");
  },
  [Op.InsertElement](node, selection) {
    const [words, word, index] = node.args;
    const inputs = () => [words, index, word].map((input) => selection.operand(input));
    if (!isMerged(node.type)) selection.applyRule(node);
    else selection.emit(INDEXED_WRITE, [selection.results(node)[0], ...inputs()], "a uniform index");
  },
  [Op.Aggregate](node, selection) {
    const parts = () => mapList(node.args, (part) => selection.operand(part));
    if (!isMerged(node.type)) selection.applyRule(node);
    else
      selection.emit(
        REG_SEQUENCE,
        [selection.results(node)[0], ...parts()],
        isScalar(node) ? "a descriptor" : "data of a merged store",
      );
  },
};

/** Turns each divergent branch so that its condition holds for the lanes that go on at once, where that costs nothing. */
export function orientBranches({ blocks }: Func): void {
  for (const { succs, terminator } of blocks) {
    if (terminator.op !== Op.CondBr || !(terminator.flags & Flag.Divergent) || succs[0].id < succs[1].id) continue;
    const [condition] = terminator.args;
    if (isNot(condition)) {
      terminator.args[0] = condition.args[0];
      condition.args[0].uses++;
    } else if (condition.uses === 1 && (condition.op === Op.ICmp || condition.op === Op.FCmp)) {
      condition.imm ^= condition.op === Op.ICmp ? 1 : 15;
    } else continue;
    succs.reverse();
  }
}

const isNot = ({ op, type, args }: Node) =>
  op === Op.Xor && type === i1 && args[0].block !== undefined && args[1].op === Op.Const && args[1].imm !== 0;
