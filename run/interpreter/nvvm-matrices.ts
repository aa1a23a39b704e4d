// NVVM's matrix intrinsics. Their names say which instruction of run/nvidia they are.

import { Rounding } from "../float/formats.js";
import {
  ELEMENT_NAMES,
  type ElementName,
  FAMILIES,
  type Order,
  type Role,
  SHAPES,
  type Unit,
} from "../nvidia/fragments.js";
import { moveFragment, moveRows, transposition } from "../nvidia/matrix-moves.js";
import { productOf } from "../nvidia/products.js";
import { runWithWarp, type WarpInstruction } from "../nvidia/warp.js";
import { ROUNDINGS } from "./nvvm.js";
import { numberOperand, pointerOperand } from "./nvvm-operands.js";
import type { Decoding } from "./thread.js";
import { codecOf } from "./values.js";

/** The operands are a pointer, the registers and a stride, of which there may be only the second. */
const together =
  (instruction: WarpInstruction, hasPointer: boolean, hasStride = false): Decoding =>
  (decoder, node) => {
    const { id, args, type } = node;
    const { layout } = decoder.setting;
    const pointer = hasPointer ? pointerOperand(decoder, node, 0) : undefined;
    const stride = hasStride ? numberOperand(decoder, node, args.length - 1) : undefined;
    let size = 0;
    const registers = args.slice(Number(hasPointer), args.length - Number(hasStride)).map((arg) => {
      const offset = size;
      size += layout.sizeOf(arg.type);
      return { slot: decoder.slot(arg), offset, codec: codecOf(layout, arg.type) };
    });
    const result = instruction.resultWords > 0 ? codecOf(layout, type) : undefined;
    return (r, thread) => {
      const view = new DataView(new ArrayBuffer(size));
      for (const { slot, offset, codec } of registers) codec.write(view, offset, r[slot]);
      const words = new Int32Array(view.buffer);
      runWithWarp({ thread, instruction, words, pointer: pointer?.(r), stride: stride && stride(r) | 0 }, (results) => {
        if (result) r[id] = result.read(new DataView(results.buffer), results.byteOffset);
      });
    };
  };

/** Those of `d`, `a`, `b` and `c`. A name has all four, or the sums' if the factors are halves, or else the factors'. */
function typesOf(named: readonly ElementName[]): readonly ElementName[] {
  const [first, second = first] = named;
  if (named.length === 4) return named;
  if (first === "f16" || first === "f32") return [first, "f16", "f16", second];
  const sum = FAMILIES.find(({ factors }) => factors.includes(first))?.sums[0] ?? first;
  return [sum, first, second, sum];
}

const PRODUCT_WORD = /^(mma|row|col|satfinite|and|xor|popc|r[nzmp])$/;

function productOrMove(unit: Unit, words: readonly string[]): Decoding | undefined {
  const shape = words.find((word) => SHAPES.includes(word));
  const named = words.filter((word): word is ElementName => ELEMENT_NAMES.includes(word as ElementName));
  const orders = words.filter((word): word is Order => word === "row" || word === "col");
  if (!shape) return undefined;
  if (words[1] === "load" || words[1] === "store") {
    const move = moveFragment(shape, words[2] as Role | "d", named[0], orders[0]);
    return move && together(move, true, words.includes("stride"));
  }
  const types = typesOf(named);
  const satfinite = words.includes("satfinite");
  const others = words.filter((word) => !PRODUCT_WORD.test(word));
  if (others.length !== named.length + 1 || (satfinite && types[0] !== "s32")) return undefined;
  const rounding = words.map((word) => ROUNDINGS.get(word)).find(Boolean) ?? Rounding.Nearest;
  const product = productOf({ unit, shape, orders, types, rounding, satfinite, xor: words.includes("xor") });
  return product && together(product, false);
}

/** By the name without `llvm.nvvm.` and `.aligned`. */
export function matrixDecoding(name: string): Decoding | undefined {
  const [unit, ...words] = name.split(".");
  if (unit === "mma" || unit === "wmma") return productOrMove(unit, words);
  if (name === "movmatrix.sync.m8n8.trans.b16") return together(transposition(), false);
  const rows = /^(ld|st)matrix\.sync\.m8n8\.x(\d)(\.trans)?\.b16$/.exec(name);
  return rows ? together(moveRows(rows[1] === "st", Number(rows[2]), Boolean(rows[3])), true) : undefined;
}
