define float @contraction(float %a, float %b, float %c) {
  %exact = fmul float %a, %b
  %rounded = fadd float %exact, 1.5
  %product = fmul contract float %rounded, %b
  %fused = fsub contract float %c, %product
  %reciprocal = fdiv float 1.0, %fused
  %quick = fdiv afn float %reciprocal, %a
  %clamped = call float @llvm.minnum.f32(float %quick, float 1.0)
  ret float %clamped
}

define float @flushing(float %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %sum = fadd float %a, 2.0
  %floor = call float @llvm.floor.f32(float %sum)
  ret float %floor
}

define half @halves(half %a, half %b) {
  %sum = fadd half %a, 1.0
  %quotient = fdiv half %sum, %b
  ret half %quotient
}
