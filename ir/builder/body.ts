// The function being built. Every operand and instruction passes through here, and is checked before it is placed.

import { addEdge, Dominators, orderBlocks } from "../analysis/flow.js";
import { resolveArgs } from "../analysis/uses.js";
import type { DataLayout } from "../core/layout.js";
import { type Aux, type Block, type Func, isNode, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { type Type, voidType } from "../core/types.js";
import { finishVariables, LocalVariable } from "../passes/ssa-construction.js";
import { fail } from "../support/diagnostics.js";
import { faultOf } from "../verify/verify-types.js";
import { Call } from "./call.js";
import { GrowingDominators } from "./dominance.js";
import type { Globals } from "./globals.js";
import { Handle, literalNode } from "./values.js";

export interface Details {
  readonly imm?: number;
  readonly flags?: number;
  readonly access?: number;
  readonly aux?: Aux;
}

/** Something that has a place in a function: a value, or a variable's declaration. */
export type Placed = Pick<Handle, "owner" | "block" | "description">;

export class Body extends Call {
  readonly layout: DataLayout;
  /** The call that ended the last block, while no other has been begun. */
  endedBy: string | undefined = undefined;
  isFinished = false;
  /** Blocks that a terminator leads to and that haven't been begun, with that terminator's position. */
  private readonly awaited = new Map<Block, number>();
  private readonly dominators = new GrowingDominators();
  private readonly crossings: { placed: Placed; home: Block; block: Block; call: Call }[] = [];
  private readonly variables = new Map<LocalVariable, string>();
  private readonly allocas: Node[] = [];
  private last: Block;

  constructor(
    readonly globals: Globals,
    readonly fn: Func,
  ) {
    super("define", globals.module.sources.locate(fn.at));
    this.layout = globals.module.layout;
    this.last = fn.addBlock("entry");
  }

  /** Where the next instruction goes. */
  get block(): Block {
    if (this.endedBy !== undefined) {
      this.fail(`would never run: control doesn't get past the '${this.endedBy}' before it (see 'ended')`);
    }
    return this.last;
  }

  /** Makes a function that users may call, and whose faults bear its name. */
  method<Args extends unknown[], Result>(name: string, work: (...args: Args) => Result): (...args: Args) => Result {
    return (...args) => {
      if (this.isFinished) fail(`'${name}' can't be used here: it belongs to '${this.fn.name}', which is finished`);
      if (this.globals.building !== this) {
        fail(`'${name}' can't be used here: it belongs to '${this.fn.name}', and another function is being defined`);
      }
      const outer = this.name;
      this.name = name;
      try {
        return work(...args);
      } finally {
        this.name = outer;
      }
    };
  }

  checkUse(placed: Placed): void {
    const { owner, block: home } = placed;
    if (owner !== this && owner !== this.globals) {
      const from = owner instanceof Body && owner.globals === this.globals ? `'${owner.fn.name}'` : "another module";
      this.fail(`can't use ${placed.description} from ${from} in '${this.fn.name}'`);
    }
    const { block } = this;
    if (!home || home === block || home.id === 0) return;
    if (!this.dominators.mayDominate(home, block)) failOutOfReach(this, placed, home);
    this.crossings.push({ placed, home, block, call: new Call(this.name, this.location) });
  }

  /** An operand that carries its own type. The builder's own code may pass nodes. */
  value(given: unknown): Node {
    if (isNode(given)) return given;
    if (isPlain(given)) this.fail(`can't tell the type of ${given}: make it with 'constant'`);
    if (!(given instanceof Handle)) this.needs("a value", given);
    this.checkUse(given);
    return given.node.type === voidType ? this.fail("can't use the result of a 'void' call") : given.node;
  }

  /** A plain value is given the type; any other keeps its own. */
  valueOr(type: Type, given: unknown): Node {
    return isPlain(given) ? literalNode(this, this.globals, type, given) : this.value(given);
  }

  operand(type: Type, given: unknown): Node {
    const node = this.valueOr(type, given);
    return node.type === type ? node : this.needs(`a value of type '${type}'`, given);
  }

  /** Operands of one type, which is that of the first that has any. */
  alike(given: readonly unknown[]): Node[] {
    const typed = given.findIndex((each) => !isPlain(each));
    const first = this.value(given[Math.max(typed, 0)]);
    return given.map((each, index) => (index === typed ? first : this.valueOr(first.type, each)));
  }

  position(): number {
    return this.globals.module.sources.addLocation(this.location);
  }

  emit(op: Op, type: Type, args: Node[], details: Details = {}): Node {
    const node = this.checked(op, type, args, details);
    this.block.nodes.push(node);
    return node;
  }

  /** Memory that the function has once, however often control passes here. */
  emitInEntry(op: Op, type: Type, details: Details): Node {
    const node = this.checked(op, type, [], details);
    node.block = this.fn.blocks[0];
    this.allocas.push(node);
    return node;
  }

  private checked(op: Op, type: Type, args: Node[], { imm = 0, flags = 0, access = 0, aux }: Details): Node {
    const node = this.fn.newNode(op, type, args, this.position());
    node.block = this.block;
    node.imm = imm;
    node.flags = flags;
    node.access = access;
    node.aux = aux;
    const fault = faultOf(node);
    return fault === undefined ? node : fail(fault, this.location);
  }

  /** For the user. */
  result<Lane extends string>(node: Node): Handle<Lane> {
    return new Handle(node, this, this.block);
  }

  make<Lane extends string>(op: Op, type: Type, args: Node[], details?: Details): Handle<Lane> {
    return this.result(this.emit(op, type, args, details));
  }

  addVariable(type: Type, name: string): LocalVariable {
    const variable = new LocalVariable(this.fn, type, this.position());
    this.variables.set(variable, name);
    return variable;
  }

  terminate(op: Op, args: Node[], targets: readonly Block[] = []): void {
    const { at } = this.emit(op, voidType, args);
    for (const target of targets) {
      addEdge(this.last, target);
      if (target.id < 0) this.awaited.set(target, at);
    }
    this.endedBy = this.name;
  }

  /** A block has the id -1 until it is begun, which happens once. */
  begin(block: Block): void {
    if (this.endedBy === undefined) this.fail(`can't leave the block '${this.last.name}', which has no terminator yet`);
    if (block.id >= 0) this.fail(`can't begin the block '${block.name}' twice`);
    block.id = this.fn.blocks.push(block) - 1;
    this.awaited.delete(block);
    this.dominators.add(block);
    this.last = block;
    this.endedBy = undefined;
  }

  finish(): void {
    const { fn } = this;
    for (const [{ name }, at] of this.awaited) {
      this.globals.module.sources.fail(`'${fn.name}' branches to the block '${name}', but never begins it`, at);
    }
    const fallsOff = this.endedBy === undefined;
    if (fallsOff) this.terminate(Op.Ret, []);
    const dominators = new Dominators(fn);
    if (fallsOff && fn.result !== voidType && dominators.parent[this.last.id] >= 0) {
      fail(`'${fn.name}' can reach its end without returning a value of type '${fn.result}'`, this.location);
    }
    for (const { placed, home, block, call } of this.crossings) {
      if (!dominators.dominates(home, block)) failOutOfReach(call, placed, home);
    }
    fn.blocks[0].nodes = this.allocas.concat(fn.blocks[0].nodes);
    orderBlocks(fn);
    this.makePhis();
  }

  private makePhis(): void {
    const names = new Map<number, string>();
    for (const [{ written, reads, at }, name] of this.variables) {
      names.set(at, name);
      // Unreachable blocks are gone, and what was told of them goes too.
      for (const block of written.keys()) if (block.id < 0) written.delete(block);
      for (const read of reads.splice(0)) if (read.block?.id !== -1) reads.push(read);
    }
    finishVariables(this.fn, [...this.variables.keys()]);
    for (const { nodes } of this.fn.blocks) {
      for (const node of nodes) {
        resolveArgs(node);
        if (node.op !== Op.Phi) continue;
        node.name = names.get(node.at) ?? "";
        const { sources } = this.globals.module;
        node.at = sources.addLocation(sources.locate(node.at));
      }
    }
  }
}

export function isPlain(given: unknown): boolean {
  return typeof given === "number" || typeof given === "bigint" || typeof given === "boolean" || given === null;
}

function failOutOfReach(call: Call, { description }: Placed, home: Block): never {
  const advice = "carry it in a variable that is declared earlier";
  call.fail(`can't use ${description} from the block '${home.name}': some path gets here without it; ${advice}`);
}
