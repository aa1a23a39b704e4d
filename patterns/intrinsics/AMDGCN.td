// AMD's intrinsics.

foreach axis = ["x", "y", "z"] in {
  defm int_amdgcn_workitem_id_#axis : AliasOf<!cast<SDNode>("thread_id_" # axis), [i32], []>;
  defm int_amdgcn_workgroup_id_#axis : AliasOf<!cast<SDNode>("block_id_" # axis), [i32], []>;
}
// No processor here has clusters, so each block is one.
foreach axis = ["x", "y", "z"] in defm int_amdgcn_cluster_id_#axis : AliasOf<!cast<SDNode>("block_id_" # axis), [i32], []>;
foreach name = ["id_x", "id_y", "id_z", "flat_id", "max_id_x", "max_id_y", "max_id_z", "max_flat_id"] in
  defm int_amdgcn_cluster_workgroup_#name : Alias<[i32], [], (COPY 0)>;
foreach name = ["implicitarg", "dispatch", "queue", "kernarg_segment"] in def int_amdgcn_#name#_ptr : Intrinsic<[ptr4], [], Pure>;
def int_amdgcn_lds_kernel_id : Intrinsic<[i32], [], Pure>;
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

// The approximations have a meaning in f32, and recipes for the other widths. The first four flush denormals, and the sine and cosine take whole turns.
multiclass Approximation<dag result, string phase = "alias"> {
  def "" : Intrinsic<[anyfloat], [T0], Pure>;
  def _#phase : Rewrite<(!cast<Intrinsic>(NAME) f32:$a), (inherit result)>, InPhases<[phase]>;
}
defm int_amdgcn_exp2 : Approximation<(int_nvvm_ex2_approx_ftz $a)>;
defm int_amdgcn_log : Approximation<(int_nvvm_lg2_approx_ftz_f $a)>;
defm int_amdgcn_sqrt : Approximation<(int_nvvm_sqrt_approx_ftz_f $a)>;
defm int_amdgcn_rsq : Approximation<(int_nvvm_rsqrt_approx_ftz_f $a)>;
defm int_amdgcn_rcp : Approximation<(Flags<"arcp afn"> (reciprocal $a))>;
// Whole turns go first, and exactly, since the product is rounded.
foreach name = ["sin", "cos"] in
  defm int_amdgcn_#name : Approximation<(!cast<SDNode>("f" # name # "_approx") (fmul (fsub $a, (frint $a)), FP<"6.283185307179586">)), "expand">;
// No rule has these. Without their records, the last word would be read as a suffix.
foreach name = ["rcp", "rsq"] in def int_amdgcn_#name#_legacy : Intrinsic<[f32], [f32], Pure>;
def int_amdgcn_log_clamp : Intrinsic<[anyfloat], [T0], Pure>;
defvar Largest = ByWidth<"3.4028234663852886e38", "1.7976931348623157e308">;
defm int_amdgcn_rsq_clamp : Meaning<[anyfloat], [T0], (fmaxnum (fminnum (int_amdgcn_rsq $a), Largest), (fneg Largest))>;
defm int_amdgcn_fdiv_fast : AliasOf<fdiv, [f32], [f32, f32]>;

def low_24 : PatFrag<(ops node:$a), (sra (shl node:$a, 8), 8)>;
defm int_amdgcn_mul_i24 : Alias<[anyint], [i32, i32], (mul (sext_or_trunc (low_24 $a)), (sext_or_trunc (low_24 $b)))>;
defm int_amdgcn_mul_u24 : Alias<[anyint], [i32, i32], (mul (zext_or_trunc (and $a, 0xffffff)), (zext_or_trunc (and $b, 0xffffff)))>;

// Dot products of pairs, in floats.
class PairDot<ValueType lane, dag sum> {
  dag Is = !foldl(sum, [0, 1], total, i, (fma (f32 (fpextend (lane (extractelt $a, (i32 i))))), (f32 (fpextend (lane (extractelt $b, (i32 i))))), total));
}
defm int_amdgcn_fdot2_f16_f16 : Meaning<[f16], [v2f16, v2f16, f16], (fpround PairDot<f16, (f32 (fpextend $c))>.Is)>;
defm int_amdgcn_fdot2_bf16_bf16 : Meaning<[bf16], [v2bf16, v2bf16, bf16], (fpround PairDot<bf16, (f32 (fpextend $c))>.Is)>;
def int_amdgcn_fdot2_f32_bf16 : Intrinsic<[f32], [v2bf16, v2bf16, f32, i1], Pure>;
def FDOT2_BF16 : RewriteSteps<(int_amdgcn_fdot2_f32_bf16 $a, $b, $c, $clamps), [
  (set $sum, PairDot<bf16, (COPY $c)>.Is),
  (select $clamps, (fminnum (fmaxnum $sum, FP<"0">), FP<"1">), $sum)]>;

defm int_amdgcn_is_shared : AliasOf<int_nvvm_isspacep_shared, [i1], [ptr]>;
defm int_amdgcn_is_private : AliasOf<int_nvvm_isspacep_local, [i1], [ptr]>;
defm int_amdgcn_addrspacecast_nonnull : Alias<[anyptr], [anyptr], (addrspacecast $a)>;
def int_amdgcn_groupstaticsize : Intrinsic<[i32], [], Pure>;
foreach space = ["flat", "global"] in foreach name = ["fmin", "fmax"] in
  defm int_amdgcn_#space#_atomic_#name#_num
    : Alias<[anyfloat], [anyptr, anyfloat], (Access<"monotonic", "device"> (AtomicNode<name> $a, $b)), []>;
// ROCm 5's headers call these. Whatever their further arguments ask for, this is as strong.
foreach name = ["inc", "dec"] in
  defm int_amdgcn_atomic_#name
    : Alias<[anyint], [anyptr, T0, vararg], (Flags<"volatile"> (Access<"seq_cst"> (AtomicNode<"u" # name # "_wrap"> $a, $b))), []>;

// The two results of llvm.frexp.
def int_amdgcn_frexp_mant : Intrinsic<[anyfloat], [T0], [IntrNoMem, IntrFollowsMode]>;
def int_amdgcn_frexp_exp : Intrinsic<[anyint], [anyfloat], [IntrNoMem, IntrFollowsMode]>;
def FREXP_MANT : RewriteSteps<(int_amdgcn_frexp_mant $a), Split # [(COPY $significand)]>;
def FREXP_EXP : RewriteSteps<(int_amdgcn_frexp_exp $a), FindExponent # [(sext_or_trunc $exponent)]>;

// Hints to a scheduler.
foreach name = ["sched_barrier", "sched_group_barrier", "iglp_opt"] in defm int_amdgcn_#name : Alias<[], [vararg], (nothing), Collective>;

// Listed so that none is taken for the sample whose name it starts with.
foreach sample = ["sample", "sample.l", "sample.lz", "sample.d"] in
  def : Advice<!foreach(shape, ["1d", "2d", "3d", "cube", "1darray", "2darray"], "amdgcn.image." # sample # "." # shape # ".nortn"),
               "take the sample that gives a value">;
def : Advice<["amdgcn.image"], "of images, only loads, stores and the plainer samples are">;
