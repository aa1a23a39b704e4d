// Shared and constant memory start at address 0, which is also the IR's null. Where a module tells the two apart, this
// keeps its objects off that address. Other modules, nearly all, lose no byte to it.

import { constant, isConstant, isValue, undef } from "../../ir/constants.js";
import { Emitter } from "../../ir/emitter.js";
import { type Func, type Module, type Node, Variable } from "../../ir/module.js";
import { Flag, Op, opSet } from "../../ir/ops.js";
import { i8, Kind, Space } from "../../ir/types.js";

/** Gives the shared variables that must start one alignment into their storage: ptxas lays them out in its own order. */
export function keepObjectsOffNull(module: Module): Set<Variable> {
  const inSpace = (space: number) => module.variables.filter((variable) => variable.space === space);
  const shared = inSpace(Space.Shared);
  const spaces = shared.length + inSpace(Space.Constant).length > 0 ? spacesTestedForNull(module) : new Set();
  if (spaces.has(Space.Constant)) addGuard(module, Space.Constant).linkage = "weak";
  if (!spaces.has(Space.Shared)) return new Set();
  // Dynamic shared memory follows the static, of which ptxas keeps only what the kernel uses.
  if (shared.some(({ initializer }) => !initializer)) {
    const guard = addGuard(module, Space.Shared);
    for (const fn of module.functions) if (fn.isKernel && fn.blocks.length > 0) touch(fn, guard);
  }
  return new Set(shared.filter(({ initializer }) => initializer));
}

/** A null that goes into one of these may be compared anywhere. */
const HAND_ON = opSet(Op.Phi, Op.Select, Op.Store, Op.Call, Op.Ret, Op.InsertValue, Op.InsertElement);

const isNull = (node: Node) => node.type.kind === Kind.Pointer && isValue(node, 0);

function spacesTestedForNull({ functions }: Module): Set<number> {
  const spaces = new Set<number>();
  for (const { blocks } of functions) {
    for (const { nodes } of blocks) {
      for (const { op, args } of nodes) {
        if (HAND_ON[op]) for (const arg of args) if (isNull(arg)) spaces.add(arg.type.space);
        if (op !== Op.AddrSpaceCast && op !== Op.ICmp) continue;
        const { kind, space } = args[0].type.scalar;
        if (kind !== Kind.Pointer) continue;
        if (op === Op.ICmp ? args.some(mayBeNull) && args.some(isConstant) : mayBeNull(args[0])) spaces.add(space);
      }
    }
  }
  return spaces;
}

function mayBeNull(pointer: Node): boolean {
  let base = pointer;
  while (base.op === Op.GEP && base.type.kind === Kind.Pointer) base = base.args[0];
  return base.op !== Op.Global;
}

function addGuard(module: Module, space: number): Variable {
  const guard = new Variable("$guard", i8, space);
  guard.linkage = "internal";
  guard.initializer = undef(i8);
  module.variables.unshift(guard);
  return guard;
}

function touch(kernel: Func, guard: Variable): void {
  const emit = new Emitter(kernel);
  const { nodes } = emit.block;
  emit.block.nodes = [];
  emit.store(constant(i8, 0), guard.address, 1).flags = Flag.Volatile;
  emit.block.nodes = emit.block.nodes.concat(nodes);
}
