; RUN: run-pass x86 %s | FileCheck %s
; CHECK-LABEL: define
; CHECK-NOT: {{call.*(asm|llvm.x86)}}
; CHECK: select
; CHECK-NEXT: ret
define <4 x float> @f(<4 x float> %x, <4 x float> %y) {
  %a = call <4 x float> asm "", "=x,0"(<4 x float> %x)
  %b = call <4 x float> @llvm.x86.sse.max.ps(<4 x float> %a, <4 x float> %y)
  ret <4 x float> %b
}
