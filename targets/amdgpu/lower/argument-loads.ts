// Gathers a kernel's loads from its argument segment at its start, each word once. There they merge into a few scalar
// loads that share one wait. Scalar loads take only whole words, so a narrow value is cut out of its word.

import { isPlainAccess } from "../../../ir/analysis/effects.js";
import { alignmentOf, withSpace } from "../../../ir/core/access.js";
import { isSmall } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, intType, Kind, Space, type Type } from "../../../ir/core/types.js";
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

  /** What stands for a load, if it is one of them. A choice between two offsets becomes one between their values. */
  replace(emit: Emitter, node: Node): Node | undefined {
    const base = baseOf(node.args[0]);
    if (base === undefined || !isPlainAccess(node)) return undefined;
    const offset = displacementOf(node.args[0]);
    if (base === this.args.base) return isWhole(node, offset) ? this.valueAt(emit, offset, node.type) : undefined;
    if (base.op !== Op.Add || baseOf(base.args[0]) !== this.args.base || base.args[1].op !== Op.Select)
      return undefined;
    const [condition, ...choices] = base.args[1].args;
    const offsets = choices.map(({ imm }) => offset + displacementOf(base.args[0]) + imm);
    const isInside = (each: number) => isWhole(node, each) && each + node.type.bits / 8 <= this.args.bytes;
    if (!choices.every(isSmall) || !offsets.every(isInside) || node.type.kind !== Kind.Int) return undefined;
    return emit.select(condition, this.valueAt(emit, offsets[0], node.type), this.valueAt(emit, offsets[1], node.type));
  }

  private valueAt(emit: Emitter, offset: number, type: Type): Node {
    if (type.bits >= 32) return this.load(emit, offset, type);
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

/** At that offset, the load takes whole words or lies within one. */
function isWhole({ type, access }: Node, offset: number): boolean {
  const bytes = type.bits / 8;
  return offset >= 0 && offset % Math.min(bytes, 4) === 0 && (bytes < 4 || alignmentOf(access) >= 4);
}
