// How types and constants are written.

import { memberOf, sameValue } from "../core/constants.js";
import { FAST_MATH, FLAG_NAMES } from "../core/flags.js";
import type { GlobalValue, Node } from "../core/module.js";
import { OP_NAMES, Op } from "../core/ops.js";
import { i8, Kind, type Type } from "../core/types.js";
import { VARIANT_NAMES } from "../core/variants.js";
import { scalarText } from "./literals.js";
import { quoted, spelled } from "./strings.js";
import { Form, INSTRUCTION_WORDS } from "./words.js";

export type TypeText = (type: Type) => string;

export function constantText(node: Node, typeText: TypeText): string {
  const { op, type, args } = node;
  const typed = (value: Node) => `${typeText(value.type)} ${constantText(value, typeText)}`;
  switch (op) {
    case Op.Const:
      return scalarText(node);
    case Op.Undef:
    case Op.Zero:
      return OP_NAMES[op];
    case Op.Global:
      return `@${spelled((node.aux as GlobalValue).name)}`;
    case Op.Data:
      if (type.element === i8) return `c${quoted(node.aux as Uint8Array)}`;
      return `[${Array.from({ length: type.length }, (_, i) => typed(memberOf(node, i))).join(", ")}]`;
    case Op.Aggregate: {
      if (type.kind === Kind.Vector && args[0].op === Op.Const && args.every((lane) => sameValue(lane, args[0]))) {
        return `splat (${typed(args[0])})`;
      }
      if (type.kind === Kind.Struct) return braced(args.map(typed), type.packed);
      const members = args.map(typed).join(", ");
      return type.kind === Kind.Vector ? `<${members}>` : `[${members}]`;
    }
    default:
      return `${operationHead(node)} (${operationOperands(node, typeText, typed)})`;
  }
}

export function braced(members: readonly string[], packed: boolean): string {
  const text = members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
  return packed ? `<${text}>` : text;
}

/** The flags that the text may give the node, each after a space. */
export function flagsText({ op, type, flags }: Node, allowed: number): string {
  let left = flags & allowed;
  if (op !== Op.FCmp && type.scalar.kind !== Kind.Float) left &= ~FAST_MATH;
  if (left === FAST_MATH) return " fast";
  let text = "";
  if (left !== 0) for (const name in FLAG_NAMES) if (left & FLAG_NAMES[name]) text += ` ${name}`;
  return text;
}

/** The keyword, its flags and its condition. */
export function operationHead(node: Node): string {
  const word = INSTRUCTION_WORDS[node.op];
  const condition = word?.form === Form.Compare ? ` ${VARIANT_NAMES[node.op]?.[node.imm]}` : "";
  return `${OP_NAMES[node.op]}${flagsText(node, word?.allowed ?? 0)}${condition}`;
}

/** For the operations that are written alike as instructions and as constant expressions. */
export function operationOperands(node: Node, typeText: TypeText, typed: (value: Node) => string): string {
  const { op, aux } = node;
  const operands = node.args.map(typed).join(", ");
  if (INSTRUCTION_WORDS[op]?.form === Form.Cast || op === Op.AnyExt) return `${operands} to ${typeText(node.type)}`;
  if (op === Op.GEP) return `${typeText(aux as Type)}, ${operands}`;
  if (!Array.isArray(aux)) return operands;
  if (op !== Op.ShuffleVector) return `${operands}, ${aux.join(", ")}`;
  return `${operands}, <${aux.length} x i32> <${aux.map((lane) => `i32 ${lane < 0 ? "poison" : lane}`).join(", ")}>`;
}
