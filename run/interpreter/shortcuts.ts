// The common ops on scalars, as source that needs no bigint. They only hasten: what an op means is said by its
// computation, which each is tested against, and which runs wherever a result would be poison.

import { signedValue } from "../../ir/core/constants.js";
import type { DataLayout } from "../../ir/core/layout.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { Kind, type Type } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { all, js, type Source } from "../cpu/generate.js";
import { floatOf, fusedOf, HIGH_WORD, onBits } from "../cpu/numbers.js";
import { BF16, bfloatToBits, F32, F64, halfToBits } from "../float/formats.js";
import { FLOAT_OPS, formatOf, ON_NUMBERS } from "./floats.js";
import type { Home } from "./words.js";

interface Site {
  readonly layout: DataLayout;
  readonly node: Node;
  readonly d: Home;
  readonly operands: readonly Home[];
  /** The op's computation. */
  readonly general: Source;
}

type Shortcut = (site: Site, a: Home, b: Home, c: Home) => Source | undefined;

const where = (truth: Source, quick: Source, { general }: Site) => js`if (${truth}) { ${quick} } else { ${general} }`;

const copy: Shortcut = ({ d }, a) => d.put(a.low, a.high);

const bitwise =
  (operator: Source): Shortcut =>
  ({ d }, a, b) =>
    d.put(js`${a.low} ${operator} ${b.low}`, js`${a.high} ${operator} ${b.high}`);

/** Sets `x` and `y` to numbers that compare as the integers do. */
function comparable(a: Home, b: Home, isSigned: boolean): Source {
  const tops = js`x = ${a.top(isSigned)}; y = ${b.top(isSigned)};`;
  return a.bits > 32 ? js`${tops} if (x === y) { x = ${a.low} >>> 0; y = ${b.low} >>> 0; }` : tops;
}

const choose = (d: Home, truth: Source, a: Home, b: Home) =>
  d.put(js`${truth} ? ${a.low} : ${b.low}`, js`${truth} ? ${a.high} : ${b.high}`);

const extreme =
  (isSigned: boolean, truth: Source): Shortcut =>
  ({ d }, a, b) =>
    js`${comparable(a, b, isSigned)} ${choose(d, truth, a, b)}`;

const CONDITIONS: Record<IntCondition, readonly [isSigned: boolean, operator: Source]> = {
  [IntCondition.Eq]: [true, js`===`],
  [IntCondition.Ne]: [true, js`!==`],
  [IntCondition.Slt]: [true, js`<`],
  [IntCondition.Sge]: [true, js`>=`],
  [IntCondition.Sgt]: [true, js`>`],
  [IntCondition.Sle]: [true, js`<=`],
  [IntCondition.Ult]: [false, js`<`],
  [IntCondition.Uge]: [false, js`>=`],
  [IntCondition.Ugt]: [false, js`>`],
  [IntCondition.Ule]: [false, js`<=`],
};

const dividing =
  (isSigned: boolean, operator: Source): Shortcut =>
  (site, a, b) => {
    const quick = site.d.put(js`${a.top(isSigned)} ${operator} ${b.top(isSigned)}`);
    return a.bits > 32 ? undefined : where(js`${b.top(isSigned)} > 0`, quick, site);
  };

/** The amount is in `z`. */
const shifting = (site: Site, amount: Home, quick: Source) =>
  js`z = ${amount.low} >>> 0; ${where(js`z < ${site.d.bits} && ${amount.high} === 0`, quick, site)}`;

const shiftRight =
  (isSigned: boolean): Shortcut =>
  (site, a, b) => {
    const [shifted, fill] = isSigned ? [js`x >> z`, js`x >> 31`] : [js`x >>> z`, js`0`];
    const low = a.bits > 32 ? js`z < 32 ? ${a.low} >>> z | x << 1 << 31 - z : ${shifted}` : shifted;
    return shifting(site, b, js`x = ${a.top(isSigned)}; ${site.d.put(low, js`z < 32 ? ${shifted} : ${fill}`)}`);
  };

const funnel =
  (shifted: (a: Source, b: Source) => Source): Shortcut =>
  ({ d }, a, b, c) =>
    d.bits === 32 ? js`z = ${c.low} & 31; ${d.put(shifted(a.low, b.low))}` : undefined;

/** Offsets are exact in doubles while they are below 2^50, which any that leads to memory is. */
const elementAddress: Shortcut = (site, base) => {
  const { layout, node, d, operands } = site;
  let inside = node.aux as Type;
  const terms = node.args.slice(1).map((index, at) => {
    if (at > 0 && inside.kind === Kind.Struct) {
      const [whole, field] = [inside, Number(signedValue(index))];
      inside = whole.fields[field];
      return js`x += ${layout.offsetOf(whole, field)};`;
    }
    if (at > 0) inside = inside.element;
    const home = operands[at + 1];
    const value = home.bits > 32 ? js`(${home.top(true)} * 4294967296 + (${home.low} >>> 0))` : home.top(true);
    return js`y = ${value} * ${layout.sizeOf(inside)}; x += y; z += Math.abs(y);`;
  });
  const quick = d.put(js`x`, js`${base.high} + Math.floor(x / 4294967296)`);
  return js`x = ${base.low} >>> 0; z = 0; ${all(terms)} ${where(js`z < ${2 ** 50}`, quick, site)}`;
};

const INTEGERS: Partial<Record<Op, Shortcut>> = {
  [Op.Add]: ({ d }, a, b) =>
    js`x = ${a.low} + ${b.low} | 0; ${d.put(js`x`, js`${a.high} + ${b.high} + (x >>> 0 < ${a.low} >>> 0 ? 1 : 0)`)}`,
  [Op.Sub]: ({ d }, a, b) =>
    d.put(js`${a.low} - ${b.low}`, js`${a.high} - ${b.high} - (${a.low} >>> 0 < ${b.low} >>> 0 ? 1 : 0)`),
  [Op.Mul]: ({ d }, a, b) => {
    const high = js`(${HIGH_WORD} | 0) + Math.imul(x, ${b.high}) + Math.imul(${a.high}, y)`;
    return js`x = ${a.low} >>> 0; y = ${b.low} >>> 0; ${d.put(js`Math.imul(x, y)`, high)}`;
  },
  [Op.UDiv]: dividing(false, js`/`),
  [Op.SDiv]: dividing(true, js`/`),
  [Op.URem]: dividing(false, js`%`),
  [Op.SRem]: dividing(true, js`%`),
  [Op.And]: bitwise(js`&`),
  [Op.Or]: bitwise(js`|`),
  [Op.Xor]: bitwise(js`^`),
  [Op.Shl]: (site, { low, high }, b) =>
    shifting(
      site,
      b,
      site.d.put(js`z < 32 ? ${low} << z : 0`, js`z < 32 ? ${high} << z | ${low} >>> 1 >>> 31 - z : ${low} << z`),
    ),
  [Op.LShr]: shiftRight(false),
  [Op.AShr]: shiftRight(true),
  [Op.FShl]: funnel((a, b) => js`${a} << z | ${b} >>> 1 >>> 31 - z`),
  [Op.FShr]: funnel((a, b) => js`${b} >>> z | ${a} << 1 << 31 - z`),
  [Op.SMin]: extreme(true, js`x < y`),
  [Op.SMax]: extreme(true, js`x > y`),
  [Op.UMin]: extreme(false, js`x < y`),
  [Op.UMax]: extreme(false, js`x > y`),
  [Op.ICmp]: ({ d, node }, a, b) => {
    const [isSigned, operator] = CONDITIONS[node.imm as IntCondition];
    return js`${comparable(a, b, isSigned)} ${d.put(js`x ${operator} y ? 1 : 0`)}`;
  },
  [Op.Select]: ({ d }, condition, a, b) => choose(d, condition.low, a, b),
  [Op.SExt]: ({ d }, a) => (a.bits > 32 ? d.put(a.low, a.top(true)) : d.put(a.top(true), js`${a.top(true)} >> 31`)),
  [Op.Trunc]: copy,
  [Op.ZExt]: copy,
  [Op.PtrToInt]: copy,
  [Op.IntToPtr]: copy,
  [Op.BitCast]: copy,
  [Op.Freeze]: copy,
  [Op.GEP]: elementAddress,
};

const fetch = (...homes: Home[]) =>
  all(
    homes.map(({ type, low, high }, at) => js`${[js`x`, js`y`, js`z`][at]} = ${floatOf(formatOf(type), low, high)};`),
  );

function putFloat(d: Home, value: Source): Source {
  const format = formatOf(d.type);
  if (format === F64) return js`D[0] = x = ${value}; ${d.put(js`x === x ? W[0] : 0`, js`x === x ? W[1] : 0x7ff80000`)}`;
  if (format === F32) return js`F[0] = x = ${value}; ${d.put(js`x === x ? W[0] : 0x7fc00000`)}`;
  return d.put(js`${format === BF16 ? bfloatToBits : halfToBits}(${value})`);
}

const fused: Shortcut = ({ d }, a, b, c) => {
  const format = formatOf(d.type);
  if (format === F64) return js`${fetch(a, b, c)} ${putFloat(d, fusedOf(format))}`;
  const nan = format === F32 ? 0x7fc00000 : (format === BF16 ? bfloatToBits : halfToBits)(Number.NaN);
  return d.put(js`${onBits(format, fusedOf(format), nan)}(${a.low}, ${b.low}, ${c.low})`);
};

const floating =
  (isSigned: boolean): Shortcut =>
  ({ d }, a) =>
    a.bits > 32 ? undefined : putFloat(d, a.top(isSigned));

const truncating =
  (isSigned: boolean): Shortcut =>
  (site, a) => {
    const { d } = site;
    const end = 2 ** (d.bits - Number(isSigned));
    return d.bits > 32
      ? undefined
      : js`${fetch(a)} ${where(js`x >= ${isSigned ? -end : 0} && x < ${end}`, d.put(js`x`), site)}`;
  };

const signing =
  (change: (top: Source, sign: number) => Source): Shortcut =>
  ({ d }, a) =>
    d.bits > 32 ? d.put(a.low, change(a.high, 1 << 31)) : d.put(change(a.low, 1 << (d.bits - 1)));

/** They keep denormals. */
const FLOATS: Partial<Record<Op, Shortcut>> = {
  [Op.Fma]: fused,
  [Op.FMulAdd]: fused,
  [Op.FNeg]: signing((top, sign) => js`${top} ^ ${sign}`),
  [Op.FAbs]: signing((top, sign) => js`${top} & ${~sign}`),
  [Op.SIToFP]: floating(true),
  [Op.UIToFP]: floating(false),
  [Op.FPToSI]: truncating(true),
  [Op.FPToUI]: truncating(false),
  [Op.FCmp]: ({ d, node }, a, b) =>
    js`${fetch(a, b)} ${d.put(js`${node.imm} & (x === y ? 1 : x > y ? 2 : x < y ? 4 : 8) ? 1 : 0`)}`,
};

function onNumbers({ node, d, operands }: Site): Source | undefined {
  const op = FLOAT_OPS[node.op];
  const compute = op && ON_NUMBERS.get(op);
  return compute && js`${fetch(...operands)} ${putFloat(d, js`${compute}(x, y)`)}`;
}

export function shortcutFor(site: Site, keepsDenormals: boolean): Source | undefined {
  const { node, d, operands } = site;
  if (![d, ...operands].every(({ bits }) => bits > 0)) return undefined;
  const shortcut = INTEGERS[node.op] ?? (keepsDenormals ? (FLOATS[node.op] ?? onNumbers) : undefined);
  return shortcut?.(site, operands[0], operands[1], operands[2]);
}
