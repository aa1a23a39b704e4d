// AMD's intrinsics.

foreach axis = ["x", "y", "z"] in {
  defm int_amdgcn_workitem_id_#axis : AliasOf<!cast<SDNode>("thread_id_" # axis), [i32], []>;
  defm int_amdgcn_workgroup_id_#axis : AliasOf<!cast<SDNode>("block_id_" # axis), [i32], []>;
}
foreach name = ["implicitarg", "dispatch", "queue", "kernarg_segment"] in def int_amdgcn_#name#_ptr : Intrinsic<[ptr4], [], Pure>;
def int_amdgcn_dispatch_id : Intrinsic<[i64], [], Pure>;

// These see the whole wave.
defm int_amdgcn_s_barrier : AliasOf<barrier, [], [], Collective>;
def int_amdgcn_wave_barrier : Intrinsic<[], [], Collective>;
def int_amdgcn_wavefrontsize : Intrinsic<[i32], [], Pure>;
foreach half = ["lo", "hi"] in def int_amdgcn_mbcnt_#half : Intrinsic<[i32], [i32, i32], [IntrNoMem, IntrDivergent]>;
def int_amdgcn_ds_bpermute : Intrinsic<[i32], [i32, i32], Collective>;
def int_amdgcn_readlane : Intrinsic<[untyped], [T0, i32], Collective # [IntrUniform]>;
def int_amdgcn_readfirstlane : Intrinsic<[untyped], [T0], Collective # [IntrUniform]>;
def int_amdgcn_ballot : Intrinsic<[anyint], [i1], Collective # [IntrUniform]>;

// The approximations have a meaning only in f32. The first four flush denormals, and the sine and cosine take whole turns.
multiclass Approximation<dag result> {
  def "" : Intrinsic<[anyfloat], [T0], Pure>;
  def _alias : Rewrite<(!cast<Intrinsic>(NAME) f32:$a), (inherit result)>, InPhases<["alias"]>;
}
defm int_amdgcn_exp2 : Approximation<(int_nvvm_ex2_approx_ftz $a)>;
defm int_amdgcn_log : Approximation<(int_nvvm_lg2_approx_ftz_f $a)>;
defm int_amdgcn_sqrt : Approximation<(int_nvvm_sqrt_approx_ftz_f $a)>;
defm int_amdgcn_rsq : Approximation<(int_nvvm_rsqrt_approx_ftz_f $a)>;
defm int_amdgcn_rcp : Approximation<(Flags<"arcp afn"> (reciprocal $a))>;
foreach name = ["sin", "cos"] in
  defm int_amdgcn_#name : Approximation<(!cast<SDNode>("f" # name # "_approx") (inherit (fmul $a, FP<"6.283185307179586">)))>;
// No rule has these. Without their records, the last word would be read as a suffix.
foreach name = ["rcp", "rsq"] in def int_amdgcn_#name#_legacy : Intrinsic<[f32], [f32], Pure>;
foreach name = ["log", "rsq"] in def int_amdgcn_#name#_clamp : Intrinsic<[anyfloat], [T0], Pure>;

// The two results of llvm.frexp.
def int_amdgcn_frexp_mant : Intrinsic<[anyfloat], [T0], Pure>;
def int_amdgcn_frexp_exp : Intrinsic<[anyint], [anyfloat], Pure>;
def FREXP_MANT : RewriteSteps<(int_amdgcn_frexp_mant $a), Split # [(COPY $significand)]>;
def FREXP_EXP : RewriteSteps<(int_amdgcn_frexp_exp $a), FindExponent # [(sext_or_trunc $exponent)]>;

// Hints to a scheduler.
foreach name = ["sched_barrier", "sched_group_barrier", "iglp_opt"] in defm int_amdgcn_#name : Alias<[], [vararg], (nothing), Collective>;

def : Advice<["amdgcn.image"], "textures and surfaces aren't; use a buffer">;
