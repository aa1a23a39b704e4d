// Replaces exp, log, sin and their kin by calls of functions that the rewrites of the phase "library" give bodies, and
// that join the module as they are needed. It takes a prepared module and leaves it prepared. The bodies have no position.

import { isPure } from "../../ir/analysis/effects.js";
import { constant, undef } from "../../ir/core/constants.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import {
  type Block,
  Func,
  type GlobalValue,
  likeness,
  type Module,
  NO_ATTRIBUTES,
  type Node,
  probe,
  type Variable,
} from "../../ir/core/module.js";
import { OP_NAMES, Op, Trait } from "../../ir/core/ops.js";
import { f32, f64, i32, isShortFloat, Kind, structType, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { NumberingEmitter } from "../../ir/passes/value-numbering.js";
import { once } from "../../ir/support/memo.js";
import { NO_RULE } from "../automaton/steps.js";
import { Phase } from "../rewrite/rewrite.js";
import type { Rewriter } from "../rewrite/rewriter.js";
import { quarterTurnTable, reduceIfLarge } from "./large-angles.js";

export function linkMaths(module: Module, rewriterFor: (fn: Func) => Rewriter): void {
  let library: Library | undefined;
  for (const fn of module.functions.filter((each) => each.mayHave(Trait.Maths))) {
    const rewriter = rewriterFor(fn);
    const emit = new Emitter(fn);
    const pairs = findPairs(fn, rewriter);
    const results = new Map<Node[], Node>();
    const visit = (node: Node) => {
      if (node.type.scalar.kind !== Kind.Float || rewriter.hasRuleFor(node)) return node;
      library ??= new Library(module);
      const pair = pairs.get(node);
      if (!pair) return lowerLanes(emit, library, rewriter, node);
      const both = results.get(pair) ?? call(emit, library.functionFor(pair, rewriter), node.args);
      results.set(pair, both);
      return emit.extractValue(both, pair.indexOf(node));
    };
    rewrite(emit, visit, Trait.Maths);
  }
}

/** Most of their steps are the same, so one function gives both. */
const PARTNERS = new Map([
  [Op.Sin, Op.Cos],
  [Op.SinPi, Op.CosPi],
]);

/** By node, the pair that it is in. A pair's two have the same argument and block. */
function findPairs(fn: Func, rewriter: Rewriter): Map<Node, Node[]> {
  const pairs = new Map<Node, Node[]>();
  const isPlain = (node: Node) =>
    (node.type === f32 || node.type === f64) && !rewriter.hasRuleFor(node) && isGeneral(node, rewriter);
  const nodes = fn.nodesWith(Trait.Maths);
  for (const [op, partnerOp] of PARTNERS) {
    const waiting = new Map<Block | undefined, Map<Node, Node>>();
    for (const node of nodes) if (node.op === op) once(waiting, node.block, () => new Map()).set(node.args[0], node);
    for (const node of nodes) {
      const partner = node.op === partnerOp ? waiting.get(node.block)?.get(node.args[0]) : undefined;
      if (!partner || pairs.has(partner) || !isPlain(partner) || !isPlain(node)) continue;
      const pair = [partner, node];
      pairs.set(partner, pair).set(node, pair);
    }
  }
  return pairs;
}

function generalRule({ op, type, args }: Node, rewriter: Rewriter): number {
  const types = args.map(() => type);
  return rewriter.match(Phase.Library, probe(op, type, types));
}

function isGeneral(node: Node, rewriter: Rewriter): boolean {
  const rule = rewriter.match(Phase.Library, node);
  return rule !== NO_RULE && rule === generalRule(node, rewriter);
}

function call(emit: Emitter, callee: Func, args: readonly Node[]): Node {
  const node = emit.append(Op.Call, callee.result, [callee.address, ...args]);
  node.aux = { params: args.map(() => NO_ATTRIBUTES), result: NO_ATTRIBUTES };
  return node;
}

function lowerLanes(emit: Emitter, library: Library, rewriter: Rewriter, node: Node): Node {
  const { type } = node;
  if (type.kind !== Kind.Vector) return lower(emit, library, rewriter, node, node.args);
  let result = undef(type);
  for (let lane = 0; lane < type.length; lane++) {
    const args = node.args.map((arg) => emit.make(Op.ExtractElement, type.element, [arg, constant(i32, lane)]));
    result = emit.withMember(result, lane, lower(emit, library, rewriter, node, args));
  }
  return result;
}

function lower(emit: Emitter, library: Library, rewriter: Rewriter, node: Node, args: Node[]): Node {
  const [{ type }] = args;
  const own = likeness(node, type, args);
  const general = generalRule(own, rewriter);
  // A rule that asks for a flag or a constant is for this call alone.
  if (rewriter.match(Phase.Library, own) !== general) return rewriter.apply(Phase.Library, emit, own) as Node;
  if (isShortFloat(type)) {
    const widened = args.map((arg) => emit.cast(Op.FPExt, arg, f32));
    return emit.cast(Op.FPTrunc, lower(emit, library, rewriter, node, widened), type);
  }
  // Legalization says that it has no instruction.
  if (general === NO_RULE) return emit.make(node.op, type, args, 0, node.flags);
  return call(emit, library.functionFor([own], rewriter), args);
}

/** About as many steps as the longest function has. */
const BODY_NODES = 256;

class BodyEmitter extends NumberingEmitter {
  override insert(node: Node): Node {
    return isPure(node) ? this.placeOnce(node) : this.place(node);
  }
}

const LARGE_ANGLE = "llvm.dagsel.large.angle";

class Library {
  private readonly names: Set<string>;
  private readonly functions = new Map<string, Func>();
  private readonly tables = new Map<Type, Variable>();

  constructor(private readonly module: Module) {
    this.names = new Set([...module.functions, ...module.variables].map(({ name }) => name));
  }

  /** For several nodes, which take the same arguments, it returns a struct. */
  functionFor(nodes: readonly Node[], rewriter: Rewriter): Func {
    const [{ type, args }] = nodes;
    return once(this.functions, `${nodes.map(({ op }) => OP_NAMES[op]).join("")}_${type.format.name}`, (name) => {
      const fn = this.claim(new Func("", nodes.length > 1 ? structType(nodes.map(() => type)) : type), name);
      // So that a caller of any denormal mode may inline it.
      fn.attributes = new Map([["denormal-fp-math", "dynamic"]]);
      const params = args.map(() => fn.addParam(type));
      fn.addBlock();
      const body = new BodyEmitter(fn, undefined, BODY_NODES);
      const values = nodes.map((node) => {
        const root = Object.assign(likeness(node, type, params), { flags: 0 });
        return rewriter.apply(Phase.Library, body, root) as Node;
      });
      body.append(Op.Ret, voidType, [nodes.length > 1 ? body.struct(fn.result, values) : values[0]]);
      const emit = new Emitter(fn);
      const expand = (node: Node) =>
        (node.aux as Intrinsic).name === LARGE_ANGLE ? reduceIfLarge(emit, node, this.tableFor(type)) : node;
      rewrite(emit, expand, Trait.Intrinsic);
      this.module.functions.push(fn);
      return fn;
    });
  }

  private tableFor(type: Type): Variable {
    return once(this.tables, type, () => {
      const table = this.claim(quarterTurnTable(type), `two_over_pi_${type.format.name}`);
      this.module.variables.push(table);
      return table;
    });
  }

  private claim<T extends GlobalValue>(global: T, name: string): T {
    global.linkage = "internal";
    global.name = `__dagsel_${name}`;
    while (this.names.has(global.name)) global.name += "_";
    return global;
  }
}
