// The true values, in fixed point with 1,500 bits, by other methods than the library's: plain series and Newton's iteration.

const BITS = 1500n;
const ONE = 1n << BITS;
/** Series run at this precision, on arguments that are already small. */
const SHORT = 200n;

/** value = scaled * 2^exponent */
export interface Exact {
  scaled: bigint;
  exponent: number;
}

const view = new DataView(new ArrayBuffer(8));

function exact(x: number): Exact {
  view.setFloat64(0, Math.abs(x));
  const bits = view.getBigUint64(0);
  const field = Number(bits >> 52n);
  const scaled = (bits & ((1n << 52n) - 1n)) | (field ? 1n << 52n : 0n);
  return { scaled: x < 0 ? -scaled : scaled, exponent: Math.max(field, 1) - 1075 };
}

const fixed = ({ scaled, exponent }: Exact) => scaled << (BITS + BigInt(exponent));
const unfixed = (scaled: bigint): Exact => ({ scaled, exponent: -Number(BITS) });

/** The sum of x^n / n! with each term's weight from a cycle. Terms are relative to x, so a tiny x loses nothing. */
function series(x: bigint, weights: bigint[], precision = SHORT): bigint {
  const short = x >> (BITS - precision);
  let sum = 0n;
  for (let n = 1n, term = 1n << precision; term !== 0n; n++, term = ((term * short) >> precision) / n) {
    sum += term * weights[Number(n) % weights.length];
  }
  return weights[0] * ONE + ((sum * x) >> precision);
}

// The iteration x + sin x goes to π, and x - 1 + 2 / e^x to ln 2.
let pi = 3n * ONE;
let ln2 = (7n * ONE) / 10n;
for (let i = 0; i < 10; i++) {
  pi += series(pi, [0n, 1n, 0n, -1n], BITS);
  ln2 += 2n * series(-ln2, [1n], BITS) - ONE;
}

function exp(x: bigint): Exact {
  const k = x / ln2;
  return { scaled: series(x - k * ln2, [1n]), exponent: Number(k - BITS) };
}

function log(x: number, guess = Math.log(x), { scaled, exponent } = exact(x)): bigint {
  let y = fixed(exact(guess));
  for (let i = 0; i < 2; i++) {
    const inverse = exp(-y);
    y += fixed({ scaled: scaled * inverse.scaled, exponent: exponent + inverse.exponent }) - ONE;
  }
  return y;
}

function tanh(x: number): Exact {
  const power = fixed(exp(2n * fixed(exact(x))));
  return unfixed(((power - ONE) << BITS) / (power + ONE));
}

const real = (x: number) => fixed(exact(x));
const times = (a: bigint, b: bigint) => (a * b) >> BITS;
const over = (a: bigint, b: bigint) => (a << BITS) / b;
const sin = (x: bigint) => series(x % (2n * pi), [0n, 1n, 0n, -1n]);
const cos = (x: bigint) => series(x % (2n * pi), [1n, 0n, -1n, 0n]);
const ln10 = log(10);

/** Newton's iteration, with a function that gives each step. */
function refined(guess: number, step: (y: bigint) => bigint): Exact {
  let y = real(guess);
  for (let i = 0; i < 3; i++) y += step(y);
  return unfixed(y);
}

const atan2 = (y: number, x: number) =>
  refined(Math.atan2(y, x), (angle) =>
    over(real(y) * cos(angle) - real(x) * sin(angle), real(x) * cos(angle) + real(y) * sin(angle)),
  );

let rootOfPi = real(Math.sqrt(Math.PI));
for (let i = 0; i < 4; i++) rootOfPi = (rootOfPi + over(pi, rootOfPi)) / 2n;

function erf(x: number): Exact {
  const square = times(real(x), real(x)) >> (BITS - SHORT);
  let sum = 0n;
  for (let n = 0n, term = 1n << SHORT; term !== 0n; n++, term = -((term * square) >> SHORT) / n)
    sum += term / (2n * n + 1n);
  return unfixed(over((2n * sum * real(x)) >> SHORT, rootOfPi));
}

/** The exact zeros are where the series would leave a trace. */
const sinPi = (x: bigint) => unfixed(x % ONE === 0n ? 0n : sin(times(x % (2n * ONE), pi)));

/** For finite arguments whose result is real, and within a few thousand binades of 1. */
export const REFERENCES: Record<string, (x: number, y: number) => Exact> = {
  exp: (x) => exp(fixed(exact(x))),
  exp2: (x) => exp((fixed(exact(x)) * ln2) >> BITS),
  log: (x) => unfixed(log(x)),
  log2: (x) => unfixed((log(x) << BITS) / ln2),
  sin: (x) => unfixed(series(fixed(exact(x)) % (2n * pi), [0n, 1n, 0n, -1n])),
  cos: (x) => unfixed(series(fixed(exact(x)) % (2n * pi), [1n, 0n, -1n, 0n])),
  tanh,
  exp10: (x) => exp(times(real(x), ln10)),
  expm1: (x) => unfixed(fixed(exp(real(x))) - ONE),
  log10: (x) => unfixed(over(log(x), ln10)),
  log1p: (x) => unfixed(log(x, Math.log1p(x), unfixed(real(x) + ONE))),
  tan: (x) => unfixed(over(sin(real(x)), cos(real(x)))),
  sinpi: (x) => sinPi(real(x)),
  cospi: (x) => sinPi(real(x) + ONE / 2n),
  asin: (x) => refined(Math.asin(x), (y) => over(real(x) - sin(y), cos(y))),
  acos: (x) => refined(Math.acos(x), (y) => over(cos(y) - real(x), sin(y))),
  atan: (x) => atan2(x, 1),
  atan2,
  sinh: (x) => unfixed((fixed(exp(real(x))) - fixed(exp(-real(x)))) / 2n),
  cosh: (x) => unfixed((fixed(exp(real(x))) + fixed(exp(-real(x)))) / 2n),
  erf,
  pow(x, y) {
    const { scaled, exponent } = exp((log(Math.abs(x)) * fixed(exact(y))) >> BITS);
    return { scaled: x < 0 && y % 2 ? -scaled : scaled, exponent };
  },
};

/** The error in units of the true value's last place. An infinity stands for everything past the largest float. */
export function ulps(result: number, truth: Exact, bits: number): number {
  if (Number.isNaN(result)) return Infinity;
  const [precision, bias] = bits === 32 ? [24, 127] : [53, 1023];
  const binade = (truth.scaled < 0n ? -truth.scaled : truth.scaled).toString(2).length - 1 + truth.exponent;
  if (binade > bias && result === (truth.scaled < 0n ? -Infinity : Infinity)) return 0;
  const unit = Math.max(binade, 1 - bias) - precision + 1;
  const given = Number.isFinite(result) ? exact(result) : { scaled: BigInt(Math.sign(result)), exponent: bias + 1 };
  const inUnits = ({ scaled, exponent }: Exact) => scaled << BigInt(exponent - unit + 20);
  return Math.abs(Number(inUnits(given) - inUnits(truth))) / 2 ** 20;
}
