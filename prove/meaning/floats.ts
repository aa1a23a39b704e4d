// What the float operations mean. Signs, classes and order are logic on the bits; only rounding is left to the solver's floats.

import { floatConstant, unsignedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { hasTrait, OPS, Op, Trait } from "../../ir/core/ops.js";
import { Kind, type Type } from "../../ir/core/types.js";
import { FloatCondition } from "../../ir/core/variants.js";
import type { Term } from "../logic/term.js";
import type { Terms } from "../logic/terms.js";
import type { LaneOp, LaneOps, Site } from "./lane.js";

/** The flags that let a result be other than IEEE's. */
export const RELAXING = Flag.Contract | Flag.Reciprocal | Flag.Approximate | Flag.Loose | Flag.Reassociate;

/** The floats of one type. */
export class Floats {
  constructor(
    private readonly t: Terms,
    private readonly type: Type,
  ) {}

  of(value: number): Term {
    return this.t.constant(this.type.bits, unsignedValue(floatConstant(this.type, value)));
  }

  magnitude(a: Term): Term {
    return this.t.binary("bvand", a, ~this.type.format.sign);
  }

  sign(a: Term): Term {
    return this.t.binary("bvand", a, this.type.format.sign);
  }

  negated(a: Term): Term {
    return this.t.binary("bvxor", a, this.type.format.sign);
  }

  isNaN(a: Term): Term {
    return this.t.compare("bvult", this.of(Infinity), this.magnitude(a));
  }

  isInfinite(a: Term): Term {
    return this.t.equal(this.magnitude(a), this.of(Infinity));
  }

  isZero(a: Term): Term {
    return this.t.equal(this.magnitude(a), 0);
  }

  /** Zero or denormal. */
  isTiny(a: Term): Term {
    return this.t.equal(this.t.binary("bvand", a, this.type.format.infinity), 0);
  }

  flushed(a: Term): Term {
    return this.t.ite(this.isTiny(a), this.sign(a), a);
  }

  /** Of two numbers, with -0 below +0. */
  isBelow(a: Term, b: Term): Term {
    const { t } = this;
    const key = (x: Term) => t.ite(t.topBit(x), t.not(x), this.negated(x));
    return t.compare("bvult", key(a), key(b));
  }

  holds(condition: FloatCondition, a: Term, b: Term): Term {
    const { t } = this;
    const same = t.any(t.equal(a, b), t.all(this.isZero(a), this.isZero(b)));
    const outcome = (bit: FloatCondition) => t.constant(1, Number((condition & bit) !== 0));
    const unequal = t.ite(this.isBelow(a, b), outcome(FloatCondition.Olt), outcome(FloatCondition.Ogt));
    const ordered = t.ite(same, outcome(FloatCondition.Oeq), unequal);
    return t.ite(t.any(this.isNaN(a), this.isNaN(b)), outcome(FloatCondition.Uno), ordered);
  }

  /** By the mask of `llvm.is.fpclass`. */
  isOfClass(mask: number, a: Term): Term {
    const { t } = this;
    const bit = (index: number) => t.constant(1, (mask >> index) & 1);
    const rank = (number: number) => t.ite(t.topBit(a), bit(5 - number), bit(6 + number));
    const finite = t.ite(this.isZero(a), rank(0), t.ite(this.isTiny(a), rank(1), rank(2)));
    const isQuiet = t.extract(a, this.type.format.fractionBits - 1, 1);
    return t.ite(this.isNaN(a), t.ite(isQuiet, bit(1), bit(0)), t.ite(this.isInfinite(a), rank(3), finite));
  }

  /** A NaN that arithmetic gives is quiet, and has any sign and payload. */
  withAnyNaN(a: Term): Term {
    const { t } = this;
    const nan = t.binary("bvor", t.variable(`NaN ${a.id}`, a.width), this.of(Number.NaN));
    return t.ite(this.isNaN(a), nan, a);
  }
}

export const inMode = ({ t, flushes }: Site, type: Type, a: Term) =>
  type.kind === Kind.Float && flushes(type) ? new Floats(t, type).flushed(a) : a;

/** Its operands and its result are flushed as the mode says. */
const arithmetic =
  (compute: (site: Site, args: Term[]) => Term): LaneOp =>
  (site, ...args) => {
    const operands = args.filter((arg) => arg !== undefined).map((arg) => inMode(site, site.from, arg));
    return new Floats(site.t, site.to).withAnyNaN(inMode(site, site.to, compute(site, operands)));
  };

function rounded({ t, from, to }: Site, op: Op, args: readonly Term[], isRough = false): Term {
  if (!isRough) return t.float({ op, from, to }, args);
  const error = t.variable(`error ${op} ${args.map(({ id }) => id)}`, 1);
  return t.float({ op, from, to, isRough }, [...args, error]);
}

const isLoose = ({ flags }: Site) => (flags & (Flag.Approximate | Flag.Loose)) !== 0;
const exact = arithmetic((site, args) => rounded(site, site.op, args));
const rough = (op: Op) => arithmetic((site, args) => rounded(site, op, args, true));

const extreme = (isLeast: boolean, prefersNaN: boolean) =>
  arithmetic(({ t, to }, [a, b]) => {
    const floats = new Floats(t, to);
    const number = t.ite(isLeast ? floats.isBelow(a, b) : floats.isBelow(b, a), a, b);
    return t.ite(floats.isNaN(a), prefersNaN ? a : b, t.ite(floats.isNaN(b), prefersNaN ? b : a, number));
  });

const toInteger =
  (isSigned: boolean, saturates: boolean): LaneOp =>
  (site, bits) => {
    const { t, from, width } = site;
    const floats = new Floats(t, from);
    const end = 2 ** (width - Number(isSigned));
    // The float below the least integer's may be more than 1 below it.
    const isExact = !isSigned || width <= from.format.fractionBits + 1;
    const above = isExact
      ? floats.holds(FloatCondition.Ogt, bits, floats.of(isSigned ? -end - 1 : -1))
      : floats.holds(FloatCondition.Oge, bits, floats.of(-end));
    const isInside = t.all(above, floats.holds(FloatCondition.Olt, bits, floats.of(end)));
    if (!saturates) site.poisonIf(t.any(t.not(isInside), floats.isInfinite(bits)));
    return rounded(site, isSigned ? Op.FPToSISat : Op.FPToUISat, [bits]);
  };

const APPROXIMATED = [...OPS.filter((op) => hasTrait(op, Trait.Maths)), Op.FRem, Op.RsqrtApprox];
const ROUNDED = [Op.FAdd, Op.FMul, Op.Fma, Op.Floor, Op.Ceil, Op.FTrunc, Op.Rint, Op.Round, Op.FPTrunc, Op.FPExt];

/** These move bits, so a NaN keeps its payload. */
export const SIGN_OPS: LaneOps = {
  [Op.FNeg]: ({ t, to }, a) => new Floats(t, to).negated(a),
  [Op.FAbs]: ({ t, to }, a) => new Floats(t, to).magnitude(a),
  [Op.CopySign]: ({ t, to }, a, b) => t.binary("bvor", new Floats(t, to).magnitude(a), new Floats(t, to).sign(b)),
};

export const FLOAT_OPS: LaneOps = {
  ...SIGN_OPS,
  ...Object.fromEntries(ROUNDED.map((op) => [op, exact])),
  ...Object.fromEntries(APPROXIMATED.map((op) => [op, rough(op)])),
  [Op.Exp2Approx]: rough(Op.Exp2),
  [Op.Log2Approx]: rough(Op.Log2),
  [Op.SinApprox]: rough(Op.Sin),
  [Op.CosApprox]: rough(Op.Cos),
  [Op.SqrtApprox]: rough(Op.Sqrt),
  [Op.FSub]: arithmetic((site, [a, b]) => rounded(site, Op.FAdd, [a, new Floats(site.t, site.to).negated(b)])),
  [Op.Sqrt]: arithmetic((site, args) => rounded(site, Op.Sqrt, args, isLoose(site))),
  [Op.FDiv]: arithmetic((site, [a, b]) => {
    if (isLoose(site) || !(site.flags & Flag.Reciprocal)) return rounded(site, Op.FDiv, [a, b], isLoose(site));
    const reciprocal = rounded(site, Op.FDiv, [new Floats(site.t, site.to).of(1), b]);
    return rounded(site, Op.FMul, [a, inMode(site, site.to, reciprocal)]);
  }),
  [Op.Canonicalize]: arithmetic((_, [a]) => a),
  [Op.MinNum]: extreme(true, false),
  [Op.MaxNum]: extreme(false, false),
  [Op.Minimum]: extreme(true, true),
  [Op.Maximum]: extreme(false, true),
  [Op.SIToFP]: (site, a) => rounded(site, site.op, [a]),
  [Op.UIToFP](site, a) {
    site.promises(Flag.NNeg, () => site.t.not(site.t.topBit(a)));
    return rounded(site, site.op, [a]);
  },
  [Op.FPToSI]: toInteger(true, false),
  [Op.FPToUI]: toInteger(false, false),
  [Op.FPToSISat]: toInteger(true, true),
  [Op.FPToUISat]: toInteger(false, true),
  [Op.FCmp]: (site, a, b) =>
    new Floats(site.t, site.from).holds(site.imm, inMode(site, site.from, a), inMode(site, site.from, b)),
  [Op.IsFPClass]: ({ t, from, imm }, a) => new Floats(t, from).isOfClass(imm, a),
};
