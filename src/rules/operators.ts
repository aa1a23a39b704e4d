// How patterns name the IR's operations.

import { Intrinsic, intrinsicId } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { hasTrait, OP_NAMES, Op, Trait } from "../../ir/core/ops.js";
import { VARIANT_NAMES } from "../../ir/core/variants.js";

export interface Operator {
  readonly op: Op;
  /** The `imm` that a node must have, if the name fixes one. */
  readonly detail: number | undefined;
}

const opsByName = new Map(OP_NAMES.map((name, op) => [name, op]));

/** `add`, `icmp slt`, `is.fpclass 3` or `llvm.nvvm.prmt`. */
export function findOperator(name: string): Operator | undefined {
  const id = name.startsWith("llvm.") ? intrinsicId(name) : undefined;
  if (id !== undefined) return { op: Op.Intrinsic, detail: id };
  const [opName, variant] = name.includes(" ") ? name.split(" ") : [name];
  const op: Op | undefined = opsByName.get(opName);
  if (op === undefined || op === Op.Intrinsic) return undefined;
  if (variant === undefined) return { op, detail: undefined };
  const detail = VARIANT_NAMES[op]?.indexOf(variant) ?? (/^\d+$/.test(variant) ? Number(variant) : -1);
  return detail === -1 ? undefined : { op, detail };
}

/** An overloaded intrinsic's has its suffixes. */
export function operatorName({ op, imm, type, args, aux }: Node): string {
  if (aux instanceof Intrinsic)
    return aux.nameFor(
      type,
      args.map((arg) => arg.type),
    );
  const variants = VARIANT_NAMES[op];
  return variants ? `${OP_NAMES[op]} ${variants[imm]}` : OP_NAMES[op];
}

/** The operations that a rule set's patterns name: the IR's, or those that one of LLVM's files declares. */
export interface Operators {
  /** The name of the one that is an integer constant. */
  readonly constant: string;
  /** It takes only names that the rule compiler has accepted. */
  named(name: string): Operator;
  /** Whether it reads or changes memory, or has another effect. An intrinsic's pattern says so itself. */
  isOrdered(name: string): boolean;
}

export const IR_OPERATORS: Operators = {
  constant: "const",
  named: (name) => findOperator(name) as Operator,
  isOrdered(name) {
    const op = findOperator(name)?.op;
    return op === Op.Load || hasTrait(op as Op, Trait.Effects);
  },
};

export function isOrderedOperation({ name, hasEffects }: { name: string; hasEffects?: boolean }): boolean {
  return hasEffects ?? IR_OPERATORS.isOrdered(name);
}
