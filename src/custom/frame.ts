// A function's frame. From the stack pointer up it has the arguments of its calls, its allocas, its saved registers and spills,
// and the variable arguments that came in registers. Where allocas would put spills out of reach, those come before them.

import { removeDeadCode } from "../../ir/analysis/uses.js";
import { alignmentOf } from "../../ir/core/access.js";
import { constant, isConstant, isSmall } from "../../ir/core/constants.js";
import { alignUp, type DataLayout } from "../../ir/core/layout.js";
import type { Func, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i1, type Type } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import type { Entry, LoweredCall } from "../calls/lower.js";
import { FRAME_POINTER, INCOMING, OUTGOING_BYTES, STACK_POINTER } from "./calls.js";
import type { Machine } from "./machine.js";

export class Frame {
  /** Whether a callee may be given an address in it, or among its arguments. */
  readonly isReachable: boolean;
  private readonly outgoingBytes: number;
  /** By node that is an address in it. */
  private readonly offsets = new Map<Node, number>();
  /** The room that is left below the allocas. */
  private near: number;
  private readonly nearEnd: number;
  private end: number;

  /** It takes legal IR. */
  constructor(
    private readonly fn: Func,
    layout: DataLayout,
    private readonly machine: Machine,
    private readonly entry: Entry,
    readonly grows: boolean,
  ) {
    const { stackAlignment } = machine.registers.convention;
    const { offsetReach = Infinity } = machine.description;
    const nodes = fn.blocks.flatMap((block) => block.nodes);
    const most = nodes.reduce(
      (bytes, { op, aux }) => Math.max(bytes, op === Op.Call ? (aux as LoweredCall).stackBytes : 0),
      0,
    );
    this.outgoingBytes = alignUp(most, grows ? stackAlignment : 1);
    const sizeOf = ({ aux, access }: Node) =>
      layout.sizeOf(aux as Type) + Math.max(alignmentOf(access) - stackAlignment, 0);
    const allocas = nodes.filter(({ op }) => op === Op.Alloca);
    const isLarge = allocas.reduce((sum, alloca) => sum + sizeOf(alloca), 0) > offsetReach * 0.75;
    if (isLarge) allocas.sort((a, b) => sizeOf(a) - sizeOf(b));
    this.near = this.outgoingBytes;
    this.nearEnd = this.near + (isLarge ? Math.ceil(offsetReach / 4) : 0);
    this.end = this.nearEnd;
    for (const alloca of allocas) {
      const offset = alignUp(this.end, Math.min(alignmentOf(alloca.access), stackAlignment));
      this.offsets.set(alloca, offset);
      this.end = offset + sizeOf(alloca);
    }
    this.isReachable = grows || this.end > 0 || nodes.some(({ aux }) => aux === INCOMING);
  }

  /** The offset for one more register. */
  take(bytes: number): number {
    const isNear = alignUp(this.near, bytes) + bytes <= this.nearEnd;
    const offset = alignUp(isNear ? this.near : this.end, bytes);
    if (isNear) this.near = offset + bytes;
    else this.end = offset + bytes;
    return offset;
  }

  /** Once all is taken. With what a call has pushed, it keeps the stack aligned for the next. */
  size(makesCalls: boolean): number {
    const { stackAlignment, pushedBytes } = this.machine.registers.convention;
    const used = this.end + this.entry.homeBytes;
    return used > 0 || makesCalls ? alignUp(used + pushedBytes, stackAlignment) - pushedBytes : 0;
  }

  /**
   * Makes each address in the frame again where it is used, as an alloca with its offset as `imm`, since that costs less than
   * to keep it in a register. Each phi's constant gets an instruction too, for a rule to select.
   */
  resolve(): void {
    const { fn, offsets, grows } = this;
    const { word, description } = this.machine;
    const emit = new Emitter(fn);
    let base: Node | undefined;
    if (grows) emit.atStart(() => (base = emit.call(FRAME_POINTER, word, [])));
    const isExact = (node: Node) =>
      node.op !== Op.Alloca || alignmentOf(node.access) <= this.machine.registers.convention.stackAlignment;
    const made = (node: Node) => {
      const offset = offsets.get(node);
      if (offset === undefined) return node;
      const address = this.addressAt(emit, base, offset, node);
      const align = alignmentOf(node.access);
      return isExact(node) ? address : emit.binary(Op.And, emit.binary(Op.Add, address, align - 1), -align);
    };
    rewrite(emit, (node) => {
      const { op, args, aux } = node;
      if (aux === OUTGOING_BYTES) return constant(word, this.outgoingBytes);
      const from = op === Op.Add && isSmall(args[1]) && isExact(args[0]) ? offsets.get(args[0]) : undefined;
      if (aux === STACK_POINTER && !grows) offsets.set(node, 0);
      else if (from !== undefined && description.offsetReach !== undefined) offsets.set(node, from + args[1].imm);
      if (offsets.has(node)) return undefined;
      if (op !== Op.Phi) node.args = args.map(made);
      return node;
    });
    for (const { nodes, preds } of fn.blocks) {
      for (const phi of nodes.filter(({ op }) => op === Op.Phi)) {
        emit.at = phi.at;
        phi.args = phi.args.map((arg, index) => {
          // Rules may count on an i1 having one of two forms.
          const value = arg.op === Op.Undef && arg.type === i1 ? constant(i1, 0) : arg;
          if (isConstant(value) ? value.op === Op.Undef : !offsets.has(value)) return value;
          return emit.atEnd(preds[index], () =>
            isConstant(value) ? emit.append(Op.Freeze, value.type, [value]) : made(value),
          );
        });
      }
    }
    removeDeadCode(fn);
  }

  private addressAt(emit: Emitter, base: Node | undefined, offset: number, like: Node): Node {
    const { word, description } = this.machine;
    if (base) return offset === 0 ? base : emit.binary(Op.Add, base, offset);
    const isNear = offset >= 0 && offset <= (description.offsetReach ?? Infinity);
    const alloca = emit.append(Op.Alloca, word, []);
    alloca.aux = like.op === Op.Alloca ? like.aux : word;
    alloca.name = like.name;
    alloca.imm = isNear ? offset : 0;
    return isNear ? alloca : emit.binary(Op.Add, alloca, offset);
  }
}
