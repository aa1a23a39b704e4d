// The bits of a number in any of LLVM's float formats, rounded once, to the nearest.

export interface Format {
  readonly exponentBits: number;
  /** Those that are stored, less x87's leading one. */
  readonly fractionBits: number;
  readonly storesLeadingOne?: boolean;
}

const DOUBLE = { exponentBits: 11, fractionBits: 52 };

export const FORMATS: Readonly<Record<string, Format>> = {
  half: { exponentBits: 5, fractionBits: 10 },
  bfloat: { exponentBits: 8, fractionBits: 7 },
  float: { exponentBits: 8, fractionBits: 23 },
  double: DOUBLE,
  x86_fp80: { exponentBits: 15, fractionBits: 63, storesLeadingOne: true },
  fp128: { exponentBits: 15, fractionBits: 112 },
  // A pair of doubles, of which the second is left 0.
  ppc_fp128: DOUBLE,
};

const widthOf = (value: bigint) => value.toString(2).length;

function packed(format: Format, isNegative: boolean, exponent: bigint, fraction: bigint): bigint {
  let top = (BigInt(isNegative) << BigInt(format.exponentBits)) | exponent;
  if (format.storesLeadingOne) top = (top << 1n) | BigInt(exponent > 0n);
  return (top << BigInt(format.fractionBits)) | fraction;
}

/** An infinity if the fraction is 0, and otherwise a NaN. */
export function nonFinite(format: Format, isNegative: boolean, fraction: bigint): bigint {
  return packed(format, isNegative, (1n << BigInt(format.exponentBits)) - 1n, fraction);
}

export function nearest(format: Format, isNegative: boolean, numerator: bigint, denominator: bigint): bigint {
  if (numerator === 0n) return packed(format, isNegative, 0n, 0n);
  const { exponentBits, fractionBits } = format;
  const over = (power: number) =>
    power >= 0 ? [numerator, denominator << BigInt(power)] : [numerator << BigInt(-power), denominator];
  const bias = 2 ** (exponentBits - 1) - 1;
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
