// Gathers a kernel's loads from its argument segment at its start, each word once. There they merge into a few scalar
// loads that share one wait. Scalar loads take only whole words, so a narrow value is cut out of its word.

import { isPlainAccess } from "../../../ir/analysis/effects.js";
import { alignmentOf, withSpace } from "../../../ir/core/access.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, intType, Space, type Type } from "../../../ir/core/types.js";
import type { Emitter } from "../../../ir/edit/emitter.js";
import type { Arguments } from "../abi/arguments.js";
import { baseOf, displacementOf } from "../select/addresses.js";

/** The parameters past these are loaded where they are used, or they would all wait in registers. */
const EARLY_BYTES = 256;

export class ArgumentLoads {
  private readonly loaded = new Map<number, Node>();

  constructor(
    private readonly args: Arguments,
    private readonly entry: Emitter,
  ) {}

  /** What stands for a load, if it is one of them. */
  replace(emit: Emitter, node: Node): Node | undefined {
    const { type } = node;
    const offset = displacementOf(node.args[0]);
    const bytes = type.bits / 8;
    if (
      baseOf(node.args[0]) !== this.args.base ||
      offset < 0 ||
      !isPlainAccess(node) ||
      offset % Math.min(bytes, 4) !== 0
    )
      return undefined;
    if (bytes >= 4) return alignmentOf(node.access) >= 4 ? this.load(emit, offset, type) : undefined;
    const word = this.load(emit, offset & ~3, i32);
    const shifted = offset % 4 === 0 ? word : emit.binary(Op.LShr, word, 8 * (offset % 4));
    return emit.cast(Op.BitCast, emit.cast(Op.Trunc, shifted, intType(type.bits)), type);
  }

  load(emit: Emitter, offset: number, type: Type): Node {
    const known = this.loaded.get(offset);
    if (known?.type === type) return known;
    const isEarly = offset < EARLY_BYTES || offset >= this.args.hiddenStart;
    const into = isEarly ? this.entry : emit;
    into.at = emit.at;
    const load = into.load(type, offset === 0 ? this.args.base : into.binary(Op.Add, this.args.base, offset), 4);
    load.access = withSpace(load.access, Space.Constant);
    if (isEarly) this.loaded.set(offset, load);
    return load;
  }
}
