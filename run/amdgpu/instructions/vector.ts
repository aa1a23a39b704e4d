// Runs a vector operation over a wave's lanes: fetch the sources, compute, then write. All parts of an instruction read
// before any writes, so results may overlap sources.

import type { Register } from "../../../targets/amdgpu/isa/instruction.js";
import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { flush, Rounding } from "../../float/formats.js";
import type { Value } from "../site.js";
import type { Wave } from "../wave.js";
import { field, limit } from "./bits.js";
import type { Exchange } from "./dpp.js";
import type { Compute, Lane, Operation, Type } from "./operation.js";
import type { Bits } from "./values.js";
import * as values from "./values.js";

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
}

export interface Destination extends Span {
  readonly register: Register;
  readonly word: number;
  /** What becomes of the word's other bits. */
  readonly rest: "zeros" | "sign" | "kept";
}

/** An instruction, or one half of a packed or dual one. */
export interface Part {
  readonly operation: Operation;
  readonly sources: readonly Source[];
  readonly destination?: Destination;
  readonly maskIn?: Value;
  readonly masksOut: readonly Register[];
  readonly clamps: boolean;
  readonly factor: number;
}

/** By omod. */
export const OUTPUT_FACTORS = [1, 2, 4, 0.5];

const row = () => new Int32Array(64);
const newBits = (): Bits => ({ low: row(), high: row() });

/** A source, fetched. `bits` are a register's own rows where nothing changes them, and otherwise the spare ones. */
const inputs = [0, 1, 2].map(() => ({ bits: newBits(), spare: newBits(), numbers: new Float64Array(64) }));
const outputs = [0, 1].map(() => ({ bits: newBits(), mask: new Int32Array(2) }));
const results = new Float64Array(64);

class LaneState implements Lane {
  index = 0;
  flag = 0;
  rounding = Rounding.Nearest;
  family!: Family;
  ieee = false;
  sources: readonly Source[] = [];

  signals(source: number): boolean {
    const { bits, numbers } = inputs[source];
    return Number.isNaN(numbers[this.index]) && !values.isQuiet(this.sources[source].type, bits, this.index);
  }
}

const state = new LaneState();

export function runParts(wave: Wave, parts: readonly Part[], exchange: Exchange | undefined): void {
  const lanes = exchange ? exchange.enabledLanes(wave) : wave.activeLanes();
  for (let index = 0; index < parts.length; index++) computePart(wave, lanes, parts[index], exchange, outputs[index]);
  for (let index = 0; index < parts.length; index++) {
    const { destination, masksOut, operation } = parts[index];
    const { bits, mask } = outputs[index];
    if (destination) store(wave, lanes, destination, bits, operation.result?.bits === 64);
    for (const register of masksOut) wave.writeWords(register, mask[0], mask[1]);
  }
}

/** For a part whose sources are scalar. */
export function computeOnce(wave: Wave, part: Part): { word: number; flag: number } {
  const [output] = outputs;
  computePart(wave, [0], part, undefined, output);
  return { word: output.bits.low[0], flag: output.mask[0] };
}

function computePart(
  wave: Wave,
  lanes: readonly number[],
  part: Part,
  exchange: Exchange | undefined,
  output: Output,
): void {
  const { operation, sources } = part;
  for (let at = 0; at < sources.length; at++) fetch(wave, lanes, sources[at], at, at === 0 ? exchange : undefined);
  state.family = wave.block.image.object.family;
  state.ieee = state.family.hasIeeeMode && values.isIeee(wave.mode);
  state.sources = sources;
  state.rounding = values.roundingOf(wave.mode, operation.result);
  output.mask[0] = output.mask[1] = 0;
  if (operation.isWide) computeWide(lanes, part, operation.compute, output);
  else computeNumbers(wave, lanes, part, operation.compute, output);
}

function fetchWord(wave: Wave, value: Value, word: number, spare: Int32Array, exchange?: Exchange): Int32Array {
  if (value.kind === "constant" || value.file === "s") return spare.fill(wave.word(value, word));
  return exchange ? exchange.move(wave, wave.row(value, word), spare) : wave.row(value, word);
}

function fetch(wave: Wave, lanes: readonly number[], source: Source, index: number, exchange?: Exchange): void {
  const { type, value, at, width, extendsSign, abs, neg } = source;
  const { bits, spare } = inputs[index];
  bits.low = fetchWord(wave, value, source.word, spare.low, exchange);
  if (type.bits === 64) bits.high = fetchWord(wave, value, 1, spare.high, exchange);
  if (width === 32 && !abs && !neg) return;
  const side = type.bits === 64 ? "high" : "low";
  const [from, to] = [bits[side], spare[side]];
  const sign = 1 << (type.bits - 1);
  const [kept, flipped] = [abs ? ~sign : -1, neg ? sign : 0];
  for (const lane of lanes) to[lane] = (field(from[lane], at, width, extendsSign) & kept) ^ flipped;
  bits[side] = to;
}

type Output = (typeof outputs)[number];

function computeWide(lanes: readonly number[], part: Part, compute: Compute<bigint>, output: Output): void {
  const { sources, clamps, operation } = part;
  const read = (index: number, lane: number) => {
    const { low, high } = inputs[index].bits;
    return index < sources.length ? values.bigintOf(sources[index].type, low[lane], high[lane]) : 0n;
  };
  const least = operation.result?.signed ? -(1n << 63n) : 0n;
  const most = least + (1n << 64n) - 1n;
  for (const lane of lanes) {
    state.flag = 0;
    const value = compute(read(0, lane), read(1, lane), read(2, lane), state);
    output.mask[lane >> 5] |= state.flag << lane;
    values.putBigint(!clamps ? value : value < least ? least : value > most ? most : value, output.bits, lane);
  }
}

/** Undefined where the mode decides what becomes of denormals. */
function alwaysKeeps({ denormals }: Operation): boolean | undefined {
  if (denormals === "as min and max") return !state.family.hasFlushingMinMax || undefined;
  return denormals && denormals === "kept";
}

function computeNumbers(
  wave: Wave,
  lanes: readonly number[],
  part: Part,
  compute: Compute<number>,
  output: Output,
): void {
  const { sources, maskIn, operation } = part;
  for (let index = 0; index < sources.length; index++) {
    const { type } = sources[index];
    const { bits, numbers } = inputs[index];
    const { low, high } = bits;
    for (const lane of lanes) numbers[lane] = values.numberOf(type, low[lane], high[lane]);
    const keeps = alwaysKeeps(operation) ?? values.keepsDenormalSources(wave.mode, type);
    if (type.format && !keeps) for (const lane of lanes) numbers[lane] = flush(type.format, numbers[lane]);
  }
  const a = inputs[0].numbers;
  const b = inputs[1].numbers;
  const c = inputs[2].numbers;
  const flagsLow = maskIn ? wave.word(maskIn) : 0;
  const flagsHigh = maskIn ? wave.word(maskIn, 1) : 0;
  const { mask, bits } = output;
  for (const lane of lanes) {
    state.index = lane;
    state.flag = ((lane < 32 ? flagsLow : flagsHigh) >>> lane) & 1;
    results[lane] = compute(a[lane], b[lane], c[lane], state);
    mask[lane >> 5] |= state.flag << lane;
  }
  const { result } = operation;
  if (result?.format) finishFloats(wave.mode, lanes, part, result, bits);
  else if (result) finishIntegers(lanes, part, result, bits.low);
}

function finishIntegers(lanes: readonly number[], { clamps, sources }: Part, { bits, signed }: Type, into: Int32Array) {
  if (clamps && !sources[0].type.format) {
    const least = signed ? -(2 ** (bits - 1)) : 0;
    for (const lane of lanes) results[lane] = limit(results[lane], least, least + 2 ** bits - 1);
  }
  const kept = bits === 16 ? 0xffff : -1;
  for (const lane of lanes) into[lane] = results[lane] & kept;
}

function finishFloats(mode: number, lanes: readonly number[], part: Part, type: Type, into: Bits): void {
  const { clamps, sources, operation } = part;
  const keeps = alwaysKeeps(operation) ?? values.keepsDenormalResults(mode, type);
  // The hardware ignores omod in IEEE mode, and where results may be denormal.
  const factor = state.ieee || values.keepsDenormalResults(mode, type) ? 1 : part.factor;
  for (const lane of lanes) {
    let value = values.fit(type, state.rounding, keeps, results[lane] * factor);
    if (clamps)
      value = Number.isNaN(value) && (values.clampsNaN(mode) || !state.family.hasIeeeMode) ? 0 : limit(value, 0, 1);
    if (!Number.isNaN(value)) values.putFloat(type, value, into, lane);
    else {
      const index = sources.findIndex((_, at) => Number.isNaN(inputs[at].numbers[lane]));
      values.putNaN(type, into, lane, index < 0 ? undefined : { type: sources[index].type, bits: inputs[index].bits });
    }
  }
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
