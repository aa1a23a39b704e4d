// The logarithms and pow. Each writes its argument as 2^exponent * (1 + t), with 1 + t within √2 of 1.

// The choice folds away, and only gives the constant its type.
def typed_like : PatFrag<(ops node:$x, node:$like), (select (i1 -1), node:$x, node:$like)>;

// Sets $exponent and $t, which are exact floats, for a positive finite $u.
defvar Decompose = [
  (set $is_denormal, (fcmp_olt $u, (least_normal $a))),
  (set $bits, (bitconvert (select $is_denormal, (fmul $u, (two_to_the (fraction_bits $a))), $u))),
  (set $steps, (sra (sub $bits, (bitconvert (typed_like Real<"1/sqrt2">, $a))), (fraction_bits $a))),
  (set $exponent, (sint_to_fp (i32 (sub (zext_or_trunc $steps), (select $is_denormal, (fraction_bits $a), 0))))),
  (set $t, (fsub (bitconvert (sub $bits, (shl $steps, (fraction_bits $a)))), One))];

// $result where $x is positive and finite, and elsewhere what every logarithm gives.
def with_special_values : PatFrag<(ops node:$x, node:$result),
  (select (fcmp_ogt node:$x, Zero), (select (fcmp_olt $x, FP<"inf">), node:$result, $x), (select (fcmp_oeq $x, Zero), FP<"-inf">, FP<"nan">))>;

// (ln(1 + t) - t) / t².
def log_curvature : Polynomial<Series<["-1/2"], "-1", ["n + 2"], ["n + 3"]>, "-0.293", "0.4143", 9, 21>;
def log_of_one_plus : PatFrag<(ops node:$t), (fma (fmul node:$t, (log_curvature $t)), $t, $t)>;

defvar OfArgument = [(set $u, (COPY $a))] # Decompose;
def LOG : Library<(flog $a), OfArgument # [(with_special_values $a, (fma $exponent, Real<"ln2">, (log_of_one_plus $t)))]>;
def LOG2 : Library<(flog2 $a), OfArgument # [(with_special_values $a, (fma (log_of_one_plus $t), Real<"1/ln2">, $exponent))]>;

// Near 0 the argument is t itself. Elsewhere what 1 + x lost comes back through the derivative.
def LOG1P : Library<(flog1p $a), [(set $u, (fadd $a, One))] # Decompose # [
  (set $is_near, (fcmp_oeq $exponent, Zero)),
  (set $near, (log_of_one_plus (select $is_near, $a, $t))),
  (set $lost, (fdiv (fsub $a, (fsub $u, One)), $u)),
  (with_special_values $u, (select $is_near, $near, (fma $exponent, Real<"ln2">, (fadd $near, $lost))))]>;

// Sets $log and $log_low to ln $u. With s = 2t / (2 + t), ln(1 + t) = s + s³/12 + s⁵/80 + …, and the first two terms need pairs.
def log_rest : Polynomial<Series<["1/80"], "1/4", ["2n + 5"], ["2n + 7"]>, "0", "0.118", 3, 7>;
defvar LogAsPair = Decompose # [
  (set $reciprocal, (fdiv One, (fma $t, FP<"0.5">, One))),
  (set $s, (rounded_product $t, $reciprocal)),
  (set $s_low, (rounded_product (fma (fmul $t, FP<"-0.5">), $s, (fsub $t, $s)), $reciprocal)),
  (set $square, (rounded_product $s, $s)),
  (set $square_low, (pair_product_error $s, $s_low, $s, $s_low)),
  (set $cube, (rounded_product $square, $s)),
  (set $cube_low, (pair_product_error $square, $square_low, $s, $s_low)),
  (set $rest, (rounded_product $square, (log_rest $square))),
  (set $factor, (fadd Real<"1/12">, $rest)),
  (set $factor_low, (fadd (sum_error Real<"1/12">, $rest), Real<"1/12", 1>)),
  (set $odd, (rounded_product $cube, $factor)),
  (set $near, (fadd $s, $odd)),
  (set $near_low, (fadd (fadd (sum_error $s, $odd), $s_low), (pair_product_error $cube, $cube_low, $factor, $factor_low))),
  (set $whole, (rounded_product $exponent, Real<"ln2">)),
  (set $whole_low, (fma $exponent, Real<"ln2", 1>, (product_error $exponent, Real<"ln2">))),
  (set $log, (fadd $whole, $near)),
  (set $log_low, (fadd (fadd (sum_error $whole, $near), $whole_low), $near_low))];

// In pairs, so that a power of ten gives its exponent.
def LOG10 : Library<(flog10 $a), [(set $u, (COPY $a))] # LogAsPair # [
  (with_special_values $a, (fma $log, Real<"1/ln10">, (fma $log_low, Real<"1/ln10">, (fmul $log, Real<"1/ln10", 1>))))]>;

def has_fraction : PatFrag<(ops node:$x), (fcmp_one (ftrunc node:$x), $x)>;
def POW : Library<(fpow $a, $b), [(set $u, (fabs $a))] # LogAsPair # [
  (set $base, (with_special_values $u, $log)),
  (set $y, (rounded_product $base, $b)),
  (set $y_low, (fma $log_low, $b, (product_error $base, $b)))] # ExpOfPair # [
  (set $is_odd, (and (not (has_fraction $b)), (has_fraction (fmul $b, FP<"0.5">)))),
  (set $is_complex, (and (has_fraction $b), (and (fcmp_olt $a, Zero), (fcmp_ogt $a, FP<"-inf">)))),
  (set $is_one, (or (or (fcmp_oeq $b, Zero), (fcmp_oeq $a, One)), (and (fcmp_oeq $a, FP<"-1">), (fcmp_oeq (fabs $b), FP<"inf">)))),
  (select $is_one, One, (select $is_complex, FP<"nan">, (negated_if (and $is_odd, (has_minus $a)), $power)))]>;
def POW_SQUARE : Library<(fpow $a, FP<"2">), [(inherit (fmul $a, $a))]>;

def LOG_APPROXIMATE : Approximation<flog, (inherit (fmul (flog2_approx $a), Real<"ln2">))>;
def LOG2_APPROXIMATE : Approximation<flog2, (flog2_approx $a)>;
def LOG10_APPROXIMATE : Approximation<flog10, (inherit (fmul (flog2_approx $a), Real<"ln2/ln10">))>;
