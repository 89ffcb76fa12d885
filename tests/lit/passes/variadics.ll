; RUN: run-pass variadics %s | FileCheck %s
; CHECK: define internal void @sum(i32 %{{.*}}, ptr
; CHECK-LABEL: @kernel
; CHECK: store double 2.0
; CHECK: call void @sum(i32 1, ptr
define internal void @sum(i32 %count, ...) {
  ret void
}
define void @kernel() {
  call void (i32, ...) @sum(i32 1, double 2.0)
  ret void
}
