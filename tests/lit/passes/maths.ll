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

; Both results of a 16-bit float go through float.
; CHECK-LABEL: @halves(
; CHECK: %[[FRACTION:.*]] = call float @frexpf(float
; CHECK: fptrunc float %[[FRACTION]] to half
; CHECK: call void @sincosf(float
; CHECK-COUNT-2: fptrunc float %{{.*}} to half
define void @halves(half %x, ptr %p) {
  %parts = call {half, i32} @llvm.frexp.f16.i32(half %x)
  store {half, i32} %parts, ptr %p
  %both = call {half, half} @llvm.sincos.f16(half %x)
  store {half, half} %both, ptr %p
  ret void
}
