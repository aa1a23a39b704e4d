// Whether an intrinsic or inline assembly may be an instruction of some kind, judged by its words.

import { bundledIntrinsic, type Intrinsic } from "../../ir/core/intrinsics.js";
import type { InlineAsm, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";

/** A user's own intrinsic may be any instruction, whatever its name. */
export function maySpell({ op, aux }: Node, words: RegExp): boolean {
  if (op === Op.Asm) return words.test((aux as InlineAsm).template);
  if (op !== Op.Intrinsic) return false;
  const { name } = aux as Intrinsic;
  return bundledIntrinsic(name) !== aux || words.test(name);
}
