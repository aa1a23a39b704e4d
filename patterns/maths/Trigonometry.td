// The trigonometric functions over the whole range, and their inverses.

// From whether an angle is large, the angle, and the remainder and the count that hold if it isn't, to those that hold.
// src/maths/large-angles.ts has its meaning.
def int_dagsel_large_angle : Intrinsic<[anyfloat, i32], [i1, T0, T0, i32], Pure>;

// |x| is $turns quarter turns, of which the low two bits are right, and $r. Cody and Waite's method has π/2 in three
// parts, of which the first comes off exactly.
defvar ReduceAngle = [(set $size, (fabs $a))] # Nearest<(fma $size, Real<"2/pi">, $shifter)>.Steps # [
  (set $small, (fma $k, Real<"-pi/2", 2>, (fma $k, Real<"-pi/2", 1>, (fma $k, Real<"-pi/2">, $size)))),
  (set $reduced, (int_dagsel_large_angle (fcmp_oge $size, ByWidth<"0x1p16", "0x1p30">), $size, $small, $n)),
  (set $r, (first_of $reduced)),
  (set $turns, (i32 (second_of $reduced)))];
// The same for π|x|. A float too large to double is an even integer.
defvar ReduceHalfTurns = [
  (set $size, (select (fcmp_olt (fabs $a), ByWidth<"0x1p24", "0x1p53">), (fabs $a), (fsub $a, $a))),
  (set $k, (frint (fadd $size, $size))),
  (set $turns, (i32 (fp_to_sint_sat (fma (ffloor (fmul $k, FP<"0.25">)), FP<"-4">, $k)))),
  (set $rest, (fma $k, FP<"-0.5">, $size)),
  (set $r, (fma $rest, Real<"pi">, (fmul $rest, Real<"pi", 1>)))];

// (sin r - r) / r³ and (cos r - 1) / r², in r². That goes a little past (π/4)², since the count comes from a rounded 2/π.
def sine_rest : Polynomial<Series<["-1/6"], "-1", [], ["2n + 4", "2n + 5"]>, "0", "0.625", 3, 6>;
def cosine_rest : Polynomial<Series<["-1/2"], "-1", [], ["2n + 3", "2n + 4"]>, "0", "0.625", 4, 7>;
defvar SineAndCosine = [
  (set $square, (fmul $r, $r)),
  (set $sine, (fma (fmul $square, (sine_rest $square)), $r, $r)),
  (set $cosine, (fma (cosine_rest $square), $square, One))];

def has_bit : PatFrag<(ops node:$turns, node:$bit), (icmp_ne (and node:$turns, node:$bit), 0)>;
// The sine of $r and so many quarter turns.
class SineAfter<dag turns> {
  dag Is = (negated_if (has_bit turns, 2), (select (has_bit turns, 1), $cosine, $sine));
}

def SIN : Library<(fsin $a), ReduceAngle # SineAndCosine # [SineAfter<(add $turns, (select (has_minus $a), 2, 0))>.Is]>;
def COS : Library<(fcos $a), ReduceAngle # SineAndCosine # [SineAfter<(add $turns, 1)>.Is]>;
def TAN : Library<(ftan $a), ReduceAngle # SineAndCosine # [
  (set $is_odd, (has_bit $turns, 1)),
  (negated_if (xor $is_odd, (has_minus $a)), (fdiv (select $is_odd, $cosine, $sine), (select $is_odd, $sine, $cosine)))]>;
// Adding 0 makes a zero positive.
def SINPI : Library<(fsinpi $a), ReduceHalfTurns # SineAndCosine # [(negated_if (has_minus $a), (fadd SineAfter<(COPY $turns)>.Is, Zero))]>;
def COSPI : Library<(fcospi $a), ReduceHalfTurns # SineAndCosine # [(fadd SineAfter<(add $turns, 1)>.Is, Zero)]>;

// (asin s - s) / s³, in s². $arc is the arc sine of |x|, or past 1/2 that of √((1 - |x|) / 2), which is half the arc cosine.
def arc_sine_rest : Polynomial<Series<["1/6"], "1", ["2n + 3", "2n + 3"], ["2n + 4", "2n + 5"]>, "0", "0.25", 5, 13>;
defvar ArcSine = [
  (set $size, (fabs $a)),
  (set $is_far, (fcmp_ogt $size, FP<"0.5">)),
  (set $square, (select $is_far, (fma $size, FP<"-0.5">, FP<"0.5">), (fmul $size, $size))),
  (set $s, (select $is_far, (fsqrt $square), $size)),
  (set $arc, (fma (fmul $square, (arc_sine_rest $square)), $s, $s))];
class Less<string angle> : PatFrag<(ops node:$factor, node:$x), (fadd (fma (fneg node:$factor), node:$x, Real<angle>), Real<angle, 1>)>;
def ASIN : Library<(fasin $a), ArcSine # [(fcopysign (select $is_far, (Less<"pi/2"> FP<"2">, $arc), $arc), $a)]>;
def ACOS : Library<(facos $a), ArcSine # [
  (set $far, (select (has_minus $a), (Less<"pi"> FP<"2">, $arc), (fadd $arc, $arc))),
  (select $is_far, $far, (Less<"pi/2"> (fcopysign One, $a), $arc))]>;

// (atan t - t) / t³, in t². The angle of the point ($x, $a) is some eighths of a turn, and the arc tangent of a $t within
// 1/2 of 0. That is the lesser coordinate over the greater, or near the diagonal their exact difference over their sum.
def arc_tangent_rest : Polynomial<Series<["-1/3"], "-1", ["2n + 3"], ["2n + 5"]>, "0", "0.25", 5, 12>;
defvar ArcTangent = [
  (set $is_steep, (fcmp_ogt (fabs $a), (fabs $x))),
  (set $lesser, (select $is_steep, (fabs $x), (fabs $a))),
  (set $greater, (select $is_steep, (fabs $a), (fabs $x))),
  (set $is_equal, (fcmp_oeq $lesser, $greater)),
  (set $is_diagonal, (or (fcmp_ogt (fadd $lesser, $lesser), $greater), (fcmp_oeq $lesser, FP<"inf">))),
  // Halved where the sum might overflow.
  (set $unit, (select (fcmp_ogt $greater, One), FP<"0.5">, One)),
  (set $above, (select $is_diagonal, (fmul (fsub $lesser, $greater), $unit), $lesser)),
  (set $below, (select $is_diagonal, (fma $lesser, $unit, (fmul $greater, $unit)), $greater)),
  (set $t, (select $is_equal, Zero, (fdiv $above, $below))),
  (set $square, (fmul $t, $t)),
  (set $arc, (negated_if (xor $is_steep, (has_minus $x)), (fma (fmul $square, (arc_tangent_rest $square)), $t, $t))),
  (set $right, (select $is_diagonal, One, (select $is_steep, FP<"2">, Zero))),
  (set $eighths, (select (has_minus $x), (fsub FP<"4">, $right), $right)),
  (fcopysign (fma $eighths, Real<"pi/4">, (fma $eighths, Real<"pi/4", 1>, $arc)), $a)];
def ATAN : Library<(fatan $a), [(set $x, (COPY One))] # ArcTangent>;
def ATAN2 : Library<(fatan2 $a, $x), ArcTangent>;

def SIN_APPROXIMATE : Approximation<fsin, (fsin_approx $a)>;
def COS_APPROXIMATE : Approximation<fcos, (fcos_approx $a)>;
def TAN_APPROXIMATE : Approximation<ftan, (inherit (fdiv (fsin_approx $a), (fcos_approx $a)))>;
