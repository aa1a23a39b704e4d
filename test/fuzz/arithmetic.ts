// Expressions that compute. Each keeps its operands where the result is defined.
// Flags such as `nsw` are put on at random; reference.ts takes off those that turn out false.

import { i1, i32, intType, Kind, structType, type Type, vectorType } from "../../ir/core/types.js";
import {
  FLOATS,
  isFloat,
  isInteger,
  laneLiteral,
  lanesOf,
  MAX_BITS,
  randomInteger,
  randomVector,
  splat,
  spread,
} from "./data.js";
import { exactValue, type Site, type Typed } from "./scene.js";

/** Gives undefined, before it writes anything, for a type that it can't make. */
export type Producer = (site: Site, type: Type) => string | undefined;

/** Marks an instruction whose poison a select throws away. */
export const SPECULATED = " ; speculated";

const binary = ({ writer }: Site, op: string, type: Type, a: string, b: string) =>
  writer.emit(`${op} ${type} ${a}, ${b}`);
const cast = ({ writer }: Site, op: string, from: Type, a: string, to: Type) =>
  writer.emit(`${op} ${from} ${a} to ${to}`);

function select({ writer }: Site, type: Type, condition: string, a: string, b: string): string {
  return writer.emit(`select ${type.withScalar(i1)} ${condition}, ${type} ${a}, ${type} ${b}`);
}

function call({ scene, writer }: Site, name: string, type: Type, args: string[], ...more: Typed[]): string {
  return scene.intrinsic(writer, name, [type], type, [...args.map((arg): Typed => [type, arg]), ...more]);
}

/** The same shape with integer lanes, which are the program's own if it has some that fit. */
export function integersLike({ scene, random }: Site, type: Type): Type {
  const lanes = [...scene.plan.types.filter(isInteger).map(({ scalar }) => scalar), randomInteger(random)];
  const lane = random.pick(lanes);
  return type.withScalar(lane.bits * lanesOf(type) <= MAX_BITS ? lane : intType(8));
}

function floatsLike({ scene, random }: Site, type: Type): Type {
  const lanes = [...scene.plan.types.filter(isFloat).map(({ scalar }) => scalar), ...FLOATS];
  return type.withScalar(random.pick(lanes.filter(({ bits }) => bits * lanesOf(type) <= MAX_BITS)));
}

export function resized(site: Site, from: Type, value: string, to: Type, extension = "zext"): string {
  return from === to ? value : cast(site, from.bits > to.bits ? "trunc" : extension, from, value, to);
}

/** Integers from 0 to `limit - 1`. */
export function below(site: Site, type: Type, limit: number): string {
  const { random } = site;
  const reach = Math.min(limit, 2 ** type.scalar.bits);
  if (random.oneIn(2)) return spread(type, () => laneLiteral(type.scalar, BigInt(random.below(reach))));
  const value = site.value(type);
  if (reach === 2 ** type.scalar.bits) return value;
  if (random.oneIn(4)) return call(site, "umin", type, [value, splat(type, reach - 1)]);
  const isPower = (reach & (reach - 1)) === 0;
  return binary(site, isPower ? "and" : "urem", type, value, splat(type, isPower ? reach - 1 : reach));
}

/** Often narrower than its type, which makes flags true and widening forms apply. */
function operand(site: Site, type: Type, extension = site.random.word("zext sext")): string {
  const { random } = site;
  const { bits } = type.scalar;
  if (bits < 2 || !random.oneIn(3)) return site.value(type);
  const narrow = type.withScalar(
    intType(random.oneIn(3) ? 1 + random.below(bits - 1) : bits >> (bits > 3 ? 1 + random.below(2) : 1)),
  );
  return cast(site, extension, narrow, site.value(narrow), type);
}

const FLAGS: Readonly<Record<string, string>> = {
  ...Object.fromEntries(["add", "sub", "mul", "shl", "trunc"].map((op) => [op, "nuw nsw"])),
  ...Object.fromEntries(["udiv", "sdiv", "lshr", "ashr"].map((op) => [op, "exact"])),
  ...Object.fromEntries(["fadd", "fsub", "fmul", "fdiv", "fcmp"].map((op) => [op, "nnan ninf"])),
  or: "disjoint",
  zext: "nneg",
  uitofp: "nneg",
};

function flagged({ random }: Site, ops: string): string {
  const op = random.word(ops);
  return FLAGS[op] ? `${op} ${random.flags(FLAGS[op])}`.trim() : op;
}

function arithmetic(site: Site, type: Type): string {
  const extension = site.random.word("zext sext");
  const a = operand(site, type, extension);
  const b = site.random.oneIn(12) ? a : operand(site, type, extension);
  return binary(site, flagged(site, "add add sub mul mul and or xor"), type, a, b);
}

function division(site: Site, type: Type): string | undefined {
  const { random } = site;
  const { bits } = type.scalar;
  if (bits < 2) return undefined;
  const op = flagged(site, "udiv sdiv urem srem");
  const a = operand(site, type);
  if (random.oneIn(2)) {
    const lane = () => {
      const power = 1n << BigInt(random.below(bits));
      const divisor = BigInt.asIntN(
        bits,
        random.pick([power, -power, BigInt(random.below(20) - 8), random.bits(bits)]),
      );
      return String(divisor === 0n || (divisor === -1n && op.startsWith("s")) ? 1n : divisor);
    };
    const same = lane();
    return binary(site, op, type, a, spread(type, random.oneIn(2) ? lane : () => same));
  }
  const b = operand(site, type);
  let bad = binary(site, "icmp eq", type, b, splat(type, 0));
  if (op.startsWith("s")) {
    const flags = type.withScalar(i1);
    const isLeast = binary(site, "icmp eq", type, a, splat(type, 1n << BigInt(bits - 1)));
    bad = binary(
      site,
      "or",
      flags,
      bad,
      binary(site, "and", flags, isLeast, binary(site, "icmp eq", type, b, splat(type, -1))),
    );
  }
  return binary(site, op, type, a, select(site, type, bad, splat(type, 1), b));
}

function shift(site: Site, type: Type): string {
  const { random } = site;
  const { bits } = type.scalar;
  const a = operand(site, type);
  if (random.oneIn(8)) return call(site, random.word("sshl.sat ushl.sat"), type, [a, below(site, type, bits)]);
  if (!random.oneIn(6)) return binary(site, flagged(site, "shl lshr ashr"), type, a, below(site, type, bits));
  const amount = below(site, type, 2 * bits);
  const shifted = binary(site, random.word("shl lshr ashr"), type, a, amount + SPECULATED);
  const fits = binary(site, "icmp ult", type, amount, splat(type, bits));
  return select(site, type, fits, shifted, random.oneIn(2) ? splat(type, 0) : site.value(type));
}

function integerIntrinsic(site: Site, type: Type): string {
  const { random } = site;
  const a = operand(site, type);
  const arity = random.below(5);
  if (arity === 0) return call(site, random.word("abs ctlz cttz"), type, [a], [i1, "false"]);
  if (arity === 1)
    return call(site, random.word(`ctpop bitreverse${type.scalar.bits % 16 ? "" : " bswap"}`), type, [a]);
  if (arity === 2)
    return call(site, random.word("fshl fshr"), type, [a, random.oneIn(2) ? a : site.value(type), site.value(type)]);
  return call(site, random.word("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"), type, [
    a,
    operand(site, type),
  ]);
}

function overflow(site: Site, type: Type): string {
  const { scene, writer, random } = site;
  const wantsFlag = type.scalar === i1 && !random.oneIn(4);
  const of = wantsFlag ? integersLike(site, type) : type;
  const both = structType([of, of.withScalar(i1)]);
  const name = `${random.word("sadd uadd ssub usub smul umul")}.with.overflow`;
  const result = scene.intrinsic(writer, name, [of], both, [
    [of, operand(site, of)],
    [of, operand(site, of)],
  ]);
  return writer.emit(`extractvalue ${both} ${result}, ${wantsFlag ? 1 : 0}`);
}

/** The shapes that a compiler looks for: fields, rotates, high products, multiply-adds, minima and negations. */
function idiom(site: Site, type: Type): string | undefined {
  const { random } = site;
  const { bits } = type.scalar;
  if (bits < 2) return undefined;
  const a = site.value(type);
  const amount = random.oneIn(2) ? 1 + random.below(bits - 1) : Math.min(bits - 1, 8 << random.below(3));
  const by = (op: string, value: string, count: bigint | number) => binary(site, op, type, value, splat(type, count));
  const mask = (1n << BigInt(1 + random.below(bits))) - 1n;
  const shapes = [
    () => by("and", by(random.word("lshr ashr shl"), a, amount), mask),
    () => by(random.word("lshr ashr"), by("and", a, mask << BigInt(random.below(bits))), amount),
    () =>
      by(
        flagged(site, "lshr ashr shl"),
        by(flagged(site, "shl shl lshr"), a, amount),
        random.oneIn(2) ? amount : random.below(bits),
      ),
    () =>
      binary(
        site,
        random.word("or or add xor"),
        type,
        by("shl", a, amount),
        by("lshr", random.oneIn(2) ? a : site.value(type), bits - amount),
      ),
    () =>
      binary(
        site,
        flagged(site, "add sub"),
        type,
        binary(site, flagged(site, "mul"), type, operand(site, type), operand(site, type)),
        a,
      ),
    () => binary(site, flagged(site, "sub"), type, splat(type, random.pick([0, -1])), a),
    () => {
      const b = random.oneIn(3) ? binary(site, "sub", type, splat(type, 0), a) : site.value(type);
      return select(
        site,
        type,
        binary(site, `icmp ${random.word(INTEGER_CONDITIONS)}`, type, a, random.oneIn(4) ? splat(type, 0) : b),
        a,
        b,
      );
    },
    () => {
      const wide = type.withScalar(intType(2 * bits));
      const [x, y] = [a, site.value(type)].map((value) => cast(site, random.word("zext sext"), type, value, wide));
      const high = binary(site, random.word("lshr ashr"), wide, binary(site, "mul", wide, x, y), splat(wide, bits));
      return cast(site, "trunc", wide, high, type);
    },
  ];
  return random.pick(shapes)();
}

function integerConversion(site: Site, type: Type): string {
  const { scene, writer, random } = site;
  const from = integersLike(site, type);
  const a = site.value(from);
  if (type.scalar.bits > 1 && random.oneIn(6))
    return scene.intrinsic(writer, random.word("scmp ucmp"), [type, from], type, [
      [from, a],
      [from, site.value(from)],
    ]);
  return from === type ? a : cast(site, flagged(site, from.bits > type.bits ? "trunc" : "zext sext"), from, a, type);
}

function floatToInteger(site: Site, type: Type): string {
  const { scene, writer, random } = site;
  const from = floatsLike(site, type);
  const a = site.value(from);
  const op = random.word("fptosi fptoui");
  if (random.oneIn(2)) return scene.intrinsic(writer, `${op}.sat`, [type, from], type, [[from, a]]);
  const [fraction, bias] = { 16: [10, 15], 32: [23, 127] }[from.scalar.bits] ?? [52, 1023];
  const limit = BigInt(bias + Math.min(bias + 1, type.scalar.bits - (op === "fptosi" ? 1 : 0))) << BigInt(fraction);
  const magnitude = call(site, "fabs", from, [a]);
  const fits = binary(site, "fcmp olt", from, magnitude, splat(from, limit));
  const converted = writer.emit(`${op} ${from} ${op === "fptosi" ? a : magnitude} to ${type}${SPECULATED}`);
  return select(site, type, fits, converted, site.value(type));
}

const INTEGER_CONDITIONS = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_CONDITIONS = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";

function comparison(site: Site, type: Type): string {
  const { scene, writer, random } = site;
  if (!random.oneIn(3)) {
    const of = integersLike(site, type);
    return binary(site, `icmp ${random.word(INTEGER_CONDITIONS)}`, of, operand(site, of), operand(site, of));
  }
  const of = floatsLike(site, type);
  if (random.oneIn(4))
    return scene.intrinsic(writer, "is.fpclass", [of], type, [
      [of, exactValue(site, of)],
      [i32, `${random.below(1024)}`],
    ]);
  return binary(site, `${flagged(site, "fcmp")} ${random.word(FLOAT_CONDITIONS)}`, of, site.value(of), site.value(of));
}

function floatArithmetic(site: Site, type: Type): string {
  const { writer, random } = site;
  const a = site.value(type);
  const forms = [
    () => binary(site, flagged(site, "fadd fsub fmul fdiv"), type, a, site.value(type)),
    () => binary(site, flagged(site, "fadd fsub fmul frem"), type, a, site.value(type)),
    () => (random.oneIn(2) ? writer.emit(`fneg ${type} ${a}`) : call(site, "fabs", type, [a])),
    () => call(site, random.word("sqrt floor ceil trunc rint nearbyint roundeven round canonicalize"), type, [a]),
    () => call(site, "fma", type, [a, site.value(type), site.value(type)]),
    () => call(site, random.word("minimum maximum copysign"), type, [a, exactValue(site, type)]),
    () => unsignedZero(site, type, call(site, random.word("minnum maxnum"), type, [a, site.value(type)])),
    () => {
      const b = site.value(type);
      return select(site, type, binary(site, `fcmp ${random.word(FLOAT_CONDITIONS)}`, type, a, b), a, b);
    },
  ];
  return random.pick(forms)();
}

/** The minimum of the two zeros may be either. */
function unsignedZero(site: Site, type: Type, value: string): string {
  return binary(site, "fadd", type, value, splat(type, 0));
}

/** So small and whole that products and sums are exact, fused or not, and in any order. */
export function smallFloat(site: Site, type: Type): string {
  const small = type.withScalar(intType(5));
  return cast(site, "sitofp", small, site.value(small), type);
}

function contraction(site: Site, type: Type): string {
  const { writer, random } = site;
  const [a, b, c] = [0, 1, 2].map(() => smallFloat(site, type));
  if (random.oneIn(4)) return call(site, "fmuladd", type, [a, b, c]);
  let product = binary(site, "fmul contract", type, a, b);
  if (random.oneIn(4)) product = writer.emit(`fneg contract ${type} ${product}`);
  const [x, y] = random.oneIn(2) ? [product, c] : [c, product];
  return binary(site, `${random.word("fadd fsub")} contract`, type, x, y);
}

function floatConversion(site: Site, type: Type): string {
  const from = site.random.oneIn(2) ? floatsLike(site, type) : integersLike(site, type);
  const a = site.value(from);
  if (isInteger(from)) return cast(site, flagged(site, "sitofp uitofp"), from, a, type);
  return from === type ? a : cast(site, from.bits > type.bits ? "fptrunc" : "fpext", from, a, type);
}

function bitcast(site: Site, type: Type): string {
  const lanes = [...FLOATS, ...[1, 3, 4, 8, 16, 24, 32, 64, type.bits].map(intType)];
  const lane = site.random.pick(lanes.filter(({ bits }) => type.bits % bits === 0 && type.bits / bits <= 16));
  const from = lane.bits === type.bits ? lane : vectorType(lane, type.bits / lane.bits);
  return cast(site, "bitcast", from, exactValue(site, from), type);
}

function choice(site: Site, type: Type): string {
  const { writer, random } = site;
  if (random.oneIn(8)) return writer.emit(`freeze ${type} ${site.value(type)}`);
  const condition = random.oneIn(3) ? i1 : type.withScalar(i1);
  return writer.emit(
    `select ${condition} ${site.value(condition)}, ${type} ${site.value(type)}, ${type} ${site.value(type)}`,
  );
}

function vectorOf({ scene, random }: Site, lane: Type): Type {
  return (
    scene.plan.types.find((type) => type.kind === Kind.Vector && type.element === lane && !random.oneIn(4)) ??
    randomVector(random, lane)
  );
}

function laneIndex(site: Site, { length }: Type): string {
  const type = intType(site.random.pick([8, 32, 32, 64]));
  return `${type} ${below(site, type, length)}`;
}

function fromVector(site: Site, type: Type): string | undefined {
  const { scene, writer, random } = site;
  if (type.kind === Kind.Vector) return undefined;
  const from = vectorOf(site, type);
  const vector: Typed = [from, site.value(from)];
  if (!random.oneIn(3)) return writer.emit(`extractelement ${vector.join(" ")}, ${laneIndex(site, from)}`);
  const name = random.word(
    isFloat(type) ? "fadd fmul fmin fmax fminimum fmaximum" : "add mul and or xor smin smax umin umax",
  );
  const args: Typed[] = name === "fadd" || name === "fmul" ? [[type, site.value(type)], vector] : [vector];
  const result = scene.intrinsic(writer, `vector.reduce.${name}`, [from], type, args);
  return name === "fmin" || name === "fmax" ? unsignedZero(site, type, result) : result;
}

function toVector(site: Site, type: Type): string | undefined {
  const { writer, random } = site;
  if (type.kind !== Kind.Vector) return undefined;
  const { element, length } = type;
  const insert = (into: string, index: string) =>
    writer.emit(`insertelement ${type} ${into}, ${element} ${site.value(element)}, ${index}`);
  if (random.oneIn(3)) return insert(site.value(type), laneIndex(site, type));
  if (length <= 4 && random.oneIn(2))
    return Array.from({ length }).reduce<string>((into, _, index) => insert(into, `i32 ${index}`), "poison");
  const from = vectorOf(site, element);
  const sources = 1 + random.below(2);
  const [a, b] = [site.value(from), sources > 1 ? site.value(from) : "poison"];
  const mask = vectorType(i32, length);
  const lanes = spread(mask, () => `${random.below(sources * from.length)}`);
  return writer.emit(`shufflevector ${from} ${a}, ${from} ${b}, ${mask} ${lanes}`);
}

const only = (accepts: (type: Type) => boolean, ...producers: Producer[]): Producer[] =>
  producers.map((producer) => (site, type) => (accepts(type) ? producer(site, type) : undefined));

/** One that is here twice is twice as common. */
export const ARITHMETIC: readonly Producer[] = [
  ...only(isInteger, arithmetic, arithmetic, arithmetic, division, shift, shift, integerIntrinsic, integerIntrinsic),
  ...only(isInteger, overflow, idiom, idiom, integerConversion, integerConversion, floatToInteger),
  ...only((type) => type.scalar === i1, ...new Array<Producer>(12).fill(comparison)),
  ...only(isFloat, ...new Array<Producer>(7).fill(floatArithmetic), contraction, floatConversion, floatConversion),
  bitcast,
  choice,
  fromVector,
  toVector,
  toVector,
];
