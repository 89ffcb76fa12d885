; RUN: run-pass failures %s | run-pass item-variables - | FileCheck %s
; CHECK-LABEL: define internal i32 @fails(ptr
; CHECK: store i32 7
; CHECK-NEXT: ret i32 0
declare void @reach_device_fail(i32)
define internal i32 @fails() {
  call void @reach_device_fail(i32 7)
  unreachable
}
; CHECK-LABEL: define void @kernel()
; CHECK: alloca
; CHECK: call i32 @fails(ptr
define void @kernel() {
  call i32 @fails()
  ret void
}
