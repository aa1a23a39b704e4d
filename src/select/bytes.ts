// Finds where each byte of a word comes from, so that one instruction that permutes bytes can do the work of its masks, shifts and ors.

import { isSmall } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i8, i16, i32, type Type } from "../../ir/core/types.js";
import { activeBits } from "../../ir/passes/known-bits.js";
import type { ComplexHook } from "./hooks.js";

const PLACES = [0, 1, 2, 3];
const MAX_DEPTH = 8;
/** Two operations are mostly one instruction already, with no selector to load. */
const LEAST_SAVED = 3;

/** Undefined is a byte of zeros. */
type Byte = { readonly source: Node; readonly place: number } | undefined;

type Test = (node: Node) => boolean;

interface Shuffle {
  /** Four, lowest first. Those above the value's type are zeros. */
  readonly bytes: readonly Byte[];
  /** The operations between the sources and the value. */
  readonly taken: readonly Node[];
}

const isWord = (type: Type) => type === i32 || type === i16 || type === i8;

function sourcesOf(bytes: readonly Byte[]): Node[] {
  const sources: Node[] = [];
  for (const byte of bytes) if (byte && !sources.includes(byte.source)) sources.push(byte.source);
  return sources;
}

function itself(source: Node, isSet: (place: number) => unknown): Shuffle {
  return { bytes: PLACES.map((place) => (isSet(place) ? { source, place } : undefined)), taken: [] };
}

/** For an operation that moves or clears bytes, the operand's byte that lands in each place; one out of range is zero. */
function movesOf({ op, type, args: [value, by] }: Node): ((place: number) => number) | undefined {
  // A narrow load extends its value for nothing.
  if (op === Op.Trunc || (op === Op.ZExt && value.op !== Op.Load)) return (place) => place;
  if (op === Op.BSwap) return (place) => type.bits / 8 - 1 - place;
  if (!by || !isSmall(by)) return undefined;
  if (op === Op.Shl && by.imm % 8 === 0) return (place) => place - by.imm / 8;
  if (op === Op.LShr && by.imm % 8 === 0) return (place) => place + by.imm / 8;
  const mask = (place: number) => (by.imm >> (8 * place)) & 255;
  const keepsBytes = op === Op.And && PLACES.every((place) => mask(place) % 255 === 0);
  return keepsBytes ? (place) => (mask(place) ? place : -1) : undefined;
}

/** Where the sides have more than two sources between them, one side or both is a source itself. */
function joined(node: Node, depth: number, isSource: Test): Shuffle | undefined {
  const [left, right] = node.args.map((arg) => shuffleOf(arg, depth, isSource));
  if (PLACES.some((place) => left.bytes[place] && right.bytes[place])) return undefined;
  const [wholeLeft, wholeRight] = [left, right].map(({ bytes }, side) => itself(node.args[side], (at) => bytes[at]));
  const join = (a: Shuffle, b: Shuffle) => {
    const bytes = PLACES.map((place) => a.bytes[place] ?? b.bytes[place]);
    return sourcesOf(bytes).length <= 2 ? { bytes, taken: [node, ...a.taken, ...b.taken] } : undefined;
  };
  return join(left, right) ?? join(left, wholeRight) ?? join(wholeLeft, right) ?? join(wholeLeft, wholeRight);
}

function moved(node: Node, depth: number, isSource: Test): Shuffle | undefined {
  const from = movesOf(node);
  if (!from || !isWord(node.args[0].type)) return undefined;
  const { bytes, taken } = shuffleOf(node.args[0], depth, isSource);
  return {
    bytes: PLACES.map((place) => (8 * place < node.type.bits ? bytes[from(place)] : undefined)),
    taken: [node, ...taken],
  };
}

function shuffleOf(node: Node, depth: number, isSource: Test): Shuffle {
  const found = depth < MAX_DEPTH && !isSource(node) && (node.op === Op.Or ? joined : moved)(node, depth + 1, isSource);
  if (found) return found;
  const bits = activeBits(node);
  return itself(node, (place) => 8 * place < bits);
}

/** What a target's instruction can do. */
export interface Permuter {
  readonly selectorBits: number;
  /** Without a selector for zeros, they take the place of a source. */
  readonly zero?: number;
  /** Whether a narrow value lies in a word's register, and so may be a source. */
  readonly takesNarrow?: boolean;
  /** A value that is not to be seen through. */
  readonly isSource?: Test;
}

/** The hook gives two sources and the selectors, of which 0 to 3 pick a byte of the first and 4 to 7 one of the second. */
export function permuting({ selectorBits, zero, takesNarrow, isSource = () => false }: Permuter): ComplexHook {
  return (node, _, __, site) => {
    const { bytes, taken } = shuffleOf(node, 0, isSource);
    const sources = sourcesOf(bytes);
    const [low, high] = sources;
    const saved = taken.filter((each) => each === node || (each.uses === 1 && each.op !== Op.Trunc));
    if (!low || saved.length < LEAST_SAVED || (high && zero === undefined && bytes.includes(undefined)))
      return undefined;
    if (!takesNarrow && sources.some(({ type }) => type !== i32)) return undefined;
    for (const each of taken.slice(1)) site?.cover(each);
    const selectors = bytes.map((byte) => (byte ? byte.place + (byte.source === low ? 0 : 4) : (zero ?? 4)));
    return [low, high ?? 0, selectors.reduce((all, selector, place) => all | (selector << (selectorBits * place)), 0)];
  };
}
