// How passes make instructions, and the sweep that most passes are. Nothing here checks types: the verifier does.

import { addEdge, orderBlocks } from "../analysis/flow.js";
import { resolveArgs } from "../analysis/uses.js";
import { makeAccess } from "../core/access.js";
import { constant, undef } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { Block, Func, Node } from "../core/module.js";
import { hasTrait, Op, type Trait } from "../core/ops.js";
import { i1, i8, i32, i64, pointerType, Space, type Type, voidType } from "../core/types.js";
import type { FloatCondition, IntCondition } from "../core/variants.js";
import { NOWHERE } from "../support/sources.js";

/** Appends to `block`. A subclass that overrides `make` sees every value, and may fold or legalize it. */
export class Emitter {
  /** The position that new nodes inherit. */
  at = NOWHERE;

  constructor(
    readonly fn: Func,
    public block: Block = fn.blocks[0],
  ) {}

  place(node: Node): Node {
    const { block } = this;
    const { nodes } = block;
    // Most nodes stay where they are, and the collector must hear of each store.
    if (node.block !== block) node.block = block;
    // An empty list is of another kind than a full one, which would make each `push` here a call into the engine.
    nodes[nodes.length] = node;
    return node;
  }

  /** A new node, exactly as asked, whose other fields the caller may set. */
  append(op: Op, type: Type, args: Node[]): Node {
    return this.place(this.fn.newNode(op, type, args, this.at));
  }

  /** A value that has no `aux` or `access`. The result may be an older node, so don't change it. */
  make(op: Op, type: Type, args: Node[], imm = 0, flags = 0): Node {
    const node = this.append(op, type, args);
    node.imm = imm;
    node.flags = flags;
    return node;
  }

  /** Takes a node that is complete but in no block, as `make` takes the parts of one. */
  insert(node: Node): Node {
    return this.place(node);
  }

  struct(type: Type, fields: readonly Node[]): Node {
    return fields.reduce((whole, field, index) => this.withMember(whole, index, field), undef(type));
  }

  /** An aggregate or a vector, with one member or lane replaced. */
  withMember(whole: Node, index: number, member: Node): Node {
    const { type } = whole;
    if (!type.isAggregate) return this.make(Op.InsertElement, type, [whole, member, constant(i32, index)]);
    const node = this.fn.newNode(Op.InsertValue, type, [whole, member], this.at);
    node.aux = [index];
    return this.insert(node);
  }

  call(intrinsic: Intrinsic, type: Type, args: Node[], flags = 0): Node {
    const node = this.append(Op.Intrinsic, type, args);
    node.imm = intrinsic.id;
    node.aux = intrinsic;
    node.flags = flags;
    return node;
  }

  unary(op: Op, a: Node, flags = 0): Node {
    return this.make(op, a.type, [a], 0, flags);
  }

  /** A plain number is a constant's bits, here and in `icmp`. */
  binary(op: Op, a: Node, b: Node | number | bigint, flags = 0): Node {
    return this.make(op, a.type, [a, typeof b === "object" ? b : constant(a.type, b)], 0, flags);
  }

  icmp(condition: IntCondition, a: Node, b: Node | number | bigint): Node {
    return this.make(Op.ICmp, a.type.withScalar(i1), [a, typeof b === "object" ? b : constant(a.type, b)], condition);
  }

  fcmp(condition: FloatCondition, a: Node, b: Node): Node {
    return this.make(Op.FCmp, a.type.withScalar(i1), [a, b], condition);
  }

  select(condition: Node, a: Node, b: Node): Node {
    return this.make(Op.Select, a.type, [condition, a, b]);
  }

  cast(op: Op, a: Node, type: Type): Node {
    return a.type === type ? a : this.make(op, type, [a]);
  }

  /** An integer at another width, extended by `extend` if that is wider. */
  resize(a: Node, type: Type, extend: Op = Op.ZExt): Node {
    return this.cast(type.bits < a.type.bits ? Op.Trunc : extend, a, type);
  }

  extractValue(aggregate: Node, index: number): Node {
    const node = this.append(Op.ExtractValue, aggregate.type.member(index), [aggregate]);
    node.aux = [index];
    return node;
  }

  /** A pointer some bytes on: a GEP over i8, which is the form that simplification gives every GEP. */
  offset(pointer: Node, bytes: Node | number, flags = 0): Node {
    if (bytes === 0) return pointer;
    const node = this.append(Op.GEP, pointer.type, [pointer, typeof bytes === "number" ? constant(i64, bytes) : bytes]);
    node.aux = i8;
    node.flags = flags;
    return node;
  }

  load(type: Type, address: Node, align: number): Node {
    const node = this.append(Op.Load, type, [address]);
    node.access = makeAccess(align);
    return node;
  }

  store(value: Node, address: Node, align: number): Node {
    const node = this.append(Op.Store, voidType, [value, address]);
    node.access = makeAccess(align);
    return node;
  }

  /** Private memory. */
  alloca(type: Type, align: number, count: Node[] = []): Node {
    const node = this.append(Op.Alloca, pointerType(Space.Private), count);
    node.aux = type;
    node.access = makeAccess(align);
    return node;
  }

  copyBytes(to: Node, from: Node, size: number, toAlign: number, fromAlign: number, op = Op.MemCpy): Node {
    const node = this.append(op, voidType, [to, from, constant(i64, size)]);
    node.access = makeAccess(toAlign);
    node.imm = fromAlign;
    return node;
  }

  /** What `emit` makes goes before all that the block has. */
  atStart(emit: () => void): void {
    const { nodes } = this.block;
    this.block.nodes = [];
    emit();
    this.block.nodes = this.block.nodes.concat(nodes);
  }

  /** What `emit` makes goes before that block's terminator. */
  atEnd<T>(block: Block, emit: () => T): T {
    const terminator = block.nodes.pop() as Node;
    this.block = block;
    const made = emit();
    this.place(terminator);
    return made;
  }

  jump(to: Block): void {
    this.append(Op.Br, voidType, []);
    addEdge(this.block, to);
  }

  branch(condition: Node, whenTrue: Block, whenFalse: Block): void {
    this.append(Op.CondBr, voidType, [condition]);
    addEdge(this.block, whenTrue);
    addEdge(this.block, whenFalse);
  }
}

/**
 * Rebuilds a function, whose blocks must be in order. `visit` sees each node with its arguments resolved (a phi's may not
 * be visited yet), and returns the node to keep it, another to replace it, or undefined to drop it. It may emit code, with
 * new blocks too, and the rest of the block goes on wherever the emitter then stands. Terminators must be kept.
 * Given `only`, it visits just the nodes with that trait.
 */
export function rewrite(emit: Emitter, visit: (node: Node) => Node | undefined, only?: Trait): void {
  const { fn } = emit;
  const count = fn.blocks.length;
  for (let b = 0; b < count; b++) {
    if (only === undefined || resolveUpTo(fn.blocks[b], only)) rewriteBlock(emit, fn.blocks[b], visit, only);
  }
  for (const { nodes } of fn.blocks) {
    for (let i = 0; nodes[i].op === Op.Phi; i++) resolveArgs(nodes[i]);
  }
  if (fn.blocks.length > count) orderBlocks(fn);
}

/** Resolves arguments until it meets a node with the trait, and says whether it did. */
function resolveUpTo({ nodes }: Block, trait: Trait): boolean {
  for (let i = 0; i < nodes.length; i++) {
    if (hasTrait(nodes[i].op, trait)) return true;
    resolveArgs(nodes[i]);
  }
  return false;
}

/** One block's part of `rewrite`. It leaves phis unresolved, and new blocks out of order. */
export function rewriteBlock(emit: Emitter, block: Block, visit: (node: Node) => Node | undefined, only?: Trait): void {
  const { nodes, succs } = block;
  block.nodes = [];
  block.succs = [];
  emit.block = block;
  for (let n = 0; n < nodes.length; n++) {
    const node = nodes[n];
    resolveArgs(node);
    emit.at = node.at;
    const result = only === undefined || hasTrait(node.op, only) ? visit(node) : node;
    if (result === node) emit.place(node);
    else node.replacement = result;
  }
  const last = emit.block;
  last.succs = succs;
  if (last !== block) for (const { preds } of succs) preds[preds.indexOf(block)] = last;
}
