// Machine IR: a target's instructions over virtual registers.

import type { Block, Func, Node } from "../../ir/module.js";
import type { Instruction, RegisterClass } from "../rules/rule.js";

/** A virtual register, a constant or symbol (as its IR node), a block, or text that the target has written itself. */
export type Operand = number | Node | MachineBlock | string;

/** Why an instruction is there. Only a traced compile records it. */
export interface Origin {
  /** The index of the rule that chose it; otherwise what it is for, in words. */
  readonly cause: number | string;
  /** The nodes that it stands for, the root first. */
  readonly covers: Node[];
  /** The better rules that did not match, each with the first test that it failed. */
  readonly lost: readonly (readonly [rule: number, failure: string])[];
}

export class MachineInstr {
  constructor(
    readonly info: Instruction,
    /** The results, then the inputs. */
    readonly operands: Operand[],
    readonly origin: Origin | undefined,
  ) {}
}

export interface MachinePhi {
  readonly node: Node;
  readonly result: number;
  /** Parallel to the block's predecessors: a register, or a constant that is not in one yet. */
  readonly args: (number | Node)[];
}

export class MachineBlock {
  phis: MachinePhi[] = [];
  body: MachineInstr[] = [];
  /** The branches that end it; none if it falls through. */
  exits: MachineInstr[] = [];

  constructor(readonly source: Block) {}
}

export class MachineFunction {
  readonly blocks: MachineBlock[];
  /** Each virtual register's index into `registerClasses`. The first registers have the ids of the nodes that they hold. */
  readonly classOf: number[];

  constructor(
    readonly source: Func,
    readonly registerClasses: readonly RegisterClass[],
  ) {
    this.blocks = source.blocks.map((block) => new MachineBlock(block));
    this.classOf = new Array<number>(source.nodeCount).fill(-1);
  }

  newRegister(registerClass: number): number {
    return this.classOf.push(registerClass) - 1;
  }
}
