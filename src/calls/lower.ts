// Applies a calling convention to a function, before legalization. Afterwards its parameters, results and calls'
// arguments are words, each with its register, and what goes by way of the stack is loaded and stored.

import { alignAt, type DataLayout } from "../../ir/core/layout.js";
import {
  type CallInfo,
  Func,
  type Module,
  NO_ATTRIBUTES,
  type Node,
  type ParamAttributes,
} from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { Kind, pointerType, ptr, Space, structType, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { startsVariadics } from "../../ir/passes/variadics.js";
import { plainList } from "../../ir/support/lists.js";
import { Assignment } from "./assignment.js";
import type { CallingConv, Place } from "./convention.js";
import { type Slot, Words } from "./words.js";

/** The `aux` of a call that has been lowered. Its callee is a function, or an integer. */
export interface LoweredCall extends CallInfo {
  /** One for each argument after the callee, and for each result. */
  readonly places: readonly Place[];
  readonly resultPlaces: readonly Place[];
  readonly stackBytes: number;
}

/** What only the target knows. Each may emit code. */
export interface CallHooks {
  /** Where every pointer has one width, whatever the layout says. */
  readonly pointerBits?: number;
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
  resultPlaces: readonly Place[];
  stackBytes: number;
  /** Just below the arguments on the stack, it stores so many bytes of those that may have come in registers. */
  homeBytes: number;
  /** The parameters and calls that give a narrow integer as a whole word. */
  readonly extended: Map<Node, Extended>;
}

export interface Extended {
  readonly extend: ParamAttributes["extend"];
  readonly bits: number;
}

const placesOf = (slots: readonly Slot[]) => slots.map(({ place }) => place as Place);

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
  const emit = new Emitter(fn);
  const allocas: Node[] = [];
  const entry = new CallLowerer(module.layout, emit, convention, hooks, (type, align) => {
    allocas.push(emit.alloca(type, align));
    return Object.assign(emit.block.nodes.pop() as Node, { block: fn.blocks[0] });
  }).run();
  fn.blocks[0].nodes = allocas.concat(fn.blocks[0].nodes);
  return entry;
}

/** For a call that is made after that. `alloca` gives memory in the frame. */
export function lowerCall(
  emit: Emitter,
  layout: DataLayout,
  call: Node,
  convention: CallingConv,
  hooks: CallHooks,
  alloca: (type: Type, align: number) => Node,
): Node | undefined {
  return new CallLowerer(layout, emit, convention, hooks, alloca).call(call);
}

class CallLowerer {
  private readonly fn: Func;
  private readonly words: Words;
  private readonly entry: Entry = {
    places: new Map(),
    resultPlaces: [],
    stackBytes: 0,
    homeBytes: 0,
    extended: new Map(),
  };
  /** Where a result that is too large for registers goes. */
  private resultAddress: Node | undefined = undefined;
  /** From the arguments on the stack to the first variable one. */
  private variadicOffset = 0;

  constructor(
    private readonly layout: DataLayout,
    private readonly emit: Emitter,
    private readonly convention: CallingConv,
    private readonly hooks: CallHooks,
    private readonly alloca: (type: Type, align: number) => Node,
  ) {
    this.fn = emit.fn;
    this.words = new Words(emit, layout, convention, hooks.pointerBits);
  }

  run(): Entry {
    const { emit, fn } = this;
    emit.at = fn.at;
    if (!fn.isKernel) emit.atStart(() => this.receive());
    rewrite(emit, (node) => {
      if (node.op === Op.Call) return this.call(node);
      return node.op === Op.Ret ? this.return(node) : startsVariadics(node) ? this.startVariadics(node) : node;
    });
    return this.entry;
  }

  private receive(): void {
    const { emit, fn, words, layout, convention, entry } = this;
    const assignment = new Assignment(convention, words, "arguments");
    const params = fn.params.filter((param) => !this.hooks.isImplicit(param));
    fn.params = fn.params.filter(this.hooks.isImplicit);
    for (const [index, param] of fn.params.entries()) param.imm = index;
    const arrival = (type: Type, place: Place | number, name: Node["name"]) => {
      if (typeof place === "number") return emit.load(type, this.incoming(place), this.alignmentAt(place));
      const param = Object.assign(fn.addParam(type), { at: emit.at, name });
      entry.places.set(param, place);
      return param;
    };
    const next = (type: Type, name: Node["name"], extend?: ParamAttributes["extend"]) =>
      words.gather(type, assignment.take(type, extend).reverse(), (slot) =>
        this.noted(arrival(slot.type, slot.place, name), type, extend),
      );
    const results = this.resultSlots(fn.result, fn.resultAttributes);
    if (results) entry.resultPlaces = placesOf(results);
    else this.resultAddress = next(PRIVATE, "result");
    for (const param of params) {
      const attributes = param.aux as ParamAttributes;
      const { byval } = attributes;
      emit.at = param.at;
      if (this.goesByAddress(param.type)) {
        param.replacement = emit.load(param.type, next(PRIVATE, param.name), words.alignOf(param.type));
        continue;
      }
      if (!byval || !convention.byValOnStack) {
        param.replacement = next(param.type, param.name, attributes.extend);
        continue;
      }
      const align = this.alignmentOf(attributes);
      let copy = this.incoming(assignment.bytes(layout.sizeOf(byval), align));
      if (align > convention.stackAlignment) copy = this.copyOf(copy, attributes, convention.stackAlignment);
      param.replacement = emit.cast(Op.AddrSpaceCast, copy, param.type);
    }
    entry.stackBytes = assignment.stackBytes;
    if (!fn.isVariadic) return;
    const wordBytes = convention.wordBits / 8;
    const rest = assignment.rest();
    entry.homeBytes = rest.length * wordBytes;
    this.variadicOffset = entry.stackBytes - entry.homeBytes;
    for (const [index, place] of rest.entries())
      emit.store(arrival(words.type, place, ""), this.incoming(index * wordBytes - entry.homeBytes), wordBytes);
  }

  private noted(word: Node, { kind, bits }: Type, extend: ParamAttributes["extend"]): Node {
    if (extend && kind === Kind.Int && bits < word.type.bits) this.entry.extended.set(word, { extend, bits });
    return word;
  }

  private incoming(offset: number): Node {
    return this.emit.offset(this.hooks.incoming(this.emit), offset);
  }

  private startVariadics({ args: [list] }: Node): Node {
    const first = this.emit.cast(Op.AddrSpaceCast, this.incoming(this.variadicOffset), ptr);
    return this.emit.store(first, list, this.layout.alignOf(ptr));
  }

  private return(node: Node): Node {
    const { fn, resultAddress, words } = this;
    const [value] = node.args;
    if (!value || fn.isKernel) return node;
    if (resultAddress) this.emit.store(value, resultAddress, words.alignOf(value.type));
    const slots = this.resultSlots(value.type, fn.resultAttributes);
    node.args = plainList(slots ? words.spread(value, slots.reverse(), fn.resultAttributes.extend) : []);
    return node;
  }

  call(node: Node): Node | undefined {
    const { emit, words, layout, convention } = this;
    const { type } = node;
    const [callee, ...given] = node.args;
    const info = node.aux as CallInfo;
    const attributesOf = (index: number) => info.params[index] ?? NO_ATTRIBUTES;
    // A copy may be a call too, so all come before anything is on the stack.
    const values = given.map((value, index) => {
      const { byval, align = 1 } = attributesOf(index);
      if (this.goesByAddress(value.type)) {
        const copy = this.alloca(value.type, words.alignOf(value.type));
        emit.store(value, copy, words.alignOf(value.type));
        return copy;
      }
      if (!byval || convention.byValOnStack) return value;
      return emit.cast(Op.AddrSpaceCast, this.copyOf(value, attributesOf(index), align), value.type);
    });
    const { stack, more } = this.hooks.outgoing(emit, node);
    const assignment = new Assignment(convention, words, "arguments");
    const passed: (readonly [Node, Place])[] = [];
    const pass = (value: Node, { extend }: ParamAttributes, isVariable: boolean) => {
      const slots = assignment.take(value.type, extend, isVariable);
      for (const [index, part] of words.spread(value, slots.toReversed(), extend).entries()) {
        const { place } = slots[index];
        if (typeof place !== "number") passed.push([part, place]);
        else emit.store(part, emit.offset(stack(), place), this.alignmentAt(place));
      }
    };
    const results = this.resultSlots(type, info.result);
    const resultAddress = results ? undefined : this.alloca(type, words.alignOf(type));
    if (resultAddress) pass(resultAddress, NO_ATTRIBUTES, false);
    const fixedCount = (info.isUnprototyped ? undefined : info.fixedCount) ?? values.length;
    for (const [index, value] of values.entries()) {
      const attributes = attributesOf(index);
      const { byval, align = 1 } = attributes;
      if (byval && convention.byValOnStack) {
        const offset = assignment.bytes(layout.sizeOf(byval), this.alignmentOf(attributes));
        emit.copyBytes(emit.offset(stack(), offset), value, layout.sizeOf(byval), this.alignmentAt(offset), align);
      } else pass(value, attributes, index >= fixedCount);
    }
    passed.push(...more);

    const types = (results ?? []).map((slot) => slot.type);
    const isDirect = callee.op === Op.Global && callee.aux instanceof Func;
    const target = isDirect ? callee : emit.cast(Op.PtrToInt, callee, words.bitsOf(callee.type));
    const resultType = types.length > 1 ? structType(types) : (types[0] ?? voidType);
    const draft = this.fn.newNode(Op.Call, resultType, [target, ...passed.map(([value]) => value)], emit.at);
    const lowered: LoweredCall = {
      params: passed.map(() => NO_ATTRIBUTES),
      result: NO_ATTRIBUTES,
      places: passed.map(([, place]) => place),
      resultPlaces: placesOf(results ?? []),
      stackBytes: assignment.stackBytes,
    };
    draft.aux = lowered;
    const call = this.noted(emit.insert(draft), type, info.result.extend);
    if (!results) return emit.load(type, resultAddress as Node, words.alignOf(type));
    let taken = 0;
    return type === voidType
      ? undefined
      : words.gather(type, results.reverse(), () => (types.length > 1 ? emit.extractValue(call, taken++) : call));
  }

  private goesByAddress(type: Type): boolean {
    const { mostWords } = this.convention;
    return mostWords > 0 && !type.isAggregate && this.words.count(type) > mostWords;
  }

  /** Undefined if it is returned in memory. */
  private resultSlots(type: Type, { extend }: ParamAttributes): Slot[] | undefined {
    const { convention, words } = this;
    if (convention.byType.length === 0 && words.count(type) > convention.results.units.length) return undefined;
    const assignment = new Assignment(convention, words, "results");
    const slots = assignment.take(type, extend);
    return assignment.stackBytes > 0 ? undefined : slots;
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
}
