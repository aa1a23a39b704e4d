define i64 @conversions(i32 %a, double %x) {
  %low = trunc i32 %a to i8
  %extended = sext i8 %low to i32
  %float = sitofp i32 %extended to float
  %nearest = call float @llvm.rint.f32(float %float)
  %whole = fptoui float %nearest to i32
  %saturated = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  %pair = insertelement <2 x i32> poison, i32 %whole, i32 0
  %both = insertelement <2 x i32> %pair, i32 %saturated, i32 1
  %packed = bitcast <2 x i32> %both to i64
  ret i64 %packed
}
