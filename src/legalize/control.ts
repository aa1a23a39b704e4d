// Phis of any type, and the loops and branches that expansions need.

import { plainConstant } from "../../ir/core/constants.js";
import { CONSTANT, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import type { Lowering } from "./lowering.js";
import { fromLeaves, leavesOf } from "./parts.js";

/** One phi for each of the type's registers, with no arguments yet. */
export function newPhi(emit: Lowering, type: Type): Node {
  return fromLeaves(emit, type, (leaf) => emit.append(Op.Phi, leaf, []));
}

export function phiArgument(value: Node): Node {
  return value.id === CONSTANT && value.op !== Op.Undef ? plainConstant(value) : value;
}

/** Gives a phi its value on the next edge. The emitter stands where that edge starts. */
export function addIncoming(emit: Lowering, phi: Node, value: Node): void {
  const values = leavesOf(emit, value);
  for (const [index, leaf] of leavesOf(emit, phi).entries()) leaf.args.push(phiArgument(values[index]));
}

export interface Turn {
  readonly next: Node[];
  readonly again: Node;
}

/** Runs `body` at least once, and gives the values that its last turn left. */
export function repeat(emit: Lowering, initial: Node[], body: (values: Node[]) => Turn): Node[] {
  const head = emit.fn.addBlock();
  emit.jump(head);
  emit.block = head;
  const phis = initial.map(({ type }) => newPhi(emit, type));
  const { next, again } = body(phis);
  for (const [index, phi] of phis.entries()) {
    addIncoming(emit, phi, initial[index]);
    addIncoming(emit, phi, next[index]);
  }
  const exit = emit.fn.addBlock();
  emit.branch(again, head, exit);
  emit.block = exit;
  return next;
}

/** Runs one arm, and gives its values. */
export function choose(emit: Lowering, condition: Node, whenTrue: () => Node[], whenFalse: () => Node[]): Node[] {
  if (condition.op === Op.Const) return condition.imm === 0 ? whenFalse() : whenTrue();
  const [first, second, join] = [emit.fn.addBlock(), emit.fn.addBlock(), emit.fn.addBlock()];
  emit.branch(condition, first, second);
  const arms = [whenTrue, whenFalse].map((arm, index) => {
    emit.block = index === 0 ? first : second;
    const values = arm();
    emit.jump(join);
    return values;
  });
  emit.block = join;
  return arms[0].map(({ type }, index) => {
    const phi = newPhi(emit, type);
    for (const values of arms) addIncoming(emit, phi, values[index]);
    return phi;
  });
}

/** Runs `body` for each index from `start` up to `end`, or down through the same ones if `step` is negative. */
export function count(emit: Lowering, start: Node, end: Node, step: number, body: (index: Node) => void): void {
  const [first, last] = step > 0 ? [start, end] : [end, start];
  const loop = () => {
    repeat(emit, [first], ([index]) => {
      if (step > 0) body(index);
      const next = emit.binary(Op.Add, index, step);
      if (step < 0) body(next);
      return { next: [next], again: emit.icmp(IntCondition.Ne, next, last) };
    });
    return [];
  };
  choose(emit, emit.icmp(IntCondition.Ne, first, last), loop, () => []);
}
