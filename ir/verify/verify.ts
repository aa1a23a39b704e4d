// The verifier, for IR that isn't yet legalized. What it accepts has well-typed nodes, blocks whose edges and phis agree,
// and, in reachable blocks, every value defined on all paths to its uses.

import { Dominators } from "../analysis/flow.js";
import { type Block, CONSTANT, type Func, type Module, type Node, type ParamAttributes } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { voidType } from "../core/types.js";
import type { Sources } from "../support/sources.js";
import { intTable } from "../support/tables.js";
import { attributeFault, faultOf, isSized } from "./verify-types.js";

/** Throws a DagselError at the first fault. */
export function verifyModule(module: Module): void {
  verifyGlobals(module);
  for (const fn of module.functions) verifyFunction(fn, module);
}

/** All but the functions' bodies. */
export function verifyGlobals(module: Module): void {
  const { sources } = module;
  const names = new Set<string>();
  for (const { name, at } of [...module.variables, ...module.functions]) {
    if (names.has(name)) sources.fail(`'@${name}' is defined twice`, at);
    names.add(name);
  }
  for (const { name, type, initializer, at } of module.variables) {
    if (initializer && (initializer.id !== CONSTANT || initializer.type !== type)) {
      sources.fail(`'@${name}' needs a constant of type '${type}' as its initializer`, at);
    }
    if (initializer && !isSized(type)) sources.fail(`'@${name}' needs a type with a size, not '${type}'`, at);
  }
  for (const fn of module.functions) verifyHeading(fn, sources);
}

export function verifyFunction(fn: Func, { sources }: Module): void {
  verifyHeading(fn, sources);
  if (fn.blocks.length > 0) new BodyVerifier(fn, sources).verify();
}

function verifyHeading(fn: Func, sources: Sources): void {
  if (fn.isKernel && fn.result !== voidType) {
    sources.fail(`the kernel '@${fn.name}' must return 'void'; store its result through a pointer`, fn.at);
  }
  for (const { type, aux, at } of fn.params) {
    const fault = attributeFault(aux as ParamAttributes, type);
    if (fault) sources.fail(fault, at);
  }
  const fault = attributeFault(fn.resultAttributes, fn.result);
  if (fault) sources.fail(fault, fn.at);
}

/** The same value, or constants that are spelled alike. */
export function isSameOperand(a: Node, b: Node): boolean {
  if (a === b) return true;
  if (a.id !== CONSTANT || b.id !== CONSTANT || a.op !== b.op || a.type !== b.type || a.imm !== b.imm) return false;
  const sameAux = a.aux === b.aux || ((a.op === Op.Data || Array.isArray(a.aux)) && `${a.aux}` === `${b.aux}`);
  return sameAux && a.args.length === b.args.length && a.args.every((arg, i) => isSameOperand(arg, b.args[i]));
}

const label = ({ name, id }: Block | Node) => `'%${name === "" ? `.${id}` : name}'`;

function successorCount({ op, args }: Node): number {
  return op === Op.Br ? 1 : op === Op.CondBr ? 2 : op === Op.Switch ? args.length : 0;
}

class BodyVerifier {
  /** By id: one more than a node's index in its block, or 0 if it is in none. */
  private readonly places: Int32Array;
  /** By block id, and all zero between checks. */
  private readonly marks: Int32Array;
  private dominators: Dominators | undefined = undefined;

  constructor(
    private readonly fn: Func,
    private readonly sources: Sources,
  ) {
    this.places = intTable(fn.nodeCount);
    this.marks = intTable(fn.blocks.length);
  }

  verify(): void {
    const { blocks } = this.fn;
    for (let i = 0; i < blocks.length; i++) this.checkShape(blocks[i], i);
    this.checkEdges();
    for (const block of blocks) {
      const { nodes } = block;
      if (nodes[0].op === Op.Phi) this.checkPhis(block);
      for (let i = 0; i < nodes.length; i++) {
        const node = nodes[i];
        const fault = faultOf(node);
        if (fault !== undefined) this.fail(fault, node);
        if (node.op === Op.Phi) continue;
        const { args } = node;
        for (let a = 0; a < args.length; a++) if (args[a].id !== CONSTANT) this.checkUse(args[a], node, block, i);
      }
      if (block.terminator.op === Op.Ret) this.checkReturn(block.terminator);
    }
  }

  private fail(message: string, node: Node | undefined): never {
    this.sources.fail(message, node !== undefined && node.at >= 0 ? node.at : this.fn.at);
  }

  private owns(block: Block): boolean {
    return this.fn.blocks[block.id] === block;
  }

  private checkShape(block: Block, index: number): void {
    const { nodes } = block;
    const { places } = this;
    const last = nodes.at(-1);
    if (block.id !== index) this.fail(`the block ${label(block)} has the id ${block.id} at index ${index}`, last);
    if (last === undefined || !hasTrait(last.op, Trait.Terminator)) {
      this.fail(`the block ${label(block)} must end in a terminator, such as 'br' or 'ret'`, last);
    }
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      if (node.block !== block) this.fail(`${label(node)} is in ${label(block)}, but names another block`, node);
      if (places[node.id] !== 0) this.fail(`${label(node)} has an id that is taken or out of range`, node);
      places[node.id] = i + 1;
      if (hasTrait(node.op, Trait.Terminator) && node !== last)
        this.fail("a terminator must be the last in its block", node);
      if (node.op === Op.Phi && i > 0 && nodes[i - 1].op !== Op.Phi) {
        this.fail("a phi must come before the other instructions of its block", node);
      }
    }
    if (block.succs.length !== successorCount(last)) this.fail("this terminator has the wrong number of targets", last);
  }

  /** `succs` and `preds` must list the same edges. A sum of hashes tells that without a search. */
  private checkEdges(): void {
    const { blocks } = this.fn;
    const { marks } = this;
    const hash = ({ id }: Block) => Math.imul((id + 1) ^ ((id + 1) << 13), 0x9e3779b1);
    for (const block of blocks) {
      for (const succ of block.succs) {
        if (!this.owns(succ)) this.fail(`the block ${label(succ)} is not in this function`, block.terminator);
        if (succ.id === 0) this.fail(`nothing may branch to the entry block ${label(succ)}`, block.terminator);
        marks[succ.id] += hash(block);
      }
    }
    for (const block of blocks) {
      for (const pred of block.preds) marks[block.id] -= this.owns(pred) ? hash(pred) : 1;
      if (marks[block.id] !== 0) this.fail(`${label(block)} doesn't list the blocks that branch to it`, block.nodes[0]);
    }
  }

  private checkPhis(block: Block): void {
    const { nodes, preds } = block;
    const { marks } = this;
    for (let p = 0; p < preds.length; p++) marks[preds[p].id] = p;
    for (let i = 0; nodes[i].op === Op.Phi; i++) {
      const phi = nodes[i];
      const { args } = phi;
      if (block.id === 0) this.fail("the entry block can't have a phi", phi);
      if (args.length !== preds.length) {
        this.fail(`this phi has ${args.length} values, but its block has ${preds.length} predecessors`, phi);
      }
      for (let p = 0; p < preds.length; p++) {
        const pred = preds[p];
        if (!isSameOperand(args[p], args[marks[pred.id]])) this.fail(`this phi has two values for ${label(pred)}`, phi);
        if (args[p].id !== CONSTANT) this.checkUse(args[p], phi, pred, pred.nodes.length);
      }
    }
    for (const { id } of preds) marks[id] = 0;
  }

  /** The value must be ready before the node at `index` in `block`. */
  private checkUse(value: Node, user: Node, block: Block, index: number): void {
    const home = value.block;
    const place = this.places[value.id];
    if (home === block && place <= index && block.nodes[place - 1] === value) {
      if (value.type !== voidType) return;
    } else if (value.op === Op.Param && this.fn.params[value.imm] === value) return;
    if (home === undefined || !this.owns(home) || home.nodes[place - 1] !== value) {
      this.fail(`${label(value)} is used here, but is not in this function`, user);
    }
    if (value.type === voidType) this.fail(`${label(value)} has no value to use`, user);
    if (home !== block && home.id === 0) return;
    this.dominators ??= new Dominators(this.fn);
    if (home === block ? this.dominators.parent[block.id] < 0 : this.dominators.dominates(home, block)) return;
    const use = user.op === Op.Phi ? `the end of ${label(block)}` : "this use";
    const why = home === block ? "it is used before it is defined" : "some path gets there without it";
    const location = this.sources.locate(value.at);
    this.sources.fail(`the definition of ${label(value)} does not dominate ${use}: ${why}`, user.at, [
      { message: `${label(value)} is defined here`, ...(location && { location }) },
    ]);
  }

  private checkReturn(node: Node): void {
    const { name, result } = this.fn;
    const type = node.args[0]?.type ?? voidType;
    if (type !== result || node.args.length > 1) this.fail(`'@${name}' returns '${result}', not '${type}'`, node);
  }
}
