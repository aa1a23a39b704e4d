// How a float's bits are laid out, and the bits of a number in any such format, rounded once, to the nearest.

export class FloatFormat {
  readonly bias: number;
  readonly leastNormal: number;
  readonly sign: bigint;
  readonly infinity: bigint;

  constructor(
    /** As patterns and the suffixes of intrinsics spell its type. */
    readonly name: string,
    readonly exponentBits: number,
    /** Those that are stored, less x87's leading one. */
    readonly fractionBits: number,
    readonly storesLeadingOne = false,
  ) {
    this.bias = 2 ** (exponentBits - 1) - 1;
    this.leastNormal = 2 ** (1 - this.bias);
    this.sign = packed(this, true, 0n, 0n);
    this.infinity = nonFinite(this, false, 0n);
  }
}

/** That of every type but the floats. */
export const NO_FORMAT = new FloatFormat("", 0, 0);

const widthOf = (value: bigint) => value.toString(2).length;

function packed(format: FloatFormat, isNegative: boolean, exponent: bigint, fraction: bigint): bigint {
  let top = (BigInt(isNegative) << BigInt(format.exponentBits)) | exponent;
  if (format.storesLeadingOne) top = (top << 1n) | BigInt(exponent > 0n);
  return (top << BigInt(format.fractionBits)) | fraction;
}

/** An infinity if the fraction is 0, and otherwise a NaN. */
export function nonFinite(format: FloatFormat, isNegative: boolean, fraction: bigint): bigint {
  return packed(format, isNegative, (1n << BigInt(format.exponentBits)) - 1n, fraction);
}

export function nearest(format: FloatFormat, isNegative: boolean, numerator: bigint, denominator: bigint): bigint {
  if (numerator === 0n) return packed(format, isNegative, 0n, 0n);
  const { bias, fractionBits } = format;
  const over = (power: number) =>
    power >= 0 ? [numerator, denominator << BigInt(power)] : [numerator << BigInt(-power), denominator];
  const estimate = widthOf(numerator) - widthOf(denominator);
  const [scaled, unit] = over(estimate);
  const exponent = Math.max(scaled < unit ? estimate - 1 : estimate, 1 - bias);
  const [top, bottom] = over(exponent - fractionBits);
  const whole = top / bottom;
  const roundsUp = 2n * (top % bottom) + (whole & 1n) > bottom;
  // The leading one, and any carry out of the fraction, add to the exponent.
  const bits = (BigInt(exponent + bias - 1) << BigInt(fractionBits)) + whole + BigInt(roundsUp);
  const stored = bits >> BigInt(fractionBits);
  if (stored > 2 * bias) return nonFinite(format, isNegative, 0n);
  return packed(format, isNegative, stored, BigInt.asUintN(fractionBits, bits));
}
