// Arithmetic, conversions and comparisons. A method has its instruction's or intrinsic's name in LLVM, in camel case.

import { FAST_MATH, Flag } from "../core/flags.js";
import { ARITIES, OP_NAMES, Op, opsOfTyping, Typing } from "../core/ops.js";
import { f32, i1, Kind, structType } from "../core/types.js";
import { VARIANT_NAMES } from "../core/variants.js";
import type { Body } from "./body.js";
import { numbered } from "./call.js";
import type { FloatLane, IntegerLane, Type } from "./types.js";
import type { Operand, Value } from "./values.js";

type FastMath = "fast" | "nnan" | "ninf" | "nsz" | "arcp" | "contract" | "afn" | "reassoc";
type IntCondition = "eq" | "ne" | `${"s" | "u"}${"lt" | "le" | "gt" | "ge"}`;
type FloatCondition = "ord" | "uno" | `${"o" | "u"}${"eq" | "ne" | "lt" | "le" | "gt" | "ge"}`;

type Unary<Lanes extends string, Flags = never> = <L extends Lanes>(a: Value<L>, ...flags: Flags[]) => Value<L>;
type Binary<Lanes extends string, Flags = never> = <L extends Lanes>(
  a: Operand<L>,
  b: Operand<NoInfer<L>>,
  ...flags: Flags[]
) => Value<L>;
type Ternary<Lanes extends string, Flags = never> = <L extends Lanes>(
  a: Operand<L>,
  b: Operand<NoInfer<L>>,
  c: Operand<NoInfer<L>>,
  ...flags: Flags[]
) => Value<L>;
type Cast<From extends string, To extends string> = <L extends To>(a: Value<From>, to: Type<L>) => Value<L>;
type Overflowing = <L extends IntegerLane>(
  a: Operand<L>,
  b: Operand<NoInfer<L>>,
) => [result: Value<L>, overflowed: Value<"i1">];
type ThreeWay = <L extends IntegerLane>(a: Operand<IntegerLane>, b: Operand<IntegerLane>, to: Type<L>) => Value<L>;
type Approximation = (a: Operand<"f32">) => Value<"f32">;

type Each<Names extends string, Method> = Readonly<Record<Names, Method>>;

export interface Arithmetic
  extends Each<"add" | "sub" | "mul" | "shl", Binary<IntegerLane, "nuw" | "nsw">>,
    Each<"sdiv" | "udiv" | "lshr" | "ashr", Binary<IntegerLane, "exact">>,
    Each<"or", Binary<IntegerLane, "disjoint">>,
    Each<"srem" | "urem" | "and" | "xor" | "smin" | "smax" | "umin" | "umax" | "mulhs" | "mulhu", Binary<IntegerLane>>,
    Each<`${"s" | "u"}${"add" | "sub" | "shl"}Sat`, Binary<IntegerLane>>,
    Each<`${"s" | "u"}${"add" | "sub" | "mul"}WithOverflow`, Overflowing>,
    Each<"abs" | "ctlz" | "cttz" | "ctpop" | "bitreverse" | "bswap" | "not" | "neg", Unary<IntegerLane>>,
    Each<"fshl" | "fshr", Ternary<IntegerLane>>,
    Each<"scmp" | "ucmp", ThreeWay>,
    Each<"fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "copysign" | "pow" | "atan2", Binary<FloatLane, FastMath>>,
    Each<"minnum" | "maxnum" | "minimum" | "maximum", Binary<FloatLane, FastMath>>,
    Each<"fneg" | "fabs" | "sqrt" | "floor" | "ceil" | "ftrunc" | "rint" | "round", Unary<FloatLane, FastMath>>,
    Each<"exp" | "exp2" | "log" | "log2" | "sin" | "cos" | "tanh" | "canonicalize", Unary<FloatLane, FastMath>>,
    Each<"exp10" | "expm1" | "log10" | "log1p" | "tan" | "sinpi" | "cospi" | "erf", Unary<FloatLane, FastMath>>,
    Each<"asin" | "acos" | "atan" | "sinh" | "cosh", Unary<FloatLane, FastMath>>,
    Each<"fma" | "fmuladd", Ternary<FloatLane, FastMath>>,
    Each<`${"exp2" | "log2" | "sin" | "cos" | "sqrt" | "rsqrt"}Approx`, Approximation>,
    Each<"trunc" | "zext" | "sext", Cast<IntegerLane, IntegerLane>>,
    Each<"fptrunc" | "fpext", Cast<FloatLane, FloatLane>>,
    Each<"fptosi" | "fptoui" | "fptosiSat" | "fptouiSat", Cast<FloatLane, IntegerLane>>,
    Each<"sitofp" | "uitofp", Cast<IntegerLane, FloatLane>> {
  readonly ptrtoint: Cast<"ptr", IntegerLane>;
  readonly inttoptr: Cast<IntegerLane, "ptr">;
  readonly addrspacecast: Cast<"ptr", "ptr">;
  readonly bitcast: Cast<string, string>;
  readonly freeze: Unary<string>;
  icmp<L extends IntegerLane | "ptr">(condition: IntCondition, a: Operand<L>, b: Operand<NoInfer<L>>): Value<"i1">;
  fcmp<L extends FloatLane>(
    condition: FloatCondition,
    a: Operand<L>,
    b: Operand<NoInfer<L>>,
    ...flags: FastMath[]
  ): Value<"i1">;
  /** `mask` has the bits of `llvm.is.fpclass`. */
  isFpclass(a: Value<FloatLane>, mask: number): Value<"i1">;
  select<L extends string>(condition: Operand<"i1">, a: Operand<L>, b: Operand<NoInfer<L>>): Value<L>;
}

type Flags = Readonly<Record<string, number>>;
/** Makes an op's method. */
type Shape = (body: Body, op: Op) => (...args: unknown[]) => unknown;

const WRAP: Flags = { nuw: Flag.Nuw, nsw: Flag.Nsw };
const FLOAT: Flags = {
  fast: FAST_MATH,
  nnan: Flag.NoNaNs,
  ninf: Flag.NoInfs,
  nsz: Flag.NoSignedZeros,
  arcp: Flag.Reciprocal,
  contract: Flag.Contract,
  afn: Flag.Approximate,
  reassoc: Flag.Reassociate,
};

function flagsOf(body: Body, given: unknown[], known: Flags): number {
  return given.reduce<number>((flags, name) => flags | body.choice(name, known, "flag"), 0);
}

function alike(known: Flags = {}): Shape {
  return (body, op) =>
    (...given) => {
      const arity = ARITIES[op];
      const strings = given.filter((each, index) => index >= arity && typeof each === "string");
      const count = given.length - strings.length;
      if (count !== arity) body.fail(`takes ${arity} operand${arity === 1 ? "" : "s"}, not ${count}`);
      const args = body.alike(given.slice(0, arity));
      return body.make(op, args[0].type, args, { flags: flagsOf(body, strings, known) });
    };
}

const overflowing: Shape = (body, op) => (a, b) => {
  const args = body.alike([a, b]);
  const fields = [args[0].type, args[0].type.withScalar(i1)];
  const pair = body.emit(op, structType(fields), args);
  return fields.map((type, index) => body.make(Op.ExtractValue, type, [pair], { aux: [index] }));
};

const threeWay: Shape = (body, op) => (a, b, to) => body.make(op, body.type(to), body.alike([a, b]));
const approximation: Shape = (body, op) => (a) => body.make(op, f32, [body.operand(f32, a)]);
const cast: Shape = (body, op) => (a, to) => body.make(op, body.type(to), [body.value(a)]);

function comparison(op: Op, known: Flags): Shape {
  const { false: _never, true: _always, ...conditions } = numbered(VARIANT_NAMES[op]);
  return (body) =>
    (condition, a, b, ...flags) => {
      const details = { imm: body.choice(condition, conditions, "condition"), flags: flagsOf(body, flags, known) };
      const args = body.alike([a, b]);
      return body.make(op, args[0].type.withScalar(i1), args, details);
    };
}

const classTest: Shape = (body, op) => (a, mask) => {
  const value = body.value(a);
  return body.make(op, value.type.withScalar(i1), [value], { imm: body.count(mask, "a mask", 0, 1023) });
};

const selection: Shape = (body, op) => (condition, a, b) => {
  const args = body.alike([a, b]);
  return body.make(op, args[0].type, [body.valueOr(i1, condition), ...args]);
};

/** An op has the last shape that lists it. */
const SHAPES: [Shape, Op[]][] = [
  [alike(), [...opsOfTyping(Typing.Integers), Op.Freeze]],
  [alike(WRAP), [Op.Add, Op.Sub, Op.Mul, Op.Shl]],
  [alike({ exact: Flag.Exact }), [Op.SDiv, Op.UDiv, Op.LShr, Op.AShr]],
  [alike({ disjoint: Flag.Disjoint }), [Op.Or]],
  [overflowing, opsOfTyping(Typing.Overflow)],
  [threeWay, opsOfTyping(Typing.ThreeWay)],
  [alike(FLOAT), opsOfTyping(Typing.Floats)],
  [approximation, opsOfTyping(Typing.Approximation)],
  [cast, opsOfTyping(Typing.Cast).filter((op) => op !== Op.AnyExt)],
  [comparison(Op.ICmp, {}), [Op.ICmp]],
  [comparison(Op.FCmp, FLOAT), [Op.FCmp]],
  [classTest, [Op.IsFPClass]],
  [selection, [Op.Select]],
];

const camelCase = (name: string) => name.replace(/\.(.)/g, (_, letter: string) => letter.toUpperCase());
const METHODS = SHAPES.flatMap(([shape, ops]) => ops.map((op) => ({ name: camelCase(OP_NAMES[op]), shape, op })));

export function arithmetic(body: Body): Arithmetic {
  const methods = Object.fromEntries(METHODS.map(({ name, shape, op }) => [name, shape(body, op)]));
  const integer = (a: unknown) => (body.value(a).type.scalar.kind === Kind.Int ? a : body.needs("integers", a));
  return {
    ...methods,
    not: (a: unknown) => methods.xor(integer(a), -1),
    neg: (a: unknown) => methods.sub(0, integer(a)),
  } as unknown as Arithmetic;
}
