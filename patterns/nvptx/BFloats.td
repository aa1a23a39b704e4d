// Arithmetic on bfloats, which takes no immediates and keeps denormals. What a processor lacks goes through f32.

foreach type = [BF16, BF16x2] in {
  defvar name = type.Name;
  defvar suffix = "." # type.Math;
  let Needs = [SM<80>] in {
    defm FMA_#name : Uniform<"fma.rn" # suffix, fused, type, ["rrr"]>;
    defm FNEG_#name : Uniform<"neg" # suffix, fneg, type, Unary>;
    defm FABS_#name : Uniform<"abs" # suffix, fabs, type, Unary>;
    defm FMIN_#name : Uniform<"min" # suffix, fminnum, type, ["rr"]>;
    defm FMAX_#name : Uniform<"max" # suffix, fmaxnum, type, ["rr"]>;
    defm FMIN_NAN_#name : Uniform<"min.NaN" # suffix, fminimum, type, ["rr"]>;
    defm FMAX_NAN_#name : Uniform<"max.NaN" # suffix, fmaximum, type, ["rr"]>;
  }
  defm name : FusedSubtract<type, [SM<80>], "", ["rrr"]>;
  let Needs = [SM<90>] in {
    defm FADD_RN_#name : Uniform<"add.rn" # suffix, fadd, type, ["rr"]>;
    defm FSUB_RN_#name : Uniform<"sub.rn" # suffix, fsub, type, ["rr"]>;
    defm FMUL_RN_#name : Uniform<"mul.rn" # suffix, fmul, type, ["rr"]>;
  }

  // Before that, each is an fma with 1, -1 or -0.
  defvar fma = !cast<Instruction>("FMA_" # name # "_rrr");
  def MOV_#name#_bits : PTX<(outs type.RC:$d), (ins i32imm:$a), "mov." # type.Move # " $d, $a;">;
  defvar mov = !cast<Instruction>("MOV_" # name # "_bits");
  defvar lanes = !if(!eq(type, BF16), 1, 0x10001);
  let Predicates = [SM<80>, Before<90>] in {
    def FADD_BY_FMA_#name : Pat<(fadd type.VT:$a, $b), (fma $a, (mov !mul(0x3f80, lanes)), $b)>;
    def FSUB_BY_FMA_#name : Pat<(fsub type.VT:$a, $b), (fma $b, (mov !mul(0xbf80, lanes)), $a)>;
    def FMUL_BY_FMA_#name : Pat<(fmul type.VT:$a, $b), (fma $a, $b, (mov !mul(0x8000, lanes)))>;
  }
  let Needs = [SM<90>] in defm ATOM_ADD : Atomic<"add.noftz" # suffix, AtomicNode<"fadd">, type, Unary>;
}

let Needs = [SM<80>] in {
  let TSFlags = 71 in defm CVT_f32_bf16 : Forms<"cvt.f32.bf16", fpextend, F32, [BF16], Unary>;
  defm CVT_bf16_f32 : Forms<"cvt.rn.bf16.f32", fpround, BF16, [F32], Unary>;
  // The first operand goes to the high half.
  defvar both = PatFrag<(ops node:$a, node:$b), (build_vector2 (OneUse<fpround, 1> node:$b), (OneUse<fpround, 1> node:$a))>;
  defm CVT_v2bf16_f32 : Forms<"cvt.rn.bf16x2.f32", both, BF16x2, [F32, F32], ["rr"]>;
}

let Needs = [SM<90>] in {
  foreach names = FloatConditions in
    defm SETP_#names[0]#_bf16 : Forms<"setp." # names[1] # ".bf16", !cast<SDNode>("fcmp_" # names[0]), I1, [BF16, BF16], ["rr"]>;
  foreach rounding = Roundings in
    defm ROUND_#rounding.Mode#_bf16 : Uniform<"cvt." # rounding.Mode # "i.bf16.bf16", rounding.Node, BF16, Unary>;
  defm CVT_f64_bf16 : Forms<"cvt.f64.bf16", fpextend, F64, [BF16], Unary>;
  defm CVT_bf16_f64 : Forms<"cvt.rn.bf16.f64", fpround, BF16, [F64], Unary>;
  foreach integer = Ints in foreach sign = ["s", "u"] in {
    defvar type = sign # integer.Bits;
    defm CVT_bf16_#type : Forms<"cvt.rn.bf16." # type, !cast<SDNode>(sign # "int_to_fp"), BF16, [integer], Unary>;
    defm CVT_rz_#type#_bf16 : Forms<"cvt.rzi." # type # ".bf16", !cast<SDNode>("fp_to_" # sign # "int"), integer, [BF16], Unary>;
  }
}
