// Deep copies. A copy shares with its original only what never changes: types, attributes, and constants that name no global.

import { Block, CONSTANT, Func, type GlobalValue, Module, makeNode, type Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { mapList } from "../support/lists.js";

/** Positions mean in the copy what they meant in the original. */
export function cloneModule(module: Module): Module {
  const copy = new Module();
  copy.layout = module.layout;
  copy.layoutAt = module.layoutAt;
  copy.triple = module.triple;
  copy.flags = module.flags;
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
  private readonly constants = new Map<Node, Node>();

  constructor(
    /** What stands for each global that the copied code mentions. */
    private readonly counterpart: (global: GlobalValue) => GlobalValue,
    /** Added to every position. */
    private readonly shift: number,
  ) {}

  /** Gives `to`, which is of the same sort, everything that `from` has but its name. */
  fill(from: GlobalValue, to: GlobalValue): void {
    to.linkage = from.linkage;
    to.kept = from.kept;
    to.aliases = from.aliases;
    to.at = this.position(from.at);
    if (from instanceof Func) this.fillFunction(from, to as Func);
    else this.fillVariable(from, to as Variable);
  }

  position(at: number): number {
    return at < 0 ? at : at + this.shift;
  }

  private fillVariable(from: Variable, to: Variable): void {
    to.type = from.type;
    to.align = from.align;
    to.fixedAddress = from.fixedAddress;
    to.isConstant = from.isConstant;
    to.isManaged = from.isManaged;
    to.externallyInitialized = from.externallyInitialized;
    to.initializer = from.initializer && this.constant(from.initializer);
  }

  private fillFunction(from: Func, to: Func): void {
    to.resultAttributes = from.resultAttributes;
    to.isKernel = from.isKernel;
    to.isVariadic = from.isVariadic;
    to.attributes = from.attributes;
    to.nodeCount = from.nodeCount;
    to.rarities = from.rarities;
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
    const copy = this.withArgs(from, from.args.slice());
    copy.block = block;
    copies[from.id] = copy;
    return copy;
  }

  private withArgs(from: Node, args: Node[]): Node {
    const copy = makeNode(from.id, from.op, from.type, args, this.position(from.at));
    copy.flags = from.flags;
    copy.imm = from.imm;
    copy.access = from.access;
    copy.aux = from.aux;
    copy.uses = from.uses;
    copy.name = from.name;
    return copy;
  }

  private constant(value: Node): Node {
    if (value.op === Op.Global) return this.counterpart(value.aux as GlobalValue).address;
    if (value.args.length === 0) return value;
    let copy = this.constants.get(value);
    if (copy === undefined) {
      const args = value.args.map((arg) => this.constant(arg));
      copy = args.every((arg, i) => arg === value.args[i]) ? value : this.withArgs(value, args);
      this.constants.set(value, copy);
    }
    return copy;
  }
}
