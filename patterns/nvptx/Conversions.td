// Conversions between integers and floats of every width.

class Cvt<string sign, Ty d, Ty a, int width = d.RC.Size> {
  Instruction Is = !cast<Instruction>("CVT_" # sign # width # "_" # sign # a.Bits);
}

foreach narrow = StoredInts in foreach wide = Ints in if !lt(narrow.Bits, wide.Bits) then {
  defvar up = wide.Name # "_" # narrow.Name;
  def ZEXT_#up : Pat<(wide.VT (zext narrow.VT:$a)), (Cvt<"u", wide, narrow>.Is $a)>;
  def SEXT_#up : Pat<(wide.VT (sext narrow.VT:$a)), (Cvt<"s", wide, narrow>.Is $a)>;
  defvar shares = !eq(narrow.RC, wide.RC);
  defvar whole = !if(!eq(narrow, I8), I16, narrow);
  if shares then {
    def ANYEXT_#up : Pat<(wide.VT (anyext narrow.VT:$a)), (COPY $a)>;
    def TRUNC_#narrow.Name#_#wide.Name : Pat<(narrow.VT (trunc wide.VT:$a)), (COPY $a)>;
  } else {
    def ANYEXT_#up : Pat<(wide.VT (anyext narrow.VT:$a)), (Cvt<"u", wide, whole>.Is $a)>;
    def TRUNC_#narrow.Name#_#wide.Name : Pat<(narrow.VT (trunc wide.VT:$a)), (Cvt<"u", whole, wide>.Is $a)>;
  }

  // In one register: cvt reads only the low bits of a source that is wider than its type.
  defvar spare = !sub(wide.Bits, narrow.Bits);
  defvar in_register = PatFrags<(ops node:$a), [(sext (narrow.VT (trunc node:$a))), (sra (shl node:$a, spare), spare)]>;
  def SEXT_INREG_#up : Operation<"cvt." # wide.Math # "." # narrow.Math, in_register, wide, [wide]>;
}

// A predicate is no register to cvt.
foreach type = StoredInts in {
  defvar name = !if(!eq(type, I8), "i16", type.Name);
  defvar selp = !cast<Instruction>("SELP_" # type.Name # "_ii");
  def ZEXT_#type.Name#_i1 : Pat<(type.VT (zext_or_anyext i1:$a)), (selp 1, 0, $a)>;
  def SEXT_#type.Name#_i1 : Pat<(type.VT (sext i1:$a)), (selp -1, 0, $a)>;
  def TRUNC_i1_#type.Name
    : Pat<(i1 (trunc type.VT:$a)),
          (!cast<Instruction>("SETP_ne_" # name # "_ri") (!cast<Instruction>("AND_" # name # "_ri") $a, 1), 0)>;
}

defm CVT_f32_f16 : Forms<"cvt.f32.f16", fpextend, F32, [F16], Unary>;
defm CVT_f64_f16 : Forms<"cvt.f64.f16", fpextend, F64, [F16], Unary>;
defm CVT_f64_f32 : Flushing<"cvt{ftz}.f64.f32", fpextend, F64, [F32], Unary>;
defm CVT_f16_f32 : Flushing<"cvt.rn{ftz}.f16.f32", fpround, F16, [F32], Unary>;
defm CVT_f16_f64 : Forms<"cvt.rn.f16.f64", fpround, F16, [F64], Unary>;
defm CVT_f32_f64 : Flushing<"cvt.rn{ftz}.f32.f64", fpround, F32, [F64], Unary, F32>;

// cvt flushes only f32.
multiclass Convert<string text, SDPatternOperator operator, Ty d, Ty a> {
  defm "" : Flushing<text, operator, d, [a], Unary, !if(!eq(a, F32), F32, F64)>;
}

class Rounding<string mode, SDNode operator, string intrinsic> {
  string Mode = mode;
  SDNode Node = operator;
  string Intrinsic = intrinsic;
}
defvar Roundings = [Rounding<"rz", ftrunc, "trunc">, Rounding<"rn", frint, "round">, Rounding<"rm", ffloor, "floor">,
                    Rounding<"rp", fceil, "ceil">];

foreach rounding = Roundings in {
  defvar text = "cvt." # rounding.Mode # "i";
  foreach type = Floats in
    defm ROUND_#rounding.Mode#_#type.Name : Convert<text # "{ftz}." # type.Math # "." # type.Math, rounding.Node, type, type>;
  let Predicates = [FlushF32] in
    defm NVVM_ROUND_#rounding.Mode#_f32 : Keeping<rounding.Intrinsic # ".f", "ROUND_" # rounding.Mode, F32>;
  defm NVVM_ROUND_#rounding.Mode#_f32_ftz : Intrinsic<text # ".ftz.f32.f32", rounding.Intrinsic # ".ftz.f", F32, [F32]>;
}

foreach float = Floats in foreach integer = StoredInts in foreach sign = ["s", "u"] in {
  defvar type = sign # integer.Bits;
  defvar plain = !cast<SDNode>("fp_to_" # sign # "int");
  defvar saturating = !cast<SDNode>("fp_to_" # sign # "int_sat");
  defvar types = "." # type # "." # float.Math;
  defvar name = type # "_" # float.Name;
  defm CVT_#float.Name#_#type
    : Forms<"cvt.rn." # float.Math # "." # type, !cast<SDNode>(sign # "int_to_fp"), float, [integer], Unary>;

  // cvt always saturates. It takes a NaN to 0, as the IR asks, except from f64 or to 64 bits.
  // Toward zero a denormal gives 0 anyway, so there is no twin.
  defvar nanIsZero = !and(!ne(float, F64), !ne(integer, I64));
  defvar either = !if(nanIsZero, PatFrags<(ops node:$a), [(plain node:$a), (saturating node:$a)]>, plain);
  defm CVT_rz_#name : Forms<"cvt.rzi" # types, either, integer, [float], Unary>;
  if !not(nanIsZero) then
    def : Semantics<!cast<Instruction>("CVT_rz_" # name # "_r"),
                    [(set integer.VT:$d, (select (fcmp_uno float.VT:$a, float.VT:$a), (undef), (saturating float.VT:$a)))]>;
  if !not(nanIsZero) then
    def CVT_SAT_#name
      : Pat<(integer.VT (saturating float.VT:$a)),
            (!cast<Instruction>("SELP_" # integer.Name # "_ir") 0, (!cast<Instruction>("CVT_rz_" # name # "_r") $a),
                                                                (!cast<Instruction>("SETP_uno_" # float.Name # "_rr") $a, $a))>;
  foreach rounding = !tail(Roundings) in
    defm CVT_#rounding.Mode#_#name : Convert<"cvt." # rounding.Mode # "i{ftz}" # types,
                                             PatFrag<(ops node:$a), (plain (rounding.Node node:$a))>, integer, float>;
}

// NVVM's names for the integers are C's.
foreach mode = ["rn", "rz", "rm", "rp"] in {
  foreach names = [["i", "s32"], ["ui", "u32"], ["ll", "s64"], ["ull", "u64"]] in {
    defvar c = names[0];
    defvar type = names[1];
    defvar integer = !cast<Ty>("I" # !substr(type, 1));
    defvar text = "cvt." # mode;
    defm NVVM_CVT_#mode#_f32_#type : Intrinsic<text # ".f32." # type, c # "2f." # mode, F32, [integer]>;
    defm NVVM_CVT_#mode#_f64_#type : Intrinsic<text # ".f64." # type, c # "2d." # mode, F64, [integer]>;
    defm NVVM_CVT_#mode#_#type#_f32 : Intrinsic<text # "i." # type # ".f32", "f2" # c # "." # mode, integer, [F32]>;
    defm NVVM_CVT_#mode#_#type#_f32_ftz
      : Intrinsic<text # "i.ftz." # type # ".f32", "f2" # c # "." # mode # ".ftz", integer, [F32]>;
    defm NVVM_CVT_#mode#_#type#_f64 : Intrinsic<text # "i." # type # ".f64", "d2" # c # "." # mode, integer, [F64]>;
  }
  defm NVVM_CVT_#mode#_f32_f64 : Intrinsic<"cvt." # mode # ".f32.f64", "d2f." # mode, F32, [F64]>;
  defm NVVM_CVT_#mode#_f32_f64_ftz : Intrinsic<"cvt." # mode # ".ftz.f32.f64", "d2f." # mode # ".ftz", F32, [F64]>;
}
defm NVVM_CVT_f16_f32 : Intrinsic<"cvt.rn.f16.f32", "f2h.rn", I16, [F32]>;
defm NVVM_CVT_f16_f32_ftz : Intrinsic<"cvt.rn.ftz.f16.f32", "f2h.rn.ftz", I16, [F32]>;
defm NVVM_SAT_f32 : Intrinsic<"cvt.sat.f32.f32", "saturate.f", F32, [F32]>;
defm NVVM_SAT_f32_ftz : Intrinsic<"cvt.ftz.sat.f32.f32", "saturate.ftz.f", F32, [F32]>;
defm NVVM_SAT_f64 : Intrinsic<"cvt.sat.f64.f64", "saturate.d", F64, [F64]>;
