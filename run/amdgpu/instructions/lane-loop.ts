// The loop over a wave's lanes, generated for each operation and mode so that V8 compiles the operation into it.

import { once } from "../../../ir/support/memo.js";
import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { all, generate, js, NOTHING, type Source } from "../../cpu/generate.js";
import { floatOf } from "../../cpu/numbers.js";
import { F16, F32, flush, halfToBits, Rounding, round } from "../../float/formats.js";
import { limit } from "./bits.js";
import type { Lane, Operation, Type } from "./operation.js";
import * as values from "./values.js";

/** What a loop reads its sources from, and tells the operation through. */
export class LaneState implements Lane {
  index = 0;
  flag = 0;
  high = 0;
  rounding = Rounding.Nearest;
  family!: Family;
  ieee = false;
  types: readonly Type[] = [];
  readonly inputs: values.Bits[] = [0, 1, 2].map(() => ({ low: new Int32Array(64), high: new Int32Array(64) }));
  /** The mask that is read, and afterwards the one to write. */
  readonly mask = new Int32Array(2);

  highOf(source: number): number {
    const word = this.inputs[source].high[this.index];
    return this.types[source].signed ? word : word >>> 0;
  }

  signals(source: number): boolean {
    return this.isNaN(source) && !values.isQuiet(this.types[source], this.inputs[source], this.index);
  }

  /** The first source that is a NaN gives the result its payload. */
  putNaN(type: Type, into: values.Bits): void {
    const source = this.types.findIndex((_, at) => this.isNaN(at));
    values.putNaN(
      type,
      into,
      this.index,
      source < 0 ? undefined : { type: this.types[source], bits: this.inputs[source] },
    );
  }

  private isNaN(source: number): boolean {
    const { low, high } = this.inputs[source];
    return values.isNaNBits(this.types[source], low[this.index], high[this.index]);
  }
}

export const state = new LaneState();

export type LaneLoop = (lanes: readonly number[], into: values.Bits) => void;

export interface Manner {
  readonly operation: Operation;
  readonly clamps: boolean;
  readonly factor: number;
}

const loops = new WeakMap<Operation, Map<string, LaneLoop>>();

export function laneLoop(manner: Manner, mode: number, family: Family): LaneLoop {
  const key = `${manner.clamps} ${manner.factor} ${mode} ${family.processor}`;
  return once(
    once(loops, manner.operation, () => new Map()),
    key,
    () => makeLoop(manner, mode, family),
  );
}

function makeLoop(manner: Manner, mode: number, family: Family): LaneLoop {
  const { sources, result, compute, nearest, denormals, readsMask, writesMask } = manner.operation;
  // Undefined where the mode decides what becomes of denormals.
  const alwaysKeeps =
    denormals === "as min and max" ? !family.hasFlushingMinMax || undefined : denormals && denormals === "kept";
  const rows = sources.map((_, at) => js`const low${at} = s.inputs[${at}].low, high${at} = s.inputs[${at}].high;`);
  const [a, b, c] = [0, 1, 2].map((at) => {
    const type = sources[at];
    const [low, high] = [js`low${at}[lane]`, js`high${at}[lane]`];
    if (!type) return js`0`;
    const spare = 32 - Math.min(type.bits, 32);
    if (!type.format)
      return type.signed && type.bits < 64 ? js`${low} << ${spare} >> ${spare}` : js`${low} << ${spare} >>> ${spare}`;
    const value = floatOf(type.format, low, high);
    return (alwaysKeeps ?? values.keepsDenormalSources(mode, type)) ? value : js`${flush}(${type.format}, ${value})`;
  });
  const ieee = family.hasIeeeMode && values.isIeee(mode);
  const rounding = values.roundingOf(mode, result);
  const finish = !result
    ? NOTHING
    : result.format
      ? finishFloat(manner, result, mode, family, alwaysKeeps ?? values.keepsDenormalResults(mode, result))
      : finishInteger(manner, result);
  const limits = manner.clamps && manner.operation.clampsSources;
  const prepare = limits ? js`x = ${clamped(js`x`, mode, family)}; y = ${clamped(js`y`, mode, family)};` : NOTHING;
  const flagIn = readsMask ? js`(lane < 32 ? maskLow : maskHigh) >>> lane & 1` : 0;
  const flagOut = writesMask ? js`if (lane < 32) outLow |= s.flag << lane; else outHigh |= s.flag << lane;` : NOTHING;
  const isInLine = nearest && rounding === Rounding.Nearest && manner.factor === 1;
  return generate(js`(lanes, into) => {
    const s = ${state}, { low, high } = into, maskLow = s.mask[0], maskHigh = s.mask[1];
    ${all(rows)}
    s.family = ${family}; s.ieee = ${ieee}; s.rounding = ${rounding}; s.types = ${sources};
    let outLow = 0, outHigh = 0;
    for (let at = 0; at < lanes.length; at++) {
      const lane = lanes[at];
      s.index = lane; s.flag = ${flagIn};
      let x = ${a}, y = ${b}, z = ${c}, v;
      ${prepare}
      x = ${isInLine ? nearest() : js`${compute}(x, y, z, s)`};
      ${flagOut} ${finish}
    }
    s.mask[0] = outLow; s.mask[1] = outHigh;
  }`);
}

function finishInteger({ clamps, operation }: Manner, { bits, signed }: Type): Source {
  const width = Math.min(bits, 32);
  const least = signed ? -(2 ** (width - 1)) : 0;
  const most = least + 2 ** width - 1;
  const limited = (value: Source) =>
    clamps && !operation.sources[0].format ? js`${limit}(${value}, ${least}, ${most})` : value;
  if (bits < 64) return js`low[lane] = ${limited(js`x`)} & ${bits === 16 ? 0xffff : -1};`;
  return js`low[lane] = ${clamps} && s.high > ${most} ? -1 : ${clamps} && s.high < ${least} ? 0 : x; high[lane] = ${limited(js`s.high`)};`;
}

function clamped(value: Source, mode: number, family: Family): Source {
  const ofNaN = values.clampsNaN(mode) || !family.hasIeeeMode ? js`0` : value;
  return js`${value} === ${value} ? ${limit}(${value}, 0, 1) : ${ofNaN}`;
}

function finishFloat({ clamps, factor }: Manner, type: Type, mode: number, family: Family, keeps: boolean): Source {
  const { format } = type;
  const rounding = values.roundingOf(mode, type);
  // The hardware ignores omod in IEEE mode, and where results may be denormal.
  const scales =
    factor !== 1 && !(family.hasIeeeMode && values.isIeee(mode)) && !values.keepsDenormalResults(mode, type);
  const steps = [
    scales ? js`x *= ${factor};` : NOTHING,
    // Storing rounds to nearest.
    rounding === Rounding.Nearest && keeps ? NOTHING : js`x = ${round}(${format}, ${rounding}, x);`,
    keeps ? NOTHING : js`x = ${flush}(${format}, x);`,
    clamps ? js`x = ${clamped(js`x`, mode, family)};` : NOTHING,
  ];
  const put =
    format === F16
      ? js`low[lane] = ${halfToBits}(x);`
      : format === F32
        ? js`F[0] = x; low[lane] = W[0];`
        : js`D[0] = x; low[lane] = W[0]; high[lane] = W[1];`;
  return js`${all(steps)} if (x === x) { ${put} } else s.putNaN(${type}, into);`;
}
