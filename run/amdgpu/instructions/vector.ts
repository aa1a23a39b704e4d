// Runs a vector operation over a wave's lanes: fetch the sources, compute, then write. All parts of an instruction read
// before any writes, so results may overlap sources.

import type { Register } from "../../../targets/amdgpu/isa/instruction.js";
import type { Value } from "../site.js";
import type { Wave } from "../wave.js";
import { field } from "./bits.js";
import type { Exchange } from "./dpp.js";
import { type LaneLoop, laneLoop, type Manner, state } from "./lane-loop.js";
import type { Type } from "./operation.js";
import type { Bits } from "./values.js";

/** Some bits of a word. */
export interface Span {
  readonly at: number;
  readonly width: number;
}

export interface Source extends Span {
  readonly type: Type;
  readonly value: Value;
  /** Which word of a packed pair it is. */
  readonly word: number;
  readonly extendsSign: boolean;
  readonly abs: boolean;
  readonly neg: boolean;
  /** By word: a scalar value in every lane, kept since it seldom changes. */
  readonly spread: (Int32Array | undefined)[];
}

export interface Destination extends Span {
  readonly register: Register;
  readonly word: number;
  /** What becomes of the word's other bits. */
  readonly rest: "zeros" | "sign" | "kept";
}

/** An instruction, or one half of a packed or dual one. */
export interface Part extends Manner {
  readonly sources: readonly Source[];
  readonly destination?: Destination;
  readonly maskIn?: Value;
  readonly masksOut: readonly Register[];
  /** For the mode in which it ran last. */
  loop: { readonly mode: number; readonly run: LaneLoop } | undefined;
}

/** By omod. */
export const OUTPUT_FACTORS = [1, 2, 4, 0.5];

const row = () => new Int32Array(64);
const newBits = (): Bits => ({ low: row(), high: row() });

/** For sources that are not a register's own rows. */
const spares = [newBits(), newBits(), newBits()];
const outputs = [0, 1].map(() => ({ bits: newBits(), mask: new Int32Array(2) }));
const inPlace = newBits();

export function runParts(wave: Wave, parts: readonly Part[], exchange: Exchange | undefined): void {
  const lanes = exchange ? exchange.enabledLanes(wave) : wave.activeLanes();
  const { destination, operation, masksOut } = parts[0];
  // A lane reads all its sources before it writes, so one part that fills whole registers needs no room between.
  if (parts.length === 1 && (destination?.width ?? 32) === 32) {
    if (destination) inPlace.low = wave.row(destination.register, destination.word);
    inPlace.high =
      destination && operation.result?.bits === 64 ? wave.row(destination.register, 1) : outputs[0].bits.high;
    computePart(wave, lanes, parts[0], exchange, inPlace);
    for (const register of masksOut) wave.writeWords(register, state.mask[0], state.mask[1]);
    return;
  }
  for (let index = 0; index < parts.length; index++) {
    computePart(wave, lanes, parts[index], exchange, outputs[index].bits);
    outputs[index].mask[0] = state.mask[0];
    outputs[index].mask[1] = state.mask[1];
  }
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    const { bits, mask } = outputs[index];
    if (part.destination) store(wave, lanes, part.destination, bits, part.operation.result?.bits === 64);
    for (const register of part.masksOut) wave.writeWords(register, mask[0], mask[1]);
  }
}

/** For a part whose sources are scalar. */
export function computeOnce(wave: Wave, part: Part): { word: number; flag: number } {
  const [{ bits }] = outputs;
  computePart(wave, [0], part, undefined, bits);
  return { word: bits.low[0], flag: state.mask[0] };
}

function computePart(
  wave: Wave,
  lanes: readonly number[],
  part: Part,
  exchange: Exchange | undefined,
  into: Bits,
): void {
  const { sources, maskIn } = part;
  const { mode } = wave;
  for (let at = 0; at < sources.length; at++) fetch(wave, lanes, sources[at], at, at === 0 ? exchange : undefined);
  if (maskIn) {
    state.mask[0] = wave.word(maskIn);
    state.mask[1] = wave.word(maskIn, 1);
  }
  if (part.loop?.mode !== mode) part.loop = { mode, run: laneLoop(part, mode, wave.block.image.object.family) };
  part.loop.run(lanes, into);
}

function fetchWord(wave: Wave, source: Source, word: number, spare: Int32Array, exchange?: Exchange): Int32Array {
  const { value, spread } = source;
  if (value.kind !== "constant" && value.file !== "s")
    return exchange ? exchange.move(wave, wave.row(value, word), spare) : wave.row(value, word);
  const bits = wave.word(value, word);
  spread[word] ??= row();
  const lanes = spread[word];
  // For so few lanes, a loop is quicker than the call that `fill` makes.
  if (lanes[0] !== bits) for (let lane = 0; lane < wave.size; lane++) lanes[lane] = bits;
  return lanes;
}

function fetch(wave: Wave, lanes: readonly number[], source: Source, index: number, exchange?: Exchange): void {
  const { type, at, width, extendsSign, abs, neg } = source;
  const bits = state.inputs[index];
  const spare = spares[index];
  bits.low = fetchWord(wave, source, source.word, spare.low, exchange);
  if (type.bits === 64) bits.high = fetchWord(wave, source, 1, spare.high, exchange);
  if (at === 0 && width >= Math.min(type.bits, 32) && !abs && !neg) return;
  const side = type.bits === 64 ? "high" : "low";
  const [from, to] = [bits[side], spare[side]];
  const sign = 1 << (type.bits - 1);
  const [kept, flipped] = [abs ? ~sign : -1, neg ? sign : 0];
  for (const lane of lanes) to[lane] = (field(from[lane], at, width, extendsSign) & kept) ^ flipped;
  bits[side] = to;
}

function store(wave: Wave, lanes: readonly number[], destination: Destination, { low, high }: Bits, isWide: boolean) {
  const { register, word, at, width, rest } = destination;
  const to = wave.row(register, word);
  if (width === 32) for (const lane of lanes) to[lane] = low[lane];
  else {
    const kept = rest === "kept" ? ~(((1 << width) - 1) << at) : 0;
    for (const lane of lanes) to[lane] = (to[lane] & kept) | (field(low[lane], 0, width, rest === "sign") << at);
  }
  if (!isWide) return;
  const upper = wave.row(register, 1);
  for (const lane of lanes) upper[lane] = high[lane];
}
