// How patterns name the IR's operations and types.

import { EFFECTFUL, OP_NAMES, Op } from "../../ir/ops.js";
import { f16, f32, f64, intType, structType, type Type, vectorType, voidType } from "../../ir/types.js";
import { VARIANT_NAMES } from "../../ir/variants.js";
import { findIntrinsic, intrinsics } from "../../ir/vendor.js";

export interface Operator {
  readonly op: Op;
  /** The `imm` that a node must have, if the name fixes one. */
  readonly detail: number | undefined;
}

const opsByName = new Map(OP_NAMES.map((name, op) => [name, op]));

/** `add`, `icmp slt` or `llvm.nvvm.prmt`. */
export function findOperator(name: string): Operator | undefined {
  const intrinsic = findIntrinsic(name);
  if (intrinsic) return { op: Op.Intrinsic, detail: intrinsic.id };
  const [opName, variant] = name.split(" ");
  const op: Op | undefined = opsByName.get(opName);
  if (op === undefined) return undefined;
  const detail = variant === undefined ? undefined : (VARIANT_NAMES[op]?.indexOf(variant) ?? -1);
  return detail === -1 ? undefined : { op, detail };
}

export function operatorName(op: Op, detail: number): string {
  if (op === Op.Intrinsic) return intrinsics[detail].name;
  const variants = VARIANT_NAMES[op];
  return variants ? `${OP_NAMES[op]} ${variants[detail]}` : OP_NAMES[op];
}

/** The operations that a rule set's patterns name: the IR's, or those that one of LLVM's files declares. */
export interface Operators {
  /** The name of the one that is an integer constant. */
  readonly constant: string;
  /** It takes only names that the rule compiler has accepted. */
  named(name: string): Operator;
  /** Whether it reads or changes memory, or has another effect. */
  isOrdered(name: string): boolean;
}

export const IR_OPERATORS: Operators = {
  constant: "const",
  named: (name) => findOperator(name) as Operator,
  isOrdered(name) {
    const { op, detail = 0 } = this.named(name);
    return op === Op.Load || EFFECTFUL[op] === 1 || (op === Op.Intrinsic && intrinsics[detail].hasEffects);
  },
};

const NAMED_TYPES: Record<string, Type | undefined> = { void: voidType, f16, f32, f64 };
export const TYPE_NAME = /^(?:v([1-9]\d*))?(i[1-9]\d*|f16|f32|f64)$/;

/** The type of a name that the rule compiler has accepted. */
export function typeNamed(name: string): Type {
  if (name.startsWith("{")) return structType(name.slice(1, -1).split(",").map(typeNamed));
  const [, lanes, scalar = name] = TYPE_NAME.exec(name) ?? [];
  const type = NAMED_TYPES[scalar] ?? intType(Number(scalar.slice(1)));
  return lanes ? vectorType(type, Number(lanes)) : type;
}

export function typeName(type: Type): string {
  if (type.fields.length > 0) return `{${type.fields.map(typeName).join(",")}}`;
  if (type.length > 0) return `v${type.length}${typeName(type.element)}`;
  return Object.keys(NAMED_TYPES).find((name) => NAMED_TYPES[name] === type) ?? type.keyword;
}
