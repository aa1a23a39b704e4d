// Runs a vector operation over a wave's lanes: fetch the sources, compute, then write. All parts of an instruction read
// before any writes, so results may overlap sources.

import type { Register } from "../../../targets/amdgpu/isa/instruction.js";
import { slotOf, type Value } from "../site.js";
import type { Run, Wave } from "../wave.js";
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
}

/** By omod. */
export const OUTPUT_FACTORS = [1, 2, 4, 0.5];

const row = () => new Int32Array(64);
const newBits = (): Bits => ({ low: row(), high: row() });

/** For sources that are not a register's own rows. */
const spares = [newBits(), newBits(), newBits()];
const outputs = [0, 1].map(() => ({ bits: newBits(), mask: new Int32Array(2) }));
const inPlace = newBits();

/** A source, with all that is the same for each wave worked out. */
class Input {
  /** Of a vector register; otherwise -1. */
  private readonly slot: number;
  private readonly isWide: boolean;
  private readonly isWhole: boolean;
  /** A scalar value in every lane, kept since it seldom changes. */
  private readonly spread: Bits;
  private readonly isConstant: boolean;
  private isSpread = false;

  constructor(
    private readonly source: Source,
    private readonly index: number,
  ) {
    const { type, value, word, at, width, abs, neg } = source;
    this.slot = value.kind !== "constant" && value.file !== "s" ? slotOf(value) + word : -1;
    this.isWide = type.bits === 64;
    this.isWhole = at === 0 && width >= Math.min(type.bits, 32) && !abs && !neg;
    this.spread = this.slot < 0 ? newBits() : spares[index];
    this.isConstant = value.kind === "constant";
  }

  fetch(wave: Wave, lanes: readonly number[], exchange: Exchange | undefined): void {
    const { slot, isWide, spread } = this;
    const bits = state.inputs[this.index];
    if (slot < 0 && !this.isSpread) this.spreadScalar(wave);
    bits.low = slot < 0 ? spread.low : exchange ? exchange.move(wave, wave.rows[slot], spread.low) : wave.rows[slot];
    if (isWide) {
      const high = wave.rows[slot + 1];
      bits.high = slot < 0 ? spread.high : exchange ? exchange.move(wave, high, spread.high) : high;
    }
    if (!this.isWhole) this.modify(lanes, bits);
  }

  private spreadScalar(wave: Wave): void {
    const { value, word } = this.source;
    fill(this.spread.low, wave.word(value, word), wave.size);
    if (this.isWide) fill(this.spread.high, wave.word(value, 1), wave.size);
    this.isSpread = this.isConstant;
  }

  private modify(lanes: readonly number[], bits: Bits): void {
    const { type, at, width, extendsSign, abs, neg } = this.source;
    const side = this.isWide ? "high" : "low";
    const [from, to] = [bits[side], spares[this.index][side]];
    const sign = 1 << (type.bits - 1);
    const [kept, flipped] = [abs ? ~sign : -1, neg ? sign : 0];
    for (const lane of lanes) to[lane] = (field(from[lane], at, width, extendsSign) & kept) ^ flipped;
    bits[side] = to;
  }
}

/** For so few lanes, a loop is quicker than the call that an array's `fill` makes. */
function fill(lanes: Int32Array, word: number, count: number): void {
  if (lanes[0] !== word) for (let lane = 0; lane < count; lane++) lanes[lane] = word;
}

/** The same for a part. */
class Step {
  private readonly inputs: readonly Input[];
  private readonly maskIn: Value | undefined;
  private readonly masksOut: readonly Register[];
  /** Of the result; -1 if there is none. */
  private readonly slot: number;
  private readonly isWide: boolean;
  readonly fillsWords: boolean;
  /** That in which it ran last. */
  private mode = -1;
  private loop: LaneLoop = () => {};

  constructor(private readonly part: Part) {
    const { sources, destination, operation } = part;
    this.inputs = sources.map((source, index) => new Input(source, index));
    this.maskIn = part.maskIn;
    this.masksOut = part.masksOut;
    this.slot = destination ? slotOf(destination.register) + destination.word : -1;
    this.isWide = operation.result?.bits === 64;
    this.fillsWords = (destination?.width ?? 32) === 32;
  }

  compute(wave: Wave, lanes: readonly number[], exchange: Exchange | undefined, into: Bits): void {
    const { inputs, maskIn } = this;
    for (let at = 0; at < inputs.length; at++) inputs[at].fetch(wave, lanes, at === 0 ? exchange : undefined);
    if (maskIn) {
      state.mask[0] = wave.word(maskIn);
      state.mask[1] = wave.word(maskIn, 1);
    }
    if (this.mode !== wave.mode) {
      this.mode = wave.mode;
      this.loop = laneLoop(this.part, wave.mode, wave.block.image.object.family);
    }
    this.loop(lanes, into);
  }

  /** A lane reads all its sources before it writes, so one part that fills whole registers needs no room between. */
  runInPlace(wave: Wave, lanes: readonly number[], exchange: Exchange | undefined): void {
    if (this.slot >= 0) inPlace.low = wave.rows[this.slot];
    inPlace.high = this.isWide ? wave.rows[this.slot + 1] : outputs[0].bits.high;
    this.compute(wave, lanes, exchange, inPlace);
    this.writeMasks(wave, state.mask);
  }

  writeMasks(wave: Wave, mask: Int32Array): void {
    const { masksOut } = this;
    for (let at = 0; at < masksOut.length; at++) wave.writeWords(masksOut[at], mask[0], mask[1]);
  }

  store(wave: Wave, lanes: readonly number[], { low, high }: Bits): void {
    if (this.slot < 0) return;
    const to = wave.rows[this.slot];
    if (this.fillsWords) for (let at = 0; at < lanes.length; at++) to[lanes[at]] = low[lanes[at]];
    else {
      const { at, width, rest } = this.part.destination as Destination;
      const kept = rest === "kept" ? ~(((1 << width) - 1) << at) : 0;
      for (const lane of lanes) to[lane] = (to[lane] & kept) | (field(low[lane], 0, width, rest === "sign") << at);
    }
    if (!this.isWide) return;
    const upper = wave.rows[this.slot + 1];
    for (const lane of lanes) upper[lane] = high[lane];
  }
}

export function runnerOf(parts: readonly Part[], exchange: Exchange | undefined): Run {
  const steps = parts.map((part) => new Step(part));
  const [first] = steps;
  if (steps.length === 1 && first.fillsWords)
    return (wave) => first.runInPlace(wave, exchange ? exchange.enabledLanes(wave) : wave.activeLanes(), exchange);
  return (wave) => {
    const lanes = exchange ? exchange.enabledLanes(wave) : wave.activeLanes();
    for (let index = 0; index < steps.length; index++) {
      steps[index].compute(wave, lanes, exchange, outputs[index].bits);
      outputs[index].mask[0] = state.mask[0];
      outputs[index].mask[1] = state.mask[1];
    }
    for (let index = 0; index < steps.length; index++) {
      steps[index].store(wave, lanes, outputs[index].bits);
      steps[index].writeMasks(wave, outputs[index].mask);
    }
  };
}

/** For a part whose sources are scalar. */
export function scalarRunnerOf(part: Part): (wave: Wave) => { word: number; flag: number } {
  const step = new Step(part);
  const [{ bits }] = outputs;
  return (wave) => {
    step.compute(wave, [0], undefined, bits);
    return { word: bits.low[0], flag: state.mask[0] };
  };
}
