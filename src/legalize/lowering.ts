// The emitter that every expansion writes to. It takes any op at any type and places only legal nodes, so an expansion
// may use whatever is simpler than what it replaces. A value that no register holds is a composite: a node in no block,
// which keeps the value's type and has its parts as arguments. None is left in the function at the end.

import { foldConstant, putConstantRight } from "../../ir/analysis/fold.js";
import { makeAccess } from "../../ir/core/access.js";
import { constant, plainConstant } from "../../ir/core/constants.js";
import type { DataLayout } from "../../ir/core/layout.js";
import { type Aux, CONSTANT, type Func, type Module, makeNode, type Node } from "../../ir/core/module.js";
import { OP_NAMES, Op } from "../../ir/core/ops.js";
import { i8, i64, intType, Kind, type Type, voidType } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { plainList } from "../../ir/support/lists.js";
import { Phase } from "../rewrite/rewrite.js";
import type { Rewriter } from "../rewrite/rewriter.js";
import type { Coverage } from "./coverage.js";

/** The id of every composite. */
export const COMPOSITE = -2;

export function composite(type: Type, parts: Node[]): Node {
  return makeNode(COMPOSITE, Op.Aggregate, type, plainList(parts));
}

/** Gives the node's value in legal code; undefined if it has none. */
export type Expansion = (emit: Lowering, node: Node) => Node | undefined;

export class Lowering extends Emitter {
  readonly layout: DataLayout;
  /** The values that have passed a `freeze`, and an arithmetic fence. */
  readonly frozen: Node[] = [];
  readonly fenced: Node[] = [];

  constructor(
    fn: Func,
    private readonly module: Module,
    readonly target: Coverage,
    readonly rewriter: Rewriter,
    /** For the nodes that no rule covers. */
    private readonly expand: Expansion,
    /** Gives undefined if the node is not to be a call. */
    readonly callLibrary?: Expansion,
  ) {
    super(fn);
    this.layout = module.layout;
  }

  override make(op: Op, type: Type, args: Node[], imm = 0, flags = 0): Node {
    const known = foldConstant(op, type, args, imm);
    if (known) return known;
    const node = this.draft(op, type, args);
    node.imm = imm;
    node.flags = flags;
    return this.insert(node);
  }

  /** What an expansion makes is cleaned up, but never what was written. */
  override insert(node: Node): Node {
    const { op, type } = node;
    if (type.kind !== Kind.Int && op !== Op.Select) return this.lower(node);
    if (op !== Op.FCmp && node.args[0]?.op === Op.Const) putConstantRight(node);
    return this.rewriter.apply(Phase.Cleanup, this, node) ?? this.lower(node);
  }

  /** For an operation on scalars that can't be done in another register. `otherwise` does what no formula can. */
  fallBack(node: Node, otherwise?: Expansion): Node {
    return this.rewriter.apply(Phase.Fallback, this, node) ?? otherwise?.(this, node) ?? this.lacks(node);
  }

  override extractValue(aggregate: Node, index: number): Node {
    return this.lower(this.draft(Op.ExtractValue, aggregate.type.member(index), [aggregate], [index]));
  }

  override offset(pointer: Node, bytes: Node | number, flags = 0): Node {
    if (bytes === 0) return pointer;
    const node = this.draft(
      Op.GEP,
      pointer.type,
      [pointer, typeof bytes === "number" ? constant(i64, bytes) : bytes],
      i8,
    );
    node.flags = flags;
    return this.lower(node);
  }

  override load(type: Type, address: Node, align: number, flags = 0): Node {
    return this.access(Op.Load, type, [address], makeAccess(align), flags);
  }

  override store(value: Node, address: Node, align: number, flags = 0): Node {
    return this.access(Op.Store, voidType, [value, address], makeAccess(align), flags);
  }

  access(op: Op, type: Type, args: Node[], access: number, flags = 0, imm = 0): Node {
    const node = this.draft(op, type, args);
    node.access = access;
    node.flags = flags;
    node.imm = imm;
    return this.lower(node);
  }

  not(value: Node): Node {
    return this.binary(Op.Xor, value, -1);
  }

  negate(value: Node): Node {
    return this.binary(Op.Sub, constant(value.type, 0), value);
  }

  /** A scalar's or a vector's bits as one integer. */
  bitsOf(value: Node): Node {
    const op = value.type.kind === Kind.Pointer ? Op.PtrToInt : Op.BitCast;
    return this.cast(op, value, intType(this.layout.bitsOf(value.type)));
  }

  fromBits(bits: Node, type: Type): Node {
    return this.cast(type.kind === Kind.Pointer ? Op.IntToPtr : Op.BitCast, bits, type);
  }

  /** A node that is neither placed nor known to be legal. */
  draft(op: Op, type: Type, args: Node[], aux: Aux = undefined): Node {
    const node = this.fn.newNode(op, type, args, this.at);
    node.aux = aux;
    return node;
  }

  /** A draft of the same operation on other values. */
  redraft(node: Node, type: Type, args: Node[]): Node {
    const copy = this.draft(node.op, type, args, node.aux);
    copy.imm = node.imm;
    copy.flags = node.flags;
    copy.access = node.access;
    return copy;
  }

  /** The node's value in legal code, or the node itself if it has no value. */
  lower(node: Node): Node {
    return this.target.covers(node) ? this.keep(node) : (this.expand(this, node) ?? node);
  }

  /** Places a node that is legal but for the form of its constants. */
  keep(node: Node): Node {
    const { args } = node;
    for (let i = 0; i < args.length; i++) if (args[i].id === CONSTANT) args[i] = plainConstant(args[i]);
    return this.place(node);
  }

  /** Places a node at the end of the entry block, as far as that has been built. */
  placeInEntry(node: Node): Node {
    const [entry] = this.fn.blocks;
    node.block = entry;
    entry.nodes.splice(entry.nodes.length - (this.block === entry ? 0 : 1), 0, node);
    return node;
  }

  refuse(message: string): never {
    return this.module.sources.fail(message, this.at);
  }

  /** For what the Legality lacks and nothing here can build from what it has. */
  lacks({ op, type, args }: Node): never {
    const from = args.length > 0 && args[0].type !== type ? `${args[0].type} to ` : "";
    this.refuse(`the target has no '${OP_NAMES[op]}' for ${from}${type}, and nothing to build it from`);
  }
}
