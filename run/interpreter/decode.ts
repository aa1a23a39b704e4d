// Turns a function into handlers, one for each node but the phis, which become copies on the edges.
// What can't be run becomes a handler that says so, and is refused only if a thread gets there.

import { isConstant } from "../../ir/core/constants.js";
import type { Block, Func, Node } from "../../ir/core/module.js";
import { Flag, OP_NAMES, Op } from "../../ir/core/ops.js";
import { f32, type Type } from "../../ir/core/types.js";
import { type DenormalMode, denormalMode, IEEE, isSameMode, MODE_TYPES, within } from "../../ir/edit/denormals.js";
import { controlReadBy } from "../../ir/link/controls.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { Fault } from "../cpu/memory.js";
import { ACCESSES, copyParameter } from "./accesses.js";
import { decodeCall } from "./calls.js";
import { type Computation, computationOf, laneOp, lanewise, type Setting, siteOf } from "./computations.js";
import { COOPERATION } from "./cooperation.js";
import { checkType, type Image } from "./image.js";
import type { Decoder, Decoding, Handler, Routine } from "./thread.js";

const faulting =
  (message: string): Handler =>
  () => {
    throw new Fault(message);
  };

const DECODINGS: Partial<Record<Op, Decoding>> = {
  ...ACCESSES,
  ...COOPERATION,
  [Op.Call]: decodeCall,
  [Op.Trap]: () => faulting("trap"),
  [Op.Unreachable]: () => faulting("reached 'unreachable'"),
  [Op.Asm]: () => faulting("the interpreter can't run inline asm; compile the kernel and run it in the simulator"),
  [Op.Ret]: ({ slot }, { args }) => {
    const [result] = args.map(slot);
    return (r, thread) => thread.return(result === undefined ? 0n : r[result]);
  },
};

function computing(id: number, compute: Computation, slots: readonly number[]): Handler {
  const [a, b, c] = slots;
  if (slots.length === 1)
    return (r) => {
      r[id] = compute(r[a]);
    };
  if (slots.length === 2)
    return (r) => {
      r[id] = compute(r[a], r[b]);
    };
  if (slots.length === 3)
    return (r) => {
      r[id] = compute(r[a], r[b], r[c]);
    };
  return (r) => {
    r[id] = compute(...slots.map((slot) => r[slot]));
  };
}

function denormalsOf(fn: Func, { environment }: DecodeOptions): Setting["denormals"] {
  const [singles, others] = MODE_TYPES.map((type) => denormalMode(fn, type));
  if (isSameMode(singles, IEEE) && isSameMode(others, IEEE)) return undefined;
  return (type) => within(type === f32 ? singles : others, environment(type));
}

export interface DecodeOptions {
  readonly onPoison: Setting["onPoison"];
  readonly fuse: boolean;
  readonly isa: () => Isa;
  /** The values of ROCm's controls that nothing defines. */
  readonly controls: () => Readonly<Record<string, number>>;
  /** The denormal mode of the kernel that is running. */
  environment(type: Type): DenormalMode;
}

export class FunctionDecoder implements Decoder {
  readonly setting: Setting;
  private readonly constants = new Map<Node, number>();
  /** The first handler of each block. */
  private readonly starts: number[] = [];

  /** `site` is where the functions before this one left off. */
  constructor(
    private readonly image: Image,
    private readonly options: DecodeOptions,
    private readonly fn: Func,
    private readonly routine: Routine,
    public site: number,
  ) {
    this.setting = { ...image.setting, denormals: denormalsOf(fn, options), onPoison: options.onPoison };
  }

  get isa(): Isa {
    return this.options.isa();
  }

  decode(): void {
    const { fn, routine } = this;
    if (fn.blocks.length === 0) return;
    for (let id = 0; id < fn.nodeCount; id++) routine.template.push(0n);
    routine.parameterSlots = fn.params.map(({ id }) => id);
    for (const param of fn.params) this.add(fn.at, () => copyParameter(this.image.layout, param, fn.isKernel));
    for (const block of fn.blocks) {
      // A jump lands after a handler that stands for the block, so that a thread stopped there is seen to be in it.
      if (block.id > 0) this.add(block.nodes[0].at, () => () => {});
      this.starts[block.id] = routine.code.length;
      for (const node of block.nodes) if (node.op !== Op.Phi) this.add(node.at, () => this.handlerOf(block, node));
    }
  }

  readonly slot = (node: Node): number => {
    if (!isConstant(node)) return node.id;
    const slot = this.constants.get(node) ?? this.routine.template.push(this.image.valueOf(node)) - 1;
    this.constants.set(node, slot);
    return slot;
  };

  private add(position: number, make: () => Handler | undefined): void {
    const handler = refusedLater(make);
    if (!handler) return;
    this.routine.code.push(handler);
    this.routine.positions.push(position);
    this.site++;
  }

  private handlerOf(block: Block, node: Node): Handler {
    const { op, id, args } = node;
    if (op === Op.Unsupported) throw new Fault(String(node.aux));
    for (const { type } of [node, ...args]) checkType(type);
    if (op === Op.Br || op === Op.CondBr || op === Op.Switch) return this.branch(block, node);
    const control = controlReadBy(node);
    const answer = control && !control.initializer ? this.options.controls()[control.name] : undefined;
    if (answer !== undefined) return computing(id, () => BigInt(answer), []);
    const fused = this.options.fuse ? this.contracted(node) : undefined;
    if (fused) return fused;
    const compute = computationOf(this.setting, node);
    if (compute) return computing(id, compute, args.map(this.slot));
    return DECODINGS[op]?.(this, node) ?? faulting(`the interpreter can't run ${OP_NAMES[op]}`);
  }

  private branch(block: Block, { op, args }: Node): Handler {
    const edges = block.succs.map((to) => refusedLater(() => this.edge(block, to)));
    if (op === Op.Br) return edges[0];
    const value = this.slot(args[0]);
    if (op === Op.CondBr) return (r, thread) => edges[r[value] ? 0 : 1](r, thread);
    const cases = new Map(args.slice(1).map((arg, index) => [this.image.valueOf(arg), edges[index + 1]]));
    return (r, thread) => (cases.get(r[value]) ?? edges[0])(r, thread);
  }

  private edge(from: Block, to: Block): Handler {
    const { starts } = this;
    const { id } = to;
    const phis = to.nodes.slice(
      0,
      to.nodes.findIndex(({ op }) => op !== Op.Phi),
    );
    const index = phis.length > 0 ? to.preds.indexOf(from) : 0;
    const sources = phis.map(({ args }) => this.slot(args[index]));
    const targets = phis.map((phi) => phi.id);
    return (r, thread) => {
      const values = sources.map((source) => r[source]);
      for (let i = 0; i < targets.length; i++) r[targets[i]] = values[i];
      thread.pc = starts[id];
    };
  }

  /** A sum or difference with a product, or a product's negation, as one fma. */
  private contracted(node: Node): Handler | undefined {
    const { op, id, type, args, flags } = node;
    if ((op !== Op.FAdd && op !== Op.FSub) || !(flags & Flag.Contract)) return undefined;
    const products = args.map((arg) => (arg.op === Op.FNeg ? arg.args[0] : arg));
    const side = products.findIndex((product) => product.op === Op.FMul && product.flags & Flag.Contract);
    if (side < 0) return undefined;
    const site = siteOf(this.setting, node, type, type);
    const fma = laneOp(Op.Fma, site);
    const signIf = (negates: boolean) => (negates ? 1n << BigInt(site.to - 1) : 0n);
    const ofProduct = signIf(op === Op.FSub && side === 1) ^ signIf(args[side].op === Op.FNeg);
    const ofAddend = signIf(op === Op.FSub && side === 0);
    const compute = lanewise(type, (a, b, c) => fma(a ^ ofProduct, b, c ^ ofAddend));
    return computing(id, compute, [...products[side].args, args[1 - side]].map(this.slot));
  }
}

function refusedLater<T>(make: () => T): T | Handler {
  try {
    return make();
  } catch (error) {
    if (error instanceof Fault) return faulting(error.message);
    throw error;
  }
}
