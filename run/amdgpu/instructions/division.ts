// The steps of IEEE division. div_scale moves a quotient's terms away from the ends of the range and says whether that
// changed the quotient, div_fmas undoes the change in its one rounding, and div_fixup settles the special cases.

import { exactProduct, exactSum, fma, isOrdinary } from "../../float/arithmetic.js";
import { F32, type Format, isNegative, type Rounding, roundExact, toExact } from "../../float/formats.js";
import { type Operations, type Type, uniform } from "./operation.js";

/** For a finite value that is not zero: the floor of log2 of its magnitude. */
export function exponentOf(value: number): number {
  const { significand, exponent } = toExact(Math.abs(value));
  return exponent + significand.toString(2).length - 1;
}

/** What a value's exponent field holds. */
export function biasedExponent(format: Format, value: number): number {
  if (!Number.isFinite(value)) return 3 - 2 * format.minExponent;
  return Math.abs(value) < format.minNormal ? 0 : exponentOf(value) + 1 - format.minExponent;
}

export function divisionSteps(type: Type, format: Format): Operations {
  const [shift, hugeRatio, tinyNumerator] = format === F32 ? [64, 96, 23] : [128, 768, 53];
  const up = 2 ** shift;
  const isTiny = (value: number) => Math.abs(value) < format.minNormal;
  const ratioOf = (numerator: number, denominator: number) =>
    biasedExponent(format, numerator) - biasedExponent(format, denominator);

  /** The factors for the denominator and the numerator. */
  function factors(denominator: number, numerator: number): [number, number] {
    if (ratioOf(numerator, denominator) >= hugeRatio) return [up, 1];
    if (isTiny(denominator)) return [up, up];
    const hasTinyQuotient = isTiny(numerator / denominator);
    if (isTiny(1 / denominator)) return [1 / up, hasTinyQuotient ? 1 : 1 / up];
    if (hasTinyQuotient) return [1, up];
    return biasedExponent(format, numerator) <= tinyNumerator ? [up, up] : [1, 1];
  }

  function scaledFma(rounding: Rounding, a: number, b: number, c: number): number {
    const by = Math.abs(c) >= 2 ? shift : -shift;
    if (![a, b, c].every(Number.isFinite)) return a * b + c;
    const { significand, exponent } = exactSum(exactProduct(a, b), toExact(c));
    return roundExact(format, rounding, { significand, exponent: exponent + by });
  }

  function fixUp(quotient: number, denominator: number, numerator: number): number {
    if (!isOrdinary(denominator) || !isOrdinary(numerator)) return numerator / denominator;
    const sign = isNegative(numerator) === isNegative(denominator) ? 1 : -1;
    if (type.bits > 16 && ratioOf(numerator, denominator) < format.minExponent - format.precision) return sign * 0;
    // The steps before gave a NaN if the quotient overflowed on the way.
    return sign * (Number.isNaN(quotient) ? Infinity : Math.abs(quotient));
  }

  return {
    DIV_SCALE: uniform(
      type,
      3,
      (value, denominator, numerator, lane) => {
        if (denominator === 0 || numerator === 0) return Number.NaN;
        const [below, above] = factors(denominator, numerator);
        lane.flag = Number(below !== above);
        return value * (value === denominator ? below : above);
      },
      { writesMask: true, denormals: "kept" },
    ),
    DIV_FMAS: uniform(
      type,
      3,
      (a, b, c, { flag, rounding }) => (flag ? scaledFma(rounding, a, b, c) : fma(format, rounding, a, b, c)),
      { readsMask: true, denormals: "kept" },
    ),
    DIV_FIXUP: uniform(type, 3, fixUp),
    DIV_FIXUP_LEGACY: uniform(type, 3, fixUp),
  };
}
