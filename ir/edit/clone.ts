// Deep copies. A copy shares with its original only what never changes: types, attributes, and constants that name no global.

import { replacingLeaves } from "../core/constants.js";
import { Block, CONSTANT, Func, type GlobalValue, Module, makeNode, type Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { mapList, plainList } from "../support/lists.js";

/** Positions mean in the copy what they meant in the original. */
export function cloneModule(module: Module): Module {
  const { layout, layoutAt, triple, flags } = module;
  const copy = Object.assign(new Module(), { layout, layoutAt, triple, flags });
  const counterparts = new Map<GlobalValue, GlobalValue>();
  const copier = new Copier((global) => counterparts.get(global) ?? global, copy.sources.addAll(module.sources));
  for (const global of [...module.variables, ...module.functions]) counterparts.set(global, declareLike(global, copy));
  for (const [from, to] of counterparts) copier.fill(from, to);
  return copy;
}

/** Adds to the module an empty global of the same name and sort, for `Copier.fill`. */
export function declareLike(global: GlobalValue, module: Module): GlobalValue {
  if (global instanceof Func) {
    const fn = new Func(global.name, global.result);
    module.functions.push(fn);
    return fn;
  }
  const variable = new Variable(global.name, global.type, global.space);
  module.variables.push(variable);
  return variable;
}

export class Copier {
  private readonly constant: (value: Node) => Node;

  constructor(
    /** What stands for each global that the copied code mentions. */
    counterpart: (global: GlobalValue) => GlobalValue,
    /** Added to every position. */
    private readonly shift: number,
  ) {
    this.constant = replacingLeaves(
      (leaf) => (leaf.op === Op.Global ? counterpart(leaf.aux as GlobalValue).address : leaf),
      (at) => this.position(at),
    );
  }

  /** Gives `to`, which is of the same sort and space, everything that `from` has but its name and address. */
  fill(from: GlobalValue, to: GlobalValue): void {
    Object.assign(to, from, { name: to.name, address: to.address, at: this.position(from.at) });
    if (from instanceof Func) this.fillFunction(from, to as Func);
    else (to as Variable).initializer = from.initializer && this.constant(from.initializer);
  }

  private position(at: number): number {
    return at < 0 ? at : at + this.shift;
  }

  private fillFunction(from: Func, to: Func): void {
    const copies = new Array<Node>(from.nodeCount);
    to.params = mapList(from.params, (param) => this.node(param, undefined, copies));
    const blocks = mapList(from.blocks, ({ id, name }) => new Block(id, name));
    const blockFor = ({ id }: Block) => blocks[id];
    for (const { id, nodes, preds, succs } of from.blocks) {
      const block = blocks[id];
      block.nodes = mapList(nodes, (node) => this.node(node, block, copies));
      block.preds = mapList(preds, blockFor);
      block.succs = mapList(succs, blockFor);
    }
    for (const { nodes } of blocks) {
      for (const { args } of nodes) {
        for (let i = 0; i < args.length; i++) {
          const arg = args[i];
          args[i] = arg.id === CONSTANT ? this.constant(arg) : copies[arg.id];
        }
      }
    }
    to.blocks = blocks;
  }

  /** Its arguments are still the original's. */
  private node(from: Node, block: Block | undefined, copies: Node[]): Node {
    const copy = makeNode(from.id, from.op, from.type, plainList(from.args), this.position(from.at));
    copy.flags = from.flags;
    copy.imm = from.imm;
    copy.access = from.access;
    copy.aux = from.aux;
    copy.uses = from.uses;
    copy.name = from.name;
    copy.block = block;
    copies[from.id] = copy;
    return copy;
  }
}
