// Hooks that a user has written as dags. Where a meaning is stated and there is no TypeScript of that name, it is the hook.

import { Func, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { i1, i64, type Type, voidType } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { DagReader, NoOperand } from "../rules/dag-values.js";
import { dagField, failAt, stringField } from "../rules/fields.js";
import type { Hooks } from "../select/hooks.js";
import type { Def, Records } from "../tablegen/records.js";

/** Undefined unless it folds. */
function folded(def: Def, node: Node, argument: number, type: Type): Node | undefined {
  const fn = new Func("", voidType);
  const names = new Map<string, Node | bigint>().set("n", node).set("k", BigInt(argument));
  try {
    const value = new DagReader(new Emitter(fn, fn.addBlock()), def, (name) => names.get(name)).value(
      dagField(def, "Value"),
      type,
    );
    return value.op === Op.Const ? value : undefined;
  } catch (error) {
    if (error instanceof NoOperand) return undefined;
    throw error;
  }
}

export function withStatedHooks<S>(hooks: Hooks<S>, records: Records): Hooks<S> {
  const [nodeTests, transforms] = [{ ...hooks.nodeTests }, { ...hooks.transforms }];
  for (const def of records.derivedFrom("TestMeans"))
    nodeTests[stringField(def, "Hook")] ??= (node, argument) => folded(def, node, argument, i1)?.imm === -1;
  for (const def of records.derivedFrom("TransformMeans")) {
    transforms[stringField(def, "Hook")] ??= (node, argument, _, type) =>
      folded(def, node, argument, type ? typeNamed(type) : i64) ??
      failAt(def, "this transform does not give a constant");
  }
  return { ...hooks, nodeTests, transforms };
}
