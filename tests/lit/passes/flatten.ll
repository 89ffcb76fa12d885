; RUN: run-pass expand %s | run-pass flatten - | FileCheck %s --implicit-check-not=i24 --implicit-check-not=i128 --implicit-check-not='x float'
; CHECK: add i64
; CHECK: mul i64
; CHECK-COUNT-2: fadd float
define void @kernel(ptr %p) {
  %odd = load i24, ptr %p
  %next = add i24 %odd, 1
  store i24 %next, ptr %p
  %wide = load i128, ptr %p
  %square = mul i128 %wide, %wide
  store i128 %square, ptr %p
  %pair = load <2 x float>, ptr %p
  %twice = fadd <2 x float> %pair, %pair
  store <2 x float> %twice, ptr %p
  ret void
}
