// NVVM's directed roundings. Sums and products change the wave's mode (select/Roundings.td). The others round to the
// nearest, find on which side of the exact magnitude that lies, and step to the neighbouring float if it is the wrong one.

// The steps set $nearest, $over and $under. A float's neighbours are those of its bits.
class Rounded<dag source, string mode, ValueType word, list<dag> steps> : RewriteSteps<source, steps # [
  (set $raw, (word (bitconvert $nearest))),
  (bitconvert (word !if(!eq(mode, "rz"), (sub $raw, (zext $over)),
    (select (!if(!eq(mode, "rm"), icmp_slt, icmp_sge) $raw, 0), (add $raw, (zext $under)), (sub $raw, (zext $over))))))]>;

class Compared<dag near, dag exact> {
  list<dag> Steps = [(set $near, near), (set $exact, exact), (set $over, (fcmp_ogt $near, $exact)), (set $under, (fcmp_olt $near, $exact))];
}
// The sign of what is left, once all is scaled to near 1 so that nothing underflows. A special value leaves 0 or a NaN.
class Excess<dag left> {
  list<dag> Steps = [(set $left, left), (set $over, (fcmp_ogt $left, FP<"0">)), (set $under, (fcmp_olt $left, FP<"0">))];
}
def significand_of : PatFrag<(ops node:$a), (fabs (int_amdgcn_frexp_mant node:$a))>;
def exponent_of : PatFrag<(ops node:$a), (i32 (int_amdgcn_frexp_exp node:$a))>;

class Named<string name> {
  Intrinsic Is = !cast<Intrinsic>("int_nvvm_" # name);
}

foreach mode = ["rz", "rm", "rp"] in {
  foreach float = FloatLetters in {
    defvar ending = mode # "_" # float.Text;
    defvar word = !if(!eq(float.Type, f32), i32, i64);
    def DIV_#ending : Rounded<(Named<"div_" # ending>.Is $a, $b), mode, word, [(set $nearest, (fdiv $a, $b))] #
      Excess<(fma (int_ldexp (fabs $nearest), (sub (exponent_of $b), (exponent_of $a))), (significand_of $b), (fneg (significand_of $a)))>.Steps>;
    def RCP_#ending : Rewrite<(Named<"rcp_" # ending>.Is $a), (Named<"div_" # ending>.Is FP<"1">, $a)>;
    def SQRT_#ending : Rounded<(Named<"sqrt_" # ending>.Is $a), mode, word, [(set $nearest, (fsqrt $a))] #
      Excess<(fma (significand_of $nearest), (significand_of $nearest), (fneg (int_ldexp $a, (mul (exponent_of $nearest), -2))))>.Steps>;

    // A double holds any word.
    defvar type = float.Type;
    foreach sign = ["", "u"] in {
      defvar convert = !if(!empty(sign), sint_to_fp, uint_to_fp);
      def !toupper(sign)#I2#ending : Rewrite<(Named<sign # "i2" # float.Text # "_" # mode>.Is $a),
        !if(!eq(type, f64), (convert $a), (Named<"d2f_" # mode>.Is (f64 (convert $a))))>;
      def !toupper(sign)#LL2#ending : Rounded<(Named<sign # "ll2" # float.Text # "_" # mode>.Is $a), mode, word, [
        (set $nearest, (type (convert $a))),
        (set $exact, !if(!empty(sign), (abs $a), (COPY $a))),
        (set $near, (i64 (fp_to_uint_sat (fabs $nearest)))),
        (set $over, (or (icmp_ugt $near, $exact), (icmp_eq $near, -1))),
        (set $under, (icmp_ult $near, $exact))]>;
    }
  }
  def D2F_#mode : Rounded<(Named<"d2f_" # mode>.Is $a), mode, i32,
    [(set $nearest, (f32 (fpround $a)))] # Compared<(fabs (f64 (fpextend $nearest))), (fabs $a)>.Steps>;
  def D2F_#mode#_ftz : Rewrite<(Named<"d2f_" # mode # "_ftz">.Is $a), (flushed (Named<"d2f_" # mode>.Is $a))>;

  foreach count = 1...3 in foreach name = [["rcp", "sqrt"], ["add", "mul", "div"], ["fma"]][!sub(count, 1)] in
    def !toupper(name)#_#mode#_ftz : Rewrite<Applied<Named<name # "_" # mode # "_ftz_f">.Is, !listsplat(f32, count)>.Is,
                                             (flushed OnFlushed<Named<name # "_" # mode # "_f">.Is, count>.Is)>;
}
