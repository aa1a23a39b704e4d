// The spelling of the matrix instructions. What they do is in run/nvidia, which the interpreter shares.

import { Space } from "../../cpu/memory.js";
import { Rounding } from "../../float/formats.js";
import { ELEMENT_NAMES, type ElementName, type Fragment, SHAPES, type Unit } from "../../nvidia/fragments.js";
import { moveFragment, moveRows, transposition } from "../../nvidia/matrix-moves.js";
import { productOf } from "../../nvidia/products.js";
import { runWithWarp, type WarpInstruction } from "../../nvidia/warp.js";
import { decodePlace, type Place, SPACE_MODIFIERS } from "../addresses.js";
import type { Decoder, Family } from "../decoder.js";
import type { Handler } from "../thread.js";
import { B32, B64 } from "../types.js";
import { ROUNDINGS } from "./float.js";

type Registers = Pick<Fragment, "words"> & { readonly element?: Fragment["element"] };

/** The slot of each word of the next operand. */
function decodeWords(decoder: Decoder, side: "source" | "destination", { words, element }: Registers): number[] {
  if (element?.bits !== 64) return decoder.vector(words).map((register) => decoder[side](B32, register));
  return decoder.vector(words / 2).flatMap((register) => {
    const slot = decoder[side](B64, register);
    return [slot, slot + 1];
  });
}

function handlerOf(
  instruction: WarpInstruction,
  targets: readonly number[],
  sources: readonly number[],
  place?: Place,
  strideSlot?: number,
): Handler {
  return (r, thread) => {
    const words = new Int32Array(sources.length);
    for (let index = 0; index < words.length; index++) words[index] = r[sources[index]];
    const stride = strideSlot === undefined ? undefined : r[strideSlot];
    runWithWarp({ thread, instruction, words, pointer: place?.pointer(r), stride }, (results) => {
      for (let index = 0; index < targets.length; index++) r[targets[index]] = results[index];
    });
  };
}

function takeSync(decoder: Decoder): void {
  decoder.required("sync");
  decoder.has("aligned");
}

function unknownForm(decoder: Decoder): never {
  decoder.fail(`'${decoder.instruction.mnemonic}' has a shape, layouts and types that don't go together`);
}

/** A load has its registers before the address, and a store after. */
function decodeMove(decoder: Decoder, instruction: WarpInstruction, registers: Registers, hasStride: boolean): Handler {
  const loads = instruction.resultWords > 0;
  const targets = loads ? decodeWords(decoder, "destination", registers) : [];
  const place = decodePlace(decoder, decoder.pick(SPACE_MODIFIERS) ?? Space.Generic);
  const sources = loads ? [] : decodeWords(decoder, "source", registers);
  const stride = hasStride && decoder.operandsLeft > 0 ? decoder.source(B32) : undefined;
  return handlerOf(instruction, targets, sources, place, stride);
}

function decodeRows(decoder: Decoder): Handler {
  takeSync(decoder);
  decoder.required("m8n8");
  decoder.type("b16");
  const words = decoder.pickRequired({ x1: 1, x2: 2, x4: 4 });
  return decodeMove(decoder, moveRows(decoder.opcode === "stmatrix", words, decoder.has("trans")), { words }, false);
}

function decodeProduct(decoder: Decoder, unit: Unit): Handler {
  const shape = decoder.required(...SHAPES);
  const orders = [decoder.required("row", "col"), decoder.required("row", "col")];
  const next = () => decoder.required(...ELEMENT_NAMES);
  const [first, second, third] = [next(), next(), unit === "mma" ? next() : decoder.oneOf(...ELEMENT_NAMES)];
  // `wmma` doesn't name factors that are halves.
  const types: ElementName[] = third ? [first, second, third, next()] : [first, "f16", "f16", second];
  const product =
    productOf({
      unit,
      shape,
      orders,
      types,
      rounding: (first === "f64" ? decoder.pick(ROUNDINGS) : undefined) ?? Rounding.Nearest,
      satfinite: first === "s32" && decoder.has("satfinite"),
      xor: second === "b1" && decoder.required("popc") && decoder.required("xor", "and") === "xor",
    }) ?? unknownForm(decoder);
  const [d, ...operands] = product.fragments;
  const targets = decodeWords(decoder, "destination", d);
  const sources = operands.flatMap((fragment) => decodeWords(decoder, "source", fragment));
  return handlerOf(product, targets, sources);
}

export const MATRIX: Family = {
  ldmatrix: decodeRows,
  stmatrix: decodeRows,
  movmatrix(decoder) {
    takeSync(decoder);
    for (const modifier of ["m8n8", "trans", "b16"]) decoder.required(modifier);
    return handlerOf(transposition(), [decoder.destination(B32)], [decoder.source(B32)]);
  },
  mma(decoder) {
    takeSync(decoder);
    return decodeProduct(decoder, "mma");
  },
  wmma(decoder) {
    takeSync(decoder);
    const action = decoder.required("load", "store", "mma");
    if (action === "mma") return decodeProduct(decoder, "wmma");
    const role = action === "load" ? decoder.required("a", "b", "c") : decoder.required("d");
    const [shape, type] = [decoder.required(...SHAPES), decoder.required(...ELEMENT_NAMES)];
    const move = moveFragment(shape, role, type, decoder.required("row", "col")) ?? unknownForm(decoder);
    return decodeMove(decoder, move, move.fragment, true);
  },
};
