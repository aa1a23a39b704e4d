// Reads a function's blocks and instructions. Every block that it leaves has its phis first and one terminator last.

import { makeAccess, Ordering, Scope } from "../core/access.js";
import { unsignedValue } from "../core/constants.js";
import { ACCESS_TYPES, ATOMIC_PROMISES, Flag } from "../core/flags.js";
import { bundledIntrinsic, type Intrinsic } from "../core/intrinsics.js";
import type { Block, CallInfo, Func, Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { i1, Kind, pointerType, Space, structType, type Type, voidType } from "../core/types.js";
import { ALWAYS_FITS, excess } from "../support/limits.js";
import { takeAll, withItem } from "../support/lists.js";
import { readAlignment } from "./attributes.js";
import { splitIntoLanes } from "./elementwise.js";
import { type Lexer, Token } from "./lexer.js";
import { Locals } from "./locals.js";
import type { Name } from "./names.js";
import { type Readers, readCall, unsupported } from "./read-calls.js";
import { eatOperandComma, readCondition, readFlags, readOperation } from "./read-operations.js";
import type { TypeReader } from "./read-types.js";
import { quoted, spelled } from "./strings.js";
import { Form, type Word } from "./words.js";

/** Both vendors' names. A scope that we lack takes the next wider one. */
const SCOPES = new Map([
  ["", Scope.System],
  ["device", Scope.Device],
  ["agent", Scope.Device],
  ["cluster", Scope.Cluster],
  ["block", Scope.Block],
  ["workgroup", Scope.Block],
  ["wavefront", Scope.Block],
  ["singlethread", Scope.Thread],
]);

/** Whether the metadata that a flag stands for means anything on the node. */
function takesMark({ op, type }: Node, flag: Flag): boolean {
  if (flag & ATOMIC_PROMISES) return op === Op.AtomicRMW || op === Op.CmpXchg;
  if (flag & (Flag.NoUnroll | Flag.Unroll)) return hasTrait(op, Trait.Terminator);
  if (flag & ACCESS_TYPES) return op === Op.Load || op === Op.Store;
  return flag === Flag.Invariant ? op === Op.Load : type.scalar.kind === Kind.Float;
}

export class BodyReader {
  private readonly lex: Lexer;
  private readonly types: TypeReader;
  private readonly locals: Locals;
  private readonly madeBefore: number;

  constructor(
    private readonly readers: Readers,
    fn: Func,
  ) {
    this.lex = readers.lex;
    this.types = readers.types;
    this.madeBefore = readers.constants.made;
    this.locals = new Locals(fn, readers.lex, readers.types, readers.constants);
  }

  /** Starts at the opening brace. A body that can't be read becomes its refusal, which counts only if it is needed. */
  read(paramNames: readonly (Name | undefined)[]): void {
    const { locals } = this;
    const refusal = this.lex.tolerate(() => this.blocks(paramNames));
    this.readers.instructions += (this.readers.constants.made - this.madeBefore) >> 1;
    if (refusal === undefined) return;
    locals.fn.blocks = [];
    locals.block = locals.fn.addBlock();
    locals.at = refusal.at;
    unsupported(locals, voidType, refusal.message);
    locals.append(Op.Unreachable, voidType, []);
  }

  private blocks(paramNames: readonly (Name | undefined)[]): void {
    const { lex, locals } = this;
    for (const param of locals.fn.params) locals.define(paramNames[param.imm], param, param.at);
    lex.expect(Token.OpenBrace);
    if (lex.is(Token.CloseBrace)) lex.fail("a function needs at least one block, ending in a terminator such as 'ret'");
    do {
      locals.startBlock(lex.is(Token.Label) ? lex.name : undefined, lex.start);
      lex.eat(Token.Label);
      const { nodes } = locals.block;
      do this.statement();
      while (nodes.length === 0 || !hasTrait(nodes[nodes.length - 1].op, Trait.Terminator));
      while (lex.eatWord("uselistorder")) this.skipUseListOrder();
    } while (!lex.is(Token.CloseBrace));
    locals.finish();
  }

  private skipUseListOrder(): void {
    const { lex } = this;
    while (!lex.is(Token.End) && !(lex.is(Token.Comma) && lex.peek() === Token.OpenBrace)) lex.skip();
    lex.next();
    lex.skip();
  }

  private statement(): void {
    const { lex, locals } = this;
    const { start } = lex;
    let name: Name | undefined;
    if (lex.is(Token.Local)) {
      name = lex.name;
      lex.next();
      lex.expect(Token.Equals);
    } else if (lex.is(Token.Record) && lex.text.startsWith("#dbg_", start)) {
      lex.next();
      if (!lex.is(Token.OpenParen)) lex.expected("'('");
      lex.skip();
      return;
    }
    if (++this.readers.instructions > ALWAYS_FITS) this.checkSize(start);
    const { word } = lex;
    if (word.form === Form.None) this.noInstruction(name);
    locals.at = start;
    lex.next();
    const node = this.instruction(word);
    while (lex.eat(Token.Comma)) {
      if (node?.op === Op.Call && lex.spelling === "!callalign") {
        node.aux = this.readers.metadata.withCallAlignments(node.aux as CallInfo);
        continue;
      }
      const flag = this.readers.metadata.attachment(start);
      if (flag === 0 || node?.at !== start) continue;
      if (takesMark(node, flag)) node.flags |= flag;
    }
    if (node !== undefined && node.type !== voidType) locals.define(name, node, start);
    else if (name !== undefined) lex.fail(`this instruction has no result to name '%${spelled(name.key)}'`, start);
  }

  private checkSize(at: number): void {
    const { nodeCount, blocks } = this.locals.fn;
    const { instructions, constants } = this.readers;
    const fault =
      excess("module", instructions + ((constants.made - this.madeBefore) >> 1)) ??
      excess("function", nodeCount + blocks.length);
    if (fault) this.lex.fail(fault, at);
  }

  private noInstruction(result: Name | undefined): never {
    const lex: Lexer = this.lex;
    const { block, fn } = this.locals;
    const endsFunction = lex.is(Token.End) || ["define", "declare", "attributes"].includes(lex.word.text);
    if (result === undefined && endsFunction)
      lex.expected(`an instruction, or the '}' that ends '@${spelled(fn.name)}'`);
    if (result === undefined && (lex.is(Token.Label) || lex.is(Token.CloseBrace))) {
      lex.fail(`the block '%${spelled(block.name)}' must end in a terminator, such as 'br' or 'ret'`);
    }
    if (lex.is(Token.Word) && lex.word.type === undefined) lex.fail(`unknown instruction '${lex.spelling}'`);
    lex.expected("an instruction");
  }

  /** Returns the instruction's value, if it has one. */
  private instruction(word: Word): Node | undefined {
    const { lex, locals } = this;
    if (word.form === Form.Other) return this.other(word.text);
    const { op } = word;
    if (op === Op.Call) return readCall(this.readers, locals, readFlags(lex, word));
    const isAtomic = (op === Op.Load || op === Op.Store) && lex.eatWord("atomic");
    // A strong exchange is a good weak one.
    if (op === Op.CmpXchg) lex.eatWord("weak");
    const flags = readFlags(lex, word);
    const isElementwise = op === Op.AtomicRMW && lex.eatWord("elementwise");
    const condition = readCondition(lex, word);
    const node = readOperation(lex, this.types, locals, word) ?? this.special(op, isAtomic);
    node.flags = flags;
    node.imm |= condition;
    return isElementwise && node.type.kind === Kind.Vector
      ? splitIntoLanes(locals, this.readers.module.layout, node)
      : node;
  }

  private special(op: Op, isAtomic: boolean): Node {
    const { lex, locals, types } = this;
    switch (op) {
      case Op.Load: {
        const type = types.read();
        if (!lex.is(Token.Comma)) lex.expected("',' and a typed address, as in 'load i32, ptr %p'");
        return this.access(locals.append(op, type, [this.operand()]), type, isAtomic);
      }
      case Op.Store: {
        const value = locals.typed();
        return this.access(locals.append(op, voidType, [value, this.operand()]), value.type, isAtomic);
      }
      case Op.AtomicRMW: {
        const { atomicOp } = lex.word;
        if (atomicOp < 0) lex.expected("an atomic operation, such as 'add' or 'xchg'");
        lex.next();
        const args = [locals.typed(), this.operand()];
        return this.access(locals.make(op, args[1].type, args, atomicOp), args[1].type, true);
      }
      case Op.CmpXchg: {
        const args = [locals.typed(), this.operand(), this.operand()];
        return this.access(locals.append(op, structType([args[1].type, i1]), args), args[1].type, true);
      }
      case Op.Fence: {
        const node = locals.append(op, voidType, []);
        const scope = this.scope();
        node.access = makeAccess(1, this.ordering(), scope);
        return node;
      }
      case Op.Alloca:
        return this.alloca();
      case Op.Phi:
        return this.phi();
      case Op.Br:
        return this.branch();
      case Op.Switch:
        return this.switch();
      case Op.Ret: {
        const type = types.resultOrFunction();
        return locals.append(op, voidType, type === voidType ? [] : [locals.second(type)]);
      }
      default:
        return locals.append(Op.Unreachable, voidType, []);
    }
  }

  private other(keyword: string): Node | undefined {
    const { lex, locals, readers } = this;
    switch (keyword) {
      case "tail":
      case "musttail":
      case "notail": {
        const { word } = lex;
        lex.expectWord("call");
        return this.instruction(word);
      }
      case "invoke": {
        // Nothing on a GPU throws.
        const result = readCall(readers, locals, 0);
        lex.expectWord("to");
        locals.jump(this.label());
        lex.expectWord("unwind");
        locals.landings.push(this.label());
        return result;
      }
      case "landingpad": {
        const type = this.types.read();
        lex.eatWord("cleanup");
        while (lex.eatWord("catch") || lex.eatWord("filter")) locals.typed();
        return unsupported(locals, type, "'landingpad' is not supported: a GPU has no exceptions");
      }
      case "resume":
        locals.typed();
        unsupported(locals, voidType, "'resume' is not supported: a GPU has no exceptions");
        return locals.append(Op.Unreachable, voidType, []);
      case "va_arg": {
        const list = locals.typed();
        lex.expect(Token.Comma);
        return locals.call(bundledIntrinsic("llvm.dagsel.va.arg") as Intrinsic, this.types.read(), [list]);
      }
      default:
        return lex.refuse(`'${keyword}' is not supported`, locals.at);
    }
  }

  private operand(): Node {
    this.lex.expect(Token.Comma);
    return this.locals.typed();
  }

  private label(): Block {
    this.lex.expectWord("label");
    return this.locals.target();
  }

  private scope(): Scope {
    const { lex } = this;
    if (!lex.eatWord("syncscope")) return Scope.System;
    lex.expect(Token.OpenParen);
    const { start } = lex;
    const name = lex.string();
    lex.expect(Token.CloseParen);
    return SCOPES.get(name.replace(/-?one-as$/, "")) ?? lex.fail(`unknown syncscope ${quoted(name)}`, start);
  }

  private ordering(): Ordering {
    const { lex } = this;
    const { ordering } = lex.word;
    if (ordering === Ordering.None) lex.expected("an ordering, such as 'monotonic' or 'seq_cst'");
    lex.next();
    return ordering;
  }

  /** Reads what follows the operands of a load, a store or an atomic. */
  private access(node: Node, type: Type, isAtomic: boolean): Node {
    const { lex } = this;
    const { layout } = this.readers.module;
    const scope = isAtomic ? this.scope() : Scope.System;
    const ordering = isAtomic ? this.ordering() : Ordering.None;
    if (node.op === Op.CmpXchg) node.imm = this.ordering();
    let align: number;
    if (eatOperandComma(lex)) {
      lex.expectWord("align");
      align = readAlignment(lex);
    } else align = isAtomic ? 2 ** Math.ceil(Math.log2(layout.storeSize(type) || 1)) : layout.alignOf(type);
    node.access = makeAccess(align, ordering, scope);
    return node;
  }

  private alloca(): Node {
    const { lex, locals, types } = this;
    const { layout } = this.readers.module;
    let type = types.read();
    let align = layout.alignOf(type);
    let space: number = Space.Generic;
    let count: Node | undefined;
    while (eatOperandComma(lex)) {
      if (lex.eatWord("align")) align = readAlignment(lex);
      else if (lex.word.text === "addrspace") space = types.space(space);
      else count = locals.typed();
    }
    if (count?.op === Op.Const && count.type.kind === Kind.Int) {
      const length = Number(unsignedValue(count));
      if (length !== 1) type = types.array(type, length, locals.at);
      count = undefined;
    }
    const node = locals.append(Op.Alloca, pointerType(space), count ? [count] : []);
    node.aux = type;
    node.access = makeAccess(align);
    return node;
  }

  private phi(): Node {
    const { lex, locals } = this;
    const { nodes } = locals.block;
    if (nodes.length > 0 && nodes[nodes.length - 1].op !== Op.Phi) {
      lex.fail("a phi must come before the other instructions of its block", locals.at);
    }
    const type = this.types.read();
    for (let more = lex.is(Token.OpenBracket); more; more = eatOperandComma(lex)) {
      lex.expect(Token.OpenBracket);
      locals.gathered.push(locals.value(type));
      lex.expect(Token.Comma);
      locals.incoming.push(locals.target());
      lex.expect(Token.CloseBracket);
    }
    return locals.append(Op.Phi, type, takeAll(locals.gathered));
  }

  private branch(): Node {
    const { lex, locals } = this;
    if (lex.word.text === "label") return this.terminate(Op.Br, [], [this.label()]);
    const condition = locals.typed();
    lex.expect(Token.Comma);
    const whenTrue = this.label();
    lex.expect(Token.Comma);
    return this.terminate(Op.CondBr, [condition], [whenTrue, this.label()]);
  }

  private switch(): Node {
    const { lex, locals } = this;
    const args = [locals.typed()];
    lex.expect(Token.Comma);
    const succs = [this.label()];
    lex.expect(Token.OpenBracket);
    while (!lex.eat(Token.CloseBracket)) {
      args.push(this.readers.constants.second(args[0].type));
      lex.expect(Token.Comma);
      succs.push(this.label());
    }
    return this.terminate(Op.Switch, args, succs);
  }

  private terminate(op: Op, args: Node[], succs: Block[]): Node {
    const { block } = this.locals;
    block.succs = succs;
    for (const succ of succs) succ.preds = withItem(succ.preds, block);
    return this.locals.append(op, voidType, args);
  }
}
