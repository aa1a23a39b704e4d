// Runs the automaton. It gives the rule that trying them one by one, best first, would give.

import { constant, laneView, sameValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { CONSTANT } from "../../ir/core/module.js";
import { OP_COUNT, Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { i64, Kind } from "../../ir/core/types.js";
import { type Automaton, Step, SWITCH_HEADER } from "./steps.js";

/** The tests that depend on the target and on the function. */
export interface Judge {
  hasFeature(feature: number): boolean;
  passes(test: number, node: Node): boolean;
  fitsComplex(complex: number, node: Node): boolean;
  /** Whether a node that reads or changes memory may be done at the root's place instead of its own. */
  canMove(node: Node, root: Node): boolean;
  /** For a rewrite whose pattern has matched. */
  allows?(rewrite: number, root: Node): boolean;
}

export class Matcher {
  private readonly code: Int32Array;
  private readonly children: Int32Array;
  private readonly start: number;
  private readonly slots: Node[];
  private readonly integers: Node[];
  /** SwitchType's key for each type id. */
  private readonly typeKeys: Int32Array;
  /** By op: whether a rule has it at its root. */
  readonly roots = new Uint8Array(OP_COUNT);

  /** With `seesLanes`, a vector that has one constant in every lane matches as that constant. */
  constructor(
    automaton: Automaton,
    private readonly seesLanes = false,
  ) {
    const { code, start } = automaton;
    this.code = code;
    this.children = automaton.children;
    this.start = start;
    // Every rule starts with a switch on its root's op.
    for (let key = 0; code[start] === Step.SwitchOp && key < code[start + 4]; key++)
      if (code[start + SWITCH_HEADER + key] !== code[start + 2]) this.roots[code[start + 3] + key] = 1;
    this.slots = new Array<Node>(automaton.children.length / 2).fill(constant(i64, 0));
    this.integers = automaton.integers.map((value) => constant(i64, BigInt(value)));
    const ids = automaton.types.map((name) => typeNamed(name).id);
    this.typeKeys = new Int32Array(Math.max(0, ...ids) + 1).fill(-1);
    for (const [key, id] of ids.entries()) this.typeKeys[id] = key;
  }

  /** The index of the best rule for a node, or NO_RULE. */
  match(root: Node, judge: Judge): number {
    const { code, slots } = this;
    slots[0] = root;
    for (let at = this.start; ; ) {
      const step: Step = code[at];
      const slot = code[at + 1];
      if (step === Step.Accept) return slot;
      const node = slots[slot];
      if (step > Step.SwitchType) {
        at = code[this.check(step, node, code[at + 3], judge) ? at + 4 : at + 2];
        continue;
      }
      const key =
        (step === Step.SwitchOp ? node.op : step === Step.SwitchType ? this.keyOf(node) : node.imm) - code[at + 3];
      const failure = code[at + 2];
      at = key >= 0 && key < code[at + 4] ? code[at + SWITCH_HEADER + key] : failure;
      if (step === Step.SwitchOp && at !== failure) this.fillChildren(slot, node);
    }
  }

  private keyOf({ type: { id } }: Node): number {
    return id < this.typeKeys.length ? this.typeKeys[id] : -1;
  }

  private fillChildren(slot: number, { args }: Node): void {
    const { children, slots, seesLanes } = this;
    const first = children[2 * slot];
    for (let i = Math.min(args.length, children[2 * slot + 1]) - 1; i >= 0; i--) {
      const arg = args[i];
      slots[first + i] = seesLanes && arg.id === CONSTANT && arg.type.kind === Kind.Vector ? laneView(arg) : arg;
    }
  }

  private check(step: Step, node: Node, argument: number, judge: Judge): boolean {
    switch (step) {
      case Step.Feature:
        return judge.hasFeature(argument);
      case Step.NodeTest:
        return judge.passes(argument, node);
      case Step.Complex:
        return judge.fitsComplex(argument, node);
      case Step.Integer: {
        const { imm, aux } = this.integers[argument];
        return node.op === Op.Const && node.imm === imm && node.aux === aux;
      }
      case Step.Same:
        return sameValue(node, this.slots[argument]);
      case Step.OneUse:
        return node.uses === 1;
      case Step.Guard:
        return judge.allows?.(argument, node) ?? false;
      default:
        return judge.canMove(node, this.slots[0]);
    }
  }
}
