// The exponentials, and what is made of them. Each splits off a power of two and takes a polynomial of what is left.

// (e^r - 1 - r) / r², a little past ln(2) / 2 on each side.
def exp_curvature : Polynomial<Series<["1/2"], "1", [], ["n + 3"]>, "-0.347", "0.347", 5, 11>;
// Past this every result has overflowed or is zero.
defvar ExpLimit = ByWidth<"107", "748">;

// $x is $n ln 2 + $r. $r_high is exact, and lacks only $k times the low part of ln 2.
defvar ReduceExp = Nearest<(fma $x, Real<"1/ln2">, $shifter)>.Steps # [
  (set $r_high, (fma $k, Real<"-ln2">, $x)),
  (set $r, (fma $k, Real<"-ln2", 1>, $r_high))];
defvar ExpOfR = (fma (fma (exp_curvature $r), $r, One), $r, One);
defvar ExpOfRLessOne = (fma (fmul $r, $r), (exp_curvature $r), $r);

// In two steps, so that both factors are normal and only the last product rounds.
def scaled : PatFrag<(ops node:$value, node:$n, node:$like),
  (fmul (fmul node:$value, (float_power (sra node:$n, 1), node:$like)), (float_power (sub $n, (sra $n, 1)), $like))>;

def EXP : Library<(fexp $a), [(set $x, (clamped $a, ExpLimit))] # ReduceExp # [(scaled ExpOfR, $n, $a)]>;

// (2^r - 1) / r.
def exp2_slope : Polynomial<Series<["ln2"], "ln2", [], ["n + 2"]>, "-0.5", "0.5", 6, 12>;
def EXP2 : Library<(fexp2 $a), [(set $x, (clamped $a, ByWidth<"154", "1079">))] # Nearest<(fadd $x, $shifter)>.Steps # [
  (set $r, (fsub $x, $k)),
  (scaled (fma (exp2_slope $r), $r, One), $n, $a)]>;

// Sets $power to e^($y + $y_low). It is well under half an ulp off before its last rounding, so a result that a float
// holds exactly comes out exactly.
defvar ExpOfPair = [(set $x, (clamped $y, ExpLimit))] # ReduceExp # [
  (set $r_low, (fma $k, Real<"-ln2", 1>, (select (fcmp_ogt (fabs $y), ExpLimit), Zero, $y_low))),
  (set $head, (fadd One, $r_high)),
  (set $tail, (fma (fmul $r_high, $r_high), (exp_curvature $r_high), (sum_error One, $r_high))),
  (set $power, (scaled (fadd $head, (fma $r_low, (fadd $head, $tail), $tail)), $n, $a))];

def EXP10 : Library<(fexp10 $a), [
  (set $y, (rounded_product $a, Real<"ln10">)),
  (set $y_low, (fma $a, Real<"ln10", 1>, (product_error $a, Real<"ln10">)))] # ExpOfPair>;

// Half the power of two is always finite.
defvar LastFinite = ByWidth<"89", "710">;
def EXPM1 : Library<(fexpm1 $a), [(set $x, (select (fcmp_olt $a, FP<"-40">), FP<"-40">, (clamped $a, LastFinite)))] # ReduceExp # [
  (set $small, ExpOfRLessOne),
  (set $unit, (float_power (sub $n, 1), $a)),
  (set $half, (fma $unit, $small, (fsub $unit, FP<"0.5">))),
  (fcopysign (select (icmp_eq $n, 0), $small, (fadd $half, $half)), $a)]>;

// With m = e^(2|x|) - 1, tanh |x| = m / (m + 2). From 20 on that rounds to 1.
def TANH : Library<(ftanh $a), [
  (set $size, (fabs $a)),
  (set $x, (select (fcmp_ogt $size, FP<"20">), FP<"40">, (fadd $size, $size)))] # ReduceExp # [
  (set $unit, (float_power $n, $a)),
  (set $m, (fma $unit, ExpOfRLessOne, (fsub $unit, One))),
  (fcopysign (fdiv $m, (fadd $m, FP<"2">)), $a)]>;

// Sets $rising to e^|x| / 2, and $falling to e^-|x| / 2.
defvar Halves = [(set $x, (fabs (clamped $a, ExpLimit)))] # ReduceExp # [
  (set $rising, (scaled ExpOfR, (sub $n, 1), $a)),
  (set $falling, (fdiv FP<"0.25">, $rising))];
def COSH : Library<(fcosh $a), Halves # [(fadd $rising, $falling)]>;

// (sinh x - x) / x³, in x². Below 1 the halves would cancel.
def sinh_rest : Polynomial<Series<["1/6"], "1", [], ["2n + 4", "2n + 5"]>, "0", "1", 4, 7>;
def SINH : Library<(fsinh $a), Halves # [
  (set $square, (fmul $x, $x)),
  (fcopysign (select (fcmp_olt $x, One), (fma (fmul $square, (sinh_rest $square)), $x, $x), (fsub $rising, $falling)), $a)]>;

// 3 (erf x - 2x / √π) / x³, in x²; and e^(x²) erfc x. From 6 on erf rounds to 1.
def erf_rest : Polynomial<Series<["-2/sqrtpi"], "-1", ["2n + 3"], ["n + 2", "2n + 5"]>, "0", "1", 6, 11>;
def erfc_scaled : Polynomial<Series<["1", "-2/sqrtpi"], "2", [], ["n + 2"]>, "1", "6", 14, 28, "3.5">;
def ERF : Library<(ferf $a), [
  (set $size, (fabs (clamped $a, FP<"6">))),
  (set $square, (fmul $size, $size)),
  (set $excess, (fadd (fsub Real<"2/sqrtpi">, One), Real<"2/sqrtpi", 1>)),
  (set $near, (fma (fma (fmul $square, Real<"1/3">), (erf_rest $square), $excess), $size, $size)),
  (set $x, (fneg $square))] # ReduceExp # [
  (set $far, (fma (fneg (fmul ExpOfR, (float_power $n, $a))), (erfc_scaled (fsub $size, FP<"3.5">)), One)),
  (fcopysign (select (fcmp_olt $size, One), $near, $far), $a)]>;

def EXP_APPROXIMATE : Approximation<fexp, (fexp2_approx (inherit (fmul $a, Real<"1/ln2">)))>;
def EXP2_APPROXIMATE : Approximation<fexp2, (fexp2_approx $a)>;
def EXP10_APPROXIMATE : Approximation<fexp10, (fexp2_approx (inherit (fmul $a, Real<"ln10/ln2">)))>;
