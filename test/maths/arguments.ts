// Seeded arguments for each function: spread over every binade, and crowded where its method is weakest.

export const NAMES =
  "exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan sinpi cospi asin acos atan atan2 sinh cosh tanh erf pow".split(
    " ",
  );

export function argumentsFor(name: string, bits: number, count: number, seed = 1): number[][] {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0;
  };
  const between = (low: number, high: number) => low + ((high - low) * (word() + word() / 2 ** 32)) / 2 ** 32;
  const round = bits === 32 ? Math.fround : Number;
  const [least, most, precision] = bits === 32 ? [-149, 128, 24] : [-1074, 1024, 53];
  const sign = () => (word() & 1024 ? 1 : -1);
  const binades = (low: number, high: number) => 2 ** Math.floor(between(low, high)) * between(1, 2);
  const nearOne = () => 1 + sign() * binades(2 - precision, -2);

  const exponents = (scale: number) => [
    () => between(least - 2, most + 1) * scale,
    () => between(least - 2, least + precision) * scale,
    () => between(-2, 2),
    () => sign() * binades(least, 0),
  ];
  const logarithms = [() => binades(least, most), () => between(0.25, 4), () => between(0.68, 0.74), nearOne];
  const angles = [
    () => sign() * binades(least, most),
    () => between(-7, 7),
    () => sign() * binades(0, 34),
    () => (Math.round(binades(0, 34)) * Math.PI) / 2,
  ];
  /** With an exponent that keeps the result in range. */
  const powerOf = (base: number) => {
    const x = round(base) === 1 ? 2 : round(base);
    return [x, between(least, most) / Math.log2(x)];
  };
  const small = () => sign() * binades(least, 0);
  const largest = (most + 1.2) * Math.LN2;
  const growing = [() => between(-largest, largest), () => between(-2, 2), () => between(0.3, 0.45), small];
  const halfTurns = [() => between(-3, 3), () => sign() * binades(0, precision + 2), () => between(0.1, 0.3), small];
  const sines = [
    () => between(-1, 1),
    () => sign() * between(0.45, 0.6),
    () => sign() * (1 - binades(2 - precision, -2)),
    small,
  ];
  const slopes = [() => between(-3, 3), () => between(0.45, 0.6), () => sign() * binades(-40, 40)];
  const makers = {
    exp10: exponents(Math.log10(2)),
    expm1: growing,
    sinh: growing,
    cosh: growing,
    log10: logarithms,
    log1p: [
      () => binades(least, most),
      () => between(-0.99, 3),
      () => between(-0.33, -0.27),
      () => sign() * binades(least, -1),
    ],
    tan: angles,
    sinpi: halfTurns,
    cospi: halfTurns,
    asin: sines,
    acos: sines,
    atan: [...slopes, () => sign() * binades(least, most)],
    atan2: slopes.map((slope) => () => {
      const [ratio, x] = [slope(), sign() * binades(least + 45, most)];
      return Math.abs(ratio) < 1 ? [ratio * x, x] : [x, x / ratio];
    }),
    erf: [() => between(-6.5, 6.5), () => between(0.8, 1.3), () => between(-1, 1), small],
    exp: exponents(Math.LN2),
    exp2: exponents(1),
    log: logarithms,
    log2: logarithms,
    sin: angles,
    cos: angles,
    tanh: [() => between(-21, 21), () => between(-1, 1), () => sign() * binades(least, 0), () => between(0.15, 0.3)],
    pow: [
      ...[...logarithms, () => between(1.38, 1.45)].map((base) => () => powerOf(base())),
      () => [between(0, 10), between(-10, 10)],
      () => [between(-10, 0), Math.round(between(-20, 20))],
    ],
  }[name];
  const rows = Array.from({ length: count }, (_, i) => [makers[i % makers.length]()].flat().map(round));
  // Of all floats, these come closest to a multiple of π/2.
  if (makers === angles) rows.push([bits === 32 ? 16367173 * 2 ** 72 : 6381956970095103 * 2 ** 797]);
  return rows;
}
