// Float arithmetic. The float options reach these rules as flags on the nodes, and ftz as a predicate.

multiclass FloatOp<string text, SDPatternOperator operator, list<string> forms, list<Ty> types = Floats # [F16x2]> {
  foreach type = types in
    defm _#type.Name : Flushing<text # "." # type.Math, operator, type, !listsplat(type, !size(forms[0])), forms>;
}

// ptxas may fuse a multiply and an add that state no rounding, so only those that may be contracted go without `.rn`.
defm FADD : FloatOp<"add{ftz}", Contractible<fadd>, Commuting>;
defm FSUB : FloatOp<"sub{ftz}", Contractible<fsub>, Ordered>;
// Given the chance, it also makes -x of x - 2 * x, which has the wrong zero.
defm FMUL : FloatOp<"mul{ftz}", Where<Contractible<fmul>, 2, "!doubles", "no factor of 2">, Commuting>;
defm FADD_RN : FloatOp<"add.rn{ftz}", fadd, Commuting>;
defm FSUB_RN : FloatOp<"sub.rn{ftz}", fsub, Ordered>;
defm FMUL_RN : FloatOp<"mul.rn{ftz}", fmul, Commuting>;

// These change one bit and flush nothing, so they have no twins.
foreach type = Floats # [F16x2] in {
  defvar isHalf = !ne(type.Math, type.Move);
  let TSFlags = !if(isHalf, 60, 0) in defm FNEG_#type.Name : Uniform<"neg." # type.Math, fneg, type, Unary>;
  let TSFlags = !if(isHalf, 65, 0) in defm FABS_#type.Name : Uniform<"abs." # type.Math, fabs, type, Unary>;
}
foreach type = [F32, F64] in
  defm COPYSIGN_#type.Name : Uniform<"copysign." # type.Math # " $d, $b, $a", fcopysign, type, Ordered>;

defvar product = OneUse<Contractible<fmul>>;
def fused : PatFrags<(ops node:$a, node:$b, node:$c),
                     [(fma node:$a, node:$b, node:$c), (Contractible<fadd> (product node:$a, node:$b), node:$c)]>;
defm FMA : FloatOp<"fma.rn{ftz}", fused, MultiplyAdd>;

// a * b - c and c - a * b are an fma with one operand negated, which costs nothing on the hardware.
multiclass FusedSubtract<Ty type, list<Predicate> mode, string twin, list<string> forms = MultiplyAdd> {
  defvar neg = !cast<Instruction>("FNEG_" # type.Name # "_r");
  let Predicates = mode in foreach form = forms in {
    defvar fma = !cast<Instruction>("FMA_" # type.Name # twin # "_" # form);
    defvar bIsImm = !eq(!substr(form, 1, 1), "i");
    defvar cIsImm = !eq(!substr(form, 2, 1), "i");
    defvar ab = (product type.VT:$a, !if(bIsImm, fpimm, node):$b);
    defvar c = (type.VT !if(cIsImm, fpimm, node):$c);
    def FMSUB_#NAME#_#form : Pat<(Contractible<fsub> ab, c), (fma $a, $b, !if(cIsImm, (negated_fp $c), (neg $c)))>;
    def FNMADD_#NAME#_#form
      : Pat<(Contractible<fsub> c, ab), !if(bIsImm, (fma $a, (negated_fp $b), $c), (fma (neg $a), $b, $c))>;
  }
}

foreach type = [F16, F16x2] in {
  defm type.Name#_ftz : FusedSubtract<type, [FlushF16], "_ftz", ["rrr"]>;
  defm type.Name : FusedSubtract<type, [KeepF16], "", ["rrr"]>;
}
defm "f32_ftz" : FusedSubtract<F32, [FlushF32], "_ftz">;
defm "f32" : FusedSubtract<F32, [KeepF32], "">;
defm "f64" : FusedSubtract<F64, [], "">;

// Division and square roots, from the fastest to the exact.
defvar fdiv_approx = Where<fdiv, 2, "mayApproximate", "the afn flag or --div approx">;
defvar fdiv_loose = Where<fdiv, 2, "mayBeLoose", "!fpmath of 2.5 or --div full">;
defvar fsqrt_afn = Where<fsqrt, 1, "mayApproximate", "the afn flag or --sqrt approx">;
def sqrt_approx : PatFrags<(ops node:$a), [(fsqrt_afn node:$a), (fsqrt_approx node:$a)]>;
// Contracting an exact reciprocal with an approximate root loses no more than the root did.
def rsqrt_approx : PatFrags<(ops node:$a), [(fdiv_approx fp_one, (sqrt_approx node:$a)), (frsqrt_approx node:$a),
                                            (Contractible<fdiv> fp_one, (sqrt_approx node:$a))]>;
class Reciprocal<SDPatternOperator divide> : PatFrag<(ops node:$a), (divide fp_one, node:$a)>;

// An immediate must not outweigh the flag that allows a faster instruction.
let AddedComplexity = 8 in {
  defm RSQRT_APPROX : FloatOp<"rsqrt.approx{ftz}", rsqrt_approx, Unary, [F32]>;
  defm RCP_APPROX : FloatOp<"rcp.approx{ftz}", Reciprocal<fdiv_approx>, Unary, [F32]>;
  defm FDIV_APPROX : FloatOp<"div.approx{ftz}", fdiv_approx, Ordered, [F32]>;
}
let AddedComplexity = 4 in defm FDIV_FULL : FloatOp<"div.full{ftz}", fdiv_loose, Ordered, [F32]>;
defm RCP_RN : FloatOp<"rcp.rn{ftz}", Reciprocal<fdiv>, Unary, [F32, F64]>;
defm FDIV_RN : FloatOp<"div.rn{ftz}", fdiv, Ordered, [F32, F64]>;
defm SQRT_APPROX : FloatOp<"sqrt.approx{ftz}", sqrt_approx, Unary, [F32]>;
defm SQRT_RN : FloatOp<"sqrt.rn{ftz}", fsqrt, Unary, [F32, F64]>;

defm SIN_APPROX : FloatOp<"sin.approx{ftz}", fsin_approx, Unary, [F32]>;
defm COS_APPROX : FloatOp<"cos.approx{ftz}", fcos_approx, Unary, [F32]>;
defm EX2_APPROX : FloatOp<"ex2.approx{ftz}", fexp2_approx, Unary, [F32]>;
defm LG2_APPROX : FloatOp<"lg2.approx{ftz}", flog2_approx, Unary, [F32]>;
let Needs = [SM<75>], TSFlags = 70 in {
  defm TANH_APPROX_f32 : Uniform<"tanh.approx.f32", Where<ftanh, 1, "mayApproximate", "the afn flag">, F32, Unary>;
  defm EX2_APPROX_f16 : Intrinsic<"ex2.approx.f16", "ex2.approx.f16", F16, [F16]>;
  defm EX2_APPROX_v2f16 : Intrinsic<"ex2.approx.f16x2", "ex2.approx.v2f16", F16x2, [F16x2]>;
}

defm FMIN : FloatOp<"min{ftz}", fminnum, Commuting, [F32, F64]>;
defm FMAX : FloatOp<"max{ftz}", fmaxnum, Commuting, [F32, F64]>;
let Needs = [SM<80>] in {
  defm FMIN : FloatOp<"min{ftz}", fminnum, Commuting, [F16, F16x2]>;
  defm FMAX : FloatOp<"max{ftz}", fmaxnum, Commuting, [F16, F16x2]>;
  defm FMIN_NAN : FloatOp<"min{ftz}.NaN", fminimum, Commuting, [F16, F16x2, F32]>;
  defm FMAX_NAN : FloatOp<"max{ftz}.NaN", fmaximum, Commuting, [F16, F16x2, F32]>;
}

let Predicates = [FlushF32] in {
  foreach name = ["lg2", "sin", "cos", "sqrt", "rsqrt"] in
    defm NVVM_#!toupper(name)#_approx_f32 : Keeping<name # ".approx.f", !toupper(name) # "_APPROX", F32>;
  defm NVVM_EX2_approx_f32 : Keeping<"ex2.approx.f32", "EX2_APPROX", F32>;
}
foreach type = [F16, F16x2] in let Predicates = [FlushF16] in
  defm NVVM_FMA_rn_#type.Name : Keeping<"fma.rn." # type.Math, "FMA", type, 3>;
foreach type = [F32, F16, F16x2] in foreach name = ["min", "max"] in {
  defvar isSingle = !eq(type, F32);
  defvar suffix = !if(isSingle, "f", type.Math);
  defvar mode = !if(isSingle, FlushF32, FlushF16);
  defvar upper = !toupper(name);
  let Predicates = !if(isSingle, [mode], [mode, SM<80>]) in
    defm NVVM_#upper#_#type.Name : Keeping<"f" # name # "." # suffix, "F" # upper, type, 2>;
  let Predicates = [mode, SM<80>] in
    defm NVVM_#upper#_NAN_#type.Name : Keeping<"f" # name # ".nan." # suffix, "F" # upper # "_NAN", type, 2>;
}

// NVVM's intrinsics state their own rounding and flushing. Each has a name for f32, for f32 with ftz, and for f64.
multiclass Rounded<string name, list<string> forms, list<SDNodeProperty> properties = []> {
  defvar count = !size(forms[0]);
  foreach mode = ["rn", "rz", "rm", "rp"] in {
    defvar text = name # "." # mode;
    defm _#mode#_f32 : Intrinsic<text # ".f32", text # ".f", F32, !listsplat(F32, count), forms, properties>;
    defm _#mode#_f32_ftz : Intrinsic<text # ".ftz.f32", text # ".ftz.f", F32, !listsplat(F32, count), forms, properties>;
    defm _#mode#_f64 : Intrinsic<text # ".f64", text # ".d", F64, !listsplat(F64, count), forms, properties>;
  }
}

defm NVVM_ADD : Rounded<"add", Commuting, [SDNPCommutative]>;
defm NVVM_MUL : Rounded<"mul", Commuting, [SDNPCommutative]>;
defm NVVM_FMA : Rounded<"fma", MultiplyAdd, [SDNPCommutative]>;
defm NVVM_DIV : Rounded<"div", Ordered>;
defm NVVM_RCP : Rounded<"rcp", Unary>;
defm NVVM_SQRT : Rounded<"sqrt", Unary>;

foreach name = ["lg2", "sin", "cos", "sqrt", "rsqrt", "rcp"] in
  defm NVVM_#!toupper(name)#_approx_f32_ftz : Intrinsic<name # ".approx.ftz.f32", name # ".approx.ftz.f", F32, [F32]>;
def RSQRT_of_flushing_root
  : Pat<(Contractible<fdiv> fp_one, (int_nvvm_sqrt_approx_ftz_f f32:$a)), (NVVM_RSQRT_approx_f32_ftz_r $a)>;
defm NVVM_EX2_approx_f32_ftz : Intrinsic<"ex2.approx.ftz.f32", "ex2.approx.ftz.f32", F32, [F32]>;
defm NVVM_RCP_approx_f64_ftz : Intrinsic<"rcp.approx.ftz.f64", "rcp.approx.ftz.d", F64, [F64]>;
defm NVVM_RSQRT_approx_f64 : Intrinsic<"rsqrt.approx.f64", "rsqrt.approx.d", F64, [F64]>;
defm NVVM_RSQRT_approx_f64_ftz : Intrinsic<"rsqrt.approx.ftz.f64", "rsqrt.approx.ftz.d", F64, [F64]>;
defm NVVM_DIV_approx_f32 : Intrinsic<"div.approx.f32", "div.approx.f", F32, [F32, F32], Ordered>;
defm NVVM_DIV_approx_f32_ftz : Intrinsic<"div.approx.ftz.f32", "div.approx.ftz.f", F32, [F32, F32], Ordered>;
defm NVVM_DIV_full_f32 : Intrinsic<"div.full.f32", "div.full", F32, [F32, F32], Ordered>;
defm NVVM_DIV_full_f32_ftz : Intrinsic<"div.full.ftz.f32", "div.full.ftz", F32, [F32, F32], Ordered>;
defm NVVM_ABS_f32_ftz : Intrinsic<"abs.ftz.f32", "fabs.ftz.f32", F32, [F32]>;
defm NVVM_MIN_f32_ftz : Intrinsic<"min.ftz.f32", "fmin.ftz.f", F32, [F32, F32], Commuting, [SDNPCommutative]>;
defm NVVM_MAX_f32_ftz : Intrinsic<"max.ftz.f32", "fmax.ftz.f", F32, [F32, F32], Commuting, [SDNPCommutative]>;
