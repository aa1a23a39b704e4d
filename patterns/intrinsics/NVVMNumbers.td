// NVIDIA's intrinsics that compute with their arguments alone.

// NVVM's letter for a type.
class Letter<string text, ValueType type> {
  string Text = text;
  ValueType Type = type;
}
defvar FloatLetters = [Letter<"f", f32>, Letter<"d", f64>];
defvar HalfLetters = [Letter<"f16", f16>, Letter<"f16x2", v2f16>];

// Integers.
foreach size = [Letter<"s", i16>, Letter<"i", i32>, Letter<"ll", i64>] in {
  defvar t = size.Type;
  defm int_nvvm_mulhi_#size.Text : NameOf<mulhs, [t], [t, t]>;
  defm int_nvvm_mulhi_u#size.Text : NameOf<mulhu, [t], [t, t]>;
  defm int_nvvm_abs_#size.Text : AliasOf<abs, [t], [t]>;
  foreach name = ["min", "max"] in {
    defm int_nvvm_#name#_#size.Text : AliasOf<!cast<SDNode>("s" # name), [t], [t, t]>;
    defm int_nvvm_#name#_u#size.Text : AliasOf<!cast<SDNode>("u" # name), [t], [t, t]>;
  }
  if !ne(t, i16) then {
    defm int_nvvm_clz_#size.Text : Alias<[i32], [t], (zext_or_trunc (ctlz $a))>;
    defm int_nvvm_popc_#size.Text : Alias<[i32], [t], (zext_or_trunc (ctpop $a))>;
    defm int_nvvm_brev#t.Size : AliasOf<bitreverse, [t], [t]>;
    defm int_nvvm_rotate_b#t.Size : Alias<[t], [t, i32], (fshl $a, $a, (zext_or_trunc $b))>;
  }
}
defm int_nvvm_rotate_right_b64 : Alias<[i64], [i64, i32], (fshr $a, $a, (zext $b))>;
defm int_nvvm_swap_lo_hi_b64 : Alias<[i64], [i64], (fshl $a, $a, 32)>;

foreach sign = ["", "u"] in {
  defvar back = !if(!empty(sign), sra, srl);
  defvar less = !if(!empty(sign), icmp_slt, icmp_ult);
  defm int_nvvm_mul24_#sign#i : Meaning<[i32], [i32, i32], (mul (back (shl $a, 8), 8), (back (shl $b, 8), 8))>;
  defm int_nvvm_sad_#sign#i : Meaning<[i32], [i32, i32, i32], (add (select (less $a, $b), (sub $b, $a), (sub $a, $b)), $c)>;
}

// Each digit of $c picks a byte of the other two, or with its top bit that byte's sign.
class PermutedByte<int place> {
  defvar digit = (srl $c, !mul(place, 4));
  defvar word = (srl (select (icmp_eq (and digit, 4), 0), $a, $b), (shl (and digit, 3), 3));
  dag Is = (shl (and (select (icmp_eq (and digit, 8), 0), word, (sra (shl word, 24), 31)), 255), !mul(place, 8));
}
defm int_nvvm_prmt : Meaning<[i32], [i32, i32, i32],
                             (or (or PermutedByte<0>.Is, PermutedByte<1>.Is), (or PermutedByte<2>.Is, PermutedByte<3>.Is))>;
foreach first = ["s", "u"] in foreach second = ["s", "u"] in
  defm int_nvvm_idp4a_#first#_#second : Meaning<[i32], [i32, i32, i32], !foldl((COPY $c), [24, 16, 8, 0], sum, up, (add sum,
    (mul (!if(!eq(first, "s"), sra, srl) (shl $a, up), 24), (!if(!eq(second, "s"), sra, srl) (shl $b, up), 24))))>;

// Bits of floats.
defm int_nvvm_bitcast_f2i : AliasOf<bitconvert, [i32], [f32]>;
defm int_nvvm_bitcast_i2f : AliasOf<bitconvert, [f32], [i32]>;
defm int_nvvm_bitcast_d2ll : AliasOf<bitconvert, [i64], [f64]>;
defm int_nvvm_bitcast_ll2d : AliasOf<bitconvert, [f64], [i64]>;
defm int_nvvm_lohi_i2d : Meaning<[f64], [i32, i32], (bitconvert (i64 (or (zext $a), (shl (zext $b), 32))))>;
defm int_nvvm_d2i_lo : Meaning<[i32], [f64], (trunc (i64 (bitconvert $a)))>;
defm int_nvvm_d2i_hi : Meaning<[i32], [f64], (trunc (srl (i64 (bitconvert $a)), 32))>;
defm int_nvvm_h2f : Alias<[f32], [i16], (fpextend (f16 (bitconvert $a)))>;

// Floats. A name without `.ftz` keeps denormals in any mode, and one with it flushes those of f32.
defvar Keeps = [IntrNoMem, IntrKeepsDenormals];
// It works on the bits, so the hardware's mode has no part in it.
def flushed : PatFrag<(ops node:$a), (select (IsFPClass<144> node:$a), (fcopysign FP<"0">, $a), $a)>;

class OnFlushed<SDPatternOperator operator, int count> {
  dag Is = !dag(operator, [(flushed $a), (flushed $b), (flushed $c)][!range(count)], ?);
}
// The twin with `.ftz` of an operation on f32.
multiclass FlushingTwin<SDPatternOperator operator, int count> {
  defm "" : Meaning<[f32], !listsplat(f32, count), (flushed OnFlushed<operator, count>.Is)>;
}

// It is the operation where the function keeps denormals. Elsewhere it stays, for a target that can keep them there.
multiclass KeepingRewrites<SDPatternOperator operator, dag call> {
  defvar plain = (inherit !setdagop(call, operator));
  def _alias : Rewrite<call, plain>, InPhases<["alias"]>, When<[(keeps_denormals $a)]>;
  def _meaning : Rewrite<call, plain>;
}
multiclass KeepingAlias<SDPatternOperator operator, ValueType type, int count = 1> {
  def "" : Intrinsic<[type], !listsplat(type, count), Keeps>;
  defm "" : KeepingRewrites<operator, Applied<!cast<Intrinsic>(NAME), !listsplat(type, count)>.Is>;
}

defm int_nvvm_fabs : AliasOf<fabs, [anyfloat], [T0]>;
def int_nvvm_fabs_ftz : Intrinsic<[anyfloat], [T0], Pure>;
def int_nvvm_fabs_ftz_meaning : Rewrite<(int_nvvm_fabs_ftz f32:$a), (fabs (flushed $a))>;
defm int_nvvm_sqrt_f : AliasOf<fsqrt, [f32], [f32]>;

// NVVM's `round` takes ties to even.
class Direction<string mode, string name, SDNode operation> {
  string Mode = mode;
  string Name = name;
  SDNode Operation = operation;
}
defvar Directions = [Direction<"rn", "round", frint>, Direction<"rz", "trunc", ftrunc>, Direction<"rm", "floor", ffloor>,
                     Direction<"rp", "ceil", fceil>];
foreach direction = Directions in {
  foreach float = FloatLetters in defm int_nvvm_#direction.Name#_#float.Text : KeepingAlias<direction.Operation, float.Type>;
  defm int_nvvm_#direction.Name#_ftz_f : FlushingTwin<direction.Operation, 1>;
}

foreach name = ["min", "max"] in {
  defvar number = !cast<SDNode>("f" # name # "num");
  foreach float = FloatLetters # HalfLetters in {
    defm int_nvvm_f#name#_#float.Text : KeepingAlias<number, float.Type, 2>;
    if !ne(float.Type, f64) then
      defm int_nvvm_f#name#_nan_#float.Text : KeepingAlias<!cast<SDNode>("f" # name # "imum"), float.Type, 2>;
  }
  defm int_nvvm_f#name#_ftz_f : FlushingTwin<number, 2>;
}
foreach half = HalfLetters in defm int_nvvm_fma_rn_#half.Text : KeepingAlias<fma, half.Type, 3>;

def saturated : PatFrag<(ops node:$a), (select (fcmp_ogt node:$a, FP<"0">), (fminnum $a, FP<"1">), FP<"0">)>;
foreach float = FloatLetters in defm int_nvvm_saturate_#float.Text : Meaning<[float.Type], [float.Type], (saturated $a), Keeps>;
defm int_nvvm_saturate_ftz_f : FlushingTwin<saturated, 1>;

// Arithmetic that states its rounding. Only rounding to the nearest has a meaning in plain operations.
def reciprocal : PatFrag<(ops node:$a), (fdiv FP<"1">, node:$a)>;
multiclass Directed<SDPatternOperator operator, int count> {
  foreach float = FloatLetters in {
    defvar params = !listsplat(float.Type, count);
    defm _rn_#float.Text : Meaning<[float.Type], params, Applied<operator, params>.Is, Keeps>;
    foreach mode = ["rz", "rm", "rp"] in def _#mode#_#float.Text : Intrinsic<[float.Type], params, Keeps>;
  }
  defm _rn_ftz_f : FlushingTwin<operator, count>;
  foreach mode = ["rz", "rm", "rp"] in def _#mode#_ftz_f : Intrinsic<[f32], !listsplat(f32, count), Pure>;
}
defm int_nvvm_add : Directed<fadd, 2>;
defm int_nvvm_mul : Directed<fmul, 2>;
defm int_nvvm_div : Directed<fdiv, 2>;
defm int_nvvm_fma : Directed<fma, 3>;
defm int_nvvm_rcp : Directed<reciprocal, 1>;
defm int_nvvm_sqrt : Directed<fsqrt, 1>;

// Approximations.
foreach names = [["lg2", "log2"], ["sin", "sin"], ["cos", "cos"], ["sqrt", "sqrt"], ["rsqrt", "rsqrt"]] in {
  defvar operation = !cast<SDNode>("f" # names[1] # "_approx");
  defvar stem = "int_nvvm_" # names[0] # "_approx";
  defm stem#_f : KeepingAlias<operation, f32>;
  defm stem#_ftz_f : FlushingTwin<operation, 1>;
  def : Spelling<operation, !cast<Intrinsic>(stem # "_f")>;
}
def int_nvvm_ex2_approx : Intrinsic<[anyfloat], [T0], Keeps>;
defm int_nvvm_ex2_approx : KeepingRewrites<fexp2_approx, (int_nvvm_ex2_approx f32:$a)>;
def : Spelling<fexp2_approx, int_nvvm_ex2_approx>;
def int_nvvm_ex2_approx_ftz : Intrinsic<[anyfloat], [T0], Pure>;
def int_nvvm_ex2_approx_ftz_meaning : Rewrite<(int_nvvm_ex2_approx_ftz f32:$a), (flushed (fexp2_approx $a))>;

def rough_quotient : PatFrag<(ops node:$a, node:$b), (Flags<"afn"> (fdiv node:$a, node:$b))>;
defm int_nvvm_rcp_approx_ftz_f : Meaning<[f32], [f32], (flushed (rough_quotient FP<"1">, (flushed $a)))>;
defm int_nvvm_rcp_approx_ftz_d : Meaning<[f64], [f64], (flushed (reciprocal (flushed $a)))>;
defm int_nvvm_rsqrt_approx_d : Meaning<[f64], [f64], (reciprocal (fsqrt $a)), Keeps>;
defm int_nvvm_rsqrt_approx_ftz_d : Meaning<[f64], [f64], (reciprocal (fsqrt (flushed $a)))>;
defm int_nvvm_div_full : Meaning<[f32], [f32, f32], (fdiv $a, $b), Keeps>;
defm int_nvvm_div_full_ftz : FlushingTwin<fdiv, 2>;
// A rough reciprocal may read a denormal as zero, so a tiny divisor is scaled up, with the dividend.
defvar DivisorScale = (select (fcmp_olt (fabs $b), FP<"0x1p-126">), (f32 FP<"0x1p24">), FP<"1">);
defm int_nvvm_div_approx_f : Meaning<[f32], [f32, f32], (rough_quotient (fmul $a, DivisorScale), (fmul $b, DivisorScale)), Keeps>;
defm int_nvvm_div_approx_ftz_f : FlushingTwin<rough_quotient, 2>;

// Conversions. The integers have C's names.
foreach integer = [Letter<"i", i32>, Letter<"ui", i32>, Letter<"ll", i64>, Letter<"ull", i64>] in {
  defvar sign = !if(!eq(!substr(integer.Text, 0, 1), "u"), "u", "s");
  defvar t = integer.Type;
  foreach float = FloatLetters in foreach direction = Directions in {
    defvar mode = direction.Mode;
    defvar from = "int_nvvm_" # integer.Text # "2" # float.Text # "_" # mode;
    if !eq(mode, "rn") then defm from : Meaning<[float.Type], [t], (!cast<SDNode>(sign # "int_to_fp") $a)>;
    else def from : Intrinsic<[float.Type], [t], Pure>;

    // From a double, or to 64 bits, PTX takes a NaN to the top bit alone.
    defvar saturating = (!cast<SDNode>("fp_to_" # sign # "int_sat") (direction.Operation node:$a));
    defvar converted = PatFrag<(ops node:$a), !if(!and(!eq(t, i32), !eq(float.Type, f32)), saturating,
      (select (fcmp_uno node:$a, $a), !shl(1, !sub(t.Size, 1)), saturating))>;
    defvar to = "int_nvvm_" # float.Text # "2" # integer.Text # "_" # mode;
    // Toward zero or the nearest, a denormal gives 0 anyway.
    defm to : Meaning<[t], [float.Type], (converted $a), !if(!or(!eq(mode, "rn"), !eq(mode, "rz")), Pure, Keeps)>;
    if !eq(float.Type, f32) then defm to#_ftz : Meaning<[t], [f32], (converted (flushed $a))>;
  }
}
defm int_nvvm_d2f_rn : Meaning<[f32], [f64], (fpround $a), Keeps>;
defm int_nvvm_d2f_rn_ftz : Meaning<[f32], [f64], (flushed (fpround $a))>;
foreach mode = ["rz", "rm", "rp"] in {
  def int_nvvm_d2f_#mode : Intrinsic<[f32], [f64], Keeps>;
  def int_nvvm_d2f_#mode#_ftz : Intrinsic<[f32], [f64], Pure>;
}
// A denormal f32 rounds to a zero half, flushed or not.
foreach name = ["f2h_rn", "f2h_rn_ftz"] in
  defm int_nvvm_#name : Meaning<[i16], [f32], (bitconvert (f16 (fpround $a))), [IntrNoMem, IntrKeepsHalfDenormals]>;
