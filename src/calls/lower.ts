// Applies a calling convention to a function, before legalization. Afterwards its parameters, results and calls'
// arguments are words, each with its register, and what goes by way of the stack is loaded and stored.

import { alignAt, alignUp, type DataLayout } from "../../ir/core/layout.js";
import {
  type CallInfo,
  Func,
  type Module,
  NO_ATTRIBUTES,
  type Node,
  type ParamAttributes,
} from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { pointerType, Space, structType, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { type CallingConv, type Place, placeIn } from "./convention.js";
import { Words } from "./words.js";

/** The `aux` of a call that has been lowered. Its callee is a function, or an integer. */
export interface LoweredCall extends CallInfo {
  /** One for each argument after the callee, and for each result. */
  readonly places: readonly Place[];
  readonly resultPlaces: readonly Place[];
}

/** What only the target knows. Each may emit code. */
export interface CallHooks {
  /** A parameter that the target has added, and placed, itself. */
  isImplicit(param: Node): boolean;
  /** A private pointer to the arguments that came on the stack. */
  incoming(emit: Emitter): Node;
  /** The same for those of a call, and any further values that it passes in registers. */
  outgoing(emit: Emitter, call: Node): { stack(): Node; readonly more: readonly (readonly [Node, Place])[] };
}

export interface Entry {
  /** Where each new parameter arrives. */
  readonly places: Map<Node, Place>;
  readonly stackBytes: number;
}

const PRIVATE = pointerType(Space.Private);

/**
 * Gives each direct call its callee's attributes too, since functions are lowered in any order. Its types must be the
 * callee's.
 */
export function adoptAttributes(call: Node, callee: Func): void {
  const info = call.aux as CallInfo;
  call.aux = { ...info, params: callee.params.map(({ aux }, i) => ({ ...info.params[i], ...(aux as object) })) };
}

/** A kernel keeps its parameters, which the launch passes in its own way. */
export function applyConvention(module: Module, fn: Func, convention: CallingConv, hooks: CallHooks): Entry {
  return new CallLowerer(module.layout, fn, convention, hooks).run();
}

/** Hands out the registers for one list of arguments, and then the stack. */
class Assignment {
  stackBytes = 0;
  private taken = 0;

  constructor(private readonly convention: CallingConv) {}

  /** A register, or an offset. */
  word(): Place | number {
    const { arguments: registers, wordBits } = this.convention;
    return this.taken < registers.units.length ? placeIn(registers, this.taken++) : this.bytes(wordBits / 8, 1);
  }

  bytes(size: number, align: number): number {
    const slot = this.convention.wordBits / 8;
    const offset = alignUp(this.stackBytes, Math.max(align, slot));
    this.stackBytes = offset + alignUp(size, slot);
    return offset;
  }
}

class CallLowerer {
  private readonly emit: Emitter;
  private readonly words: Words;
  /** For the entry block. */
  private readonly allocas: Node[] = [];
  /** Where a result that is too large for registers goes. */
  private resultAddress: Node | undefined = undefined;

  constructor(
    private readonly layout: DataLayout,
    private readonly fn: Func,
    private readonly convention: CallingConv,
    private readonly hooks: CallHooks,
  ) {
    this.emit = new Emitter(fn);
    this.words = new Words(this.emit, layout, convention);
  }

  run(): Entry {
    const { emit, fn } = this;
    const places = new Map<Node, Place>();
    const assignment = new Assignment(this.convention);
    emit.at = fn.at;
    if (!fn.isKernel) emit.atStart(() => this.receive(assignment, places));
    rewrite(emit, (node) => (node.op === Op.Call ? this.call(node) : node.op === Op.Ret ? this.return(node) : node));
    const [entry] = fn.blocks;
    entry.nodes = this.allocas.concat(entry.nodes);
    return { places, stackBytes: assignment.stackBytes };
  }

  private receive(assignment: Assignment, places: Map<Node, Place>): void {
    const { emit, fn, words, layout, convention } = this;
    const params = fn.params.filter((param) => !this.hooks.isImplicit(param));
    fn.params = fn.params.filter(this.hooks.isImplicit);
    for (const [index, param] of fn.params.entries()) param.imm = index;
    const onStack = (offset: number) => emit.offset(this.hooks.incoming(emit), offset);
    const next = (name: Node["name"]) => {
      const place = assignment.word();
      if (typeof place === "number") return emit.load(words.type, onStack(place), this.alignmentAt(place));
      const param = Object.assign(fn.addParam(words.type), { at: emit.at, name });
      places.set(param, place);
      return param;
    };
    if (this.isReturnedInMemory(fn.result)) this.resultAddress = words.join(PRIVATE, () => next("result"));
    for (const param of params) {
      const attributes = param.aux as ParamAttributes;
      const { byval } = attributes;
      emit.at = param.at;
      if (!byval || !convention.byValOnStack) {
        param.replacement = words.join(param.type, () => next(param.name));
        continue;
      }
      const align = this.alignmentOf(attributes);
      let copy = onStack(assignment.bytes(layout.sizeOf(byval), align));
      if (align > convention.stackAlignment) copy = this.copyOf(copy, attributes, convention.stackAlignment);
      param.replacement = emit.cast(Op.AddrSpaceCast, copy, param.type);
    }
  }

  private return(node: Node): Node {
    const { fn, resultAddress } = this;
    const [value] = node.args;
    if (!value || fn.isKernel) return node;
    if (resultAddress) this.emit.store(value, resultAddress, this.alignmentIn(value.type));
    node.args = resultAddress ? [] : this.words.split(value, fn.resultAttributes.extend);
    return node;
  }

  private call(node: Node): Node | undefined {
    const { emit, words, layout, convention } = this;
    const { type } = node;
    const [callee, ...values] = node.args;
    const info = node.aux as CallInfo;
    const { stack, more } = this.hooks.outgoing(emit, node);
    const assignment = new Assignment(convention);
    const passed: (readonly [Node, Place])[] = [];
    const pass = (value: Node, { extend }: ParamAttributes) => {
      for (const word of words.split(value, extend)) {
        const place = assignment.word();
        if (typeof place !== "number") passed.push([word, place]);
        else emit.store(word, emit.offset(stack(), place), this.alignmentAt(place));
      }
    };
    const resultAddress = this.isReturnedInMemory(type) ? this.alloca(type, this.alignmentIn(type)) : undefined;
    if (resultAddress) pass(resultAddress, NO_ATTRIBUTES);
    for (const [index, value] of values.entries()) {
      const attributes = info.params[index] ?? NO_ATTRIBUTES;
      const { byval, align = 1 } = attributes;
      if (!byval) pass(value, attributes);
      else if (convention.byValOnStack) {
        const offset = assignment.bytes(layout.sizeOf(byval), this.alignmentOf(attributes));
        emit.copyBytes(emit.offset(stack(), offset), value, layout.sizeOf(byval), this.alignmentAt(offset), align);
      } else pass(emit.cast(Op.AddrSpaceCast, this.copyOf(value, attributes, align), value.type), NO_ATTRIBUTES);
    }
    passed.push(...more);

    const count = resultAddress ? 0 : words.count(type);
    const isDirect = callee.op === Op.Global && callee.aux instanceof Func;
    const target = isDirect ? callee : emit.cast(Op.PtrToInt, callee, words.bitsOf(callee.type));
    const resultType = count > 1 ? structType(new Array(count).fill(words.type)) : count ? words.type : voidType;
    const call = emit.append(Op.Call, resultType, [target, ...passed.map(([value]) => value)]);
    const lowered: LoweredCall = {
      params: passed.map(() => NO_ATTRIBUTES),
      result: NO_ATTRIBUTES,
      places: passed.map(([, place]) => place),
      resultPlaces: Array.from({ length: count }, (_, index) => placeIn(convention.results, index)),
    };
    call.aux = lowered;
    if (resultAddress) return emit.load(type, resultAddress, this.alignmentIn(type));
    let taken = 0;
    return type === voidType
      ? undefined
      : words.join(type, () => (count > 1 ? emit.extractValue(call, taken++) : call));
  }

  private isReturnedInMemory(type: Type): boolean {
    return this.words.count(type) > this.convention.results.units.length;
  }

  private alignmentIn(type: Type): number {
    return Math.min(this.layout.alignOf(type), this.convention.stackAlignment);
  }

  private alignmentAt(offset: number): number {
    return alignAt(this.convention.stackAlignment, offset);
  }

  private alignmentOf({ byval, align }: ParamAttributes): number {
    return align ?? this.layout.alignOf(byval as Type);
  }

  private copyOf(source: Node, attributes: ParamAttributes, sourceAlign: number): Node {
    const align = this.alignmentOf(attributes);
    const copy = this.alloca(attributes.byval as Type, align);
    this.emit.copyBytes(copy, source, this.layout.sizeOf(attributes.byval as Type), align, sourceAlign);
    return copy;
  }

  private alloca(type: Type, align: number): Node {
    const alloca = this.emit.alloca(type, align);
    this.emit.block.nodes.pop();
    alloca.block = this.fn.blocks[0];
    this.allocas.push(alloca);
    return alloca;
  }
}
