// What the maths library is written with. docs/maths.md has its methods and their errors. No product whose rounding
// matters feeds a sum, so the results hold whether or not those are contracted.

// The body of a function, in f32 or f64.
class Library<dag source, list<dag> steps>
  : RewriteSteps<source, steps>, InPhases<["library"]>, When<[(icmp_uge (bit_width $a), 32)]>;

// With the afn flag, the hardware's approximation stands in the call's own place.
class Approximation<SDNode op, dag result>
  : Library<(Where<op, 1, "mayApproximate", "the afn flag"> f32:$a), [result]> { let AddedComplexity = 1; }

defvar Zero = FP<"0">;
defvar One = FP<"1">;

// A NaN passes.
def clamped : PatFrag<(ops node:$x, node:$most), (select (fcmp_ogt (fabs node:$x), node:$most), (fcopysign $most, $x), $x)>;
def negated_if : PatFrag<(ops node:$condition, node:$x), (select node:$condition, (fneg node:$x), $x)>;
def has_minus : PatFrag<(ops node:$x), (icmp_slt (bitconvert node:$x), 0)>;
// For an i32 among the exponents of the normal floats of $like's type.
def float_power : PatFrag<(ops node:$n, node:$like),
  (bitconvert (shl (zext_or_trunc (i32 (add node:$n, (exponent_bias node:$like)))), (fraction_bits $like)))>;

// Sets $k to the integer nearest to a value, and $n to the same as an i32. `sum` adds $shifter to the value, which leaves
// that integer in the low bits.
class Nearest<dag sum> {
  list<dag> Steps = [
    (set $shifter, (COPY ByWidth<"12582912", "6755399441055744">)),
    (set $shifted, sum),
    (set $k, (fsub $shifted, $shifter)),
    (set $n, (i32 (sub (zext_or_trunc (bitconvert $shifted)), (zext_or_trunc (bitconvert $shifter)))))];
}

// A pair of floats has twice the precision. These give the high part of a product, which nothing may contract, and what
// the high part of a product or a sum leaves out. A sum's first operand must be zero, or no smaller than its second.
def rounded_product : PatFrag<(ops node:$x, node:$y), (fma node:$x, node:$y, Zero)>;
def product_error : PatFrag<(ops node:$x, node:$y), (fma node:$x, node:$y, (fneg (rounded_product $x, $y)))>;
def pair_product_error : PatFrag<(ops node:$x, node:$x_low, node:$y, node:$y_low),
                                 (fma node:$x, node:$y_low, (fma node:$x_low, node:$y, (product_error $x, $y)))>;
def sum_error : PatFrag<(ops node:$x, node:$y), (fadd (fsub node:$x, (fadd $x, node:$y)), $y)>;
