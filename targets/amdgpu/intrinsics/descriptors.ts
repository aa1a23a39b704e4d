// A buffer's descriptor and its scalar offset are one for the whole wave. Where lanes may disagree on them, a waterfall
// loop serves those that agree with the first lane that is left, until none is.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { constant, undef } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { i32, Kind, vectorType, voidType } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { plainList, tabulate } from "../../../ir/support/lists.js";
import { type InstructionCall, inputsOf, isInstructionCall } from "./call.js";
import { amdgcn } from "./lanes.js";

type Call = Node & { aux: InstructionCall };

/** Makes one value of a descriptor's words, which accesses can share, and which can leave a loop. */
export function gatherDescriptors(call: Call, gather: (words: Node[]) => Node): void {
  const { inputs } = call.aux;
  call.args = plainList(
    inputsOf(call).flatMap((words, index) => (inputs[index].isDescriptor && words.length > 1 ? gather(words) : words)),
  );
}

const isDivergent = ({ flags }: Node) => (flags & Flag.Divergent) !== 0;

function disagreements(node: Node): Node[] {
  if (!isInstructionCall(node)) return [];
  return inputsOf(node).flatMap(([value], index) =>
    node.aux.inputs[index].isDescriptor && isDivergent(value) ? value : [],
  );
}

/** It needs to know what is divergent. If it adds any loop it says so, and that must be found again. */
export function addWaterfalls(fn: Func): boolean {
  const looping = fn.nodesWith(Trait.Intrinsic).filter((call) => disagreements(call).length > 0);
  if (looping.length === 0) return false;
  const calls = new Map(looping.map((call) => [call, disagreements(call)]));
  const emit = new Emitter(fn);
  const results = new Map<Node, Node[]>();
  rewrite(emit, (node) => {
    node.flags &= ~Flag.Divergent;
    const varying = calls.get(node);
    if (varying) {
      const words = waterfall(emit, node as Call, varying);
      results.set(node, words);
      return node.type.kind === Kind.Struct ? undefined : words[0];
    }
    const words = node.op === Op.ExtractValue ? results.get(node.args[0]) : undefined;
    return words ? words[(node.aux as number[])[0]] : node;
  });
  removeDeadCode(fn);
  return true;
}

/** The access stays inside the loop, where what the first lane gave is still uniform. */
function waterfall(emit: Emitter, call: Call, varying: readonly Node[]): Node[] {
  const { fn } = emit;
  const [head, body, latch, after] = [fn.addBlock(), fn.addBlock(), fn.addBlock(), fn.addBlock()];
  emit.jump(head);
  emit.block = head;
  const tests: Node[] = [];
  const ofFirstLane = (word: Node) => {
    const first = emit.call(amdgcn("readfirstlane"), i32, [word]);
    tests.push(emit.icmp(IntCondition.Eq, word, first));
    return first;
  };
  const agreed = (value: Node) => {
    if (value.type === i32) return ofFirstLane(value);
    const words = tabulate(value.type.length, (at) => emit.make(Op.ExtractElement, i32, [value, constant(i32, at)]));
    return emit.make(Op.Aggregate, vectorType(i32, words.length), words.map(ofFirstLane));
  };
  const descriptors = inputsOf(call).flatMap((words, index) => words.map(() => call.aux.inputs[index].isDescriptor));
  const args = call.args.map((arg, at) => (descriptors[at] && varying.includes(arg) ? agreed(arg) : arg));
  const agrees = tests.reduce((all, test) => emit.binary(Op.And, all, test));
  emit.branch(agrees, body, latch);

  emit.block = body;
  const served = emit.call(call.aux, call.type, args);
  const words =
    call.type === voidType
      ? []
      : call.type === i32
        ? [served]
        : call.type.fields.map((_, at) => emit.extractValue(served, at));
  emit.jump(latch);

  emit.block = latch;
  const results = words.map((word) => emit.append(Op.Phi, i32, [undef(i32), word]));
  emit.branch(agrees, after, head);
  emit.block = after;
  return results;
}
