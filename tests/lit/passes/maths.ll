; RUN: run-pass maths %s | FileCheck %s
; CHECK: call float @llvm.fma.f32
; CHECK: call float @sinf
; CHECK: call float @fmodf
define float @f(float %x) {
  %a = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  %b = call float @llvm.sin.f32(float %a)
  %c = frem float %b, %x
  ret float %c
}
