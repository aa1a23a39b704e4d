// Turns a function into instructions, one for each node but the phis, which become copies on the edges.
// What can't be run becomes a handler that says so, and is refused only if a thread gets there.

import { isConstant } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import type { Block, Func, InlineAsm, Node } from "../../ir/core/module.js";
import { hasTrait, OP_NAMES, Op, Trait } from "../../ir/core/ops.js";
import { f32, Kind, type Type, voidType } from "../../ir/core/types.js";
import { type DenormalMode, denormalMode, IEEE, isSameMode, MODE_TYPES, within } from "../../ir/edit/denormals.js";
import { controlReadBy } from "../../ir/link/controls.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { jump, MARK, PAY } from "../cpu/blocks.js";
import { all, js, NOTHING, Source } from "../cpu/generate.js";
import { Fault } from "../cpu/memory.js";
import { ACCESSES, copyParameter } from "./accesses.js";
import { decodeCall } from "./calls.js";
import { type Computation, computationOf, laneOp, lanewise, type Setting, siteOf } from "./computations.js";
import { COOPERATION } from "./cooperation.js";
import { idleLoadsIn } from "./idle-loads.js";
import { checkType, type Image } from "./image.js";
import { Progress } from "./progress.js";
import { shortcutFor } from "./shortcuts.js";
import type { Decoder, Decoding, Handler, Routine } from "./thread.js";
import type { Value } from "./values.js";
import { Home } from "./words.js";

function refuse(message: string): never {
  throw new Fault(message);
}

const faulting = (message: string) => js`${MARK} ${refuse}(${message});`;

const hasZero = (value: Value) => (typeof value === "bigint" ? value === 0n : value.includes(0n));

/** An empty text only stops a compiler. Each output is the input that is tied to it. */
const decodeAsm: Decoding = ({ slot }, { id, type, args, aux }) => {
  const { template, constraints } = aux as InlineAsm;
  const inputs = constraints.split(",").filter((code) => !/^[=~]/.test(code));
  const outputs = type.kind === Kind.Struct ? type.fields : type === voidType ? [] : [type];
  const tied = outputs.map((_, index) => args[inputs.indexOf(`${index}`)]);
  if (template.trim() !== "" || constraints.includes("*") || tied.some((arg, index) => arg?.type !== outputs[index]))
    return faulting("the interpreter can't run inline asm; compile the kernel and run it in the simulator");
  const slots = tied.map(slot);
  return (r) => {
    r[id] = type.kind === Kind.Struct ? slots.map((each) => r[each]) : (r[slots[0]] ?? 0n);
  };
};

const DECODINGS: Partial<Record<Op, Decoding>> = {
  ...ACCESSES,
  ...COOPERATION,
  [Op.Call]: decodeCall,
  [Op.Trap]: () => faulting("trap"),
  [Op.Unreachable]: () => faulting("reached 'unreachable'"),
  [Op.Asm]: decodeAsm,
  [Op.Ret]: ({ slot }, { args }) => {
    const [result] = args.map(slot);
    return (r, thread) => thread.return(result === undefined ? 0n : r[result]);
  },
};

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
  readonly idleLoads: Decoder["idleLoads"];
  private readonly constants = new Map<Node, number>();
  /** The first instruction of each block. */
  private readonly starts: number[] = [];
  private progress!: Progress;
  private nextBlock: Block | undefined;
  /** The nodes whose slots have been asked for, for the node in hand. */
  private readonly asked = new Set<Node>();

  constructor(
    private readonly image: Image,
    private readonly options: DecodeOptions,
    private readonly fn: Func,
    private readonly routine: Routine,
  ) {
    this.setting = { ...image.setting, denormals: denormalsOf(fn, options), onPoison: options.onPoison };
    this.idleLoads = idleLoadsIn(fn);
  }

  get isa(): Isa {
    return this.options.isa();
  }

  decode(): void {
    const { fn, routine } = this;
    if (fn.blocks.length === 0) return;
    for (let id = 0; id < fn.nodeCount; id++) routine.template.push(0n);
    this.progress = new Progress(fn, () => 2 * (routine.template.push(0n) - 1));
    routine.parameterSlots = fn.params.map(({ id }) => id);
    for (const param of fn.params)
      this.add(param, fn.at, () => copyParameter(this.image.layout, param, fn.isKernel) ?? this.home(param).takeBack);
    for (const [index, block] of fn.blocks.entries()) {
      this.nextBlock = fn.blocks[index + 1];
      this.starts[block.id] = routine.code.length;
      for (const node of block.nodes)
        if (node.op !== Op.Phi) this.add(node, node.at, () => this.handlerOf(block, node));
      while (routine.levels.length < routine.code.length) routine.levels.push(this.progress.levels[block.id]);
    }
  }

  readonly slot = (node: Node): number => {
    this.asked.add(node);
    return this.home(node).slot;
  };

  readonly home = (node: Node): Home => {
    const { layout } = this.image;
    if (!isConstant(node)) return new Home(layout, node.type, node.id);
    const { template } = this.routine;
    const slot = this.constants.get(node) ?? template.push(this.image.valueOf(node)) - 1;
    this.constants.set(node, slot);
    const value = template[slot];
    return new Home(layout, node.type, slot, typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : 0);
  };

  private add(node: Node, position: number, make: () => Handler | Source): void {
    const { code } = this.routine;
    this.asked.clear();
    const handler = refusedLater(make);
    if (handler instanceof Source) {
      code.add(handler, position, node.op === Op.Br && handler.includes(PAY));
      return;
    }
    const lent = all([...this.asked].map((operand) => this.home(operand).lend));
    code.add(js`${lent} ${PAY} ${handler}(V, t);`, position, node.op === Op.Ret || node.op === Op.Barrier);
    // The result may come only when the thread goes on.
    const { takeBack } = this.home(node);
    if (takeBack !== NOTHING) code.add(js`${takeBack} t.fuel++;`, position);
  }

  private handlerOf(block: Block, node: Node): Handler | Source {
    const { op, args } = node;
    if (op === Op.Unsupported) throw new Fault(String(node.aux));
    for (const { type } of [node, ...args]) checkType(type);
    if (op === Op.Br || op === Op.CondBr || op === Op.Switch) return this.branch(block, node);
    const control = controlReadBy(node);
    const answer = control && !control.initializer ? this.options.controls()[control.name] : undefined;
    if (answer !== undefined) return this.computing(node, () => BigInt(answer), []);
    const fused = this.options.fuse ? this.contracted(node) : undefined;
    if (fused) return fused;
    const { layout, onPoison, denormals } = this.setting;
    const compute = computationOf(this.setting, node);
    if (!compute) return DECODINGS[op]?.(this, node) ?? faulting(`the interpreter can't run ${OP_NAMES[op]}`);
    const divisor = hasTrait(op, Trait.Division)
      ? js`if (${hasZero}(${this.home(args[1]).value})) { ${MARK} t.dividesByZero(); }`
      : NOTHING;
    const general = js`${divisor} ${this.computing(node, compute, args)}`;
    const site = { layout, node, d: this.home(node), operands: args.map(this.home), general };
    return (onPoison ? undefined : shortcutFor(site, !denormals)) ?? general;
  }

  private computing(node: Node, compute: Computation, args: readonly Node[]): Source {
    const operands = all(args.map((arg) => js`${this.home(arg).value},`));
    return js`${MARK} ${this.home(node).assign(js`${compute}(${operands})`)}`;
  }

  private branch(block: Block, { op, args }: Node): Source {
    const edges = block.succs.map((to) => refusedLater(() => this.edge(block, to)));
    if (op === Op.Br) return edges[0];
    const { low, value } = this.home(args[0]);
    if (op === Op.CondBr) return js`if (${low}) { ${edges[0]} } else { ${edges[1]} }`;
    const cases = new Map(args.slice(1).map((arg, index) => [this.image.valueOf(arg), block.succs[index + 1].id]));
    const arms = [...new Map(block.succs.map((to, index) => [to, js`case ${to.id}: ${edges[index]} break;`])).values()];
    return js`switch (${cases}.get(${value}) ?? ${block.succs[0].id}) { ${all(arms)} }`;
  }

  /** All phis read before any is set. */
  private edge(from: Block, to: Block): Source {
    const phis = to.nodes.slice(
      0,
      to.nodes.findIndex(({ op }) => op !== Op.Phi),
    );
    const index = phis.length > 0 ? to.preds.indexOf(from) : 0;
    const reads = phis.map(({ args }, at) => {
      const { bits, low, high, value } = this.home(args[index]);
      return js`const low${at} = ${bits ? low : value}, high${at} = ${high};`;
    });
    const writes = phis
      .map(this.home)
      .map((home, at) => (home.bits ? home.put(js`low${at}`, js`high${at}`) : home.assign(js`low${at}`)));
    const onward = to === this.nextBlock ? NOTHING : jump(js`${this.starts}[${to.id}]`);
    return js`{ ${all(reads)} ${all(writes)} ${this.progress.crossing(from, to)} ${onward} }`;
  }

  /** A sum or difference with a product, or a product's negation, as one fma. */
  private contracted(node: Node): Source | undefined {
    const { op, type, args, flags } = node;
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
    return this.computing(node, compute, [...products[side].args, args[1 - side]]);
  }
}

function refusedLater<T>(make: () => T): T | Source {
  try {
    return make();
  } catch (error) {
    if (error instanceof Fault) return faulting(error.message);
    throw error;
  }
}
