// Replaces exp, log, sin and their kin by calls of functions that the rewrites of the phase "library" give bodies, and
// that join the module as they are needed. It takes a prepared module and leaves it prepared. The bodies have no position.

import { constant, undef } from "../../ir/core/constants.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import {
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
import { f32, i32, isShortFloat, Kind, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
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
    const visit = (node: Node) => {
      if (node.type.scalar.kind !== Kind.Float || rewriter.hasRuleFor(node)) return node;
      library ??= new Library(module);
      return lowerLanes(emit, library, rewriter, node);
    };
    rewrite(emit, visit, Trait.Maths);
  }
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
  const general = rewriter.match(
    Phase.Library,
    probe(
      node.op,
      type,
      args.map(() => type),
    ),
  );
  // A rule that asks for a flag or a constant is for this call alone.
  if (rewriter.match(Phase.Library, own) !== general) return rewriter.apply(Phase.Library, emit, own) as Node;
  if (isShortFloat(type)) {
    const widened = args.map((arg) => emit.cast(Op.FPExt, arg, f32));
    return emit.cast(Op.FPTrunc, lower(emit, library, rewriter, node, widened), type);
  }
  // Legalization says that it has no instruction.
  if (general === NO_RULE) return emit.make(node.op, type, args, 0, node.flags);
  const call = emit.append(Op.Call, type, [library.functionFor(own, rewriter).address, ...args]);
  call.aux = { params: args.map(() => NO_ATTRIBUTES), result: NO_ATTRIBUTES };
  return call;
}

class BodyEmitter extends Emitter {
  constructor(
    fn: Func,
    private readonly library: Library,
  ) {
    super(fn, fn.addBlock());
  }

  override insert(node: Node): Node {
    const reduces = node.op === Op.Intrinsic && (node.aux as Intrinsic).name === "llvm.dagsel.large.angle";
    return reduces ? reduceIfLarge(this, node, this.library.tableFor(this.fn.result)) : this.place(node);
  }
}

class Library {
  private readonly names: Set<string>;
  private readonly functions = new Map<string, Func>();
  private readonly tables = new Map<Type, Variable>();

  constructor(private readonly module: Module) {
    this.names = new Set([...module.functions, ...module.variables].map(({ name }) => name));
  }

  functionFor(node: Node, rewriter: Rewriter): Func {
    const { op, type, args } = node;
    return once(this.functions, `${OP_NAMES[op]}_${type.format.name}`, (name) => {
      const fn = this.claim(new Func("", type), name);
      // So that a caller of any denormal mode may inline it.
      fn.attributes = new Map([["denormal-fp-math", "dynamic"]]);
      const root = likeness(
        node,
        type,
        args.map(() => fn.addParam(type)),
      );
      root.flags = 0;
      const emit = new BodyEmitter(fn, this);
      emit.append(Op.Ret, voidType, [rewriter.apply(Phase.Library, emit, root) as Node]);
      this.module.functions.push(fn);
      return fn;
    });
  }

  tableFor(type: Type): Variable {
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
