// LLVM's own intrinsics, but for those that are operations of the IR.

defvar T0 = MatchType<0>;

foreach name = ["nearbyint", "roundeven"] in defm int_#name : AliasOf<frint, [anyfloat], [T0]>;
defm int_minimumnum : AliasOf<fminnum, [anyfloat], [T0, T0]>;
defm int_maximumnum : AliasOf<fmaxnum, [anyfloat], [T0, T0]>;
foreach size = ["l", "ll"] in {
  defm int_#size#round : Alias<[anyint], [anyfloat], (fp_to_sint (fround $a))>;
  defm int_#size#rint : Alias<[anyint], [anyfloat], (fp_to_sint (frint $a))>;
}
defm int_convert_from_fp16 : Alias<[anyfloat], [i16], (fpextend (f16 (bitconvert $a)))>;
defm int_convert_to_fp16 : Alias<[i16], [anyfloat], (bitconvert (f16 (fpround $a)))>;
defm int_sincos : Alias<[anyfloat, T0], [T0], (pair (inherit (fsin $a)), (inherit (fcos $a)))>;
defm int_sincospi : Alias<[anyfloat, T0], [T0], (pair (inherit (fsinpi $a)), (inherit (fcospi $a)))>;

// Both parts have the number's sign, and an infinity's fraction is zero.
defm int_modf : AliasSteps<[anyfloat, T0], [T0], [
  (set $whole, (ftrunc $a)),
  (pair (fcopysign (select (fcmp_oeq $a, $whole), FP<"0">, (fsub $a, $whole)), $a), $whole)]>;

// Sets $significand, in [0.5, 1), and $exponent, which is 0 for a zero, an infinity and a NaN.
defvar FindExponent = [
  (set $is_tiny, (fcmp_olt (fabs $a), (least_normal $a))),
  (set $bits, (bitconvert (select $is_tiny, (fmul $a, (two_to_the (fraction_bits $a))), $a))),
  (set $bias, (exponent_bias $a)),
  (set $field, (and (srl $bits, (fraction_bits $a)), (add (add $bias, $bias), 1))),
  (set $is_ordinary, (icmp_ult (sub $field, 1), (add $bias, $bias))),
  (set $step, (select $is_ordinary, (sub $field, (sub $bias, 1)), 0)),
  (set $exponent, (select (and $is_tiny, $is_ordinary), (sub $step, (fraction_bits $a)), $step))];
defvar Split = FindExponent # [(set $significand, (bitconvert (sub $bits, (shl $step, (fraction_bits $a)))))];
defm int_frexp : AliasSteps<[anyfloat, anyint], [T0], Split # [(pair $significand, (sext_or_trunc $exponent))]>;

def within : PatFrag<(ops node:$n, node:$most), (smin (smax node:$n, (ineg node:$most)), $most)>;
def biased_power : PatFrag<(ops node:$n, node:$a), (bitconvert (shl (add node:$n, (exponent_bias node:$a)), (fraction_bits $a)))>;
def int_ldexp : Intrinsic<[anyfloat], [T0, anyint], [IntrNoMem, IntrFollowsMode]>;
// The exponent goes into the significand in two halves, so that only the last product rounds.
class Ldexp<dag amount> : RewriteSteps<(int_ldexp $a, $b), Split # [
  (set $sum, (i32 (add amount, (sext_or_trunc $exponent)))),
  (set $total, (sext_or_trunc (within $sum, (add (add (exponent_bias $a), (fraction_bits $a)), 2)))),
  (set $half, (sra $total, 1)),
  (fmul (fmul $significand, (biased_power $half, $a)), (biased_power (sub $total, $half), $a))]>;
defvar FarEnough = (shl (exponent_bias $a), 2);
def LDEXP_NARROW : Ldexp<(within (sext $b), FarEnough)>;
def LDEXP : Ldexp<(sext_or_trunc (within $b, FarEnough))>, When<[(icmp_uge (bit_width $b), 32)]>;

// LLVM leaves the roundings open. A known power is made by squaring, and powi.times is $p * $a ^ $n.
def int_powi : Intrinsic<[anyfloat], [T0, anyint], Pure>;
def int_dagsel_powi_times : Intrinsic<[anyfloat], [T0, T0, anyint], Pure>;
defvar IsOdd = (icmp_ne (and $n, 1), 0);
defvar Square = (inherit (fmul $a, $a));
let Phases = ["alias"] in {
  def POWI_0 : Rewrite<(int_powi $a, 0), (COPY FP<"1">)>;
  def POWI_1 : Rewrite<(int_powi $a, 1), (COPY $a)>;
  def POWI_MINUS_1 : Rewrite<(int_powi $a, -1), (inherit (fdiv FP<"1">, $a))>;
  def POWI_NEGATIVE : Rewrite<(int_powi $a, imm:$n), (inherit (fdiv FP<"1">, (inherit (int_powi $a, (ineg $n)))))>,
                      When<[(icmp_sgt (ineg $n), 0)]>;
  def POWI_ODD : Rewrite<(int_powi $a, imm:$n), (inherit (int_dagsel_powi_times $a, Square, (srl $n, 1)))>,
                 When<[IsOdd, (icmp_sgt $n, 1)]>;
  def POWI_EVEN : Rewrite<(int_powi $a, imm:$n), (inherit (int_powi Square, (sra $n, 1)))>, When<[(not IsOdd)]>;
  def POWI_TIMES_1 : Rewrite<(int_dagsel_powi_times $p, $a, 1), (inherit (fmul $p, $a))>;
  def POWI_TIMES_ODD : Rewrite<(int_dagsel_powi_times $p, $a, imm:$n),
                               (inherit (int_dagsel_powi_times (inherit (fmul $p, $a)), Square, (srl $n, 1)))>, When<[IsOdd]>;
  def POWI_TIMES_EVEN : Rewrite<(int_dagsel_powi_times $p, $a, imm:$n), (inherit (int_dagsel_powi_times $p, Square, (srl $n, 1)))>,
                        When<[(not IsOdd), (icmp_ne $n, 0)]>;
  // The conversion may round an odd exponent to an even one, so the sign is settled apart.
  def POWI : RewriteSteps<(int_powi $a, $n), [
    (set $size, (fpow (fabs $a), (sint_to_fp $n))),
    (select (i1 (zext_or_trunc $n)), (fcopysign $size, $a), $size)]>;
}

defm int_ptrmask : AliasSteps<[anyptr], [T0, anyint], [
  (set $address, (ptrtoint $a)),
  (ptradd $a, (sub (and $address, $b), $address))]>;

// Preparation reads these before it drops them.
foreach name = ["start", "end"] in defm int_lifetime_#name : Alias<[], [anyptr], (nothing), []>;

// Hints round a value, and questions that have a safe answer.
foreach name = ["expect", "expect_with_probability", "ssa_copy", "annotation", "ptr_annotation", "launder_invariant_group",
                "strip_invariant_group"] in
  defm int_#name : Alias<[untyped], [T0, vararg], (COPY $a)>;
defm int_is_constant : Alias<[i1], [untyped], (COPY 0)>;
defm int_allow_ubsan_check : Alias<[i1], [i8], (COPY -1)>;
defm int_objectsize : Alias<[anyint], [anyptr, i1, vararg], (select $b, 0, -1), [IntrNoMem, ImmArg<ArgIndex<1>>]>;

// Null says that it is not known.
foreach name = ["return", "frame"] in defm int_#name#address : Meaning<[anyptr], [i32], (inttoptr 0)>;

// Fixed point. $c bits of each value are its fraction, and a product is rounded down.
foreach sign = ["s", "u"] in {
  defvar isSigned = !eq(sign, "s");
  defvar product = [
    (set $high, (!if(isSigned, mulhs, mulhu) $a, $b)),
    (set $is_all, (icmp_eq $c, (bit_width $a))),
    (set $scale, (urem (zext_or_trunc $c), (bit_width $a))),
    (set $result, (select $is_all, $high, (fshr $high, (mul $a, $b), $scale)))];
  defvar fits = !if(isSigned, (icmp_eq (sra $high, $scale), (sign_of $result)), (icmp_eq (srl $high, $scale), 0));
  defvar bound = !if(isSigned, (xor (sign_of $high), (srl -1, 1)), (COPY -1));
  defvar properties = [IntrNoMem, ImmArg<ArgIndex<2>>];
  defm int_#sign#mul_fix : AliasSteps<[anyint], [T0, T0, i32], product # [(COPY $result)], properties>;
  defm int_#sign#mul_fix_sat
    : AliasSteps<[anyint], [T0, T0, i32], product # [(select $is_all, $result, (select fits, $result, bound))], properties>;
}

// A target that selects dagsel.alloca, which takes a size and an alignment, has a stack that grows as a function runs.
// On any other there is nothing to give back.
def int_dagsel_alloca : Intrinsic<[ptr5], [anyint, i32], [IntrHasSideEffects, IntrDivergent, ImmArg<ArgIndex<1>>]>;
defm int_stacksave : Meaning<[anyptr], [], (inttoptr 0), [IntrHasSideEffects]>;
defm int_stackrestore : Meaning<[], [anyptr], (nothing), [IntrHasSideEffects]>;

// These need control flow, the data layout or a step for each lane, so ir/passes has their meanings. dagsel.va.arg is the instruction va_arg.
foreach name = ["load", "gather", "expandload"] in def int_masked_#name : Intrinsic<[untyped], [anyptr, vararg], [IntrReadMem]>;
foreach name = ["store", "scatter", "compressstore"] in
  def int_masked_#name : Intrinsic<[], [untyped, anyptr, vararg], [IntrWriteMem]>;
def int_experimental_cttz_elts : Intrinsic<[anyint], [anyint, i1], Pure>;
def int_experimental_vector_extract_last_active : Intrinsic<[untyped], [untyped, anyint, T0], Pure>;
def int_vector_extract : Intrinsic<[untyped], [untyped, i64], [IntrNoMem, ImmArg<ArgIndex<1>>]>;
def int_vector_insert : Intrinsic<[untyped], [T0, untyped, i64], [IntrNoMem, ImmArg<ArgIndex<2>>]>;
def int_vector_reverse : Intrinsic<[untyped], [T0], Pure>;
foreach way = ["", "_left", "_right"] in def int_vector_splice#way : Intrinsic<[untyped], [T0, T0, i32], [IntrNoMem, ImmArg<ArgIndex<2>>]>;
foreach factor = 2...8 in {
  def int_vector_interleave#factor : Intrinsic<[untyped], [untyped] # !listsplat(MatchType<1>, !sub(factor, 1)), Pure>;
  def int_vector_deinterleave#factor : Intrinsic<[untyped], [untyped], Pure>;
}
foreach name = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"] in
  def int_vp_reduce_#name : Intrinsic<[anyint], [T0, anyint, anyint, i32], Pure>;
foreach name = ["add", "mul", "min", "max", "minimum", "maximum"] in
  def int_vp_reduce_f#name : Intrinsic<[anyfloat], [T0, anyfloat, anyint, i32], Pure>;
def int_stepvector : Intrinsic<[anyint], [], Pure>;
def int_get_active_lane_mask : Intrinsic<[anyint], [anyint, MatchType<1>], Pure>;
def int_va_start : Intrinsic<[], [anyptr], [], "llvm.va_start">;
def int_va_copy : Intrinsic<[], [anyptr, T0], [], "llvm.va_copy">;
def int_va_end : Intrinsic<[], [anyptr], [], "llvm.va_end">;
def int_dagsel_va_arg : Intrinsic<[untyped], [anyptr]>;
def VA_END : Rewrite<(int_va_end $a), (nothing)>, InPhases<["alias"]>;

defm int_ubsantrap : Alias<[], [vararg], (trap), [IntrNoReturn]>;
// It stops for a debugger, and the thread goes on afterwards. Like LLVM, a target without such an instruction traps.
defm int_debugtrap : Meaning<[], [], (trap), [IntrHasSideEffects]>;

// No rule has these. Without their records, their last words would be read as suffixes.
foreach name = ["memcpy_element_unordered_atomic", "memmove_element_unordered_atomic"] in
  def int_#name : Intrinsic<[], [anyptr, anyptr, anyint, i32]>;
