// The values and blocks of the function being read. A name may be used before it is defined;
// after `finish` every use is the definition itself, and each phi's arguments run parallel to its block's `preds`.

import { resolveArgs } from "../analysis/uses.js";
import { Block, CONSTANT, type Func, makeNode, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import type { Type } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import { EMPTY, mapList } from "../support/lists.js";
import { isSameOperand } from "../verify/verify.js";
import { type Lexer, Token } from "./lexer.js";
import type { Name } from "./names.js";
import type { ConstantReader } from "./read-constants.js";
import type { Operands } from "./read-operations.js";
import type { TypeReader } from "./read-types.js";
import { spelled } from "./strings.js";

/** The id of a value or block that has been used and not yet defined. */
const PENDING = -2;

const quote = (key: string | number) => `'%${spelled(key)}'`;

export class Locals extends Emitter implements Operands {
  /** Every phi's incoming blocks, in the order of the text. */
  readonly incoming: Block[] = [];
  /** Blocks that an `invoke` unwinds to. That edge is dropped, and its phi arguments with it. */
  readonly landings: Block[] = [];
  /** Where an instruction's operands are gathered. It is empty between instructions. */
  readonly gathered: Node[] = [];
  private nextNumber = 0;
  private readonly earlyNames: Name[] = [];
  private readonly earlyPositions: number[] = [];
  /** The blocks that hold a use of a pending value, but for phis. */
  private readonly earlyUsers: Block[] = [];

  constructor(
    fn: Func,
    private readonly lex: Lexer,
    private readonly types: TypeReader,
    private readonly constants: ConstantReader,
  ) {
    super(fn, new Block(PENDING));
  }

  override append(op: Op, type: Type, args: Node[]): Node {
    return this.place(this.fn.newLastingNode(op, type, args, this.at));
  }

  typed(): Node {
    return this.second(this.types.read());
  }

  second(type: Type): Node {
    const node = this.value(type);
    if (node.id === PENDING && this.earlyUsers.at(-1) !== this.block) this.earlyUsers.push(this.block);
    return node;
  }

  /** Only a phi's argument may be read by this directly. */
  value(type: Type): Node {
    const { lex } = this;
    if (!lex.is(Token.Local)) return this.constants.read(type);
    const { name } = lex;
    this.claim(name);
    let node = name.value;
    if (node === undefined) {
      if (name.block !== undefined) lex.fail(`${quote(name.key)} is a block, but a value is expected`);
      node = name.value = makeNode(PENDING, Op.Undef, type, EMPTY, lex.start);
      this.usedEarly(name);
    } else if (node.type !== type) {
      const has = node.id === PENDING ? "was used before as" : "has type";
      lex.fail(`${quote(name.key)} ${has} '${node.type}', but '${type}' is expected`);
    }
    lex.next();
    return node;
  }

  /** A block's name, after any `label`. */
  target(): Block {
    const { lex } = this;
    if (!lex.is(Token.Local)) lex.expected("a block's name, such as '%exit'");
    const { name } = lex;
    this.claim(name);
    if (name.block === undefined) {
      if (name.value !== undefined) lex.fail(`${quote(name.key)} is a value, but a block is expected`);
      name.block = new Block(PENDING, name.key);
      this.usedEarly(name);
    }
    lex.next();
    return name.block;
  }

  /** Without a name, it takes the next number. */
  define(given: Name | undefined, node: Node, at: number): void {
    const name = this.introduce(given, at);
    const early = name.value;
    if (name.block !== undefined) this.lex.fail(`${quote(name.key)} is used as a block, but defined as a value`, at);
    if (early !== undefined) {
      if (early.type !== node.type) {
        this.lex.fail(`${quote(name.key)} has type '${node.type}', but '${early.type}' is expected`, early.at);
      }
      early.replacement = node;
    }
    name.value = node;
    if (node.id !== CONSTANT && node.name === "") node.name = name.key;
  }

  startBlock(given: Name | undefined, at: number): void {
    const name = this.introduce(given, at);
    if (name.value !== undefined) this.lex.fail(`${quote(name.key)} is used as a value, but defined as a block`, at);
    name.block ??= new Block(PENDING, name.key);
    this.block = name.block;
    this.block.id = this.fn.blocks.push(this.block) - 1;
  }

  finish(): void {
    const { earlyNames, incoming } = this;
    for (let i = 0; i < earlyNames.length; i++) {
      const { value, block, key } = earlyNames[i];
      if (value?.id === PENDING || block?.id === PENDING) {
        this.lex.fail(`the ${value ? "value" : "block"} ${quote(key)} is not defined`, this.earlyPositions[i]);
      }
    }
    for (const { nodes } of this.earlyUsers) for (const node of nodes) resolveArgs(node);
    if (incoming.length === 0 && !this.fn.blocks.some(({ nodes }) => nodes[0].op === Op.Phi)) return;
    const landings = new Set(this.landings);
    const byBlock = new Array<Node | undefined>(this.fn.blocks.length).fill(undefined);
    let first = 0;
    for (const block of this.fn.blocks) {
      const { nodes, preds } = block;
      for (let i = 0; nodes[i].op === Op.Phi; i++) {
        const phi = nodes[i];
        const count = phi.args.length;
        resolveArgs(phi);
        let isInOrder = count === preds.length;
        for (let p = 0; isInOrder && p < count; p++) isInOrder = incoming[first + p] === preds[p];
        if (!isInOrder) this.reorder(phi, preds, first, byBlock, landings.has(block));
        first += count;
      }
    }
  }

  /** `byBlock` is empty before and after. */
  private reorder(phi: Node, preds: Block[], first: number, byBlock: (Node | undefined)[], mayDrop: boolean): void {
    const { incoming, lex } = this;
    const { args } = phi;
    for (let i = 0; i < args.length; i++) {
      const { id, name } = incoming[first + i];
      const other = byBlock[id];
      if (other && !isSameOperand(other, args[i])) lex.fail(`this phi has two values for ${quote(name)}`, phi.at);
      byBlock[id] = args[i];
    }
    phi.args = mapList(
      preds,
      ({ id, name }) => byBlock[id] ?? lex.fail(`this phi has no value for the predecessor ${quote(name)}`, phi.at),
    );
    for (const { id } of preds) byBlock[id] = undefined;
    for (let i = 0; i < args.length; i++) {
      const { id, name } = incoming[first + i];
      if (byBlock[id] && !mayDrop) lex.fail(`this phi names ${quote(name)}, which doesn't branch here`, phi.at);
      byBlock[id] = undefined;
    }
  }

  private claim(name: Name): void {
    if (name.owner === this.fn) return;
    name.owner = this.fn;
    name.value = undefined;
    name.block = undefined;
  }

  private usedEarly(name: Name): void {
    this.earlyNames.push(name);
    this.earlyPositions.push(this.lex.start);
  }

  private introduce(given: Name | undefined, at: number): Name {
    const name = given ?? this.lex.names.number(this.nextNumber);
    const { key } = name;
    this.claim(name);
    if ((name.value !== undefined && name.value.id !== PENDING) || (name.block !== undefined && name.block.id >= 0)) {
      const why = typeof key === "number" ? " (a parameter, block or result without a name takes the next number)" : "";
      this.lex.fail(`${quote(key)} is defined twice${why}`, at);
    }
    if (typeof key === "number" && key >= this.nextNumber) this.nextNumber = key + 1;
    return name;
  }
}
