// Which nodes must stay, and which may move.

import { Ordering, orderingOf } from "../core/access.js";
import { Flag } from "../core/flags.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { InlineAsm, Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";

/** It must run even if nothing uses it, and in its order among its kind. */
export function hasEffects(node: Node): boolean {
  if (node.op === Op.Load) return !isPlainAccess(node);
  return node.op === Op.Intrinsic ? (node.aux as Intrinsic).hasEffects : hasTrait(node.op, Trait.Effects);
}

/** Its value depends on its arguments alone, so it may be computed again, or anywhere that they are known. */
export function isPure(node: Node): boolean {
  return node.op !== Op.Load && node.op !== Op.Phi && node.op !== Op.Alloca && !hasEffects(node);
}

/** Neither volatile nor atomic. */
export function isPlainAccess(node: Node): boolean {
  return (node.flags & Flag.Volatile) === 0 && orderingOf(node.access) === Ordering.None;
}

const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
/** Each copy gives this a name of its own. */
const UNIQUE_LABEL = /\$\{:uid\}[\w$.]*\s*:/g;
const OPERAND = /\$\{[\w:]*\}/g;
const SCOPE = /\{(?:[^{}]|\{[^{}]*\})*\}/g;
const LABEL_OR_DIRECTIVE = /(?:^|;)[ \t]*(?:[a-z_$%][\w$.]*\s*:(?!:)|\.)/im;

/** Whether it is assembly whose copies could clash: outside braces, a statement starts as a label or a declaration does. */
export function mayDefineNames({ op, aux }: Node): boolean {
  if (op !== Op.Asm) return false;
  const text = (aux as InlineAsm).template.replace(COMMENT, " ").replace(UNIQUE_LABEL, ";").replace(OPERAND, "_");
  return LABEL_OR_DIRECTIVE.test(text.replace(SCOPE, ";"));
}
