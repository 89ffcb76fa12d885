; RUN: run-pass atomics %s | FileCheck %s
; CHECK: fence syncscope("device")
; CHECK-NEXT: store atomic i32 1, ptr %p syncscope("device") monotonic
define void @kernel(ptr %p) {
  store atomic i32 1, ptr %p release, align 4
  ret void
}
