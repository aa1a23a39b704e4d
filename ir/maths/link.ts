// Replaces exp, log, sin and their kin by calls of the project's own functions, which join the module as they are needed.
// It takes a prepared module and leaves it prepared. The functions' nodes have no position.

import { constant, floatConstant, sameValue, undef } from "../core/constants.js";
import { Func, type GlobalValue, type Module, NO_ATTRIBUTES, type Node, type Variable } from "../core/module.js";
import { Flag, hasTrait, OP_NAMES, Op, Trait } from "../core/ops.js";
import { f32, i32, isShortFloat, Kind, type Type, voidType } from "../core/types.js";
import { Emitter, rewrite } from "../edit/emitter.js";
import { exp, exp2, tanh } from "./exponential.js";
import { Formula } from "./formula.js";
import { log, log2, pow } from "./logarithm.js";
import { cos, quarterTurnTable, sin } from "./trigonometry.js";

/** `keep` says which nodes the target has an instruction for. */
export function linkMaths(module: Module, keep: (fn: Func, node: Node) => boolean): void {
  const isWanted = (fn: Func, node: Node) =>
    hasTrait(node.op, Trait.Maths) && node.type.scalar.kind === Kind.Float && !keep(fn, node);
  const users = module.functions.filter(
    (fn) => fn.mayHave(Trait.Maths) && fn.blocks.some((block) => block.nodes.some((node) => isWanted(fn, node))),
  );
  if (users.length === 0) return;
  const library = new Library(module);
  for (const fn of users) {
    const emit = new Emitter(fn);
    rewrite(emit, (node) => (isWanted(fn, node) ? lowerLanes(emit, library, node) : node));
  }
}

function lowerLanes(emit: Emitter, library: Library, node: Node): Node {
  const { type } = node;
  if (type.kind !== Kind.Vector) return lower(emit, library, node, node.args);
  let result = undef(type);
  for (let lane = 0; lane < type.length; lane++) {
    const index = constant(i32, lane);
    const args = node.args.map((arg) => emit.make(Op.ExtractElement, type.element, [arg, index]));
    result = emit.make(Op.InsertElement, type, [result, lower(emit, library, node, args), index]);
  }
  return result;
}

function lower(emit: Emitter, library: Library, node: Node, args: Node[]): Node {
  const [x, y] = args;
  if (node.op === Op.Pow && sameValue(y, floatConstant(y.type, 2))) return emit.binary(Op.FMul, x, x, node.flags);
  if (isShortFloat(x.type)) {
    const widened = args.map((arg) => emit.cast(Op.FPExt, arg, f32));
    return emit.cast(Op.FPTrunc, lower(emit, library, node, widened), x.type);
  }
  const approximation = x.type === f32 && node.flags & Flag.Approximate ? APPROXIMATIONS[node.op] : undefined;
  if (approximation) {
    const times = (value: Node, factor?: number) =>
      factor ? emit.binary(Op.FMul, value, floatConstant(f32, factor), node.flags) : value;
    return times(emit.unary(approximation.op, times(x, approximation.before)), approximation.after);
  }
  const call = emit.append(Op.Call, x.type, [library.functionFor(node.op, x.type, args.length).address, ...args]);
  call.aux = { params: args.map(() => NO_ATTRIBUTES), result: NO_ATTRIBUTES };
  return call;
}

/** The hardware's op, and the factors for its argument and its result. None gives pow of a negative base, or a small tanh. */
const APPROXIMATIONS: Partial<Record<Op, { op: Op; before?: number; after?: number }>> = {
  [Op.Exp]: { op: Op.Exp2Approx, before: Math.LOG2E },
  [Op.Exp2]: { op: Op.Exp2Approx },
  [Op.Log]: { op: Op.Log2Approx, after: Math.LN2 },
  [Op.Log2]: { op: Op.Log2Approx },
  [Op.Sin]: { op: Op.SinApprox },
  [Op.Cos]: { op: Op.CosApprox },
};

const BODIES: Record<number, (f: Formula, params: Node[], library: Library) => Node> = {
  [Op.Exp]: (f, [x]) => exp(f, x),
  [Op.Exp2]: (f, [x]) => exp2(f, x),
  [Op.Log]: (f, [x]) => log(f, x),
  [Op.Log2]: (f, [x]) => log2(f, x),
  [Op.Sin]: (f, [x], library) => sin(f, x, library.tableFor(f)),
  [Op.Cos]: (f, [x], library) => cos(f, x, library.tableFor(f)),
  [Op.Tanh]: (f, [x]) => tanh(f, x),
  [Op.Pow]: (f, [x, y]) => pow(f, x, y),
};

class Library {
  private readonly names: Set<string>;
  private readonly functions = new Map<string, Func>();
  private readonly tables = new Map<Type, Variable>();

  constructor(private readonly module: Module) {
    this.names = new Set([...module.functions, ...module.variables].map(({ name }) => name));
  }

  functionFor(op: Op, type: Type, arity: number): Func {
    const name = `${OP_NAMES[op]}_${type.format.name}`;
    const known = this.functions.get(name);
    if (known) return known;
    const fn = this.claim(new Func("", type), name);
    // So that a caller of any denormal mode may inline it.
    fn.attributes = new Map([["denormal-fp-math", "dynamic"]]);
    const params = Array.from({ length: arity }, () => fn.addParam(type));
    const f = new Formula(fn);
    f.append(Op.Ret, voidType, [BODIES[op](f, params, this)]);
    this.functions.set(name, fn);
    this.module.functions.push(fn);
    return fn;
  }

  tableFor(f: Formula): Variable {
    const known = this.tables.get(f.type);
    if (known) return known;
    const table = this.claim(quarterTurnTable(f), `two_over_pi_${f.type.format.name}`);
    this.tables.set(f.type, table);
    this.module.variables.push(table);
    return table;
  }

  private claim<T extends GlobalValue>(global: T, name: string): T {
    global.linkage = "internal";
    global.name = `__dagsel_${name}`;
    while (this.names.has(global.name)) global.name += "_";
    return global;
  }
}
