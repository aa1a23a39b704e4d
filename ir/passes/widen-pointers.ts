// Makes every pointer into some address spaces generic, for a module that lets them point where the target's can't.
// Variables stay where they are, so address space inference wins back the accesses that plainly go to one.

import { removeDeadCode } from "../analysis/uses.js";
import { constantNode } from "../core/constants.js";
import { CONSTANT, type Func, likeness, type Module, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { arrayType, Kind, ptr, structType, Type } from "../core/types.js";
import { mapList } from "../support/lists.js";
import { memoized } from "../support/memo.js";
import { NOWHERE } from "../support/sources.js";
import { expandConstantExpressions } from "./constant-expressions.js";

export function widenPointers(module: Module, spaces: ReadonlySet<number>): void {
  if (spaces.size === 0) return;
  const widener = new Widener(module, spaces);
  for (const variable of module.variables) {
    variable.type = widener.type(variable.type);
    variable.initializer &&= widener.constant(variable.initializer);
  }
  for (const fn of module.functions) widener.function(fn);
}

class Widener {
  constructor(
    private readonly module: Module,
    private readonly spaces: ReadonlySet<number>,
  ) {}

  readonly type: (type: Type) => Type = memoized((type) => this.widen(type));

  private widen(type: Type): Type {
    const { kind, space, element, length } = type;
    if (kind === Kind.Vector) return type.withScalar(this.type(element));
    if (kind === Kind.Array) return arrayType(this.type(element), length);
    if (kind === Kind.Struct) return structType(type.fields.map(this.type), type.packed);
    if (kind !== Kind.Pointer || !this.spaces.has(space)) return type;
    const { layout, sources } = this.module;
    if (layout.bitsOf(type) === layout.bitsOf(ptr)) return ptr;
    return sources.fail(`a byval or byref parameter in address space ${space} needs 64-bit pointers there`, NOWHERE);
  }

  readonly constant = (value: Node): Node => {
    if (value.id !== CONSTANT || (value.args.length === 0 && this.type(value.type) === value.type)) return value;
    return this.rebuilt(value);
  };

  private readonly rebuilt = memoized((value: Node): Node => {
    const type = this.type(value.type);
    if (value.op === Op.Global) return constantNode(Op.AddrSpaceCast, type, [value]);
    const args = mapList(value.args, this.constant);
    return value.op === Op.AddrSpaceCast && args[0].type === type ? args[0] : likeness(value, type, args);
  });

  function(fn: Func): void {
    fn.result = this.type(fn.result);
    for (const param of fn.params) param.type = this.type(param.type);
    if (fn.blocks.length === 0) return;
    for (const { nodes } of fn.blocks) {
      for (const node of nodes) {
        node.type = this.type(node.type);
        node.args = mapList(node.args, this.constant);
        if (node.aux instanceof Type) node.aux = this.type(node.aux);
      }
    }
    expandConstantExpressions(fn, new Map());
    for (const { nodes } of fn.blocks) {
      for (const node of nodes) {
        if (node.op === Op.AddrSpaceCast && node.args[0].type === node.type) node.replacement = node.args[0];
      }
    }
    removeDeadCode(fn);
  }
}
