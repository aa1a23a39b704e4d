// One instance of a rule, as IR: the nodes of both its sides, with what is assumed and what is owed.

import { Func, Module, type Node } from "../../ir/core/module.js";
import type { Op } from "../../ir/core/ops.js";
import { type Type, voidType } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { once } from "../../ir/support/memo.js";

/** Whether an operation flushes the denormals of a type. */
export type Mode = (op: Op, type: Type) => boolean;

export const KEEPING: Mode = () => false;

export interface Input {
  readonly name: string;
  readonly mayBePoison: boolean;
  /** The pattern asks for a constant here. */
  readonly isConstant?: boolean;
  /** It is a part that a ComplexPattern gives beside its main one, and which a hook mostly finds as a constant. */
  readonly isOffset?: boolean;
}

/** What a proof needs and nothing states. */
export class Unstated extends Error {}

export class Scene {
  readonly layout = new Module().layout;
  readonly fn = new Func("wrong", voidType);
  readonly emit = new Emitter(this.fn, this.fn.addBlock());
  readonly inputs = new Map<Node, Input>();
  /** Each is an i1. */
  readonly assumptions: Node[] = [];
  readonly obligations = new Map<Node, string>();
  /** What the proof had to take as arbitrary, so that a counterexample may be a false one. */
  readonly gaps: string[] = [];
  /** Those that differ from the function's. */
  readonly modes = new Map<Node, Mode>();
  private readonly unknowns = new Map<string, Node>();

  constructor(readonly mode: Mode) {}

  input(type: Type, input: Input): Node {
    const node = this.fn.addParam(type);
    this.inputs.set(node, input);
    return node;
  }

  unknown(name: string, type: Type): Node {
    return once(this.unknowns, `${name} ${type}`, () => this.input(type, { name, mayBePoison: false }));
  }

  /** The value that `make` gives, and the nodes that it emits on the way. */
  record<T>(make: () => T, mode?: Mode): [T, Node[]] {
    const { block } = this.emit;
    const outer = block.nodes;
    block.nodes = [];
    const value = make();
    const { nodes } = block;
    block.nodes = outer;
    if (mode) for (const node of nodes) if (!this.modes.has(node)) this.modes.set(node, mode);
    return [value, nodes];
  }
}
