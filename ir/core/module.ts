// The IR's data: modules, globals, functions, blocks, and the one shape of node that every value has.

import { EMPTY, mapList, plainList } from "../support/lists.js";
import { NOWHERE, Sources } from "../support/sources.js";
import type { Intrinsic } from "./intrinsics.js";
import { DEFAULT_LAYOUT } from "./layout.js";
import { Op, type Rarity, TRAITS } from "./ops.js";
import { i1, pointerType, ptr, Type } from "./types.js";

export interface ParamAttributes {
  /** The pointer stands for a private copy of this type. */
  readonly byval?: Type;
  /** `elementtype`: what an operand of inline assembly in memory holds. */
  readonly pointee?: Type;
  readonly align?: number;
  readonly extend?: "signext" | "zeroext";
  readonly noalias?: boolean;
  readonly readonly?: boolean;
  /** `alignstack`: the alignment of the memory in which it is passed. */
  readonly slotAlign?: number;
  /** A kernel's `byval` parameter that nothing writes, and whose address may be the launch's own copy. */
  readonly gridConstant?: boolean;
}

export const NO_ATTRIBUTES: ParamAttributes = {};

export interface CallInfo {
  /** One for each argument after the callee. */
  readonly params: readonly ParamAttributes[];
  readonly result: ParamAttributes;
  /** In a variadic call, how many arguments come before the variable ones. */
  readonly fixedCount?: number;
  /** The callee is declared as `(...)` and the call's own type is not, as in C without a prototype. */
  readonly isUnprototyped?: boolean;
  /** A direct call that needn't run may have other types than its callee, as one through a pointer may. */
  readonly mayBeMistyped?: boolean;
}

export interface InlineAsm {
  readonly template: string;
  readonly constraints: string;
  readonly sideEffects: boolean;
}

/** Each op's comment says which of these it has. */
export type Aux =
  | undefined
  | bigint
  | string
  | Uint8Array
  | readonly number[]
  | Type
  | GlobalValue
  | ParamAttributes
  | CallInfo
  | InlineAsm
  | Intrinsic;

/** The id of every constant. Constants are never changed, and functions and modules may share them. */
export const CONSTANT = -1;

export interface Node {
  /** Below its function's `nodeCount`, so that analyses can be typed arrays. */
  id: number;
  op: Op;
  type: Type;
  args: Node[];
  /** Set by a pass that replaces this node. There are no use lists: users find it when their turn comes. */
  replacement: Node | undefined;
  /** Always a 32-bit integer, so that the engine never boxes it. */
  imm: number;
  flags: number;
  access: number;
  aux: Aux;
  /** Undefined for constants and parameters. */
  block: Block | undefined;
  /** Exact only after `removeDeadCode`; passes needn't keep it. Meaningless for constants. */
  uses: number;
  /** A position in the module's `sources`. It is unique to an instruction as written; what that becomes inherits it. */
  at: number;
  /** Its name or number in the text, without the `%`; empty if it had none. */
  name: string | number;
}

/** The fields that every pass reads come first. */
export function makeNode(id: number, op: Op, type: Type, args: Node[], at = NOWHERE): Node {
  return {
    id,
    op,
    type,
    args,
    replacement: undefined,
    imm: 0,
    flags: 0,
    access: 0,
    aux: undefined,
    block: undefined,
    uses: 0,
    at,
    name: "",
  };
}

// V8 takes a field that has never changed for a constant, and drops all the code that reads it when one first does.
Object.assign(makeNode(0, Op.Undef, ptr, EMPTY), makeNode(1, Op.Param, i1, plainList([]), 1), { name: 1 });

/** The node with other operands and another type, in no function. Unlike a spread, it has the shape that passes expect. */
export function likeness(node: Node, type: Type, args: readonly Node[]): Node {
  return Object.assign(makeNode(node.id, node.op, type, EMPTY), node, { type, args: plainList(args) });
}

export function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "replacement" in value && (value as Node).type instanceof Type;
}

export class Block {
  /** Phis first, and one terminator last. */
  nodes: Node[] = [];
  /** One entry for each edge, so a block may be here twice; phis then have the same value for both. */
  preds: Block[] = [];
  succs: Block[] = [];

  constructor(
    /** Its index in the function's `blocks`. */
    public id: number,
    public name: string | number = "",
  ) {}

  get terminator(): Node {
    return this.nodes[this.nodes.length - 1];
  }
}

/** `private` reads as internal, `linkonce` and `available_externally` as discardable, `common` as weak. */
export type Linkage = "external" | "weak" | "discardable" | "internal";

export type GlobalValue = Variable | Func;

/** One more symbol, for other modules and the host, of the global that lists it. Code names that global itself. */
export interface Alias {
  readonly name: string;
  readonly linkage: "external" | "weak";
  /** In bytes from the global's start. */
  readonly offset: number;
  readonly size: number;
  readonly at: number;
}

export const NO_ALIASES: readonly Alias[] = [];

function addressOf(global: GlobalValue, type: Type): Node {
  const node = makeNode(CONSTANT, Op.Global, type, EMPTY);
  node.aux = global;
  return node;
}

export class Variable {
  /** The one node that stands for it. */
  readonly address: Node;
  linkage: Linkage = "external";
  /** A constant; undefined if the variable is only declared. */
  initializer: Node | undefined = undefined;
  /** In bytes; 0 leaves it to the layout. */
  align = 0;
  isConstant = false;
  /** The host may write it before a launch, so its initializer says nothing of its value. */
  externallyInitialized = false;
  /** Where `!absolute_symbol` puts a shared variable. */
  fixedAddress: number | undefined = undefined;
  /** Listed in `llvm.used` or `llvm.compiler.used`. */
  kept = false;
  /** Only a machine of your own heeds it, here and in a function. */
  section: string | undefined = undefined;
  /** The host reaches it by the same address as the device. */
  isManaged = false;
  aliases = NO_ALIASES;
  at = NOWHERE;

  constructor(
    public name: string,
    public type: Type,
    readonly space: number,
  ) {
    this.address = addressOf(this, pointerType(space));
  }
}

/** Of an alloca, or several that share their memory. Both are sets of allocas. */
export interface Lifetime {
  bit: bigint;
  /** Those that may be alive where it starts to be. */
  aliveAtStart: bigint;
}

export class Func {
  readonly address: Node = addressOf(this, ptr);
  linkage: Linkage = "external";
  params: Node[] = [];
  resultAttributes = NO_ATTRIBUTES;
  /** None if it is only declared. The first is the entry, which has no predecessor. */
  blocks: Block[] = [];
  nodeCount = 0;
  isKernel = false;
  isVariadic = false;
  /** In bytes; 0 leaves it to the target. */
  align = 0;
  section: string | undefined = undefined;
  aliases = NO_ALIASES;
  kept = false;
  /**
   * The attributes that change code, by LLVM's names, with "" for those without a value. Launch bounds are here as
   * `nvvm.maxntid`, `nvvm.reqntid`, `nvvm.minctasm` and `nvvm.maxnreg`, however the text gave them.
   */
  attributes: ReadonlyMap<string, string> = new Map();
  at = NOWHERE;
  /** The traits that its nodes may have, so that a pass over rare nodes can skip most functions unread. */
  rarities = 0;
  /** In a library, until its blocks have been read. */
  readBody: (() => void) | undefined = undefined;
  /** By alloca, from preparation until they are used. */
  lifetimes: Map<Node, Lifetime> | undefined = undefined;

  constructor(
    public name: string,
    public result: Type,
  ) {}

  /** A node that is in no block yet. */
  newNode(op: Op, type: Type, args: readonly Node[], at: number): Node {
    this.rarities |= TRAITS[op];
    return makeNode(this.nodeCount++, op, type, plainList(args), at);
  }

  /**
   * The same, for a node that will live until the function is compiled. Once V8 sees that a literal's objects live long,
   * it makes them in its old generation, and needn't copy them there. The fields must be in `makeNode`'s order.
   */
  newLastingNode(op: Op, type: Type, args: Node[], at: number): Node {
    this.rarities |= TRAITS[op];
    return {
      id: this.nodeCount++,
      op,
      type,
      args: args.length === 0 ? plainList(args) : args,
      replacement: undefined,
      imm: 0,
      flags: 0,
      access: 0,
      aux: undefined,
      block: undefined,
      uses: 0,
      at,
      name: "",
    };
  }

  mayHave(rarity: Rarity): boolean {
    return (this.rarities & rarity) !== 0;
  }

  /**
   * Those with any of the traits, in order. Most passes want few nodes, and this one loop is fast code long before theirs
   * would be. If there are none it remembers that, so no node may be waiting to be placed.
   */
  nodesWith(rarity: Rarity): Node[] {
    const found: Node[] = [];
    const { blocks } = this;
    for (let b = this.mayHave(rarity) ? 0 : blocks.length; b < blocks.length; b++) {
      const { nodes } = blocks[b];
      for (let n = 0; n < nodes.length; n++) if ((TRAITS[nodes[n].op] & rarity) !== 0) found.push(nodes[n]);
    }
    if (found.length === 0) this.rarities &= ~rarity;
    return found;
  }

  /** In no block yet. */
  copyNode({ op, type, args, at, flags, imm, access, aux, name }: Node): Node {
    const copy = this.newNode(op, type, args, at);
    copy.flags = flags;
    copy.imm = imm;
    copy.access = access;
    copy.aux = aux;
    copy.name = name;
    return copy;
  }

  addParam(type: Type, attributes = NO_ATTRIBUTES): Node {
    const param = this.newNode(Op.Param, type, [], this.at);
    param.imm = this.params.length;
    param.aux = attributes;
    this.params.push(param);
    return param;
  }

  addBlock(name: string | number = ""): Block {
    const block = new Block(this.blocks.length, name);
    this.blocks.push(block);
    return block;
  }
}

export function isDefined(global: GlobalValue): boolean {
  return global instanceof Func
    ? global.blocks.length > 0 || global.readBody !== undefined
    : global.initializer !== undefined;
}

export class Module {
  variables: Variable[] = [];
  /** Intrinsics aren't here. */
  functions: Func[] = [];
  layout = DEFAULT_LAYOUT;
  /** Where the text states it. */
  layoutAt = NOWHERE;
  triple = "";
  /** The integer entries of `!llvm.module.flags` that change code: `nvvm-reflect-ftz` and its kin. */
  flags: ReadonlyMap<string, number> = new Map();
  sources = new Sources();
}

/** A value that is used elsewhere too, and of which nothing is known. */
export function probe(op: Op, type: Type, args: (Type | Node)[] = [], imm = 0): Node {
  const node = makeNode(
    0,
    op,
    type,
    mapList(args, (arg) => (isNode(arg) ? arg : probe(Op.Param, arg))),
  );
  node.imm = imm;
  node.uses = 2;
  return node;
}
