// Machine IR: a target's instructions over virtual registers.

import { mapList } from "../../ir/lists.js";
import type { Block, Func, Node } from "../../ir/module.js";
import type { Sources } from "../../ir/sources.js";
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
  /** The ways that the program counter takes. They are filled in only for a target that allocates registers. */
  preds: MachineBlock[] = [];
  succs: MachineBlock[] = [];

  constructor(
    readonly source: Block,
    /** Its index in the function's `blocks`. */
    public id = source.id,
  ) {}
}

export class MachineFunction {
  blocks: MachineBlock[];
  /** Each virtual register's index into `registerClasses`. The first registers have the ids of the nodes that they hold. */
  readonly classOf: number[];
  /**
   * Each register's first unit in its bank. Allocation fills this in, and leaves alone any register that has a place
   * already: that is how to name one that it doesn't hand out, such as a stack pointer.
   */
  readonly placeOf: (number | undefined)[];
  /** The registers that hold something on entry, and where it arrives. */
  readonly inputs: { readonly register: number; readonly place: number }[] = [];
  /** The few registers that are set in more than one place. The first setting dominates the rest, and every use. */
  readonly variables = new Set<number>();

  constructor(
    readonly source: Func,
    public registerClasses: readonly RegisterClass[],
    readonly sources: Sources,
  ) {
    this.blocks = mapList(source.blocks, (block) => new MachineBlock(block));
    this.classOf = new Array<number>(source.nodeCount).fill(-1);
    this.placeOf = new Array<undefined>(source.nodeCount).fill(undefined);
  }

  newRegister(registerClass: number): number {
    this.placeOf.push(undefined);
    return this.classOf.push(registerClass) - 1;
  }

  placedRegister(registerClass: number, place: number): number {
    const register = this.newRegister(registerClass);
    this.placeOf[register] = place;
    return register;
  }
}

/** Gives the blocks the edges that the IR has. */
export function linkBlocks({ blocks }: MachineFunction): void {
  for (const block of blocks) {
    block.preds = block.source.preds.map(({ id }) => blocks[id]);
    block.succs = block.source.succs.map(({ id }) => blocks[id]);
  }
}
